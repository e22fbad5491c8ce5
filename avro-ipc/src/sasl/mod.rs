//! Logging in with SASL, for `avro://`.
//!
//! ANONYMOUS needs no setting, and [`PlainLogin`] and [`PlainCheck`] are the two sides of PLAIN. For any other
//! mechanism, implement [`ClientMechanism`] and [`ServerMechanism`]. Mechanisms that go on to protect the session
//! (a quality of protection) are not supported: use TLS.
//!
//! ```
//! use avro_ipc::Endpoint;
//! use avro_ipc::sasl::{PlainCheck, PlainLogin};
//!
//! // For `Server::login`.
//! let check = PlainCheck::new(|user, password| async move { user == "ada" && password == "example" });
//!
//! let endpoint = Endpoint::new("avro://localhost:9090")?.login(PlainLogin::new("ada", "example"));
//! assert!(!format!("{endpoint:?}").contains("example"));
//! # Ok::<(), avro_ipc::ConnectError>(())
//! ```

mod exchange;
mod negotiate;
mod plain;

pub use exchange::Exchange;
pub(crate) use negotiate::{ErasedClient, ErasedServer, admit, log_in, refuse};
pub use plain::{PlainCheck, PlainLogin};

use crate::BoxError;

/// A client's side of a SASL mechanism.
pub trait ClientMechanism: Send + Sync + 'static {
    /// The mechanism's registered name.
    fn name(&self) -> &str;

    /// Whether it refuses a connection without TLS, because an eavesdropper would learn the secret.
    fn requires_tls(&self) -> bool;

    /// Sends the initial response, which may be empty, and answers each challenge.
    fn log_in(&self, server: &mut Exchange<'_>) -> impl Future<Output = Result<(), BoxError>> + Send;
}

/// A server's side of a SASL mechanism.
pub trait ServerMechanism: Send + Sync + 'static {
    /// The mechanism's registered name.
    fn name(&self) -> &str;

    /// Checks the client's initial response, sends any challenges, and returns the name of the user.
    ///
    /// An error refuses the client. It is logged, and the client is told only that the login failed.
    fn check(
        &self,
        initial: Vec<u8>,
        client: &mut Exchange<'_>,
    ) -> impl Future<Output = Result<String, BoxError>> + Send;
}
