//! The specification's sort order, on encoded bytes.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::fmt;

use crate::binary::Reader;
use crate::binary::error::Path;
use crate::schema::{Field, Kind, NodeId, Order};
use crate::skip::{charge_if_empty, skip, walk_record};
use crate::{DecodeError, Schema};

type Outcome = Result<Ordering, DecodeError>;

/// Compares the data of one schema without decoding them, honouring each field's `order`.
///
/// Zero equals negative zero, and NaN comes after every other number.
///
/// ```
/// use avro_core::{Encode, Schema, SortOrder};
///
/// let order = SortOrder::new(&Schema::parse(r#"{"type": "array", "items": "long"}"#)?)?;
/// assert!(order.compare(&vec![-2_i64, 9].encode(), &vec![1_i64].encode())?.is_lt());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct SortOrder(Schema);

impl SortOrder {
    /// The order of `schema`'s data.
    ///
    /// # Errors
    /// If the schema has a map outside the fields that are marked `"order": "ignore"`.
    pub fn new(schema: &Schema) -> Result<Self, UnorderedError> {
        let mut seen = HashSet::new();
        let mut pending: Vec<(NodeId, Option<(&Kind, &Field)>)> = vec![(schema.root(), None)];
        while let Some((node, place)) = pending.pop() {
            match &schema[node].kind {
                Kind::Map(_) => {
                    let name = |(record, field): (&Kind, &Field)| [record.label(), &field.name].map(Path::printable);
                    return Err(UnorderedError { field: place.map(|place| name(place).join(".")) });
                }
                _ if !seen.insert(node) => {}
                kind @ Kind::Record(record) => {
                    let compared = record.fields.iter().rev().filter(|field| field.order != Order::Ignore);
                    pending.extend(compared.map(|field| (field.node, Some((kind, field)))));
                }
                kind => pending.extend(kind.children().map(|child| (child, place))),
            }
        }
        Ok(Self(schema.clone()))
    }

    /// Compares the datum at the start of `a` with that at the start of `b`, reading only up to the first difference.
    ///
    /// # Errors
    /// If either ends early, is invalid or passes the default limits before that.
    pub fn compare(&self, a: &[u8], b: &[u8]) -> Result<Ordering, DecodeError> {
        self.compare_next(&mut Reader::new(a), &mut Reader::new(b))
    }

    /// As [`compare`](Self::compare), within the readers' limits. They end up past their data only if those are equal.
    ///
    /// # Errors
    /// As [`compare`](Self::compare).
    pub fn compare_next(&self, a: &mut Reader<'_>, b: &mut Reader<'_>) -> Result<Ordering, DecodeError> {
        self.value(self.0.root(), a, b)
    }

    #[inline]
    fn value(&self, node: NodeId, a: &mut Reader<'_>, b: &mut Reader<'_>) -> Outcome {
        match &self.0[node].kind {
            Kind::Record(record) => walk_record(a, |a| walk_record(b, |b| self.fields(&record.fields, a, b))),
            Kind::Array(items) => a.collection(|a| b.collection(|b| self.items(*items, a, b))),
            Kind::Union(union) => match indexes(union.branches.len(), a, b)? {
                (index, other) if index == other => self.value(union.branches[index], a, b),
                (index, other) => Ok(index.cmp(&other)),
            },
            kind => scalar(kind, a, b),
        }
    }

    fn fields(&self, fields: &[Field], a: &mut Reader<'_>, b: &mut Reader<'_>) -> Outcome {
        for field in fields {
            let ordering = match field.order {
                Order::Ignore => self.ignore(field.node, a, b),
                _ => charge_if_empty(&self.0[field.node].kind, a).and_then(|()| self.value(field.node, a, b)),
            };
            match ordering.map_err(|error| error.in_field(&field.name))? {
                Ordering::Equal => {}
                ordering if field.order == Order::Descending => return Ok(ordering.reverse()),
                ordering => return Ok(ordering),
            }
        }
        Ok(Ordering::Equal)
    }

    fn ignore(&self, node: NodeId, a: &mut Reader<'_>, b: &mut Reader<'_>) -> Outcome {
        skip(&self.0, &self.0[node].kind, a)?;
        skip(&self.0, &self.0[node].kind, b)?;
        Ok(Ordering::Equal)
    }

    /// The two arrays may be cut into blocks at different places.
    fn items(&self, items: NodeId, a: &mut Reader<'_>, b: &mut Reader<'_>) -> Outcome {
        let (mut left_in_a, mut left_in_b, mut index) = (0, 0, 0);
        loop {
            match (next_item(&mut left_in_a, a)?, next_item(&mut left_in_b, b)?) {
                (true, true) => match self.value(items, a, b).map_err(|error| error.in_item(index))? {
                    Ordering::Equal => index += 1,
                    ordering => return Ok(ordering),
                },
                (a_goes_on, b_goes_on) => return Ok(a_goes_on.cmp(&b_goes_on)),
            }
        }
    }
}

#[inline]
fn next_item(left_in_block: &mut usize, reader: &mut Reader<'_>) -> Result<bool, DecodeError> {
    if *left_in_block == 0 {
        *left_in_block = reader.block(0)?;
    }
    Ok(left_in_block.checked_sub(1).inspect(|&left| *left_in_block = left).is_some())
}

#[inline]
fn indexes(count: usize, a: &mut Reader<'_>, b: &mut Reader<'_>) -> Result<(usize, usize), DecodeError> {
    Ok((a.index(count)?, b.index(count)?))
}

fn scalar(kind: &Kind, a: &mut Reader<'_>, b: &mut Reader<'_>) -> Outcome {
    Ok(match kind {
        Kind::Boolean => a.boolean()?.cmp(&b.boolean()?),
        Kind::Int => a.int()?.cmp(&b.int()?),
        Kind::Long => a.long()?.cmp(&b.long()?),
        Kind::Float => reals(a.float()?.into(), b.float()?.into()),
        Kind::Double => reals(a.double()?, b.double()?),
        Kind::Bytes | Kind::String => a.slice()?.cmp(b.slice()?),
        Kind::Fixed(fixed) => a.take(fixed.size)?.cmp(b.take(fixed.size)?),
        Kind::Enum(declared) => indexes(declared.symbols.len(), a, b).map(|(a, b)| a.cmp(&b))?,
        _ => Ordering::Equal,
    })
}

fn reals(a: f64, b: f64) -> Ordering {
    a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
}

/// A schema has no [`SortOrder`], as it holds a map.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnorderedError {
    field: Option<String>,
}

impl fmt::Display for UnorderedError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("maps have no sort order")?;
        self.field.as_ref().map_or(Ok(()), |field| write!(f, r#"; mark the field `{field}` with "order": "ignore""#))
    }
}

impl std::error::Error for UnorderedError {}
