//! Rust expressions for fields' defaults.

use avro_core::binary::Reader;
use avro_core::schema::LogicalType;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::scope::{Form, Scope};
use crate::plan::{Field, ItemId, Shape, Type, Variant};

/// A default with more values than this is decoded when it is needed. Defaults within defaults can double at each
/// level, and the code must not.
const MOST_VALUES: usize = 64;

/// Whether `#[derive(Default)]` gives the field its default.
pub(super) fn is_rusts_own(field: &Field) -> bool {
    match (&field.ty, field.default.as_deref()) {
        (Type::Optional { null_index, .. }, Some(&[index])) => usize::from(index) == 2 * null_index,
        (Type::Optional { .. } | Type::Logical { .. } | Type::Item(_) | Type::Boxed(_), _) | (_, None) => false,
        (_, Some(encoded)) => encoded.iter().all(|&byte| byte == 0),
    }
}

impl Scope<'_> {
    pub(super) fn default_value(&self, ty: &Type, encoded: &[u8]) -> TokenStream {
        // A trial in a scope of its own, so that giving up leaves no unused import.
        let literal = |scope| Literals { scope, reader: Reader::new(encoded), values_left: MOST_VALUES }.value(ty);
        if let Some(literal) = literal(&self.scratch()).and_then(|_| literal(self)) {
            return literal;
        }
        let (reader, bytes) = (self.path("::avro_core::binary::Reader"), Literal::byte_string(encoded));
        let read = self.read(ty, Form::Owned);
        quote!({
            let mut reader = #reader::new(#bytes);
            #read.expect("the schema's default fits this type")
        })
    }
}

/// Spells out an encoded value, or gives up on one that has no literal.
struct Literals<'a> {
    scope: &'a Scope<'a>,
    reader: Reader<'a>,
    values_left: usize,
}

impl Literals<'_> {
    fn value(&mut self, ty: &Type) -> Option<TokenStream> {
        self.values_left = self.values_left.checked_sub(1)?;
        let (scope, reader) = (self.scope, &mut self.reader);
        Some(match ty {
            Type::Null => quote!(()),
            Type::Boolean => reader.boolean().ok()?.into_token_stream(),
            Type::Int | Type::Long => Literal::i64_unsuffixed(reader.long().ok()?).into_token_stream(),
            Type::Float => reader.float().ok().map(|value| float("f32", &format!("{value:?}")))?,
            Type::Double => reader.double().ok().map(|value| float("f64", &format!("{value:?}")))?,
            Type::Bytes => match (scope.ty(ty, Form::Owned), reader.slice().ok()?) {
                (bytes, []) => quote!(#bytes::new()),
                (bytes, content) => call(quote!(#bytes::from_static), Literal::byte_string(content)),
            },
            Type::String => match (scope.ty(ty, Form::Owned), reader.str().ok()?) {
                (string, "") => quote!(#string::new()),
                (string, text) => quote!(#string::from(#text)),
            },
            Type::Fixed(size) => {
                let content = Literal::byte_string(reader.take(*size).ok()?);
                quote!(*#content)
            }
            Type::Logical { meaning: LogicalType::Uuid | LogicalType::Duration, .. } | Type::BoxedFixed(_) => {
                return None;
            }
            Type::Logical { .. } if ty.is_decimal() => return None,
            Type::Logical { .. } => call(scope.ty(ty, Form::Owned), self.value(&Type::Long)?),
            Type::Array(items) => match self.blocks(|literals| literals.value(items))?.as_slice() {
                [] => scope.prelude("Vec").into_iter().chain(quote!(::new())).collect(),
                items => quote!(vec![#(#items),*]),
            },
            Type::Map(values) => {
                let entries = self.blocks(|literals| {
                    let (key, value) = (literals.value(&Type::String)?, literals.value(values)?);
                    Some(quote!((#key, #value)))
                })?;
                let map = scope.map();
                if entries.is_empty() { quote!(#map::default()) } else { quote!(#map::from_iter([#(#entries),*])) }
            }
            Type::Optional { null_index, .. } if reader.index(2).ok()? == *null_index => scope.prelude("None"),
            Type::Optional { value, .. } => call(scope.prelude("Some"), self.value(value)?),
            Type::Item(id) => self.item(*id)?,
            Type::Boxed(id) => {
                let boxed = scope.prelude("Box");
                call(quote!(#boxed::new), self.item(*id)?)
            }
        })
    }

    fn item(&mut self, id: ItemId) -> Option<TokenStream> {
        let name = self.scope.item(id, Form::Owned);
        match &self.scope.plan[id].shape {
            Shape::Record { fields, .. } => {
                let values = fields.iter().map(|field| self.value(&field.ty)).collect::<Option<Vec<_>>>()?;
                let idents = fields.iter().map(|field| &field.ident);
                Some(quote!(#name { #(#idents: #values),* }))
            }
            Shape::Enum { symbols: variants, .. } | Shape::Union(variants) => {
                let Variant { ident, ty, .. } = &variants[self.reader.index(variants.len()).ok()?];
                let variant = quote!(#name::#ident);
                Some(if *ty == Type::Null { variant } else { call(variant, self.value(ty)?) })
            }
            Shape::Fixed(content) => Some(call(name, self.value(content)?)),
            Shape::Errors(_) | Shape::Extern { .. } => None,
        }
    }

    fn blocks(&mut self, mut item: impl FnMut(&mut Self) -> Option<TokenStream>) -> Option<Vec<TokenStream>> {
        let mut items = Vec::new();
        while let count @ 1.. = self.reader.block(0).ok()? {
            for _ in 0..count {
                items.push(item(self)?);
            }
        }
        Some(items)
    }
}

fn call(function: TokenStream, argument: impl ToTokens) -> TokenStream {
    quote!(#function(#argument))
}

/// `debug` is the shortest text that reads back as the value. The brackets keep a module named `f64` out of it.
fn float(ty: &str, debug: &str) -> TokenStream {
    let ty = format_ident!("{ty}");
    match debug {
        "NaN" => quote!(<#ty>::NAN),
        "inf" => quote!(<#ty>::INFINITY),
        "-inf" => quote!(<#ty>::NEG_INFINITY),
        _ => debug.parse().expect("a finite float prints as a literal"),
    }
}
