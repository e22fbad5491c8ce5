//! Avro RPC.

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
