//! Deadlines on both sides, and what else cancels a handler.

use avro_core::value::Record;
use avro_core::{Encode, Value};
use avro_ipc::{Client, DynamicService, Server};
use avro_tests::shelf::Store;
use avro_tests::v2;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::{Instant, sleep};

use super::network::Transport::*;
use super::network::{ALL, EACH_KIND, STREAMS};
use super::pipe::Fault;
use super::raw::{Raw, frame, own_handshake, request, request_with_timeout, success};
use super::*;

#[test]
fn a_call_has_thirty_seconds_and_its_handler_ends_with_it() {
    on(ALL, async |network| {
        let store = Store::default();
        network.serve(store.v2());
        let client = network.client().await;
        assert_eq!(client.nap(29_999).await.unwrap(), 29_999);
        let (outcome, took) = timed(client.nap(30_001)).await;
        assert!(outcome.as_ref().unwrap_err().is_timeout());
        assert_unknown(outcome, "deadline passed");
        assert_eq!(took, seconds(30));
        tokio::task::yield_now().await;
        assert_eq!(store.napping(), 0);
        assert_eq!(client.nap(60_000).timeout(Duration::MAX).await.unwrap(), 60_000);
    });
}

#[test]
fn a_handler_reads_the_time_that_remains() {
    on(ALL, async |network| {
        let protocol = v2::ShelfClient::protocol();
        network.serve(Server::new(DynamicService::new(protocol, |cx, _| async move {
            assert!(cx.metadata().is_empty());
            Ok(Value::Int((cx.deadline().unwrap() - Instant::now()).as_millis() as i32))
        })));
        let client = Client::connect(network.endpoint(), protocol).await.unwrap();
        let nap = || client.call("nap", Record::new().with("ms", 0));
        assert_eq!(nap().await.unwrap(), Value::Int(30_000));
        assert_eq!(nap().timeout(millis(1234)).await.unwrap(), Value::Int(1234));
        let deadline = Instant::now() + seconds(5);
        sleep(seconds(2)).await;
        assert_eq!(nap().deadline(deadline).await.unwrap(), Value::Int(3000));
    });
}

#[test]
fn a_handler_has_five_minutes_if_its_caller_sent_no_usable_deadline() {
    on(EACH_KIND, async |network| {
        let store = Store::default();
        network.serve(store.v2());
        let mut raw = Raw::greeted(&network).await;
        raw.call(&request("nap", &299_999.encode())).await;
        assert_says(raw.reply().await.unwrap(), &success(299_999));
        let nap = 300_001.encode();
        let unusable = ["", "-1", "soon", "99999999999999999999"].map(|text| request_with_timeout(text, "nap", &nap));
        for request in unusable.iter().chain([&request("nap", &nap)]) {
            raw.call(request).await;
            let (reply, took) = timed(raw.reply()).await;
            assert_says(reply.unwrap(), "deadline passed");
            assert_eq!((took, store.napping()), (seconds(300), 0));
        }
        raw.call(&request_with_timeout(&u64::MAX.to_string(), "nap", &nap)).await;
        assert_says(raw.reply().await.unwrap(), &success(300_001));
    });
}

#[test]
fn no_deadline_cancels_a_one_way_message() {
    on(EACH_KIND, async |network| {
        let store = Store::default();
        network.serve(store.v2().handler_timeout(millis(1)));
        let line = ".".repeat(50);
        let mut raw = Raw::greeted(&network).await;
        raw.call(&request_with_timeout("1", "log", &line.encode())).await;
        // Over HTTP the caller waits for an answer, and gives up.
        _ = network.client().await.log(&line).timeout(millis(1)).await;
        sleep(millis(60)).await;
        assert_eq!(store.lines(), [line.clone(), line]);
    });
}

#[test]
fn a_call_whose_deadline_passes_while_it_waits_never_starts() {
    on(ALL, async |network| {
        let store = Store::default();
        network.serve(store.v2().max_calls(1));
        let (first, second) = (network.client().await, network.client().await);
        let slow = tokio::spawn(first.nap(2000));
        settle().await;
        assert!(second.add(1, 2, 3).timeout(seconds(1)).await.unwrap_err().is_timeout());
        assert_unsent(second.add(1, 2, 3).timeout(Duration::ZERO).await, "deadline passed");
        slow.await.unwrap().unwrap();
        settle().await;
        assert_eq!(store.calls(), 1);
        assert_eq!(second.add(1, 2, 3).await.unwrap(), 6);
    });
}

#[test]
fn a_reset_cancels_handlers_and_spares_one_way_messages() {
    on(EACH_KIND, async |network| {
        let store = Store::default();
        network.serve(store.v2());
        let (mut napper, mut logger) = (Raw::greeted(&network).await, Raw::greeted(&network).await);
        napper.call(&request("nap", &20_000.encode())).await;
        logger.call(&request("log", &".".repeat(50).encode())).await;
        settle().await;
        assert_eq!(store.napping(), 1);
        network.fail_all(Fault::Reset);
        settle().await;
        assert_eq!(store.napping(), 0);
        sleep(millis(50)).await;
        assert_eq!(store.lines().len(), 1);
        assert!(network.lines().iter().all(|line| !line.is_open()));
    });
}

#[test]
fn a_client_that_goes_away_cancels_its_handlers() {
    // A yaq client has no way to say that it never closes only its sending side.
    on(&[Http1, Http2, Netty, Socket, Sasl], async |network| {
        let store = Store::default();
        network.serve(store.v2());
        let call = tokio::spawn(network.client().await.nap(20_000));
        settle().await;
        assert_eq!(store.napping(), 1);
        call.abort();
        settle().await;
        assert_eq!(store.napping(), 0);
    });
}

#[test]
fn a_client_that_closes_only_its_sending_side_gets_its_replies() {
    on(STREAMS, async |network| {
        network.serve(Store::default().v2());
        let mut raw = Raw::greeted(&network).await;
        for ms in [1000, 2000] {
            raw.call(&request("nap", &ms.encode())).await;
        }
        raw.pipe().shutdown().await.unwrap();
        for reply in [Some(success(1000)), Some(success(2000)), None] {
            assert_eq!(raw.reply().await, reply);
        }
    });
    on(&[Http1], async |network| {
        network.serve(Store::default().v2());
        let body = frame(Http1, 0, &[own_handshake(), request("nap", &21.encode())].concat());
        let head = format!("POST / HTTP/1.1\r\ncontent-type: avro/binary\r\ncontent-length: {}\r\n\r\n", body.len());
        let request = [head.as_bytes(), &body].concat();
        let mut pipe = network.connect().unwrap();
        pipe.write_all(&request).await.unwrap();
        // The second request arrives while the first one's handler runs.
        settle().await;
        pipe.write_all(&request).await.unwrap();
        pipe.shutdown().await.unwrap();
        let mut replies = String::new();
        pipe.read_to_string(&mut replies).await.unwrap();
        assert_eq!((replies.matches("200 OK").count(), replies.matches("\x01*\0\0\0\0").count()), (2, 2));
    });
}
