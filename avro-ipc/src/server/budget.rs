//! The bytes that one server may hold, shared out so that nobody starves and nothing deadlocks.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::task::{Context, Poll, ready};

use tokio::sync::futures::OwnedNotified;
use tokio::sync::{AcquireError, Notify, OwnedSemaphorePermit, Semaphore};

use crate::call::BoxFuture;

/// Whoever holds and expects no more than this may use the budget's last quarter.
pub(super) const LIGHT: usize = 64 << 10;

pub(super) struct Budget {
    limit: usize,
    used: AtomicUsize,
    /// The part of `used` that is clients' protocols.
    protocols: AtomicUsize,
    room_made: Arc<Notify>,
    /// The right to finish one message beyond the limit. Without it, partial messages could fill the budget for ever.
    overdraft: Arc<Semaphore>,
}

impl Budget {
    pub(super) fn new(limit: usize) -> Self {
        let (used, protocols) = Default::default();
        Self { limit, used, protocols, room_made: Arc::default(), overdraft: Arc::new(Semaphore::new(1)) }
    }

    fn ceiling(&self, held: usize) -> usize {
        if held <= LIGHT { self.limit } else { self.limit - self.limit / 4 }
    }

    fn release(&self, bytes: usize) {
        let before = self.used.fetch_sub(bytes, SeqCst);
        let crossed = before - bytes + 1..=before;
        if crossed.contains(&self.ceiling(0)) || crossed.contains(&self.ceiling(usize::MAX)) {
            self.room_made.notify_waiters();
        }
    }
}

/// What one connection, or one HTTP request, holds of the budget.
pub(super) struct Account {
    budget: Arc<Budget>,
    held: usize,
    expected: usize,
    room_made: Option<Pin<Box<OwnedNotified>>>,
    overdraft: Overdraft,
}

enum Overdraft {
    None,
    Queued(BoxFuture<'static, Result<OwnedSemaphorePermit, AcquireError>>),
    Open(OwnedSemaphorePermit),
    /// The message is whole. The next overdraft waits until its memory is free, or they would add up.
    Spent {
        _permit: OwnedSemaphorePermit,
    },
}

impl Account {
    pub(super) fn new(budget: Arc<Budget>) -> Self {
        Self { budget, held: 0, expected: 0, room_made: None, overdraft: Overdraft::None }
    }

    /// Records what is held now. It never refuses: these bytes are already in memory.
    #[inline]
    pub(super) fn hold(&mut self, bytes: usize) {
        match std::mem::replace(&mut self.held, bytes) {
            before if before < bytes => _ = self.budget.used.fetch_add(bytes - before, SeqCst),
            before if before > bytes => self.budget.release(before - bytes),
            _ => {}
        }
    }

    /// Records how much more a partial message claims. It takes nothing, but keeps the claimant out of the last quarter.
    #[inline]
    pub(super) fn expect(&mut self, bytes: usize) {
        self.expected = bytes;
    }

    /// Waits until more may be read. `is_stuck` says that the holder has a partial message and nothing else to free.
    #[inline]
    pub(super) fn poll_room(&mut self, cx: &mut Context<'_>, is_stuck: bool) -> Poll<()> {
        loop {
            if self.budget.used.load(SeqCst) < self.budget.ceiling(self.held + self.expected) {
                (self.room_made, self.overdraft) = (None, Overdraft::None);
                return Poll::Ready(());
            }
            if is_stuck && self.poll_overdraft(cx).is_ready() {
                return Poll::Ready(());
            }
            match &mut self.room_made {
                // Look again once a release can no longer go unnoticed.
                None => self.room_made = Some(Box::pin(self.budget.room_made.clone().notified_owned())),
                Some(room_made) => {
                    ready!(room_made.as_mut().poll(cx));
                    self.room_made = None;
                }
            }
        }
    }

    /// Notes that the partial message is whole, or will never be.
    #[inline]
    pub(super) fn end_message(&mut self) {
        if let Overdraft::Open(_) | Overdraft::Queued(_) = self.overdraft
            && let Overdraft::Open(permit) = std::mem::replace(&mut self.overdraft, Overdraft::None)
        {
            self.overdraft = Overdraft::Spent { _permit: permit };
        }
    }

    /// Notes that every whole message has been dealt with.
    #[inline]
    pub(super) fn settle(&mut self) {
        if let Overdraft::Spent { .. } = self.overdraft {
            self.overdraft = Overdraft::None;
        }
    }

    fn poll_overdraft(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        loop {
            self.overdraft = match &mut self.overdraft {
                Overdraft::Open(_) => return Poll::Ready(()),
                Overdraft::Queued(turn) => Overdraft::Open(ready!(turn.as_mut().poll(cx)).expect("nothing closes it")),
                _ => Overdraft::Queued(Box::pin(self.budget.overdraft.clone().acquire_owned())),
            };
        }
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.hold(0);
    }
}

/// What a client's protocol takes of the budget, once, while any connection holds it.
///
/// Idle connections never give this back, so protocols get at most half of the budget, and large ones a quarter.
pub(super) struct ProtocolLease {
    budget: Arc<Budget>,
    held: AtomicUsize,
}

impl ProtocolLease {
    pub(super) fn new(budget: Arc<Budget>) -> Self {
        Self { budget, held: AtomicUsize::new(0) }
    }

    /// Returns whether there is room for the protocol at this size.
    pub(super) fn grow_to(&self, bytes: usize) -> bool {
        let growth = bytes.saturating_sub(self.held.fetch_max(bytes, SeqCst));
        self.budget.used.fetch_add(growth, SeqCst);
        let total = self.budget.protocols.fetch_add(growth, SeqCst) + growth;
        total <= self.budget.limit / if bytes <= LIGHT { 2 } else { 4 }
    }
}

impl Drop for ProtocolLease {
    fn drop(&mut self) {
        let held = *self.held.get_mut();
        self.budget.protocols.fetch_sub(held, SeqCst);
        self.budget.release(held);
    }
}
