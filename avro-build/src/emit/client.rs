//! A protocol's client.

use proc_macro2::TokenStream;
use quote::quote;

use super::scope::{Form, Scope};
use super::service::method_docs;
use super::types::Operand;
use crate::docs;
use crate::plan::{Field, Method, Service, Shape, Type};

pub(super) fn define(scope: &Scope<'_>, service: &Service) -> TokenStream {
    let Service { client, constant, protocol, methods, .. } = service;
    let [inner, protocol_type, into_endpoint, connect_error, call_service] =
        ["Client", "Protocol", "IntoEndpoint", "ConnectError", "CallService"]
            .map(|path| scope.path(&format!("::avro_ipc::{path}")));
    let (result, duration) = (scope.prelude("Result"), scope.path("::std::time::Duration"));
    let docs = format!("A client of the protocol `{}`. Its clones share its connections.", protocol.name());
    let docs = docs::from_schema(Some(&docs));
    let methods = methods.iter().map(|method| call(scope, method));
    quote! {
        #docs
        #[derive(Clone, Debug)]
        pub struct #client(#inner);

        impl #client {
            /// The protocol that this client speaks.
            pub fn protocol() -> &'static #protocol_type { &#constant }

            /// Connects to a server, given a URL such as `tcp://127.0.0.1:9090` or an `Endpoint`.
            ///
            /// # Errors
            /// If the endpoint is invalid, or the server cannot be reached.
            pub async fn connect(endpoint: impl #into_endpoint) -> #result<Self, #connect_error> {
                #inner::connect(endpoint, Self::protocol()).await.map(Self)
            }

            /// Calls through `service`: a channel, a stack of tower layers, or a server in this process.
            pub fn new(service: impl #call_service) -> Self { Self(#inner::new(Self::protocol(), service)) }

            /// Sets the time within which each call must be answered.
            #[must_use]
            pub fn with_timeout(self, timeout: #duration) -> Self { Self(self.0.with_timeout(timeout)) }

            #(#methods)*
        }
    }
}

fn call(scope: &Scope<'_>, method: &Method) -> TokenStream {
    let Method { name, ident, parameters, response, error, .. } = method;
    let (stub, call) = (scope.path("::avro_ipc::stub"), scope.path("::avro_ipc::Call"));
    let names = parameters.iter().map(|parameter| &parameter.ident);
    let types = parameters.iter().map(|parameter| argument(scope, &parameter.ty));
    let writes: Vec<_> = parameters.iter().map(|parameter| write(scope, parameter)).collect();
    let write = match &writes[..] {
        [] => quote!(|_| ()),
        [only] => quote!(|writer| #only),
        _ => quote!(|writer| { #(#writes;)* }),
    };
    let (docs, read, response) =
        (method_docs(method), scope.read(response, Form::Owned), scope.ty(response, Form::Owned));
    let error = error.iter().map(|&error| scope.item(error, Form::Owned));
    quote! {
        #docs
        pub fn #ident(&self #(, #names: #types)*) -> #call<#response #(, #error)*> {
            #stub::call(&self.0, #name, #write, |reader| #read)
        }
    }
}

/// Parameters are only read, so all but the smallest are borrowed.
fn argument(scope: &Scope<'_>, ty: &Type) -> TokenStream {
    match ty {
        Type::String => quote!(&str),
        Type::Array(items) => {
            let items = scope.ty(items, Form::Owned);
            quote!(&[#items])
        }
        Type::Optional { value, .. } => {
            let (option, value) = (scope.prelude("Option"), argument(scope, value));
            quote!(#option<#value>)
        }
        _ => {
            let (reference, ty) = ((!is_by_value(scope, ty)).then(|| quote!(&)), scope.ty(ty, Form::Owned));
            quote!(#reference #ty)
        }
    }
}

fn write(scope: &Scope<'_>, Field { ident, ty, .. }: &Field) -> TokenStream {
    let operand = if is_by_value(scope, ty) { Operand::Place } else { Operand::Reference };
    scope.write(ty, Form::Owned, &operand(quote!(#ident)))
}

fn is_by_value(scope: &Scope<'_>, ty: &Type) -> bool {
    match ty {
        Type::String | Type::Bytes | Type::Array(_) | Type::Map(_) => false,
        Type::Item(id) => {
            matches!(scope.plan[*id].shape, Shape::Enum { .. } | Shape::Extern { is_plain_enum: true, .. })
        }
        _ => !ty.is_decimal(),
    }
}
