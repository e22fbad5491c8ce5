//! Single records.

use apache_avro::Schema;
use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::writer::datum::GenericDatumWriter;
use codec_harness::evolution::Evolution;
use codec_harness::shapes::Shape;
use codec_harness::{Suite, Wire, floor, keep};
use serde_avro_fast::ser::SerializerConfig;
use serde_avro_fast::{from_datum_slice, to_datum};

const APACHE: &str = "apache-avro";
const FAST: &str = "serde_avro_fast";

pub fn register<T: Shape, P: prost::Message + Default + PartialEq + From<&'static T> + 'static>(suite: &mut Suite) {
    suite.shape(T::NAME, |suite| {
        let pool = T::pool();
        let wire = suite.writes("encode", "floor", pool, T::encode);
        assert!(suite.reads("decode", "floor", wire, |bytes| floor::decode::<T>(bytes)) == pool);
        let borrowed = suite.reads("borrow", "floor", wire, |bytes| floor::decode::<T::Borrowed>(bytes));

        apache(suite, pool, wire);
        // Its time to resolve doubles with each level of a recursive type.
        if T::NAME != "deep" {
            resolve(suite, Evolution::outer(pool));
        }

        let schema = keep(T::SCHEMA.parse().unwrap());
        let mut config = SerializerConfig::new(schema);
        assert!(suite.writes("encode", FAST, pool, move |v, out| _ = to_datum(v, out, &mut config).unwrap()) == wire);
        assert!(suite.reads("decode", FAST, wire, |b| from_datum_slice::<T>(b, schema).unwrap()) == pool);
        assert!(suite.reads("borrow", FAST, wire, |b| from_datum_slice::<T::Borrowed>(b, schema).unwrap()) == borrowed);

        let json = suite.writes("json-encode", "serde_json", pool, |v, out| serde_json::to_writer(out, v).unwrap());
        assert!(
            suite.reads("json-decode", "serde_json", json, |text| serde_json::from_slice::<T>(text).unwrap()) == pool
        );

        let messages = keep(pool.iter().map(P::from).collect::<Vec<_>>());
        let protobuf = suite.writes("encode", "prost", messages, |message, out| message.encode(out).unwrap());
        assert!(suite.reads("decode", "prost", protobuf, |bytes| P::decode(&bytes[..]).unwrap()) == *messages);
    });
}

fn apache<T: Shape>(suite: &mut Suite, pool: &'static [T], wire: Wire) {
    let schema = &suite.reads("parse", APACHE, keep([T::SCHEMA]), |text| Schema::parse_str(text).unwrap()).leak()[0];
    let writer = keep(GenericDatumWriter::builder(schema).validate(false).build().unwrap());
    let reader = keep(GenericDatumReader::builder(schema).build().unwrap());
    assert!(suite.writes("encode", APACHE, pool, |value, out| _ = writer.write_ser(out, value).unwrap()) == wire);
    assert!(suite.reads("decode", APACHE, wire, |bytes| reader.read_deser::<T>(&mut &bytes[..]).unwrap()) == pool);

    let values = keep(suite.reads("value-decode", APACHE, wire, |bytes| reader.read_value(&mut &bytes[..]).unwrap()));
    floor::check(
        suite.writes("value-encode", APACHE, values, |v, out| _ = writer.write_value_ref(out, v).unwrap()),
        pool,
    );
}

/// apache-avro resolves only to a `Value`. Turning that into a struct would cost it more.
pub fn resolve<T: Shape>(suite: &mut Suite, evolution: Evolution<T>) {
    let [from, to] = [&evolution.writer, &evolution.reader].map(|text| keep(Schema::parse_str(text).unwrap()));
    let reader = GenericDatumReader::builder(from).reader_schema(to).build().unwrap();
    let values = suite.reads("resolve", APACHE, evolution.wire, move |b| reader.read_value(&mut &b[..]).unwrap());
    let writer = GenericDatumWriter::builder(to).build().unwrap();
    evolution.check(values.into_iter().map(|value| writer.write_value_to_vec(value).unwrap()));
}
