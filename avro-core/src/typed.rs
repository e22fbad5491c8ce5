//! The two traits by which generated types, serde types and [`Value`](crate::Value) are read and written alike.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt::{self, Display};

use crate::binary::error::Path;
use crate::binary::{Reader, Writer};
use crate::{Decode, DecodeError, DecodeErrorKind, Encode, HasSchema, Resolver, Schema};

/// A type that can be read from data in a given schema. A [`Resolver`] brings other data into that schema first.
pub trait FromAvro<'a>: Sized {
    /// The one schema that this type reads, if it has one, as a generated type does.
    fn own_schema() -> Option<&'static Schema> {
        None
    }

    /// Reads one datum that is encoded in `schema`.
    ///
    /// # Errors
    /// If the datum is invalid, passes the reader's limits, or does not fit this type.
    fn from_avro(schema: &Schema, reader: &mut Reader<'a>) -> Result<Self, DecodeError>;
}

/// A type that is read without borrowing from its input.
pub trait FromAvroOwned: for<'a> FromAvro<'a> {}

/// A type that can be written as data in a given schema.
pub trait ToAvro {
    /// Appends one datum in `schema`.
    ///
    /// # Errors
    /// If the value does not fit the schema. Part of it may have been written by then.
    fn to_avro(&self, schema: &Schema, writer: &mut Writer) -> Result<(), EncodeError>;
}

impl<T: for<'a> FromAvro<'a>> FromAvroOwned for T {}

impl<'a, T: Decode<'a> + HasSchema> FromAvro<'a> for T {
    #[inline]
    fn own_schema() -> Option<&'static Schema> {
        Some(T::schema())
    }

    #[inline(always)]
    fn from_avro(schema: &Schema, reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        if !same_encoding(schema, T::schema()) {
            return Err(DecodeError::new(DecodeErrorKind::Mismatch, reader.offset(), not_its_own::<T>()));
        }
        T::read(reader)
    }
}

impl<T: Encode + HasSchema> ToAvro for T {
    #[inline(always)]
    fn to_avro(&self, schema: &Schema, writer: &mut Writer) -> Result<(), EncodeError> {
        if !same_encoding(T::schema(), schema) {
            return Err(EncodeError::new(not_its_own::<T>()));
        }
        self.write(writer);
        Ok(())
    }
}

#[cold]
fn not_its_own<T>() -> String {
    format!("`{}` was generated from a different schema than the one given", std::any::type_name::<T>())
}

#[inline]
pub(crate) fn same_encoding(writer: &Schema, reader: &Schema) -> bool {
    writer.is(reader) || resolves_to_identity(writer, reader)
}

/// Each datum asks again, so a thread remembers the latest pairs that passed.
fn resolves_to_identity(writer: &Schema, reader: &Schema) -> bool {
    const REMEMBERED: usize = 16;
    thread_local!(static PASSED: RefCell<VecDeque<(Schema, Schema)>> = const { RefCell::new(VecDeque::new()) });

    PASSED.with_borrow_mut(|passed| {
        if passed.iter().any(|pair| pair.0.is(writer) && pair.1.is(reader)) {
            return true;
        }
        let passes = Resolver::new(writer, reader).is_ok_and(|resolver| resolver.is_identity());
        if passes {
            passed.truncate(REMEMBERED - 1);
            passed.push_front((writer.clone(), reader.clone()));
        }
        passes
    })
}

/// Why a value could not be written in a schema, and where: `items[3].sku: expected string, found long`.
#[derive(Clone, PartialEq, Eq)]
pub struct EncodeError(Box<(Path, String)>);

impl EncodeError {
    /// An error in the value at hand.
    #[cold]
    #[inline(never)]
    pub fn new(cause: impl Display) -> Self {
        Self(Box::new((Path::default(), cause.to_string())))
    }

    /// The path to the faulty value, such as `items[3].sku`. It is empty for the datum itself.
    pub fn path(&self) -> String {
        self.0.0.to_string()
    }

    /// Notes that the fault lies within a record's field.
    #[cold]
    #[must_use]
    pub fn in_field(mut self, name: &str) -> Self {
        self.0.0.in_field(name);
        self
    }

    /// Notes that the fault lies within an array's item.
    #[cold]
    #[must_use]
    pub fn in_item(mut self, index: usize) -> Self {
        self.0.0.in_item(index);
        self
    }

    /// Notes that the fault lies within a map's value.
    #[cold]
    #[must_use]
    pub fn in_key(mut self, key: &str) -> Self {
        self.0.0.in_key(key);
        self
    }
}

impl Display for EncodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, cause) = &*self.0;
        if path.is_empty() { f.write_str(cause) } else { write!(f, "{path}: {cause}") }
    }
}

impl fmt::Debug for EncodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for EncodeError {}
