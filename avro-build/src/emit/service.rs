//! What a protocol's server and client share.

use proc_macro2::TokenStream;
use quote::quote;

use super::layout::json_literal;
use super::scope::Scope;
use super::{client, server};
use crate::docs;
use crate::plan::{Method, Service};

pub(super) fn define(scope: &Scope<'_>, service: &Service) -> TokenStream {
    let server = scope.options.server.then(|| server::define(scope, service));
    let client = scope.options.client.then(|| client::define(scope, service));
    let (lazy, protocol) = (scope.path("::std::sync::LazyLock"), scope.path("::avro_ipc::Protocol"));
    let (constant, text) = (&service.constant, json_literal(service.protocol.text()));
    quote! {
        #server
        #client
        static #constant: #lazy<#protocol> = #lazy::new(|| {
            let text = #text;
            #protocol::parse(text).expect("avro-build has parsed this text")
        });
    }
}

/// The message's docs, then those of its parameters.
pub(super) fn method_docs(method: &Method) -> TokenStream {
    let mut paragraphs: Vec<_> = method.doc.iter().map(|doc| docs::from_schema(Some(doc))).collect();
    paragraphs.extend(method.parameters.iter().filter_map(|parameter| {
        let doc = parameter.doc.as_deref()?.split_whitespace().collect::<Vec<_>>().join(" ");
        Some(docs::from_schema(Some(&format!("`{}`: {doc}", parameter.ident))))
    }));
    paragraphs.extend(method.is_one_way.then(|| docs::from_generator("This message is one-way: it gets no reply.")));
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    let blank = docs::from_generator("");
    paragraphs.into_iter().reduce(|docs, paragraph| quote!(#docs #blank #paragraph)).unwrap_or_default()
}
