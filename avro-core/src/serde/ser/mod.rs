//! Serializing. Each method inlines its commonest case, and leaves the rest to code that is not generic.

mod members;
mod scalar;
mod sequence;
mod union;

use std::fmt::{self, Display};

use serde::Serialize;

use self::members::Members;
use self::scalar::Scalar;
use self::sequence::{Items, Tuple};
use super::names::same;
use crate::binary::Writer;
use crate::describe::type_of_node;
use crate::logical::CLOCK_MARK;
use crate::schema::{Kind, Node, NodeId, Properties};
use crate::{EncodeError, Schema};

/// The type of a map's keys. Unlike any other string it takes integers, and it is told apart by its address.
static KEY: Node = Node { kind: Kind::String, logical_type: None, properties: Properties::EMPTY };
/// The type of the items of `bytes` and `fixed`, which `Vec<u8>` and `[u8; N]` hand over one at a time.
static BYTE: Node = Node { kind: Kind::Null, logical_type: None, properties: Properties::EMPTY };

pub(super) struct Serializer<'a> {
    writer: &'a mut Writer,
    schema: &'a Schema,
    node: &'a Node,
    /// Inside `Some`, an enum has no variant for the union's null.
    is_optional: bool,
}

/// Why a value's `serialize` ended early.
#[derive(Debug)]
pub(super) enum Stop {
    Error(EncodeError),
    /// Only the names of its fields could tell which branch of a union it is. Nothing has been written.
    Retry(usize, NodeId),
}

impl<'a> Serializer<'a> {
    #[inline(always)]
    pub(super) fn new(writer: &'a mut Writer, schema: &'a Schema, node: &'a Node) -> Self {
        Self { writer, schema, node, is_optional: false }
    }

    #[inline(always)]
    pub(super) fn write<T: Serialize + ?Sized>(self, value: &T) -> Result<(), EncodeError> {
        match value.serialize(Serializer { writer: self.writer, ..self }) {
            Ok(()) => Ok(()),
            Err(Stop::Error(error)) => Err(error),
            Err(Stop::Retry(index, branch)) => self.enter(index, branch).write_again(value),
        }
    }

    #[inline(never)]
    fn write_again<T: Serialize + ?Sized>(self, value: &T) -> Result<(), EncodeError> {
        self.write(value)
    }

    /// Writes a union's index and moves on to that branch.
    #[inline(always)]
    fn enter(self, index: usize, branch: NodeId) -> Self {
        self.writer.index(index);
        Self::new(self.writer, self.schema, &self.schema[branch])
    }

    #[cold]
    fn mismatch(&self, found: impl Display) -> EncodeError {
        let is_byte = std::ptr::eq(self.node, &BYTE);
        let expected = if is_byte { "a byte".to_owned() } else { type_of_node(self.schema, self.node) };
        EncodeError::new(format_args!("expected {expected}, found {found}"))
    }
}

macro_rules! integers {
    ($($method:ident: $type:ty, $scalar:ident;)*) => {$(
        #[inline(always)]
        fn $method(self, value: $type) -> Result<(), Stop> {
            match (&self.node.kind, i64::try_from(value)) {
                (Kind::Long, Ok(long)) => self.writer.long(long),
                (Kind::Int, Ok(long)) if i32::try_from(long).is_ok() => self.writer.long(long),
                _ => self.scalar(Scalar::$scalar(value.into()))?,
            }
            Ok(())
        }
    )*};
}

impl<'a> serde::Serializer for Serializer<'a> {
    type Ok = ();
    type Error = Stop;
    type SerializeSeq = Items<'a>;
    type SerializeTuple = Tuple<'a>;
    type SerializeTupleStruct = Tuple<'a>;
    type SerializeTupleVariant = Tuple<'a>;
    type SerializeMap = Members<'a>;
    type SerializeStruct = Members<'a>;
    type SerializeStructVariant = Members<'a>;

    /// Types such as `Uuid` and `IpAddr` have a text form and a compact one. The schema says which it wants.
    #[inline]
    fn is_human_readable(&self) -> bool {
        match &self.node.kind {
            Kind::Union(union) => self.prefers_text(union),
            kind => matches!(kind, Kind::String),
        }
    }

    integers! {
        serialize_i8: i8, Int;
        serialize_i16: i16, Int;
        serialize_i32: i32, Int;
        serialize_i64: i64, Long;
        serialize_i128: i128, Long;
        serialize_u16: u16, Int;
        serialize_u32: u32, Long;
        serialize_u64: u64, Long;
    }

    #[inline(always)]
    fn serialize_u8(self, value: u8) -> Result<(), Stop> {
        if !std::ptr::eq(self.node, &BYTE) {
            return self.serialize_i32(value.into());
        }
        self.writer.fixed(&[value]);
        Ok(())
    }

    fn serialize_u128(self, value: u128) -> Result<(), Stop> {
        match value.try_into() {
            Ok(signed) => self.serialize_i128(signed),
            Err(_) => Err(self.mismatch(value).into()),
        }
    }

    #[inline(always)]
    fn serialize_bool(self, value: bool) -> Result<(), Stop> {
        match self.node.kind {
            Kind::Boolean => self.writer.boolean(value),
            _ => self.scalar(Scalar::Boolean(value))?,
        }
        Ok(())
    }

    #[inline(always)]
    fn serialize_f32(self, value: f32) -> Result<(), Stop> {
        match self.node.kind {
            Kind::Float => self.writer.float(value),
            _ => self.scalar(Scalar::Float(value))?,
        }
        Ok(())
    }

    #[inline(always)]
    fn serialize_f64(self, value: f64) -> Result<(), Stop> {
        match self.node.kind {
            Kind::Double => self.writer.double(value),
            _ => self.scalar(Scalar::Double(value))?,
        }
        Ok(())
    }

    fn serialize_char(self, value: char) -> Result<(), Stop> {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    #[inline(always)]
    fn serialize_str(self, value: &str) -> Result<(), Stop> {
        match (&self.node.kind, self.node.logical_type) {
            (Kind::String, None) => self.writer.str(value),
            _ => self.scalar(Scalar::Text(value))?,
        }
        Ok(())
    }

    #[inline]
    fn serialize_bytes(self, value: &[u8]) -> Result<(), Stop> {
        match self.node.kind {
            Kind::Bytes => self.writer.slice(value),
            _ => self.scalar(Scalar::Bytes(value))?,
        }
        Ok(())
    }

    #[inline(always)]
    fn serialize_none(self) -> Result<(), Stop> {
        match nullable(self.schema, self.node) {
            Some((index, _)) => self.writer.index(1 - index),
            None => self.scalar(Scalar::Null)?,
        }
        Ok(())
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Stop> {
        value.serialize(match nullable(self.schema, self.node) {
            Some((index, branch)) => self.enter(index, branch),
            None => Self { is_optional: true, ..self },
        })
    }

    #[inline]
    fn serialize_unit(self) -> Result<(), Stop> {
        self.serialize_none()
    }

    fn serialize_unit_struct(self, name: &'static str) -> Result<(), Stop> {
        Ok(self.unit_struct(name)?)
    }

    #[inline(always)]
    fn serialize_unit_variant(self, name: &'static str, index: u32, variant: &'static str) -> Result<(), Stop> {
        match &self.node.kind {
            Kind::Enum(symbols) if symbols.symbols.get(index as usize).is_some_and(|symbol| same(symbol, variant)) => {
                self.writer.index(index as usize);
            }
            _ => self.unit_variant(name, index, variant)?,
        }
        Ok(())
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Result<(), Stop> {
        value.serialize(match name.strip_prefix(CLOCK_MARK) {
            Some(clock) => self.clock(clock)?,
            None => self,
        })
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        index: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<(), Stop> {
        Ok(self.variant(index, variant)?.write(value)?)
    }

    #[inline(always)]
    fn serialize_seq(self, len: Option<usize>) -> Result<Items<'a>, Stop> {
        Ok(Items::new(self, len)?)
    }

    #[inline]
    fn serialize_tuple(self, len: usize) -> Result<Tuple<'a>, Stop> {
        self.serialize_tuple_struct("", len)
    }

    #[inline]
    fn serialize_tuple_struct(self, name: &'static str, len: usize) -> Result<Tuple<'a>, Stop> {
        Ok(Tuple::new(self, name, len)?)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        index: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<Tuple<'a>, Stop> {
        self.variant(index, variant)?.serialize_tuple(len)
    }

    #[inline(always)]
    fn serialize_map(self, len: Option<usize>) -> Result<Members<'a>, Stop> {
        Ok(Members::new(self, None, len)?)
    }

    #[inline(always)]
    fn serialize_struct(self, name: &'static str, len: usize) -> Result<Members<'a>, Stop> {
        Ok(Members::new(self, Some(name), Some(len))?)
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        _: &'static str,
        index: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<Members<'a>, Stop> {
        self.variant(index, variant)?.serialize_struct(variant, len)
    }
}

/// For a union of null and one other type, that type's index and id.
#[inline(always)]
fn nullable(schema: &Schema, node: &Node) -> Option<(usize, NodeId)> {
    let Kind::Union(union) = &node.kind else { return None };
    match *union.branches {
        [first, second] if matches!(schema[first].kind, Kind::Null) => Some((1, second)),
        [first, second] if matches!(schema[second].kind, Kind::Null) => Some((0, first)),
        _ => None,
    }
}

impl From<EncodeError> for Stop {
    #[inline]
    fn from(error: EncodeError) -> Self {
        Self::Error(error)
    }
}

impl serde::ser::Error for Stop {
    #[cold]
    fn custom<T: Display>(message: T) -> Self {
        EncodeError::new(message).into()
    }
}

impl Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Error(error) => error.fmt(f),
            Self::Retry(index, _) => write!(f, "the value must be serialized again, as branch {index} of its union"),
        }
    }
}

impl std::error::Error for Stop {}
