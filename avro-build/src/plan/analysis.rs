//! Where boxes go, and which traits hold.

use super::graph::Graph;
use super::{Item, Shape, Traits, Type};
use crate::MapType;
use crate::options::Options;

pub(super) fn analyse(items: &mut [Item], options: &Options) {
    // A cycle that any value can follow has a union on it. Boxing there does not depend on the order of the types.
    box_cycles(items, |link| link.is_branch);
    box_cycles(items, |_| true);
    derive_traits(items, options);
}

/// A place where one item holds another inline.
struct Link<'a> {
    ty: &'a mut Type,
    target: usize,
    is_branch: bool,
}

fn links(shape: &mut Shape) -> Vec<Link<'_>> {
    fn link(ty: &mut Type, is_branch: bool) -> Option<Link<'_>> {
        match ty {
            Type::Optional { value, .. } => link(value, true),
            Type::Item(id) => Some(Link { target: id.0, ty, is_branch }),
            _ => None,
        }
    }
    match shape {
        Shape::Record { fields, .. } => fields.iter_mut().filter_map(|field| link(&mut field.ty, false)).collect(),
        Shape::Union(branches) => branches.iter_mut().filter_map(|branch| link(&mut branch.ty, true)).collect(),
        _ => Vec::new(),
    }
}

fn box_cycles(items: &mut [Item], may_box: impl Fn(&Link<'_>) -> bool) {
    let links: Vec<_> = items.iter_mut().map(|item| links(&mut item.shape)).collect();
    let targets = links.iter().map(|links| links.iter().map(|link| link.target).collect());
    let components = Graph::new(targets.collect()).components();
    for (links, component) in links.into_iter().zip(&components) {
        for link in links.into_iter().filter(|link| components[link.target] == *component && may_box(link)) {
            *link.ty = Type::Boxed(super::ItemId(link.target));
        }
    }
}

fn derive_traits(items: &mut [Item], options: &Options) {
    let types: Vec<_> = items.iter().map(|item| item.shape.types()).collect();
    let targets = types.iter().map(|types| types.iter().filter_map(|ty| Some(ty.item()?.0)).collect());
    let graph = Graph::new(targets.collect());
    let holds =
        |test: &dyn Fn(&Type) -> bool| graph.reaches(|item| types[item].iter().flat_map(|ty| ty.layers()).any(test));

    let opaque = graph.reaches(|item| matches!(items[item].shape, Shape::Extern { is_plain_enum: false, .. }));
    let floats = holds(&|ty| matches!(ty, Type::Float | Type::Double));
    let maps = holds(&|ty| matches!(ty, Type::Map(_)));
    let text = holds(&|ty| matches!(ty, Type::String | Type::Bytes));
    let heap = holds(&|ty| {
        matches!(ty, Type::Array(_) | Type::Map(_) | Type::Boxed(_) | Type::BoxedFixed(_)) || ty.is_decimal()
    });
    let cyclic = graph.cyclic();

    let (maps_are_eq, maps_are_hash) = match options.map_type {
        MapType::Hash => (true, false),
        MapType::BTree => (true, true),
        MapType::Other(_) => (false, false),
    };
    for (id, item) in items.iter_mut().enumerate() {
        let is_eq = !opaque[id] && !floats[id] && (maps_are_eq || !maps[id]);
        let is_view_copy = !opaque[id] && !heap[id];
        item.traits = Traits {
            is_copy: is_view_copy && !text[id],
            is_eq,
            is_hash: is_eq && (maps_are_hash || !maps[id]),
            is_recursive: cyclic[id],
            has_view: options.views && (text[id] || maps[id]) && !matches!(item.shape, Shape::Errors(_)),
            is_view_copy,
        };
    }
}
