//! Reads Kafka messages with the Confluent header: a zero byte, a big-endian schema id, and then the datum.
//!
//! The topic and the schema registry are constants here, so it runs as it is: `cargo run --example kafka`.

use std::error::Error;

use avro_core::serde::Serde;
use avro_core::{FromAvroOwned, Schema, SchemaStore};

/// Payloads from an older and a newer producer, as a consumer gets them.
const TOPIC: [&[u8]; 3] =
    [b"\0\0\0\0\x01\x06ada\x54", b"\0\0\0\0\x02\x06EUR\x0agrace\xe8\x07\x00", b"\0\0\0\0\x01\x0alinus\x0e"];

/// What a registry answers to `GET /schemas/ids/{id}/schema`.
const REGISTRY: [(u32, &str); 2] = [
    (
        1,
        r#"{"type": "record", "name": "Payment", "fields": [
            {"name": "payer", "type": "string"},
            {"name": "cents", "type": "int"}
        ]}"#,
    ),
    (
        2,
        r#"{"type": "record", "name": "Payment", "fields": [
            {"name": "currency", "type": "string"},
            {"name": "payer", "type": "string"},
            {"name": "cents", "type": "long"},
            {"name": "memo", "type": ["null", "string"]}
        ]}"#,
    ),
];

/// What this consumer wants, whatever was written. A generated type would bring its schema with it.
const READER: &str = r#"{"type": "record", "name": "Payment", "fields": [
    {"name": "payer", "type": "string"},
    {"name": "cents", "type": "long"},
    {"name": "currency", "type": "string", "default": "USD"}
]}"#;

#[derive(serde::Deserialize)]
struct Payment {
    payer: String,
    cents: i64,
    currency: String,
}

fn main() -> Result<(), Box<dyn Error>> {
    let store = SchemaStore::new().with_reader(&Schema::parse(READER)?);
    for message in TOPIC {
        let Serde(Payment { payer, cents, currency }) = decode(&store, message)?;
        println!("{payer:?} paid {cents} cents in {currency:?}");
    }
    Ok(())
}

fn decode<T: FromAvroOwned>(store: &SchemaStore<u32>, message: &[u8]) -> Result<T, Box<dyn Error>> {
    let Some((&[0, ref id @ ..], datum)) = message.split_first_chunk::<5>() else {
        return Err("the message has no Confluent header".into());
    };
    let id = u32::from_be_bytes(*id);
    if store.get(&id).is_none() {
        store.insert(id, &fetch(id)?);
    }
    Ok(store.decode(&id, datum)?)
}

fn fetch(id: u32) -> Result<Schema, Box<dyn Error>> {
    let (_, text) =
        REGISTRY.iter().find(|(known, _)| *known == id).ok_or(format!("the registry has no schema {id}"))?;
    Ok(Schema::parse_writer(text)?)
}

#[test]
fn both_producers_are_read_and_other_messages_are_refused() {
    let store = SchemaStore::new().with_reader(&Schema::parse(READER).unwrap());
    let payments = TOPIC.map(|message| decode::<Serde<Payment>>(&store, message).unwrap().0);
    let read = payments.each_ref().map(|payment| (&*payment.payer, payment.cents, &*payment.currency));
    assert_eq!(read, [("ada", 42, "USD"), ("grace", 500, "EUR"), ("linus", 7, "USD")]);
    for other in [&b"{}"[..], b"\x01\0\0\0\x01\0\0", b"\0\0\0\0\x09\0\0"] {
        assert!(decode::<Serde<Payment>>(&store, other).is_err());
    }
}
