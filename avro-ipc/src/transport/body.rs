//! A message as an HTTP body.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use http::HeaderValue;
use http_body::{Frame, SizeHint};

use super::pace::Pace;
use crate::settings::Settings;
use crate::wire::deframer::{Deframer, FramingError};
use crate::wire::outbox::Outbox;
use crate::{BoxError, Dialect};

pub(crate) const AVRO_BINARY: HeaderValue = HeaderValue::from_static("avro/binary");

/// The body of an HTTP request or response that this crate makes. Its length is known.
#[derive(Clone, Default)]
pub struct HttpBody(pub(crate) VecDeque<Bytes>);

impl HttpBody {
    pub(crate) fn len(&self) -> usize {
        self.0.iter().map(Bytes::len).sum()
    }
}

impl From<Outbox> for HttpBody {
    fn from(outbox: Outbox) -> Self {
        Self(outbox.into_chunks())
    }
}

impl http_body::Body for HttpBody {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        Poll::Ready(self.0.pop_front().map(|chunk| Ok(Frame::data(chunk))))
    }

    fn is_end_stream(&self) -> bool {
        self.0.is_empty()
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.len() as u64)
    }
}

impl fmt::Debug for HttpBody {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HttpBody({} bytes)", self.len())
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum BodyError {
    #[error(transparent)]
    Framing(#[from] FramingError),
    #[error("the body ends before the zero-length buffer that ends a message")]
    Unterminated,
    #[error(transparent)]
    TooSlow(std::io::Error),
    #[error("the body broke off")]
    Broken(#[source] BoxError),
}

/// Reads the message in a body, a piece at a time, so that a server can wait for room in between.
pub(crate) struct BodyReader<B> {
    body: B,
    deframer: Deframer,
    pace: Pace,
    message: Option<Bytes>,
    /// How many more bytes to read and ignore. A peer that saw its reply before its body's end would stop sending.
    trailing_left: usize,
}

impl<B: http_body::Body<Data = Bytes, Error: Into<BoxError>> + Unpin> BodyReader<B> {
    pub(crate) fn new(body: B, settings: &Settings) -> Self {
        let deframer = Deframer::new(Dialect::Http, settings.max_message_size);
        Self { body, deframer, pace: Pace::new(settings.min_rate), message: None, trailing_left: 64 << 10 }
    }

    pub(crate) fn memory_size(&self) -> usize {
        self.deframer.memory_size() + self.message.as_ref().map_or(0, Bytes::len)
    }

    pub(crate) fn missing(&self) -> usize {
        self.deframer.missing()
    }

    /// Reads one piece, and returns the message if that was the last.
    pub(crate) async fn advance(&mut self) -> Result<Option<Bytes>, BodyError> {
        let piece = poll_fn(|cx| {
            let piece = Pin::new(&mut self.body).poll_frame(cx).map_err(|error| BodyError::Broken(error.into()));
            if piece.is_pending() {
                self.pace.wait(cx).map_err(BodyError::TooSlow)?;
            }
            piece
        });
        let piece = piece.await.transpose()?;
        let mut data = piece.as_ref().and_then(Frame::data_ref).map_or(&[][..], Bytes::as_ref);
        self.pace.progress(data.len());
        // Java puts the error for a bad handshake after a leading terminator.
        while self.message.as_ref().is_none_or(Bytes::is_empty) && !data.is_empty() && self.trailing_left > 0 {
            self.trailing_left -= usize::from(self.message.is_some());
            self.message = self.deframer.next(&mut data)?.map(|frame| frame.message);
        }
        self.trailing_left = self.trailing_left.saturating_sub(data.len());
        if piece.is_some() && !self.body.is_end_stream() && self.trailing_left > 0 {
            return Ok(None);
        }
        self.message.take().map(Some).ok_or(BodyError::Unterminated)
    }
}
