//! The service under load.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use avro_core::value::Record;
use avro_core::{Bytes, Value};
use avro_ipc::{BoxError, Client, Context, Dialect, DynamicError, DynamicService, Protocol, Server, SystemError};

use crate::require;

pub const SERVER_VERSION: u64 = 0;

static NOTES: AtomicI64 = AtomicI64::new(0);

/// Any two versions differ in one field, so that calls between them are resolved.
pub fn protocol(version: u64) -> Protocol {
    let idl = format!(
        "protocol Ledger {{
            record Entry {{ int since_{version} = 0; long id; bytes body; }}
            error Refused {{}}
            Entry echo(Entry entry);
            void note(Entry entry) oneway;
            long notes();
            void refuse() throws Refused;
            void fail();
            void stall();
            long commit(long id);
        }}"
    );
    Protocol::parse_idl(&idl).expect("the IDL is valid")
}

/// Prints its address and then the id of each `commit`. It shuts down when its input closes, so it outlives no test.
pub async fn serve(address: &str) -> Result<(), BoxError> {
    let server = Server::new(DynamicService::new(&protocol(SERVER_VERSION), answer)).dialects(Dialect::ALL).deflate();
    // A cache of the default size would still be filling when the mixed load ends.
    let listening = server.protocol_cache_size(1 << 20).bind(address).await?;
    println!("{}", listening.local_addr()?);
    listening.serve_until(tokio::task::spawn_blocking(|| std::io::stdin().lines().count())).await;
    Ok(())
}

async fn answer(cx: Arc<Context>, parameters: Value) -> Result<Value, BoxError> {
    match cx.message().name() {
        "echo" => Ok(parameters["entry"].clone()),
        "note" => {
            NOTES.fetch_add(1, Relaxed);
            Ok(Value::Null)
        }
        "notes" => Ok(NOTES.load(Relaxed).into()),
        "refuse" => Err(DynamicError::from(Record::named("Refused")).into()),
        "stall" => std::future::pending().await,
        "commit" => {
            let id = parameters["id"].as_i64().ok_or("an id is a long")?;
            println!("{id}");
            // So that a shutdown always finds calls running.
            tokio::time::sleep(Duration::from_millis(id.unsigned_abs() % 20)).await;
            Ok(id.into())
        }
        _ => Err(SystemError::new("as asked").into()),
    }
}

/// The parameters of `echo` and `note`.
pub fn entry(id: i64, body: &Bytes) -> Record {
    Record::new().with("entry", Record::new().with("id", id).with("body", body.clone()))
}

pub async fn echo(client: &Client, body: Bytes) -> Result<(), BoxError> {
    let id = fastrand::i64(..);
    let reply = client.call("echo", entry(id, &body)).await?;
    require(reply["id"] == Value::Long(id) && reply["body"] == Value::Bytes(body), "an echo is what was sent")
}

pub fn random_bytes(size: usize) -> Bytes {
    std::iter::repeat_with(|| fastrand::u8(..)).take(size).collect()
}
