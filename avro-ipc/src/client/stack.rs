use std::future::poll_fn;
use std::pin::pin;

use futures_util::future::{Either, select};
use tokio::time::sleep_until;
use tower::Service;

use super::{deadline_of, unanswered_in_time};
use crate::call::BoxFuture;
use crate::{BoxError, CallError, Cause, Request, Response};

/// A tower service that runs calls: a [`Channel`](crate::Channel), a generated server, or layers around either.
///
/// It is implemented for every such service. A service that is not `Clone` becomes one in `tower::buffer::Buffer`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot run Avro calls",
    label = "expected a tower service from `avro_ipc::Request` to `avro_ipc::Response` that is `Clone + Send + Sync`",
    note = "a handler becomes one in its generated server, as in `FooServer::new(handler)`",
    note = "a layer that is not `Clone`, such as `rate_limit`, needs `buffer` above it"
)]
pub trait CallService:
    Service<Request, Response = Response, Error: Into<BoxError>, Future: Send + 'static> + Clone + Send + Sync + 'static
{
}

#[diagnostic::do_not_recommend]
impl<S> CallService for S where
    S: Service<Request, Response = Response, Error: Into<BoxError>, Future: Send + 'static>
        + Clone
        + Send
        + Sync
        + 'static
{
}

/// A [`CallService`] behind a client, with its type erased.
pub(super) trait Stack: Send + Sync {
    fn send(&self, request: Request) -> BoxFuture<'static, Result<Response, CallError>>;
}

impl<S: CallService> Stack for S {
    fn send(&self, request: Request) -> BoxFuture<'static, Result<Response, CallError>> {
        let mut service = self.clone();
        Box::pin(async move {
            let mut expiry = pin!(sleep_until(deadline_of(&request)));
            let ready = pin!(poll_fn(|cx| service.poll_ready(cx).map_err(Into::into)));
            match select(ready, &mut expiry).await {
                Either::Left((ready, _)) => ready.map_err(|error| CallError::from_stack(error, CallError::NotSent))?,
                Either::Right(_) => {
                    let cause = Cause::timeout("its deadline passed while it waited for its turn or for a connection");
                    return Err(CallError::NotSent(cause));
                }
            }
            let mut reply = pin!(service.call(request));
            match select(pin!(poll_fn(|cx| reply.as_mut().poll(cx).map_err(Into::into))), expiry).await {
                Either::Left((reply, _)) => {
                    reply.map_err(|error| CallError::from_stack(error, CallError::OutcomeUnknown))
                }
                Either::Right(_) => Err(unanswered_in_time()),
            }
        })
    }
}
