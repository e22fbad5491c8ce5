//! tarpc with bincode over TCP.

use bytes::Bytes;
use futures::StreamExt;
use rpc_harness::{Caller, Small};
use tarpc::context::{self, Context};
use tarpc::server::{BaseChannel, Channel};
use tarpc::{serde_transport::Transport, tokio_serde::formats::Bincode};

#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct Message {
    id: i64,
    name: String,
    score: f64,
    active: bool,
}
rpc_harness::same_as_small!(Message);

#[tarpc::service]
pub trait Echo {
    async fn small(value: Message) -> Message;
    async fn blob(data: Bytes) -> Bytes;
}

#[derive(Clone)]
struct Server;

impl Echo for Server {
    async fn small(self, _: Context, value: Message) -> Message {
        value
    }
    async fn blob(self, _: Context, data: Bytes) -> Bytes {
        data
    }
}

/// `spawn` gives each request a task, as tarpc's examples do; otherwise they share the connection's.
pub async fn serve(listener: tokio::net::TcpListener, spawn: bool) {
    loop {
        let transport = Transport::from((crate::accept(&listener).await, Bincode::default()));
        let config = tarpc::server::Config { pending_response_buffer: 1024 };
        let calls = BaseChannel::new(config, transport).execute(Server.serve());
        if spawn {
            tokio::spawn(calls.for_each(|call| async { _ = tokio::spawn(call) }));
        } else {
            tokio::spawn(calls.for_each_concurrent(None, |call| call));
        }
    }
}

impl Caller for EchoClient {
    async fn connect(address: std::net::SocketAddr) -> Self {
        let mut config = tarpc::client::Config::default();
        config.pending_request_buffer = 1024;
        EchoClient::new(config, Transport::from((crate::dial(address).await, Bincode::default()))).spawn()
    }
    fn share(&self) -> Option<Self> {
        Some(self.clone())
    }
    async fn call_small(&mut self, value: Small) -> Small {
        self.small(context::current(), value.into()).await.unwrap().into()
    }
    async fn call_blob(&mut self, data: Bytes) -> Bytes {
        self.blob(context::current(), data).await.unwrap()
    }
}
