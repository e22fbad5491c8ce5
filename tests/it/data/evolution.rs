//! The resolver against a plain reading of the rules, over random schemas and random changes to them.

use avro_core::binary::{Reader, Writer};
use avro_core::random::Generator;
use avro_core::resolve::incompatibilities;
use avro_core::schema::Kind;
use avro_core::{Resolver, Schema, Value};
use avro_tests::random::RandomSchema;
use fastrand::Rng;

/// Writes what `reader` should make of `value`, if it can read it. Logical types play no part.
fn write_as(value: &Value, reader: &Schema, out: &mut Writer) -> Option<()> {
    match (value, &reader.node().kind) {
        (_, Kind::Union(union)) => {
            let branches = || union.branches.iter().map(|&branch| &reader[branch].kind);
            let index = branches().position(|kind| is_of(value, kind));
            let index = index.or_else(|| branches().position(|kind| promoted(value, kind).is_some()))?;
            out.index(index);
            write_as(value, &reader.at(union.branches[index]), out)?;
        }
        (_, kind) if !is_of(value, kind) => promoted(value, kind)?.write(reader, out).ok()?,
        (Value::Record(written), Kind::Record(record)) => {
            for field in &record.fields {
                match std::iter::once(&field.name).chain(&field.aliases).find_map(|name| written.get(name)) {
                    Some(value) => write_as(value, &reader.at(field.node), out)?,
                    None => out.fixed(&field.default.as_ref()?.encoded),
                }
            }
        }
        (Value::Enum(symbol), Kind::Enum(read)) => out.index(read.position(symbol.as_str()).or(read.default)?),
        (Value::Array(items), Kind::Array(of)) => {
            let mut fits = Some(());
            out.array(items, |out, item| fits = fits.and(write_as(item, &reader.at(*of), out)));
            fits?;
        }
        (Value::Map(entries), Kind::Map(of)) => {
            let (mut fits, entries) = (Some(()), entries.iter().map(|(key, value)| (key, value)));
            out.map(entries, |out, value| fits = fits.and(write_as(value, &reader.at(*of), out)));
            fits?;
        }
        _ => value.write(reader, out).ok()?,
    }
    Some(())
}

fn is_of(value: &Value, kind: &Kind) -> bool {
    let name = match value {
        Value::Record(record) => record.name(),
        Value::Enum(symbol) => symbol.name(),
        Value::Fixed(fixed) => fixed.name(),
        _ => return value.type_name() == kind.type_name(),
    };
    kind.name().into_iter().chain(kind.aliases()).any(|known| Some(known) == name)
}

fn promoted(value: &Value, kind: &Kind) -> Option<Value> {
    Some(match (value, kind) {
        (Value::Int(int), Kind::Long) => Value::Long((*int).into()),
        (Value::Int(_) | Value::Long(_), Kind::Float) => Value::Float(value.as_i64()? as f32),
        (Value::Int(_) | Value::Long(_) | Value::Float(_), Kind::Double) => Value::Double(value.as_f64()?),
        (Value::String(text), Kind::Bytes) => text.as_bytes().into(),
        (Value::Bytes(bytes), Kind::String) => str::from_utf8(bytes).ok()?.into(),
        _ => return None,
    })
}

fn resolve(resolver: &Resolver, bytes: &[u8]) -> Option<Vec<u8>> {
    let (mut reader, mut output) = (Reader::new(bytes), Writer::new());
    resolver.resolve(&mut reader, &mut output).and_then(|()| reader.finish()).ok()?;
    Some(output.into_vec())
}

fn expected(writer: &Schema, reader: &Schema, bytes: &[u8]) -> Option<Vec<u8>> {
    let mut output = Writer::new();
    write_as(&Value::decode(writer, bytes).unwrap(), reader, &mut output).map(|()| output.into_vec())
}

#[test]
fn compatible_changes_resolve_as_the_rules_say() {
    for seed in 0..600 {
        let old = if seed % 4 == 0 { RandomSchema::with_awkward_names(seed) } else { RandomSchema::new(seed) };
        let (writer, reader) = (old.schema(), old.evolve(seed).schema());
        assert_eq!(incompatibilities(&writer, &reader), [], "seed {seed}");
        let (resolver, mut generator) = (Resolver::new(&writer, &reader).unwrap(), Generator::awkward(seed));
        for _ in 0..5 {
            let bytes = generator.bytes(&writer).unwrap();
            let expected = expected(&writer, &reader, &bytes).unwrap();
            assert_eq!(resolver.decode::<Value>(&bytes), Value::decode(&reader, &expected), "seed {seed}");
            assert_eq!(resolve(&resolver, &bytes), Some(expected), "seed {seed}");
        }
    }
}

#[test]
fn each_failure_is_one_that_the_report_foresaw() {
    let (mut refused, mut failed_late) = (0, 0);
    for seed in 0..600 {
        let old = RandomSchema::new(seed);
        let (writer, reader) = (old.schema(), old.evolve_carelessly(seed).schema());
        let reasons = incompatibilities(&writer, &reader);
        let resolver = match Resolver::new(&writer, &reader) {
            Ok(resolver) => resolver,
            Err(error) => {
                refused += 1;
                assert!(reasons.iter().any(|reason| reason.cause() == error.incompatibility().cause()), "seed {seed}");
                continue;
            }
        };
        let mut generator = Generator::new(seed);
        for _ in 0..8 {
            let bytes = generator.bytes(&writer).unwrap();
            match resolver.decode::<Value>(&bytes) {
                Ok(_) => assert_eq!(resolve(&resolver, &bytes), expected(&writer, &reader, &bytes), "seed {seed}"),
                Err(error) => {
                    failed_late += 1;
                    let is_foreseen = reasons.iter().any(|reason| error.to_string().contains(reason.cause()));
                    assert!(is_foreseen || error.to_string().contains("UTF-8"), "seed {seed}: {error}");
                }
            }
        }
    }
    assert!(refused > 50 && failed_late > 50, "{refused} and {failed_late} are too few to prove much");
}

#[test]
fn damaged_data_is_refused_alike_by_skipping_and_reading_and_never_resolves_to_invalid_data() {
    for seed in 0..400 {
        let (old, mut rng) = (RandomSchema::new(seed), Rng::with_seed(seed));
        let (writer, reader) = (old.schema(), old.evolve(seed).schema());
        let (resolver, sound) = (Resolver::new(&writer, &reader).unwrap(), Generator::awkward(seed).bytes(&writer));
        for mut bytes in std::iter::repeat_n(sound.unwrap(), 12).filter(|bytes| !bytes.is_empty()) {
            let place = rng.usize(..bytes.len());
            if rng.u8(..4) == 0 {
                bytes.truncate(place)
            } else {
                bytes[place] = rng.u8(..)
            }
            let (mut skipping, mut reading) = (Reader::new(&bytes), Reader::new(&bytes));
            let skipped = writer.skip(&mut skipping).map(|()| skipping.offset());
            let read = Value::read(&writer, &mut reading).map(|_| reading.offset());
            assert_eq!(skipped.ok(), read.ok(), "seed {seed}");
            if let Some(resolved) = resolve(&resolver, &bytes) {
                Value::decode(&reader, &resolved).unwrap();
            }
        }
    }
}

#[test]
fn skipping_longs_in_bulk_agrees_with_reading_them() {
    let (longs, mut rng) = (avro_tests::schemas::schema("{'type': 'array', 'items': 'long'}"), Rng::with_seed(1));
    for _ in 0..3000 {
        let (count, continued) = (rng.u8(..40), rng.u8(..=240));
        let mut bytes = vec![count * 2];
        bytes.extend((0..200).map(|_| if rng.u8(..) < continued { 0x81 } else { rng.u8(..3) }));
        let (mut skipping, mut reading) = (Reader::new(&bytes), Reader::new(&bytes));
        let skipped = longs.skip(&mut skipping).map(|()| skipping.offset());
        assert_eq!(skipped, reading.read::<Vec<i64>>().map(|_| reading.offset()));
    }
}
