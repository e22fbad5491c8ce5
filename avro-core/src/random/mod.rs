//! Made-up data that is valid in a schema, for tests and mock servers.

mod ndarray;
mod scalars;
mod sizes;

use std::fmt;

use self::scalars::Scalars;
use self::sizes::{NO_DATUM, smallest_sizes};
use crate::binary::{Reader, Writer};
use crate::describe::type_of;
use crate::schema::{Kind, NodeId};
use crate::{EncodeError, Limits, Schema, Value};

/// Once a datum holds this many values, or nests this deep, the rest of it is as small as its types allow.
const VALUES: usize = 256;
const DEPTH: u32 = 8;

/// A schema whose smallest datum holds more values than this gets none.
const MAX_VALUES: usize = 1 << 20;

/// Makes up data. One seed gives the same data for as long as this crate's version stays the same.
///
/// ```
/// use avro_core::{Schema, random::Generator};
///
/// let schema = Schema::parse(r#"{"type": "string", "logicalType": "uuid"}"#)?;
/// let id = Generator::new(7).value(&schema)?;
/// assert_eq!(id.as_str().map(str::len), Some(36));
/// assert_eq!(id, Generator::new(7).value(&schema)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Generator {
    scalars: Scalars,
    /// The latest schema, and the size of the smallest datum of each type in its graph.
    sizes: Option<(Schema, Vec<usize>)>,
}

impl Generator {
    /// A generator of everyday values: words, small numbers and recent dates.
    pub fn new(seed: u64) -> Self {
        Self { scalars: Scalars::new(seed, false), sizes: None }
    }

    /// A generator of values that find faults: each type's extremes, NaN, control characters and any script.
    pub fn awkward(seed: u64) -> Self {
        Self { scalars: Scalars::new(seed, true), sizes: None }
    }

    /// The bytes of the next datum.
    ///
    /// # Errors
    /// If the schema has no datum within the default [`Limits`], as with a record that must hold itself.
    pub fn bytes(&mut self, schema: &Schema) -> Result<Vec<u8>, EncodeError> {
        self.sizes.take_if(|(known, _)| !known.shares_graph(schema));
        let (_, sizes) = self.sizes.get_or_insert_with(|| (schema.clone(), smallest_sizes(schema)));
        let size = sizes[schema.root().index()];
        if size > MAX_VALUES {
            let why = if size == NO_DATUM { "has no finite datum" } else { "has only huge data" };
            return Err(EncodeError::new(format_args!("{} {why}", type_of(schema, schema.root()))));
        }
        let mut datum = Datum { schema, sizes, scalars: &mut self.scalars, left: VALUES, writer: Writer::new() };
        datum.write(schema.root(), 0)?;
        Ok(datum.writer.into_vec())
    }

    /// The next datum as a [`Value`].
    ///
    /// # Errors
    /// As [`bytes`](Self::bytes).
    pub fn value(&mut self, schema: &Schema) -> Result<Value, EncodeError> {
        Value::read(schema, &mut Reader::new(&self.bytes(schema)?)).map_err(EncodeError::new)
    }
}

impl fmt::Debug for Generator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Generator").finish_non_exhaustive()
    }
}

struct Datum<'a> {
    schema: &'a Schema,
    sizes: &'a [usize],
    scalars: &'a mut Scalars,
    left: usize,
    writer: Writer,
}

impl Datum<'_> {
    fn write(&mut self, node: NodeId, depth: u32) -> Result<(), EncodeError> {
        self.left = self.left.saturating_sub(1);
        match &self.schema[node].kind {
            Kind::Record(_) if depth >= Limits::default().max_depth => {
                return Err(EncodeError::new("the schema's records nest deeper than max_depth"));
            }
            Kind::Record(record) if ndarray::is_ndarray(self.schema, &self.schema[node], &record.fields) => {
                ndarray::write(self.scalars, &mut self.writer);
            }
            Kind::Record(record) => {
                for field in &record.fields {
                    self.write(field.node, depth + 1).map_err(|error| error.in_field(&field.name))?;
                }
            }
            Kind::Union(union) => {
                let index = self.branch(&union.branches, depth);
                self.writer.index(index);
                self.write(union.branches[index], depth)?;
            }
            kind @ (Kind::Array(inner) | Kind::Map(inner)) => {
                let count = if self.has_room(*inner, depth) { self.scalars.count() } else { 0 };
                self.writer.length(count);
                for index in 0..count {
                    if matches!(kind, Kind::Map(_)) {
                        self.writer.str(&self.scalars.key(index));
                    }
                    self.write(*inner, depth + 1)?;
                }
                if count > 0 {
                    self.writer.length(0);
                }
            }
            _ => self.scalars.write(&self.schema[node], &mut self.writer)?,
        }
        Ok(())
    }

    fn has_room(&self, node: NodeId, depth: u32) -> bool {
        depth < DEPTH && self.sizes[node.index()] <= self.left
    }

    fn branch(&mut self, branches: &[NodeId], depth: u32) -> usize {
        let roomy: Vec<usize> = (0..branches.len()).filter(|&index| self.has_room(branches[index], depth)).collect();
        let smallest = || (0..branches.len()).min_by_key(|&index| self.sizes[branches[index].index()]);
        self.scalars.rng.choice(roomy).or_else(smallest).expect("a union that has a datum has a branch")
    }
}
