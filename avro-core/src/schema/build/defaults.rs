//! Checks the defaults of fields, and encodes them.
//!
//! A record's default may leave fields to their own defaults, so a short text can describe a huge or endless value.
//! Each default is encoded once and then copied, and all the work counts against the parser's limit.

use super::{Place, Problem};
use crate::binary::Writer;
use crate::schema::{Field, FieldDefault, Kind, Node, NodeId, Parser, Record};
use crate::syntax::Json;

/// What trying a value against a type counts as, in bytes. Nested unions can make the tries exponential.
const STEP_COST: usize = 8;

#[derive(Debug)]
pub(super) struct WrittenDefault {
    pub(super) record: NodeId,
    pub(super) field: usize,
    pub(super) json: Json,
    pub(super) place: Place,
}

/// Gives each field its default. `spent` is how much of the parser's limit on expansion is already used.
pub(super) fn encode(
    nodes: &mut [Node],
    mut written: Vec<WrittenDefault>,
    parser: &Parser,
    spent: usize,
) -> Result<(), Problem> {
    written.sort_by_key(|default| (default.record, default.field));
    for default in written.iter_mut().filter(|default| default.json.as_str().is_some()) {
        // Java keeps a number in quotes as the number, and its IDL takes no other form.
        if let Kind::Float | Kind::Double = nodes[field_of(nodes, default).node.0].kind
            && let Some(value) = number(&default.json)
        {
            default.json = Json::Float(value);
        }
    }
    let mut encoder = Encoder {
        nodes,
        written: &written,
        states: written.iter().map(|_| State::Waiting).collect(),
        writer: Writer::new(),
        depth_left: parser.max_depth,
        bytes_left: parser.max_expansion.saturating_sub(spent),
        strings: Strings::Checked,
    };
    for (position, default) in written.iter().enumerate() {
        if let Err(failure) = encoder.settle(position)
            && !parser.is_lenient()
        {
            return Err(failure.explain(nodes, default, parser));
        }
    }

    let encoded: Vec<_> = encoder.states.into_iter().map(State::into_encoded).collect();
    for (WrittenDefault { record, field, json, .. }, encoded) in written.into_iter().zip(encoded) {
        let Kind::Record(record) = &mut nodes[record.0].kind else { continue };
        match encoded {
            Some(encoded) => record.fields[field].default = Some(FieldDefault { json, encoded }),
            None => record.fields[field].properties.push("default", json),
        }
    }
    Ok(())
}

enum State<'a> {
    Waiting,
    Started,
    Encoded(Vec<u8>),
    /// It has no encoding, but Java would load it.
    Unusable,
    Failed(Failure<'a>),
}

impl State<'_> {
    fn into_encoded(self) -> Option<Vec<u8>> {
        if let Self::Encoded(bytes) = self { Some(bytes) } else { None }
    }
}

/// Java takes any string as the default of an enum, a fixed or bytes, and fails only if it is ever needed.
#[derive(Clone, Copy, PartialEq)]
enum Strings {
    Checked,
    Unchecked,
}

#[derive(Clone, Copy)]
enum Failure<'a> {
    Mismatch(NodeId, &'a Json),
    Missing(&'a Field),
    Endless,
    TooDeep,
    TooLarge,
}

impl Failure<'_> {
    fn is_limit(self) -> bool {
        matches!(self, Self::TooDeep | Self::TooLarge)
    }

    fn explain(self, nodes: &[Node], default: &WrittenDefault, parser: &Parser) -> Problem {
        let reason = match self {
            Self::TooDeep => return parser.too_deep(default.place),
            Self::TooLarge => return parser.too_large(default.place),
            Self::Endless => "it contains itself".into(),
            Self::Missing(field) => format!("it lacks `{}`, which has no default of its own", field.name),
            Self::Mismatch(id, found) => {
                let expected = match &nodes[id.0].kind {
                    Kind::Union(union) => {
                        let labels = union.branches.iter().map(|branch| nodes[branch.0].kind.label());
                        format!("one of [{}]", labels.collect::<Vec<_>>().join(", "))
                    }
                    other => other.label().into(),
                };
                format!("expected {expected}, found {found}")
            }
        };
        let name = &field_of(nodes, default).name;
        Problem::invalid(default.place, format!("the default of `{name}` does not fit its type: {reason}"))
    }
}

struct Encoder<'a> {
    nodes: &'a [Node],
    /// Sorted by record and field.
    written: &'a [WrittenDefault],
    states: Vec<State<'a>>,
    /// A stack: the default being encoded is at the end, after those that wait for it.
    writer: Writer,
    depth_left: usize,
    bytes_left: usize,
    strings: Strings,
}

impl<'a> Encoder<'a> {
    /// Works out the state of one default, unless that has been done.
    fn settle(&mut self, position: usize) -> Result<(), Failure<'a>> {
        if let State::Waiting = self.states[position] {
            self.states[position] = State::Started;
            let default = &self.written[position];
            let (node, start, outer) = (field_of(self.nodes, default).node, self.writer.len(), self.strings);
            self.strings = Strings::Checked;
            self.states[position] = match self.value(node, &default.json) {
                Ok(()) => State::Encoded(self.writer.as_slice()[start..].to_vec()),
                Err(failure) if failure.is_limit() => State::Failed(failure),
                Err(_) => {
                    self.strings = Strings::Unchecked;
                    self.value(node, &default.json).map_or_else(State::Failed, |()| State::Unusable)
                }
            };
            self.strings = outer;
            self.writer.truncate(start);
        }
        match self.states[position] {
            State::Started => Err(Failure::Endless),
            State::Failed(failure) => Err(failure),
            _ => Ok(()),
        }
    }

    fn value(&mut self, id: NodeId, json: &'a Json) -> Result<(), Failure<'a>> {
        self.charge(STEP_COST + json.as_str().map_or(0, str::len))?;
        match (&self.nodes[id.0].kind, json) {
            (Kind::Union(union), _) => self.union(id, &union.branches, json),
            (Kind::Record(record), Json::Object(members)) => self.nested(|this| this.record(id, record, members)),
            (&Kind::Array(inner), Json::Array(items)) => self.block(items, |this, item| this.value(inner, item)),
            (&Kind::Map(inner), Json::Object(members)) => self.block(members, |this, (key, value)| {
                this.charge(key.len())?;
                this.writer.str(key);
                this.value(inner, value)
            }),
            (Kind::Enum(_) | Kind::Fixed(_) | Kind::Bytes, Json::String(_)) if self.strings == Strings::Unchecked => {
                Ok(())
            }
            (kind, _) => write_scalar(&mut self.writer, kind, json).ok_or(Failure::Mismatch(id, json)),
        }
    }

    /// Takes the first branch that fits. A string stands for a number only if nothing else takes it.
    fn union(&mut self, id: NodeId, branches: &[NodeId], json: &'a Json) -> Result<(), Failure<'a>> {
        let start = self.writer.len();
        for last_resort in [false, true] {
            for (position, &branch) in branches.iter().enumerate() {
                let is_number = matches!(self.nodes[branch.0].kind, Kind::Float | Kind::Double);
                if (is_number && json.as_str().is_some()) != last_resort {
                    continue;
                }
                self.writer.index(position);
                match self.value(branch, json) {
                    Err(failure) if !failure.is_limit() => self.writer.truncate(start),
                    outcome => return outcome,
                }
            }
        }
        Err(Failure::Mismatch(id, json))
    }

    fn record(&mut self, id: NodeId, record: &'a Record, members: &'a [(String, Json)]) -> Result<(), Failure<'a>> {
        self.charge(STEP_COST * (record.fields.len() + members.len()))?;
        let mut given = vec![None; record.fields.len()];
        for (key, value) in members {
            self.charge(key.len())?;
            if let Some(position) = record.position(key) {
                given[position] = Some(value);
            }
        }
        for (position, field) in record.fields.iter().enumerate() {
            match given[position] {
                Some(value) => self.value(field.node, value)?,
                None => self.own_default((id, position), field)?,
            }
        }
        Ok(())
    }

    fn own_default(&mut self, key: (NodeId, usize), field: &'a Field) -> Result<(), Failure<'a>> {
        let found = self.written.binary_search_by_key(&key, |default| (default.record, default.field));
        let position = found.map_err(|_| Failure::Missing(field))?;
        self.settle(position)?;
        match &self.states[position] {
            State::Encoded(bytes) => {
                self.bytes_left = self.bytes_left.checked_sub(bytes.len()).ok_or(Failure::TooLarge)?;
                self.writer.fixed(bytes);
                Ok(())
            }
            _ if self.strings == Strings::Unchecked => Ok(()),
            _ => Err(Failure::Missing(field)),
        }
    }

    fn block<T>(
        &mut self,
        items: &'a [T],
        write: impl Fn(&mut Self, &'a T) -> Result<(), Failure<'a>>,
    ) -> Result<(), Failure<'a>> {
        self.nested(|this| {
            if !items.is_empty() {
                this.writer.length(items.len());
            }
            for item in items {
                write(this, item)?;
            }
            this.writer.length(0);
            Ok(())
        })
    }

    fn nested(&mut self, write: impl FnOnce(&mut Self) -> Result<(), Failure<'a>>) -> Result<(), Failure<'a>> {
        self.depth_left = self.depth_left.checked_sub(1).ok_or(Failure::TooDeep)?;
        let outcome = write(self);
        self.depth_left += 1;
        outcome
    }

    fn charge(&mut self, bytes: usize) -> Result<(), Failure<'a>> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or(Failure::TooLarge)?;
        Ok(())
    }
}

fn field_of<'a>(nodes: &'a [Node], default: &WrittenDefault) -> &'a Field {
    let Kind::Record(record) = &nodes[default.record.0].kind else { unreachable!("only records have fields") };
    &record.fields[default.field]
}

/// Writes `json` as a `kind`, if it is one.
fn write_scalar(writer: &mut Writer, kind: &Kind, json: &Json) -> Option<()> {
    let code_points = |text: &str| text.chars().map(|point| u8::try_from(point).ok()).collect::<Option<Vec<_>>>();
    match (kind, json) {
        (Kind::Null, Json::Null) => {}
        (Kind::Boolean, Json::Boolean(value)) => writer.boolean(*value),
        (Kind::Int, _) => writer.int(json.as_i64()?.try_into().ok()?),
        (Kind::Long, _) => writer.long(json.as_i64()?),
        (Kind::Float, _) => writer.float(number(json)? as f32),
        (Kind::Double, _) => writer.double(number(json)?),
        (Kind::String, Json::String(text)) => writer.str(text),
        (Kind::Bytes, Json::String(text)) => writer.slice(&code_points(text)?),
        (Kind::Fixed(fixed), Json::String(text)) => {
            writer.fixed(&code_points(text).filter(|it| it.len() == fixed.size)?)
        }
        (Kind::Enum(symbols), Json::String(symbol)) => writer.index(symbols.position(symbol)?),
        _ => return None,
    }
    Some(())
}

fn number(json: &Json) -> Option<f64> {
    match json {
        Json::Integer(value) => Some(*value as f64),
        Json::Float(value) => Some(*value),
        // Standard JSON has no other way to write NaN or an infinity, and Java takes any number in quotes.
        Json::String(text) => text.trim().trim_end_matches(['f', 'F', 'd', 'D']).parse().ok(),
        _ => None,
    }
}
