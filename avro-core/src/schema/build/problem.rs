use std::path::Path;

use crate::schema::{SchemaError, SchemaErrorKind};
use crate::syntax::{Span, Tree};

/// A text, and the file that it came from.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// The path that errors show.
    pub path: Option<&'a Path>,
    /// The whole text.
    pub text: &'a str,
}

/// A span in one of several texts.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// The caller's number for the text.
    pub source: usize,
    /// The bytes in it.
    pub span: Span,
}

/// Where a definition stands.
#[derive(Clone, Copy, Debug)]
pub struct Scope<'a> {
    /// The caller's number for the text.
    pub source: usize,
    /// The namespace that names inherit.
    pub namespace: Option<&'a str>,
}

impl Scope<'_> {
    /// Where `tree`, which is in this scope, stands.
    pub fn place(self, tree: &Tree<'_>) -> Place {
        Place { source: self.source, span: tree.span }
    }

    /// The fault of finding `tree` in the place of `what`.
    pub fn expected(self, what: &str, tree: &Tree<'_>) -> Problem {
        Problem::invalid(self.place(tree), format!("expected {what}, found {}", tree.token()))
    }

    /// The member `key` of `object`, which is `owner`: "a record", say.
    ///
    /// # Errors
    ///
    /// If `object` is no object, or lacks the member.
    #[inline]
    pub fn require<'t, 'a>(self, object: &'t Tree<'a>, owner: &str, key: &str) -> Result<&'t Tree<'a>, Problem> {
        object.get(key).ok_or_else(|| match object.as_object() {
            Some(_) => Problem::invalid(self.place(object), format!("{owner} needs \"{key}\"")),
            None => self.expected(owner, object),
        })
    }
}

/// A fault that has yet to be shown against its text.
#[derive(Clone, Debug)]
pub struct Problem(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: SchemaErrorKind,
    message: String,
    place: Place,
    note: Option<(&'static str, Place)>,
}

impl Problem {
    /// Text that is not well formed.
    pub fn syntax(place: Place, message: impl Into<String>) -> Self {
        Self::new(SchemaErrorKind::Syntax, place, message.into())
    }

    /// Text that breaks a rule of the specification.
    pub fn invalid(place: Place, message: impl Into<String>) -> Self {
        Self::new(SchemaErrorKind::Invalid, place, message.into())
    }

    pub(in crate::schema) fn limit(place: Place, message: String) -> Self {
        Self::new(SchemaErrorKind::Limit, place, message)
    }

    /// A fault of any kind.
    #[cold]
    pub fn new(kind: SchemaErrorKind, place: Place, message: String) -> Self {
        Self(Box::new(Details { kind, message, place, note: None }))
    }

    /// Points to a second place that has to do with the fault.
    #[must_use]
    pub fn with_note(mut self, note: &'static str, place: Place) -> Self {
        self.0.note = Some((note, place));
        self
    }

    /// The error to show, given the text that each number stands for.
    pub fn locate<'a>(self, source: impl Fn(usize) -> Source<'a>) -> SchemaError {
        let Details { kind, message, place, note } = *self.0;
        let error = SchemaError::new(kind, &message).at(source(place.source), place.span);
        match note {
            Some((note, place)) => error.with_note(note, source(place.source), place.span),
            None => error,
        }
    }
}
