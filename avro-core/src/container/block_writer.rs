use std::sync::Arc;
use std::{fmt, io, mem};

use super::codec::Compressor;
use super::{Block, Header, WriteError};
use crate::binary::{Reader, Writer};
use crate::{EncodeError, Schema, ToAvro};

/// Records that take no bytes would never fill a block, and readers limit how many one may have.
const MAX_COUNT: usize = 1 << 20;

/// Encodes records and compresses them into [`Block`]s, with no I/O. Make one a thread, with
/// [`FileWriter::block_writer`](super::FileWriter::block_writer).
pub struct BlockWriter {
    pub(super) header: Arc<Header>,
    pub(super) settings: Settings,
    compressor: Compressor,
    plain: Writer,
    /// How many whole records `plain` has, and their length. Any bytes after those are of one that failed or panicked.
    count: usize,
    len: usize,
    pub(super) sealed: Vec<Block>,
    /// The buffer of a block that has been written.
    pub(super) spare: Vec<u8>,
}

#[derive(Clone, Copy)]
pub(super) struct Settings {
    pub(super) level: i32,
    pub(super) block_size: usize,
    pub(super) max_block_size: usize,
}

impl BlockWriter {
    pub(super) fn new(header: Arc<Header>, settings: Settings) -> Self {
        let compressor = Compressor::new(header.codec(), settings.level);
        let (plain, sealed, spare) = Default::default();
        Self { header, settings, compressor, plain, count: 0, len: 0, sealed, spare }
    }

    /// The file's schema.
    pub fn schema(&self) -> &Schema {
        self.header.schema()
    }

    /// Adds a record.
    ///
    /// # Errors
    ///
    /// If it does not fit the schema or is over `max_block_size`, or if the codec fails.
    #[inline]
    pub fn write(&mut self, record: &(impl ToAvro + ?Sized)) -> Result<(), WriteError> {
        self.discard_failed();
        record.to_avro(self.header.schema(), &mut self.plain)?;
        self.commit()
    }

    /// Adds a record that is already encoded, after checking that it is one datum of the schema.
    ///
    /// # Errors
    ///
    /// As [`write`](Self::write).
    pub fn write_encoded(&mut self, datum: &[u8]) -> Result<(), WriteError> {
        let mut reader = Reader::new(datum);
        self.schema().skip(&mut reader).and_then(|()| reader.finish()).map_err(EncodeError::new)?;
        self.write_with(|writer| {
            writer.fixed(datum);
            Ok(())
        })
    }

    /// Adds the record that `encode` appends. It is not checked, and must be one datum of the schema.
    ///
    /// # Errors
    ///
    /// As [`write`](Self::write), and if `encode` fails. What it has appended by then is discarded.
    #[inline]
    pub fn write_with<E: From<WriteError>>(
        &mut self,
        encode: impl FnOnce(&mut Writer) -> Result<(), E>,
    ) -> Result<(), E> {
        self.discard_failed();
        encode(&mut self.plain)?;
        Ok(self.commit()?)
    }

    /// Ends the current block, and hands over all that were made since the last call.
    ///
    /// # Errors
    ///
    /// If the codec fails.
    pub fn take_blocks(&mut self) -> io::Result<Vec<Block>> {
        self.end_block()?;
        Ok(mem::take(&mut self.sealed))
    }

    pub(super) fn end_block(&mut self) -> io::Result<()> {
        self.discard_failed();
        self.seal()
    }

    #[inline(always)]
    fn discard_failed(&mut self) {
        if self.plain.len() != self.len {
            self.plain.truncate(self.len);
        }
    }

    #[inline(always)]
    fn commit(&mut self) -> Result<(), WriteError> {
        if self.plain.len() >= self.settings.block_size || self.count + 1 == MAX_COUNT {
            return self.commit_last();
        }
        (self.count, self.len) = (self.count + 1, self.plain.len());
        Ok(())
    }

    #[inline(never)]
    fn commit_last(&mut self) -> Result<(), WriteError> {
        let (len, max) = (self.plain.len() - self.len, self.settings.max_block_size);
        if len > max {
            let cause = format_args!("the record's {len} bytes are over max_block_size ({max} bytes)");
            return Err(EncodeError::new(cause).into());
        }
        if self.plain.len() > max {
            self.seal()?;
        }
        (self.count, self.len) = (self.count + 1, self.plain.len());
        Ok(self.seal()?)
    }

    /// Compresses the whole records, and leaves any bytes after them.
    fn seal(&mut self) -> io::Result<()> {
        if self.count == 0 {
            return Ok(());
        }
        let (plain, mut data) = (self.plain.joined(), mem::take(&mut self.spare));
        self.compressor.compress(&plain[..self.len], &mut data)?;
        plain.drain(..mem::take(&mut self.len));
        self.sealed.push(Block { count: mem::take(&mut self.count), data, ..Block::empty(&self.header) });
        Ok(())
    }
}

impl fmt::Debug for BlockWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BlockWriter").field("count", &self.count).field("sealed", &self.sealed).finish()
    }
}
