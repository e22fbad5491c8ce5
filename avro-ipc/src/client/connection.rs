//! Where callers and a stream's driver meet.

use std::collections::VecDeque;
use std::mem;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll, Waker, ready};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::driver;
use super::handshake::ServerVersion;
use super::outgoing::{Expectation, Outgoing};
use crate::settings::Settings;
use crate::transport::framed::Framed;
use crate::{CallError, Cause, Dialect, Response};

/// The driver's end of a [`Ticket`]. Its caller may have left, which needs no notice.
pub(super) struct ReplySender(oneshot::Sender<Answer>);

enum Answer {
    Outcome(Result<Bytes, CallError>),
    Unwritten(Box<Outgoing>),
}

impl ReplySender {
    /// Takes a call's reply as it came, or nothing once a one-way message has been written.
    #[inline]
    pub(super) fn send(self, outcome: Result<Bytes, CallError>) {
        _ = self.0.send(Answer::Outcome(outcome));
    }

    /// Returns a call of which nothing was written, so that it can take another connection.
    pub(super) fn give_back(self, call: Outgoing) {
        _ = self.0.send(Answer::Unwritten(Box::new(call)));
    }

    pub(super) fn is_closed(&self) -> bool {
        self.0.is_closed()
    }
}

/// One stream that has shaken hands.
pub(super) struct Connection {
    pub(super) server: Arc<ServerVersion>,
    pub(super) settings: Settings,
    dialect: Dialect,
    mailbox: Mutex<Mailbox>,
    /// It changes only under the mailbox's lock, so no call can slip in after the driver's last look.
    is_retired: AtomicBool,
}

#[derive(Default)]
struct Mailbox {
    calls: VecDeque<(Outgoing, ReplySender)>,
    news: News,
    driver: Option<Waker>,
}

/// What has happened since the driver last looked.
#[derive(Default)]
pub(super) struct News {
    pub(super) earliest_deadline: Option<Instant>,
    pub(super) has_dropped_calls: bool,
}

impl Connection {
    pub(super) fn start(framed: Framed, server: Arc<ServerVersion>, settings: &Settings) -> Arc<Self> {
        let connection = Arc::new(Self {
            server,
            settings: *settings,
            dialect: framed.dialect,
            mailbox: Mutex::default(),
            is_retired: false.into(),
        });
        tokio::spawn(driver::run(driver::Driver::new(framed, connection.clone())));
        connection
    }

    pub(super) fn is_retired(&self) -> bool {
        self.is_retired.load(Relaxed)
    }

    /// Takes no more calls. The driver ends when those in flight have.
    pub(super) fn retire(&self) {
        self.tell(|_| self.is_retired.store(true, Relaxed));
    }

    /// Queues a call, or gives it back if the connection is retired.
    #[inline]
    pub(super) fn send(self: Arc<Self>, mut call: Outgoing) -> Result<Ticket, Outgoing> {
        let (sender, reply) = oneshot::channel();
        let (sender, expectation) = (ReplySender(sender), call.expectation);
        if self.is_retired() {
            return Err(call);
        }
        let fitted = call.fit(self.dialect, &self.server.pairing, &self.settings);
        let is_one_way = call.is_one_way;
        self.tell(|mailbox| match fitted {
            Err(error) => sender.send(Err(error)),
            Ok(()) if self.is_retired() => sender.give_back(call),
            Ok(()) => {
                let earliest = mailbox.news.earliest_deadline.get_or_insert(expectation.deadline);
                *earliest = expectation.deadline.min(*earliest);
                mailbox.calls.push_back((call, sender));
            }
        });
        Ok(Ticket { connection: self, reply, expectation, is_one_way })
    }

    /// Moves new calls to the driver's `backlog`, and has the next change wake it.
    pub(super) fn collect(&self, backlog: &mut VecDeque<(Outgoing, ReplySender)>, waker: Option<&Waker>) -> News {
        let mailbox = &mut *self.mailbox.lock();
        if backlog.is_empty() {
            mem::swap(backlog, &mut mailbox.calls)
        } else {
            backlog.append(&mut mailbox.calls)
        }
        mailbox.driver = waker.cloned();
        mem::take(&mut mailbox.news)
    }

    #[inline]
    fn tell(&self, change: impl FnOnce(&mut Mailbox)) {
        let mut mailbox = self.mailbox.lock();
        change(&mut mailbox);
        let driver = mailbox.driver.take();
        drop(mailbox);
        if let Some(driver) = driver {
            driver.wake();
        }
    }
}

/// A caller's claim to a reply. It gives the call back if the connection retires with the call still queued.
pub(super) struct Ticket {
    connection: Arc<Connection>,
    reply: oneshot::Receiver<Answer>,
    expectation: Expectation,
    is_one_way: bool,
}

impl Future for Ticket {
    type Output = Result<Result<Response, CallError>, Box<Outgoing>>;

    /// Replies are resolved here, so that the work spreads over the callers' tasks.
    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let outcome = match ready!(Pin::new(&mut self.reply).poll(cx)) {
            Ok(Answer::Outcome(outcome)) => outcome,
            Ok(Answer::Unwritten(call)) => return Poll::Ready(Err(call)),
            Err(_) => Err(CallError::OutcomeUnknown(Cause::new("the connection's runtime has stopped"))),
        };
        let Connection { server, settings, .. } = &*self.connection;
        Poll::Ready(Ok(match outcome {
            Ok(_) if self.is_one_way => Ok(Response::null()),
            Ok(reply) => self.expectation.read(reply, &server.pairing, settings),
            Err(error) => Err(error),
        }))
    }
}

impl Drop for Ticket {
    #[inline]
    fn drop(&mut self) {
        if !self.reply.is_terminated() {
            self.reply.close();
            self.connection.tell(|mailbox| mailbox.news.has_dropped_calls = true);
        }
    }
}
