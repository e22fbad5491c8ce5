//! What generated clients and servers call. Hand-written code has no need of it.

use std::cell::Cell;
use std::error::Error;
use std::mem;

use avro_core::binary::{Reader, Writer};
use avro_core::{DecodeError, DecodeOwned, Encode, Payload};
use bytes::Bytes;
pub use tower::Service;

use crate::call::BoxFuture;
use crate::client::call::ReadResult;
use crate::{BoxError, Call, Client, Context, Fault, NoErrors, Request, Response, SystemError};

/// A call that a server is running.
pub type ResponseFuture = BoxFuture<'static, Result<Response, SystemError>>;

/// The errors that one message declares. Every error record is this for the messages that declare it alone.
pub trait DeclaredErrors: Error + Send + Sync + Sized + 'static {
    /// Finds a declared error in `error`.
    ///
    /// # Errors
    /// Gives any other error back.
    fn from_boxed(error: BoxError) -> Result<Self, BoxError>;

    /// Writes the error's index in the message's error union, and then the error.
    fn write_branch(&self, writer: &mut Writer);

    /// Reads the error at index `branch` of the union. Declared errors start at 1.
    ///
    /// # Errors
    /// If there is no such branch, or its data is invalid.
    fn read_branch(branch: usize, reader: &mut Reader<'_>) -> Result<Self, DecodeError>;
}

impl<E: Encode + DecodeOwned + Error + Send + Sync + 'static> DeclaredErrors for E {
    fn from_boxed(error: BoxError) -> Result<Self, BoxError> {
        error.downcast().map(|error| *error)
    }

    fn write_branch(&self, writer: &mut Writer) {
        writer.index(1);
        self.write(writer);
    }

    fn read_branch(branch: usize, reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        if branch == 1 { reader.read() } else { Err(undeclared(branch, reader)) }
    }
}

impl DeclaredErrors for NoErrors {
    fn from_boxed(error: BoxError) -> Result<Self, BoxError> {
        Err(error)
    }

    fn write_branch(&self, _: &mut Writer) {
        match *self {}
    }

    fn read_branch(branch: usize, reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Err(undeclared(branch, reader))
    }
}

fn undeclared(branch: usize, reader: &Reader<'_>) -> DecodeError {
    reader.invalid(format_args!("the message declares no error number {branch}"))
}

/// Prepares a call to `message`, whose reply `result` will read.
#[inline]
pub fn call<T, E: DeclaredErrors>(
    client: &Client,
    message: &str,
    parameters: impl FnOnce(&mut Writer),
    result: fn(&mut Reader<'_>) -> Result<T, DecodeError>,
) -> Call<T, E> {
    let request = client.message(message).map(|message| client.request(message, encode(parameters)));
    Call::new(client, request, ReadResult::Generated(result), |_, reader| {
        let branch = reader.index(usize::MAX)?;
        E::read_branch(branch, reader)
    })
}

/// Decodes a request's parameters with `read`.
///
/// # Errors
/// With text for the caller, if they are invalid.
#[inline]
pub fn parameters<P>(
    mut request: Request,
    read: impl FnOnce(&mut Reader<'_>) -> Result<P, DecodeError>,
) -> Result<(Context, P), SystemError> {
    let bytes = mem::take(&mut request.0.parameters).into_bytes();
    match read(&mut Reader::shared(&bytes).with_limits(request.0.limits)) {
        Ok(parameters) => Ok((Context::new(request), parameters)),
        Err(error) => Err(SystemError::bad_parameters(request.message(), &error)),
    }
}

/// Encodes what a handler returned.
///
/// # Errors
/// If the handler failed with an error that the message does not declare.
#[inline]
pub fn reply<T, E: DeclaredErrors>(
    context: Context,
    outcome: Result<T, Fault<E>>,
    write: impl FnOnce(&T, &mut Writer),
) -> Result<Response, SystemError> {
    let body = match outcome {
        Ok(result) => Ok(encode(|writer| write(&result, writer))),
        Err(fault) => {
            let error = fault.into_declared()?;
            Err(encode(|writer| error.write_branch(writer)))
        }
    };
    Ok(context.respond(body))
}

/// Refuses a request that was made for another protocol.
pub fn unknown_message(request: &Request) -> ResponseFuture {
    Box::pin(std::future::ready(Err(SystemError::unknown_message(request.message().name()))))
}

/// A small message is written to a spare buffer and copied out, which is one allocation of the right size.
#[inline]
pub(crate) fn encode(write: impl FnOnce(&mut Writer)) -> Payload {
    const SMALL: usize = 4 << 10;
    thread_local!(static SPARE: Cell<Writer> = const { Cell::new(Writer::new()) });
    let mut writer = SPARE.take();
    write(&mut writer);
    if writer.len() > SMALL {
        return writer.into_payload();
    }
    let payload = Bytes::copy_from_slice(writer.as_slice()).into();
    writer.clear();
    SPARE.set(writer);
    payload
}
