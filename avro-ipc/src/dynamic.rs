//! Clients and servers for a protocol that is loaded at run time.

use std::fmt;
use std::sync::Arc;
use std::task::{self, Poll};

use avro_core::syntax::Printable;
use avro_core::value::Record;
use avro_core::{EncodeError, Payload, Schema, Value};
use tower::Service;

use crate::client::call::ReadResult;
use crate::stub::{self, ResponseFuture};
use crate::{BoxError, Call, Cause, Client, Context, HasProtocol, Protocol, Request, Response, SystemError};

/// A declared error of a protocol that is loaded at run time: a record, named for its error type.
#[derive(Clone, Debug, PartialEq)]
pub struct DynamicError(pub Value);

impl From<Record> for DynamicError {
    fn from(record: Record) -> Self {
        Self(record.into())
    }
}

impl fmt::Display for DynamicError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", Printable(&format!("{:?}", self.0)))
    }
}

impl std::error::Error for DynamicError {}

impl Client {
    /// Calls `message` with a record of its parameters. One that is left out takes its default.
    ///
    /// ```
    /// use avro_core::{Value, value::Record};
    /// use avro_ipc::{Client, DynamicService, Protocol};
    ///
    /// # tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
    /// let protocol = Protocol::parse(
    ///     r#"{"protocol": "Doubler", "messages": {
    ///         "double": {"request": [{"name": "n", "type": "long"}], "response": "long"}}}"#,
    /// )?;
    /// let service = DynamicService::new(&protocol, |_, parameters: Value| async move {
    ///     Ok(Value::Long(2 * parameters["n"].as_i64().ok_or("n is a long")?))
    /// });
    ///
    /// let client = Client::new(&protocol, service);
    /// assert_eq!(client.call("double", Record::new().with("n", 21)).await?, Value::Long(42));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// # })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn call(&self, message: &str, parameters: impl Into<Value>) -> Call<Value, DynamicError> {
        let request = self.message(message).and_then(|message| {
            Ok(self.request(message, encode(&parameters.into(), message.request()).map_err(Cause::new)?))
        });
        let read_result = ReadResult::Dynamic(|message, reader| Value::read(message.response(), reader));
        Call::new(self, request, read_result, |message, reader| Value::read(message.errors(), reader).map(DynamicError))
    }
}

/// Serves a protocol that is loaded at run time, with one function for all its messages. See [`Client::call`].
pub struct DynamicService<F>(Arc<(Protocol, F)>);

impl<F, Answer> DynamicService<F>
where
    F: Fn(Arc<Context>, Value) -> Answer,
    Answer: Future<Output = Result<Value, BoxError>>,
{
    /// `handler` gets the context, which names the message, and a record of the parameters.
    ///
    /// It may fail with a [`DynamicError`] that the message declares, or with a [`SystemError`]. Any other error is
    /// logged in full, and the caller gets a fixed text.
    pub fn new(protocol: &Protocol, handler: F) -> Self {
        Self(Arc::new((protocol.clone(), handler)))
    }
}

impl<F> HasProtocol for DynamicService<F> {
    fn protocol(&self) -> &Protocol {
        &self.0.0
    }
}

impl<F, Answer> Service<Request> for DynamicService<F>
where
    F: Fn(Arc<Context>, Value) -> Answer + Send + Sync + 'static,
    Answer: Future<Output = Result<Value, BoxError>> + Send,
{
    type Response = Response;
    type Error = SystemError;
    type Future = ResponseFuture;

    fn poll_ready(&mut self, _: &mut task::Context<'_>) -> Poll<Result<(), SystemError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request) -> ResponseFuture {
        let service = self.0.clone();
        Box::pin(async move {
            let schema = request.message().request().clone();
            let (context, parameters) = stub::parameters(request, |reader| Value::read(&schema, reader))?;
            let context = Arc::new(context);
            let outcome = (service.1)(context.clone(), parameters).await;
            let unfit = |error| SystemError::conceal(&error);
            let body = match outcome.map_err(|error| error.downcast::<DynamicError>()) {
                Ok(result) => Ok(encode(&result, context.message().response()).map_err(unfit)?),
                Err(Ok(declared)) => Err(encode(&declared.0, context.message().errors()).map_err(unfit)?),
                Err(Err(other)) => return Err(SystemError::from_undeclared(other)),
            };
            Ok(context.respond(body))
        })
    }
}

impl<F> Clone for DynamicService<F> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<F> fmt::Debug for DynamicService<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DynamicService").field("protocol", self.protocol().name()).finish_non_exhaustive()
    }
}

fn encode(value: &Value, schema: &Schema) -> Result<Payload, EncodeError> {
    let mut outcome = Ok(());
    let payload = stub::encode(|writer| outcome = value.write(schema, writer));
    outcome.map(|()| payload)
}
