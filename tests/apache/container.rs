//! Container files.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use avro_core::container::{Codec, FileReader, WriteOptions};
use avro_core::serde::Serde;
use avro_core::{FromAvroOwned, Value};
use serde::Deserialize;

use crate::data;

#[derive(Deserialize, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Weather {
    station: String,
    time: i64,
    temp: i32,
}

fn open(path: &Path) -> FileReader<File> {
    FileReader::new(File::open(path).unwrap()).unwrap()
}

fn records<T: FromAvroOwned>(reader: FileReader<impl std::io::Read>) -> Vec<T> {
    reader.records().collect::<Result<_, _>>().unwrap()
}

fn container_files(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() {
        return path.read_dir().unwrap().flat_map(|entry| container_files(entry.unwrap().path())).collect();
    }
    path.extension().is_some_and(|extension| extension == "avro").then_some(path).into_iter().collect()
}

#[test]
fn the_weather_is_the_same_in_every_codec() {
    let lines = fs::read_to_string(data("data/weather.json")).unwrap();
    let mut expected: Vec<_> = lines.lines().map(|line| Serde(serde_json::from_str(line).unwrap())).collect();
    for (suffix, codec) in
        [("", Codec::Null), ("-deflate", Codec::Deflate), ("-snappy", Codec::Snappy), ("-zstd", Codec::Zstandard)]
    {
        let reader = open(&data(&format!("data/weather{suffix}.avro")));
        assert_eq!(reader.header().codec(), codec);
        assert_eq!(records::<Serde<Weather>>(reader), expected);
    }
    let mut sorted = records::<Serde<Weather>>(open(&data("data/weather-sorted.avro")));
    sorted.sort();
    expected.sort();
    assert_eq!(sorted, expected);
}

#[test]
fn every_file_is_read_whole_and_in_ranges_and_survives_every_codec() {
    let paths = [container_files(data("data")), container_files(data("rpc"))].concat();
    assert!(paths.len() >= 14, "{paths:?}");
    for path in paths {
        let (schema, whole) = (open(&path).schema().clone(), records::<Value>(open(&path)));
        assert!(!whole.is_empty(), "{path:?}");

        let len = path.metadata().unwrap().len();
        let starts = (0..len).step_by(len as usize / 50 + 1).chain([len]).collect::<Vec<_>>();
        let in_ranges = starts.windows(2).flat_map(|range| {
            let mut reader = open(&path);
            reader.seek_range(range[0]..range[1]).unwrap();
            records::<Value>(reader)
        });
        assert_eq!(in_ranges.collect::<Vec<_>>(), whole, "{path:?}");

        for &codec in Codec::ALL {
            let mut writer = WriteOptions::default().codec(codec).create(Vec::new(), &schema).unwrap();
            whole.iter().for_each(|record| writer.write(record).unwrap());
            let copy = writer.finish().unwrap();
            assert_eq!(records::<Value>(FileReader::new(copy.as_slice()).unwrap()), whole, "{path:?} as {codec}");
        }
    }
}
