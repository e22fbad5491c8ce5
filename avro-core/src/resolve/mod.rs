//! Schema resolution: reading data that was written with another schema, and checking beforehand that it can be done.

mod compile;
mod matching;
mod output;
mod plan;
mod report;
mod run;
mod scratch;

use std::fmt;
use std::sync::Arc;

pub use report::{Incompatibility, ResolveError, incompatibilities};

use self::plan::Plan;
use self::scratch::Scratch;
use crate::binary::{Reader, Writer};
use crate::{DecodeError, FromAvro, FromAvroOwned, Schema};

/// Reads data of a writer schema as data of a reader schema, by a plan that is compiled once. Cloning it is cheap.
///
/// ```
/// use avro_core::{Resolver, Schema, Value};
///
/// let old = Schema::parse(r#"{"type": "record", "name": "User", "fields": [{"name": "id", "type": "int"}]}"#)?;
/// let new = Schema::parse(
///     r#"{"type": "record", "name": "User", "fields": [
///         {"name": "role", "type": "string", "default": "guest"},
///         {"name": "id", "type": "long"}
///     ]}"#,
/// )?;
/// let user: Value = Resolver::new(&old, &new)?.decode(&[0x0e])?;
/// assert_eq!(user["id"], Value::Long(7));
/// assert_eq!(user["role"].as_str(), Some("guest"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Resolver(Arc<Plan>);

impl Resolver {
    /// Compiles the plan for a pair of schemas.
    ///
    /// A union's branch or an enum's symbol that the reader cannot take is no error here: it fails when it occurs.
    /// [`incompatibilities`] lists those too.
    ///
    /// # Errors
    /// If the schemas do not match, or are too costly to resolve.
    pub fn new(writer: &Schema, reader: &Schema) -> Result<Self, ResolveError> {
        let plan = compile::compile(writer, reader)?;
        report::refuse_certain_failure(&plan)?;
        Ok(Self(Arc::new(plan)))
    }

    /// The schema of the data that goes in.
    #[inline]
    pub fn writer_schema(&self) -> &Schema {
        &self.0.writer
    }

    /// The schema of the data that comes out.
    #[inline]
    pub fn reader_schema(&self) -> &Schema {
        &self.0.reader
    }

    /// Whether the writer's bytes are the reader's as they stand, so that there is nothing to resolve.
    #[inline]
    pub fn is_identity(&self) -> bool {
        self.0.is_identity
    }

    /// The bytes that the plan takes, without its two schemas.
    pub fn memory_size(&self) -> usize {
        self.0.memory_size()
    }

    /// Decodes `bytes`, which hold exactly one datum, within the default limits.
    ///
    /// # Errors
    /// As [`read`](Self::read), and if bytes are left over.
    #[inline]
    pub fn decode<T: FromAvroOwned>(&self, bytes: &[u8]) -> Result<T, DecodeError> {
        let mut reader = Reader::new(bytes);
        if self.is_identity() {
            let value = T::from_avro(self.reader_schema(), &mut reader)?;
            return reader.finish().map(|()| value);
        }
        let mut scratch = Scratch::take();
        self.resolve_for_decoding(&mut reader, scratch.writer())?;
        reader.finish()?;
        self.read_resolved(scratch.reader(), Reader::new(bytes))
    }

    /// Reads the next datum.
    ///
    /// # Errors
    /// As [`resolve`](Self::resolve), and if the datum does not fit `T`.
    #[inline]
    pub fn read<T: FromAvroOwned>(&self, reader: &mut Reader<'_>) -> Result<T, DecodeError> {
        if self.is_identity() {
            return T::from_avro(self.reader_schema(), reader);
        }
        let (start, mut scratch) = (reader.clone(), Scratch::take());
        self.resolve_for_decoding(reader, scratch.writer())?;
        self.read_resolved(scratch.reader(), start)
    }

    /// Reads the next datum as a type that borrows: from the input if nothing changes, or else from `scratch`.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    #[inline]
    pub fn read_borrowed<'a, 'input: 'a, T: FromAvro<'a>>(
        &self,
        reader: &mut Reader<'input>,
        scratch: &'a mut Writer,
    ) -> Result<T, DecodeError> {
        let mut start: Reader<'a> = reader.clone();
        if self.is_identity() {
            let value = T::from_avro(self.reader_schema(), &mut start)?;
            reader.take(start.offset() - reader.offset())?;
            return Ok(value);
        }
        scratch.clear();
        self.resolve_for_decoding(reader, scratch)?;
        self.read_resolved(Reader::new(scratch.as_slice()), start)
    }

    /// Checks the next datum, and appends it to `output` in the reader schema.
    ///
    /// From a [shared](Reader::shared) reader, long unchanged runs go into `output` by reference.
    ///
    /// # Errors
    /// If the datum is invalid, passes the reader's limits, or holds a branch or a symbol that the reader schema cannot
    /// take. The error's offset refers to the writer's bytes, and `output` may hold part of the datum.
    pub fn resolve(&self, reader: &mut Reader<'_>, output: &mut Writer) -> Result<(), DecodeError> {
        run::resolve::<true>(&self.0, reader, output)
    }

    /// Decoding checks each string, so this does not.
    fn resolve_for_decoding(&self, reader: &mut Reader<'_>, output: &mut Writer) -> Result<(), DecodeError> {
        run::resolve::<false>(&self.0, reader, output)
    }

    #[inline(always)]
    fn read_resolved<'a, T: FromAvro<'a>>(&self, resolved: Reader<'a>, start: Reader<'_>) -> Result<T, DecodeError> {
        let mut outcome = T::from_avro(self.reader_schema(), &mut resolved.with_limits(start.limits()));
        // In place, as `map_err` would copy the value.
        if let Err(error) = &mut outcome {
            run::relocate(&self.0, start, error);
        }
        outcome
    }
}

impl fmt::Debug for Resolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resolver")
            .field("writer", &self.writer_schema().node().kind.label())
            .field("reader", &self.reader_schema().node().kind.label())
            .field("is_identity", &self.is_identity())
            .finish()
    }
}
