use std::io;
use std::pin::Pin;
use std::task::Context;
use std::time::Duration;

use tokio::time::{Instant, Sleep, sleep_until};

use crate::call::after;
use crate::settings::MinRate;

/// Holds a peer to a minimum rate in one direction. Only time spent waiting for the peer counts.
pub(crate) struct Pace {
    rate: MinRate,
    bytes: u64,
    waited: Duration,
    waiting_since: Option<Instant>,
    timer: Option<Pin<Box<Sleep>>>,
}

impl Pace {
    pub(crate) fn new(rate: MinRate) -> Self {
        Self { rate, bytes: 0, waited: Duration::ZERO, waiting_since: None, timer: None }
    }

    /// Starts afresh, for the next message.
    #[inline]
    pub(crate) fn reset(&mut self) {
        (self.bytes, self.waited, self.waiting_since) = (0, Duration::ZERO, None);
    }

    /// Stops the clock, after `bytes` have moved or because this side pauses.
    #[inline]
    pub(crate) fn progress(&mut self, bytes: usize) {
        self.bytes += bytes as u64;
        if let Some(since) = self.waiting_since.take() {
            self.waited += since.elapsed();
        }
    }

    /// Starts the clock, and wakes the task when the peer's time is up.
    pub(crate) fn wait(&mut self, cx: &mut Context<'_>) -> io::Result<()> {
        let MinRate { bytes_per_second, grace } = self.rate;
        let Some(earned_millis) = (self.bytes * 1000).checked_div(bytes_per_second.into()) else { return Ok(()) };
        let allowance = grace.max(Duration::from_millis(earned_millis)).saturating_sub(self.waited);
        let deadline = after(*self.waiting_since.get_or_insert_with(Instant::now), allowance);
        let timer = self.timer.get_or_insert_with(|| Box::pin(sleep_until(deadline)));
        if timer.deadline() != deadline {
            timer.as_mut().reset(deadline);
        }
        if timer.as_mut().poll(cx).is_pending() {
            return Ok(());
        }
        let cause = format!("the peer is slower than min_rate ({bytes_per_second} bytes a second after {grace:?})");
        Err(io::Error::new(io::ErrorKind::TimedOut, cause))
    }
}
