//! Container files of orders, in memory.

use std::collections::HashMap;

use serde_bytes::ByteBuf;

use super::{Decode, Encode};
use crate::shapes::{Order, Shape};

/// The records in a file.
pub const RECORDS: usize = 10_000;
/// The uncompressed size at which every writer ends a block.
pub const BLOCK: usize = 64 << 10;
pub const DEFLATE_LEVEL: u8 = 6;
pub const ZSTANDARD_LEVEL: u8 = 3;
pub const CODECS: [&str; 4] = ["null", "deflate", "snappy", "zstandard"];

const MAGIC: &[u8] = b"Obj\x01";
const SYNC: &[u8] = b"0123456789abcdef";

/// Appends a whole file to `file`.
pub fn write(codec: &str, orders: &[Order], file: &mut Vec<u8>) {
    let mut zstd = zstd::bulk::Compressor::new(ZSTANDARD_LEVEL.into()).unwrap();
    let mut snappy = snap::raw::Encoder::new();
    let (mut block, mut scratch, mut count) = (Vec::new(), vec![0; 2 * BLOCK], 0_usize);
    file.extend_from_slice(MAGIC);
    let metadata = [("avro.schema", Order::SCHEMA), ("avro.codec", codec)];
    HashMap::from(metadata.map(|(key, value)| (key.to_owned(), ByteBuf::from(value)))).encode(file);
    file.extend_from_slice(SYNC);
    for (index, order) in orders.iter().enumerate() {
        order.encode(&mut block);
        count += 1;
        if block.len() < BLOCK && index + 1 < orders.len() {
            continue;
        }
        let packed: &[u8] = match codec {
            "null" => &block,
            "deflate" => {
                let config = zlib_rs::DeflateConfig::new(DEFLATE_LEVEL.into());
                zlib_rs::compress_slice(&mut scratch, &block, zlib_rs::DeflateConfig { window_bits: -15, ..config }).0
            }
            "snappy" => {
                let len = snappy.compress(&block, &mut scratch).unwrap();
                scratch[len..len + 4].copy_from_slice(&crc32fast::hash(&block).to_be_bytes());
                &scratch[..len + 4]
            }
            _ => {
                let len = zstd.compress_to_buffer(&block, &mut scratch[..]).unwrap();
                &scratch[..len]
            }
        };
        std::mem::take(&mut count).encode(file);
        packed.encode(file);
        file.extend_from_slice(SYNC);
        block.clear();
    }
}

/// Calls `record` once for each record, to take it from the front of its block.
pub fn read(codec: &str, file: &[u8], mut record: impl FnMut(&mut &[u8])) {
    let mut zstd = zstd::bulk::Decompressor::new().unwrap();
    let (mut file, mut scratch) = (file.strip_prefix(MAGIC).unwrap(), vec![0; 2 * BLOCK]);
    let metadata = HashMap::<&str, &str>::decode(&mut file).unwrap();
    assert_eq!(*metadata.get("avro.codec").unwrap_or(&"null"), codec);
    let sync = file.split_off(..SYNC.len()).unwrap();
    while !file.is_empty() {
        let (count, packed) = (usize::decode(&mut file).unwrap(), <&[u8]>::decode(&mut file).unwrap());
        file = file.strip_prefix(sync).unwrap();
        let mut block = match codec {
            "null" => packed,
            "deflate" => zlib_rs::decompress_slice(&mut scratch, packed, zlib_rs::InflateConfig { window_bits: -15 }).0,
            "snappy" => {
                let (body, checksum) = packed.split_last_chunk().unwrap();
                let len = snap::raw::Decoder::new().decompress(body, &mut scratch).unwrap();
                assert_eq!(crc32fast::hash(&scratch[..len]), u32::from_be_bytes(*checksum));
                &scratch[..len]
            }
            _ => {
                let len = zstd.decompress_to_buffer(packed, &mut scratch[..]).unwrap();
                &scratch[..len]
            }
        };
        (0..count).for_each(|_| record(&mut block));
    }
}

/// One codec's share of the benchmark: the records, and the file that every reader is given.
#[derive(Clone, Copy)]
pub struct Fixture {
    pub codec: &'static str,
    pub orders: &'static [Order],
    pub file: &'static [u8],
}

impl Fixture {
    pub fn new(codec: &'static str) -> Self {
        let (orders, mut file) = (Order::values(RECORDS), Vec::new());
        write(codec, orders, &mut file);
        Fixture { codec, orders, file: file.leak() }
    }

    /// Checks and registers a writer. The size of its file must be near the floor's, so that it compresses as hard.
    pub fn writer(self, suite: &mut crate::Suite, contender: &str, write: impl Fn(&mut Vec<u8>) + 'static) {
        let (mut file, mut orders) = (Vec::new(), Vec::new());
        write(&mut file);
        read(self.codec, &file, |block| orders.push(Order::decode(block).unwrap()));
        assert!(orders == self.orders, "{contender} wrote other records");
        assert!(file.len() < self.file.len() * 105 / 100, "{contender} compressed less");
        suite.add("write", contender, RECORDS, move || {
            file.clear();
            write(std::hint::black_box(&mut file));
        });
    }

    /// Registers a reader that returns how many records it saw.
    pub fn reader(self, suite: &mut crate::Suite, contender: &str, read: impl Fn() -> usize + 'static) {
        suite.add("read", contender, RECORDS, move || assert_eq!(read(), RECORDS));
    }
}

/// Counts records, dropping each before the next is read.
pub fn consume<T, E: std::fmt::Debug>(records: impl Iterator<Item = Result<T, E>>) -> usize {
    records.map(|record| _ = std::hint::black_box(&record.unwrap())).fold(0, |count, ()| count + 1)
}
