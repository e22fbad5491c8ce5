//! Why a command stopped, and the exit status that says so.

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

use avro_core::syntax::Printable;
use avro_ipc::{CallError, ConnectError, SystemError};

use crate::output::ALARM;

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

pub(crate) struct Failure {
    status: Status,
    message: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    /// The reader of the output has seen enough, which is no fault.
    PipeClosed = 0,
    BadInput = 1,
    Usage = 2,
    DeclaredError = 3,
    SystemError = 4,
    NoReply = 5,
}

impl Failure {
    pub(crate) fn new(status: Status, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    pub(crate) fn input(message: impl Display) -> Self {
        Self::new(Status::BadInput, message)
    }

    pub(crate) fn usage(message: impl Display) -> Self {
        Self::new(Status::Usage, message)
    }

    pub(crate) fn with_hint(self, hint: &str) -> Self {
        Self::new(self.status, format_args!("{}; {hint}", self.message))
    }

    pub(crate) fn status(&self) -> Status {
        self.status
    }

    /// The message, safe for a terminal. It may quote a peer or a file.
    pub(crate) fn printable(&self) -> String {
        self.message.split('\n').map(|line| Printable(line).to_string()).collect::<Vec<_>>().join("\n")
    }

    pub(crate) fn report(self) -> ExitCode {
        if self.status != Status::PipeClosed {
            // If standard error is closed, the status is all that is left to tell.
            _ = writeln!(anstream::stderr(), "{ALARM}error:{ALARM:#} {}", self.printable());
        }
        ExitCode::from(self.status as u8)
    }
}

impl From<ConnectError> for Failure {
    fn from(error: ConnectError) -> Self {
        let status = match error.cause().downcast_ref::<SystemError>() {
            _ if error.is_invalid_endpoint() => Status::Usage,
            Some(_) => Status::SystemError,
            None => Status::NoReply,
        };
        Self::new(status, error)
    }
}

impl From<CallError> for Failure {
    fn from(error: CallError) -> Self {
        Self::new(if matches!(error, CallError::System(_)) { Status::SystemError } else { Status::NoReply }, error)
    }
}

/// Turns an error into bad input at a place, such as a file.
pub(crate) trait At<T> {
    fn at(self, place: impl Display) -> Result<T>;
}

impl<T, E: Display> At<T> for std::result::Result<T, E> {
    fn at(self, place: impl Display) -> Result<T> {
        self.map_err(|error| Failure::input(format_args!("{place}: {error}")))
    }
}
