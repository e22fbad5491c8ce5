//! Generates the code that `src/generated.rs` includes. Two packages share this script.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use avro_build::{Config, MapType};
use serde_json::{json, Value};

#[allow(dead_code, unreachable_pub)]
#[path = "../src/random/mod.rs"]
#[rustfmt::skip]
mod random;

const RANDOM_SCHEMAS: u64 = 16;

fn main() -> Result<(), Box<dyn Error>> {
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let tests = package.ancestors().find(|folder| folder.ends_with("tests")).ok_or("not in tests/")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fixtures(&tests.join("codegen/schemas"))?;
    cases(&tests.join("data/cases.json"), &out)?;
    wide(&out)?;
    random_schemas(&out)
}

fn fixtures(schemas: &Path) -> Result<(), avro_build::Error> {
    let (shop, awkward) = (schemas.join("shop"), schemas.join("awkward"));
    Config::new().views(true).compile([&shop])?;
    Config::new().output("awkward").views(true).compile([&awkward])?;
    Config::new()
        .output("with_serde")
        .map_type(MapType::BTree)
        .serde(true)
        .derive("awkward.defaults", "PartialOrd")
        .attribute("com.acme.Money", "#[serde(deny_unknown_fields)]")
        .field_attribute("com.acme.Money.cents", r#"#[serde(alias = "pennies")]"#)
        .client(false)
        .compile([&shop, &awkward.join("defaults.avsc"), &awkward.join("shapes.avsc")])?;
    Config::new()
        .output("with_own_types")
        .map_type(MapType::Other("indexmap::IndexMap".into()))
        .extern_type("com.acme.shop.Signature", "crate::generated::Initials")
        .extern_type("awkward.defaults.Code", "[u8; 2]")
        .views(true)
        .server(false)
        .compile([&shop, &awkward.join("defaults.avsc")])?;
    Config::new()
        .output("with_extern_namespace")
        .extern_namespace("com", "crate::generated::com")
        .compile([&shop, &schemas.join("invoice.avsc")])
}

fn cases(file: &Path, out: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={}", file.display());
    let cases: Vec<Value> = serde_json::from_str(&fs::read_to_string(file)?)?;
    let mut modules = String::new();
    for case in cases.iter().filter(|case| case["op"] == "codegen") {
        let name = case["id"].as_str().ok_or("a case has no id")?.replace('-', "_");
        let (key, extension) = if case.get("protocol").is_some() { ("protocol", "avpr") } else { ("schema", "avsc") };
        modules += &module(&Config::new(), &name, &out.join(&name).with_extension(extension), &case[key])?;
    }
    Ok(fs::write(out.join("cases.rs"), modules)?)
}

/// A recursive record with so many fields that reading it takes a large stack frame.
fn wide(out: &Path) -> Result<(), Box<dyn Error>> {
    let mut fields = vec![json!({"name": "next", "type": ["null", "Wide"]})];
    fields.extend((0..200).map(|n| json!({"name": format!("f{n}"), "type": ["null", "string"]})));
    let wide = json!({"type": "record", "name": "Wide", "fields": fields});
    Ok(fs::write(out.join("wide.rs"), module(&Config::new(), "wide", &out.join("wide.avsc"), &wide)?)?)
}

/// Each schema sits in a record of a known name, which has a string so that it has a view.
fn random_schemas(out: &Path) -> Result<(), Box<dyn Error>> {
    let (mut modules, mut checks) = (String::new(), String::new());
    for seed in 0..RANDOM_SCHEMAS {
        let schema: Value = serde_json::from_str(&random::RandomSchema::with_awkward_names(seed).text())?;
        let fields = json!([{"name": "value", "type": schema}, {"name": "text", "type": "string"}]);
        let sample = json!({"type": "record", "name": "Sample", "fields": fields});
        let (name, is_ordered) = (format!("seed_{seed}"), seed % 2 == 0);
        let map_type = if is_ordered { MapType::Other("indexmap::IndexMap".into()) } else { MapType::Hash };
        let config = Config::new().views(true).map_type(map_type);
        modules += &module(&config, &name, &out.join(&name).with_extension("avsc"), &sample)?;
        checks += &format!("check!({name}::Sample, {name}::SampleView, {is_ordered});\n");
    }
    fs::write(out.join("random.rs"), modules)?;
    Ok(fs::write(out.join("random_checks.rs"), format!("{{\n{checks}}}\n"))?)
}

fn module(config: &Config, name: &str, file: &Path, json: &Value) -> Result<String, Box<dyn Error>> {
    fs::write(file, json.to_string())?;
    Ok(format!("pub mod {name} {{\n{}}}\n", config.generate([file])?))
}
