//! tonic with prost; the window and frame sizes are the best of seven tried on the blob cell.

use bytes::Bytes;
use rpc_harness::{Caller, Small};
use tonic::transport::{Channel, Endpoint, Server, server::TcpIncoming};
use tonic::{Request, Response, Result};

include!(concat!(env!("OUT_DIR"), "/echo.Echo.rs"));

const STREAM_WINDOW: u32 = 2 << 20;
const CONNECTION_WINDOW: u32 = 4 << 20;
const FRAME: u32 = 2 << 20;

#[derive(Clone, prost::Message)]
pub struct Message {
    #[prost(int64, tag = "1")]
    id: i64,
    #[prost(string)]
    name: String,
    #[prost(double)]
    score: f64,
    #[prost(bool)]
    active: bool,
}
rpc_harness::same_as_small!(Message);

#[derive(Clone, prost::Message)]
pub struct Blob {
    #[prost(bytes = "bytes", tag = "1")]
    data: Bytes,
}

struct Service;

#[tonic::async_trait]
impl echo_server::Echo for Service {
    async fn small(&self, request: Request<Message>) -> Result<Response<Message>> {
        Ok(Response::new(request.into_inner()))
    }
    async fn blob(&self, request: Request<Blob>) -> Result<Response<Blob>> {
        Ok(Response::new(request.into_inner()))
    }
}

pub async fn serve(listener: tokio::net::TcpListener) {
    Server::builder()
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .max_frame_size(FRAME)
        .max_concurrent_streams(1024)
        .serve_with_incoming(
            echo_server::EchoServer::new(Service),
            TcpIncoming::from(listener).with_nodelay(Some(true)),
        )
        .await
        .unwrap()
}

pub type Client = echo_client::EchoClient<Channel>;

impl Caller for Client {
    async fn connect(address: std::net::SocketAddr) -> Self {
        let endpoint = Endpoint::from_shared(format!("http://{address}"))
            .unwrap()
            .tcp_nodelay(true)
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .max_frame_size(FRAME);
        Client::new(endpoint.connect().await.unwrap())
    }
    fn share(&self) -> Option<Self> {
        Some(self.clone())
    }
    async fn call_small(&mut self, value: Small) -> Small {
        self.small(Message::from(value)).await.unwrap().into_inner().into()
    }
    async fn call_blob(&mut self, data: Bytes) -> Bytes {
        self.blob(Blob { data }).await.unwrap().into_inner().data
    }
}
