//! When and where one stream connection's calls run.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::OwnedSemaphorePermit;
use tokio::task::JoinSet;
use tokio::time::{Instant, Sleep, sleep_until};
use tokio_util::sync::PollSemaphore;

use super::execute::{self, Execution};
use super::responder::{Audience, Job, Outcome};
use super::{BoxService, Shared};
use crate::{BoxError, Protocol, SystemError};

/// Which messages' handlers are quick enough to start on the connection's own task.
///
/// Handing a call to another task costs more than most handlers do, but a handler that computes would hold up its
/// connection and leave the other cores idle. So a message earns its place by a run of quick calls, and one slow call
/// takes it away.
#[derive(Clone)]
pub(super) struct Habits(Arc<[AtomicU8]>);

impl Habits {
    const QUICK: Duration = Duration::from_micros(50);
    const RUN: u8 = 32;

    pub(super) fn new(protocol: &Protocol) -> Self {
        Self(protocol.messages().iter().map(|_| AtomicU8::new(0)).collect())
    }

    #[inline]
    fn is_quick(&self, message: usize) -> bool {
        self.0[message].load(Relaxed) >= Self::RUN
    }

    #[inline]
    fn note(&self, message: usize, took: Duration) {
        if took > Self::QUICK {
            self.0[message].store(0, Relaxed);
        } else if !self.is_quick(message) {
            self.0[message].fetch_add(1, Relaxed);
        }
    }
}

/// A call that has ended.
pub(super) struct Finished {
    pub(super) audience: Audience,
    pub(super) outcome: Outcome,
    size: usize,
}

pub(super) struct Scheduler {
    shared: Arc<Shared>,
    /// It is polled only for a call in hand, so an idle connection keeps no permit of a concurrency limit.
    service: BoxService,
    slots: PollSemaphore,
    slot: Option<OwnedSemaphorePermit>,
    /// The one call that waits for a slot and for the service to be ready.
    next: Option<Job>,
    next_expiry: Option<Pin<Box<Sleep>>>,
    one_ways: VecDeque<Job>,
    running: JoinSet<Finished>,
    /// At most one, which is what keeps them in order.
    running_one_way: JoinSet<Finished>,
    has_other_cores: bool,
    memory_size: usize,
    /// The time, as of the last read or call.
    pub(super) now: Instant,
}

impl Scheduler {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        Self {
            service: shared.service.clone(),
            slots: PollSemaphore::new(shared.call_slots.clone()),
            shared,
            slot: None,
            next: None,
            next_expiry: None,
            one_ways: VecDeque::new(),
            running: JoinSet::new(),
            running_one_way: JoinSet::new(),
            has_other_cores: Handle::current().metrics().num_workers() > 1,
            memory_size: 0,
            now: Instant::now(),
        }
    }

    /// The calls that have been added and have not finished.
    #[inline]
    pub(super) fn len(&self) -> usize {
        usize::from(self.next.is_some()) + self.one_ways.len() + self.running.len() + self.running_one_way.len()
    }

    #[inline]
    pub(super) fn memory_size(&self) -> usize {
        self.memory_size
    }

    /// Whether a call waits for its turn. Until it has started, no other may be added.
    #[inline]
    pub(super) fn is_blocked(&self) -> bool {
        self.next.is_some()
    }

    #[inline]
    pub(super) fn add(&mut self, job: Job) {
        self.memory_size += job.size;
        if job.is_one_way && !(self.one_ways.is_empty() && self.running_one_way.is_empty()) {
            self.one_ways.push_back(job);
        } else {
            self.next = Some(job);
        }
    }

    /// Starts the next call if it can. It is ready if that ended the wait, with the call if it has finished already.
    #[inline]
    pub(super) fn poll_start(&mut self, cx: &mut Context<'_>) -> Poll<Option<Finished>> {
        if self.next.is_none() && !self.one_ways.is_empty() && self.running_one_way.is_empty() {
            self.next = self.one_ways.pop_front();
        }
        let Some(deadline) = self.next.as_ref().map(|job| job.request.0.deadline) else { return Poll::Pending };
        let turn = ready!(self.poll_turn(cx, deadline));
        let Job { request, audience, is_one_way, size } = self.next.take().expect("it was there just now");
        self.next_expiry = None;
        if let Err(error) = turn {
            self.leave_queues();
            self.now = Instant::now();
            return Poll::Ready(Some(self.account_for(Finished {
                audience,
                outcome: execute::fail(&request, error),
                size,
            })));
        }

        let (message, habits) = (request.0.message, &self.shared.habits);
        let mut execution = Execution::start(&mut self.service, request);
        let starts_here = !self.has_other_cores || habits.is_quick(message);
        if starts_here {
            let outcome = execution.try_finish();
            let start = std::mem::replace(&mut self.now, Instant::now());
            habits.note(message, self.now - start);
            if let Some(outcome) = outcome {
                return Poll::Ready(Some(self.account_for(Finished { audience, outcome, size })));
            }
        }
        let (slot, habits) = (self.slot.take(), (!starts_here).then(|| habits.clone()));
        let tasks = if is_one_way { &mut self.running_one_way } else { &mut self.running };
        tasks.spawn(async move {
            let _slot = slot;
            let early = habits.and_then(|habits| {
                let (start, outcome) = (Instant::now(), execution.try_finish());
                habits.note(message, start.elapsed());
                outcome
            });
            let outcome = match early {
                Some(outcome) => outcome,
                None => execution.finish().await,
            };
            Finished { audience, outcome, size }
        });
        self.now = Instant::now();
        Poll::Ready(None)
    }

    /// A call whose task has finished, if there is one.
    pub(super) fn poll_finished(&mut self, cx: &mut Context<'_>) -> Option<Finished> {
        let finished = [&mut self.running_one_way, &mut self.running].into_iter().find_map(|tasks| {
            // Trying first spares tokio's budget for the task, which the socket needs.
            while let Some(joined) = tasks.try_join_next().or_else(|| ready_value(tasks.poll_join_next(cx))?) {
                // A task fails only by being cancelled, with its peer gone.
                if let Ok(finished) = joined {
                    return Some(finished);
                }
            }
            None
        });
        finished.map(|finished| self.account_for(finished))
    }

    /// Gives back what only a busy connection needs. Calls that finish at once pass one slot along until then.
    #[inline]
    pub(super) fn rest(&mut self) {
        if self.next.is_none() {
            self.slot = None;
        }
        if self.len() == 0 {
            (self.one_ways, self.memory_size) = (VecDeque::new(), 0);
        }
    }

    /// Cancels the calls whose only purpose is a reply. One-way messages go on.
    pub(super) fn cancel_two_way(&mut self) {
        self.running.abort_all();
        if self.next.take_if(|job| !job.is_one_way).is_some() {
            self.next_expiry = None;
            self.leave_queues();
        }
    }

    #[inline]
    fn poll_turn(&mut self, cx: &mut Context<'_>, deadline: Option<Instant>) -> Poll<Result<(), BoxError>> {
        if deadline.is_none_or(|deadline| self.now < deadline) {
            if self.slot.is_none() {
                self.slot = ready_value(self.slots.poll_acquire(cx)).flatten();
            }
            if self.slot.is_some()
                && let Poll::Ready(ready) = execute::poll_ready(&mut self.service, cx)
            {
                return Poll::Ready(ready);
            }
            let Some(deadline) = deadline else { return Poll::Pending };
            ready!(self.next_expiry.get_or_insert_with(|| Box::pin(sleep_until(deadline))).as_mut().poll(cx));
        }
        Poll::Ready(Err(SystemError::DEADLINE_PASSED.into()))
    }

    /// A service or a semaphore that was polled keeps its place in a queue, and would take a permit when it came.
    fn leave_queues(&mut self) {
        self.service = self.shared.service.clone();
        self.slots = self.slots.clone();
    }

    #[inline]
    fn account_for(&mut self, finished: Finished) -> Finished {
        self.memory_size -= finished.size;
        finished
    }
}

fn ready_value<T>(poll: Poll<T>) -> Option<T> {
    match poll {
        Poll::Ready(value) => Some(value),
        Poll::Pending => None,
    }
}
