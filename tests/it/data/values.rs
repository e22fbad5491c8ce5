use std::collections::BTreeMap;

use avro_core::Value;
use avro_core::binary::Writer;
use avro_core::random::Generator;
use avro_core::value::{Fixed, Record, Symbol};
use avro_tests::random::RandomSchema;
use avro_tests::schemas::{array, fixed, map, record, schema, symbols};

fn encoded(value: impl Into<Value>, of: &str) -> Result<Vec<u8>, String> {
    value.into().encode(&schema(of)).map_err(|error| error.to_string())
}

#[test]
fn random_data_is_written_back_as_it_was_read_even_in_a_copy_of_the_schema() {
    for seed in 0..500 {
        let random = RandomSchema::with_awkward_names(seed);
        let (schema, copy) = (random.schema(), random.schema());
        let bytes = Generator::awkward(seed).bytes(&schema).unwrap();
        let value = Value::decode(&schema, &bytes).unwrap();
        assert_eq!(value.encode(&schema).unwrap(), bytes, "seed {seed}");
        assert_eq!(value.encode(&copy).unwrap(), bytes, "seed {seed}");
        assert_eq!(value, Value::decode(&copy, &bytes).unwrap(), "seed {seed}");
    }
}

#[test]
fn a_value_finds_its_branch() {
    let (cat, dog) = (record("a.Cat", &[("name", "'int'")]), record("a.Dog", &[("name", "'int'"), ("age", "'int'")]));
    let pets = format!("[{cat}, {dog}, {}]", record("a.Rat", &[("name", "'int'")]));
    assert_eq!(encoded(1, "['double', 'long', 'int']").unwrap(), [4, 2]);
    assert_eq!(encoded(1, "['double', 'long']").unwrap(), [2, 2]);
    assert_eq!(encoded(None::<i32>, "['int', 'null']").unwrap(), [2]);
    assert_eq!(encoded("A", &format!("['null', {}]", symbols("E", "['A']"))).unwrap(), [2, 0]);
    assert_eq!(encoded(Symbol::new("A"), &format!("['string', {}]", symbols("E", "['A']"))).unwrap(), [2, 0]);
    assert_eq!(encoded(Fixed::new([7]), &format!("['bytes', {}, {}]", fixed("F", 2), fixed("G", 1))).unwrap(), [4, 7]);
    assert_eq!(encoded(Record::new().with("age", 2).with("name", 1), &pets).unwrap(), [2, 2, 4]);
    assert_eq!(encoded(Record::named("Rat").with("name", 1), &pets).unwrap(), [4, 2]);
    let either = encoded(Record::new().with("name", 1), &pets).unwrap_err();
    assert_eq!(either, "this record fits both `a.Cat` and `a.Rat` of the union");
}

#[test]
fn a_misfit_is_named_with_its_path_and_writes_nothing() {
    let order = record("Order", &[("items", &array(&format!("['null', {}]", record("Item", &[("count", "'int'")]))))]);
    let with_item = |item: Record| Record::new().with("items", vec![None, Some(item)]);
    for (item, expected) in [
        (Record::new().with("count", "3"), "items[1].count: expected int, found string"),
        (Record::new().with("count", 1_i64 << 31), "items[1].count: expected int, found the long 2147483648"),
        (Record::new().with("cont", 3), "items[1]: unknown field `cont`; did you mean `count`?"),
        (Record::new(), "items[1]: the field `count` is missing, and has no default"),
        (Record::named("Other"), "items[1]: expected union [null, Item], found record `Other`"),
    ] {
        let mut writer = Writer::from(vec![9]);
        assert_eq!(Value::from(with_item(item)).write(&schema(&order), &mut writer).unwrap_err().to_string(), expected);
        assert_eq!(writer.into_vec(), [9]);
    }
    let too_large = encoded(BTreeMap::from([("k", 1e300)]), &map("'float'")).unwrap_err();
    assert_eq!(too_large, r#"["k"]: expected float, found the double 1e300"#);
    assert_eq!(encoded(vec![1_u8], &fixed("F", 2)).unwrap_err(), "expected fixed `F` of 2 bytes, found 1 bytes");
}

#[test]
fn a_record_that_was_read_can_be_changed_and_extended() {
    let Value::Record(mut point) = Value::decode(&schema(&record("P", &[("x", "'int'")])), &[2]).unwrap() else {
        panic!("a record is read as one")
    };
    point.set("x", 2);
    point.set("y", 3);
    assert_eq!(format!("{point:?}"), r#"P {"x": Int(2), "y": Int(3)}"#);
    assert_eq!(encoded(point, &record("P", &[("y", "'int'"), ("x", "'int'")])).unwrap(), [6, 4]);
}

#[test]
fn equality_ignores_order_but_not_names() {
    assert_eq!(Value::from_iter([("a", 1), ("b", 2)]), Value::from_iter([("b", 2), ("a", 1)]));
    assert_ne!(Value::from_iter([("a", 1), ("b", 2)]), Value::from_iter([("a", 2), ("b", 1)]));
    assert_eq!(Record::from_iter([("a", 1), ("b", 2)]), Record::named("R").with("b", 2).with("a", 1));
    assert_ne!(Record::named("R"), Record::named("S"));
    assert_ne!(Record::new().with("a", 1), Record::new().with("a", 1).with("b", 2));
}
