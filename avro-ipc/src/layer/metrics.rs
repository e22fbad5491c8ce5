use std::pin::Pin;
use std::task::{Context, Poll};

use metrics::{Label, counter, histogram};
use tokio::time::Instant;
use tower::{Layer, Service};

use super::Side;
use crate::{BoxError, CallError, Protocol, Request, Response, SystemError};

/// Counts and times calls through the `metrics` crate.
///
/// | Metric | Kind |
/// |---|---|
/// | `rpc.client.calls`, `rpc.server.calls` | counter |
/// | `rpc.client.call.duration`, `rpc.server.call.duration` | histogram, in seconds |
///
/// The labels are `rpc.system`, `rpc.service`, `rpc.method` and `outcome`. The names come from the local protocol, so
/// no peer can add to their number. The outcome is `ok`, `declared`, `system`, `not_sent`, `outcome_unknown`,
/// `unreadable_reply`, `cancelled`, or `other` for an inner layer's error.
#[derive(Clone, Copy, Debug)]
pub struct MetricsLayer(Side);

impl MetricsLayer {
    /// For the calls that a client makes.
    pub fn client() -> Self {
        Self(Side::Client)
    }

    /// For the calls that a server runs.
    pub fn server() -> Self {
        Self(Side::Server)
    }
}

impl<S> Layer<S> for MetricsLayer {
    type Service = Metrics<S>;

    fn layer(&self, inner: S) -> Metrics<S> {
        Metrics { inner, side: self.0 }
    }
}

/// The service that [`MetricsLayer`] makes.
#[derive(Clone, Debug)]
pub struct Metrics<S> {
    inner: S,
    side: Side,
}

impl<S> Service<Request> for Metrics<S>
where
    S: Service<Request, Response = Response, Error: Into<BoxError>, Future: Send + 'static>,
{
    type Response = Response;
    type Error = BoxError;
    type Future = Pin<Box<dyn Future<Output = Result<Response, BoxError>> + Send>>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        self.inner.poll_ready(cx).map_err(Into::into)
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let (protocol, message) = (request.0.protocol.clone(), request.0.message);
        let mut measurement =
            Measurement { side: self.side, protocol, message, start: Instant::now(), outcome: "cancelled" };
        let call = self.inner.call(request);
        Box::pin(async move {
            let result = call.await.map_err(Into::into);
            measurement.note(&result);
            result
        })
    }
}

/// It reports when it is dropped, so that cancelled calls count too.
struct Measurement {
    side: Side,
    protocol: Protocol,
    message: usize,
    start: Instant,
    outcome: &'static str,
}

impl Measurement {
    fn note(&mut self, result: &Result<Response, BoxError>) {
        self.outcome = match result {
            Ok(Response { body: Ok(_), .. }) => "ok",
            Ok(_) => "declared",
            Err(error) if error.is::<SystemError>() => "system",
            Err(error) => error.downcast_ref::<CallError>().map_or("other", CallError::label),
        };
    }
}

impl Drop for Measurement {
    fn drop(&mut self) {
        let labels = vec![
            Label::new("rpc.system", "avro"),
            Label::new("rpc.service", self.protocol.name().to_string()),
            Label::new("rpc.method", self.protocol.messages()[self.message].name().to_owned()),
            Label::new("outcome", self.outcome),
        ];
        let (calls, duration) = match self.side {
            Side::Client => ("rpc.client.calls", "rpc.client.call.duration"),
            Side::Server => ("rpc.server.calls", "rpc.server.call.duration"),
        };
        counter!(calls, labels.clone()).increment(1);
        histogram!(duration, labels).record(self.start.elapsed());
    }
}
