//! The one table of schemas, in which each definition stands once.

use avro_core::schema::Printer;
use proc_macro2::TokenStream;
use quote::quote;

use super::layout::json_literal;
use crate::plan::{Item, Plan, Shape};

pub(super) fn table(plan: &Plan) -> Option<TokenStream> {
    let items: Vec<_> = plan.items.iter().filter(|item| !matches!(item.shape, Shape::Errors(_))).collect();
    let mut printer = Printer::new(&items.first()?.schema);
    items.iter().for_each(|item| printer.declare(item.schema.root()));
    let entries = items.iter().map(|item| {
        let mut json = String::new();
        printer.definition(&mut json, item.schema.root(), None);
        let (key, json) = (key(plan, item), json_literal(&json));
        quote!((#key, #json))
    });
    let ident = &plan.schemas;
    Some(
        quote!(static #ident: ::avro_core::generated::Schemas = ::avro_core::generated::Schemas::new(&[#(#entries),*]);),
    )
}

/// The item's path in the tree, as a union has no name of its own.
pub(super) fn key(plan: &Plan, item: &Item) -> String {
    let path = plan.modules[item.module].path.iter().chain([&item.ident]);
    path.map(ToString::to_string).collect::<Vec<_>>().join("::")
}
