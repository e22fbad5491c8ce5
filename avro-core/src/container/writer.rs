use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;
use std::time::SystemTime;

use super::block_writer::Settings;
use super::header::Metadata;
use super::input::Input;
use super::{
    Block, BlockWriter, Codec, DEFAULT_MAX_BLOCK_SIZE, DEFAULT_MAX_HEADER_SIZE, Header, ReadError, ReadErrorKind,
    ReadOptions, SyncMarker, WriteError,
};
use crate::binary::Writer;
use crate::describe::quoted;
use crate::{EncodeError, Schema, ToAvro};

/// The settings of a [`FileWriter`].
#[derive(Clone, Debug)]
#[must_use]
pub struct WriteOptions {
    codec: Codec,
    level: Option<i32>,
    block_size: usize,
    max_block_size: usize,
    metadata: Metadata,
    sync_marker: Option<SyncMarker>,
}

impl WriteOptions {
    /// How blocks are compressed. Default: [`Codec::Null`].
    pub fn codec(self, codec: Codec) -> Self {
        Self { codec, ..self }
    }

    /// The level of compression. Each [`Codec`] states its range and its default.
    pub fn level(self, level: i32) -> Self {
        Self { level: Some(level), ..self }
    }

    /// A block ends once it has this many bytes, before compression. Default: 64 KiB.
    pub fn block_size(self, block_size: usize) -> Self {
        Self { block_size, ..self }
    }

    /// No block is larger than this before compression, and a record that is gets refused. Default: as for
    /// [readers](super::ReadOptions::max_block_size), so that they can read all that is written.
    pub fn max_block_size(self, max_block_size: usize) -> Self {
        Self { max_block_size, ..self }
    }

    /// Adds an entry to the header. Keys that start with `avro.` are reserved.
    pub fn metadata(mut self, key: impl Into<String>, value: impl Into<Vec<u8>>) -> Self {
        self.metadata.insert(key.into(), value.into());
        self
    }

    /// Makes the output reproducible. Default: random, so that no record can imitate it to a reader of a range.
    pub fn sync_marker(self, sync_marker: [u8; 16]) -> Self {
        Self { sync_marker: Some(sync_marker), ..self }
    }

    /// Starts a file by writing its header to `output`, which needs no buffering.
    ///
    /// # Errors
    ///
    /// If the output fails, or with [`InvalidInput`](io::ErrorKind::InvalidInput) if the codec lacks the level or a
    /// metadata key is reserved.
    pub fn create<W: Write>(&self, mut output: W, schema: &Schema) -> io::Result<FileWriter<W>> {
        if let Some(key) = self.metadata.keys().find(|key| key.starts_with("avro.")) {
            let cause = format!("the metadata key {} is reserved for Avro", quoted(key));
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        }
        let sync_marker = self.sync_marker.unwrap_or_else(random_sync_marker);
        let blocks = self.block_writer(Header::new(schema, self.codec, self.metadata.clone(), sync_marker))?;
        output.write_all(&blocks.header.encode())?;
        Ok(FileWriter { output: Some(output), blocks })
    }

    /// Goes on writing an existing file, which keeps its own schema, codec, metadata and sync marker.
    ///
    /// # Errors
    ///
    /// If the file fails, its header cannot be read, its codec lacks the level, or its last block is cut short.
    pub fn append<F: Read + Write + Seek>(&self, mut file: F) -> Result<FileWriter<F>, ReadError> {
        let failed = |error| ReadError::new(ReadErrorKind::Io, 0, error);
        file.rewind().map_err(failed)?;
        let header = Header::read(&mut Input::new(&mut file), DEFAULT_MAX_HEADER_SIZE)?;
        let mut ending = SyncMarker::default();
        file.seek(SeekFrom::End(-(ending.len() as i64))).and_then(|_| file.read_exact(&mut ending)).map_err(failed)?;
        if ending != header.sync_marker() {
            // Records after a broken block would be out of reach. Reading up to it finds the offset to cut the file at.
            file.rewind().map_err(failed)?;
            let mut reader = ReadOptions::default().max_block_size(self.max_block_size).open(&mut file)?;
            while reader.next_block()?.is_some() {}
            file.seek(SeekFrom::End(0)).map_err(failed)?;
        }
        Ok(FileWriter { blocks: self.block_writer(header).map_err(failed)?, output: Some(file) })
    }

    fn block_writer(&self, header: Header) -> io::Result<BlockWriter> {
        let (level, max_block_size) = (header.codec().level(self.level)?, self.max_block_size);
        let settings = Settings { level, block_size: self.block_size.min(max_block_size), max_block_size };
        Ok(BlockWriter::new(Arc::new(header), settings))
    }
}

impl Default for WriteOptions {
    fn default() -> Self {
        Self {
            codec: Codec::Null,
            level: None,
            block_size: 64 << 10,
            max_block_size: DEFAULT_MAX_BLOCK_SIZE,
            metadata: Metadata::new(),
            sync_marker: None,
        }
    }
}

/// The standard library keys its hashes from the operating system's randomness.
fn random_sync_marker() -> SyncMarker {
    let half = || u128::from(RandomState::new().hash_one(SystemTime::now()));
    (half() << 64 | half()).to_le_bytes()
}

/// Writes a container file, a block at a time.
///
/// End with [`finish`](Self::finish). Dropping the writer writes its last block too, but a failure can then only be
/// printed to standard error.
pub struct FileWriter<W: Write> {
    /// Gone once it has failed or panicked, since the file may then end inside a block.
    output: Option<W>,
    blocks: BlockWriter,
}

impl<W: Write> FileWriter<W> {
    /// Starts a file with the default [`WriteOptions`].
    ///
    /// # Errors
    ///
    /// If the output fails.
    pub fn new(output: W, schema: &Schema) -> io::Result<Self> {
        WriteOptions::default().create(output, schema)
    }

    /// The file's schema, codec and metadata.
    pub fn header(&self) -> &Header {
        &self.blocks.header
    }

    /// Adds a record.
    ///
    /// # Errors
    ///
    /// If it does not fit the schema or is over `max_block_size`, or if the output fails or has failed.
    #[inline]
    pub fn write(&mut self, record: &(impl ToAvro + ?Sized)) -> Result<(), WriteError> {
        self.add(|blocks| blocks.write(record))
    }

    /// Adds a record that is already encoded, after checking that it is one datum of the schema.
    ///
    /// # Errors
    ///
    /// As [`write`](Self::write).
    pub fn write_encoded(&mut self, datum: &[u8]) -> Result<(), WriteError> {
        self.add(|blocks| blocks.write_encoded(datum))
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
        self.add(|blocks| blocks.write_with(encode))
    }

    /// Adds a block as it is, after the records so far. It may come from a [`BlockWriter`] or from another file.
    ///
    /// # Errors
    ///
    /// If its schema or codec is not this file's, or if the output fails or has failed.
    pub fn write_block(&mut self, block: &Block) -> Result<(), WriteError> {
        if block.header.codec() != self.header().codec() || !block.has_schema_of(self.header()) {
            return Err(EncodeError::new("the block comes from a file of another schema or codec").into());
        }
        self.blocks.end_block()?;
        self.write_sealed()?;
        let sync_marker = self.header().sync_marker();
        Ok(with_output(&mut self.output, |output| put(block, sync_marker, output))?)
    }

    /// A writer of [`Block`]s for this file, with the same options.
    pub fn block_writer(&self) -> BlockWriter {
        BlockWriter::new(Arc::clone(&self.blocks.header), self.blocks.settings)
    }

    /// Ends the current block and flushes the output, which then holds a whole file.
    ///
    /// # Errors
    ///
    /// If the output fails or has failed.
    pub fn flush(&mut self) -> io::Result<()> {
        self.blocks.end_block()?;
        self.write_sealed()?;
        with_output(&mut self.output, W::flush)
    }

    /// Flushes, and gives back the output.
    ///
    /// # Errors
    ///
    /// If the output fails or has failed.
    pub fn finish(mut self) -> io::Result<W> {
        self.flush()?;
        self.output.take().ok_or_else(failed_earlier)
    }

    #[inline(always)]
    fn add<E: From<WriteError>>(&mut self, add: impl FnOnce(&mut BlockWriter) -> Result<(), E>) -> Result<(), E> {
        if self.output.is_none() {
            return Err(WriteError::Io(failed_earlier()).into());
        }
        add(&mut self.blocks)?;
        if !self.blocks.sealed.is_empty() {
            self.write_sealed().map_err(WriteError::Io)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn write_sealed(&mut self) -> io::Result<()> {
        let sync_marker = self.header().sync_marker();
        for block in self.blocks.sealed.drain(..) {
            with_output(&mut self.output, |output| put(&block, sync_marker, output))?;
            self.blocks.spare = block.data;
        }
        Ok(())
    }
}

fn put(block: &Block, sync_marker: SyncMarker, output: &mut impl Write) -> io::Result<()> {
    let mut sizes = Writer::new();
    sizes.length(block.count);
    sizes.length(block.data.len());
    [sizes.as_slice(), &block.data, &sync_marker].into_iter().try_for_each(|part| output.write_all(part))
}

/// Puts the output back only if `write` succeeds.
fn with_output<W>(slot: &mut Option<W>, write: impl FnOnce(&mut W) -> io::Result<()>) -> io::Result<()> {
    let mut output = slot.take().ok_or_else(failed_earlier)?;
    write(&mut output)?;
    *slot = Some(output);
    Ok(())
}

#[cold]
fn failed_earlier() -> io::Error {
    io::Error::other("an earlier write to this file failed")
}

impl<W: Write> Drop for FileWriter<W> {
    fn drop(&mut self) {
        if self.output.is_some()
            && let Err(error) = self.flush()
        {
            // `eprintln!` would panic if standard error were closed.
            _ = writeln!(io::stderr(), "an Avro file was dropped unfinished, and its last records are lost: {error}");
        }
    }
}

impl<W: Write> fmt::Debug for FileWriter<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileWriter").field("blocks", &self.blocks).finish_non_exhaustive()
    }
}
