//! Enums and fixeds. Once read they know their type, so that they go back into the same branch of a union.

use std::fmt;

use crate::Schema;
use crate::schema::{Kind, Name};

/// An enum's symbol.
#[derive(Clone)]
pub struct Symbol(Spelling);

#[derive(Clone)]
enum Spelling {
    Declared(Schema, usize),
    Given(Box<str>),
}

impl Symbol {
    /// A symbol of any enum that has it.
    pub fn new(symbol: &str) -> Self {
        Self(Spelling::Given(symbol.into()))
    }

    /// The symbol.
    pub fn as_str(&self) -> &str {
        match &self.0 {
            Spelling::Declared(schema, index) => match &schema.node().kind {
                Kind::Enum(declared) => &declared.symbols[*index],
                _ => unreachable!("a symbol is read with an enum's schema"),
            },
            Spelling::Given(symbol) => symbol,
        }
    }

    /// The name of the enum that it was read as.
    pub fn name(&self) -> Option<&Name> {
        self.schema()?.node().kind.name()
    }

    #[inline]
    pub(super) fn schema(&self) -> Option<&Schema> {
        if let Spelling::Declared(schema, _) = &self.0 { Some(schema) } else { None }
    }

    #[inline]
    pub(super) fn declared(schema: Schema, index: usize) -> Self {
        Self(Spelling::Declared(schema, index))
    }
}

/// The enums' names count only if both are known.
impl PartialEq for Symbol {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str() && agree(self.name(), other.name())
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

/// A fixed number of bytes.
#[derive(Clone)]
pub struct Fixed {
    pub(super) schema: Option<Schema>,
    pub(super) bytes: Box<[u8]>,
}

impl Fixed {
    /// A value of any fixed of this size.
    pub fn new(bytes: impl Into<Box<[u8]>>) -> Self {
        Self { schema: None, bytes: bytes.into() }
    }

    /// The bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The name of the fixed that it was read as.
    pub fn name(&self) -> Option<&Name> {
        self.schema.as_ref()?.node().kind.name()
    }
}

/// The types' names count only if both are known.
impl PartialEq for Fixed {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes && agree(self.name(), other.name())
    }
}

impl fmt::Debug for Fixed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "b\"{}\"", self.bytes.escape_ascii())
    }
}

pub(super) fn agree(a: Option<&Name>, b: Option<&Name>) -> bool {
    a.zip(b).is_none_or(|(a, b)| a == b)
}
