//! Our client must send the calls that a recorded client sent, and understand what the recorded server answered.
//!
//! It opens with a ping where the recorded clients attach the handshake to a call. So the stand-in server answers that
//! with the recorded handshakes, and each call with the reply to the recorded call of the same bytes.

use std::collections::{HashMap, VecDeque};
use std::io::Write as _;
use std::sync::{Arc, Mutex};

use avro_core::value::Record;
use avro_core::{Bytes, Value};
use avro_ipc::{CallError, Client, ConnectError, Endpoint, Protocol};
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

use super::recording::{Greeting, Message, Recording, call_in};
use crate::logins::CramMd5;

#[derive(Default)]
struct Script {
    /// The server's SASL messages.
    login: Vec<Vec<u8>>,
    /// The replies that answer a handshake, up to the one that accepts it.
    handshakes: VecDeque<Message>,
    /// By call: the reply as it was recorded, or `None` if there was none.
    replies: HashMap<Vec<u8>, Option<Message>>,
}

impl Script {
    async fn new(recording: &Recording) -> Self {
        let (mut script, dialect) = (Self::default(), recording.dialect.as_str());
        let mut is_greeted = false;
        for entries in &recording.connections {
            let (mut is_established, mut calls) = (false, HashMap::new());
            for entry in entries.iter().filter(|entry| entry.is_sasl() || entry.inflated().len() > 4) {
                if entry.is_sasl() {
                    script.login.extend((!entry.is_from_client()).then(|| entry.bytes()));
                    continue;
                }
                let mut message = entry.message(dialect).await;
                if entry.is_from_client() {
                    let (call, _) = call_in(&message.joined(), !is_established);
                    script.replies.entry(call.clone()).or_default();
                    calls.insert(message.id, call);
                    continue;
                }
                if !is_established {
                    let joined = message.joined();
                    let (greeting, rest) = Greeting::read(&joined);
                    let is_accepted = greeting.outcome != "NONE";
                    let alone = Message { id: 0, buffers: vec![joined[..joined.len() - rest.len()].to_vec()] };
                    if !is_greeted {
                        script.handshakes.push_back(if is_accepted { alone } else { message.clone() });
                    }
                    is_greeted |= is_accepted;
                    is_established = is_accepted && dialect != "http";
                    if is_established {
                        message.buffers = vec![rest.to_vec()];
                    }
                }
                script.replies.insert(calls[&message.id].clone(), Some(message));
            }
        }
        script
    }
}

async fn stand_in(dialect: String, script: Arc<Mutex<Script>>, stream: DuplexStream) -> Option<()> {
    let mut stream = BufReader::new(stream);
    let login = script.lock().unwrap().login.clone();
    for (step, answer) in login.iter().enumerate() {
        assert_eq!(stream.read_u8().await.ok()?, step as u8);
        for _ in step..2 {
            let length = stream.read_u32().await.ok()?;
            stream.read_exact(&mut vec![0; length as usize]).await.ok()?;
        }
        stream.write_all(answer).await.ok()?;
    }
    let mut inflater = flate2::write::ZlibDecoder::new(Vec::new());
    let mut deflater = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    loop {
        let request = if dialect == "netty-deflate" {
            let Some(request) = Message::read(&dialect, &mut &inflater.get_ref()[..]).await else {
                inflater.write_all(&[stream.read_u8().await.ok()?]).and_then(|()| inflater.flush()).unwrap();
                continue;
            };
            inflater.get_mut().clear();
            request
        } else {
            Message::read(&dialect, &mut stream).await?
        };
        let reply = {
            let script = &mut *script.lock().unwrap();
            let (call, has_text) = call_in(&request.joined(), dialect == "http" || !script.handshakes.is_empty());
            match script.handshakes.pop_front() {
                Some(handshake) => {
                    let is_first = script.replies.insert(vec![], None).is_none();
                    assert_eq!((call, has_text), (vec![0], !is_first), "a ping, with text only after NONE");
                    Some(handshake)
                }
                None => script.replies.get(&call).unwrap_or_else(|| panic!("no recorded call is {call:02x?}")).clone(),
            }
        };
        let Some(reply) = reply else { continue };
        let mut bytes = Message { id: request.id, ..reply }.framed(&dialect);
        if dialect == "http" {
            bytes =
                [format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n", bytes.len()).into_bytes(), bytes].concat();
        } else if dialect == "netty-deflate" {
            deflater.write_all(&bytes).and_then(|()| deflater.flush()).unwrap();
            bytes = std::mem::take(deflater.get_mut());
        }
        stream.write_all(&bytes).await.ok()?;
    }
}

async fn connect(recording: &Recording, script: Script, login: Option<CramMd5>) -> Result<Client, ConnectError> {
    let (dialect, script) = (recording.dialect.clone(), Arc::new(Mutex::new(script)));
    let mut endpoint = match dialect.as_str() {
        "netty" => Endpoint::new("tcp://recorded:1")?,
        "netty-deflate" => Endpoint::new("tcp://recorded:1")?.deflate(),
        "sasl" => Endpoint::new("avro://recorded:1")?,
        scheme => Endpoint::new(&format!("{scheme}://recorded:1"))?,
    };
    if let Some(login) = login {
        endpoint = endpoint.login(login);
    }
    let endpoint = endpoint.connector(move || {
        let (ours, theirs) = tokio::io::duplex(1 << 16);
        tokio::spawn(stand_in(dialect.clone(), script.clone(), theirs));
        async { Ok(ours) }
    });
    let protocol = match &recording.client_protocol {
        Some(text) => Protocol::parse_peer(text).unwrap(),
        None => recording.server_protocol().await,
    };
    Client::connect(endpoint, &protocol).await
}

/// Makes one of a recording's calls, such as `add:2:3`, and sums up how it went.
async fn make(client: &Client, call: &str) -> String {
    let (name, arguments) = call.trim_end_matches('&').split_once(':').unwrap_or((call, ""));
    let parameters = client.protocol().message(name).unwrap().parameters().iter().zip(arguments.split(':'));
    let record = parameters.fold(Record::new(), |record, (parameter, text)| match text.parse::<i32>() {
        Ok(size) if name == "echo" => record.with(&parameter.name, Bytes::from(vec![b'x'; size as usize])),
        Ok(number) => record.with(&parameter.name, number),
        Err(_) => record.with(&parameter.name, text),
    });
    match client.call(name, record).await {
        Ok(Value::Null) => "null".into(),
        Ok(Value::Int(number)) => number.to_string(),
        Ok(Value::Bytes(bytes)) => format!("{}B", bytes.len()),
        Ok(record) => record.get("name").or(record.get("typestr")).and_then(Value::as_str).unwrap().into(),
        Err(CallError::Declared(error)) => format!("Missing({})", error.0["key"].as_str().unwrap()),
        Err(CallError::System(_)) => "system".into(),
        Err(CallError::UnreadableReply(_)) => "unreadable".into(),
        Err(CallError::NotSent(_)) => "unsent".into(),
        Err(other) => other.to_string(),
    }
}

#[tokio::test]
async fn outcomes_match_the_recorded_clients() {
    for (name, expected) in [
        ("http-avsc-java", "5 Missing(nope) null"),
        ("http-java-avsc", "5 Missing(nope) null"),
        ("http-java-java", "5 pen Missing(nope) system null null 3B"),
        ("http-java-python", "5 system null"),
        ("http-python-java", "105 Missing(nope) null"),
        ("netty-avsc-avsc-scoped", "5 null 200 2"),
        ("netty-avsc-java", "5 pen Missing(nope) system null null 3B"),
        ("netty-deflate-java-java", "5 pen"),
        ("netty-java-avsc", "5 pen Missing(nope) system null null 3B"),
        ("netty-java-java-client-match", "105 102"),
        ("netty-java-java-evolved", "105 pen Missing(nope) unreadable"),
        ("netty-java-java-oneway-mismatch", "2 unsent 4 system"),
        ("netty-java-java-ping", "5"),
        ("netty-java-java-same", "5 pen Missing(nope) system null null 3B 300 2"),
        ("sasl-java-java-anonymous", "105 pen Missing(nope) system null null 3B"),
        ("socket-java-java", "5 pen Missing(nope) system null null 3B"),
        ("yaq-yaqc-yaqd", "5 null system <i2"),
    ] {
        let recording = Recording::load(name);
        let client = connect(&recording, Script::new(&recording).await, None).await.expect(name);
        let mut outcomes = Vec::new();
        for call in recording.calls.iter().filter(|call| !call.starts_with("wait") && *call != "ping") {
            outcomes.push(make(&client, call).await);
        }
        assert_eq!(outcomes.join(" "), expected, "{name}");
    }
}

/// Java's client sends its answer as COMPLETE. Ours sends CONTINUE, to which Java's server says COMPLETE.
#[tokio::test]
async fn a_recorded_challenge_is_answered() {
    let recording = Recording::load("sasl-java-java-cram-md5");
    let mut script = Script::new(&recording).await;
    script.login.push(vec![3, 0, 0, 0, 0]);
    let client =
        connect(&recording, script, Some(CramMd5 { challenge: Vec::new(), password: "example" })).await.unwrap();
    assert_eq!(make(&client, "add:2:3").await, "5");
}

#[tokio::test]
async fn a_second_none_is_final_and_its_reason_is_reported() {
    let recording = Recording::load("netty-java-avsc-refused");
    let error = connect(&recording, Script::new(&recording).await, None).await.unwrap_err();
    assert!(error.to_string().ends_with("refuses this client's protocol: invalid handshake request"), "{error}");
}

#[tokio::test]
async fn javas_bare_system_error_is_not_taken_for_a_handshake() {
    let recording = Recording::load("netty-raw-java-errors");
    let script =
        Script { handshakes: [recording.connections[0][1].message("netty").await].into(), ..Script::default() };
    let error = connect(&recording, script, None).await.unwrap_err();
    assert!(error.to_string().contains("org.apache.avro.SchemaParseException"), "{error}");
}
