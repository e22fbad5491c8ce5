//! A fast, complete codec for Apache Avro 1.12, with no async runtime.
//!
//! This reads data that was written with an older schema:
//!
//! ```
//! use avro_core::{Resolver, Schema, Value, value::Record};
//!
//! let old = Schema::parse(r#"{"type": "record", "name": "Item", "fields": [{"name": "count", "type": "int"}]}"#)?;
//! let new = Schema::parse(
//!     r#"{"type": "record", "name": "Item", "fields": [
//!         {"name": "count", "type": "long"}, {"name": "depot", "type": "string", "default": "main"}]}"#,
//! )?;
//!
//! let bytes = Value::from(Record::new().with("count", 3)).encode(&old)?;
//! let item: Value = Resolver::new(&old, &new)?.decode(&bytes)?;
//! assert_eq!((item["count"].as_i64(), item["depot"].as_str()), (Some(3), Some("main")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | parse, print or fingerprint a schema | [`Schema`] |
//! | encode and decode types from `avro-build` | [`Encode`], [`Decode`], [`include_generated!`] |
//! | encode and decode other data | the module `serde`, or [`Value`] |
//! | read data of another schema | [`Resolver`], and [`SchemaStore`] for schemas by id |
//! | read and write files, or JSON | [`container`], [`json`] |
//! | work with decimals, times and UUIDs | [`logical`] |
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `serde` (default) | the module `serde` |
//! | `snappy`, `zstandard`, `bzip2`, `xz` | those codecs for container files; null and deflate are always there |
//! | `jiff`, `chrono`, `uuid`, `bigdecimal` | conversions between those crates' types and the logical ones |
//!
//! Items that these pages hide are for `avro-ipc`, `avro-build`, `avroctl` and generated code, and can change.

pub mod binary;

pub use binary::error::{DecodeError, DecodeErrorKind};
pub use binary::limits::Limits;
pub use binary::payload::Payload;
pub use binary::traits::{Decode, DecodeOwned, Encode};
pub use bytes::Bytes;
pub use generated::map_view::MapView;

pub mod container;
#[doc(hidden)]
pub mod generated;
pub mod logical;
pub mod schema;
#[cfg(feature = "serde")]
pub mod serde;
pub mod syntax;

pub use schema::{HasSchema, Schema, SchemaError};

mod describe;
pub mod json;
pub mod random;
pub mod resolve;
pub mod single_object;
mod skip;
mod sort;
mod store;
mod typed;
pub mod value;

#[doc(hidden)]
pub use describe::unknown;
pub use resolve::Resolver;
pub use sort::{SortOrder, UnorderedError};
pub use store::{SchemaStore, StoreError};
pub use typed::{EncodeError, FromAvro, FromAvroOwned, ToAvro};
pub use value::Value;
