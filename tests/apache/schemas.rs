//! Canonical forms, schemas, protocols and IDL.

use std::fs;
use std::path::Path;

use avro_core::Schema;
use avro_core::syntax::Json;
use avro_ipc::{Definition, Loader, Protocol};

use crate::data;

fn load(path: &Path) -> Definition {
    Loader::new().load([path]).unwrap().definitions()[0].clone()
}

/// The protocol as JSON in which the order of types, and where each is defined, no longer count.
fn meaning(protocol: &Protocol) -> (Vec<Schema>, Json) {
    let mut types = protocol.types().to_vec();
    types.sort_by_key(|schema| schema.node().kind.name().cloned());
    let Json::Object(mut members) = Json::parse(protocol.text()).unwrap() else { panic!("{protocol:?}") };
    members.retain(|(key, _)| key != "types");
    (types, Json::Object(members))
}

#[test]
fn canonical_forms_and_fingerprints() {
    let text = fs::read_to_string(data("data/schema-tests.txt")).unwrap();
    let cases: Vec<_> = text.split("\n<<INPUT").skip(1).collect();
    assert!(cases.len() > 30);
    for case in cases {
        let (input, _) = case.split_once("<<canonical").unwrap();
        let schema = Schema::parse(input.trim().trim_end_matches("INPUT")).unwrap();
        let expected = |label| case.lines().find_map(|line| line.strip_prefix(label));
        assert_eq!(Some(schema.canonical_form().as_str()), expected("<<canonical "));
        if let Some(fingerprint) = expected("<<fingerprint ") {
            assert_eq!(schema.fingerprint().0.cast_signed().to_string(), fingerprint);
        }
    }
}

#[test]
fn schemas_and_protocols_read_back_the_same() {
    let paths: Vec<_> = fs::read_dir(data("schemas")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        match load(&path) {
            Definition::Schema(schema) => assert_eq!(Schema::parse(&schema.to_string()).unwrap(), schema),
            Definition::Protocol(protocol) => {
                assert_eq!(meaning(&Protocol::parse(protocol.text()).unwrap()), meaning(&protocol));
                assert_eq!(Protocol::parse_idl(&protocol.to_idl()).unwrap().text(), protocol.text());
            }
            Definition::Types(_) => panic!("{} is not IDL", path.display()),
        }
    }
}

#[test]
fn idl_means_what_java_makes_of_it() {
    let outputs: Vec<_> = fs::read_dir(data("idl/output")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!outputs.is_empty());
    for output in outputs {
        let suffix = if output.extension().unwrap() == "avsc" { "_schema" } else { "" };
        let input = data(&format!("idl/input/{}{suffix}.avdl", output.file_stem().unwrap().display()));
        match (load(&input), load(&output)) {
            (Definition::Protocol(ours), Definition::Protocol(javas)) => {
                assert_eq!(meaning(&ours), meaning(&javas), "{}", input.display());
                assert_eq!(Protocol::parse_idl(&ours.to_idl()).unwrap().text(), ours.text());
            }
            (ours, Definition::Schema(javas)) => assert_eq!(Schema::parse(&ours.to_json()).unwrap(), javas),
            other => panic!("{other:?}"),
        }
    }
}
