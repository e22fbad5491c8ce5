//! Byte streams and what wraps them. To the drivers, TLS, deflate, Unix sockets and in-memory pipes are all alike.

pub(crate) mod body;
pub(crate) mod deflate;
pub(crate) mod framed;
pub(crate) mod pace;
pub(crate) mod replay;

use std::io;
use std::time::Duration;

use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;

/// Any byte stream that can carry a connection.
pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin + 'static {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin + 'static> Stream for T {}

pub(crate) type BoxStream = Box<dyn Stream>;

/// Turns off Nagle's algorithm, as writes are already coalesced, and has the kernel probe a silent peer.
pub(crate) fn tune(socket: &TcpStream, keepalive: Duration) -> io::Result<()> {
    socket.set_nodelay(true)?;
    // Linux takes whole seconds, in this range.
    let in_range = |time: Duration| time.clamp(Duration::from_secs(1), Duration::from_secs(32_767));
    let probes =
        TcpKeepalive::new().with_time(in_range(keepalive)).with_interval(in_range(keepalive / 4)).with_retries(4);
    SockRef::from(socket).set_tcp_keepalive(&probes)
}
