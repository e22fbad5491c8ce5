//! Container files.

use std::hint::black_box;

use apache_avro::{Codec, ZstandardSettings};
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use codec_harness::floor::Decode;
use codec_harness::floor::container::{self as floor, BLOCK, DEFLATE_LEVEL, Fixture, ZSTANDARD_LEVEL, consume};
use codec_harness::shapes::{Order, Shape};
use codec_harness::{Suite, keep};
use serde_avro_fast::object_container_file_encoding::{Compression, CompressionLevel, Reader, WriterBuilder};
use serde_avro_fast::ser::SerializerConfig;

pub fn register(suite: &mut Suite, codec: &'static str) {
    let fixture = Fixture::new(codec);
    apache(suite, fixture);
    fast(suite, fixture);
    arrow(suite, fixture);

    fixture.writer(suite, "floor", move |file| floor::write(codec, fixture.orders, file));
    fixture.reader(suite, "floor", move || {
        let mut count = 0;
        floor::read(codec, fixture.file, |block| {
            black_box(&<Order>::decode(block).unwrap());
            count += 1;
        });
        count
    });
}

fn apache(suite: &mut Suite, fixture: Fixture) {
    let schema = keep(apache_avro::Schema::parse_str(Order::SCHEMA).unwrap());
    let codec = match fixture.codec {
        "null" => Codec::Null,
        "deflate" => {
            Codec::Deflate(apache_avro::DeflateSettings::new(miniz_oxide::deflate::CompressionLevel::DefaultLevel))
        }
        "snappy" => Codec::Snappy,
        _ => Codec::Zstandard(ZstandardSettings::new(ZSTANDARD_LEVEL)),
    };
    fixture.writer(suite, "apache-avro", move |file| {
        let builder = apache_avro::Writer::builder().schema(schema).writer(file);
        let mut writer = builder.codec(codec).block_size(BLOCK).build().unwrap();
        fixture.orders.iter().for_each(|order| _ = writer.append_ser(order).unwrap());
        writer.into_inner().unwrap();
    });
    let records = move || apache_avro::Reader::new(fixture.file).unwrap().into_deser_iter::<Order>();
    assert!(records().map(Result::unwrap).collect::<Vec<_>>() == fixture.orders);
    fixture.reader(suite, "apache-avro", move || consume(records()));
}

fn fast(suite: &mut Suite, fixture: Fixture) {
    let schema = keep(Order::SCHEMA.parse().unwrap());
    let compression = match fixture.codec {
        "null" => Compression::Null,
        "deflate" => Compression::Deflate { level: CompressionLevel::new(DEFLATE_LEVEL) },
        "snappy" => Compression::Snappy,
        _ => Compression::Zstandard { level: CompressionLevel::new(ZSTANDARD_LEVEL) },
    };
    fixture.writer(suite, "serde_avro_fast", move |file| {
        let mut config = SerializerConfig::new(schema);
        let builder = WriterBuilder::new(&mut config).compression(compression);
        let mut writer = builder.approx_block_size(BLOCK as u32).build(file).unwrap();
        writer.serialize_all(fixture.orders).unwrap();
        writer.into_inner().unwrap();
    });
    let open = move || Reader::from_slice(fixture.file).unwrap();
    assert!(open().deserialize::<Order>().map(Result::unwrap).collect::<Vec<_>>() == fixture.orders);
    fixture.reader(suite, "serde_avro_fast", move || consume(open().deserialize::<Order>()));
}

fn arrow(suite: &mut Suite, fixture: Fixture) {
    let batches = move || arrow_avro::reader::ReaderBuilder::new().build(fixture.file).unwrap().map(Result::unwrap);
    let ids = batches().flat_map(|batch| batch["id"].as_primitive::<Int64Type>().values().to_vec());
    assert!(ids.eq(fixture.orders.iter().map(|order| order.id)));
    fixture.reader(suite, "arrow-avro", move || batches().map(|batch| batch.num_rows()).sum());
}
