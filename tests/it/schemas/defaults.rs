//! The defaults of fields.

use avro_core::schema::{Field, Kind};
use avro_core::{Schema, SchemaError};

use super::{assert_refused, record};

const PAIR: &str = r#"{"type": "record", "name": "Pair", "fields": [{"name": "a", "type": "int"}, {"name": "b", "type": "string", "default": "z"}]}"#;
const ENUM: &str = r#"{"type": "enum", "name": "E", "symbols": ["A", "B"]}"#;
const FIXED: &str = r#"{"type": "fixed", "name": "F", "size": 2}"#;

fn field(of_type: &str, default: &str) -> Result<Field, SchemaError> {
    let schema = Schema::parse(&record(&format!(r#"{{"name": "f", "type": {of_type}, "default": {default}}}"#)))?;
    let Kind::Record(record) = &schema.node().kind else { panic!("{schema}") };
    Ok(record.fields[0].clone())
}

#[test]
fn defaults_are_encoded() {
    for (of_type, default, expected) in [
        (r#""long""#, "-9223372036854775808", "ffffffffffffffffff01"),
        (r#""float""#, "1", "0000803f"),
        (r#""float""#, r#""-Infinity""#, "000080ff"),
        (r#""double""#, "Infinity", "000000000000f07f"),
        (r#""bytes""#, r#""\u00ff\u0000""#, "04ff00"),
        (r#""string""#, r#""\u00ff""#, "04c3bf"),
        (FIXED, r#""\u00e9a""#, "e961"),
        (ENUM, r#""B""#, "02"),
        (r#"{"type": "array", "items": ["null", "int"]}"#, "[1, null]", "0402020000"),
        (r#"{"type": "map", "values": "int"}"#, r#"{"k": 1, "k": 2}"#, "02026b0400"),
        (r#"{"type": "map", "values": "int"}"#, "{}", "00"),
        (PAIR, r#"{"a": 1, "extra": 0}"#, "02027a"),
        (PAIR, r#"{"b": "", "a": 1}"#, "0200"),
        (r#"["int", "long"]"#, "2147483648", "028080808010"),
        (r#"["float", "string"]"#, r#""1""#, "020231"),
        (r#"["null", "float"]"#, r#""Infinity""#, "020000807f"),
        (&format!(r#"[{ENUM}, {FIXED}, "string"]"#), r#""C""#, "040243"),
        (&format!(r#"[{PAIR}, {{"type": "map", "values": "int"}}]"#), r#"{"a": 1, "b": 2}"#, "020402610202620400"),
        (r#"["null", "R"]"#, r#"{"f": null}"#, "0200"),
    ] {
        assert_eq!(hex::encode(field(of_type, default).unwrap().default.unwrap().encoded), expected, "{default}");
    }
}

#[test]
fn a_default_that_does_not_fit_is_refused() {
    for (of_type, default, reason) in [
        (r#""int""#, "2147483648", "expected int, found 2147483648"),
        (r#""long""#, "1.5", "expected long, found 1.5"),
        (r#""double""#, r#""many""#, "expected double"),
        (r#"["null", "string"]"#, "0", "expected one of [null, string], found 0"),
        (PAIR, "{}", "it lacks `a`"),
        (r#""R""#, "{}", "it contains itself"),
        (r#"{"type": "array", "items": "R"}"#, "[{}]", "it contains itself"),
    ] {
        assert_refused(field(of_type, default), reason);
    }
}

#[test]
fn a_default_that_only_java_loads_is_kept_but_not_used() {
    for (of_type, default) in [(ENUM, r#""C""#), (FIXED, r#""abc""#), (r#""bytes""#, r#""€""#)] {
        let field = field(of_type, default).unwrap();
        assert!(field.default.is_none());
        assert_eq!(field.properties.get("default").unwrap().to_string(), default);
    }
}
