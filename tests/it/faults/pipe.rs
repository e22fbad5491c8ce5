//! A connection in memory that can fail at any byte.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker, ready};

use tokio::io::{AsyncRead, AsyncWrite, DuplexStream, ReadBuf};
use tokio::time::{Instant, Sleep, sleep_until};

/// How many bytes each direction holds unread, as a socket's buffers would.
pub(super) const CAPACITY: usize = 64 << 10;

#[derive(Clone, Copy, Debug)]
pub(super) enum Fault {
    /// Reads and writes fail.
    Reset,
    /// Both sides see the stream end.
    Closed,
    /// Nothing arrives until then.
    Stalled(Instant),
}

/// What lies between two pipes.
#[derive(Clone, Default)]
pub(super) struct Line(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// A fault, and how many more bytes arrive, in either direction, before it.
    fuse: Option<(usize, Fault)>,
    longest_read: Option<usize>,
    /// For each end: its reader's and its writer's.
    wakers: [[Option<Waker>; 2]; 2],
    written: [usize; 2],
    dropped_ends: usize,
}

impl Line {
    /// The client's end and the server's.
    pub(super) fn ends(&self) -> (Pipe, Pipe) {
        let (client, server) = tokio::io::duplex(CAPACITY);
        let pipe = |stream, end| Pipe { stream, end, line: self.clone(), stall: None };
        (pipe(client, 0), pipe(server, 1))
    }

    pub(super) fn fail_after(&self, bytes: usize, fault: Fault) {
        let mut state = self.0.lock().unwrap();
        // A stream that has lost bytes never comes back.
        if !matches!(state.fuse, Some((0, Fault::Reset | Fault::Closed))) {
            state.fuse = Some((bytes, fault));
            state.wake();
        }
    }

    pub(super) fn throttle(&self, bytes_per_second: usize) {
        let line = self.clone();
        tokio::spawn(async move {
            while line.is_held() {
                line.fail_after(bytes_per_second, Fault::Stalled(Instant::now() + super::HOUR));
                tokio::time::sleep(super::seconds(1)).await;
            }
        });
    }

    pub(super) fn cut_reads_to(&self, bytes: usize) {
        self.0.lock().unwrap().longest_read = Some(bytes);
    }

    pub(super) fn written_by_client(&self) -> usize {
        self.0.lock().unwrap().written[0]
    }

    /// Whether either end still exists.
    pub(super) fn is_held(&self) -> bool {
        self.0.lock().unwrap().dropped_ends < 2
    }

    /// Whether both ends still exist.
    pub(super) fn is_open(&self) -> bool {
        self.0.lock().unwrap().dropped_ends == 0
    }
}

impl State {
    fn wake(&mut self) {
        self.wakers.as_flattened_mut().iter_mut().filter_map(Option::take).for_each(Waker::wake);
    }
}

pub(super) struct Pipe {
    stream: DuplexStream,
    end: usize,
    line: Line,
    stall: Option<Pin<Box<Sleep>>>,
}

impl AsyncRead for Pipe {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let Self { stream, end, line, stall } = self.get_mut();
        let mut state = line.0.lock().unwrap();
        state.wakers[*end][0] = Some(cx.waker().clone());
        match state.fuse {
            Some((0, Fault::Reset)) => return Poll::Ready(Err(io::ErrorKind::ConnectionReset.into())),
            Some((0, Fault::Closed)) => return Poll::Ready(Ok(())),
            Some((0, Fault::Stalled(until))) => {
                ready!(stall.insert(Box::pin(sleep_until(until))).as_mut().poll(cx));
                state.fuse = None;
            }
            _ => {}
        }
        let limits = [state.longest_read, state.fuse.map(|(bytes, _)| bytes)];
        let most = limits.into_iter().flatten().fold(buffer.remaining().min(CAPACITY), usize::min);
        let before = buffer.filled().len();
        if most == buffer.remaining().min(CAPACITY) {
            ready!(Pin::new(stream).poll_read(cx, buffer))?;
        } else {
            let mut part = ReadBuf::new(buffer.initialize_unfilled_to(most));
            ready!(Pin::new(stream).poll_read(cx, &mut part))?;
            let count = part.filled().len();
            buffer.advance(count);
        }
        if let Some((bytes, _)) = &mut state.fuse {
            *bytes -= buffer.filled().len() - before;
            if *bytes == 0 {
                state.wake();
            }
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Pipe {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, data: &[u8]) -> Poll<io::Result<usize>> {
        let Self { stream, end, line, .. } = self.get_mut();
        let mut state = line.0.lock().unwrap();
        state.wakers[*end][1] = Some(cx.waker().clone());
        if let Some((0, Fault::Reset | Fault::Closed)) = state.fuse {
            return Poll::Ready(Err(io::ErrorKind::BrokenPipe.into()));
        }
        Pin::new(stream).poll_write(cx, data).map_ok(|count| {
            state.written[*end] += count;
            count
        })
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        let mut state = self.line.0.lock().unwrap();
        state.dropped_ends += 1;
        state.wakers[self.end] = [None, None];
    }
}
