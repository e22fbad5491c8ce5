//! Data of any schema, for programs that learn their schemas at run time.

mod convert;
mod named;
mod read;
mod record;
mod write;

use std::ops::Index;

pub use named::{Fixed, Symbol};
pub use record::Record;

use crate::Bytes;

/// A datum of any schema.
///
/// A union is just the value of its branch, and a logical type is its underlying type. When a value is written, a
/// number may stand for a wider one, a string for an enum's symbol, and bytes for a fixed.
///
/// ```
/// use avro_core::{Schema, Value, value::Record};
///
/// let schema = Schema::parse(
///     r#"{"type": "record", "name": "User", "fields": [
///         {"name": "id", "type": "long"},
///         {"name": "email", "type": ["null", "string"], "default": null},
///         {"name": "tags", "type": {"type": "array", "items": "string"}}
///     ]}"#,
/// )?;
/// let bytes = Value::from(Record::new().with("id", 7).with("tags", vec!["new"])).encode(&schema)?;
///
/// let user = Value::decode(&schema, &bytes)?;
/// assert_eq!(user["id"], Value::Long(7));
/// assert_eq!(user["email"], Value::Null);
/// assert_eq!(user["tags"][0].as_str(), Some("new"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub enum Value {
    /// A `null`.
    #[default]
    Null,
    /// A `boolean`.
    Boolean(bool),
    /// An `int`.
    Int(i32),
    /// A `long`.
    Long(i64),
    /// A `float`.
    Float(f32),
    /// A `double`.
    Double(f64),
    /// `bytes`.
    Bytes(Bytes),
    /// A `string`.
    String(String),
    /// An `array`.
    Array(Vec<Value>),
    /// A `map`'s entries, in the order of the data. For many look-ups, collect them into a `HashMap`.
    Map(Vec<(String, Value)>),
    /// A `record` or an `error`.
    Record(Record),
    /// An `enum`'s symbol.
    Enum(Symbol),
    /// A `fixed`.
    Fixed(Fixed),
}

impl Value {
    /// A record's field, or a map's value. Of a repeated key, the last counts.
    pub fn get(&self, name: &str) -> Option<&Self> {
        match self {
            Self::Record(record) => record.get(name),
            Self::Map(entries) => entries.iter().rfind(|(key, _)| key == name).map(|(_, value)| value),
            _ => None,
        }
    }

    /// As [`get`](Self::get), to change the value.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Self> {
        match self {
            Self::Record(record) => record.get_mut(name),
            Self::Map(entries) => entries.iter_mut().rfind(|(key, _)| key == name).map(|(_, value)| value),
            _ => None,
        }
    }

    /// A `boolean`'s value.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Boolean(value) = self { Some(*value) } else { None }
    }

    /// An `int`'s or a `long`'s value.
    pub fn as_i64(&self) -> Option<i64> {
        match *self {
            Self::Int(value) => Some(value.into()),
            Self::Long(value) => Some(value),
            _ => None,
        }
    }

    /// Any number's value. A `long` beyond 2⁵³ is rounded.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Float(value) => Some(value.into()),
            Self::Double(value) => Some(value),
            _ => self.as_i64().map(|value| value as f64),
        }
    }

    /// A `string`'s text, or an `enum`'s symbol.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            Self::Enum(symbol) => Some(symbol.as_str()),
            _ => None,
        }
    }

    /// The content of `bytes` or of a `fixed`.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Bytes(bytes) => Some(bytes),
            Self::Fixed(fixed) => Some(fixed.as_bytes()),
            _ => None,
        }
    }

    /// An `array`'s items.
    pub fn as_array(&self) -> Option<&[Self]> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    /// A `record`.
    pub fn as_record(&self) -> Option<&Record> {
        if let Self::Record(record) = self { Some(record) } else { None }
    }

    /// The specification's word for this value's type, such as `int` or `record`.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean(_) => "boolean",
            Self::Int(_) => "int",
            Self::Long(_) => "long",
            Self::Float(_) => "float",
            Self::Double(_) => "double",
            Self::Bytes(_) => "bytes",
            Self::String(_) => "string",
            Self::Array(_) => "array",
            Self::Map(_) => "map",
            Self::Record(_) => "record",
            Self::Enum(_) => "enum",
            Self::Fixed(_) => "fixed",
        }
    }
}

/// The order of a map's entries and of a record's fields does not count, and NaN equals NaN.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Boolean(a), Self::Boolean(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Long(a), Self::Long(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a == b || (a.is_nan() && b.is_nan()),
            (Self::Double(a), Self::Double(b)) => a == b || (a.is_nan() && b.is_nan()),
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::String(a), Self::String(b)) => a == b,
            (Self::Array(a), Self::Array(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => by_key(a) == by_key(b),
            (Self::Record(a), Self::Record(b)) => a == b,
            (Self::Enum(a), Self::Enum(b)) => a == b,
            (Self::Fixed(a), Self::Fixed(b)) => a == b,
            _ => false,
        }
    }
}

fn by_key(entries: &[(String, Value)]) -> std::collections::BTreeMap<&str, &Value> {
    entries.iter().map(|(key, value)| (key.as_str(), value)).collect()
}

/// # Panics
/// Where [`Value::get`] gives `None`.
impl Index<&str> for Value {
    type Output = Self;

    #[track_caller]
    fn index(&self, name: &str) -> &Self {
        let Some(value) = self.get(name) else { panic!("this {} has no field or key {name:?}", self.type_name()) };
        value
    }
}

/// # Panics
/// If the value is not an array, or is too short.
impl Index<usize> for Value {
    type Output = Self;

    #[track_caller]
    fn index(&self, index: usize) -> &Self {
        let Some(items) = self.as_array() else { panic!("a {} has no items", self.type_name()) };
        &items[index]
    }
}
