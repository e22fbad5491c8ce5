//! Ships each line of standard input as an event to a Flume agent's Avro source.
//!
//!     tail -f app.log | cargo run --example flume_sender -- tcp://127.0.0.1:4141 [--deflate]

use std::collections::HashMap;
use std::io::BufRead;

use avro_ipc::{BoxError, Endpoint};
use tokio::sync::mpsc;

avro_core::include_generated!("flume");
use org::apache::flume::source::avro::{AvroFlumeEvent, AvroSourceProtocolClient, Status};

const BATCH: usize = 100;

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let endpoint = match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [url] => Endpoint::new(url)?,
        [url, flag] if flag == "--deflate" => Endpoint::new(url)?.deflate(),
        _ => return Err("usage: flume_sender URL [--deflate]".into()),
    };
    let agent = AvroSourceProtocolClient::connect(endpoint).await?;

    // A batch is whatever has been read meanwhile, so a quiet log's lines do not wait for a hundred more.
    let (lines, mut events) = mpsc::channel(BATCH);
    let reader = std::thread::spawn(move || -> Result<(), BoxError> {
        for line in std::io::stdin().lock().split(b'\n') {
            let mut body = line?;
            body.pop_if(|last| *last == b'\r');
            lines.blocking_send(AvroFlumeEvent { headers: HashMap::new(), body: body.into() })?;
        }
        Ok(())
    });

    let (mut batch, mut sent) = (Vec::new(), 0);
    while events.recv_many(&mut batch, BATCH).await > 0 {
        match agent.append_batch(&batch).await? {
            Status::Ok => sent += std::mem::take(&mut batch).len(),
            status => return Err(format!("the agent answered {status:?} after {sent} events").into()),
        }
    }
    reader.join().expect("the reader does not panic")?;
    println!("sent {sent} events");
    Ok(())
}
