//! Short ways to write schemas, with single quotes for double ones.

use avro_core::Schema;

/// Parses a schema.
pub fn schema(text: &str) -> Schema {
    Schema::parse(&text.replace('\'', "\"")).unwrap_or_else(|error| panic!("{error}"))
}

/// The text of a record. Each field is a name and a type, which further attributes may follow.
pub fn record(name: &str, fields: &[(&str, &str)]) -> String {
    let fields: Vec<_> = fields.iter().map(|(name, of)| format!("{{'name': '{name}', 'type': {of}}}")).collect();
    format!("{{'type': 'record', 'name': '{name}', 'fields': [{}]}}", fields.join(", "))
}

/// The text of an array.
pub fn array(items: &str) -> String {
    format!("{{'type': 'array', 'items': {items}}}")
}

/// The text of a map.
pub fn map(values: &str) -> String {
    format!("{{'type': 'map', 'values': {values}}}")
}

/// The text of an enum. Further attributes may follow its symbols.
pub fn symbols(name: &str, symbols: &str) -> String {
    format!("{{'type': 'enum', 'name': '{name}', 'symbols': {symbols}}}")
}

/// The text of a fixed.
pub fn fixed(name: &str, size: usize) -> String {
    format!("{{'type': 'fixed', 'name': '{name}', 'size': {size}}}")
}

/// The text of an annotated primitive.
pub fn logical(primitive: &str, logical_type: &str) -> String {
    format!("{{'type': '{primitive}', 'logicalType': '{logical_type}'}}")
}

/// The text of a decimal on bytes.
pub fn decimal(precision: u32, scale: u32) -> String {
    format!("{{'type': 'bytes', 'logicalType': 'decimal', 'precision': {precision}, 'scale': {scale}}}")
}
