//! The standard types that stand for Avro's own.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use bytes::Bytes;

use super::{Entries, Reader, Writer};
use crate::{Decode, DecodeError, Encode};

macro_rules! primitive {
    ($($type:ty: $read:ident, |$writer:ident, $value:ident| $write:expr;)*) => {$(
        impl Encode for $type {
            #[inline(always)]
            fn write(&self, $writer: &mut Writer) {
                let $value = self;
                $write
            }
        }

        impl Decode<'_> for $type {
            #[inline(always)]
            fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
                reader.$read()
            }
        }
    )*};
}

primitive! {
    bool: boolean, |writer, value| writer.boolean(*value);
    i32: int, |writer, value| writer.int(*value);
    i64: long, |writer, value| writer.long(*value);
    String: string, |writer, value| writer.str(value);
    Bytes: bytes, |writer, value| writer.bytes(value);
}

macro_rules! floating_point {
    ($($type:ident: $method:ident;)*) => {$(
        impl Encode for $type {
            #[inline(always)]
            fn write(&self, writer: &mut Writer) {
                writer.$method(*self);
            }

            #[inline]
            fn write_array(items: &[Self], writer: &mut Writer) {
                writer.block(items.len(), |writer| writer.extend(items.iter().flat_map(|item| item.to_le_bytes())));
            }
        }

        impl Decode<'_> for $type {
            #[inline(always)]
            fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
                reader.$method()
            }

            #[inline]
            fn read_array(reader: &mut Reader<'_>) -> Result<Vec<Self>, DecodeError> {
                const SIZE: usize = size_of::<$type>();
                let mut items = Vec::new();
                while let count @ 1.. = reader.block(SIZE)? {
                    let first_missing = items.len() + reader.rest().len() / SIZE;
                    let bytes = reader.take(count * SIZE).map_err(|error| error.in_item(first_missing))?;
                    items.extend(bytes.as_chunks().0.iter().map(|item| $type::from_le_bytes(*item)));
                }
                Ok(items)
            }
        }
    )*};
}

floating_point! {
    f32: float;
    f64: double;
}

impl Encode for () {
    #[inline(always)]
    fn write(&self, _: &mut Writer) {}
}

impl Decode<'_> for () {
    #[inline(always)]
    fn read(_: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Ok(())
    }
}

impl Encode for str {
    #[inline(always)]
    fn write(&self, writer: &mut Writer) {
        writer.str(self);
    }
}

impl<'a> Decode<'a> for &'a str {
    #[inline(always)]
    fn read(reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        reader.str()
    }
}

/// `bytes`.
impl Encode for [u8] {
    #[inline(always)]
    fn write(&self, writer: &mut Writer) {
        writer.slice(self);
    }
}

impl<'a> Decode<'a> for &'a [u8] {
    #[inline(always)]
    fn read(reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        reader.slice()
    }
}

/// A `fixed`.
impl<const N: usize> Encode for [u8; N] {
    #[inline(always)]
    fn write(&self, writer: &mut Writer) {
        writer.fixed(self);
    }
}

impl<const N: usize> Decode<'_> for [u8; N] {
    #[inline(always)]
    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        reader.fixed()
    }
}

impl<T: Encode + ?Sized> Encode for &T {
    #[inline(always)]
    fn write(&self, writer: &mut Writer) {
        T::write(self, writer);
    }
}

impl<T: Encode + ?Sized> Encode for Box<T> {
    #[inline(always)]
    fn write(&self, writer: &mut Writer) {
        T::write(self, writer);
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for Box<T> {
    #[inline]
    fn read(reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        reader.charge(size_of::<T>())?;
        T::read(reader).map(Box::new)
    }
}

/// The union `["null", T]`, in that order.
impl<T: Encode> Encode for Option<T> {
    #[inline(always)]
    fn write(&self, writer: &mut Writer) {
        writer.index(self.is_some().into());
        if let Some(value) = self {
            value.write(writer);
        }
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for Option<T> {
    #[inline(always)]
    fn read(reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        if reader.index(2)? == 0 { Ok(None) } else { T::read(reader).map(Some) }
    }
}

impl<T: Encode> Encode for [T] {
    #[inline(always)]
    fn write(&self, writer: &mut Writer) {
        T::write_array(self, writer);
    }
}

impl<T: Encode> Encode for Vec<T> {
    #[inline(always)]
    fn write(&self, writer: &mut Writer) {
        T::write_array(self, writer);
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for Vec<T> {
    #[inline(always)]
    fn read(reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        T::read_array(reader)
    }
}

impl<K: AsRef<str>, V: Encode, S> Encode for HashMap<K, V, S> {
    #[inline(always)]
    fn write(&self, writer: &mut Writer) {
        writer.map(self, Writer::write);
    }
}

impl<'a, K, V: Decode<'a>, S> Decode<'a> for HashMap<K, V, S>
where
    Self: Entries<'a, Value = V>,
{
    #[inline(always)]
    fn read(reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        reader.map(V::read)
    }
}

impl<'a, K: From<&'a str> + Eq + Hash, V, S: BuildHasher + Default> Entries<'a> for HashMap<K, V, S> {
    type Value = V;

    #[inline(always)]
    fn with_room(count: usize) -> Self {
        Self::with_capacity_and_hasher(count, S::default())
    }

    #[inline(always)]
    fn add(&mut self, key: &'a str, value: V) {
        self.insert(key.into(), value);
    }
}

impl<K: AsRef<str>, V: Encode> Encode for BTreeMap<K, V> {
    #[inline]
    fn write(&self, writer: &mut Writer) {
        writer.map(self, Writer::write);
    }
}

impl<'a, K: From<&'a str> + Ord, V: Decode<'a>> Decode<'a> for BTreeMap<K, V> {
    #[inline]
    fn read(reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        reader.map(V::read)
    }
}

impl<'a, K: From<&'a str> + Ord, V> Entries<'a> for BTreeMap<K, V> {
    type Value = V;

    fn with_room(_: usize) -> Self {
        Self::new()
    }

    #[inline]
    fn add(&mut self, key: &'a str, value: V) {
        self.insert(key.into(), value);
    }
}

/// A map's entries in the order of the data, with any repeated keys.
impl<'a, K: From<&'a str>, V> Entries<'a> for Vec<(K, V)> {
    type Value = V;

    #[inline(always)]
    fn with_room(count: usize) -> Self {
        Self::with_capacity(count)
    }

    #[inline(always)]
    fn add(&mut self, key: &'a str, value: V) {
        self.push((key.into(), value));
    }
}
