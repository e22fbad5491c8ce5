//! The client stands from a server what the server stands from a client.

use avro_core::value::Record;
use avro_core::{Encode, Value};
use avro_ipc::{CallError, Channel, Client, DynamicError, Listener, Protocol, ProtocolHash};
use avro_tests::v2;
use futures_util::future::join_all;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::bad_clients::{deflate_bomb, numbered_protocol};
use super::network::STREAMS;
use super::network::Transport::*;
use super::pipe::Pipe;
use super::raw::{frame, header, read_message};
use super::*;

const FRAMINGS: &[Transport] = &[Http1, Netty, Socket];
const BOTH: [u8; 4] = [0; 4];
const NULL: [u8; 2] = [0; 2];

/// A server's end of one connection, which says what a test tells it to.
struct Fake {
    transport: Transport,
    pipe: Pipe,
    id: u32,
}

impl Fake {
    /// Starts `call`, and returns with its client's first request read.
    async fn accept<T: Send + 'static>(
        network: &Network,
        call: impl Future<Output = T> + Send + 'static,
    ) -> (Self, tokio::task::JoinHandle<(T, Duration)>) {
        let (mut door, call) = (network.listen(), tokio::spawn(timed(call)));
        let mut fake = Self { transport: network.transport, pipe: door.accept().await.unwrap().0, id: 0 };
        fake.read().await;
        (fake, call)
    }

    /// Answers the opening ping, and reads the call.
    async fn greet(&mut self) {
        self.send(&[&BOTH[..], &NULL].concat()).await;
        self.read().await;
    }

    async fn read(&mut self) {
        let mut head = Vec::new();
        while self.transport == Http1 && !head.ends_with(b"\r\n\r\n") {
            head.push(self.pipe.read_u8().await.unwrap());
        }
        self.id = read_message(self.transport, &mut self.pipe).await.unwrap().0;
    }

    /// Begins a reply of `length` framed bytes.
    async fn begin(&mut self, length: usize, start: &[u8]) {
        let head = format!("HTTP/1.1 200 OK\r\ncontent-length: {length}\r\n\r\n");
        let head = if self.transport == Http1 { head.as_bytes() } else { &[] };
        // A client that refuses a message need not read all of it.
        _ = self.pipe.write_all(head).await;
        _ = self.pipe.write_all(start).await;
    }

    async fn send(&mut self, message: &[u8]) {
        let framed = frame(self.transport, self.id, message);
        self.begin(framed.len(), &framed).await;
    }

    /// What a reply to a call starts with.
    fn handshake(&self) -> &'static [u8] {
        if self.transport == Http1 { &BOTH } else { &[] }
    }
}

/// A handshake response with the server's protocol, followed by a ping's reply.
fn introduction(outcome: i32, text: &str) -> Vec<u8> {
    let hash = Some(*ProtocolHash::of(text.as_bytes()).as_bytes());
    [outcome.encode(), Some(text).encode(), hash.encode(), vec![0], NULL.to_vec()].concat()
}

const CLIENT: i32 = 1;
const NONE: i32 = 2;

/// What a call makes of a reply that begins so, and how long it takes.
async fn outcome_of(network: &Network, start: impl Fn(u32) -> Vec<u8>) -> (CallError, Duration) {
    let (mut fake, call) = Fake::accept(network, network.lazy_client().clear()).await;
    fake.greet().await;
    fake.begin(1 << 40, &start(fake.id)).await;
    let (outcome, took) = call.await.unwrap();
    (outcome.unwrap_err(), took)
}

#[test]
fn a_huge_claimed_length_or_buffer_count() {
    within(MIB, FRAMINGS, async |network| {
        let (error, took) = outcome_of(&network, |id| header(network.transport, id, 64 * MIB + 1)).await;
        assert_says(error, "cannot be read: a message exceeds max_message_size (67108864 bytes)");
        assert_eq!(took, Duration::ZERO);
        let (error, took) = outcome_of(&network, |id| header(network.transport, id, 64 * MIB)).await;
        assert!(matches!(error, CallError::OutcomeUnknown(_)) && took == seconds(30), "{error}");
        if network.transport == Netty {
            let (error, _) = outcome_of(&network, |id| [id, u32::MAX].map(u32::to_be_bytes).concat()).await;
            assert_says(error, "4294967295 buffers");
        }
    });
}

#[test]
fn endless_empty_buffers() {
    within(2 * MIB, FRAMINGS, async |network| {
        let (error, took) = outcome_of(&network, |id| {
            let start = if network.transport == Netty { [id, 1 << 20].map(u32::to_be_bytes).concat() } else { vec![] };
            [start, vec![0; 280 * KIB]].concat()
        })
        .await;
        assert!(!error.is_unsent() && took.is_zero(), "{error} after {took:?}");
    });
}

#[test]
fn a_flood_of_replies_to_nobody_holds_up_no_deadline() {
    within(MIB, &[Netty], async |network| {
        let (mut fake, call) = Fake::accept(&network, network.lazy_client().clear().timeout(millis(20))).await;
        fake.greet().await;
        let flood = frame(Netty, 40_000, &[0; 100]).repeat(100);
        // The pipe is never empty, so the clock has to be pushed.
        for _ in 0..100 {
            fake.pipe.write_all(&flood).await.unwrap();
            tokio::time::advance(millis(1)).await;
            if call.is_finished() {
                return assert_unknown(call.await.unwrap().0, "deadline passed");
            }
        }
        panic!("the call outlived its deadline");
    });
}

#[test]
fn a_reply_that_nobody_waits_for_ends_an_ordered_connection() {
    on(&[Socket], async |network| {
        let client = network.lazy_client();
        let (mut fake, call) = Fake::accept(&network, client.nap(1)).await;
        fake.greet().await;
        fake.begin(0, &frame(Socket, 0, &[0, 0, 2]).repeat(2)).await;
        assert_eq!(call.await.unwrap().0.unwrap(), 1);
        assert_unsent(client.nap(2).await, "no connection");
    });
}

#[test]
fn data_and_schemas_that_are_made_to_be_costly() {
    for (number, case) in costly::cases().into_iter().enumerate() {
        within(64 * MIB, &[FRAMINGS[number % 3]], async |network| {
            let protocol = Protocol::parse(&costly::protocol(&case.reader)).unwrap();
            let channel = Channel::lazy(network.endpoint().max_message_size(8 * MIB), &protocol).unwrap();
            let call = Client::new(&protocol, channel).call("take", Record::new());
            let (mut fake, call) = Fake::accept(&network, call).await;
            fake.send(&introduction(CLIENT, &costly::protocol(&case.writer))).await;
            let is_text_refused = case.refusal == "max_depth (128)";
            if !is_text_refused {
                fake.read().await;
                fake.send(&[fake.handshake(), &NULL, &case.datum].concat()).await;
            }
            let (outcome, _): (Result<Value, CallError<DynamicError>>, _) = call.await.unwrap();
            let error = outcome.unwrap_err();
            assert!(is_text_refused || matches!(error, CallError::UnreadableReply(_)), "{error}");
            assert!(is_text_refused || error.to_string().contains(case.refusal), "{error}");
            assert_eq!(error.is_unsent(), is_text_refused);
        });
    }
}

#[test]
fn a_servers_protocol_may_have_4_mib() {
    let padded = |size: usize| numbered_protocol(0) + &" ".repeat(size - numbered_protocol(0).len());
    on(&[Netty], async |network| {
        for size in [4 * MIB, 4 * MIB + 1] {
            let (mut fake, connecting) = Fake::accept(&network, v2::ShelfClient::connect(network.endpoint())).await;
            let text = Some(&*padded(size)).encode();
            fake.send(&[&CLIENT.encode()[..], &text, &Some([1_u8; 16]).encode(), &[0], &NULL].concat()).await;
            match connecting.await.unwrap().0 {
                Ok(_) => assert_eq!(size, 4 * MIB),
                Err(error) => assert_says(error, "4194305 bytes exceeds max_protocol_size (4194304 bytes)"),
            }
        }
    });
}

#[test]
fn a_new_protocol_in_every_reply() {
    within(MIB, &[Http1], async |network| {
        let client = network.lazy_client();
        let calls = async move {
            for _ in 0..1000 {
                client.clear().await.unwrap();
            }
        };
        let (mut fake, calls) = Fake::accept(&network, calls).await;
        fake.greet().await;
        for number in 0..1000 {
            if number > 0 {
                fake.read().await;
            }
            fake.send(&introduction(CLIENT, &(numbered_protocol(number) + &" ".repeat(2 * KIB)))).await;
        }
        calls.await.unwrap();
    });
}

#[test]
fn a_second_none_is_final() {
    on(FRAMINGS, async |network| {
        let (mut fake, connecting) = Fake::accept(&network, v2::ShelfClient::connect(network.endpoint())).await;
        fake.send(&introduction(NONE, &numbered_protocol(1))).await;
        fake.read().await;
        fake.send(&introduction(NONE, &numbered_protocol(2))).await;
        assert_says(connecting.await.unwrap().0.unwrap_err(), "refuses this client's protocol");
    });
}

#[test]
fn a_byte_a_second() {
    within(MIB, FRAMINGS, async |network| {
        let (mut fake, call) = Fake::accept(&network, network.lazy_client().clear().timeout(HOUR)).await;
        fake.greet().await;
        fake.begin(1000, &header(network.transport, fake.id, 900)).await;
        while fake.pipe.write_u8(0).await.is_ok() {
            sleep(seconds(1)).await;
        }
        let (outcome, took) = call.await.unwrap();
        assert_unknown(outcome, "slower than min_rate (16384 bytes a second after 30s)");
        assert!((seconds(30)..seconds(32)).contains(&took), "{took:?}");
    });
}

#[test]
fn a_server_that_never_reads_ends_every_call_at_its_deadline() {
    within(2 * MIB, &[Netty, Socket], async |network| {
        let client = network.lazy_client();
        let (mut fake, first) = Fake::accept(&network, client.clear()).await;
        fake.greet().await;
        let payload = zeros(MIB);
        let (outcomes, took) = timed(join_all((0..200).map(|_| client.echo(&payload)))).await;
        assert_eq!(took, seconds(30));
        assert_eq!(outcomes.iter().filter(|outcome| outcome.as_ref().unwrap_err().is_unsent()).count(), 199);
        assert_unknown(first.await.unwrap().0, "deadline passed");
    });
}

#[test]
fn a_small_reply_that_inflates_to_a_huge_one() {
    within(8 * MIB, STREAMS, async |network| {
        let mut door = network.listen();
        let connecting = v2::ShelfClient::connect(network.endpoint().deflate().max_message_size(MIB));
        let attack = async {
            let mut pipe = door.accept().await.unwrap().0;
            _ = pipe.write_all(&deflate_bomb(network.transport)).await;
            pipe
        };
        let (refusal, _pipe) = tokio::join!(connecting, attack);
        assert_says(refusal.unwrap_err().to_string(), "max_message_size (1048576 bytes)");
    });
}
