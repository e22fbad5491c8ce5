//! From values to bytes.

use super::{Record, Value};
use crate::binary::Writer;
use crate::describe::{missing_field, quoted, type_of, unknown};
use crate::schema::{self, Kind, Name, NodeId, Union};
use crate::{EncodeError, Schema, ToAvro};

impl Value {
    /// The value's bytes in `schema`.
    ///
    /// # Errors
    /// If the value does not fit the schema.
    pub fn encode(&self, schema: &Schema) -> Result<Vec<u8>, EncodeError> {
        let mut writer = Writer::with_capacity(128);
        self.write(schema, &mut writer)?;
        Ok(writer.into_vec())
    }

    /// Appends the value in `schema`. A field that a record lacks takes its default.
    ///
    /// # Errors
    /// If the value does not fit the schema. The writer is then left as it was.
    pub fn write(&self, schema: &Schema, writer: &mut Writer) -> Result<(), EncodeError> {
        let start = writer.len();
        write(self, schema, schema.root(), writer).inspect_err(|_| writer.truncate(start))
    }

    /// The type that a record, an enum or a fixed was read as.
    #[inline]
    fn schema(&self) -> Option<&Schema> {
        match self {
            Self::Record(record) => record.schema(),
            Self::Enum(symbol) => symbol.schema(),
            Self::Fixed(fixed) => fixed.schema.as_ref(),
            _ => None,
        }
    }

    /// The name of a record, an enum or a fixed, if it is known.
    fn name(&self) -> Option<&Name> {
        self.as_record().map_or_else(|| self.schema()?.node().kind.name(), Record::name)
    }
}

impl ToAvro for Value {
    #[inline]
    fn to_avro(&self, schema: &Schema, writer: &mut Writer) -> Result<(), EncodeError> {
        self.write(schema, writer)
    }
}

type Outcome = Result<(), EncodeError>;

// An unoptimised build would pay for the inlined writer in each frame of the recursion.
#[cfg_attr(not(debug_assertions), inline(always))]
fn write(value: &Value, schema: &Schema, node: NodeId, writer: &mut Writer) -> Outcome {
    match (&schema[node].kind, value) {
        (Kind::Array(items), Value::Array(values)) => array(values, schema, *items, writer),
        (Kind::Map(values), Value::Map(entries)) => map(entries, schema, *values, writer),
        (Kind::Record(declared), Value::Record(fields)) => record(fields, schema, node, declared, writer),
        (Kind::Union(union), _) => branch(value, schema, node, union, writer),
        (kind, _) if exact_scalar(value, kind, writer) => Ok(()),
        (kind, _) => converted_scalar(value, kind, writer).ok_or_else(|| misfit(value, schema, node)),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn exact_scalar(value: &Value, kind: &Kind, writer: &mut Writer) -> bool {
    match (kind, value) {
        (Kind::Null, Value::Null) => {}
        (Kind::Boolean, Value::Boolean(value)) => writer.boolean(*value),
        (Kind::Int, Value::Int(value)) => writer.int(*value),
        (Kind::Long, Value::Long(value)) => writer.long(*value),
        (Kind::Float, Value::Float(value)) => writer.float(*value),
        (Kind::Double, Value::Double(value)) => writer.double(*value),
        (Kind::Bytes, Value::Bytes(bytes)) => writer.bytes(bytes),
        (Kind::String, Value::String(text)) => writer.str(text),
        _ => return false,
    }
    true
}

#[inline(never)]
fn converted_scalar(value: &Value, kind: &Kind, writer: &mut Writer) -> Option<()> {
    match kind {
        Kind::Int => writer.int(value.as_i64()?.try_into().ok()?),
        Kind::Long => writer.long(value.as_i64()?),
        Kind::Float => {
            let double = value.as_f64()?;
            writer.float(Some(double as f32).filter(|float| float.is_finite() == double.is_finite())?);
        }
        Kind::Double => writer.double(value.as_f64()?),
        Kind::Bytes => writer.slice(value.as_bytes()?),
        Kind::String => writer.str(value.as_str()?),
        Kind::Enum(declared) => writer.index(declared.position(value.as_str()?)?),
        Kind::Fixed(fixed) => writer.fixed(value.as_bytes().filter(|bytes| bytes.len() == fixed.size)?),
        _ => return None,
    }
    Some(())
}

#[inline(never)]
fn array(values: &[Value], schema: &Schema, items: NodeId, writer: &mut Writer) -> Outcome {
    if !values.is_empty() {
        writer.length(values.len());
    }
    for (index, value) in values.iter().enumerate() {
        write(value, schema, items, writer).map_err(|error| error.in_item(index))?;
    }
    writer.length(0);
    Ok(())
}

#[inline(never)]
fn map(entries: &[(String, Value)], schema: &Schema, values: NodeId, writer: &mut Writer) -> Outcome {
    if !entries.is_empty() {
        writer.length(entries.len());
    }
    for (key, value) in entries {
        writer.str(key);
        write(value, schema, values, writer).map_err(|error| error.in_key(key))?;
    }
    writer.length(0);
    Ok(())
}

#[inline(never)]
fn record(record: &Record, schema: &Schema, node: NodeId, declared: &schema::Record, writer: &mut Writer) -> Outcome {
    let Some(values) = record.values_for(schema, node, declared) else {
        return record_by_name(record, schema, declared, writer);
    };
    for (field, value) in declared.fields.iter().zip(values) {
        write(value, schema, field.node, writer).map_err(|error| error.in_field(&field.name))?;
    }
    Ok(())
}

#[inline(never)]
fn record_by_name(record: &Record, schema: &Schema, declared: &schema::Record, writer: &mut Writer) -> Outcome {
    if let Some((name, _)) = record.fields().find(|(name, _)| declared.position(name).is_none()) {
        return Err(EncodeError::new(unknown("field", name, declared.fields.iter().map(|field| &*field.name))));
    }
    for field in &declared.fields {
        match (record.get(&field.name), &field.default) {
            (Some(value), _) => {
                write(value, schema, field.node, writer).map_err(|error| error.in_field(&field.name))?
            }
            (None, Some(default)) => writer.fixed(&default.encoded),
            (None, None) => return Err(EncodeError::new(missing_field(&field.name))),
        }
    }
    Ok(())
}

#[inline(never)]
fn branch(value: &Value, schema: &Schema, node: NodeId, union: &Union, writer: &mut Writer) -> Outcome {
    let index = match exact_branch(value, schema, union) {
        Some(index) => index,
        None => fitting_branch(value, schema, node, union)?,
    };
    writer.index(index);
    write(value, schema, union.branches[index], writer)
}

#[inline]
fn exact_branch(value: &Value, schema: &Schema, union: &Union) -> Option<usize> {
    /// Up to this many branches, comparing ids is quicker than searching for a name.
    const SCANNED: usize = 128;
    let own = value.schema().filter(|own| own.shares_graph(schema) && union.branches.len() <= SCANNED);
    if let Some(index) = own.and_then(|own| union.branches.iter().position(|&branch| branch == own.root())) {
        return Some(index);
    }
    let same_type = |&index: &usize| schema[union.branches[index]].kind.type_name() == value.type_name();
    match (value, &union.branches[..]) {
        (Value::Null, &[first, _]) if matches!(schema[first].kind, Kind::Null) => Some(0),
        (_, &[first, second]) if matches!(schema[first].kind, Kind::Null) && schema[second].kind.name().is_none() => {
            Some(1)
        }
        _ => schema.branch(union, value.name().map_or(value.type_name(), Name::full)).filter(same_type),
    }
}

/// The branch for a value that the union has no exact type for.
fn fitting_branch(value: &Value, schema: &Schema, node: NodeId, union: &Union) -> Result<usize, EncodeError> {
    let mut trial = Writer::new();
    let mut fits = |kind: &Kind| match (value.name(), value, kind) {
        (Some(name), ..) => kind.type_name() == value.type_name() && kind.name().map(Name::short) == Some(name.short()),
        (None, Value::Record(record), Kind::Record(declared)) => fields_fit(record, declared),
        _ => converted_scalar(value, kind, &mut trial).is_some(),
    };
    let kinds = || union.branches.iter().map(|&branch| &schema[branch].kind).enumerate();
    let fitting: Vec<_> = kinds().filter(|(_, kind)| fits(kind)).collect();
    let records: Vec<_> = kinds().filter(|(_, kind)| matches!(kind, Kind::Record(_))).collect();
    match (&fitting[..], &records[..]) {
        ([(index, _)], _) => Ok(*index),
        // Writing it there tells which field is wrong.
        ([], [(index, _)]) if matches!(value, Value::Record(record) if record.name().is_none()) => Ok(*index),
        ([], _) => Err(misfit(value, schema, node)),
        ([(_, first), (_, second), ..], _) => preferred(value, &fitting).ok_or_else(|| {
            let (found, first, second) = (value.type_name(), quoted(first.label()), quoted(second.label()));
            EncodeError::new(format_args!("this {found} fits both {first} and {second} of the union"))
        }),
    }
}

/// Of several branches that take a value, the one of its own kind, or the one that loses least of a number.
fn preferred(value: &Value, fitting: &[(usize, &Kind)]) -> Option<usize> {
    let of_type = |type_name| fitting.iter().filter(move |(_, kind)| kind.type_name() == type_name);
    let best = [value.type_name(), "long", "int", "double"].into_iter().find(|&name| of_type(name).next().is_some())?;
    of_type(best).next().filter(|_| of_type(best).count() == 1).map(|&(index, _)| index)
}

fn fields_fit(record: &Record, declared: &schema::Record) -> bool {
    record.fields().all(|(name, _)| declared.position(name).is_some())
        && declared.fields.iter().all(|field| field.default.is_some() || record.get(&field.name).is_some())
}

#[cold]
fn misfit(value: &Value, schema: &Schema, node: NodeId) -> EncodeError {
    if let (Kind::Enum(declared), Some(symbol)) = (&schema[node].kind, value.as_str()) {
        return EncodeError::new(unknown("symbol", symbol, declared.symbols.iter().map(String::as_str)));
    }
    let found = match (value, value.name(), value.as_bytes()) {
        (Value::Long(number), ..) => format!("the long {number}"),
        (Value::Double(number), ..) => format!("the double {number:e}"),
        (_, Some(name), _) => format!("{} {}", value.type_name(), quoted(name.full())),
        (_, _, Some(bytes)) => format!("{} bytes", bytes.len()),
        _ => value.type_name().to_owned(),
    };
    EncodeError::new(format_args!("expected {}, found {found}", type_of(schema, node)))
}
