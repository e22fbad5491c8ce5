//! What goes on the wire. Nothing here does I/O or waits: the transports drive it.

pub(crate) mod buffers;
pub(crate) mod call;
pub(crate) mod deframer;
pub(crate) mod dialect;
pub(crate) mod handshake;
pub(crate) mod outbox;
pub(crate) mod pairing;
#[cfg(test)]
mod tests;
