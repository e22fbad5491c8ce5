//! Estimates the memory that a schema holds, for caches that are bounded in bytes.

use super::{Field, Kind, Name, Node, Properties, Schema};
use crate::syntax::Json;

/// The most that an allocator adds to a block, with the counts of an `Arc`.
const OVERHEAD: usize = 48;

impl Schema {
    /// An upper estimate of the bytes that this schema's whole graph holds.
    pub fn memory_size(&self) -> usize {
        list(&self.graph.nodes, node) + OVERHEAD
    }
}

#[doc(hidden)]
impl Properties {
    /// An upper estimate of the bytes that the attributes hold.
    pub fn memory_size(&self) -> usize {
        // The list grew by doubling, from four.
        let slots = self.iter().len() * 4 * size_of::<(String, Json)>();
        block(slots) + self.iter().map(|(key, value)| text(key) + json(value)).sum::<usize>()
    }
}

fn node(node: &Node) -> usize {
    let index = |len: usize| block(len * size_of::<usize>());
    let own = match &node.kind {
        Kind::Union(union) => list(&union.branches, |_| 0) + index(union.branches.len()),
        Kind::Record(record) => list(&record.fields, field) + index(record.fields.len()),
        Kind::Enum(symbols) => list(&symbols.symbols, |symbol| text(symbol)) + index(symbols.symbols.len()),
        _ => 0,
    };
    let names = node.kind.name().into_iter().chain(node.kind.aliases());
    let names: usize = names.map(|name| text(name.full()) + 4 * size_of::<Name>()).sum();
    own + names + node.kind.doc().map_or(0, text) + node.properties.memory_size()
}

fn field(field: &Field) -> usize {
    text(&field.name)
        + field.doc.as_deref().map_or(0, text)
        + field.default.as_ref().map_or(0, |default| json(&default.json) + block(default.encoded.len()))
        + list(&field.aliases, |alias| text(alias))
        + field.properties.memory_size()
}

fn json(value: &Json) -> usize {
    match value {
        Json::String(string) => text(string),
        Json::Array(items) => list(items, json),
        Json::Object(members) => list(members, |(key, value)| text(key) + json(value)),
        _ => 0,
    }
}

fn list<T>(items: &Vec<T>, held: impl Fn(&T) -> usize) -> usize {
    let mut size = block(items.capacity() * size_of::<T>());
    for item in items {
        size += held(item);
    }
    size
}

fn text(text: &str) -> usize {
    block(text.len())
}

fn block(size: usize) -> usize {
    if size == 0 { 0 } else { size + OVERHEAD }
}
