use std::mem;

use bytes::Bytes;

use super::buffers;
use crate::Dialect;

/// Peers send a few empty buffers or messages in a row. More can only be meant to waste time.
pub(crate) const MAX_EMPTIES: u32 = 1024;

/// A whole message, its buffers joined.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Frame {
    /// 0 in a dialect without ids.
    pub(crate) id: u32,
    pub(crate) message: Bytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum FramingError {
    #[error("a message exceeds max_message_size ({0} bytes)")]
    TooLarge(usize),
    #[error("a message claims {0} buffers, too many for max_message_size")]
    TooManyBuffers(u32),
    #[error("more than {MAX_EMPTIES} empty buffers came in a row")]
    EndlessEmpties,
}

/// Finds the messages in a stream of bytes, however it is cut.
///
/// Netty framing is `id, count, (length, bytes) × count`. The specification's is `(length, bytes)*, 0`. The numbers
/// are big-endian, of 32 bits.
#[derive(Debug)]
pub(crate) struct Deframer {
    has_ids: bool,
    max_message_size: usize,
    next: Part,
    /// The number being read, and how many of its bytes have come.
    number: (u32, u8),
    id: u32,
    /// `None` while only a terminator can end the message.
    buffers_left: Option<u32>,
    empties: u32,
    message: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Part {
    Id,
    Count,
    Length,
    Data { missing: usize },
}

impl Deframer {
    pub(crate) fn new(dialect: Dialect, max_message_size: usize) -> Self {
        let has_ids = dialect.has_ids();
        let next = if has_ids { Part::Id } else { Part::Length };
        let message = Vec::new();
        Self { has_ids, max_message_size, next, number: (0, 0), id: 0, buffers_left: None, empties: 0, message }
    }

    /// Ends the next message after `count` buffers, even if no terminator follows.
    pub(crate) fn end_after(&mut self, count: u32) {
        self.buffers_left = Some(count);
    }

    /// Whether a message has begun and not ended.
    pub(crate) fn is_partial(&self) -> bool {
        let start = if self.has_ids { Part::Id } else { Part::Length };
        self.next != start || self.number.1 > 0 || !self.message.is_empty()
    }

    /// The id of the message being read.
    pub(crate) fn id(&self) -> u32 {
        self.id
    }

    /// How many bytes the buffer being read still lacks.
    #[inline]
    pub(crate) fn missing(&self) -> usize {
        if let Part::Data { missing } = self.next { missing } else { 0 }
    }

    /// Frees a partial message that will never be whole.
    pub(crate) fn discard(&mut self) {
        self.message = Vec::new();
    }

    pub(crate) fn memory_size(&self) -> usize {
        self.message.capacity()
    }

    /// Consumes `input` up to the end of the next message, or all of it.
    pub(crate) fn next(&mut self, input: &mut &[u8]) -> Result<Option<Frame>, FramingError> {
        loop {
            if let Part::Data { missing } = self.next {
                let data = input.split_off(..missing.min(input.len())).unwrap_or_default();
                buffers::make_room(&mut self.message, data.len(), missing);
                self.message.extend_from_slice(data);
                if data.len() < missing {
                    self.next = Part::Data { missing: missing - data.len() };
                    return Ok(None);
                }
                self.next = Part::Length;
            }
            if self.next == Part::Length && self.buffers_left == Some(0) {
                return Ok(Some(self.end_message()));
            }
            let Some(number) = self.read_number(input) else { return Ok(None) };
            match self.next {
                Part::Id => (self.id, self.next) = (number, Part::Count),
                Part::Count if number as usize > (self.max_message_size / 64).max(1 << 16) => {
                    return Err(FramingError::TooManyBuffers(number));
                }
                Part::Count => (self.buffers_left, self.next) = (Some(number), Part::Length),
                _ if number == 0 && !self.has_ids => return Ok(Some(self.end_message())),
                _ => self.begin_buffer(number as usize)?,
            }
        }
    }

    /// Lets `read` append up to so many bytes straight to the message, if the buffer being read lacks at least a chunk.
    pub(crate) fn read_in_place<T>(&mut self, read: impl FnOnce(&mut Vec<u8>, usize) -> T) -> Option<T> {
        let Part::Data { missing: missing @ buffers::CHUNK.. } = self.next else { return None };
        buffers::make_room(&mut self.message, 1, missing);
        let (before, room) = (self.message.len(), self.message.capacity() - self.message.len());
        let outcome = read(&mut self.message, missing.min(room));
        self.next = Part::Data { missing: missing - (self.message.len() - before) };
        Some(outcome)
    }

    fn begin_buffer(&mut self, length: usize) -> Result<(), FramingError> {
        if length > self.max_message_size - self.message.len() {
            return Err(FramingError::TooLarge(self.max_message_size));
        }
        self.empties = if length == 0 { self.empties + 1 } else { 0 };
        if self.empties > MAX_EMPTIES {
            return Err(FramingError::EndlessEmpties);
        }
        self.buffers_left = self.buffers_left.map(|left| left - 1);
        self.next = Part::Data { missing: length };
        Ok(())
    }

    fn end_message(&mut self) -> Frame {
        (self.buffers_left, self.empties) = (None, 0);
        self.next = if self.has_ids { Part::Id } else { Part::Length };
        Frame { id: self.id, message: buffers::freeze(mem::take(&mut self.message)) }
    }

    #[inline]
    fn read_number(&mut self, input: &mut &[u8]) -> Option<u32> {
        if let (0, Some((number, rest))) = (self.number.1, input.split_first_chunk()) {
            *input = rest;
            return Some(u32::from_be_bytes(*number));
        }
        while self.number.1 < 4 {
            self.number = (self.number.0 << 8 | u32::from(*input.split_off_first()?), self.number.1 + 1);
        }
        Some(mem::take(&mut self.number).0)
    }
}
