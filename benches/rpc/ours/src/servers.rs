use std::net::SocketAddr;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use avro_core::{Bytes, Value};
use avro_ipc::tls::ServerTls;
use avro_ipc::{CallService, Context, DynamicService, Fault, Server};
use rustix::time::{ClockId, clock_gettime};

use crate::echo::{Echo, EchoServer, Small};

pub async fn serve(contender: &str, address: SocketAddr) {
    let work = (contender == "compute").then_some(Duration::from_millis(1));
    let service = EchoServer::new(Handler { work, posted: AtomicI64::new(0) });
    match contender {
        "tls" => run(Server::new(service).tls(self_signed()), address).await,
        "dynamic" => {
            let echo = |_, parameters| async {
                let Value::Record(parameters) = parameters else { unreachable!("parameters are a record") };
                Ok(parameters.into_values().swap_remove(0))
            };
            run(Server::new(DynamicService::new(&crate::clients::protocol(""), echo)), address).await;
        }
        _ => run(Server::new(service), address).await,
    }
}

async fn run(server: Server<impl CallService>, address: SocketAddr) {
    let listening = server.bind(address).await.unwrap();
    println!("{}", listening.local_addr().unwrap().port());
    listening.serve().await;
}

fn self_signed() -> ServerTls {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    std::fs::write(crate::certificate_path(), identity.cert.pem()).unwrap();
    ServerTls::new(identity.cert.pem().as_bytes(), identity.signing_key.serialize_pem().as_bytes()).unwrap()
}

struct Handler {
    work: Option<Duration>,
    posted: AtomicI64,
}

impl Echo for Handler {
    async fn small(&self, _: &Context, value: Small) -> Result<Small, Fault> {
        if let Some(work) = self.work {
            // The thread's own clock, so that two handlers on one core gain nothing.
            let now = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap();
            let end = now() + work;
            while now() < end {}
        }
        Ok(value)
    }

    async fn blob(&self, _: &Context, data: Bytes) -> Result<Bytes, Fault> {
        Ok(data)
    }

    async fn post_small(&self, _: &Context, _: Small) -> Result<(), Fault> {
        self.posted.fetch_add(1, Relaxed);
        Ok(())
    }

    async fn post_blob(&self, _: &Context, _: Bytes) -> Result<(), Fault> {
        self.posted.fetch_add(1, Relaxed);
        Ok(())
    }

    async fn posted(&self, _: &Context) -> Result<i64, Fault> {
        Ok(self.posted.load(Relaxed))
    }
}
