use std::sync::Arc;

use tokio::time::Instant;

use super::responder::{Action, Arrival, ReplyTo, Responder, Session};
use crate::wire::deframer::{Frame, FramingError, MAX_EMPTIES};
use crate::wire::handshake::{Goodbye, Match};
use crate::{BoxError, Dialect, Peer, SystemError};

/// Turns one stream's messages into actions: a handshake until one succeeds, and calls after that.
pub(super) struct Intake {
    dialect: Dialect,
    peer: Arc<Peer>,
    session: Option<Session>,
    messages_read: u64,
    empties: u32,
}

impl Intake {
    pub(super) fn new(dialect: Dialect, peer: Arc<Peer>) -> Self {
        Self { dialect, peer, session: None, messages_read: 0, empties: 0 }
    }

    /// After how many buffers the next message ends, if it may have no terminator. yaqc's handshakes have none.
    #[inline]
    pub(super) fn unterminated_length(&self) -> Option<u32> {
        (self.dialect == Dialect::Yaq && self.session.is_none()).then_some(3)
    }

    /// What to tell a client of this library when the connection stops reading. Others would take it for a reply.
    pub(super) fn goodbye(&self) -> Option<Goodbye> {
        (self.dialect.has_ids() && self.is_own_client()).then_some(Goodbye { messages_read: self.messages_read })
    }

    pub(super) fn is_own_client(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.wants_goodbye)
    }

    /// Fails if nothing more on this connection can be understood.
    #[inline]
    pub(super) fn take(&mut self, responder: &Responder, frame: Frame, now: Instant) -> Result<Action, BoxError> {
        // Java ends a call that has no parameters with a second terminator.
        if frame.message.is_empty() {
            self.empties += 1;
            return if self.empties > MAX_EMPTIES {
                Err(FramingError::EndlessEmpties.into())
            } else {
                Ok(Action::Nothing)
            };
        }
        self.empties = 0;
        let arrival =
            Arrival { id: frame.id, peer: Some(&self.peer), now, always_replies: self.dialect == Dialect::Yaq };
        if let Some(session) = &self.session {
            self.messages_read += 1;
            return responder.accept(session, frame.message, arrival).or_else(|error| {
                // Where replies come in order, one to what may be a one-way message would shift all that follow.
                if self.dialect.has_ids() || arrival.always_replies {
                    Ok(Action::Reply(ReplyTo { id: frame.id, handshake: None }, Some(Err(error))))
                } else {
                    Err(error.into())
                }
            });
        }
        let (session, action) = responder.greet(frame.message, arrival)?;
        self.session = session;
        Ok(action)
    }

    /// The last word on a message that ends the connection. No client can read a first reply without a handshake.
    pub(super) fn refuse(&self, id: u32, error: &BoxError) -> Action {
        let reply_to = ReplyTo { id, handshake: self.session.is_none().then_some(Match::Both) };
        Action::Reply(reply_to, Some(Err(SystemError::new(format!("the server is closing the connection: {error}")))))
    }
}
