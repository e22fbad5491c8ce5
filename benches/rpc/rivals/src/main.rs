//! Echo services on other RPC frameworks, and hand-written floors for TCP and HTTP.

mod avro;
mod floor;
mod with_hyper;
mod with_tarpc;
mod with_tonic;
mod with_volo;

use std::net::SocketAddr;

use rpc_harness::{Plan, Redial};
use tokio::net::{TcpListener, TcpStream};

fn main() {
    rpc_harness::main(serve, load);
}

async fn serve(contender: &str, address: SocketAddr) {
    let listener = TcpListener::bind(address).await.unwrap();
    println!("{}", listener.local_addr().unwrap().port());
    match contender {
        "tonic" | "tonic-redial" => with_tonic::serve(listener).await,
        "tarpc" => with_tarpc::serve(listener, true).await,
        "tarpc-inline" => with_tarpc::serve(listener, false).await,
        "volo-multiplex" => with_volo::serve(listener, true).await,
        "volo-pingpong" => with_volo::serve(listener, false).await,
        "hyper" => with_hyper::serve(listener).await,
        "floor" => floor::serve(listener).await,
        other => panic!("unknown contender {other}"),
    }
}

async fn load(contender: &str, plan: Plan) {
    match contender {
        "tonic" => plan.run::<with_tonic::Client>().await,
        "tonic-redial" => plan.run::<Redial<with_tonic::Client>>().await,
        "tarpc" | "tarpc-inline" => plan.run::<with_tarpc::EchoClient>().await,
        "volo-multiplex" => plan.run::<with_volo::Client<true>>().await,
        "volo-pingpong" => plan.run::<with_volo::Client<false>>().await,
        "hyper" => plan.run::<with_hyper::Client>().await,
        "floor" => plan.run::<floor::Client>().await,
        other => panic!("unknown contender {other}"),
    }
}

async fn accept(listener: &TcpListener) -> TcpStream {
    let (stream, _) = listener.accept().await.unwrap();
    stream.set_nodelay(true).unwrap();
    stream
}

async fn dial(address: SocketAddr) -> TcpStream {
    let stream = TcpStream::connect(address).await.unwrap();
    stream.set_nodelay(true).unwrap();
    stream
}
