//! The PLAIN mechanism of RFC 4616.

use std::fmt;

use super::{ClientMechanism, Exchange, ServerMechanism};
use crate::BoxError;

const NAME: &str = "PLAIN";

/// A client's user name and password, which it sends only over TLS.
#[derive(Clone)]
pub struct PlainLogin {
    user: String,
    password: String,
    requires_tls: bool,
}

impl PlainLogin {
    /// Logs in as `user`.
    pub fn new(user: impl Into<String>, password: impl Into<String>) -> Self {
        Self { user: user.into(), password: password.into(), requires_tls: true }
    }

    /// Sends the password even without TLS, where anyone on the way can read it.
    #[must_use]
    pub fn danger_allow_plaintext(self) -> Self {
        Self { requires_tls: false, ..self }
    }
}

impl ClientMechanism for PlainLogin {
    fn name(&self) -> &str {
        NAME
    }

    fn requires_tls(&self) -> bool {
        self.requires_tls
    }

    async fn log_in(&self, server: &mut Exchange<'_>) -> Result<(), BoxError> {
        let Self { user, password, .. } = self;
        if user.contains('\0') || password.contains('\0') {
            return Err("a PLAIN user name or password cannot contain a NUL".into());
        }
        server.send(format!("\0{user}\0{password}").as_bytes()).await?;
        Ok(())
    }
}

impl fmt::Debug for PlainLogin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PlainLogin").field("user", &self.user).finish_non_exhaustive()
    }
}

/// A server's check of user names and passwords.
#[derive(Clone)]
pub struct PlainCheck<F>(F);

impl<F: Fn(String, String) -> Answer, Answer: Future<Output = bool>> PlainCheck<F> {
    /// Lets a client in if `is_valid(user, password)` says so. It should compare secrets in constant time.
    pub fn new(is_valid: F) -> Self {
        Self(is_valid)
    }
}

impl<F, Answer> ServerMechanism for PlainCheck<F>
where
    F: Fn(String, String) -> Answer + Send + Sync + 'static,
    Answer: Future<Output = bool> + Send,
{
    fn name(&self) -> &str {
        NAME
    }

    async fn check(&self, initial: Vec<u8>, client: &mut Exchange<'_>) -> Result<String, BoxError> {
        let message = String::from_utf8(if initial.is_empty() { client.send(&[]).await? } else { initial })?;
        let [acting_as, user, password] = message.splitn(4, '\0').collect::<Vec<_>>()[..] else {
            return Err("the PLAIN message is malformed".into());
        };
        if !acting_as.is_empty() && acting_as != user {
            return Err("a user may not act as another".into());
        }
        if (self.0)(user.into(), password.into()).await {
            Ok(user.into())
        } else {
            Err("wrong user name or password".into())
        }
    }
}

impl<F> fmt::Debug for PlainCheck<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PlainCheck").finish_non_exhaustive()
    }
}
