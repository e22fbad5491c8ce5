//! Types and names as error messages show them. Names can come from a peer, so they are cut short and escaped.

use crate::Schema;
use crate::binary::error::Path;
use crate::schema::{Kind, LogicalType, Node, NodeId};

/// The most names that a message lists.
const LISTED: usize = 8;

pub(crate) fn quoted(name: &str) -> String {
    format!("`{}`", Path::printable(name))
}

/// Such as `long (timestamp-millis)`, ``record `acme.Order` `` or `union [null, string]`.
pub(crate) fn type_of(schema: &Schema, node: NodeId) -> String {
    type_of_node(schema, &schema[node])
}

pub(crate) fn type_of_node(schema: &Schema, node: &Node) -> String {
    let kind = match &node.kind {
        Kind::Union(union) => format!("union [{}]", list(union.branches.iter().map(|&id| schema[id].kind.label()))),
        Kind::Fixed(fixed) => format!("fixed {} of {} bytes", quoted(fixed.name.full()), fixed.size),
        kind if kind.name().is_some() => format!("{} {}", kind.type_name(), quoted(kind.label())),
        kind => kind.type_name().to_owned(),
    };
    match node.logical_type {
        Some(LogicalType::Decimal { precision, scale }) => format!("{kind} (decimal({precision}, {scale}))"),
        Some(logical_type) => format!("{kind} ({})", logical_type.name()),
        None => kind,
    }
}

pub(crate) fn missing_field(name: &str) -> String {
    format!("the field {} is missing, and has no default", quoted(name))
}

/// Says that `name` is no `what`, and which of `known` was probably meant.
///
/// ```
/// let text = avro_core::unknown("field", "nmae", ["id", "name"].into_iter());
/// assert_eq!(text, "unknown field `nmae`; did you mean `name`?");
/// let text = avro_core::unknown("field", "size", ["id", "name"].into_iter());
/// assert_eq!(text, "unknown field `size`; expected one of: id, name");
/// ```
pub fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let hint = match closest(name, known.clone()) {
        Some(meant) => format!("did you mean {}?", quoted(meant)),
        None if known.clone().next().is_none() => "there are none".to_owned(),
        None => format!("expected one of: {}", list(known)),
    };
    format!("unknown {what} {}; {hint}", quoted(name))
}

/// The one of `known` that `name` is most likely a misspelling of, if any is close.
pub(crate) fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // A distance costs the product of the lengths.
    const LONGEST: usize = 128;
    if name.len() > LONGEST {
        return None;
    }
    let (name, allowed) = (name.to_lowercase(), name.len().div_ceil(3));
    let near = known.into_iter().filter(|known| known.len().abs_diff(name.len()) <= allowed);
    let distances = near.map(|known| (strsim::osa_distance(&name, &known.to_lowercase()), known));
    let close = distances.filter(|&(distance, _)| distance <= allowed && distance < name.len());
    close.min_by_key(|&(distance, _)| distance).map(|(_, known)| known)
}

fn list<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let mut shown: Vec<_> = names.by_ref().take(LISTED).map(Path::printable).collect();
    shown.extend(names.next().map(|_| "…".to_owned()));
    shown.join(", ")
}
