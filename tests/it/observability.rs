//! Spans, logs, trace context and metrics.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use avro_core::{Value, schema::Parser, value::Record};
use avro_ipc::layer::{MetricsLayer, TraceContextLayer};
use avro_ipc::{Channel, Client, DynamicService, Protocol};
use avro_tests::shelf::{Store, eventually, start};
use avro_tests::v2::ShelfClient;
use metrics::{Counter, CounterFn, Gauge, Histogram, HistogramFn, Key, KeyName, Metadata, SharedString, Unit};
use opentelemetry::trace::{SpanKind, TracerProvider};
use opentelemetry_sdk::trace::{SdkTracerProvider, SpanData, SpanExporter};
use tower::Layer;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

#[derive(Debug)]
struct Captured<T>(Arc<Mutex<Vec<T>>>);

impl<T: Clone> Captured<T> {
    fn pair() -> (Self, impl Fn() -> Vec<T>) {
        let items = Arc::new(Mutex::new(Vec::new()));
        (Self(items.clone()), move || items.lock().unwrap().clone())
    }
}

impl std::io::Write for Captured<u8> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl SpanExporter for Captured<SpanData> {
    async fn export(&self, batch: Vec<SpanData>) -> opentelemetry_sdk::error::OTelSdkResult {
        self.0.lock().unwrap().extend(batch);
        Ok(())
    }
}

/// With a lone subscriber, `tracing` lets whichever thread first reaches a span decide for all whether it is wanted.
fn keep_other_tests_from_silencing_spans() -> tracing::Dispatch {
    tracing::Dispatch::new(tracing_subscriber::registry())
}

#[tokio::test]
async fn logs_name_the_call_and_the_whole_error_but_no_payload_or_credential() {
    let _second = keep_other_tests_from_silencing_spans();
    let (log, read_log) = Captured::pair();
    let subscriber = tracing_subscriber::fmt().with_max_level(tracing::Level::TRACE).with_span_events(FmtSpan::CLOSE);
    let _guard = subscriber.with_writer(move || Captured(log.0.clone())).set_default();

    for scheme in ["tcp", "http"] {
        let client = ShelfClient::connect(format!("{scheme}://{}", start(Store::default().v2()).await)).await.unwrap();
        client.get("confidential").metadata("token", "confidential").await.unwrap();
        client.get("boom").metadata("token", "confidential").await.unwrap_err();
    }
    let log = String::from_utf8(read_log()).unwrap();
    for expected in ["avro.client", "avro.server", r#"rpc.system="avro" rpc.service=test.wire.Shelf rpc.method="get""#]
    {
        assert!(log.contains(expected), "{expected} is not in {log}");
    }
    assert_eq!(log.matches("error=a secret reason").count(), 2);
    assert!(log.contains("client.address=127.0.0.1") && log.contains(r#"server.address="127.0.0.1""#), "{log}");
    assert!(log.contains(r#"error.type="system""#) && !log.contains("confidential"), "{log}");
}

#[tokio::test]
async fn names_in_a_peers_protocol_reach_a_log_escaped() {
    let _second = keep_other_tests_from_silencing_spans();
    let (log, read_log) = Captured::pair();
    let subscriber = tracing_subscriber::fmt().with_span_events(FmtSpan::CLOSE);
    let _guard = subscriber.with_writer(move || Captured(log.0.clone())).set_default();

    let text = r#"{"protocol": "a\nb", "messages": {"c\nd": {"request": [], "response": "null"}}}"#;
    let protocol = Protocol::parse_with(&Parser::new().lenient(), text).unwrap();
    let client = Client::new(&protocol, DynamicService::new(&protocol, |_, _| async { Ok(Value::Null) }));
    client.call("c\nd", Record::new()).await.unwrap();
    let log = String::from_utf8(read_log()).unwrap();
    assert!(log.contains(r"otel.name=a\nb/c\nd") && log.lines().count() == 1, "{log}");
}

#[tokio::test]
async fn a_calls_two_spans_join_one_trace() {
    let _second = keep_other_tests_from_silencing_spans();
    let (exporter, spans) = Captured::<SpanData>::pair();
    let tracer = SdkTracerProvider::builder().with_simple_exporter(exporter).build().tracer("test");
    let _guard = tracing_subscriber::registry().with(tracing_opentelemetry::layer().with_tracer(tracer)).set_default();

    let url = format!("tcp://{}", start(Store::default().v2().layer(TraceContextLayer::server())).await);
    let channel = Channel::connect(url, ShelfClient::protocol()).await.unwrap();
    ShelfClient::new(TraceContextLayer::client().layer(channel)).nap(1).await.unwrap();

    eventually(|| spans().len() == 2).await;
    let find = |kind| spans().into_iter().find(|span| span.span_kind == kind).unwrap();
    let (client, server) = (find(SpanKind::Client), find(SpanKind::Server));
    assert_eq!((&*client.name, &*server.name), ("test.wire.Shelf/nap", "test.wire.Shelf/nap"));
    assert_eq!(server.span_context.trace_id(), client.span_context.trace_id());
    assert_eq!(server.parent_span_id, client.span_context.span_id());
}

/// Notes each update as its metric's name and label values.
struct Update(Captured<String>, String);

impl CounterFn for Update {
    fn increment(&self, _: u64) {
        self.record(0.0);
    }

    fn absolute(&self, _: u64) {}
}

impl HistogramFn for Update {
    fn record(&self, _: f64) {
        self.0.0.lock().unwrap().push(self.1.clone());
    }
}

impl Captured<String> {
    fn update(&self, key: &Key) -> Arc<Update> {
        let words: Vec<&str> = [key.name()].into_iter().chain(key.labels().map(metrics::Label::value)).collect();
        Arc::new(Update(Self(self.0.clone()), words.join(" ")))
    }
}

impl metrics::Recorder for Captured<String> {
    fn describe_counter(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
    fn describe_gauge(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
    fn describe_histogram(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}

    fn register_counter(&self, key: &Key, _: &Metadata<'_>) -> Counter {
        Counter::from_arc(self.update(key))
    }

    fn register_gauge(&self, _: &Key, _: &Metadata<'_>) -> Gauge {
        Gauge::noop()
    }

    fn register_histogram(&self, key: &Key, _: &Metadata<'_>) -> Histogram {
        Histogram::from_arc(self.update(key))
    }
}

#[tokio::test]
async fn metrics_count_and_time_each_outcome_on_both_sides() {
    let (recorder, updates) = Captured::<String>::pair();
    let _guard = metrics::set_default_local_recorder(&recorder);
    let url = format!("tcp://{}", start(Store::default().v2().layer(MetricsLayer::server())).await);
    let channel = Channel::connect(url, ShelfClient::protocol()).await.unwrap();
    let client = ShelfClient::new(MetricsLayer::client().layer(channel));
    for key in ["pen", "nope", "boom"] {
        _ = client.get(key).await;
    }
    client.nap(60_000).timeout(Duration::from_millis(500)).await.unwrap_err();

    eventually(|| updates().len() == 16).await;
    for metric in ["client.calls", "client.call.duration", "server.calls", "server.call.duration"] {
        for outcome in ["ok", "declared", "system"] {
            assert!(updates().contains(&format!("rpc.{metric} avro test.wire.Shelf get {outcome}")), "{:?}", updates());
        }
    }
    assert!(updates().contains(&"rpc.server.calls avro test.wire.Shelf nap cancelled".into()));
}
