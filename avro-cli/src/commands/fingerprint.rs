use crate::definitions::Schemas;
use crate::failure::Result;
use crate::input::Input;
use crate::output;

/// Print the fingerprint of a schema's canonical form, in hexadecimal
#[derive(clap::Args)]
#[command(after_help = "Example:\n  avroctl fingerprint order.avsc --algorithm sha256")]
pub(crate) struct Fingerprint {
    /// The schema
    file: Input,
    /// The kind of fingerprint
    #[arg(short, long, value_name = "NAME", default_value = "crc64", ignore_case = true)]
    algorithm: Algorithm,
    #[command(flatten)]
    schemas: Schemas,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Algorithm {
    /// CRC-64-AVRO, with its bytes in the order of a single object's header
    #[value(aliases = ["crc-64", "crc-64-avro"])]
    Crc64,
    Md5,
    #[value(alias = "sha-256")]
    Sha256,
}

impl Fingerprint {
    pub(super) fn run(self) -> Result {
        let schema = self.schemas.load(&self.file)?;
        output::print(match self.algorithm {
            Algorithm::Crc64 => schema.fingerprint().to_string(),
            Algorithm::Md5 => hex::encode(schema.fingerprint_md5()),
            Algorithm::Sha256 => hex::encode(schema.fingerprint_sha256()),
        })
    }
}
