//! Each limit at its value and one past it. A test's thread has a stack of 2 MiB.

use std::fmt::Debug;

use avro_core::schema::{Parser, SchemaErrorKind};
use avro_core::{Schema, SchemaError};
use avro_ipc::Protocol;

use super::{assert_refused, record};

#[track_caller]
fn assert_limited<T: Debug>(outcome: Result<T, SchemaError>, setting: &str) {
    assert_eq!(assert_refused(outcome, setting).kind(), SchemaErrorKind::Limit);
}

/// A union of the records `T0` to `T{last}`, each with the fields made from the name of the next.
fn chain(last: usize, fields: impl Fn(&str) -> String, last_fields: &str) -> String {
    let definition = |n: usize, fields: &str| format!(r#"{{"type":"record","name":"T{n}","fields":[{fields}]}}"#);
    let links: String = (0..last).map(|n| definition(n, &fields(&format!("T{}", n + 1))) + ",").collect();
    format!("[{links}{}]", definition(last, last_fields))
}

#[test]
fn text_size() {
    let padded = |text: &str, size: usize| text.to_owned() + &" ".repeat(size - text.len());
    assert!(Schema::parse_writer(&padded(r#""int""#, 4 << 20)).is_ok());
    assert_limited(Schema::parse_writer(&padded(r#""int""#, (4 << 20) + 1)), "max_text_size (4194304)");
    assert_limited(Protocol::parse_peer(&padded(r#"{"protocol": "P"}"#, (4 << 20) + 1)), "max_text_size");
    assert!(Schema::parse(&padded(r#""int""#, (4 << 20) + 1)).is_ok());
    assert_limited(Protocol::parse_idl(&padded("protocol P {}", (64 << 20) + 1)), "max_text_size (67108864)");
    assert_limited(Parser::new().max_text_size(4).parse(r#""int""#), "max_text_size (4)");
}

#[test]
fn depth_of_types() {
    let records = |depth: usize| {
        let openings = (0..depth).map(|n| format!(r#"{{"type":"record","name":"R{n}","fields":[{{"name":"f","type":"#));
        format!(r#"{}"int"{}"#, openings.collect::<String>(), "}]}".repeat(depth))
    };
    let maps = |depth: usize| format!(r#"{}"int"{}"#, r#"{"type":"map","values":"#.repeat(depth), "}".repeat(depth));
    for nested in [&records as &dyn Fn(usize) -> String, &maps] {
        assert_eq!(Schema::parse(&nested(128)).unwrap().to_string(), nested(128));
        assert_limited(Schema::parse_writer(&nested(129)), "max_depth (128)");
        assert_limited(Schema::parse_writer(&nested(10_000)), "max_depth (128)");
        assert!(Parser::new().max_depth(129).parse(&nested(129)).is_ok());
    }
}

#[test]
fn depth_of_idl() {
    let arrays =
        |depth: usize| format!("protocol P {{\n  {}int{} f();\n}}\n", "array<".repeat(depth), ">".repeat(depth));
    assert_eq!(Protocol::parse_idl(&arrays(128)).unwrap().to_idl(), arrays(128));
    assert_limited(Protocol::parse_idl(&arrays(129)), "max_depth (128)");
    for endless in ["union {", "map<", "@a([", "@a({\"k\":"] {
        let opening = endless.trim_start_matches("@a(");
        assert_limited(
            Protocol::parse_idl(&format!("protocol P {{ {endless}{}", opening.repeat(100_000))),
            "max_depth",
        );
    }
}

#[test]
fn the_deepest_property_survives_every_use() {
    let text = format!(r#"{{"protocol": "P", "deep": {}0{}}}"#, r#"{"k":"#.repeat(519), "}".repeat(519));
    let protocol = Protocol::parse(&text).unwrap();
    assert_eq!(Protocol::parse(protocol.text()).unwrap().properties(), protocol.properties());
    assert!(protocol.to_idl().len() < protocol.memory_size());
}

#[test]
fn a_long_chain_of_names_needs_no_stack() {
    let text =
        chain(5_000, |next| format!(r#"{{"name":"f","type":["null","{next}"]}}"#), r#"{"name":"f","type":"T0"}"#);
    let schema = Schema::parse(&text).unwrap();
    assert_eq!(schema.named_types().len(), 5_001);
    assert_eq!(schema.canonical_form().matches("record").count(), 5_001);
    assert!(format!("{schema:#}").len() < 30 * text.len());
    assert!(schema == Schema::parse(&text).unwrap());

    // A cycle this long can be sent only with forward references.
    let protocol = Protocol::parse(&format!(r#"{{"protocol": "P", "types": {text}}}"#)).unwrap();
    assert_eq!(Protocol::parse(protocol.text()).unwrap().hash(), protocol.hash());
    assert_eq!(Protocol::parse_idl(&protocol.to_idl()).unwrap().hash(), protocol.hash());
}

#[test]
fn depth_of_defaults_made_of_defaults() {
    let nested = |depth| chain(depth, |next| format!(r#"{{"name":"f","type":"{next}","default":{{}}}}"#), "");
    assert!(Schema::parse(&nested(128)).is_ok());
    assert_limited(Schema::parse(&nested(129)), "max_depth (128)");
    assert!(Schema::parse_writer(&nested(5_000)).is_ok());
}

#[test]
fn defaults_that_double_at_each_level() {
    let pair =
        |next: &str| ["a", "b"].map(|name| format!(r#"{{"name":"{name}","type":"{next}","default":{{}}}}"#)).join(",");
    let text = chain(100, pair, r#"{"name":"leaf","type":"string","default":"text"}"#);
    assert_limited(Schema::parse(&text), "max_expansion (16777216 bytes)");
    assert!(Schema::parse_writer(&text).unwrap().memory_size() < 17 << 20);
}

#[test]
fn a_default_that_two_branches_almost_fit_at_each_level() {
    let default = format!("{}0{}", r#"{"f":"#.repeat(100), "}".repeat(100));
    let twin = r#"{"type": "record", "name": "S", "fields": [{"name": "f", "type": ["R", "S"]}]}"#;
    assert_limited(
        Schema::parse(&record(&format!(r#"{{"name": "f", "type": ["R", {twin}], "default": {default}}}"#))),
        "max_expansion",
    );
}

#[test]
fn a_namespace_that_many_names_inherit() {
    let with_aliases = |count| {
        let (namespace, aliases) = ("n".repeat(1 << 20), vec![r#""a""#; count].join(","));
        format!(r#"{{"type": "fixed", "name": "{namespace}.F", "size": 1, "aliases": [{aliases}]}}"#)
    };
    assert!(Schema::parse_writer(&with_aliases(16)).is_ok());
    assert_limited(Schema::parse_writer(&with_aliases(17)), "max_expansion");
}

#[test]
fn a_type_that_many_fields_share() {
    let fields: Vec<_> = (0..1_000).map(|n| format!("f{n}")).collect();
    let text = format!("protocol P {{ record R {{ @a([{}0]) int {}; }} }}", "0,".repeat(20_000), fields.join(","));
    assert_limited(Protocol::parse_idl(&text), "max_expansion");
}

#[test]
fn unions_of_two_bytes() {
    let parser = Parser::new().lenient().max_expansion(640);
    let with_unions = |count| format!(r#"{{"protocol": "P", "types": [{}]}}"#, vec!["[]"; count].join(","));
    assert!(Protocol::parse_with(&parser, &with_unions(10)).is_ok());
    assert_limited(Protocol::parse_with(&parser, &with_unions(11)), "max_expansion (640 bytes)");
}
