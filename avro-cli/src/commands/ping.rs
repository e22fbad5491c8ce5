use avro_core::syntax::Printable;
use avro_ipc::Channel;
use tokio::time::timeout;

use crate::failure::{Failure, Result, Status};
use crate::output;
use crate::remote::{Remote, URL_HELP};

/// Shake hands with a server, and print its protocol's name, its hash and the round-trip time
#[derive(clap::Args)]
#[command(after_help = "Example:\n  avroctl ping http://localhost:9090 --timeout 2")]
pub(crate) struct Ping {
    #[arg(help = URL_HELP)]
    url: String,
    #[command(flatten)]
    remote: Remote,
}

impl Ping {
    pub(super) async fn run(self) -> Result {
        let endpoint = self.remote.endpoint(&self.url)?;
        let protocol = endpoint.describe().await?;
        let channel = Channel::connect(&endpoint, &protocol).await?;
        let unanswered = |_| Failure::new(Status::NoReply, format_args!("{endpoint} did not answer the ping in time"));
        let round_trip = timeout(self.remote.timeout, channel.ping()).await.map_err(unanswered)??;
        let (name, milliseconds) = (Printable(protocol.name().full()), round_trip.as_secs_f64() * 1e3);
        output::print(format_args!("protocol {name}, hash {}, time {milliseconds:.3} ms", protocol.hash()))
    }
}
