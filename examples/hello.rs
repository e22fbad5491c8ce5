//! Serves the specification's HelloWorld protocol, and calls it over HTTP and over TCP.
//!
//!     cargo run --example hello

use avro_ipc::{CallError, Context, Fault, Server};

avro_core::include_generated!("hello");
use com::acme::{Curse, Greeting, HelloWorld, HelloWorldClient, HelloWorldServer};

struct Greeter;

impl HelloWorld for Greeter {
    async fn hello(&self, _: &Context, greeting: Greeting) -> Result<Greeting, Fault<Curse>> {
        if greeting.message.is_empty() {
            return Err(Curse { message: "say something".into() }.into());
        }
        Ok(Greeting { message: format!("{} to you too", greeting.message) })
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let server = Server::new(HelloWorldServer::new(Greeter)).bind("127.0.0.1:0").await?;
    let address = server.local_addr()?;
    tokio::spawn(server.serve());

    for scheme in ["http", "tcp"] {
        let client = HelloWorldClient::connect(format!("{scheme}://{address}")).await?;
        for message in ["bonjour", ""] {
            match client.hello(&Greeting { message: message.into() }).await {
                Ok(reply) => println!("{scheme}: {message:?} -> {:?}", reply.message),
                Err(CallError::Declared(curse)) => println!("{scheme}: {message:?} -> Curse {:?}", curse.message),
                Err(other) => return Err(other.into()),
            }
        }
    }
    Ok(())
}
