//! This workspace as a peer, under the command loop that `driver/peer.py` describes.

mod client;
mod formats;
mod server;
mod setup;
mod shelf;

use std::collections::HashMap;

use avro_ipc::BoxError;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::client::Caller;
use crate::server::Received;
use crate::setup::Setup;

type Result<T, E = BoxError> = std::result::Result<T, E>;

#[derive(Deserialize)]
#[serde(tag = "command", rename_all = "lowercase")]
enum Command {
    Serve(Setup),
    Received { port: u16 },
    Connect(Setup),
    Call { client: usize, message: String, parameters: Json },
    Naps { client: usize, ms: Vec<i32> },
    Ping { client: usize },
    Sample { seed: u64 },
    Write(formats::Write),
    Read(formats::Exchange),
    Resolve(formats::Resolve),
}

#[derive(Default)]
struct Peer {
    servers: HashMap<u16, Received>,
    clients: Vec<Caller>,
}

impl Peer {
    async fn obey(&mut self, line: &str) -> Result<Json> {
        Ok(match serde_json::from_str(line)? {
            Command::Serve(setup) => {
                let (port, received) = server::start(&setup).await?;
                self.servers.insert(port, received);
                json!(port)
            }
            Command::Received { port } => self.servers[&port].all(),
            Command::Connect(setup) => {
                self.clients.push(Caller::connect(&setup).await?);
                json!(self.clients.len() - 1)
            }
            Command::Call { client, message, parameters } => self.clients[client].call(&message, &parameters).await?,
            Command::Naps { client, ms } => self.clients[client].naps(&ms).await?,
            Command::Ping { client } => json!(self.clients[client].ping().await?),
            Command::Sample { seed } => formats::sample(seed)?,
            Command::Write(write) => json!(write.run()?),
            Command::Read(exchange) => json!(exchange.read()?),
            Command::Resolve(resolve) => json!(resolve.run()?),
        })
    }
}

/// Waiting for a line blocks only this thread; the servers run on the runtime's others.
#[tokio::main]
async fn main() -> Result<()> {
    let mut peer = Peer::default();
    println!("{}", json!({"ok": "ready"}));
    for line in std::io::stdin().lines() {
        match peer.obey(&line?).await {
            Ok(answer) => println!("{}", json!({"ok": answer})),
            Err(error) => println!("{}", json!({"error": error.to_string()})),
        }
    }
    Ok(())
}
