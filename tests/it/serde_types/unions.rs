use std::collections::BTreeMap;

use avro_core::serde::{from_slice, to_vec};
use avro_tests::schemas::{record, schema};
use serde::{Deserialize, Serialize};

use super::{assert_is, assert_writes, record_of};

const SUIT: &str = r#"{"type": "enum", "name": "Suit", "symbols": ["HEARTS", "SPADES"]}"#;

#[derive(Serialize, Deserialize, PartialEq, Debug)]
enum Suit {
    Hearts,
    Spades,
}

fn shapes() -> String {
    let circle = record("geo.Circle", &[("radius", "'int'")]);
    let square = record("geo.Square", &[("side", "'int'"), ("tilt", r#""int", "default": 0"#)]);
    format!("{circle}, {square}")
}

#[test]
fn options_fit_null_in_either_place_or_none() {
    for text in [r#"["null", "long"]"#, r#"["long", "null"]"#, r#"["string", "null", "long"]"#] {
        assert_is(Some(1_i64), &schema(text), r#"{"long": 1}"#);
        assert_is(None::<i64>, &schema(text), "null");
        assert_is(1_i64, &schema(text), r#"{"long": 1}"#);
    }
    assert_is(Some(1_i64), &schema("'long'"), "1");
    assert_is(Some(Suit::Spades), &schema(&format!(r#"["null", {SUIT}]"#)), r#"{"Suit": "SPADES"}"#);
    assert_is(Suit::Hearts, &schema(&format!(r#"["null", {SUIT}]"#)), r#"{"Suit": "HEARTS"}"#);
}

#[test]
fn variants_find_the_branch_of_their_name() {
    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    enum Any {
        Square(i32, i32),
        Date(i32),
        Suit(Suit),
        String(String),
        Circle { radius: i32 },
        Null,
    }
    let schema =
        schema(&format!(r#"["null", "string", {SUIT}, {}, {{"type": "int", "logicalType": "date"}}]"#, shapes()));
    assert_is(Any::Null, &schema, "null");
    assert_is(Any::String("Date".into()), &schema, r#"{"string": "Date"}"#);
    assert_is(Any::Suit(Suit::Spades), &schema, r#"{"Suit": "SPADES"}"#);
    assert_is(Any::Circle { radius: 1 }, &schema, r#"{"geo.Circle": {"radius": 1}}"#);
    assert_is(Some(Any::Square(2, 3)), &schema, r#"{"geo.Square": {"side": 2, "tilt": 3}}"#);
    assert_is(Some(Any::Date(4)), &schema, r#"{"int": 4}"#);
}

#[test]
fn variants_of_other_names_take_the_branch_in_their_place() {
    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    enum Id {
        Text(String),
        Number(i64),
        Card(Suit),
    }
    let plain = schema(&format!(r#"["string", "long", {SUIT}]"#));
    assert_is(Id::Text("Number".into()), &plain, r#"{"string": "Number"}"#);
    assert_is(Id::Card(Suit::Hearts), &plain, r#"{"Suit": "HEARTS"}"#);
    for text in [format!(r#"["null", "string", "long", {SUIT}]"#), format!(r#"["string", "long", "null", {SUIT}]"#)] {
        assert_is(Some(Id::Number(1)), &schema(&text), r#"{"long": 1}"#);
        assert_is(Some(Id::Card(Suit::Spades)), &schema(&text), r#"{"Suit": "SPADES"}"#);
        assert_is(None::<Id>, &schema(&text), "null");
    }
}

#[test]
fn untagged_variants_find_their_branch_by_type_and_by_fields() {
    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    #[serde(untagged)]
    enum Any {
        Nothing,
        Small(i32),
        Large(i64),
        Text(String),
        List(Vec<bool>),
        Round { radius: i32 },
        Angular { side: i32 },
        Other(BTreeMap<String, i32>),
    }
    let collections = r#"{"type": "map", "values": "int"}, {"type": "array", "items": "boolean"}"#;
    let schema = schema(&format!(r#"["double", "long", "int", "string", {collections}, {}, "null"]"#, shapes()));
    assert_is(Any::Nothing, &schema, "null");
    assert_is(Any::Small(1), &schema, r#"{"int": 1}"#);
    assert_is(Any::Large(1 << 40), &schema, r#"{"long": 1099511627776}"#);
    assert_is(Any::Text("a".into()), &schema, r#"{"string": "a"}"#);
    assert_is(Any::List(vec![true]), &schema, r#"{"array": [true]}"#);
    assert_is(Any::Round { radius: 1 }, &schema, r#"{"geo.Circle": {"radius": 1}}"#);
    assert_is(Some(Any::Angular { side: 2 }), &schema, r#"{"geo.Square": {"side": 2, "tilt": 0}}"#);
    assert_is(Any::Other([("tilt".into(), 3)].into()), &schema, r#"{"map": {"tilt": 3}}"#);
}

#[test]
fn a_number_takes_the_first_branch_that_holds_it_exactly() {
    let schema = schema(r#"["float", "int", "double"]"#);
    assert_writes(&1_i64, &schema, r#"{"int": 1}"#);
    assert_writes(&(1_i64 << 40), &schema, r#"{"double": 1099511627776}"#);
    assert_writes(&0.5_f32, &schema, r#"{"float": 0.5}"#);
}

#[test]
fn tagged_enums_are_records_with_a_tag() {
    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    #[serde(tag = "kind")]
    enum Internal {
        Move { x: i32 },
        Stop,
    }
    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    #[serde(tag = "kind", content = "x")]
    enum Adjacent {
        Move(i32),
        Stop,
    }
    let kind = r#"{"type": "enum", "name": "Kind", "symbols": ["Move", "Stop"]}"#;
    let schema = record_of(&[("kind", kind), ("x", r#"["null", "int"]"#)]);
    assert_is(Internal::Move { x: 1 }, &schema, r#"{"kind": "Move", "x": {"int": 1}}"#);
    assert_is(Internal::Stop, &schema, r#"{"kind": "Stop", "x": null}"#);
    assert_is(Adjacent::Move(1), &schema, r#"{"kind": "Move", "x": {"int": 1}}"#);
    assert_is(Adjacent::Stop, &schema, r#"{"kind": "Stop", "x": null}"#);
}

#[test]
fn symbols_are_strings_too_and_may_be_unknown() {
    #[derive(Deserialize, PartialEq, Debug)]
    enum Red {
        Hearts,
        #[serde(other)]
        No,
    }
    assert_is("SPADES".to_owned(), &schema(SUIT), r#""SPADES""#);
    assert_is(Suit::Spades, &schema("'string'"), r#""Spades""#);
    assert_eq!([0, 2].map(|byte| from_slice::<Red>(&[byte], &schema(SUIT)).unwrap()), [Red::Hearts, Red::No]);
}

#[test]
fn a_symbol_is_never_taken_for_the_null_in_its_place() {
    let lacking_hearts = r#"{"type": "enum", "name": "Suit", "symbols": ["SPADES"]}"#;
    for other in ["'string'", lacking_hearts] {
        let error = to_vec(&Suit::Hearts, &schema(&format!("['null', {other}]"))).unwrap_err();
        assert!(error.to_string().contains("in null's place"), "{error}");
    }
    for other in ["'string'", SUIT] {
        let error = from_slice::<Suit>(&[0], &schema(&format!("['null', {other}]"))).unwrap_err();
        assert!(error.to_string().contains("is named for null"), "{error}");
    }
    assert_is(Suit::Spades, &schema("['null', 'string']"), r#"{"string": "Spades"}"#);
    assert_is(Some(Suit::Hearts), &schema("['null', 'string']"), r#"{"string": "Hearts"}"#);

    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    enum Note {
        None,
        Text(String),
    }
    assert_is(Note::None, &schema("['null', 'string']"), "null");
    assert_is(Note::Text("None".into()), &schema("['null', 'string']"), r#"{"string": "None"}"#);
}

#[test]
fn a_variant_that_names_one_branch_does_not_read_another() {
    #[derive(Deserialize, PartialEq, Debug)]
    enum Event {
        Created { id: i32 },
        Deleted { id: i32 },
    }
    let [deleted, updated] = ["Deleted", "Updated"].map(|name| record(name, &[("id", "'int'")]));
    let schema = schema(&format!("[{deleted}, {updated}]"));
    assert_eq!(from_slice::<Event>(&[0, 2], &schema).unwrap(), Event::Deleted { id: 1 });
    assert!(from_slice::<Event>(&[2, 2], &schema).unwrap_err().to_string().contains("named for record `Updated`"));
}

#[test]
fn a_type_that_recurses_without_reading_is_stopped() {
    #[derive(Deserialize, PartialEq, Debug)]
    enum Expression {
        Negation(Box<Expression>),
        Long(i64),
    }
    #[derive(Deserialize, PartialEq, Debug)]
    struct Chain(Option<Box<Chain>>);

    let negation = schema(&record("Negation", &[("of", "['Negation', 'long']")]));
    let errors = [from_slice::<Expression>(&[2, 2], &negation).err(), from_slice::<Chain>(&[2, 2], &negation).err()];
    assert!(errors.into_iter().all(|error| error.unwrap().to_string().contains("ends the type's recursion")));
}
