use std::convert::Infallible;
use std::fmt;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use http::header::{ALLOW, CONTENT_TYPE};
use http::{HeaderValue, Method, StatusCode, Version};
use http_body::Body;
use tokio::time::Instant;
use tower::Service;

use super::Shared;
use super::budget::Account;
use super::execute::{self, Execution};
use super::http_connection::{Caller, Visit};
use super::responder::{Action, Arrival, Job, Outcome};
use crate::call::by;
use crate::transport::body::{AVRO_BINARY, BodyError, BodyReader};
use crate::wire::deframer::FramingError;
use crate::wire::outbox::Outbox;
use crate::{BoxError, Cause, Dialect, HttpBody, Request, SystemError};

/// An HTTP/2 stream that waits for the budget fills the window that its connection's other streams share, and so may
/// hold up the very message that has to finish first.
const LONGEST_STREAM_PAUSE: Duration = Duration::from_secs(1);

/// About what a request's head and task take. A one-way message keeps them after its connection or stream has gone.
const REQUEST_OVERHEAD: usize = 4 << 10;

/// A server as a tower service for HTTP requests. [`Server::into_http`](crate::Server::into_http) makes one.
///
/// It answers at any path, and takes only `POST` with the content type `avro/binary`, so that a web page cannot make
/// a call from a visitor's browser.
#[derive(Clone)]
pub struct HttpService {
    pub(super) shared: Arc<Shared>,
}

impl<B> Service<http::Request<B>> for HttpService
where
    B: Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    type Response = http::Response<HttpBody>;
    type Error = Infallible;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, Infallible>> + Send>>;

    /// Always ready: a call waits for the inner service once it has been read, so an idle connection holds no permit.
    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: http::Request<B>) -> Self::Future {
        Box::pin(respond(self.shared.clone(), request, None))
    }
}

impl fmt::Debug for HttpService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpService").finish_non_exhaustive()
    }
}

struct Refusal(StatusCode, String);

/// `visit` is there if this server accepted the connection.
pub(super) async fn respond<B: Body<Data = Bytes, Error: Into<BoxError>>>(
    shared: Arc<Shared>,
    request: http::Request<B>,
    visit: Option<Visit>,
) -> Result<http::Response<HttpBody>, Infallible> {
    let (status, content_type, mut body, account) = match answer(&shared, request, visit.as_ref()).await {
        Ok((body, account)) => (StatusCode::OK, AVRO_BINARY, body, Some(account)),
        Err(Refusal(status, reason)) => {
            let text = HttpBody([Bytes::from(reason + "\n")].into());
            (status, HeaderValue::from_static("text/plain; charset=utf-8"), text, None)
        }
    };
    if let Some(last) = body.0.pop_back() {
        body.0.push_back(Bytes::from_owner(LastChunk {
            bytes: last,
            _account: account,
            _visit: visit.map(Visit::replying),
        }));
    }
    let mut response = http::Response::new(body);
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, content_type);
    if status == StatusCode::METHOD_NOT_ALLOWED {
        response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
    }
    Ok(response)
}

/// hyper drops a chunk when it has written it, so the last one shows how long a reply is held.
struct LastChunk {
    bytes: Bytes,
    _account: Option<Account>,
    _visit: Option<Visit>,
}

impl AsRef<[u8]> for LastChunk {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

async fn answer<B: Body<Data = Bytes, Error: Into<BoxError>>>(
    shared: &Arc<Shared>,
    request: http::Request<B>,
    visit: Option<&Visit>,
) -> Result<(HttpBody, Account), Refusal> {
    let ((head, body), peer) = (request.into_parts(), visit.map(Visit::peer));
    if let Some(reason) = shared.options.refusal(peer.map(Arc::as_ref)) {
        return Err(Refusal(StatusCode::FORBIDDEN, reason.into()));
    }
    check(&head)?;
    let mut account = Account::new(shared.budget.clone());
    let message = read(shared, pin!(body), head.version, &mut account).await?;
    let arrival = Arrival { id: 0, peer, now: Instant::now(), always_replies: true };
    let malformed = |error| Refusal(StatusCode::BAD_REQUEST, format!("the body is not an Avro RPC request: {error}"));
    let (session, action) = shared.responder.greet(message, arrival).map_err(malformed)?;
    let reply = match action {
        Action::Reply(reply_to, outcome) => Some((reply_to, outcome)),
        Action::Nothing => None,
        Action::Run(Job { mut request, audience, is_one_way, size }) => {
            account.hold(size + REQUEST_OVERHEAD);
            if let (Some(visit), Some(session)) = (visit, &session) {
                visit.note_waiting(Caller { may_half_close: !session.wants_goodbye });
            }
            request.0.extensions = head.extensions;
            request.0.extensions.insert(head.headers);
            let outcome;
            (outcome, account) = if is_one_way {
                Box::pin(run_detached(shared, request, account)).await?
            } else {
                (run(shared, request).await, account)
            };
            audience.hear(outcome).map(|(reply_to, outcome)| (reply_to, Some(outcome)))
        }
    };
    let mut outbox = Outbox::default();
    if let Some((reply_to, outcome)) = reply {
        shared.responder.reply(&mut outbox, Dialect::Http, reply_to, outcome);
    }
    account.hold(outbox.len());
    Ok((outbox.into(), account))
}

fn check(head: &http::request::Parts) -> Result<(), Refusal> {
    if head.method != Method::POST {
        return Err(Refusal(StatusCode::METHOD_NOT_ALLOWED, "an Avro RPC call is a POST".into()));
    }
    let content_type = head.headers.get(CONTENT_TYPE).map_or(&[][..], HeaderValue::as_bytes);
    let essence = content_type.split(|byte| *byte == b';').next().unwrap_or_default().trim_ascii();
    if !essence.eq_ignore_ascii_case(AVRO_BINARY.as_bytes()) {
        return Err(Refusal(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "an Avro RPC call has the content type avro/binary".into(),
        ));
    }
    Ok(())
}

async fn read<B>(shared: &Shared, body: B, version: Version, account: &mut Account) -> Result<Bytes, Refusal>
where
    B: Body<Data = Bytes, Error: Into<BoxError>> + Unpin,
{
    let mut reader = BodyReader::new(body, &shared.options.settings);
    loop {
        let is_partial = reader.memory_size() > 0;
        let room = poll_fn(|cx| account.poll_room(cx, is_partial));
        if version < Version::HTTP_2 {
            room.await;
        } else if by(Instant::now() + LONGEST_STREAM_PAUSE, room).await.is_none() {
            return Err(Refusal(StatusCode::TOO_MANY_REQUESTS, "the server has reached max_buffered_bytes".into()));
        }
        if let Some(message) = reader.advance().await.map_err(refuse_body)? {
            account.end_message();
            return Ok(message);
        }
        account.hold(reader.memory_size());
        account.expect(reader.missing());
    }
}

fn refuse_body(error: BodyError) -> Refusal {
    let status = match error {
        BodyError::Framing(FramingError::TooLarge(_)) => StatusCode::PAYLOAD_TOO_LARGE,
        BodyError::TooSlow(_) => StatusCode::REQUEST_TIMEOUT,
        _ => StatusCode::BAD_REQUEST,
    };
    Refusal(status, Cause::new(error).to_string())
}

async fn run(shared: &Shared, request: Request) -> Outcome {
    let turn = pin!(async {
        let (slot, mut service) = (shared.call_slots.acquire().await?, shared.service.clone());
        poll_fn(|cx| execute::poll_ready(&mut service, cx)).await.map(|()| (slot, service))
    });
    let passed = || Err(SystemError::DEADLINE_PASSED.into());
    let turn = match request.0.deadline {
        Some(deadline) if deadline <= Instant::now() => passed(),
        Some(deadline) => by(deadline, turn).await.unwrap_or_else(passed),
        None => turn.await,
    };
    let (_slot, mut service) = match turn {
        Ok(turn) => turn,
        Err(error) => return execute::fail(&request, error),
    };
    let mut execution = Execution::start(&mut service, request);
    match execution.try_finish() {
        Some(outcome) => outcome,
        None => Box::pin(execution.finish()).await,
    }
}

/// Runs a one-way message on a task of its own, which goes on if the peer goes away. Replying only afterwards keeps a
/// connection's messages in order.
async fn run_detached(shared: &Arc<Shared>, request: Request, account: Account) -> Result<(Outcome, Account), Refusal> {
    let server = shared.clone();
    let task = shared
        .detached
        .spawn(async move { Some((server.stopped.run_until_cancelled(run(&server, request)).await?, account)) });
    task.await.ok().flatten().ok_or_else(|| Refusal(StatusCode::SERVICE_UNAVAILABLE, "the server has stopped".into()))
}
