//! From JSON to bytes.

use std::borrow::Cow;
use std::ops::Range;

use super::scalar::Scalar;
use super::{Codec, ParseError};
use crate::binary::Writer;
use crate::describe::{missing_field, quoted, type_of, unknown};
use crate::schema::{Field, Kind, NodeId, Record};
use crate::syntax::{Scanner, Token};

pub(super) type Outcome = Result<(), ParseError>;

pub(super) fn parse(codec: &Codec, scanner: &mut Scanner<'_>, writer: &mut Writer) -> Outcome {
    // Each record and each collection can lie in a union's wrapper, and so can the innermost value.
    *scanner = scanner.clone().max_depth((codec.limits.max_depth as usize).saturating_mul(4).saturating_add(1));
    let memory_left = codec.limits.max_memory;
    Parser { codec, scanner, writer, records: 0, collections: 0, memory_left, spans: Vec::new(), spare: Vec::new() }
        .value(codec.schema.root())
}

pub(super) struct Parser<'p, 't> {
    pub(super) codec: &'p Codec,
    pub(super) scanner: &'p mut Scanner<'t>,
    pub(super) writer: &'p mut Writer,
    records: u32,
    collections: u32,
    memory_left: usize,
    /// For each open record whose fields come out of order, where each field's bytes were written.
    spans: Vec<Option<Range<usize>>>,
    spare: Vec<u8>,
}

impl<'t> Parser<'_, 't> {
    #[inline]
    pub(super) fn value(&mut self, node: NodeId) -> Outcome {
        match (&self.codec.schema[node].kind, self.scanner.peek()?) {
            (Kind::Union(union), token) => self.union(node, union, token),
            (Kind::Record(record), Token::Object) => self.record(record),
            (Kind::Map(values), Token::Object) => self.map(*values),
            (Kind::Array(items), Token::Array) => self.array(*items),
            (_, token @ (Token::Object | Token::Array)) => Err(self.unexpected(node, token)),
            (_, token) => self.scalar(node, token),
        }
    }

    #[cold]
    pub(super) fn error(&self, offset: usize, cause: String) -> ParseError {
        ParseError::new(self.scanner.text(), offset, cause)
    }

    #[cold]
    pub(super) fn unexpected(&self, node: NodeId, token: Token) -> ParseError {
        self.error(self.scanner.offset(), format!("expected {}, found {token}", type_of(&self.codec.schema, node)))
    }

    fn scalar(&mut self, node: NodeId, token: Token) -> Outcome {
        let (schema, offset) = (&self.codec.schema, self.scanner.offset());
        let scalar = Scalar::read(token, self.scanner)?;
        let written = scalar.write(&schema[node], self.codec.style, self.writer);
        written.map_err(|misfit| self.error(offset, scalar.explain(misfit, schema, node)))
    }

    fn array(&mut self, items: NodeId) -> Outcome {
        let (start, mut count) = (self.begin_block()?, 0);
        self.scanner.begin_array()?;
        while self.scanner.next_item()? {
            self.value(items).map_err(|error| error.within(|path| path.in_item(count)))?;
            count += 1;
        }
        self.end_block(start, count);
        Ok(())
    }

    fn map(&mut self, values: NodeId) -> Outcome {
        let (start, mut count) = (self.begin_block()?, 0);
        self.scanner.begin_object()?;
        while let Some(key) = self.scanner.next_key()? {
            self.writer.str(&key);
            self.value(values).map_err(|error| error.within(|path| path.in_key(&key)))?;
            count += 1;
        }
        self.end_block(start, count);
        Ok(())
    }

    /// Leaves a byte for the count, which is not known yet.
    fn begin_block(&mut self) -> Result<usize, ParseError> {
        self.collections = self.deeper(self.collections, "arrays and maps")?;
        self.writer.length(0);
        Ok(self.writer.len() - 1)
    }

    fn end_block(&mut self, start: usize, count: usize) {
        self.collections -= 1;
        if count == 0 {
            return;
        }
        let end = self.writer.len();
        self.writer.length(count);
        let bytes = self.writer.joined();
        // The count's first byte takes the place that was left, and any others move in behind it.
        bytes[start] = bytes.remove(end);
        let others = bytes.len() - end;
        bytes[start + 1..].rotate_right(others);
        bytes.push(0);
    }

    fn deeper(&self, depth: u32, what: &str) -> Result<u32, ParseError> {
        let max_depth = self.codec.limits.max_depth;
        if depth >= max_depth {
            return Err(self.error(self.scanner.offset(), format!("{what} nest deeper than max_depth ({max_depth})")));
        }
        Ok(depth + 1)
    }

    fn record(&mut self, record: &Record) -> Outcome {
        self.records = self.deeper(self.records, "records")?;
        self.scanner.begin_object()?;
        let mut done = 0;
        let mut key = self.scanner.next_key()?;
        while let Some(field) = record.fields.get(done).filter(|field| key.as_deref() == Some(&field.name)) {
            self.field(field)?;
            done += 1;
            key = self.scanner.next_key()?;
        }
        if key.is_some() || done < record.fields.len() {
            self.other_fields(record, done, key)?;
        }
        self.records -= 1;
        Ok(())
    }

    #[inline]
    fn field(&mut self, field: &Field) -> Outcome {
        self.value(field.node).map_err(|error| error.within(|path| path.in_field(&field.name)))
    }

    /// The rest of a record, of which `done` fields came in order: written as they come, and then arranged.
    fn other_fields(&mut self, record: &Record, done: usize, mut key: Option<Cow<'t, str>>) -> Outcome {
        let (start, first_span) = (self.writer.len(), self.spans.len());
        self.spans.resize(first_span + record.fields.len() - done, None);
        while let Some(name) = key {
            let position = record.position(&name);
            let span = position.and_then(|position| position.checked_sub(done)).map(|span| first_span + span);
            let (Some(position), Some(span)) = (position, span.filter(|&span| self.spans[span].is_none())) else {
                return Err(self.bad_key(record, &name));
            };
            let field_start = self.writer.len() - start;
            self.field(&record.fields[position])?;
            self.spans[span] = Some(field_start..self.writer.len() - start);
            key = self.scanner.next_key()?;
        }
        self.arrange(&record.fields[done..], start, first_span)
    }

    fn arrange(&mut self, fields: &[Field], start: usize, first_span: usize) -> Outcome {
        self.spare.clear();
        self.spare.extend_from_slice(&self.writer.as_slice()[start..]);
        self.writer.truncate(start);
        let closing_brace = self.scanner.offset() - 1;
        for (field, span) in fields.iter().zip(&self.spans[first_span..]) {
            match (span, &field.default) {
                (Some(span), _) => self.writer.fixed(&self.spare[span.clone()]),
                (None, Some(default)) if default.encoded.len() <= self.memory_left => {
                    self.memory_left -= default.encoded.len();
                    self.writer.fixed(&default.encoded);
                }
                (None, Some(_)) => {
                    let cause = format!("the datum expands beyond max_memory ({} bytes)", self.codec.limits.max_memory);
                    return Err(self.error(closing_brace, cause));
                }
                (None, None) => return Err(self.error(closing_brace, missing_field(&field.name))),
            }
        }
        self.spans.truncate(first_span);
        Ok(())
    }

    #[cold]
    fn bad_key(&self, record: &Record, name: &str) -> ParseError {
        let cause = match record.position(name) {
            Some(_) => format!("the field {} is given twice", quoted(name)),
            None => unknown("field", name, record.fields.iter().map(|field| field.name.as_str())),
        };
        self.error(self.scanner.offset() - 1, cause)
    }
}
