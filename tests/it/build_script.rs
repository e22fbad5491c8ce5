//! `avro_build::compile` under the real Cargo.

use avro_tests::package::Package;

const BUILD_SCRIPT: &str = r#"
    fn main() -> Result<(), avro_build::Error> {
        avro_build::Config::new().search_path("common").compile(["protocols"])
    }"#;

#[test]
fn the_script_runs_again_only_when_an_input_changes_and_its_errors_are_readable() {
    let package = Package::new(env!("CARGO_TARGET_TMPDIR"), "rebuilds", &[]);
    package.write("build.rs", BUILD_SCRIPT);
    package.write("protocols/order.avdl", r#"import idl "id.avdl"; record Order { Id id; }"#);
    package.write("common/id.avdl", "fixed Id(8);");
    let runs_script = || package.cargo(&["check", "--verbose"]).unwrap().contains("/build-script-build`");
    assert!(runs_script());
    assert!(!runs_script());

    for (file, text, is_input) in [
        ("src/lib.rs", "// changed", false),
        ("common/unused.avdl", "fixed Unused(1);", false),
        ("common/id.avdl", "fixed Id(16);", true),
        ("protocols/order.avdl", r#"import idl "id.avdl"; record Order { Id? id; }"#, true),
        ("protocols/more/new.avsc", r#"{"type": "fixed", "name": "New", "size": 1}"#, true),
    ] {
        package.write(file, text);
        assert_eq!(runs_script(), is_input, "after a change to {file}");
    }

    package.write("common/id.avdl", "fixed Id(sixteen);");
    let messages = package.cargo(&["check"]).unwrap_err();
    assert!(
        ["id.avdl:1:10", "fixed Id(sixteen);\n", "^^^^^^^"].iter().all(|part| messages.contains(part)),
        "{messages}"
    );

    package.write("common/id.avdl", "fixed Id(16);");
    package.write(
        "build.rs",
        &BUILD_SCRIPT.replace("avro_build::Config", "avro_build::compile(\"common\")?; avro_build::Config"),
    );
    assert!(package.cargo(&["check"]).unwrap_err().contains("give each call its own `Config::output`"));
}
