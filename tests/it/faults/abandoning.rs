//! Calls that are dropped or time out, and what becomes of their slots, ids and late replies.

use avro_core::Encode;
use avro_ipc::Listener;
use avro_tests::shelf::Store;
use avro_tests::{v1, v2};
use futures_util::future::join_all;
use tokio::io::AsyncWriteExt;

use super::network::ALL;
use super::network::Transport::*;
use super::raw::{frame, read_message};
use super::*;

/// Sends a call and drops it.
async fn abandon(call: impl Future) {
    assert!(timeout(millis(1), call).await.is_err());
}

#[test]
fn a_late_reply_is_not_taken_for_the_next_calls() {
    on(ALL, async |network| {
        network.serve(Store::default().v2());
        let client = network.client().await;
        abandon(client.nap(100)).await;
        assert_eq!(client.nap(200).await.unwrap(), 200);
        assert!(client.nap(100).timeout(millis(10)).await.unwrap_err().is_timeout());
        assert_eq!(client.nap(200).await.unwrap(), 200);
    });
}

#[test]
fn an_abandoned_call_frees_its_slot() {
    on(network::CONCURRENT, async |network| {
        network.serve(Store::default().v2());
        let client = v2::ShelfClient::connect(network.endpoint().max_calls_per_connection(1)).await.unwrap();
        abandon(client.nap(20_000)).await;
        assert_eq!(timed(client.add(1, 2, 3)).await.1, Duration::ZERO);
        assert!(client.nap(20_000).timeout(millis(10)).await.unwrap_err().is_timeout());
        assert_eq!(timed(client.add(1, 2, 3)).await.1, Duration::ZERO);
    });
}

#[test]
fn a_call_that_is_dropped_before_its_turn_is_never_sent() {
    on(ALL, async |network| {
        let store = Store::default();
        network.serve(store.v2());
        let client = v2::ShelfClient::connect(network.endpoint().max_calls_per_connection(1)).await.unwrap();
        let slow = tokio::spawn(client.nap(1000));
        settle().await;
        abandon(client.clear()).await;
        assert_unsent(client.clear().timeout(millis(10)).await, "waited for its turn");
        slow.await.unwrap().unwrap();
        settle().await;
        assert_eq!(store.calls(), 1);
    });
}

#[test]
fn ids_that_wrap_skip_an_abandoned_one() {
    on(&[Netty], async |network| {
        network.serve(Store::default().v2());
        let client = network.client().await;
        abandon(client.nap(1000)).await;
        for _ in 0..65 {
            assert!(join_all((0..1000).map(|_| client.clear())).await.iter().all(Result::is_ok));
        }
        // These are in flight across the wrap when the abandoned call's reply comes.
        let naps = join_all((2000..3000).map(|ms| client.nap(ms))).await;
        assert!(naps.into_iter().map(Result::unwrap).eq(2000..3000));
        assert_eq!(network.lines().len(), 1);
    });
}

#[test]
fn the_1024th_abandoned_id_retires_the_connection() {
    on(&[Netty], async |network| {
        network.serve(Store::default().v2().max_calls_per_connection(2048));
        let client = network.client().await;
        let survivor = tokio::spawn(client.nap(5000));
        let calls: Vec<_> = (0..1023).map(|_| tokio::spawn(client.nap(20_000))).collect();
        settle().await;
        calls.iter().for_each(|call| call.abort());
        client.clear().await.unwrap();
        assert_eq!(network.lines().len(), 1);

        abandon(client.nap(20_000)).await;
        settle().await;
        client.clear().await.unwrap();
        assert_eq!(network.lines().len(), 2);
        assert_eq!(survivor.await.unwrap().unwrap(), 5000);
        settle().await;
        assert!(!network.lines()[0].is_held());
    });
}

#[test]
fn a_timeout_retires_a_connection_whose_replies_come_in_order() {
    on(&[Socket, Sasl, Yaq], async |network| {
        network.serve(Store::default().v2());
        let client = network.client().await;
        network.fail_all(pipe::Fault::Stalled(Instant::now() + HOUR));
        assert_unknown(client.clear().timeout(seconds(1)).await, "deadline passed");
        let (outcome, took) = timed(client.add(1, 2, 3)).await;
        assert_eq!((outcome.unwrap(), took, network.lines().len()), (6, Duration::ZERO, 2));
    });
}

#[test]
fn replies_to_ids_that_no_call_has_are_ignored() {
    on(&[Netty], async |network| {
        let mut door = network.listen();
        let call = tokio::spawn(network.lazy_client().nap(0));
        let (mut pipe, _) = door.accept().await.unwrap();
        let (id, _) = read_message(Netty, &mut pipe).await.unwrap();
        pipe.write_all(&frame(Netty, id, &[0; 6])).await.unwrap();
        let (id, _) = read_message(Netty, &mut pipe).await.unwrap();
        for (id, result) in [(id + 1, 1), (id + 65_536, 2), (0, 3), (id, 4), (id, 5)] {
            pipe.write_all(&frame(Netty, id, &[&[0, 0], &result.encode()[..]].concat())).await.unwrap();
        }
        assert_eq!(call.await.unwrap().unwrap(), 4);
    });
}

#[test]
fn a_one_way_message_that_the_server_cannot_read_shifts_no_reply() {
    on(&[Socket, Sasl], async |network| {
        network.serve(Store::default().v2());
        let client = network.client().await;
        let overloaded = (0..1025).fold(client.log("line"), |call, key| call.metadata(key.to_string(), ""));
        let (_, first, second) = tokio::join!(overloaded, client.nap(1), client.nap(2));
        assert!(!matches!(first, Ok(2)) && !matches!(second, Ok(1)), "{first:?} {second:?}");
        assert_eq!(client.nap(3).await.unwrap(), 3);
    });
}

#[test]
fn calls_still_queued_when_a_connection_retires_take_the_next() {
    on(&[Socket, Sasl, Yaq], async |network| {
        let store = Store::default();
        network.serve(store.v2());
        // An older client, whose parameters are rewritten for a yaq server, and must not be rewritten twice.
        let client = v1::ShelfClient::connect(network.endpoint().max_calls_per_connection(1)).await.unwrap();
        let (late, sum) = tokio::join!(biased; client.nap(1000).timeout(millis(10)), client.add(1, 2));
        assert!(late.unwrap_err().is_timeout());
        assert_eq!((sum.unwrap(), store.calls(), network.lines().len()), (103, 2, 2));
    });
}
