use std::collections::VecDeque;
use std::io::IoSlice;

use avro_core::Payload;
use bytes::{Buf, Bytes};

use super::buffers;
use crate::Dialect;

/// From this size on, a piece of a message is queued by reference.
const UNCOPIED_FROM: usize = 4 << 10;

/// One piece of a message.
#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    Slice(&'a [u8]),
    Payload(&'a Payload),
}

impl Part<'_> {
    #[inline]
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Slice(slice) => slice.len(),
            Self::Payload(payload) => payload.len(),
        }
    }
}

/// Framed messages that wait to be written, so that many leave in one system call.
#[derive(Debug, Default)]
pub(crate) struct Outbox {
    chunks: VecDeque<Bytes>,
    chunks_len: usize,
    /// Small pieces, which follow the chunks.
    tail: Vec<u8>,
}

impl Outbox {
    /// Frames a message. Its size must fit in 31 bits.
    ///
    /// Netty peers join buffers before they decode, so they get one. The others get one a part, because yaq loses
    /// whatever follows a value in its buffer.
    #[inline]
    pub(crate) fn push(&mut self, dialect: Dialect, id: u32, parts: &[Part<'_>]) {
        buffers::borrow_chunk(&mut self.tail);
        if dialect.has_ids() {
            let size: usize = parts.iter().map(|part| part.len()).sum();
            self.tail.extend_from_slice([id, 1, size as u32].map(u32::to_be_bytes).as_flattened());
            return parts.iter().for_each(|part| self.append(*part));
        }
        for part in parts.iter().filter(|part| part.len() > 0) {
            self.tail.extend_from_slice(&(part.len() as u32).to_be_bytes());
            self.append(*part);
        }
        self.tail.extend_from_slice(&[0; 4]);
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.chunks_len + self.tail.len()
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Fills `slices` with what is to be written next, and returns how many it used.
    pub(crate) fn slices<'a>(&'a self, slices: &mut [IoSlice<'a>]) -> usize {
        let pieces = self.chunks.iter().map(Bytes::as_ref).chain([self.tail.as_slice()]);
        slices.iter_mut().zip(pieces).map(|(slice, piece)| *slice = IoSlice::new(piece)).count()
    }

    /// Forgets the first `written` bytes.
    pub(crate) fn advance(&mut self, mut written: usize) {
        if written == self.len() {
            return self.clear();
        }
        self.seal();
        self.chunks_len -= written;
        while let Some(chunk) = self.chunks.pop_front_if(|chunk| chunk.len() <= written) {
            written -= chunk.len();
        }
        if let Some(chunk) = self.chunks.front_mut() {
            chunk.advance(written);
        }
    }

    pub(crate) fn clear(&mut self) {
        (self.chunks, self.chunks_len) = (VecDeque::new(), 0);
        buffers::return_chunk(&mut self.tail);
    }

    pub(crate) fn into_chunks(mut self) -> VecDeque<Bytes> {
        self.seal();
        buffers::return_chunk(&mut self.tail);
        self.chunks
    }

    #[inline]
    fn append(&mut self, part: Part<'_>) {
        let payload = match part {
            Part::Slice(slice) => return self.tail.extend_from_slice(slice),
            Part::Payload(payload) => payload,
        };
        for chunk in payload.chunks() {
            if chunk.len() < UNCOPIED_FROM {
                self.tail.extend_from_slice(chunk);
            } else {
                self.seal();
                self.push_chunk(chunk.clone());
            }
        }
    }

    /// Moves the tail's bytes to the chunks.
    fn seal(&mut self) {
        if !self.tail.is_empty() {
            self.push_chunk(Bytes::copy_from_slice(&self.tail));
            self.tail.clear();
        }
    }

    fn push_chunk(&mut self, chunk: Bytes) {
        self.chunks_len += chunk.len();
        self.chunks.push_back(chunk);
    }
}
