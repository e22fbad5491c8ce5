//! Rust from Avro schemas and protocols.
