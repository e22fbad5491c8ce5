use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use crate::transport::BoxStream;
use crate::transport::replay::Replay;

/// A stream that a clone can watch for its end while hyper owns it.
///
/// hyper either takes a closed sending side for a caller that has gone, or does not read at all while a handler runs.
#[derive(Clone)]
pub(super) struct Lookahead(Arc<Mutex<Replay>>);

impl Lookahead {
    pub(super) fn new(stream: BoxStream) -> Self {
        Self(Arc::new(Mutex::new(Replay { seen: Bytes::new(), stream })))
    }

    /// Has these bytes read again, before any others.
    pub(super) fn put_back(&self, unused: &[u8]) {
        let seen = &mut self.0.lock().seen;
        *seen = [unused, seen].concat().into();
    }

    /// Waits until the stream ends or fails with nothing left to read. It takes nothing from the stream's reader.
    pub(super) fn poll_end(&self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let Replay { seen, stream } = &mut *self.0.lock();
        if seen.is_empty() {
            let mut byte = [0];
            let mut next = ReadBuf::new(&mut byte);
            ready!(Pin::new(stream).poll_read(cx, &mut next))?;
            if next.filled().is_empty() {
                return Poll::Ready(Ok(()));
            }
            *seen = Bytes::copy_from_slice(next.filled());
            cx.waker().wake_by_ref();
        }
        Poll::Pending
    }
}

impl AsyncRead for Lookahead {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.0.lock()).poll_read(cx, buffer)
    }
}

impl AsyncWrite for Lookahead {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, data: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut *self.0.lock()).poll_write(cx, data)
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        data: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut *self.0.lock()).poll_write_vectored(cx, data)
    }

    fn is_write_vectored(&self) -> bool {
        self.0.lock().is_write_vectored()
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.0.lock()).poll_flush(cx)
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.0.lock()).poll_shutdown(cx)
    }
}
