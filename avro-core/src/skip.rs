//! Passing over a datum, with every check that reading it would make.

use crate::binary::Reader;
use crate::schema::{Kind, NodeId, Record};
use crate::{DecodeError, Schema};

/// What a record that is walked but not built counts against `max_memory`. A long chain of records can wrap one byte,
/// so the input's length alone would not bound the work.
const RECORD_COST: usize = 8;

impl Schema {
    /// Passes over one datum, checking that it is valid in this schema's underlying types.
    ///
    /// ```
    /// use avro_core::{Schema, binary::Reader};
    ///
    /// let mut reader = Reader::new(b"\x06foo\x06bar");
    /// Schema::parse(r#""string""#)?.skip(&mut reader)?;
    /// assert_eq!(reader.str()?, "bar");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the input ends early, is invalid, or passes the reader's limits.
    pub fn skip(&self, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
        skip(self, &self.node().kind, reader)
    }
}

/// Walks a record's fields with `fields`, within the limits.
#[inline]
pub(crate) fn walk_record<'a, T>(
    reader: &mut Reader<'a>,
    fields: impl FnOnce(&mut Reader<'a>) -> Result<T, DecodeError>,
) -> Result<T, DecodeError> {
    reader.charge(RECORD_COST)?;
    reader.record(fields)
}

/// Counts a field that takes no bytes. A record can have thousands, in each of a million items.
#[inline]
pub(crate) fn charge_if_empty(kind: &Kind, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
    if matches!(kind, Kind::Null) || matches!(kind, Kind::Fixed(fixed) if fixed.size == 0) {
        reader.charge_items(1)?;
    }
    Ok(())
}

#[inline]
pub(crate) fn skip(schema: &Schema, kind: &Kind, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
    pass_kind::<true>(schema, kind, reader)
}

/// Passes over a string, and returns its bytes.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn text<'a, const CHECK_TEXT: bool>(reader: &mut Reader<'a>) -> Result<&'a [u8], DecodeError> {
    if CHECK_TEXT { reader.str().map(str::as_bytes) } else { reader.slice() }
}

/// As [`skip`], but it can leave the check for UTF-8 to whoever reads the value next.
// An unoptimised build would pay for the inlined reader in each frame of the recursion.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn pass<const CHECK_TEXT: bool>(
    schema: &Schema,
    node: NodeId,
    reader: &mut Reader<'_>,
) -> Result<(), DecodeError> {
    pass_kind::<CHECK_TEXT>(schema, &schema[node].kind, reader)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn pass_kind<const CHECK_TEXT: bool>(schema: &Schema, kind: &Kind, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
    match kind {
        Kind::Array(items) => array::<CHECK_TEXT>(schema, *items, reader),
        Kind::Map(values) => map::<CHECK_TEXT>(schema, *values, reader),
        Kind::Record(fields) => record::<CHECK_TEXT>(schema, fields, reader),
        Kind::Union(union) => branch::<CHECK_TEXT>(schema, &union.branches, reader),
        kind => scalar::<CHECK_TEXT>(kind, reader),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn scalar<const CHECK_TEXT: bool>(kind: &Kind, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
    match kind {
        Kind::Boolean => reader.boolean().map(drop),
        Kind::Int => reader.int().map(drop),
        Kind::Long => reader.long().map(drop),
        Kind::Float => reader.float().map(drop),
        Kind::Double => reader.double().map(drop),
        Kind::Bytes => reader.slice().map(drop),
        Kind::String => text::<CHECK_TEXT>(reader).map(drop),
        Kind::Enum(symbols) => reader.index(symbols.symbols.len()).map(drop),
        Kind::Fixed(fixed) if fixed.size > 0 => reader.take(fixed.size).map(drop),
        _ => charge_if_empty(kind, reader),
    }
}

#[inline(never)]
fn branch<const CHECK_TEXT: bool>(
    schema: &Schema,
    branches: &[NodeId],
    reader: &mut Reader<'_>,
) -> Result<(), DecodeError> {
    let branch = branches[reader.index(branches.len())?];
    if matches!(schema[branch].kind, Kind::Null) { Ok(()) } else { pass::<CHECK_TEXT>(schema, branch, reader) }
}

#[inline(never)]
fn record<const CHECK_TEXT: bool>(
    schema: &Schema,
    record: &Record,
    reader: &mut Reader<'_>,
) -> Result<(), DecodeError> {
    walk_record(reader, |reader| {
        for field in &record.fields {
            pass::<CHECK_TEXT>(schema, field.node, reader).map_err(|error| error.in_field(&field.name))?;
        }
        Ok(())
    })
}

#[inline(never)]
fn array<const CHECK_TEXT: bool>(schema: &Schema, items: NodeId, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
    reader.collection(|reader| {
        let mut done = 0;
        while let count @ 1.. = reader.block(0)? {
            for item in in_bulk(&schema[items].kind, count, reader)..count {
                pass::<CHECK_TEXT>(schema, items, reader).map_err(|error| error.in_item(done + item))?;
            }
            done += count;
        }
        Ok(())
    })
}

#[inline(never)]
fn map<const CHECK_TEXT: bool>(schema: &Schema, values: NodeId, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
    reader.collection(|reader| {
        while let count @ 1.. = reader.block(0)? {
            for _ in 0..count {
                let key = text::<CHECK_TEXT>(reader)?;
                if !matches!(schema[values].kind, Kind::Null) {
                    pass::<CHECK_TEXT>(schema, values, reader)
                        .map_err(|error| error.in_key(&String::from_utf8_lossy(key)))?;
                }
            }
        }
        Ok(())
    })
}

/// Passes over as many of `count` items as are plainly valid, and returns how many those were.
#[inline]
fn in_bulk(kind: &Kind, count: usize, reader: &mut Reader<'_>) -> usize {
    let of_size = |size: usize| (count, count.saturating_mul(size));
    let (items, len) = match kind {
        Kind::Null => of_size(0),
        Kind::Float => of_size(4),
        Kind::Double => of_size(8),
        Kind::Fixed(fixed) => of_size(fixed.size),
        Kind::Long => valid_longs(reader.rest(), count),
        _ => return 0,
    };
    if reader.take(len).is_ok() { items } else { 0 }
}

/// The count and the length of a run of up to `count` valid longs, found eight bytes at a time.
fn valid_longs(input: &[u8], count: usize) -> (usize, usize) {
    const LOW_BITS: u64 = 0x0101_0101_0101_0101;
    let (mut items, mut scanned, mut unfinished) = (0, 0, 0);
    for word in input.as_chunks().0 {
        let word = u64::from_le_bytes(*word);
        let ends = !word >> 7 & LOW_BITS;
        let ended = (ends.wrapping_mul(LOW_BITS) >> 56) as usize;
        // Only the number that began in an earlier word can be too long. A tenth byte has room for one bit.
        let continued = unfinished + ends.trailing_zeros() as usize / 8;
        let has_high_bits = word & ((ends & ends.wrapping_neg()) * 0xfe) != 0;
        if items + ended > count || continued + usize::from(has_high_bits) > 9 {
            break;
        }
        unfinished = if ends == 0 { continued } else { ends.leading_zeros() as usize / 8 };
        (items, scanned) = (items + ended, scanned + 8);
    }
    (items, scanned - unfinished)
}
