//! Servers that are absent, die, fall silent or come back as another version.

use avro_ipc::{CallError, Channel};
use avro_tests::shelf::Store;
use avro_tests::{v1, v2};
use futures_util::future::join_all;

use super::network::Transport::*;
use super::network::{ALL, DIALLED};
use super::pipe::Fault;
use super::*;

#[test]
fn an_eager_client_fails_at_once_and_a_lazy_one_waits() {
    on(ALL, async |network| {
        let (outcome, took) = timed(v2::ShelfClient::connect(network.endpoint())).await;
        assert_says(outcome.unwrap_err(), "connection refused");
        assert_eq!(took, Duration::ZERO);

        let client = network.lazy_client();
        sleep(HOUR).await;
        assert_eq!(network.attempts().len(), 1);
        let (outcome, took) = timed(client.clear()).await;
        assert!(outcome.as_ref().unwrap_err().is_timeout());
        assert_unsent(outcome, "connection refused");
        assert_eq!(took, seconds(30));

        let call = tokio::spawn(client.add(1, 2, 3));
        sleep(seconds(15)).await;
        network.serve(Store::default().v2());
        assert_eq!(call.await.unwrap().unwrap(), 6);
    });
}

#[test]
fn attempts_back_off_from_100_ms_to_10_s_however_many_calls_wait() {
    on(ALL, async |network| {
        let client = network.lazy_client().with_timeout(seconds(200));
        join_all((0..20).map(|_| client.clear())).await;
        let pauses: Vec<_> = network.attempts().windows(2).map(|pair| (pair[1] - pair[0]).as_secs_f64()).collect();
        assert!(pauses.len() > 20);
        for (count, pause) in pauses.iter().enumerate() {
            let nominal = (0.1 * 1.6_f64.powi(count as i32)).min(10.0);
            assert!((0.8 * nominal..(1.2 * nominal).min(10.0) + 0.002).contains(pause), "{pauses:?}");
        }
        assert!(pauses[10..].iter().any(|pause| *pause != pauses[10]), "no jitter in {pauses:?}");

        drop(client);
        let attempts = network.attempts().len();
        sleep(HOUR).await;
        assert_eq!(network.attempts().len(), attempts);
    });
}

#[test]
fn a_success_resets_the_backoff() {
    on(DIALLED, async |network| {
        let client = network.lazy_client();
        assert_unsent(client.clear().await, "no connection");
        let server = network.serve(Store::default().v2());
        client.clear().await.unwrap();
        server.crash().await;
        sleep(seconds(1)).await;
        let call = tokio::spawn(timed(client.clear()));
        settle().await;
        network.serve(Store::default().v2());
        let (outcome, took) = call.await.unwrap();
        outcome.unwrap();
        assert!(took <= millis(125), "{took:?}");
    });
}

#[test]
fn a_call_in_flight_at_a_crash_is_not_sent_again() {
    on(ALL, async |network| {
        let store = Store::default();
        let server = network.serve(store.v2());
        let client = network.client().await;
        let call = tokio::spawn(timed(client.nap(5000)));
        settle().await;
        server.crash().await;
        network.serve(store.v2());
        let (outcome, took) = call.await.unwrap();
        assert_unknown(outcome, "");
        assert_eq!(took, millis(1));
        settle().await;
        assert_eq!(store.napping(), 0);
        client.clear().await.unwrap();
        assert_eq!(store.calls(), 2);
    });
}

#[test]
fn a_client_follows_its_server_through_changes_of_version() {
    on(ALL, async |network| {
        let store = Store::default();
        let channel = Channel::lazy(network.endpoint(), v2::ShelfClient::protocol()).unwrap();
        let client = v2::ShelfClient::new(channel.clone());
        for _ in 0..2 {
            let old = network.serve(store.v1());
            assert_eq!(client.add(1, 2, 3).await.unwrap(), 3);
            assert_eq!(channel.server_protocol().hash(), v1::ShelfClient::protocol().hash());
            old.crash().await;
            settle().await;
            let new = network.serve(store.v2());
            assert_eq!(client.add(1, 2, 3).await.unwrap(), 6);
            new.shut_down().await.unwrap();
        }
        assert_eq!(store.calls(), 4);
    });
}

#[test]
fn each_reply_is_read_in_the_version_that_sent_it() {
    on(&[Http1], async |network| {
        let (old, new) = (Store::default(), Store::default());
        network.serve(old.v1());
        network.serve(new.v2());
        let mut rng = fastrand::Rng::with_seed(6);
        network.on_connect(move |line| line.cut_reads_to(rng.usize(5..200)));
        let client = network.client().await;
        let callers = (0..16).map(|caller| {
            let (client, network) = (client.clone(), network.clone());
            tokio::spawn(async move {
                let mut rng = fastrand::Rng::with_seed(caller);
                for number in 0..20 {
                    // A reply is held up while others teach the client another version.
                    let line = rng.choice(network.lines()).unwrap();
                    line.fail_after(rng.usize(..400), Fault::Stalled(Instant::now() + millis(number + 1)));
                    let key = format!("{caller} {number}");
                    assert_eq!(client.get(&key).await.unwrap(), v2::Item { name: key, qty: 3, note: String::new() });
                    // Missing is the first error in one version and the second in the other.
                    let error = client.get("nope").await.unwrap_err();
                    assert!(matches!(error, CallError::Declared(v2::ShelfGetError::Missing(_))), "{error}");
                }
            })
        });
        join_all(callers).await.into_iter().for_each(Result::unwrap);
        assert!(old.calls() > 100 && new.calls() > 100);
        assert_eq!(old.calls() + new.calls(), 16 * 20 * 2);
    });
}

#[test]
fn a_server_that_falls_silent_is_left_after_two_keepalives() {
    on(&[Netty], async |network| {
        network.serve(Store::default().v2());
        let client = network.client().await.with_timeout(seconds(100));
        // A slow call on a live server is no reason to leave.
        client.nap(90_000).await.unwrap();
        network.fail_all(Fault::Stalled(Instant::now() + HOUR));
        let lost = tokio::spawn(timed(client.clear()));
        sleep(millis(39_990)).await;
        assert_unknown(client.clear().timeout(millis(5)).await, "deadline passed");
        sleep(millis(10)).await;
        client.clear().await.unwrap();
        assert_eq!(network.lines().len(), 2);
        let (outcome, took) = lost.await.unwrap();
        assert_unknown(outcome, "deadline passed");
        assert_eq!(took, seconds(100));
    });
}

#[test]
fn a_server_that_stops_reading_one_way_messages_is_left() {
    on(&[Netty, Socket, Sasl], async |network| {
        network.serve(Store::default().v2());
        let client = network.client().await;
        network.fail_all(Fault::Stalled(Instant::now() + HOUR));
        assert_unknown(client.log(&"x".repeat(MIB)).await, "deadline passed");
        sleep(seconds(11)).await;
        assert_eq!(client.add(1, 2, 3).await.unwrap(), 6);
    });
}

#[test]
fn a_dropped_client_leaves_no_connection_behind() {
    on(ALL, async |network| {
        network.serve(Store::default().v2());
        network.client().await.clear().await.unwrap();
        settle().await;
        assert!(network.lines().iter().all(|line| !line.is_held()));
    });
}
