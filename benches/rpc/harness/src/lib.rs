//! What the RPC contenders share: the command line and the load generator.
//!
//! `PROGRAM serve CONTENDER` prints a loopback port and serves on it.
//! `PROGRAM load CONTENDER PORT CONNECTIONS IN_FLIGHT small|blob` connects, then answers each line
//! `WARM_UP_MS WINDOW_MS` with calls a second, p50 and p99 in microseconds, and the count of all its calls.

mod load;

use std::net::{Ipv4Addr, SocketAddr};

use bytes::Bytes;

pub use load::Plan;

/// The small message: about 28 bytes as Avro.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Small {
    pub id: i64,
    pub name: String,
    pub score: f64,
    pub active: bool,
}

/// Implements the conversions between [`Small`] and a contender's own type with the same fields.
#[macro_export]
macro_rules! same_as_small {
    ($type:ty) => {
        $crate::same_as_small!($type, $crate::Small);
        $crate::same_as_small!($crate::Small, $type);
    };
    ($from:ty, $to:ty) => {
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                Self { id: value.id, name: value.name.into(), score: value.score, active: value.active }
            }
        }
    };
}

/// A client of an echo service.
pub trait Caller: Sized + Send + 'static {
    fn connect(address: SocketAddr) -> impl Future<Output = Self> + Send;
    /// Another caller on the same connection, or `None` if the protocol cannot multiplex.
    fn share(&self) -> Option<Self>;
    fn call_small(&mut self, value: Small) -> impl Future<Output = Small> + Send;
    fn call_blob(&mut self, data: Bytes) -> impl Future<Output = Bytes> + Send;
}

/// Makes every call on a new connection.
pub struct Redial<C>(SocketAddr, std::marker::PhantomData<C>);

impl<C: Caller> Caller for Redial<C> {
    async fn connect(address: SocketAddr) -> Self {
        Redial(address, std::marker::PhantomData)
    }

    fn share(&self) -> Option<Self> {
        None
    }

    async fn call_small(&mut self, value: Small) -> Small {
        C::connect(self.0).await.call_small(value).await
    }

    async fn call_blob(&mut self, data: Bytes) -> Bytes {
        C::connect(self.0).await.call_blob(data).await
    }
}

/// Runs the half that the command line names: on a current-thread runtime if pinned to one core, else on all cores.
pub fn main(serve: impl AsyncFnOnce(&str, SocketAddr), load: impl AsyncFnOnce(&str, Plan)) {
    let mut runtime = match std::thread::available_parallelism().unwrap().get() {
        1 => tokio::runtime::Builder::new_current_thread(),
        _ => tokio::runtime::Builder::new_multi_thread(),
    };
    let runtime = runtime.enable_all().build().unwrap();
    let loopback = |port| SocketAddr::from((Ipv4Addr::LOCALHOST, port));
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["serve", contender] => runtime.block_on(serve(contender, loopback(0))),
        ["load", contender, port, connections, in_flight, payload @ ("small" | "blob")] => {
            let plan = Plan {
                address: loopback(port.parse().unwrap()),
                connections: connections.parse().unwrap(),
                in_flight: in_flight.parse().unwrap(),
                blob: (payload == "blob").then(|| (0..1 << 20).map(|index| (index % 251) as u8).collect()),
            };
            runtime.block_on(load(contender, plan));
        }
        _ => panic!("usage: serve CONTENDER | load CONTENDER PORT CONNECTIONS IN_FLIGHT small|blob"),
    }
}
