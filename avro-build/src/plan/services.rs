//! From protocols to the plan's services.

use std::collections::BTreeMap;

use avro_core::schema::Name;
use avro_ipc::{Message, Protocol};
use proc_macro2::Ident;

use super::lower::{Lowering, Place};
use super::{ItemId, Method, Service, Shape};
use crate::names::{Case, Names};

/// A client's own methods, and those of the prelude that a call on a client could mean.
const RESERVED_METHODS: &[&str] = &[
    "clone",
    "clone_from",
    "clone_into",
    "connect",
    "into",
    "new",
    "protocol",
    "to_owned",
    "try_into",
    "with_timeout",
];

/// The variables that stubs use beside the parameters.
const RESERVED_PARAMETERS: &[&str] = &["cx", "handler", "writer"];

impl Lowering<'_> {
    /// Both sides are always named, so that leaving one out renames nothing.
    pub(super) fn declare_services(&mut self, protocols: &BTreeMap<Name, Protocol>) {
        for (name, protocol) in protocols {
            if protocol.messages().is_empty() || self.options.extern_module(name).is_some() {
                continue;
            }
            let modules = &mut self.plan.modules;
            let module = modules.of(name.namespace());
            let is_taken = modules[module].names.contains(&Case::Camel.spell(name.short()));
            let ident = modules.claim(module, &format!("{}{}", name.short(), if is_taken { "_Service" } else { "" }));
            self.plan.services.push(Service {
                module,
                protocol: protocol.clone(),
                server: modules.claim(module, &format!("{}_Server", name.short())),
                client: modules.claim(module, &format!("{}_Client", name.short())),
                constant: modules[module].names.claim(&format!("{}_protocol", name.short()), Case::Screaming),
                ident,
                methods: Vec::new(),
            });
        }
    }

    pub(super) fn define_services(&mut self) {
        if !self.options.client && !self.options.server {
            return self.plan.services.clear();
        }
        for position in 0..self.plan.services.len() {
            let Service { module, protocol, .. } = &self.plan.services[position];
            let (module, protocol) = (*module, protocol.clone());
            let (owner, messages) = (protocol.name(), protocol.messages());
            let idents = Names::reserving(RESERVED_METHODS).claim_all(messages.iter().map(Message::name), Case::Snake);
            let methods = messages.iter().zip(idents).map(|(message, ident)| {
                let name = format!("{}_{}", owner.short(), message.name());
                let place = Place { module, owner: owner.clone(), name, description: format!("the message `{ident}`") };
                self.method(message, ident, &place)
            });
            self.plan.services[position].methods = methods.collect();
        }
    }

    fn method(&mut self, message: &Message, ident: Ident, place: &Place) -> Method {
        let (request, response) = (message.request(), message.response());
        let names = Names::reserving(RESERVED_PARAMETERS);
        Method {
            name: message.name().to_owned(),
            ident,
            doc: message.doc().map(str::to_owned),
            parameters: self.fields(request, message.parameters(), names, place, "parameter"),
            response: self.ty(response, response.root(), &place.within("Response", "the response")),
            error: self.error(message, &place.within("Error", "a declared error")),
            is_one_way: message.is_one_way(),
        }
    }

    fn error(&mut self, message: &Message, place: &Place) -> Option<ItemId> {
        let (errors, declared) = (message.errors(), message.declared_errors());
        match *declared {
            [] => None,
            [error] => self.ty(errors, error, place).item(),
            _ => Some(self.union(errors.clone(), declared, place, Shape::Errors)),
        }
    }
}
