use std::net::SocketAddr;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use avro_core::value::Record;
use avro_core::{Bytes, Value};
use avro_ipc::tls::ClientTls;
use avro_ipc::{Client, Endpoint, Protocol};
use rpc_harness::{Caller, Plan, Redial, Small};

use crate::{echo, next};

pub async fn load(contender: &str, plan: Plan) {
    match contender {
        "ours" | "compute" => plan.run::<Tcp>().await,
        "evolved" => plan.run::<Evolved>().await,
        "http" => plan.run::<Http>().await,
        "tls" => plan.run::<Tls>().await,
        "one-way" => plan.run::<OneWay>().await,
        "dynamic" => plan.run::<Dynamic<false>>().await,
        "redial" => plan.run::<Redial<Tcp>>().await,
        "stranger" => plan.run::<Redial<Dynamic<true>>>().await,
        other => panic!("unknown contender {other}"),
    }
}

/// The echo protocol. Each `doc` gives it another hash.
pub fn protocol(doc: &str) -> Protocol {
    Protocol::parse(&include_str!("../../echo.avpr").replacen('{', &format!(r#"{{"doc": "{doc}","#), 1)).unwrap()
}

fn endpoint(scheme: &str, address: SocketAddr) -> Endpoint {
    Endpoint::new(&format!("{scheme}://{address}")).unwrap()
}

rpc_harness::same_as_small!(echo::Small);
rpc_harness::same_as_small!(next::echo::Small, Small);

impl From<Small> for next::echo::Small {
    fn from(Small { id, name, score, active }: Small) -> Self {
        Self::new(name, id, score, active)
    }
}

macro_rules! stub {
    ($name:ident($client:ty), |$address:ident| $endpoint:expr) => {
        struct $name($client);

        impl Caller for $name {
            async fn connect($address: SocketAddr) -> Self {
                $name(<$client>::connect($endpoint).await.unwrap())
            }

            fn share(&self) -> Option<Self> {
                Some($name(self.0.clone()))
            }

            async fn call_small(&mut self, value: Small) -> Small {
                self.0.small(&value.into()).await.unwrap().into()
            }

            async fn call_blob(&mut self, data: Bytes) -> Bytes {
                self.0.blob(&data).await.unwrap()
            }
        }
    };
}

stub!(Tcp(echo::EchoClient), |address| endpoint("tcp", address));
stub!(Evolved(next::echo::EchoClient), |address| endpoint("tcp", address));
stub!(Http(echo::EchoClient), |address| endpoint("http", address));
stub!(Tls(echo::EchoClient), |address| {
    endpoint("tls", address).tls(ClientTls::with_roots(&std::fs::read(crate::certificate_path()).unwrap()).unwrap())
});

/// Sends one-way messages, and now and then waits until the server has handled all of them.
struct OneWay(echo::EchoClient);

impl OneWay {
    async fn count(&self, between_checks: i64) {
        static SENT: AtomicI64 = AtomicI64::new(0);
        let sent = SENT.fetch_add(1, Relaxed) + 1;
        while sent % between_checks == 0 && self.0.posted().await.unwrap() < sent {}
    }
}

impl Caller for OneWay {
    async fn connect(address: SocketAddr) -> Self {
        OneWay(Tcp::connect(address).await.0)
    }

    fn share(&self) -> Option<Self> {
        Some(OneWay(self.0.clone()))
    }

    async fn call_small(&mut self, value: Small) -> Small {
        let value = value.into();
        self.0.post_small(&value).await.unwrap();
        self.count(256).await;
        value.into()
    }

    async fn call_blob(&mut self, data: Bytes) -> Bytes {
        self.0.post_blob(&data).await.unwrap();
        self.count(16).await;
        data
    }
}

/// A client with no generated code. A `STRANGER` has a protocol that the server has never seen.
struct Dynamic<const STRANGER: bool>(Client);

impl<const STRANGER: bool> Caller for Dynamic<STRANGER> {
    async fn connect(address: SocketAddr) -> Self {
        static VERSION: AtomicI64 = AtomicI64::new(0);
        let doc = if STRANGER { VERSION.fetch_add(1, Relaxed).to_string() } else { String::new() };
        Dynamic(Client::connect(endpoint("tcp", address), &protocol(&doc)).await.unwrap())
    }

    fn share(&self) -> Option<Self> {
        Some(Dynamic(self.0.clone()))
    }

    async fn call_small(&mut self, Small { id, name, score, active }: Small) -> Small {
        let value = Record::new().with("id", id).with("name", name).with("score", score).with("active", active);
        let reply = self.0.call("small", Record::new().with("value", value)).await.unwrap();
        Small {
            id: reply["id"].as_i64().unwrap(),
            name: reply["name"].as_str().unwrap().into(),
            score: reply["score"].as_f64().unwrap(),
            active: reply["active"].as_bool().unwrap(),
        }
    }

    async fn call_blob(&mut self, data: Bytes) -> Bytes {
        match self.0.call("blob", Record::new().with("data", data)).await.unwrap() {
            Value::Bytes(reply) => reply,
            other => panic!("expected bytes, found {}", other.type_name()),
        }
    }
}
