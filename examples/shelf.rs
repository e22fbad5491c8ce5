//! Serves a small test service in every dialect, with deflate, until it is interrupted.
//!
//!     cargo run --example shelf -- 127.0.0.1:0

use std::time::Duration;

use avro_core::Bytes;
use avro_ipc::{Context, Dialect, Fault, Server};

avro_core::include_generated!("shelf");
use test::wire::{Item, Locked, Missing, Shelf, ShelfGetError, ShelfServer};

struct Store;

impl Shelf for Store {
    async fn add(&self, _: &Context, a: i32, b: i32, c: i32) -> Result<i32, Fault> {
        Ok(a.wrapping_add(b).wrapping_add(c))
    }

    async fn get(&self, _: &Context, key: String) -> Result<Item, Fault<ShelfGetError>> {
        match key.as_str() {
            "nope" => Err(Missing { key }.into()),
            "locked" => Err(Locked { owner: 7 }.into()),
            // An undeclared error: its text goes to the log, and the caller gets a fixed one.
            "boom" => Err("the shelf collapsed".into()),
            _ => Ok(Item { name: key, qty: 3, note: String::new() }),
        }
    }

    async fn echo(&self, _: &Context, data: Bytes) -> Result<Bytes, Fault> {
        Ok(data)
    }

    async fn nap(&self, _: &Context, ms: i32) -> Result<i32, Fault> {
        tokio::time::sleep(Duration::from_millis(ms.try_into().unwrap_or(0))).await;
        Ok(ms)
    }

    async fn clear(&self, _: &Context) -> Result<(), Fault> {
        Ok(())
    }

    async fn log(&self, _: &Context, line: String) -> Result<(), Fault> {
        tracing::debug!(?line);
        Ok(())
    }
}

#[tokio::main]
async fn main() -> std::io::Result<()> {
    // Unexpected errors are always logged. Set AVRO_LOG=debug to see one-way messages and connections too.
    let level = std::env::var("AVRO_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(tracing::Level::WARN);
    tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr).init();

    let address = std::env::args().nth(1).unwrap_or_else(|| "127.0.0.1:0".into());
    let server = Server::new(ShelfServer::new(Store)).dialects(Dialect::ALL).deflate().bind(address).await?;
    println!("listening on {}", server.local_addr()?);
    server.serve_until(tokio::signal::ctrl_c()).await;
    Ok(())
}
