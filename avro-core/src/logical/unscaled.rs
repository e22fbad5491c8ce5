//! The integer inside every decimal, with its bytes and its text.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::sync::LazyLock;

use num_bigint::{BigInt, BigUint};

use super::LogicalError;
use crate::binary::Writer;

/// Changing base takes quadratic time, so the size of a number from outside must be bounded.
pub(super) const MAX_DIGITS: u32 = 10_000;
/// More zeros than this after the point are printed as an exponent, so that a scale cannot inflate the text.
const MAX_LEADING_ZEROS: usize = 100;
/// Every number of this many digits fits an `i128`.
const SMALL_DIGITS: u32 = i128::MAX.ilog10();

/// An integer of at most [`MAX_DIGITS`] digits.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Unscaled {
    Small(i128),
    /// Never one that fits `Small`, so that equal numbers are equal values.
    Big(Box<BigInt>),
}

impl Unscaled {
    pub(super) fn from_big(big: BigInt) -> Result<Self, LogicalError> {
        static BOUND: LazyLock<BigUint> = LazyLock::new(|| power_of_ten(MAX_DIGITS));
        match i128::try_from(&big) {
            Ok(small) => Ok(Self::Small(small)),
            Err(_) if *big.magnitude() < *BOUND => Ok(Self::Big(Box::new(big))),
            Err(_) => Err(too_long()),
        }
    }

    pub(super) fn to_big(&self) -> Cow<'_, BigInt> {
        match self {
            Self::Small(small) => Cow::Owned((*small).into()),
            Self::Big(big) => Cow::Borrowed(big),
        }
    }

    pub(super) fn small(&self) -> Option<i128> {
        match self {
            Self::Small(small) => Some(*small),
            Self::Big(_) => None,
        }
    }

    /// Reads big-endian two's complement of any width.
    #[inline]
    pub(super) fn from_bytes(bytes: &[u8]) -> Result<Self, LogicalError> {
        if bytes.len() > size_of::<i128>() {
            return Self::from_big(BigInt::from_signed_bytes_be(bytes));
        }
        let sign = i128::from(sign_byte(bytes).cast_signed());
        Ok(Self::Small(bytes.iter().fold(sign, |sum, byte| sum << 8 | i128::from(*byte))))
    }

    /// Lends the shortest big-endian two's complement.
    #[inline]
    pub(super) fn with_bytes<T>(&self, borrow: impl FnOnce(&[u8]) -> T) -> T {
        match self {
            Self::Small(small) => {
                let sign_bits = if *small < 0 { small.leading_ones() } else { small.leading_zeros() };
                borrow(&small.to_be_bytes()[(sign_bits as usize - 1) / 8..])
            }
            Self::Big(big) => borrow(&big.to_signed_bytes_be()),
        }
    }

    /// Writes a `fixed` whose size suits a precision that this number is within.
    pub(super) fn write_fixed(&self, size: usize, writer: &mut Writer) {
        self.with_bytes(|bytes| {
            (bytes.len()..size).for_each(|_| writer.fixed(&[sign_byte(bytes)]));
            writer.fixed(bytes);
        });
    }

    #[inline]
    pub(super) fn within(self, precision: u32) -> Result<Self, LogicalError> {
        let fits = match &self {
            Self::Small(small) => 10_u128.checked_pow(precision).is_none_or(|bound| small.unsigned_abs() < bound),
            // A digit takes over three bits, which spares most numbers the power.
            Self::Big(big) => big.bits() <= 3 * u64::from(precision) || *big.magnitude() < power_of_ten(precision),
        };
        if fits { Ok(self) } else { Err(too_precise(precision)) }
    }

    pub(super) fn format(&self, scale: i64, out: &mut impl fmt::Write) -> fmt::Result {
        let text = match self {
            Self::Small(small) => small.to_string(),
            Self::Big(big) => big.to_string(),
        };
        let (sign, digits) = text.split_at(usize::from(text.starts_with('-')));
        match usize::try_from(scale) {
            Ok(0) => out.write_str(&text),
            Ok(scale) if scale < digits.len() => {
                let (whole, fraction) = text.split_at(text.len() - scale);
                write!(out, "{whole}.{fraction}")
            }
            Ok(scale) if scale - digits.len() <= MAX_LEADING_ZEROS => write!(out, "{sign}0.{digits:0>scale$}"),
            _ => write!(out, "{text}e{}", -scale),
        }
    }
}

impl Default for Unscaled {
    fn default() -> Self {
        Self::Small(0)
    }
}

impl Ord for Unscaled {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Small(left), Self::Small(right)) => left.cmp(right),
            _ => self.to_big().cmp(&other.to_big()),
        }
    }
}

impl PartialOrd for Unscaled {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A decimal as it was written, such as `-12.50` or `1e-3`.
pub(super) struct Numeral {
    is_negative: bool,
    /// Without leading or trailing zeros, so empty for zero.
    digits: String,
    /// The power of ten that multiplies the digits.
    exponent: i64,
    /// The places after the point, trailing zeros included.
    pub(super) scale: i64,
}

impl Numeral {
    pub(super) fn parse(text: &str) -> Result<Self, LogicalError> {
        let invalid = || LogicalError::syntax("a decimal number", text);
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let written = [whole, fraction].concat();
        if written.is_empty() || !written.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(invalid());
        }
        let exponent = exponent.parse::<i64>().ok().filter(|exponent| exponent.unsigned_abs() < 1 << 62);
        let scale = fraction.len() as i64 - exponent.ok_or_else(invalid)?;
        let trimmed = written.trim_end_matches('0');
        Ok(Self {
            is_negative: text.starts_with('-'),
            digits: trimmed.trim_start_matches('0').to_owned(),
            exponent: (written.len() - trimmed.len()) as i64 - scale,
            scale,
        })
    }

    /// The integer that stands for this number at `scale`. It never rounds.
    pub(super) fn unscaled(&self, precision: u32, scale: i64) -> Result<Unscaled, LogicalError> {
        if self.digits.is_empty() {
            return Ok(Unscaled::Small(0));
        }
        let zeros = u64::try_from(self.exponent + scale)
            .map_err(|_| LogicalError::new(format_args!("the decimal has more places than its scale of {scale}")))?;
        let len = self.digits.len() as u64 + zeros;
        let sign = if self.is_negative { -1 } else { 1 };
        if len > precision.into() {
            Err(too_precise(precision))
        } else if len > MAX_DIGITS.into() {
            Err(too_long())
        } else if len > SMALL_DIGITS.into() {
            let digits: BigUint = self.digits.parse().expect("only digits were kept");
            Unscaled::from_big(BigInt::from(digits * power_of_ten(zeros as u32)) * sign)
        } else {
            let digits: i128 = self.digits.parse().expect("only digits were kept");
            Ok(Unscaled::Small(digits * 10_i128.pow(zeros as u32) * sign))
        }
    }
}

pub(super) fn power_of_ten(exponent: u32) -> BigUint {
    BigUint::from(10_u8).pow(exponent)
}

fn sign_byte(bytes: &[u8]) -> u8 {
    if bytes.first().is_some_and(|first| *first >= 0x80) { 0xff } else { 0 }
}

fn too_precise(precision: u32) -> LogicalError {
    LogicalError::new(format_args!("the decimal has more digits than its precision of {precision}"))
}

fn too_long() -> LogicalError {
    LogicalError::new(format_args!("the decimal has more digits than BigDecimal::MAX_DIGITS ({MAX_DIGITS})"))
}
