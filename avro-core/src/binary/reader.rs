use std::fmt::{self, Display};
use std::num::NonZeroUsize;

use bytes::Bytes;

use super::faults::{bad_index, bad_varint, out_of_range, too_deep, too_large, too_many, trailing, truncated};
use super::varint::{self, HIGH_BITS};
use super::{Entries, SHARED_FROM};
use crate::{Decode, DecodeError, DecodeErrorKind, Limits};

/// Reads Avro's binary encoding from a slice, within [`Limits`].
///
/// Every method fails with a [`DecodeError`] if the input ends early, is invalid, or passes a limit.
///
/// ```
/// use avro_core::binary::Reader;
///
/// let mut reader = Reader::new(b"\x36\x06foo");
/// assert_eq!(reader.long()?, 27);
/// assert_eq!(reader.str()?, "foo");
/// reader.finish()?;
/// # Ok::<(), avro_core::DecodeError>(())
/// ```
// Cold paths take values rather than `self`, so that an inlined reader can stay in registers.
#[derive(Clone)]
pub struct Reader<'a> {
    rest: &'a [u8],
    input_len: usize,
    source: Option<&'a Bytes>,
    limits: Limits,
    items_left: usize,
    memory_left: usize,
    records: u32,
    collections: u32,
    /// Where on the stack the outermost [`recursive`](Self::recursive) record is being read.
    pub(crate) stack_start: Option<NonZeroUsize>,
}

impl<'a> Reader<'a> {
    /// A reader with the default limits.
    #[inline(always)]
    pub fn new(input: &'a [u8]) -> Self {
        let limits = Limits::default();
        let (input_len, source) = (input.len(), None);
        Self {
            rest: input,
            input_len,
            source,
            limits,
            items_left: 0,
            memory_left: 0,
            records: 0,
            collections: 0,
            stack_start: None,
        }
        .with_limits(limits)
    }

    /// A reader whose [`bytes`](Self::bytes) values of 16 KiB or more share `input`'s memory.
    #[inline(always)]
    pub fn shared(input: &'a Bytes) -> Self {
        Self { source: Some(input), ..Self::new(input) }
    }

    /// Replaces the limits.
    #[inline(always)]
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self.begin_datum();
        self
    }

    /// The limits in force.
    #[inline]
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// Starts the limits afresh, for the next of several data in one input.
    #[inline(always)]
    pub fn begin_datum(&mut self) {
        self.items_left = self.rest.len().saturating_add(self.limits.max_empty_items as usize);
        self.memory_left = self.limits.max_memory;
        (self.records, self.collections) = (0, 0);
    }

    /// How many bytes have been read.
    #[inline(always)]
    pub fn offset(&self) -> usize {
        self.input_len - self.rest.len()
    }

    /// The bytes not yet read.
    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// The buffer that a [shared](Self::shared) reader reads.
    #[inline(always)]
    pub(crate) fn source(&self) -> Option<&'a Bytes> {
        self.source
    }

    /// Fails if any bytes are left: the sign of data read with the wrong schema.
    #[inline(always)]
    pub fn finish(&self) -> Result<(), DecodeError> {
        if self.rest.is_empty() { Ok(()) } else { Err(trailing(self.offset(), self.rest.len())) }
    }

    /// An error of kind [`Invalid`](DecodeErrorKind::Invalid) at the current offset.
    #[inline(always)]
    pub fn invalid(&self, cause: impl Display) -> DecodeError {
        DecodeError::new(DecodeErrorKind::Invalid, self.offset(), cause)
    }

    /// Reads any decodable type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read<T: Decode<'a>>(&mut self) -> Result<T, DecodeError> {
        T::read(self)
    }

    /// Reads a record's field, and names it in any error.
    // Inlining each field without optimising doubles the time that generated code takes to compile.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field<T: Decode<'a>>(&mut self, name: &str) -> Result<T, DecodeError> {
        T::read(self).map_err(|error| error.in_field(name))
    }

    /// Takes the next `len` bytes as they are.
    #[inline(always)]
    pub fn take(&mut self, len: usize) -> Result<&'a [u8], DecodeError> {
        match self.rest.split_at_checked(len) {
            Some((taken, rest)) => {
                self.rest = rest;
                Ok(taken)
            }
            None => Err(truncated(self.offset(), len, self.rest.len())),
        }
    }

    /// Takes the next `len` bytes as [`Bytes`], which share the input's memory if they are many and it is shared.
    #[inline]
    pub fn take_bytes(&mut self, len: usize) -> Result<Bytes, DecodeError> {
        let taken = self.take(len)?;
        Ok(match self.source {
            Some(source) if len >= SHARED_FROM => source.slice_ref(taken),
            _ => Bytes::copy_from_slice(taken),
        })
    }

    /// Reads a `fixed` of `N` bytes.
    #[inline(always)]
    pub fn fixed<const N: usize>(&mut self) -> Result<[u8; N], DecodeError> {
        match self.rest.split_first_chunk() {
            Some((taken, rest)) => {
                self.rest = rest;
                Ok(*taken)
            }
            None => Err(truncated(self.offset(), N, self.rest.len())),
        }
    }

    /// Reads a `boolean`.
    #[inline(always)]
    pub fn boolean(&mut self) -> Result<bool, DecodeError> {
        match self.fixed()? {
            [byte @ (0 | 1)] => Ok(byte == 1),
            [byte] => Err(out_of_range(self.offset() - 1, "boolean", byte.into())),
        }
    }

    /// Reads an `int`.
    #[inline(always)]
    pub fn int(&mut self) -> Result<i32, DecodeError> {
        let offset = self.offset();
        let value = self.long()?;
        i32::try_from(value).map_err(|_| out_of_range(offset, "int", value))
    }

    /// Reads a `long`.
    #[inline(always)]
    pub fn long(&mut self) -> Result<i64, DecodeError> {
        let (value, length) = match self.rest.first_chunk() {
            Some(word) => {
                let word = u64::from_le_bytes(*word);
                let stops = !word & HIGH_BITS;
                let value = varint::gather(word & (stops ^ stops.wrapping_sub(1)));
                if stops != 0 {
                    self.rest = &self.rest[stops.trailing_zeros() as usize / 8 + 1..];
                    return Ok(varint::unzigzag(value));
                }
                varint::read_bytewise(self.rest, value, 8)
            }
            None => varint::read_bytewise(self.rest, 0, 0),
        };
        if length == 0 {
            return Err(bad_varint(self.offset(), self.rest.len()));
        }
        self.rest = &self.rest[length..];
        Ok(varint::unzigzag(value))
    }

    /// Reads a `float`.
    #[inline(always)]
    pub fn float(&mut self) -> Result<f32, DecodeError> {
        self.fixed().map(f32::from_le_bytes)
    }

    /// Reads a `double`.
    #[inline(always)]
    pub fn double(&mut self) -> Result<f64, DecodeError> {
        self.fixed().map(f64::from_le_bytes)
    }

    /// Reads the length that starts a `string` or `bytes`.
    #[inline(always)]
    pub fn length(&mut self) -> Result<usize, DecodeError> {
        self.unsigned("length")
    }

    /// Reads the index of an enum's symbol or a union's branch, of which there are `count`.
    #[inline(always)]
    pub fn index(&mut self, count: usize) -> Result<usize, DecodeError> {
        let offset = self.offset();
        let index = self.unsigned("index")?;
        if index < count { Ok(index) } else { Err(bad_index(offset, index, count)) }
    }

    /// Reads `bytes`, borrowed from the input.
    #[inline(always)]
    pub fn slice(&mut self) -> Result<&'a [u8], DecodeError> {
        let len = self.length()?;
        self.take(len)
    }

    /// Reads `bytes`; see [`take_bytes`](Self::take_bytes).
    #[inline]
    pub fn bytes(&mut self) -> Result<Bytes, DecodeError> {
        let len = self.length()?;
        self.take_bytes(len)
    }

    /// Reads a `string`, borrowed from the input.
    #[inline(always)]
    pub fn str(&mut self) -> Result<&'a str, DecodeError> {
        let len = self.length()?;
        let window = self.rest.first_chunk::<16>();
        let bytes = self.take(len)?;
        let is_ascii = match window {
            // One masked test, with no branch on the length.
            Some(window) if len < 16 => {
                let high_bits = u128::from(HIGH_BITS) << 64 | u128::from(HIGH_BITS);
                u128::from_le_bytes(*window) & high_bits & ((1 << (len * 8)) - 1) == 0
            }
            _ => bytes.is_ascii(),
        };
        if is_ascii {
            // SAFETY: every byte was just found to be ASCII, which is valid UTF-8.
            #[expect(unsafe_code, reason = "checking short text a second time doubles the cost of borrowed decoding")]
            return Ok(unsafe { str::from_utf8_unchecked(bytes) });
        }
        let offset = self.offset() - len;
        simdutf8::basic::from_utf8(bytes)
            .map_err(|_| DecodeError::new(DecodeErrorKind::Invalid, offset, "a string is not valid UTF-8"))
    }

    /// Reads a `string`.
    #[inline(always)]
    pub fn string(&mut self) -> Result<String, DecodeError> {
        self.str().map(str::to_owned)
    }

    /// Reads the header of an array's or a map's next block and returns its count, which is 0 after the last.
    ///
    /// The items are charged to the limits at `item_size` bytes each, so room for them is safe to reserve.
    #[inline(always)]
    pub fn block(&mut self, item_size: usize) -> Result<usize, DecodeError> {
        let count = match self.small() {
            Some(0) => return Ok(0),
            Some(count) => count,
            None => {
                let count = self.long()?;
                if count < 0 {
                    self.unsigned("block size")?;
                }
                usize::try_from(count.unsigned_abs()).unwrap_or(usize::MAX)
            }
        };
        self.charge_items(count)?;
        self.charge(count.saturating_mul(item_size))?;
        Ok(count)
    }

    /// Reads an array, each item with `item`.
    #[inline(always)]
    pub fn array<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<Vec<T>, DecodeError> {
        let mut items = Vec::new();
        loop {
            let count = self.block(size_of::<T>())?;
            if count == 0 {
                return Ok(items);
            }
            let room = count.min(self.rest.len());
            // A first allocation is much cheaper than growing from nothing.
            if items.is_empty() {
                items = Vec::with_capacity(room)
            } else {
                items.reserve(room)
            }
            for _ in 0..count {
                match item(self) {
                    Ok(item) => items.push(item),
                    Err(error) => return Err(error.in_item(items.len())),
                }
            }
        }
    }

    /// Reads a map, each value with `value`.
    #[inline(always)]
    pub fn map<M: Entries<'a>>(
        &mut self,
        mut value: impl FnMut(&mut Self) -> Result<M::Value, DecodeError>,
    ) -> Result<M, DecodeError> {
        let entry_size = size_of::<(String, M::Value)>();
        let mut count = self.block(entry_size)?;
        let mut map = M::with_room(count.min(self.rest.len()));
        while count > 0 {
            for _ in 0..count {
                let key = self.str()?;
                map.add(key, value(self).map_err(|error| error.in_key(key))?);
            }
            count = self.block(entry_size)?;
        }
        Ok(map)
    }

    /// Reads a record with `fields`, one level deeper. Code for a type that cannot hold itself need not call this.
    #[inline(always)]
    pub fn record<T, E: From<DecodeError>>(&mut self, fields: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<T, E> {
        if self.records >= self.limits.max_depth {
            return Err(too_deep(self.offset(), "records", self.limits).into());
        }
        let left = self.rest.len();
        self.records += 1;
        let record = fields(self);
        self.records -= 1;
        // Records of records of nulls can double at each level without taking a byte.
        if self.rest.len() == left && record.is_ok() {
            self.charge_items(1)?;
        }
        record
    }

    /// Reads an array or a map with `items`, one level deeper. Only code that walks a schema needs to call this.
    #[inline(always)]
    pub fn collection<T, E: From<DecodeError>>(
        &mut self,
        items: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        if self.collections >= self.limits.max_depth {
            return Err(too_deep(self.offset(), "arrays and maps", self.limits).into());
        }
        self.collections += 1;
        let collection = items(self);
        self.collections -= 1;
        collection
    }

    /// Counts `bytes` that are about to be allocated against [`Limits::max_memory`].
    #[inline(always)]
    pub fn charge(&mut self, bytes: usize) -> Result<(), DecodeError> {
        let Some(left) = self.memory_left.checked_sub(bytes) else {
            return Err(too_large(self.offset(), self.limits));
        };
        self.memory_left = left;
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn charge_items(&mut self, count: usize) -> Result<(), DecodeError> {
        let Some(left) = self.items_left.checked_sub(count) else {
            return Err(too_many(self.offset(), self.limits));
        };
        self.items_left = left;
        Ok(())
    }

    /// Lengths, counts and indexes are nearly always below 64, and so take one byte.
    #[inline(always)]
    fn small(&mut self) -> Option<usize> {
        match self.rest {
            [byte, rest @ ..] if byte & 0x81 == 0 => {
                self.rest = rest;
                Some(usize::from(byte >> 1))
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn unsigned(&mut self, what: &'static str) -> Result<usize, DecodeError> {
        if let Some(value) = self.small() {
            return Ok(value);
        }
        let (value, length) = long_unsigned(self.rest, self.offset(), what)?;
        self.rest = &self.rest[length..];
        Ok(value)
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("offset", &self.offset()).field("left", &self.rest.len()).finish()
    }
}

/// Not inlined, to keep the code for each string and union small.
#[inline(never)]
fn long_unsigned(input: &[u8], offset: usize, what: &'static str) -> Result<(usize, usize), DecodeError> {
    let (value, length) = varint::read_bytewise(input, 0, 0);
    if length == 0 {
        return Err(bad_varint(offset, input.len()));
    }
    let value = varint::unzigzag(value);
    Ok((usize::try_from(value).map_err(|_| out_of_range(offset, what, value))?, length))
}
