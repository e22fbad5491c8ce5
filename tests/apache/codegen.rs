//! The code for each of Apache's schemas, protocols and IDL files compiles, with no warning from clippy.

use std::fs;

use avro_tests::package::Package;

#[test]
fn every_file_gives_code_that_passes_clippy() {
    let folders = ["schemas", "idl/input"].map(|folder| fs::read_dir(crate::data(folder)).unwrap());
    let files: Vec<_> = folders.into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    assert!(files.len() >= 19, "{files:?}");

    // The files define some names differently, so each gets a module.
    let modules = files.iter().enumerate().map(|(number, file)| {
        let code = avro_build::Config::new().views(true).generate([file]).unwrap();
        format!("pub mod file_{number} {{\n{code}}}\n")
    });
    let package = Package::new(env!("CARGO_TARGET_TMPDIR"), "apache", &["avro-core", "avro-ipc"]);
    package.write("src/lib.rs", &modules.collect::<String>());
    package.cargo(&["clippy", "--", "--deny=warnings"]).unwrap_or_else(|messages| panic!("{messages}"));
}
