use std::collections::BTreeMap;

use avro_core::binary::{Reader, Writer};
use avro_core::serde::{Serde, from_slice, to_vec};
use avro_core::{Bytes, Resolver};
use avro_tests::schemas::{array, fixed, map, record, schema};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{assert_is, assert_writes, record_of};

#[derive(Serialize, Deserialize, PartialEq, Debug)]
struct Point {
    x: i32,
    y: i32,
}

#[test]
fn fields_come_in_any_order_at_any_depth() {
    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    struct Line {
        id: i64,
        to: Point,
        label: String,
        from: Point,
    }
    let point = record("Point", &[("y", "'int'"), ("x", "'int'")]);
    let schema = record_of(&[("id", "'long'"), ("from", &point), ("label", "'string'"), ("to", "'Point'")]);
    let line = Line { id: 9, to: Point { x: 1, y: 2 }, label: "a".into(), from: Point { x: 3, y: 400 } };
    assert_is(line, &schema, r#"{"id": 9, "from": {"y": 400, "x": 3}, "label": "a", "to": {"y": 2, "x": 1}}"#);
}

#[test]
fn absent_fields_take_their_default_or_null_and_are_passed_over() {
    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    struct Sparse {
        #[serde(skip_serializing_if = "Option::is_none")]
        note: Option<String>,
        #[serde(skip)]
        cache: i32,
        id: i32,
    }
    let schema = record_of(&[
        ("note", r#"["string", "null"]"#),
        ("cache", r#""int", "default": 7"#),
        ("id", "'int'"),
        ("tags", r#"{"type": "array", "items": "string"}, "default": ["new"]"#),
    ]);
    let datum = r#"{"note": null, "cache": 7, "id": 1, "tags": ["new"]}"#;
    assert_is(Sparse { note: None, cache: 0, id: 1 }, &schema, datum);
}

#[test]
fn names_match_exactly_then_by_alias_then_loosely() {
    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    struct User {
        user_id: i32,
        surname: String,
        ab: i32,
        role: Role,
    }
    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    enum Role {
        Guest,
        SuperUser,
    }
    let schema = record_of(&[
        ("userId", "'int'"),
        ("family_name", r#""string", "aliases": ["surname"]"#),
        ("a_b", r#""int", "default": 0"#),
        ("ab", "'int'"),
        ("role", r#"{"type": "enum", "name": "Role", "symbols": ["SUPER_USER", "GUEST"]}"#),
    ]);
    let user = User { user_id: 1, surname: "King".into(), ab: 2, role: Role::SuperUser };
    assert_is(user, &schema, r#"{"userId": 1, "family_name": "King", "a_b": 0, "ab": 2, "role": "SUPER_USER"}"#);
}

#[test]
fn flattened_structs_and_maps_fill_one_record() {
    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    struct Pin {
        name: Option<String>,
        #[serde(flatten)]
        at: Point,
        #[serde(flatten)]
        rest: BTreeMap<String, f64>,
    }
    let schema = record_of(&[("x", "'int'"), ("z", "'double'"), ("name", r#"["null", "string"]"#), ("y", "'long'")]);
    let pin = Pin { name: Some("a".into()), at: Point { x: 1, y: 2 }, rest: [("z".into(), 0.5)].into() };
    assert_is(pin, &schema, r#"{"x": 1, "z": 0.5, "name": {"string": "a"}, "y": 2}"#);
}

#[test]
fn structs_maps_and_tuples_stand_in_for_each_other() {
    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    struct Unit;
    let (pair, datum) = (record_of(&[("x", "'int'"), ("y", "'int'")]), r#"{"x": 1, "y": 2}"#);
    assert_is((1, 2), &pair, datum);
    assert_is(BTreeMap::from([("x".to_owned(), 1), ("y".to_owned(), 2)]), &pair, datum);
    assert_is(serde_json::json!({"x": 1, "y": 2}), &pair, datum);
    assert_is(Point { x: 1, y: 2 }, &schema(&map("'int'")), datum);
    assert_is([1, 2], &schema(&array("'int'")), "[1, 2]");
    assert_is(Unit, &record_of(&[]), "{}");
    assert_is(Unit, &schema("'null'"), "null");
}

#[test]
fn a_visitor_that_takes_only_maps_gets_one() {
    #[derive(PartialEq, Debug)]
    struct Sum(i32);
    impl<'de> Visitor<'de> for Sum {
        type Value = Self;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a map")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
            map.next_entry::<String, i32>()?.map_or(Ok(Self(self.0)), |(_, term)| Self(self.0 + term).visit_map(map))
        }
    }
    impl<'de> Deserialize<'de> for Sum {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_struct("Sum", &["x", "y"], Self(0))
        }
    }
    let points = schema(&array(&record("Point", &[("x", "'int'"), ("y", "'int'")])));
    let bytes = to_vec(&[(1, 2), (3, 4)], &points).unwrap();
    assert_eq!(from_slice::<Vec<Sum>>(&bytes, &points).unwrap(), [Sum(3), Sum(7)]);
}

#[test]
fn map_keys_may_be_integers_variants_or_newtypes() {
    #[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord, Debug)]
    enum Side {
        Left,
    }
    #[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord, Debug)]
    struct Id(u64);
    let map = schema(&map("'boolean'"));
    assert_is(BTreeMap::from([(-1_i8, true)]), &map, r#"{"-1": true}"#);
    assert_is(BTreeMap::from([(Side::Left, true)]), &map, r#"{"Left": true}"#);
    assert_is(BTreeMap::from([(Id(u64::MAX), true)]), &map, r#"{"18446744073709551615": true}"#);
}

#[test]
fn bytes_and_fixed_take_every_byte_container() {
    let (bytes, fixed) = (schema("'bytes'"), schema(&fixed("F", 2)));
    for schema in [&bytes, &fixed] {
        assert_is(vec![0_u8, 255], schema, r#""\u0000\u00ff""#);
        assert_is([0_u8, 255], schema, r#""\u0000\u00ff""#);
        assert_is(Bytes::from_static(&[0, 255]), schema, r#""\u0000\u00ff""#);
    }
    assert_is(Vec::<u8>::new(), &bytes, r#""""#);
    assert_is(vec![0_u8, 255], &schema(&array("'int'")), "[0, 255]");
}

#[test]
fn a_sequence_need_not_know_its_length() {
    struct Evens(i32);
    impl Serialize for Evens {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq((0..self.0).filter(|number| number % 2 == 0))
        }
    }
    let evens: Vec<_> = (0..200).step_by(2).collect();
    let schema = schema(r#"{"type": "array", "items": {"type": "array", "items": "int"}}"#);
    assert_writes(&[Evens(200), Evens(0), Evens(1)], &schema, &format!("[{evens:?}, [], [0]]"));
}

#[test]
fn arrays_are_read_across_blocks() {
    let sized_block_then_plain = [0x03, 0x04, 0x02, 0x04, 0x02, 0x06, 0x00];
    let schema = schema(&array("'int'"));
    assert_eq!(from_slice::<Vec<u8>>(&sized_block_then_plain, &schema).unwrap(), [1, 2, 3]);
    assert_eq!(from_slice::<[u8; 3]>(&sized_block_then_plain, &schema).unwrap(), [1, 2, 3]);
}

#[test]
fn values_borrow_with_and_without_a_reader_schema() {
    #[derive(Deserialize, PartialEq, Debug)]
    struct Note<'a> {
        text: &'a str,
        data: &'a [u8],
        #[serde(default)]
        version: i64,
    }
    let writer = record_of(&[("data", "'bytes'"), ("text", "'string'")]);
    let bytes = to_vec(&([7_u8], "hi"), &writer).unwrap();
    let note: Note = from_slice(&bytes, &writer).unwrap();
    assert_eq!(note, Note { text: "hi", data: &[7], version: 0 });
    assert!(bytes.as_ptr_range().contains(&note.text.as_ptr()));

    let reader = record_of(&[("version", r#""long", "default": 2"#), ("text", "'string'"), ("data", "'bytes'")]);
    let (resolver, mut scratch) = (Resolver::new(&writer, &reader).unwrap(), Writer::new());
    let Serde::<Note>(resolved) = resolver.read_borrowed(&mut Reader::new(&bytes), &mut scratch).unwrap();
    assert_eq!(resolved, Note { version: 2, ..note });
}
