//! Apache Avro RPC: protocols and IDL, and clients and servers that are tower services.
//!
//! Most programs generate a typed client and server with `avro-build`. This one loads its protocol at run time:
//!
//! ```
//! # #[cfg(feature = "rpc")]
//! # tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
//! use avro_core::{Value, value::Record};
//! use avro_ipc::{Client, DynamicService, Protocol, Server};
//!
//! let protocol = Protocol::parse_idl("protocol Echo { string echo(string text); }")?;
//! let service = DynamicService::new(&protocol, |_, parameters: Value| async move { Ok(parameters["text"].clone()) });
//! let server = Server::new(service).bind("127.0.0.1:0").await?;
//! let url = format!("tcp://{}", server.local_addr()?);
//! tokio::spawn(server.serve());
//!
//! let client = Client::connect(url, &protocol).await?;
//! assert_eq!(client.call("echo", Record::new().with("text", "hi")).await?.as_str(), Some("hi"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! # })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | read `.avpr`, `.avdl` and `.avsc` files | [`Protocol`], [`Loader`] |
//! | serve | [`Server`]; in a handler, [`Context`] and [`Fault`] |
//! | call | [`Client`], [`Call`], [`CallError`]; [`Endpoint`] for settings |
//! | write a tower layer | [`Request`], [`Response`], [`Channel`] |
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `rpc` (default) | clients and servers, and with them tokio and hyper |
//! | `tls-ring`; `tls` | the module `tls`, with ring's cryptography; or with a rustls provider that you install |
//! | `balance` | `Balancer` and `RetryUnsent` |
//! | `metrics`, `opentelemetry` | the layers in the module `layer` |

mod idl;
mod loader;
mod protocol;

pub use loader::{Definition, Loaded, Loader};
pub use protocol::{Incompatibility, Message, MessagePart, Protocol, ProtocolHash};

#[cfg(feature = "rpc")]
mod call;
#[cfg(feature = "rpc")]
mod client;
#[cfg(feature = "rpc")]
mod dynamic;
#[cfg(any(feature = "metrics", feature = "opentelemetry"))]
pub mod layer;
#[cfg(feature = "rpc")]
pub mod sasl;
#[cfg(feature = "rpc")]
mod server;
#[cfg(feature = "rpc")]
mod settings;
#[cfg(feature = "rpc")]
pub mod stub;
#[cfg(feature = "tls")]
pub mod tls;
#[cfg(feature = "rpc")]
mod transport;
#[cfg(feature = "rpc")]
mod wire;

#[cfg(feature = "rpc")]
pub use {
    call::BoxError,
    call::context::Context,
    call::error::{CallError, Cause, SystemError},
    call::fault::{Fault, NoErrors},
    call::metadata::Metadata,
    call::peer::Peer,
    call::request::Request,
    call::response::Response,
    client::call::Call,
    client::channel::Channel,
    client::endpoint::{Endpoint, IntoEndpoint},
    client::error::ConnectError,
    client::{CallService, Client},
    dynamic::{DynamicError, DynamicService},
    http,
    server::http::HttpService,
    server::listener::Listener,
    server::listening::Listening,
    server::{HasProtocol, Server},
    transport::Stream,
    transport::body::HttpBody,
    wire::dialect::Dialect,
};

#[cfg(feature = "balance")]
pub use client::{balancer::Balancer, retry::RetryUnsent};
