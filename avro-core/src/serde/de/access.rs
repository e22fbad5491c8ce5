//! Handing the parts of arrays, maps and records to a visitor.

use serde::de::value::StrDeserializer;
use serde::de::{DeserializeSeed, Error as _, MapAccess, SeqAccess, Visitor};

use super::key::Key;
use super::{Context, Error, Input};
use crate::binary::Reader;
use crate::schema::{Node, NodeId, Record};
use crate::serde::names::{key_for, same};

/// The place within an array's or a map's blocks.
struct Blocks {
    /// Items left in this block.
    left: usize,
    /// Items up to the end of this block.
    through: usize,
    /// The first block's count. It is read early, as a size hint, but charged once the size of an item is known.
    first: usize,
    has_ended: bool,
}

impl Blocks {
    #[inline(always)]
    fn begin(reader: &mut Reader<'_>) -> Result<Self, Error> {
        let first = reader.block(0)?;
        Ok(Self { left: 0, through: 0, first, has_ended: first == 0 })
    }

    /// Moves to the next item, if there is one.
    #[inline(always)]
    fn advance(&mut self, reader: &mut Reader<'_>, item_size: usize) -> Result<bool, Error> {
        if self.left == 0 {
            if !self.has_ended {
                self.left = Self::next_count(reader, std::mem::take(&mut self.first), item_size)?;
                self.through += self.left;
            }
            if self.left == 0 {
                self.has_ended = true;
                return Ok(false);
            }
        }
        self.left -= 1;
        Ok(true)
    }

    #[inline]
    fn next_count(reader: &mut Reader<'_>, first: usize, item_size: usize) -> Result<usize, Error> {
        if first == 0 {
            return Ok(reader.block(item_size)?);
        }
        reader.charge(first.saturating_mul(item_size))?;
        Ok(first)
    }

    #[inline(always)]
    fn size_hint(&self, reader: &Reader<'_>) -> Option<usize> {
        Some((self.first + self.left).min(reader.rest().len()))
    }

    /// A visitor of a known length, such as a tuple's, stops without asking for more.
    #[inline(always)]
    fn finish(&mut self, reader: &mut Reader<'_>) -> Result<(), Error> {
        if self.has_ended || !self.advance(reader, 0)? { Ok(()) } else { Err(too_long(self.through - self.left - 1)) }
    }
}

#[cold]
fn too_long(taken: usize) -> Error {
    Error::custom(format_args!("the type takes {taken} items, and there are more"))
}

pub(super) struct Items<'a, 'de> {
    input: Input<'a, 'de>,
    items: &'a Node,
    blocks: Blocks,
}

impl<'de> Items<'_, 'de> {
    #[inline(always)]
    pub(super) fn visit<V: Visitor<'de>>(
        reader: &mut Reader<'de>,
        context: Context<'_>,
        items: NodeId,
        visitor: V,
    ) -> Result<V::Value, Error> {
        reader.collection(|reader| {
            let mut access = Items {
                blocks: Blocks::begin(reader)?,
                input: Input::new(reader, context),
                items: &context.schema[items],
            };
            let value = visitor.visit_seq(&mut access)?;
            access.blocks.finish(access.input.reader)?;
            Ok(value)
        })
    }
}

impl<'de> SeqAccess<'de> for Items<'_, 'de> {
    type Error = Error;

    #[inline(always)]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        if !self.blocks.advance(self.input.reader, size_of::<S::Value>())? {
            return Ok(None);
        }
        match seed.deserialize(self.input.value(self.items)) {
            Ok(item) => Ok(Some(item)),
            Err(Error(error)) => Err(error.in_item(self.blocks.through - self.blocks.left - 1).into()),
        }
    }

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        self.blocks.size_hint(self.input.reader)
    }
}

pub(super) struct Entries<'a, 'de> {
    input: Input<'a, 'de>,
    values: NodeId,
    blocks: Blocks,
    key: &'de str,
}

impl<'de> Entries<'_, 'de> {
    #[inline(always)]
    pub(super) fn visit<V: Visitor<'de>>(
        reader: &mut Reader<'de>,
        context: Context<'_>,
        values: NodeId,
        visitor: V,
    ) -> Result<V::Value, Error> {
        reader.collection(|reader| {
            let mut access =
                Entries { blocks: Blocks::begin(reader)?, input: Input::new(reader, context), values, key: "" };
            let value = visitor.visit_map(&mut access)?;
            access.blocks.finish(access.input.reader)?;
            Ok(value)
        })
    }
}

impl<'de> MapAccess<'de> for Entries<'_, 'de> {
    type Error = Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        if !self.blocks.advance(self.input.reader, size_of::<S::Value>())? {
            return Ok(None);
        }
        self.key = self.input.reader.str()?;
        seed.deserialize(Key(self.key)).map(Some).map_err(|Error(error)| error.in_key(self.key).into())
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        self.input.reader.charge(size_of::<S::Value>())?;
        let value = seed.deserialize(self.input.at(self.values));
        value.map_err(|Error(error)| error.in_key(self.key).into())
    }

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        self.blocks.size_hint(self.input.reader)
    }
}

pub(super) struct Fields<'a, 'de> {
    input: Input<'a, 'de>,
    record: &'a Record,
    /// The names that a struct knows. A map has none.
    keys: &'static [&'static str],
    position: usize,
}

impl<'de> Fields<'_, 'de> {
    #[inline(always)]
    pub(super) fn visit_map<V: Visitor<'de>>(
        reader: &mut Reader<'de>,
        context: Context<'_>,
        record: &Record,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        reader.record(|reader| {
            let mut access = Fields { input: Input::new(reader, context), record, keys, position: 0 };
            let value = visitor.visit_map(&mut access);
            if access.position < record.fields.len() && value.is_ok() {
                access.skip_rest()?;
            }
            value
        })
    }

    #[inline(always)]
    pub(super) fn visit_seq<V: Visitor<'de>>(
        reader: &mut Reader<'de>,
        context: Context<'_>,
        record: &Record,
        visitor: V,
    ) -> Result<V::Value, Error> {
        reader.record(|reader| {
            let mut access = Fields { input: Input::new(reader, context), record, keys: &[], position: 0 };
            let value = visitor.visit_seq(&mut access);
            if access.position < record.fields.len() && value.is_ok() {
                return Err(too_long(access.position));
            }
            value
        })
    }

    #[cold]
    fn skip_rest(&mut self) -> Result<(), Error> {
        self.record.fields[self.position..].iter().try_for_each(|field| {
            let skipped = self.input.at(field.node).skip();
            skipped.map_err(|Error(error)| error.in_field(&field.name).into())
        })
    }
}

impl<'de> MapAccess<'de> for Fields<'_, 'de> {
    type Error = Error;

    #[inline(always)]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        let Some(field) = self.record.fields.get(self.position) else { return Ok(None) };
        let key = match self.keys.get(self.position) {
            Some(key) if same(key, &field.name) => key,
            _ => key_for(self.record, field, self.keys, self.position),
        };
        // A map keeps its keys, and a writer's schema can make them far larger than the data.
        if size_of::<S::Value>() > size_of::<usize>() {
            self.input.reader.charge(size_of::<S::Value>() + key.len())?;
        }
        seed.deserialize(StrDeserializer::new(key)).map(Some)
    }

    #[inline(always)]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let field = self.record.fields.get(self.position).ok_or_else(|| Error::custom("no field is left"))?;
        self.position += 1;
        let value = seed.deserialize(self.input.at(field.node));
        value.map_err(|Error(error)| error.in_field(&field.name).into())
    }

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        Some(self.record.fields.len() - self.position)
    }
}

impl<'de> SeqAccess<'de> for Fields<'_, 'de> {
    type Error = Error;

    #[inline(always)]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        if self.position < self.record.fields.len() { self.next_value_seed(seed).map(Some) } else { Ok(None) }
    }
}
