use std::io::{self, Read, Seek};

use avro_core::container::{Codec, FileReader, FileWriter, ReadError, ReadErrorKind, ReadOptions};
use avro_core::serde::Serde;
use avro_core::{Encode, Limits, Schema, Value};

use super::{block, drain, file_of_words, header, open, options, read_all, read_some, strings, words};

#[track_caller]
fn assert_limit(error: Option<ReadError>, setting: &str) {
    let error = error.expect("an error");
    assert!(error.kind() == ReadErrorKind::Limit && error.to_string().contains(setting), "{error}");
}

#[test]
fn a_block_may_expand_to_max_block_size_and_no_further() {
    for &codec in Codec::ALL {
        let file = file_of_words(codec, 3);
        let read = |max| drain(&mut ReadOptions::default().max_block_size(max).open(file.as_slice()).unwrap());
        assert_eq!(read(27).0, words(0..3));
        assert_limit(read(26).1, "max_block_size (26 bytes)");
    }
}

#[test]
fn noise_of_max_block_size_is_read_although_it_grows() {
    let mut noise = vec![0; 200_000];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    let (schema, datum) = (Schema::parse(r#""bytes""#).unwrap(), noise[..].encode());
    for &codec in Codec::ALL {
        let mut writer = options(codec).max_block_size(datum.len()).create(Vec::new(), &schema).unwrap();
        writer.write_encoded(&datum).unwrap();
        let file = writer.finish().unwrap();
        let mut reader = ReadOptions::default().max_block_size(datum.len()).open(file.as_slice()).unwrap();
        assert!(reader.read().unwrap() == Some(Serde(noise.as_slice())), "{codec}");
    }
}

#[test]
fn a_bomb_is_refused_at_the_default_limit() {
    let mut writer = options(Codec::Zstandard).create(Vec::new(), &strings()).unwrap();
    writer.write(&Serde("a".repeat(4 << 20))).unwrap();
    let frame = open(&writer.finish().unwrap()).next_block().unwrap().unwrap();
    let forty_gib = [header(r#""string""#, "zstandard"), block(10_000, &frame.data().repeat(10_000))].concat();
    assert_limit(read_some(&forty_gib).1, "max_block_size (67108864 bytes)");

    let claims_sixty_mib = [header(r#""string""#, "snappy"), block(1, b"\x80\x80\x80\x1e\0\0\0\0")].concat();
    assert!(read_some(&claims_sixty_mib).1.unwrap().to_string().contains("cannot hold"));
}

#[test]
fn memory_follows_the_bytes_that_arrive() {
    let claiming = |size: i64| [header(r#""string""#, "null"), 1.encode(), size.encode(), vec![0; 300_000]].concat();
    let file = claiming(64 << 20);
    let memory =
        allocation_counter::measure(|| assert_eq!(read_some(&file).1.unwrap().kind(), ReadErrorKind::Truncated));
    assert!(memory.bytes_max < 1 << 20, "{memory:?}");
    assert_limit(read_some(&claiming((64 << 20) + 1)).1, "max_block_size");
    assert_limit(read_some(&claiming(i64::MAX)).1, "max_block_size");
}

#[test]
fn a_long_file_takes_no_more_memory_than_a_few_blocks() {
    let (mut file, record) = (tempfile::tempfile().unwrap(), Serde("a".repeat(1000)));
    let memory = allocation_counter::measure(|| {
        let mut writer = FileWriter::new(&mut file, &strings()).unwrap();
        (0..10_000).for_each(|_| writer.write(&record).unwrap());
        writer.finish().unwrap().rewind().unwrap();
        assert_eq!(FileReader::new(&file).unwrap().records::<Value>().map(Result::unwrap).count(), 10_000);
    });
    assert!(memory.bytes_max < 512 << 10, "{memory:?}");
}

#[test]
fn the_header_may_have_max_header_size_and_no_more() {
    let file = header(r#""string""#, "null");
    let open_within = |file: &[u8], max| ReadOptions::default().max_header_size(max).open(file).err();
    assert!(open_within(&file, file.len()).is_none());
    assert_limit(open_within(&file, file.len() - 1), "max_header_size");

    let large = header(&format!(r#"{{"type": "string", "note": "{}"}}"#, "a".repeat(4 << 20)), "null");
    assert_limit(read_some(&large).1, "max_header_size (4194304 bytes)");
    assert!(open_within(&large, large.len()).is_none());

    let endless_entries = [b"Obj\x01".as_slice(), &i64::MAX.encode()].concat();
    let reader = ReadOptions::default().max_header_size(1000).open(endless_entries.chain(io::repeat(0)));
    assert_limit(reader.err(), "max_header_size");
}

#[test]
fn records_without_bytes_are_limited_and_written_within_the_limit() {
    let nulls = |count| [header(r#""null""#, "null"), block(count, b"")].concat();
    let count = |file: &[u8], limits| {
        let records = ReadOptions::default().limits(limits).open(file).unwrap().records::<Value>();
        records.map(|record| record.map(|_| 1)).sum::<Result<usize, _>>()
    };
    assert_eq!(count(&nulls(5), Limits::default().max_empty_items(5)).unwrap(), 5);
    assert_limit(count(&nulls(6), Limits::default().max_empty_items(5)).err(), "max_empty_items (5)");
    assert_limit(count(&nulls(i64::MAX), Limits::default()).err(), "max_empty_items");

    let mut writer = FileWriter::new(Vec::new(), &Schema::parse(r#""null""#).unwrap()).unwrap();
    (0..=1 << 20).for_each(|_| writer.write(&Value::Null).unwrap());
    assert_eq!(count(&writer.finish().unwrap(), Limits::default()).unwrap(), (1 << 20) + 1);
}

#[test]
fn the_writer_keeps_each_block_within_max_block_size() {
    let mut writer = options(Codec::Null).max_block_size(10).create(Vec::new(), &strings()).unwrap();
    writer.write(&Serde("a")).unwrap();
    let error = writer.write(&Serde("ten bytes!")).unwrap_err();
    assert_eq!(error.to_string(), "the record's 11 bytes are over max_block_size (10 bytes)");
    writer.write(&Serde("nine fits")).unwrap();
    let file = writer.finish().unwrap();
    assert_eq!(read_all(&file), ["a", "nine fits"]);
    assert!(drain(&mut ReadOptions::default().max_block_size(10).open(file.as_slice()).unwrap()).1.is_none());
}
