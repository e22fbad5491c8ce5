//! The commands that move datums, given as hex, in and out of Avro's formats.

use std::fs::{self, File};
use std::path::PathBuf;

use avro_core::binary::{Reader, Writer};
use avro_core::container::{FileReader, WriteOptions};
use avro_core::json::{Codec, Style};
use avro_core::random::Generator;
use avro_core::{Resolver, Schema, SchemaStore, ToAvro, Value, single_object};
use avro_tests::random::RandomSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::Result;

#[derive(Deserialize, Serialize)]
pub(crate) struct Datum(#[serde(with = "hex")] Vec<u8>);

/// A random schema, two later versions of it, and datums, half of them awkward.
pub(crate) fn sample(seed: u64) -> Result<Json> {
    let random = RandomSchema::new(seed);
    let schema = random.schema();
    let mut generators = [Generator::new(seed), Generator::awkward(seed)];
    let datums = (0..12).map(|index| generators[index % 2].bytes(&schema).map(Datum));
    Ok(json!({
        "schema": random.text(),
        "compatible": random.evolve(seed).text(),
        "careless": random.evolve_carelessly(seed).text(),
        "datums": datums.collect::<Result<Vec<_>, _>>()?,
    }))
}

/// A file that one peer writes and another reads.
#[derive(Deserialize)]
pub(crate) struct Exchange {
    schema: String,
    /// `json`, `single-object`, or a container's codec. The first two hold a datum a line.
    format: String,
    path: PathBuf,
}

impl Exchange {
    pub(crate) fn read(&self) -> Result<Vec<Datum>> {
        let schema = Schema::parse(&self.schema)?;
        match self.format.as_str() {
            "json" => {
                let codec = Codec::new(&schema, Style::Avro);
                fs::read_to_string(&self.path)?.lines().map(|line| Ok(Datum(codec.to_binary(line)?))).collect()
            }
            "single-object" => {
                let store = SchemaStore::new();
                store.register(&schema);
                let read = |line| encode(&schema, &store.decode_single_object(&hex::decode(line)?)?);
                fs::read_to_string(&self.path)?.lines().map(read).collect()
            }
            codec => {
                let file = FileReader::new(File::open(&self.path)?)?;
                if file.header().codec().name() != codec {
                    return Err(format!("the file's codec is {}, not {codec}", file.header().codec()).into());
                }
                file.records().map(|value| encode(&schema, &value?)).collect()
            }
        }
    }
}

#[derive(Deserialize)]
pub(crate) struct Write {
    #[serde(flatten)]
    exchange: Exchange,
    datums: Vec<Datum>,
    block: usize,
}

impl Write {
    pub(crate) fn run(&self) -> Result<()> {
        let schema = Schema::parse(&self.exchange.schema)?;
        let values = self.datums.iter().map(|datum| Value::read(&schema, &mut Reader::new(&datum.0)));
        match self.exchange.format.as_str() {
            "json" => {
                let codec = Codec::new(&schema, Style::Avro);
                self.write_lines(self.datums.iter().map(|datum| Ok(codec.to_json(&datum.0)?)))
            }
            "single-object" => {
                let encoder = single_object::Encoder::new(&schema);
                self.write_lines(values.map(|value| Ok(hex::encode(encoder.encode(&value?)?))))
            }
            codec => {
                let options = WriteOptions::default().codec(codec.parse()?).block_size(self.block);
                let mut file = options.create(File::create(&self.exchange.path)?, &schema)?;
                for value in values {
                    file.write(&value?)?;
                }
                file.finish()?;
                Ok(())
            }
        }
    }

    fn write_lines(&self, lines: impl Iterator<Item = Result<String>>) -> Result<()> {
        Ok(fs::write(&self.exchange.path, lines.collect::<Result<Vec<_>>>()?.join("\n"))?)
    }
}

#[derive(Deserialize)]
pub(crate) struct Resolve {
    writer: String,
    reader: String,
    datums: Vec<Datum>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Resolved {
    Datum(Datum),
    Refused(String),
}

impl Resolve {
    pub(crate) fn run(&self) -> Result<Vec<Resolved>> {
        let reader = Schema::parse(&self.reader)?;
        let resolver = Resolver::new(&Schema::parse(&self.writer)?, &reader);
        let resolve =
            |datum: &Datum| encode(&reader, &resolver.as_ref().map_err(ToString::to_string)?.decode(&datum.0)?);
        let outcomes = self.datums.iter().map(resolve);
        Ok(outcomes
            .map(|outcome| outcome.map_or_else(|error| Resolved::Refused(error.to_string()), Resolved::Datum))
            .collect())
    }
}

fn encode(schema: &Schema, value: &Value) -> Result<Datum> {
    let mut writer = Writer::new();
    value.to_avro(schema, &mut writer)?;
    Ok(Datum(writer.into_vec()))
}
