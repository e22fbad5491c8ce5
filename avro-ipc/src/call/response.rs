use avro_core::{Limits, Payload};

use crate::Metadata;

/// The answer to a [`Request`](crate::Request): a result or a declared error, in the local protocol's schema.
///
/// A system error is the service's `Err` instead.
#[derive(Clone, Debug)]
pub struct Response {
    pub(crate) metadata: Metadata,
    pub(crate) body: Result<Payload, Payload>,
    /// The limits of the channel that the response came through, for whoever decodes it above the layers.
    pub(crate) limits: Limits,
}

impl Response {
    /// A result: one datum of the message's response schema.
    #[inline]
    pub fn success(result: impl Into<Payload>) -> Self {
        Self::new(Metadata::new(), Ok(result.into()))
    }

    /// A declared error: one datum of the message's error union, branch index included.
    pub fn declared_error(error: impl Into<Payload>) -> Self {
        Self::new(Metadata::new(), Err(error.into()))
    }

    #[inline]
    pub(crate) fn new(metadata: Metadata, body: Result<Payload, Payload>) -> Self {
        Self { metadata, body, limits: Limits::default() }
    }

    /// The answer to a ping, or to a one-way message that carried a handshake.
    pub(crate) fn null() -> Self {
        Self::success(Payload::default())
    }

    /// The encoded result, or the encoded declared error.
    pub fn body(&self) -> Result<&Payload, &Payload> {
        self.body.as_ref()
    }

    /// The metadata that travels with the response.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The metadata, to change.
    pub fn metadata_mut(&mut self) -> &mut Metadata {
        &mut self.metadata
    }
}
