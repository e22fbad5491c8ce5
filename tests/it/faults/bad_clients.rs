//! Each kind of bad input gets a quick and clear refusal, in bounded memory, while another client is served.

use std::io::Write as _;

use avro_core::Encode;
use avro_ipc::{ProtocolHash, http};
use avro_tests::shelf::Store;
use avro_tests::{v1, v2};
use http_body_util::{BodyExt, Full};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::oneshot;
use tower::Service;

use super::network::Transport::*;
use super::network::{EACH_KIND, HTTP, STREAMS};
use super::raw::{Raw, frame, handshake, handshake_with, header, request, success};
use super::*;

/// Runs `attack` while a good client calls without a failure or a wait.
async fn beside_a_good_client<T>(network: &Network, attack: impl Future<Output = T>) -> T {
    let client = network.client().await;
    let call = async || {
        let (outcome, took) = timed(client.add(7, 0, 0)).await;
        assert_eq!((outcome.unwrap(), took), (7, Duration::ZERO));
    };
    let (attacking, mut ended) = oneshot::channel::<()>();
    let attack = async {
        let _attacking = attacking;
        attack.await
    };
    let calling = async {
        call().await;
        while timeout(millis(700), &mut ended).await.is_err() {
            call().await;
        }
        call().await;
    };
    tokio::join!(attack, calling).0
}

/// What the server says to these framed bytes, which it must say at once.
async fn answer_to(network: &Network, bytes: &[u8]) -> String {
    let attack = async {
        let mut raw = Raw::greeted(network).await;
        _ = raw.write(bytes).await;
        let (reply, took) = timed(raw.reply()).await;
        assert_eq!(took, Duration::ZERO);
        reply.unwrap()
    };
    beside_a_good_client(network, attack).await
}

/// A protocol of one message, which differs with `number`.
pub(super) fn numbered_protocol(number: usize) -> String {
    format!(r#"{{"protocol":"P{number}","messages":{{"clear":{{"request":[],"response":"null"}}}}}}"#)
}

#[test]
fn a_huge_claimed_length_or_buffer_count() {
    within(MIB, EACH_KIND, async |network| {
        network.serve(Store::default().v2());
        let said = answer_to(&network, &header(network.transport, 1, u32::MAX as usize)).await;
        assert_says(said, "max_message_size (67108864 bytes)");
        if network.transport == Netty {
            assert_says(answer_to(&network, &[1, u32::MAX].map(u32::to_be_bytes).concat()).await, "4294967295 buffers");
        }
    });
}

#[test]
fn memory_follows_the_bytes_that_arrive_and_not_the_claim() {
    within(8 * MIB, EACH_KIND, async |network| {
        network.serve(Store::default().v2());
        let attack = async {
            let mut claimants = Vec::new();
            for _ in 0..50 {
                let mut raw = Raw::greeted(&network).await;
                raw.write(&[header(network.transport, 1, 64 * MIB), vec![0; 1000]].concat()).await.unwrap();
                claimants.push(raw);
            }
            sleep(seconds(5)).await;
        };
        beside_a_good_client(&network, attack).await;
    });
}

#[test]
fn a_claim_takes_nothing_of_the_budget() {
    on(EACH_KIND, async |network| {
        network.serve(Store::default().v2().max_buffered_bytes(2 * MIB));
        // This leaves spare buffers of the size that is claimed.
        network.client().await.echo(&zeros(7 * MIB)).await.unwrap();
        let attack = async {
            let mut raw = Raw::greeted(&network).await;
            raw.write(&[header(network.transport, 1, 7 * MIB), vec![0]].concat()).await.unwrap();
            sleep(seconds(5)).await;
        };
        beside_a_good_client(&network, attack).await;
    });
}

#[test]
fn endless_empty_buffers() {
    within(2 * MIB, EACH_KIND, async |network| {
        network.serve(Store::default().v2());
        let start = if network.transport == Netty { [1, 1 << 20].map(u32::to_be_bytes).concat() } else { Vec::new() };
        let said = answer_to(&network, &[start, vec![0; 280 * KIB]].concat()).await;
        // To HTTP they are one message with nothing in it.
        assert_says(said, if HTTP.contains(&network.transport) { "not an Avro RPC request" } else { "empty buffers" });
        if network.transport == Netty {
            assert_says(answer_to(&network, &[0; 16 * KIB]).await, "empty buffers");
        }
    });
}

#[test]
fn endless_metadata() {
    within(2 * MIB, EACH_KIND, async |network| {
        network.serve(Store::default().v2());
        let message = [100_000.encode(), vec![0; 200_001], "clear".encode()].concat();
        let attack = async {
            let mut raw = Raw::greeted(&network).await;
            raw.call(&message).await;
            raw.reply().await.unwrap()
        };
        assert_says(beside_a_good_client(&network, attack).await, "more than 1024 entries");
    });
}

#[test]
fn data_and_schemas_that_are_made_to_be_costly() {
    for (number, case) in costly::cases().into_iter().enumerate() {
        // What lies below the framing is the same for all, so they take turns.
        for transport in [HTTP[number % 2], STREAMS[number % 2]] {
            within(64 * MIB, &[transport], async |network| {
                network.serve(costly::server(&case.reader).max_message_size(8 * MIB));
                let message = [handshake_with(&costly::protocol(&case.writer)), request("put", &case.datum)].concat();
                let attack = timed(async { Raw::connect(&network).await.exchange(&message).await });
                let (reply, took) = beside_a_good_client(&network, attack).await;
                assert_says(reply.unwrap(), case.refusal);
                assert_eq!(took, Duration::ZERO);
            });
        }
    }
}

#[test]
fn many_small_messages_that_each_resolve_to_a_large_one() {
    for name in ["put", "post"] {
        within(24 * MIB, &[Netty], async |network| {
            let (padded, bare) = costly::padded();
            network.serve(costly::server(&padded).max_buffered_bytes(8 * MIB));
            let attack = async {
                let mut raw = Raw::connect(&network).await;
                raw.exchange(&[handshake_with(&costly::protocol(&bare)), request("", &[])].concat()).await.unwrap();
                let one_mebibyte = frame(Netty, 1, &request(name, &costly::empty_items(16)));
                raw.write(&[one_mebibyte.repeat(100), frame(Netty, 2, &request("add", &5.encode()))].concat())
                    .await
                    .unwrap();
                while raw.reply().await.unwrap() != success(5) {}
            };
            beside_a_good_client(&network, attack).await;
        });
    }
}

/// A small input that inflates to the first 25 MiB of one message.
pub(super) fn deflate_bomb(transport: Transport) -> Vec<u8> {
    let mut deflater = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    let start = if transport == Netty { [1, 1024].map(u32::to_be_bytes).concat() } else { Vec::new() };
    let buffer = [&(256 * KIB as u32).to_be_bytes()[..], &[0xaa; 256 * KIB]].concat();
    deflater.write_all(&[start, buffer.clone()].concat()).unwrap();
    deflater.flush().unwrap();
    let first = std::mem::take(deflater.get_mut());
    deflater.write_all(&buffer).unwrap();
    deflater.flush().unwrap();
    [first, deflater.get_ref().repeat(100)].concat()
}

#[test]
fn a_small_input_that_inflates_to_a_huge_one() {
    within(8 * MIB, STREAMS, async |network| {
        network.serve(Store::default().v2().deflate().max_message_size(MIB));
        let bomb = deflate_bomb(network.transport);
        let attack = async {
            let (mut pipe, mut reply) = (network.connect().unwrap(), Vec::new());
            _ = pipe.write_all(&bomb).await;
            pipe.read_to_end(&mut reply).await.unwrap();
            let mut inflater = flate2::write::ZlibDecoder::new(Vec::new());
            inflater.write_all(&reply).and_then(|()| inflater.flush()).unwrap();
            String::from_utf8_lossy(inflater.get_ref()).into_owned()
        };
        assert_says(beside_a_good_client(&network, attack).await, "max_message_size (1048576 bytes)");
    });
}

#[test]
fn a_hundred_thousand_distinct_protocols() {
    within(66 * MIB, &[Http1], async |_| {
        // With no connection to open, this many take little time.
        let mut service = Store::default().v2().into_http();
        let mut post = async |handshake: Vec<u8>| {
            let body = Full::new(Bytes::from(frame(Http1, 0, &handshake)));
            let request = http::Request::post("/").header(http::header::CONTENT_TYPE, "avro/binary").body(body);
            let reply = service.call(request.unwrap()).await.unwrap().into_body();
            reply.collect().await.unwrap().to_bytes()[4] == 0
        };
        let by_hash = |number| handshake(ProtocolHash::of(numbered_protocol(number).as_bytes()), None);
        for number in 0..100_000 {
            assert!(post(handshake_with(&numbered_protocol(number))).await);
            // One that stays in use stays known.
            assert!(number % 1000 != 0 || post(by_hash(0)).await);
        }
        assert!(!post(by_hash(1)).await);
    });
}

#[test]
fn protocols_that_connections_hold_count_against_the_budget() {
    within(8 * MIB, STREAMS, async |network| {
        network.serve(Store::default().v2().protocol_cache_size(0).max_buffered_bytes(4 * MIB));
        let greet = async |number| {
            let text = numbered_protocol(number) + &" ".repeat(100 * KIB);
            let mut raw = Raw::connect(&network).await;
            (raw.exchange(&[handshake_with(&text), request("clear", &[])].concat()).await.unwrap(), raw)
        };
        let attack = async {
            let mut clients = Vec::new();
            for number in 0..100 {
                clients.push(greet(number).await);
            }
            assert_eq!(clients[0].0, "\0".repeat(6));
            assert_says(&clients[99].0, "max_buffered_bytes");
            v1::ShelfClient::connect(network.endpoint()).await.unwrap().clear().await.unwrap();
        };
        beside_a_good_client(&network, attack).await;
        settle().await;
        assert_eq!(greet(99).await.0, "\0".repeat(6));
    });
}

#[test]
fn a_protocol_under_anothers_hash_misleads_nobody() {
    within(2 * MIB, EACH_KIND, async |network| {
        network.serve(Store::default().v2());
        let forged = v1::ShelfClient::protocol().text().replace(r#""name":"b""#, r#""name":"other""#);
        assert_ne!(forged, v1::ShelfClient::protocol().text());
        for victim in [v1::ShelfClient::protocol(), v2::ShelfClient::protocol()] {
            let message = [handshake(victim.hash(), Some(&forged)), request("add", &[2, 4])].concat();
            let attack = async { Raw::connect(&network).await.exchange(&message).await.unwrap() };
            assert_says(beside_a_good_client(&network, attack).await, "cannot read the parameters of add");
            assert_eq!(v1::ShelfClient::connect(network.endpoint()).await.unwrap().add(1, 2).await.unwrap(), 103);
        }
    });
}

#[test]
fn a_byte_a_second() {
    within(MIB, EACH_KIND, async |network| {
        network.serve(Store::default().v2());
        let attack = async {
            let mut raw = Raw::greeted(&network).await;
            raw.write(&header(network.transport, 1, 1000)).await.unwrap();
            for _ in 0..29 {
                sleep(seconds(1)).await;
                raw.write(&[0]).await.unwrap();
            }
            raw.reply().await
        };
        let (reply, took) = beside_a_good_client(&network, timed(attack)).await;
        assert_eq!(took, seconds(30));
        if HTTP.contains(&network.transport) {
            assert_says(reply.unwrap(), "408 Request Timeout: the peer is slower than min_rate");
        } else {
            assert_eq!(reply, None);
        }
    });
}

#[test]
fn an_http_head_that_is_slow_or_endless() {
    within(2 * MIB, &[Http1], async |network| {
        network.serve(Store::default().v2());
        for (piece, pause, limit) in [(1, seconds(1), seconds(31)), (64 * KIB, Duration::ZERO, Duration::ZERO)] {
            let attack = async {
                let mut pipe = network.connect().unwrap();
                pipe.write_all(b"POST / HTTP/1.1\r\nx: ").await.unwrap();
                while pipe.write_all(&vec![b'x'; piece]).await.is_ok() {
                    sleep(pause).await;
                }
            };
            assert!(beside_a_good_client(&network, timed(attack)).await.1 <= limit);
        }
    });
}

#[test]
fn a_peer_that_never_reads() {
    within(4 * MIB, EACH_KIND, async |network| {
        network.serve(Store::default().v2());
        let attack = async {
            let mut raw = Raw::greeted(&network).await;
            let line = network.lines().pop().unwrap();
            if HTTP.contains(&network.transport) {
                raw.call(&request("echo", &zeros(300 * KIB).encode())).await;
                sleep(seconds(30) + millis(1)).await;
            } else {
                let calls = frame(network.transport, 1, &request("echo", &zeros(1000).encode())).repeat(100);
                let ((), took) = timed(async { while raw.write(&calls).await.is_ok() {} }).await;
                assert_eq!(took, seconds(30));
                assert!(line.written_by_client() < MIB);
            }
            assert!(!line.is_open());
        };
        beside_a_good_client(&network, attack).await;
    });
}

#[test]
fn noise_ends_its_own_connection_and_nothing_else() {
    within(4 * MIB, EACH_KIND, async |network| {
        network.serve(Store::default().v2());
        let valid = [handshake_with(v1::ShelfClient::protocol().text()), request("get", &"key".encode())].concat();
        let mut rng = fastrand::Rng::with_seed(8);
        let attack = async {
            for _ in 0..60 {
                let mut message = valid.clone();
                message.truncate(rng.usize(40..2 * valid.len()));
                let (edge, last) = (rng.usize(..30), message.len() - 1);
                message[if rng.bool() { edge } else { last - edge }] = rng.u8(..);
                assert!(timed(Raw::connect(&network).await.exchange(&message)).await.1 < seconds(1));
            }
        };
        beside_a_good_client(&network, attack).await;
    });
}
