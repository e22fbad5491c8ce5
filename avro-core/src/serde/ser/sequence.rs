//! Sequences and tuples, as arrays, bytes, fixed or records.

use serde::Serialize;
use serde::ser::{SerializeSeq, SerializeTuple, SerializeTupleStruct, SerializeTupleVariant};

use super::{BYTE, Serializer, Stop};
use crate::binary::Writer;
use crate::schema::{Field, Kind, Node};
use crate::{EncodeError, Schema};

/// The count that starts a block or `bytes`. serde need not know it in advance, so it is corrected afterwards.
pub(super) struct Count {
    at: usize,
    written: usize,
    pub(super) actual: usize,
}

impl Count {
    #[inline(always)]
    pub(super) fn begin(writer: &mut Writer, expected: Option<usize>) -> Self {
        let count = Self { at: writer.len(), written: expected.unwrap_or(0), actual: 0 };
        writer.length(count.written);
        count
    }

    /// Ends an array or a map. A count of zero has already ended an empty one.
    #[inline(always)]
    pub(super) fn end_blocks(&self, writer: &mut Writer) {
        self.end(writer);
        if self.actual > 0 {
            writer.length(0);
        }
    }

    #[inline(always)]
    fn end(&self, writer: &mut Writer) {
        if self.actual != self.written {
            Self::correct(writer, self.at, self.written, self.actual);
        }
    }

    #[inline(never)]
    fn correct(writer: &mut Writer, at: usize, written: usize, actual: usize) {
        let mut counts = Writer::new();
        counts.length(written);
        let stale = counts.len();
        counts.length(actual);
        writer.joined().splice(at..at + stale, counts.as_slice()[stale..].iter().copied());
    }
}

pub(in crate::serde) struct Items<'a> {
    writer: &'a mut Writer,
    schema: &'a Schema,
    whole: &'a Node,
    item: &'a Node,
    count: Count,
    items_at: usize,
}

impl<'a> Items<'a> {
    #[inline(always)]
    pub(super) fn new(mut target: Serializer<'a>, len: Option<usize>) -> Result<Self, EncodeError> {
        if !matches!(target.node.kind, Kind::Array(_)) {
            target = target.sequence_type(len)?;
        }
        let Serializer { writer, schema, node: whole, .. } = target;
        let (item, count) = match whole.kind {
            Kind::Array(item) => (&schema[item], Count::begin(writer, len)),
            Kind::Bytes => (&BYTE, Count::begin(writer, len)),
            _ => (&BYTE, Count { at: 0, written: 0, actual: 0 }),
        };
        Ok(Self { items_at: writer.len(), writer, schema, whole, item, count })
    }

    #[inline(never)]
    fn end_bytes(self) -> Result<(), EncodeError> {
        let len = self.writer.len() - self.items_at;
        match &self.whole.kind {
            Kind::Bytes if len == self.count.actual => self.count.end(self.writer),
            Kind::Fixed(fixed) if len == self.count.actual && len == fixed.size => {}
            _ => {
                let target = Serializer::new(self.writer, self.schema, self.whole);
                return Err(target.mismatch(format_args!("a sequence of {}", self.count.actual)));
            }
        }
        Ok(())
    }
}

impl SerializeSeq for Items<'_> {
    type Ok = ();
    type Error = Stop;

    #[inline(always)]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Stop> {
        let index = self.count.actual;
        self.count.actual += 1;
        Serializer::new(self.writer, self.schema, self.item).write(value).map_err(|error| error.in_item(index).into())
    }

    #[inline(always)]
    fn end(self) -> Result<(), Stop> {
        match self.whole.kind {
            Kind::Array(_) => self.count.end_blocks(self.writer),
            _ => self.end_bytes()?,
        }
        Ok(())
    }
}

pub(in crate::serde) enum Tuple<'a> {
    Items(Items<'a>),
    Record(&'a mut Writer, &'a Schema, &'a [Field]),
}

impl<'a> Tuple<'a> {
    pub(super) fn new(target: Serializer<'a>, name: &'a str, len: usize) -> Result<Self, EncodeError> {
        match &target.node.kind {
            Kind::Record(record) if record.fields.len() == len => {
                Ok(Self::Record(target.writer, target.schema, &record.fields))
            }
            Kind::Union(union) if let Some(index) = target.record_named(union, name) => {
                Self::new(target.enter(index, union.branches[index]), name, len)
            }
            _ => Items::new(target, Some(len)).map(Self::Items),
        }
    }

    #[inline]
    fn push<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Stop> {
        match self {
            Self::Items(items) => items.serialize_element(value),
            Self::Record(writer, schema, fields) => {
                let field = fields.split_off_first().ok_or_else(wrong_length)?;
                let written = Serializer::new(writer, schema, &schema[field.node]).write(value);
                written.map_err(|error| error.in_field(&field.name).into())
            }
        }
    }

    #[inline]
    fn finish(self) -> Result<(), Stop> {
        match self {
            Self::Items(items) => items.end(),
            Self::Record(.., []) => Ok(()),
            Self::Record(..) => Err(wrong_length().into()),
        }
    }
}

fn wrong_length() -> EncodeError {
    EncodeError::new("a tuple's length is not the one that it announced")
}

macro_rules! tuples {
    ($($trait:ident: $method:ident),*) => {$(
        impl $trait for Tuple<'_> {
            type Ok = ();
            type Error = Stop;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Stop> {
                self.push(value)
            }

            #[inline]
            fn end(self) -> Result<(), Stop> {
                self.finish()
            }
        }
    )*};
}

tuples!(SerializeTuple: serialize_element, SerializeTupleStruct: serialize_field, SerializeTupleVariant: serialize_field);

impl Serializer<'_> {
    /// Moves on to an array, `bytes` or a `fixed`. Within a union they are preferred in that order.
    #[inline(never)]
    fn sequence_type(self, len: Option<usize>) -> Result<Self, EncodeError> {
        let rank = |node: &Node| match &node.kind {
            Kind::Array(_) => Some(0),
            Kind::Bytes => Some(1),
            Kind::Fixed(fixed) if len.is_none_or(|len| len == fixed.size) => Some(2),
            _ => None,
        };
        match (&self.node.kind, len) {
            (Kind::Union(union), _)
                if let Some((_, index)) =
                    self.branches(union).filter_map(|(index, branch)| Some((rank(branch)?, index))).min() =>
            {
                Ok(self.enter(index, union.branches[index]))
            }
            _ if rank(self.node).is_some() => Ok(self),
            (_, Some(len)) => Err(self.mismatch(format_args!("a sequence of {len}"))),
            (_, None) => Err(self.mismatch("a sequence")),
        }
    }
}
