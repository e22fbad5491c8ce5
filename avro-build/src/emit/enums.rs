//! Enums, for Avro's enums, for unions, and for the errors of a message.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::item::Definition;
use super::scope::Form;
use super::types::{Operand, number};
use crate::plan::{Type, Variant};

impl Definition<'_> {
    pub(super) fn enumeration(&self, symbols: &[Variant], default: Option<usize>) -> TokenStream {
        let (scope, name) = (self.scope, &self.name);
        let more = ["PartialOrd", "Ord", "Default"];
        let attributes = self.attributes(if default.is_some() { &more } else { &more[..2] });
        let declarations = symbols.iter().enumerate().map(|(position, Variant { name, ident, .. })| {
            let (default, serde) =
                ((default == Some(position)).then(|| quote!(#[default])), self.serde_name(name, ident));
            quote!(#default #serde #ident)
        });
        let (idents, texts): (Vec<_>, Vec<_>) = symbols.iter().map(|symbol| (&symbol.ident, &symbol.name)).unzip();
        let [option, some, none] = ["Option", "Some", "None"].map(|name| scope.prelude(name));
        let display = self.display(quote!(f.pad(self.symbol())));
        let write = if symbols.is_empty() { quote!(match *self {}) } else { quote!(writer.index(*self as usize);) };
        let codec = self.codec(write, self.read_variant(symbols));
        quote! {
            #attributes
            pub enum #name { #(#declarations),* }

            impl #name {
                /// The symbol as the schema spells it.
                pub fn symbol(self) -> &'static str {
                    match self { #(Self::#idents => #texts,)* }
                }

                /// The variant for a symbol as the schema spells it.
                pub fn from_symbol(symbol: &str) -> #option<Self> {
                    match symbol { #(#texts => #some(Self::#idents),)* _ => #none }
                }
            }

            #display
            #codec
        }
    }

    pub(super) fn union(&self, branches: &[Variant]) -> TokenStream {
        let declaration = self.variants(branches);
        let codec = self.codec(self.write_variant(branches, 0), self.read_variant(branches));
        let conversion = self.item.view.as_ref().filter(|_| self.form == Form::View).map(|view| {
            let arms = branches.iter().map(|Variant { ident, ty, .. }| match ty {
                Type::Null => quote!(#view::#ident => Self::#ident),
                _ => {
                    let owned = self.scope.owned(ty, quote!(value));
                    quote!(#view::#ident(value) => Self::#ident(#owned))
                }
            });
            self.conversion(quote!(match view { #(#arms,)* }))
        });
        quote!(#declaration #conversion #codec)
    }

    pub(super) fn errors(&self, errors: &[Variant]) -> TokenStream {
        let (scope, name) = (self.scope, &self.name);
        let declaration = self.variants(errors);
        let idents: Vec<_> = errors.iter().map(|error| &error.ident).collect();
        let error = self.error(quote!(match self { #(Self::#idents(error) => write!(f, "{error}"),)* }));
        let [stub, boxed, reader, writer, decode_error] = [
            "::avro_ipc::stub",
            "::avro_ipc::BoxError",
            "::avro_core::binary::Reader",
            "::avro_core::binary::Writer",
            "::avro_core::DecodeError",
        ]
        .map(|path| scope.path(path));
        let [result, err] = ["Result", "Err"].map(|name| scope.prelude(name));
        // Branch 0 is the system error.
        let (write, branches) = (self.write_variant(errors, 1), (1..=errors.len()).map(number));
        let reads = errors.iter().map(|error| self.read_content(error));
        quote! {
            #declaration
            #error

            impl #stub::DeclaredErrors for #name {
                fn from_boxed(error: #boxed) -> #result<Self, #boxed> {
                    error.downcast().map(|error| *error)
                        #(.or_else(|error| error.downcast().map(|error| Self::#idents(*error))))*
                }

                fn write_branch(&self, writer: &mut #writer) { #write }

                fn read_branch(branch: usize, reader: &mut #reader<'_>) -> #result<Self, #decode_error> {
                    match branch { #(#branches => #reads,)* _ => #err(reader.invalid("the message declares no such error")), }
                }
            }
        }
    }

    fn variants(&self, variants: &[Variant]) -> TokenStream {
        let (attributes, name) = (self.attributes(&[]), &self.name);
        let declarations = variants.iter().map(|Variant { name, ident, ty }| {
            let content = (*ty != Type::Null).then(|| self.scope.ty(ty, self.form)).into_iter();
            let serde = self.serde_name(name, ident);
            quote!(#serde #ident #((#content))*)
        });
        quote!(#attributes pub enum #name { #(#declarations),* })
    }

    fn write_variant(&self, variants: &[Variant], first_index: usize) -> TokenStream {
        let arms = variants.iter().zip(first_index..).map(|(Variant { ident, ty, .. }, index)| {
            let index = number(index);
            if *ty == Type::Null {
                return quote!(Self::#ident => writer.index(#index),);
            }
            let write = self.scope.write(ty, self.form, &Operand::Reference(quote!(value)));
            quote!(Self::#ident(value) => { writer.index(#index); #write; })
        });
        if variants.is_empty() { quote!(match *self {}) } else { quote!(match self { #(#arms)* }) }
    }

    fn read_variant(&self, variants: &[Variant]) -> TokenStream {
        let count = number(variants.len());
        match variants {
            [] => quote!(reader.index(0).map(|_| unreachable!("no index is below 0"))),
            [only] => {
                let read = self.read_content(only);
                quote!(reader.index(1)?; #read)
            }
            _ => {
                // The index has been checked, so the last arm takes whatever is left.
                let indexes = (0..variants.len() - 1).map(|index| number(index).into_token_stream());
                let patterns = indexes.chain([quote!(_)]);
                let reads = variants.iter().map(|variant| self.read_content(variant));
                quote!(match reader.index(#count)? { #(#patterns => #reads,)* })
            }
        }
    }

    fn read_content(&self, Variant { ident, ty, .. }: &Variant) -> TokenStream {
        if *ty == Type::Null {
            let ok = self.scope.prelude("Ok");
            return quote!(#ok(Self::#ident));
        }
        let read = self.scope.read(ty, self.form);
        quote!(#read.map(Self::#ident))
    }
}
