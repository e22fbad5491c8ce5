//! A real client with a bad server.

use std::sync::Arc;
use std::time::Duration;

use avro_core::Value;
use avro_core::value::Record;
use avro_ipc::{Channel, Client, Dialect, Endpoint};
use tokio::io::DuplexStream;
use tokio::time::{Instant, sleep};

use super::server::Running;
use super::{CLIENT_PROTOCOL, MAX_MESSAGE_SIZE, SETTLE, WIDE_PIPE, play};
use crate::{accepted, limits};

const TIMEOUT: Duration = Duration::from_secs(5);

/// Every call must end by its deadline, and the client must work once a sound server takes the bad one's place.
pub(super) async fn check(dialect: Dialect, script: Vec<Vec<u8>>) {
    let server = Running::start(Dialect::ALL);
    let width = if script.concat().len().is_multiple_of(2) { WIDE_PIPE } else { 7 };
    let (door, script, mended) = (server.door.clone(), Arc::new(script), Instant::now() + 10 * TIMEOUT);
    let client = client(dialect, move || {
        if Instant::now() >= mended {
            return door.open(WIDE_PIPE);
        }
        let ((near, far), script) = (tokio::io::duplex(width), script.clone());
        tokio::spawn(async move { play(far, &script).await });
        near
    });

    call(&client, "add", sum()).await;
    tokio::join!(
        call(&client, "get", Record::new().with("key", "pen")),
        call(&client, "log", Record::new().with("line", "hi")),
        call(&client, "clear", Record::new()),
    );
    sleep(20 * TIMEOUT).await;
    check_sound_call(&client).await;
    server.stop().await;
}

/// The newer server answers with its default for a parameter that the older client lacks.
pub(super) async fn check_sound_call(client: &Client) {
    assert_eq!(client.call("add", sum()).await.unwrap(), Value::Int(100));
}

pub(super) fn client(dialect: Dialect, connect: impl Fn() -> DuplexStream + Send + Sync + 'static) -> Client {
    let url = match dialect {
        Dialect::Http => "http://pipe",
        Dialect::Netty => "tcp://pipe:1",
        Dialect::Sasl => "avro://pipe:1",
        Dialect::Socket => "socket://pipe:1",
        Dialect::Yaq => "yaq://pipe:1",
        _ => panic!("{dialect:?} needs a URL"),
    };
    let endpoint = Endpoint::new(url).unwrap().connector(move || std::future::ready(Ok(connect())));
    let channel = Channel::lazy(endpoint.max_message_size(MAX_MESSAGE_SIZE).limits(limits()), &CLIENT_PROTOCOL);
    Client::new(&CLIENT_PROTOCOL, channel.unwrap()).with_timeout(TIMEOUT)
}

async fn call(client: &Client, message: &str, parameters: Record) {
    let deadline = Instant::now() + TIMEOUT;
    accepted(client.call(message, parameters).await);
    assert!(Instant::now() <= deadline + SETTLE, "{message} outlived its deadline");
}

fn sum() -> Record {
    Record::new().with("a", 2).with("b", 3)
}
