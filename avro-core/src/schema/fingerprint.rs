use std::fmt;

use md5::{Digest, Md5};
use sha2::Sha256;

use super::Schema;

/// The fingerprint of no bytes, and the polynomial too.
const EMPTY: u64 = 0xc15d_213a_a4d7_a795;

static TABLE: [u64; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < table.len() {
        let (mut value, mut bit) = (byte as u64, 0);
        while bit < 8 {
            value = (value >> 1) ^ if value & 1 == 1 { EMPTY } else { 0 };
            bit += 1;
        }
        table[byte] = value;
        byte += 1;
    }
    table
};

/// The CRC-64-AVRO of a schema's canonical form. It displays as its [bytes](Self::to_bytes), in hexadecimal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(pub u64);

impl Fingerprint {
    /// The fingerprint with these bytes.
    pub const fn from_bytes(bytes: [u8; 8]) -> Self {
        Self(u64::from_le_bytes(bytes))
    }

    /// The bytes in little-endian order, as a single object's header has them.
    pub const fn to_bytes(self) -> [u8; 8] {
        self.0.to_le_bytes()
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0.swap_bytes())
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fingerprint({self})")
    }
}

/// Fingerprints are worked out on each call; keep one that you need often.
impl Schema {
    /// The CRC-64-AVRO of the canonical form.
    pub fn fingerprint(&self) -> Fingerprint {
        let step = |crc: u64, byte: u8| (crc >> 8) ^ TABLE[usize::from(crc as u8 ^ byte)];
        Fingerprint(self.canonical_form().bytes().fold(EMPTY, step))
    }

    /// The MD5 of the canonical form.
    pub fn fingerprint_md5(&self) -> [u8; 16] {
        Md5::digest(self.canonical_form()).into()
    }

    /// The SHA-256 of the canonical form.
    pub fn fingerprint_sha256(&self) -> [u8; 32] {
        Sha256::digest(self.canonical_form()).into()
    }
}
