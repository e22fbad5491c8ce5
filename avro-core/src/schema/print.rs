//! Writes schemas as JSON.

use std::collections::HashSet;
use std::fmt;

use super::{Field, Kind, Name, Node, NodeId, Order, Parser, Properties, Schema};
use crate::syntax::{indent, write_string};

impl Schema {
    /// The specification's Parsing Canonical Form: all that bears on how data is read, and nothing else.
    pub fn canonical_form(&self) -> String {
        let mut out = String::new();
        Printer { is_canonical: true, ..Printer::new(self) }.schema(&mut out, self.root, None);
        out
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = String::new();
        Printer::new(self).schema(&mut out, self.root, None);
        f.write_str(&if f.alternate() { indent(&out) } else { out })
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Schema({self})")
    }
}

/// Writes several types of one graph into one JSON document, defining each name where it is first used.
///
/// For one schema, `to_string` is enough.
#[derive(Debug)]
pub struct Printer<'a> {
    graph: &'a Schema,
    is_canonical: bool,
    defined: HashSet<&'a str>,
    deepest: usize,
    /// What is left to write, last first. A chain of named types nests as deep as it is long, so this cannot recurse.
    steps: Vec<Step<'a>>,
}

#[derive(Clone, Copy, Debug)]
struct Context<'a> {
    namespace: Option<&'a str>,
    depth: usize,
}

#[derive(Debug)]
enum Step<'a> {
    Type(NodeId, Context<'a>),
    Field(&'a Field, Context<'a>),
    FieldEnd(&'a Field),
    ObjectEnd(&'a Properties),
    Text(&'static str),
}

impl<'a> Printer<'a> {
    /// A printer for the types in the graph of `schema`.
    pub fn new(schema: &'a Schema) -> Self {
        Self { graph: schema, is_canonical: false, defined: HashSet::new(), deepest: 0, steps: Vec::new() }
    }

    /// Whether the type has been defined or [declared](Self::declare).
    pub fn is_defined(&self, id: NodeId) -> bool {
        self.graph[id].kind.name().is_some_and(|name| self.defined.contains(name.full()))
    }

    /// From now on refers to the type by name. Write its [`definition`](Self::definition) somewhere.
    pub fn declare(&mut self, id: NodeId) {
        self.defined.extend(self.graph[id].kind.name().map(Name::full));
    }

    /// Appends a type, as it is written inside `namespace`.
    pub fn schema(&mut self, out: &mut String, id: NodeId, namespace: Option<&'a str>) {
        self.steps.push(Step::Type(id, Context { namespace, depth: 0 }));
        self.run(out);
    }

    /// Appends a type in full, even if it was declared.
    pub fn definition(&mut self, out: &mut String, id: NodeId, namespace: Option<&'a str>) {
        if let Some(name) = self.graph[id].kind.name() {
            self.defined.remove(name.full());
        }
        self.schema(out, id, namespace);
    }

    /// Appends an array of fields, as it is written inside `namespace`.
    pub fn fields(&mut self, out: &mut String, fields: &'a [Field], namespace: Option<&'a str>) {
        self.list(out, fields.iter().map(|field| Step::Field(field, Context { namespace, depth: 0 })));
        self.run(out);
    }

    /// Whether what has been written nests deeper than `parser` allows.
    pub fn is_too_deep_for(&self, parser: &Parser) -> bool {
        self.deepest > parser.max_depth
    }

    fn run(&mut self, out: &mut String) {
        while let Some(step) = self.steps.pop() {
            match step {
                Step::Type(id, context) => self.node(out, &self.graph[id], context),
                Step::Field(field, context) => {
                    member(out, "{\"name\":", &field.name);
                    out.push_str(",\"type\":");
                    self.steps.extend([Step::FieldEnd(field), Step::Type(field.node, context)]);
                }
                Step::FieldEnd(_) | Step::ObjectEnd(_) if self.is_canonical => out.push('}'),
                Step::FieldEnd(field) => {
                    field_attributes(out, field);
                    self.steps.push(Step::ObjectEnd(&field.properties));
                }
                Step::ObjectEnd(properties) => {
                    properties.write_members(out);
                    out.push('}');
                }
                Step::Text(text) => out.push_str(text),
            }
        }
    }

    fn node(&mut self, out: &mut String, node: &'a Node, outer: Context<'a>) {
        let kind = &node.kind;
        let inner = Context { namespace: kind.name().map_or(outer.namespace, Name::namespace), depth: outer.depth + 1 };
        if let Some(name) = kind.name() {
            if !self.defined.insert(name.full()) {
                return self.reference(out, name, outer.namespace);
            }
            self.header(out, kind, name, outer.namespace);
        } else if let Kind::Union(union) = kind {
            self.deepest = self.deepest.max(inner.depth);
            return self.list(out, union.branches.iter().map(|&branch| Step::Type(branch, inner)));
        } else if kind.children().next().is_none() && (self.is_canonical || node.properties.is_empty()) {
            return write_string(out, kind.type_name());
        } else {
            member(out, "{\"type\":", kind.type_name());
        }

        self.steps.push(Step::ObjectEnd(&node.properties));
        match kind {
            Kind::Array(id) | Kind::Map(id) => {
                self.deepest = self.deepest.max(inner.depth);
                out.push_str(if let Kind::Array(_) = kind { ",\"items\":" } else { ",\"values\":" });
                self.steps.push(Step::Type(*id, inner));
            }
            Kind::Record(record) => {
                self.deepest = self.deepest.max(inner.depth);
                out.push_str(",\"fields\":");
                self.list(out, record.fields.iter().map(|field| Step::Field(field, inner)));
            }
            Kind::Enum(symbols) => {
                strings(out, ",\"symbols\":", symbols.symbols.iter());
                if let Some(default) = symbols.default.filter(|_| !self.is_canonical) {
                    member(out, ",\"default\":", &symbols.symbols[default]);
                }
            }
            Kind::Fixed(fixed) => out.extend([",\"size\":", &fixed.size.to_string()]),
            _ => {}
        }
    }

    fn header(&self, out: &mut String, kind: &Kind, name: &Name, namespace: Option<&str>) {
        if self.is_canonical {
            member(out, "{\"name\":", name.full());
            return member(out, ",\"type\":", kind.type_name());
        }
        let is_error = matches!(kind, Kind::Record(record) if record.is_error);
        member(out, "{\"type\":", if is_error { "error" } else { kind.type_name() });
        member(out, ",\"name\":", name.short());
        if name.namespace() != namespace {
            member(out, ",\"namespace\":", name.namespace().unwrap_or_default());
        }
        if let Some(doc) = kind.doc() {
            member(out, ",\"doc\":", doc);
        }
        if !kind.aliases().is_empty() {
            strings(out, ",\"aliases\":", kind.aliases().iter().map(|alias| alias.relative_to(name.namespace())));
        }
    }

    fn reference(&self, out: &mut String, name: &Name, namespace: Option<&str>) {
        if self.is_canonical {
            return write_string(out, name.full());
        }
        write_string(out, &name.reference(namespace, |other| self.defined.contains(other.full())));
    }

    fn list(&mut self, out: &mut String, items: impl DoubleEndedIterator<Item = Step<'a>> + ExactSizeIterator) {
        out.push('[');
        self.steps.push(Step::Text("]"));
        for (position, item) in items.enumerate().rev() {
            self.steps.push(item);
            self.steps.extend((position > 0).then_some(Step::Text(",")));
        }
    }
}

fn field_attributes(out: &mut String, field: &Field) {
    if let Some(doc) = &field.doc {
        member(out, ",\"doc\":", doc);
    }
    if let Some(default) = &field.default {
        out.push_str(",\"default\":");
        default.json.write(out);
    }
    if field.order != Order::Ascending {
        member(out, ",\"order\":", field.order.name());
    }
    if !field.aliases.is_empty() {
        strings(out, ",\"aliases\":", field.aliases.iter());
    }
}

fn member(out: &mut String, opening: &str, value: &str) {
    out.push_str(opening);
    write_string(out, value);
}

fn strings(out: &mut String, opening: &str, values: impl Iterator<Item = impl AsRef<str>>) {
    out.extend([opening, "["]);
    for (position, value) in values.enumerate() {
        member(out, if position > 0 { "," } else { "" }, value.as_ref());
    }
    out.push(']');
}
