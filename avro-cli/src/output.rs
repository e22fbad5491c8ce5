//! Standard output.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use clap::builder::styling::{AnsiColor, Style};

use crate::failure::{Failure, Result, Status};

pub(crate) const ALARM: Style = AnsiColor::Red.on_default().bold();
pub(crate) const ACCENT: Style = AnsiColor::Green.on_default();

/// A stream is written out once this many bytes have gathered. A little input can stand for a lot of output.
pub(crate) const BUFFER_SIZE: usize = 4 << 20;

/// Writes part of a stream. A closed pipe is a failure, so that the command stops.
pub(crate) fn write(bytes: &[u8]) -> Result {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).map_err(failure)
}

/// Prints a whole result and a line end, with its styles only on a terminal.
///
/// A closed pipe is passed over, so that it cannot hide the status of a failed check or a declared error.
pub(crate) fn print(text: impl Display) -> Result {
    let mut styled = anstream::AutoStream::new(Vec::new(), anstream::AutoStream::choice(&io::stdout()));
    writeln!(styled, "{text}").map_err(failure)?;
    match write(&styled.into_inner()) {
        Err(failure) if failure.status() == Status::PipeClosed => Ok(()),
        outcome => outcome,
    }
}

pub(crate) fn is_terminal() -> bool {
    io::stdout().is_terminal()
}

pub(crate) fn check_fit_for_binary() -> Result {
    if is_terminal() { Err(binary_on_terminal()) } else { Ok(()) }
}

pub(crate) fn binary_on_terminal() -> Failure {
    Failure::usage("binary data would upset the terminal; send it to a file, or pipe it to `xxd`")
}

pub(crate) fn failure(error: io::Error) -> Failure {
    let status = if error.kind() == io::ErrorKind::BrokenPipe { Status::PipeClosed } else { Status::BadInput };
    Failure::new(status, format_args!("cannot write the output: {error}"))
}
