//! What is particular to HTTP.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicU16, AtomicUsize, Ordering::SeqCst};

use avro_core::Bytes;
use avro_ipc::http::header::AUTHORIZATION;
use avro_ipc::http::{HeaderMap, Request, Response};
use avro_ipc::{CallError, Endpoint, HttpBody, SystemError};
use avro_tests::shelf::{Store, start};
use avro_tests::{v1, v2};
use http_body_util::{BodyExt, Full};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::net::TcpStream;
use tower::ServiceExt;
use tower::util::MapRequestLayer;

#[tokio::test]
async fn a_wrong_request_gets_a_fitting_status_and_a_line_that_says_why() {
    let cases: [(&str, &str, &[u8], u16, &str); 7] = [
        ("GET", "avro/binary", b"", 405, "POST"),
        ("POST", "text/plain", b"\0\0\0\0", 415, "avro/binary"),
        ("POST", "avro/binary", b"", 400, "ends before"),
        ("POST", "avro/binary", b"\0\0\0\x05ab", 400, "ends before"),
        ("POST", "Avro/Binary; v=1", b"\0\0\0\x02ab\0\0\0\0", 400, "handshake.clientHash"),
        ("POST", "avro/binary", b"\0\0\0\0", 400, "handshake.clientHash"),
        ("POST", "avro/binary", b"{\"json\": true}", 413, "max_message_size"),
    ];
    let store = Store::default();
    for (method, content_type, body, status, reason) in cases {
        let request =
            Request::builder().method(method).header("content-type", content_type).body(Full::new(Bytes::from(body)));
        let response = store.v2().into_http().oneshot(request.unwrap()).await.unwrap();
        assert_eq!(response.status(), status);
        assert_eq!(response.headers().contains_key("allow"), status == 405);
        let text = String::from_utf8(response.into_body().collect().await.unwrap().to_bytes().into()).unwrap();
        assert!(text.contains(reason) && text.lines().count() == 1, "{text}");
    }
    assert_eq!(store.calls(), 0);
}

#[tokio::test]
async fn calls_share_a_connection() {
    let (address, opened) = (start(Store::default().v2()).await, Arc::new(AtomicUsize::new(0)));
    let counter = opened.clone();
    let endpoint = Endpoint::new("http://shelf").unwrap().connector(move || {
        counter.fetch_add(1, SeqCst);
        TcpStream::connect(address)
    });
    let client = v1::ShelfClient::connect(endpoint).await.unwrap();
    for _ in 0..20 {
        client.clear().await.unwrap();
    }
    assert_eq!(opened.load(SeqCst), 1);
}

#[tokio::test]
async fn the_server_speaks_http2_to_a_users_own_stack() {
    let address = start(Store::default().v2()).await;
    let socket = TokioIo::new(TcpStream::connect(address).await.unwrap());
    let (sender, connection) = hyper::client::conn::http2::handshake(TokioExecutor::new(), socket).await.unwrap();
    tokio::spawn(connection);
    let stack = tower::service_fn(move |request: Request<HttpBody>| sender.clone().send_request(request));

    let client =
        v1::ShelfClient::connect(Endpoint::new(&format!("http://{address}")).unwrap().http_stack(stack)).await.unwrap();
    let payload = Bytes::from(vec![1; 1 << 20]);
    let (sum, echoed) = tokio::join!(client.add(2, 3), client.echo(&payload));
    assert!(sum.unwrap() == 105 && echoed.unwrap() == payload);
}

#[tokio::test]
async fn a_router_mounts_two_protocols_and_headers_reach_layers() {
    let seen = Arc::new(std::sync::Mutex::new(None));
    let slot = seen.clone();
    let spy = MapRequestLayer::new(move |request: avro_ipc::Request| {
        *slot.lock().unwrap() = request.extensions().get::<HeaderMap>().unwrap().get(AUTHORIZATION).cloned();
        request
    });
    let app = axum::Router::new()
        .route_service("/v1", Store::default().v1().into_http())
        .route_service("/v2", Store::default().v2().layer(spy).into_http());
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, app).into_future());

    let at = |path| {
        Endpoint::new(&format!("http://{address}/{path}")).unwrap().header(AUTHORIZATION, "Bearer x".parse().unwrap())
    };
    assert_eq!(v1::ShelfClient::connect(at("v1")).await.unwrap().add(2, 3).await.unwrap(), 5);
    assert_eq!(v1::ShelfClient::connect(at("v2")).await.unwrap().add(2, 3).await.unwrap(), 105);
    assert_eq!(seen.lock().unwrap().take().unwrap(), "Bearer x");
    assert_eq!(v1::ShelfClient::connect(at("v3")).await.unwrap_err().cause().http_status().unwrap(), 404);
}

#[tokio::test]
async fn a_status_other_than_200_is_reported_with_whether_the_call_may_have_run() {
    let (status, server) = (Arc::new(AtomicU16::new(200)), Store::default().v2().into_http());
    let current = status.clone();
    let proxy = tower::service_fn(move |request: Request<HttpBody>| {
        let (status, server) = (current.load(SeqCst), server.clone());
        async move {
            let body = server.oneshot(request).await?.into_body().collect().await?.to_bytes();
            let body = if status == 200 { body } else { Bytes::from("no \x1b[31mway\nsecond line") };
            Ok::<_, Infallible>(Response::builder().status(status).body(Full::new(body)).unwrap())
        }
    });
    let client = v2::ShelfClient::connect(Endpoint::new("http://shelf").unwrap().http_stack(proxy)).await.unwrap();

    status.store(429, SeqCst);
    let Err(CallError::NotSent(cause)) = client.clear().await else { panic!() };
    assert_eq!(cause.to_string(), r"HTTP status 429 Too Many Requests: no \u{1b}[31mway");
    for after_running in [408, 424, 499, 502] {
        status.store(after_running, SeqCst);
        let Err(CallError::OutcomeUnknown(cause)) = client.clear().await else { panic!("{after_running}") };
        assert_eq!(cause.http_status().unwrap(), after_running);
    }
}

/// Python's server drops the connection when a client's protocol has no messages.
#[tokio::test]
async fn describing_sends_no_protocol_without_messages() {
    let server = Store::default().v2().into_http();
    let proxy = tower::service_fn(move |request: Request<HttpBody>| {
        let server = server.clone();
        async move {
            let (head, body) = request.into_parts();
            let body = body.collect().await?.to_bytes();
            let text = String::from_utf8_lossy(&body);
            assert_eq!(text.contains(r#""protocol":"#), text.contains(r#""request":"#), "{text}");
            server.oneshot(Request::from_parts(head, Full::new(body))).await
        }
    });
    let described = Endpoint::new("http://shelf").unwrap().http_stack(proxy).describe().await.unwrap();
    assert_eq!(described.hash(), v2::ShelfClient::protocol().hash());
}

#[tokio::test]
async fn a_server_that_has_forgotten_the_client_is_told_again_and_runs_the_call_once() {
    let store = Store::default();
    let address = start(store.v2().protocol_cache_size(0)).await;
    let client = v1::ShelfClient::connect(format!("http://{address}")).await.unwrap();
    for calls in 1..=3 {
        assert_eq!((client.add(2, 3).await.unwrap(), store.calls()), (105, calls));
    }
}

#[test]
fn a_peers_text_is_shown_without_control_characters() {
    assert_eq!(SystemError::new("a\n\x1b[2J\u{9b}\u{202e}é").to_string(), r"a\n\u{1b}[2J\u{9b}\u{202e}é");
}
