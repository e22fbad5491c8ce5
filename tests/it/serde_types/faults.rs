use std::collections::BTreeMap;

use avro_core::binary::Reader;
use avro_core::serde::{Serde, from_slice, to_vec};
use avro_core::{DecodeError, DecodeErrorKind, Encode, FromAvro, Limits, Schema};
use avro_tests::schemas::{array, fixed, map, record, schema};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::record_of;

#[derive(Deserialize, Debug)]
struct Order<T> {
    #[expect(dead_code, reason = "only the errors matter")]
    items: Vec<BTreeMap<String, T>>,
}

fn order() -> Schema {
    record_of(&[("items", r#"{"type": "array", "items": {"type": "map", "values": "int"}}"#)])
}

#[track_caller]
fn write_error(value: impl Serialize, schema: &Schema) -> String {
    to_vec(&value, schema).unwrap_err().to_string()
}

fn read_within<T: DeserializeOwned>(bytes: &[u8], schema: &Schema, limits: Limits) -> Result<T, DecodeError> {
    Serde::from_avro(schema, &mut Reader::new(bytes).with_limits(limits)).map(|Serde(value)| value)
}

#[test]
fn write_errors_name_the_place_and_the_cause() {
    for (value, message) in [
        (json!({"items": [{}, {"a": "1"}]}), r#"items[1]["a"]: expected int, found the string "1""#),
        (json!({"items": [{"a": 1_i64 << 31}]}), r#"items[0]["a"]: expected int, found 2147483648"#),
        (json!({"items": {}}), "items: expected array, found a map"),
        (json!({}), "items: the field is missing and has no default"),
        (json!({"itens": []}), "unknown field `itens`; did you mean `items`?"),
        (json!({"ITEMS": [], "items": []}), "items: the field is given twice"),
    ] {
        assert_eq!(write_error(value, &order()), message);
    }
}

#[test]
fn nothing_is_written_that_would_read_back_as_something_else() {
    let fixed = schema(&fixed("F", 2));
    assert_eq!(write_error([1_u8, 2, 3], &fixed), "expected fixed `F` of 2 bytes, found a sequence of 3");
    assert_eq!(write_error([(), ()], &fixed), "expected fixed `F` of 2 bytes, found a sequence of 2");
    assert_eq!(write_error([1, 2], &schema("'bytes'")), "[0]: expected a byte, found 1");
    assert_eq!(write_error(u64::MAX, &schema("'long'")), "expected long, found 18446744073709551615");
    assert_eq!(write_error((1_i64 << 53) + 1, &schema("'double'")), "expected double, found 9007199254740993");
    assert_eq!(write_error(1e300, &schema("'float'")), "expected float, found 1e300");
    assert_eq!(write_error(None::<i32>, &schema(r#"["int", "long"]"#)), "expected union [int, long], found null");
    let map = schema(&map("'int'"));
    assert_eq!(write_error(BTreeMap::from([((1, 2), 3)]), &map), "expected string, found a sequence of 2");
    assert!(write_error("nil", &schema(r#"{"type": "string", "logicalType": "uuid"}"#)).contains("expected a UUID"));
}

#[test]
fn read_errors_name_the_place_and_the_cause() {
    let bytes = to_vec(&json!({"items": [{}, {"a": 300}]}), &order()).unwrap();
    let error = from_slice::<Order<u8>>(&bytes, &order()).unwrap_err();
    assert_eq!(error.to_string(), r#"items[1]["a"]: invalid value: integer `300`, expected u8 (at byte 7)"#);
    assert_eq!(error.kind(), DecodeErrorKind::Mismatch);

    for len in 0..bytes.len() {
        assert_eq!(from_slice::<Order<i32>>(&bytes[..len], &order()).unwrap_err().kind(), DecodeErrorKind::Truncated);
    }
    assert!(from_slice::<i32>(&[0, 0], &schema("'int'")).unwrap_err().to_string().contains("left after"));
    let error = from_slice::<[i32; 1]>(&vec![1, 2].encode(), &schema(&array("'int'")));
    assert!(error.unwrap_err().to_string().contains("takes 1 items, and there are more"));
}

#[test]
fn text_from_the_data_is_escaped_in_errors() {
    #[derive(Deserialize, Debug)]
    enum Never {}
    let error = from_slice::<Never>(&"\x1b[2J".encode(), &schema("'string'")).unwrap_err();
    assert!(error.to_string().contains(r"`\u{1b}[2J`"), "{error}");
}

#[test]
fn records_nest_to_the_limit_on_a_small_stack() {
    #[derive(Serialize, Deserialize)]
    struct Tree {
        children: Option<Vec<Tree>>,
        label: String,
    }
    fn check<T: DeserializeOwned>(schema: &Schema, deepest: &[u8], too_deep: &[u8]) {
        from_slice::<T>(deepest, schema).unwrap();
        let error = from_slice::<T>(too_deep, schema).err().unwrap();
        assert!(error.to_string().contains("max_depth (256)"), "{error}");
    }
    let run = || {
        let schema = record_of(&[("label", "'string'"), ("children", r#"["null", {"type": "array", "items": "R"}]"#)]);
        let [deepest, too_deep] = [256, 257].map(|depth| {
            let grow = |child: Option<Tree>, _| Some(Tree { children: child.map(|c| vec![c]), label: "a".into() });
            to_vec(&(0..depth).fold(None, grow).unwrap(), &schema).unwrap()
        });
        check::<Tree>(&schema, &deepest, &too_deep);
        check::<Json>(&schema, &deepest, &too_deep);
        check::<IgnoredAny>(&schema, &deepest, &too_deep);
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn items_and_memory_stop_at_their_limits() {
    let (nulls, limits) = (schema(&array("'null'")), Limits::default().max_empty_items(10));
    let [most, too_many] = [12, 13].map(|count| vec![(); count].encode());
    assert_eq!(read_within::<Vec<()>>(&most, &nulls, limits).unwrap().len(), 12);
    assert!(read_within::<Vec<()>>(&too_many, &nulls, limits).unwrap_err().to_string().contains("max_empty_items"));

    let (longs, bytes) = (schema(&array("'long'")), vec![0_i64; 10].encode());
    assert!(read_within::<Vec<i64>>(&bytes, &longs, Limits::default().max_memory(80)).is_ok());
    let error = read_within::<Vec<i64>>(&bytes, &longs, Limits::default().max_memory(79)).unwrap_err();
    assert!(error.to_string().contains("max_memory"), "{error}");
}

#[test]
fn a_schema_cannot_inflate_a_few_bytes_without_bound() {
    #[derive(Deserialize, Debug)]
    struct Nothing {}
    let names: Vec<_> = (0..1000).map(|index| format!("f{index}")).collect();
    let wide = record("Wide", &names.iter().map(|name| (name.as_str(), r#""null""#)).collect::<Vec<_>>());
    let (schema, bytes) = (schema(&format!(r#"{{"type": "array", "items": {wide}}}"#)), vec![(); 4000].encode());
    let limits = Limits::default().max_empty_items(10_000).max_memory(1 << 20);
    assert_eq!(read_within::<Vec<Nothing>>(&bytes, &schema, limits).unwrap_err().kind(), DecodeErrorKind::Limit);
    assert_eq!(read_within::<Json>(&bytes, &schema, limits).unwrap_err().kind(), DecodeErrorKind::Limit);
}
