//! Zigzag varints, a word at a time: a loop over bytes mispredicts on numbers of mixed length.

pub(super) const HIGH_BITS: u64 = 0x8080_8080_8080_8080;

#[inline(always)]
pub(super) fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

#[inline(always)]
pub(super) fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

/// Spreads the low 56 bits over eight bytes, seven in each.
#[inline(always)]
pub(super) fn spread(mut value: u64) -> u64 {
    value = (value & 0x0fff_ffff) | (value & 0x00ff_ffff_f000_0000) << 4;
    value = (value & 0x0000_3fff_0000_3fff) | (value & 0x0fff_c000_0fff_c000) << 2;
    (value & 0x007f_007f_007f_007f) | (value & 0x3f80_3f80_3f80_3f80) << 1
}

/// The reverse of [`spread`]. It ignores each byte's high bit.
#[inline(always)]
pub(super) fn gather(mut word: u64) -> u64 {
    word = (word & 0x007f_007f_007f_007f) | (word & 0x7f00_7f00_7f00_7f00) >> 1;
    word = (word & 0x0000_3fff_0000_3fff) | (word & 0x3fff_0000_3fff_0000) >> 2;
    (word & 0x0fff_ffff) | (word & 0x0fff_ffff_0000_0000) >> 4
}

/// Reads a varint whose first `length` bytes gave `value`. Returns it with its whole length, which is 0 if the input
/// ends first or the varint passes 64 bits.
pub(super) fn read_bytewise(input: &[u8], mut value: u64, mut length: usize) -> (u64, usize) {
    while let Some(&byte) = input.get(length) {
        if length == 9 && byte > 1 {
            break;
        }
        value |= u64::from(byte & 0x7f) << (7 * length);
        length += 1;
        if byte < 0x80 {
            return (value, length);
        }
    }
    (0, 0)
}
