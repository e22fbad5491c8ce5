//! Container files.

use std::io::{self, Cursor, Read};

use avro_core::container::{FileReader, ReadOptions, WriteOptions};
use avro_core::{Schema, Value};

use crate::{accepted, limits};

const MOST_RECORDS: usize = 200;

/// The input is a file. Its records must be the same whether it is read whole, a byte at a time, or as a copy.
pub fn container(input: &[u8]) {
    let options = ReadOptions::default().limits(limits()).max_block_size(1 << 18);
    let Some(file) = accepted(options.open(input)) else {
        return assert!(options.open(Trickle(input)).is_err());
    };
    let schema = file.schema().clone();
    let records = records_of(file);
    assert_eq!(records_of(options.open(Trickle(input)).unwrap()), records);

    // A value cannot tell two branches of one type apart, and only a writer's schema may have those.
    if Schema::parse(&schema.to_string()).is_ok() {
        let mut copy = WriteOptions::default().block_size(100).create(Vec::new(), &schema).unwrap();
        records.iter().flatten().for_each(|record| copy.write(record).unwrap());
        let copied = records_of(FileReader::new(&copy.finish().unwrap()[..]).unwrap());
        assert!(copied.iter().flatten().eq(records.iter().flatten()));
    }

    // A record can imitate the sync marker, so a range may hold anything. It must still end.
    let mut half = options.open(Cursor::new(input)).unwrap();
    half.seek_range(input.len() as u64 / 2..).unwrap();
    records_of(half);
}

/// `None` stands for an error.
fn records_of(file: FileReader<impl Read>) -> Vec<Option<Value>> {
    file.records().take(MOST_RECORDS).map(accepted).collect()
}

struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(1).read(buffer)
    }
}
