use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

use super::build::Source;
use crate::syntax::{Position, Printable, Span};

/// How many characters of a long line are shown on each side of a fault.
const CONTEXT: usize = 80;
/// How many characters of a message are kept. It may quote a name of any length.
const MAX_MESSAGE: usize = 600;

/// Why a schema, a protocol or IDL could not be read.
///
/// A fault in a file displays as rustc's do, with the line quoted and underlined. One in a bare text displays on one
/// line. Neither holds a control character from the input.
#[derive(Clone)]
pub struct SchemaError(Box<Details>);

/// What sort of fault a [`SchemaError`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SchemaErrorKind {
    /// The text is not well-formed JSON or IDL.
    Syntax,
    /// The text breaks a rule of the specification.
    Invalid,
    /// The text may be valid, but is past a limit of the [`Parser`](super::Parser).
    Limit,
    /// A file could not be read.
    Io,
}

#[derive(Clone)]
struct Details {
    kind: SchemaErrorKind,
    message: String,
    excerpt: Option<Excerpt>,
    note: Option<(&'static str, Excerpt)>,
}

impl SchemaError {
    /// An error that has no place in a text.
    #[doc(hidden)]
    pub fn new(kind: SchemaErrorKind, message: &str) -> Self {
        let mut shown = printable(message.chars().take(MAX_MESSAGE));
        shown.extend(message.chars().nth(MAX_MESSAGE).map(|_| '…'));
        Self(Box::new(Details { kind, message: shown, excerpt: None, note: None }))
    }

    pub(super) fn at(mut self, source: Source<'_>, span: Span) -> Self {
        self.0.excerpt = Some(Excerpt::new(source, span));
        self
    }

    pub(super) fn with_note(mut self, note: &'static str, source: Source<'_>, span: Span) -> Self {
        self.0.note = Some((note, Excerpt::new(source, span)));
        self
    }

    /// The sort of fault.
    pub fn kind(&self) -> SchemaErrorKind {
        self.0.kind
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file in whose text the fault is.
    pub fn path(&self) -> Option<&Path> {
        self.0.excerpt.as_ref()?.path.as_deref()
    }

    /// The line and column of the fault.
    pub fn position(&self) -> Option<Position> {
        self.0.excerpt.as_ref().map(|excerpt| excerpt.position)
    }
}

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        if let Some(excerpt) = &self.0.excerpt {
            excerpt.fmt(f)?;
        }
        match &self.0.note {
            Some((note, excerpt)) if excerpt.path.is_some() => write!(f, "\nnote: {note}{excerpt}"),
            Some((note, excerpt)) => write!(f, "; {note}{excerpt}"),
            None => Ok(()),
        }
    }
}

/// The same as `Display`, since this is what `main` and `unwrap` print.
impl fmt::Debug for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for SchemaError {}

/// The line of a fault, cut into what comes before it, the fault itself, and what comes after it.
#[derive(Clone)]
struct Excerpt {
    path: Option<PathBuf>,
    position: Position,
    parts: [String; 3],
}

impl Excerpt {
    fn new(Source { path, text }: Source<'_>, span: Span) -> Self {
        let (before, rest) = text.split_at(text.floor_char_boundary(span.start));
        let before = before.trim_start_matches('\u{feff}').rsplit('\n').next().unwrap_or_default();
        let rest = rest.trim_start_matches('\u{feff}').lines().next().unwrap_or_default();
        let (fault, after) = rest.split_at(rest.floor_char_boundary(span.end.saturating_sub(span.start)));

        let hidden = before.chars().count().saturating_sub(CONTEXT);
        let before = printable((hidden > 0).then_some('…').into_iter().chain(before.chars().skip(hidden)));
        let after = if fault.chars().nth(CONTEXT).is_some() { "…" } else { after };
        let [fault, after] = [fault, after].map(|part| printable(part.chars().take(CONTEXT)));
        Self { path: path.map(Path::to_owned), position: Position::of(text, span.start), parts: [before, fault, after] }
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(path) = &self.path else {
            return write!(f, " at {}", self.position);
        };
        let Position { line, column } = self.position;
        let [before, fault, after] = &self.parts;
        let gutter = " ".repeat(line.to_string().len());
        writeln!(f, "\n{gutter}--> {}:{line}:{column}", printable(path.to_string_lossy().chars()))?;
        writeln!(f, "{gutter} |\n{line} | {before}{fault}{after}")?;
        write!(f, "{gutter} | {}", " ".repeat(before.chars().count()))?;
        (0..fault.chars().count().max(1)).try_for_each(|_| f.write_char('^'))
    }
}

fn printable(characters: impl Iterator<Item = char>) -> String {
    Printable(&characters.collect::<String>().replace('\t', "    ")).to_string()
}
