use avro_core::binary::{Reader, Writer};
use avro_core::json::{Codec, Style};
use avro_core::serde::Serde;
use avro_core::value::Record;
use avro_core::{Bytes, DecodeErrorKind, Encode, HasSchema, Resolver, ToAvro, Value};
use avro_tests::schemas::{array, decimal, fixed, logical, map, record, schema, symbols};
use avro_tests::{v1, v2};

fn resolver(writer: &str, reader: &str) -> Resolver {
    Resolver::new(&schema(writer), &schema(reader)).unwrap()
}

fn refusal(writer: &str, reader: &str) -> String {
    Resolver::new(&schema(writer), &schema(reader)).unwrap_err().to_string()
}

fn rewritten(resolver: &Resolver, bytes: &[u8]) -> Vec<u8> {
    let mut output = Writer::new();
    resolver.resolve(&mut Reader::new(bytes), &mut output).unwrap();
    output.into_vec()
}

/// From JSON in the writer schema to JSON in the reader schema, both with single quotes.
fn resolved(writer: &str, reader: &str, json: &str) -> String {
    let bytes = Codec::new(&schema(writer), Style::Avro).to_binary(&json.replace('\'', "\"")).unwrap();
    let output = rewritten(&resolver(writer, reader), &bytes);
    Codec::new(&schema(reader), Style::Avro).to_json(&output).unwrap().replace('"', "'")
}

#[test]
fn only_the_listed_promotions_are_allowed() {
    let primitives = ["null", "boolean", "int", "long", "float", "double", "bytes", "string"];
    let mut allowed = Vec::new();
    for writer in primitives {
        for reader in primitives.into_iter().filter(|&reader| reader != writer) {
            if Resolver::new(&schema(&format!("'{writer}'")), &schema(&format!("'{reader}'"))).is_ok() {
                allowed.push(format!("{writer}>{reader}"));
            }
        }
    }
    let expected = "int>long int>float int>double long>float long>double float>double bytes>string string>bytes";
    assert_eq!(allowed.join(" "), expected);
}

#[test]
fn a_long_is_rounded_to_a_float_once() {
    let just_past_halfway = (1_i64 << 60) + (1 << 36) + 1;
    let float: Value = resolver("'long'", "'float'").decode(&just_past_halfway.encode()).unwrap();
    assert_eq!(float, Value::Float(((1_i64 << 60) + (1 << 37)) as f32));
}

#[test]
fn text_is_checked_as_the_reader_has_it() {
    let not_utf8 = [2, 0xff];
    assert_eq!(rewritten(&resolver("'string'", "'bytes'"), &not_utf8), not_utf8);
    assert!(resolver("'bytes'", "'string'").resolve(&mut Reader::new(&not_utf8), &mut Writer::new()).is_err());
}

#[test]
fn a_union_takes_the_same_name_then_an_alias_then_the_short_name_then_a_promotion() {
    let (written, short) = (fixed("a.X", 1), fixed("b.X", 1));
    let aliased = "{'type': 'fixed', 'name': 'c.Y', 'size': 1, 'aliases': ['a.X']}";
    assert_eq!(resolved(&written, &format!("[{short}, {aliased}, {written}]"), "'x'"), "{'a.X':'x'}");
    assert_eq!(resolved(&written, &format!("[{short}, {aliased}]"), "'x'"), "{'c.Y':'x'}");
    assert_eq!(resolved(&written, &format!("[{}, {short}]", symbols("a.X", "['x']")), "'x'"), "{'b.X':'x'}");
    assert_eq!(resolved("'int'", "['long', 'int']", "1"), "{'int':1}");
    assert_eq!(resolved("'int'", "['null', 'double', 'long']", "1"), "{'double':1.0}");
}

#[test]
fn records_never_match_by_shape() {
    let (x, y) = (record("X", &[("a", "'int'")]), record("Y", &[("a", "'int'")]));
    assert_eq!(
        refusal(&x, &y),
        "the writer's record `X` cannot be read as record `Y`, which has no alias for that name"
    );
    assert_eq!(
        refusal(&x, &format!("['string', {y}]")),
        "the writer's record `X` has no branch in the reader's union [string, Y]"
    );
}

#[test]
fn an_alias_renames_the_writers_field_unless_the_writer_has_the_new_name() {
    let reader = record("R", &[("id", "'string', 'default': 'none'"), ("old_id", "'int', 'aliases': ['id']")]);
    assert_eq!(resolved(&record("R", &[("id", "'int'")]), &reader, "{'id': 7}"), "{'id':'none','old_id':7}");
    let both = record("R", &[("old_id", "'int'"), ("id", "'string'")]);
    assert_eq!(resolved(&both, &reader, "{'id': 'a', 'old_id': 7}"), "{'id':'a','old_id':7}");
}

#[test]
fn a_branch_or_symbol_that_the_reader_lacks_fails_only_when_it_occurs() {
    let narrowed = resolver(&array("['int', 'string']"), &array("'int'"));
    assert_eq!(narrowed.decode::<Value>(&[2, 0, 6, 0]).unwrap(), Value::from(vec![3]));
    let error = narrowed.decode::<Value>(&[4, 0, 6, 2, 0, 0]).unwrap_err();
    assert_eq!(error.to_string(), "[1]: the writer's string cannot be read as int (at byte 4)");
    assert_eq!(error.kind(), DecodeErrorKind::Mismatch);

    let shortened = resolver(&symbols("E", "['A', 'B']"), &symbols("E", "['B']"));
    assert_eq!(rewritten(&shortened, &[2]), [0]);
    let error = shortened.decode::<Value>(&[0]).unwrap_err();
    assert_eq!(error.to_string(), "the reader's enum `E` lacks the symbol `A`, and has no default (at byte 0)");

    let nullable = |fields| format!("['null', {}]", record("R", fields));
    let extended = resolver(&nullable(&[]), &nullable(&[("a", "'int'")]));
    assert_eq!(extended.decode::<Value>(&[0]).unwrap(), Value::Null);
    assert_eq!(extended.decode::<Value>(&[2]).unwrap_err().path(), "a");
}

#[test]
fn a_change_of_meaning_is_refused() {
    let millis = logical("long", "timestamp-millis");
    for (writer, reader) in [
        (decimal(6, 2), decimal(6, 3)),
        (decimal(6, 2), decimal(5, 2)),
        (decimal(6, 2), logical("bytes", "big-decimal")),
        (millis.clone(), logical("long", "timestamp-micros")),
        (millis.clone(), logical("long", "local-timestamp-millis")),
        (logical("int", "time-millis"), logical("long", "time-micros")),
        (logical("int", "date"), format!("['null', {millis}]")),
    ] {
        assert!(refusal(&writer, &reader).contains("would change its meaning"), "{writer} as {reader}");
    }
    assert!(resolver(&decimal(6, 2), &decimal(7, 2)).is_identity());
    assert!(resolver(&millis, "'long'").is_identity() && resolver("'long'", &millis).is_identity());
}

#[test]
fn a_pair_is_the_identity_only_if_the_same_bytes_are_valid() {
    let list = |name: &str, value| record(name, &[("value", value), ("next", &format!("['null', '{name}']"))]);
    assert!(resolver(&list("a.List", "'int'"), &list("b.List", "'int', 'doc': 'New.'")).is_identity());
    assert!(!resolver(&list("List", "'int'"), &list("List", "'long'")).is_identity());
    assert!(resolver(&symbols("E", "['A']"), &symbols("E", "['A', 'B']")).decode::<Value>(&[2]).is_err());
    assert!(resolver("['null']", "['null', 'int']").decode::<Value>(&[2, 0]).is_err());
}

#[test]
fn rewritten_blocks_lose_their_sizes_and_kept_ones_do_not() {
    let sized = [2, 14, 3, 4, 2, 4, 0];
    let floats = [&[2][..], &7_f32.to_le_bytes(), &[4], &1_f32.to_le_bytes(), &2_f32.to_le_bytes(), &[0]].concat();
    assert_eq!(rewritten(&resolver(&array("'int'"), &array("'float'")), &sized), floats);
    assert_eq!(rewritten(&resolver(&array("'int'"), &array("'int'")), &sized), sized);
    assert_eq!(rewritten(&resolver(&map("'int'"), &map("['int']")), &[1, 6, 2, b'k', 8, 0]), [2, 2, b'k', 0, 8, 0]);
    assert_eq!(rewritten(&resolver(&record("R", &[("a", &array("'int'"))]), &record("R", &[])), &sized), b"");
}

#[test]
fn large_bytes_stay_by_reference_when_fields_move() {
    let writer = record("R", &[("id", "'int'"), ("blob", "'bytes'")]);
    let reader = record("R", &[("blob", "'bytes'"), ("new", "'int', 'default': 1"), ("id", "'int'")]);
    let value = Value::from(Record::new().with("id", 5).with("blob", vec![7_u8; 1 << 20]));
    let input = Bytes::from(value.encode(&schema(&writer)).unwrap());
    let (resolver, mut output) = (resolver(&writer, &reader), Writer::new());
    resolver.resolve(&mut Reader::shared(&input), &mut output).unwrap();
    let payload = output.into_payload();
    assert_eq!(payload.chunks()[0].as_ptr(), input[1..].as_ptr());
    assert_eq!(payload.into_bytes(), value.encode(&schema(&reader)).unwrap());
    assert_eq!(resolver.decode::<Value>(&input).unwrap()["blob"], value["blob"]);
}

#[test]
fn errors_point_into_the_writers_bytes() {
    #[derive(Debug, serde::Deserialize, PartialEq)]
    struct Narrow {
        small: u8,
    }
    let writer = record("R", &[("gone", "'string'"), ("small", "'int'"), ("text", "'string'")]);
    let reader = record("R", &[("text", "'string'"), ("new", "'double', 'default': 0"), ("small", "'int'")]);
    let resolver = resolver(&writer, &reader);
    let error = resolver.decode::<Value>(b"\x06abc\x02\x04\xff\xff").unwrap_err();
    assert_eq!((error.path().as_str(), error.offset()), ("text", 6));
    let error = resolver.decode::<Value>(b"\x06a").unwrap_err();
    assert_eq!((error.path().as_str(), error.kind()), ("gone", DecodeErrorKind::Truncated));

    // Only the type finds this fault, in the rewritten bytes.
    assert_eq!(resolver.decode::<Serde<Narrow>>(b"\x06abc\x02\x04hi").unwrap().0, Narrow { small: 1 });
    let error = resolver.decode::<Serde<Narrow>>(b"\x06abc\x01\x04hi").unwrap_err();
    assert!(error.path() == "small" && (4..=5).contains(&error.offset()), "{error}");
}

#[test]
fn generated_types_are_read_and_written_only_in_their_own_schema() {
    let old = v1::Item { name: "bolt".into(), qty: 3 };
    let new = v2::Item { name: "bolt".into(), qty: 3, note: String::new() };
    let upgrade = Resolver::new(v1::Item::schema(), v2::Item::schema()).unwrap();
    assert_eq!(upgrade.decode::<v2::Item>(&old.encode()).unwrap(), new);
    assert_eq!(upgrade.decode::<v1::Item>(&old.encode()).unwrap_err().kind(), DecodeErrorKind::Mismatch);

    assert!(old.to_avro(v2::Item::schema(), &mut Writer::new()).is_err());
    let (parsed_again, mut output) = (schema(&v1::Item::schema().to_string()), Writer::new());
    old.to_avro(&parsed_again, &mut output).unwrap();
    assert_eq!(output.into_vec(), old.encode());
}

#[test]
fn borrowed_reads_take_one_datum_after_another() {
    for reader_schema in ["'string'", "['null', 'string']"] {
        let (resolver, mut scratch) = (resolver("'string'", reader_schema), Writer::new());
        let mut reader = Reader::new(b"\x02a\x04bc");
        for expected in ["a", "bc"] {
            assert_eq!(resolver.read_borrowed::<Serde<&str>>(&mut reader, &mut scratch).unwrap().0, expected);
        }
        reader.finish().unwrap();
    }
}

#[test]
fn once_warm_a_resolver_allocates_nothing() {
    #[derive(serde::Deserialize)]
    struct Point {
        x: f64,
        z: i32,
    }
    let writer = record("P", &[("y", "'int'"), ("gone", "'string'"), ("x", "'float'")]);
    let resolver = resolver(&writer, &record("P", &[("x", "'double'"), ("y", "'long'"), ("z", "'int', 'default': 9")]));
    let bytes = [&b"\x02\x02a"[..], &1.5_f32.to_le_bytes()].concat();
    let decode = || {
        let Serde(Point { x, z }) = resolver.decode(&bytes).unwrap();
        assert_eq!((x, z), (1.5, 9));
    };
    decode();
    assert_eq!(allocation_counter::measure(decode).count_total, 0);
}
