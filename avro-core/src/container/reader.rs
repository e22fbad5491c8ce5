use std::fmt;
use std::io::{Read, Seek};
use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use super::input::Input;
use super::{
    Block, BlockReader, DEFAULT_MAX_BLOCK_SIZE, DEFAULT_MAX_HEADER_SIZE, Header, ReadError, ReadErrorKind, SyncMarker,
};
use crate::binary::Reader;
use crate::{DecodeError, FromAvro, FromAvroOwned, Limits, Schema};

/// The settings of a [`FileReader`].
#[derive(Clone, Debug)]
#[must_use]
pub struct ReadOptions {
    pub(super) reader_schema: Option<Schema>,
    pub(super) limits: Limits,
    pub(super) max_block_size: usize,
    max_header_size: usize,
}

impl ReadOptions {
    /// Resolves records to this schema. A generated type needs none: it is always resolved to its own.
    pub fn reader_schema(self, schema: &Schema) -> Self {
        Self { reader_schema: Some(schema.clone()), ..self }
    }

    /// The limits on each record. `max_empty_items` also bounds how many more records a block has than bytes.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The most bytes that a block may have after decompression. Default: 64 MiB.
    pub fn max_block_size(self, max_block_size: usize) -> Self {
        Self { max_block_size, ..self }
    }

    /// The most bytes that the header may have, its schema included. Default: 4 MiB.
    pub fn max_header_size(self, max_header_size: usize) -> Self {
        Self { max_header_size, ..self }
    }

    /// Reads the header of `input`, which needs no buffering.
    ///
    /// # Errors
    ///
    /// If the input fails, the header is damaged or too large, its codec is not available, or its schema does not match
    /// the reader schema.
    pub fn open<R: Read>(&self, input: R) -> Result<FileReader<R>, ReadError> {
        let mut input = Input::new(input);
        let header = Arc::new(Header::read(&mut input, self.max_header_size)?);
        let (spare, first_block) = (Block::empty(&header), input.offset());
        Ok(FileReader { input, records: BlockReader::new(header, self.clone())?, spare, first_block, end: u64::MAX })
    }
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            reader_schema: None,
            limits: Limits::default(),
            max_block_size: DEFAULT_MAX_BLOCK_SIZE,
            max_header_size: DEFAULT_MAX_HEADER_SIZE,
        }
    }
}

/// Reads a container file, a block at a time.
///
/// A damaged file yields the records before the damage and then an error. Every later read repeats that error, until
/// [`seek_range`](Self::seek_range) moves past it.
pub struct FileReader<R> {
    input: Input<R>,
    records: BlockReader,
    /// Holds the buffer for compressed data between blocks.
    spare: Block,
    first_block: u64,
    /// No block that starts here or later is read.
    end: u64,
}

impl<R: Read> FileReader<R> {
    /// Reads the header of `input`, with the default [`ReadOptions`].
    ///
    /// # Errors
    ///
    /// As [`ReadOptions::open`].
    pub fn new(input: R) -> Result<Self, ReadError> {
        ReadOptions::default().open(input)
    }

    /// The file's schema, codec and metadata.
    pub fn header(&self) -> &Header {
        &self.records.header
    }

    /// The schema that records are read in: the reader schema if one was given, or else the file's.
    pub fn schema(&self) -> &Schema {
        self.records.schema()
    }

    /// Iterates over the records that are left, and stops after an error.
    pub fn records<T: FromAvroOwned>(self) -> Records<R, T> {
        Records { reader: self, has_ended: false, record: PhantomData }
    }

    /// Reads the next record, which may borrow from this reader, as generated views do.
    ///
    /// # Errors
    ///
    /// If the input fails, the file is truncated or damaged or passes a limit, or the record does not fit `T`.
    #[inline]
    pub fn read<'a, T: FromAvro<'a>>(&'a mut self) -> Result<Option<T>, ReadError> {
        if !self.records.has_record()? {
            self.load_records()?;
        }
        self.records.read()
    }

    /// Has `decode` read the next record, all of it, from bytes in [`schema`](Self::schema).
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read), and if `decode` fails.
    #[inline]
    pub fn read_with<'a, T>(
        &'a mut self,
        decode: impl FnOnce(&mut Reader<'a>) -> Result<T, DecodeError>,
    ) -> Result<Option<T>, ReadError> {
        if !self.records.has_record()? {
            self.load_records()?;
        }
        self.records.read_with(decode)
    }

    /// Reads the next block without decompressing it. Records left in the current block stay for `read`.
    ///
    /// # Errors
    ///
    /// If the input fails, or the block is truncated, is too large or does not end with the sync marker.
    pub fn next_block(&mut self) -> Result<Option<Block>, ReadError> {
        self.records.has_record()?;
        Ok(self.read_block()?.then(|| std::mem::replace(&mut self.spare, Block::empty(&self.records.header))))
    }

    /// A reader for this file's [`Block`]s, with the same options.
    pub fn block_reader(&self) -> BlockReader {
        self.records.another()
    }

    /// Loads blocks until one has a record or the file ends.
    #[inline(never)]
    fn load_records(&mut self) -> Result<(), ReadError> {
        while !self.records.has_record()? && self.read_block()? {
            self.records.load_from(&mut self.spare)?;
        }
        Ok(())
    }

    /// Reads the next block into `spare`, if there is one.
    fn read_block(&mut self) -> Result<bool, ReadError> {
        let Self { input, spare: block, records, .. } = self;
        let mut read = || {
            if input.offset() >= self.end || !input.begin_block()? {
                return Ok(false);
            }
            block.offset = input.offset();
            block.count = input.size("count of records")?;
            let (len, max) = (input.size("size")?, records.options.max_block_size);
            if len > records.header.codec().max_compressed(max) {
                let cause = format_args!("its {len} bytes are over max_block_size ({max} bytes)");
                return Err(input.error(ReadErrorKind::Limit, cause));
            }
            input.take(len, &mut block.data)?;
            if input.sync_marker()? != records.header.sync_marker() {
                return Err(input.error(ReadErrorKind::Invalid, "it does not end with the file's sync marker"));
            }
            Ok(true)
        };
        read().map_err(|error| records.fail(error))
    }
}

impl<R: Read + Seek> FileReader<R> {
    /// From now on, reads just the blocks that start within this range of the file's bytes.
    ///
    /// Ranges that cover a file without overlapping yield each record once, wherever they are cut. After an error,
    /// `error.offset() + 1..` goes on at the next block that can be found.
    ///
    /// # Errors
    ///
    /// If the input fails.
    pub fn seek_range(&mut self, range: impl RangeBounds<u64>) -> Result<(), ReadError> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        self.end = match range.end_bound() {
            Bound::Included(&end) => end.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => u64::MAX,
        };
        self.records.unload();
        // The search never enters the metadata, where old C writers kept a copy of the marker.
        let marker_at = start.max(self.first_block) - size_of::<SyncMarker>() as u64;
        let marker = self.header().sync_marker();
        match self.input.seek(marker_at).and_then(|()| self.input.find(marker, self.end)) {
            Ok(true) => {}
            Ok(false) => self.end = 0,
            Err(error) => return Err(self.records.fail(error)),
        }
        Ok(())
    }
}

impl<R> fmt::Debug for FileReader<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileReader").field("records", &self.records).finish_non_exhaustive()
    }
}

/// A file's records, from [`FileReader::records`].
#[must_use]
pub struct Records<R, T> {
    reader: FileReader<R>,
    has_ended: bool,
    record: PhantomData<fn() -> T>,
}

impl<R: Read, T: FromAvroOwned> Iterator for Records<R, T> {
    type Item = Result<T, ReadError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended {
            return None;
        }
        let record = self.reader.read().transpose();
        self.has_ended = !matches!(record, Some(Ok(_)));
        record
    }
}

impl<R: Read, T: FromAvroOwned> FusedIterator for Records<R, T> {}

impl<R, T> fmt::Debug for Records<R, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Records").field("reader", &self.reader).finish_non_exhaustive()
    }
}
