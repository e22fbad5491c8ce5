use avro_core::syntax::indent;

use crate::container::BlockLimit;
use crate::failure::{At, Result};
use crate::input::Input;
use crate::progress::Progress;
use crate::{json, output};

/// Print a container file's schema, codec, metadata, and counts of blocks and records, as JSON
#[derive(clap::Args)]
#[command(after_help = "Example:\n  avroctl info orders.avro | jq .records")]
pub(crate) struct Info {
    /// The container file
    file: Input,
    #[command(flatten)]
    limit: BlockLimit,
}

impl Info {
    pub(super) fn run(self) -> Result {
        let progress = Progress::of_reading(std::slice::from_ref(&self.file));
        let mut reader = self.limit.read_options().open(progress.bar().wrap_read(self.file.open()?)).at(&self.file)?;
        let (mut blocks, mut records) = (0_u64, 0_u128);
        let ending = loop {
            match reader.next_block() {
                Ok(Some(block)) => (blocks, records) = (blocks + 1, records + block.count() as u128),
                ending => break ending,
            }
        };
        drop(progress);

        let header = reader.header();
        let entries = header.metadata().iter().map(|(key, value)| (key.as_str(), value.as_slice()));
        let metadata = json::of_metadata(entries.filter(|(key, _)| !matches!(*key, "avro.schema" | "avro.codec")));
        let (schema, codec) = (header.schema(), header.codec());
        output::print(indent(&format!(
            r#"{{"schema":{schema},"codec":"{codec}","metadata":{metadata},"blocks":{blocks},"records":{records}}}"#
        )))?;
        ending.map(drop).at(&self.file)
    }
}
