use std::fmt;
use std::sync::Arc;

use super::Header;
use crate::typed::same_encoding;

/// Some of a file's records, compressed as they are in the file. It can be sent to another thread, or another file.
#[derive(Clone)]
pub struct Block {
    pub(super) header: Arc<Header>,
    pub(super) offset: u64,
    pub(super) count: usize,
    pub(super) data: Vec<u8>,
}

impl Block {
    pub(super) fn empty(header: &Arc<Header>) -> Self {
        Self { header: Arc::clone(header), offset: 0, count: 0, data: Vec::new() }
    }

    /// Where it starts in the file that it was read from, or 0 if it is new.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// How many records it claims to hold.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The compressed records.
    pub fn data(&self) -> &[u8] {
        &self.data
    }

    /// Whether its records are valid in a file that has this header, leaving the codec aside.
    pub(super) fn has_schema_of(&self, header: &Header) -> bool {
        same_encoding(self.header.schema(), header.schema())
    }
}

impl fmt::Debug for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { offset, count, data, .. } = self;
        f.debug_struct("Block").field("offset", offset).field("count", count).field("len", &data.len()).finish()
    }
}
