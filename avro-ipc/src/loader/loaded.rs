use std::path::PathBuf;

use avro_core::Schema;

use crate::Protocol;
use crate::protocol::types_to_json;

/// What a [`Loader`](super::Loader) found. All its schemas share one graph, and the same files give the same order.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub(super) definitions: Vec<Definition>,
    pub(super) types: Vec<Schema>,
    pub(super) protocols: Vec<Protocol>,
    pub(super) paths: Vec<PathBuf>,
}

impl Loaded {
    /// What each input file defines.
    pub fn definitions(&self) -> &[Definition] {
        &self.definitions
    }

    /// Each named type that the inputs declare, import or use, once.
    pub fn types(&self) -> &[Schema] {
        &self.types
    }

    /// Each protocol among the inputs, once. An imported protocol only adds to its importer.
    pub fn protocols(&self) -> &[Protocol] {
        &self.protocols
    }

    /// Each file that was loaded, and each input or search folder that was listed to any depth: what to watch for
    /// changes.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }
}

/// What one file defines.
#[derive(Clone, Debug)]
pub enum Definition {
    /// A schema in JSON, or IDL with a `schema` line.
    Schema(Schema),
    /// A protocol, in JSON or IDL.
    Protocol(Protocol),
    /// IDL that has only named types.
    Types(Vec<Schema>),
}

impl Definition {
    /// The definition as compact JSON that needs no other file. Named types alone become an array.
    pub fn to_json(&self) -> String {
        match self {
            Self::Schema(schema) => schema.to_string(),
            Self::Protocol(protocol) => protocol.to_json(),
            Self::Types(types) => types_to_json(types),
        }
    }
}
