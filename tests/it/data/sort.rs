use std::cmp::Ordering;

use avro_core::json::{Codec, Style};
use avro_core::random::Generator;
use avro_core::{DecodeErrorKind, SortOrder, Value};
use avro_tests::random::RandomSchema;
use avro_tests::schemas::{array, fixed, map, record, schema, symbols};

fn assert_ascending(of: &str, data: &[&str]) {
    let (order, codec) = (SortOrder::new(&schema(of)).unwrap(), Codec::new(&schema(of), Style::Avro));
    let bytes: Vec<_> = data.iter().map(|json| codec.to_binary(&json.replace('\'', "\"")).unwrap()).collect();
    for (i, a) in bytes.iter().enumerate() {
        for (j, b) in bytes.iter().enumerate() {
            assert_eq!(order.compare(a, b), Ok(i.cmp(&j)), "{} and {}", data[i], data[j]);
        }
    }
}

#[test]
fn each_type_sorts_as_specified() {
    assert_ascending("'boolean'", &["false", "true"]);
    assert_ascending("'int'", &["-2147483648", "-65", "-1", "0", "64"]);
    assert_ascending("'long'", &["-9223372036854775808", "-1", "1", "9223372036854775807"]);
    assert_ascending("'float'", &["-Infinity", "-1.5", "0", "1e-30", "Infinity", "NaN"]);
    assert_ascending("'string'", &["''", "'aa'", "'b'", "'\u{ffff}'", "'🦀'"]);
    assert_ascending("'bytes'", &["''", "'a'", "'aa'", "'\u{80}'"]);
    assert_ascending(&fixed("F", 1), &["'a'", "'\u{ff}'"]);
    assert_ascending(&symbols("E", "['z', 'a']"), &["'z'", "'a'"]);
    assert_ascending("['int', 'null', 'string']", &["-1", "9", "null", "''"]);
    assert_ascending(&array("'int'"), &["[]", "[-1, 9]", "[1]", "[1, 0]"]);
    let doubles = SortOrder::new(&schema("'double'")).unwrap();
    assert_eq!(doubles.compare(&(-0_f64).to_le_bytes(), &0_f64.to_le_bytes()), Ok(Ordering::Equal));
}

#[test]
fn fields_can_descend_or_be_ignored() {
    let ignored = map("'int'") + ", 'order': 'ignore'";
    let row = record("R", &[("m", &ignored), ("a", "'int', 'order': 'descending'"), ("b", "'int'")]);
    assert_ascending(
        &row,
        &["{'m': {'z': 1}, 'a': 2, 'b': 5}", "{'m': {}, 'a': 1, 'b': 0}", "{'m': {}, 'a': 1, 'b': 1}"],
    );
}

#[test]
fn the_cut_into_blocks_does_not_count_and_bad_data_is_an_error() {
    let order = SortOrder::new(&schema(&array("'int'"))).unwrap();
    assert_eq!(order.compare(&[6, 2, 4, 6, 0], &[2, 2, 3, 4, 4, 6, 0]), Ok(Ordering::Equal));
    assert_eq!(order.compare(&[4, 2, 4, 0], &[4, 2]).unwrap_err().kind(), DecodeErrorKind::Truncated);
}

#[test]
fn maps_are_refused() {
    let row = schema(&record("R", &[("tags", &format!("['null', {}]", array(&map("'int'"))))]));
    let expected = r#"maps have no sort order; mark the field `R.tags` with "order": "ignore""#;
    assert_eq!(SortOrder::new(&row).unwrap_err().to_string(), expected);
}

#[test]
fn the_order_of_random_data_is_total_and_agrees_with_equality() {
    for (seed, schema) in (0..300).map(|seed| (seed, RandomSchema::new(seed).schema())) {
        let Ok(order) = SortOrder::new(&schema) else {
            assert!(schema.to_string().contains(r#""map""#), "seed {seed}");
            continue;
        };
        let mut generator = Generator::awkward(seed);
        let mut data: Vec<_> = (0..6).map(|_| generator.bytes(&schema).unwrap()).collect();
        data.sort_by(|a, b| order.compare(a, b).unwrap());
        for (index, a) in data.iter().enumerate() {
            for b in &data[index..] {
                let are_equal = Value::decode(&schema, a) == Value::decode(&schema, b);
                let expected = if are_equal { Ordering::Equal } else { Ordering::Less };
                assert_eq!((order.compare(a, b), order.compare(b, a)), (Ok(expected), Ok(expected.reverse())));
            }
        }
    }
}
