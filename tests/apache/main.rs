//! Checks against the test data of the Apache Avro repository, read in place.

mod codegen;
mod container;
mod messages;
mod schemas;

/// The place of a file or folder in the test data.
fn data(path: &str) -> std::path::PathBuf {
    let root = std::env::var_os("AVRO_TEST_DATA").expect("set AVRO_TEST_DATA to the folder of Apache's test data");
    std::path::Path::new(&root).join(path)
}
