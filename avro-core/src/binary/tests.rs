use std::collections::BTreeMap;

use bytes::Bytes;

use super::{Reader, SHARED_FROM, Writer};
use crate::{Decode, DecodeError, DecodeErrorKind, Encode, Limits};

fn plain_varint(value: i64) -> Vec<u8> {
    let (mut bytes, mut rest) = (Vec::new(), ((value << 1) ^ (value >> 63)) as u64);
    while rest >= 0x80 {
        bytes.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    bytes.push(rest as u8);
    bytes
}

#[test]
fn longs_match_the_specifications_table() {
    let table: [(i64, &[u8]); 7] =
        [(0, &[0]), (-1, &[1]), (1, &[2]), (-2, &[3]), (2, &[4]), (-64, &[0x7f]), (64, &[0x80, 1])];
    for (value, bytes) in table {
        assert_eq!(value.encode(), bytes);
        assert_eq!(i64::decode(bytes), Ok(value));
    }
}

#[test]
fn longs_of_every_width_match_a_plain_loop_wherever_the_input_ends() {
    let mut rng = fastrand::Rng::with_seed(1);
    let edges = (0..64).flat_map(|bit| [1_i64 << bit, (1_i64 << bit).wrapping_sub(1)]).flat_map(|edge| [edge, !edge]);
    for value in edges.chain((0..5000).map(|_| rng.i64(..) >> rng.u32(..64))) {
        let mut bytes = value.encode();
        assert_eq!(bytes, plain_varint(value));
        assert_eq!(i64::decode(&bytes[..bytes.len() - 1]).unwrap_err().kind(), DecodeErrorKind::Truncated);
        for padding in 0..10 {
            let mut reader = Reader::new(&bytes);
            assert_eq!((reader.long(), reader.rest().len()), (Ok(value), padding));
            bytes.push(0xff);
        }
    }
}

#[test]
fn numbers_out_of_range_are_invalid() {
    let kind = |error: DecodeError| error.kind();
    assert_eq!(i64::decode(&[0xff; 11]).map_err(kind), Err(DecodeErrorKind::Invalid));
    assert_eq!(i64::decode(&[[0x80; 9].as_slice(), &[2]].concat()).map_err(kind), Err(DecodeErrorKind::Invalid));
    assert_eq!(i32::decode(&(1_i64 << 31).encode()).map_err(kind), Err(DecodeErrorKind::Invalid));
    assert_eq!(bool::decode(&[2]).map_err(kind), Err(DecodeErrorKind::Invalid));
    assert_eq!(String::decode(&[1]).map_err(kind), Err(DecodeErrorKind::Invalid));
    assert_eq!(Option::<()>::decode(&[4]).map_err(kind), Err(DecodeErrorKind::Invalid));
}

#[test]
fn the_ascii_shortcut_agrees_with_the_standard_library() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..20_000 {
        let mut text: Vec<u8> = (0..rng.usize(..80)).map(|_| rng.u8(..0x80)).collect();
        let odd: &[u8] = rng.choice([b"".as_slice(), b"\x80", b"\xff", "é".as_bytes(), b"\xe2\x82"]).unwrap();
        let place = rng.usize(..=text.len());
        text.splice(place..place, odd.iter().copied());
        let mut input = text.as_slice().encode();
        input.extend((0..rng.usize(..20)).map(|_| rng.u8(..)));
        assert_eq!(Reader::new(&input).str().ok(), str::from_utf8(&text).ok());
    }
}

#[test]
fn errors_name_the_path_and_the_offset() {
    let bytes = b"\x02\x04k\n\x04\x00\x02\xff\x00\x00";
    let error = Reader::new(bytes).field::<BTreeMap<String, Vec<String>>>("tags").unwrap_err();
    assert_eq!(error.to_string(), r#"tags["k\n"][1]: a string is not valid UTF-8 (at byte 7)"#);
}

#[test]
fn any_block_may_carry_its_size() {
    assert_eq!(Vec::<i32>::decode(b"\x02\x0e\x03\x06\x10\xc8\x01\x00"), Ok(vec![7, 8, 100]));
    assert_eq!(Vec::<f32>::decode(b"\x01\x08\0\0\x80\x3f\x02\0\0\0\x40\x00"), Ok(vec![1.0, 2.0]));
}

#[test]
fn each_limit_allows_its_value_and_no_more() {
    fn nest(reader: &mut Reader<'_>) -> Result<(), DecodeError> {
        reader.record(|reader| if reader.boolean()? { nest(reader) } else { Ok(()) })
    }
    let nested = |depth: usize| nest(&mut Reader::new(&[vec![1; depth - 1], vec![0]].concat()));
    assert_eq!(nested(256), Ok(()));
    assert!(nested(257).unwrap_err().to_string().contains("max_depth (256)"));

    let limits = Limits::default().max_empty_items(10).max_memory(80);
    let nulls = |count| Reader::new(&vec![(); count].encode()).with_limits(limits).read::<Vec<()>>();
    assert!(nulls(10 + 2).is_ok());
    assert!(nulls(10 + 3).unwrap_err().to_string().contains("max_empty_items (10)"));

    let longs = |count| Reader::new(&vec![0_i64; count].encode()).with_limits(limits).read::<Vec<i64>>();
    assert!(longs(10).is_ok());
    assert!(longs(11).unwrap_err().to_string().contains("max_memory (80 bytes)"));
}

#[test]
fn large_values_travel_by_reference_and_small_ones_are_copied() {
    let (large, small) = (Bytes::from(vec![7; SHARED_FROM]), Bytes::from(vec![8; SHARED_FROM - 1]));
    let values = vec![large.clone(), small, large.clone()];
    let mut writer = Writer::new();
    writer.write(&values);
    let payload = writer.clone().into_payload();
    assert_eq!(payload.chunks().iter().filter(|chunk| chunk.as_ptr() == large.as_ptr()).count(), 2);
    assert_eq!(payload.len(), writer.len());

    let joined = payload.into_bytes();
    assert_eq!(joined, writer.as_slice());
    let read: Vec<Bytes> = Reader::shared(&joined).read().unwrap();
    assert_eq!(read, values);
    let is_shared: Vec<bool> = read.iter().map(|value| joined.as_ptr_range().contains(&value.as_ptr())).collect();
    assert_eq!(is_shared, [true, false, true]);
}
