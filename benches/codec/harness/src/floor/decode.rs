use std::collections::HashMap;
use std::hash::Hash;

use serde_bytes::ByteBuf;

use super::HIGH_BITS;

/// A type that the floor can read.
pub trait Decode<'a>: Sized {
    fn decode(input: &mut &'a [u8]) -> Option<Self>;

    #[inline(always)]
    fn decode_items(input: &mut &'a [u8], count: usize, items: &mut Vec<Self>) -> Option<()> {
        items.reserve(count);
        (0..count).try_for_each(|_| Self::decode(input).map(|item| items.push(item)))
    }
}

#[inline(always)]
fn fixed<const N: usize>(input: &mut &[u8]) -> Option<[u8; N]> {
    input.split_off(..N)?.try_into().ok()
}

#[inline(always)]
fn varint(input: &mut &[u8]) -> Option<u64> {
    let (mut v, mut shift) = (0, 0);
    if let Some(word) = input.first_chunk() {
        v = u64::from_le_bytes(*word);
        let stops = !v & HIGH_BITS;
        v &= stops ^ stops.wrapping_sub(1);
        v = (v & 0x007f_007f_007f_007f) | (v & 0x7f00_7f00_7f00_7f00) >> 1;
        v = (v & 0x0000_3fff_0000_3fff) | (v & 0x3fff_0000_3fff_0000) >> 2;
        v = (v & 0x0fff_ffff) | (v & 0x0fff_ffff_0000_0000) >> 4;
        if stops != 0 {
            *input = &input[stops.trailing_zeros() as usize / 8 + 1..];
            return Some(v);
        }
        (*input, shift) = (&input[8..], 56);
    }
    while shift < 64 {
        let [byte] = fixed(input)?;
        v |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return (shift < 63 || byte < 2).then_some(v);
        }
        shift += 7;
    }
    None
}

/// Calls `block` with each block's count, which never exceeds the bytes left.
#[inline(always)]
fn blocks<'a>(input: &mut &'a [u8], mut block: impl FnMut(&mut &'a [u8], usize) -> Option<()>) -> Option<()> {
    loop {
        let count = i64::decode(input)?;
        if count == 0 {
            return Some(());
        } else if count < 0 {
            i64::decode(input)?;
        }
        let count = Some(count.unsigned_abs() as usize).filter(|&count| count <= input.len())?;
        block(input, count)?;
    }
}

impl Decode<'_> for i64 {
    #[inline(always)]
    fn decode(input: &mut &[u8]) -> Option<Self> {
        varint(input).map(|v| (v >> 1) as i64 ^ -((v & 1) as i64))
    }
}

impl Decode<'_> for i32 {
    #[inline(always)]
    fn decode(input: &mut &[u8]) -> Option<Self> {
        i64::decode(input)?.try_into().ok()
    }
}

/// A length or an index: nearly always one byte.
impl Decode<'_> for usize {
    #[inline(always)]
    fn decode(input: &mut &[u8]) -> Option<Self> {
        match *input {
            [byte, rest @ ..] if byte & 0x81 == 0 => {
                *input = rest;
                Some(usize::from(byte / 2))
            }
            _ => i64::decode(input)?.try_into().ok(),
        }
    }
}

impl Decode<'_> for bool {
    #[inline(always)]
    fn decode(input: &mut &[u8]) -> Option<Self> {
        fixed(input).and_then(|[byte]| (byte < 2).then_some(byte == 1))
    }
}

impl Decode<'_> for f32 {
    #[inline(always)]
    fn decode(input: &mut &[u8]) -> Option<Self> {
        fixed(input).map(f32::from_le_bytes)
    }
}

impl Decode<'_> for f64 {
    #[inline(always)]
    fn decode(input: &mut &[u8]) -> Option<Self> {
        fixed(input).map(f64::from_le_bytes)
    }

    #[inline(always)]
    fn decode_items(input: &mut &[u8], count: usize, items: &mut Vec<Self>) -> Option<()> {
        items.extend(input.split_off(..count * 8)?.as_chunks().0.iter().map(|bytes| f64::from_le_bytes(*bytes)));
        Some(())
    }
}

impl<'a> Decode<'a> for &'a [u8] {
    #[inline(always)]
    fn decode(input: &mut &'a [u8]) -> Option<Self> {
        let len = usize::decode(input)?;
        input.split_off(..len)
    }
}

impl Decode<'_> for ByteBuf {
    #[inline(always)]
    fn decode(input: &mut &[u8]) -> Option<Self> {
        <&[u8]>::decode(input).map(ByteBuf::from)
    }
}

impl<'a> Decode<'a> for &'a str {
    #[inline(always)]
    fn decode(input: &mut &'a [u8]) -> Option<Self> {
        let len = usize::decode(input)?;
        let window = input.first_chunk::<16>();
        let bytes = input.split_off(..len)?;
        let ascii = match window {
            Some(window) if len < 16 => {
                let high = u128::from(HIGH_BITS) << 64 | u128::from(HIGH_BITS);
                u128::from_le_bytes(*window) & high & ((1 << (len * 8)) - 1) == 0
            }
            _ => bytes.is_ascii(),
        };
        // SAFETY: every byte was just found to be ASCII, which is valid UTF-8.
        if ascii { Some(unsafe { str::from_utf8_unchecked(bytes) }) } else { str::from_utf8(bytes).ok() }
    }
}

impl Decode<'_> for String {
    #[inline(always)]
    fn decode(input: &mut &[u8]) -> Option<Self> {
        <&str>::decode(input).map(String::from)
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for Box<T> {
    #[inline(always)]
    fn decode(input: &mut &'a [u8]) -> Option<Self> {
        T::decode(input).map(Box::new)
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for Option<T> {
    #[inline(always)]
    fn decode(input: &mut &'a [u8]) -> Option<Self> {
        match usize::decode(input)? {
            0 => Some(None),
            1 => T::decode(input).map(Some),
            _ => None,
        }
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for Vec<T> {
    #[inline(always)]
    fn decode(input: &mut &'a [u8]) -> Option<Self> {
        let mut items = Vec::new();
        blocks(input, |input, count| T::decode_items(input, count, &mut items))?;
        Some(items)
    }
}

impl<'a, K: Decode<'a> + Hash + Eq, V: Decode<'a>> Decode<'a> for HashMap<K, V> {
    #[inline(always)]
    fn decode(input: &mut &'a [u8]) -> Option<Self> {
        let mut map = HashMap::new();
        blocks(input, |input, count| {
            map.reserve(count);
            for _ in 0..count {
                map.insert(K::decode(input)?, V::decode(input)?);
            }
            Some(())
        })?;
        Some(map)
    }
}
