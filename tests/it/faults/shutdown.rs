//! Graceful shutdown, and a listener that fails.

use std::io;

use avro_core::Encode;
use avro_tests::shelf::Store;
use avro_tests::v2;
use futures_util::future::join_all;

use super::network::Transport::*;
use super::network::{ALL, EACH_KIND, STREAMS};
use super::raw::{Raw, header, request};
use super::*;

#[test]
fn calls_in_flight_finish_and_nobody_new_gets_in() {
    on(ALL, async |network| {
        let server = network.serve(Store::default().v2());
        let (busy, _idle) = (network.client().await, network.client().await);
        let _silent = network.connect().unwrap();
        let call = tokio::spawn(busy.nap(5001));
        settle().await;
        let stopping = server.shut_down();
        settle().await;
        assert_says(v2::ShelfClient::connect(network.endpoint()).await.unwrap_err(), "connection refused");
        let (stopped, took) = timed(stopping).await;
        stopped.unwrap();
        assert_eq!(call.await.unwrap().unwrap(), 5001);
        assert!((millis(4999)..seconds(6)).contains(&took), "{took:?}");
    });
}

#[test]
fn one_way_messages_that_were_read_finish_in_order() {
    on(STREAMS, async |network| {
        let store = Store::default();
        let server = network.serve(store.v2());
        let client = network.client().await;
        let lines: Vec<_> = (0..20).map(|number| format!("{}{number}", ".".repeat(100 - number))).collect();
        assert!(join_all(lines.iter().map(|line| client.log(line))).await.iter().all(Result::is_ok));
        settle().await;
        server.shut_down().await.unwrap();
        assert_eq!(store.lines(), lines);
    });
}

#[test]
fn a_one_way_message_whose_sender_has_gone_finishes() {
    on(EACH_KIND, async |network| {
        let store = Store::default();
        let server = network.serve(store.v2());
        Raw::greeted(&network).await.call(&request("log", &".".repeat(9000).encode())).await;
        settle().await;
        network.fail_all(pipe::Fault::Reset);
        server.shut_down().await.unwrap();
        assert_eq!(store.lines().len(), 1);
    });
}

#[test]
fn calls_that_the_server_did_not_read_are_reported_as_not_sent() {
    on(&[Netty], async |network| {
        let store = Store::default();
        let server = network.serve(store.v2());
        let client = network.client().await;
        let read = tokio::spawn(client.nap(2000));
        settle().await;
        network.fail_all(pipe::Fault::Stalled(Instant::now() + seconds(1)));
        let unread = tokio::spawn(client.clear());
        settle().await;
        server.shut_down().await.unwrap();
        assert_eq!(read.await.unwrap().unwrap(), 2000);
        assert_unsent(unread.await.unwrap(), "did not read it");
        assert_eq!(store.calls(), 1);
    });
}

#[test]
fn draining_has_thirty_seconds() {
    on(ALL, async |network| {
        let store = Store::default();
        let server = network.serve(store.v2());
        let mut calls = Vec::new();
        for ms in [30_000, 30_002] {
            calls.push(tokio::spawn(network.client().await.nap(ms).timeout(HOUR)));
        }
        let logger = network.client().await;
        tokio::spawn(logger.log(&".".repeat(30_002)).timeout(HOUR));
        settle().await;
        assert_eq!(timed(server.shut_down()).await.1, seconds(30));
        assert_unknown(calls.pop().unwrap().await.unwrap(), "");
        assert_eq!(calls.pop().unwrap().await.unwrap().unwrap(), 30_000);
        sleep(HOUR).await;
        assert_eq!((store.calls(), store.napping(), store.lines().len()), (3, 0, 0));
    });
}

#[test]
fn no_peer_holds_a_shutdown_past_its_deadline() {
    on(EACH_KIND, async |network| {
        let server = network.serve(Store::default().v2().shutdown_timeout(seconds(3)));
        let mut never_reads = Raw::greeted(&network).await;
        never_reads.call(&request("echo", &zeros(MIB).encode())).await;
        let mut never_ends = Raw::greeted(&network).await;
        never_ends.write(&header(network.transport, 1, 60 * MIB)).await.unwrap();
        tokio::spawn(async move {
            while never_ends.write(&[0; 8 * KIB]).await.is_ok() {
                sleep(millis(100)).await;
            }
        });
        settle().await;
        assert_eq!(timed(server.shut_down()).await.1, seconds(3));
        settle().await;
        assert!(network.lines().iter().all(|line| !line.is_open()));
    });
}

#[test]
fn a_connection_idle_for_a_minute_gives_up_its_descriptor() {
    on(EACH_KIND, async |network| {
        network.serve(Store::default().v2());
        let _idle = network.client().await;
        for (wait, stays_open) in [(59, true), (1, false)] {
            tokio::time::sleep(seconds(wait)).await;
            network.fail_accept(io::Error::other("too many open files"));
            settle().await;
            assert_eq!(network.lines()[0].is_open(), stays_open);
        }
    });
}

#[test]
fn running_out_of_file_descriptors_pauses_accepting() {
    on(EACH_KIND, async |network| {
        const EMFILE: i32 = 24;
        let server = network.serve(Store::default().v2());
        let connected = network.client().await;
        let run_out = || (0..100).for_each(|_| network.fail_accept(io::Error::from_raw_os_error(EMFILE)));
        run_out();
        let newcomer = tokio::spawn(timed(network.lazy_client().clear()));
        assert_eq!(timed(connected.clear()).await.1, Duration::ZERO);
        // A loop that spun would be through the failures with the clock standing still.
        let (outcome, took) = newcomer.await.unwrap();
        outcome.unwrap();
        assert_eq!(took, 100 * millis(50));

        run_out();
        settle().await;
        assert!(timed(server.shut_down()).await.1 < seconds(1));
    });
}
