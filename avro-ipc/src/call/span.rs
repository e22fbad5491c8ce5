//! One span a call, with OpenTelemetry's names for RPC. The names come from the local protocol, which may itself be one
//! that a server described.

use avro_core::syntax::Printable;
use tracing::Span;
use tracing::field::Empty;

use crate::Request;

macro_rules! call_span {
    ($name:literal, $kind:literal, $request:ident, $($field:tt)*) => {
        tracing::info_span!(
            target: "avro_ipc",
            $name,
            otel.name = %format_args!(
                "{}/{}",
                Printable($request.0.protocol.name().full()),
                Printable($request.message().name())
            ),
            otel.kind = $kind,
            otel.status_code = Empty,
            rpc.system = "avro",
            rpc.service = %Printable($request.0.protocol.name().full()),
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
