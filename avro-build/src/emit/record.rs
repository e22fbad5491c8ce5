//! Structs, for records, errors and fixeds.

use proc_macro2::TokenStream;
use quote::quote;

use super::defaults;
use super::item::Definition;
use super::scope::Form;
use super::types::Operand;
use crate::docs;
use crate::plan::{Field, Type};

impl Definition<'_> {
    pub(super) fn record(&self, fields: &[Field], is_error: bool) -> TokenStream {
        let (scope, name, form) = (self.scope, &self.name, self.form);
        let derives_default = form == Form::Owned && fields.iter().all(defaults::is_rusts_own);
        let attributes = self.attributes(if derives_default { &["Default"] } else { &[] });
        let declarations = fields.iter().map(|field| self.field(field));

        let writes =
            fields.iter().map(|Field { ident, ty, .. }| scope.write(ty, form, &Operand::Place(quote!(self.#ident))));
        let reads = fields.iter().map(|Field { name, ident, ty, .. }| {
            let read = scope.read_field(name, ty, form);
            quote!(#ident: #read?)
        });
        let ok = scope.prelude("Ok");
        let mut read = quote!(#ok(Self { #(#reads),* }));
        if self.item.traits.is_recursive {
            read = quote!(reader.recursive(|reader| { #read }));
        }
        let codec = self.codec(quote!(#(#writes;)*), read);

        let constructor = match form {
            Form::Owned => (!derives_default).then(|| self.constructor(fields)),
            Form::View => {
                let fields = fields.iter().map(|Field { ident, ty, .. }| {
                    let owned = scope.owned(ty, quote!(view.#ident));
                    quote!(#ident: #owned)
                });
                Some(self.conversion(quote!(Self { #(#fields),* })))
            }
        };
        let error = (is_error && form == Form::Owned).then(|| self.error(self.error_text(fields)));
        quote! {
            #attributes
            pub struct #name { #(#declarations),* }
            #constructor
            #error
            #codec
        }
    }

    fn field(&self, field: &Field) -> TokenStream {
        let (ident, ty) = (&field.ident, self.scope.ty(&field.ty, self.form));
        let (docs, serde) = (docs::from_schema(field.doc.as_deref()), self.serde_name(&field.name, ident));
        let attributes = self.scope.options.field_attributes(&self.item.owner, &field.name);
        let attributes = if self.form == Form::Owned { attributes } else { &[] };
        quote!(#docs #serde #(#attributes)* pub #ident: #ty)
    }

    /// `Default` if every field has a default, and else `new`. Code that uses either survives a field with a default
    /// being added.
    fn constructor(&self, fields: &[Field]) -> TokenStream {
        let (scope, name) = (self.scope, &self.name);
        let required: Vec<_> = fields.iter().filter(|field| field.default.is_none()).collect();
        let values = fields.iter().map(|Field { ident, ty, default, .. }| {
            let value = default.iter().map(|encoded| scope.default_value(ty, encoded));
            quote!(#ident #(: #value)*)
        });
        let value = quote!(Self { #(#values),* });
        if required.is_empty() {
            let default = scope.prelude("Default");
            return quote!(impl #default for #name { fn default() -> Self { #value } });
        }
        let parameters = required.iter().map(|Field { ident, ty, .. }| {
            let ty = scope.ty(ty, Form::Owned);
            quote!(#ident: #ty)
        });
        quote! {
            impl #name {
                /// A value from the fields that have no default.
                pub fn new(#(#parameters),*) -> Self { #value }
            }
        }
    }

    /// An error shows as its name and its message if it has no other field, and else with all its fields.
    /// Either way it is escaped, as its text comes from a peer and goes to a log.
    fn error_text(&self, fields: &[Field]) -> TokenStream {
        if let [Field { name, ident, ty: Type::String, .. }] = fields
            && name == "message"
        {
            let format = format!("{}: {{message}}", self.item.ident);
            let printable = self.scope.path("::avro_core::syntax::Printable");
            return quote!(let message = #printable(&self.#ident); write!(f, #format));
        }
        quote!(write!(f, "{self:?}"))
    }

    pub(super) fn fixed(&self, content: &Type) -> TokenStream {
        let (scope, name) = (self.scope, &self.name);
        let attributes = self.attributes(&["PartialOrd", "Ord"]);
        // serde has no impls for long arrays, and would take a short one for a tuple.
        let is_array = matches!(content, Type::Fixed(_) | Type::BoxedFixed(_));
        let serde = (scope.options.serde && is_array).then(|| quote!(#[serde(with = "::avro_core::generated::fixed")]));
        let (ty, read) = (scope.ty(content, self.form), scope.read(content, self.form));
        let codec = self.codec(quote!(writer.write(&self.0);), quote!(#read.map(Self)));
        quote! {
            #attributes
            pub struct #name(#serde pub #ty);
            #codec
        }
    }
}
