use std::net::SocketAddr;

use bytes::Bytes;

/// What a server knows about the other end of a connection.
#[derive(Clone, Debug, Default)]
pub struct Peer {
    pub(crate) address: Option<SocketAddr>,
    pub(crate) is_encrypted: bool,
    pub(crate) certificates: Vec<Bytes>,
    pub(crate) certificate_names: Vec<String>,
    pub(crate) user: Option<String>,
}

impl Peer {
    /// The peer's IP address and port, if it has them.
    pub fn address(&self) -> Option<SocketAddr> {
        self.address
    }

    /// Whether this server's TLS protects the connection.
    pub fn is_encrypted(&self) -> bool {
        self.is_encrypted
    }

    /// The client's verified certificate chain in DER, its own certificate first. Empty if it showed none.
    pub fn certificates(&self) -> &[Bytes] {
        &self.certificates
    }

    /// The DNS names and URIs that the client's verified certificate was issued for.
    pub fn certificate_names(&self) -> &[String] {
        &self.certificate_names
    }

    /// The user who logged in through SASL. An anonymous peer has none, whatever name it gave.
    pub fn user(&self) -> Option<&str> {
        self.user.as_deref()
    }
}
