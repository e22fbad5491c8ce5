//! A connection's first moments: which dialect it speaks, under which layers, and whether it may come in.

use std::future::poll_fn;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use avro_core::Encode;
use bytes::{BufMut, Bytes};
use futures_util::future::{Either, select};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::timeout;

use super::presence::Presence;
use super::{Options, Shared, TLS_REQUIRED, driver, http_connection};
use crate::transport::deflate::Deflate;
use crate::transport::replay::Replay;
use crate::transport::{BoxStream, framed};
use crate::wire::call::Destination;
use crate::wire::dialect::Opening;
use crate::wire::handshake::HandshakeResponse;
use crate::wire::outbox::Outbox;
use crate::{BoxError, Cause, Dialect, Peer, SystemError, sasl};

/// A connection that has been let in.
struct Opened {
    stream: BoxStream,
    dialect: Dialect,
    /// Its first bytes, which the stream will yield again.
    start: Bytes,
}

/// Runs one connection to its end.
pub(super) async fn serve(
    shared: Arc<Shared>,
    stream: BoxStream,
    address: Option<SocketAddr>,
    presence: Arc<Presence>,
) {
    let mut peer = Peer { address, ..Peer::default() };
    // The boxes keep what a connection needs only at first, or only in another dialect, out of its lasting memory.
    let opened = Box::pin(open_in_time(&shared.options, stream, &mut peer, &presence)).await;
    let outcome = match opened {
        Ok(Opened { stream, dialect: Dialect::Http, start }) => {
            Box::pin(http_connection::serve(shared, stream, start.starts_with(b"PRI "), Arc::new(peer), presence)).await
        }
        Ok(Opened { stream, dialect, .. }) => {
            Box::pin(driver::serve(shared, stream, dialect, Arc::new(peer), presence)).await
        }
        Err(error) => Err(error),
    };
    if let Err(error) = outcome {
        tracing::debug!(peer = ?address, cause = %Cause::new(error), "a connection ended");
    }
}

async fn open_in_time(
    options: &Options,
    stream: BoxStream,
    peer: &mut Peer,
    presence: &Presence,
) -> Result<Opened, BoxError> {
    let limit = options.settings.connect_timeout;
    let stopped = poll_fn(|cx| presence.check(cx).map_or(Poll::Pending, Poll::Ready));
    match select(pin!(timeout(limit, open(options, stream, peer))), stopped).await {
        Either::Left((Ok(opened), _)) => opened,
        Either::Left((Err(_), _)) => Err(format!("it did not open within connect_timeout ({limit:?})").into()),
        Either::Right(_) => Err("it was closed before it had opened".into()),
    }
}

async fn open(options: &Options, mut stream: BoxStream, peer: &mut Peer) -> Result<Opened, BoxError> {
    let mut may_inflate = options.allows_deflate;
    loop {
        let (opening, start) = detect(&mut stream, &options.dialects).await?;
        stream = Box::new(Replay { seen: start.clone(), stream });
        stream = match opening {
            Opening::Dialect(dialect) => return admit(options, Opened { stream, dialect, start }, peer).await,
            Opening::Zlib if std::mem::take(&mut may_inflate) => Deflate::wrap(stream),
            Opening::Zlib => return Err("it uses deflate, which is not switched on".into()),
            Opening::Tls => secure(options, stream, peer).await?,
            Opening::Unknown => return Err("it speaks no dialect of Avro RPC".into()),
        };
    }
}

async fn detect(stream: &mut BoxStream, spoken: &[Dialect]) -> Result<(Opening, Bytes), BoxError> {
    let mut start = Vec::with_capacity(Opening::LONGEST);
    loop {
        if let Some(opening) = Opening::detect(&start, spoken) {
            return Ok((opening, start.into()));
        }
        let most = Opening::LONGEST - start.len();
        if stream.read_buf(&mut (&mut start).limit(most)).await? == 0 {
            return Err("it closed before it had opened".into());
        }
    }
}

#[cfg_attr(not(feature = "tls"), expect(unused_variables))]
async fn secure(options: &Options, stream: BoxStream, peer: &mut Peer) -> Result<BoxStream, BoxError> {
    #[cfg(feature = "tls")]
    if let Some(tls) = options.tls.as_ref().filter(|_| !peer.is_encrypted) {
        return Ok(tls.accept(stream, peer).await?);
    }
    Err("it uses TLS, which is not switched on".into())
}

async fn admit(options: &Options, mut opened: Opened, peer: &mut Peer) -> Result<Opened, BoxError> {
    let dialect = opened.dialect;
    let needs_login = !options.logins.is_empty();
    let refusal = if options.requires_tls() && !peer.is_encrypted {
        Some(TLS_REQUIRED.to_owned())
    } else if !needs_login && !options.dialects.contains(&dialect) {
        let schemes: Vec<&str> = options.dialects.iter().map(|dialect| dialect.scheme()).collect();
        Some(format!("this server does not speak {}: use {}", dialect.scheme(), schemes.join(" or ")))
    } else {
        if dialect == Dialect::Sasl {
            match sasl::admit(&mut opened.stream, &options.logins).await {
                Ok(user) => peer.user = user,
                Err(error) => {
                    framed::close(&mut opened.stream).await;
                    return Err(error);
                }
            }
        }
        options.refusal(Some(peer)).map(str::to_owned)
    };
    let Some(reason) = refusal else { return Ok(opened) };
    _ = refuse(&mut opened, &reason).await;
    framed::close(&mut opened.stream).await;
    Err(reason.into())
}

/// Says why in the client's own dialect, without reading its request or showing the protocol.
async fn refuse(Opened { stream, dialect, start }: &mut Opened, reason: &str) -> std::io::Result<()> {
    let bytes = match dialect {
        Dialect::Sasl => return sasl::refuse(stream, reason).await,
        Dialect::Http => {
            let head = "HTTP/1.1 403 Forbidden\r\ncontent-type: text/plain\r\nconnection: close\r\ncontent-length";
            format!("{head}: {}\r\n\r\n{reason}\n", reason.len() + 1).into_bytes()
        }
        _ => {
            let id = start.first_chunk().map_or(0, |id| u32::from_be_bytes(*id));
            let mut outbox = Outbox::default();
            let mut to = Destination { outbox: &mut outbox, dialect: *dialect, id };
            to.push_error(&HandshakeResponse::BOTH.encode(), &SystemError::new(reason.to_owned()));
            Vec::from(outbox.into_chunks()).concat()
        }
    };
    stream.write_all(&bytes).await
}
