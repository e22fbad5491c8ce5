use std::path::PathBuf;
use std::{env, fs};

use avro_build::Config;
use codec_harness::evolution::outer_reader;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    Config::new().views(true).compile(["../schemas"])?;
    for entry in fs::read_dir("../schemas")? {
        let path = entry?.path();
        let evolved = PathBuf::from(env::var("OUT_DIR")?).join(path.file_name().unwrap());
        fs::write(&evolved, outer_reader(&fs::read_to_string(&path)?))?;
        let code = Config::new().generate([&evolved])?;
        fs::write(evolved.with_extension("evolved.rs"), code)?;
    }
    Ok(())
}
