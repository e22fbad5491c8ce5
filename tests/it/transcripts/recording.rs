use std::path::Path;

use avro_core::binary::Reader;
use avro_ipc::Protocol;
use serde::Deserialize;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

#[derive(Deserialize)]
pub(super) struct Recording {
    pub(super) dialect: String,
    pub(super) client_protocol: Option<String>,
    server_protocol: String,
    pub(super) server_knew_client: bool,
    pub(super) calls: Vec<String>,
    pub(super) connections: Vec<Vec<Entry>>,
}

#[derive(Deserialize)]
pub(super) struct Entry {
    from: String,
    hex: Option<String>,
    head: Option<String>,
    body_hex: Option<String>,
    inflated_hex: Option<String>,
    #[serde(default)]
    note: String,
}

impl Recording {
    pub(super) fn load(name: &str) -> Self {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("data/vectors/{name}.json"));
        serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
    }

    /// The server's protocol as it sent it, which is its own rewriting of its file.
    pub(super) async fn server_protocol(&self) -> Protocol {
        let first = self.connections[0].iter().find(|entry| !entry.is_from_client() && !entry.is_sasl()).unwrap();
        let message = first.message(&self.dialect).await.joined();
        let sent = (message[0] != 0).then(|| Greeting::read(&message).0.text).flatten();
        Protocol::parse_peer(sent.as_ref().unwrap_or(&self.server_protocol)).unwrap()
    }
}

impl Entry {
    pub(super) fn is_from_client(&self) -> bool {
        self.from == "client"
    }

    pub(super) fn is_sasl(&self) -> bool {
        self.note.starts_with("SASL")
    }

    /// Exactly as they went.
    pub(super) fn bytes(&self) -> Vec<u8> {
        match (&self.hex, &self.head, &self.body_hex) {
            (Some(all), ..) => hex::decode(all).unwrap(),
            (None, Some(head), Some(body)) => [head.as_bytes(), &hex::decode(body).unwrap()].concat(),
            _ => panic!("an entry has no bytes"),
        }
    }

    pub(super) fn inflated(&self) -> Vec<u8> {
        self.inflated_hex.as_ref().map_or_else(|| self.bytes(), |inflated| hex::decode(inflated).unwrap())
    }

    pub(super) async fn message(&self, dialect: &str) -> Message {
        match &self.body_hex {
            Some(body) => Message::read("socket", &mut &hex::decode(body).unwrap()[..]).await,
            None if dialect == "yaq" => Message::read("socket", &mut &[self.bytes(), vec![0; 4]].concat()[..]).await,
            None => Message::read(dialect, &mut &self.inflated()[..]).await,
        }
        .unwrap()
    }
}

#[derive(Clone, Debug)]
pub(super) struct Message {
    pub(super) id: u32,
    pub(super) buffers: Vec<Vec<u8>>,
}

impl Message {
    pub(super) async fn read(dialect: &str, stream: &mut (impl AsyncBufRead + Unpin)) -> Option<Self> {
        if dialect == "http" {
            let mut line = String::new();
            while !line.ends_with("\r\n\r\n") && stream.read_line(&mut line).await.ok()? > 0 {}
            assert!(line.is_empty() || line.to_lowercase().contains("content-type: avro/binary"), "{line}");
        }
        let has_ids = dialect.starts_with("netty");
        let (id, count) =
            if has_ids { (stream.read_u32().await.ok()?, stream.read_u32().await.ok()?) } else { (0, u32::MAX) };
        let mut buffers = Vec::new();
        for _ in 0..count {
            let mut buffer = vec![0; stream.read_u32().await.ok()? as usize];
            if buffer.is_empty() && !has_ids {
                break;
            }
            stream.read_exact(&mut buffer).await.ok()?;
            buffers.push(buffer);
        }
        Some(Self { id, buffers })
    }

    pub(super) fn framed(&self, dialect: &str) -> Vec<u8> {
        let number = |number: usize| (number as u32).to_be_bytes().to_vec();
        let body: Vec<u8> =
            self.buffers.iter().flat_map(|buffer| [number(buffer.len()), buffer.clone()].concat()).collect();
        if dialect.starts_with("netty") {
            [number(self.id as usize), number(self.buffers.len()), body].concat()
        } else {
            [body, number(0)].concat()
        }
    }

    pub(super) fn joined(&self) -> Vec<u8> {
        self.buffers.concat()
    }
}

/// A handshake's response.
#[derive(Debug, PartialEq)]
pub(super) struct Greeting {
    pub(super) outcome: &'static str,
    pub(super) text: Option<String>,
    pub(super) hash: Option<[u8; 16]>,
}

impl Greeting {
    /// Returns what follows it too.
    pub(super) fn read(message: &[u8]) -> (Self, &[u8]) {
        let mut reader = Reader::new(message);
        let outcome = ["BOTH", "CLIENT", "NONE"][reader.index(3).unwrap()];
        let greeting = Self { outcome, text: reader.read().unwrap(), hash: reader.read().unwrap() };
        reader.read::<Option<Metadata>>().unwrap();
        (greeting, reader.rest())
    }
}

type Metadata = std::collections::BTreeMap<String, avro_core::Bytes>;

/// A request's name and parameters, and whether it has a handshake with the client's protocol.
pub(super) fn call_in(message: &[u8], has_handshake: bool) -> (Vec<u8>, bool) {
    let mut reader = Reader::new(message);
    let mut has_text = false;
    if has_handshake {
        reader.take(16).unwrap();
        has_text = reader.read::<Option<&str>>().unwrap().is_some();
        reader.take(16).unwrap();
        reader.read::<Option<Metadata>>().unwrap();
    }
    reader.read::<Metadata>().unwrap();
    (reader.rest().to_vec(), has_text)
}
