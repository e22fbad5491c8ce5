//! Seeded random schemas, and random changes to them. `avro_core::random` makes data for them.

mod evolve;
mod grow;
mod print;

use avro_core::Schema;
use fastrand::Rng;

/// A random schema whose root is a record. It may use every type, logical type and kind of recursion.
#[derive(Clone, Debug)]
pub struct RandomSchema {
    /// The named types. The first is the root.
    named: Vec<Named>,
    has_awkward_names: bool,
    has_namespaces: bool,
    /// Makes each new name unique.
    serial: usize,
}

#[derive(Clone, Debug)]
struct Named {
    full_name: String,
    alias: Option<String>,
    body: Body,
}

#[derive(Clone, Debug)]
enum Body {
    Record(Vec<Field>),
    Enum { symbols: Vec<String>, default: Option<String> },
    Fixed { size: usize, logical: Logical },
}

#[derive(Clone, Debug)]
struct Field {
    name: String,
    alias: Option<String>,
    of: Type,
    /// Seeds the default, which is made as the schema is printed, so that it fits the type as it then is.
    default: Option<u64>,
}

#[derive(Clone, Debug)]
enum Type {
    Primitive(&'static str, Logical),
    Array(Box<Type>),
    Map(Box<Type>),
    Union(Vec<Type>),
    Named(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Logical {
    None,
    Plain(&'static str),
    Decimal { precision: u32, scale: u32 },
}

impl RandomSchema {
    /// A schema with plain names.
    pub fn new(seed: u64) -> Self {
        Self::grow(seed, false)
    }

    /// A schema whose names are keywords, prelude names, or equal but for their case or their namespace.
    pub fn with_awkward_names(seed: u64) -> Self {
        Self::grow(seed, true)
    }

    /// A later version that can read all that this one writes.
    #[must_use]
    pub fn evolve(&self, seed: u64) -> Self {
        self.changed(&mut Rng::with_seed(seed), false)
    }

    /// A later version, some of whose changes may keep it from reading what this one writes.
    #[must_use]
    pub fn evolve_carelessly(&self, seed: u64) -> Self {
        self.changed(&mut Rng::with_seed(seed), true)
    }

    /// The schema as JSON.
    pub fn text(&self) -> String {
        print::json(self).to_string()
    }

    /// The parsed schema.
    pub fn schema(&self) -> Schema {
        let text = self.text();
        Schema::parse(&text).unwrap_or_else(|error| panic!("{error}, in the random schema {text}"))
    }
}

impl Type {
    const fn plain(name: &'static str) -> Self {
        Self::Primitive(name, Logical::None)
    }

    /// What no two branches of a union may share.
    fn label(&self) -> String {
        match self {
            Self::Primitive(name, _) => (*name).to_owned(),
            Self::Array(_) => "array".to_owned(),
            Self::Map(_) => "map".to_owned(),
            Self::Union(_) => "union".to_owned(),
            Self::Named(index) => index.to_string(),
        }
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn one_in(rng: &mut Rng, times: u32) -> bool {
    rng.u32(..times) == 0
}
