//! Overload reaches the socket, and starves nobody.

use avro_core::Encode;
use avro_tests::schemas::{array, record};
use avro_tests::shelf::Store;
use avro_tests::v2;
use futures_util::future::join_all;
use tower::limit::ConcurrencyLimitLayer;

use super::network::Transport::*;
use super::network::{ALL, CONCURRENT, EACH_KIND, STREAMS};
use super::pipe::{CAPACITY, Fault};
use super::raw::{Raw, frame, handshake_with, header, request, request_with, success};
use super::*;

#[test]
fn a_server_that_is_not_ready_stops_reading() {
    within(2 * MIB, STREAMS, async |network| {
        network.serve(Store::default().v2().layer(ConcurrencyLimitLayer::new(1)));
        let slow = tokio::spawn(network.client().await.nap(60_000).timeout(HOUR));
        settle().await;
        let mut raw = Raw::greeted(&network).await;
        let messages = frame(network.transport, 1, &request("log", &"x".repeat(1000).encode())).repeat(500);
        let writing = tokio::spawn(async move { raw.write(&messages).await });
        sleep(seconds(59)).await;
        assert!(network.lines()[1].written_by_client() < 3 * CAPACITY);
        writing.await.unwrap().unwrap();
        slow.await.unwrap().unwrap();
    });
}

#[test]
fn slow_one_way_handlers_slow_their_sender() {
    on(ALL, async |network| {
        let store = Store::default();
        network.serve(store.v2().max_calls_per_connection(8));
        let (client, line) = (network.client().await, format!(".{}", "x".repeat(16 * KIB)));
        for sent in 0..100 {
            client.log(&line).await.unwrap();
            assert!(sent < store.lines().len() + 20);
        }
    });
}

#[test]
fn an_idle_connection_holds_no_permit() {
    on(ALL, async |network| {
        network.serve(Store::default().v2().max_calls(2).layer(ConcurrencyLimitLayer::new(1)));
        let clients = join_all((0..4).map(|_| network.client())).await;
        for client in clients.iter().cycle().take(12) {
            let (outcome, took) = timed(client.nap(5)).await;
            assert_eq!((outcome.unwrap(), took), (5, millis(5)));
        }
    });
}

#[test]
fn a_call_that_gives_up_its_wait_holds_no_permit() {
    for (slots, permits) in [(1, 9), (9, 1)] {
        on(ALL, async |network| {
            network.serve(Store::default().v2().max_calls(slots).layer(ConcurrencyLimitLayer::new(permits)));
            let clients = join_all((0..4).map(|_| network.client())).await;
            let slow = tokio::spawn(clients[0].nap(1000));
            settle().await;
            assert!(clients[1].clear().timeout(millis(10)).await.unwrap_err().is_timeout());
            let lost = tokio::spawn(clients[2].clear());
            settle().await;
            network.lines()[2].fail_after(0, Fault::Reset);
            assert_unknown(lost.await.unwrap(), "");
            slow.await.unwrap().unwrap();
            let (outcome, took) = timed(clients[3].clear()).await;
            assert_eq!((outcome.unwrap(), took), ((), Duration::ZERO));
        });
    }
}

#[test]
fn a_slow_call_holds_up_no_other() {
    on(CONCURRENT, async |network| {
        network.serve(Store::default().v2());
        let client = network.client().await;
        tokio::spawn(client.nap(20_000));
        tokio::spawn(client.log(&".".repeat(20_000)));
        settle().await;
        let (outcome, took) = timed(client.echo(&zeros(MIB))).await;
        assert_eq!((outcome.unwrap().len(), took), (MIB, Duration::ZERO));
    });
}

#[test]
fn a_flooding_connection_takes_turns_at_a_limit() {
    for (slots, permits) in [(4, 99), (99, 4)] {
        on(EACH_KIND, async |network| {
            network.serve(Store::default().v2().max_calls(slots).layer(ConcurrencyLimitLayer::new(permits)));
            let (flooder, client) = (network.over(Netty).client().await, network.client().await);
            tokio::spawn(join_all((0..1000).map(|_| flooder.nap(100))));
            settle().await;
            for _ in 0..5 {
                let (outcome, took) = timed(client.clear()).await;
                assert!(outcome.is_ok() && took <= millis(100), "{outcome:?} after {took:?}");
            }
        });
    }
}

#[test]
fn a_flooding_connection_takes_turns_at_the_processor() {
    on(EACH_KIND, async |network| {
        let store = Store::default();
        network.serve(store.v2());
        let (mut flooder, client) = (Raw::greeted(&network.over(Netty)).await, network.client().await);
        let flood = frame(Netty, 1, &request("log", &"".encode())).repeat(50_000);
        tokio::spawn(async move { flooder.write(&flood).await });
        while store.calls() == 0 {
            tokio::task::yield_now().await;
        }
        // The runtime polls the test itself less often than it does a task.
        let (before, counter) = (store.calls(), store.clone());
        let after = tokio::spawn(async move { client.clear().await.map(|()| counter.calls()) }).await.unwrap().unwrap();
        assert!(after < before + 15_000 && after < 50_000, "{before} and then {after}");
    });
}

/// A turn is measured in time, so this one has a running clock. It asserts only an order.
#[tokio::test]
async fn messages_that_are_costly_to_refuse_take_turns_too() {
    let network = Network::new(Netty);
    network.serve(costly::server(&record("R", &[])));
    let client = network.client().await;
    let mut raw = Raw::connect(&network).await;
    let writer = record("R", &[("dropped", &array(&record("Empty", &[("nothing", "'null'")]))), ("missing", "'int'")]);
    raw.exchange(&[handshake_with(&costly::protocol(&writer)), request("", &[])].concat()).await.unwrap();
    let costly = frame(Netty, 1, &request("post", &costly::empty_items(20_000)));
    raw.write(&[costly.repeat(50), frame(Netty, 2, &request("add", &5.encode()))].concat()).await.unwrap();
    let flood = tokio::spawn(async move { (raw.reply().await.unwrap(), Instant::now()) });
    let other = tokio::spawn(async move { (client.add(7, 0, 0).await.unwrap(), Instant::now()) });
    let ((last_reply, flood_ended), (sum, answered)) = (flood.await.unwrap(), other.await.unwrap());
    assert_eq!((last_reply, sum), (success(5), 7));
    assert!(answered < flood_ended);
}

#[test]
fn large_messages_that_share_the_budget_all_finish() {
    let payload = zeros(2 * MIB);
    on(EACH_KIND, async |network| {
        network.serve(Store::default().v2().max_buffered_bytes(MIB));
        let clients = join_all((0..6).map(|_| network.client())).await;
        let calls = clients.iter().cycle().take(18).map(|client| {
            let (client, payload) = (client.clone(), payload.clone());
            tokio::spawn(async move {
                loop {
                    match client.echo(&payload).await {
                        // HTTP/2 has to refuse a stream that would otherwise block its connection.
                        Err(error) if error.is_unsent() => assert_says(error, "429 Too Many Requests"),
                        outcome => return outcome.unwrap().len(),
                    }
                }
            })
        });
        let (lengths, took) = timed(join_all(calls)).await;
        assert!(lengths.into_iter().all(|length| length.unwrap() == 2 * MIB));
        assert!(network.transport == Http2 || took.is_zero(), "{took:?}");
    });
}

#[test]
fn large_messages_leave_room_for_small_ones() {
    on(EACH_KIND, async |network| {
        network.serve(Store::default().v2().max_buffered_bytes(64 * MIB));
        let client = network.client().await;
        // Had each of the later ones been given room to grow, they would fill the last quarter.
        for size in [vec![MIB - 1; 100], vec![100 * KIB; 100]].concat() {
            let mut raw = Raw::greeted(&network).await;
            let unfinished = [header(network.transport, 1, MIB), vec![0; size]].concat();
            tokio::spawn(async move {
                _ = raw.write(&unfinished).await;
                raw.reply().await
            });
        }
        settle().await;
        let sent: usize = network.lines().iter().map(|line| line.written_by_client()).sum();
        // The window of each HTTP/2 connection takes a whole message of this size.
        assert!(network.transport == Http2 || (24 * MIB..90 * MIB).contains(&sent), "{sent}");
        for _ in 0..40 {
            sleep(seconds(1)).await;
            let (outcome, took) = timed(client.echo(&zeros(1000))).await;
            assert_eq!((outcome.unwrap().len(), took), (1000, Duration::ZERO));
        }
    });
}

#[test]
fn a_wait_for_the_budget_is_not_held_against_the_sender() {
    on(&[Http1, Netty, Socket], async |network| {
        network.serve(Store::default().v2().max_buffered_bytes(MIB));
        let (hoarder, client) = (network.client().await, network.client().await.with_timeout(HOUR));
        tokio::spawn(hoarder.nap(200_000).timeout(HOUR).metadata("ballast", zeros(MIB - 200 * KIB)));
        settle().await;
        let (outcome, took) = timed(client.echo(&zeros(4 * MIB))).await;
        assert_eq!((outcome.unwrap().len(), took), (4 * MIB, millis(199_999)));
    });
}

#[test]
fn a_request_that_waits_behind_unwritten_replies_is_not_held_against_its_sender() {
    on(&[Netty], async |network| {
        network.serve(limits::generous_server());
        let mut raw = Raw::greeted(&network).await;
        let mut second = request("nap", &1.encode());
        second.resize(200 * KIB, 0);
        let second = frame(Netty, 2, &second);
        let (early, late) = second.split_at(150 * KIB);
        let first = frame(Netty, 1, &request_with(("slow", ""), "nap", &(2 * MIB as i32).encode()));
        raw.write(&[&first, early].concat()).await.unwrap();
        sleep(millis(10)).await;
        raw.write(late).await.unwrap();
        settle().await;
        network.lines()[0].throttle(20 * KIB);
        for _ in 0..2 {
            raw.reply().await.unwrap();
        }
    });
}

#[test]
fn one_way_messages_whose_http_requests_are_cancelled_do_not_pile_up() {
    within(3 * MIB, &[Http2], async |network| {
        network.serve(Store::default().v2().max_calls(1).max_buffered_bytes(256 * KIB));
        let client = v2::ShelfClient::connect(network.endpoint()).await.unwrap();
        tokio::spawn(client.nap(20_000));
        for _ in 0..2500 {
            assert!(client.log("").timeout(millis(1)).await.unwrap_err().is_timeout());
        }
    });
}
