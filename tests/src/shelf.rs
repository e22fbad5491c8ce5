//! The shelf test service in both versions, with a record of what its handlers did.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use avro_core::Bytes;
use avro_ipc::{CallService, Context, Fault, Peer, Server};

use crate::{v1, v2};

/// A handler for both versions. Clones share one record.
///
/// `get` raises Missing for `nope` and Locked for `locked`; `boom` fails, `panic` panics, and `meta` reports the
/// request's metadata `in` as reply metadata `out`. `log` takes as many milliseconds as its line has leading dots.
#[derive(Clone, Debug, Default)]
pub struct Store(Arc<Record>);

#[derive(Debug, Default)]
struct Record {
    calls: AtomicUsize,
    napping: AtomicUsize,
    lines: Mutex<Vec<String>>,
    last_peer: Mutex<Option<Peer>>,
}

impl Store {
    /// A server for the older version.
    pub fn v1(&self) -> Server<v1::ShelfServer<Self>> {
        Server::new(v1::ShelfServer::new(self.clone()))
    }

    /// A server for the newer version.
    pub fn v2(&self) -> Server<v2::ShelfServer<Self>> {
        Server::new(v2::ShelfServer::new(self.clone()))
    }

    /// How many handlers have started.
    pub fn calls(&self) -> usize {
        self.0.calls.load(SeqCst)
    }

    /// How many `nap` handlers have started and have neither ended nor been cancelled.
    pub fn napping(&self) -> usize {
        self.0.napping.load(SeqCst)
    }

    /// The lines of the `log` handlers that have ended.
    pub fn lines(&self) -> Vec<String> {
        self.0.lines.lock().unwrap().clone()
    }

    /// The peer of the latest call.
    pub fn last_peer(&self) -> Option<Peer> {
        self.0.last_peer.lock().unwrap().clone()
    }

    fn enter(&self, cx: &Context) {
        self.0.calls.fetch_add(1, SeqCst);
        *self.0.last_peer.lock().unwrap() = cx.peer().cloned();
    }

    fn misbehave(&self, cx: &Context, key: &str) -> std::io::Result<()> {
        self.enter(cx);
        match key {
            "boom" => return Err(std::io::Error::other("a secret reason")),
            "panic" => panic!("a secret panic"),
            "meta" => cx.set_reply_metadata("out", cx.metadata().get("in").cloned().unwrap_or_default()),
            _ => {}
        }
        Ok(())
    }
}

struct Napping<'a>(&'a AtomicUsize);

impl Drop for Napping<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

macro_rules! unchanged_messages {
    () => {
        async fn echo(&self, cx: &Context, data: Bytes) -> Result<Bytes, Fault> {
            self.enter(cx);
            Ok(data)
        }

        async fn nap(&self, cx: &Context, ms: i32) -> Result<i32, Fault> {
            self.enter(cx);
            self.0.napping.fetch_add(1, SeqCst);
            let _napping = Napping(&self.0.napping);
            tokio::time::sleep(Duration::from_millis(ms.try_into()?)).await;
            Ok(ms)
        }

        async fn clear(&self, cx: &Context) -> Result<(), Fault> {
            self.enter(cx);
            Ok(())
        }

        async fn log(&self, cx: &Context, line: String) -> Result<(), Fault> {
            self.misbehave(cx, &line)?;
            if let dots @ 1.. = line.bytes().take_while(|byte| *byte == b'.').count() {
                tokio::time::sleep(Duration::from_millis(dots as u64)).await;
            }
            self.0.lines.lock().unwrap().push(line);
            Ok(())
        }
    };
}

impl v1::Shelf for Store {
    async fn add(&self, cx: &Context, a: i32, b: i32) -> Result<i32, Fault> {
        self.enter(cx);
        Ok(a.wrapping_add(b))
    }

    async fn get(&self, cx: &Context, key: String) -> Result<v1::Item, Fault<v1::Missing>> {
        self.misbehave(cx, &key)?;
        if key == "nope" { Err(v1::Missing { key }.into()) } else { Ok(v1::Item { name: key, qty: 3 }) }
    }

    unchanged_messages!();
}

impl v2::Shelf for Store {
    async fn add(&self, cx: &Context, a: i32, b: i32, c: i32) -> Result<i32, Fault> {
        self.enter(cx);
        Ok(a.wrapping_add(b).wrapping_add(c))
    }

    async fn get(&self, cx: &Context, key: String) -> Result<v2::Item, Fault<v2::ShelfGetError>> {
        self.misbehave(cx, &key)?;
        match key.as_str() {
            "nope" => Err(v2::Missing { key }.into()),
            "locked" => Err(v2::Locked { owner: 7 }.into()),
            _ => Ok(v2::Item { name: key, qty: 3, note: String::new() }),
        }
    }

    unchanged_messages!();
}

/// Serves on a free loopback port until the test's runtime ends.
pub async fn start(server: Server<impl CallService>) -> SocketAddr {
    let listening = server.bind("127.0.0.1:0").await.unwrap();
    let address = listening.local_addr().unwrap();
    tokio::spawn(listening.serve());
    address
}

/// Waits, for at most ten seconds, for something that another task brings about.
pub async fn eventually(mut has_happened: impl FnMut() -> bool) {
    for _ in 0..2000 {
        if has_happened() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    panic!("it did not happen");
}
