//! Load tests. This process holds the clients, and starts itself again for each server.

mod idle;
mod mixed;
mod process;
mod restart;
mod service;

use avro_ipc::BoxError;

fn main() -> Result<(), BoxError> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    tokio::runtime::Runtime::new()?.block_on(async {
        match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["idle"] => idle::run().await,
            ["mixed"] => mixed::run().await,
            ["restart"] => restart::run().await,
            ["serve", address] => service::serve(address).await,
            _ => Err("the tests are idle, mixed and restart".into()),
        }
    })
}

fn require(holds: bool, claim: &str) -> Result<(), BoxError> {
    if holds { Ok(()) } else { Err(format!("it does not hold that {claim}").into()) }
}
