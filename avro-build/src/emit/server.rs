//! A protocol's trait, and the service that dispatches to it.

use proc_macro2::TokenStream;
use quote::quote;

use super::scope::{Form, Scope};
use super::service::method_docs;
use super::types::Operand;
use crate::docs;
use crate::plan::{Field, Method, Service};

pub(super) fn define(scope: &Scope<'_>, service: &Service) -> TokenStream {
    let Service { ident, server, constant, protocol, methods, .. } = service;
    let [arc, fmt, task] = ["sync::Arc", "fmt", "task"].map(|path| scope.path(&format!("::std::{path}")));
    let [has_protocol, protocol_type, request, response, system_error, stub] =
        ["HasProtocol", "Protocol", "Request", "Response", "SystemError", "stub"]
            .map(|path| scope.path(&format!("::avro_ipc::{path}")));
    let [send, sync, clone, result, ok] = ["Send", "Sync", "Clone", "Result", "Ok"].map(|name| scope.prelude(name));
    let t = &scope.parameter;

    let trait_docs = docs::from_schema(protocol.doc());
    let server_docs = docs::from_generator(&format!("Serves an implementation of [`{ident}`], as a tower service."));
    let signatures = methods.iter().map(|method| signature(scope, method));
    let arms = methods.iter().map(|method| dispatch(scope, service, method));
    let server_name = server.to_string();
    quote! {
        #trait_docs
        pub trait #ident: #send + #sync + 'static { #(#signatures)* }

        #server_docs
        pub struct #server<#t>(#arc<#t>);

        impl<#t: #ident> #server<#t> {
            /// Serves `handler`.
            pub fn new(handler: #t) -> Self { Self(#arc::new(handler)) }

            /// Serves a handler that is shared.
            pub fn from_arc(handler: #arc<#t>) -> Self { Self(handler) }
        }

        impl<#t> #clone for #server<#t> {
            fn clone(&self) -> Self { Self(#arc::clone(&self.0)) }
        }

        impl<#t> #fmt::Debug for #server<#t> {
            fn fmt(&self, f: &mut #fmt::Formatter<'_>) -> #fmt::Result {
                f.debug_tuple(#server_name).finish_non_exhaustive()
            }
        }

        impl<#t> #has_protocol for #server<#t> {
            fn protocol(&self) -> &#protocol_type { &#constant }
        }

        impl<#t: #ident> #stub::Service<#request> for #server<#t> {
            type Response = #response;
            type Error = #system_error;
            type Future = #stub::ResponseFuture;

            fn poll_ready(&mut self, _: &mut #task::Context<'_>) -> #task::Poll<#result<(), #system_error>> {
                #task::Poll::Ready(#ok(()))
            }

            fn call(&mut self, request: #request) -> #stub::ResponseFuture {
                let handler = #arc::clone(&self.0);
                match request.message().name() {
                    #(#arms)*
                    _ => #stub::unknown_message(&request),
                }
            }
        }
    }
}

fn signature(scope: &Scope<'_>, method: &Method) -> TokenStream {
    let [future, context, fault] =
        ["::std::future::Future", "::avro_ipc::Context", "::avro_ipc::Fault"].map(|path| scope.path(path));
    let [result, send] = ["Result", "Send"].map(|name| scope.prelude(name));
    let (docs, ident, response) = (method_docs(method), &method.ident, scope.ty(&method.response, Form::Owned));
    let names = method.parameters.iter().map(|parameter| &parameter.ident);
    let types = method.parameters.iter().map(|parameter| scope.ty(&parameter.ty, Form::Owned));
    let error = method.error.iter().map(|&error| scope.item(error, Form::Owned));
    quote! {
        #docs
        fn #ident(&self, cx: &#context #(, #names: #types)*)
            -> impl #future<Output = #result<#response, #fault #(<#error>)*>> + #send;
    }
}

fn dispatch(scope: &Scope<'_>, service: &Service, method: &Method) -> TokenStream {
    let Method { name, ident, parameters, response, .. } = method;
    let (stub, boxed, ok) = (scope.path("::avro_ipc::stub"), scope.prelude("Box"), scope.prelude("Ok"));
    let names: Vec<_> = parameters.iter().map(|parameter| &parameter.ident).collect();
    let reads = parameters.iter().map(|Field { name, ty, .. }| scope.read_field(name, ty, Form::Owned));
    let (pattern, read) = match names[..] {
        [] => (quote!(()), quote!(|_| #ok(()))),
        [only] => (quote!(#only), quote!(|reader| #(#reads)*)),
        _ => (quote!((#(#names),*)), quote!(|reader| #ok((#(#reads?),*)))),
    };
    let write = scope.write(response, Form::Owned, &Operand::Reference(quote!(value)));
    let service = &service.ident;
    quote! {
        #name => #boxed::pin(async move {
            let (cx, #pattern) = #stub::parameters(request, #read)?;
            let outcome = #service::#ident(&*handler, &cx #(, #names)*).await;
            #stub::reply(cx, outcome, |value, writer| #write)
        }),
    }
}
