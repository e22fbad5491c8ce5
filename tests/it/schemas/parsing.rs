//! Names, strictness and leniency.

use avro_core::Schema;
use avro_core::schema::{Kind, LogicalType, Parser};

use super::{assert_refused, mutations, names, record};

const NAMESPACES: &str = r#"{"type": "record", "name": "R", "namespace": "a", "aliases": ["Old", "z.Older"], "fields": [
    {"name": "inherits", "type": {"type": "fixed", "name": "F", "size": 1}},
    {"name": "dotted", "type": {"type": "record", "name": "b.S", "namespace": "ignored", "fields": [
        {"name": "inner", "type": {"type": "enum", "name": "E", "symbols": ["X"], "default": "X"}, "default": "X"}]}},
    {"name": "none", "type": {"type": "fixed", "name": "N", "namespace": "", "size": 2}},
    {"name": "uses", "type": ["F", "b.E", "N", {"type": "R"}, "Later"]},
    {"name": "later", "type": {"type": "fixed", "name": "Later", "namespace": null, "size": 3}}]}"#;

#[test]
fn names_take_the_nearest_namespace() {
    let schema = Schema::parse(NAMESPACES).unwrap();
    assert_eq!(names(&schema.named_types()), ["a.F", "b.E", "b.S", "N", "a.Later", "a.R"]);
    let aliases: Vec<_> = schema.node().kind.aliases().iter().map(|alias| alias.full()).collect();
    assert_eq!(aliases, ["a.Old", "z.Older"]);
}

#[test]
fn long_lists_are_searched_by_name() {
    let fixeds: Vec<_> = (0..40).map(|n| format!(r#"{{"type": "fixed", "name": "F{n}", "size": 1}}"#)).collect();
    let fields: Vec<_> = (0..40).map(|n| format!(r#"{{"name": "f{n}", "type": "int"}}"#)).collect();
    let schema = Schema::parse(&format!("[{}, {}]", fixeds.join(","), record(&fields.join(",")))).unwrap();
    let Kind::Union(union) = &schema.node().kind else { panic!("{schema}") };
    let Kind::Record(record) = &schema[union.branches[40]].kind else { panic!("{schema}") };
    for n in 0..40 {
        assert_eq!(schema.branch(union, &format!("F{n}")), Some(n));
        assert_eq!(record.position(&format!("f{n}")), Some(n));
    }
    assert_eq!((schema.branch(union, "F40"), record.position("f40")), (None, None));
    assert_refused(
        Schema::parse(&super::record(&format!("{},{}", fields.join(","), fields[17]))),
        "`f17` is declared twice",
    );
}

#[test]
fn faults_that_hide_the_encoding_are_always_refused() {
    let fixed = |size| format!(r#"{{"type": "fixed", "name": "F", "size": {size}}}"#);
    for (text, reason) in [
        (r#""strnig""#, "unknown type `strnig`; did you mean `string`?"),
        ("3", "expected a type, found a number"),
        (r#""int" "int""#, "expected the end of the text"),
        (r#"{"type": "array"}"#, r#"an array needs "items""#),
        (r#"["null", ["int"]]"#, "a union cannot be a branch of a union"),
        (r#"{"type": "enum", "name": "E", "symbols": ["A", "A"]}"#, "`A` is declared twice"),
        (&record(r#""int""#), "expected a field, found a string"),
        (&fixed("-1"), "expected a size"),
        (&fixed("2147483648"), "expected a size"),
        (&format!(r#"[{}, {{"type": "map", "values": {}}}]"#, fixed("1"), fixed("2")), "two definitions that differ"),
    ] {
        assert_refused(Schema::parse(text), reason);
        assert_refused(Schema::parse_writer(text), reason);
    }
}

#[test]
fn other_faults_are_tolerated_from_a_writer() {
    for (text, reason) in [
        (r#"{"type": "fixed", "name": "my-app.F", "size": 1}"#, "`my-app.F` is not a valid name"),
        (r#"{"type": "fixed", "name": "", "size": 1}"#, "not a valid name"),
        (r#"{"type": "fixed", "size": 1}"#, r#"a fixed needs "name""#),
        (r#"{"type": "fixed", "name": "int", "size": 1}"#, "name of a primitive"),
        (r#"{"type": "fixed", "name": "F", "size": "1"}"#, "expected a size"),
        (r#"{"type": "enum", "name": "E", "symbols": ["1st"]}"#, "not a valid name"),
        (r#"{"type": "enum", "name": "E", "symbols": ["A"], "default": "B"}"#, "not a symbol"),
        (r#"{"type": {"type": "int"}}"#, "expected the name of a type"),
        (r#"{"type": "int", "doc": "cut short: \ud83d"}"#, "half of a surrogate pair"),
        (r#"{"type": "int", "doc": "matches \d+ in C:\users"}"#, "unknown escape"),
        ("{\"type\": \"int\", \"doc\": \"a\tb\nc\"}", "control character"),
        (r#"["string", {"type": "string", "logicalType": "uuid"}]"#, "two branches of type `string`"),
        (&record(r#"{"name": "a b", "type": "int"}"#), "not a valid name"),
        (&record(r#"{"name": "a", "type": "int", "order": "up"}"#), "\"ascending\""),
        (&record(r#"{"name": "a", "type": "int", "aliases": "b"}"#), "array of strings"),
        (&record(r#"{"name": "a", "type": "int", "default": null}"#), "expected int, found null"),
    ] {
        assert_refused(Schema::parse(text), reason);
        let schema = Schema::parse_writer(text).unwrap();
        assert_eq!(Schema::parse_writer(&schema.to_string()).unwrap(), schema);
    }
}

#[test]
fn strict_accepts_what_java_does() {
    let text = record(
        r#"{"name": "größe", "type": {"type": "fixed", "name": "名前", "size": 0}, "doc": null, "order": "IGNORE"},
           {"name": "again", "type": {"type": "fixed", "name": "名前", "size": 0, "doc": "a copy"}, "aliases": ["a-b"]},
           {"name": "first", "name": "last", "type": []}"#,
    );
    let expected = r#"{"name":"R","type":"record","fields":[{"name":"größe","type":{"name":"名前","type":"fixed","size":0}},{"name":"again","type":"名前"},{"name":"last","type":[]}]}"#;
    assert_eq!(Schema::parse(&text).unwrap().canonical_form(), expected);
}

#[test]
fn an_invalid_logical_type_is_ignored() {
    let decimal = |precision, scale| Some(LogicalType::Decimal { precision, scale });
    for (attributes, expected) in [
        (r#""type": "long", "logicalType": "timestamp-nanos""#, Some(LogicalType::TimestampNanos)),
        (r#""type": "long", "logicalType": "date""#, None),
        (r#""type": "bytes", "logicalType": "decimal", "precision": 4"#, decimal(4, 0)),
        (r#""type": "bytes", "logicalType": "decimal", "precision": 0"#, None),
        (r#""type": "bytes", "logicalType": "decimal", "precision": 4, "scale": -1"#, None),
        (r#""type": "fixed", "size": 16, "logicalType": "decimal", "precision": 38, "scale": 38"#, decimal(38, 38)),
        (r#""type": "fixed", "size": 16, "logicalType": "decimal", "precision": 39"#, None),
        (r#""type": "fixed", "size": 15, "logicalType": "uuid""#, None),
        (r#""type": "fixed", "size": 12, "logicalType": "duration""#, Some(LogicalType::Duration)),
    ] {
        let schema = Schema::parse(&format!(r#"{{"name": "F", {attributes}}}"#)).unwrap();
        assert_eq!(schema.node().logical_type, expected, "{attributes}");
    }
}

#[test]
fn the_order_of_files_does_not_matter() {
    let user = ("user", r#"{"type": "record", "name": "a.User", "fields": [{"name": "f", "type": ["Id", "Bare"]}]}"#);
    let others = [
        ("id", r#"{"type": "record", "name": "a.Id", "fields": [{"name": "of", "type": "User"}]}"#),
        ("decoy", r#"{"type": "fixed", "name": "Id", "size": 1}"#),
        ("bare", r#"{"type": "fixed", "name": "Bare", "size": 2}"#),
    ];
    for position in 0..=others.len() {
        let mut files = others.to_vec();
        files.reverse();
        files.insert(position, user);
        let schemas = Parser::new().parse_all(files).unwrap();
        assert_eq!(names(&schemas[position].named_types()), ["Bare", "a.User", "a.Id"]);
    }
}

#[test]
fn an_error_shows_the_place_and_no_control_character() {
    let text = "{\"type\": \"array\",\r\n\t\"items\": \"\\u001b[2J\"} // \u{1b}[2J";
    let bare = Schema::parse(text).unwrap_err().to_string();
    assert_eq!(bare, r"unknown type `\u{1b}[2J` at line 2, column 11");
    let in_file = Parser::new().parse_all([("list.avsc", text)]).unwrap_err().to_string();
    let expected = r#"unknown type `\u{1b}[2J`
 --> list.avsc:2:11
  |
2 |     "items": "\u001b[2J"} // \u{1b}[2J
  |              ^^^^^^^^^^^"#;
    assert_eq!(in_file, expected);

    let long = format!("{}\"{}\"", " ".repeat(100_000), "x".repeat(100_000));
    assert!(Parser::new().parse_all([("long", long)]).unwrap_err().to_string().len() < 1_000);
}

#[test]
fn whatever_is_accepted_reads_back_the_same() {
    let accepted = mutations(NAMESPACES, 10_000).filter_map(|text| Schema::parse_writer(&text).ok());
    let checked = accepted.inspect(|schema| assert_eq!(&Schema::parse_writer(&schema.to_string()).unwrap(), schema));
    assert!(checked.count() > 300);
}

#[test]
fn a_writers_two_definitions_must_agree_on_what_a_value_means() {
    let field = |name: &str, attributes: &str| {
        format!(r#"{{"name": "{name}", "type": {{"type": "fixed", "name": "F", "size": 2, {attributes}}}}}"#)
    };
    let pair = |first: &str, second: &str| record(&[field("a", first), field("b", second)].join(","));
    let decimal = |scale: u32| format!(r#""logicalType": "decimal", "precision": 4, "scale": {scale}"#);
    assert!(Schema::parse_writer(&pair(&decimal(1), &(decimal(1) + r#", "note": 1"#))).is_ok());
    assert_refused(Schema::parse_writer(&pair(&decimal(1), &decimal(3))), "two definitions that differ");
    assert_refused(Schema::parse_writer(&pair(&decimal(1), r#""note": 1"#)), "two definitions that differ");
}
