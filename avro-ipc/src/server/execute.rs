//! Running one call so that, whatever it does, it ends in an outcome for that call alone.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::task::{Context, Poll, Waker};

use futures_util::FutureExt;
use tokio::time::{Instant, timeout_at};
use tower::Service;
use tracing::{Instrument, Span};

use super::BoxService;
use super::responder::Outcome;
use crate::call::BoxFuture;
use crate::call::span::record_failure;
use crate::{BoxError, Request, Response, SystemError};

/// A call that the service has taken.
pub(super) struct Execution {
    future: BoxFuture<'static, Result<Response, BoxError>>,
    deadline: Option<Instant>,
    span: Span,
}

impl Execution {
    /// Hands `request` to a service that is ready.
    #[inline]
    pub(super) fn start(service: &mut BoxService, request: Request) -> Self {
        let (deadline, span) = (request.0.deadline, request.0.span.clone());
        let future = catch_unwind(AssertUnwindSafe(|| service.call(request)))
            .unwrap_or_else(|panic| Box::pin(std::future::ready(Err(panicked(&*panic)))));
        Self { future, deadline, span }
    }

    /// Runs the call until it would wait. Most never do, and need neither a task nor a timer.
    #[inline]
    pub(super) fn try_finish(&mut self) -> Option<Outcome> {
        let _entered = self.span.enter();
        // Whoever finishes the call polls it again first, with a real waker.
        match catch_unwind(AssertUnwindSafe(|| self.future.as_mut().poll(&mut Context::from_waker(Waker::noop())))) {
            Ok(Poll::Pending) => None,
            Ok(Poll::Ready(result)) => Some(conclude(&self.span, result)),
            Err(panic) => Some(conclude(&self.span, Err(panicked(&*panic)))),
        }
    }

    /// Runs the call to its end, or cancels it at its deadline.
    pub(super) async fn finish(self) -> Outcome {
        let Self { future, deadline, span } = self;
        let limited = async move {
            let Some(deadline) = deadline else { return future.await };
            timeout_at(deadline, future).await.unwrap_or_else(|_| Err(SystemError::DEADLINE_PASSED.into()))
        };
        let result = AssertUnwindSafe(limited).catch_unwind().instrument(span.clone()).await;
        span.in_scope(|| conclude(&span, result.unwrap_or_else(|panic| Err(panicked(&*panic)))))
    }
}

/// Whether `service` can take a call, with a panic turned into an error.
#[inline]
pub(super) fn poll_ready(service: &mut BoxService, cx: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
    catch_unwind(AssertUnwindSafe(|| service.poll_ready(cx)))
        .unwrap_or_else(|panic| Poll::Ready(Err(panicked(&*panic))))
}

/// Ends a call that never reached the service.
pub(super) fn fail(request: &Request, error: BoxError) -> Outcome {
    request.0.span.in_scope(|| conclude(&request.0.span, Err(error)))
}

#[inline]
fn conclude(span: &Span, result: Result<Response, BoxError>) -> Outcome {
    match &result {
        Ok(Response { body: Ok(_), .. }) => {}
        Ok(_) => record_failure(span, "declared"),
        Err(_) => record_failure(span, "system"),
    }
    result.map_err(|error| {
        // tower's own refusals give nothing away, and tell the caller what to do.
        let is_towers =
            error.is::<tower::timeout::error::Elapsed>() || error.is::<tower::load_shed::error::Overloaded>();
        if is_towers { SystemError::new(error.to_string()) } else { SystemError::from_undeclared(error) }
    })
}

fn panicked(panic: &(dyn Any + Send)) -> BoxError {
    let text = panic.downcast_ref::<&str>().copied().or_else(|| panic.downcast_ref::<String>().map(String::as_str));
    format!("the handler panicked: {}", text.unwrap_or("no message")).into()
}
