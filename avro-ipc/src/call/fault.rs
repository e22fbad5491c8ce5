use std::borrow::Cow;
use std::fmt;

use crate::stub::DeclaredErrors;
use crate::{BoxError, SystemError};

/// How a handler fails. `?` and `.into()` make one from any error.
///
/// An error that the message declares reaches the caller as itself. Any other is logged in full, and the caller gets
/// a fixed text. A helper that several handlers share can return a [`SystemError`] or a [`BoxError`], but not a `Fault`.
// It does not implement `Error`, which is what allows the one blanket `From`.
#[derive(Debug)]
pub struct Fault<E = NoErrors>(Result<E, BoxError>);

impl<E> Fault<E> {
    /// A system error whose text the caller should read.
    pub fn system(text: impl Into<Cow<'static, str>>) -> Self {
        Self(Err(SystemError::new(text).into()))
    }

    /// The error, if it is one that the message declares.
    pub fn declared(&self) -> Option<&E> {
        self.0.as_ref().ok()
    }

    /// The declared error, or else what the caller may know.
    pub(crate) fn into_declared(self) -> Result<E, SystemError> {
        self.0.map_err(SystemError::from_undeclared)
    }
}

impl<E: DeclaredErrors, Any: Into<BoxError>> From<Any> for Fault<E> {
    fn from(error: Any) -> Self {
        Self(E::from_boxed(error.into()))
    }
}

/// The error in full, which is more than the caller may get to read.
impl<E: fmt::Display> fmt::Display for Fault<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Ok(declared) => declared.fmt(f),
            Err(other) => other.fmt(f),
        }
    }
}

/// The declared errors of a message that has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoErrors {}
