//! The server's side of the handshake and of the call format, for every transport. It does no I/O and reads no clock.

use std::sync::Arc;
use std::time::Duration;

use avro_core::binary::Reader;
use avro_core::{DecodeError, Encode, Payload};
use bytes::{Buf, Bytes};
use tokio::time::Instant;

use super::Options;
use super::budget::{Budget, ProtocolLease};
use super::cache::{ClientVersion, ProtocolCache};
use crate::call::{after, span};
use crate::protocol::{Message, ProtocolHash};
use crate::settings::Settings;
use crate::wire::call::{Destination, RequestHead};
use crate::wire::handshake::{HandshakeRequest, HandshakeResponse, Match};
use crate::wire::outbox::Outbox;
use crate::wire::pairing::{Flow, Pairing};
use crate::{Dialect, Peer, Protocol, Request, Response, SystemError};

pub(super) type Outcome = Result<Response, SystemError>;

/// About what a call takes besides its bytes, so that tiny ones cannot queue outside the budget.
const CALL_OVERHEAD: usize = 512;

pub(super) struct Responder {
    /// For the clients that speak the server's own protocol, which cost nothing and are never forgotten.
    own: Arc<ClientVersion>,
    cache: ProtocolCache,
    budget: Arc<Budget>,
    /// The encoded handshake response for each [`Match`].
    responses: [Vec<u8>; 3],
    settings: Settings,
    handler_timeout: Duration,
}

/// What a handshake has established. A protocol that cannot be used fails each call, as Java's client would answer
/// another NONE by trying again for ever.
pub(super) struct Session {
    client: Result<Held, SystemError>,
    pub(super) wants_goodbye: bool,
}

struct Held {
    version: Arc<ClientVersion>,
    lease: Option<Arc<ProtocolLease>>,
}

/// What to do about one message.
pub(super) enum Action {
    Run(Job),
    /// Without an outcome, the reply is the handshake's response alone.
    Reply(ReplyTo, Option<Outcome>),
    Nothing,
}

pub(super) struct Job {
    pub(super) request: Request,
    pub(super) audience: Audience,
    /// If either side's protocol says so, it runs in order and to its end.
    pub(super) is_one_way: bool,
    /// What it holds of the budget.
    pub(super) size: usize,
}

/// Who learns how a call went.
#[derive(Clone, Copy)]
pub(super) enum Audience {
    Caller(ReplyTo),
    /// A one-way message that carried a handshake gets a null, whatever its handler did.
    Courtesy(ReplyTo),
    Nobody,
}

#[derive(Clone, Copy)]
pub(super) struct ReplyTo {
    pub(super) id: u32,
    pub(super) handshake: Option<Match>,
}

/// Where and when a message arrived.
#[derive(Clone, Copy)]
pub(super) struct Arrival<'a> {
    pub(super) id: u32,
    pub(super) peer: Option<&'a Arc<Peer>>,
    pub(super) now: Instant,
    pub(super) always_replies: bool,
}

impl Audience {
    /// The reply to a call that ended so, if there is to be one.
    #[inline]
    pub(super) fn hear(self, outcome: Outcome) -> Option<(ReplyTo, Outcome)> {
        let courtesy = match self {
            Self::Caller(reply_to) => return Some((reply_to, outcome)),
            Self::Courtesy(reply_to) => Some((reply_to, Ok(Response::null()))),
            Self::Nobody => None,
        };
        if let Err(error) = outcome {
            tracing::warn!(%error, "a one-way message failed");
        }
        courtesy
    }

    /// A message that cannot even start is refused aloud wherever a reply is due.
    fn refuse(self, error: SystemError) -> Action {
        let audience = if let Self::Courtesy(reply_to) = self { Self::Caller(reply_to) } else { self };
        audience.hear(Err(error)).map_or(Action::Nothing, |(reply_to, outcome)| Action::Reply(reply_to, Some(outcome)))
    }
}

impl Responder {
    pub(super) fn new(protocol: &Protocol, options: &Options, budget: Arc<Budget>) -> Self {
        let introduction = |outcome| HandshakeResponse {
            outcome,
            server_protocol: Some(protocol.text()),
            server_hash: Some(protocol.hash()),
        };
        let responses = [HandshakeResponse::BOTH, introduction(Match::Client), introduction(Match::None)];
        Self {
            own: ClientVersion::new(Pairing::new(protocol, protocol.clone())),
            cache: ProtocolCache::new(options.protocol_cache_size),
            budget,
            responses: responses.map(|response| response.encode()),
            settings: options.settings,
            handler_timeout: options.handler_timeout,
        }
    }

    /// Takes a message that starts with a handshake. There is no session if the client must send its protocol first.
    pub(super) fn greet(
        &self,
        mut message: Bytes,
        arrival: Arrival<'_>,
    ) -> Result<(Option<Session>, Action), DecodeError> {
        let mut reader = Reader::new(&message);
        let request: HandshakeRequest<'_> = reader.field("handshake")?;
        let session = self.identify(&request).map(|version| Session {
            client: version.and_then(|version| self.hold(version)),
            wants_goodbye: request.wants_goodbye,
        });
        let outcome = match session {
            None => Match::None,
            Some(_) if request.server_hash == self.own.pairing.local.hash() => Match::Both,
            Some(_) => Match::Client,
        };
        let reply_to = ReplyTo { id: arrival.id, handshake: Some(outcome) };
        let (start, is_alone) = (reader.offset(), reader.rest().is_empty());
        let action = match &session {
            Some(session) if !is_alone => {
                message.advance(start);
                self.accept_with(session, message, reply_to, Arrival { always_replies: true, ..arrival })
                    .unwrap_or_else(|error| Action::Reply(reply_to, Some(Err(error))))
            }
            // yaqc reads the rest of a ping's reply even after NONE.
            _ => {
                let is_ping = RequestHead::read(&mut reader).is_ok_and(|head| head.name.is_empty());
                Action::Reply(reply_to, is_ping.then(|| Ok(Response::null())))
            }
        };
        Ok((session, action))
    }

    /// Takes a message on a connection that has shaken hands. Fails if it cannot tell whether a reply is due.
    #[inline]
    pub(super) fn accept(
        &self,
        session: &Session,
        message: Bytes,
        arrival: Arrival<'_>,
    ) -> Result<Action, SystemError> {
        self.accept_with(session, message, ReplyTo { id: arrival.id, handshake: None }, arrival)
    }

    /// Frames a reply.
    #[inline]
    pub(super) fn reply(&self, outbox: &mut Outbox, dialect: Dialect, reply_to: ReplyTo, outcome: Option<Outcome>) {
        let handshake = reply_to.handshake.map_or(&[][..], |outcome| &self.responses[outcome as usize]);
        let mut to = Destination { outbox, dialect, id: reply_to.id };
        match outcome {
            None => to.push_handshake(handshake),
            Some(Err(error)) => to.push_error(handshake, &error),
            Some(Ok(response)) => {
                if !to.push_response(handshake, &response, self.settings.max_message_size) {
                    let reason = self.settings.too_large("the reply");
                    tracing::error!("{reason}");
                    to.push_error(handshake, &SystemError::new(reason));
                }
            }
        }
    }

    /// Text that a client sends counts for more than the hash that it claims.
    fn identify(&self, request: &HandshakeRequest<'_>) -> Option<Result<Arc<ClientVersion>, SystemError>> {
        let local = &self.own.pairing.local;
        let hash = request.client_protocol.map_or(request.client_hash, |text| ProtocolHash::of(text.as_bytes()));
        if let Some(known) = if hash == local.hash() { Some(self.own.clone()) } else { self.cache.find(&hash) } {
            return Some(Ok(known));
        }
        Some(match Pairing::parse(local, request.client_protocol?, &self.settings) {
            Ok(pairing) => {
                let version = ClientVersion::new(pairing);
                self.cache.store(&version);
                Ok(version)
            }
            Err(error) => Err(SystemError::new(format!("the client's protocol is unusable: {error}"))),
        })
    }

    fn hold(&self, version: Arc<ClientVersion>) -> Result<Held, SystemError> {
        let is_own = Arc::ptr_eq(&version, &self.own);
        let lease = if is_own { None } else { Some(version.lease(&self.budget).ok_or_else(no_room_for_protocol)?) };
        Ok(Held { version, lease })
    }

    #[inline]
    fn accept_with(
        &self,
        session: &Session,
        mut message: Bytes,
        reply_to: ReplyTo,
        arrival: Arrival<'_>,
    ) -> Result<Action, SystemError> {
        let caller = Audience::Caller(reply_to);
        let held = match &session.client {
            Ok(held) => held,
            Err(error) => return Ok(caller.refuse(error.clone())),
        };
        let pairing = &held.version.pairing;
        let mut reader = Reader::new(&message);
        let RequestHead { metadata, timeout, name } = match RequestHead::read(&mut reader) {
            Ok(head) if head.name.is_empty() => return Ok(Action::Reply(reply_to, Some(Ok(Response::null())))),
            Ok(head) => head,
            Err(error) => return Err(SystemError::new(format!("the request is malformed: {error}"))),
        };
        let ours = pairing.local.message(name);
        let theirs = ours.map_or_else(|| pairing.remote.message(name), |ours| pairing.remote_message(ours.index()));
        // Only the client's protocol says whether it waits for a reply.
        let is_one_way_there = theirs.is_some_and(Message::is_one_way);
        let audience = match (is_one_way_there, arrival.always_replies) {
            (false, _) => caller,
            (true, true) => Audience::Courtesy(reply_to),
            (true, false) => Audience::Nobody,
        };
        let Some(ours) = ours else { return Ok(audience.refuse(SystemError::unknown_message(name))) };

        let (start, size) = (reader.offset(), message.len());
        message.advance(start);
        let parameters = match self.resolve(held, ours, message) {
            Ok(parameters) => parameters,
            Err(error) => return Ok(audience.refuse(error)),
        };
        let is_one_way = is_one_way_there || ours.is_one_way();
        let size = size.max(start + parameters.len()) + size_of_val(metadata.0.as_slice()) + CALL_OVERHEAD;
        let mut request = Request::at(&pairing.local, ours.index(), parameters);
        request.0.metadata = metadata;
        request.0.deadline = (!is_one_way).then(|| after(arrival.now, timeout.unwrap_or(self.handler_timeout)));
        request.0.peer = arrival.peer.cloned();
        request.0.limits = self.settings.limits;
        request.0.span = span::server(&request);
        Ok(Action::Run(Job { request, audience, is_one_way, size }))
    }

    #[inline]
    fn resolve(&self, held: &Held, ours: &Message, parameters: Bytes) -> Result<Payload, SystemError> {
        let pairing = &held.version.pairing;
        if let (Some(lease), false) = (&held.lease, pairing.has_plan(ours.index(), Flow::RequestIn)) {
            if !lease.grow_to(pairing.memory_size()) {
                return Err(no_room_for_protocol());
            }
            _ = pairing.plan(ours.index(), Flow::RequestIn);
            lease.grow_to(pairing.memory_size());
            self.cache.store(&held.version);
        }
        pairing
            .resolve(ours.index(), Flow::RequestIn, parameters.into(), &self.settings)
            .map_err(|error| SystemError::bad_parameters(ours, &error))
    }
}

fn no_room_for_protocol() -> SystemError {
    SystemError::new("the protocols of this server's clients fill their share of max_buffered_bytes")
}
