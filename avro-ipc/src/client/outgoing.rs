//! A call between the local protocol and the wire, in both directions, for every transport.

use avro_core::Payload;
use avro_core::binary::{Reader, Writer};
use bytes::Bytes;
use tokio::time::Instant;

use super::{deadline_of, unanswered_in_time};
use crate::settings::Settings;
use crate::wire::call::{Destination, OutgoingRequest, read_reply};
use crate::wire::outbox::Part;
use crate::wire::pairing::{Flow, Pairing};
use crate::{CallError, Cause, Dialect, Metadata, Protocol, Request, Response};

/// What a transport needs to send a call.
pub(super) struct Outgoing {
    pub(super) expectation: Expectation,
    pub(super) is_one_way: bool,
    metadata: Metadata,
    parameters: Payload,
    /// What goes in their place, where each needs a buffer of its own.
    apart: Option<Vec<Bytes>>,
}

/// What is needed to read a call's reply.
#[derive(Clone, Copy)]
pub(super) struct Expectation {
    /// The message's index in the local protocol, or `None` for a ping.
    message: Option<usize>,
    pub(super) deadline: Instant,
}

impl Outgoing {
    #[inline]
    pub(super) fn new(request: Request) -> Self {
        Self {
            expectation: Expectation { message: Some(request.0.message), deadline: deadline_of(&request) },
            is_one_way: request.message().is_one_way(),
            metadata: request.0.metadata,
            parameters: request.0.parameters,
            apart: None,
        }
    }

    pub(super) fn ping(deadline: Instant) -> Self {
        let (expectation, parameters) = (Expectation { message: None, deadline }, Payload::default());
        Self { expectation, is_one_way: false, metadata: Metadata::new(), parameters, apart: None }
    }

    /// Fits the call to the server at the other end of a stream, or refuses one whose failure would go unreported.
    #[inline]
    pub(super) fn fit(&mut self, dialect: Dialect, server: &Pairing, settings: &Settings) -> Result<(), CallError> {
        match self.expectation.message {
            Some(message) if self.is_one_way || dialect == Dialect::Yaq => {
                self.fit_message(message, dialect, server, settings).map_err(|reason| {
                    let name = server.local.messages()[message].name();
                    CallError::NotSent(Cause::new(format!("the server cannot take {name}: {reason}")))
                })
            }
            _ => Ok(()),
        }
    }

    fn fit_message(
        &mut self,
        message: usize,
        dialect: Dialect,
        server: &Pairing,
        settings: &Settings,
    ) -> Result<(), String> {
        let theirs = server.remote_message(message).ok_or("its protocol lacks the message")?;
        if dialect != Dialect::Yaq {
            if !theirs.is_one_way() {
                return Err("the message is one-way here and not there".into());
            }
            return server.plan(message, Flow::RequestOut).map(drop);
        }
        // A yaq daemon answers every message, resolves nothing, and takes one parameter a buffer.
        self.is_one_way = false;
        let joined = server.resolve(message, Flow::RequestOut, self.parameters.clone(), settings)?.into_bytes();
        let mut reader = Reader::new(&joined).with_limits(settings.limits);
        let apart = theirs.parameters().iter().map(|parameter| {
            let start = reader.offset();
            theirs.request().at(parameter.node).skip(&mut reader).map_err(|error| error.to_string())?;
            Ok(joined.slice(start..reader.offset()))
        });
        self.apart = Some(apart.collect::<Result<_, String>>()?);
        Ok(())
    }

    /// Frames the call, with the time that remains at `now`.
    #[inline]
    pub(super) fn push(&self, to: Destination<'_>, head: Head<'_>, settings: &Settings) -> Result<(), CallError> {
        let Head { handshake, protocol, now, scratch } = head;
        let Expectation { message, deadline } = self.expectation;
        let name = message.map_or("", |message| protocol.messages()[message].name());
        let timeout = (message.is_some() && !self.is_one_way).then(|| deadline - now);
        let apart: Vec<Part<'_>>;
        let parameters: &[Part<'_>] = match &self.apart {
            None => &[Part::Payload(&self.parameters)],
            Some(each) => {
                apart = each.iter().map(|parameter| Part::Slice(parameter)).collect();
                &apart
            }
        };
        let request = OutgoingRequest { handshake, metadata: &self.metadata, timeout, name, parameters };
        if request.push(to, scratch, settings.max_message_size) {
            Ok(())
        } else {
            Err(CallError::NotSent(Cause::new(settings.too_large("the request"))))
        }
    }
}

/// What [`Outgoing::push`] needs to write the part before the parameters.
pub(super) struct Head<'a> {
    pub(super) handshake: &'a [u8],
    pub(super) protocol: &'a Protocol,
    pub(super) now: Instant,
    pub(super) scratch: &'a mut Writer,
}

impl Expectation {
    /// Reads a reply in `server`'s schemas, and returns it in the local ones.
    #[inline]
    pub(super) fn read(self, reply: Bytes, server: &Pairing, settings: &Settings) -> Result<Response, CallError> {
        let unreadable = |cause: String| CallError::UnreadableReply(Cause::new(cause));
        if reply.is_empty() {
            // Java and Python answer a ping with nothing. Python does the same when it cannot read a call.
            let silence =
                || CallError::OutcomeUnknown(Cause::new("the server answered with neither a result nor an error"));
            return self.message.map_or_else(|| Ok(Response::null()), |_| Err(silence()));
        }
        let mut response = match read_reply(reply).map_err(|error| unreadable(error.to_string()))? {
            Ok(response) => response,
            // The server's timer and ours end together, and which one wins should not change the error.
            Err(_) if self.deadline <= Instant::now() => return Err(unanswered_in_time()),
            Err(error) => return Err(CallError::System(error)),
        };
        let Some(message) = self.message else { return Ok(response) };
        response.limits = settings.limits;
        response.body = match response.body {
            Ok(result) => Ok(server.resolve(message, Flow::ResultIn, result, settings).map_err(unreadable)?),
            Err(error) => Err(server.resolve(message, Flow::ErrorIn, error, settings).map_err(unreadable)?),
        };
        Ok(response)
    }
}
