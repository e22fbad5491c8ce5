use std::future::{Ready, ready};
use std::sync::Arc;
use std::time::Duration;

use tower::retry::Policy;
use tower::retry::budget::{Budget, TpsBudget};

use crate::{BoxError, CallError, Request, Response};

/// A policy for `tower::retry` that sends again only what is known not to have run: at most three more times, and
/// within a budget that all its clones share.
#[derive(Clone, Debug)]
pub struct RetryUnsent {
    budget: Arc<TpsBudget>,
    retries: u8,
}

impl RetryUnsent {
    /// Retries within `budget`.
    pub fn new(budget: TpsBudget) -> Self {
        Self { budget: Arc::new(budget), retries: 0 }
    }

    fn judge(&mut self, error: Option<&CallError>) -> Option<Ready<()>> {
        if self.retries == 0 {
            self.budget.deposit();
        }
        self.retries += 1;
        let is_worth_it = error.is_some_and(|error| error.is_unsent() && !error.is_timeout());
        (is_worth_it && self.retries <= 3 && self.budget.withdraw()).then(|| ready(()))
    }
}

/// A fifth of the last ten seconds' calls, and a hundred a second besides.
impl Default for RetryUnsent {
    fn default() -> Self {
        Self::new(TpsBudget::new(Duration::from_secs(10), 100, 0.2))
    }
}

impl Policy<Request, Response, CallError> for RetryUnsent {
    type Future = Ready<()>;

    fn retry(&mut self, _: &mut Request, result: &mut Result<Response, CallError>) -> Option<Ready<()>> {
        self.judge(result.as_ref().err())
    }

    fn clone_request(&mut self, request: &Request) -> Option<Request> {
        Some(request.clone())
    }
}

impl Policy<Request, Response, BoxError> for RetryUnsent {
    type Future = Ready<()>;

    fn retry(&mut self, _: &mut Request, result: &mut Result<Response, BoxError>) -> Option<Ready<()>> {
        self.judge(result.as_ref().err().and_then(|error| error.downcast_ref()))
    }

    fn clone_request(&mut self, request: &Request) -> Option<Request> {
        Some(request.clone())
    }
}
