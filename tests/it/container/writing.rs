use std::fs::{self, File, OpenOptions};
use std::io::{self, Cursor, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use avro_core::container::{Codec, FileWriter, ReadErrorKind, WriteError, WriteOptions};
use avro_core::serde::Serde;
use avro_core::{Schema, Value};

use super::{block, boundaries, file_of_words, header, open, options, read_all, strings, words};

#[test]
fn the_bytes_are_the_specifications() {
    let start = header(r#""string""#, "null");
    assert_eq!(file_of_words(Codec::Null, 0), start);
    assert_eq!(file_of_words(Codec::Null, 2), [start, block(2, b"\x10word 000\x10word 001")].concat());
}

#[test]
fn the_header_keeps_the_whole_schema_and_the_metadata() {
    let schema = Schema::parse(r#"{"type": "long", "logicalType": "timestamp-millis", "unit": "é"}"#).unwrap();
    let options = WriteOptions::default().metadata("owner", "ops").metadata("raw", [0, 255]);
    let [first, second] = [(); 2].map(|()| options.create(Vec::new(), &schema).unwrap().finish().unwrap());
    let header = open(&first).header().clone();
    assert_eq!(header.schema().to_string(), schema.to_string());
    assert_eq!([&header.metadata()["owner"][..], &header.metadata()["raw"]], [&b"ops"[..], &[0, 255]]);
    assert_ne!(header.sync_marker(), open(&second).header().sync_marker());
}

#[test]
fn bad_options_are_refused_before_anything_is_written() {
    for (options, message) in [
        (options(Codec::Null).metadata("avro.codec", "x"), "the metadata key `avro.codec` is reserved for Avro"),
        (options(Codec::Deflate).level(10), "the codec deflate has levels 0 to 9, not 10"),
        (options(Codec::Bzip2).level(0), "the codec bzip2 has levels 1 to 9, not 0"),
        (options(Codec::Snappy).level(1), "the codec snappy has no levels"),
    ] {
        let mut output = Vec::new();
        assert_eq!(options.create(&mut output, &strings()).unwrap_err().to_string(), message);
        assert!(output.is_empty());
    }
}

#[test]
fn the_level_changes_the_size() {
    for (codec, low, high) in [(Codec::Deflate, 0, 9), (Codec::Zstandard, -7, 19)] {
        let [low, high] = [low, high].map(|level| {
            let mut writer = options(codec).level(level).create(Vec::new(), &strings()).unwrap();
            words(0..1000).iter().for_each(|word| writer.write(&Serde(word)).unwrap());
            writer.finish().unwrap()
        });
        assert_eq!(read_all(&low), read_all(&high));
        assert!(high.len() < low.len(), "{codec}");
    }
}

#[test]
fn a_record_that_fails_or_panics_leaves_the_file_valid() {
    let mut file = Vec::new();
    let mut writer =
        FileWriter::new(&mut file, &Schema::parse(r#"{"type": "array", "items": "int"}"#).unwrap()).unwrap();
    writer.write(&Serde([1])).unwrap();
    assert!(matches!(writer.write(&Serde((2, "x"))), Err(WriteError::Encode(error)) if error.path() == "[1]"));
    assert!(matches!(writer.write_encoded(&[2, 2]), Err(WriteError::Encode(_))));
    assert!(matches!(writer.write_encoded(&[0, 0]), Err(WriteError::Encode(_))));
    writer.write_encoded(&[2, 6, 0]).unwrap();
    let panicked = catch_unwind(AssertUnwindSafe(move || {
        writer.write_with::<WriteError>(|bytes| {
            bytes.long(100);
            panic!("in the middle of a record")
        })
    }));
    assert!(panicked.is_err());
    let records: Vec<Serde<[i32; 1]>> = open(&file).records().collect::<Result<_, _>>().unwrap();
    assert_eq!(records, [Serde([1]), Serde([3])]);
}

#[test]
fn flushing_and_dropping_write_the_last_block() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("words.avro");
    let output = io::BufWriter::new(File::create(&path).unwrap());
    let mut writer = options(Codec::Deflate).create(output, &strings()).unwrap();
    writer.write(&Serde("a")).unwrap();
    writer.flush().unwrap();
    assert_eq!(read_all(&fs::read(&path).unwrap()), ["a"]);
    writer.write(&Serde("b")).unwrap();
    drop(writer);
    assert_eq!(read_all(&fs::read(&path).unwrap()), ["a", "b"]);
}

/// Fails once, after `room` bytes or else on a flush, and would then work again.
struct Flaky<'a> {
    written: &'a mut Vec<u8>,
    room: Option<usize>,
}

impl Write for Flaky<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.room.take_if(|room| *room == self.written.len()).is_some() {
            return Err(io::ErrorKind::StorageFull.into());
        }
        self.written.write(&bytes[..1])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.room.take().map_or(Ok(()), |_| Err(io::ErrorKind::StorageFull.into()))
    }
}

#[test]
fn a_failure_of_the_output_at_any_byte_is_reported_and_ends_the_file() {
    let whole = file_of_words(Codec::Null, 7);
    for room in 0..=whole.len() {
        let mut written = Vec::new();
        let output = Flaky { written: &mut written, room: Some(room) };
        let first_error = options(Codec::Null).block_size(27).create(output, &strings()).and_then(|mut writer| {
            let outcomes: Vec<_> = words(0..7).iter().map(|word| writer.write(&Serde(word))).collect();
            assert!(outcomes.is_sorted_by_key(Result::is_err), "room for {room}");
            let last_error = writer.finish().err().unwrap();
            match outcomes.into_iter().find_map(Result::err) {
                Some(WriteError::Io(error)) => Err::<(), _>(error),
                _ => Err(last_error),
            }
        });
        assert_eq!(first_error.unwrap_err().kind(), io::ErrorKind::StorageFull);
        assert_eq!(written, whole[..room]);
    }
}

#[test]
fn appending_keeps_the_files_own_settings() {
    let folder = tempfile::tempdir().unwrap();
    for (&codec, count) in Codec::ALL.iter().zip(0..) {
        let path = folder.path().join(codec.name());
        fs::write(&path, file_of_words(codec, count)).unwrap();
        let file = OpenOptions::new().read(true).write(true).open(&path).unwrap();
        let mut writer = WriteOptions::default().append(file).unwrap();
        words(count..8).iter().for_each(|word| writer.write(&Serde(word)).unwrap());
        writer.finish().unwrap();
        assert_eq!(read_all(&fs::read(&path).unwrap()), words(0..8), "{codec}");
    }
}

#[test]
fn appending_to_a_cut_file_is_refused_with_the_offset_to_cut_at() {
    let whole = file_of_words(Codec::Null, 6);
    let last_block = boundaries(&whole)[1];
    for len in last_block + 1..whole.len() {
        let mut file = Cursor::new(whole[..len].to_vec());
        let error = WriteOptions::default().append(&mut file).unwrap_err();
        assert_eq!((error.kind(), error.offset()), (ReadErrorKind::Truncated, last_block as u64));
        assert_eq!(file.into_inner(), whole[..len]);
    }
}

#[test]
fn blocks_move_only_between_files_of_one_schema_and_codec() {
    let block = open(&file_of_words(Codec::Deflate, 3)).next_block().unwrap().unwrap();
    let mut writer = WriteOptions::default().codec(Codec::Deflate).create(Vec::new(), &strings()).unwrap();
    writer.write_block(&block).unwrap();
    assert_eq!(read_all(&writer.finish().unwrap()), words(0..3));

    assert!(FileWriter::new(Vec::new(), &strings()).unwrap().write_block(&block).is_err());
    let mut longs = options(Codec::Deflate).create(Vec::new(), &Schema::parse(r#""long""#).unwrap()).unwrap();
    assert!(longs.write_block(&block).is_err());
    let mut records = open(&longs.finish().unwrap()).block_reader();
    assert_eq!(records.load(block).unwrap_err().kind(), ReadErrorKind::Mismatch);
    assert!(records.read::<Value>().is_err());
}

#[test]
fn a_dropped_writer_says_so_if_its_last_block_is_lost() {
    // The test runs itself as a child, since only then can it read standard error.
    const IS_CHILD: &str = "AVRO_TEST_DROPS_A_WRITER";
    if std::env::var_os(IS_CHILD).is_some() {
        let mut disk = file_of_words(Codec::Null, 0);
        let mut writer = options(Codec::Null).create(disk.as_mut_slice(), &strings()).unwrap();
        return writer.write(&Serde("lost")).unwrap();
    }
    let child = std::process::Command::new(std::env::current_exe().unwrap())
        .arg("a_dropped_writer_says_so_if_its_last_block_is_lost")
        .env(IS_CHILD, "1")
        .output()
        .unwrap();
    assert!(child.status.success(), "{child:?}");
    assert!(String::from_utf8_lossy(&child.stderr).contains("its last records are lost"), "{child:?}");
}
