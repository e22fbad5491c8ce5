use std::borrow::Cow;

use crate::stub::DeclaredErrors;
use crate::{BoxError, SystemError};

/// How a handler fails. `?` and `.into()` make one from any error.
///
/// An error that the message declares reaches the caller as itself. Any other is logged in full, and the caller gets
/// a fixed text.
// It does not implement `Error`, which is what allows the one blanket `From`.
#[derive(Debug)]
pub struct Fault<E = NoErrors>(Result<E, BoxError>);

impl<E> Fault<E> {
    /// A system error whose text the caller should read.
    pub fn system(text: impl Into<Cow<'static, str>>) -> Self {
        Self(Err(SystemError::new(text).into()))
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

/// The declared errors of a message that has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoErrors {}
