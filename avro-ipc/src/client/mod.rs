//! The calling side: [`Client`] on top, then any tower layers, then a [`Channel`] that keeps a connection.

mod backoff;
#[cfg(feature = "balance")]
pub(crate) mod balancer;
pub(crate) mod call;
pub(crate) mod channel;
mod connection;
mod dial;
mod driver;
pub(crate) mod endpoint;
pub(crate) mod error;
mod handshake;
mod http;
mod in_flight;
mod outgoing;
#[cfg(feature = "balance")]
pub(crate) mod retry;
mod stack;

use std::any::Any;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use avro_core::Payload;
use tokio::time::Instant;

use self::channel::PendingCall;
pub use self::stack::CallService;
use self::stack::Stack;
use crate::call::after;
use crate::protocol::Message;
use crate::{CallError, Cause, Channel, ConnectError, IntoEndpoint, Protocol, Request, Response};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// A client for a protocol that is known only at run time. Generated clients wrap one.
///
/// It is cheap to clone, and clones share a connection.
#[derive(Clone)]
pub struct Client {
    inner: Arc<Inner>,
    timeout: Duration,
}

struct Inner {
    protocol: Protocol,
    route: Route,
}

enum Route {
    /// A bare channel keeps deadlines itself, with one timer for all its calls.
    Channel(Channel),
    Stack(Box<dyn Stack>),
}

impl Client {
    /// Connects to a URL or an [`Endpoint`](crate::Endpoint), and shakes hands.
    ///
    /// # Errors
    /// As [`Channel::connect`].
    pub async fn connect(endpoint: impl IntoEndpoint, protocol: &Protocol) -> Result<Self, ConnectError> {
        Ok(Self::new(protocol, Channel::connect(endpoint, protocol).await?))
    }

    /// A client that calls `service`: a [`Channel`], a tower stack around one, or a server with no socket between.
    pub fn new(protocol: &Protocol, service: impl CallService) -> Self {
        let route = match (&service as &dyn Any).downcast_ref::<Channel>() {
            Some(channel) => Route::Channel(channel.clone()),
            None => Route::Stack(Box::new(service)),
        };
        Self { inner: Arc::new(Inner { protocol: protocol.clone(), route }), timeout: DEFAULT_TIMEOUT }
    }

    /// Sets how long a call may take, any wait for a connection included. Default: 30 s.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// The protocol that this client speaks.
    pub fn protocol(&self) -> &Protocol {
        &self.inner.protocol
    }

    /// Sends a request whose parameters are already encoded.
    ///
    /// # Errors
    /// If the call gives neither a result nor a declared error.
    pub async fn send(&self, request: Request) -> Result<Response, CallError> {
        let mut call = self.start(request, None);
        std::future::poll_fn(|cx| call.poll(cx, self)).await
    }

    #[inline]
    pub(crate) fn message(&self, name: &str) -> Result<&Message, Cause> {
        let protocol = self.protocol();
        protocol.message(name).ok_or_else(|| Cause::new(format!("{} has no message named {name:?}", protocol.name())))
    }

    #[inline]
    pub(crate) fn request(&self, message: &Message, parameters: Payload) -> Request {
        Request::at(self.protocol(), message.index(), parameters)
    }

    fn start(&self, mut request: Request, timeout: Option<Duration>) -> call::Started {
        let deadline = after(Instant::now(), timeout.unwrap_or(self.timeout));
        request.limit_deadline(deadline);
        let span = crate::call::span::client(&request);
        request.0.span = span.clone();
        let pending = match &self.inner.route {
            Route::Channel(channel) => channel.send_when_connected(request),
            Route::Stack(stack) => PendingCall::Boxed(stack.send(request)),
        };
        call::Started { pending, span }
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let protocol = self.protocol().name().to_string();
        f.debug_struct("Client").field("protocol", &protocol).field("timeout", &self.timeout).finish_non_exhaustive()
    }
}

/// A request that goes straight to a [`Channel`] may have no deadline yet.
fn deadline_of(request: &Request) -> Instant {
    request.0.deadline.unwrap_or_else(|| after(Instant::now(), DEFAULT_TIMEOUT))
}

fn unsent_in_time() -> CallError {
    CallError::NotSent(Cause::timeout("its deadline passed while it waited for its turn"))
}

fn unanswered_in_time() -> CallError {
    CallError::OutcomeUnknown(Cause::timeout("its deadline passed with no reply"))
}
