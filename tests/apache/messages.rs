//! Apache's single object, and its weather records as JSON and in sort order.

use std::fs::{self, File};

use avro_core::container::FileReader;
use avro_core::json::{Codec, Style};
use avro_core::single_object::Encoder;
use avro_core::value::Record;
use avro_core::{Schema, SchemaStore, SortOrder, Value};

use crate::data;

fn weather(name: &str) -> (Schema, Vec<Vec<u8>>) {
    let file = FileReader::new(File::open(data(name)).unwrap()).unwrap();
    let schema = file.schema().clone();
    let records = file.records::<Value>().map(|record| record.unwrap().encode(&schema).unwrap()).collect();
    (schema, records)
}

#[test]
fn the_single_object_is_read_and_written_byte_for_byte() {
    let schema = Schema::parse(&fs::read_to_string(data("data/messageV1/test_schema.avsc")).unwrap()).unwrap();
    let message = fs::read(data("data/messageV1/test_message.bin")).unwrap();
    let fields = Record::new().with("id", 42_i64).with("name", "Bill").with("tags", vec!["dog_lover", "cat_hater"]);
    let (store, expected) = (SchemaStore::new(), Value::from(fields));
    store.register(&schema);
    assert_eq!(store.decode_single_object::<Value>(&message).unwrap(), expected);
    assert_eq!(Encoder::new(&schema).encode(&expected).unwrap(), message);
}

#[test]
fn the_weather_converts_to_and_from_its_json() {
    let (schema, records) = weather("data/weather.avro");
    let (codec, text) = (Codec::new(&schema, Style::Avro), fs::read_to_string(data("data/weather.json")).unwrap());
    assert_eq!(records.iter().map(|record| codec.to_json(record).unwrap() + "\n").collect::<String>(), text);
    assert_eq!(text.lines().map(|line| codec.to_binary(line).unwrap()).collect::<Vec<_>>(), records);
}

#[test]
fn the_weather_sorts_as_the_sorted_file_has_it() {
    let ((_, mut records), (schema, sorted)) = (weather("data/weather.avro"), weather("data/weather-sorted.avro"));
    let order = SortOrder::new(&schema).unwrap();
    records.reverse();
    assert_ne!(records, sorted);
    records.sort_by(|a, b| order.compare(a, b).unwrap());
    assert_eq!(records, sorted);
}
