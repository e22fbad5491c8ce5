//! Deserializing. Each method inlines its commonest case, and calls out for the rest.

mod access;
mod key;
mod variant;

use std::fmt::{self, Display};

use serde::Deserialize;
use serde::de::value::SeqDeserializer;
use serde::de::{Error as _, Expected, Visitor};

use self::access::{Entries, Fields, Items};
use super::names::{has_fields, has_unit_of};
use crate::binary::Reader;
use crate::describe::type_of_node;
use crate::logical::{CLOCK_MARK, Underlying, push_text};
use crate::schema::{Kind, Node, NodeId, Union};
use crate::skip::{charge_if_empty, skip};
use crate::syntax::Printable;
use crate::{DecodeError, DecodeErrorKind, Schema};

/// The offset of an error that a visitor raised, until it reaches code that has the reader.
const UNPLACED: usize = usize::MAX;

const MAX_WRAPPERS: u8 = 32;

#[inline]
pub(super) fn read<'de, T: Deserialize<'de>>(schema: &Schema, reader: &mut Reader<'de>) -> Result<T, DecodeError> {
    let start = reader.clone();
    T::deserialize(Input::new(reader, Context { schema, structs: Structs::ByPosition }).at(schema.root()))
        .or_else(|Error(error)| read_again(error, schema, reader, start))
}

/// Only its failure on a sequence tells that a hand-written visitor wants a map, so a visitor's error earns a retry.
#[cold]
#[inline(never)]
fn read_again<'de, T: Deserialize<'de>>(
    error: DecodeError,
    schema: &Schema,
    reader: &mut Reader<'de>,
    start: Reader<'de>,
) -> Result<T, DecodeError> {
    if error.offset() != UNPLACED {
        return Err(error);
    }
    *reader = start;
    T::deserialize(Input::new(reader, Context { schema, structs: Structs::ByName }).at(schema.root()))
        .map_err(|Error(error)| if error.offset() == UNPLACED { error.at(reader.offset()) } else { error })
}

/// Two words, which are passed in registers wherever a type's `deserialize` is not inlined.
struct Deserializer<'i, 'a, 'de> {
    input: &'i mut Input<'a, 'de>,
    node: &'a Node,
}

struct Input<'a, 'de> {
    reader: &'a mut Reader<'de>,
    context: Context<'a>,
    /// How many options, newtypes and variants the type has put around the current value.
    wrappers: u8,
}

#[derive(Clone, Copy)]
struct Context<'a> {
    schema: &'a Schema,
    structs: Structs,
}

/// How a struct is given a record that has just its fields, in its order.
#[derive(Clone, Copy, PartialEq)]
enum Structs {
    /// As a sequence, which spares it matching each name again.
    ByPosition,
    ByName,
}

#[derive(Debug)]
struct Error(DecodeError);

impl<'a, 'de> Input<'a, 'de> {
    #[inline(always)]
    fn new(reader: &'a mut Reader<'de>, context: Context<'a>) -> Self {
        Self { reader, context, wrappers: 0 }
    }

    #[inline(always)]
    fn at(&mut self, id: NodeId) -> Deserializer<'_, 'a, 'de> {
        self.value(&self.context.schema[id])
    }

    #[inline(always)]
    fn value(&mut self, node: &'a Node) -> Deserializer<'_, 'a, 'de> {
        self.wrappers = 0;
        Deserializer { input: self, node }
    }
}

impl<'a, 'de> Deserializer<'_, 'a, 'de> {
    /// Reads a union's index and moves on to that branch. Any other type stays as it is.
    #[inline(never)]
    fn chosen(mut self) -> Result<Self, Error> {
        if let Kind::Union(union) = &self.node.kind {
            self.node = &self.input.context.schema[union.branches[self.input.reader.index(union.branches.len())?]];
        }
        Ok(self)
    }

    /// Counts a wrapper. It may read nothing, so a recursive type could go on unwrapping until the stack overflows.
    #[inline(always)]
    fn wrapped(self) -> Result<Self, Error> {
        if self.input.wrappers == MAX_WRAPPERS {
            return Err(self.unexpected(&"a value that ends the type's recursion"));
        }
        self.input.wrappers += 1;
        Ok(self)
    }

    /// The branch that comes next, without reading its index.
    #[inline]
    fn peek(&self, union: &Union) -> Result<&'a Node, Error> {
        Ok(&self.input.context.schema[union.branches[self.input.reader.clone().index(union.branches.len())?]])
    }

    /// Reads a number, `bytes` or a `fixed` as it is on the wire. Other kinds are not read.
    fn underlying(&mut self) -> Result<Option<Underlying<'de>>, Error> {
        Ok(Some(match &self.node.kind {
            Kind::Int => Underlying::Number(self.input.reader.int()?.into()),
            Kind::Long => Underlying::Number(self.input.reader.long()?),
            Kind::Bytes => Underlying::Bytes(self.input.reader.slice()?),
            Kind::Fixed(fixed) => Underlying::Bytes(self.input.reader.take(fixed.size)?),
            _ => return Ok(None),
        }))
    }

    /// Reads the text of a logical type that is not a string already. Other types are not read.
    #[inline(never)]
    fn logical_text(&mut self) -> Result<Option<String>, Error> {
        let Some(logical_type) = self.node.logical_type else { return Ok(None) };
        let Some(value) = self.underlying()? else { return Ok(None) };
        let mut text = String::with_capacity(40);
        if push_text(&logical_type, value, &mut text) {
            Ok(Some(text))
        } else {
            Err(self.input.reader.invalid(format_args!("the value is not a valid {}", logical_type.name())).into())
        }
    }

    /// Reads a decimal as text. Other types are not read.
    fn decimal_text(&mut self) -> Result<Option<String>, Error> {
        if self.node.is_decimal() { self.logical_text() } else { Ok(None) }
    }

    #[inline(never)]
    fn any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let this = self.chosen()?;
        match &this.node.kind {
            Kind::Array(items) => Items::visit(this.input.reader, this.input.context, *items, visitor),
            Kind::Map(values) => Entries::visit(this.input.reader, this.input.context, *values, visitor),
            Kind::Record(record) => Fields::visit_map(this.input.reader, this.input.context, record, &[], visitor),
            _ => match this.scalar()? {
                Scalar::Null => visitor.visit_unit(),
                Scalar::Boolean(boolean) => visitor.visit_bool(boolean),
                Scalar::Int(int) => visitor.visit_i32(int),
                Scalar::Long(long) => visitor.visit_i64(long),
                Scalar::Float(float) => visitor.visit_f32(float),
                Scalar::Double(double) => visitor.visit_f64(double),
                Scalar::Bytes(bytes) => visitor.visit_borrowed_bytes(bytes),
                Scalar::String(text) => visitor.visit_borrowed_str(text),
                Scalar::Symbol(symbol) => visitor.visit_str(symbol),
                Scalar::Logical(text) => visitor.visit_string(text),
            },
        }
    }

    /// Not generic, so that the reader's code is not repeated for every visitor.
    #[inline(never)]
    fn scalar(mut self) -> Result<Scalar<'a, 'de>, Error> {
        Ok(match &self.node.kind {
            Kind::Boolean => Scalar::Boolean(self.input.reader.boolean()?),
            Kind::Int => Scalar::Int(self.input.reader.int()?),
            Kind::Long => Scalar::Long(self.input.reader.long()?),
            Kind::Float => Scalar::Float(self.input.reader.float()?),
            Kind::Double => Scalar::Double(self.input.reader.double()?),
            Kind::String => Scalar::String(self.input.reader.str()?),
            Kind::Enum(symbols) => {
                let symbol = &symbols.symbols[self.input.reader.index(symbols.symbols.len())?];
                // One byte of data can stand for a long symbol, which the visitor may copy.
                self.input.reader.charge(symbol.len())?;
                Scalar::Symbol(symbol)
            }
            Kind::Bytes | Kind::Fixed(_) if let Some(text) = self.logical_text()? => Scalar::Logical(text),
            Kind::Bytes => Scalar::Bytes(self.input.reader.slice()?),
            Kind::Fixed(fixed) => Scalar::Bytes(self.input.reader.take(fixed.size)?),
            _ => Scalar::Null,
        })
    }

    #[inline(never)]
    fn integer<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let mut this = self.chosen()?;
        let Some(text) = this.decimal_text()? else { return this.any(visitor) };
        let whole = text.split_once('.').filter(|(_, places)| places.bytes().all(|digit| digit == b'0'));
        match whole.map_or(&*text, |(whole, _)| whole).parse::<i128>() {
            Ok(number) if let Ok(signed) = number.try_into() => visitor.visit_i64(signed),
            Ok(number) if let Ok(unsigned) = number.try_into() => visitor.visit_u64(unsigned),
            Ok(number) => visitor.visit_i128(number),
            Err(_) => visitor.visit_string(text),
        }
    }

    #[inline(never)]
    fn float<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let mut this = self.chosen()?;
        match this.decimal_text()? {
            Some(text) => visitor.visit_f64(text.parse().map_err(Error::custom)?),
            None => this.any(visitor),
        }
    }

    #[inline(never)]
    fn text<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let mut this = self.chosen()?;
        match this.logical_text()? {
            Some(text) => visitor.visit_string(text),
            None => this.any(visitor),
        }
    }

    #[inline(never)]
    fn sequence<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let mut this = self.chosen()?;
        match &this.node.kind {
            Kind::Bytes | Kind::Fixed(_) if let Some(Underlying::Bytes(bytes)) = this.underlying()? => {
                serde::Deserializer::deserialize_any(SeqDeserializer::new(bytes.iter().copied()), visitor)
            }
            Kind::Record(record) => Fields::visit_seq(this.input.reader, this.input.context, record, visitor),
            _ => this.any(visitor),
        }
    }

    #[inline(never)]
    fn struct_by_name<V: Visitor<'de>>(self, keys: &'static [&'static str], visitor: V) -> Result<V::Value, Error> {
        match &self.node.kind {
            Kind::Record(record) => Fields::visit_map(self.input.reader, self.input.context, record, keys, visitor),
            Kind::Map(values) => Entries::visit(self.input.reader, self.input.context, *values, visitor),
            _ => Err(self.unexpected(&visitor)),
        }
    }

    #[cold]
    fn unexpected(&self, expected: &dyn Expected) -> Error {
        Error::custom(format_args!("expected {expected}, found {}", type_of_node(self.input.context.schema, self.node)))
    }

    #[inline(never)]
    fn skip(self) -> Result<(), Error> {
        charge_if_empty(&self.node.kind, self.input.reader)?;
        Ok(skip(self.input.context.schema, &self.node.kind, self.input.reader)?)
    }
}

enum Scalar<'a, 'de> {
    Null,
    Boolean(bool),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Bytes(&'de [u8]),
    String(&'de str),
    Symbol(&'a str),
    Logical(String),
}

macro_rules! scalars {
    ($($($method:ident)+: $kind:ident => $visit:ident($read:ident), else $other:ident;)*) => {$($(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            match self.node.kind {
                Kind::$kind => visitor.$visit(self.input.reader.$read()?),
                _ => self.$other(visitor),
            }
        }
    )+)*};
}

impl<'de> serde::Deserializer<'de> for Deserializer<'_, '_, 'de> {
    type Error = Error;

    /// Types such as `Uuid` and `IpAddr` have a text form and a compact one. The schema says which this is.
    #[inline]
    fn is_human_readable(&self) -> bool {
        match &self.node.kind {
            Kind::Union(union) => self.peek(union).is_ok_and(|branch| matches!(branch.kind, Kind::String)),
            kind => matches!(kind, Kind::String),
        }
    }

    scalars! {
        deserialize_bool: Boolean => visit_bool(boolean), else any;
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_u8 deserialize_u16:
            Int => visit_i32(int), else integer;
        deserialize_i64 deserialize_i128 deserialize_u32 deserialize_u64 deserialize_u128:
            Long => visit_i64(long), else integer;
        deserialize_f32: Float => visit_f32(float), else float;
        deserialize_f64: Double => visit_f64(double), else float;
        deserialize_char deserialize_str deserialize_string deserialize_identifier:
            String => visit_borrowed_str(str), else text;
    }

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.any(visitor)
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let mut this = self.chosen()?;
        match &this.node.kind {
            Kind::Bytes | Kind::Fixed(_) if let Some(Underlying::Bytes(bytes)) = this.underlying()? => {
                visitor.visit_borrowed_bytes(bytes)
            }
            _ => this.any(visitor),
        }
    }

    #[inline]
    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_bytes(visitor)
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        if let Kind::Union(union) = &self.node.kind {
            let schema = self.input.context.schema;
            let is_null = |id: NodeId| matches!(schema[id].kind, Kind::Null);
            match *union.branches {
                [first, second] if is_null(first) || is_null(second) => {
                    self.node = &schema[if self.input.reader.index(2)? == 0 { first } else { second }];
                }
                _ if matches!(self.peek(union)?.kind, Kind::Null) => self = self.chosen()?,
                // An enum inside the option needs the index.
                _ => {}
            }
        }
        if matches!(self.node.kind, Kind::Null) { visitor.visit_none() } else { visitor.visit_some(self.wrapped()?) }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let this = self.chosen()?;
        match this.node.kind {
            // Like any struct, one without fields passes over those that it lacks.
            Kind::Record(_) => this.deserialize_ignored_any(visitor),
            _ => this.any(visitor),
        }
    }

    #[inline]
    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_unit(visitor)
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        mut self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        if let Some(clock) = name.strip_prefix(CLOCK_MARK) {
            self = self.chosen()?;
            if !has_unit_of(clock, self.node) {
                return Err(self.unexpected(&clock));
            }
        }
        visitor.visit_newtype_struct(self.wrapped()?)
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.node.kind {
            Kind::Array(items) => Items::visit(self.input.reader, self.input.context, items, visitor),
            _ => self.sequence(visitor),
        }
    }

    #[inline]
    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.sequence(visitor)
    }

    #[inline]
    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.sequence(visitor)
    }

    #[inline]
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.node.kind {
            Kind::Map(values) => Entries::visit(self.input.reader, self.input.context, values, visitor),
            _ => self.any(visitor),
        }
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        mut self,
        _: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        if let Kind::Union(_) = self.node.kind {
            self = self.chosen()?;
        }
        match &self.node.kind {
            Kind::Record(record) if self.input.context.structs == Structs::ByPosition && has_fields(record, keys) => {
                Fields::visit_seq(self.input.reader, self.input.context, record, visitor)
            }
            _ => self.struct_by_name(keys, visitor),
        }
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(self.variant(variants)?)
    }

    #[inline]
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.skip()?;
        visitor.visit_unit()
    }
}

impl From<DecodeError> for Error {
    #[inline]
    fn from(error: DecodeError) -> Self {
        Self(error)
    }
}

impl serde::de::Error for Error {
    /// serde quotes unknown fields and variants as they are, and those come from the data.
    #[cold]
    fn custom<T: Display>(message: T) -> Self {
        const LONGEST: usize = 1024;
        let cause: String = message.to_string().chars().take(LONGEST).collect();
        Self(DecodeError::new(DecodeErrorKind::Mismatch, UNPLACED, Printable(&cause)))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.cause())
    }
}

impl std::error::Error for Error {}
