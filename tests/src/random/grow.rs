//! Making up new types.

use fastrand::Rng;

use super::{Body, Field, Logical, Named, RandomSchema, Type, one_in, pick};

const DEEPEST: u32 = 4;
const PRIMITIVES: &[&str] = &["null", "boolean", "int", "long", "float", "double", "bytes", "string"];
const LOGICAL_TYPES: &[(&str, &str)] = &[
    ("int", "date"),
    ("int", "time-millis"),
    ("long", "time-micros"),
    ("long", "timestamp-millis"),
    ("long", "timestamp-micros"),
    ("long", "timestamp-nanos"),
    ("long", "local-timestamp-millis"),
    ("long", "local-timestamp-micros"),
    ("long", "local-timestamp-nanos"),
    ("string", "uuid"),
    ("bytes", "big-decimal"),
];
const AWKWARD_NAMES: &str = "self Self crate super _ __ type fn match async gen r mod std core new clone default Default \
    Option Some None Result Ok Vec String Box Bytes Error Encode Null Long u8 str bool reader writer value \
    item Item ITEM item_ _item itemId item_id ItemID a1 a_1 _1";
const NAMESPACES: &[&str] = &["acme", "acme.shop", "org.example.v2"];
const AWKWARD_NAMESPACES: &[&str] = &["std", "self.super", "app.type", "App.Type", "app", "app.item", "avro_core", "_"];

/// Which named types a new type may refer to.
#[derive(Clone, Copy)]
pub(super) struct Reach<'a> {
    /// The first of them.
    pub(super) from: usize,
    /// The records that are being defined around it. It may hold one only where a datum can leave it out.
    pub(super) open: &'a [usize],
    pub(super) depth: u32,
}

impl RandomSchema {
    pub(super) fn grow(seed: u64, has_awkward_names: bool) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let mut schema = Self { named: Vec::new(), has_awkward_names, has_namespaces: !one_in(rng, 4), serial: 0 };
        schema.record(rng, Reach { from: 0, open: &[], depth: 0 });
        schema
    }

    pub(super) fn any_type(&mut self, rng: &mut Rng, reach: Reach<'_>) -> Type {
        if reach.depth < DEEPEST && one_in(rng, 4) { self.union(rng, reach) } else { self.not_union(rng, reach) }
    }

    pub(super) fn fresh_name(&mut self, stem: &str) -> String {
        self.serial += 1;
        format!("{stem}{}", self.serial)
    }

    fn not_union(&mut self, rng: &mut Rng, reach: Reach<'_>) -> Type {
        let deeper = Reach { depth: reach.depth + 1, ..reach };
        match rng.u32(..if reach.depth < DEEPEST { 18 } else { 12 }) {
            0..6 => Type::plain(pick(rng, PRIMITIVES)),
            6 | 7 => {
                let (name, logical) = pick(rng, LOGICAL_TYPES);
                Type::Primitive(name, Logical::Plain(logical))
            }
            8 => Type::Primitive("bytes", decimal(rng, 45)),
            9 => self.symbols(rng),
            10 => self.fixed(rng),
            11 => {
                let closed = (reach.from..self.named.len()).filter(|index| !reach.open.contains(index));
                rng.choice(closed.collect::<Vec<_>>()).map_or(Type::plain("string"), Type::Named)
            }
            12 | 13 => Type::Array(self.optional(rng, deeper).into()),
            14 => Type::Map(self.optional(rng, deeper).into()),
            _ => self.record(rng, deeper),
        }
    }

    /// A type for a place that a datum can leave empty.
    fn optional(&mut self, rng: &mut Rng, reach: Reach<'_>) -> Type {
        if !reach.open.is_empty() && one_in(rng, 6) {
            return Type::Named(pick(rng, reach.open));
        }
        self.any_type(rng, reach)
    }

    fn union(&mut self, rng: &mut Rng, reach: Reach<'_>) -> Type {
        let deeper = Reach { depth: reach.depth + 1, ..reach };
        let count = pick(rng, &[1, 1, 1, 2, 3, 5]);
        let mut branches: Vec<Type> = (0..count).map(|_| self.not_union(rng, deeper)).collect();
        if !one_in(rng, 4) {
            if !reach.open.is_empty() && one_in(rng, 4) {
                branches[0] = Type::Named(pick(rng, reach.open));
            }
            branches.insert(if one_in(rng, 3) { branches.len() } else { 0 }, Type::plain("null"));
        }
        let mut labels = std::collections::HashSet::new();
        branches.retain(|branch| labels.insert(branch.label()));
        Type::Union(branches)
    }

    fn record(&mut self, rng: &mut Rng, reach: Reach<'_>) -> Type {
        let index = self.named.len();
        let record = self.define(rng, "Record", Body::Record(Vec::new()));
        let open = [reach.open, &[index]].concat();
        let count = if index == 0 { rng.usize(2..8) } else { rng.usize(..5) };
        let fields = self.member_names(rng, "field", count).into_iter().map(|name| {
            let of = self.any_type(rng, Reach { open: &open, ..reach });
            Field { name, alias: None, of, default: one_in(rng, 4).then(|| rng.u64(..)) }
        });
        self.named[index].body = Body::Record(fields.collect());
        record
    }

    fn symbols(&mut self, rng: &mut Rng) -> Type {
        let count = if one_in(rng, 20) { 70 } else { rng.usize(1..6) };
        let symbols = self.member_names(rng, "SYMBOL", count);
        let default = one_in(rng, 3).then(|| symbols[rng.usize(..count)].clone());
        self.define(rng, "Enum", Body::Enum { symbols, default })
    }

    fn fixed(&mut self, rng: &mut Rng) -> Type {
        let (size, logical) = match rng.u32(..6) {
            0 => (16, Logical::Plain("uuid")),
            1 => (12, Logical::Plain("duration")),
            2 => {
                let size = rng.u32(1..20);
                (size as usize, decimal(rng, size * 2))
            }
            _ => (pick(rng, &[0, 1, 4, 16, 40]), Logical::None),
        };
        self.define(rng, "Fixed", Body::Fixed { size, logical })
    }

    fn define(&mut self, rng: &mut Rng, stem: &str, body: Body) -> Type {
        let namespaces = if self.has_awkward_names { AWKWARD_NAMESPACES } else { NAMESPACES };
        let prefix = if self.has_namespaces { format!("{}.", pick(rng, namespaces)) } else { String::new() };
        let full_name = loop {
            let full_name = format!("{prefix}{}", self.name(rng, stem));
            if self.named.iter().all(|named| named.full_name != full_name && named.alias.as_ref() != Some(&full_name)) {
                break full_name;
            }
        };
        self.named.push(Named { full_name, alias: None, body });
        Type::Named(self.named.len() - 1)
    }

    fn member_names(&mut self, rng: &mut Rng, stem: &str, count: usize) -> Vec<String> {
        let mut names = Vec::new();
        while names.len() < count {
            let name = self.name(rng, stem);
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    fn name(&mut self, rng: &mut Rng, stem: &str) -> String {
        if self.has_awkward_names && !one_in(rng, 8) {
            return pick(rng, &AWKWARD_NAMES.split_whitespace().collect::<Vec<_>>()).to_owned();
        }
        self.fresh_name(stem)
    }
}

fn decimal(rng: &mut Rng, most_digits: u32) -> Logical {
    let precision = rng.u32(1..=most_digits);
    Logical::Decimal { precision, scale: rng.u32(..=precision) }
}
