//! A client that sends whatever bytes it is given, with the wire format written out apart from the library's.

use std::convert::Infallible;
use std::io;

use avro_core::binary::Writer;
use avro_core::{Bytes, Encode};
use avro_ipc::{ProtocolHash, http};
use avro_tests::v2;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::client::conn::{http1, http2};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::network::{Network, Transport};
use super::pipe::Pipe;

type Body = BoxBody<Bytes, Infallible>;

pub(super) struct Raw {
    transport: Transport,
    carrier: Carrier,
    /// The HTTP request under way.
    body: Option<mpsc::Sender<Bytes>>,
    response: Option<JoinHandle<hyper::Result<http::Response<Incoming>>>>,
}

enum Carrier {
    Stream(Pipe),
    Http1(http1::SendRequest<Body>),
    Http2(http2::SendRequest<Body>),
}

impl Raw {
    pub(super) async fn connect(network: &Network) -> Self {
        let carrier = match network.transport {
            Transport::Http1 => {
                let (sender, connection) = http1::handshake(TokioIo::new(network.connect().unwrap())).await.unwrap();
                tokio::spawn(connection);
                Carrier::Http1(sender)
            }
            Transport::Http2 => Carrier::Http2(network.connect_http2().await.unwrap()),
            _ => Carrier::Stream(network.connect().unwrap()),
        };
        Self { transport: network.transport, carrier, body: None, response: None }
    }

    /// A client that has shaken hands as a speaker of the newer shelf protocol.
    pub(super) async fn greeted(network: &Network) -> Self {
        let mut raw = Self::connect(network).await;
        assert_eq!(raw.exchange(&[own_handshake(), request("", &[])].concat()).await.unwrap(), "\0".repeat(6));
        raw
    }

    /// Writes bytes that are already framed. Over HTTP they go into a request's body.
    pub(super) async fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if let Carrier::Stream(pipe) = &mut self.carrier {
            return pipe.write_all(bytes).await;
        }
        if self.body.is_none() {
            let (sender, mut pieces) = mpsc::channel(1);
            let frames = futures_util::stream::poll_fn(move |cx| {
                pieces.poll_recv(cx).map(|piece| piece.map(|piece| Ok(Frame::data(piece))))
            });
            let request = http::Request::post("http://memory.test/").header("content-type", "avro/binary");
            let request = request.body(BodyExt::boxed(StreamBody::new(frames))).unwrap();
            self.response = Some(match &mut self.carrier {
                Carrier::Http1(sender) => {
                    sender.ready().await.map_err(io::Error::other)?;
                    tokio::spawn(sender.send_request(request))
                }
                Carrier::Http2(sender) => tokio::spawn(sender.send_request(request)),
                Carrier::Stream(_) => unreachable!(),
            });
            self.body = Some(sender);
        }
        self.body.as_ref().unwrap().send(Bytes::copy_from_slice(bytes)).await.map_err(io::Error::other)
    }

    /// Sends one whole message.
    pub(super) async fn send(&mut self, message: &[u8]) -> io::Result<()> {
        self.write(&frame(self.transport, 1, message)).await?;
        self.end_body();
        Ok(())
    }

    /// Ends the HTTP request, if there is one.
    pub(super) fn end_body(&mut self) {
        self.body = None;
    }

    /// A [`request`] in the newer shelf protocol, with a handshake where each needs one.
    pub(super) fn message(&self, request: &[u8]) -> Vec<u8> {
        let handshake = if matches!(self.carrier, Carrier::Stream(_)) { Vec::new() } else { own_handshake() };
        [&handshake, request].concat()
    }

    pub(super) async fn call(&mut self, request: &[u8]) {
        self.send(&self.message(request)).await.unwrap();
    }

    /// The next reply as lossy text, or an HTTP refusal's status and text, or `None` if the connection ends first.
    pub(super) async fn reply(&mut self) -> Option<String> {
        let message = if let Carrier::Stream(pipe) = &mut self.carrier {
            read_message(self.transport, pipe).await.ok()?.1
        } else {
            let (head, body) = self.response.take()?.await.unwrap().ok()?.into_parts();
            let body = body.collect().await.ok()?.to_bytes();
            match head.status {
                http::StatusCode::OK => read_message(self.transport, &mut &body[..]).await.unwrap().1,
                status => [format!("{status}: ").as_bytes(), &body].concat(),
            }
        };
        Some(String::from_utf8_lossy(&message).into_owned())
    }

    /// A server that refuses a message need not read all of it.
    pub(super) async fn exchange(&mut self, message: &[u8]) -> Option<String> {
        _ = self.send(message).await;
        self.reply().await
    }

    /// The stream, in a dialect that is not HTTP.
    pub(super) fn pipe(&mut self) -> &mut Pipe {
        let Carrier::Stream(pipe) = &mut self.carrier else { panic!("hyper has the stream") };
        pipe
    }
}

/// What precedes a message that is one buffer of this length.
pub(super) fn header(transport: Transport, id: u32, length: usize) -> Vec<u8> {
    let numbers = [id, 1, length as u32].map(u32::to_be_bytes);
    numbers[if transport == Transport::Netty { 0 } else { 2 }..].concat()
}

pub(super) fn frame(transport: Transport, id: u32, message: &[u8]) -> Vec<u8> {
    let terminator: &[u8] = if transport == Transport::Netty { &[] } else { &[0; 4] };
    [&header(transport, id, message.len()), message, terminator].concat()
}

/// A message's id, and its buffers joined.
pub(super) async fn read_message(
    transport: Transport,
    stream: &mut (impl AsyncRead + Unpin),
) -> io::Result<(u32, Vec<u8>)> {
    let has_ids = transport == Transport::Netty;
    let (id, count) = if has_ids { (stream.read_u32().await?, stream.read_u32().await?) } else { (0, u32::MAX) };
    let mut message = Vec::new();
    for _ in 0..count {
        let mut buffer = vec![0; stream.read_u32().await? as usize];
        if buffer.is_empty() && !has_ids {
            break;
        }
        stream.read_exact(&mut buffer).await?;
        message.append(&mut buffer);
    }
    Ok((id, message))
}

/// A handshake that expects the newer shelf protocol of the server.
pub(super) fn handshake(claimed: ProtocolHash, text: Option<&str>) -> Vec<u8> {
    [claimed.as_bytes(), &text.encode()[..], v2::ShelfClient::protocol().hash().as_bytes(), &[0]].concat()
}

pub(super) fn own_handshake() -> Vec<u8> {
    handshake(v2::ShelfClient::protocol().hash(), None)
}

pub(super) fn handshake_with(text: &str) -> Vec<u8> {
    handshake(ProtocolHash::of(text.as_bytes()), Some(text))
}

/// A request with no metadata, and so no deadline.
pub(super) fn request(name: &str, parameters: &[u8]) -> Vec<u8> {
    [&[0], &name.encode()[..], parameters].concat()
}

pub(super) fn request_with_timeout(timeout_ms: &str, name: &str, parameters: &[u8]) -> Vec<u8> {
    request_with(("timeout-ms", timeout_ms), name, parameters)
}

pub(super) fn request_with(entry: (&str, &str), name: &str, parameters: &[u8]) -> Vec<u8> {
    let mut metadata = Writer::new();
    metadata.map([entry], Writer::str);
    [metadata.as_slice(), &name.encode(), parameters].concat()
}

/// How [`Raw::reply`] shows a reply with this result, after any handshake.
pub(super) fn success(result: impl Encode) -> String {
    String::from_utf8_lossy(&[&[0, 0], &result.encode()[..]].concat()).into_owned()
}
