use std::collections::BTreeMap;
use std::io::Read;

use super::input::Input;
use super::{Codec, ReadError, ReadErrorKind, SyncMarker};
use crate::Schema;
use crate::binary::Writer;
use crate::schema::Parser;

const MAGIC: &[u8; 4] = b"Obj\x01";
const SCHEMA_KEY: &str = "avro.schema";
const CODEC_KEY: &str = "avro.codec";

pub(super) type Metadata = BTreeMap<String, Vec<u8>>;

/// What a file says about itself.
#[derive(Clone, Debug)]
pub struct Header {
    schema: Schema,
    codec: Codec,
    metadata: Metadata,
    sync_marker: SyncMarker,
}

impl Header {
    /// The writer schema.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// How the blocks are compressed.
    pub fn codec(&self) -> Codec {
        self.codec
    }

    /// All metadata, with Avro's own entries, whose keys start with `avro.`.
    pub fn metadata(&self) -> &BTreeMap<String, Vec<u8>> {
        &self.metadata
    }

    /// The bytes that end the header and each block.
    pub fn sync_marker(&self) -> [u8; 16] {
        self.sync_marker
    }

    pub(super) fn new(schema: &Schema, codec: Codec, mut metadata: Metadata, sync_marker: SyncMarker) -> Self {
        metadata.insert(SCHEMA_KEY.into(), schema.to_string().into());
        metadata.insert(CODEC_KEY.into(), codec.name().into());
        Self { schema: schema.clone(), codec, metadata, sync_marker }
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let mut writer = Writer::new();
        writer.fixed(MAGIC);
        writer.map(&self.metadata, |writer, value| writer.slice(value));
        writer.fixed(&self.sync_marker);
        writer.into_vec()
    }

    pub(super) fn read(input: &mut Input<impl Read>, max_size: usize) -> Result<Self, ReadError> {
        for &expected in MAGIC {
            if input.byte()? != expected {
                return Err(input.error(ReadErrorKind::Invalid, r"not an Avro container file, which starts `Obj\x01`"));
            }
        }
        let metadata = read_metadata(input, max_size)?;
        check_room(input, size_of::<SyncMarker>(), max_size)?;
        let sync_marker = input.sync_marker()?;

        let codec = match metadata.get(CODEC_KEY) {
            Some(name) => String::from_utf8_lossy(name).parse(),
            None => Ok(Codec::Null),
        };
        let codec = codec.map_err(|error| ReadError::new(ReadErrorKind::UnsupportedCodec, 0, error))?;
        let text = metadata.get(SCHEMA_KEY).ok_or_else(|| input.error(ReadErrorKind::Invalid, "it has no schema"))?;
        // A doc in another encoding must not keep the data from being read.
        let schema = Parser::new()
            .lenient()
            .max_text_size(max_size)
            .parse(&String::from_utf8_lossy(text))
            .map_err(|error| ReadError::new(ReadErrorKind::Invalid, 0, error))?;
        Ok(Self { schema, codec, metadata, sync_marker })
    }
}

fn read_metadata(input: &mut Input<impl Read>, max_size: usize) -> Result<Metadata, ReadError> {
    let mut metadata = Metadata::new();
    loop {
        let count = input.long()?;
        if count == 0 {
            return Ok(metadata);
        }
        if count < 0 {
            input.size("size")?;
        }
        for _ in 0..count.unsigned_abs() {
            let key = String::from_utf8(read_bytes(input, max_size)?)
                .map_err(|_| input.error(ReadErrorKind::Invalid, "a metadata key is not valid UTF-8"))?;
            metadata.insert(key, read_bytes(input, max_size)?);
        }
    }
}

fn read_bytes(input: &mut Input<impl Read>, max_size: usize) -> Result<Vec<u8>, ReadError> {
    let (len, mut bytes) = (input.size("length")?, Vec::new());
    check_room(input, len, max_size)?;
    input.take(len, &mut bytes)?;
    Ok(bytes)
}

fn check_room(input: &Input<impl Read>, len: usize, max_size: usize) -> Result<(), ReadError> {
    if input.offset().saturating_add(len as u64) > max_size as u64 {
        return Err(input.error(ReadErrorKind::Limit, format_args!("it is over max_header_size ({max_size} bytes)")));
    }
    Ok(())
}
