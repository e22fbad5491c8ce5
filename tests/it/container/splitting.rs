use avro_core::container::Codec;
use avro_core::serde::Serde;

use super::{SYNC, boundaries, drain, file_of_words, open, options, strings, words};

#[test]
fn every_range_yields_the_blocks_that_start_in_it() {
    let file = file_of_words(Codec::Null, 9);
    let (mut reader, starts) = (open(&file), &boundaries(&file)[..3]);
    let words_before = |offset: usize| starts.partition_point(|&start| start < offset) * 3;
    for start in 0..file.len() + 20 {
        for end in start..file.len() + 20 {
            reader.seek_range(start as u64..end as u64).unwrap();
            let (records, error) = drain(&mut reader);
            assert_eq!(records, words(words_before(start)..words_before(end)), "{start}..{end}");
            assert!(error.is_none(), "{start}..{end}: {error:?}");
        }
    }
}

#[test]
fn a_marker_in_the_metadata_starts_no_block() {
    let mut writer = options(Codec::Null).metadata("sync", SYNC).create(Vec::new(), &strings()).unwrap();
    writer.write(&Serde("a")).unwrap();
    let file = writer.finish().unwrap();
    let mut reader = open(&file);
    reader.seek_range(1..).unwrap();
    assert_eq!(drain(&mut reader).0, ["a"]);
}

#[test]
fn a_range_goes_on_after_damage() {
    let mut file = file_of_words(Codec::Snappy, 9);
    let second = boundaries(&file)[1];
    file[second + 8] ^= 1;
    let mut reader = open(&file);
    let (before, error) = drain(&mut reader);
    reader.seek_range(error.unwrap().offset() + 1..).unwrap();
    assert_eq!((before, drain(&mut reader).0), (words(0..3), words(6..9)));
}

#[test]
fn a_block_is_found_again_by_its_offset() {
    let file = file_of_words(Codec::Deflate, 8);
    let mut reader = open(&file);
    let blocks: Vec<_> = std::iter::from_fn(|| reader.next_block().unwrap()).collect();
    assert_eq!(blocks.iter().map(|block| block.count()).collect::<Vec<_>>(), [3, 3, 2]);
    reader.seek_range(blocks[1].offset()..=blocks[1].offset()).unwrap();
    assert_eq!(drain(&mut reader).0, words(3..6));
}
