/// How far one datum may nest and expand when it is read.
///
/// ```
/// use avro_core::{Limits, binary::Reader};
///
/// let thousand_nulls = [0xd0, 0x0f, 0x00];
/// let mut reader = Reader::new(&thousand_nulls).with_limits(Limits::default().max_empty_items(100));
/// assert!(reader.read::<Vec<()>>().is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub(crate) max_depth: u32,
    pub(crate) max_empty_items: u32,
    pub(crate) max_memory: usize,
}

impl Limits {
    /// How many records may lie inside each other and, counted apart, how many arrays and maps. Default: 256.
    ///
    /// The default is safe on a 2 MiB stack. A higher value may need a larger one.
    #[must_use]
    pub const fn max_depth(self, max_depth: u32) -> Self {
        Self { max_depth, ..self }
    }

    /// How many more items a datum may hold than its input has bytes. Default: 1,048,576.
    ///
    /// Only nulls and empty records take no bytes, so without this a few bytes could claim billions of them.
    #[must_use]
    pub const fn max_empty_items(self, max_empty_items: u32) -> Self {
        Self { max_empty_items, ..self }
    }

    /// How many bytes a datum's arrays, maps, boxes and inserted defaults may take. Default: 512 MiB.
    ///
    /// The content of strings and bytes is not counted, as it is never larger than the input.
    #[must_use]
    pub const fn max_memory(self, max_memory: usize) -> Self {
        Self { max_memory, ..self }
    }
}

impl Default for Limits {
    #[inline]
    fn default() -> Self {
        Self { max_depth: 256, max_empty_items: 1 << 20, max_memory: 512 << 20 }
    }
}
