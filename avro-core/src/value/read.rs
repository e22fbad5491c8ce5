//! From bytes to values.

use super::{Fixed, Record, Symbol, Value};
use crate::binary::Reader;
use crate::schema::{Field, Kind, NodeId};
use crate::skip::charge_if_empty;
use crate::{DecodeError, FromAvro, Schema};

impl Value {
    /// Decodes `bytes`, which hold exactly one datum in `schema`, within the default limits.
    ///
    /// # Errors
    /// As [`read`](Self::read), and if bytes are left over.
    pub fn decode(schema: &Schema, bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(bytes);
        let value = Self::read(schema, &mut reader)?;
        reader.finish()?;
        Ok(value)
    }

    /// Reads the next datum, which is in `schema`.
    ///
    /// # Errors
    /// If the input ends early, is invalid, or passes the reader's limits.
    pub fn read(schema: &Schema, reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let mut value = Self::Null;
        read_into(&mut value, schema, schema.root(), reader)?;
        Ok(value)
    }
}

impl FromAvro<'_> for Value {
    #[inline]
    fn from_avro(schema: &Schema, reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Self::read(schema, reader)
    }
}

type Outcome = Result<(), DecodeError>;

/// Fills a `slot` that holds null. Built in place, a value is never copied, which would cost more than decoding it.
// An unoptimised build would pay for the inlined reader in each frame of the recursion.
#[cfg_attr(not(debug_assertions), inline(always))]
fn read_into(slot: &mut Value, schema: &Schema, node: NodeId, reader: &mut Reader<'_>) -> Outcome {
    match &schema[node].kind {
        Kind::Array(items) => array(slot, schema, *items, reader),
        Kind::Map(values) => map(slot, schema, *values, reader),
        Kind::Record(declared) => record(slot, schema, node, &declared.fields, reader),
        Kind::Union(union) => branch(slot, schema, &union.branches, reader),
        _ => scalar(slot, schema, node, reader),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn scalar(slot: &mut Value, schema: &Schema, node: NodeId, reader: &mut Reader<'_>) -> Outcome {
    match &schema[node].kind {
        Kind::Boolean => fill(slot, Value::Boolean(reader.boolean()?)),
        Kind::Int => fill(slot, Value::Int(reader.int()?)),
        Kind::Long => fill(slot, Value::Long(reader.long()?)),
        Kind::Float => fill(slot, Value::Float(reader.float()?)),
        Kind::Double => fill(slot, Value::Double(reader.double()?)),
        Kind::Bytes => fill(slot, Value::Bytes(reader.bytes()?)),
        Kind::String => fill(slot, Value::String(reader.string()?)),
        Kind::Enum(declared) => {
            let index = reader.index(declared.symbols.len())?;
            fill(slot, Value::Enum(Symbol::declared(schema.at(node), index)));
        }
        Kind::Fixed(fixed) => {
            let bytes = reader.take(fixed.size)?.into();
            fill(slot, Value::Fixed(Fixed { schema: Some(schema.at(node)), bytes }));
        }
        _ => {}
    }
    Ok(())
}

/// Assigning would first call the destructor of the null.
#[inline(always)]
fn fill(slot: &mut Value, value: Value) {
    std::mem::forget(std::mem::replace(slot, value));
}

#[inline(never)]
fn branch(slot: &mut Value, schema: &Schema, branches: &[NodeId], reader: &mut Reader<'_>) -> Outcome {
    read_into(slot, schema, branches[reader.index(branches.len())?], reader)
}

#[inline(never)]
fn record(slot: &mut Value, schema: &Schema, node: NodeId, fields: &[Field], reader: &mut Reader<'_>) -> Outcome {
    reader.charge(fields.len() * size_of::<Value>())?;
    reader.record(|reader| {
        let mut values: Vec<Value> = fields.iter().map(|_| Value::Null).collect();
        for (field, slot) in fields.iter().zip(&mut values) {
            charge_if_empty(&schema[field.node].kind, reader)?;
            read_into(slot, schema, field.node, reader).map_err(|error| error.in_field(&field.name))?;
        }
        fill(slot, Value::Record(Record::declared(schema.at(node), values)));
        Ok(())
    })
}

#[inline(never)]
fn array(slot: &mut Value, schema: &Schema, items: NodeId, reader: &mut Reader<'_>) -> Outcome {
    reader.collection(|reader| {
        let mut values = Vec::new();
        while let count @ 1.. = block(&mut values, reader)? {
            match schema[items].kind {
                Kind::Int => numbers(&mut values, count, reader, Reader::int, Value::Int)?,
                Kind::Long => numbers(&mut values, count, reader, Reader::long, Value::Long)?,
                Kind::Float => numbers(&mut values, count, reader, Reader::float, Value::Float)?,
                Kind::Double => numbers(&mut values, count, reader, Reader::double, Value::Double)?,
                _ => {
                    for index in values.len()..values.len() + count {
                        let slot = values.push_mut(Value::Null);
                        read_into(slot, schema, items, reader).map_err(|error| error.in_item(index))?;
                    }
                }
            }
        }
        fill(slot, Value::Array(values));
        Ok(())
    })
}

/// A loop of its own for each type of number, on a copy of the reader that can stay in registers.
#[inline(never)]
fn numbers<'a, N>(
    values: &mut Vec<Value>,
    count: usize,
    reader: &mut Reader<'a>,
    read: impl Fn(&mut Reader<'a>) -> Result<N, DecodeError>,
    variant: impl Fn(N) -> Value,
) -> Outcome {
    let mut local = reader.clone();
    for index in values.len()..values.len() + count {
        let number = read(&mut local).map_err(|error| error.in_item(index))?;
        fill(values.push_mut(Value::Null), variant(number));
    }
    *reader = local;
    Ok(())
}

#[inline(never)]
fn map(slot: &mut Value, schema: &Schema, values: NodeId, reader: &mut Reader<'_>) -> Outcome {
    reader.collection(|reader| {
        let mut entries = Vec::new();
        while let count @ 1.. = block(&mut entries, reader)? {
            for _ in 0..count {
                let (key, slot) = entry(&mut entries, reader)?;
                read_into(slot, schema, values, reader).map_err(|error| error.in_key(key))?;
            }
        }
        fill(slot, Value::Map(entries));
        Ok(())
    })
}

#[inline]
fn entry<'e>(
    entries: &'e mut Vec<(String, Value)>,
    reader: &mut Reader<'_>,
) -> Result<&'e mut (String, Value), DecodeError> {
    Ok(entries.push_mut((reader.string()?, Value::Null)))
}

/// Reads a block's count, and makes room for as many of its items as the input can hold.
#[inline]
fn block<T>(items: &mut Vec<T>, reader: &mut Reader<'_>) -> Result<usize, DecodeError> {
    let count = reader.block(size_of::<T>())?;
    let room = count.min(reader.rest().len());
    if items.is_empty() {
        *items = Vec::with_capacity(room);
    } else {
        items.reserve(room);
    }
    Ok(count)
}
