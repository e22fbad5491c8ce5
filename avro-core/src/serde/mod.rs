//! Any `Serialize` or `Deserialize` type, straight to and from the binary encoding of a schema.
//!
//! ```
//! use avro_core::Schema;
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Serialize, Deserialize, PartialEq, Debug)]
//! struct User<'a> {
//!     age: Option<u8>,
//!     name: &'a str,
//! }
//!
//! let schema = Schema::parse(
//!     r#"{"type": "record", "name": "User", "fields": [
//!         {"name": "name", "type": "string"},
//!         {"name": "age", "type": ["null", "int"]}]}"#,
//! )?;
//! let user = User { age: Some(36), name: "Ada" };
//! let bytes = avro_core::serde::to_vec(&user, &schema)?;
//! assert_eq!(bytes, b"\x06Ada\x02\x48");
//! assert_eq!(avro_core::serde::from_slice::<User>(&bytes, &schema)?, user);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Serde`] takes such types wherever generated ones go: resolvers, container files and single objects.

mod de;
mod names;
mod ser;

use serde::{Deserialize, Serialize};

use crate::binary::{Reader, Writer};
use crate::{DecodeError, EncodeError, FromAvro, Schema, ToAvro};

/// Encodes `value` as a datum of `schema`. To reuse a buffer, call [`ToAvro::to_avro`] on a [`Serde`].
///
/// # Errors
///
/// If the value does not fit the schema. The error has the path to the part that does not.
#[inline]
pub fn to_vec<T: Serialize + ?Sized>(value: &T, schema: &Schema) -> Result<Vec<u8>, EncodeError> {
    let mut writer = Writer::with_capacity(128);
    Serde(value).to_avro(schema, &mut writer)?;
    Ok(writer.into_vec())
}

/// Decodes one datum that was written with `schema`, within the default limits. The value may borrow from `bytes`.
///
/// # Errors
///
/// If the bytes are not exactly one datum of the schema, pass a limit, or do not fit the type.
#[inline]
pub fn from_slice<'a, T: Deserialize<'a>>(bytes: &'a [u8], schema: &Schema) -> Result<T, DecodeError> {
    let mut reader = Reader::new(bytes);
    let value = de::read(schema, &mut reader)?;
    reader.finish()?;
    Ok(value)
}

/// Makes a `Serialize` type [`ToAvro`] and a `Deserialize` type [`FromAvro`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Serde<T>(pub T);

impl<T: Serialize> ToAvro for Serde<T> {
    #[inline]
    fn to_avro(&self, schema: &Schema, writer: &mut Writer) -> Result<(), EncodeError> {
        ser::Serializer::new(writer, schema, schema.node()).write(&self.0)
    }
}

impl<'a, T: Deserialize<'a>> FromAvro<'a> for Serde<T> {
    #[inline]
    fn from_avro(schema: &Schema, reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        de::read(schema, reader).map(Self)
    }
}
