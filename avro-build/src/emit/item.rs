//! What all generated types share: attributes, and the frames of the traits that they implement.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::schemas;
use super::scope::{Form, Scope};
use crate::docs;
use crate::plan::{Field, Item, ModuleId, Shape, Type};

/// Writes one form of one item.
pub(super) struct Definition<'a> {
    pub(super) scope: &'a Scope<'a>,
    pub(super) item: &'a Item,
    pub(super) form: Form,
    /// The type's name, with its lifetime.
    pub(super) name: TokenStream,
}

/// The code for `item`, and for its view.
pub(super) fn define(scope: &Scope<'_>, item: &Item) -> TokenStream {
    let owned = Definition { scope, item, form: Form::Owned, name: item.ident.to_token_stream() };
    let view = item.view.as_ref().map(|view| Definition { scope, item, form: Form::View, name: quote!(#view<'a>) });
    [owned].iter().chain(&view).map(Definition::code).collect()
}

impl Definition<'_> {
    fn code(&self) -> TokenStream {
        match &self.item.shape {
            Shape::Record { fields, is_error } => self.record(fields, *is_error),
            Shape::Enum { symbols, default } => self.enumeration(symbols, *default),
            Shape::Fixed(content) => self.fixed(content),
            Shape::Union(branches) => self.union(branches),
            Shape::Errors(errors) => self.errors(errors),
            Shape::Extern { .. } => TokenStream::new(),
        }
    }

    /// Docs, derives and the user's attributes. `more` names traits that hold beyond the usual ones.
    pub(super) fn attributes(&self, more: &[&str]) -> TokenStream {
        let Item { traits, owner, .. } = self.item;
        let is_copy = if self.form == Form::View { traits.is_view_copy } else { traits.is_copy };
        let usual = [
            ("Clone", true),
            ("Copy", is_copy),
            ("Debug", true),
            ("PartialEq", true),
            ("Eq", traits.is_eq),
            ("Hash", traits.is_hash),
        ];
        let usual = usual.into_iter().filter_map(|(name, holds)| holds.then_some(name));
        let mut derives: Vec<syn::Path> =
            usual.chain(more.iter().copied()).map(|name| format_ident!("{name}").into()).collect();
        let (docs, options) = (self.docs(), self.scope.options);
        if self.form == Form::View {
            return quote!(#docs #[derive(#(#derives),*)]);
        }
        for derive in options.derives(owner) {
            let is_by_hand = last_name(derive) == "Default" && self.has_default();
            if !is_by_hand && derives.iter().all(|other| last_name(other) != last_name(derive)) {
                derives.push(derive.clone());
            }
        }
        let attributes = options.attributes(owner);
        quote!(#docs #[derive(#(#derives),*)] #(#attributes)*)
    }

    fn has_default(&self) -> bool {
        matches!(&self.item.shape, Shape::Record { fields, .. } if fields.iter().all(|field| field.default.is_some()))
    }

    fn docs(&self) -> TokenStream {
        let Item { ident, place, schema, .. } = self.item;
        match (self.form, place) {
            (Form::View, _) => {
                docs::from_generator(&format!("[`{ident}`], with its strings and bytes borrowed from the input."))
            }
            (Form::Owned, Some(place)) => docs::from_generator(&format!("The type of {place}.")),
            (Form::Owned, None) => docs::from_schema(schema.node().kind.doc()),
        }
    }

    /// Gives serde the Avro name of a field or a variant, if Rust's differs.
    pub(super) fn serde_name(&self, name: &str, ident: &proc_macro2::Ident) -> Option<TokenStream> {
        let is_renamed = syn::ext::IdentExt::unraw(ident) != name;
        (self.scope.options.serde && self.form == Form::Owned && is_renamed).then(|| quote!(#[serde(rename = #name)]))
    }

    /// `Encode`, `Decode` and `HasSchema`, from the bodies of `write` and `read`. An empty type touches no bytes.
    pub(super) fn codec(&self, write: TokenStream, read: TokenStream) -> TokenStream {
        let (scope, name) = (self.scope, &self.name);
        let [encode, decode, error, reader_type, writer_type] =
            ["Encode", "Decode", "DecodeError", "binary::Reader", "binary::Writer"]
                .map(|path| scope.path(&format!("::avro_core::{path}")));
        let result = scope.prelude("Result");
        let (reader, writer) = match &self.item.shape {
            Shape::Record { fields, .. } if fields.is_empty() => (quote!(_), quote!(_)),
            Shape::Union(variants) | Shape::Enum { symbols: variants, .. } if variants.is_empty() => {
                (quote!(reader), quote!(_))
            }
            _ => (quote!(reader), quote!(writer)),
        };
        let (generics, lifetime) = match self.form {
            Form::Owned => (None, quote!('_)),
            Form::View => (Some(quote!(<'a>)), quote!('a)),
        };
        let inline = if self.is_small_record() { quote!(#[inline(always)]) } else { quote!(#[inline]) };
        let (elided, has_schema) = (self.elided(), self.has_schema());
        quote! {
            impl #encode for #elided {
                #[inline]
                fn write(&self, #writer: &mut #writer_type) { #write }
            }

            impl #generics #decode<#lifetime> for #name {
                #inline
                fn read(#reader: &mut #reader_type<#lifetime>) -> #result<Self, #error> { #read }
            }

            #has_schema
        }
    }

    /// Returning such a record through memory is a fifth of the cost of reading it.
    fn is_small_record(&self) -> bool {
        let is_flat = |field: &Field| field.ty.item().is_none() && !field.ty.layers().any(Type::is_collection);
        matches!(&self.item.shape, Shape::Record { fields, .. } if fields.len() <= 6 && fields.iter().all(is_flat))
    }

    fn has_schema(&self) -> TokenStream {
        let (scope, elided, ident) = (self.scope, self.elided(), &self.item.ident);
        let (has_schema, schema) = (scope.path("::avro_core::HasSchema"), scope.path("::avro_core::Schema"));
        let body = if self.form == Form::View {
            quote!(<#ident as #has_schema>::schema())
        } else {
            let lazy = scope.path("::std::sync::LazyLock");
            let (table, key) =
                (scope.generated(ModuleId::ROOT, &scope.plan.schemas), schemas::key(scope.plan, self.item));
            quote! {
                static SCHEMA: #lazy<#schema> = #lazy::new(|| #table.schema(#key));
                &SCHEMA
            }
        };
        quote!(impl #has_schema for #elided { fn schema() -> &'static #schema { #body } })
    }

    /// `From<View>` for the owned type, given an expression in `view`.
    pub(super) fn conversion(&self, body: TokenStream) -> TokenStream {
        let (from, view, owned) = (self.scope.prelude("From"), self.elided(), &self.item.ident);
        quote!(impl #from<#view> for #owned { fn from(view: #view) -> Self { #body } })
    }

    /// `Display`, given an expression in `f`.
    pub(super) fn display(&self, body: TokenStream) -> TokenStream {
        let (fmt, name) = (self.scope.path("::std::fmt"), &self.name);
        quote!(impl #fmt::Display for #name { fn fmt(&self, f: &mut #fmt::Formatter<'_>) -> #fmt::Result { #body } })
    }

    /// `Display` and `Error`.
    pub(super) fn error(&self, display: TokenStream) -> TokenStream {
        let (display, error, name) = (self.display(display), self.scope.path("::std::error::Error"), &self.name);
        quote!(#display impl #error for #name {})
    }

    fn elided(&self) -> TokenStream {
        match (&self.item.view, self.form) {
            (Some(view), Form::View) => quote!(#view<'_>),
            _ => self.name.clone(),
        }
    }
}

fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}
