//! Compares types.

use std::collections::HashSet;
use std::iter::zip;

use super::{Field, Kind, Node, NodeId, Schema};

/// How much two types must share to count as the same.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Detail {
    /// Names, structure and logical types: all that reading a value depends on.
    Encoding,
    /// Also defaults, sort orders and properties: what Java compares.
    Meaning,
    /// Also docs and aliases.
    Everything,
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        let mut seen = HashSet::new();
        let is_open = |a, b| (a != b || !self.shares_graph(other)) && seen.insert((a, b));
        same([&self.graph.nodes, &other.graph.nodes], (self.root, other.root), Detail::Everything, is_open)
    }
}

impl Eq for Schema {}

/// Compares two definitions in one graph. There a name has one node, so the walk stops at every other named type.
pub(super) fn same_definition(nodes: &[Node], a: NodeId, b: NodeId, detail: Detail) -> bool {
    same([nodes, nodes], (a, b), detail, |a, b| a != b)
}

/// Walks two graphs in step, looking only at the pairs of nodes for which `is_open` says that it is needed.
fn same(
    graphs: [&[Node]; 2],
    roots: (NodeId, NodeId),
    detail: Detail,
    mut is_open: impl FnMut(NodeId, NodeId) -> bool,
) -> bool {
    let mut pending = vec![roots];
    while let Some((a, b)) = pending.pop() {
        if is_open(a, b) {
            let (a, b) = (&graphs[0][a.0], &graphs[1][b.0]);
            if !same_node(a, b, detail) {
                return false;
            }
            pending.extend(zip(a.kind.children(), b.kind.children()));
        }
    }
    true
}

/// Compares all but the types inside.
fn same_node(a: &Node, b: &Node, detail: Detail) -> bool {
    let ignore_meaning = detail < Detail::Meaning;
    let same_kind = match (&a.kind, &b.kind) {
        (Kind::Union(a), Kind::Union(b)) => a.branches.len() == b.branches.len(),
        (Kind::Fixed(a), Kind::Fixed(b)) => a.size == b.size,
        (Kind::Enum(a), Kind::Enum(b)) => a.symbols == b.symbols && (ignore_meaning || a.default == b.default),
        (Kind::Record(a), Kind::Record(b)) => {
            a.fields.len() == b.fields.len()
                && zip(&a.fields, &b.fields).all(|(a, b)| same_field(a, b, detail))
                && (ignore_meaning || a.is_error == b.is_error)
        }
        (a, b) => a.type_name() == b.type_name(),
    };
    same_kind
        && a.kind.name() == b.kind.name()
        && a.logical_type == b.logical_type
        && (ignore_meaning || a.properties == b.properties)
        && (detail < Detail::Everything || (a.kind.doc() == b.kind.doc() && a.kind.aliases() == b.kind.aliases()))
}

fn same_field(a: &Field, b: &Field, detail: Detail) -> bool {
    // `1` and `1.0` encode alike, and a map's entries in another order do not.
    let same_default = || match (&a.default, &b.default) {
        (Some(a), Some(b)) => a.encoded == b.encoded || a.json == b.json,
        (a, b) => a.is_none() && b.is_none(),
    };
    a.name == b.name
        && (detail < Detail::Meaning || (same_default() && a.order == b.order && a.properties == b.properties))
        && (detail < Detail::Everything || (a.doc == b.doc && a.aliases == b.aliases))
}
