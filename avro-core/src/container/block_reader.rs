use std::fmt;
use std::sync::Arc;

use super::codec::Decompressor;
use super::{Block, Header, ReadError, ReadErrorKind, ReadOptions};
use crate::binary::{Reader, Writer};
use crate::{DecodeError, FromAvro, Resolver, Schema};

/// Decompresses [`Block`]s and reads their records, with no I/O. Make one a thread, with
/// [`FileReader::block_reader`](super::FileReader::block_reader).
pub struct BlockReader {
    pub(super) header: Arc<Header>,
    pub(super) options: ReadOptions,
    /// To the reader schema of the options, or else from the writer's to itself.
    resolver: Resolver,
    /// To the schema of the last generated type that was read.
    own_resolver: Option<Resolver>,
    decompressor: Decompressor,
    plain: Vec<u8>,
    scratch: Writer,
    place: Place,
}

#[derive(Default)]
struct Place {
    block_offset: u64,
    count: usize,
    /// How many records, and how many of the block's bytes, have been read.
    record: usize,
    byte: usize,
    failure: Option<ReadError>,
}

impl BlockReader {
    pub(super) fn new(header: Arc<Header>, options: ReadOptions) -> Result<Self, ReadError> {
        let resolver = resolver_to(options.reader_schema.as_ref().unwrap_or(header.schema()), &header)?;
        Ok(Self::with_resolver(header, options, resolver))
    }

    pub(super) fn another(&self) -> Self {
        Self::with_resolver(Arc::clone(&self.header), self.options.clone(), self.resolver.clone())
    }

    fn with_resolver(header: Arc<Header>, options: ReadOptions, resolver: Resolver) -> Self {
        let (decompressor, plain, scratch, place) = Default::default();
        Self { header, options, resolver, own_resolver: None, decompressor, plain, scratch, place }
    }

    /// The schema that records are read in: the reader schema if one was given, or else the file's.
    pub fn schema(&self) -> &Schema {
        self.resolver.reader_schema()
    }

    /// Decompresses `block`, whose records take the place of any that are left.
    ///
    /// # Errors
    ///
    /// If the block is damaged, passes a limit, or comes from a file of another schema.
    pub fn load(&mut self, mut block: Block) -> Result<(), ReadError> {
        self.load_from(&mut block)
    }

    /// All of the loaded block's records, decompressed and in the file's schema. Views of these can outlive a `read`.
    pub fn data(&self) -> &[u8] {
        &self.plain
    }

    /// Reads the block's next record, which may borrow from this reader.
    ///
    /// # Errors
    ///
    /// If the record is damaged, passes a limit or does not fit `T`, or if bytes follow the block's last record. Each
    /// later call fails too, until another block is loaded.
    #[inline]
    pub fn read<'a, T: FromAvro<'a>>(&'a mut self) -> Result<Option<T>, ReadError> {
        if !self.has_record()? {
            return Ok(None);
        }
        let resolver = match (T::own_schema(), &mut self.own_resolver) {
            (None, _) => &self.resolver,
            (Some(own), Some(resolver)) if resolver.reader_schema().is(own) => resolver,
            (Some(own), slot) => slot.insert(resolver_to(own, &self.header)?),
        };
        let mut reader = Reader::new(&self.plain[self.place.byte..]).with_limits(self.options.limits);
        let record = if resolver.is_identity() {
            T::from_avro(resolver.reader_schema(), &mut reader)
        } else {
            resolver.read_borrowed(&mut reader, &mut self.scratch)
        };
        self.place.advance(record, reader.offset())
    }

    /// Has `decode` read the block's next record, all of it, from bytes in [`schema`](Self::schema).
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read), and if `decode` fails.
    #[inline]
    pub fn read_with<'a, T>(
        &'a mut self,
        decode: impl FnOnce(&mut Reader<'a>) -> Result<T, DecodeError>,
    ) -> Result<Option<T>, ReadError> {
        if !self.has_record()? {
            return Ok(None);
        }
        let limits = self.options.limits;
        let mut reader = Reader::new(&self.plain[self.place.byte..]).with_limits(limits);
        let record = if self.resolver.is_identity() {
            decode(&mut reader)
        } else {
            self.scratch.clear();
            match self.resolver.resolve(&mut reader, &mut self.scratch) {
                Ok(()) => decode(&mut Reader::new(self.scratch.as_slice()).with_limits(limits)),
                Err(error) => Err(error),
            }
        };
        self.place.advance(record, reader.offset())
    }

    /// As [`load`](Self::load), and leaves `block` with a buffer to reuse.
    pub(super) fn load_from(&mut self, block: &mut Block) -> Result<(), ReadError> {
        self.place = Place { block_offset: block.offset, count: block.count, ..Place::default() };
        self.decompress(block).map_err(|(kind, cause)| {
            self.plain.clear();
            self.fail(ReadError::new(kind, block.offset, cause))
        })
    }

    fn decompress(&mut self, block: &mut Block) -> Result<(), (ReadErrorKind, String)> {
        if !block.has_schema_of(&self.header) {
            return Err((ReadErrorKind::Mismatch, "it comes from a file of another schema".into()));
        }
        // A block with no records and no bytes has nothing to decompress, and each codec would call it cut short.
        if block.count == 0 && block.data.is_empty() {
            self.plain.clear();
            return Ok(());
        }
        let (codec, max, max_empty) =
            (block.header.codec(), self.options.max_block_size, self.options.limits.max_empty_items);
        match self.decompressor.decompress(codec, &mut block.data, max, &mut self.plain) {
            Err(error) => Err((ReadErrorKind::Invalid, format!("its {codec} data are damaged: {error}"))),
            Ok(false) => Err((ReadErrorKind::Limit, format!("it expands beyond max_block_size ({max} bytes)"))),
            Ok(true) if block.count.saturating_sub(self.plain.len()) > max_empty as usize => {
                let cause = format!("it has more records than bytes, by over max_empty_items ({max_empty})");
                Err((ReadErrorKind::Limit, cause))
            }
            Ok(true) => Ok(()),
        }
    }

    /// Forgets the block, and any failure.
    pub(super) fn unload(&mut self) {
        self.plain.clear();
        self.place = Place::default();
    }

    /// Makes every read repeat `error`, so that a caller who goes on cannot take it for the end.
    pub(super) fn fail(&mut self, error: ReadError) -> ReadError {
        self.place.fail(error)
    }

    #[inline]
    pub(super) fn has_record(&mut self) -> Result<bool, ReadError> {
        if self.place.record < self.place.count { Ok(true) } else { self.check_end().map(|()| false) }
    }

    #[inline(never)]
    fn check_end(&mut self) -> Result<(), ReadError> {
        match (&self.place.failure, self.plain.len() - self.place.byte) {
            (Some(failure), _) => Err(failure.repeated()),
            (None, 0) => Ok(()),
            (None, left) => {
                let cause = format!("{left} bytes are left after its {} records", self.place.count);
                Err(self.fail(ReadError::new(ReadErrorKind::Invalid, self.place.block_offset, cause)))
            }
        }
    }
}

impl Place {
    #[inline(always)]
    fn advance<T>(&mut self, record: Result<T, DecodeError>, len: usize) -> Result<Option<T>, ReadError> {
        match record {
            Ok(record) => {
                self.record += 1;
                self.byte += len;
                Ok(Some(record))
            }
            Err(error) => Err(self.fail(ReadError::in_record(self.block_offset, self.record, error))),
        }
    }

    #[cold]
    fn fail(&mut self, error: ReadError) -> ReadError {
        (self.count, self.failure) = (0, Some(error.repeated()));
        error
    }
}

fn resolver_to(reader: &Schema, header: &Header) -> Result<Resolver, ReadError> {
    Resolver::new(header.schema(), reader).map_err(|error| ReadError::new(ReadErrorKind::Mismatch, 0, error))
}

impl fmt::Debug for BlockReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Place { block_offset, record, .. } = &self.place;
        f.debug_struct("BlockReader").field("block_offset", block_offset).field("record", record).finish()
    }
}
