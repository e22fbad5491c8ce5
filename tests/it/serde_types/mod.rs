//! serde types against schemas.

mod ecosystem;
mod faults;
mod random;
mod records;
mod unions;

use std::fmt::Debug;

use avro_core::Schema;
use avro_core::json::{self, Style};
use avro_core::serde::{from_slice, to_vec};
use avro_tests::schemas::{record, schema};
use serde::Serialize;
use serde::de::DeserializeOwned;

fn record_of(fields: &[(&str, &str)]) -> Schema {
    schema(&record("R", fields))
}

/// Checks that `value` is written as the datum with this JSON encoding.
#[track_caller]
fn assert_writes(value: &impl Serialize, schema: &Schema, datum: &str) -> Vec<u8> {
    let bytes = to_vec(value, schema).unwrap();
    assert_eq!(bytes, json::Codec::new(schema, Style::Avro).to_binary(datum).unwrap(), "{datum}");
    bytes
}

/// Checks that `value` is written as the datum with this JSON encoding, and is read back from it.
#[track_caller]
fn assert_is<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T, schema: &Schema, datum: &str) {
    assert_eq!(from_slice::<T>(&assert_writes(&value, schema, datum), schema).unwrap(), value);
}
