use std::error::Error;

use avro_core::binary::{Reader, Writer};
use avro_core::json::{Codec, Style};
use avro_core::syntax::Json;
use avro_core::{Resolver, Schema, Value};
use avro_tests::cases::with_op;

fn decode(case: &serde_json::Value) -> Result<[String; 2], Box<dyn Error>> {
    let writer = Schema::parse_writer(&case["writer"].to_string())?;
    let reader = case.get("reader").map_or(Ok(writer.clone()), |reader| Schema::parse(&reader.to_string()))?;
    let (resolver, codec) = (Resolver::new(&writer, &reader)?, Codec::new(&reader, Style::Avro));
    let bytes = hex::decode(case["hex"].as_str().unwrap())?;
    let (mut input, mut resolved) = (Reader::new(&bytes), Writer::new());
    resolver.resolve(&mut input, &mut resolved)?;
    input.finish()?;
    Ok([codec.to_json(resolved.as_slice())?, codec.encode(&resolver.decode::<Value>(&bytes)?)?])
}

#[test]
fn decode_cases_hold_directly_and_by_way_of_a_value() {
    for case in with_op("decode") {
        match decode(&case) {
            Ok(routes) => {
                let expected = Json::parse(&case.get("expect").expect("the case fails").to_string()).unwrap();
                assert_eq!(routes.map(|json| Json::parse(&json).unwrap()), [expected.clone(), expected], "{case}");
            }
            Err(error) => assert_eq!(case["error"], true, "{error} in {case}"),
        }
    }
}

#[test]
fn encode_cases_hold_directly_and_by_way_of_a_value() {
    for case in with_op("encode") {
        let schema = Schema::parse(&case["schema"].to_string()).unwrap();
        let (codec, json) = (Codec::new(&schema, Style::Avro), case["json"].to_string());
        assert_eq!(hex::encode(codec.to_binary(&json).unwrap()), case["hex"], "{case}");
        assert_eq!(hex::encode(codec.decode::<Value>(&json).unwrap().encode(&schema).unwrap()), case["hex"], "{case}");
    }
}
