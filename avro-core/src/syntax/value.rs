use std::collections::HashSet;
use std::fmt;

use super::{Scanner, SyntaxError, Tree, indent, write_string};

/// An owned JSON value: a field's default, or a property.
#[derive(Clone, Debug)]
pub enum Json {
    /// `null`.
    Null,
    /// `true` or `false`.
    Boolean(bool),
    /// A number with no fraction or exponent. Every signed and unsigned 64-bit integer is exact.
    Integer(i128),
    /// Any other number, `NaN` and the infinities included.
    Float(f64),
    /// A string.
    String(String),
    /// An array.
    Array(Vec<Json>),
    /// An object's members, in the order written.
    Object(Vec<(String, Json)>),
}

impl Json {
    /// Reads a text that holds one value.
    ///
    /// # Errors
    ///
    /// If the text is anything else, or is nested deeper than a [`Scanner`] allows by default.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let mut scanner = Scanner::new(text);
        let tree = Tree::read(&mut scanner)?;
        scanner.finish()?;
        Ok(tree.to_json())
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// The value, if this is an integer that fits 64 signed bits.
    pub fn as_i64(&self) -> Option<i64> {
        match self {
            Self::Integer(value) => i64::try_from(*value).ok(),
            _ => None,
        }
    }

    /// The member called `key`, if this is an object that has one. Of several, the last counts.
    pub fn get(&self, key: &str) -> Option<&Self> {
        match self {
            Self::Object(members) => members.iter().rev().find(|(name, _)| name == key).map(|(_, value)| value),
            _ => None,
        }
    }

    /// Appends the value as compact, standard JSON. `NaN` and the infinities become strings, as in Java.
    pub(crate) fn write(&self, out: &mut String) {
        match self {
            Self::Null => out.push_str("null"),
            Self::Boolean(value) => out.push_str(if *value { "true" } else { "false" }),
            Self::Integer(value) => out.push_str(&value.to_string()),
            Self::Float(value) if value.is_finite() => out.push_str(&format!("{value:?}")),
            Self::Float(value) if value.is_nan() => write_string(out, "NaN"),
            Self::Float(value) => write_string(out, if *value > 0.0 { "Infinity" } else { "-Infinity" }),
            Self::String(text) => write_string(out, text),
            Self::Array(items) => {
                out.push('[');
                for (position, item) in items.iter().enumerate() {
                    out.push_str(if position > 0 { "," } else { "" });
                    item.write(out);
                }
                out.push(']');
            }
            Self::Object(members) => {
                out.push('{');
                for (position, (key, value)) in members.iter().enumerate() {
                    out.push_str(if position > 0 { "," } else { "" });
                    write_string(out, key);
                    out.push(':');
                    value.write(out);
                }
                out.push('}');
            }
        }
    }
}

/// Compact JSON, or indented with `{:#}`.
impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text);
        f.write_str(&if f.alternate() { indent(&text) } else { text })
    }
}

/// The order of an object's members does not count, and `NaN` equals itself.
impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Boolean(a), Self::Boolean(b)) => a == b,
            (Self::Integer(a), Self::Integer(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a == b || (a.is_nan() && b.is_nan()),
            (Self::String(a), Self::String(b)) => a == b,
            (Self::Array(a), Self::Array(b)) => a == b,
            (Self::Object(a), Self::Object(b)) => same_members(a, b),
            _ => false,
        }
    }
}

impl Eq for Json {}

/// Whether two objects have the same members, in any order.
pub(crate) fn same_members(a: &[(String, Json)], b: &[(String, Json)]) -> bool {
    fn sorted(members: &[(String, Json)]) -> Vec<&(String, Json)> {
        let mut members: Vec<_> = members.iter().collect();
        members.sort_by_key(|(key, _)| key);
        members
    }
    a.len() == b.len() && sorted(a) == sorted(b)
}

/// Drops each member whose key comes again later, as Java's parser does.
pub(crate) fn keep_last_of_each_key(members: &mut Vec<(String, Json)>) {
    if members.len() < 2 {
        return;
    }
    let mut seen = HashSet::with_capacity(members.len());
    let mut is_last: Vec<bool> = members.iter().rev().map(|(key, _)| seen.insert(key.as_str())).collect();
    members.retain(|_| is_last.pop() == Some(true));
}
