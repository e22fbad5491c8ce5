//! Stock tower layers on both sides, and one client over several servers.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use avro_ipc::{Balancer, BoxError, CallError, Cause, Channel, Request, RetryUnsent, SystemError};
use avro_tests::shelf::{Store, eventually, start};
use avro_tests::v2::{ShelfClient, ShelfServer};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tower::ServiceBuilder;
use tower::retry::budget::TpsBudget;

#[tokio::test]
async fn a_timeout_and_a_concurrency_limit_fit_on_a_server() {
    for scheme in ["tcp", "http"] {
        let store = Store::default();
        let layers = ServiceBuilder::new().concurrency_limit(2).timeout(Duration::from_millis(300));
        let client =
            ShelfClient::connect(format!("{scheme}://{}", start(store.v2().layer(layers)).await)).await.unwrap();
        let mut naps: JoinSet<_> = (0..3).map(|_| client.nap(60_000)).collect();
        eventually(|| store.calls() >= 2).await;
        while let Some(nap) = naps.join_next().await {
            assert!(store.napping() <= 2);
            assert!(matches!(nap.unwrap(), Err(CallError::System(error)) if error.text() == "request timed out"));
        }
        assert_eq!(store.calls(), 3);
    }
}

#[tokio::test]
async fn a_timeout_a_concurrency_limit_and_a_retry_fit_on_a_client() {
    for scheme in ["tcp", "http"] {
        let store = Store::default();
        let channel =
            Channel::connect(format!("{scheme}://{}", start(store.v2()).await), ShelfClient::protocol()).await.unwrap();
        let layers =
            ServiceBuilder::new().retry(RetryUnsent::default()).concurrency_limit(1).timeout(Duration::from_secs(1));
        let client = ShelfClient::new(layers.service(channel));

        let nap = tokio::spawn(client.nap(60_000));
        eventually(|| store.napping() == 1).await;
        let queued = client.clear().timeout(Duration::from_millis(1)).await.unwrap_err();
        assert!(queued.is_unsent() && queued.is_timeout(), "{queued}");
        assert!(matches!(nap.await.unwrap(), Err(CallError::OutcomeUnknown(cause)) if cause.is_timeout()));
        assert!(matches!(client.get("nope").await, Err(CallError::Declared(_))));
        assert!(matches!(client.get("boom").await, Err(CallError::System(_))));
        assert_eq!(store.calls(), 3, "none of these may be sent again");
    }
}

#[tokio::test]
async fn a_layer_refuses_a_call_in_its_own_words_or_in_none() {
    let guard = ServiceBuilder::new().filter(|request: Request| match request.metadata().text("token") {
        Some("good") => Ok(request),
        Some(_) => Err(BoxError::from("the token store is down")),
        None => Err(SystemError::new("a token is required").into()),
    });
    let client =
        ShelfClient::connect(format!("tcp://{}", start(Store::default().v2().layer(guard)).await)).await.unwrap();
    client.clear().metadata("token", "good").await.unwrap();
    assert!(client.clear().await.unwrap_err().to_string().ends_with(": a token is required"));
    assert!(client.clear().metadata("token", "odd").await.unwrap_err().to_string().ends_with(": internal error"));
}

#[tokio::test]
async fn a_call_that_a_clients_layer_holds_back_is_not_sent() {
    let store = Store::default();
    let refuse = |_: Request| Err::<Request, CallError>(CallError::NotSent(Cause::new("there is no token yet")));
    let refusing = ShelfClient::new(ServiceBuilder::new().filter(refuse).service(ShelfServer::new(store.clone())));
    assert_eq!(refusing.clear().await.unwrap_err().to_string(), "the call was not sent: there is no token yet");

    let full = ServiceBuilder::new().load_shed().concurrency_limit(0).service(ShelfServer::new(store.clone()));
    assert!(ShelfClient::new(full).clear().await.unwrap_err().is_unsent());
    assert_eq!(store.calls(), 0);
}

#[tokio::test]
async fn retries_stop_at_three_a_call_and_at_the_budget() {
    let tries = Arc::new(AtomicUsize::new(0));
    let counter = tries.clone();
    let other = Channel::lazy("tcp://127.0.0.1:1", avro_tests::v1::ShelfClient::protocol()).unwrap();
    // A channel refuses another protocol's request without connecting.
    let refusing = tower::service_fn(move |request| {
        counter.fetch_add(1, SeqCst);
        tower::Service::call(&mut other.clone(), request)
    });
    let budget = TpsBudget::new(Duration::from_secs(10), 1, 0.0);
    let client = ShelfClient::new(ServiceBuilder::new().retry(RetryUnsent::new(budget)).service(refusing));
    for expected in [4, 8, 12, 14, 15] {
        assert!(client.clear().await.unwrap_err().is_unsent());
        assert_eq!(tries.load(SeqCst), expected);
    }
}

#[tokio::test]
async fn a_balancer_follows_its_set_of_servers() {
    let stores = [Store::default(), Store::default()];
    let urls = [format!("tcp://{}", start(stores[0].v1()).await), format!("http://{}", start(stores[1].v2()).await)];
    let balancer = Balancer::new(ShelfClient::protocol());
    let client = ShelfClient::new(balancer.clone());
    let lonely = client.clear().timeout(Duration::from_millis(5)).await.unwrap_err();
    assert!(lonely.is_unsent() && lonely.is_timeout(), "{lonely}");

    urls.iter().for_each(|url| balancer.insert(url).unwrap());
    for _ in 0..5000 {
        if stores.iter().any(|store| store.calls() < 5) {
            assert!([3, 6].contains(&client.add(1, 2, 3).await.unwrap()));
        }
    }
    assert!(stores.iter().all(|store| store.calls() >= 5));

    balancer.remove(&urls[0]).unwrap();
    balancer.remove(format!("{}?another=server", urls[1])).unwrap();
    for _ in 0..20 {
        assert_eq!(client.add(1, 2, 3).await.unwrap(), 6);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_shutting_down_under_load_costs_a_balanced_client_no_call() {
    let (leaving, staying) = (Store::default(), Store::default());
    let listening = leaving.v2().bind("127.0.0.1:0").await.unwrap();
    let balancer = Balancer::new(ShelfClient::protocol());
    for address in [listening.local_addr().unwrap(), start(staying.v2()).await] {
        balancer.insert(format!("tcp://{address}")).unwrap();
    }
    let (stop, stopped) = oneshot::channel::<()>();
    let server = Arc::new(tokio::spawn(listening.serve_until(stopped)));

    let client = ShelfClient::new(balancer);
    let callers: JoinSet<usize> = (0..16)
        .map(|_| {
            let (client, server) = (client.clone(), server.clone());
            async move {
                let mut calls = 0;
                while !server.is_finished() && calls < 1_000_000 {
                    assert_eq!(client.nap(calls % 2).await.unwrap(), calls % 2);
                    calls += 1;
                }
                calls as usize
            }
        })
        .collect();
    eventually(|| leaving.calls() > 100).await;
    drop(stop);
    assert_eq!(callers.join_all().await.iter().sum::<usize>(), leaving.calls() + staying.calls());
}
