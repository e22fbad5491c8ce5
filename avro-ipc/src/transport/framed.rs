use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::BufMut;
use tokio::io::{AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::time::timeout;
use tokio_util::io::poll_read_buf;

use super::pace::Pace;
use super::{BoxStream, Stream};
use crate::Dialect;
use crate::settings::Settings;
use crate::wire::buffers;
use crate::wire::call::Destination;
use crate::wire::deframer::{Deframer, Frame, FramingError};
use crate::wire::outbox::Outbox;

/// A stream that carries messages in both directions: what the client's and the server's drivers have in common.
pub(crate) struct Framed {
    stream: BoxStream,
    pub(crate) dialect: Dialect,
    pub(crate) deframer: Deframer,
    pub(crate) outbox: Outbox,
    /// Bytes that have been read. The deframer has seen those before `consumed`.
    input: Vec<u8>,
    consumed: usize,
    read_pace: Pace,
    needs_flush: bool,
}

impl Framed {
    pub(crate) fn new(stream: BoxStream, dialect: Dialect, settings: &Settings) -> Self {
        Self {
            stream,
            dialect,
            deframer: Deframer::new(dialect, settings.max_message_size),
            outbox: Outbox::default(),
            input: Vec::new(),
            consumed: 0,
            read_pace: Pace::new(settings.min_rate),
            needs_flush: false,
        }
    }

    #[inline]
    pub(crate) fn destination(&mut self, id: u32) -> Destination<'_> {
        Destination { outbox: &mut self.outbox, dialect: self.dialect, id }
    }

    /// Whether bytes have been read that [`next_frame`](Self::next_frame) has not seen.
    #[inline]
    pub(crate) fn has_input(&self) -> bool {
        self.consumed < self.input.len()
    }

    /// Whether anything still waits to be written.
    #[inline]
    pub(crate) fn has_output(&self) -> bool {
        !self.outbox.is_empty() || self.needs_flush
    }

    pub(crate) fn memory_size(&self) -> usize {
        self.input.capacity() + self.deframer.memory_size() + self.outbox.len()
    }

    /// The next whole message among the bytes already read.
    #[inline]
    pub(crate) fn next_frame(&mut self) -> Result<Option<Frame>, FramingError> {
        let mut rest = &self.input[self.consumed..];
        let frame = self.deframer.next(&mut rest)?;
        self.consumed = self.input.len() - rest.len();
        if !self.has_input() {
            self.discard_input();
        }
        if frame.is_some() {
            self.read_pace.reset();
        }
        Ok(frame)
    }

    pub(crate) fn discard_input(&mut self) {
        self.consumed = 0;
        buffers::return_chunk(&mut self.input);
    }

    /// Reads once, when there is no [input](Self::has_input). Returns how many bytes came: 0 at the stream's end.
    pub(crate) fn poll_read(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<usize>> {
        let stream = &mut self.stream;
        let mut read = |buffer: &mut Vec<u8>, most| poll_read_buf(Pin::new(&mut *stream), cx, &mut buffer.limit(most));
        let outcome = self.deframer.read_in_place(&mut read).unwrap_or_else(|| {
            buffers::borrow_chunk(&mut self.input);
            read(&mut self.input, buffers::CHUNK)
        });
        if !self.has_input() {
            self.discard_input();
        }
        match outcome {
            Poll::Ready(Ok(count)) => self.read_pace.progress(count),
            Poll::Pending if self.deframer.is_partial() => self.read_pace.wait(cx)?,
            _ => {}
        }
        outcome
    }

    /// Notes that this side has chosen not to read, which is no fault of the peer's.
    pub(crate) fn pause_reading(&mut self) {
        self.read_pace.progress(0);
    }

    /// Hands the whole outbox to the operating system. `progress` learns the size of each write.
    pub(crate) fn poll_flush(&mut self, cx: &mut Context<'_>, mut progress: impl FnMut(usize)) -> Poll<io::Result<()>> {
        while !self.outbox.is_empty() {
            let mut slices = [IoSlice::new(&[]); 32];
            let stream = Pin::new(&mut self.stream);
            let written = ready!(match self.outbox.slices(&mut slices) {
                1 => stream.poll_write(cx, &slices[0]),
                used => stream.poll_write_vectored(cx, &slices[..used]),
            })?;
            if written == 0 {
                return Poll::Ready(Err(io::ErrorKind::WriteZero.into()));
            }
            self.outbox.advance(written);
            self.needs_flush = true;
            progress(written);
        }
        if self.needs_flush {
            ready!(Pin::new(&mut self.stream).poll_flush(cx))?;
            self.needs_flush = false;
        }
        Poll::Ready(Ok(()))
    }

    /// Gives up on a peer that takes nothing more.
    pub(crate) fn discard_output(&mut self) {
        self.outbox.clear();
        self.needs_flush = false;
    }

    /// The bytes that [`next_frame`](Self::next_frame) will see next.
    pub(crate) fn input(&self) -> &[u8] {
        &self.input[self.consumed..]
    }

    /// See [`close`].
    pub(crate) async fn close(&mut self) {
        close(&mut self.stream).await;
    }
}

/// Closes a stream without losing what was written to it.
///
/// A socket that is closed with input unread is reset, and a reset destroys the bytes still on their way. So this
/// reads until the peer has closed too, or has fallen silent, or has had its time.
pub(crate) async fn close(stream: &mut (impl Stream + ?Sized)) {
    const SILENCE: Duration = Duration::from_millis(500);
    const AT_MOST: Duration = Duration::from_secs(5);
    let closing = async {
        stream.shutdown().await?;
        let mut discarded = vec![0; 8 << 10];
        while timeout(SILENCE, stream.read(&mut discarded)).await?? > 0 {}
        io::Result::Ok(())
    };
    _ = timeout(AT_MOST, closing).await;
}
