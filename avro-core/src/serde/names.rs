//! Pairing Rust's names with a schema's. An exact match wins; failing one, case, `_` and `-` do not count.

use crate::Schema;
use crate::schema::{Enum, Field, Kind, LogicalType, Node, NodeId, Record, Union};

/// `left == right`, without the call to `memcmp` that would dominate the cost of a small field.
#[inline(always)]
pub(super) fn same(left: &str, right: &str) -> bool {
    #[inline(always)]
    fn same_ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        left.first_chunk::<N>() == right.first_chunk() && left.last_chunk::<N>() == right.last_chunk()
    }

    let (left, right) = (left.as_bytes(), right.as_bytes());
    left.len() == right.len()
        && match left.len() {
            2..4 => same_ends::<2>(left, right),
            4..8 => same_ends::<4>(left, right),
            8..=16 => same_ends::<8>(left, right),
            _ => left == right,
        }
}

fn alike(left: &str, right: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !matches!(byte, b'_' | b'-' | b'.')).map(|byte| byte.to_ascii_lowercase())
    }
    letters(left).eq(letters(right))
}

/// Whether `keys` are exactly the record's fields, in order.
#[inline(always)]
pub(super) fn has_fields(record: &Record, keys: &[&str]) -> bool {
    record.fields.len() == keys.len() && keys.iter().zip(&record.fields).all(|(key, field)| same(key, &field.name))
}

/// The position of the field that takes the Rust field `key`. It is most likely `expected`.
pub(super) fn field_for(record: &Record, key: &str, expected: usize) -> Option<usize> {
    let fields = &record.fields;
    record
        .position(key)
        .or_else(|| fields.iter().position(|field| field.aliases.iter().any(|alias| alias == key)))
        .or_else(|| (expected..fields.len()).chain(0..expected).find(|&at| alike(&fields[at].name, key)))
}

/// The Rust field among `keys` that takes `field`, or else the field's own name. It is most likely at `expected`.
pub(super) fn key_for<'a>(record: &Record, field: &'a Field, keys: &[&'a str], expected: usize) -> &'a str {
    if keys.iter().any(|key| same(key, &field.name)) {
        return &field.name;
    }
    let (before, after) = keys.split_at(expected.min(keys.len()));
    let unclaimed = |key: &&&str| record.position(key).is_none();
    let alias = field.aliases.iter().find_map(|alias| keys.iter().filter(|key| *key == alias).find(unclaimed));
    alias
        .or_else(|| after.iter().chain(before).filter(|key| alike(key, &field.name)).find(unclaimed))
        .map_or(&field.name, |key| key)
}

/// The position of the symbol that stands for `variant`.
pub(super) fn symbol_for(symbols: &Enum, variant: &str) -> Option<usize> {
    symbols.position(variant).or_else(|| symbols.symbols.iter().position(|symbol| alike(symbol, variant)))
}

/// The variant that stands for `symbol`.
pub(super) fn variant_for(symbols: &Enum, symbol: &str, variants: &[&'static str]) -> Option<&'static str> {
    let unclaimed = |variant: &&&str| alike(variant, symbol) && symbols.position(variant).is_none();
    variants.iter().find(|variant| same(variant, symbol)).or_else(|| variants.iter().find(unclaimed)).copied()
}

/// A quick test for a variant that stands in its branch's place and bears its name, as nearly all do.
#[inline(always)]
pub(super) fn plainly_names(variant: &str, branch: &Node) -> bool {
    match branch.kind.name() {
        Some(name) => same(variant, name.short()),
        None => variant.eq_ignore_ascii_case(branch.kind.type_name()),
    }
}

/// Finds the candidate whose Rust name best names its branch.
pub(super) fn best_named<'a, T>(candidates: impl Iterator<Item = (T, &'a str, &'a Node)> + Clone) -> Option<T> {
    let find = |names: fn(&str, &Node) -> bool| candidates.clone().find(|(_, name, branch)| names(name, branch));
    find(|name, branch| same(name, branch.kind.label()))
        .or_else(|| find(|name, branch| same(name, short_name(branch))))
        .or_else(|| find(|name, branch| alike(name, branch.kind.label())))
        .or_else(|| find(|name, branch| alike(name, short_name(branch))))
        .map(|(candidate, ..)| candidate)
}

/// Whether `variant` may take null by its place alone. Beside a string or an enum, it could as well be a symbol.
pub(super) fn may_be_null(schema: &Schema, union: &Union, variant: &str) -> bool {
    let takes_symbols = |&branch: &NodeId| matches!(schema[branch].kind, Kind::String | Kind::Enum(_));
    union.branches.len() != 2
        || !union.branches.iter().any(takes_symbols)
        || alike(variant, "null")
        || alike(variant, "none")
}

/// Whether a count of the logical type `clock` keeps its meaning as `node`.
pub(super) fn has_unit_of(clock: &str, node: &Node) -> bool {
    node.logical_type.is_none_or(|logical_type| same(logical_type.name(), clock))
}

fn short_name(branch: &Node) -> &str {
    match branch.kind.name() {
        Some(name) => name.short(),
        None => branch.logical_type.map_or(branch.kind.type_name(), LogicalType::name),
    }
}
