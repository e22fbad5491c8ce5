use std::io::{self, Read};

use avro_core::container::{Codec, FileReader, ReadErrorKind};
use avro_core::{DecodeError, Value};

use super::{block, boundaries, drain, file_of_words, header, open, read_some, words};

#[test]
fn a_file_cut_at_any_byte_yields_its_whole_blocks_and_then_an_error() {
    for &codec in Codec::ALL {
        let file = file_of_words(codec, 9);
        let boundaries = boundaries(&file);
        for len in 0..file.len() {
            let passed = boundaries.partition_point(|&boundary| boundary <= len);
            let (records, error) = read_some(&file[..len]);
            assert_eq!(records, words(0..passed.saturating_sub(1) * 3), "{codec} cut at {len}");
            // The format has no trailer, so a cut between blocks leaves a valid file.
            let start = passed.checked_sub(1).map_or(0, |block| boundaries[block]);
            let expected = (passed == 0 || start != len).then_some((ReadErrorKind::Truncated, start as u64));
            assert_eq!(error.map(|error| (error.kind(), error.offset())), expected, "{codec} cut at {len}");
        }
    }
}

#[test]
fn a_change_to_any_byte_of_a_block_loses_nothing_quietly() {
    for &codec in Codec::ALL {
        let file = file_of_words(codec, 9);
        let has_checksum = !matches!(codec, Codec::Null | Codec::Deflate);
        for (index, span) in boundaries(&file).windows(2).enumerate() {
            for (at, flip) in (span[0]..span[1]).flat_map(|at| [(at, 0x01), (at, 0x02), (at, 0x80)]) {
                let mut damaged = file.clone();
                damaged[at] ^= flip;
                let (records, error) = read_some(&damaged);
                assert_eq!(records[..index * 3], words(0..index * 3), "{codec} at {at}");
                assert!(!has_checksum || words(0..9).starts_with(&records), "{codec} at {at}");
                match error {
                    Some(error) => assert_eq!(error.offset(), span[0] as u64, "{codec} at {at}: {error}"),
                    None => assert_eq!(records.len(), 9, "{codec} at {at}"),
                }
            }
        }
    }
}

#[test]
fn a_change_to_any_byte_of_the_header_is_noticed() {
    let file = file_of_words(Codec::Deflate, 3);
    for at in 0..boundaries(&file)[0] {
        let mut damaged = file.clone();
        damaged[at] ^= 0x01;
        assert!(read_some(&damaged).1.is_some(), "at {at}");
    }
}

#[test]
fn a_compressed_stream_that_stops_early_is_damage() {
    for &codec in &Codec::ALL[1..] {
        let stored = open(&file_of_words(codec, 3)).next_block().unwrap().unwrap().data().to_vec();
        for len in 0..stored.len() {
            let (records, error) = read_some(&[header(r#""string""#, codec.name()), block(3, &stored[..len])].concat());
            assert_eq!((records.len(), error.map(|error| error.kind())), (0, Some(ReadErrorKind::Invalid)), "{codec}");
        }
    }
}

#[test]
fn errors_say_where_and_why() {
    let start = header(r#""string""#, "null");
    let with = |rest: &[u8]| [&start, rest].concat();
    for (file, message) in [
        (b"PAR1".to_vec(), r"the header at byte 0: not an Avro container file, which starts `Obj\x01`"),
        (header(r#""string""#, "snapy"), "the header at byte 0: unknown codec `snapy`; did you mean `snappy`?"),
        (with(&[2, 20, 0]), "the block at byte 59: the file ends early, at byte 62"),
        (with(&block(-1, b"")), "the block at byte 59: -1 is not a valid count of records"),
        (with(&block(1, b"\x02a\x02b")), "the block at byte 59: 2 bytes are left after its 1 records"),
        (
            with(&block(2, b"\x02a\x02\xff")),
            "record 1 of the block at byte 59: a string is not valid UTF-8 (at byte 1)",
        ),
    ] {
        assert_eq!(read_some(&file).1.unwrap().to_string(), message);
    }
    assert!(read_some(&with(&block(1, b"\x7e"))).1.unwrap().cause_as::<DecodeError>().is_some());
}

#[test]
fn an_error_never_turns_into_the_end() {
    let mut file = file_of_words(Codec::Null, 4);
    file.pop();
    let mut reader = open(&file);
    let message = drain(&mut reader).1.unwrap().to_string();
    assert_eq!(reader.read::<Value>().unwrap_err().to_string(), message);
    assert_eq!(reader.next_block().unwrap_err().to_string(), message);

    let outcomes: Vec<_> = open(&file).records::<Value>().map(|record| record.is_ok()).collect();
    assert_eq!(outcomes, [true, true, true, false]);
}

#[test]
fn a_failure_of_the_input_at_any_byte_is_reported() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::ConnectionReset.into())
        }
    }
    let file = file_of_words(Codec::Null, 6);
    for len in 0..=file.len() {
        let error = FileReader::new(file[..len].chain(Broken)).map_or_else(Some, |mut reader| drain(&mut reader).1);
        let error = error.unwrap();
        assert_eq!(error.kind(), ReadErrorKind::Io);
        assert_eq!(error.cause_as::<io::Error>().unwrap().kind(), io::ErrorKind::ConnectionReset);
    }
}
