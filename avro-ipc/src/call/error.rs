use std::borrow::Cow;
use std::error::Error;
use std::fmt::{self, Debug, Display};
use std::sync::Arc;

use avro_core::syntax::Printable;

use crate::protocol::Message;
use crate::{BoxError, NoErrors};

/// Why a call gave no result. Each variant tells the caller what to do next.
#[derive(Clone, Debug, thiserror::Error)]
pub enum CallError<E = NoErrors> {
    /// The handler raised an error that the protocol declares.
    #[error("{0}")]
    Declared(E),
    /// The server reported an error that the protocol does not declare. The call may have run in part.
    #[error("the server failed the call: {0}")]
    System(SystemError),
    /// The call did not run, so it is safe to send again.
    #[error("the call was not sent: {0}")]
    NotSent(Cause),
    /// The call may or may not have run.
    #[error("the call may or may not have run: {0}")]
    OutcomeUnknown(Cause),
    /// The server answered, but its reply cannot be read.
    #[error("the reply cannot be read: {0}")]
    UnreadableReply(Cause),
}

impl<E> CallError<E> {
    /// Whether the call is known not to have run.
    pub fn is_unsent(&self) -> bool {
        matches!(self, Self::NotSent(_))
    }

    /// Whether the call's deadline passed.
    pub fn is_timeout(&self) -> bool {
        matches!(self, Self::NotSent(cause) | Self::OutcomeUnknown(cause) if cause.is_timeout())
    }

    /// A short, fixed name for the variant, for logs and metrics.
    pub(crate) fn label(&self) -> &'static str {
        match self {
            Self::Declared(_) => "declared",
            Self::System(_) => "system",
            Self::NotSent(_) => "not_sent",
            Self::OutcomeUnknown(_) => "outcome_unknown",
            Self::UnreadableReply(_) => "unreadable_reply",
        }
    }
}

impl CallError {
    /// Recovers the error that a tower stack has boxed. Any other error is `foreign`.
    pub(crate) fn from_stack(error: BoxError, foreign: fn(Cause) -> Self) -> Self {
        match error.downcast::<Self>() {
            Ok(error) => *error,
            Err(error) if error.is::<tower::load_shed::error::Overloaded>() => Self::NotSent(Cause::new(error)),
            Err(error) => {
                error.downcast().map_or_else(|error| foreign(Cause::new(error)), |error| Self::System(*error))
            }
        }
    }

    pub(crate) fn widen<E>(self) -> CallError<E> {
        match self {
            Self::Declared(never) => match never {},
            Self::System(error) => CallError::System(error),
            Self::NotSent(cause) => CallError::NotSent(cause),
            Self::OutcomeUnknown(cause) => CallError::OutcomeUnknown(cause),
            Self::UnreadableReply(cause) => CallError::UnreadableReply(cause),
        }
    }
}

/// An error that the protocol does not declare, which travels as text.
///
/// A server's layer returns one to refuse a call with words that the caller may read. The caller of a service that
/// fails in any other way gets a fixed text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SystemError(Cow<'static, str>);

impl SystemError {
    pub(crate) const DEADLINE_PASSED: Self = Self(Cow::Borrowed("the call's deadline passed"));

    /// An error with this text.
    pub fn new(text: impl Into<Cow<'static, str>>) -> Self {
        Self(text.into())
    }

    /// The text as it travels. `Display` shows it with control characters escaped.
    pub fn text(&self) -> &str {
        &self.0
    }

    pub(crate) fn unknown_message(name: &str) -> Self {
        Self::new(format!("the server has no message named {:?}", excerpt(name)))
    }

    pub(crate) fn bad_parameters(message: &Message, error: &dyn Display) -> Self {
        Self::new(format!("the server cannot read the parameters of {}: {error}", message.name()))
    }

    /// What the caller may know of a handler's error.
    pub(crate) fn from_undeclared(error: BoxError) -> Self {
        error.downcast().map_or_else(|error| Self::conceal(&*error), |error| *error)
    }

    /// Logs an unexpected error in full, and returns what the caller may know of it.
    pub(crate) fn conceal(error: &(dyn Error + 'static)) -> Self {
        tracing::error!(error = %Printable(&chain(error)), "the call failed");
        Self::new("internal error")
    }
}

impl Display for SystemError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&Printable(&self.0), f)
    }
}

impl Error for SystemError {}

/// What went wrong between a client and a server.
#[derive(Clone)]
pub struct Cause(Arc<dyn Error + Send + Sync>);

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct TimedOut(String);

#[derive(Debug, thiserror::Error)]
#[error("HTTP status {0}{separator}{1}", separator = if .1.is_empty() { "" } else { ": " })]
struct HttpStatus(http::StatusCode, String);

impl Cause {
    /// A cause from any error or text, for a client's layer that fails a call as [`CallError::NotSent`].
    pub fn new(error: impl Into<BoxError>) -> Self {
        match error.into().downcast::<Self>() {
            Ok(cause) => *cause,
            Err(error) => Self(error.into()),
        }
    }

    pub(crate) fn timeout(text: impl Into<String>) -> Self {
        Self::new(TimedOut(text.into()))
    }

    pub(crate) fn status(status: http::StatusCode, text: String) -> Self {
        Self::new(HttpStatus(status, text))
    }

    /// Whether a deadline or the connect timeout passed.
    pub fn is_timeout(&self) -> bool {
        self.0.is::<TimedOut>() || self.0.is::<tower::timeout::error::Elapsed>()
    }

    /// The status of an HTTP reply that was not 200.
    pub fn http_status(&self) -> Option<http::StatusCode> {
        self.downcast_ref().map(|HttpStatus(status, _)| *status)
    }

    /// The underlying error, such as an [`std::io::Error`] or a layer's own.
    pub fn downcast_ref<T: Error + 'static>(&self) -> Option<&T> {
        self.0.downcast_ref()
    }

    #[cfg(feature = "tls")]
    pub(crate) fn errors(&self) -> impl Iterator<Item = &(dyn Error + 'static)> {
        with_sources(&*self.0)
    }
}

impl Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&Printable(&chain(&*self.0)), f)
    }
}

impl Debug for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Error for Cause {}

/// An error and its sources on one line.
fn chain(error: &(dyn Error + 'static)) -> String {
    with_sources(error).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

fn with_sources<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| error.source())
}

/// As much of a peer's text as is worth repeating in an error.
pub(crate) fn excerpt(text: &str) -> &str {
    &text[..text.floor_char_boundary(300)]
}
