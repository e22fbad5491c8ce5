//! Type expressions, and the expressions that read, write and convert their values.

use avro_core::schema::LogicalType;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use super::scope::{Form, Scope};
use crate::MapType;
use crate::names::Case;
use crate::plan::{ItemId, Type};

/// A value to write.
pub(super) enum Operand {
    /// An expression such as `self.id`.
    Place(TokenStream),
    /// A variable that holds a reference.
    Reference(TokenStream),
}

impl Scope<'_> {
    pub(super) fn ty(&self, ty: &Type, form: Form) -> TokenStream {
        let generic = |outer: TokenStream, inner: TokenStream| quote!(#outer<#inner>);
        match (ty, form) {
            (Type::Null, _) => quote!(()),
            (Type::Boolean, _) => quote!(bool),
            (Type::Int, _) => quote!(i32),
            (Type::Long, _) => quote!(i64),
            (Type::Float, _) => quote!(f32),
            (Type::Double, _) => quote!(f64),
            (Type::Bytes, Form::Owned) => self.path("::avro_core::Bytes"),
            (Type::Bytes, Form::View) => quote!(&'a [u8]),
            (Type::String, Form::Owned) => self.prelude("String"),
            (Type::String, Form::View) => quote!(&'a str),
            (Type::Fixed(size), _) => {
                let size = number(*size);
                quote!([u8; #size])
            }
            (Type::BoxedFixed(size), _) => generic(self.prelude("Box"), self.ty(&Type::Fixed(*size), form)),
            (Type::Logical { meaning, size }, _) => self.logical(*meaning, *size),
            (Type::Array(items), _) => generic(self.prelude("Vec"), self.ty(items, form)),
            (Type::Map(values), _) => {
                let (map, key) = match form {
                    Form::Owned => (self.map(), self.prelude("String")),
                    Form::View => (self.path("::avro_core::MapView"), quote!('a)),
                };
                let values = self.ty(values, form);
                quote!(#map<#key, #values>)
            }
            (Type::Optional { value, .. }, _) => generic(self.prelude("Option"), self.ty(value, form)),
            (Type::Boxed(id), _) => generic(self.prelude("Box"), self.ty(&Type::Item(*id), form)),
            (Type::Item(id), Form::View) if self.has_view(*id) => generic(self.item(*id, form), quote!('a)),
            (Type::Item(id), _) => self.item(*id, form),
        }
    }

    pub(super) fn map(&self) -> TokenStream {
        match (&self.options.map_type, &self.options.map_path) {
            (_, Some(path)) => path.to_token_stream(),
            (MapType::BTree, _) => self.path("::std::collections::BTreeMap"),
            _ => self.path("::std::collections::HashMap"),
        }
    }

    fn logical(&self, meaning: LogicalType, size: Option<usize>) -> TokenStream {
        let prefix = if size.is_some() && meaning != LogicalType::Duration { "Fixed" } else { "" };
        let name = self.path(&format!("::avro_core::logical::{prefix}{}", Case::Camel.spell(meaning.name())));
        let LogicalType::Decimal { precision, scale } = meaning else { return name };
        let arguments = [precision, scale].map(Literal::u32_unsuffixed).into_iter().chain(size.map(number));
        quote!(#name<#(#arguments),*>)
    }

    /// An expression that reads the field `name` from `reader`.
    pub(super) fn read_field(&self, name: &str, ty: &Type, form: Form) -> TokenStream {
        if self.encodes_itself(ty, form) {
            return quote!(reader.field(#name));
        }
        let read = self.read(ty, form);
        quote!(reader.field_with(#name, |reader| #read))
    }

    /// An expression that reads a value from `reader`.
    pub(super) fn read(&self, ty: &Type, form: Form) -> TokenStream {
        if self.encodes_itself(ty, form) {
            return quote!(reader.read());
        }
        let inner = ty.layers().nth(1).map(|inner| self.read_function(inner, form));
        match ty {
            Type::Array(_) => quote!(reader.array(#inner)),
            Type::Map(_) if self.is_foreign_map(form) => quote!(reader.collect_map(#inner)),
            Type::Map(_) => quote!(reader.map(#inner)),
            Type::Optional { null_index, .. } => {
                let null_index = number(*null_index);
                quote!(reader.nullable(#null_index, #inner))
            }
            _ => quote!(reader.boxed_fixed()),
        }
    }

    fn read_function(&self, ty: &Type, form: Form) -> TokenStream {
        if self.encodes_itself(ty, form) {
            let reader = self.path("::avro_core::binary::Reader");
            return quote!(#reader::read);
        }
        let read = self.read(ty, form);
        quote!(|reader| #read)
    }

    /// An expression that writes `operand` to `writer`.
    pub(super) fn write(&self, ty: &Type, form: Form, operand: &Operand) -> TokenStream {
        let (value, reference) = match operand {
            Operand::Place(place) => (place, quote!(&#place)),
            Operand::Reference(reference) => (reference, reference.clone()),
        };
        let inner = ty.layers().nth(1).filter(|_| !self.encodes_itself(ty, form));
        match (ty, inner.map(|inner| self.write_function(inner, form))) {
            (Type::Array(_), Some(inner)) => quote!(writer.array(#reference, #inner)),
            (Type::Map(_), Some(inner)) => quote!(writer.map(#value.iter(), #inner)),
            (Type::Optional { null_index, .. }, Some(inner)) => {
                let null_index = number(*null_index);
                quote!(writer.nullable(#null_index, #reference, #inner))
            }
            _ => quote!(writer.write(#reference)),
        }
    }

    fn write_function(&self, ty: &Type, form: Form) -> TokenStream {
        if self.encodes_itself(ty, form) {
            let writer = self.path("::avro_core::binary::Writer");
            return quote!(#writer::write);
        }
        let write = self.write(ty, form, &Operand::Reference(quote!(value)));
        quote!(|writer, value| #write)
    }

    /// Whether the Rust type's own `Encode` and `Decode` are right for it. Those of `Option` put null first.
    pub(super) fn encodes_itself(&self, ty: &Type, form: Form) -> bool {
        ty.layers().all(|layer| match layer {
            Type::Optional { null_index, .. } => *null_index == 0,
            Type::Map(_) => !self.is_foreign_map(form),
            Type::BoxedFixed(_) => false,
            _ => true,
        })
    }

    fn is_foreign_map(&self, form: Form) -> bool {
        form == Form::Owned && self.options.map_path.is_some()
    }

    /// An expression that turns `value`, a view, into the owned type.
    pub(super) fn owned(&self, ty: &Type, value: TokenStream) -> TokenStream {
        let borrows = |layer: &Type| matches!(layer, Type::String | Type::Bytes | Type::Map(_));
        if !ty.layers().any(borrows) && !ty.item().is_some_and(|id| self.has_view(id)) {
            return value;
        }
        let inner = ty.layers().nth(1).map(|inner| self.owned(inner, quote!(value)));
        match ty {
            Type::Bytes => {
                let bytes = self.ty(ty, Form::Owned);
                quote!(#bytes::copy_from_slice(#value))
            }
            Type::Array(_) => quote!(#value.into_iter().map(|value| #inner).collect()),
            Type::Map(_) => quote!(#value.into_iter().map(|(key, value)| (key.into(), #inner)).collect()),
            Type::Optional { .. } => quote!(#value.map(|value| #inner)),
            Type::Boxed(_) => {
                let boxed = self.prelude("Box");
                quote!(#boxed::new((*#value).into()))
            }
            _ => quote!(#value.into()),
        }
    }

    fn has_view(&self, id: ItemId) -> bool {
        self.plan[id].view.is_some()
    }
}

pub(super) fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}
