use std::collections::HashMap;

use serde_bytes::ByteBuf;

use super::HIGH_BITS;

/// A type that the floor can write.
pub trait Encode {
    fn encode(&self, out: &mut Vec<u8>);

    #[inline(always)]
    fn encode_items(items: &[Self], out: &mut Vec<u8>)
    where
        Self: Sized,
    {
        items.iter().for_each(|item| item.encode(out));
    }
}

impl Encode for i64 {
    #[inline(always)]
    fn encode(&self, out: &mut Vec<u8>) {
        let mut v = ((self << 1) ^ (self >> 63)) as u64;
        if v < 1 << 56 {
            let extra = (((v | 1).ilog2() * 37) >> 8) as usize; // ilog2 / 7
            v = (v & 0x0fff_ffff) | (v & 0x00ff_ffff_f000_0000) << 4;
            v = (v & 0x0000_3fff_0000_3fff) | (v & 0x0fff_c000_0fff_c000) << 2;
            v = (v & 0x007f_007f_007f_007f) | (v & 0x3f80_3f80_3f80_3f80) << 1;
            let end = out.len() + extra + 1;
            out.extend_from_slice(&(v | HIGH_BITS & ((1 << (extra * 8)) - 1)).to_le_bytes());
            return out.truncate(end);
        }
        while v >= 0x80 {
            out.push(v as u8 | 0x80);
            v >>= 7;
        }
        out.push(v as u8);
    }
}

impl Encode for i32 {
    #[inline(always)]
    fn encode(&self, out: &mut Vec<u8>) {
        i64::from(*self).encode(out);
    }
}

/// A length or an index: nearly always one byte.
impl Encode for usize {
    #[inline(always)]
    fn encode(&self, out: &mut Vec<u8>) {
        if *self < 64 { out.push(*self as u8 * 2) } else { (*self as i64).encode(out) }
    }
}

impl Encode for bool {
    #[inline(always)]
    fn encode(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }
}

impl Encode for f32 {
    #[inline(always)]
    fn encode(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.to_le_bytes());
    }
}

impl Encode for f64 {
    #[inline(always)]
    fn encode(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.to_le_bytes());
    }

    #[inline(always)]
    fn encode_items(items: &[Self], out: &mut Vec<u8>) {
        out.extend(items.iter().flat_map(|item| item.to_le_bytes()));
    }
}

impl Encode for [u8] {
    #[inline(always)]
    fn encode(&self, out: &mut Vec<u8>) {
        self.len().encode(out);
        out.extend_from_slice(self);
    }
}

impl Encode for ByteBuf {
    #[inline(always)]
    fn encode(&self, out: &mut Vec<u8>) {
        self.as_slice().encode(out);
    }
}

impl Encode for String {
    #[inline(always)]
    fn encode(&self, out: &mut Vec<u8>) {
        self.as_bytes().encode(out);
    }
}

impl<T: Encode> Encode for Box<T> {
    #[inline(always)]
    fn encode(&self, out: &mut Vec<u8>) {
        T::encode(self, out);
    }
}

impl<T: Encode> Encode for Option<T> {
    #[inline(always)]
    fn encode(&self, out: &mut Vec<u8>) {
        usize::from(self.is_some()).encode(out);
        if let Some(value) = self {
            value.encode(out);
        }
    }
}

impl<T: Encode> Encode for Vec<T> {
    #[inline(always)]
    fn encode(&self, out: &mut Vec<u8>) {
        if !self.is_empty() {
            self.len().encode(out);
            T::encode_items(self, out);
        }
        out.push(0);
    }
}

impl<T: Encode> Encode for HashMap<String, T> {
    #[inline(always)]
    fn encode(&self, out: &mut Vec<u8>) {
        if !self.is_empty() {
            self.len().encode(out);
            for (key, value) in self {
                key.encode(out);
                value.encode(out);
            }
        }
        out.push(0);
    }
}
