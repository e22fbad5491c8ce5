//! The Avro codec.
