//! The negotiation around a mechanism, on each side.

use std::io;
use std::sync::Arc;

use super::exchange::Command;
use super::{ClientMechanism, Exchange, ServerMechanism};
use crate::BoxError;
use crate::call::BoxFuture;
use crate::transport::BoxStream;

const ANONYMOUS: &str = "ANONYMOUS";

/// A [`ClientMechanism`] that can be boxed.
pub(crate) trait ErasedClient: Send + Sync {
    fn refusal_without_tls(&self) -> Option<String>;
    fn run<'a>(&'a self, stream: &'a mut BoxStream) -> BoxFuture<'a, Result<(), BoxError>>;
}

impl<M: ClientMechanism> ErasedClient for M {
    fn refusal_without_tls(&self) -> Option<String> {
        self.requires_tls().then(|| format!("a {} login needs TLS, or anyone on the way could read it", self.name()))
    }

    fn run<'a>(&'a self, stream: &'a mut BoxStream) -> BoxFuture<'a, Result<(), BoxError>> {
        Box::pin(async move {
            let mut server = Exchange::new(stream);
            server.start = Some(self.name());
            self.log_in(&mut server).await?;
            if server.start.is_some() {
                return Err("the mechanism sent nothing".into());
            }
            // The server's last word was a challenge that needs no answer.
            if !server.is_complete {
                server.write(Command::Complete, &[&[]]).await?;
            }
            Ok(())
        })
    }
}

/// A [`ServerMechanism`] that can be boxed.
pub(crate) trait ErasedServer: Send + Sync {
    fn registered_name(&self) -> &str;
    fn run<'a>(&'a self, initial: Vec<u8>, client: &'a mut Exchange<'_>) -> BoxFuture<'a, Result<String, BoxError>>;
}

impl<M: ServerMechanism> ErasedServer for M {
    fn registered_name(&self) -> &str {
        self.name()
    }

    fn run<'a>(&'a self, initial: Vec<u8>, client: &'a mut Exchange<'_>) -> BoxFuture<'a, Result<String, BoxError>> {
        Box::pin(self.check(initial, client))
    }
}

struct Anonymous;

impl ClientMechanism for Anonymous {
    fn name(&self) -> &str {
        ANONYMOUS
    }

    fn requires_tls(&self) -> bool {
        false
    }

    async fn log_in(&self, server: &mut Exchange<'_>) -> Result<(), BoxError> {
        server.send(&[]).await?;
        Ok(())
    }
}

/// Logs in with `mechanism`, or else anonymously.
pub(crate) async fn log_in(stream: &mut BoxStream, mechanism: Option<&dyn ErasedClient>) -> Result<(), BoxError> {
    mechanism.unwrap_or(&Anonymous).run(stream).await
}

/// Lets a client in with one of `mechanisms`, and returns its user. With none, it lets an anonymous one in.
pub(crate) async fn admit(
    stream: &mut BoxStream,
    mechanisms: &[Arc<dyn ErasedServer>],
) -> Result<Option<String>, BoxError> {
    let mut client = Exchange::new(stream);
    let (name, initial) = client.read_start().await?;
    let user = match mechanisms.iter().find(|mechanism| mechanism.registered_name().as_bytes() == name) {
        Some(mechanism) => {
            mechanism.run(initial, &mut client).await.map(Some).map_err(|error| (error, "the login failed".into()))
        }
        None if mechanisms.is_empty() && name == ANONYMOUS.as_bytes() => Ok(None),
        None => {
            let names: Vec<&str> = mechanisms.iter().map(|mechanism| mechanism.registered_name()).collect();
            let names = if names.is_empty() { ANONYMOUS.to_owned() } else { names.join(" or ") };
            Err(("it chose a mechanism that is not offered".into(), format!("this server takes {names}")))
        }
    };
    match user {
        Ok(user) => {
            // The profile lets COMPLETE wait for the first reply, but Java's client waits for it before its first call.
            if !client.is_complete {
                let last_word = std::mem::take(&mut client.last_word);
                client.write(Command::Complete, &[&last_word]).await?;
            }
            Ok(user)
        }
        Err((error, reason)) => {
            _ = refuse(stream, &reason).await;
            Err(error)
        }
    }
}

/// Tells a client why it is not let in.
pub(crate) async fn refuse(stream: &mut BoxStream, reason: &str) -> io::Result<()> {
    Exchange::new(stream).write(Command::Fail, &[reason.as_bytes()]).await
}
