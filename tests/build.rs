//! Generates both versions of the shelf test service. They share a namespace, so each is an output of its own.

fn main() -> Result<(), avro_build::Error> {
    for version in ["v1", "v2"] {
        avro_build::Config::new()
            .views(true)
            .output(version)
            .compile([format!("../protocols/shelf/{version}.avpr")])?;
    }
    Ok(())
}
