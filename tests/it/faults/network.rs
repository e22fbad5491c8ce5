//! One address in memory, with the servers behind it and every connection that was made to it.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use avro_ipc::{BoxError, CallService, Channel, Dialect, Endpoint, HttpBody, Listener, Server};
use avro_tests::v2;
use hyper::client::conn::http2;
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio::time::Instant;

use super::pipe::{Fault, Line, Pipe};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Transport {
    Http1,
    Http2,
    Netty,
    Socket,
    Sasl,
    Yaq,
}

use Transport::*;

pub(super) const ALL: &[Transport] = &[Http1, Http2, Netty, Socket, Sasl, Yaq];
/// One for each kind of framing and of connection.
pub(super) const EACH_KIND: &[Transport] = &[Http1, Http2, Netty, Socket];
/// Those whose connections this library's client opens itself.
pub(super) const DIALLED: &[Transport] = &[Http1, Netty, Socket, Sasl, Yaq];
/// Those on which a slow call holds up no other.
pub(super) const CONCURRENT: &[Transport] = &[Http1, Http2, Netty];
pub(super) const HTTP: &[Transport] = &[Http1, Http2];
pub(super) const STREAMS: &[Transport] = &[Netty, Socket];

#[derive(Clone)]
pub(super) struct Network {
    pub(super) transport: Transport,
    state: Arc<Mutex<State>>,
}

type Prepare = Box<dyn FnMut(&Line) + Send>;

#[derive(Default)]
struct State {
    /// They take connections in turn, as behind a load balancer.
    doors: Vec<mpsc::UnboundedSender<io::Result<Pipe>>>,
    lines: Vec<Line>,
    attempts: Vec<Instant>,
    on_connect: Option<Prepare>,
}

impl Network {
    pub(super) fn new(transport: Transport) -> Self {
        Self { transport, state: Arc::default() }
    }

    pub(super) fn listen(&self) -> Door {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.state.lock().unwrap().doors.push(sender);
        Door(receiver)
    }

    pub(super) fn serve(&self, server: Server<impl CallService>) -> Running {
        let (signal, signalled) = oneshot::channel();
        let dialects = [Dialect::Http, Dialect::Netty, Dialect::Socket, Dialect::Sasl, Dialect::Yaq];
        let serving = server.dialects(&dialects).listen(self.listen()).serve_until(async {
            if signalled.await.is_err() {
                std::future::pending().await
            }
        });
        Running { signal, task: tokio::spawn(serving) }
    }

    pub(super) fn connect(&self) -> io::Result<Pipe> {
        let state = &mut *self.state.lock().unwrap();
        state.attempts.push(Instant::now());
        state.doors.retain(|door| !door.is_closed());
        let turn = state.lines.len().checked_rem(state.doors.len()).ok_or(io::ErrorKind::ConnectionRefused)?;
        let line = Line::default();
        state.on_connect.iter_mut().for_each(|prepare| prepare(&line));
        let (client, server) = line.ends();
        assert!(state.doors[turn].send(Ok(server)).is_ok());
        state.lines.push(line);
        Ok(client)
    }

    /// Has the first server's next `accept` fail.
    pub(super) fn fail_accept(&self, error: io::Error) {
        assert!(self.state.lock().unwrap().doors[0].send(Err(error)).is_ok());
    }

    pub(super) fn on_connect(&self, prepare: impl FnMut(&Line) + Send + 'static) {
        self.state.lock().unwrap().on_connect = Some(Box::new(prepare));
    }

    /// The same address, for clients of another transport.
    pub(super) fn over(&self, transport: Transport) -> Self {
        Self { transport, ..self.clone() }
    }

    pub(super) fn endpoint(&self) -> Endpoint {
        let scheme = match self.transport {
            Http1 | Http2 => "http",
            Netty => "tcp",
            Socket => "socket",
            Sasl => "avro",
            Yaq => "yaq",
        };
        let (endpoint, network) = (Endpoint::new(&format!("{scheme}://memory.test:1/")).unwrap(), self.clone());
        if self.transport != Http2 {
            return endpoint.connector(move || std::future::ready(network.connect()));
        }
        let connection = Arc::new(tokio::sync::Mutex::new(None::<http2::SendRequest<HttpBody>>));
        endpoint.http_stack(tower::service_fn(move |request| {
            let (network, connection) = (network.clone(), connection.clone());
            async move {
                let mut connection = connection.lock().await;
                let mut sender = match connection.take().filter(|sender| !sender.is_closed()) {
                    Some(sender) => sender,
                    None => network.connect_http2().await?,
                };
                *connection = Some(sender.clone());
                drop(connection);
                Ok::<_, BoxError>(sender.send_request(request).await?)
            }
        }))
    }

    pub(super) async fn connect_http2<B>(&self) -> Result<http2::SendRequest<B>, BoxError>
    where
        B: hyper::body::Body<Data: Send, Error: Into<BoxError>> + Send + Unpin + 'static,
    {
        let mut builder = http2::Builder::new(TokioExecutor::new());
        builder.initial_stream_window_size(64 << 10).max_local_error_reset_streams(None);
        let (sender, connection) = builder.handshake(TokioIo::new(self.connect()?)).await?;
        tokio::spawn(connection);
        Ok(sender)
    }

    pub(super) async fn client(&self) -> v2::ShelfClient {
        v2::ShelfClient::connect(self.endpoint()).await.unwrap()
    }

    pub(super) fn lazy_client(&self) -> v2::ShelfClient {
        v2::ShelfClient::new(Channel::lazy(self.endpoint(), v2::ShelfClient::protocol()).unwrap())
    }

    /// Every connection so far, the oldest first.
    pub(super) fn lines(&self) -> Vec<Line> {
        self.state.lock().unwrap().lines.clone()
    }

    /// When each connection was attempted.
    pub(super) fn attempts(&self) -> Vec<Instant> {
        self.state.lock().unwrap().attempts.clone()
    }

    pub(super) fn fail_all(&self, fault: Fault) {
        self.lines().iter().for_each(|line| line.fail_after(0, fault));
    }
}

pub(super) struct Door(mpsc::UnboundedReceiver<io::Result<Pipe>>);

impl Listener for Door {
    type Stream = Pipe;

    async fn accept(&mut self) -> io::Result<(Pipe, Option<SocketAddr>)> {
        match self.0.recv().await {
            Some(accepted) => Ok((accepted?, None)),
            None => std::future::pending().await,
        }
    }
}

/// A server, which goes on if this is dropped.
pub(super) struct Running {
    signal: oneshot::Sender<()>,
    task: JoinHandle<()>,
}

impl Running {
    /// Begins a graceful shutdown, and returns what waits for its end.
    pub(super) fn shut_down(self) -> JoinHandle<()> {
        self.signal.send(()).unwrap();
        self.task
    }

    pub(super) async fn crash(self) {
        self.task.abort();
        assert!(self.task.await.unwrap_err().is_cancelled());
    }
}
