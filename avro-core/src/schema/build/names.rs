//! Which node each name stands for.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::types::PRIMITIVES;
use super::{Place, Problem};
use crate::describe::closest;
use crate::schema::{Name, NodeId};

/// Until linking, a reference to a name not yet defined is an id from this one up.
const FIRST_FORWARD: usize = usize::MAX / 2;

#[derive(Debug, Default)]
pub(super) struct Names {
    definitions: HashMap<Name, Definition>,
    forward: Vec<Reference>,
    /// Each later definition of a name, after the first.
    pub(super) redefinitions: Vec<[Definition; 2]>,
    /// Where full names are put together for a look-up.
    buffer: String,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Definition {
    pub(super) node: NodeId,
    pub(super) place: Place,
}

#[derive(Debug)]
struct Reference {
    name: Name,
    /// Whether it was written with no namespace. It may then also mean a type that has none, as in Java.
    is_short: bool,
    place: Place,
}

impl Names {
    /// Records a definition, and gives the node that the name stands for: that of its first definition.
    pub(super) fn define(&mut self, name: Name, definition: Definition) -> NodeId {
        match self.definitions.entry(name) {
            Entry::Vacant(entry) => entry.insert(definition).node,
            Entry::Occupied(entry) => {
                self.redefinitions.push([*entry.get(), definition]);
                entry.get().node
            }
        }
    }

    /// The node that `written` refers to, or a stand-in for it.
    pub(super) fn refer(&mut self, written: &str, namespace: Option<&str>, place: Place) -> NodeId {
        let namespace = namespace.filter(|_| !written.contains('.'));
        let found = match namespace {
            None => self.definitions.get(written),
            Some(namespace) => {
                self.buffer.clear();
                self.buffer.extend([namespace, ".", written]);
                // What another text defines must not count yet, or the order of the texts would matter.
                let without_namespace = || self.definitions.get(written).filter(|it| it.place.source == place.source);
                self.definitions.get(self.buffer.as_str()).or_else(without_namespace)
            }
        };
        if let Some(definition) = found {
            return definition.node;
        }
        self.forward.push(Reference { name: Name::new(written, namespace), is_short: namespace.is_some(), place });
        NodeId(FIRST_FORWARD + self.forward.len() - 1)
    }

    pub(super) fn defined(&self) -> impl Iterator<Item = &Name> {
        self.definitions.keys()
    }

    pub(super) fn undefined(&self, checked: &mut usize) -> Vec<(Name, Option<Name>)> {
        let unchecked = self.forward.iter().skip(std::mem::replace(checked, self.forward.len()));
        unchecked
            .filter(|reference| self.find(reference).is_none())
            .map(|Reference { name, is_short, .. }| (name.clone(), is_short.then(|| Name::new(name.short(), None))))
            .collect()
    }

    /// A function that replaces a stand-in with the real node, or `None` if there are no stand-ins.
    pub(super) fn linker(&self) -> Result<Option<impl Fn(&mut NodeId) + use<>>, Problem> {
        let target = |reference| self.find(reference).ok_or_else(|| self.unknown(reference));
        let targets = self.forward.iter().map(target).collect::<Result<Vec<_>, _>>()?;
        Ok((!targets.is_empty()).then_some(move |id: &mut NodeId| {
            if let Some(position) = id.0.checked_sub(FIRST_FORWARD) {
                *id = targets[position];
            }
        }))
    }

    fn find(&self, Reference { name, is_short, .. }: &Reference) -> Option<NodeId> {
        let without_namespace = || self.definitions.get(name.short()).filter(|_| *is_short);
        self.definitions.get(name).or_else(without_namespace).map(|definition| definition.node)
    }

    fn unknown(&self, Reference { name, place, .. }: &Reference) -> Problem {
        // Sorted, so that the hint does not depend on the order of a hash map.
        let mut known: Vec<_> = self.defined().map(|known| (known.short(), known.full())).collect();
        known.extend(PRIMITIVES.iter().map(|kind| (kind.type_name(), kind.type_name())));
        known.sort_unstable();
        let similar = closest(name.short(), known.iter().map(|(short, _)| *short));
        let meant = known.iter().find(|(short, _)| Some(*short) == similar);
        let hint = meant.map(|(_, full)| format!("; did you mean `{full}`?")).unwrap_or_default();
        Problem::invalid(*place, format!("unknown type `{name}`{hint}"))
    }
}

/// The specification asks for ASCII, but Java takes the letters and digits of any script, and such files exist.
pub(super) fn is_valid(name: &str) -> bool {
    let mut characters = name.chars();
    characters.next().is_some_and(|first| first.is_alphabetic() || first == '_')
        && characters.all(|rest| rest.is_alphanumeric() || rest == '_')
}
