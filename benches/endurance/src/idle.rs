//! What an idle connection costs a server, when it is new and after it has carried a large message.

use std::time::Duration;

use avro_ipc::{BoxError, Client};
use tokio::task::JoinSet;

use crate::process::{ServerProcess, Usage};
use crate::{require, service};

const CONNECTIONS: usize = 10_000;
const LARGE: usize = 1 << 20;
const AT_ONCE: usize = 16;
const MOST_KIB_EACH: f64 = 20.0;

pub async fn run() -> Result<(), BoxError> {
    let server = ServerProcess::start()?;
    let empty = server.usage()?;
    let (url, protocol) = (format!("tcp://{}", server.address), service::protocol(service::SERVER_VERSION));
    let mut clients = Vec::new();
    for _ in 0..CONNECTIONS {
        clients.push(Client::connect(&url, &protocol).await?);
    }
    measure("after the handshake", &server, empty).await?;

    let body = service::random_bytes(LARGE);
    for batch in clients.chunks(AT_ONCE) {
        let echo = |client: Client, body| async move { service::echo(&client, body).await };
        let calls: JoinSet<_> = batch.iter().map(|client| echo(client.clone(), body.clone())).collect();
        calls.join_all().await.into_iter().collect::<Result<(), _>>()?;
    }
    measure(&format!("after {} MiB each way on each", LARGE >> 20), &server, empty).await?;
    drop(clients);
    server.stop().map(drop)
}

async fn measure(when: &str, server: &ServerProcess, empty: Usage) -> Result<(), BoxError> {
    tokio::time::sleep(Duration::from_secs(2)).await;
    let usage = server.usage()?;
    let connections = usage.descriptors - empty.descriptors;
    let each = (usage.resident_kib - empty.resident_kib) as f64 / connections as f64;
    println!("idle: {connections} connections at {each:.1} KiB each, {when}");
    require(connections == CONNECTIONS, "every connection is open")?;
    require(each < MOST_KIB_EACH, &format!("a connection takes under {MOST_KIB_EACH} KiB"))
}
