//! volo-thrift, multiplexed or in its default one-call-per-connection mode.

use bytes::Bytes;
use generated::volo_gen::echo;
use rpc_harness::{Caller, Small};
use volo::net::incoming::DefaultIncoming;
use volo_thrift::ServerError;

mod generated {
    include!(concat!(env!("OUT_DIR"), "/volo_gen.rs"));
}

rpc_harness::same_as_small!(echo::Small);

struct Service;

impl echo::Echo for Service {
    async fn small(&self, value: echo::Small) -> Result<echo::Small, ServerError> {
        Ok(value)
    }
    async fn blob(&self, data: Bytes) -> Result<Bytes, ServerError> {
        Ok(data)
    }
}

pub async fn serve(listener: tokio::net::TcpListener, multiplex: bool) {
    echo::EchoServer::new(Service).multiplex(multiplex).run(DefaultIncoming::from(listener)).await.unwrap()
}

pub struct Client<const MULTIPLEX: bool>(echo::EchoClient);

impl<const MULTIPLEX: bool> Caller for Client<MULTIPLEX> {
    async fn connect(address: std::net::SocketAddr) -> Self {
        Client(echo::EchoClientBuilder::new("echo").address(address).rpc_timeout(None).multiplex(MULTIPLEX).build())
    }
    fn share(&self) -> Option<Self> {
        MULTIPLEX.then(|| Client(self.0.clone()))
    }
    async fn call_small(&mut self, value: Small) -> Small {
        self.0.small(value.into()).await.unwrap().into()
    }
    async fn call_blob(&mut self, data: Bytes) -> Bytes {
        self.0.blob(data).await.unwrap()
    }
}
