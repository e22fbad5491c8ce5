//! Times the generator, and the compiler on its output. Build scripts are not optimised, so run this with
//! `cargo bench --profile dev -p avro-tests --bench codegen`.

use std::fs;
use std::path::Path;
use std::time::Instant;

use avro_tests::package::Package;
use serde_json::{Value, json};

const TMP: &str = env!("CARGO_TARGET_TMPDIR");
const COMPILED_TYPES: usize = 200;

fn main() {
    let code = generate(COMPILED_TYPES);
    generate(10 * COMPILED_TYPES);

    let package = Package::new(TMP, "timed", &["avro-core"]);
    let build = || package.cargo(&["build", "--config=build.incremental=false"]).unwrap();
    build();
    let users = (0..COMPILED_TYPES).map(|number| {
        let ty = name(number).replace('.', "::");
        format!("pub fn copy_{number}(bytes: &[u8]) -> Vec<u8> {{ {ty}::decode(bytes).unwrap().encode() }}\n")
    });
    let used = format!("{code}use avro_core::{{Decode, Encode}};\n{}", users.collect::<String>());
    for (label, library) in [("the types alone", code), ("each type encoded and decoded", used)] {
        package.write("src/lib.rs", &library);
        let start = Instant::now();
        build();
        println!("debug build, {label}: {:.1?}", start.elapsed());
    }
}

fn generate(types: usize) -> String {
    let file = Path::new(TMP).join("timed.avsc");
    fs::write(&file, Value::from_iter((0..types).map(record)).to_string()).unwrap();
    let start = Instant::now();
    let code = avro_build::Config::new().generate([file]).unwrap();
    println!("generating {types} types: {:.2?}, {} lines", start.elapsed(), code.lines().count());
    code
}

fn name(number: usize) -> String {
    format!("acme.part_{}.Type{number}", number % 20)
}

fn record(number: usize) -> Value {
    let types = json!([
        "long", "int", "double", "boolean", "string", ["null", "string"], ["null", "long"], ["null", name(number / 2)],
        {"type": "array", "items": name(number / 3)}, {"type": "map", "values": "string"},
    ]);
    let fields =
        types.as_array().unwrap().iter().enumerate().map(|(n, ty)| json!({"name": format!("f{n}"), "type": ty}));
    json!({"type": "record", "name": name(number), "fields": Value::from_iter(fields)})
}
