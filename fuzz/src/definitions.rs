//! Schemas, protocols and IDL.

use avro_core::resolve::incompatibilities;
use avro_core::schema::Kind;
use avro_core::{Resolver, Schema};
use avro_ipc::{Definition, Loader, Protocol};

use crate::accepted;
use crate::data::read;

/// The input is a schema or a protocol in JSON. Whatever parses must print as text that means the same.
pub fn schema(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let lenient = accepted(Schema::parse_writer(&text));
    if let Some(schema) = &lenient {
        let canonical = schema.canonical_form();
        assert_eq!(Schema::parse_writer(&schema.to_string()).unwrap().canonical_form(), canonical);
        assert!(Resolver::new(schema, schema).unwrap().is_identity());
    }
    if let Some(schema) = accepted(Schema::parse(&text)) {
        assert_eq!(lenient.expect("what is strict is also lenient").canonical_form(), schema.canonical_form());
        check_schema(&schema);
    }

    if let Some(protocol) = accepted(Protocol::parse_peer(&text)) {
        assert_eq!(protocol.text(), text);
        assert_eq!(encodings(&Protocol::parse_peer(&protocol.to_json()).unwrap()), encodings(&protocol));
    }
    if let Some(protocol) = accepted(Protocol::parse(&text)) {
        check_protocol(&protocol);
    }
}

/// The input is IDL. Whatever parses must print as JSON and as IDL that mean the same.
pub fn idl(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    if let Some(protocol) = accepted(Protocol::parse_idl(&text)) {
        return check_protocol(&protocol);
    }
    // The loader would open whatever path the fuzzer made up.
    if text.contains("import") {
        return;
    }
    for definition in accepted(Loader::new().load_text("input.avdl", &text)).iter().flat_map(|it| it.definitions()) {
        match definition {
            Definition::Protocol(protocol) => check_protocol(protocol),
            Definition::Schema(schema) => check_schema(schema),
            Definition::Types(types) => types.iter().for_each(check_schema),
        }
    }
}

fn check_schema(schema: &Schema) {
    let copy = Schema::parse(&schema.to_string()).unwrap();
    assert_eq!(&copy, schema);
    assert_eq!(&Schema::parse(&format!("{schema:#}")).unwrap(), schema);
    assert!(incompatibilities(schema, &copy).is_empty());
    for named in schema.named_types() {
        let Kind::Record(record) = &named.node().kind else { continue };
        for field in &record.fields {
            if let Some(default) = &field.default {
                read(&default.encoded, |reader| schema.at(field.node).skip(reader)).expect("a default is a datum");
            }
        }
    }
}

fn check_protocol(protocol: &Protocol) {
    let faults = protocol.incompatibilities_with(&Protocol::parse_peer(protocol.text()).unwrap());
    assert!(faults.is_empty(), "{faults:?}");
    assert_eq!(Protocol::parse(protocol.text()).unwrap().text(), protocol.text());
    let idl = protocol.to_idl();
    assert!(!idl.contains(|c: char| c.is_control() && c != '\n'), "{idl:?}");
    assert_eq!(Protocol::parse_idl(&idl).unwrap().text(), protocol.text(), "{idl}");
}

fn encodings(protocol: &Protocol) -> Vec<[String; 3]> {
    let messages = protocol.messages().iter();
    messages
        .map(|message| [message.request(), message.response(), message.errors()].map(Schema::canonical_form))
        .collect()
}
