use avro_core::Payload;
use http::Extensions;
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::protocol::Message;
use crate::{Metadata, Peer, Protocol, Request, Response};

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

    /// A context for calling a handler directly. It has no peer, and its message is a stand-in named `test`.
    ///
    /// ```
    /// let cx = avro_ipc::Context::for_test().with_metadata("tenant", "acme").with_extension(7_u32);
    /// assert_eq!((cx.metadata().text("tenant"), cx.extensions().get()), (Some("acme"), Some(&7_u32)));
    /// ```
    pub fn for_test() -> Self {
        let protocol = Protocol::parse_idl("protocol Test { void test(); }").expect("the text is a valid protocol");
        Self::new(Request::at(&protocol, 0, Payload::default()))
    }

    /// Adds metadata, as a caller would.
    #[must_use]
    pub fn with_metadata(mut self, key: impl Into<String>, value: impl AsRef<[u8]>) -> Self {
        self.request.metadata_mut().insert(key, value);
        self
    }

    /// Adds an extension, as a layer would.
    #[must_use]
    pub fn with_extension(mut self, value: impl Clone + Send + Sync + 'static) -> Self {
        self.request.extensions_mut().insert(value);
        self
    }

    /// Sets a deadline for the handler to read. Nothing cancels a handler that is called directly.
    #[must_use]
    pub fn with_deadline(mut self, deadline: Instant) -> Self {
        self.request.0.deadline = Some(deadline);
        self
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

    /// The metadata that has been set for the reply.
    pub fn reply_metadata(&self) -> Metadata {
        self.reply_metadata.lock().clone()
    }

    #[inline]
    pub(crate) fn respond(&self, body: Result<Payload, Payload>) -> Response {
        Response::new(std::mem::take(&mut *self.reply_metadata.lock()), body)
    }
}
