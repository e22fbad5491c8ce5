use avro_core::Payload;
use http::Extensions;
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::protocol::Message;
use crate::{Metadata, Peer, Request, Response};

/// What a handler knows about its call besides the parameters.
#[derive(Debug)]
pub struct Context {
    pub(crate) request: Request,
    reply_metadata: Mutex<Metadata>,
}

impl Context {
    #[inline]
    pub(crate) fn new(request: Request) -> Self {
        Self { request, reply_metadata: Mutex::default() }
    }

    /// The message that is called.
    pub fn message(&self) -> &Message {
        self.request.message()
    }

    /// The metadata that the caller sent.
    pub fn metadata(&self) -> &Metadata {
        self.request.metadata()
    }

    /// When the handler will be cancelled. Pass it to [`Call::deadline`](crate::Call::deadline) for calls of your own.
    ///
    /// A one-way message has none.
    pub fn deadline(&self) -> Option<Instant> {
        self.request.deadline()
    }

    /// Values that layers have passed in; see [`Request::extensions`].
    pub fn extensions(&self) -> &Extensions {
        self.request.extensions()
    }

    /// The caller's address and verified identity, if the server accepted the connection itself.
    pub fn peer(&self) -> Option<&Peer> {
        self.request.peer()
    }

    /// Sets metadata that travels back with the result or the declared error.
    pub fn set_reply_metadata(&self, key: impl Into<String>, value: impl AsRef<[u8]>) {
        self.reply_metadata.lock().insert(key, value);
    }

    #[inline]
    pub(crate) fn respond(&self, body: Result<Payload, Payload>) -> Response {
        Response::new(std::mem::take(&mut *self.reply_metadata.lock()), body)
    }
}
