//! Data as JSON, converted straight from and to the binary encoding.

mod error;
mod parse;
mod print;
mod scalar;
mod unions;

use std::fmt;
use std::sync::Arc;

pub use error::ParseError;

use self::print::Spelling;
use crate::binary::{Reader, Writer};
use crate::syntax::Scanner;
use crate::{DecodeError, EncodeError, FromAvroOwned, Limits, Schema, ToAvro};

/// The two ways to write a datum as JSON.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// The specification's JSON encoding, which loses nothing: `{"long": 946684800000}`.
    #[default]
    Avro,
    /// For people, with unions unwrapped and logical types as text: `"2000-01-01T00:00:00Z"`.
    Plain,
}

/// Converts the data of one schema between the binary encoding and JSON. Cloning it is cheap.
///
/// What it prints is one line of standard JSON, with every control character escaped. What it parses may give fields in
/// any order, leave out those with a default, and leave a union's value bare where only one branch can take it.
///
/// ```
/// use avro_core::Schema;
/// use avro_core::json::{Codec, Style};
///
/// let schema = Schema::parse(r#"["null", {"type": "int", "logicalType": "date"}]"#)?;
/// let bytes = Codec::new(&schema, Style::Plain).to_binary(r#""1970-01-03""#)?;
/// assert_eq!(Codec::new(&schema, Style::Avro).to_json(&bytes)?, r#"{"int":2}"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Codec {
    schema: Schema,
    style: Style,
    limits: Limits,
    /// One for each node of the schema's graph.
    spellings: Arc<[Spelling]>,
}

impl Codec {
    /// A codec with the default limits.
    pub fn new(schema: &Schema, style: Style) -> Self {
        let spellings = schema.node_ids().map(|node| Spelling::new(&schema[node].kind)).collect();
        Self { schema: schema.clone(), style, limits: Limits::default(), spellings }
    }

    /// A codec for another schema, with this one's style and limits.
    ///
    /// [`new`](Self::new) prepares the names of a whole graph. This reuses them for a schema in the same graph, such as
    /// that of another message in one protocol.
    ///
    /// ```
    /// use avro_core::Schema;
    /// use avro_core::json::{Codec, Style};
    ///
    /// let suits = Schema::parse(r#"{"type": "array", "items": {"type": "enum", "name": "Suit", "symbols": ["A"]}}"#)?;
    /// let codec = Codec::new(&suits, Style::Plain);
    /// assert_eq!(codec.for_schema(&suits.named_types()[0]).to_json(&[0])?, r#""A""#);
    /// assert_eq!(codec.for_schema(&Schema::parse(r#"["int", "null"]"#)?).to_json(&[0, 2])?, "1");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn for_schema(&self, schema: &Schema) -> Self {
        if schema.shares_graph(&self.schema) {
            Self { schema: schema.clone(), ..self.clone() }
        } else {
            Self::new(schema, self.style).with_limits(self.limits)
        }
    }

    /// Replaces the limits. A [`Reader`] that is passed in keeps its own.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The JSON for `bytes`, which hold exactly one datum.
    ///
    /// # Errors
    /// As [`print`](Self::print), and if bytes are left over.
    pub fn to_json(&self, bytes: &[u8]) -> Result<String, DecodeError> {
        let (mut reader, mut json) =
            (Reader::new(bytes).with_limits(self.limits), String::with_capacity(64 + 3 * bytes.len()));
        self.print(&mut reader, &mut json)?;
        reader.finish()?;
        Ok(json)
    }

    /// The bytes for `json`, which holds exactly one datum.
    ///
    /// # Errors
    /// As [`parse`](Self::parse).
    pub fn to_binary(&self, json: &str) -> Result<Vec<u8>, ParseError> {
        let mut writer = Writer::with_capacity(16 + json.len() / 2);
        self.parse(json, &mut writer)?;
        Ok(writer.into_vec())
    }

    /// The JSON for a generated type, a serde type or a [`Value`](crate::Value).
    ///
    /// # Errors
    /// If the value does not fit the schema, or passes a limit.
    pub fn encode(&self, value: &impl ToAvro) -> Result<String, EncodeError> {
        let mut writer = Writer::with_capacity(512);
        value.to_avro(&self.schema, &mut writer)?;
        self.to_json(writer.as_slice()).map_err(EncodeError::new)
    }

    /// A generated type, a serde type or a [`Value`](crate::Value) from `json`.
    ///
    /// # Errors
    /// As [`parse`](Self::parse), and if the datum does not fit `T`.
    pub fn decode<T: FromAvroOwned>(&self, json: &str) -> Result<T, ParseError> {
        let bytes = self.to_binary(json)?;
        T::from_avro(&self.schema, &mut Reader::new(&bytes).with_limits(self.limits)).map_err(ParseError::undecodable)
    }

    /// Reads the next datum, and appends its JSON to `json`.
    ///
    /// # Errors
    /// If the input ends early, is invalid, or passes the reader's limits. `json` is then left as it was.
    pub fn print(&self, reader: &mut Reader<'_>, json: &mut String) -> Result<(), DecodeError> {
        let start = json.len();
        print::print(self, reader, json).inspect_err(|_| json.truncate(start))
    }

    /// Appends the bytes for `json`, which holds exactly one datum.
    ///
    /// # Errors
    /// If the text is not JSON, does not fit the schema, or passes a limit. The writer is then left as it was.
    pub fn parse(&self, json: &str, writer: &mut Writer) -> Result<(), ParseError> {
        let (mut scanner, start) = (Scanner::new(json), writer.len());
        self.scan(&mut scanner, writer)?;
        scanner.finish().inspect_err(|_| writer.truncate(start)).map_err(Into::into)
    }

    /// Appends the bytes for the scanner's next value, for a text that holds several. The codec's depth limit applies.
    ///
    /// # Errors
    /// As [`parse`](Self::parse).
    pub fn scan(&self, scanner: &mut Scanner<'_>, writer: &mut Writer) -> Result<(), ParseError> {
        let start = writer.len();
        parse::parse(self, scanner, writer).inspect_err(|_| writer.truncate(start))
    }
}

impl fmt::Debug for Codec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Codec").field("schema", &self.schema.node().kind.label()).field("style", &self.style).finish()
    }
}
