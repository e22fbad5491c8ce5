//! The client's side of the handshake. It does no I/O.

use std::collections::VecDeque;
use std::sync::Arc;

use avro_core::Encode;
use avro_core::binary::Reader;
use bytes::{Buf, Bytes};
use parking_lot::Mutex;

use crate::protocol::ProtocolHash;
use crate::settings::Settings;
use crate::wire::call::read_reply;
use crate::wire::handshake::{HandshakeRequest, HandshakeResponse, Match};
use crate::wire::pairing::Pairing;
use crate::{CallError, Cause, Dialect, Protocol};

/// Behind a load balancer, a few versions of a server can answer in turn.
const REMEMBERED: usize = 4;

/// A version of the server's protocol.
pub(super) struct ServerVersion {
    /// What the server calls it, which only that server's channel ever relies on.
    hash: ProtocolHash,
    pub(super) pairing: Pairing,
}

/// The versions that one channel has met, the latest first. Until it has met one, it expects its own.
pub(super) struct ServerVersions(Mutex<VecDeque<Arc<ServerVersion>>>);

impl ServerVersions {
    pub(super) fn new(local: &Protocol) -> Self {
        let own = ServerVersion { hash: local.hash(), pairing: Pairing::new(local, local.clone()) };
        Self(Mutex::new([Arc::new(own)].into()))
    }

    pub(super) fn latest(&self) -> Arc<ServerVersion> {
        self.0.lock()[0].clone()
    }

    fn meet(&self, text: &str, hash: Option<ProtocolHash>, settings: &Settings) -> Result<Arc<ServerVersion>, Cause> {
        let hash = hash.unwrap_or_else(|| ProtocolHash::of(text.as_bytes()));
        let is_same = |known: &Arc<ServerVersion>| known.hash == hash && known.pairing.remote.text() == text;
        let known = self.0.lock().iter().find(|known| is_same(known)).cloned();
        let version = match known {
            Some(version) => version,
            None => {
                let pairing = Pairing::parse(&self.latest().pairing.local, text, settings)
                    .map_err(|error| Cause::new(format!("the server's protocol is unusable: {error}")))?;
                Arc::new(ServerVersion { hash, pairing })
            }
        };
        let mut versions = self.0.lock();
        versions.retain(|known| !is_same(known));
        versions.push_front(version.clone());
        versions.truncate(REMEMBERED);
        Ok(version)
    }
}

/// One handshake: hashes alone, and after NONE once more with the protocol's text.
pub(super) struct Handshake<'a> {
    versions: &'a ServerVersions,
    dialect: Dialect,
    /// The version whose hash this handshake sends. Other calls may learn of newer ones meanwhile.
    expected: Arc<ServerVersion>,
    is_second_try: bool,
}

pub(super) enum Step {
    /// The server's version, and what follows its handshake.
    Done(Arc<ServerVersion>, Bytes),
    /// The server did not run the call.
    Resend,
}

/// A second NONE, and any reason that came with it.
#[derive(Debug, thiserror::Error)]
#[error("the server refuses this client's protocol{0}")]
pub(super) struct Refusal(String);

impl<'a> Handshake<'a> {
    pub(super) fn new(versions: &'a ServerVersions, dialect: Dialect) -> Self {
        Self { versions, dialect, expected: versions.latest(), is_second_try: false }
    }

    pub(super) fn request(&self) -> Vec<u8> {
        let Pairing { local, remote, .. } = &self.expected.pairing;
        // yaq's servers resolve nothing. A client with no messages has nothing to resolve, and crashes Python's server.
        let speaks_the_servers = self.dialect == Dialect::Yaq || local.messages().is_empty();
        let (client_hash, text, server_hash) = match (self.dialect, self.is_second_try) {
            // Blanks are what marks a client as yaq's.
            (Dialect::Yaq, false) => ([b' '; 16].into(), "", [b' '; 16].into()),
            (_, true) if speaks_the_servers => (self.expected.hash, remote.text(), self.expected.hash),
            _ => (local.hash(), local.text(), self.expected.hash),
        };
        let client_protocol = self.is_second_try.then_some(text);
        HandshakeRequest { client_hash, client_protocol, server_hash, wants_goodbye: self.dialect != Dialect::Yaq }
            .encode()
    }

    pub(super) fn handle(&mut self, mut message: Bytes, settings: &Settings) -> Result<Step, CallError> {
        // Java answers a handshake that it cannot read with a system error alone.
        if message.starts_with(&[0, 1, 0])
            && let Ok(Err(error)) = read_reply(message.clone())
        {
            return Err(CallError::System(error));
        }
        let mut reader = Reader::new(&message);
        let response: HandshakeResponse<'_> =
            reader.field("handshake").map_err(|error| CallError::UnreadableReply(Cause::new(error)))?;
        let outcome = response.outcome;
        let fail = if outcome == Match::None { CallError::NotSent } else { CallError::UnreadableReply };
        match response.server_protocol {
            Some(text) => self.expected = self.versions.meet(text, response.server_hash, settings).map_err(fail)?,
            None if outcome == Match::Client => return Err(fail(Cause::new("the server withheld its protocol"))),
            None => {}
        }
        message.advance(reader.offset());
        if outcome != Match::None {
            return Ok(Step::Done(self.expected.clone(), message));
        }
        if !std::mem::replace(&mut self.is_second_try, true) {
            return Ok(Step::Resend);
        }
        let reason =
            read_reply(message).ok().and_then(Result::err).map_or_else(String::new, |error| format!(": {error}"));
        Err(fail(Cause::new(Refusal(reason))))
    }
}
