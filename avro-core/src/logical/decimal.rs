//! Decimals with a scale in the schema, and with one in the value.

use std::cmp::Ordering;
use std::f64::consts::LOG10_2;
use std::fmt;
use std::str::FromStr;

use num_bigint::{BigInt, Sign};

use super::LogicalError;
use super::unscaled::{MAX_DIGITS, Numeral, Unscaled, power_of_ten};
use crate::binary::{Reader, Writer};
use crate::{Decode, DecodeError, Encode};

/// A `decimal` on `bytes`: at most `PRECISION` digits, of which `SCALE` follow the point.
///
/// A value of up to 38 digits needs no allocation. Nothing here rounds.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Decimal<const PRECISION: u32, const SCALE: u32>(pub(super) Unscaled);

impl<const PRECISION: u32, const SCALE: u32> Decimal<PRECISION, SCALE> {
    /// The number `unscaled` × 10<sup>-`SCALE`</sup>.
    ///
    /// # Errors
    ///
    /// If it has more than `PRECISION` digits.
    pub fn from_unscaled(unscaled: i128) -> Result<Self, LogicalError> {
        Unscaled::Small(unscaled).within(PRECISION).map(Self)
    }

    /// The digits without their point, if they fit an `i128`, as they always do up to a precision of 38.
    pub fn unscaled(&self) -> Option<i128> {
        self.0.small()
    }

    #[inline]
    fn from_bytes(bytes: &[u8], reader: &Reader<'_>) -> Result<Self, DecodeError> {
        let unscaled = Unscaled::from_bytes(bytes).and_then(|unscaled| unscaled.within(PRECISION));
        unscaled.map(Self).map_err(|error| reader.invalid(error))
    }
}

impl<const PRECISION: u32, const SCALE: u32> Encode for Decimal<PRECISION, SCALE> {
    fn write(&self, writer: &mut Writer) {
        self.0.with_bytes(|bytes| bytes.write(writer));
    }
}

impl<const PRECISION: u32, const SCALE: u32> Decode<'_> for Decimal<PRECISION, SCALE> {
    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Self::from_bytes(reader.slice()?, reader)
    }
}

impl<const PRECISION: u32, const SCALE: u32> fmt::Display for Decimal<PRECISION, SCALE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.format(SCALE.into(), f)
    }
}

impl<const PRECISION: u32, const SCALE: u32> fmt::Debug for Decimal<PRECISION, SCALE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Decimal({self})")
    }
}

impl<const PRECISION: u32, const SCALE: u32> FromStr for Decimal<PRECISION, SCALE> {
    type Err = LogicalError;

    fn from_str(text: &str) -> Result<Self, LogicalError> {
        Numeral::parse(text)?.unscaled(PRECISION, SCALE.into()).map(Self)
    }
}

/// A `decimal` on a `fixed` of `SIZE` bytes.
///
/// Encoding one whose `SIZE` is too small for its `PRECISION` does not compile.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FixedDecimal<const PRECISION: u32, const SCALE: u32, const SIZE: usize>(pub Decimal<PRECISION, SCALE>);

impl<const PRECISION: u32, const SCALE: u32, const SIZE: usize> Encode for FixedDecimal<PRECISION, SCALE, SIZE> {
    fn write(&self, writer: &mut Writer) {
        const { assert!(PRECISION as f64 <= (8.0 * SIZE as f64 - 1.0) * LOG10_2, "SIZE is too small for PRECISION") }
        self.0.0.write_fixed(SIZE, writer);
    }
}

impl<const PRECISION: u32, const SCALE: u32, const SIZE: usize> Decode<'_> for FixedDecimal<PRECISION, SCALE, SIZE> {
    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Decimal::from_bytes(reader.take(SIZE)?, reader).map(Self)
    }
}

impl<const PRECISION: u32, const SCALE: u32, const SIZE: usize> fmt::Display for FixedDecimal<PRECISION, SCALE, SIZE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<const PRECISION: u32, const SCALE: u32, const SIZE: usize> FromStr for FixedDecimal<PRECISION, SCALE, SIZE> {
    type Err = LogicalError;

    fn from_str(text: &str) -> Result<Self, LogicalError> {
        text.parse().map(Self)
    }
}

/// A `big-decimal`: a decimal that carries its own scale.
///
/// The scale is part of the value, as in Java: `1.0` and `1.00` differ, and sort next to each other.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct BigDecimal {
    pub(super) unscaled: Unscaled,
    pub(super) scale: i32,
}

impl BigDecimal {
    /// The most digits that any decimal of this module holds. It bounds the time that printing and parsing take.
    pub const MAX_DIGITS: u32 = MAX_DIGITS;

    /// The number `unscaled` × 10<sup>-`scale`</sup>.
    pub fn from_unscaled(unscaled: i128, scale: i32) -> Self {
        Self { unscaled: Unscaled::Small(unscaled), scale }
    }

    /// The digits without their point, if they fit an `i128`.
    pub fn unscaled(&self) -> Option<i128> {
        self.unscaled.small()
    }

    /// How many digits follow the point. If negative, how many zeros precede it.
    pub fn scale(&self) -> i32 {
        self.scale
    }

    /// The specification leaves the layout open. Java's is the unscaled `bytes`, then the scale as an `int`.
    pub(super) fn from_bytes(bytes: &[u8]) -> Result<Self, LogicalError> {
        let mut reader = Reader::new(bytes);
        match (reader.slice(), reader.int(), reader.rest()) {
            (Ok(unscaled), Ok(scale), []) => Ok(Self { unscaled: Unscaled::from_bytes(unscaled)?, scale }),
            _ => Err(LogicalError::new("expected a big-decimal's unscaled bytes and then its scale")),
        }
    }
}

impl Encode for BigDecimal {
    fn write(&self, writer: &mut Writer) {
        let mut inner = Writer::new();
        self.unscaled.with_bytes(|bytes| bytes.write(&mut inner));
        inner.int(self.scale);
        inner.into_vec().as_slice().write(writer);
    }
}

impl Decode<'_> for BigDecimal {
    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Self::from_bytes(reader.slice()?).map_err(|error| reader.invalid(error))
    }
}

impl Ord for BigDecimal {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.scale > other.scale {
            return other.cmp(self).reverse();
        }
        let (left, right) = (self.unscaled.to_big(), other.unscaled.to_big());
        // A shift of more digits than `right` has bits already decides the matter.
        let shift = match left.sign() {
            Sign::NoSign => 0,
            _ => self.scale.abs_diff(other.scale).min(right.bits() as u32),
        };
        (&*left * BigInt::from(power_of_ten(shift))).cmp(&right).then(self.scale.cmp(&other.scale))
    }
}

impl PartialOrd for BigDecimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for BigDecimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.unscaled.format(self.scale.into(), f)
    }
}

impl fmt::Debug for BigDecimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BigDecimal({self})")
    }
}

impl FromStr for BigDecimal {
    type Err = LogicalError;

    fn from_str(text: &str) -> Result<Self, LogicalError> {
        let numeral = Numeral::parse(text)?;
        let scale = numeral.scale.try_into().map_err(|_| LogicalError::out_of_range("big-decimal"))?;
        Ok(Self { unscaled: numeral.unscaled(u32::MAX, numeral.scale)?, scale })
    }
}
