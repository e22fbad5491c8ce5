use std::fmt;

use indexmap::IndexSet;

use super::Value;
use super::named::agree;
use crate::Schema;
use crate::schema::{self, Kind, Name, NodeId};

/// A record's fields, by name. One that was read shares the names with its schema.
///
/// ```
/// use avro_core::value::Record;
///
/// let mut point = Record::named("geo.Point").with("x", 1.5).with("y", 0.0);
/// point.set("y", 2.5);
/// assert_eq!(point.get("y").and_then(|y| y.as_f64()), Some(2.5));
/// assert_eq!(point.fields().map(|(name, _)| name).collect::<Vec<_>>(), ["x", "y"]);
/// ```
#[derive(Clone)]
pub struct Record {
    names: Names,
    values: Vec<Value>,
}

#[derive(Clone)]
enum Names {
    Declared(Schema),
    Given(Box<GivenNames>),
}

#[derive(Clone)]
struct GivenNames {
    record: Option<Name>,
    fields: IndexSet<String>,
}

impl Record {
    /// A record with no fields and no name. In a union, it is written as the one record that its fields fit.
    pub fn new() -> Self {
        Self::given(None)
    }

    /// A record with no fields, whose full or short name chooses its branch in a union.
    pub fn named(name: &str) -> Self {
        Self::given(Some(Name::new(name, None)))
    }

    /// The record with one field [`set`](Self::set).
    #[must_use]
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.set(field, value);
        self
    }

    /// Adds a field, or replaces its value.
    pub fn set(&mut self, field: &str, value: impl Into<Value>) {
        if let Some(old) = self.get_mut(field) {
            *old = value.into();
            return;
        }
        if let Names::Declared(_) = self.names {
            let fields = self.fields().map(|(name, _)| name.to_owned()).collect();
            self.names = Names::Given(Box::new(GivenNames { record: self.name().cloned(), fields }));
        }
        if let Names::Given(names) = &mut self.names {
            names.fields.insert(field.to_owned());
        }
        self.values.push(value.into());
    }

    /// The record's name, if it was read or given one.
    pub fn name(&self) -> Option<&Name> {
        match &self.names {
            Names::Declared(schema) => Some(&declaration(schema).name),
            Names::Given(names) => names.record.as_ref(),
        }
    }

    /// A field's value.
    pub fn get(&self, field: &str) -> Option<&Value> {
        self.position(field).map(|position| &self.values[position])
    }

    /// A field's value, to change it.
    pub fn get_mut(&mut self, field: &str) -> Option<&mut Value> {
        self.position(field).map(|position| &mut self.values[position])
    }

    /// The fields' names and values, in order.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> + Clone {
        self.values.iter().enumerate().map(|(position, value)| (self.field_name(position), value))
    }

    /// The fields' values, in order.
    pub fn into_values(self) -> Vec<Value> {
        self.values
    }

    #[inline]
    pub(super) fn declared(schema: Schema, values: Vec<Value>) -> Self {
        Self { names: Names::Declared(schema), values }
    }

    #[inline]
    pub(super) fn schema(&self) -> Option<&Schema> {
        if let Names::Declared(schema) = &self.names { Some(schema) } else { None }
    }

    /// The values, if they are those of this type's fields and in their order.
    #[inline]
    pub(super) fn values_for(&self, schema: &Schema, node: NodeId, record: &schema::Record) -> Option<&[Value]> {
        let is_aligned = match &self.names {
            Names::Declared(own) if own.root() == node && own.shares_graph(schema) => true,
            _ => self.fields().map(|(name, _)| name).eq(record.fields.iter().map(|field| &field.name)),
        };
        is_aligned.then_some(&self.values)
    }

    fn given(record: Option<Name>) -> Self {
        Self { names: Names::Given(Box::new(GivenNames { record, fields: IndexSet::new() })), values: Vec::new() }
    }

    fn position(&self, field: &str) -> Option<usize> {
        match &self.names {
            Names::Declared(schema) => declaration(schema).position(field),
            Names::Given(names) => names.fields.get_index_of(field),
        }
    }

    fn field_name(&self, position: usize) -> &str {
        match &self.names {
            Names::Declared(schema) => &declaration(schema).fields[position].name,
            Names::Given(names) => &names.fields[position],
        }
    }
}

fn declaration(schema: &Schema) -> &schema::Record {
    let Kind::Record(record) = &schema.node().kind else { unreachable!("a record is read with a record's schema") };
    record
}

impl Default for Record {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: AsRef<str>, V: Into<Value>> FromIterator<(K, V)> for Record {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(fields: I) -> Self {
        fields.into_iter().fold(Self::new(), |record, (field, value)| record.with(field.as_ref(), value))
    }
}

/// The order of fields does not count, and the records' names count only if both are known.
impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        agree(self.name(), other.name())
            && self.values.len() == other.values.len()
            && self.fields().all(|(name, value)| other.get(name) == Some(value))
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = self.name() {
            write!(f, "{} ", name.full().escape_debug())?;
        }
        f.debug_map().entries(self.fields()).finish()
    }
}
