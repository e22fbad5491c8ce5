//! The single-object encoding: a marker, the writer schema's fingerprint, and one datum.
//!
//! ```
//! use avro_core::{Schema, SchemaStore, Value, single_object::Encoder};
//!
//! let schema = Schema::parse(r#""string""#)?;
//! let message = Encoder::new(&schema).encode(&Value::from("hello"))?;
//!
//! let store = SchemaStore::new();
//! store.register(&schema);
//! assert_eq!(store.decode_single_object::<Value>(&message)?, Value::from("hello"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::binary::{Reader, Writer};
use crate::schema::Fingerprint;
use crate::{DecodeError, DecodeErrorKind, EncodeError, Schema, ToAvro};

const MARKER: [u8; 2] = [0xc3, 0x01];

/// The bytes before the datum.
pub const HEADER_LEN: usize = 10;

/// Writes single objects of one schema.
#[derive(Clone, Debug)]
pub struct Encoder {
    schema: Schema,
    header: [u8; HEADER_LEN],
}

impl Encoder {
    /// An encoder for `schema`, whose fingerprint it works out once.
    pub fn new(schema: &Schema) -> Self {
        let mut header = [0; HEADER_LEN];
        header[..MARKER.len()].copy_from_slice(&MARKER);
        header[MARKER.len()..].copy_from_slice(&schema.fingerprint().to_bytes());
        Self { schema: schema.clone(), header }
    }

    /// What comes before each datum.
    pub fn header(&self) -> &[u8; HEADER_LEN] {
        &self.header
    }

    /// The single object for a generated type, a serde type or a [`Value`](crate::Value).
    ///
    /// # Errors
    /// If the value does not fit the schema.
    pub fn encode(&self, value: &impl ToAvro) -> Result<Vec<u8>, EncodeError> {
        let mut writer = Writer::with_capacity(128);
        self.write(value, &mut writer)?;
        Ok(writer.into_vec())
    }

    /// Appends the single object for `value`.
    ///
    /// # Errors
    /// If the value does not fit the schema. The writer is then left as it was.
    #[inline]
    pub fn write(&self, value: &impl ToAvro, writer: &mut Writer) -> Result<(), EncodeError> {
        let start = writer.len();
        writer.fixed(&self.header);
        value.to_avro(&self.schema, writer).inspect_err(|_| writer.truncate(start))
    }
}

/// Reads a single object's header, and returns the fingerprint of the schema of the datum that follows.
///
/// # Errors
/// If the marker is wrong, or the input ends within the header.
#[inline]
pub fn read_header(reader: &mut Reader<'_>) -> Result<Fingerprint, DecodeError> {
    let offset = reader.offset();
    match reader.fixed()? {
        MARKER => reader.fixed().map(Fingerprint::from_bytes),
        [first, second] => {
            let cause = format_args!("a single object starts with the bytes c3 01, not {first:02x} {second:02x}");
            Err(DecodeError::new(DecodeErrorKind::Invalid, offset, cause))
        }
    }
}
