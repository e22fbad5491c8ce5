use std::fmt;

use bytes::Bytes;

/// The named byte strings that travel with a request or a response, such as a token or a trace context.
///
/// ```
/// let mut metadata = avro_ipc::Metadata::new();
/// let tenant = String::from("acme");
/// metadata.insert("tenant", &tenant);
/// assert_eq!(metadata.text("tenant"), Some("acme"));
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Metadata(pub(crate) Vec<(String, Bytes)>);

impl Metadata {
    /// No entries.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// The value under `key`.
    pub fn get(&self, key: &str) -> Option<&Bytes> {
        // As in any Avro map, the last of several equal keys counts.
        self.0.iter().rev().find_map(|(each, value)| (each == key).then_some(value))
    }

    /// The value under `key`, if it is UTF-8.
    pub fn text(&self, key: &str) -> Option<&str> {
        str::from_utf8(self.get(key)?).ok()
    }

    /// Sets the value under `key`.
    pub fn insert(&mut self, key: impl Into<String>, value: impl AsRef<[u8]>) {
        let key = key.into();
        self.remove(&key);
        self.0.push((key, Bytes::copy_from_slice(value.as_ref())));
    }

    /// Takes away the value under `key`.
    pub fn remove(&mut self, key: &str) -> Option<Bytes> {
        self.0.extract_if(.., |(each, _)| each == key).last().map(|(_, value)| value)
    }

    /// The entries, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Bytes)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Shows only the keys, as values are often credentials.
impl fmt::Debug for Metadata {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter().map(|(key, _)| key)).finish()
    }
}
