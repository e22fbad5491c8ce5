//! Avro's binary encoding: the one reader and the one writer that every other route calls.

pub(crate) mod error;
mod faults;
mod impls;
pub(crate) mod limits;
pub(crate) mod payload;
mod reader;
#[cfg(test)]
mod tests;
pub(crate) mod traits;
mod varint;
mod writer;

pub use reader::Reader;
pub use traits::Entries;
pub use writer::Writer;

/// From this size on, `bytes` values are shared with their buffer. Smaller ones are copied, so they pin nothing.
pub(crate) const SHARED_FROM: usize = 16 << 10;
