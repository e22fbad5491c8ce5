//! Object container files: a schema, then blocks of records, read and written in constant memory.
//!
//! Records are generated types, [`Value`](crate::Value)s, serde types in a `Serde`, or bytes that are already encoded.
//!
//! ```
//! use avro_core::container::{Codec, FileReader, WriteOptions};
//! use avro_core::{Schema, Value};
//!
//! let schema = Schema::parse(r#""long""#)?;
//! let mut writer = WriteOptions::default().codec(Codec::Deflate).create(Vec::new(), &schema)?;
//! writer.write(&Value::Long(7))?;
//! let file = writer.finish()?;
//!
//! let records: Vec<Value> = FileReader::new(file.as_slice())?.records().collect::<Result<_, _>>()?;
//! assert_eq!(records, [Value::Long(7)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To use several cores, give each its own [range](FileReader::seek_range) of the file, or pass [`Block`]s between one
//! thread that does the I/O and others that each have a [`BlockReader`] or a [`BlockWriter`].

mod block;
mod block_reader;
mod block_writer;
mod codec;
mod error;
mod header;
mod input;
mod reader;
mod writer;

pub use block::Block;
pub use block_reader::BlockReader;
pub use block_writer::BlockWriter;
pub use codec::{Codec, UnknownCodec};
pub use error::{ReadError, ReadErrorKind, WriteError};
pub use header::Header;
pub use reader::{FileReader, ReadOptions, Records};
pub use writer::{FileWriter, WriteOptions};

const DEFAULT_MAX_BLOCK_SIZE: usize = 64 << 20;
const DEFAULT_MAX_HEADER_SIZE: usize = 4 << 20;

type SyncMarker = [u8; 16];
