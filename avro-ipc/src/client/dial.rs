//! From an endpoint to a connection on which calls can be made.

use std::future::poll_fn;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use avro_core::binary::Writer;
use tokio::net::TcpStream;
use tokio::time::{Instant, timeout};

use super::connection::Connection;
use super::endpoint::{Compression, Target};
use super::handshake::{Handshake, Refusal, ServerVersions, Step};
use super::http::{Pool, RequestHead};
use super::outgoing::{Head, Outgoing};
use crate::call::after;
use crate::transport::deflate::Deflate;
use crate::transport::framed::Framed;
use crate::transport::{self, BoxStream};
use crate::{BoxError, CallError, Cause, ConnectError, Dialect, Endpoint, Protocol, SystemError, sasl};

/// What stays the same from one of a channel's connections to the next.
pub(super) struct Dialer {
    pub(super) endpoint: Endpoint,
    pub(super) protocol: Protocol,
    pub(super) versions: ServerVersions,
    pub(super) http_head: RequestHead,
    pub(super) http_pool: Pool,
}

/// A server that has shaken hands.
#[derive(Clone)]
pub(super) enum Link {
    Stream(Arc<Connection>),
    Http,
}

/// Advice for a failure at the stage that connecting has reached.
pub(super) type Hint = Option<&'static str>;

impl Dialer {
    pub(super) fn new(endpoint: Endpoint, protocol: &Protocol) -> Self {
        Self {
            http_head: RequestHead::new(&endpoint),
            endpoint,
            protocol: protocol.clone(),
            versions: ServerVersions::new(protocol),
            http_pool: Pool::default(),
        }
    }

    /// Resolves the name, connects and shakes hands, all afresh.
    pub(super) async fn connect(&self) -> Result<Link, ConnectError> {
        let mut hint = None;
        let limit = self.endpoint.settings.connect_timeout;
        let outcome = timeout(limit, Box::pin(self.open_and_greet(&mut hint))).await;
        let cause = match outcome {
            Ok(Ok(link)) => return Ok(link),
            Ok(Err(error)) => match CallError::from_stack(error, CallError::NotSent) {
                CallError::System(error) => Cause::new(error),
                CallError::NotSent(cause) | CallError::OutcomeUnknown(cause) | CallError::UnreadableReply(cause) => {
                    cause
                }
            },
            Err(_) => Cause::timeout(format!("no handshake within connect_timeout ({limit:?})")),
        };
        let hint = hint.filter(|_| !is_explained(&cause));
        Err(ConnectError::new(&self.endpoint.shown_url, cause, hint))
    }

    async fn open_and_greet(&self, hint: &mut Hint) -> Result<Link, BoxError> {
        let Endpoint { dialect, settings, .. } = &self.endpoint;
        // The caller's timeout ends it, with an error that names the setting.
        let ping = Outgoing::ping(after(Instant::now(), Duration::MAX));
        if *dialect == Dialect::Http {
            self.http_pool.clear();
            if self.endpoint.http_stack.is_none() {
                self.http_pool.add(self.open(hint).await?).await?;
            }
            self.post(&ping).await.map_err(|failure| failure.error)?;
            return Ok(Link::Http);
        }
        let mut stream = self.open(hint).await?;
        if *dialect == Dialect::Sasl {
            sasl::log_in(&mut stream, self.endpoint.login.as_deref()).await?;
        }
        let mut framed = Framed::new(stream, *dialect, settings);
        let mut handshake = Handshake::new(&self.versions, *dialect);
        loop {
            let (request, scratch) = (handshake.request(), &mut Writer::new());
            let head = Head { handshake: &request, protocol: &self.protocol, now: Instant::now(), scratch };
            ping.push(framed.destination(1), head, settings)?;
            let reply = exchange(&mut framed, hint).await?;
            let step = handshake.handle(reply, settings);
            if !matches!(step, Err(CallError::UnreadableReply(_))) {
                *hint = None;
            }
            if let Step::Done(server, reply) = step? {
                ping.expectation.read(reply, &server.pairing, settings)?;
                return Ok(Link::Stream(Connection::start(framed, server, settings)));
            }
        }
    }

    /// Opens a byte stream, with any TLS and deflate.
    pub(super) async fn open(&self, hint: &mut Hint) -> io::Result<BoxStream> {
        let endpoint = &self.endpoint;
        let mut stream: BoxStream = match &endpoint.target {
            Target::Tcp { port } => {
                let socket = TcpStream::connect((endpoint.host(), *port)).await?;
                transport::tune(&socket, endpoint.settings.keepalive)?;
                Box::new(socket)
            }
            #[cfg(unix)]
            Target::Unix(path) => Box::new(tokio::net::UnixStream::connect(path).await?),
            #[cfg(not(unix))]
            Target::Unix(path) => return Err(io::Error::other(format!("this system cannot open {}", path.display()))),
            Target::Custom(connect) => connect().await?,
        };
        if endpoint.compression == Compression::OutsideTls {
            stream = Deflate::wrap(stream);
        }
        #[cfg(feature = "tls")]
        if endpoint.uses_tls {
            *hint = Some("if the server does not use TLS, try tcp:// or http://");
            let secured = crate::tls::connect(endpoint.tls.as_ref(), endpoint.host(), endpoint.dialect, stream).await;
            stream = secured.inspect_err(|error| *hint = hint.filter(|_| crate::tls::may_mean_no_tls(error)))?;
        }
        *hint = Some(other_schemes(endpoint.dialect));
        Ok(if endpoint.compression == Compression::InsideTls { Deflate::wrap(stream) } else { stream })
    }
}

/// Writes the outbox and waits for a message, before a driver takes over.
async fn exchange(framed: &mut Framed, hint: &mut Hint) -> Result<bytes::Bytes, BoxError> {
    poll_fn(|cx| framed.poll_flush(cx, drop)).await?;
    loop {
        match framed.next_frame()? {
            Some(frame) if frame.message.is_empty() && framed.dialect == Dialect::Yaq => {
                tokio::task::consume_budget().await;
                continue;
            }
            Some(frame) => return Ok(frame.message),
            None => {}
        }
        let is_first_read = !framed.deframer.is_partial();
        if poll_fn(|cx| framed.poll_read(cx)).await? == 0 {
            return Err("the server closed the connection".into());
        }
        let (cause, advice) = match framed.input() {
            [b'H', b'T', b'T', b'P', ..] | [b'<', b'!', ..] if is_first_read => ("HTTP", "try http://"),
            [0x15, 0x03, ..] if is_first_read => ("TLS", "try tls:// or https://"),
            _ => continue,
        };
        *hint = Some(advice);
        return Err(format!("the server speaks {cause}").into());
    }
}

/// Whether the server gave its reasons in this dialect, so that the scheme needs no advice.
fn is_explained(cause: &Cause) -> bool {
    #[cfg(feature = "tls")]
    if crate::tls::is_alert(cause) {
        return true;
    }
    cause.http_status().is_some()
        || cause.downcast_ref::<Refusal>().is_some()
        || cause.downcast_ref::<SystemError>().is_some()
        || cause.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
}

/// A server in another dialect usually stays silent or hangs up, so these are guesses, the likeliest first.
fn other_schemes(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Http => {
            "if the server speaks another dialect, try tcp:// (Netty, Flume, avsc), https://, avro:// or yaq://"
        }
        Dialect::Netty => {
            "if the server speaks another dialect, try http://, tls://, avro://, socket:// or yaq://, or check deflate"
        }
        Dialect::Sasl => "if the server speaks another dialect, try tcp:// (Netty, Flume, avsc), http:// or socket://",
        Dialect::Socket => {
            "if the server speaks another dialect, try tcp:// (Netty, Flume, avsc), avro://, http:// or yaq://"
        }
        Dialect::Yaq => "if the server speaks another dialect, try tcp:// (Netty, Flume, avsc), http:// or socket://",
    }
}
