//! A random schema as JSON, with each named type defined where it is first used.

use fastrand::Rng;
use serde_json::{Value as Json, json};

use super::{Body, Field, Logical, RandomSchema, Type, pick};

/// A default gives up at this depth, which only a recursive type reaches.
const DEEPEST_DEFAULT: u32 = 6;

pub(super) fn json(schema: &RandomSchema) -> Json {
    Printer { schema, is_defined: vec![false; schema.named.len()] }.of(&Type::Named(0))
}

struct Printer<'s> {
    schema: &'s RandomSchema,
    is_defined: Vec<bool>,
}

impl Printer<'_> {
    fn of(&mut self, of: &Type) -> Json {
        match of {
            Type::Primitive(name, Logical::None) => json!(name),
            Type::Primitive(name, logical) => annotated(json!({"type": name}), *logical),
            Type::Array(items) => json!({"type": "array", "items": self.of(items)}),
            Type::Map(values) => json!({"type": "map", "values": self.of(values)}),
            Type::Union(branches) => branches.iter().map(|branch| self.of(branch)).collect(),
            Type::Named(index) => self.named(*index),
        }
    }

    fn named(&mut self, index: usize) -> Json {
        let named = &self.schema.named[index];
        if std::mem::replace(&mut self.is_defined[index], true) {
            return json!(named.full_name);
        }
        let json = match &named.body {
            Body::Record(fields) => {
                json!({"type": "record", "fields": fields.iter().map(|field| self.field(field)).collect::<Json>()})
            }
            Body::Enum { symbols, default } => {
                with(json!({"type": "enum", "symbols": symbols}), "default", default.as_deref())
            }
            Body::Fixed { size, logical } => annotated(json!({"type": "fixed", "size": size}), *logical),
        };
        with(with(json, "name", Some(&*named.full_name)), "aliases", named.alias.as_ref().map(|alias| json!([alias])))
    }

    fn field(&mut self, field: &Field) -> Json {
        let json = json!({"name": field.name, "type": self.of(&field.of)});
        let default = field.default.and_then(|seed| self.default(&field.of, &mut Rng::with_seed(seed), 0));
        with(with(json, "default", default), "aliases", field.alias.as_ref().map(|alias| json!([alias])))
    }

    fn default(&self, of: &Type, rng: &mut Rng, depth: u32) -> Option<Json> {
        if depth == DEEPEST_DEFAULT {
            return None;
        }
        let is_filled = rng.bool();
        let mut inner = |of| self.default(of, rng, depth + 1);
        Some(match of {
            Type::Primitive(name, logical) => primitive_default(name, *logical, rng),
            Type::Array(items) => inner(items).filter(|_| is_filled).into_iter().collect(),
            Type::Map(values) => with(json!({}), "key", inner(values).filter(|_| is_filled)),
            Type::Union(branches) => inner(&branches[0])?,
            Type::Named(index) => match &self.schema.named[*index].body {
                Body::Record(fields) => {
                    fields.iter().map(|field| Some((&field.name, inner(&field.of)?))).collect::<Option<_>>()?
                }
                Body::Enum { symbols, .. } => json!(symbols[0]),
                Body::Fixed { size, logical: Logical::None } => json!("\u{e9}".repeat(*size)),
                Body::Fixed { size, .. } => json!("\0".repeat(size - 1) + "\u{7}"),
            },
        })
    }
}

fn primitive_default(name: &str, logical: Logical, rng: &mut Rng) -> Json {
    match (name, logical) {
        ("null", _) => Json::Null,
        ("boolean", _) => json!(rng.bool()),
        ("long", Logical::None) => json!(rng.i64(..)),
        ("int" | "long", _) => json!(rng.u16(..)),
        ("float" | "double", _) => json!(f64::from(rng.i16(..)) / 4.0),
        (_, Logical::Plain("uuid")) => json!("123e4567-e89b-42d3-a456-426614174000"),
        (_, Logical::Plain(_)) => json!("\u{2}\u{7}\u{2}"),
        (_, Logical::Decimal { .. }) => json!("\u{7}"),
        _ => json!(pick(rng, &["", "plain", "\"\\\0\n\u{ff}"])),
    }
}

fn annotated(json: Json, logical: Logical) -> Json {
    match logical {
        Logical::None => json,
        Logical::Plain(name) => with(json, "logicalType", Some(name)),
        Logical::Decimal { precision, scale } => {
            with(with(with(json, "logicalType", Some("decimal")), "precision", Some(precision)), "scale", Some(scale))
        }
    }
}

fn with(mut object: Json, key: &str, value: Option<impl Into<Json>>) -> Json {
    if let Some(value) = value {
        object[key] = value.into();
    }
    object
}
