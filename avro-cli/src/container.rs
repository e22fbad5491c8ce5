//! What the commands for container files have in common.

use avro_core::container::ReadOptions;

#[derive(clap::Args, Clone, Copy)]
pub(crate) struct BlockLimit {
    /// The most that a block may hold before compression
    #[arg(long, value_name = "BYTES", default_value_t = 64 << 20)]
    pub(crate) max_block_size: usize,
}

impl BlockLimit {
    pub(crate) fn read_options(self) -> ReadOptions {
        ReadOptions::default().max_block_size(self.max_block_size)
    }
}
