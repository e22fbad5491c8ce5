use std::any::Any;
use std::collections::HashMap;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use futures_util::future::select;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{self, JoinError, JoinSet};
use tokio::time::{sleep, timeout};

use super::presence::{Presence, Stop};
use super::{Shared, opening};
use crate::{Listener, transport};

/// How long to pause when there is no file descriptor or no place for another connection.
const PAUSE: Duration = Duration::from_millis(50);

/// A process is often allowed fewer descriptors than `max_connections`, and idle connections must not keep them all.
const IDLE_TOO_LONG: Duration = Duration::from_secs(60);

/// A server with a listener, which accepts connections once it is told to [`serve`](Self::serve).
#[must_use = "a server does nothing until `serve` is awaited"]
pub struct Listening<L = TcpListener> {
    shared: Arc<Shared>,
    listener: L,
}

impl Listening<TcpListener> {
    /// The address that it listens on.
    ///
    /// # Errors
    /// If the operating system cannot tell.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}

impl<L: Listener> Listening<L> {
    pub(super) fn new(shared: Arc<Shared>, listener: L) -> Self {
        Self { shared, listener }
    }

    /// Serves for ever. Dropping the future closes every connection and cancels every call.
    pub async fn serve(self) {
        self.serve_until(std::future::pending::<()>()).await;
    }

    /// Serves until `signal` completes, and then shuts down gracefully.
    ///
    /// It stops accepting, finishes the calls and one-way messages that it has read, and returns when they are done or
    /// the [shutdown timeout](crate::Server::shutdown_timeout) has passed, whatever peers do.
    pub async fn serve_until(self, signal: impl Future) {
        let Self { shared, listener } = self;
        let _stop_detached = shared.stopped.clone().drop_guard();
        let mut connections = Connections::default();
        select(pin!(async { _ = signal.await }), Box::pin(accept(&shared, listener, &mut connections))).await;

        connections.presences.values().for_each(|presence| presence.stop(Stop::Shutdown));
        let drained = async {
            while connections.tasks.join_next().await.is_some() {}
            shared.detached.close();
            shared.detached.wait().await;
        };
        if timeout(shared.options.shutdown_timeout, drained).await.is_err() {
            tracing::warn!(connections = connections.tasks.len(), "shutdown_timeout has passed: cancelling the rest");
        }
    }
}

impl<L: fmt::Debug> fmt::Debug for Listening<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Listening").field("listener", &self.listener).finish_non_exhaustive()
    }
}

async fn accept(shared: &Arc<Shared>, mut listener: impl Listener, connections: &mut Connections) {
    let mut was_failing = false;
    loop {
        let (stream, address) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {
                task::yield_now().await;
                continue;
            }
            Err(error) => {
                if !std::mem::replace(&mut was_failing, true) {
                    tracing::warn!(%error, "accepting is paused");
                }
                connections.forget_ended();
                connections.evict_longest_idle(IDLE_TOO_LONG);
                sleep(PAUSE).await;
                continue;
            }
        };
        was_failing = false;
        if let Some(socket) = (&stream as &dyn Any).downcast_ref::<TcpStream>() {
            // This fails only for a socket that has already been reset, which its first read will show.
            _ = transport::tune(socket, shared.options.settings.keepalive);
        }
        connections.make_room(shared.options.max_connections).await;
        let presence = Arc::new(Presence::new());
        let task = connections.tasks.spawn(opening::serve(shared.clone(), Box::new(stream), address, presence.clone()));
        connections.presences.insert(task.id(), presence);
    }
}

#[derive(Default)]
struct Connections {
    tasks: JoinSet<()>,
    presences: HashMap<task::Id, Arc<Presence>>,
}

impl Connections {
    async fn make_room(&mut self, limit: usize) {
        self.forget_ended();
        while self.tasks.len() >= limit {
            self.evict_longest_idle(Duration::ZERO);
            if let Ok(Some(ended)) = timeout(PAUSE, self.tasks.join_next_with_id()).await {
                self.forget(ended);
            }
        }
    }

    fn evict_longest_idle(&mut self, at_least: Duration) {
        let idle = self.presences.values().filter_map(|presence| Some((presence.idle_since()?, presence)));
        if let Some((since, longest_idle)) = idle.min_by_key(|(since, _)| *since)
            && since.elapsed() >= at_least
        {
            longest_idle.stop(Stop::Evicted);
        }
    }

    fn forget_ended(&mut self) {
        while let Some(ended) = self.tasks.try_join_next_with_id() {
            self.forget(ended);
        }
    }

    fn forget(&mut self, ended: Result<(task::Id, ()), JoinError>) {
        self.presences.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
    }
}
