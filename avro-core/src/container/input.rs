use std::io::{self, BufRead, BufReader, Read, Seek};

use super::{ReadError, ReadErrorKind, SyncMarker};
use crate::binary::Reader;

/// A file's bytes, with the offset that errors need.
pub(super) struct Input<R> {
    bytes: BufReader<R>,
    offset: u64,
    /// Where the header or the block that is being read starts.
    part: u64,
}

impl<R: Read> Input<R> {
    pub(super) fn new(bytes: R) -> Self {
        Self { bytes: BufReader::new(bytes), offset: 0, part: 0 }
    }

    pub(super) fn offset(&self) -> u64 {
        self.offset
    }

    /// Notes that a block starts here, unless the file has ended.
    pub(super) fn begin_block(&mut self) -> Result<bool, ReadError> {
        self.part = self.offset;
        Ok(self.peek()?.is_some())
    }

    pub(super) fn error(&self, kind: ReadErrorKind, cause: impl ToString) -> ReadError {
        ReadError::new(kind, self.part, cause.to_string())
    }

    pub(super) fn long(&mut self) -> Result<i64, ReadError> {
        let mut encoded = [0; 10];
        for slot in &mut encoded {
            *slot = self.byte()?;
            if *slot < 0x80 {
                break;
            }
        }
        Reader::new(&encoded).long().map_err(|_| self.error(ReadErrorKind::Invalid, "a number has more than 64 bits"))
    }

    pub(super) fn size(&mut self, what: &str) -> Result<usize, ReadError> {
        let size = self.long()?;
        size.try_into().map_err(|_| self.error(ReadErrorKind::Invalid, format_args!("{size} is not a valid {what}")))
    }

    pub(super) fn sync_marker(&mut self) -> Result<SyncMarker, ReadError> {
        let mut marker = SyncMarker::default();
        for slot in &mut marker {
            *slot = self.byte()?;
        }
        Ok(marker)
    }

    /// Replaces `buffer` with the next `len` bytes.
    pub(super) fn take(&mut self, len: usize, buffer: &mut Vec<u8>) -> Result<(), ReadError> {
        let filled = fill(&mut self.bytes, len, buffer);
        self.offset += buffer.len() as u64;
        filled.map_err(|error| self.failed(error))?;
        if buffer.len() < len { Err(self.truncated()) } else { Ok(()) }
    }

    /// Reads through the next `marker`, or else to the offset `end` or the end of the file. Tells whether it found one.
    pub(super) fn find(&mut self, marker: SyncMarker, end: u64) -> Result<bool, ReadError> {
        let (first_possible, mut window) = (self.offset + marker.len() as u64, 0);
        while self.offset < end && self.peek()?.is_some() {
            window = window << 8 | u128::from(self.byte()?);
            if window == u128::from_be_bytes(marker) && self.offset >= first_possible {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn byte(&mut self) -> Result<u8, ReadError> {
        let byte = self.peek()?.ok_or_else(|| self.truncated())?;
        self.bytes.consume(1);
        self.offset += 1;
        Ok(byte)
    }

    fn peek(&mut self) -> Result<Option<u8>, ReadError> {
        loop {
            match self.bytes.fill_buf() {
                Ok(bytes) => return Ok(bytes.first().copied()),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(self.failed(error)),
            }
        }
    }

    fn truncated(&self) -> ReadError {
        self.error(ReadErrorKind::Truncated, format_args!("the file ends early, at byte {}", self.offset))
    }

    fn failed(&self, error: io::Error) -> ReadError {
        ReadError::new(ReadErrorKind::Io, self.part, error)
    }
}

impl<R: Read + Seek> Input<R> {
    /// Seeks by distance, since the file need not start at the stream's position 0.
    pub(super) fn seek(&mut self, offset: u64) -> Result<(), ReadError> {
        self.part = offset;
        let distance = offset.checked_signed_diff(self.offset).ok_or_else(|| io::ErrorKind::InvalidInput.into());
        distance.and_then(|distance| self.bytes.seek_relative(distance)).map_err(|error| self.failed(error))?;
        self.offset = offset;
        Ok(())
    }
}

/// Replaces `buffer` with up to `max` bytes of `source`. It grows with the bytes that arrive, never with `max`.
///
/// Unlike `read_to_end` it offers all of a reused buffer at once, which lets a decompressor work in a single pass.
pub(super) fn fill(mut source: impl Read, max: usize, buffer: &mut Vec<u8>) -> io::Result<()> {
    const FIRST_ROOM: usize = 96 << 10;
    buffer.resize(buffer.len().max(FIRST_ROOM).min(max), 0);
    let mut len = 0;
    let outcome = loop {
        if len == max {
            break Ok(());
        }
        if len == buffer.len() {
            let room = len.min(max - len);
            buffer.reserve_exact(room);
            buffer.resize(len + room, 0);
        }
        match source.read(&mut buffer[len..]) {
            Ok(0) => break Ok(()),
            Ok(count) => len += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => break Err(error),
        }
    };
    buffer.truncate(len);
    outcome
}
