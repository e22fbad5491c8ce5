//! From bytes to JSON.

use std::sync::LazyLock;

use super::{Codec, Style};
use crate::DecodeError;
use crate::binary::Reader;
use crate::logical::{Underlying, push_text};
use crate::schema::{Field, Kind, LogicalType, Node, NodeId};
use crate::skip::{charge_if_empty, walk_record};
use crate::syntax::write_string;

type Outcome = Result<(), DecodeError>;

/// Each byte as the code point of that number, the way it stands inside a string.
static CODE_POINTS: LazyLock<[String; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| {
        let string = spelled("", char::from(byte as u8).encode_utf8(&mut [0; 2]), "");
        string[1..string.len() - 1].to_owned()
    })
});

/// A type's names, quoted and escaped beforehand.
pub(super) struct Spelling {
    /// What opens it as a union's branch: `{"name":`.
    label: Box<str>,
    /// A record's keys, each with the comma before it, or an enum's symbols.
    members: Box<[Box<str>]>,
}

impl Spelling {
    pub(super) fn new(kind: &Kind) -> Self {
        let key = |(index, field): (usize, &Field)| spelled(if index == 0 { "" } else { "," }, &field.name, ":");
        let members = match kind {
            Kind::Record(record) => record.fields.iter().enumerate().map(key).collect(),
            Kind::Enum(declared) => declared.symbols.iter().map(|symbol| spelled("", symbol, "")).collect(),
            _ => Box::default(),
        };
        Self { label: spelled("{", kind.label(), ":"), members }
    }
}

fn spelled(before: &str, name: &str, after: &str) -> Box<str> {
    let mut json = before.to_owned();
    write_string(&mut json, name);
    (json + after).into()
}

pub(super) fn print(codec: &Codec, reader: &mut Reader<'_>, json: &mut String) -> Outcome {
    Printer { codec, json }.value(codec.schema.root(), reader)
}

struct Printer<'a> {
    codec: &'a Codec,
    json: &'a mut String,
}

impl Printer<'_> {
    #[inline]
    fn value(&mut self, id: NodeId, reader: &mut Reader<'_>) -> Outcome {
        let node = &self.codec.schema[id];
        match &node.kind {
            Kind::Array(items) => self.array(*items, reader),
            Kind::Map(values) => self.map(*values, reader),
            Kind::Record(record) => self.record(id, &record.fields, reader),
            Kind::Union(union) => self.union(&union.branches, reader),
            _ => self.scalar(id, node, reader),
        }
    }

    fn record(&mut self, id: NodeId, fields: &[Field], reader: &mut Reader<'_>) -> Outcome {
        let codec = self.codec;
        walk_record(reader, |reader| {
            self.json.push('{');
            for (field, key) in fields.iter().zip(&codec.spellings[id.index()].members) {
                self.name(key, reader)?;
                charge_if_empty(&codec.schema[field.node].kind, reader)?;
                self.value(field.node, reader).map_err(|error| error.in_field(&field.name))?;
            }
            self.json.push('}');
            Ok(())
        })
    }

    fn array(&mut self, items: NodeId, reader: &mut Reader<'_>) -> Outcome {
        self.items(['[', ']'], reader, |printer, index, reader| {
            printer.value(items, reader).map_err(|error| error.in_item(index))
        })
    }

    fn map(&mut self, values: NodeId, reader: &mut Reader<'_>) -> Outcome {
        self.items(['{', '}'], reader, |printer, _, reader| {
            let key = printer.string(reader)?;
            printer.json.push(':');
            printer.value(values, reader).map_err(|error| error.in_key(key))
        })
    }

    #[inline]
    fn items(
        &mut self,
        [open, close]: [char; 2],
        reader: &mut Reader<'_>,
        item: impl Fn(&mut Self, usize, &mut Reader<'_>) -> Outcome,
    ) -> Outcome {
        reader.collection(|reader| {
            self.json.push(open);
            let mut done = 0;
            while let count @ 1.. = reader.block(0)? {
                for index in done..done + count {
                    if index > 0 {
                        self.json.push(',');
                    }
                    item(self, index, reader)?;
                }
                done += count;
            }
            self.json.push(close);
            Ok(())
        })
    }

    fn union(&mut self, branches: &[NodeId], reader: &mut Reader<'_>) -> Outcome {
        let (codec, branch) = (self.codec, branches[reader.index(branches.len())?]);
        if codec.style == Style::Plain || matches!(codec.schema[branch].kind, Kind::Null) {
            return self.value(branch, reader);
        }
        self.name(&codec.spellings[branch.index()].label, reader)?;
        self.value(branch, reader)?;
        self.json.push('}');
        Ok(())
    }

    fn scalar(&mut self, id: NodeId, node: &Node, reader: &mut Reader<'_>) -> Outcome {
        let codec = self.codec;
        match &node.kind {
            Kind::Boolean => self.json.push_str(if reader.boolean()? { "true" } else { "false" }),
            Kind::Int => self.integer(node, reader.int()?.into()),
            Kind::Long => self.integer(node, reader.long()?),
            Kind::Float => self.real(reader.float()?),
            Kind::Double => self.real(reader.double()?),
            Kind::String => _ = self.string(reader)?,
            Kind::Bytes => self.bytes(node, reader.slice()?, reader)?,
            Kind::Fixed(fixed) => self.bytes(node, reader.take(fixed.size)?, reader)?,
            Kind::Enum(declared) => {
                self.name(&codec.spellings[id.index()].members[reader.index(declared.symbols.len())?], reader)?;
            }
            _ => self.json.push_str("null"),
        }
        Ok(())
    }

    /// A name from the schema takes a byte of input or none, however long it is.
    #[inline]
    fn name(&mut self, spelling: &str, reader: &mut Reader<'_>) -> Outcome {
        reader.charge(spelling.len())?;
        self.json.push_str(spelling);
        Ok(())
    }

    #[inline]
    fn string<'a>(&mut self, reader: &mut Reader<'a>) -> Result<&'a str, DecodeError> {
        reader.str().inspect(|text| write_string(self.json, text))
    }

    #[inline]
    fn integer(&mut self, node: &Node, value: i64) {
        if !self.text(node, Underlying::Number(value)) {
            self.json.push_str(itoa::Buffer::new().format(value));
        }
    }

    #[inline]
    fn real<F: zmij::Float + Into<f64> + Copy>(&mut self, value: F) {
        let mut digits = zmij::Buffer::new();
        self.json.push_str(match value.into() {
            f64::INFINITY => "\"Infinity\"",
            f64::NEG_INFINITY => "\"-Infinity\"",
            wide if wide.is_nan() => "\"NaN\"",
            _ => digits.format_finite(value),
        });
    }

    fn bytes(&mut self, node: &Node, bytes: &[u8], reader: &mut Reader<'_>) -> Outcome {
        let start = self.json.len();
        if self.text(node, Underlying::Bytes(bytes)) {
            // A decimal's scale can make one byte into many digits.
            return reader.charge(self.json.len() - start);
        }
        let code_points = &*CODE_POINTS;
        self.json.push('"');
        for &byte in bytes {
            match code_points[usize::from(byte)].as_str() {
                plain if plain.len() == 1 => self.json.push(char::from(byte)),
                spelled => self.json.push_str(spelled),
            }
        }
        self.json.push('"');
        Ok(())
    }

    /// Prints a logical type's text, if the style asks for it and the value has one.
    #[inline]
    fn text(&mut self, node: &Node, value: Underlying<'_>) -> bool {
        let Some(mut logical_type) = node.logical_type.filter(|_| self.codec.style == Style::Plain) else {
            return false;
        };
        if let LogicalType::Decimal { precision, .. } = &mut logical_type {
            // Not every writer checks it, and such a value's bytes could pass for the digits of another.
            *precision = u32::MAX;
        }
        self.json.push('"');
        let has_text = push_text(&logical_type, value, self.json);
        if has_text {
            self.json.push('"');
        } else {
            self.json.pop();
        }
        has_text
    }
}
