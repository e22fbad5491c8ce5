//! Bare hyper HTTP/1.1 POST: the floor for Avro over HTTP.

use crate::avro;
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::header::{CONTENT_TYPE, HOST, HeaderValue};
use hyper::{Request, Response, Uri, body::Incoming, client, server, service::service_fn};
use hyper_util::rt::TokioIo;
use rpc_harness::{Caller, Small};

const AVRO: HeaderValue = HeaderValue::from_static("avro/binary");

fn encode(value: &Small) -> Bytes {
    let mut body = Vec::with_capacity(64);
    avro::encode(value, &mut body);
    body.into()
}

async fn echo(request: Request<Incoming>) -> hyper::Result<Response<Full<Bytes>>> {
    let small = request.uri().path() == "/small";
    let body = request.into_body().collect().await?.to_bytes();
    let body = if small { encode(&avro::decode(&body).unwrap()) } else { body };
    Ok(Response::builder().header(CONTENT_TYPE, AVRO).body(body.into()).unwrap())
}

pub async fn serve(listener: tokio::net::TcpListener) {
    loop {
        let socket = TokioIo::new(crate::accept(&listener).await);
        tokio::spawn(server::conn::http1::Builder::new().serve_connection(socket, service_fn(echo)));
    }
}

pub struct Client(client::conn::http1::SendRequest<Full<Bytes>>);

impl Client {
    async fn post(&mut self, path: &'static str, body: Bytes) -> Bytes {
        let request = Request::post(Uri::from_static(path)).header(CONTENT_TYPE, AVRO);
        let request = request.header(HOST, HeaderValue::from_static("localhost")).body(body.into()).unwrap();
        self.0.ready().await.unwrap();
        self.0.send_request(request).await.unwrap().into_body().collect().await.unwrap().to_bytes()
    }
}

impl Caller for Client {
    async fn connect(address: std::net::SocketAddr) -> Self {
        let (sender, connection) =
            client::conn::http1::handshake(TokioIo::new(crate::dial(address).await)).await.unwrap();
        tokio::spawn(connection);
        Client(sender)
    }
    fn share(&self) -> Option<Self> {
        None
    }
    async fn call_small(&mut self, value: Small) -> Small {
        avro::decode(&self.post("/small", encode(&value)).await).unwrap()
    }
    async fn call_blob(&mut self, data: Bytes) -> Bytes {
        self.post("/blob", data).await
    }
}
