//! Takes events from Flume's Avro sink or SDK, and appends them to a container file.
//!
//!     cargo run --example flume_collector -- 127.0.0.1:4141 events.avro

use std::fs::File;
use std::sync::{Arc, Mutex};

use avro_core::HasSchema;
use avro_core::container::{Codec, FileWriter, WriteOptions};
use avro_ipc::{BoxError, Context, Fault, Server};

avro_core::include_generated!("flume");
use org::apache::flume::source::avro::{AvroFlumeEvent, AvroSourceProtocol, AvroSourceProtocolServer, Status};

struct Collector(Arc<Mutex<Journal>>);

struct Journal {
    writer: FileWriter<File>,
    /// A second handle to the writer's file.
    disk: File,
}

impl Journal {
    fn open(path: &str) -> Result<Self, BoxError> {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        file.try_lock()?;
        let (disk, options) = (file.try_clone()?, WriteOptions::default().codec(Codec::Deflate));
        let is_new = file.metadata()?.len() == 0;
        let writer = if is_new { options.create(file, AvroFlumeEvent::schema())? } else { options.append(file)? };
        Ok(Self { writer, disk })
    }

    /// Returns once the events are on disk, because the sender forgets them when it hears OK.
    fn store(&mut self, events: &[AvroFlumeEvent]) -> Result<(), BoxError> {
        events.iter().try_for_each(|event| self.writer.write(event))?;
        self.writer.flush()?;
        Ok(self.disk.sync_data()?)
    }
}

impl AvroSourceProtocol for Collector {
    async fn append(&self, cx: &Context, event: AvroFlumeEvent) -> Result<Status, Fault> {
        self.append_batch(cx, vec![event]).await
    }

    async fn append_batch(&self, _: &Context, events: Vec<AvroFlumeEvent>) -> Result<Status, Fault> {
        let journal = self.0.clone();
        let stored =
            tokio::task::spawn_blocking(move || journal.lock().expect("no writer panics").store(&events)).await?;
        Ok(match stored {
            Ok(()) => Status::Ok,
            Err(error) => {
                eprintln!("cannot store events: {error}");
                Status::Failed
            }
        })
    }
}

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let [address, path] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: flume_collector ADDRESS FILE".into());
    };
    let collector = Collector(Arc::new(Mutex::new(Journal::open(path)?)));
    let server = Server::new(AvroSourceProtocolServer::new(collector)).deflate().bind(address).await?;
    println!("listening on {}", server.local_addr()?);
    server.serve_until(tokio::signal::ctrl_c()).await;
    Ok(())
}
