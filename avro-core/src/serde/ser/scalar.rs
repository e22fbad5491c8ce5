//! Values without parts, against a type that is not their very own.

use std::fmt::{self, Display};

use super::{KEY, Serializer};
use crate::EncodeError;
use crate::logical::{Rounding, write_rounded_text};
use crate::schema::{Kind, Node, Union};
use crate::serde::names::symbol_for;

#[derive(Clone, Copy)]
pub(super) enum Scalar<'v> {
    Null,
    Boolean(bool),
    /// From a type that always fits an `int`.
    Int(i128),
    Long(i128),
    Float(f32),
    Double(f64),
    Text(&'v str),
    /// The name of a unit variant.
    Symbol(&'v str),
    Bytes(&'v [u8]),
}

impl Scalar<'_> {
    const RANKS: u8 = 5;

    /// How well a union's branch suits the value, from 0 for the best. The value may still be out of its range.
    fn rank(self, branch: &Node) -> Option<u8> {
        Some(match (self, &branch.kind) {
            (Self::Null, Kind::Null)
            | (Self::Boolean(_), Kind::Boolean)
            | (Self::Int(_), Kind::Int)
            | (Self::Long(_), Kind::Long)
            | (Self::Float(_), Kind::Float)
            | (Self::Double(_), Kind::Double)
            | (Self::Text(_), Kind::String)
            | (Self::Symbol(_), Kind::Enum(_))
            | (Self::Bytes(_), Kind::Bytes) => 0,
            (Self::Int(_) | Self::Long(_), Kind::Int | Kind::Long)
            | (Self::Float(_), Kind::Double)
            | (Self::Text(_), Kind::Enum(_))
            | (Self::Symbol(_), Kind::String)
            | (Self::Bytes(_), Kind::Fixed(_)) => 1,
            (Self::Int(_) | Self::Long(_) | Self::Float(_) | Self::Double(_), _) if branch.is_decimal() => 2,
            (Self::Text(_), _) if branch.logical_type.is_some() => 2,
            (Self::Int(_) | Self::Long(_), Kind::Double) | (Self::Text(_), Kind::Bytes) => 3,
            (Self::Int(_) | Self::Long(_) | Self::Double(_), Kind::Float) => 4,
            _ => return None,
        })
    }
}

impl Serializer<'_> {
    #[inline(never)]
    pub(super) fn scalar(self, value: Scalar<'_>) -> Result<(), EncodeError> {
        use Scalar::{Boolean, Bytes, Double, Float, Int, Long, Null, Symbol, Text};

        let writer = &mut *self.writer;
        match (value, &self.node.kind) {
            (_, Kind::Union(union)) => return self.best_branch(union, value),
            (Text(text), _) if self.node.logical_type.is_some() => return self.logical(text),
            (Int(_) | Long(_) | Float(_) | Double(_), _) if self.node.is_decimal() => {
                return self.logical(&value.to_string());
            }
            (Null, Kind::Null) => {}
            (Boolean(boolean), Kind::Boolean) => writer.boolean(boolean),
            (Int(number) | Long(number), Kind::Int) if let Ok(int) = number.try_into() => writer.int(int),
            (Int(number) | Long(number), Kind::Long) if let Ok(long) = number.try_into() => writer.long(long),
            (Int(number) | Long(number), Kind::Float) if number as f32 as i128 == number => writer.float(number as f32),
            (Int(number) | Long(number), Kind::Double) if number as f64 as i128 == number => {
                writer.double(number as f64);
            }
            (Int(number) | Long(number), _) if std::ptr::eq(self.node, &KEY) => writer.str(&number.to_string()),
            (Float(float), Kind::Float) => writer.float(float),
            (Float(float), Kind::Double) => writer.double(float.into()),
            (Double(double), Kind::Double) => writer.double(double),
            (Double(double), Kind::Float) if (double as f32).is_finite() == double.is_finite() => {
                writer.float(double as f32);
            }
            (Text(text) | Symbol(text), Kind::String) | (Text(text), Kind::Bytes) => writer.str(text),
            (Text(text), Kind::Enum(symbols)) if let Some(index) = symbols.position(text) => writer.index(index),
            (Symbol(name), Kind::Enum(symbols)) if let Some(index) = symbol_for(symbols, name) => writer.index(index),
            (Bytes(bytes), Kind::Bytes) => writer.slice(bytes),
            (Bytes(bytes), Kind::String) if let Ok(text) = str::from_utf8(bytes) => return self.scalar(Text(text)),
            (Bytes(bytes), Kind::Fixed(fixed)) if bytes.len() == fixed.size => writer.fixed(bytes),
            _ => return Err(self.mismatch(value)),
        }
        Ok(())
    }

    /// A clock's reading is nearly always finer than the schema's unit, so times are rounded.
    fn logical(self, text: &str) -> Result<(), EncodeError> {
        write_rounded_text(self.node, text, Rounding::Down, self.writer).map_err(EncodeError::new)
    }

    fn best_branch(self, union: &Union, value: Scalar<'_>) -> Result<(), EncodeError> {
        let (start, mut first_error) = (self.writer.len(), None);
        for rank in 0..Scalar::RANKS {
            for (index, &branch) in union.branches.iter().enumerate() {
                if value.rank(&self.schema[branch]) == Some(rank) {
                    match (Serializer { writer: self.writer, ..self }).enter(index, branch).scalar(value) {
                        Ok(()) => return Ok(()),
                        Err(error) => _ = first_error.get_or_insert(error),
                    }
                    self.writer.truncate(start);
                }
            }
        }
        Err(first_error.unwrap_or_else(|| self.mismatch(value)))
    }
}

impl Display for Scalar<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST_SHOWN: usize = 64;
        match self {
            Self::Null => f.write_str("null"),
            Self::Boolean(boolean) => boolean.fmt(f),
            Self::Int(number) | Self::Long(number) => number.fmt(f),
            Self::Float(float) => write!(f, "{float:?}"),
            Self::Double(double) => write!(f, "{double:?}"),
            Self::Text(text) if text.len() > LONGEST_SHOWN => write!(f, "a string of {} bytes", text.len()),
            Self::Text(text) => write!(f, "the string {text:?}"),
            Self::Symbol(name) => write!(f, "the variant {name}"),
            Self::Bytes(bytes) => write!(f, "{} bytes", bytes.len()),
        }
    }
}
