use std::task::{Context, Waker};

use parking_lot::Mutex;
use tokio::time::Instant;

/// How the accept loop sees one connection, and tells it to stop.
pub(super) struct Presence(Mutex<State>);

struct State {
    idle_since: Option<Instant>,
    stop: Option<Stop>,
    connection: Option<Waker>,
}

/// Either way, a connection reads no more and finishes what it has read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    /// Another connection waits for its place.
    Evicted,
    Shutdown,
}

impl Presence {
    pub(super) fn new() -> Self {
        Self(Mutex::new(State { idle_since: Some(Instant::now()), stop: None, connection: None }))
    }

    /// `None` if the connection is busy, or already stopping.
    pub(super) fn idle_since(&self) -> Option<Instant> {
        let state = self.0.lock();
        state.idle_since.filter(|_| state.stop.is_none())
    }

    #[inline]
    pub(super) fn set_idle_since(&self, since: Option<Instant>) {
        self.0.lock().idle_since = since;
    }

    pub(super) fn stop(&self, stop: Stop) {
        let mut state = self.0.lock();
        state.stop.get_or_insert(stop);
        state.connection.take().into_iter().for_each(Waker::wake);
    }

    /// Whether to stop. If not yet, the task is woken when it is.
    #[inline]
    pub(super) fn check(&self, cx: &Context<'_>) -> Option<Stop> {
        let mut state = self.0.lock();
        state.connection.get_or_insert_with(|| cx.waker().clone()).clone_from(cx.waker());
        state.stop
    }
}
