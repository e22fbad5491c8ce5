//! `#[serde(with)]` for the content of a fixed: bytes, of any length.

use std::borrow::Borrow;

use bytes::Bytes;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serializer};

/// Serializes an array, boxed or not, as bytes.
///
/// # Errors
/// If the serializer fails.
pub fn serialize<const N: usize, S: Serializer>(
    content: &impl Borrow<[u8; N]>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(content.borrow())
}

/// Deserializes an array, boxed or not, from bytes.
///
/// # Errors
/// If the deserializer fails, or gives another number of bytes.
pub fn deserialize<'de, T: TryFrom<Vec<u8>>, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let bytes = Vec::from(Bytes::deserialize(deserializer)?);
    let len = bytes.len();
    bytes.try_into().map_err(|_| D::Error::invalid_length(len, &"as many bytes as the fixed has"))
}
