//! Each default limit at its value and one past it. Deadlines, shutdown and backoff have modules of their own.

use avro_core::{Decode, Encode};
use avro_ipc::{BoxError, CallError, Protocol, ProtocolHash, Request, Response, Server};
use avro_tests::schemas::{array, record};
use avro_tests::shelf::Store;
use avro_tests::v2;
use futures_util::future::join_all;
use tokio::io::AsyncReadExt;

use super::bad_clients::numbered_protocol;
use super::network::Transport::*;
use super::network::{ALL, CONCURRENT, EACH_KIND};
use super::pipe::{CAPACITY, Fault};
use super::raw::{Raw, frame, handshake, handshake_with, header, own_handshake, request, success};
use super::*;

/// A handshake that succeeds, and a null.
const ACCEPTED: &str = "\0\0\0\0\0\0";

#[test]
fn a_request_may_have_64_mib() {
    on(EACH_KIND, async |network| {
        network.serve(Store::default().v2());
        // Bytes after the parameters are ignored.
        let mut raw = Raw::greeted(&network).await;
        let start = raw.message(&request("clear", &[]));
        raw.write(&[&header(network.transport, 1, 64 * MIB)[..], &start].concat()).await.unwrap();
        for piece in zeros(64 * MIB - start.len()).chunks(MIB) {
            raw.write(piece).await.unwrap();
        }
        if network.transport != Netty {
            raw.write(&[0; 4]).await.unwrap();
        }
        raw.end_body();
        assert!(ACCEPTED.ends_with(&raw.reply().await.unwrap()));

        raw.write(&header(network.transport, 1, 64 * MIB + 1)).await.unwrap();
        assert_says(raw.reply().await.unwrap(), "max_message_size (67108864 bytes)");
    });
}

#[test]
fn neither_side_sends_a_message_past_its_own_limit() {
    on(&[Netty, Socket], async |network| {
        let store = Store::default();
        network.serve(store.v2());
        let client = v2::ShelfClient::connect(network.endpoint().max_message_size(10_000)).await.unwrap();
        let overhead = raw::request_with_timeout("30000", "echo", &10_000.encode()).len();
        client.echo(&zeros(10_000 - overhead)).await.unwrap();
        assert_unsent(client.echo(&zeros(10_001 - overhead)).await, "max_message_size (10000 bytes)");
        assert_eq!(store.calls(), 1);
    });
    on(&[Netty, Socket], async |network| {
        network.serve(generous_server().max_message_size(10_000));
        let client = network.client().await;
        client.nap(9998).await.unwrap();
        assert_says(client.nap(9999).await.unwrap_err(), "the reply exceeds max_message_size (10000 bytes)");
        assert_eq!(network.lines().len(), 1);
    });
}

/// Answers a `nap` with that many bytes, all replies sharing one allocation. With metadata, it takes 5 ms.
pub(super) fn generous_server() -> Server<impl avro_ipc::CallService> {
    let plenty = zeros(64 * MIB);
    let service = tower::service_fn(move |request: Request| {
        let size = i32::decode(&request.parameters().clone().into_bytes()).unwrap();
        let (delay, reply) = (millis(if request.metadata().is_empty() { 0 } else { 5 }), plenty.slice(..size as usize));
        async move {
            sleep(delay).await;
            Ok::<_, BoxError>(Response::success(reply))
        }
    });
    Server::with_protocol(v2::ShelfClient::protocol(), service)
}

#[test]
fn a_clients_protocol_may_have_4_mib() {
    on(&[Netty], async |network| {
        network.serve(Store::default().v2());
        let greet = async |size: usize| {
            let text = numbered_protocol(0) + &" ".repeat(size - numbered_protocol(0).len());
            let message = [handshake(ProtocolHash::from([0; 16]), Some(&text)), request("clear", &[])].concat();
            Raw::connect(&network).await.exchange(&message).await.unwrap()
        };
        assert_eq!(greet(4 * MIB).await, ACCEPTED);
        assert_says(greet(4 * MIB + 1).await, "max_protocol_size (4194304 bytes)");
    });
}

/// Sends `datum` in the `writer`'s type to a server that expects the `reader`'s, and returns any refusal.
async fn refusal(network: &Network, reader: &str, writer: &str, datum: &[u8]) -> Option<String> {
    let server = network.serve(costly::server(reader));
    let message = [handshake_with(&costly::protocol(writer)), request("put", datum)].concat();
    let reply = Raw::connect(network).await.exchange(&message).await.unwrap();
    server.crash().await;
    reply.split_once("the server cannot").or(reply.split_once("is unusable")).map(|(_, cause)| cause.to_owned())
}

#[test]
fn parameters_may_nest_256_records_and_their_schema_128_types() {
    on(&[Http1, Netty], async |network| {
        // The parameters are a record themselves.
        let ((link, deepest), (_, too_deep)) = (costly::list(255), costly::list(256));
        let longer = record("Link", &[("next", "['null', 'Link']"), ("more", "'int', 'default': 0")]);
        for reader in [&link, &longer] {
            assert_eq!(refusal(&network, reader, &link, &deepest).await, None);
            assert_says(refusal(&network, reader, &link, &too_deep).await.unwrap(), "max_depth (256)");
        }
        // So is their holder.
        let nested = |arrays| (0..arrays).fold("'int'".to_owned(), |items, _| array(&items));
        assert_eq!(refusal(&network, &nested(127), &nested(127), &[0]).await, None);
        assert_says(refusal(&network, &nested(127), &nested(128), &[0]).await.unwrap(), "max_depth (128)");
    });
}

#[test]
fn parameters_may_hold_a_million_more_items_than_bytes() {
    on(&[Netty], async |network| {
        let (reader, writer) = (record("R", &[]), record("R", &[("dropped", &array("'null'"))]));
        let most = (1 << 20) + costly::empty_items(1 << 20).len() as i64;
        assert_eq!(refusal(&network, &reader, &writer, &costly::empty_items(most)).await, None);
        let said = refusal(&network, &reader, &writer, &costly::empty_items(most + 1)).await;
        assert_says(said.unwrap(), "max_empty_items (1048576)");
    });
}

/// Makes `count` calls of a second at once, and checks that all but the last run together, and it after them.
async fn assert_last_waits(store: &Store, clients: &[v2::ShelfClient], count: usize) {
    let calls = tokio::spawn(join_all(clients.iter().cycle().take(count).map(|client| client.nap(1000))));
    settle().await;
    assert_eq!(store.napping(), count - 1);
    let (outcomes, took) = timed(calls).await;
    assert!(outcomes.unwrap().iter().all(Result::is_ok));
    assert_eq!(took, millis(1999));
}

#[test]
fn a_server_runs_1024_calls_of_one_connection() {
    on(&[Netty, Http2], async |network| {
        let store = Store::default();
        network.serve(store.v2());
        let client = v2::ShelfClient::connect(network.endpoint().max_calls_per_connection(2000)).await.unwrap();
        assert_last_waits(&store, &[client], 1025).await;
    });
}

#[test]
fn a_client_has_1024_calls_in_flight() {
    on(CONCURRENT, async |network| {
        let store = Store::default();
        network.serve(store.v2().max_calls_per_connection(2000));
        assert_last_waits(&store, &[network.client().await], 1025).await;
    });
}

#[test]
fn a_server_runs_65_536_calls() {
    on(&[Netty], async |network| {
        let store = Store::default();
        network.serve(store.v2());
        let naps = frame(Netty, 1, &request("nap", &1000.encode())).repeat(1024);
        let mut clients = Vec::new();
        for _ in 0..64 {
            let mut raw = Raw::greeted(&network).await;
            raw.write(&naps).await.unwrap();
            clients.push(raw);
        }
        settle().await;
        assert_eq!(store.napping(), 65_536);
        let (outcome, took) = timed(network.client().await.clear()).await;
        assert_eq!((outcome.unwrap(), took), ((), millis(999)));
    });
}

#[test]
fn all_transports_share_the_limit_on_calls() {
    on(&[Netty], async |network| {
        let store = Store::default();
        network.serve(store.v2().max_calls(ALL.len() - 1));
        let networks: Vec<_> = ALL.iter().map(|transport| network.over(*transport)).collect();
        assert_last_waits(&store, &join_all(networks.iter().map(Network::client)).await, ALL.len()).await;
    });
}

#[test]
fn a_server_stops_reading_at_1_gib() {
    for (buffered, wait) in [((1 << 30) - 1, Duration::ZERO), (1 << 30, seconds(30) - millis(32))] {
        on(&[Netty], async |network| {
            network.serve(generous_server());
            let (client, mut hoarders) = (network.client().await, Vec::new());
            for size in [32 * MIB; 31].into_iter().chain([buffered - 31 * 32 * MIB]) {
                // A reply has 14 bytes before its result, and the pipe takes the first of them all.
                let mut raw = Raw::greeted(&network).await;
                raw.call(&request("nap", &((size + CAPACITY - 14) as i32).encode())).await;
                hoarders.push(raw);
                settle().await;
            }
            // It lasts until the first of them is dropped for not reading.
            let (outcome, took) = timed(client.nap(1)).await;
            assert_eq!((outcome.unwrap(), took), (0, wait));
        });
    }
}

#[test]
fn connection_16_385_closes_the_longest_idle() {
    on(&[Netty], async |network| {
        network.serve(Store::default().v2());
        let mut first = Raw::greeted(&network).await;
        settle().await;
        let _second = Raw::greeted(&network).await;
        settle().await;
        first.exchange(&request("clear", &[])).await.unwrap();
        let _rest: Vec<_> = (2..16_384).map(|_| network.connect().unwrap()).collect();
        settle().await;
        assert!(network.lines().iter().all(|line| line.is_open()));

        network.client().await.clear().await.unwrap();
        let closed = network.lines().into_iter().enumerate().filter(|(_, line)| !line.is_open());
        assert_eq!(closed.map(|(number, _)| number).filter(|number| *number < 16_384).collect::<Vec<_>>(), [1]);
    });
}

#[test]
fn a_connection_past_the_limit_waits_until_another_is_idle() {
    on(ALL, async |network| {
        network.serve(Store::default().v2().max_connections(1));
        let first = network.client().await;
        let call = tokio::spawn(first.nap(2000));
        settle().await;
        let (second, took) = timed(network.client()).await;
        assert!((millis(1999)..millis(2100)).contains(&took), "{took:?}");
        assert_eq!(call.await.unwrap().unwrap(), 2000);
        second.clear().await.unwrap();
        first.clear().await.unwrap();
    });
}

#[test]
fn the_protocol_cache_holds_64_mib() {
    on(&[Http1], async |network| {
        network.serve(Store::default().v2());
        let text = |number: usize| format!(r#"{{"protocol": "P{number:03}", "bulk": [{}0]}}"#, "0,".repeat(30_000));
        let fitting = 64 * MIB / Protocol::parse_peer(&text(0)).unwrap().memory_size();
        let mut raw = Raw::connect(&network).await;
        let mut is_known = async |number, is_sent: bool| {
            let text = text(number);
            let greeting = handshake(ProtocolHash::of(text.as_bytes()), is_sent.then_some(&text));
            raw.exchange(&[greeting, request("", &[])].concat()).await.unwrap() == ACCEPTED
        };
        for number in 0..fitting {
            assert!(is_known(number, true).await);
        }
        assert!(is_known(0, false).await);
        assert!(is_known(fitting, true).await);
        assert!(!is_known(1, false).await && is_known(0, false).await && is_known(2, false).await);
    });
}

#[test]
fn a_protocol_that_the_cache_cannot_hold_still_works_and_runs_each_call_once() {
    on(EACH_KIND, async |network| {
        let store = Store::default();
        network.serve(store.v1().protocol_cache_size(1));
        let client = network.client().await;
        for _ in 0..3 {
            assert_eq!(client.add(1, 2, 3).await.unwrap(), 3);
        }
        assert_eq!(store.calls(), 3);
    });
}

#[test]
fn connecting_has_ten_seconds() {
    on(ALL, async |network| {
        network.serve(Store::default().v2().connect_timeout(HOUR));
        let connect_after = async |delay| {
            network.on_connect(move |line| line.fail_after(0, Fault::Stalled(Instant::now() + delay)));
            timed(v2::ShelfClient::connect(network.endpoint())).await
        };
        connect_after(millis(9999)).await.0.unwrap();
        let (outcome, took) = connect_after(millis(10_001)).await;
        let error = outcome.unwrap_err();
        assert!(error.cause().is_timeout() && took == seconds(10), "{error} after {took:?}");
        assert_says(error, "connect_timeout (10s)");
    });
}

#[test]
fn a_server_waits_ten_seconds_for_a_connection_to_open() {
    on(&[Netty], async |network| {
        network.serve(Store::default().v2());
        let mut late = Raw::connect(&network).await;
        sleep(millis(9999)).await;
        assert_eq!(late.exchange(&[own_handshake(), request("clear", &[])].concat()).await.unwrap(), ACCEPTED);
        let (read, took) = timed(network.connect().unwrap().read(&mut [0])).await;
        assert_eq!((read.unwrap(), took), (0, seconds(10)));
        // Once it is open, it may lie idle.
        sleep(HOUR).await;
        assert_eq!(late.exchange(&request("add", &[2, 4, 6])).await.unwrap(), success(6));
    });
}

#[test]
fn a_sender_must_average_16_kib_a_second_after_thirty() {
    on(EACH_KIND, async |network| {
        network.serve(Store::default().v2());
        let mut message = [own_handshake(), request("clear", &[])].concat();
        message.resize(MIB, 0);
        for (pause, is_fast_enough) in [(999, true), (1001, false)] {
            let mut raw = Raw::connect(&network).await;
            for piece in frame(network.transport, 1, &message).chunks(16 * KIB) {
                sleep(millis(pause)).await;
                _ = raw.write(piece).await;
            }
            raw.end_body();
            assert_eq!(raw.reply().await.as_deref() == Some(ACCEPTED), is_fast_enough);
        }
    });
}

#[test]
fn a_reader_must_average_16_kib_a_second_after_thirty() {
    on(EACH_KIND, async |network| {
        network.serve(generous_server());
        for (rate, is_fast_enough) in [(16 * KIB, true), (15 * KIB, false)] {
            let client = v2::ShelfClient::connect(network.endpoint().min_rate(0, HOUR)).await.unwrap();
            network.lines().pop().unwrap().throttle(rate);
            settle().await;
            match client.nap(2 * MIB as i32).timeout(HOUR).await {
                Err(CallError::OutcomeUnknown(cause)) => assert!(!is_fast_enough && !cause.is_timeout(), "{cause}"),
                outcome => assert!(outcome.is_ok() && is_fast_enough, "{outcome:?}"),
            }
        }
    });
}
