//! Single data, read in their own schema or resolved to another.

use std::hash::{DefaultHasher, Hasher};
use std::iter::zip;

use avro_core::binary::{Reader, Writer};
use avro_core::json::{Codec, Style};
use avro_core::random::Generator;
use avro_core::resolve::incompatibilities;
use avro_core::schema::Kind;
use avro_core::{DecodeError, DecodeErrorKind, Resolver, Schema, SortOrder, Value};

use crate::{accepted, limits, parts};

/// The input is a schema and then bytes or JSON. Every way to read a datum must agree, and what is read must go round.
pub fn datum(input: &[u8]) {
    let [schema, bytes, ..] = parts(input)[..] else { return };
    let Some(schema) = parse(schema, Schema::parse) else { return };
    for datum in data(&schema, bytes) {
        check_datum(&schema, &datum);
    }
    for style in [Style::Avro, Style::Plain] {
        let codec = Codec::new(&schema, style).with_limits(limits());
        if let Some(datum) = accepted(codec.to_binary(&String::from_utf8_lossy(bytes))) {
            let skipped = within_limits(read(&datum, |reader| schema.skip(reader)));
            assert!(skipped.is_none_or(|skipped| skipped.unwrap().1 == datum.len()));
        }
    }
}

/// The input is a writer's schema, a reader's and bytes. The resolver must take what is valid for the writer, unless it
/// foresaw otherwise, and give what is valid for the reader.
pub fn resolver(input: &[u8]) {
    let [writer, reader, bytes, ..] = parts(input)[..] else { return };
    let (Some(writer), Some(reader)) = (parse(writer, Schema::parse_writer), parse(reader, Schema::parse)) else {
        return;
    };
    let is_compatible = incompatibilities(&writer, &reader).is_empty();
    let Some(resolver) = accepted(Resolver::new(&writer, &reader)) else {
        return assert!(!is_compatible);
    };
    for datum in data(&writer, bytes) {
        check_resolution(&resolver, &datum, is_compatible);
    }
}

fn check_datum(schema: &Schema, datum: &[u8]) -> Option<()> {
    let (avro, mut json) = (Codec::new(schema, Style::Avro), String::new());
    let skipped = within_limits(read(datum, |reader| schema.skip(reader)))?;
    let printed = within_limits(read(datum, |reader| avro.print(reader, &mut json)))?;
    let decoded = within_limits(read(datum, |reader| Value::read(schema, reader)))?;
    let length = accepted(skipped).map(|((), length)| length);
    assert_eq!(accepted(printed).map(|((), length)| length), length);
    assert_eq!(decoded.as_ref().ok().map(|(_, length)| *length), length);

    let (value, length) = accepted(decoded)?;
    let (datum, encoded) = (&datum[..length], value.encode(schema).unwrap());
    assert_eq!(Value::decode(schema, &encoded).unwrap(), value);
    assert_eq!(Value::decode(schema, &avro.to_binary(&json).unwrap()).unwrap(), value, "{json}");
    let plain = Codec::new(schema, Style::Plain).to_json(datum).unwrap();
    assert!(!json.contains(char::is_control) && !plain.contains(char::is_control));
    assert!(accepted(SortOrder::new(schema))?.compare(datum, &encoded).unwrap().is_eq());
    Some(())
}

fn check_resolution(resolver: &Resolver, datum: &[u8], is_compatible: bool) -> Option<()> {
    let mut output = Writer::new();
    let skipped = within_limits(read(datum, |reader| resolver.writer_schema().skip(reader)))?;
    let resolved = within_limits(read(datum, |reader| resolver.resolve(reader, &mut output)))?;
    let decoded = within_limits(read(datum, |reader| resolver.read::<Value>(reader)))?;
    match (resolved, skipped) {
        (Ok(resolved), skipped) => {
            // A string that is read as bytes need not be text.
            assert!(skipped.map_or_else(|error| is_about_text(&error), |skipped| skipped == resolved));
            let value = within_limits(Value::decode(resolver.reader_schema(), &output.into_vec()))?.unwrap();
            assert_eq!(decoded.unwrap(), (value, resolved.1));
        }
        (Err(error), skipped) => {
            assert!(decoded.is_err(), "{error}");
            // Bytes that are read as a string are the one failure that cannot be foreseen.
            assert!(skipped.is_err() || !is_compatible || is_about_text(&error), "{error}");
        }
    }
    Some(())
}

fn is_about_text(error: &DecodeError) -> bool {
    error.to_string().contains("UTF-8")
}

fn parse<E>(text: &[u8], parse: fn(&str) -> Result<Schema, E>) -> Option<Schema> {
    parse(str::from_utf8(text).ok()?).ok()
}

/// The bytes themselves, a valid datum that they seed, and that datum with their bits flipped into its end.
///
/// A change to the schema spoils any bytes that fitted it, so bytes alone would seldom get far.
fn data(schema: &Schema, bytes: &[u8]) -> Vec<Vec<u8>> {
    let mut data = vec![bytes.to_vec()];
    let is_huge = |named: &Schema| matches!(&named.node().kind, Kind::Fixed(fixed) if fixed.size > 1000);
    let mut seed = DefaultHasher::new();
    seed.write(bytes);
    if !schema.named_types().iter().any(is_huge)
        && let Ok(mut datum) = Generator::awkward(seed.finish()).bytes(schema)
    {
        data.push(datum.clone());
        zip(datum.iter_mut().rev(), bytes).for_each(|(byte, bits)| *byte ^= bits);
        data.push(datum);
    }
    data
}

/// What `read` gives, and how many bytes it took.
pub(crate) fn read<'a, T>(
    bytes: &'a [u8],
    read: impl FnOnce(&mut Reader<'a>) -> Result<T, DecodeError>,
) -> Result<(T, usize), DecodeError> {
    let mut reader = Reader::new(bytes).with_limits(limits());
    Ok((read(&mut reader)?, reader.offset()))
}

/// Each way of reading takes its own amount of memory, so they need not agree once one has reached a limit.
fn within_limits<T>(result: Result<T, DecodeError>) -> Option<Result<T, DecodeError>> {
    (!result.as_ref().is_err_and(|error| error.kind() == DecodeErrorKind::Limit)).then_some(result)
}
