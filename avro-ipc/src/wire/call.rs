//! The call format: what follows any handshake in a request or a reply.

use std::time::Duration;

use avro_core::binary::{Reader, Writer};
use avro_core::{DecodeError, DecodeErrorKind, Encode, Payload};
use bytes::{Buf, Bytes};

use super::outbox::{Outbox, Part};
use crate::{Dialect, Metadata, Response, SystemError};

/// The metadata in which a deadline travels, as the milliseconds that remain, in decimal digits.
const TIMEOUT_KEY: &str = "timeout-ms";

/// An entry costs far more memory than its two bytes on the wire.
const MAX_METADATA_ENTRIES: usize = 1024;

/// An empty map, or an empty name.
const EMPTY: &[u8] = &[0];

/// What precedes a request's parameters. An empty name is a ping.
pub(crate) struct RequestHead<'a> {
    pub(crate) metadata: Metadata,
    pub(crate) timeout: Option<Duration>,
    pub(crate) name: &'a str,
}

impl<'a> RequestHead<'a> {
    #[inline]
    pub(crate) fn read(reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        let (metadata, timeout) = read_metadata(reader)?;
        Ok(Self { metadata, timeout, name: reader.field("message name")? })
    }
}

/// A request, ready to frame.
pub(crate) struct OutgoingRequest<'a> {
    pub(crate) handshake: &'a [u8],
    pub(crate) metadata: &'a Metadata,
    pub(crate) timeout: Option<Duration>,
    pub(crate) name: &'a str,
    pub(crate) parameters: &'a [Part<'a>],
}

impl OutgoingRequest<'_> {
    /// Frames the request, unless it is larger than `max_size`. Returns whether it did.
    #[inline]
    pub(crate) fn push(&self, mut to: Destination<'_>, scratch: &mut Writer, max_size: usize) -> bool {
        scratch.clear();
        write_metadata(scratch, self.metadata, self.timeout);
        let name_start = scratch.len();
        scratch.str(self.name);
        let (metadata, name) = scratch.as_slice().split_at(name_start);
        let head = [self.handshake, metadata, name].map(Part::Slice);
        match self.parameters {
            [all] => to.push(&[head[0], head[1], head[2], *all], max_size),
            each => to.push(&[&head, each].concat(), max_size),
        }
    }
}

/// Where a message goes, and in which framing.
pub(crate) struct Destination<'a> {
    pub(crate) outbox: &'a mut Outbox,
    pub(crate) dialect: Dialect,
    pub(crate) id: u32,
}

impl Destination<'_> {
    #[inline]
    fn push(&mut self, parts: &[Part<'_>], max_size: usize) -> bool {
        let fits = parts.iter().map(|part| part.len()).sum::<usize>() <= max_size;
        if fits {
            self.outbox.push(self.dialect, self.id, parts);
        }
        fits
    }

    /// Frames a handshake with nothing after it.
    pub(crate) fn push_handshake(&mut self, handshake: &[u8]) {
        self.push(&[Part::Slice(handshake)], usize::MAX);
    }

    /// Frames a reply, unless it is larger than `max_size`. Returns whether it did.
    #[inline]
    pub(crate) fn push_response(&mut self, handshake: &[u8], response: &Response, max_size: usize) -> bool {
        let mut writer = Writer::new();
        let metadata = if response.metadata.is_empty() {
            EMPTY
        } else {
            write_metadata(&mut writer, &response.metadata, None);
            writer.as_slice()
        };
        let (Ok(body) | Err(body)) = &response.body;
        let flag = [response.body.is_err().into()];
        self.push(&[Part::Slice(handshake), Part::Slice(metadata), Part::Slice(&flag), Part::Payload(body)], max_size)
    }

    /// Frames a system error, which is the first branch of every message's error union.
    pub(crate) fn push_error(&mut self, handshake: &[u8], error: &SystemError) {
        let body = [EMPTY, &error.text().encode()].concat();
        self.push_response(handshake, &Response::declared_error(body), usize::MAX);
    }
}

/// Reads a reply. Its result or declared error is still in the server's schema.
#[inline]
pub(crate) fn read_reply(mut message: Bytes) -> Result<Result<Response, SystemError>, DecodeError> {
    let mut reader = Reader::new(&message);
    let (metadata, _) = read_metadata(&mut reader)?;
    let is_error: bool = reader.field("error flag")?;
    let body_start = reader.offset();
    if is_error && reader.index(usize::MAX)? == 0 {
        return Ok(Err(SystemError::new(String::from_utf8_lossy(reader.slice()?).into_owned())));
    }
    message.advance(body_start);
    let body = Payload::from(message);
    Ok(Ok(Response::new(metadata, if is_error { Err(body) } else { Ok(body) })))
}

#[inline]
fn write_metadata(writer: &mut Writer, metadata: &Metadata, timeout: Option<Duration>) {
    writer.block(metadata.0.len() + usize::from(timeout.is_some()), |writer| {
        for (key, value) in metadata.iter() {
            writer.str(key);
            writer.slice(value);
        }
        if let Some(timeout) = timeout {
            // Rounded up, so that the server never gives up before the caller does.
            let millis = timeout.as_secs() * 1000 + u64::from(timeout.subsec_nanos().div_ceil(1_000_000));
            writer.str(TIMEOUT_KEY);
            writer.str(itoa::Buffer::new().format(millis));
        }
    });
}

#[inline]
fn read_metadata(reader: &mut Reader<'_>) -> Result<(Metadata, Option<Duration>), DecodeError> {
    let (mut metadata, mut timeout) = (Metadata::new(), None);
    read_entries(reader, |key, value| {
        if key == TIMEOUT_KEY {
            timeout = str::from_utf8(value).ok().and_then(|digits| digits.parse().ok()).map(Duration::from_millis);
        } else {
            metadata.0.push((key.to_owned(), Bytes::copy_from_slice(value)));
        }
    })
    .map_err(|error| error.in_field("metadata"))?;
    Ok((metadata, timeout))
}

/// Reads a map of bytes.
#[inline]
pub(super) fn read_entries<'a>(
    reader: &mut Reader<'a>,
    mut entry: impl FnMut(&'a str, &'a [u8]),
) -> Result<(), DecodeError> {
    let mut total = 0;
    while let count @ 1.. = reader.block(0)? {
        total += count;
        if total > MAX_METADATA_ENTRIES {
            let cause = format_args!("there are more than {MAX_METADATA_ENTRIES} entries");
            return Err(DecodeError::new(DecodeErrorKind::Limit, reader.offset(), cause));
        }
        for _ in 0..count {
            entry(reader.str()?, reader.slice()?);
        }
    }
    Ok(())
}
