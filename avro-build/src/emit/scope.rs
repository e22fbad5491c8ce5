//! How one module's code names things: by a short name with a `use`, unless that name means something else there.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::options::Options;
use crate::plan::{ItemId, ModuleId, Plan, Shape};

/// What needs no `use`.
const PRELUDE: [(&str, &str); 14] = [
    ("Box", "::std::boxed"),
    ("Clone", "::std::clone"),
    ("Default", "::std::default"),
    ("Err", "::std::result::Result"),
    ("From", "::std::convert"),
    ("None", "::std::option::Option"),
    ("Ok", "::std::result::Result"),
    ("Option", "::std::option"),
    ("Result", "::std::result"),
    ("Send", "::std::marker"),
    ("Some", "::std::option::Option"),
    ("String", "::std::string"),
    ("Sync", "::std::marker"),
    ("Vec", "::std::vec"),
];

/// Whether a type owns its strings and bytes, or borrows them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Owned,
    View,
}

pub(super) struct Scope<'a> {
    pub(super) plan: &'a Plan,
    pub(super) options: &'a Options,
    module: ModuleId,
    /// A type parameter that hides nothing.
    pub(super) parameter: Ident,
    /// The module that each imported name comes from.
    imports: RefCell<HashMap<String, String>>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(plan: &'a Plan, options: &'a Options, module: ModuleId) -> Self {
        let mut parameter = String::from("T");
        while plan.modules[module].names.contains(&parameter) {
            parameter.push('T');
        }
        Self { plan, options, module, parameter: format_ident!("{parameter}"), imports: RefCell::default() }
    }

    /// The same scope, for code that may be thrown away.
    pub(super) fn scratch(&self) -> Self {
        Self::new(self.plan, self.options, self.module)
    }

    /// Names an item of the standard prelude.
    pub(super) fn prelude(&self, name: &str) -> TokenStream {
        self.import(prelude_module(name).expect("the generator asks only for names in PRELUDE"), name)
    }

    /// Names the item at an absolute path in `std` or in one of our crates.
    pub(super) fn path(&self, path: &str) -> TokenStream {
        let (module, name) = path.rsplit_once("::").expect("the generator's own paths are absolute");
        self.import(module, name)
    }

    /// Names a type of the plan, without its lifetime.
    pub(super) fn item(&self, id: ItemId, form: Form) -> TokenStream {
        let item = &self.plan[id];
        match (&item.shape, &item.view, form) {
            (Shape::Extern { path, .. }, ..) => path.to_token_stream(),
            (_, Some(view), Form::View) => self.generated(item.module, view),
            _ => self.generated(item.module, &item.ident),
        }
    }

    /// Names what `module` defines. Paths are relative, as the tree can be included anywhere.
    pub(super) fn generated(&self, module: ModuleId, ident: &Ident) -> TokenStream {
        if module == self.module {
            return ident.to_token_stream();
        }
        let (from, to) = (&self.plan.modules[self.module].path, &self.plan.modules[module].path);
        let shared = from.iter().zip(to).take_while(|(from, to)| from == to).count();
        let up = if shared == from.len() { vec!["self"] } else { vec!["super"; from.len() - shared] };
        let steps: Vec<_> =
            up.into_iter().map(str::to_owned).chain(to[shared..].iter().map(Ident::to_string)).collect();
        self.import(&steps.join("::"), &ident.to_string())
    }

    /// The `use` items for all that was named: `std`, then our crates, then generated modules.
    pub(super) fn into_imports(self) -> TokenStream {
        let mut by_module = BTreeMap::<_, Vec<_>>::new();
        for (name, module) in self.imports.into_inner() {
            by_module.entry((!module.starts_with("::std"), module)).or_default().push(name);
        }
        let imports = by_module.into_iter().map(|((_, module), mut names)| {
            names.sort();
            tokens(&format!("use {module}::{{{}}};", names.join(", ")))
        });
        imports.collect()
    }

    fn import(&self, module: &str, name: &str) -> TokenStream {
        let is_short = if self.plan.modules[self.module].names.contains(name) || self.parameter == name {
            false
        } else if let Some(prelude) = prelude_module(name) {
            prelude == module
        } else {
            let mut imports = self.imports.borrow_mut();
            match imports.get(name) {
                Some(source) => source == module,
                None => imports.insert(name.to_owned(), module.to_owned()).is_none(),
            }
        };
        let name = format_ident!("{name}");
        if is_short {
            name.into_token_stream()
        } else {
            let module = tokens(module);
            quote!(#module::#name)
        }
    }
}

fn prelude_module(name: &str) -> Option<&'static str> {
    PRELUDE.iter().find(|(known, _)| *known == name).map(|(_, module)| *module)
}

fn tokens(code: &str) -> TokenStream {
    code.parse().expect("paths are made of identifiers")
}
