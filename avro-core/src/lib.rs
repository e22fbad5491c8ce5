//! The Avro codec.

pub mod binary;

pub use binary::error::{DecodeError, DecodeErrorKind};
pub use binary::limits::Limits;
pub use binary::payload::Payload;
pub use binary::traits::{Decode, DecodeOwned, Encode};
pub use bytes::Bytes;
pub use generated::map_view::MapView;

pub mod container;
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

pub use describe::{closest, unknown};
pub use resolve::Resolver;
pub use sort::{SortOrder, UnorderedError};
pub use store::{SchemaStore, StoreError};
pub use typed::{EncodeError, FromAvro, FromAvroOwned, ToAvro};
pub use value::Value;
