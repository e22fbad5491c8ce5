//! A real server with a bad client.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use avro_core::Value;
use avro_core::value::Record;
use avro_ipc::{Context, Dialect, DynamicError, DynamicService, Listener, Server};
use tokio::io::DuplexStream;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::{MAX_MESSAGE_SIZE, Mode, SERVER_PROTOCOL, WIDE_PIPE, client, play};
use crate::limits;

/// The server must close the connection, serve the next client, and shut down at once. How the bytes are split must not
/// change what they mean.
pub(super) async fn check(mode: Mode, script: &[Vec<u8>]) {
    // A sound yaq handshake looks like the socket dialect's.
    let is_ambiguous = mode.is_established && mode.dialect == Dialect::Yaq;
    let dialects = if is_ambiguous { &[Dialect::Yaq, Dialect::Netty] } else { Dialect::ALL };
    let (whole, split) = (calls_run(dialects, script, WIDE_PIPE).await, calls_run(dialects, script, 7).await);
    // After bad input either may stop sooner: a cut cancels the calls that were read with it, and an HTTP request that
    // is refused before its body has come ends the connection.
    let (fewer, more) = if whole.len() < split.len() { (whole, split) } else { (split, whole) };
    assert!(fewer.iter().all(|call| more.contains(call)), "{fewer:?} is not among {more:?}");
}

async fn calls_run(dialects: &[Dialect], script: &[Vec<u8>], width: usize) -> Vec<(String, Value)> {
    let server = Running::start(dialects);
    play(server.door.open(width), script).await;
    let (door, calls) = (server.door.clone(), server.calls.clone());
    client::check_sound_call(&client::client(Dialect::Netty, move || door.open(WIDE_PIPE))).await;
    server.stop().await;
    std::mem::take(&mut calls.lock().unwrap())
}

/// A server for the newer shelf protocol.
pub(super) struct Running {
    pub(super) door: Door,
    calls: Arc<Mutex<Vec<(String, Value)>>>,
    stop: oneshot::Sender<()>,
    task: JoinHandle<()>,
}

impl Running {
    pub(super) fn start(dialects: &[Dialect]) -> Self {
        let calls = Arc::new(Mutex::new(Vec::new()));
        let record = calls.clone();
        let service = DynamicService::new(&SERVER_PROTOCOL, move |cx: Arc<Context>, parameters: Value| {
            let name = cx.message().name();
            record.lock().unwrap().push((name.to_owned(), parameters.clone()));
            std::future::ready(match name {
                "add" => Ok(parameters["c"].clone()),
                "nap" => Ok(parameters["ms"].clone()),
                "echo" => Ok(parameters["data"].clone()),
                "get" => Err(DynamicError::from(Record::named("test.wire.Missing").with("key", "")).into()),
                _ => Ok(Value::Null),
            })
        });
        let server = Server::new(service).dialects(dialects).deflate().limits(limits());
        let (door, pipes) = mpsc::unbounded_channel();
        let (stop, stopped) = oneshot::channel();
        let task = tokio::spawn(server.max_message_size(MAX_MESSAGE_SIZE).listen(Pipes(pipes)).serve_until(stopped));
        Self { door: Door(door), calls, stop, task }
    }

    pub(super) async fn stop(self) {
        self.stop.send(()).unwrap();
        timeout(Duration::from_secs(10), self.task).await.expect("there is nothing to drain").unwrap();
    }
}

#[derive(Clone)]
pub(super) struct Door(mpsc::UnboundedSender<DuplexStream>);

impl Door {
    /// A connection that carries at most `width` bytes at a time.
    pub(super) fn open(&self, width: usize) -> DuplexStream {
        let (near, far) = tokio::io::duplex(width);
        self.0.send(far).unwrap();
        near
    }
}

struct Pipes(mpsc::UnboundedReceiver<DuplexStream>);

impl Listener for Pipes {
    type Stream = DuplexStream;

    async fn accept(&mut self) -> io::Result<(DuplexStream, Option<SocketAddr>)> {
        Ok((self.0.recv().await.ok_or(io::ErrorKind::BrokenPipe)?, None))
    }
}
