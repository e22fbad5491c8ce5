use crate::definitions::Schemas;
use crate::failure::Result;
use crate::input::Input;
use crate::output;

/// Print a schema's Parsing Canonical Form
#[derive(clap::Args)]
#[command(after_help = "Example:\n  avroctl canonical order.avsc")]
pub(crate) struct Canonical {
    /// The schema
    file: Input,
    #[command(flatten)]
    schemas: Schemas,
}

impl Canonical {
    pub(super) fn run(self) -> Result {
        output::print(self.schemas.load(&self.file)?.canonical_form())
    }
}
