//! Generates the manual's protocol, and both versions of the shelf test service, each as an output of its own.

fn main() -> Result<(), avro_build::Error> {
    for version in ["v1", "v2"] {
        avro_build::Config::new()
            .views(true)
            .output(version)
            .compile([format!("../protocols/shelf/{version}.avpr")])?;
    }
    avro_build::compile("../protocols/hello.avpr")
}
