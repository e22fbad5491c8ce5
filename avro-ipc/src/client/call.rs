use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;
use std::{fmt, mem};

use avro_core::DecodeError;
use avro_core::binary::Reader;
use tokio::time::Instant;
use tracing::Span;

use super::Route;
use super::channel::PendingCall;
use crate::call::span::record_failure;
use crate::protocol::Message;
use crate::{CallError, Cause, Client, Metadata, NoErrors, Request, Response};

/// One call, which is sent when it is first awaited. Until then, its methods add to the request.
///
/// # Cancel safety
/// Dropping it frees its slot, and a late reply is thrown away. The call may still run.
#[must_use = "a call is not sent until it is awaited"]
pub struct Call<T, E = NoErrors> {
    client: Client,
    state: State,
    timeout: Option<Duration>,
    read_result: ReadResult<T>,
    read_error: ReadWithSchema<E>,
}

type ReadWithSchema<T> = fn(&Message, &mut Reader<'_>) -> Result<T, DecodeError>;

pub(crate) enum ReadResult<T> {
    Generated(fn(&mut Reader<'_>) -> Result<T, DecodeError>),
    Dynamic(ReadWithSchema<T>),
}

enum State {
    Unsent(Request),
    Refused(Cause),
    Sent { call: Started, message: usize },
    Done,
}

impl<T, E> Call<T, E> {
    #[inline]
    pub(crate) fn new(
        client: &Client,
        request: Result<Request, Cause>,
        read_result: ReadResult<T>,
        read_error: ReadWithSchema<E>,
    ) -> Self {
        let state = request.map_or_else(State::Refused, State::Unsent);
        Self { client: client.clone(), state, timeout: None, read_result, read_error }
    }

    /// Sends `value` under `key` in the request's metadata.
    pub fn metadata(self, key: impl Into<String>, value: impl AsRef<[u8]>) -> Self {
        self.amend(|request| request.0.metadata.insert(key, value))
    }

    /// Passes a value to the client's layers; see [`Request::extensions`].
    pub fn extension(self, value: impl Clone + Send + Sync + 'static) -> Self {
        self.amend(|request| drop(request.0.extensions.insert(value)))
    }

    /// Replaces the client's timeout for this call.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Ends the call by `deadline` at the latest, such as a handler's own. The timeout still applies.
    pub fn deadline(self, deadline: impl Into<Option<Instant>>) -> Self {
        self.amend(|request| deadline.into().into_iter().for_each(|deadline| request.limit_deadline(deadline)))
    }

    /// Makes the call, and returns the reply's metadata too.
    pub async fn with_reply_metadata(mut self) -> (Result<T, CallError<E>>, Metadata) {
        let mut metadata = Metadata::new();
        (poll_fn(|cx| self.poll_reply(cx, &mut metadata)).await, metadata)
    }

    fn amend(mut self, change: impl FnOnce(&mut Request)) -> Self {
        if let State::Unsent(request) = &mut self.state {
            change(request);
        }
        self
    }

    fn poll_reply(&mut self, cx: &mut Context<'_>, metadata: &mut Metadata) -> Poll<Result<T, CallError<E>>> {
        loop {
            if let State::Sent { call, message } = &mut self.state {
                let (response, message) = (ready!(call.poll(cx, &self.client)), *message);
                self.state = State::Done;
                let mut response = response.map_err(CallError::widen)?;
                *metadata = mem::take(&mut response.metadata);
                return Poll::Ready(self.decode(message, response));
            }
            self.state = match mem::replace(&mut self.state, State::Done) {
                State::Unsent(request) => {
                    State::Sent { message: request.0.message, call: self.client.start(request, self.timeout) }
                }
                State::Refused(cause) => return Poll::Ready(Err(CallError::NotSent(cause))),
                _ => panic!("a call was polled after it had ended"),
            };
        }
    }

    fn decode(&self, message: usize, response: Response) -> Result<T, CallError<E>> {
        let message = &self.client.protocol().messages()[message];
        let is_error = response.body.is_err();
        let (Ok(body) | Err(body)) = response.body;
        let body = body.into_bytes();
        let reader = &mut Reader::shared(&body).with_limits(response.limits);
        let unreadable = |error| CallError::UnreadableReply(Cause::new(error));
        match self.read_result {
            _ if is_error => Err((self.read_error)(message, reader).map_or_else(unreadable, CallError::Declared)),
            ReadResult::Generated(read) => read(reader).map_err(unreadable),
            ReadResult::Dynamic(read) => read(message, reader).map_err(unreadable),
        }
    }
}

impl<T, E> Future for Call<T, E> {
    type Output = Result<T, CallError<E>>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        self.get_mut().poll_reply(cx, &mut Metadata::new())
    }
}

impl<T, E> fmt::Debug for Call<T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call").field("client", &self.client).finish_non_exhaustive()
    }
}

/// A call under way, within its span.
pub(super) struct Started {
    pub(super) pending: PendingCall,
    pub(super) span: Span,
}

impl Started {
    pub(super) fn poll(&mut self, cx: &mut Context<'_>, client: &Client) -> Poll<Result<Response, CallError>> {
        let _entered = self.span.enter();
        let outcome = loop {
            match (ready!(self.pending.poll(cx)), &client.inner.route) {
                (Ok(outcome), _) => break outcome,
                (Err(unwritten), Route::Channel(channel)) => self.pending = channel.send_later(*unwritten),
                (Err(_), Route::Stack(_)) => unreachable!("a stack's calls are boxed"),
            }
        };
        match &outcome {
            Ok(Response { body: Ok(_), .. }) => {}
            Ok(_) => record_failure(&self.span, "declared"),
            Err(error) => record_failure(&self.span, error.label()),
        }
        Poll::Ready(outcome)
    }
}
