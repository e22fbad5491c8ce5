//! Avro IDL.
//!
//! Each declaration becomes the JSON that it stands for, with spans that point into the IDL. The builder that checks
//! JSON then checks IDL too, and its errors show the IDL.

mod cursor;
mod declarations;
mod doc;
mod keywords;
mod lexer;
mod literal;
mod print;
mod types;

use std::path::Path;

use avro_core::SchemaError;
use avro_core::schema::Parser;
use avro_core::schema::build::Source;
pub(crate) use declarations::read;

use crate::Protocol;

impl Protocol {
    /// Reads a protocol from IDL that has no imports. A [`Loader`](crate::Loader) reads all other IDL.
    ///
    /// ```
    /// let protocol = avro_ipc::Protocol::parse_idl("protocol Clock { timestamp_ms now(); }")?;
    /// assert_eq!(protocol.to_idl(), "protocol Clock {\n  timestamp_ms now();\n}\n");
    /// # Ok::<(), avro_core::SchemaError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the text is not a valid protocol, imports a file, or is past a default limit of [`Parser`].
    pub fn parse_idl(text: &str) -> Result<Self, SchemaError> {
        let source = Source { path: Some(Path::new("<idl>")), text };
        Self::from_source(&Parser::new(), source, None, |builder| read(builder, 0, text))
    }

    /// The protocol as IDL that reads back as the same protocol. It holds no control character but line feeds.
    pub fn to_idl(&self) -> String {
        print::protocol(self)
    }
}
