//! Avro RPC.

mod idl;
mod loader;
mod protocol;

pub use loader::{Definition, Loaded, Loader};
pub use protocol::{Incompatibility, Message, MessagePart, Protocol, ProtocolHash};
