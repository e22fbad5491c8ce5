//! Avro RPC.

#[allow(dead_code, unused_imports)]
mod protocol;

pub use protocol::{Message, Protocol, ProtocolHash};
