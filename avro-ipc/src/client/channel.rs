use std::fmt;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::{Arc, Weak};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::futures::OwnedNotified;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::task::AbortHandle;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::PollSemaphore;
use tower::Service;

use super::backoff::Backoff;
use super::connection::Ticket;
use super::dial::{Dialer, Link};
use super::endpoint::Target;
use super::outgoing::Outgoing;
use super::{DEFAULT_TIMEOUT, unsent_in_time};
use crate::call::{BoxFuture, after, by};
use crate::{CallError, Cause, ConnectError, IntoEndpoint, Protocol, Request, Response};

/// A connection to one server that is opened again when it is lost, as a tower service. Clones share it.
///
/// It is ready when it is connected and has room for another call. While it reconnects it is pending, never failed,
/// so `tower::balance` passes it over and keeps it. It never sends a call twice.
///
/// ```no_run
/// use std::time::Duration;
///
/// use avro_ipc::{Channel, Client, Protocol};
///
/// fn client(protocol: &Protocol) -> Result<Client, avro_ipc::ConnectError> {
///     let channel = Channel::lazy("tcp://localhost:9090", protocol)?;
///     let stack = tower::ServiceBuilder::new().timeout(Duration::from_secs(1)).service(channel);
///     Ok(Client::new(protocol, stack))
/// }
/// ```
pub struct Channel {
    shared: Arc<Shared>,
    slots: PollSemaphore,
    slot: Option<OwnedSemaphorePermit>,
    next_attempt: NextAttempt,
}

type NextAttempt = Option<Pin<Box<OwnedNotified>>>;

struct Shared {
    dialer: Arc<Dialer>,
    state: Mutex<State>,
    slots: Arc<Semaphore>,
    attempt_ended: Arc<Notify>,
}

struct State {
    link: Option<Link>,
    attempt: Option<AbortHandle>,
    backoff: Backoff,
    last_failure: Option<ConnectError>,
}

impl Channel {
    /// Connects and shakes hands now.
    ///
    /// # Errors
    /// If the endpoint is invalid, or its server cannot be reached within the connect timeout, or refuses.
    pub async fn connect(endpoint: impl IntoEndpoint, protocol: &Protocol) -> Result<Self, ConnectError> {
        let channel = Self::lazy(endpoint, protocol)?;
        let link = channel.shared.dialer.connect().await?;
        channel.shared.end_attempt(Ok(link));
        Ok(channel)
    }

    /// Connects when the channel is first used. Calls wait for that, up to their deadline.
    ///
    /// # Errors
    /// If the endpoint is invalid.
    pub fn lazy(endpoint: impl IntoEndpoint, protocol: &Protocol) -> Result<Self, ConnectError> {
        let endpoint = endpoint.into_endpoint()?;
        endpoint.check()?;
        Ok(Self::sharing(Arc::new(Shared {
            slots: Arc::new(Semaphore::new(endpoint.settings.max_calls_per_connection)),
            dialer: Arc::new(Dialer::new(endpoint, protocol)),
            state: Mutex::new(State { link: None, attempt: None, backoff: Backoff::new(), last_failure: None }),
            attempt_ended: Arc::default(),
        })))
    }

    /// The server's protocol as of the latest handshake. Before the first, it is the channel's own.
    pub fn server_protocol(&self) -> Protocol {
        self.shared.dialer.versions.latest().pairing.remote.clone()
    }

    /// Sends the server an empty message, which no layer or handler sees, and returns the round trip's time.
    ///
    /// # Errors
    /// As a call would fail, with a timeout of 30 s.
    pub async fn ping(&self) -> Result<Duration, CallError> {
        let start = Instant::now();
        self.shared.clone().send_patiently(Outgoing::ping(after(start, DEFAULT_TIMEOUT))).await?;
        Ok(start.elapsed())
    }

    /// Readiness and the call in one step, for a client with no layers.
    #[inline]
    pub(super) fn send_when_connected(&self, request: Request) -> PendingCall {
        let mut call = match self.shared.admit(request) {
            Ok(call) => call,
            Err(error) => return PendingCall::Boxed(Box::pin(async { Err(error) })),
        };
        let link = self.shared.state.lock().link.clone();
        if let Some(Link::Stream(connection)) = link {
            match connection.send(call) {
                Ok(ticket) => return PendingCall::Queued(ticket),
                Err(unsent) => call = unsent,
            }
        }
        self.send_later(call)
    }

    /// Makes a call over the next connection.
    pub(super) fn send_later(&self, call: Outgoing) -> PendingCall {
        PendingCall::Boxed(Box::pin(self.shared.clone().send_patiently(call)))
    }

    fn sharing(shared: Arc<Shared>) -> Self {
        Self { slots: PollSemaphore::new(shared.slots.clone()), shared, slot: None, next_attempt: None }
    }
}

impl Service<Request> for Channel {
    type Response = Response;
    type Error = CallError;
    type Future = Pin<Box<dyn Future<Output = Result<Response, CallError>> + Send>>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), CallError>> {
        ready!(self.shared.poll_link(cx, &mut self.next_attempt));
        if self.slot.is_none() {
            self.slot = ready!(self.slots.poll_acquire(cx));
        }
        Poll::Ready(Ok(()))
    }

    /// If the connection was lost since `poll_ready`, the call fails at once as not sent, so that it can go elsewhere.
    fn call(&mut self, request: Request) -> Self::Future {
        let (shared, slot, call) = (self.shared.clone(), self.slot.take(), self.shared.admit(request));
        Box::pin(async move {
            let _slot = slot;
            let link = shared.state.lock().link.clone().ok_or_else(closed_before_sending)?;
            shared.send(link, call?).await.unwrap_or_else(|(_, error)| Err(error))
        })
    }
}

impl Clone for Channel {
    fn clone(&self) -> Self {
        Self::sharing(self.shared.clone())
    }
}

impl fmt::Debug for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Channel").field("endpoint", &self.shared.dialer.endpoint).finish_non_exhaustive()
    }
}

impl Shared {
    #[inline]
    fn admit(&self, request: Request) -> Result<Outgoing, CallError> {
        let Dialer { endpoint, protocol, .. } = &*self.dialer;
        if request.0.protocol.hash() != protocol.hash() {
            return Err(CallError::NotSent(Cause::new(
                "the request and the channel were made for different protocols",
            )));
        }
        if let (false, Target::Tcp { port }) = (request.0.span.is_disabled(), &endpoint.target) {
            request.0.span.record("server.address", endpoint.host()).record("server.port", port);
        }
        Ok(Outgoing::new(request))
    }

    /// Makes a call, or gives it back with the reason if the link turns out to be lost.
    async fn send(&self, link: Link, call: Outgoing) -> Result<Result<Response, CallError>, (Outgoing, CallError)> {
        match link {
            Link::Stream(connection) => {
                let unsent = |call| (call, closed_before_sending());
                connection.send(call).map_err(unsent)?.await.map_err(|call| unsent(*call))
            }
            Link::Http => match Box::pin(self.dialer.post(&call)).await {
                Err(failure) if failure.is_unreachable => {
                    self.state.lock().link = None;
                    Err((call, failure.error))
                }
                outcome => Ok(outcome.map_err(|failure| failure.error)),
            },
        }
    }

    /// Makes a call as soon as there is a link, unless its deadline comes first.
    async fn send_patiently(self: Arc<Self>, mut call: Outgoing) -> Result<Response, CallError> {
        let deadline = call.expectation.deadline;
        loop {
            let mut next_attempt = None;
            let link = by(deadline, pin!(poll_fn(|cx| self.poll_link(cx, &mut next_attempt)))).await;
            let link = link.ok_or_else(|| self.no_link_in_time())?;
            // A stream's driver bounds its own calls in flight. Over HTTP, each needs a connection.
            let _slot = match link {
                Link::Http => Some(by(deadline, pin!(self.slots.acquire())).await.ok_or_else(unsent_in_time)?),
                Link::Stream(_) => None,
            };
            match self.send(link, call).await {
                Ok(outcome) => return outcome,
                Err((unsent, _)) => call = unsent,
            }
        }
    }

    /// Returns the link. If there is none, this sees to it that an attempt is under way.
    fn poll_link(self: &Arc<Self>, cx: &mut Context<'_>, next_attempt: &mut NextAttempt) -> Poll<Link> {
        loop {
            let mut state = self.state.lock();
            state.link.take_if(|link| matches!(link, Link::Stream(connection) if connection.is_retired()));
            if let Some(link) = &state.link {
                *next_attempt = None;
                return Poll::Ready(link.clone());
            }
            if state.attempt.as_ref().is_none_or(AbortHandle::is_finished) {
                let attempt = attempt(Arc::downgrade(self), self.dialer.clone(), state.backoff.not_before);
                state.attempt = Some(tokio::spawn(attempt).abort_handle());
            }
            let ended = next_attempt.get_or_insert_with(|| Box::pin(self.attempt_ended.clone().notified_owned()));
            drop(state);
            ready!(ended.as_mut().poll(cx));
            *next_attempt = None;
        }
    }

    fn end_attempt(&self, outcome: Result<Link, ConnectError>) {
        let mut state = self.state.lock();
        match &outcome {
            Ok(_) => state.backoff.succeeded(),
            Err(error) => {
                tracing::warn!(%error, "connecting failed");
                state.backoff.failed();
            }
        }
        (state.last_failure, state.link, state.attempt) = (outcome.as_ref().err().cloned(), outcome.ok(), None);
        drop(state);
        self.attempt_ended.notify_waiters();
    }

    fn no_link_in_time(&self) -> CallError {
        let reason = self.state.lock().last_failure.as_ref().map_or_else(String::new, |error| format!(": {error}"));
        CallError::NotSent(Cause::timeout(format!("its deadline passed with no connection{reason}")))
    }
}

fn closed_before_sending() -> CallError {
    CallError::NotSent(Cause::new("the connection closed first"))
}

async fn attempt(shared: Weak<Shared>, dialer: Arc<Dialer>, not_before: Option<Instant>) {
    if let Some(not_before) = not_before {
        sleep_until(not_before).await;
    }
    match (dialer.connect().await, shared.upgrade()) {
        (outcome, Some(shared)) => shared.end_attempt(outcome),
        (Ok(Link::Stream(connection)), None) => connection.retire(),
        _ => {}
    }
}

/// Every call holds the channel, so none is left by now.
impl Drop for Shared {
    fn drop(&mut self) {
        let state = self.state.get_mut();
        state.attempt.iter().for_each(AbortHandle::abort);
        if let Some(Link::Stream(connection)) = &state.link {
            connection.retire();
        }
    }
}

/// A call that has left its client. The usual case needs no box.
pub(super) enum PendingCall {
    Queued(Ticket),
    Boxed(BoxFuture<'static, Result<Response, CallError>>),
}

impl PendingCall {
    /// As a [`Ticket`], it may give the call back.
    #[inline]
    pub(super) fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Result<Result<Response, CallError>, Box<Outgoing>>> {
        match self {
            Self::Queued(ticket) => Pin::new(ticket).poll(cx),
            Self::Boxed(call) => call.as_mut().poll(cx).map(Ok),
        }
    }
}
