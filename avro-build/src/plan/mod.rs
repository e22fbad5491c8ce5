//! What to generate: every Rust module, type and service, named and analysed, with no code written yet.

mod analysis;
mod graph;
mod lower;
mod meaning;
mod modules;
mod services;

use std::ops::Index;

use avro_core::Schema;
use avro_core::schema::{LogicalType, Name};
use avro_ipc::Protocol;
use proc_macro2::Ident;

use crate::Error;
use crate::inputs::Inputs;
use crate::names::Case;
use crate::options::Options;
pub(crate) use modules::{ModuleId, Modules};

pub(crate) struct Plan {
    pub(crate) modules: Modules,
    pub(crate) items: Vec<Item>,
    pub(crate) services: Vec<Service>,
    /// The private module around the tree. It is named after the output, so that several can lie side by side.
    pub(crate) wrapper: Ident,
    /// The static, in the root module, that holds the schemas.
    pub(crate) schemas: Ident,
}

impl Plan {
    pub(crate) fn new(inputs: &Inputs, options: &Options) -> Result<Self, Error> {
        let mut plan = lower::lower(inputs, options);
        analysis::analyse(&mut plan.items, options);
        plan.name_views();
        // Peers limit the text of a handshake, which a stub would find out only at run time.
        for Service { protocol, .. } in &plan.services {
            Protocol::parse_peer(protocol.text()).map_err(|error| {
                Error::new(format_args!("with its imports, `{}` is too large to send: {error}", protocol.name()))
            })?;
        }
        Ok(plan)
    }

    /// Views are named last, so that turning them on renames nothing.
    fn name_views(&mut self) {
        for item in self.items.iter_mut().filter(|item| item.traits.has_view) {
            let spelling = format!("{}View", item.ident.to_string().trim_end_matches('_'));
            item.view = Some(self.modules[item.module].names.claim_spelling(spelling, Case::Camel));
        }
    }
}

impl Index<ItemId> for Plan {
    type Output = Item;

    fn index(&self, id: ItemId) -> &Item {
        &self.items[id.0]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ItemId(usize);

/// A Rust struct or enum.
pub(crate) struct Item {
    pub(crate) module: ModuleId,
    pub(crate) ident: Ident,
    pub(crate) view: Option<Ident>,
    /// The name that options select it by: its own, or that of the record or protocol that it is written in.
    pub(crate) owner: Name,
    /// What holds it, as Markdown, if it has no name in Avro.
    pub(crate) place: Option<String>,
    pub(crate) schema: Schema,
    pub(crate) shape: Shape,
    pub(crate) traits: Traits,
}

pub(crate) enum Shape {
    Record {
        fields: Vec<Field>,
        is_error: bool,
    },
    Enum {
        symbols: Vec<Variant>,
        default: Option<usize>,
    },
    Fixed(Type),
    Union(Vec<Variant>),
    /// The errors of a message that declares several.
    Errors(Vec<Variant>),
    /// A type that is defined elsewhere.
    Extern {
        path: Box<syn::Type>,
        is_plain_enum: bool,
    },
}

impl Shape {
    /// The types directly inside.
    fn types(&self) -> Vec<&Type> {
        match self {
            Self::Record { fields, .. } => fields.iter().map(|field| &field.ty).collect(),
            Self::Union(branches) | Self::Errors(branches) => branches.iter().map(|branch| &branch.ty).collect(),
            Self::Fixed(content) => vec![content],
            Self::Enum { .. } | Self::Extern { .. } => Vec::new(),
        }
    }
}

/// What holds for an item and for all that it contains.
#[derive(Clone, Copy, Default)]
pub(crate) struct Traits {
    pub(crate) is_copy: bool,
    pub(crate) is_eq: bool,
    pub(crate) is_hash: bool,
    pub(crate) is_recursive: bool,
    pub(crate) has_view: bool,
    pub(crate) is_view_copy: bool,
}

/// A record's field or a message's parameter.
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) ident: Ident,
    pub(crate) doc: Option<String>,
    pub(crate) ty: Type,
    /// The encoded default, if there is one that `ty` can hold.
    pub(crate) default: Option<Vec<u8>>,
}

/// An enum's symbol or a union's branch. A symbol's type is null.
pub(crate) struct Variant {
    pub(crate) name: String,
    pub(crate) ident: Ident,
    pub(crate) ty: Type,
}

/// A Rust type expression.
#[derive(Clone, PartialEq)]
pub(crate) enum Type {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Bytes,
    String,
    /// The content of a fixed that is small enough for the stack.
    Fixed(usize),
    BoxedFixed(usize),
    /// `size` is that of the fixed, for a logical type on one.
    Logical {
        meaning: LogicalType,
        size: Option<usize>,
    },
    Array(Box<Type>),
    Map(Box<Type>),
    Optional {
        null_index: usize,
        value: Box<Type>,
    },
    Item(ItemId),
    Boxed(ItemId),
}

impl Type {
    /// This type and those nested in it, from the outside in.
    pub(crate) fn layers(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |ty| match ty {
            Self::Array(inner) | Self::Map(inner) | Self::Optional { value: inner, .. } => Some(inner),
            _ => None,
        })
    }

    /// The item at the heart of this type.
    pub(crate) fn item(&self) -> Option<ItemId> {
        self.layers().find_map(|ty| match ty {
            Self::Item(id) | Self::Boxed(id) => Some(*id),
            _ => None,
        })
    }

    pub(crate) fn is_collection(&self) -> bool {
        matches!(self, Self::Array(_) | Self::Map(_))
    }

    pub(crate) fn is_decimal(&self) -> bool {
        matches!(self, Self::Logical { meaning: LogicalType::Decimal { .. } | LogicalType::BigDecimal, .. })
    }
}

/// A protocol's trait, server and client.
pub(crate) struct Service {
    pub(crate) module: ModuleId,
    pub(crate) protocol: Protocol,
    pub(crate) ident: Ident,
    pub(crate) server: Ident,
    pub(crate) client: Ident,
    /// The static that holds the protocol.
    pub(crate) constant: Ident,
    pub(crate) methods: Vec<Method>,
}

pub(crate) struct Method {
    pub(crate) name: String,
    pub(crate) ident: Ident,
    pub(crate) doc: Option<String>,
    pub(crate) parameters: Vec<Field>,
    pub(crate) response: Type,
    pub(crate) error: Option<ItemId>,
    pub(crate) is_one_way: bool,
}
