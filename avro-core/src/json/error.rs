use std::fmt::{self, Display};

use crate::DecodeError;
use crate::binary::error::Path;
use crate::syntax::{Position, SyntaxError};

/// Why JSON is no datum of a schema, and where: `items[3].sku: expected string, found a number (at line 1, column 40)`.
#[derive(Clone)]
pub struct ParseError(Box<Details>);

#[derive(Clone)]
struct Details {
    cause: String,
    position: Option<Position>,
    path: Path,
    truncated: bool,
}

impl ParseError {
    /// What is wrong, without the place.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// The path to the faulty value, such as `items[3].sku`. It is empty for the datum itself.
    pub fn path(&self) -> String {
        self.0.path.to_string()
    }

    /// The line and column. There are none if the JSON fits its schema, but not the type that it is decoded as.
    pub fn position(&self) -> Option<Position> {
        self.0.position
    }

    /// Whether the text ends where more is due, so that further lines may complete the datum.
    pub fn is_truncated(&self) -> bool {
        self.0.truncated
    }

    #[cold]
    pub(super) fn new(text: &str, offset: usize, cause: String) -> Self {
        Self(Box::new(Details {
            cause,
            position: Some(Position::of(text, offset)),
            path: Path::default(),
            truncated: false,
        }))
    }

    #[cold]
    pub(super) fn undecodable(error: DecodeError) -> Self {
        let (path, cause) = error.into_path_and_cause();
        Self(Box::new(Details { cause, position: None, path, truncated: false }))
    }

    #[cold]
    pub(super) fn within(mut self, step: impl FnOnce(&mut Path)) -> Self {
        step(&mut self.0.path);
        self
    }
}

impl From<SyntaxError> for ParseError {
    #[cold]
    fn from(error: SyntaxError) -> Self {
        let (cause, position) = (error.message().to_owned(), Some(error.position()));
        Self(Box::new(Details { cause, position, path: Path::default(), truncated: error.is_truncated() }))
    }
}

impl Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { cause, position, path, .. } = &*self.0;
        if !path.is_empty() {
            write!(f, "{path}: ")?;
        }
        f.write_str(cause)?;
        position.map_or(Ok(()), |position| write!(f, " (at {position})"))
    }
}

impl fmt::Debug for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for ParseError {}
