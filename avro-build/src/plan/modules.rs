//! The module tree: one module for each part of a namespace.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Index, IndexMut};

use proc_macro2::Ident;

use crate::names::{Case, Names};

/// At the top of the tree these would hide, from the code around it, crates that it needs.
const RESERVED_AT_ROOT: &[&str] = &["avro_core", "avro_ipc", "std"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ModuleId(usize);

impl ModuleId {
    pub(crate) const ROOT: Self = Self(0);

    pub(crate) fn index(self) -> usize {
        self.0
    }
}

pub(crate) struct Module {
    /// From the root down to this module.
    pub(crate) path: Vec<Ident>,
    pub(crate) names: Names,
    /// By their part of the namespace.
    pub(crate) children: BTreeMap<String, ModuleId>,
}

pub(crate) struct Modules(Vec<Module>);

impl Modules {
    pub(super) fn new<'a>(namespaces: impl Iterator<Item = &'a str>) -> Self {
        let root = Module { path: Vec::new(), names: Names::reserving(RESERVED_AT_ROOT), children: BTreeMap::new() };
        let mut modules = Self(vec![root]);
        let mut pending = vec![(ModuleId::ROOT, namespaces.collect::<BTreeSet<_>>())];
        while let Some((parent, namespaces)) = pending.pop() {
            let mut below = BTreeMap::<&str, BTreeSet<&str>>::new();
            for namespace in namespaces {
                let mut parts = namespace.splitn(2, '.');
                below.entry(parts.next().unwrap_or_default()).or_default().extend(parts);
            }
            let idents = modules[parent].names.claim_all(below.keys(), Case::Snake);
            for ((part, namespaces), ident) in below.into_iter().zip(idents) {
                let id = ModuleId(modules.0.len());
                let path = [modules[parent].path.as_slice(), &[ident]].concat();
                modules.0.push(Module { path, names: Names::default(), children: BTreeMap::new() });
                modules[parent].children.insert(part.to_owned(), id);
                pending.push((id, namespaces));
            }
        }
        modules
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// The module of one of the namespaces that the tree was made from.
    pub(super) fn of(&self, namespace: Option<&str>) -> ModuleId {
        let parts = namespace.into_iter().flat_map(|namespace| namespace.split('.'));
        parts.fold(ModuleId::ROOT, |module, part| self[module].children[part])
    }

    /// A type's identifier that is free in `module`.
    pub(super) fn claim(&mut self, module: ModuleId, name: &str) -> Ident {
        self[module].names.claim(name, Case::Camel)
    }
}

impl Index<ModuleId> for Modules {
    type Output = Module;

    fn index(&self, id: ModuleId) -> &Module {
        &self.0[id.0]
    }
}

impl IndexMut<ModuleId> for Modules {
    fn index_mut(&mut self, id: ModuleId) -> &mut Module {
        &mut self.0[id.0]
    }
}
