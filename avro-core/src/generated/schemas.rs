use std::collections::HashMap;
use std::sync::OnceLock;

use crate::Schema;
use crate::schema::Parser;

/// The schemas of one module tree. Each definition is embedded once, and all are parsed when the first is needed.
#[derive(Debug)]
pub struct Schemas {
    definitions: &'static [(&'static str, &'static str)],
    parsed: OnceLock<HashMap<&'static str, Schema>>,
}

impl Schemas {
    /// `definitions` are pairs of a key and a schema's JSON, which may refer to the others by name.
    pub const fn new(definitions: &'static [(&'static str, &'static str)]) -> Self {
        Self { definitions, parsed: OnceLock::new() }
    }

    /// The schema under `key`.
    ///
    /// # Panics
    /// If there is none, or a definition is invalid. Neither happens in code that `avro-build` wrote.
    pub fn schema(&self, key: &str) -> Schema {
        let parsed = self.parsed.get_or_init(|| {
            // The texts are part of the program, and were within the limits as their author wrote them.
            let parser = Parser::new().max_text_size(usize::MAX).max_expansion(usize::MAX);
            let schemas = parser.parse_all(self.definitions.iter().copied()).expect("avro-build has parsed these");
            self.definitions.iter().map(|(key, _)| *key).zip(schemas).collect()
        });
        parsed[key].clone()
    }
}
