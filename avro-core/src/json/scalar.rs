//! JSON's nulls, booleans, numbers and strings as values of a type.

use std::borrow::Cow;

use super::Style;
use crate::Schema;
use crate::binary::Writer;
use crate::describe::{quoted, type_of, unknown};
use crate::logical::{Decimal, LogicalError, write_text};
use crate::schema::{Kind, LogicalType, Node, NodeId};
use crate::syntax::{Number, Scanner, SyntaxError, Token};

pub(super) enum Scalar<'a> {
    Null,
    Boolean(bool),
    Number(Number<'a>),
    Text(Cow<'a, str>),
}

/// Why a scalar is no value of a type. It is cheap to make, as a union tries each of its branches.
pub(super) enum Misfit {
    Type,
    Range,
    CodePoint(char),
    Size(usize),
    Logical(LogicalError),
}

impl<'a> Scalar<'a> {
    /// Reads a value that starts with `token`, which opens no array or object.
    #[inline(always)]
    pub(super) fn read(token: Token, scanner: &mut Scanner<'a>) -> Result<Self, SyntaxError> {
        match token {
            Token::String => scanner.string().map(Self::Text),
            Token::Number => scanner.number().map(Self::Number),
            Token::Boolean => scanner.boolean().map(Self::Boolean),
            _ => scanner.null().map(|()| Self::Null),
        }
    }

    /// Writes this as a value of `node`. A failure may leave bytes behind.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn write(&self, node: &Node, style: Style, writer: &mut Writer) -> Result<(), Misfit> {
        match (self, &node.kind) {
            (Self::Null, Kind::Null) => {}
            (Self::Boolean(value), Kind::Boolean) => writer.boolean(*value),
            (Self::Number(number), Kind::Int) => writer.int(integer(*number)?.try_into().map_err(|_| Misfit::Range)?),
            (Self::Number(number), Kind::Long) => writer.long(integer(*number)?),
            (Self::Number(number), Kind::Float) => writer.float(in_range(*number, number.to_f32())?),
            (Self::Number(number), Kind::Double) => writer.double(in_range(*number, number.to_f64())?),
            (Self::Number(number), _) if node.is_decimal() => logical(node, number.text(), writer)?,
            (Self::Text(text), Kind::String) => writer.str(text),
            (Self::Text(text), _) if is_logical_text(node, text, style) => logical(node, text, writer)?,
            (Self::Text(text), Kind::Enum(declared)) => writer.index(declared.position(text).ok_or(Misfit::Type)?),
            (Self::Text(text), Kind::Float) => writer.float(non_finite(text)? as f32),
            (Self::Text(text), Kind::Double) => writer.double(non_finite(text)?),
            (Self::Text(text), Kind::Bytes) => {
                writer.length(text.chars().count());
                code_points(text, writer)?;
            }
            (Self::Text(text), Kind::Fixed(fixed)) => match text.chars().count() {
                size if size == fixed.size => code_points(text, writer)?,
                size => return Err(Misfit::Size(size)),
            },
            _ => return Err(Misfit::Type),
        }
        Ok(())
    }

    /// How far `node` is from being this scalar's natural type. In a union, the nearest branch that fits is meant.
    pub(super) fn distance(&self, node: &Node, style: Style) -> u8 {
        // Plain JSON does not say how wide a number is, so it takes the narrower integer and the wider real.
        let second_choice = u8::from(style == Style::Plain && matches!(node.kind, Kind::Long | Kind::Float));
        match (self, &node.kind) {
            (Self::Number(number), Kind::Int | Kind::Long) if number.as_i64().is_some() => second_choice,
            (Self::Number(_) | Self::Text(_), Kind::Float | Kind::Double) => 2 + second_choice,
            (Self::Number(_), _) => 4,
            (Self::Text(text), _) if style == Style::Avro && is_logical_text(node, text, style) => 1,
            _ => 0,
        }
    }

    #[cold]
    pub(super) fn explain(&self, misfit: Misfit, schema: &Schema, node: NodeId) -> String {
        let expected = type_of(schema, node);
        match (misfit, self, &schema[node].kind) {
            (Misfit::Type, Self::Text(text), Kind::Enum(declared)) => {
                unknown("symbol", text, declared.symbols.iter().map(String::as_str))
            }
            (Misfit::Type, ..) => format!("expected {expected}, found {}", self.describe()),
            (Misfit::Range, ..) => format!("{} is out of range for {expected}", self.describe()),
            (Misfit::CodePoint(found), ..) => {
                format!("expected {expected} as code points up to U+00FF, found U+{:04X}", u32::from(found))
            }
            (Misfit::Size(size), ..) => format!("expected {expected}, found {size} bytes"),
            (Misfit::Logical(error), ..) => error.to_string(),
        }
    }

    pub(super) fn describe(&self) -> String {
        match self {
            Self::Null => "null".to_owned(),
            Self::Boolean(value) => value.to_string(),
            Self::Number(number) => format!("the number {}", quoted(number.text())),
            Self::Text(text) => format!("the string {}", quoted(text)),
        }
    }
}

#[inline(always)]
fn integer(number: Number<'_>) -> Result<i64, Misfit> {
    number.as_i64().map_or_else(|| whole_real(number), Ok)
}

/// Takes `2.0` and `1e3`, as Java does.
#[cold]
fn whole_real(number: Number<'_>) -> Result<i64, Misfit> {
    let whole = number.text().parse::<Decimal<19, 0>>().ok().and_then(|whole| whole.unscaled()?.try_into().ok());
    whole.ok_or(if number.to_f64().abs() >= i64::MAX as f64 { Misfit::Range } else { Misfit::Type })
}

/// Refuses digits that overflow to an infinity.
#[inline]
fn in_range<F: Into<f64> + Copy>(number: Number<'_>, real: F) -> Result<F, Misfit> {
    if real.into().is_infinite() && !number.text().ends_with("Infinity") { Err(Misfit::Range) } else { Ok(real) }
}

fn non_finite(text: &str) -> Result<f64, Misfit> {
    match text {
        "NaN" => Ok(f64::NAN),
        "Infinity" | "INF" => Ok(f64::INFINITY),
        "-Infinity" | "-INF" => Ok(f64::NEG_INFINITY),
        _ => Err(Misfit::Type),
    }
}

/// The JSON encoding takes a logical type's text too, but only where it cannot be the underlying value.
fn is_logical_text(node: &Node, text: &str, style: Style) -> bool {
    match (node.logical_type, &node.kind) {
        (None, _) | (_, Kind::String) => false,
        (Some(LogicalType::Uuid), Kind::Fixed(fixed)) => style == Style::Plain || text.chars().count() != fixed.size,
        (_, Kind::Bytes | Kind::Fixed(_)) => style == Style::Plain,
        _ => true,
    }
}

fn logical(node: &Node, text: &str, writer: &mut Writer) -> Result<(), Misfit> {
    write_text(node, text, writer).map_err(Misfit::Logical)
}

fn code_points(text: &str, writer: &mut Writer) -> Result<(), Misfit> {
    if text.is_ascii() {
        writer.fixed(text.as_bytes());
        return Ok(());
    }
    for character in text.chars() {
        writer.fixed(&[character.try_into().map_err(|_| Misfit::CodePoint(character))?]);
    }
    Ok(())
}
