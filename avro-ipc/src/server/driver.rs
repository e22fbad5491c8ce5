//! The task that runs a server's stream connection, in any dialect.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use avro_core::Encode;
use futures_util::FutureExt;
use tokio::time::Instant;

use super::Shared;
use super::budget::{Account, LIGHT};
use super::intake::Intake;
use super::presence::{Presence, Stop};
use super::responder::{Action, Outcome, ReplyTo};
use super::scheduler::{Finished, Scheduler};
use crate::transport::BoxStream;
use crate::transport::framed::Framed;
use crate::transport::pace::Pace;
use crate::wire::buffers::CHUNK;
use crate::wire::handshake::Goodbye;
use crate::wire::outbox::Part;
use crate::{BoxError, Dialect, Peer};

/// With this many bytes of replies that the peer has not taken, no further call starts.
const MAX_UNWRITTEN: usize = 256 << 10;

/// A connection lets the others run after this long, or after this many steps where the clock stands still.
const TURN: Duration = Duration::from_micros(500);
const STEPS_PER_TURN: usize = 1024;

struct Driver {
    shared: Arc<Shared>,
    presence: Arc<Presence>,
    framed: Framed,
    intake: Intake,
    scheduler: Scheduler,
    account: Account,
    write_pace: Pace,
    reading: Reading,
    /// Whether a write in this turn would have blocked.
    is_write_blocked: bool,
    /// Whether replies can no longer reach the peer.
    is_peer_gone: bool,
    stop: Option<Stop>,
    error: Option<BoxError>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reading {
    Open,
    /// Nothing more is read from the stream, but whole messages among the bytes already read still run.
    Draining,
    Ended,
}

pub(super) async fn serve(
    shared: Arc<Shared>,
    stream: BoxStream,
    dialect: Dialect,
    peer: Arc<Peer>,
    presence: Arc<Presence>,
) -> Result<(), BoxError> {
    let mut driver = Driver {
        presence,
        framed: Framed::new(stream, dialect, &shared.options.settings),
        intake: Intake::new(dialect, peer),
        scheduler: Scheduler::new(shared.clone()),
        account: Account::new(shared.budget.clone()),
        write_pace: Pace::new(shared.options.settings.min_rate),
        reading: Reading::Open,
        is_write_blocked: false,
        is_peer_gone: false,
        stop: None,
        error: None,
        shared,
    };
    driver.expect_next();
    poll_fn(|cx| driver.poll(cx)).await;
    let closing = Box::pin(driver.framed.close());
    if driver.is_peer_gone || driver.stop == Some(Stop::Evicted) {
        closing.now_or_never();
    } else {
        closing.await;
    }
    driver.error.map_or(Ok(()), Err)
}

impl Driver {
    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        let start = Instant::now();
        (self.scheduler.now, self.is_write_blocked) = (start, false);
        self.stop = self.presence.check(cx);
        if self.stop.is_some() {
            self.reading = self.reading.max(Reading::Draining);
        }
        self.collect(cx);
        let (mut steps, end) = (0, start + TURN);
        while self.step(cx) {
            steps += 1;
            if steps == STEPS_PER_TURN || self.scheduler.now > end {
                self.flush(cx);
                cx.waker().wake_by_ref();
                break;
            }
        }
        self.scheduler.rest();
        self.update_account();
        let is_done = !self.has_work();
        let is_idle = is_done && !self.framed.deframer.is_partial() && !self.framed.has_input();
        self.presence.set_idle_since(is_idle.then_some(self.scheduler.now));
        if is_done && self.reading == Reading::Ended { Poll::Ready(()) } else { Poll::Pending }
    }

    /// Does the most urgent thing that can be done, and returns whether there was one.
    #[inline]
    fn step(&mut self, cx: &mut Context<'_>) -> bool {
        if self.framed.outbox.len() >= CHUNK {
            self.flush(cx);
        }
        if let Poll::Ready(finished) = self.scheduler.poll_start(cx) {
            finished.into_iter().for_each(|finished| self.finish(finished));
            return true;
        }
        if self.has_room_for_a_call() && self.has_budget_for_a_call(cx) && self.take_message() {
            return true;
        }
        // All replies that are ready leave in one write.
        self.collect(cx) || self.flush(cx) || self.read(cx)
    }

    /// Frames the replies of calls that ran on tasks of their own, and returns whether there were any.
    fn collect(&mut self, cx: &mut Context<'_>) -> bool {
        let before = self.scheduler.len();
        while before > 0
            && let Some(finished) = self.scheduler.poll_finished(cx)
        {
            self.finish(finished);
        }
        self.scheduler.len() < before
    }

    #[inline]
    fn has_room_for_a_call(&self) -> bool {
        // Where replies carry no ids, they must come in order.
        let most =
            if self.framed.dialect.has_ids() { self.shared.options.settings.max_calls_per_connection } else { 1 };
        self.reading != Reading::Ended
            && !self.scheduler.is_blocked()
            && self.scheduler.len() < most
            && self.framed.outbox.len() < MAX_UNWRITTEN
    }

    /// Messages that have been read are in the budget already, but resolution can make each of them far larger.
    #[inline]
    fn has_budget_for_a_call(&mut self, cx: &mut Context<'_>) -> bool {
        self.scheduler.memory_size() <= LIGHT || self.scheduler.len() == 0 || !self.framed.has_input() || {
            self.update_account();
            self.account.poll_room(cx, false).is_ready()
        }
    }

    /// Acts on the next message among the bytes already read, and returns whether anything changed.
    #[inline]
    fn take_message(&mut self) -> bool {
        let taken = match self.framed.next_frame() {
            Ok(Some(frame)) => self.intake.take(&self.shared.responder, frame, self.scheduler.now),
            Ok(None) if self.reading == Reading::Open => return false,
            Ok(None) => {
                self.end_reading();
                return true;
            }
            Err(error) => Err(error.into()),
        };
        self.account.end_message();
        self.expect_next();
        match taken {
            Ok(action) => self.act(action),
            Err(error) => {
                self.act(self.intake.refuse(self.framed.deframer.id(), &error));
                self.error = Some(error);
                self.end_reading();
            }
        }
        // Parsing and resolving take time. A call that is next to start reads the clock then.
        if !self.scheduler.is_blocked() {
            self.scheduler.now = Instant::now();
        }
        true
    }

    #[inline]
    fn expect_next(&mut self) {
        if let Some(buffers) = self.intake.unterminated_length() {
            self.framed.deframer.end_after(buffers);
        }
    }

    #[inline]
    fn act(&mut self, action: Action) {
        match action {
            Action::Run(job) if job.is_one_way || !self.is_peer_gone => self.scheduler.add(job),
            Action::Reply(reply_to, outcome) => self.reply(reply_to, outcome),
            Action::Run(_) | Action::Nothing => {}
        }
    }

    #[inline]
    fn finish(&mut self, Finished { audience, outcome, .. }: Finished) {
        if let Some((reply_to, outcome)) = audience.hear(outcome) {
            self.reply(reply_to, Some(outcome));
        }
    }

    #[inline]
    fn reply(&mut self, reply_to: ReplyTo, outcome: Option<Outcome>) {
        if !self.is_peer_gone {
            self.shared.responder.reply(&mut self.framed.outbox, self.framed.dialect, reply_to, outcome);
        }
    }

    /// Writes what it can, and returns whether that may have made room for something else.
    fn flush(&mut self, cx: &mut Context<'_>) -> bool {
        if self.is_write_blocked || !self.framed.has_output() {
            return false;
        }
        let pace = &mut self.write_pace;
        let outcome = match self.framed.poll_flush(cx, |written| pace.progress(written)) {
            Poll::Ready(outcome) => outcome.map(|()| pace.reset()),
            Poll::Pending => {
                self.is_write_blocked = true;
                // A peer that does not read is not waited for to finish sending either.
                pace.wait(cx).inspect_err(|_| self.reading = self.reading.max(Reading::Draining))
            }
        };
        if let Err(error) = outcome {
            self.lose_peer(Some(error.into()));
        }
        true
    }

    /// Reads once if the budget allows, and returns whether anything came of it.
    ///
    /// It also reads one chunk ahead while no call can start, which is how a reset is noticed.
    fn read(&mut self, cx: &mut Context<'_>) -> bool {
        if self.reading != Reading::Open || self.framed.has_input() {
            return false;
        }
        self.update_account();
        let is_stuck = self.framed.deframer.is_partial() && !self.has_work();
        if self.account.poll_room(cx, is_stuck).is_pending() {
            self.framed.pause_reading();
            return false;
        }
        match self.framed.poll_read(cx) {
            Poll::Pending => {
                // The message may be whole, and only waiting to be taken.
                if !self.has_room_for_a_call() {
                    self.framed.pause_reading();
                }
                return false;
            }
            Poll::Ready(Ok(1..)) => self.scheduler.now = Instant::now(),
            Poll::Ready(outcome) => {
                self.reading = Reading::Draining;
                // Other clients may have closed only their sending side, and still wait for their replies.
                if outcome.is_err() || self.intake.is_own_client() {
                    self.lose_peer(outcome.err().map(Into::into));
                }
            }
        }
        true
    }

    fn end_reading(&mut self) {
        self.reading = Reading::Ended;
        self.framed.discard_input();
        self.framed.deframer.discard();
        self.account.end_message();
        if let Some(goodbye) = self.intake.goodbye().filter(|_| !self.is_peer_gone) {
            self.framed.outbox.push(self.framed.dialect, Goodbye::ID, &[Part::Slice(&goodbye.encode())]);
        }
    }

    /// One-way messages that the peer sent are still read and run.
    fn lose_peer(&mut self, error: Option<BoxError>) {
        (self.is_peer_gone, self.error) = (true, self.error.take().or(error));
        self.framed.discard_output();
        self.scheduler.cancel_two_way();
    }

    #[inline]
    fn has_work(&self) -> bool {
        self.scheduler.len() > 0 || self.framed.has_output()
    }

    #[inline]
    fn update_account(&mut self) {
        self.account.hold(self.framed.memory_size() + self.scheduler.memory_size());
        self.account.expect(self.framed.deframer.missing());
        if !self.has_work() {
            self.account.settle();
        }
    }
}
