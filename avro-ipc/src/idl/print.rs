//! Writes a protocol as IDL.
//!
//! The protocol may be a peer's, so each of its texts goes through [`identifier`], [`value`] or [`doc::comment`].

use std::collections::HashSet;

use avro_core::Schema;
use avro_core::schema::{Field, Kind, LogicalType, Name, Node, NodeId, Order, Properties};
use avro_core::syntax::{Json, write_string};

use super::{doc, keywords, lexer};
use crate::{Message, Protocol};

/// A list that would be wider than this gets a line for each item.
const WIDTH: usize = 80;

pub(super) fn protocol(protocol: &Protocol) -> String {
    let names = protocol.types().iter().filter_map(|schema| schema.node().kind.name()).collect();
    let namespace = protocol.name().namespace();
    let printer = |graph| Printer { graph, names: &names, namespace };
    let types = protocol.types().iter().map(|schema| printer(schema).named_type(schema.node()));
    let messages = protocol.messages().iter().map(|message| printer(message.request()).message(message));
    let body = types.chain(messages).collect::<Vec<_>>().join("\n");

    let own = namespace.map(|namespace| annotation("namespace", &Json::String(namespace.into())));
    let preamble = preamble("", protocol.doc(), own.into_iter().chain(annotations(protocol.properties())));
    format!("{preamble}protocol {} {{\n{body}}}\n", identifier(protocol.name().short()))
}

#[derive(Clone, Copy)]
struct Printer<'a> {
    graph: &'a Schema,
    names: &'a HashSet<&'a Name>,
    namespace: Option<&'a str>,
}

impl<'a> Printer<'a> {
    fn named_type(self, node: &'a Node) -> String {
        let name = node.kind.name().expect("a protocol's types are named");
        let namespace = name.namespace();
        let aliases = node.kind.aliases().iter().map(|alias| alias.relative_to(namespace).into_owned());
        let own = (namespace != self.namespace).then(|| Json::String(namespace.unwrap_or_default().into()));
        let own =
            own.map(|namespace| annotation("namespace", &namespace)).into_iter().chain(aliases_annotation(aliases));
        let preamble = preamble("  ", node.kind.doc(), own.chain(annotations(&node.properties)));

        let name = identifier(name.short());
        let declaration = match &node.kind {
            Kind::Record(record) => {
                let inside = Self { namespace, ..self };
                let fields: String =
                    record.fields.iter().map(|field| format!("\n    {};", inside.field(field))).collect();
                let keyword = if record.is_error { "error" } else { "record" };
                format!("{keyword} {name} {{{fields}{}}}", if fields.is_empty() { "" } else { "\n  " })
            }
            Kind::Enum(enumeration) => {
                let symbols: Vec<_> = enumeration.symbols.iter().map(|symbol| identifier(symbol)).collect();
                let default = enumeration.default.map(|position| format!(" = {};", symbols[position]));
                format!("enum {name} {{{}}}{}", list(&symbols, " "), default.unwrap_or_default())
            }
            Kind::Fixed(fixed) => format!("fixed {name}({});", fixed.size),
            _ => unreachable!("no other kind has a name"),
        };
        format!("{preamble}  {declaration}\n")
    }

    fn message(self, message: &Message) -> String {
        let response = match self.type_of(message.response().root(), None) {
            null if null == "null" => "void".into(),
            annotated if annotated.starts_with('@') => format!("({annotated})"),
            plain => plain,
        };
        let parameters: Vec<_> = message.parameters().iter().map(|parameter| self.field(parameter)).collect();
        let ending = match message.declared_errors() {
            _ if message.is_one_way() => " oneway".into(),
            [] => String::new(),
            errors => format!(" throws {}", self.types(errors)),
        };
        let preamble = preamble("  ", message.doc(), annotations(message.properties()));
        format!("{preamble}  {response} {}({}){ending};\n", identifier(message.name()), list(&parameters, ""))
    }

    /// A field or a parameter, to be written after four spaces.
    fn field(self, field: &Field) -> String {
        const INDENT: &str = "    ";
        let default = field.default.as_ref().map(|default| &default.json).or(field.properties.get("default"));
        let comment = field.doc.as_deref().and_then(|text| doc::comment(text, INDENT));
        let mut words = vec![self.type_of(field.node, default)];
        words.extend(field.doc.as_deref().filter(|_| comment.is_none()).map(doc_annotation));
        words.extend(
            (field.order != Order::Ascending).then(|| annotation("order", &Json::String(field.order.name().into()))),
        );
        words.extend(aliases_annotation(field.aliases.iter().cloned()));
        words.extend(field.properties.iter().filter(|(key, _)| *key != "default").map(|(key, it)| annotation(key, it)));
        words.push(identifier(&field.name));
        words.extend(default.map(|default| format!("= {}", value(default))));
        comment.map(|comment| format!("{comment}\n{INDENT}")).unwrap_or_default() + &words.join(" ")
    }

    fn type_of(self, id: NodeId, default: Option<&Json>) -> String {
        let node = &self.graph[id];
        if let Some(name) = node.kind.name() {
            return self.reference(name);
        }
        let (bare, implied) = match &node.kind {
            Kind::Array(inner) | Kind::Map(inner) => {
                (format!("{}<{}>", node.kind.type_name(), self.type_of(*inner, None)), 0)
            }
            Kind::Union(union) => return self.union(&union.branches, default),
            kind => logical_keyword(node).unwrap_or_else(|| (kind.type_name().into(), 0)),
        };
        annotations(&node.properties).skip(implied).chain([bare]).collect::<Vec<_>>().join(" ")
    }

    fn union(self, branches: &[NodeId], default: Option<&Json>) -> String {
        let is_null = |id: NodeId| matches!(self.graph[id].kind, Kind::Null) && self.graph[id].properties.is_empty();
        let optional = match (branches, default) {
            (&[null, other], None | Some(Json::Null)) => is_null(null).then_some(other),
            (&[other, null], Some(_)) => is_null(null).then_some(other),
            _ => None,
        };
        match optional.filter(|&other| !matches!(self.graph[other].kind, Kind::Array(_) | Kind::Map(_))) {
            Some(other) => self.type_of(other, None) + "?",
            None => format!("union {{ {} }}", self.types(branches)),
        }
    }

    fn types(self, ids: &[NodeId]) -> String {
        ids.iter().map(|&id| self.type_of(id, None)).collect::<Vec<_>>().join(", ")
    }

    fn reference(self, name: &Name) -> String {
        identifier(&name.reference(self.namespace, |other| self.names.contains(other)))
    }
}

/// The keyword for a primitive's logical type, and how many of the first properties it stands for.
fn logical_keyword(node: &Node) -> Option<(String, usize)> {
    let begins_with =
        |keys: &[&str]| node.properties.iter().map(|(key, _)| key).take(keys.len()).eq(keys.iter().copied());
    match node.logical_type? {
        LogicalType::Decimal { precision, scale } => {
            begins_with(&["logicalType", "precision", "scale"]).then(|| (format!("decimal({precision}, {scale})"), 3))
        }
        other => {
            let keyword = keywords::LOGICAL.iter().find(|keyword| keyword.logical_type == other.name())?;
            begins_with(&["logicalType"]).then(|| (keyword.word.into(), 1))
        }
    }
}

/// The lines before a declaration.
fn preamble(indent: &str, doc: Option<&str>, annotations: impl Iterator<Item = String>) -> String {
    let doc = doc.map(|text| doc::comment(text, indent).unwrap_or_else(|| doc_annotation(text)));
    doc.into_iter().chain(annotations).map(|line| format!("{indent}{line}\n")).collect()
}

/// The inside of a member's brackets: on one line between two `padding`s if it fits, or else a line for each item.
fn list(items: &[String], padding: &str) -> String {
    match items.join(", ") {
        line if line.is_empty() => line,
        line if line.len() <= WIDTH && !line.contains('\n') => format!("{padding}{line}{padding}"),
        _ => format!("\n    {}\n  ", items.join(",\n    ")),
    }
}

fn annotations(properties: &Properties) -> impl Iterator<Item = String> {
    properties.iter().map(|(key, json)| annotation(key, json))
}

fn aliases_annotation(aliases: impl Iterator<Item = String>) -> Option<String> {
    let aliases: Vec<_> = aliases.map(Json::String).collect();
    (!aliases.is_empty()).then(|| annotation("aliases", &Json::Array(aliases)))
}

/// For documentation that no comment can hold exactly.
fn doc_annotation(doc: &str) -> String {
    annotation("doc", &Json::String(doc.into()))
}

fn annotation(key: &str, json: &Json) -> String {
    // Nothing but a name can follow `@`, so a keyword needs no backticks there.
    format!("@{}({})", if lexer::is_plain(key) { key.into() } else { identifier(key) }, value(json))
}

fn identifier(name: &str) -> String {
    if name.split(['.', '-']).all(lexer::is_plain) && !keywords::is_keyword(name) {
        return name.into();
    }
    let mut quoted = String::new();
    write_string(&mut quoted, name);
    format!("`{}`", quoted[1..quoted.len() - 1].replace('`', "\\`"))
}

/// JSON with spaces, and with the bare words that IDL has for numbers that are not finite.
fn value(json: &Json) -> String {
    let mut parts = Vec::new();
    match json {
        Json::Array(items) => {
            for item in items {
                parts.push(value(item));
            }
            format!("[{}]", parts.join(", "))
        }
        Json::Object(members) => {
            for (key, member) in members {
                parts.push(format!("{}: {}", Json::String(key.clone()), value(member)));
            }
            format!("{{{}}}", parts.join(", "))
        }
        Json::Float(_) => json.to_string().replace('"', ""),
        _ => json.to_string(),
    }
}
