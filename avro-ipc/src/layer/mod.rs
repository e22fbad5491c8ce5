//! Optional tower layers for clients and servers. Each is behind the feature of its name.

#[cfg(feature = "metrics")]
mod metrics;
#[cfg(feature = "opentelemetry")]
mod trace_context;

#[cfg(feature = "metrics")]
pub use self::metrics::{Metrics, MetricsLayer};
#[cfg(feature = "opentelemetry")]
pub use self::trace_context::{TraceContext, TraceContextLayer};

#[derive(Clone, Copy, Debug)]
enum Side {
    Client,
    Server,
}
