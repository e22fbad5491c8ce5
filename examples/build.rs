//! Generates each example's protocol as an output of its own. With one output, `avro_build::compile(path)` is enough.

fn main() -> Result<(), avro_build::Error> {
    let protocols =
        [("hello", "hello.avpr"), ("shelf", "shelf/v2.avpr"), ("flume", "flume.avdl"), ("motor", "motor.avdl")];
    for (output, file) in protocols {
        avro_build::Config::new().output(output).compile([format!("../protocols/{file}")])?;
    }
    Ok(())
}
