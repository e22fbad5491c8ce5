use std::fmt;
use std::str::FromStr;

use super::LogicalError;
use crate::binary::{Reader, Writer};
use crate::{Decode, DecodeError, Encode};

/// Where each byte's two digits start in the text.
const DIGIT_OFFSETS: [usize; 16] = [0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34];
const HYPHEN_OFFSETS: [usize; 4] = [8, 13, 18, 23];
const TEXT_LEN: usize = 36;

/// A `uuid` on a `string`. It is read in either case and written in lower case.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Uuid(pub [u8; 16]);

/// A `uuid` on a `fixed` of size 16.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FixedUuid(pub [u8; 16]);

impl Encode for Uuid {
    fn write(&self, writer: &mut Writer) {
        // Strings and bytes are encoded alike.
        format(self.0).as_slice().write(writer);
    }
}

impl Decode<'_> for Uuid {
    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        reader.str()?.parse().map_err(|error: LogicalError| reader.invalid(error))
    }
}

impl Encode for FixedUuid {
    #[inline]
    fn write(&self, writer: &mut Writer) {
        self.0.write(writer);
    }
}

impl Decode<'_> for FixedUuid {
    #[inline]
    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Decode::read(reader).map(Self)
    }
}

macro_rules! uuids {
    ($($type:ident),*) => {$(
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(str::from_utf8(&format(self.0)).expect("digits and hyphens are ASCII"))
            }
        }

        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({self})", stringify!($type))
            }
        }

        impl FromStr for $type {
            type Err = LogicalError;

            fn from_str(text: &str) -> Result<Self, LogicalError> {
                parse(text.as_bytes()).map(Self).ok_or_else(|| LogicalError::syntax("a UUID with hyphens", text))
            }
        }

        #[cfg(feature = "uuid")]
        impl From<uuid::Uuid> for $type {
            fn from(uuid: uuid::Uuid) -> Self {
                Self(uuid.into_bytes())
            }
        }

        #[cfg(feature = "uuid")]
        impl From<$type> for uuid::Uuid {
            fn from(uuid: $type) -> Self {
                Self::from_bytes(uuid.0)
            }
        }
    )*};
}

uuids!(Uuid, FixedUuid);

fn format(bytes: [u8; 16]) -> [u8; TEXT_LEN] {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let mut text = [b'-'; TEXT_LEN];
    for (byte, offset) in bytes.into_iter().zip(DIGIT_OFFSETS) {
        text[offset] = DIGITS[usize::from(byte >> 4)];
        text[offset + 1] = DIGITS[usize::from(byte & 0xf)];
    }
    text
}

fn parse(text: &[u8]) -> Option<[u8; 16]> {
    let text: &[u8; TEXT_LEN] = text.try_into().ok()?;
    let digit = |offset: usize| char::from(text[offset]).to_digit(16);
    let mut bytes = [0; 16];
    for (byte, offset) in bytes.iter_mut().zip(DIGIT_OFFSETS) {
        *byte = (digit(offset)? << 4 | digit(offset + 1)?) as u8;
    }
    HYPHEN_OFFSETS.iter().all(|offset| text[*offset] == b'-').then_some(bytes)
}
