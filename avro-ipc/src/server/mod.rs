//! The serving side: a listener, a driver for each connection, the responder, then any tower layers and the handler.

mod budget;
mod cache;
mod driver;
mod execute;
pub(crate) mod http;
mod http_connection;
mod intake;
pub(crate) mod listener;
pub(crate) mod listening;
mod lookahead;
mod opening;
mod presence;
mod responder;
mod scheduler;

use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use tokio::net::{TcpListener, ToSocketAddrs};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower::util::BoxCloneSyncService;
use tower::{Layer, ServiceExt};

use self::budget::Budget;
use self::responder::Responder;
use self::scheduler::Habits;
use crate::sasl::{ErasedServer, ServerMechanism};
use crate::settings::{Settings, setters};
use crate::{BoxError, CallService, Dialect, HttpService, Listener, Listening, Peer, Protocol, Request, Response};

/// A service that knows which protocol it serves, as generated servers do.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not say which protocol it serves",
    note = "put a handler in its generated server, as in `Server::new(FooServer::new(handler))`",
    note = "add layers with `Server::layer`, or pass a finished stack to `Server::with_protocol`"
)]
pub trait HasProtocol {
    /// The protocol.
    fn protocol(&self) -> &Protocol;
}

/// Serves one protocol. Every limit is on by default.
///
/// Handshakes and pings do not pass through [layers](Self::layer), and they reveal the protocol's text. To keep that
/// from strangers, require a [login](Self::login) or a client certificate, or put HTTP middleware in front.
#[derive(Clone)]
pub struct Server<S> {
    protocol: Protocol,
    service: S,
    options: Options,
}

#[derive(Clone)]
struct Options {
    settings: Settings,
    dialects: Vec<Dialect>,
    allows_deflate: bool,
    #[cfg(feature = "tls")]
    tls: Option<crate::tls::ServerTls>,
    logins: Vec<Arc<dyn ErasedServer>>,
    max_calls: usize,
    max_buffered_bytes: usize,
    max_connections: usize,
    protocol_cache_size: usize,
    handler_timeout: Duration,
    shutdown_timeout: Duration,
}

impl<S: HasProtocol> Server<S> {
    /// A server for a generated service or a [`DynamicService`](crate::DynamicService).
    pub fn new(service: S) -> Self {
        Self::with_protocol(&service.protocol().clone(), service)
    }
}

impl<S> Server<S> {
    /// A server for any tower service that answers `protocol`'s requests.
    pub fn with_protocol(protocol: &Protocol, service: S) -> Self {
        let options = Options {
            settings: Settings::default(),
            dialects: vec![Dialect::Http, Dialect::Netty],
            allows_deflate: false,
            #[cfg(feature = "tls")]
            tls: None,
            logins: Vec::new(),
            max_calls: 65_536,
            max_buffered_bytes: 1 << 30,
            max_connections: 16_384,
            protocol_cache_size: 64 << 20,
            handler_timeout: Duration::from_secs(5 * 60),
            shutdown_timeout: Duration::from_secs(30),
        };
        Self { protocol: protocol.clone(), service, options }
    }

    /// Wraps the service in a tower layer, for calls in every dialect. The layer added last sees a call first.
    pub fn layer<L: Layer<S>>(self, layer: L) -> Server<L::Service> {
        Server { protocol: self.protocol, service: layer.layer(self.service), options: self.options }
    }

    /// The dialects to speak, which a connection's first bytes tell apart. Default: HTTP and Netty.
    #[must_use]
    pub fn dialects(mut self, dialects: &[Dialect]) -> Self {
        self.options.dialects = dialects.to_vec();
        self
    }

    /// Also takes connections compressed as Flume's `compression-type=deflate` does it, inside or outside any TLS.
    #[must_use]
    pub fn deflate(mut self) -> Self {
        self.options.allows_deflate = true;
        self
    }

    /// Requires TLS of every connection, in every dialect.
    #[cfg(feature = "tls")]
    #[must_use]
    pub fn tls(mut self, tls: crate::tls::ServerTls) -> Self {
        self.options.tls = Some(tls);
        self
    }

    /// Requires a login with this mechanism, or with another that was added.
    ///
    /// Only [`Dialect::Sasl`] has logins, so this switches it on, and every other dialect is refused.
    #[must_use]
    pub fn login(mut self, mechanism: impl ServerMechanism) -> Self {
        self.options.logins.push(Arc::new(mechanism));
        self
    }

    setters!(options.settings);

    /// How many calls may run at once, over all connections. At the limit, the server stops reading. Default: 65,536.
    #[must_use]
    pub fn max_calls(mut self, calls: usize) -> Self {
        self.options.max_calls = calls.clamp(1, Semaphore::MAX_PERMITS);
        self
    }

    /// How many bytes of requests, unwritten replies and clients' protocols to hold. Default: 1 GiB.
    ///
    /// At the limit the server stops reading, except that one partial message at a time may finish. The last quarter
    /// is kept for connections that hold little, so that large messages cannot starve small ones.
    #[must_use]
    pub fn max_buffered_bytes(mut self, bytes: usize) -> Self {
        self.options.max_buffered_bytes = bytes.max(1);
        self
    }

    /// How many connections to keep. A further one closes the longest idle, or waits for one. Default: 16,384.
    #[must_use]
    pub fn max_connections(mut self, connections: usize) -> Self {
        self.options.max_connections = connections.max(1);
        self
    }

    /// How many bytes of clients' protocols and their compiled plans to remember by hash. Default: 64 MiB.
    #[must_use]
    pub fn protocol_cache_size(mut self, bytes: usize) -> Self {
        self.options.protocol_cache_size = bytes;
        self
    }

    /// How long a two-way handler may run if its caller sent no deadline. Default: 5 min.
    #[must_use]
    pub fn handler_timeout(mut self, timeout: Duration) -> Self {
        self.options.handler_timeout = timeout;
        self
    }

    /// How long a shutdown waits for the calls already read. Default: 30 s.
    #[must_use]
    pub fn shutdown_timeout(mut self, timeout: Duration) -> Self {
        self.options.shutdown_timeout = timeout;
        self
    }
}

impl<S: CallService> Server<S> {
    /// Listens on a TCP address. Port 0 picks a free port.
    ///
    /// # Errors
    /// If the address cannot be resolved or bound.
    pub async fn bind(self, address: impl ToSocketAddrs) -> io::Result<Listening<TcpListener>> {
        let listener = TcpListener::bind(address).await?;
        // The usual queue of 128 overflows when a fleet reconnects at once, which costs each client a second or more.
        socket2::SockRef::from(&listener).listen(4096)?;
        Ok(self.listen(listener))
    }

    /// Takes connections from a listener of your own, such as a `tokio::net::UnixListener`.
    pub fn listen<L: Listener>(self, listener: L) -> Listening<L> {
        Listening::new(self.into_shared(), listener)
    }

    /// A tower service for HTTP requests, to mount in axum or hyper, which then see to connections and shutdown.
    ///
    /// It cannot see their TLS and has no logins, so it refuses every request if this server requires either.
    pub fn into_http(self) -> HttpService {
        HttpService { shared: self.into_shared() }
    }

    fn into_shared(self) -> Arc<Shared> {
        let Self { protocol, service, options } = self;
        let budget = Arc::new(Budget::new(options.max_buffered_bytes));
        Arc::new(Shared {
            service: BoxCloneSyncService::new(service.map_err(Into::into)),
            responder: Responder::new(&protocol, &options, budget.clone()),
            habits: Habits::new(&protocol),
            call_slots: Arc::new(Semaphore::new(options.max_calls)),
            detached: TaskTracker::new(),
            stopped: CancellationToken::new(),
            budget,
            options,
        })
    }
}

impl<S> fmt::Debug for Server<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("protocol", self.protocol.name())
            .field("dialects", &self.options.dialects)
            .finish_non_exhaustive()
    }
}

impl Options {
    /// Why `peer` may not call, if it lacks what the server requires. Every way in asks this.
    fn refusal(&self, peer: Option<&Peer>) -> Option<&'static str> {
        if self.requires_tls() && !peer.is_some_and(Peer::is_encrypted) {
            return Some(TLS_REQUIRED);
        }
        let lacks_login = !self.logins.is_empty() && peer.and_then(Peer::user).is_none();
        lacks_login.then_some("this server requires a login: use avro://")
    }

    fn requires_tls(&self) -> bool {
        #[cfg(feature = "tls")]
        return self.tls.as_ref().is_some_and(|tls| tls.is_required);
        #[cfg(not(feature = "tls"))]
        false
    }
}

const TLS_REQUIRED: &str = "this server requires TLS: use tls:// or https://, or give the endpoint TLS settings";

type BoxService = BoxCloneSyncService<Request, Response, BoxError>;

/// What all of a running server's connections use.
struct Shared {
    service: BoxService,
    responder: Responder,
    options: Options,
    budget: Arc<Budget>,
    call_slots: Arc<Semaphore>,
    habits: Habits,
    /// One-way messages that came over HTTP, which outlive their connection but not `stopped`.
    detached: TaskTracker,
    stopped: CancellationToken,
}
