//! Our server must answer a recorded client as the recorded server did.

use std::io::Write as _;
use std::net::SocketAddr;
use std::time::Duration;

use avro_core::value::Record;
use avro_core::{Bytes, Value};
use avro_ipc::{BoxError, CallService, Channel, Dialect, DynamicError, DynamicService, Protocol, Server};
use avro_tests::shelf::start;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use super::recording::{Greeting, Message, Recording};
use crate::logins::CramMd5;

fn shelf(protocol: &Protocol) -> Server<impl CallService + use<>> {
    let service = DynamicService::new(protocol, |cx, parameters: Value| async move {
        let number = |name| parameters.get(name).and_then(Value::as_i64).unwrap_or(0);
        let raise = |error: Record| Err(BoxError::from(DynamicError::from(error)));
        Ok(match (cx.message().name(), parameters.get("key").and_then(Value::as_str)) {
            ("add", _) => Value::Int((number("a") + number("b") + number("c")) as i32),
            ("get", Some("nope")) => return raise(Record::named("Missing").with("key", "nope")),
            ("get", Some("locked")) => return raise(Record::named("Locked").with("owner", 7)),
            ("get", Some("boom")) | ("fail", _) => return Err("boom".into()),
            ("get", Some(key)) => Record::new().with("name", key).with("qty", 3).into(),
            ("echo", _) => parameters["data"].clone(),
            ("nap", _) => {
                tokio::time::sleep(Duration::from_millis(number("ms") as u64)).await;
                parameters["ms"].clone()
            }
            ("id", _) => Value::decode(cx.message().response(), b"\x04\x08name\x02\x0ashelf\x0cserial\0\0")?,
            ("grid", _) => {
                let data = Bytes::from_static(&[1, 0, 2, 0, 3, 0, 4, 0]);
                Record::new()
                    .with("shape", vec![2, 2])
                    .with("typestr", "<i2")
                    .with("data", data)
                    .with("version", 3)
                    .into()
            }
            _ => Value::Null,
        })
    });
    Server::new(service).dialects(Dialect::ALL).deflate()
}

async fn serve(name: &str, recording: &Recording) -> SocketAddr {
    let server = shelf(&recording.server_protocol().await);
    if name.contains("cram-md5") {
        let challenge = recording.connections[0][1].bytes()[5..].to_vec();
        return start(server.login(CramMd5 { challenge, password: "example" })).await;
    }
    let address = start(server).await;
    if recording.server_knew_client {
        let known = Protocol::parse_peer(recording.client_protocol.as_ref().unwrap()).unwrap();
        Channel::connect(format!("tcp://{address}"), &known).await.unwrap();
    }
    address
}

/// Leaves out what may differ: a system error's words, and whether a ping's reply is empty.
fn gist(reply: &[u8]) -> &[u8] {
    match reply {
        [] => &[0, 0],
        [0, 1, 0, ..] => &reply[..3],
        _ => reply,
    }
}

/// Plays the client's side, and returns each recorded reply beside ours.
async fn play(name: &str) -> Vec<(Vec<u8>, Vec<u8>, bool)> {
    let recording = Recording::load(name);
    let (address, dialect) = (serve(name, &recording).await, recording.dialect.as_str());
    let mut pairs = Vec::new();
    for entries in &recording.connections {
        let mut stream = BufReader::new(TcpStream::connect(address).await.unwrap());
        let (mut is_established, mut inflater) = (false, flate2::write::ZlibDecoder::new(Vec::new()));
        for entry in entries {
            if entry.is_from_client() {
                stream.write_all(&entry.bytes()).await.unwrap();
                continue;
            }
            if entry.is_sasl() {
                let mut ours = vec![0; entry.bytes().len()];
                stream.read_exact(&mut ours).await.unwrap();
                assert_eq!(ours, entry.bytes(), "{name}");
                continue;
            }
            let ours = if dialect == "netty-deflate" {
                loop {
                    if let Some(message) = Message::read(dialect, &mut &inflater.get_ref()[..]).await {
                        inflater.get_mut().clear();
                        break message;
                    }
                    inflater.write_all(&[stream.read_u8().await.unwrap()]).and_then(|()| inflater.flush()).unwrap();
                }
            } else {
                Message::read(dialect, &mut stream).await.unwrap()
            };
            let theirs = entry.message(dialect).await;
            assert_eq!(ours.id, theirs.id, "{name}");
            if dialect == "yaq" {
                assert_eq!(ours.buffers.len(), theirs.buffers.len(), "yaqc needs one value a buffer");
            }
            pairs.push((ours.joined(), theirs.joined(), !is_established));
            is_established = dialect != "http" && (is_established || ours.joined()[0] != 4);
        }
    }
    pairs
}

#[tokio::test]
async fn replies_match_the_recorded_servers() {
    for name in [
        "http-avsc-java",
        "http-java-avsc",
        "http-java-java",
        "http-python-java",
        "netty-avsc-avsc-scoped",
        "netty-avsc-java",
        "netty-avsc-java-refused",
        "netty-deflate-java-java",
        "netty-java-avsc",
        "netty-java-java-client-match",
        "netty-java-java-evolved",
        "netty-java-java-oneway-first",
        "netty-java-java-ping",
        "netty-java-java-same",
        "sasl-java-java-anonymous",
        "sasl-java-java-cram-md5",
        "sasl-raw-java-piggyback",
        "socket-java-java",
        "yaq-yaqc-yaqd",
    ] {
        let pairs = tokio::time::timeout(Duration::from_secs(30), play(name)).await.expect(name);
        assert!(!pairs.is_empty(), "{name}");
        for (ours, theirs, has_handshake) in pairs {
            if !has_handshake {
                assert_eq!(gist(&ours), gist(&theirs), "{name}");
                continue;
            }
            let ((our_greeting, ours), (their_greeting, theirs)) = (Greeting::read(&ours), Greeting::read(&theirs));
            assert_eq!(our_greeting, their_greeting, "{name}");
            if our_greeting.outcome != "NONE" {
                assert_eq!(gist(ours), gist(theirs), "{name}");
            }
        }
    }
}

/// Python's server turns a declared error into text, which is nothing to imitate.
#[tokio::test]
async fn a_declared_error_stays_declared_where_python_loses_it() {
    let replies: Vec<_> =
        play("http-java-python").await.iter().map(|(ours, ..)| Greeting::read(ours).1.to_vec()).collect();
    assert_eq!(replies, [&b""[..], b"\0\0\x0a", b"\0\x01\x02\x08nope", b"\0\0"]);
}

/// avsc says NONE twice to a client whose one-way flags differ from its own.
#[tokio::test]
async fn a_client_that_avsc_refuses_is_served() {
    let pairs = play("netty-java-avsc-refused").await;
    let (greeting, reply) = Greeting::read(&pairs[1].0);
    assert_eq!((greeting.outcome, reply), ("BOTH", &b"\0\0\x08"[..]));
}

/// Java's server answers a one-way message that is two-way on its own side, which makes Java's client hang up.
#[tokio::test]
async fn the_clients_protocol_decides_which_messages_get_a_reply() {
    let recording = Recording::load("netty-java-java-oneway-mismatch");
    let mut stream = BufReader::new(TcpStream::connect(serve("", &recording).await).await.unwrap());
    let clear = &recording.connections[1][2];
    for entry in recording.connections[0].iter().filter(|entry| entry.is_from_client()).chain([clear]) {
        stream.write_all(&entry.bytes()).await.unwrap();
    }
    stream.shutdown().await.unwrap();
    let mut answered = Vec::new();
    while let Some(reply) = Message::read("netty", &mut stream).await {
        answered.push(reply.id);
    }
    assert_eq!(answered, [1, 2, 5]);
}

#[tokio::test]
async fn odd_requests_get_errors_and_leave_the_connection_usable() {
    let recording = Recording::load("netty-raw-java-errors");
    let address = serve("", &recording).await;
    let requests: Vec<_> = recording.connections[0].iter().filter(|entry| entry.is_from_client()).collect();

    // Unlike Java, we keep the handshake in the reply to an unusable protocol.
    let mut stream = BufReader::new(TcpStream::connect(address).await.unwrap());
    stream.write_all(&requests[0].bytes()).await.unwrap();
    let reply = Message::read("netty", &mut stream).await.unwrap().joined();
    assert_eq!(gist(Greeting::read(&reply).1), [0, 1, 0]);

    // And the one-way message with its parameter missing gets no reply.
    let mut stream = BufReader::new(TcpStream::connect(address).await.unwrap());
    for request in &requests[1..] {
        stream.write_all(&request.bytes()).await.unwrap();
    }
    let unknown = Message::read("netty", &mut stream).await.unwrap();
    assert_eq!((unknown.id, gist(Greeting::read(&unknown.joined()).1)), (2, &[0, 1, 0][..]));
    let sum = Message::read("netty", &mut stream).await.unwrap();
    assert_eq!((sum.id, sum.joined()), (4, vec![0, 0, 10]));
}
