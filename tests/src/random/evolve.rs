//! Changing a schema as its owners might.

use fastrand::Rng;

use super::grow::Reach;
use super::{Body, Field, Logical, RandomSchema, Type, one_in, pick};

impl RandomSchema {
    pub(super) fn changed(&self, rng: &mut Rng, is_careless: bool) -> Self {
        let mut change = Change { schema: self.clone(), rng, is_careless };
        for index in 0..self.named.len() {
            change.named(index);
        }
        change.schema
    }
}

struct Change<'r> {
    schema: RandomSchema,
    rng: &'r mut Rng,
    is_careless: bool,
}

impl Change<'_> {
    fn happens(&mut self, once_in: u32) -> bool {
        one_in(self.rng, once_in)
    }

    fn slips(&mut self) -> bool {
        self.is_careless && self.happens(16)
    }

    fn named(&mut self, index: usize) {
        let mut named = self.schema.named[index].clone();
        if self.happens(8) {
            let prefix = named.full_name.rfind('.').map_or("", |dot| &named.full_name[..=dot]);
            let new_name = format!("{prefix}{}", self.schema.fresh_name("Renamed"));
            named.alias = Some(std::mem::replace(&mut named.full_name, new_name)).filter(|_| !self.slips());
        }
        match &mut named.body {
            Body::Record(fields) => self.fields(fields),
            Body::Enum { symbols, default } => self.symbols(symbols, default),
            Body::Fixed { size, logical: Logical::None } if self.slips() => *size += 1,
            Body::Fixed { .. } => {}
        }
        self.schema.named[index] = named;
    }

    fn fields(&mut self, fields: &mut Vec<Field>) {
        fields.retain(|_| !self.happens(6));
        for field in fields.iter_mut() {
            self.change_type(&mut field.of);
            if self.happens(8) {
                field.alias = Some(std::mem::replace(&mut field.name, self.schema.fresh_name("renamed")));
            }
        }
        while self.happens(3) {
            // With no open records and no older types within reach, the type is sure to have a default.
            let reach = Reach { from: self.schema.named.len(), open: &[], depth: 3 };
            let (name, of) = (self.schema.fresh_name("added"), self.schema.any_type(self.rng, reach));
            let default = (!self.slips()).then(|| self.rng.u64(..));
            fields.insert(self.rng.usize(..=fields.len()), Field { name, alias: None, of, default });
        }
        if self.happens(3) {
            self.rng.shuffle(fields);
        }
    }

    fn symbols(&mut self, symbols: &mut Vec<String>, default: &mut Option<String>) {
        if self.happens(3) {
            symbols.insert(self.rng.usize(..=symbols.len()), self.schema.fresh_name("ADDED"));
        }
        if self.happens(3) {
            self.rng.shuffle(symbols);
        }
        if symbols.len() > 1 && self.happens(3) {
            symbols.pop();
            *default = Some(symbols[0].clone()).filter(|_| !(self.is_careless && self.happens(2)));
        }
    }

    fn change_type(&mut self, of: &mut Type) {
        if let Type::Union(branches) = of {
            return self.branches(branches);
        }
        self.change_within(of);
        if self.slips() {
            *of = Type::plain(pick(self.rng, &["boolean", "int", "string"]));
        } else if let Type::Primitive(name, Logical::None) = of {
            let wider: &[&str] = match *name {
                "int" => &["int", "long", "float", "double"],
                "long" => &["long", "float", "double"],
                "float" => &["float", "double"],
                "string" => &["string", "string", "bytes"],
                _ => &[*name],
            };
            *name = pick(self.rng, wider);
        }
        if of.label() != "null" && self.happens(8) {
            *of = Type::Union(vec![Type::plain("null"), of.clone()]);
        }
    }

    /// Changes that leave a type the same branch of a union.
    fn change_within(&mut self, of: &mut Type) {
        match of {
            Type::Array(inner) | Type::Map(inner) => self.change_type(inner),
            Type::Primitive(_, Logical::Decimal { precision, scale }) if self.happens(3) => {
                *precision += 1;
                *scale += u32::from(self.slips());
            }
            _ => {}
        }
    }

    fn branches(&mut self, branches: &mut Vec<Type>) {
        branches.iter_mut().for_each(|branch| self.change_within(branch));
        let added = pick(self.rng, &["null", "boolean", "double", "string"]);
        if self.happens(3) && branches.iter().all(|branch| branch.label() != added) {
            branches.push(Type::plain(added));
        }
        if self.happens(3) {
            self.rng.shuffle(branches);
        }
        if branches.len() > 1 && branches[0].label() != "null" && self.slips() {
            branches.remove(0);
        }
    }
}
