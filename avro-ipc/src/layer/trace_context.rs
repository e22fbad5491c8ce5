use std::task::{Context, Poll};

use opentelemetry::propagation::{Extractor, Injector, TextMapPropagator};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tower::{Layer, Service};
use tracing_opentelemetry::OpenTelemetrySpanExt;

use super::Side;
use crate::{Metadata, Request};

/// Carries W3C trace context in the metadata `traceparent` and `tracestate`, so that a call's two spans join one trace.
///
/// It works with a subscriber that has `tracing-opentelemetry`'s layer.
#[derive(Clone, Copy, Debug)]
pub struct TraceContextLayer(Side);

impl TraceContextLayer {
    /// Sends the context of each call's span.
    pub fn client() -> Self {
        Self(Side::Client)
    }

    /// Makes each call's span a child of the caller's. It must be the outermost layer: a span that has begun keeps its parent.
    pub fn server() -> Self {
        Self(Side::Server)
    }
}

impl<S> Layer<S> for TraceContextLayer {
    type Service = TraceContext<S>;

    fn layer(&self, inner: S) -> TraceContext<S> {
        TraceContext { inner, side: self.0 }
    }
}

/// The service that [`TraceContextLayer`] makes.
#[derive(Clone, Debug)]
pub struct TraceContext<S> {
    inner: S,
    side: Side,
}

impl<S: Service<Request>> Service<Request> for TraceContext<S> {
    type Response = S::Response;
    type Error = S::Error;
    type Future = S::Future;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(cx)
    }

    fn call(&mut self, mut request: Request) -> S::Future {
        let (propagator, carrier) = (TraceContextPropagator::new(), &mut Carrier(&mut request.0.metadata));
        match self.side {
            // Where the call's own span is filtered out, the trace goes on from the one around it.
            Side::Client => propagator.inject_context(&request.0.span.clone().or_current().context(), carrier),
            // This fails only where the span is not being recorded.
            Side::Server => _ = request.0.span.set_parent(propagator.extract(carrier)),
        }
        self.inner.call(request)
    }
}

struct Carrier<'a>(&'a mut Metadata);

impl Injector for Carrier<'_> {
    fn set(&mut self, key: &str, value: String) {
        if !value.is_empty() {
            self.0.insert(key, value);
        }
    }
}

impl Extractor for Carrier<'_> {
    fn get(&self, key: &str) -> Option<&str> {
        self.0.text(key)
    }

    fn keys(&self) -> Vec<&str> {
        self.0.iter().map(|(key, _)| key).collect()
    }
}
