use std::fmt;

use bytes::Bytes;

use super::SHARED_FROM;
use super::varint::{self, HIGH_BITS};
use crate::{Encode, Payload};

/// Writes Avro's binary encoding to memory. Clear and reuse one to encode without allocating.
///
/// ```
/// use avro_core::binary::Writer;
///
/// let mut writer = Writer::new();
/// writer.long(27);
/// writer.str("foo");
/// assert_eq!(writer.into_vec(), b"\x36\x06foo");
/// ```
#[derive(Clone, Default)]
pub struct Writer {
    buffer: Vec<u8>,
    /// Large values held by reference, each with the place in `buffer` that it comes before.
    shared: Vec<(usize, Bytes)>,
    shared_len: usize,
}

impl Writer {
    /// An empty writer.
    #[inline]
    pub const fn new() -> Self {
        Self { buffer: Vec::new(), shared: Vec::new(), shared_len: 0 }
    }

    /// An empty writer with room for `capacity` bytes.
    #[inline]
    pub fn with_capacity(capacity: usize) -> Self {
        Vec::with_capacity(capacity).into()
    }

    /// How many bytes have been written.
    #[inline]
    pub fn len(&self) -> usize {
        self.buffer.len() + self.shared_len
    }

    /// Whether nothing has been written.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Forgets all that was written, and keeps the memory.
    #[inline]
    pub fn clear(&mut self) {
        self.buffer.clear();
        if self.shared_len > 0 {
            self.shared.clear();
            self.shared_len = 0;
        }
    }

    /// Forgets all but the first `len` bytes.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.joined().truncate(len);
    }

    /// All that was written. Values held by reference are copied in first, which is why this takes `&mut self`.
    #[inline]
    pub fn as_slice(&mut self) -> &[u8] {
        self.joined()
    }

    /// All that was written, in one piece.
    #[inline]
    pub fn into_vec(mut self) -> Vec<u8> {
        self.joined();
        self.buffer
    }

    /// All that was written, with large `bytes` values still held by reference.
    #[inline]
    pub fn into_payload(self) -> Payload {
        let buffer = Bytes::from(self.buffer);
        if self.shared.is_empty() {
            return buffer.into();
        }
        let (mut chunks, mut start) = (Vec::new(), 0);
        for (place, value) in self.shared {
            chunks.extend([buffer.slice(start..place), value]);
            start = place;
        }
        chunks.into_iter().chain([buffer.slice(start..)]).collect()
    }

    /// Writes any encodable type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn write<T: Encode + ?Sized>(&mut self, value: &T) {
        value.write(self);
    }

    /// Writes a `fixed`, or bytes that are already encoded.
    #[inline(always)]
    pub fn fixed(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
    }

    /// As [`fixed`](Self::fixed), but holds 16 KiB or more by reference.
    #[inline]
    pub fn fixed_shared(&mut self, bytes: &Bytes) {
        if bytes.len() < SHARED_FROM {
            return self.fixed(bytes);
        }
        self.shared_len += bytes.len();
        self.shared.push((self.buffer.len(), bytes.clone()));
    }

    /// Writes a `boolean`.
    #[inline(always)]
    pub fn boolean(&mut self, value: bool) {
        self.buffer.push(value.into());
    }

    /// Writes an `int`.
    #[inline(always)]
    pub fn int(&mut self, value: i32) {
        self.long(value.into());
    }

    /// Writes a `long`.
    #[inline(always)]
    pub fn long(&mut self, value: i64) {
        let value = varint::zigzag(value);
        if value >= 1 << 56 {
            return self.long_of_over_eight_bytes(value);
        }
        // 37 / 256 is near enough to 1 / 7.
        let continued = (((value | 1).ilog2() * 37) >> 8) as usize;
        let end = self.buffer.len() + continued + 1;
        self.fixed(&(varint::spread(value) | HIGH_BITS & ((1 << (continued * 8)) - 1)).to_le_bytes());
        self.buffer.truncate(end);
    }

    /// Writes a `float`.
    #[inline(always)]
    pub fn float(&mut self, value: f32) {
        self.fixed(&value.to_le_bytes());
    }

    /// Writes a `double`.
    #[inline(always)]
    pub fn double(&mut self, value: f64) {
        self.fixed(&value.to_le_bytes());
    }

    /// Writes the index of an enum's symbol or a union's branch.
    #[inline(always)]
    pub fn index(&mut self, index: usize) {
        self.length(index);
    }

    /// Writes the length of a `string` or `bytes`, or the count of a block.
    #[inline(always)]
    pub fn length(&mut self, len: usize) {
        if len < 64 { self.buffer.push(len as u8 * 2) } else { self.long_length(len) }
    }

    /// Writes `bytes`.
    #[inline(always)]
    pub fn slice(&mut self, bytes: &[u8]) {
        self.length(bytes.len());
        self.fixed(bytes);
    }

    /// Writes `bytes`, by reference if there are 16 KiB or more.
    #[inline]
    pub fn bytes(&mut self, bytes: &Bytes) {
        self.length(bytes.len());
        self.fixed_shared(bytes);
    }

    /// Writes a `string`.
    #[inline(always)]
    pub fn str(&mut self, text: &str) {
        self.slice(text.as_bytes());
    }

    /// Writes an array or a map as one block of `count` items, which `items` writes.
    #[inline(always)]
    pub fn block(&mut self, count: usize, items: impl FnOnce(&mut Self)) {
        if count > 0 {
            self.length(count);
            items(self);
        }
        self.buffer.push(0);
    }

    /// Writes an array, each item with `item`.
    #[inline(always)]
    pub fn array<T>(&mut self, items: &[T], mut item: impl FnMut(&mut Self, &T)) {
        self.block(items.len(), |writer| items.iter().for_each(|each| item(writer, each)));
    }

    /// Writes a map, each value with `value`.
    #[inline(always)]
    pub fn map<K: AsRef<str>, V>(
        &mut self,
        entries: impl IntoIterator<Item = (K, V), IntoIter: ExactSizeIterator>,
        mut value: impl FnMut(&mut Self, V),
    ) {
        let entries = entries.into_iter();
        self.block(entries.len(), |writer| {
            for (key, each) in entries {
                writer.str(key.as_ref());
                value(writer, each);
            }
        });
    }

    /// The buffer with everything in it.
    #[inline(always)]
    pub(crate) fn joined(&mut self) -> &mut Vec<u8> {
        if self.shared_len > 0 {
            self.join();
        }
        &mut self.buffer
    }

    /// Appends the first `len` of `bytes`. For a few, copying a whole window and cutting it back beats calling `memcpy`.
    #[inline(always)]
    pub(crate) fn prefix(&mut self, bytes: &[u8], len: usize) {
        match bytes.first_chunk::<16>() {
            Some(window) if len <= window.len() => {
                let end = self.buffer.len() + len;
                self.fixed(window);
                self.buffer.truncate(end);
            }
            _ => self.fixed(&bytes[..len]),
        }
    }

    /// Appends bytes that the compiler can copy in bulk.
    #[inline(always)]
    pub(super) fn extend(&mut self, bytes: impl Iterator<Item = u8>) {
        self.buffer.extend(bytes);
    }

    fn join(&mut self) {
        let first = self.shared[0].0;
        let (tail, mut start) = (self.buffer.split_off(first), 0);
        self.buffer.reserve(tail.len() + std::mem::take(&mut self.shared_len));
        for (place, value) in self.shared.drain(..) {
            self.buffer.extend_from_slice(&tail[start..place - first]);
            self.buffer.extend_from_slice(&value);
            start = place - first;
        }
        self.buffer.extend_from_slice(&tail[start..]);
    }

    #[inline]
    fn long_of_over_eight_bytes(&mut self, value: u64) {
        self.fixed(&(varint::spread(value) | HIGH_BITS).to_le_bytes());
        // The value's top bit doubles as the ninth byte's continuation bit.
        let end = self.buffer.len() + 1 + (value >> 63) as usize;
        self.fixed(&[(value >> 56) as u8, 1]);
        self.buffer.truncate(end);
    }

    /// Not inlined, to keep the code for each string small.
    #[inline(never)]
    fn long_length(&mut self, len: usize) {
        self.long(len as i64);
    }
}

/// Continues after the bytes that the vector holds.
impl From<Vec<u8>> for Writer {
    #[inline]
    fn from(buffer: Vec<u8>) -> Self {
        Self { buffer, ..Self::new() }
    }
}

impl fmt::Debug for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").field("len", &self.len()).finish()
    }
}
