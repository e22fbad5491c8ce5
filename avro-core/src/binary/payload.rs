use std::fmt;
use std::sync::Arc;

use bytes::Bytes;

/// Encoded data as a cheaply cloned list of [`Bytes`], usually of one, so that large values are never copied.
#[derive(Clone, Default)]
pub struct Payload(Chunks);

#[derive(Clone)]
enum Chunks {
    One(Bytes),
    Many(Arc<[Bytes]>),
}

impl Payload {
    /// The pieces, in order.
    #[inline]
    pub fn chunks(&self) -> &[Bytes] {
        match &self.0 {
            Chunks::One(chunk) => std::slice::from_ref(chunk),
            Chunks::Many(chunks) => chunks,
        }
    }

    /// The length in bytes.
    #[inline]
    pub fn len(&self) -> usize {
        self.chunks().iter().map(Bytes::len).sum()
    }

    /// Whether there are no bytes.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The data in one piece. This copies only if there are several.
    #[inline]
    pub fn into_bytes(self) -> Bytes {
        match self.0 {
            Chunks::One(chunk) => chunk,
            Chunks::Many(chunks) => chunks.concat().into(),
        }
    }
}

impl Default for Chunks {
    fn default() -> Self {
        Self::One(Bytes::new())
    }
}

impl From<Bytes> for Payload {
    #[inline]
    fn from(bytes: Bytes) -> Self {
        Self(Chunks::One(bytes))
    }
}

impl From<Vec<u8>> for Payload {
    #[inline]
    fn from(bytes: Vec<u8>) -> Self {
        Bytes::from(bytes).into()
    }
}

impl FromIterator<Bytes> for Payload {
    fn from_iter<I: IntoIterator<Item = Bytes>>(chunks: I) -> Self {
        let mut chunks: Vec<Bytes> = chunks.into_iter().filter(|chunk| !chunk.is_empty()).collect();
        if chunks.len() > 1 { Self(Chunks::Many(chunks.into())) } else { chunks.pop().unwrap_or_default().into() }
    }
}

/// Shows only the length, so that data stays out of logs.
impl fmt::Debug for Payload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Payload({} bytes)", self.len())
    }
}
