use std::fmt;

/// A place in a text, as an editor shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line, from 1.
    pub line: usize,
    /// The character in that line, from 1.
    pub column: usize,
}

impl Position {
    /// The position of the byte at `offset` in `text`.
    pub fn of(text: &str, offset: usize) -> Self {
        let before = text[..text.floor_char_boundary(offset)].trim_start_matches('\u{feff}');
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Self { line: before.matches('\n').count() + 1, column: before[line_start..].chars().count() + 1 }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}

/// Text that is not JSON, or not the JSON that was expected.
#[derive(Clone, Debug)]
pub struct SyntaxError(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    message: String,
    offset: usize,
    position: Position,
    too_deep: bool,
    truncated: bool,
}

impl SyntaxError {
    #[cold]
    pub(super) fn new(text: &str, offset: usize, message: impl Into<String>) -> Self {
        let (position, truncated) = (Position::of(text, offset), offset >= text.len());
        Self(Box::new(Details { message: message.into(), offset, position, too_deep: false, truncated }))
    }

    #[cold]
    pub(super) fn unclosed_comment(text: &str, offset: usize) -> Self {
        let mut error = Self::new(text, offset, "this comment is never closed");
        error.0.truncated = true;
        error
    }

    pub(crate) fn is_truncated(&self) -> bool {
        self.0.truncated
    }

    #[cold]
    pub(super) fn too_deep(text: &str, offset: usize, max_depth: usize) -> Self {
        let mut error = Self::new(text, offset, format!("JSON is nested deeper than max_depth ({max_depth})"));
        error.0.too_deep = true;
        error
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The offset in bytes of the fault.
    pub fn offset(&self) -> usize {
        self.0.offset
    }

    /// The line and column of the fault.
    pub fn position(&self) -> Position {
        self.0.position
    }

    /// Whether the text was refused for its depth, and may be well formed.
    pub fn is_too_deep(&self) -> bool {
        self.0.too_deep
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.0.message, self.0.position)
    }
}

impl std::error::Error for SyntaxError {}
