use super::{Reader, Writer};
use crate::DecodeError;

/// A type that writes itself in Avro's binary encoding, with no schema at hand. `avro-build` implements it.
///
/// ```
/// use avro_core::Encode;
///
/// assert_eq!(vec![3_i64, 27].encode(), [0x04, 0x06, 0x36, 0x00]);
/// ```
pub trait Encode {
    /// Appends the value.
    fn write(&self, writer: &mut Writer);

    /// The value's bytes. To encode many values without allocating, [`write`](Self::write) to one [`Writer`].
    #[inline]
    fn encode(&self) -> Vec<u8> {
        let mut writer = Writer::with_capacity(128);
        self.write(&mut writer);
        writer.into_vec()
    }

    /// Lets floats be copied in bulk.
    #[doc(hidden)]
    #[inline(always)]
    fn write_array(items: &[Self], writer: &mut Writer)
    where
        Self: Sized,
    {
        writer.array(items, Writer::write);
    }
}

/// A type that reads itself from Avro's binary encoding, and may borrow from it. `avro-build` implements it.
///
/// ```
/// use avro_core::Decode;
///
/// assert_eq!(Vec::<i64>::decode(&[0x04, 0x06, 0x36, 0x00])?, [3, 27]);
/// # Ok::<(), avro_core::DecodeError>(())
/// ```
pub trait Decode<'a>: Sized {
    /// Reads one value.
    ///
    /// # Errors
    /// If the input ends early, is invalid, or passes the reader's limits.
    fn read(reader: &mut Reader<'a>) -> Result<Self, DecodeError>;

    /// Reads one value that was written with this type's own schema, within the default limits.
    ///
    /// # Errors
    /// As [`read`](Self::read), and if bytes are left over.
    #[inline(always)]
    fn decode(bytes: &'a [u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(bytes);
        let value = Self::read(&mut reader)?;
        reader.finish()?;
        Ok(value)
    }

    /// Lets floats be copied in bulk.
    #[doc(hidden)]
    #[inline(always)]
    fn read_array(reader: &mut Reader<'a>) -> Result<Vec<Self>, DecodeError> {
        reader.array(Self::read)
    }
}

/// A type that decodes without borrowing from its input.
pub trait DecodeOwned: for<'a> Decode<'a> {}

impl<T: for<'a> Decode<'a>> DecodeOwned for T {}

/// A collection that [`Reader::map`] can fill.
pub trait Entries<'a> {
    /// What each key maps to.
    type Value;

    /// An empty collection that expects about `count` entries.
    fn with_room(count: usize) -> Self;

    /// Adds an entry.
    fn add(&mut self, key: &'a str, value: Self::Value);
}
