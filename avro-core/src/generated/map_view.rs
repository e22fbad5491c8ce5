use std::{fmt, vec};

use crate::binary::{Entries, Reader, Writer};
use crate::{Decode, DecodeError, Encode};

/// A map as it lies in the data: its keys are borrowed and in the writer's order, and nothing is hashed.
///
/// ```
/// use avro_core::{Decode, MapView};
///
/// let stock = MapView::<i32>::decode(b"\x04\x06nut\x0e\x08bolt\x04\x00")?;
/// assert_eq!(stock.get("bolt"), Some(&2));
/// assert_eq!(stock.iter().next(), Some(("nut", &7)));
/// # Ok::<(), avro_core::DecodeError>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct MapView<'a, V>(Vec<(&'a str, V)>);

impl<'a, V> MapView<'a, V> {
    /// Searches the entries for `key`. If the writer repeated it, the last one counts, as it does in an owned map.
    pub fn get(&self, key: &str) -> Option<&V> {
        self.iter().rfind(|(other, _)| *other == key).map(|(_, value)| value)
    }

    /// The entries, in the writer's order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&'a str, &V)> + DoubleEndedIterator {
        self.0.iter().map(|(key, value)| (*key, value))
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<V> Default for MapView<'_, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<V: fmt::Debug> fmt::Debug for MapView<'_, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<'a, V> FromIterator<(&'a str, V)> for MapView<'a, V> {
    fn from_iter<I: IntoIterator<Item = (&'a str, V)>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}

impl<'a, V> IntoIterator for MapView<'a, V> {
    type Item = (&'a str, V);
    type IntoIter = vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a, V> Entries<'a> for MapView<'a, V> {
    type Value = V;

    #[inline(always)]
    fn with_room(count: usize) -> Self {
        Self(Vec::with_capacity(count))
    }

    #[inline(always)]
    fn add(&mut self, key: &'a str, value: V) {
        self.0.push((key, value));
    }
}

impl<V: Encode> Encode for MapView<'_, V> {
    #[inline]
    fn write(&self, writer: &mut Writer) {
        writer.map(self.iter(), Writer::write);
    }
}

impl<'a, V: Decode<'a>> Decode<'a> for MapView<'a, V> {
    #[inline(always)]
    fn read(reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        reader.map(V::read)
    }
}
