//! A call as tower layers see it: the same for every protocol and every transport.

pub(crate) mod context;
pub(crate) mod error;
pub(crate) mod fault;
pub(crate) mod metadata;
pub(crate) mod peer;
pub(crate) mod request;
pub(crate) mod response;
pub(crate) mod span;

use std::time::Duration;

use futures_util::future::poll_immediate;
use tokio::time::{Instant, timeout_at};

/// Any error, as tower passes them between layers.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

pub(crate) type BoxFuture<'a, T> = std::pin::Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// Caps `timeout` at a year, so that `Duration::MAX` and a peer's absurd claims cannot overflow the clock.
pub(crate) fn after(now: Instant, timeout: Duration) -> Instant {
    now + timeout.min(Duration::from_secs(365 * 24 * 60 * 60))
}

/// Awaits `future` until `deadline`. It is for waits that seldom happen, and sets a timer only when one does.
pub(crate) async fn by<F: Future + Unpin>(deadline: Instant, mut future: F) -> Option<F::Output> {
    match poll_immediate(&mut future).await {
        None => Box::pin(timeout_at(deadline, future)).await.ok(),
        ready => ready,
    }
}
