use std::io;
use std::net::SocketAddr;

use tokio::net::{TcpListener, TcpStream};

use crate::Stream;

/// A source of connections: a TCP or Unix listener, or a simulator's.
pub trait Listener: Send + 'static {
    /// What carries a connection.
    type Stream: Stream;

    /// Waits for the next connection, and returns it with the peer's IP address if it has one.
    ///
    /// After an error the server pauses briefly and tries again.
    fn accept(&mut self) -> impl Future<Output = io::Result<(Self::Stream, Option<SocketAddr>)>> + Send;
}

impl Listener for TcpListener {
    type Stream = TcpStream;

    async fn accept(&mut self) -> io::Result<(TcpStream, Option<SocketAddr>)> {
        Self::accept(self).await.map(|(stream, address)| (stream, Some(address)))
    }
}

#[cfg(unix)]
impl Listener for tokio::net::UnixListener {
    type Stream = tokio::net::UnixStream;

    async fn accept(&mut self) -> io::Result<(Self::Stream, Option<SocketAddr>)> {
        Self::accept(self).await.map(|(stream, _)| (stream, None))
    }
}
