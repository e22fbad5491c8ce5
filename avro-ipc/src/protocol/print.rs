//! Writes the JSON that we send. Its form is the one that Java, Python, avsc and Ruby all accept.

use avro_core::Schema;
use avro_core::schema::{Parser, Printer};
use avro_core::syntax::write_string;

use super::{Message, Outline};

impl Outline {
    pub(super) fn to_json(&self) -> String {
        let name = &self.header.name;
        let mut out = String::from("{\"protocol\":");
        write_string(&mut out, name.short());
        out.push_str(",\"namespace\":");
        write_string(&mut out, name.namespace().unwrap_or_default());
        if let Some(doc) = &self.header.doc {
            out.push_str(",\"doc\":");
            write_string(&mut out, doc);
        }
        self.header.properties.write_members(&mut out);

        let Some(graph) = self.graph() else {
            return out + ",\"types\":[],\"messages\":{}}";
        };
        out.push_str(",\"types\":");
        let mut printer = write_types(&mut out, graph, &self.types, name.namespace());
        out.push_str(",\"messages\":{");
        for message in &self.messages {
            out.push_str(if message.index > 0 { "," } else { "" });
            write_message(&mut out, &mut printer, message, name.namespace());
        }
        out + "}}"
    }
}

/// A JSON array that defines `types`, which share a graph.
pub(crate) fn types_to_json(types: &[Schema]) -> String {
    let Some(graph) = types.first() else {
        return "[]".into();
    };
    let mut out = String::new();
    write_types(&mut out, graph, types, None);
    out
}

/// Appends an array of definitions, and gives a printer that knows them.
///
/// Only Java reads a forward reference, so types that use each other are defined one inside another. If that nests
/// deeper than a parser allows, forward references are the only way left.
fn write_types<'a>(out: &mut String, graph: &'a Schema, types: &[Schema], namespace: Option<&'a str>) -> Printer<'a> {
    let start = out.len();
    let mut printer = Printer::new(graph);
    write_list(out, types, |out, schema| {
        if !printer.is_defined(schema.root()) {
            printer.schema(out, schema.root(), namespace);
        }
    });
    if printer.is_too_deep_for(&Parser::new()) {
        out.truncate(start);
        write_list(out, types, |out, schema| printer.definition(out, schema.root(), namespace));
    }
    printer
}

fn write_message<'a>(out: &mut String, printer: &mut Printer<'a>, message: &'a Message, namespace: Option<&'a str>) {
    write_string(out, &message.name);
    out.push_str(":{");
    if let Some(doc) = &message.doc {
        out.push_str("\"doc\":");
        write_string(out, doc);
        out.push(',');
    }
    out.push_str("\"request\":");
    printer.fields(out, message.parameters(), namespace);
    out.push_str(",\"response\":");
    printer.schema(out, message.response.root(), namespace);
    if !message.declared_errors().is_empty() {
        out.push_str(",\"errors\":");
        write_list(out, message.declared_errors(), |out, &error| printer.schema(out, error, namespace));
    }
    if message.is_one_way {
        out.push_str(",\"one-way\":true");
    }
    message.properties.write_members(out);
    out.push('}');
}

/// Appends an array of what `write` makes of each item, which may be nothing.
fn write_list<T>(out: &mut String, items: &[T], mut write: impl FnMut(&mut String, &T)) {
    out.push('[');
    for item in items {
        let before = out.len();
        write(out, item);
        out.extend((out.len() > before).then_some(','));
    }
    out.truncate(out.trim_end_matches(',').len());
    out.push(']');
}
