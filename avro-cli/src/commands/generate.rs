use avro_build::Config;
use avro_core::schema::Parser;

use crate::definitions::Imports;
use crate::failure::{Failure, Result};
use crate::input::Input;
use crate::output;

/// Print the Rust that avro-build makes, as one module tree
#[derive(clap::Args)]
#[command(after_help = "Example:\n  avroctl generate shop.avdl -I common > src/shop.rs")]
pub(crate) struct Generate {
    /// .avpr, .avdl and .avsc files, or folders of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<Input>,
    #[command(flatten)]
    imports: Imports,
    /// Derive serde's traits
    #[arg(long)]
    serde: bool,
    /// Add view types, which borrow their strings and bytes
    #[arg(long)]
    views: bool,
    /// Leave out the clients
    #[arg(long)]
    no_client: bool,
    /// Leave out the service traits and servers
    #[arg(long)]
    no_server: bool,
}

impl Generate {
    pub(super) fn run(self) -> Result {
        let config = Config::new().serde(self.serde).views(self.views).client(!self.no_client).server(!self.no_server);
        let code = config.generate_from(&self.imports.load(&self.files, Parser::new())?).map_err(Failure::input)?;
        output::write(code.as_bytes())
    }
}
