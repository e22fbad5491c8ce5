//! What a call does, in every dialect.

use std::time::Duration;

use avro_core::value::Record;
use avro_core::{Bytes, Value};
use avro_ipc::{BoxError, CallError, Channel, Client, Dialect, DynamicError, DynamicService, Endpoint, Server};
use avro_tests::shelf::{Store, eventually, start};
use avro_tests::{v1, v2};

const SCHEMES: [&str; 5] = ["http", "tcp", "avro", "socket", "yaq"];

async fn endpoints(server: Server<impl avro_ipc::CallService>) -> Vec<Endpoint> {
    let address = start(server.dialects(Dialect::ALL).deflate()).await;
    let plain = SCHEMES.map(|scheme| Endpoint::new(&format!("{scheme}://{address}")).unwrap());
    plain.iter().cloned().chain(plain.iter().cloned().map(Endpoint::deflate)).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn results_and_both_kinds_of_error_arrive() {
    for endpoint in endpoints(Store::default().v2()).await {
        let client = v2::ShelfClient::connect(&endpoint).await.unwrap();
        assert_eq!(client.add(2, 3, 4).await.unwrap(), 9, "{endpoint}");
        assert_eq!(client.get("pen").await.unwrap().name, "pen");
        client.clear().await.unwrap();
        let Err(CallError::Declared(v2::ShelfGetError::Missing(missing))) = client.get("nope").await else { panic!() };
        assert_eq!(missing.key, "nope");
        assert!(matches!(client.get("locked").await, Err(CallError::Declared(v2::ShelfGetError::Locked(_)))));
        for key in ["boom", "panic"] {
            let Err(CallError::System(error)) = client.get(key).await else { panic!() };
            assert_eq!(error.text(), "internal error");
        }
        assert_eq!(client.add(1, 1, 1).await.unwrap(), 3);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn payloads_of_every_size_come_back_whole() {
    let mut rng = fastrand::Rng::with_seed(5);
    let noise: Bytes = (0..1_100_000).map(|_| rng.u8(..4)).collect();
    for endpoint in endpoints(Store::default().v2()).await {
        let client = v2::ShelfClient::connect(&endpoint).await.unwrap();
        let payloads =
            [0, 1, 4095, 16_384, 32_768, 200_000, 1 << 20].map(|size| noise.slice(size % 7..size + size % 7));
        let calls = payloads.clone().map(|payload| tokio::spawn(client.echo(&payload)));
        for (call, payload) in calls.into_iter().zip(payloads) {
            assert!(call.await.unwrap().unwrap() == payload, "{endpoint}: {} bytes", payload.len());
        }
    }
}

#[tokio::test]
async fn an_old_client_calls_a_new_server() {
    for endpoint in endpoints(Store::default().v2()).await {
        let client = v1::ShelfClient::connect(&endpoint).await.unwrap();
        assert_eq!(client.add(2, 3).await.unwrap(), 105, "{endpoint}");
        assert_eq!(client.get("pen").await.unwrap(), v1::Item { name: "pen".into(), qty: 3 });
        assert!(matches!(client.get("nope").await, Err(CallError::Declared(v1::Missing { .. }))));
        let Err(CallError::UnreadableReply(cause)) = client.get("locked").await else { panic!() };
        assert!(cause.to_string().contains("Locked"), "{cause}");
        assert_eq!(client.add(0, 0).await.unwrap(), 100);
    }
}

#[tokio::test]
async fn a_new_client_calls_an_old_server() {
    for endpoint in endpoints(Store::default().v1()).await {
        let client = v2::ShelfClient::connect(&endpoint).await.unwrap();
        assert_eq!(client.add(2, 3, 50).await.unwrap(), 5, "{endpoint}");
        assert_eq!(client.get("pen").await.unwrap(), v2::Item { name: "pen".into(), qty: 3, note: String::new() });
        assert!(matches!(client.get("nope").await, Err(CallError::Declared(v2::ShelfGetError::Missing(_)))));
    }
}

#[tokio::test]
async fn metadata_travels_both_ways() {
    for endpoint in endpoints(Store::default().v2()).await {
        let client = v2::ShelfClient::connect(&endpoint).await.unwrap();
        let (item, metadata) = client.get("meta").metadata("in", "x").with_reply_metadata().await;
        assert_eq!((item.unwrap().qty, metadata.text("out"), metadata.iter().len()), (3, Some("x"), 1), "{endpoint}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn one_way_messages_run_in_order_even_after_the_client_has_gone() {
    let store = Store::default();
    let mut sent = Vec::new();
    for endpoint in endpoints(store.v2()).await {
        let client = v2::ShelfClient::connect(&endpoint).await.unwrap();
        for number in 0..60 {
            sent.push(format!("{}{number}", if number % 20 == 0 { "....." } else { "" }));
            client.log(sent.last().unwrap()).await.unwrap();
        }
        client.log("boom").await.unwrap();
        drop(client);
        eventually(|| store.lines().len() == sent.len()).await;
        assert_eq!(store.lines(), sent, "{endpoint}");
    }
}

#[tokio::test]
async fn replies_overtake_a_slow_call() {
    let store = Store::default();
    let address = start(store.v2()).await;
    for (earlier, scheme) in ["tcp", "http"].into_iter().enumerate() {
        let client = v2::ShelfClient::connect(format!("{scheme}://{address}")).await.unwrap();
        let slow = tokio::spawn(client.nap(25_000));
        eventually(|| store.napping() == earlier + 1).await;
        assert_eq!(client.add(1, 2, 3).await.unwrap(), 6);
        assert!(!slow.is_finished());
    }
}

#[tokio::test]
async fn a_ping_and_a_description_reach_no_handler() {
    let store = Store::default();
    for endpoint in endpoints(store.v2()).await {
        assert_eq!(endpoint.describe().await.unwrap().hash(), v2::ShelfClient::protocol().hash(), "{endpoint}");
        let channel = Channel::lazy(&endpoint, v1::ShelfClient::protocol()).unwrap();
        assert!(channel.ping().await.unwrap() < Duration::from_secs(30));
        assert_eq!(channel.server_protocol().hash(), v2::ShelfClient::protocol().hash());
    }
    assert_eq!(store.calls(), 0);
}

#[tokio::test]
async fn a_client_wraps_a_server_with_no_socket() {
    let client = v2::ShelfClient::new(v2::ShelfServer::new(Store::default()));
    assert_eq!(client.add(1, 2, 3).await.unwrap(), 6);
    assert!(matches!(client.get("nope").await, Err(CallError::Declared(_))));
    assert!(matches!(client.get("boom").await, Err(CallError::System(_))));
    assert!(client.nap(20_000).timeout(Duration::from_millis(5)).await.unwrap_err().is_timeout());
}

#[tokio::test]
async fn dynamic_and_generated_sides_understand_each_other() {
    let service = DynamicService::new(v1::ShelfClient::protocol(), |cx, parameters: Value| async move {
        match cx.message().name() {
            "add" => Ok(Value::Int((parameters["a"].as_i64().unwrap() + parameters["b"].as_i64().unwrap()) as i32)),
            "get" => Err(BoxError::from(DynamicError::from(Record::named("Missing").with("key", "k")))),
            _ => Ok("not what the protocol says".into()),
        }
    });
    let generated = v2::ShelfClient::connect(format!("tcp://{}", start(Server::new(service)).await)).await.unwrap();
    assert_eq!(generated.add(2, 3, 4).await.unwrap(), 5);
    assert!(matches!(generated.get("x").await, Err(CallError::Declared(v2::ShelfGetError::Missing(_)))));
    assert!(matches!(generated.nap(1).await, Err(CallError::System(_))));

    let url = format!("http://{}", start(Store::default().v2()).await);
    let dynamic = Client::connect(url, v2::ShelfClient::protocol()).await.unwrap();
    assert_eq!(dynamic.call("add", Record::new().with("a", 1).with("b", 2)).await.unwrap(), Value::Int(103));
    let Err(CallError::Declared(DynamicError(error))) = dynamic.call("get", Record::new().with("key", "locked")).await
    else {
        panic!()
    };
    assert_eq!(error["owner"], Value::Int(7));
    assert!(dynamic.call("add", Record::new().with("a", "one")).await.unwrap_err().is_unsent());
    assert!(dynamic.call("subtract", Record::new()).await.unwrap_err().is_unsent());
}

#[tokio::test]
async fn a_handler_can_be_called_directly() {
    let deadline = tokio::time::Instant::now();
    let (store, cx) =
        (Store::default(), avro_ipc::Context::for_test().with_metadata("in", "x").with_deadline(deadline));
    let get = |key: &str| v1::Shelf::get(&store, &cx, key.into());

    get("meta").await.unwrap();
    assert_eq!((cx.reply_metadata().text("out"), cx.deadline()), (Some("x"), Some(deadline)));
    assert_eq!(get("nope").await.unwrap_err().declared(), Some(&v1::Missing { key: "nope".into() }));
    let fault = get("boom").await.unwrap_err();
    assert_eq!((fault.declared(), fault.to_string().as_str()), (None, "a secret reason"));
}
