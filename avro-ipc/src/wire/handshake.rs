//! The handshake's two records.

use avro_core::binary::{Reader, Writer};
use avro_core::{Decode, DecodeError, Encode};

use crate::protocol::ProtocolHash;

/// The handshake metadata by which a client of this library makes itself known. It understands a [`Goodbye`], and it
/// never closes only its sending side.
const GOODBYE_KEY: &str = "goodbye";

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct HandshakeRequest<'a> {
    pub(crate) client_hash: ProtocolHash,
    pub(crate) client_protocol: Option<&'a str>,
    pub(crate) server_hash: ProtocolHash,
    pub(crate) wants_goodbye: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct HandshakeResponse<'a> {
    pub(crate) outcome: Match,
    pub(crate) server_protocol: Option<&'a str>,
    pub(crate) server_hash: Option<ProtocolHash>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Match {
    /// The server knows the client's protocol, and the client guessed the server's.
    Both,
    /// The server knows the client's protocol, and sends its own.
    Client,
    /// The server does not know the client's protocol, and did not run the call.
    None,
}

/// A server's notice that it reads no more from a connection: calls after the first `messages_read` will never run.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Goodbye {
    /// Messages after the handshake.
    pub(crate) messages_read: u64,
}

impl HandshakeResponse<'_> {
    pub(crate) const BOTH: Self = Self { outcome: Match::Both, server_protocol: None, server_hash: None };
}

impl Goodbye {
    /// No call of ours has this id.
    pub(crate) const ID: u32 = u32::MAX;
}

impl Encode for HandshakeRequest<'_> {
    fn write(&self, writer: &mut Writer) {
        writer.fixed(self.client_hash.as_bytes());
        writer.write(&self.client_protocol);
        writer.fixed(self.server_hash.as_bytes());
        writer.index(self.wants_goodbye.into());
        if self.wants_goodbye {
            writer.map([(GOODBYE_KEY, &[][..])], Writer::slice);
        }
    }
}

impl<'a> Decode<'a> for HandshakeRequest<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        Ok(Self {
            client_hash: reader.field::<[u8; 16]>("clientHash")?.into(),
            client_protocol: reader.field("clientProtocol")?,
            server_hash: reader.field::<[u8; 16]>("serverHash")?.into(),
            wants_goodbye: read_meta(reader).map_err(|error| error.in_field("meta"))?,
        })
    }
}

impl Encode for HandshakeResponse<'_> {
    fn write(&self, writer: &mut Writer) {
        writer.index(self.outcome as usize);
        writer.write(&self.server_protocol);
        writer.write(&self.server_hash.as_ref().map(ProtocolHash::as_bytes));
        writer.index(0);
    }
}

impl<'a> Decode<'a> for HandshakeResponse<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        let response = Self {
            outcome: [Match::Both, Match::Client, Match::None]
                [reader.index(3).map_err(|error| error.in_field("match"))?],
            server_protocol: reader.field("serverProtocol")?,
            server_hash: reader.field::<Option<[u8; 16]>>("serverHash")?.map(Into::into),
        };
        read_meta(reader).map_err(|error| error.in_field("meta"))?;
        Ok(response)
    }
}

impl Encode for Goodbye {
    fn write(&self, writer: &mut Writer) {
        writer.long(self.messages_read.cast_signed());
    }
}

impl Decode<'_> for Goodbye {
    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Ok(Self { messages_read: reader.long()?.cast_unsigned() })
    }
}

/// Reads a handshake's optional metadata, and says whether it has [`GOODBYE_KEY`].
fn read_meta(reader: &mut Reader<'_>) -> Result<bool, DecodeError> {
    let mut wants_goodbye = false;
    if reader.index(2)? == 1 {
        super::call::read_entries(reader, |key, _| wants_goodbye |= key == GOODBYE_KEY)?;
    }
    Ok(wants_goodbye)
}
