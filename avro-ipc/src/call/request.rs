use std::fmt;
use std::sync::Arc;

use avro_core::{Limits, Payload};
use http::Extensions;
use tokio::time::Instant;
use tracing::Span;

use crate::protocol::Message;
use crate::{Metadata, Peer, Protocol};

/// A call on its way through tower layers, on a client or on a server.
///
/// The parameters are encoded in the local protocol's schema, whatever version the peer speaks. Handshakes and pings
/// never become requests.
// A request moves a dozen times on its way, so it is one pointer.
#[derive(Clone)]
pub struct Request(pub(crate) Box<Parts>);

#[derive(Clone)]
pub(crate) struct Parts {
    pub(crate) protocol: Protocol,
    pub(crate) message: usize,
    pub(crate) parameters: Payload,
    pub(crate) metadata: Metadata,
    pub(crate) deadline: Option<Instant>,
    pub(crate) extensions: Extensions,
    pub(crate) peer: Option<Arc<Peer>>,
    pub(crate) limits: Limits,
    pub(crate) span: Span,
}

impl Request {
    /// A request with parameters that are already encoded, or `None` if `protocol` has no such message.
    pub fn new(protocol: &Protocol, message: &str, parameters: impl Into<Payload>) -> Option<Self> {
        Some(Self::at(protocol, protocol.message(message)?.index(), parameters.into()))
    }

    #[inline]
    pub(crate) fn at(protocol: &Protocol, message: usize, parameters: Payload) -> Self {
        Self(Box::new(Parts {
            protocol: protocol.clone(),
            message,
            parameters,
            metadata: Metadata::new(),
            deadline: None,
            extensions: Extensions::new(),
            peer: None,
            limits: Limits::default(),
            span: Span::none(),
        }))
    }

    /// The local protocol.
    pub fn protocol(&self) -> &Protocol {
        &self.0.protocol
    }

    /// The message that is called.
    #[inline]
    pub fn message(&self) -> &Message {
        &self.0.protocol.messages()[self.0.message]
    }

    /// The parameters, as one datum of the message's request schema.
    pub fn parameters(&self) -> &Payload {
        &self.0.parameters
    }

    /// The metadata that travels with the request.
    pub fn metadata(&self) -> &Metadata {
        &self.0.metadata
    }

    /// The metadata, to change.
    pub fn metadata_mut(&mut self) -> &mut Metadata {
        &mut self.0.metadata
    }

    /// When the caller stops waiting. A one-way message on a server has no deadline.
    pub fn deadline(&self) -> Option<Instant> {
        self.0.deadline
    }

    /// Brings the deadline forward to `deadline`, unless it is already sooner.
    pub fn limit_deadline(&mut self, deadline: Instant) {
        self.0.deadline = Some(self.0.deadline.map_or(deadline, |current| current.min(deadline)));
    }

    /// Values that layers pass inwards, by type. They never travel.
    ///
    /// Over HTTP a server starts with the HTTP request's extensions and its [`HeaderMap`](http::HeaderMap).
    pub fn extensions(&self) -> &Extensions {
        &self.0.extensions
    }

    /// The extensions, to change.
    pub fn extensions_mut(&mut self) -> &mut Extensions {
        &mut self.0.extensions
    }

    /// The caller, on a server that accepted the connection itself.
    pub fn peer(&self) -> Option<&Peer> {
        self.0.peer.as_deref()
    }

    /// The call's `tracing` span. A server enters it only after its layers' `call` methods have returned.
    pub fn span(&self) -> &Span {
        &self.0.span
    }
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request")
            .field("message", &self.message().name())
            .field("parameters", &self.0.parameters)
            .field("metadata", &self.0.metadata)
            .field("peer", &self.0.peer)
            .finish_non_exhaustive()
    }
}
