//! An HTTP connection that this server accepted: hyper runs it, and a watch holds the peer to the server's limits.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;
use std::{io, mem};

use hyper::server::conn::{http1, http2};
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use parking_lot::Mutex;
use tokio::time::{Instant, Sleep, sleep};
use tokio_util::io::{InspectReader, InspectWriter};

use super::lookahead::Lookahead;
use super::presence::{Presence, Stop};
use super::{Shared, http};
use crate::transport::pace::Pace;
use crate::transport::{BoxStream, framed};
use crate::{BoxError, Peer};

/// The most that hyper buffers of an HTTP/1 connection, and so the longest head.
const MAX_BUFFER: usize = 256 << 10;

/// A read of this size makes hyper's buffer grow, and it stays grown. So once such a connection has rested, hyper is
/// started afresh on the same stream.
const FIRST_BUFFER: usize = 8 << 10;
const REST: Duration = Duration::from_secs(1);

pub(super) async fn serve(
    shared: Arc<Shared>,
    stream: BoxStream,
    is_http2: bool,
    peer: Arc<Peer>,
    presence: Arc<Presence>,
) -> Result<(), BoxError> {
    let settings = shared.options.settings;
    let activity = Arc::new(Activity { peer, presence, counts: Mutex::default() });
    let (reads, writes, visits) = (activity.clone(), activity.clone(), activity.clone());
    let lookahead = Lookahead::new(stream);
    let stream = InspectReader::new(lookahead.clone(), move |bytes| reads.counts.lock().note_read(bytes.len()));
    let mut stream = TokioIo::new(InspectWriter::new(stream, move |bytes| writes.counts.lock().written += bytes.len()));
    let service =
        service_fn(move |request: hyper::Request<hyper::body::Incoming>| -> crate::call::BoxFuture<'static, _> {
            Box::pin(http::respond(shared.clone(), request, Some(Visit::new(&visits))))
        });
    let mut watch = Watch {
        activity,
        head_pace: (!is_http2).then(|| Pace::new(settings.min_rate)),
        is_reading_head: false,
        reply_pace: Pace::new(settings.min_rate),
        stop: None,
        is_grown: false,
        rest: None,
    };

    if is_http2 {
        let mut connection = Box::pin(
            http2::Builder::new(TokioExecutor::new())
                .max_concurrent_streams(settings.max_calls_per_connection as u32)
                .serve_connection(stream, service),
        );
        return poll_fn(|cx| {
            if watch.should_begin_to_stop(cx) {
                connection.as_mut().graceful_shutdown();
            }
            let progress = connection.as_mut().poll(cx);
            watch.judge(cx, progress)
        })
        .await;
    }

    loop {
        // Without `writev`, hyper may copy a reply and drop it before it is written.
        let mut connection = http1::Builder::new()
            .half_close(true)
            .writev(true)
            .max_buf_size(MAX_BUFFER)
            .header_read_timeout(None)
            .serve_connection(stream, service.clone());
        let mut is_renewing = false;
        poll_fn(|cx| {
            if watch.should_begin_to_stop(cx) {
                Pin::new(&mut connection).graceful_shutdown();
            }
            let progress = connection.poll_without_shutdown(cx);
            if progress.is_pending() {
                watch.check_caller(cx, &lookahead)?;
            }
            let verdict = watch.judge(cx, progress);
            if verdict.is_pending() && watch.should_renew(cx) {
                is_renewing = true;
                Pin::new(&mut connection).graceful_shutdown();
                cx.waker().wake_by_ref();
            }
            verdict
        })
        .await?;
        let parts = connection.into_parts();
        stream = parts.io;
        if !is_renewing || watch.stop.is_some() {
            break;
        }
        lookahead.put_back(&parts.read_buf);
    }
    if watch.stop != Some(Stop::Evicted) {
        framed::close(&mut stream.into_inner()).await;
    }
    Ok(())
}

struct Activity {
    peer: Arc<Peer>,
    presence: Arc<Presence>,
    counts: Mutex<Counts>,
}

#[derive(Default)]
struct Counts {
    /// Requests whose replies have not been written, and those among them whose replies are ready.
    visits: usize,
    replying: usize,
    /// Since the watch last looked: the bytes that moved, and whether either count has been zero.
    read: usize,
    written: usize,
    has_ended_visits: bool,
    has_ended_replies: bool,
    has_filled_buffer: bool,
    /// The caller whose request has been read and not yet answered, on an HTTP/1 connection.
    waiting: Option<Caller>,
}

impl Counts {
    fn note_read(&mut self, size: usize) {
        self.read += size;
        self.has_filled_buffer |= size >= FIRST_BUFFER;
    }
}

#[derive(Clone, Copy)]
pub(super) struct Caller {
    /// Whether it may close its sending side and still wait for its reply.
    pub(super) may_half_close: bool,
}

/// One request, from its head to the last byte of its reply.
pub(super) struct Visit {
    activity: Arc<Activity>,
    is_replying: bool,
}

impl Visit {
    fn new(activity: &Arc<Activity>) -> Self {
        activity.counts.lock().visits += 1;
        activity.presence.set_idle_since(None);
        Self { activity: activity.clone(), is_replying: false }
    }

    pub(super) fn peer(&self) -> &Arc<Peer> {
        &self.activity.peer
    }

    pub(super) fn note_waiting(&self, caller: Caller) {
        self.activity.counts.lock().waiting = Some(caller);
    }

    pub(super) fn replying(mut self) -> Self {
        let mut counts = self.activity.counts.lock();
        (counts.replying, counts.waiting) = (counts.replying + 1, None);
        drop(counts);
        self.is_replying = true;
        self
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        let counts = &mut *self.activity.counts.lock();
        counts.visits -= 1;
        counts.replying -= usize::from(self.is_replying);
        counts.has_ended_replies |= counts.replying == 0;
        if counts.visits == 0 {
            (counts.read, counts.has_ended_visits) = (0, true);
            self.activity.presence.set_idle_since(Some(Instant::now()));
        }
    }
}

/// Times what no request's own future can: the head before it exists, and the reply after it has ended.
///
/// hyper's own timeout for heads would also close idle connections, which Python's client does not survive.
struct Watch {
    activity: Arc<Activity>,
    /// `None` for HTTP/2, where bytes between requests need not begin one.
    head_pace: Option<Pace>,
    is_reading_head: bool,
    reply_pace: Pace,
    stop: Option<Stop>,
    is_grown: bool,
    /// Runs while a grown HTTP/1 connection is idle.
    rest: Option<Pin<Box<Sleep>>>,
}

impl Watch {
    fn should_begin_to_stop(&mut self, cx: &Context<'_>) -> bool {
        let stop = self.activity.presence.check(cx);
        mem::replace(&mut self.stop, stop) != stop
    }

    fn should_renew(&mut self, cx: &mut Context<'_>) -> bool {
        let has_rested = self.rest.take_if(|rest| rest.as_mut().poll(cx).is_ready()).is_some();
        self.is_grown &= !has_rested;
        has_rested
    }

    /// Fails if the caller is known to be gone, which cancels its handler.
    fn check_caller(&self, cx: &mut Context<'_>, stream: &Lookahead) -> Result<(), BoxError> {
        let Some(caller) = self.activity.counts.lock().waiting else { return Ok(()) };
        let has_gone = stream.poll_end(cx)?.is_ready() && !caller.may_half_close;
        if has_gone { Err("the caller has gone".into()) } else { Ok(()) }
    }

    fn judge(&mut self, cx: &mut Context<'_>, progress: Poll<hyper::Result<()>>) -> Poll<Result<(), BoxError>> {
        if progress.is_ready() {
            return progress.map_err(Into::into);
        }
        // Nothing is lost by not waiting for half a head, or for an idle HTTP/2 peer to answer its GOAWAY.
        let is_between_requests = self.check(cx)?;
        let is_over = self.stop.is_some_and(|stop| stop == Stop::Evicted || self.is_reading_head);
        if is_between_requests && is_over { Poll::Ready(Ok(())) } else { Poll::Pending }
    }

    /// Returns whether the connection is between requests.
    fn check(&mut self, cx: &mut Context<'_>) -> io::Result<bool> {
        let counts = {
            let counts = &mut *self.activity.counts.lock();
            let Counts { visits, replying, waiting, .. } = *counts;
            mem::replace(counts, Counts { visits, replying, waiting, ..Counts::default() })
        };
        if counts.has_ended_replies {
            self.reply_pace.reset();
        }
        if counts.replying > 0 {
            self.reply_pace.progress(counts.written);
            self.reply_pace.wait(cx)?;
        }
        if let Some(pace) = &mut self.head_pace {
            if counts.has_ended_visits || counts.visits > 0 {
                pace.reset();
                (self.is_reading_head, self.rest) = (false, None);
            }
            self.is_reading_head |= counts.visits == 0 && counts.read > 0;
            self.is_grown |= counts.has_filled_buffer;
            if self.is_reading_head {
                self.rest = None;
                pace.progress(counts.read);
                pace.wait(cx)?;
            } else if self.is_grown && counts.visits == 0 {
                self.rest.get_or_insert_with(|| Box::pin(sleep(REST)));
            }
        }
        Ok(counts.visits == 0)
    }
}
