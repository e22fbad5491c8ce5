use std::fmt;

use crate::{BoxError, Cause};

/// Why a client could not connect.
#[derive(Clone)]
pub struct ConnectError {
    /// `None` if the endpoint itself is at fault.
    url: Option<String>,
    cause: Cause,
    hint: Option<&'static str>,
}

impl ConnectError {
    pub(super) fn invalid(cause: impl Into<BoxError>) -> Self {
        Self { url: None, cause: Cause::new(cause), hint: None }
    }

    pub(super) fn new(url: &str, cause: Cause, hint: Option<&'static str>) -> Self {
        Self { url: Some(url.to_owned()), cause, hint }
    }

    /// Whether the URL or the settings are at fault, so that trying again cannot help.
    pub fn is_invalid_endpoint(&self) -> bool {
        self.url.is_none()
    }

    /// What went wrong.
    pub fn cause(&self) -> &Cause {
        &self.cause
    }
}

impl fmt::Display for ConnectError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(url) = &self.url {
            write!(f, "cannot connect to {url}: ")?;
        }
        write!(f, "{}", self.cause)?;
        self.hint.map_or(Ok(()), |hint| write!(f, "; {hint}"))
    }
}

/// The same as `Display`, because this is what `main` prints when it returns the error.
impl fmt::Debug for ConnectError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ConnectError {}
