use std::time::Duration;

use tokio::time::Instant;

const SHORTEST: Duration = Duration::from_millis(100);
const LONGEST: Duration = Duration::from_secs(10);

/// When a channel may next try to connect.
pub(super) struct Backoff {
    delay: Duration,
    pub(super) not_before: Option<Instant>,
}

impl Backoff {
    pub(super) fn new() -> Self {
        Self { delay: SHORTEST, not_before: None }
    }

    /// Even a success earns a short pause, in case the server closes each connection at once.
    pub(super) fn succeeded(&mut self) {
        *self = Self { delay: SHORTEST, not_before: Some(Instant::now() + SHORTEST) };
    }

    /// The jitter keeps the clients of a restarted server from coming back in step.
    pub(super) fn failed(&mut self) {
        let jittered = self.delay.mul_f64(0.8 + 0.4 * fastrand::f64());
        self.not_before = Some(Instant::now() + jittered.min(LONGEST));
        self.delay = self.delay.mul_f64(1.6).min(LONGEST);
    }
}
