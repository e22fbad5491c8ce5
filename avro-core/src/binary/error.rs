use std::fmt::{self, Display, Write as _};

/// Why a datum could not be read, and where: `order.items[3].sku: invalid UTF-8 (at byte 41)`.
#[derive(Clone, PartialEq, Eq)]
pub struct DecodeError(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: DecodeErrorKind,
    cause: String,
    offset: usize,
    path: Path,
}

/// What a caller can do about a [`DecodeError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DecodeErrorKind {
    /// The input ends inside the datum. More of it may help.
    Truncated,
    /// The bytes are not a datum of the writer schema.
    Invalid,
    /// The datum is valid, but the reader's schema or type has no place for it.
    Mismatch,
    /// The datum passes one of the [`Limits`](crate::Limits).
    Limit,
}

impl DecodeError {
    /// An error at `offset` bytes into the input.
    #[cold]
    #[inline(never)]
    pub fn new(kind: DecodeErrorKind, offset: usize, cause: impl Display) -> Self {
        Self(Box::new(Details { kind, cause: cause.to_string(), offset, path: Path::default() }))
    }

    /// The kind of fault.
    pub fn kind(&self) -> DecodeErrorKind {
        self.0.kind
    }

    /// How many bytes into the input the fault was found.
    pub fn offset(&self) -> usize {
        self.0.offset
    }

    /// The path to the faulty value, such as `items[3].sku`. It is empty for the datum itself.
    pub fn path(&self) -> String {
        self.0.path.to_string()
    }

    #[cfg(feature = "serde")]
    pub(crate) fn cause(&self) -> &str {
        &self.0.cause
    }

    pub(crate) fn into_path_and_cause(self) -> (Path, String) {
        (self.0.path, self.0.cause)
    }

    pub(crate) fn at(mut self, offset: usize) -> Self {
        self.0.offset = offset;
        self
    }

    /// Notes that the fault lies within a record's field.
    #[cold]
    #[inline(never)]
    #[must_use]
    pub fn in_field(mut self, name: &str) -> Self {
        self.0.path.in_field(name);
        self
    }

    /// Notes that the fault lies within an array's item.
    #[cold]
    #[inline(never)]
    #[must_use]
    pub fn in_item(mut self, index: usize) -> Self {
        self.0.path.in_item(index);
        self
    }

    /// Notes that the fault lies within a map's value.
    #[cold]
    #[inline(never)]
    #[must_use]
    pub fn in_key(mut self, key: &str) -> Self {
        self.0.path.in_key(key);
        self
    }
}

impl Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { cause, offset, path, .. } = &*self.0;
        if !path.is_empty() {
            write!(f, "{path}: ")?;
        }
        write!(f, "{cause} (at byte {offset})")
    }
}

impl fmt::Debug for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for DecodeError {}

/// The way to a value within a datum, built from the inside out as an error travels up.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Path(Vec<String>);

impl Path {
    /// Names and keys can come from a peer, so they are cut short and escaped.
    const LONGEST_STEP: usize = 64;

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn in_field(&mut self, name: &str) {
        self.0.push(format!(".{}", Self::printable(name)));
    }

    pub(crate) fn in_item(&mut self, index: usize) {
        self.0.push(format!("[{index}]"));
    }

    pub(crate) fn in_key(&mut self, key: &str) {
        self.0.push(format!("[\"{}\"]", Self::printable(key)));
    }

    pub(crate) fn printable(text: &str) -> String {
        let shown = &text[..text.floor_char_boundary(Self::LONGEST_STEP)];
        let mut step = shown.escape_debug().to_string();
        if shown.len() < text.len() {
            _ = step.write_char('…');
        }
        step
    }
}

impl Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path: String = self.0.iter().rev().map(String::as_str).collect();
        f.write_str(path.strip_prefix('.').unwrap_or(&path))
    }
}
