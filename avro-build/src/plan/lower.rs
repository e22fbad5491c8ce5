//! From Avro's types to the plan's.

use std::collections::{BTreeMap, HashMap};

use avro_core::Schema;
use avro_core::schema::{self, Kind, Name, NodeId, Record};
use proc_macro2::Ident;

use super::{Field, Item, ItemId, ModuleId, Modules, Plan, Shape, Traits, Type, Variant};
use crate::inputs::Inputs;
use crate::names::{Case, Names};
use crate::options::Options;

/// A larger fixed lives on the heap.
const LARGEST_INLINE_FIXED: usize = 1024;

pub(super) fn lower(inputs: &Inputs, options: &Options) -> Plan {
    let mut modules = Modules::new(inputs.names().filter_map(Name::namespace));
    let root = &mut modules[ModuleId::ROOT].names;
    let wrapper = root.claim(&format!("{}_generated", options.output), Case::Snake);
    let schemas = root.claim("ALL_SCHEMAS", Case::Screaming);
    let ids = inputs.types.keys().enumerate().map(|(id, name)| (name, ItemId(id))).collect();
    let mut lowering =
        Lowering { options, ids, plan: Plan { modules, items: Vec::new(), services: Vec::new(), wrapper, schemas } };

    // Named types choose first, then services, and the names that we make up take what is left.
    lowering.declare_types(&inputs.types);
    lowering.declare_services(&inputs.protocols);
    for id in 0..inputs.types.len() {
        lowering.plan.items[id].shape = lowering.shape(ItemId(id));
    }
    lowering.define_services();
    lowering.plan
}

pub(super) struct Lowering<'a> {
    pub(super) options: &'a Options,
    pub(super) plan: Plan,
    ids: HashMap<&'a Name, ItemId>,
}

/// Where a type is written, which gives a union there its name and its docs.
#[derive(Clone)]
pub(super) struct Place {
    pub(super) module: ModuleId,
    pub(super) owner: Name,
    pub(super) name: String,
    pub(super) description: String,
}

impl Place {
    /// A place inside this one, such as `OrderTags` + `Item`: "an item of the field `tags`".
    pub(super) fn within(&self, suffix: &str, part: &str) -> Self {
        let (name, description) = (format!("{}_{suffix}", self.name), format!("{part} of {}", self.description));
        Self { module: self.module, owner: self.owner.clone(), name, description }
    }
}

impl Lowering<'_> {
    fn declare_types(&mut self, types: &BTreeMap<Name, Schema>) {
        let mut by_namespace = BTreeMap::<_, Vec<_>>::new();
        for (name, schema) in types {
            by_namespace.entry(name.namespace()).or_default().push((name, schema));
        }
        for (namespace, types) in by_namespace {
            let module = self.plan.modules.of(namespace);
            let spellings = types.iter().map(|(name, schema)| match schema.node().kind {
                // No variable may have a tuple struct's name, and without a capital one could.
                Kind::Fixed(_) if !Case::Camel.spell(name.short()).starts_with(char::is_uppercase) => {
                    format!("Fixed_{}", name.short())
                }
                _ => name.short().to_owned(),
            });
            let idents = self.plan.modules[module].names.claim_all(spellings, Case::Camel);
            self.plan.items.extend(types.into_iter().zip(idents).map(|((name, schema), ident)| Item {
                module,
                ident,
                view: None,
                owner: name.clone(),
                place: None,
                schema: schema.clone(),
                shape: Shape::Union(Vec::new()),
                traits: Traits::default(),
            }));
        }
        self.plan.items.sort_by(|a, b| a.owner.cmp(&b.owner));
    }

    fn shape(&mut self, id: ItemId) -> Shape {
        let Item { module, ident, owner, schema, .. } = &self.plan[id];
        if let Some(path) = self.options.extern_types.get(owner.full()) {
            return Shape::Extern { path: path.clone().into(), is_plain_enum: false };
        }
        if let Some((path, depth)) = self.options.extern_module(owner) {
            let below = &self.plan.modules[*module].path[depth..];
            let is_plain_enum = matches!(schema.node().kind, Kind::Enum(_));
            return Shape::Extern { path: syn::parse_quote!(#path #(::#below)* ::#ident), is_plain_enum };
        }
        let description = format!("[`{ident}`]");
        let place = Place { module: *module, owner: owner.clone(), name: ident.to_string(), description };
        let schema = schema.clone();
        match (&schema.node().kind, schema.node().logical_type) {
            (Kind::Record(record), _) => {
                let fields = self.fields(&schema, &record.fields, Names::default(), &place, "field");
                Shape::Record { fields, is_error: record.is_error }
            }
            (Kind::Enum(enumeration), _) => {
                let idents = Names::default().claim_all(&enumeration.symbols, Case::Camel);
                let symbols = enumeration.symbols.iter().zip(idents);
                let symbols = symbols.map(|(name, ident)| Variant { name: name.clone(), ident, ty: Type::Null });
                Shape::Enum { symbols: symbols.collect(), default: enumeration.default }
            }
            (Kind::Fixed(fixed), Some(meaning)) => Shape::Fixed(Type::Logical { meaning, size: Some(fixed.size) }),
            (Kind::Fixed(fixed), None) if fixed.size > LARGEST_INLINE_FIXED => {
                Shape::Fixed(Type::BoxedFixed(fixed.size))
            }
            (Kind::Fixed(fixed), None) => Shape::Fixed(Type::Fixed(fixed.size)),
            _ => unreachable!("only records, enums and fixeds have names"),
        }
    }

    /// `noun` is what the docs call one of them.
    pub(super) fn fields(
        &mut self,
        schema: &Schema,
        fields: &[schema::Field],
        mut names: Names,
        place: &Place,
        noun: &str,
    ) -> Vec<Field> {
        let idents = names.claim_all(fields.iter().map(|field| &field.name), Case::Snake);
        let fields = fields.iter().zip(idents).map(|(field, ident)| {
            let ty = self.ty(schema, field.node, &place.within(&field.name, &format!("the {noun} `{ident}`")));
            let default = field.default.as_ref().map(|default| default.encoded.clone());
            let default = default.filter(|encoded| super::meaning::fits(schema, field.node, encoded));
            Field { name: field.name.clone(), ident, doc: field.doc.clone(), ty, default }
        });
        fields.collect()
    }

    pub(super) fn ty(&mut self, schema: &Schema, node: NodeId, place: &Place) -> Type {
        let kind = &schema[node].kind;
        if let (None, Some(meaning)) = (kind.name(), schema[node].logical_type) {
            return Type::Logical { meaning, size: None };
        }
        match kind {
            Kind::Null => Type::Null,
            Kind::Boolean => Type::Boolean,
            Kind::Int => Type::Int,
            Kind::Long => Type::Long,
            Kind::Float => Type::Float,
            Kind::Double => Type::Double,
            Kind::Bytes => Type::Bytes,
            Kind::String => Type::String,
            Kind::Array(items) => Type::Array(self.ty(schema, *items, &place.within("Item", "an item")).into()),
            Kind::Map(values) => Type::Map(self.ty(schema, *values, &place.within("Value", "a value")).into()),
            Kind::Union(union) => {
                let null = union.branches.iter().position(|&branch| matches!(schema[branch].kind, Kind::Null));
                if let (Some(null_index), 2) = (null, union.branches.len()) {
                    let value = self.ty(schema, union.branches[1 - null_index], place).into();
                    return Type::Optional { null_index, value };
                }
                Type::Item(self.union(schema.at(node), &union.branches, place, Shape::Union))
            }
            Kind::Record(Record { name, .. }) => Type::Item(self.ids[name]),
            Kind::Enum(enumeration) => Type::Item(self.ids[&enumeration.name]),
            Kind::Fixed(fixed) => Type::Item(self.ids[&fixed.name]),
        }
    }

    /// Adds an enum that has a variant for each of `branches`.
    pub(super) fn union(
        &mut self,
        schema: Schema,
        branches: &[NodeId],
        place: &Place,
        shape: fn(Vec<Variant>) -> Shape,
    ) -> ItemId {
        let ident = self.plan.modules.claim(place.module, &place.name);
        let variants = branches.iter().zip(variant_idents(&schema, branches)).map(|(&branch, ident)| Variant {
            name: schema[branch].kind.label().to_owned(),
            ident,
            ty: self.ty(&schema, branch, place),
        });
        let shape = shape(variants.collect());
        self.plan.items.push(Item {
            module: place.module,
            ident,
            view: None,
            owner: place.owner.clone(),
            place: Some(place.description.clone()),
            schema,
            shape,
            traits: Traits::default(),
        });
        ItemId(self.plan.items.len() - 1)
    }
}

/// Variants are named after their types. Where two would be alike, both also take what differs in their namespaces.
fn variant_idents(schema: &Schema, branches: &[NodeId]) -> Vec<Ident> {
    let mut names: Vec<Vec<&str>> = Vec::new();
    let mut alike = HashMap::<String, Vec<usize>>::new();
    for (position, &branch) in branches.iter().enumerate() {
        let node = &schema[branch];
        let label = match (node.kind.name(), node.logical_type) {
            (None, Some(meaning)) => meaning.name(),
            _ => node.kind.label(),
        };
        names.push(label.split('.').collect());
        alike.entry(Case::Camel.spell(label.rsplit('.').next().unwrap_or(label))).or_default().push(position);
    }
    for group in alike.values() {
        let first = &names[group[0]];
        let is_shared = |depth: &usize| {
            group.iter().all(|&other| depth + 1 < names[other].len() && names[other][*depth] == first[*depth])
        };
        let shared = (0..).take_while(is_shared).count();
        group.iter().for_each(|&position| drop(names[position].drain(..shared)));
    }
    Names::default().claim_all(names.iter().map(|parts| parts.join("_")), Case::Camel)
}
