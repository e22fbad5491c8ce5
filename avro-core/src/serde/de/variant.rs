//! A Rust enum, from an enum's symbol, a string or a union's branch.

use serde::de::value::StrDeserializer;
use serde::de::{DeserializeSeed, EnumAccess, Error as _, Unexpected, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer as _};

use super::{Deserializer, Error};
use crate::describe::type_of_node;
use crate::schema::{Kind, Node, Union};
use crate::serde::names::{best_named, may_be_null, plainly_names, same, variant_for};

pub(super) struct Variant<'i, 'a, 'de> {
    name: &'a str,
    /// A symbol has no content.
    content: Option<Deserializer<'i, 'a, 'de>>,
}

impl<'i, 'a, 'de> Deserializer<'i, 'a, 'de> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn variant(self, variants: &'static [&'static str]) -> Result<Variant<'i, 'a, 'de>, Error> {
        let name = match &self.node.kind {
            Kind::Enum(symbols) => {
                let index = self.input.reader.index(symbols.symbols.len())?;
                let symbol = &symbols.symbols[index];
                match variants.get(index) {
                    Some(variant) if same(variant, symbol) => symbol,
                    // An unknown name is for `#[serde(other)]` to take, or to be quoted in the error.
                    _ => variant_for(symbols, symbol, variants).unwrap_or(symbol),
                }
            }
            Kind::String => self.input.reader.str()?,
            Kind::Union(union) => {
                let index = self.input.reader.index(union.branches.len())?;
                let positional = self.variant_at(union, index, variants);
                let branch = Self { node: &self.input.context.schema[union.branches[index]], ..self };
                return match positional {
                    Some(name) if plainly_names(name, branch.node) => Ok(Variant { name, content: Some(branch) }),
                    _ => branch.search_for_variant(variants, positional.map(|name| (union, name))),
                };
            }
            _ => return self.search_for_variant(variants, None),
        };
        Ok(Variant { name, content: None })
    }

    #[inline(never)]
    fn search_for_variant(
        self,
        variants: &'static [&'static str],
        positional: Option<(&Union, &'static str)>,
    ) -> Result<Variant<'i, 'a, 'de>, Error> {
        let branch = self.node;
        if let Some(name) = best_named(variants.iter().map(|&variant| (variant, variant, branch))) {
            return Ok(Variant { name, content: Some(self) });
        }
        let positional = positional.filter(|&(union, name)| self.place_tells(union, name, variants));
        match positional {
            _ if self.is_symbol(branch, variants, positional.is_some()) => self.variant(variants),
            Some((_, name)) => Ok(Variant { name, content: Some(self) }),
            None => {
                let branch = type_of_node(self.input.context.schema, self.node);
                Err(Error::custom(format_args!("none of the variants {variants:?} is named for {branch}")))
            }
        }
    }

    /// Whether the variant in this branch's place stands for it: not if it bears another branch's name, nor if the
    /// variants may be the symbols of a nullable string or enum.
    fn place_tells(&self, union: &Union, variant: &str, variants: &[&str]) -> bool {
        let schema = self.input.context.schema;
        let branches = union.branches.iter().map(|&branch| &schema[branch]);
        let mut places = branches.clone().zip(variants).filter(|_| variants.len() == union.branches.len());
        best_named(branches.map(|branch| ((), variant, branch))).is_none()
            && places.all(|(branch, variant)| !matches!(branch.kind, Kind::Null) || may_be_null(schema, union, variant))
    }

    /// The variant in a branch's place, if the enum has one for each branch or for each but null.
    #[inline]
    fn variant_at(&self, union: &Union, index: usize, variants: &[&'static str]) -> Option<&'static str> {
        if variants.len() == union.branches.len() {
            return Some(variants[index]);
        }
        let null =
            union.branches.iter().position(|&branch| matches!(self.input.context.schema[branch].kind, Kind::Null))?;
        (variants.len() + 1 == union.branches.len() && index != null)
            .then(|| variants[index - usize::from(index > null)])
    }

    /// Whether the branch's value, rather than the branch, names the variant.
    fn is_symbol(&self, branch: &Node, variants: &[&'static str], has_positional: bool) -> bool {
        match &branch.kind {
            Kind::Enum(symbols) if has_positional => {
                symbols.symbols.iter().all(|symbol| variant_for(symbols, symbol, variants).is_some())
            }
            Kind::Enum(_) | Kind::String => !has_positional,
            _ => false,
        }
    }
}

impl<'i, 'a, 'de> Variant<'i, 'a, 'de> {
    fn content(self) -> Result<Deserializer<'i, 'a, 'de>, Error> {
        self.content.ok_or_else(|| Error::invalid_type(Unexpected::UnitVariant, &"a variant with content"))
    }
}

impl<'de> EnumAccess<'de> for Variant<'_, '_, 'de> {
    type Error = Error;
    type Variant = Self;

    #[inline]
    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Error> {
        Ok((seed.deserialize(StrDeserializer::<Error>::new(self.name))?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_, '_, 'de> {
    type Error = Error;

    #[inline]
    fn unit_variant(self) -> Result<(), Error> {
        self.content.map_or(Ok(()), <()>::deserialize)
    }

    #[inline]
    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self.content()?.wrapped()?)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        self.content()?.deserialize_tuple(len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, keys: &'static [&'static str], visitor: V) -> Result<V::Value, Error> {
        self.content()?.deserialize_struct("", keys, visitor)
    }
}
