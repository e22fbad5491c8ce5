//! One service over several servers.

use std::convert::Infallible;
use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::Stream;
use tokio::sync::{Mutex, mpsc};
use tokio::time::timeout_at;
use tower::balance::p2c::Balance;
use tower::discover::Change;
use tower::load::{CompleteOnResponse, PendingRequestsDiscover};
use tower::retry::Retry;
use tower::{Service, ServiceExt};

use super::deadline_of;
use crate::{
    BoxError, CallError, Cause, Channel, ConnectError, Endpoint, IntoEndpoint, Protocol, Request, Response, RetryUnsent,
};

/// Spreads calls over a changing set of servers with `tower::balance`, and tries another when one was not sent.
///
/// Each call goes to the less busy of two connected servers. One that is down is passed over until it is back. Clones
/// share the set.
///
/// ```no_run
/// use avro_ipc::{Balancer, Client, Protocol};
///
/// fn client(protocol: &Protocol) -> Result<Client, avro_ipc::ConnectError> {
///     let balancer = Balancer::new(protocol);
///     balancer.insert("tcp://localhost:9090")?;
///     balancer.insert("tcp://localhost:9091")?;
///     Ok(Client::new(protocol, balancer))
/// }
/// ```
#[derive(Clone)]
pub struct Balancer {
    protocol: Protocol,
    changes: mpsc::UnboundedSender<Change<String, Channel>>,
    picker: Picker,
    retry: RetryUnsent,
}

impl Balancer {
    /// A balancer with no servers yet. Calls wait for one, up to their deadline.
    pub fn new(protocol: &Protocol) -> Self {
        let (changes, receiver) = mpsc::unbounded_channel();
        let balance = Balance::new(PendingRequestsDiscover::new(Changes(receiver), CompleteOnResponse::default()));
        Self {
            protocol: protocol.clone(),
            changes,
            picker: Picker(Arc::new(Mutex::new(balance))),
            retry: RetryUnsent::default(),
        }
    }

    /// Adds a server, or replaces the one with the same URL. It connects when calls need it.
    ///
    /// # Errors
    /// If the endpoint is invalid.
    pub fn insert(&self, endpoint: impl IntoEndpoint) -> Result<(), ConnectError> {
        let endpoint = endpoint.into_endpoint()?;
        self.change(Change::Insert(key(&endpoint), Channel::lazy(endpoint, &self.protocol)?));
        Ok(())
    }

    /// Sends a server no more calls. Those in flight still finish.
    ///
    /// # Errors
    /// If the endpoint is invalid.
    pub fn remove(&self, endpoint: impl IntoEndpoint) -> Result<(), ConnectError> {
        self.change(Change::Remove(key(&endpoint.into_endpoint()?)));
        Ok(())
    }

    fn change(&self, change: Change<String, Channel>) {
        self.changes.send(change).expect("the picker holds the receiver");
    }
}

impl Service<Request> for Balancer {
    type Response = Response;
    type Error = BoxError;
    type Future = Pin<Box<dyn Future<Output = Result<Response, BoxError>> + Send>>;

    /// Always ready: a call waits for a server by itself, as it may have to do more than once.
    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, mut request: Request) -> Self::Future {
        request.0.deadline = Some(deadline_of(&request));
        Box::pin(Retry::new(self.retry.clone(), self.picker.clone()).oneshot(request))
    }
}

impl fmt::Debug for Balancer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Balancer").field("protocol", self.protocol.name()).finish_non_exhaustive()
    }
}

/// The whole URL: an endpoint's text leaves the query out.
fn key(endpoint: &Endpoint) -> String {
    format!("{endpoint}?{}", endpoint.uri.query().unwrap_or_default())
}

/// `Balance` behind a fair lock. With `tower::buffer` in its place, a call that timed out in the queue could not be
/// told from one that was sent.
#[derive(Clone)]
struct Picker(Arc<Mutex<Balance<PendingRequestsDiscover<Changes>, Request>>>);

impl Service<Request> for Picker {
    type Response = Response;
    type Error = BoxError;
    type Future = <Balancer as Service<Request>>::Future;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let (balance, deadline) = (self.0.clone(), deadline_of(&request));
        let picking = async move { Ok::<_, BoxError>(balance.lock().await.ready().await?.call(request)) };
        Box::pin(async move {
            let late =
                |_| CallError::<crate::NoErrors>::NotSent(Cause::timeout("its deadline passed with no server ready"));
            let call = timeout_at(deadline, picking).await.map_err(late)??;
            call.await
        })
    }
}

struct Changes(mpsc::UnboundedReceiver<Change<String, Channel>>);

impl Stream for Changes {
    type Item = Result<Change<String, Channel>, Infallible>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.0.poll_recv(cx).map(|change| change.map(Ok))
    }
}
