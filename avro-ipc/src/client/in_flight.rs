use bytes::Bytes;
use rustc_hash::FxHashMap;
use tokio::time::Instant;

use super::connection::ReplySender;
use super::unanswered_in_time;
use crate::CallError;

/// One-way messages all carry this id and no call does, so a server's stray error for one reaches nobody.
/// Ids stay within 16 bits, because an avsc server silently drops larger ones.
pub(super) const ONE_WAY_ID: u32 = 0xffff;

/// This many abandoned ids suggest that their replies will never come.
const MAX_ABANDONED: usize = 1024;

/// The calls on one connection whose replies have not come.
///
/// An abandoned call keeps its id until its reply comes, so that no other call can be given that reply.
pub(super) struct InFlight {
    has_ids: bool,
    calls: FxHashMap<u32, Waiting>,
    abandoned: usize,
    last_id: u32,
    /// Where replies come in order, the id of the call that was answered last.
    last_answered: u32,
    has_overdue: bool,
}

pub(super) struct Waiting {
    /// `None` once abandoned.
    pub(super) reply: Option<ReplySender>,
    pub(super) deadline: Instant,
    /// How many messages went before it on the connection.
    pub(super) sequence: u64,
}

impl InFlight {
    pub(super) fn new(has_ids: bool) -> Self {
        Self { has_ids, calls: FxHashMap::default(), abandoned: 0, last_id: 0, last_answered: 0, has_overdue: false }
    }

    /// The calls that somebody still waits for.
    pub(super) fn live(&self) -> usize {
        self.calls.len() - self.abandoned
    }

    /// The calls that the server has not answered, abandoned ones included.
    pub(super) fn len(&self) -> usize {
        self.calls.len()
    }

    /// Whether new calls should go over another connection. Without ids, an overdue reply holds up all after it.
    pub(super) fn is_worn_out(&self) -> bool {
        self.abandoned >= MAX_ABANDONED || self.has_overdue
    }

    /// The id that the next [`insert`](Self::insert) must use.
    #[inline]
    pub(super) fn free_id(&self) -> u32 {
        let mut id = successor(self.last_id);
        while self.calls.contains_key(&id) {
            id = successor(id);
        }
        id
    }

    #[inline]
    pub(super) fn insert(&mut self, id: u32, call: Waiting) {
        self.last_id = id;
        self.abandoned += usize::from(call.reply.is_none());
        self.calls.insert(id, call);
    }

    /// Ends the call that a reply with this id is for. Returns whether there is one.
    #[inline]
    pub(super) fn answer(&mut self, id: u32, outcome: Result<Bytes, CallError>) -> bool {
        let id = if self.has_ids { id } else { successor(self.last_answered) };
        let Some(call) = self.calls.remove(&id) else { return false };
        self.last_answered = id;
        match call.reply {
            Some(reply) => reply.send(outcome),
            None => self.abandoned -= 1,
        }
        true
    }

    /// Abandons the calls that were dropped or are overdue, and returns the next deadline.
    pub(super) fn sweep(&mut self, now: Instant) -> Option<Instant> {
        let mut earliest = None;
        for call in self.calls.values_mut() {
            let is_overdue = call.deadline <= now;
            if let Some(reply) = call.reply.take_if(|reply| is_overdue || reply.is_closed()) {
                self.abandoned += 1;
                if is_overdue {
                    reply.send(Err(unanswered_in_time()));
                }
            }
            self.has_overdue |= is_overdue && !self.has_ids;
            if !is_overdue && (call.reply.is_some() || !self.has_ids) {
                earliest = Some(call.deadline.min(earliest.unwrap_or(call.deadline)));
            }
        }
        earliest
    }

    /// Fails the calls from `sequence` on.
    pub(super) fn fail_from(&mut self, sequence: u64, error: &CallError) {
        for (_, call) in self.calls.extract_if(|_, call| call.sequence >= sequence) {
            match call.reply {
                Some(reply) => reply.send(Err(error.clone())),
                None => self.abandoned -= 1,
            }
        }
    }
}

#[inline]
fn successor(id: u32) -> u32 {
    if id + 1 < ONE_WAY_ID { id + 1 } else { 1 }
}
