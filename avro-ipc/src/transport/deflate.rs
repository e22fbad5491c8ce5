use std::io::{self, Write as _};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use flate2::write::ZlibEncoder;
use flate2::{Compression, Decompress, FlushDecompress, Status};
use tokio::io::{AsyncBufRead, AsyncRead, AsyncWrite, BufReader, ReadBuf};

use super::BoxStream;
use crate::wire::buffers::CHUNK;

/// One zlib stream a direction for the whole connection, sync-flushed, as Flume's `compression-type=deflate` has it.
///
/// It inflates no more than each read asks for, so limits on messages apply to their inflated size.
pub(crate) struct Deflate {
    stream: BufReader<BoxStream>,
    inflater: Decompress,
    /// Whether the last read was filled, so that the inflater may hold more output with no further input.
    may_hold_output: bool,
    /// Its vector holds the compressed bytes that wait to be written.
    deflater: ZlibEncoder<Vec<u8>>,
    needs_sync: bool,
}

impl Deflate {
    pub(crate) fn wrap(stream: BoxStream) -> BoxStream {
        Box::new(Self {
            stream: BufReader::new(stream),
            inflater: Decompress::new(true),
            may_hold_output: false,
            deflater: ZlibEncoder::new(Vec::new(), Compression::default()),
            needs_sync: false,
        })
    }

    fn poll_drain(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let compressed = self.deflater.get_mut();
        while !compressed.is_empty() {
            match ready!(Pin::new(&mut self.stream).poll_write(cx, compressed))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                written => drop(compressed.drain(..written)),
            }
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncRead for Deflate {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let Self { stream, inflater, may_hold_output, .. } = self.get_mut();
        let output = buffer.initialize_unfilled_to(buffer.remaining().min(CHUNK));
        loop {
            let input = if *may_hold_output { &[] } else { ready!(Pin::new(&mut *stream).poll_fill_buf(cx))? };
            if output.is_empty() || (input.is_empty() && !*may_hold_output) {
                return Poll::Ready(Ok(()));
            }
            let before = (inflater.total_in(), inflater.total_out());
            let status = inflater.decompress(input, output, FlushDecompress::Sync)?;
            let produced = (inflater.total_out() - before.1) as usize;
            Pin::new(&mut *stream).consume((inflater.total_in() - before.0) as usize);
            *may_hold_output = produced == output.len();
            if produced > 0 || status == Status::StreamEnd {
                buffer.advance(produced);
                return Poll::Ready(Ok(()));
            }
        }
    }
}

impl AsyncWrite for Deflate {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, data: &[u8]) -> Poll<io::Result<usize>> {
        ready!(self.poll_drain(cx))?;
        self.needs_sync = true;
        Poll::Ready(self.deflater.write(&data[..data.len().min(CHUNK)]))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        if std::mem::take(&mut self.needs_sync) {
            self.deflater.flush()?;
        }
        ready!(self.poll_drain(cx))?;
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.as_mut().poll_flush(cx))?;
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
