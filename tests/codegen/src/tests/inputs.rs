//! From files to text.

use std::path::Path;
use std::{env, fs};

use avro_build::{Config, Error};
use serde_json::json;

use super::schemas;

/// After a deliberate change, run with `UPDATE_SNAPSHOTS=1` and review the difference.
#[test]
fn the_output_matches_its_snapshot() {
    let code = Config::new().views(true).generate([schemas().join("shop")]).unwrap();
    let snapshot = Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshots/shop.rs");
    if env::var_os("UPDATE_SNAPSHOTS").is_some() {
        fs::write(&snapshot, &code).unwrap();
    }
    assert!(code == fs::read_to_string(&snapshot).unwrap(), "the output differs from {}", snapshot.display());
}

#[test]
fn neither_the_order_of_inputs_nor_repeating_one_matters() {
    let [idl, money, invoice] = ["shop/shop.avdl", "shop/money.avsc", "invoice.avsc"].map(|file| schemas().join(file));
    let code = Config::new().generate([&idl, &invoice]).unwrap();
    assert_eq!(Config::new().generate([&invoice, &money, &idl, &money]).unwrap(), code);
    assert_eq!(code.matches("pub struct Money ").count(), 1);
}

fn generate(files: &[(&str, String)]) -> Result<String, Error> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    Config::new().generate([folder.path()])
}

#[test]
fn two_definitions_of_a_name_are_an_error_that_names_both_files() {
    let id = |size| json!({"type": "fixed", "name": "Id", "size": size}).to_string();
    let error = generate(&[("one.avsc", id(1)), ("two.avsc", id(2))]).unwrap_err();
    assert!(["one.avsc", "two.avsc", "Id"].iter().all(|word| error.to_string().contains(word)), "{error}");
    assert_eq!(format!("{error:?}"), error.to_string());
}

#[test]
fn the_output_grows_as_the_input_does() {
    // Each type holds the one before it twice.
    let chain = |length: usize| {
        let link = |n: usize| {
            let field =
                |name| json!({"name": name, "type": ["null", format!("T{}", n.saturating_sub(1))], "default": null});
            json!({"type": "record", "name": format!("T{n}"), "fields": [field("a"), field("b")]})
        };
        generate(&[("chain.avsc", json!((0..length).map(link).collect::<Vec<_>>()).to_string())]).unwrap().len()
    };
    assert!(chain(400) < 11 * chain(40));
}

#[test]
fn the_deepest_valid_schema_needs_no_stack_from_the_caller() {
    let nested = r#"{"type": "array", "items": ["#.repeat(63) + r#""string""# + &r#", "null"]}"#.repeat(63);
    let record = format!(r#"{{"type": "record", "name": "Deep", "fields": [{{"name": "a", "type": {nested}}}]}}"#);
    // The type stands in the struct and in its constructor.
    assert_eq!(generate(&[("deep.avsc", record)]).unwrap().matches("Option<").count(), 2 * 63);
}

#[test]
fn a_namespace_has_at_most_64_parts() {
    let id = |parts| json!({"type": "fixed", "name": "a.".repeat(parts) + "Id", "size": 1}).to_string();
    assert_eq!(generate(&[("id.avsc", id(64))]).unwrap().matches("pub mod a").count(), 64);
    let error = generate(&[("id.avsc", id(65))]).unwrap_err();
    assert_eq!(error.to_string(), "the namespace of `Id` has more than 64 parts");
}

#[test]
fn a_protocol_that_its_imports_make_too_large_is_refused() {
    let large = |name| json!({"type": "fixed", "name": name, "size": 1, "note": "a".repeat(3 << 20)}).to_string();
    let idl = "protocol Large { A swap(B b); }".to_owned();
    let error = generate(&[("a.avsc", large("A")), ("b.avsc", large("B")), ("large.avdl", idl)]).unwrap_err();
    assert!(["`Large`", "max_text_size"].iter().all(|word| error.to_string().contains(word)), "{error}");
}
