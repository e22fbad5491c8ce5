//! JSON, canonical form, fingerprints and equality.

use avro_core::Schema;
use avro_tests::random::RandomSchema;

use super::record;

#[test]
fn canonical_cases() {
    for case in avro_tests::cases::with_op("canonical") {
        let parsed = Schema::parse(case["schema_text"].as_str().unwrap());
        assert_eq!(parsed.is_err(), case["error"] == true, "{}", case["id"]);
        if let Ok(schema) = parsed {
            assert_eq!(schema.canonical_form(), case["expect"]);
            assert_eq!(schema.fingerprint().to_string(), case["crc64"]);
        }
    }
}

#[test]
fn digests_are_of_the_canonical_form() {
    let schema = Schema::parse(r#"{"type": "int"}"#).unwrap();
    assert_eq!(hex::encode(schema.fingerprint_md5()), "ef524ea1b91e73173d938ade36c1db32");
    assert_eq!(
        hex::encode(schema.fingerprint_sha256()),
        "3f2b87a9fe7cc9b13835598c3981cd45e3e355309e5090aa0933d7becb6fba45"
    );
}

#[test]
fn an_error_is_a_record_in_canonical_form() {
    let schema = Schema::parse(r#"{"type": "error", "name": "\u0045", "fields": []}"#).unwrap();
    assert_eq!(schema.canonical_form(), r#"{"name":"E","type":"record","fields":[]}"#);
}

const EVERYTHING: &str = concat!(
    r#"{"type":"error","name":"R","namespace":"a","doc":"One\n\"two\"","aliases":["Old","b.Old",".Old"],"fields":["#,
    r#"{"name":"f","type":{"type":"array","items":{"type":"long","logicalType":"custom"},"element-id":1},"#,
    r#""doc":"F","default":[9007199254740993],"order":"descending","aliases":["g"],"z":{"y":1.5,"x":[null]}},"#,
    r#"{"name":"e","type":{"type":"enum","name":"int","symbols":["A","B"],"default":"B","tag":true}},"#,
    r#"{"name":"bare","type":{"type":"fixed","name":"F","namespace":"","size":1}},"#,
    r#"{"name":"before","type":"F"},{"name":"hiding","type":{"type":"fixed","name":"F","size":2}},"#,
    r#"{"name":"uses","type":["a.int","int",".F","F","R"]}],"owner":"me"}"#,
);

#[test]
fn json_loses_nothing() {
    assert_eq!(Schema::parse(EVERYTHING).unwrap().to_string(), EVERYTHING);
}

#[test]
fn equality_sees_every_difference() {
    let schema = Schema::parse(EVERYTHING).unwrap();
    for (old, new) in [
        ("error", "record"),
        ("One", "Uno"),
        ("b.Old", "c.Old"),
        ("custom", "other"),
        (r#""doc":"F""#, r#""doc":"G""#),
        ("993]", "992]"),
        ("descending", "ignore"),
        (r#"["g"]"#, "[]"),
        ("1.5", "2.5"),
        (r#""default":"B""#, r#""default":"A""#),
        (r#"["A","#, r#"["C","#),
        (r#""size":2"#, r#""size":3"#),
        (r#"".F","F""#, r#""F",".F""#),
        (r#","R"]"#, "]"),
        ("uses", "used"),
    ] {
        assert_ne!(Schema::parse(&EVERYTHING.replace(old, new)).unwrap(), schema, "{old}");
    }
    let with =
        |attributes| Schema::parse(&record(&format!(r#"{{"name": "f", "type": "double", {attributes}}}"#))).unwrap();
    assert_eq!(with(r#""default": NaN, "a": 1, "b": 2"#), with(r#""b": 2, "a": 1, "default": "NaN""#));
}

#[test]
fn random_schemas_read_back_the_same() {
    for seed in 0..300 {
        let schema = RandomSchema::with_awkward_names(seed).schema();
        assert_eq!(Schema::parse(&schema.to_string()).unwrap(), schema, "seed {seed}");
        assert_eq!(Schema::parse(&format!("{schema:#}")).unwrap(), schema, "seed {seed}");
    }
}
