//! The rules that say which of the reader's types, branches and fields answer to the writer's.

use std::collections::HashMap;

use crate::Schema;
use crate::schema::{Kind, LogicalType, NodeId, Record, Union};

/// Whether two named types go by one name: namespaces aside, and the reader's aliases included.
pub(super) fn names_match(writer: &Kind, reader: &Kind) -> bool {
    let mut names = reader.name().into_iter().chain(reader.aliases());
    writer.name().is_some_and(|written| names.any(|name| name.short() == written.short()))
}

/// Whether a value keeps its meaning. A type with no annotation claims none.
pub(super) fn meanings_match(writer: Option<LogicalType>, reader: Option<LogicalType>) -> bool {
    use LogicalType::Decimal;
    match (writer, reader) {
        (Some(Decimal { precision, scale }), Some(Decimal { precision: room, scale: read_scale })) => {
            scale == read_scale && precision <= room
        }
        (Some(writer), Some(reader)) => writer == reader,
        _ => true,
    }
}

/// For each of the writer's fields, the position of the reader's that takes it.
pub(super) fn field_targets(writer: &Record, reader: &Record) -> Vec<Option<usize>> {
    let mut targets = vec![None; writer.fields.len()];
    let mut renamed = Vec::new();
    for (target, field) in reader.fields.iter().enumerate() {
        match writer.position(&field.name) {
            Some(source) => targets[source] = Some(target),
            None if field.aliases.is_empty() => {}
            None => renamed.push(target),
        }
    }
    // An alias renames the writer's field, so it wins over a reader's field that has since taken the old name.
    for &target in renamed.iter().rev() {
        if let Some(source) = reader.fields[target].aliases.iter().find_map(|alias| writer.position(alias)) {
            targets[source] = Some(target);
        }
    }
    targets
}

/// Chooses branches of the reader's unions, in time that does not grow with their width.
pub(super) struct Branches<'s> {
    reader: &'s Schema,
    other_names: HashMap<NodeId, OtherNames<'s>>,
}

/// A union's branches by their kind and a name other than their full one.
type OtherNames<'s> = HashMap<(Likeness, &'static str, &'s str), usize>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Likeness {
    Alias,
    ShortName,
    ShortAlias,
}

impl<'s> Branches<'s> {
    pub(super) fn new(reader: &'s Schema) -> Self {
        Self { reader, other_names: HashMap::new() }
    }

    /// The branch for `written`: the same type or full name, then an alias or the short name, then a promotion.
    pub(super) fn choose(&mut self, id: NodeId, union: &Union, written: &'s Kind) -> Option<usize> {
        let reader = self.reader;
        let labelled = |label, type_name| {
            reader.branch(union, label).filter(|&at| reader[union.branches[at]].kind.type_name() == type_name)
        };
        if let Some(same) = labelled(written.label(), written.type_name()) {
            return Some(same);
        }
        let Some(name) = written.name() else {
            return promotions(written).iter().filter_map(|&wider| labelled(wider, wider)).min();
        };
        let others = self.other_names.entry(id).or_insert_with(|| other_names(reader, union));
        [(Likeness::Alias, name.full()), (Likeness::ShortName, name.short()), (Likeness::ShortAlias, name.short())]
            .into_iter()
            .find_map(|(likeness, name)| others.get(&(likeness, written.type_name(), name)).copied())
    }
}

fn promotions(written: &Kind) -> &'static [&'static str] {
    match written {
        Kind::Int => &["long", "float", "double"],
        Kind::Long => &["float", "double"],
        Kind::Float => &["double"],
        Kind::String => &["bytes"],
        Kind::Bytes => &["string"],
        _ => &[],
    }
}

fn other_names<'s>(reader: &'s Schema, union: &Union) -> OtherNames<'s> {
    let mut names = HashMap::new();
    for (index, &branch) in union.branches.iter().enumerate() {
        let kind = &reader[branch].kind;
        let short = kind.name().map(|name| (Likeness::ShortName, name.short()));
        let aliases = kind.aliases().iter();
        let aliases =
            aliases.flat_map(|alias| [(Likeness::Alias, alias.full()), (Likeness::ShortAlias, alias.short())]);
        for (likeness, name) in aliases.chain(short) {
            names.entry((likeness, kind.type_name(), name)).or_insert(index);
        }
    }
    names
}
