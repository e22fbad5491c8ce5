use std::io::{self, Read};
use std::path::Path;

use avro_core::binary::Reader;
use avro_core::container::{Codec, FileReader, FileWriter, ReadErrorKind, ReadOptions};
use avro_core::json::{self, Style};
use avro_core::random::Generator;
use avro_core::serde::Serde;
use avro_core::{Encode, HasSchema, Resolver, Value};
use avro_tests::random::RandomSchema;
use avro_tests::{cases, v1, v2};

use super::{SYNC, block, drain, file_of_words, header, open, options, read_all, strings, words};

#[test]
fn every_container_case_passes() {
    for case in cases::with_op("container") {
        let file = hex::decode(case["hex"].as_str().unwrap()).unwrap();
        let mut reader = open(&file);
        let (schema, mut records) = (reader.schema().clone(), Vec::<serde_json::Value>::new());
        while let Some(value) = reader.read::<Value>().unwrap() {
            records.push(json::Codec::new(&schema, Style::Avro).encode(&value).unwrap().parse().unwrap());
        }
        assert_eq!(&records, case["expect"].as_array().unwrap(), "{}", case["id"]);
    }
}

/// The files hold `file_of_words(codec, 7)`, as version 0.1.0 wrote it. They are never rewritten.
#[test]
fn files_of_the_first_release_keep_opening() {
    assert_eq!(Codec::ALL.len(), 6);
    for &codec in Codec::ALL {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("data/files/{codec}.avro"));
        let file = std::fs::read(path).unwrap();
        assert_eq!((open(&file).header().codec(), read_all(&file)), (codec, words(0..7)));
    }
}

#[test]
fn random_records_survive_every_codec_and_a_reader_schema() {
    for (seed, &codec) in (0..120).zip(Codec::ALL.iter().cycle()) {
        let random = RandomSchema::new(seed);
        let (old, new, mut generator) = (random.schema(), random.evolve(seed).schema(), Generator::awkward(seed));
        let data: Vec<_> = (0..seed % 11).map(|_| generator.bytes(&old).unwrap()).collect();
        let mut writer = options(codec).block_size(seed as usize * 8).create(Vec::new(), &old).unwrap();
        data.iter().for_each(|datum| writer.write(&Value::decode(&old, datum).unwrap()).unwrap());
        let file = writer.finish().unwrap();

        let read = open(&file).records::<Value>().map(|value| value.unwrap().encode(&old).unwrap());
        assert_eq!(read.collect::<Vec<_>>(), data, "seed {seed}");

        let resolver = Resolver::new(&old, &new).unwrap();
        let expected = data.iter().map(|datum| resolver.decode::<Value>(datum).unwrap().encode(&new).unwrap());
        let mut reader = ReadOptions::default().reader_schema(&new).open(file.as_slice()).unwrap();
        for (index, expected) in expected.enumerate() {
            let value = if index % 2 == 0 { reader.read() } else { reader.read_with(|bytes| Value::read(&new, bytes)) };
            assert_eq!(value.unwrap().unwrap().encode(&new).unwrap(), expected, "seed {seed}");
        }
        assert!(reader.read::<Value>().unwrap().is_none());
    }
}

#[test]
fn a_generated_type_is_resolved_to_its_own_schema() {
    let old = v1::Item { name: "bolt".into(), qty: 3 };
    let new = v2::Item { name: "bolt".into(), qty: 3, note: String::new() };
    let mut writer = FileWriter::new(Vec::new(), v1::Item::schema()).unwrap();
    assert!(writer.write(&new).unwrap_err().to_string().contains("different schema"));
    (0..4).for_each(|_| writer.write(&old).unwrap());
    writer.write(&v1::ItemView { name: "bolt", qty: 3 }).unwrap();
    let file = writer.finish().unwrap();

    let mut reader = open(&file);
    assert_eq!(reader.read().unwrap(), Some(old));
    assert_eq!(reader.read().unwrap(), Some(new.clone()));
    assert_eq!(reader.read().unwrap(), Some(v1::ItemView { name: "bolt", qty: 3 }));
    assert_eq!(reader.read().unwrap(), Some(v2::ItemView { name: "bolt", qty: 3, note: "" }));
    assert_eq!(reader.records::<v2::Item>().map(Result::unwrap).collect::<Vec<_>>(), [new]);

    let file = file_of_words(Codec::Null, 1);
    assert_eq!(open(&file).read::<v1::Item>().unwrap_err().kind(), ReadErrorKind::Mismatch);
    let refused = ReadOptions::default().reader_schema(v1::Item::schema()).open(file.as_slice());
    assert_eq!(refused.unwrap_err().kind(), ReadErrorKind::Mismatch);
}

#[test]
fn what_other_writers_do_is_accepted() {
    let entry = ["avro.schema".encode(), r#""string""#.encode()].concat();
    let sized_metadata = [&b"Obj\x01\x01"[..], &entry[..].encode(), &[0], &SYNC].concat();
    let empty_blocks = [sized_metadata, block(0, b""), block(1, b"\x02a"), block(0, b"")].concat();
    assert_eq!(read_all(&empty_blocks), ["a"]);

    for &codec in Codec::ALL {
        let stored = open(&file_of_words(codec, 1)).next_block().unwrap().unwrap().data().to_vec();
        let (count, data) = match codec {
            // Python cuts a zlib stream down to deflate, and leaves three bytes of its checksum.
            Codec::Deflate => (1, [&stored[..], b"sum"].concat()),
            Codec::Zstandard | Codec::Bzip2 | Codec::Xz => (2, stored.repeat(2)),
            _ => (1, stored),
        };
        let file = [header(r#""string""#, codec.name()), block(0, b""), block(count, &data), block(0, b"")].concat();
        assert_eq!(read_all(&file), vec!["word 000"; count as usize], "{codec}");
    }

    let faulty_default =
        r#"{"type": "record", "name": "a-b", "fields": [{"name": "x", "type": "int", "default": ""}]}"#;
    let file = [header(faulty_default, "null"), block(1, &[2])].concat();
    assert_eq!(open(&file).read::<Value>().unwrap().unwrap()["x"], Value::Int(1));
}

#[test]
fn short_and_interrupted_reads_change_nothing() {
    struct Trickle<'a>(&'a [u8], bool);
    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.1 = !self.1;
            if self.1 { Err(io::ErrorKind::Interrupted.into()) } else { self.0.read(&mut buffer[..1]) }
        }
    }
    let file = file_of_words(Codec::Deflate, 7);
    let (records, error) = drain(&mut FileReader::new(Trickle(&file, false)).unwrap());
    assert_eq!((records, error.is_none()), (words(0..7), true));
}

#[test]
fn blocks_are_compressed_and_read_on_other_threads() {
    let mut writer = options(Codec::Zstandard).block_size(100).create(Vec::new(), &strings()).unwrap();
    writer.write(&Serde("word 000")).unwrap();
    let workers = [1..50, 50..100].map(|range| {
        let mut blocks = writer.block_writer();
        std::thread::spawn(move || {
            words(range).iter().for_each(|word| blocks.write_encoded(&word.encode()).unwrap());
            blocks.take_blocks().unwrap()
        })
    });
    for block in workers.into_iter().flat_map(|worker| worker.join().unwrap()) {
        writer.write_block(&block).unwrap();
    }
    let file = writer.finish().unwrap();

    let (mut reader, mut workers) = (open(&file), Vec::new());
    while let Some(block) = reader.next_block().unwrap() {
        let mut records = reader.block_reader();
        workers.push(std::thread::spawn(move || {
            records.load(block).unwrap();
            std::iter::from_fn(|| records.read_with(Reader::string).unwrap()).collect::<Vec<_>>()
        }));
    }
    assert_eq!(workers.len(), 11);
    assert_eq!(workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect::<Vec<_>>(), words(0..100));
}
