//! Calls over HTTP: one POST each, with a handshake, on pooled connections.

use std::collections::VecDeque;
use std::time::Duration;

use avro_core::binary::Writer;
use bytes::Bytes;
use http::header::{CONTENT_TYPE, HOST};
use http::{HeaderMap, HeaderValue, Method, StatusCode, Uri};
use http_body::Body;
use http_body_util::BodyExt;
use http_body_util::combinators::UnsyncBoxBody;
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::time::{Instant, timeout, timeout_at};
use tower::util::BoxCloneSyncService;
use tower::{Service, ServiceExt};

use super::dial::Dialer;
use super::handshake::{Handshake, Step};
use super::outgoing::{Head, Outgoing};
use super::{unanswered_in_time, unsent_in_time};
use crate::call::error::excerpt;
use crate::transport::BoxStream;
use crate::transport::body::{AVRO_BINARY, BodyError, BodyReader};
use crate::wire::call::Destination;
use crate::wire::outbox::Outbox;
use crate::{BoxError, CallError, Cause, Dialect, Endpoint, HttpBody, Response};

/// A connection that has lain idle this long may have been forgotten by something on the way.
const LONGEST_IDLE: Duration = Duration::from_secs(60);

pub(super) type ReplyBody = UnsyncBoxBody<Bytes, BoxError>;
pub(super) type HttpStack = BoxCloneSyncService<http::Request<HttpBody>, http::Response<ReplyBody>, BoxError>;

/// What all of an endpoint's requests have in common.
pub(super) struct RequestHead {
    uri: Uri,
    headers: HeaderMap,
}

impl RequestHead {
    pub(super) fn new(endpoint: &Endpoint) -> Self {
        let (mut uri, mut headers) = (endpoint.uri.clone(), endpoint.headers.clone());
        headers.entry(CONTENT_TYPE).or_insert(AVRO_BINARY);
        // A user's stack needs the whole URL to find the server. On a connection, the host goes in a header.
        if endpoint.http_stack.is_none() {
            if let Some(host) = uri.authority().and_then(|host| HeaderValue::from_str(host.as_str()).ok()) {
                headers.entry(HOST).or_insert(host);
            }
            uri = uri.path_and_query().cloned().map(Into::into).unwrap_or_default();
        }
        Self { uri, headers }
    }

    fn with_body(&self, body: HttpBody) -> http::Request<HttpBody> {
        let mut request = http::Request::new(body);
        (*request.method_mut(), *request.uri_mut()) = (Method::POST, self.uri.clone());
        *request.headers_mut() = self.headers.clone();
        request
    }
}

/// Idle connections, each with the time of its last request, the oldest first.
#[derive(Default)]
pub(super) struct Pool(Mutex<VecDeque<(SendRequest<HttpBody>, Instant)>>);

impl Pool {
    pub(super) async fn add(&self, stream: BoxStream) -> hyper::Result<()> {
        self.put(start(stream).await?, Instant::now());
        Ok(())
    }

    pub(super) fn clear(&self) {
        self.0.lock().clear();
    }

    fn put(&self, sender: SendRequest<HttpBody>, used: Instant) {
        self.0.lock().push_back((sender, used));
    }

    fn take(&self, now: Instant) -> Option<SendRequest<HttpBody>> {
        let mut idle = self.0.lock();
        while idle.pop_front_if(|(_, used)| now - *used > LONGEST_IDLE).is_some() {}
        idle.pop_back().map(|(sender, _)| sender)
    }
}

/// The connection's task ends when its sender is dropped.
async fn start(stream: BoxStream) -> hyper::Result<SendRequest<HttpBody>> {
    let (sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    Ok(sender)
}

pub(super) struct Failure {
    pub(super) error: CallError,
    /// Whether no connection could be opened.
    pub(super) is_unreachable: bool,
}

impl From<CallError> for Failure {
    fn from(error: CallError) -> Self {
        Self { error, is_unreachable: false }
    }
}

impl Dialer {
    /// Makes a call, by its deadline.
    pub(super) async fn post(&self, call: &Outgoing) -> Result<Response, Failure> {
        let mut may_have_run = false;
        let outcome = timeout_at(call.expectation.deadline, self.post_until_known(call, &mut may_have_run)).await;
        outcome.unwrap_or_else(|_| Err(if may_have_run { unanswered_in_time() } else { unsent_in_time() }.into()))
    }

    async fn post_until_known(&self, call: &Outgoing, may_have_run: &mut bool) -> Result<Response, Failure> {
        let settings = &self.endpoint.settings;
        let mut handshake = Handshake::new(&self.versions, Dialect::Http);
        loop {
            let (mut outbox, now) = (Outbox::default(), Instant::now());
            if call.expectation.deadline <= now {
                return Err(unsent_in_time().into());
            }
            let scratch = &mut Writer::with_capacity(64);
            let head = Head { handshake: &handshake.request(), protocol: &self.protocol, now, scratch };
            call.push(Destination { outbox: &mut outbox, dialect: Dialect::Http, id: 0 }, head, settings)?;
            let reply = match &self.endpoint.http_stack {
                Some(stack) => Box::pin(self.send_through(stack.clone(), outbox.into(), may_have_run)).await?,
                None => self.send_pooled(outbox.into(), now, may_have_run).await?,
            };
            match handshake.handle(reply, settings)? {
                Step::Done(server, reply) => return Ok(call.expectation.read(reply, &server.pairing, settings)?),
                Step::Resend => *may_have_run = false,
            }
        }
    }

    async fn send_through(
        &self,
        mut stack: HttpStack,
        body: HttpBody,
        may_have_run: &mut bool,
    ) -> Result<Bytes, CallError> {
        stack.ready().await.map_err(|error| CallError::NotSent(Cause::new(error)))?;
        *may_have_run = true;
        let response = stack.call(self.http_head.with_body(body)).await;
        let response = response.map_err(|error| CallError::OutcomeUnknown(Cause::new(error)))?;
        self.read(response.status(), response.into_body()).await
    }

    async fn send_pooled(&self, body: HttpBody, now: Instant, may_have_run: &mut bool) -> Result<Bytes, Failure> {
        let mut request = self.http_head.with_body(body);
        loop {
            let pooled = self.http_pool.take(now);
            let is_fresh = pooled.is_none();
            let mut sender = match pooled {
                Some(sender) => sender,
                None => Box::pin(self.open_http()).await.map_err(unreachable)?,
            };
            // A closed connection shows below, where hyper gives the request back.
            _ = sender.ready().await;
            *may_have_run = true;
            let mut error = match sender.try_send_request(request).await {
                Ok(response) => {
                    let reply = self.read(response.status(), response.into_body()).await?;
                    self.http_pool.put(sender, now);
                    return Ok(reply);
                }
                Err(error) => error,
            };
            match error.take_message() {
                Some(_) if is_fresh => return Err(unreachable(Cause::new(error.into_error()))),
                Some(unsent) => (request, *may_have_run) = (unsent, false),
                None => return Err(CallError::OutcomeUnknown(Cause::new(error.into_error())).into()),
            }
        }
    }

    async fn open_http(&self) -> Result<SendRequest<HttpBody>, Cause> {
        let limit = self.endpoint.settings.connect_timeout;
        let late = |_| Cause::timeout(format!("no connection within connect_timeout ({limit:?})"));
        let stream = timeout(limit, self.open(&mut None)).await.map_err(late)?.map_err(Cause::new)?;
        start(stream).await.map_err(Cause::new)
    }

    async fn read<B>(&self, status: StatusCode, mut body: B) -> Result<Bytes, CallError>
    where
        B: Body<Data = Bytes, Error: Into<BoxError>> + Unpin,
    {
        if status != StatusCode::OK {
            let start = body.frame().await.and_then(|frame| frame.ok()?.into_data().ok()).unwrap_or_default();
            let text = String::from_utf8_lossy(&start);
            let cause = Cause::status(status, excerpt(text.lines().next().unwrap_or_default()).to_owned());
            return Err(if is_refusal(status) { CallError::NotSent(cause) } else { CallError::OutcomeUnknown(cause) });
        }
        let mut reader = BodyReader::new(body, &self.endpoint.settings);
        loop {
            match reader.advance().await {
                Ok(Some(message)) => return Ok(message),
                Ok(None) => {}
                Err(error @ (BodyError::Broken(_) | BodyError::TooSlow(_))) => {
                    return Err(CallError::OutcomeUnknown(Cause::new(error)));
                }
                Err(error) => return Err(CallError::UnreadableReply(Cause::new(error))),
            }
        }
    }
}

/// Whether `status` is given in place of running a request. Not every 4xx is: timeout middleware answers 408 while the
/// handler runs, and gateways pass a server's failure on as 424 or 499.
fn is_refusal(status: StatusCode) -> bool {
    matches!(status.as_u16(), 400 | 401 | 403..=405 | 407 | 411 | 413..=415 | 421 | 426 | 429 | 431)
}

fn unreachable(cause: Cause) -> Failure {
    Failure { error: CallError::NotSent(cause), is_unreachable: true }
}
