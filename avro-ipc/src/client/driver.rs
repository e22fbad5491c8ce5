//! The task that runs a client's stream connection, in any dialect.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use avro_core::Decode;
use avro_core::binary::Writer;
use bytes::Bytes;
use tokio::time::{Instant, Sleep, sleep_until};

use super::connection::{Connection, ReplySender};
use super::in_flight::{InFlight, ONE_WAY_ID, Waiting};
use super::outgoing::{Head, Outgoing};
use super::{unanswered_in_time, unsent_in_time};
use crate::call::after;
use crate::transport::framed::Framed;
use crate::wire::buffers::CHUNK;
use crate::wire::deframer::Frame;
use crate::wire::handshake::Goodbye;
use crate::{CallError, Cause, Dialect};

/// After this many reads or writes the driver turns to its other duties, so that a flood cannot hold up deadlines.
const OPERATIONS_PER_TURN: usize = 8;

/// One turn answers half of the calls in flight, or this many. Their callers' next calls then keep the server busy while
/// the other half is answered; with one batch, the two sides would take turns to wait.
const SMALLEST_BATCH: usize = 32;

pub(super) struct Driver {
    framed: Framed,
    connection: Arc<Connection>,
    /// Calls of which nothing has been written. They move on only when all before them has gone, so "not sent" is exact.
    backlog: VecDeque<(Outgoing, ReplySender)>,
    in_flight: InFlight,
    /// One-way messages in the outbox, each with its deadline.
    one_ways: Vec<(ReplySender, Instant)>,
    messages_sent: u64,
    is_retired: bool,
    /// The one timer, which is set for the earliest of all deadlines and the next probe.
    timer: Pin<Box<Sleep>>,
    probe: Probe,
    scratch: Writer,
}

#[derive(Clone, Copy)]
enum Probe {
    Unneeded,
    Due(Instant),
    Sent { give_up: Instant },
}

pub(super) async fn run(mut driver: Driver) {
    match poll_fn(|cx| driver.poll(cx)).await {
        Ok(()) => driver.framed.close().await,
        Err(cause) => {
            tracing::debug!(%cause, "the connection ended");
            driver.retire();
            driver.fail_one_ways(&cause);
            driver.in_flight.fail_from(0, &CallError::OutcomeUnknown(cause));
        }
    }
}

impl Driver {
    pub(super) fn new(framed: Framed, connection: Arc<Connection>) -> Self {
        Self {
            in_flight: InFlight::new(framed.dialect.has_ids()),
            framed,
            connection,
            backlog: VecDeque::new(),
            one_ways: Vec::new(),
            messages_sent: 0,
            is_retired: false,
            timer: Box::pin(sleep_until(never(Instant::now()))),
            probe: Probe::Unneeded,
            scratch: Writer::new(),
        }
    }

    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Cause>> {
        // Reading comes first, so that a connection that has closed takes no new calls with it.
        self.receive(cx)?;
        let news = self.connection.collect(&mut self.backlog, Some(cx.waker()));
        let now = Instant::now();
        if news.has_dropped_calls || self.timer.deadline() <= now {
            self.sweep(now);
        }
        self.wake_by(news.earliest_deadline);
        self.probe(now);
        if self.connection.is_retired() || self.in_flight.is_worn_out() {
            self.retire();
        }
        self.send(cx, now);
        if self.is_retired && self.in_flight.live() == 0 && self.one_ways.is_empty() {
            return Poll::Ready(Ok(()));
        }
        if self.timer.as_mut().poll(cx).is_ready() {
            cx.waker().wake_by_ref();
        }
        Poll::Pending
    }

    fn receive(&mut self, cx: &mut Context<'_>) -> Result<(), Cause> {
        let mut replies_left = (self.in_flight.len() / 2).max(SMALLEST_BATCH);
        'turn: for _ in 0..OPERATIONS_PER_TURN {
            while let Some(frame) = self.next_frame()? {
                self.deliver(frame)?;
                replies_left -= 1;
                if replies_left == 0 {
                    break 'turn;
                }
            }
            match self.framed.poll_read(cx).map_err(Cause::new)? {
                Poll::Ready(0) => return Err(Cause::new("the server closed the connection")),
                Poll::Ready(_) => self.probe = Probe::Unneeded,
                Poll::Pending => return Ok(()),
            }
        }
        cx.waker().wake_by_ref();
        Ok(())
    }

    #[inline]
    fn next_frame(&mut self) -> Result<Option<Frame>, Cause> {
        self.framed.next_frame().map_err(|error| {
            let cause = Cause::new(error);
            self.in_flight.answer(self.framed.deframer.id(), Err(CallError::UnreadableReply(cause.clone())));
            cause
        })
    }

    #[inline]
    fn deliver(&mut self, Frame { id, message }: Frame) -> Result<(), Cause> {
        let dialect = self.framed.dialect;
        if id == Goodbye::ID {
            let goodbye = Goodbye::decode(&message).map_err(Cause::new)?;
            self.retire();
            let unread = CallError::NotSent(Cause::new("the server is closing the connection and did not read it"));
            self.in_flight.fail_from(goodbye.messages_read, &unread);
        } else if dialect == Dialect::Yaq && message.is_empty() {
            // A daemon sends a second terminator after a null.
        } else if !self.in_flight.answer(id, Ok(message)) && !dialect.has_ids() {
            return Err(Cause::new("the server sent a reply that no call waits for"));
        }
        Ok(())
    }

    fn send(&mut self, cx: &mut Context<'_>, now: Instant) {
        for _ in 0..OPERATIONS_PER_TURN {
            if self.framed.has_output() {
                // Where no ping can overtake a call, that the server takes bytes is the only sign of life.
                let has_ids = self.framed.dialect.has_ids();
                let progress = |_| self.probe = if has_ids { self.probe } else { Probe::Unneeded };
                match self.framed.poll_flush(cx, progress) {
                    Poll::Pending => return self.await_replies(now),
                    Poll::Ready(Ok(())) => self.one_ways.drain(..).for_each(|(reply, _)| reply.send(Ok(Bytes::new()))),
                    // Replies may still be on their way, with the server's reason among them.
                    Poll::Ready(Err(error)) => {
                        self.retire();
                        self.framed.discard_output();
                        self.fail_one_ways(&Cause::new(error));
                    }
                }
            }
            while self.framed.outbox.len() < CHUNK
                && self.has_free_slot()
                && let Some((call, reply)) = self.backlog.pop_front()
            {
                self.frame(&call, Some(reply), now);
            }
            if !self.framed.has_output() {
                return self.await_replies(now);
            }
        }
        cx.waker().wake_by_ref();
    }

    #[inline]
    fn has_free_slot(&self) -> bool {
        match self.framed.dialect {
            // A daemon hangs if one read ends inside a buffer's length, which pipelining makes likely.
            Dialect::Yaq => self.in_flight.len() == 0,
            _ => self.in_flight.live() < self.connection.settings.max_calls_per_connection,
        }
    }

    #[inline]
    fn frame(&mut self, call: &Outgoing, reply: Option<ReplySender>, now: Instant) {
        let deadline = call.expectation.deadline;
        let id = if call.is_one_way { ONE_WAY_ID } else { self.in_flight.free_id() };
        let Connection { server, settings, .. } = &*self.connection;
        let head = Head { handshake: &[], protocol: &server.pairing.local, now, scratch: &mut self.scratch };
        let framed = if deadline <= now {
            Err(unsent_in_time())
        } else {
            call.push(self.framed.destination(id), head, settings)
        };
        match (framed, reply) {
            (Err(error), reply) => return reply.into_iter().for_each(|reply| reply.send(Err(error.clone()))),
            (Ok(()), Some(reply)) if call.is_one_way => self.one_ways.push((reply, deadline)),
            (Ok(()), reply) => self.in_flight.insert(id, Waiting { reply, deadline, sequence: self.messages_sent }),
        }
        self.messages_sent += 1;
    }

    /// Ends the calls that are overdue or were dropped, and sets the timer for the rest.
    fn sweep(&mut self, now: Instant) {
        let is_over = |reply: &ReplySender, deadline| deadline <= now || reply.is_closed();
        for (call, reply) in std::mem::take(&mut self.backlog) {
            if is_over(&reply, call.expectation.deadline) {
                reply.send(Err(unsent_in_time()));
            } else {
                self.backlog.push_back((call, reply));
            }
        }
        for (reply, _) in self.one_ways.extract_if(.., |(reply, deadline)| is_over(reply, *deadline)) {
            reply.send(Err(unanswered_in_time()));
        }
        let queued = self.backlog.iter().map(|(call, _)| call.expectation.deadline);
        let unwritten = self.one_ways.iter().map(|(_, deadline)| *deadline);
        let earliest = queued.chain(unwritten).chain(self.in_flight.sweep(now)).min();
        self.timer.as_mut().reset(earliest.unwrap_or_else(|| never(now)));
    }

    fn await_replies(&mut self, now: Instant) {
        let is_waiting = self.framed.has_output() || (self.in_flight.len() > 0 && self.framed.dialect.has_ids());
        if is_waiting && matches!(self.probe, Probe::Unneeded) {
            let due = after(now, self.connection.settings.keepalive);
            self.probe = Probe::Due(due);
            self.wake_by(Some(due));
        }
    }

    /// Pings a server that has gone silent, and stops using one that stays so.
    ///
    /// Its calls still get their time: a server that is overloaded, or Java's with a handler that blocks, reads no ping.
    fn probe(&mut self, now: Instant) {
        match self.probe {
            _ if self.is_retired => {}
            Probe::Due(due) if due <= now => {
                let give_up = after(now, self.connection.settings.keepalive);
                if self.framed.dialect.has_ids() {
                    self.frame(&Outgoing::ping(give_up), None, now);
                }
                self.probe = Probe::Sent { give_up };
                self.wake_by(Some(give_up));
            }
            Probe::Sent { give_up } if give_up <= now => {
                tracing::debug!("the server shows no sign of life; new calls take a new connection");
                self.retire();
            }
            Probe::Due(next) | Probe::Sent { give_up: next } => self.wake_by(Some(next)),
            Probe::Unneeded => {}
        }
    }

    #[inline]
    fn wake_by(&mut self, deadline: Option<Instant>) {
        if let Some(deadline) = deadline.filter(|deadline| *deadline < self.timer.deadline()) {
            self.timer.as_mut().reset(deadline);
        }
    }

    /// Takes no more calls, and gives back those that were not sent.
    fn retire(&mut self) {
        if !std::mem::replace(&mut self.is_retired, true) {
            self.connection.retire();
            self.connection.collect(&mut self.backlog, None);
            self.backlog.drain(..).for_each(|(call, reply)| reply.give_back(call));
        }
    }

    fn fail_one_ways(&mut self, cause: &Cause) {
        self.one_ways.drain(..).for_each(|(reply, _)| reply.send(Err(CallError::OutcomeUnknown(cause.clone()))));
    }
}

/// If its runtime stops, a channel that outlives it must connect again.
impl Drop for Driver {
    fn drop(&mut self) {
        self.retire();
    }
}

fn never(now: Instant) -> Instant {
    after(now, std::time::Duration::MAX)
}
