//! Writer schemas by id, for messages that name their schema rather than carry it.

use std::collections::HashMap;
use std::fmt::{self, Debug, Display};
use std::hash::Hash;
use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::binary::{Reader, Writer};
use crate::resolve::ResolveError;
use crate::schema::Fingerprint;
use crate::single_object::read_header;
use crate::{DecodeError, FromAvro, FromAvroOwned, Limits, Resolver, Schema};

/// Writer schemas under their fingerprints or any other ids, with each [`Resolver`] compiled once, on first use.
///
/// Threads can share it. It keeps what it is given until that is removed, and fetches nothing by itself.
///
/// ```
/// use avro_core::{Schema, SchemaStore, StoreError, Value};
///
/// let store = SchemaStore::<u32>::new().with_reader(&Schema::parse(r#""double""#)?);
/// assert!(matches!(store.decode::<Value>(&7, &[0x06]), Err(StoreError::UnknownSchema(7))));
/// store.insert(7, &Schema::parse_writer(r#""int""#)?);
/// assert_eq!(store.decode::<Value>(&7, &[0x06])?, Value::Double(3.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct SchemaStore<Id = Fingerprint> {
    writers: RwLock<HashMap<Id, Stored>>,
    reader: Option<Schema>,
    limits: Limits,
}

struct Stored {
    writer: Schema,
    /// One for each reader schema that has been asked for.
    resolvers: Vec<(Schema, Compiled)>,
}

/// Filled outside the store's lock, so that a slow compilation holds up only those who need it.
type Compiled = Arc<OnceLock<Result<Resolver, ResolveError>>>;

impl<Id: Clone + Eq + Hash> SchemaStore<Id> {
    /// An empty store with the default limits.
    pub fn new() -> Self {
        Self { writers: RwLock::default(), reader: None, limits: Limits::default() }
    }

    /// Sets the reader schema for types that have none of their own. Without one they get each writer's data as it is.
    #[must_use]
    pub fn with_reader(self, reader: &Schema) -> Self {
        Self { reader: Some(reader.clone()), ..self }
    }

    /// Replaces the limits on each datum.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Stores a writer schema, in place of any other under that id.
    pub fn insert(&self, id: Id, writer: &Schema) {
        if self.get(&id).is_none_or(|known| known != *writer) {
            self.write().insert(id, Stored { writer: writer.clone(), resolvers: Vec::new() });
        }
    }

    /// The writer schema under an id.
    pub fn get(&self, id: &Id) -> Option<Schema> {
        self.read().get(id).map(|stored| stored.writer.clone())
    }

    /// Forgets a writer schema and its resolvers.
    pub fn remove(&self, id: &Id) -> Option<Schema> {
        self.write().remove(id).map(|stored| stored.writer)
    }

    /// Decodes `bytes`, which hold exactly one datum in the schema under `id`.
    ///
    /// # Errors
    /// If there is no such schema, `T`'s reader schema does not match it, or the datum cannot be read.
    pub fn decode<T: FromAvroOwned>(&self, id: &Id, bytes: &[u8]) -> Result<T, StoreError<Id>> {
        self.decode_rest(id, self.reader_of(bytes), |resolver, reader| resolver.read(reader))
    }

    /// As [`decode`](Self::decode), for a type that borrows from `bytes` or, if they must change, from `scratch`.
    ///
    /// # Errors
    /// As [`decode`](Self::decode).
    pub fn decode_borrowed<'a, T: FromAvro<'a>>(
        &self,
        id: &Id,
        bytes: &'a [u8],
        scratch: &'a mut Writer,
    ) -> Result<T, StoreError<Id>> {
        self.decode_rest(id, self.reader_of(bytes), |resolver, reader| resolver.read_borrowed(reader, scratch))
    }

    /// The resolver that reads a `T` from data in the schema under `id`.
    ///
    /// # Errors
    /// If there is no such schema, or `T`'s reader schema does not match it.
    pub fn resolver<'a, T: FromAvro<'a>>(&self, id: &Id) -> Result<Resolver, StoreError<Id>> {
        let reader = T::own_schema().or(self.reader.as_ref());
        let unknown = || StoreError::UnknownSchema(id.clone());
        let known = self.read().get(id).ok_or_else(unknown)?.compiled(reader).and_then(|slot| slot.get().cloned());
        if let Some(compiled) = known {
            return Ok(compiled?);
        }
        let (writer, slot) = self.write().get_mut(id).ok_or_else(unknown)?.reserve(reader);
        Ok(slot.get_or_init(|| Resolver::new(&writer, reader.unwrap_or(&writer))).clone()?)
    }

    #[inline]
    fn decode_rest<'a, T: FromAvro<'a>>(
        &self,
        id: &Id,
        mut reader: Reader<'a>,
        read: impl FnOnce(&Resolver, &mut Reader<'a>) -> Result<T, DecodeError>,
    ) -> Result<T, StoreError<Id>> {
        let value = read(&self.resolver::<T>(id)?, &mut reader)?;
        reader.finish()?;
        Ok(value)
    }

    fn reader_of<'a>(&self, bytes: &'a [u8]) -> Reader<'a> {
        Reader::new(bytes).with_limits(self.limits)
    }

    // Each change to the map is whole, so a panic elsewhere leaves it sound.
    fn read(&self) -> RwLockReadGuard<'_, HashMap<Id, Stored>> {
        self.writers.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, HashMap<Id, Stored>> {
        self.writers.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl SchemaStore<Fingerprint> {
    /// Stores a writer schema under its fingerprint, in which logical types, defaults and docs play no part.
    pub fn register(&self, writer: &Schema) -> Fingerprint {
        let fingerprint = writer.fingerprint();
        self.insert(fingerprint, writer);
        fingerprint
    }

    /// Decodes a [single object](crate::single_object).
    ///
    /// # Errors
    /// As [`decode`](Self::decode), and if the header is wrong.
    pub fn decode_single_object<T: FromAvroOwned>(&self, message: &[u8]) -> Result<T, StoreError> {
        let mut reader = self.reader_of(message);
        self.decode_rest(&read_header(&mut reader)?, reader, |resolver, reader| resolver.read(reader))
    }

    /// Decodes a [single object](crate::single_object) as [`decode_borrowed`](Self::decode_borrowed) does a datum.
    ///
    /// # Errors
    /// As [`decode`](Self::decode), and if the header is wrong.
    pub fn decode_single_object_borrowed<'a, T: FromAvro<'a>>(
        &self,
        message: &'a [u8],
        scratch: &'a mut Writer,
    ) -> Result<T, StoreError> {
        let mut reader = self.reader_of(message);
        self.decode_rest(&read_header(&mut reader)?, reader, |resolver, reader| resolver.read_borrowed(reader, scratch))
    }
}

impl<Id: Clone + Eq + Hash> Default for SchemaStore<Id> {
    fn default() -> Self {
        Self::new()
    }
}

impl<Id: Clone + Eq + Hash + Debug> Debug for SchemaStore<Id> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SchemaStore").field("ids", &self.read().keys()).finish_non_exhaustive()
    }
}

impl Stored {
    fn compiled(&self, reader: Option<&Schema>) -> Option<&Compiled> {
        let reader = reader.unwrap_or(&self.writer);
        self.resolvers.iter().find(|(known, _)| known.is(reader)).map(|(_, slot)| slot)
    }

    fn reserve(&mut self, reader: Option<&Schema>) -> (Schema, Compiled) {
        let slot = self.compiled(reader).cloned().unwrap_or_else(|| {
            self.resolvers.push_mut((reader.unwrap_or(&self.writer).clone(), Compiled::default())).1.clone()
        });
        (self.writer.clone(), slot)
    }
}

/// Why a [`SchemaStore`] could not decode a message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StoreError<Id = Fingerprint> {
    /// The store has no schema under this id. Fetch it, insert it and try again.
    UnknownSchema(Id),
    /// The reader schema does not match the writer's, so other messages with this id will fail too.
    Incompatible(ResolveError),
    /// This message cannot be read.
    Decode(DecodeError),
}

impl<Id> From<ResolveError> for StoreError<Id> {
    fn from(error: ResolveError) -> Self {
        Self::Incompatible(error)
    }
}

impl<Id> From<DecodeError> for StoreError<Id> {
    fn from(error: DecodeError) -> Self {
        Self::Decode(error)
    }
}

impl<Id: Debug> Display for StoreError<Id> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownSchema(id) => write!(f, "the store has no writer schema under {id:?}"),
            Self::Incompatible(error) => Display::fmt(error, f),
            Self::Decode(error) => Display::fmt(error, f),
        }
    }
}

impl<Id: Debug> std::error::Error for StoreError<Id> {}
