//! What one text says, while its types are still in a [`Builder`] and may refer to other texts.

use std::collections::HashMap;

use avro_core::Schema;
use avro_core::schema::build::{Builder, Place, Problem, Scope};
use avro_core::schema::{Kind, Name, Parser, Properties};
use avro_core::syntax::{Content, Span, Tree};

use super::{Message, Outline, Protocol};

pub(crate) struct Draft {
    pub(crate) subject: Subject,
    pub(crate) entries: Vec<Entry>,
}

/// What a text as a whole defines. Numbers here and below are positions in what the builder returns.
pub(crate) enum Subject {
    Protocol(Header),
    Schema(usize),
    Nothing,
}

pub(crate) enum Entry {
    Type(usize),
    Message(MessageDraft),
    Import(Import),
}

#[derive(Clone)]
pub(crate) struct Import {
    pub(crate) format: Format,
    pub(crate) path: String,
    pub(crate) place: Place,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Idl,
    Protocol,
    Schema,
}

#[derive(Clone)]
pub(crate) struct Header {
    pub(crate) name: Name,
    pub(crate) place: Place,
    pub(super) doc: Option<String>,
    pub(super) properties: Properties,
}

pub(crate) struct MessageDraft {
    name: String,
    place: Place,
    doc: Option<String>,
    properties: Properties,
    request: usize,
    response: usize,
    pub(crate) errors: usize,
    is_one_way: bool,
}

impl Draft {
    pub(crate) fn from_schema(builder: &mut Builder, source: usize, tree: &Tree<'_>) -> Result<Self, Problem> {
        let root = builder.add(tree, Scope { source, namespace: None })?;
        Ok(Self { subject: Subject::Schema(root), entries: vec![Entry::Type(root)] })
    }

    pub(crate) fn from_protocol(builder: &mut Builder, source: usize, tree: &Tree<'_>) -> Result<Self, Problem> {
        let header = Header::read(source, tree)?;
        let scope = Scope { source, namespace: header.name.namespace() };
        let mut entries = Vec::new();
        if let Some(types) = present(tree, "types") {
            for definition in types.as_array().ok_or_else(|| scope.expected("an array of types", types))? {
                entries.push(Entry::Type(builder.add(definition, scope)?));
            }
        }
        if let Some(messages) = present(tree, "messages") {
            for (name, message) in
                messages.as_object().ok_or_else(|| scope.expected("an object of messages", messages))?
            {
                entries.push(Entry::Message(MessageDraft::read(builder, name, message, scope)?));
            }
        }
        Ok(Self { subject: Subject::Protocol(header), entries })
    }

    pub(crate) fn imports(&self) -> impl Iterator<Item = &Import> {
        self.entries.iter().filter_map(|entry| if let Entry::Import(import) = entry { Some(import) } else { None })
    }

    /// The header of a text that must be a whole protocol by itself.
    pub(super) fn standalone(&self) -> Result<&Header, Problem> {
        if let Some(import) = self.imports().next() {
            return Err(Problem::invalid(import.place, "imports are followed only by a `Loader`"));
        }
        match &self.subject {
            Subject::Protocol(header) => Ok(header),
            _ => Err(Problem::invalid(Place { source: 0, span: Span::default() }, "expected a protocol")),
        }
    }
}

impl Header {
    pub(crate) fn read(source: usize, object: &Tree<'_>) -> Result<Self, Problem> {
        let scope = Scope { source, namespace: None };
        let tree = scope.require(object, "a protocol", "protocol")?;
        let name = tree.as_str().ok_or_else(|| scope.expected("a name", tree))?;
        let is_used = |key: &str| matches!(key, "protocol" | "namespace" | "doc" | "types" | "messages");
        Ok(Self {
            name: Name::new(name, object.get("namespace").and_then(Tree::as_str)),
            place: scope.place(tree),
            doc: doc(object),
            properties: Properties::collect(object, is_used),
        })
    }
}

impl MessageDraft {
    pub(crate) fn read(
        builder: &mut Builder,
        name: &str,
        object: &Tree<'_>,
        scope: Scope<'_>,
    ) -> Result<Self, Problem> {
        object.as_object().ok_or_else(|| scope.expected("a message", object))?;
        let is_one_way = match present(object, "one-way") {
            Some(Tree { content: Content::Boolean(flag), .. }) => *flag,
            Some(other) => return Err(scope.expected("a boolean", other)),
            None => false,
        };
        let implied = |content| Tree { span: object.span, content };
        let request = scope.require(object, "a message", "request")?;
        let request = builder.add_parameters(Name::new(&format!("{name}_parameters"), None), request, scope)?;
        let response = match scope.require(object, "a message", "response") {
            Err(_) if is_one_way => builder.add(&implied(Content::String("null".into())), scope)?,
            response => builder.add(response?, scope)?,
        };

        let no_errors = implied(Content::Array(Vec::new()));
        let declared = present(object, "errors").unwrap_or(&no_errors);
        let mut branches = vec![implied(Content::String("string".into()))];
        branches.extend_from_slice(declared.as_array().ok_or_else(|| scope.expected("an array of errors", declared))?);
        let errors = builder.add(&Tree { span: declared.span, content: Content::Array(branches) }, scope)?;
        if builder.parser().is_lenient() {
            // avro-js sends error types as plain records.
            builder.mark_as_errors(errors);
        }

        let is_used = |key: &str| matches!(key, "doc" | "request" | "response" | "errors" | "one-way");
        let (place, properties) = (scope.place(object), Properties::collect(object, is_used));
        Ok(Self { name: name.into(), place, doc: doc(object), properties, request, response, errors, is_one_way })
    }

    fn finish(&self, index: usize, schemas: &[Schema], parser: &Parser) -> Result<Message, Problem> {
        let mut message = Message {
            index,
            name: self.name.clone(),
            doc: self.doc.clone(),
            properties: self.properties.clone(),
            request: schemas[self.request].clone(),
            response: schemas[self.response].clone(),
            errors: schemas[self.errors].clone(),
            is_one_way: self.is_one_way,
        };
        let has_reply = !matches!(message.response.node().kind, Kind::Null) || !message.declared_errors().is_empty();
        if parser.is_lenient() {
            message.is_one_way &= !has_reply;
            return Ok(message);
        }
        let invalid = |fault: &str| Problem::invalid(self.place, format!("the message `{}` {fault}", self.name));
        if self.is_one_way && has_reply {
            return Err(invalid("is one-way, so it can have no result and no errors"));
        }
        let mut errors = message.declared_errors().iter().map(|&error| &message.errors[error].kind);
        if let Some(other) = errors.find(|kind| !matches!(kind, Kind::Record(record) if record.is_error)) {
            return Err(invalid(&format!("throws `{}`, which is not an error type", other.label())));
        }
        Ok(message)
    }
}

impl Protocol {
    /// Makes a protocol of its own entries and those that it imports, given what the builder returned.
    pub(crate) fn assemble<'a>(
        header: &Header,
        entries: impl IntoIterator<Item = &'a Entry>,
        schemas: &[Schema],
        parser: &Parser,
    ) -> Result<Self, Problem> {
        Outline::assemble(header, entries, schemas, parser).map(|outline| Self::new(outline, None))
    }
}

impl Outline {
    pub(super) fn assemble<'a>(
        header: &Header,
        entries: impl IntoIterator<Item = &'a Entry>,
        schemas: &[Schema],
        parser: &Parser,
    ) -> Result<Self, Problem> {
        let mut roots = Vec::new();
        let mut messages: Vec<Message> = Vec::new();
        let mut positions = HashMap::new();
        for entry in entries {
            match entry {
                Entry::Type(position) => roots.push(schemas[*position].root()),
                Entry::Message(draft) => {
                    // As in Java, a later message replaces one of the same name.
                    let index = *positions.entry(&draft.name).or_insert(messages.len());
                    let message = draft.finish(index, schemas, parser)?;
                    match messages.get_mut(index) {
                        Some(earlier) => *earlier = message,
                        None => messages.push(message),
                    }
                }
                Entry::Import(_) => {}
            }
        }
        for message in &messages {
            roots.extend(message.request.node().kind.children());
            roots.extend([message.response.root(), message.errors.root()]);
        }
        let types = schemas.first().map(|graph| graph.named_types_of(roots)).unwrap_or_default();
        Ok(Self { header: header.clone(), types, messages })
    }
}

/// The member called `key`, unless it is null.
fn present<'t, 'a>(object: &'t Tree<'a>, key: &str) -> Option<&'t Tree<'a>> {
    object.get(key).filter(|value| !matches!(value.content, Content::Null))
}

fn doc(object: &Tree<'_>) -> Option<String> {
    object.get("doc").and_then(Tree::as_str).map(String::from)
}
