use avro_core::schema::Parser;
use avro_core::syntax::indent;

use crate::definitions::Imports;
use crate::failure::Result;
use crate::input::Input;
use crate::output;

/// Convert IDL to JSON that needs no other file
#[derive(clap::Args)]
#[command(after_help = "Example:\n  avroctl idl shop.avdl -I common > shop.avpr")]
pub(crate) struct Idl {
    /// An .avdl file, or an .avpr or .avsc file that uses types from elsewhere
    file: Input,
    #[command(flatten)]
    imports: Imports,
}

impl Idl {
    pub(super) fn run(self) -> Result {
        output::print(indent(&self.imports.definition(&self.file, Parser::new())?.to_json()))
    }
}
