use std::path::Path;

use super::build::{Builder, Place, Problem, Scope, Source};
use super::{Schema, SchemaError};
use crate::syntax::{Faults, Scanner, Span, Tree};

/// The settings with which schemas, protocols and IDL are read.
///
/// ```
/// use avro_core::schema::Parser;
///
/// let order = r#"{"type": "record", "name": "Order", "fields": [{"name": "id", "type": "Id"}]}"#;
/// let id = r#"{"type": "fixed", "name": "Id", "size": 16}"#;
/// let schemas = Parser::new().max_depth(16).parse_all([("order.avsc", order), ("id.avsc", id)])?;
/// assert_eq!(schemas[0].named_types().len(), 2);
/// # Ok::<(), avro_core::SchemaError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parser {
    /// The default depends on `lenient`.
    max_text_size: Option<usize>,
    pub(super) max_depth: usize,
    pub(super) max_expansion: usize,
    lenient: bool,
}

impl Parser {
    /// A strict parser with the default limits.
    pub const fn new() -> Self {
        Self { max_text_size: None, max_depth: 128, max_expansion: 16 << 20, lenient: false }
    }

    /// Tolerates what does not stop data from being read: faults in names, aliases, defaults, sort orders and the
    /// escapes of strings, and union branches of the same type. This is for what a writer or a peer sent.
    #[must_use]
    pub const fn lenient(self) -> Self {
        Self { lenient: true, ..self }
    }

    /// Sets the size in bytes of the largest text. The default is 64 MiB, or 4 MiB for a lenient parser.
    #[must_use]
    pub const fn max_text_size(self, max_text_size: usize) -> Self {
        Self { max_text_size: Some(max_text_size), ..self }
    }

    /// Sets how many records, arrays, maps and unions may be written one inside another. A reference by name adds
    /// nothing. The default is 128; a much higher limit needs a larger stack.
    #[must_use]
    pub const fn max_depth(self, max_depth: usize) -> Self {
        Self { max_depth, ..self }
    }

    /// Sets how many bytes may be spent on what a short text can multiply: namespaces that names inherit, unions,
    /// and defaults built from other defaults. The default is 16 MiB.
    #[must_use]
    pub const fn max_expansion(self, max_expansion: usize) -> Self {
        Self { max_expansion, ..self }
    }

    /// Whether [`lenient`](Self::lenient) was chosen.
    pub const fn is_lenient(&self) -> bool {
        self.lenient
    }

    /// Reads a schema from JSON.
    ///
    /// # Errors
    ///
    /// If the text is not a valid schema, or is past a limit.
    pub fn parse(&self, text: &str) -> Result<Schema, SchemaError> {
        Ok(self.parse_sources(&[Source { path: None, text }])?.swap_remove(0))
    }

    /// Reads schemas that may use each other's types, in any order. Each text comes with the path that errors show.
    ///
    /// # Errors
    ///
    /// As [`parse`](Self::parse), and if a name has two definitions that differ.
    pub fn parse_all<P: AsRef<Path>, T: AsRef<str>>(
        &self,
        files: impl IntoIterator<Item = (P, T)>,
    ) -> Result<Vec<Schema>, SchemaError> {
        let files: Vec<_> = files.into_iter().collect();
        let sources = files.iter().map(|(path, text)| Source { path: Some(path.as_ref()), text: text.as_ref() });
        self.parse_sources(&sources.collect::<Vec<_>>())
    }

    fn parse_sources(&self, sources: &[Source<'_>]) -> Result<Vec<Schema>, SchemaError> {
        let build = || {
            let mut builder = Builder::new(*self);
            for (source, Source { text, .. }) in sources.iter().enumerate() {
                builder.add(&self.read_json(source, text)?, Scope { source, namespace: None })?;
            }
            builder.finish()
        };
        build().map_err(|problem| problem.locate(|source| sources[source]))
    }
}

/// The limits, for parsers of other syntax that feed a [`Builder`].
#[doc(hidden)]
impl Parser {
    /// Reads the text numbered `source` as one JSON value.
    ///
    /// # Errors
    ///
    /// If it is anything else, or is past a limit.
    pub fn read_json<'a>(&self, source: usize, text: &'a str) -> Result<Tree<'a>, Problem> {
        self.check_size(source, text.len())?;
        // A record takes three levels of JSON. The rest is room for a protocol around it and a default inside it.
        let max_depth = self.max_depth.saturating_mul(4).saturating_add(8);
        let faults = if self.lenient { Faults::Keep } else { Faults::Refuse };
        let mut scanner = Scanner::new(text).max_depth(max_depth).string_faults(faults);
        Tree::read(&mut scanner).and_then(|tree| scanner.finish().map(|()| tree)).map_err(|error| {
            let place = Place { source, span: Span { start: error.offset(), end: error.offset() } };
            if error.is_too_deep() { self.too_deep(place) } else { Problem::syntax(place, error.message()) }
        })
    }

    /// Checks the size of the text numbered `source`.
    ///
    /// # Errors
    ///
    /// If it is past [`max_text_size`](Self::max_text_size).
    pub fn check_size(&self, source: usize, size: usize) -> Result<(), Problem> {
        let max = self.max_text_size.unwrap_or(if self.lenient { 4 << 20 } else { 64 << 20 });
        if size <= max {
            return Ok(());
        }
        let message = format!("a text of {size} bytes exceeds max_text_size ({max})");
        Err(Problem::limit(Place { source, span: Span::default() }, message))
    }

    /// Checks the depth of what begins at `place`.
    ///
    /// # Errors
    ///
    /// If it is past [`max_depth`](Self::max_depth).
    pub fn check_depth(&self, depth: usize, place: Place) -> Result<(), Problem> {
        if depth <= self.max_depth { Ok(()) } else { Err(self.too_deep(place)) }
    }

    /// Checks the bytes spent in all, up to `place`.
    ///
    /// # Errors
    ///
    /// If they are past [`max_expansion`](Self::max_expansion).
    pub fn check_expansion(&self, spent: usize, place: Place) -> Result<(), Problem> {
        if spent <= self.max_expansion { Ok(()) } else { Err(self.too_large(place)) }
    }

    pub(super) fn too_deep(&self, place: Place) -> Problem {
        Problem::limit(place, format!("nesting exceeds max_depth ({})", self.max_depth))
    }

    pub(super) fn too_large(&self, place: Place) -> Problem {
        Problem::limit(place, format!("the text expands to more than max_expansion ({} bytes)", self.max_expansion))
    }
}

impl Default for Parser {
    fn default() -> Self {
        Self::new()
    }
}
