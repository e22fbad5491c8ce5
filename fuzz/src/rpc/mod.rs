//! A real server or a real client, and a peer that sends the input. They meet over pipes, under a paused clock.
//!
//! An input's first byte picks the side under test and the dialect, and the rest is the peer's script.

mod client;
mod server;

use std::sync::LazyLock;
use std::time::Duration;

use avro_ipc::{Dialect, Protocol};
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::time::{sleep, timeout};

use crate::parts;

/// The client's protocol is older than the server's, so that calls between the two are resolved.
static CLIENT_PROTOCOL: LazyLock<Protocol> =
    LazyLock::new(|| Protocol::parse(include_str!("../../../protocols/shelf/v1.avpr")).unwrap());
static SERVER_PROTOCOL: LazyLock<Protocol> =
    LazyLock::new(|| Protocol::parse(include_str!("../../../protocols/shelf/v2.avpr")).unwrap());

/// Under a paused clock, any pause lasts until every other task has done all that it can.
const SETTLE: Duration = Duration::from_millis(1);
const WIDE_PIPE: usize = 1 << 16;
const MAX_MESSAGE_SIZE: usize = 1 << 16;

/// The peer sends the parts as they are: from the connection's start, or after a sound login and handshake.
pub fn framing(input: &[u8]) {
    let Some((mode, parts)) = Mode::split(input) else { return };
    let mut script = Vec::new();
    if mode.is_established {
        script.extend(mode.login());
        script.push(mode.frame(1, &mode.handshake()));
    }
    script.extend(parts.into_iter().map(<[u8]>::to_vec));
    mode.run(script);
}

/// The peer sends each part as a well-framed message, so the first is read as a handshake.
pub fn handshake(input: &[u8]) {
    let Some((mode, mut messages)) = Mode::split(input) else { return };
    let handshake = mode.handshake();
    if mode.is_established {
        messages.insert(0, &handshake);
    }
    let framed = messages.iter().zip(1..).map(|(message, id)| mode.frame(id, message));
    mode.run(mode.login().into_iter().chain(framed).collect());
}

#[derive(Clone, Copy)]
struct Mode {
    tests_client: bool,
    is_established: bool,
    dialect: Dialect,
}

impl Mode {
    fn split(input: &[u8]) -> Option<(Self, Vec<&[u8]>)> {
        let (&mode, script) = input.split_first()?;
        let dialect = Dialect::ALL[usize::from(mode >> 2) % Dialect::ALL.len()];
        Some((Self { tests_client: mode & 1 != 0, is_established: mode & 2 != 0, dialect }, parts(script)))
    }

    fn run(self, script: Vec<Vec<u8>>) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        let check = async {
            if self.tests_client {
                client::check(self.dialect, script).await
            } else {
                server::check(self, &script).await
            }
        };
        runtime.block_on(async { timeout(Duration::from_secs(3600), check).await }).expect("nothing hangs");
    }

    fn login(self) -> Option<Vec<u8>> {
        let step: &[u8] = if self.tests_client { b"\x03\0\0\0\0" } else { b"\0\0\0\0\x09ANONYMOUS\0\0\0\0" };
        (self.dialect == Dialect::Sasl).then(|| step.to_vec())
    }

    /// A handshake in which both sides have the same protocol, and a ping or its reply.
    fn handshake(self) -> Vec<u8> {
        let hash = SERVER_PROTOCOL.hash();
        let request = [hash.as_bytes(), &[0][..], hash.as_bytes(), &[0]].concat();
        let ping: &[u8] = if self.dialect == Dialect::Yaq { &[] } else { &[0, 0] };
        [if self.tests_client { &[0; 4] } else { &request[..] }, ping].concat()
    }

    fn frame(self, id: u32, message: &[u8]) -> Vec<u8> {
        let buffer = [&u32::try_from(message.len()).unwrap().to_be_bytes(), message].concat();
        match self.dialect {
            Dialect::Netty => [&id.to_be_bytes()[..], &[0, 0, 0, 1], &buffer].concat(),
            // yaq's handshakes are followed by two more buffers.
            Dialect::Yaq => [&buffer[..], &[0, 0, 0, 1, 0].repeat(2), &[0; 4]].concat(),
            Dialect::Http => {
                let start = if self.tests_client { "HTTP/1.1 200 OK" } else { "POST / HTTP/1.1" };
                let head =
                    format!("{start}\r\ncontent-type: avro/binary\r\ncontent-length: {}\r\n\r\n", buffer.len() + 4);
                [head.as_bytes(), &buffer, &[0; 4]].concat()
            }
            _ => [&buffer[..], &[0; 4]].concat(),
        }
    }
}

/// Sends each part once the other side has dealt with the one before, closes, and waits for the other side to close.
async fn play(pipe: DuplexStream, script: &[Vec<u8>]) {
    let (mut input, mut output) = tokio::io::split(pipe);
    let send = async {
        for part in script {
            sleep(SETTLE).await;
            // The other side may hang up on bad input at any point.
            _ = output.write_all(part).await;
        }
        sleep(SETTLE).await;
        output.shutdown().await.unwrap();
    };
    tokio::join!(send, async { tokio::io::copy(&mut input, &mut tokio::io::sink()).await.unwrap() });
}
