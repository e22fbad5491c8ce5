//! Structs and maps, each as a record or a map.

use std::ops::Range;

use serde::Serialize;
use serde::ser::{SerializeMap, SerializeStruct, SerializeStructVariant};

use super::scalar::Scalar;
use super::sequence::Count;
use super::{KEY, Serializer, Stop};
use crate::binary::{Reader, Writer};
use crate::describe::unknown;
use crate::schema::{Field, Kind, Node, Record, Union};
use crate::serde::names::{field_for, same};
use crate::{EncodeError, Schema};

pub(in crate::serde) struct Members<'a> {
    writer: &'a mut Writer,
    schema: &'a Schema,
    /// A record's fields yet to come, for as long as they come in order.
    pending: &'a [Field],
    target: Target<'a>,
}

enum Target<'a> {
    /// `current` is the field that a map's last key named.
    Record {
        record: &'a Record,
        current: Option<&'a Field>,
        shuffled: Option<Box<Shuffled>>,
    },
    Map {
        values: &'a Node,
        count: Count,
        key_at: usize,
    },
    /// The keys are gathered, and the values passed over, to choose among a union's records and map.
    Undecided {
        node: &'a Node,
        union: &'a Union,
        keys: Vec<String>,
    },
}

/// Fields that come out of order are written as they come, and sorted at the end.
struct Shuffled {
    /// The position of the first field that did not come in its turn, and the offset where it belongs.
    first: usize,
    start: usize,
    /// Where each field from `first` on was written. The span at `open` has yet to be ended.
    spans: Vec<Option<Range<usize>>>,
    open: usize,
}

impl<'a> Members<'a> {
    /// `name` is a struct's; a map has none.
    #[inline(always)]
    pub(super) fn new(target: Serializer<'a>, name: Option<&'a str>, len: Option<usize>) -> Result<Self, EncodeError> {
        let Serializer { writer, schema, node, .. } = target;
        let (pending, target) = match &node.kind {
            Kind::Record(record) => (&*record.fields, Target::Record { record, current: None, shuffled: None }),
            Kind::Map(values) => {
                (&[][..], Target::Map { values: &schema[*values], count: Count::begin(writer, len), key_at: 0 })
            }
            _ => return Self::in_union(Serializer::new(writer, schema, node), name, len),
        };
        Ok(Self { writer, schema, pending, target })
    }

    #[inline(never)]
    fn in_union(target: Serializer<'a>, name: Option<&'a str>, len: Option<usize>) -> Result<Self, EncodeError> {
        if let Kind::Union(union) = &target.node.kind {
            let mut candidates =
                target.branches(union).filter(|(_, branch)| matches!(branch.kind, Kind::Record(_) | Kind::Map(_)));
            let chosen = match (candidates.next(), candidates.next()) {
                (Some((index, _)), None) => Some(index),
                _ => name.and_then(|name| target.record_named(union, name)),
            };
            let Serializer { writer, schema, node, .. } = target;
            return match chosen {
                Some(index) => {
                    Self::new(Serializer::new(writer, schema, node).enter(index, union.branches[index]), name, len)
                }
                None => {
                    let target = Target::Undecided { node, union, keys: Vec::new() };
                    Ok(Self { writer, schema, pending: &[], target })
                }
            };
        }
        Err(name.map_or_else(|| target.mismatch("a map"), |name| target.mismatch(format_args!("the struct {name}"))))
    }

    #[inline(always)]
    fn member<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Result<(), Stop> {
        let node = match self.pending {
            [field, rest @ ..] if same(&field.name, key) => {
                self.pending = rest;
                &self.schema[field.node]
            }
            _ => match self.begin_member(key)? {
                Some(node) => node,
                None => return Ok(()),
            },
        };
        Serializer::new(self.writer, self.schema, node).write(value).map_err(|error| error.in_field(key).into())
    }

    /// Prepares for the value of `key`, and gives its type unless it is to be passed over.
    #[inline(never)]
    fn begin_member(&mut self, key: &str) -> Result<Option<&'a Node>, EncodeError> {
        match &mut self.target {
            Target::Record { record, current, shuffled } => {
                let expected = record.fields.len() - self.pending.len();
                let Some(position) = field_for(record, key, expected) else {
                    let cause = unknown("field", key, record.fields.iter().map(|field| field.name.as_str()));
                    return Err(EncodeError::new(cause));
                };
                if position == expected {
                    self.pending = &self.pending[1..];
                } else {
                    let offset = self.writer.len();
                    let spans = || vec![None; self.pending.len()];
                    let begin = || Box::new(Shuffled { first: expected, start: offset, spans: spans(), open: 0 });
                    shuffled.get_or_insert_with(begin).open(position, offset).map_err(|error| error.in_field(key))?;
                    self.pending = &[];
                }
                Ok(Some(&self.schema[current.insert(&record.fields[position]).node]))
            }
            Target::Map { values, count, .. } => {
                count.actual += 1;
                self.writer.str(key);
                Ok(Some(values))
            }
            Target::Undecided { keys, .. } => {
                keys.push(key.to_owned());
                Ok(None)
            }
        }
    }

    /// Keeps a record in order when a struct skips the field that is due.
    fn skip(&mut self, key: &str) -> Result<(), Stop> {
        if let [field, rest @ ..] = self.pending
            && same(&field.name, key)
        {
            self.pending = rest;
            write_absent(field, self.schema, self.writer)?;
        }
        Ok(())
    }

    /// Takes back the key that was written at `key_at`, as the name of a field.
    #[inline(never)]
    fn begin_named_by_key(&mut self, key_at: usize) -> Result<(), EncodeError> {
        if let Target::Record { current, .. } = &mut self.target
            && let [field, rest @ ..] = self.pending
            && same(&field.name, key_written(self.writer, key_at))
        {
            (*current, self.pending) = (Some(field), rest);
            self.writer.truncate(key_at);
            return Ok(());
        }
        let key = key_written(self.writer, key_at).to_owned();
        self.writer.truncate(key_at);
        self.begin_member(&key).map(drop)
    }

    #[cold]
    fn within_last_key(&mut self, error: EncodeError) -> Stop {
        Stop::Error(match self.target {
            Target::Record { current: Some(field), .. } => error.in_field(&field.name),
            Target::Map { key_at, .. } => error.in_key(key_written(self.writer, key_at)),
            _ => error,
        })
    }

    #[inline(always)]
    fn finish(self) -> Result<(), Stop> {
        match &self.target {
            Target::Record { shuffled: None, .. } if self.pending.is_empty() => {}
            Target::Map { count, .. } => count.end_blocks(self.writer),
            _ => return self.finish_irregular(),
        }
        Ok(())
    }

    #[inline(never)]
    fn finish_irregular(self) -> Result<(), Stop> {
        let Self { writer, schema, pending, target } = self;
        match target {
            Target::Record { record, shuffled: Some(shuffled), .. } => Ok(shuffled.sort(record, schema, writer)?),
            Target::Undecided { node, union, keys } => {
                let target = Serializer::new(writer, schema, node);
                Err(match branch_with_keys(&target, union, &keys) {
                    Some(index) => Stop::Retry(index, union.branches[index]),
                    None => target.mismatch(format_args!("the fields {keys:?}")).into(),
                })
            }
            _ => Ok(pending.iter().try_for_each(|field| write_absent(field, schema, writer))?),
        }
    }
}

impl Shuffled {
    fn open(&mut self, position: usize, offset: usize) -> Result<(), EncodeError> {
        self.close(offset);
        match position.checked_sub(self.first) {
            Some(slot) if self.spans[slot].is_none() => (self.spans[slot], self.open) = (Some(offset..offset), slot),
            _ => return Err(EncodeError::new("the field is given twice")),
        }
        Ok(())
    }

    fn close(&mut self, offset: usize) {
        if let Some(Some(span)) = self.spans.get_mut(self.open) {
            span.end = offset;
        }
    }

    fn sort(mut self, record: &Record, schema: &Schema, writer: &mut Writer) -> Result<(), EncodeError> {
        let end = writer.len();
        self.close(end);
        for (field, span) in record.fields[self.first..].iter().zip(self.spans) {
            match span {
                Some(span) => writer.joined().extend_from_within(span),
                None => write_absent(field, schema, writer)?,
            }
        }
        writer.joined().drain(self.start..end);
        Ok(())
    }
}

/// Writes a field that the value lacks: its default, or else null.
fn write_absent(field: &Field, schema: &Schema, writer: &mut Writer) -> Result<(), EncodeError> {
    match &field.default {
        Some(default) => writer.fixed(&default.encoded),
        None => Serializer::new(writer, schema, &schema[field.node])
            .scalar(Scalar::Null)
            .map_err(|_| EncodeError::new("the field is missing and has no default").in_field(&field.name))?,
    }
    Ok(())
}

/// The record that takes all of `keys` and lacks the fewest fields, none of them required; or else the map.
fn branch_with_keys<'a>(target: &Serializer<'a>, union: &'a Union, keys: &[String]) -> Option<usize> {
    let lacking = |branch: &Node| match &branch.kind {
        Kind::Record(record) => {
            let mut is_given = vec![false; record.fields.len()];
            for key in keys {
                is_given[field_for(record, key, 0)?] = true;
            }
            let absent = record.fields.iter().zip(is_given).filter(|(_, is_given)| !is_given);
            let mut scratch = Writer::new();
            absent.map(|(field, _)| write_absent(field, target.schema, &mut scratch).ok().map(|()| 1)).sum()
        }
        Kind::Map(_) => Some(usize::MAX),
        _ => None,
    };
    target.branches(union).filter_map(|(index, branch)| Some((lacking(branch)?, index))).min().map(|(_, index)| index)
}

fn key_written(writer: &mut Writer, at: usize) -> &str {
    Reader::new(&writer.as_slice()[at..]).str().unwrap_or_default()
}

impl SerializeMap for Members<'_> {
    type Ok = ();
    type Error = Stop;

    #[inline(always)]
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Stop> {
        let at = self.writer.len();
        Serializer::new(self.writer, self.schema, &KEY).write(key)?;
        match &mut self.target {
            Target::Map { count, key_at, .. } => (count.actual, *key_at) = (count.actual + 1, at),
            _ => self.begin_named_by_key(at)?,
        }
        Ok(())
    }

    #[inline(always)]
    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Stop> {
        let node = match self.target {
            Target::Map { values, .. } => values,
            Target::Record { current: Some(field), .. } => &self.schema[field.node],
            _ => return Ok(()),
        };
        Serializer::new(self.writer, self.schema, node).write(value).map_err(|error| self.within_last_key(error))
    }

    #[inline(always)]
    fn end(self) -> Result<(), Stop> {
        self.finish()
    }
}

macro_rules! structs {
    ($($trait:ident),*) => {$(
        impl $trait for Members<'_> {
            type Ok = ();
            type Error = Stop;

            #[inline(always)]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Result<(), Stop> {
                self.member(key, value)
            }

            #[inline]
            fn skip_field(&mut self, key: &'static str) -> Result<(), Stop> {
                self.skip(key)
            }

            #[inline(always)]
            fn end(self) -> Result<(), Stop> {
                self.finish()
            }
        }
    )*};
}

structs!(SerializeStruct, SerializeStructVariant);
