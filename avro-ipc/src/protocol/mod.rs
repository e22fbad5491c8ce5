//! Protocols: named types, and the messages that use them.

mod compatibility;
pub(crate) mod draft;
mod hash;
mod message;
mod print;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use avro_core::schema::build::{Builder, Problem, Source};
use avro_core::schema::{Name, Parser, Properties};
use avro_core::{Schema, SchemaError};
pub use compatibility::{Incompatibility, MessagePart};
use draft::{Draft, Header};
pub use hash::ProtocolHash;
pub use message::Message;
pub(crate) use print::types_to_json;

/// An Avro protocol. Cloning it is cheap.
///
/// ```
/// let protocol = avro_ipc::Protocol::parse(
///     r#"{"protocol": "com.acme.Clock", "messages": {"now": {"request": [], "response": "long"}}}"#,
/// )?;
/// assert_eq!(protocol.name().short(), "Clock");
/// assert_eq!(protocol.messages()[0].response().to_string(), r#""long""#);
/// # Ok::<(), avro_core::SchemaError>(())
/// ```
#[derive(Clone)]
pub struct Protocol(Arc<Inner>);

struct Inner {
    outline: Outline,
    /// The positions of the messages, sorted by [`search_key`].
    by_name: Vec<usize>,
    text: String,
    hash: ProtocolHash,
}

/// All that a protocol says. Its schemas share one graph.
struct Outline {
    header: Header,
    types: Vec<Schema>,
    messages: Vec<Message>,
}

impl Protocol {
    /// Reads your own protocol from JSON, strictly and with the default limits of [`Parser`].
    ///
    /// # Errors
    ///
    /// If the text is not a valid protocol, or is past a limit.
    pub fn parse(text: &str) -> Result<Self, SchemaError> {
        Self::parse_with(&Parser::new(), text)
    }

    /// Reads the protocol that a peer sent, [leniently](Parser::lenient), and keeps its text and so its hash.
    ///
    /// # Errors
    ///
    /// If the text does not say how to read the peer's messages, or is past a limit.
    pub fn parse_peer(text: &str) -> Result<Self, SchemaError> {
        Self::parse_with(&Parser::new().lenient(), text)
    }

    /// Reads JSON with other limits: as [`parse_peer`](Self::parse_peer) if the parser is lenient, and otherwise as
    /// [`parse`](Self::parse).
    ///
    /// # Errors
    ///
    /// As those do.
    pub fn parse_with(parser: &Parser, text: &str) -> Result<Self, SchemaError> {
        let read = |builder: &mut Builder| Draft::from_protocol(builder, 0, &parser.read_json(0, text)?);
        Self::from_source(parser, Source { path: None, text }, parser.is_lenient().then_some(text), read)
    }

    /// Makes a protocol of one text, numbered 0, that imports nothing.
    pub(crate) fn from_source(
        parser: &Parser,
        source: Source<'_>,
        text_to_send: Option<&str>,
        read: impl FnOnce(&mut Builder) -> Result<Draft, Problem>,
    ) -> Result<Self, SchemaError> {
        let build = || {
            let mut builder = Builder::new(*parser);
            let draft = read(&mut builder)?;
            let outline = Outline::assemble(draft.standalone()?, &draft.entries, &builder.finish()?, parser)?;
            Ok(Self::new(outline, text_to_send))
        };
        build().map_err(|problem: Problem| problem.locate(|_| source))
    }

    fn new(outline: Outline, text: Option<&str>) -> Self {
        let mut by_name: Vec<usize> = (0..outline.messages.len()).collect();
        by_name.sort_by_key(|&position| search_key(outline.messages[position].name()));
        let text = text.map_or_else(|| outline.to_json(), String::from);
        Self(Arc::new(Inner { hash: ProtocolHash::of(text.as_bytes()), outline, by_name, text }))
    }

    /// The protocol's name. It may be any text: yaq's have hyphens.
    pub fn name(&self) -> &Name {
        &self.0.outline.header.name
    }

    /// The protocol's documentation.
    pub fn doc(&self) -> Option<&str> {
        self.0.outline.header.doc.as_deref()
    }

    /// The protocol's further attributes.
    pub fn properties(&self) -> &Properties {
        &self.0.outline.header.properties
    }

    /// Every named type that the protocol declares or uses, each after those that it uses unless they use it too.
    pub fn types(&self) -> &[Schema] {
        &self.0.outline.types
    }

    /// The messages, in the order declared.
    pub fn messages(&self) -> &[Message] {
        &self.0.outline.messages
    }

    /// The message called `name`.
    #[inline]
    pub fn message(&self, name: &str) -> Option<&Message> {
        let (messages, by_name) = (self.messages(), &self.0.by_name);
        let found = by_name.binary_search_by_key(&search_key(name), |&position| search_key(messages[position].name()));
        found.ok().map(|slot| &messages[by_name[slot]])
    }

    /// The text of a handshake: [`to_json`](Self::to_json) for your own protocol, and for a peer's the text that it sent.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The hash of [`text`](Self::text).
    pub fn hash(&self) -> ProtocolHash {
        self.0.hash
    }

    /// The protocol as compact, standard JSON, in the form that other implementations all read.
    pub fn to_json(&self) -> String {
        self.0.outline.to_json()
    }

    /// An upper estimate of the bytes that the protocol holds.
    pub fn memory_size(&self) -> usize {
        let Inner { outline, by_name, text, .. } = &*self.0;
        // Names and docs are no longer than the text that holds them, and a small block costs up to this much more.
        let overhead = 64;
        let per_message = |message: &Message| 2 * overhead + message.properties().memory_size();
        (size_of::<Inner>() + 8 * overhead + 2 * text.capacity())
            + outline.graph().map_or(0, Schema::memory_size)
            + outline.header.properties.memory_size()
            + outline.types.capacity() * size_of::<Schema>()
            + outline.messages.capacity() * size_of::<Message>()
            + outline.messages.iter().map(per_message).sum::<usize>()
            + size_of_val(by_name.as_slice())
    }
}

impl FromStr for Protocol {
    type Err = SchemaError;

    fn from_str(text: &str) -> Result<Self, SchemaError> {
        Self::parse(text)
    }
}

impl fmt::Debug for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Protocol").field("name", self.name()).field("hash", &self.hash()).finish_non_exhaustive()
    }
}

impl Outline {
    /// Any schema of the protocol, if it has one.
    fn graph(&self) -> Option<&Schema> {
        self.types.first().or(self.messages.first().map(Message::request))
    }
}

/// An order that settles most comparisons without reading the text.
#[inline]
fn search_key(name: &str) -> (usize, &str) {
    (name.len(), name)
}
