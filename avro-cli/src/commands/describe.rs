use avro_core::syntax::indent;

use crate::failure::Result;
use crate::output;
use crate::remote::{Remote, URL_HELP};

/// Print a server's protocol
#[derive(clap::Args)]
#[command(after_help = "Example:\n  avroctl describe tcp://localhost:9090")]
pub(crate) struct Describe {
    #[arg(help = URL_HELP)]
    url: String,
    /// Print JSON, in place of IDL
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    remote: Remote,
}

impl Describe {
    pub(super) async fn run(self) -> Result {
        let protocol = self.remote.endpoint(&self.url)?.describe().await?;
        output::print(if self.json { indent(&protocol.to_json()) } else { protocol.to_idl() }.trim_end())
    }
}
