//! Data as JSON.

use std::fmt::Display;

use avro_core::json::{Codec, ParseError, Style};
use avro_core::syntax::{Json, Position};
use avro_core::{DecodeError, Payload, Schema};

use crate::failure::Failure;
use crate::input::Input;

#[derive(clap::Args, Clone, Copy)]
pub(crate) struct JsonStyle {
    /// Use plain JSON, with unions unwrapped and logical types as text, in place of Avro's JSON encoding
    #[arg(long)]
    plain: bool,
}

impl JsonStyle {
    pub(crate) fn codec(self, schema: &Schema) -> Codec {
        Codec::new(schema, if self.plain { Style::Plain } else { Style::Avro })
    }
}

pub(crate) fn of_payload(codec: &Codec, datum: &Payload) -> Result<String, DecodeError> {
    codec.to_json(&datum.clone().into_bytes())
}

/// Metadata as an object. A value is bytes, and shows as a string if it is UTF-8, or else as `{"hex": "ff00"}`.
pub(crate) fn of_metadata<'a>(entries: impl Iterator<Item = (&'a str, &'a [u8])>) -> Json {
    let value = |bytes| match str::from_utf8(bytes) {
        Ok(text) => Json::String(text.into()),
        Err(_) => Json::Object(vec![("hex".into(), Json::String(hex::encode(bytes)))]),
    };
    Json::Object(entries.map(|(key, bytes)| (key.into(), value(bytes))).collect())
}

/// The place in standard input at which a piece of it starts. Errors in that piece know only their place within it.
#[derive(Clone, Copy)]
pub(crate) struct Origin(pub(crate) Position);

impl Origin {
    pub(crate) fn of_line(line: usize) -> Self {
        Self(Position { line, column: 1 })
    }

    pub(crate) fn plus(self, within: Position) -> Self {
        let column = if within.line == 1 { self.0.column + within.column - 1 } else { within.column };
        Self(Position { line: self.0.line + within.line - 1, column })
    }

    pub(crate) fn failure(self, cause: impl Display) -> Failure {
        Failure::input(format_args!("{}: {}: {cause}", Input::Standard, self.0))
    }

    pub(crate) fn parse_failure(self, error: &ParseError) -> Failure {
        let (place, path) = (error.position().map_or(self, |within| self.plus(within)), error.path());
        place.failure(format_args!("{path}{}{}", if path.is_empty() { "" } else { ": " }, error.cause()))
    }

    /// For `bytes` that are not UTF-8.
    pub(crate) fn encoding_failure(self, bytes: &[u8]) -> Failure {
        let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        self.plus(Position::of(valid, valid.len())).failure("the text is not UTF-8")
    }
}
