//! One span a call, with OpenTelemetry's names for RPC. Every value comes from the local protocol, never from a peer.

use tracing::Span;
use tracing::field::Empty;

use crate::Request;

macro_rules! call_span {
    ($name:literal, $kind:literal, $request:ident, $($field:tt)*) => {
        tracing::info_span!(
            target: "avro_ipc",
            $name,
            otel.name = %format_args!("{}/{}", $request.0.protocol.name(), $request.message().name()),
            otel.kind = $kind,
            otel.status_code = Empty,
            rpc.system = "avro",
            rpc.service = %$request.0.protocol.name(),
            rpc.method = $request.message().name(),
            error.type = Empty,
            $($field)*
        )
    };
}

#[inline]
pub(crate) fn client(request: &Request) -> Span {
    call_span!("avro.client", "client", request, server.address = Empty, server.port = Empty)
}

#[inline]
pub(crate) fn server(request: &Request) -> Span {
    let address = request.peer().and_then(|peer| peer.address);
    call_span!(
        "avro.server",
        "server",
        request,
        client.address = address.map(|address| display(address.ip())),
        client.port = address.map(|address| address.port())
    )
}

pub(crate) fn record_failure(span: &Span, label: &'static str) {
    span.record("error.type", label).record("otel.status_code", "ERROR");
}
