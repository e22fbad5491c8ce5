//! Container files.

mod damage;
mod limits;
mod reading;
mod splitting;
mod writing;

use std::io::{Cursor, Read};
use std::ops::Range;

use avro_core::container::{Codec, FileReader, ReadError, WriteOptions};
use avro_core::serde::Serde;
use avro_core::{Encode, Schema};

const SYNC: [u8; 16] = *b"0123456789abcdef";

fn strings() -> Schema {
    Schema::parse(r#""string""#).unwrap()
}

fn options(codec: Codec) -> WriteOptions {
    let options = WriteOptions::default().codec(codec).sync_marker(SYNC);
    // At their default levels, these spend milliseconds on setting up each block.
    if matches!(codec, Codec::Xz | Codec::Bzip2) { options.level(1) } else { options }
}

fn words(range: Range<usize>) -> Vec<String> {
    range.map(|index| format!("word {index:03}")).collect()
}

/// A file of `words(0..count)`, three to a block.
fn file_of_words(codec: Codec, count: usize) -> Vec<u8> {
    let mut writer = options(codec).block_size(27).create(Vec::new(), &strings()).unwrap();
    words(0..count).iter().for_each(|word| writer.write(&Serde(word)).unwrap());
    writer.finish().unwrap()
}

fn open(file: &[u8]) -> FileReader<Cursor<&[u8]>> {
    FileReader::new(Cursor::new(file)).unwrap()
}

/// The strings that are left, and the error that ends them, if any.
fn drain(reader: &mut FileReader<impl Read>) -> (Vec<String>, Option<ReadError>) {
    let mut records = Vec::new();
    loop {
        match reader.read() {
            Ok(Some(Serde(record))) => records.push(record),
            end => return (records, end.err()),
        }
    }
}

fn read_some(file: &[u8]) -> (Vec<String>, Option<ReadError>) {
    FileReader::new(file).map_or_else(|error| (Vec::new(), Some(error)), |mut reader| drain(&mut reader))
}

#[track_caller]
fn read_all(file: &[u8]) -> Vec<String> {
    open(file).records().map(|record| record.map(|Serde(text)| text)).collect::<Result<_, _>>().unwrap()
}

/// Where each block starts, and then where the file ends.
fn boundaries(file: &[u8]) -> Vec<usize> {
    (SYNC.len()..=file.len()).filter(|&end| file[..end].ends_with(&SYNC)).collect()
}

/// A header, built without the writer.
fn header(schema: &str, codec: &str) -> Vec<u8> {
    let metadata = std::collections::BTreeMap::from([("avro.schema", schema), ("avro.codec", codec)]);
    [b"Obj\x01".as_slice(), &metadata.encode(), &SYNC].concat()
}

/// A block, built without the writer.
fn block(count: i64, data: &[u8]) -> Vec<u8> {
    [count.encode(), data.encode(), SYNC.into()].concat()
}
