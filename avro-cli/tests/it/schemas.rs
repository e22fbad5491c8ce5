use serde_json::json;

use crate::sandbox::Sandbox;

const MONEY: &str = r#"{"type": "fixed", "name": "acme.Money", "size": 8}"#;
const TILL: &str = r#"@namespace("acme") protocol Till { import idl "base.avdl"; Money total(); }"#;

fn till() -> Sandbox {
    let base = r#"@namespace("acme") protocol Base { void open(); }"#;
    Sandbox::new().with("common/money.avsc", MONEY).with("common/base.avdl", base).with("till.avdl", TILL)
}

#[test]
fn idl_finds_imports_and_types_on_the_search_path() {
    let sandbox = till();
    let protocol = sandbox.run("idl till.avdl -I common").json();
    assert_eq!(protocol["types"][0]["size"], 8);
    assert_eq!(protocol["messages"]["open"], json!({"request": [], "response": "null"}));
    assert_eq!(sandbox.pipe(TILL, "idl - -I common").json(), protocol);
    sandbox.run("idl -").fails(1, "<stdin>: it defines nothing");
    sandbox.run("idl till.avdl").fails(1, "cannot find `base.avdl`");
    sandbox.pipe("protocol P {\n  int m(\n}", "idl -").fails(1, "<stdin>:3:1");
}

#[test]
fn generate_prints_what_avro_build_makes() {
    let sandbox = till();
    let config = avro_build::Config::new().search_path(sandbox.path("common"));
    let files = ["till.avdl", "row.avsc"].map(|name| sandbox.path(name));
    let expected = config.generate(&files).unwrap();
    assert_eq!(sandbox.run("generate till.avdl row.avsc -I common").text(), expected);
    assert_eq!(sandbox.pipe(TILL, "generate row.avsc - -I common").text(), expected);

    let expected = config.serde(true).views(true).client(false).generate(&files).unwrap();
    assert_eq!(sandbox.run("generate till.avdl row.avsc -I common --serde --views --no-client").text(), expected);
}

#[test]
fn fingerprints_are_of_the_canonical_form() {
    let sandbox = Sandbox::new().with("int.avsc", r#"{"type": "int", "doc": "whole"} // a remark"#);
    assert_eq!(sandbox.run("canonical int.avsc").text(), "\"int\"\n");
    let fingerprint = |options| sandbox.run(&format!("fingerprint int.avsc {options}")).text();
    assert_eq!(fingerprint(""), "8f5c393f1ad57572\n");
    assert_eq!(fingerprint("-a MD5"), "ef524ea1b91e73173d938ade36c1db32\n");
    assert_eq!(fingerprint("-a SHA-256"), "3f2b87a9fe7cc9b13835598c3981cd45e3e355309e5090aa0933d7becb6fba45\n");
}

#[test]
fn a_type_is_picked_by_its_name() {
    let sandbox = Sandbox::new().with("two.avdl", r#"@namespace("a") fixed Id(1); @namespace("b") fixed Id(2);"#);
    assert_eq!(sandbox.run("canonical shop.avdl --type Missing").json()["name"], "acme.Missing");
    assert_eq!(sandbox.run("canonical two.avdl --type b.Id").json()["size"], 2);
    assert_eq!(sandbox.pipe("fixed Only(3);", "canonical -").json()["size"], 3);
    sandbox.run("canonical two.avdl --type Id").fails(1, "could be `a.Id` or `b.Id`");
    sandbox.run("canonical shop.avdl --type Itme").fails(1, "did you mean `Item`?");
    sandbox.run("canonical shop.avdl").fails(1, "several types");
}
