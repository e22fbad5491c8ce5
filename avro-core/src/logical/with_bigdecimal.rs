//! Conversions to and from `bigdecimal`.

use super::unscaled::Unscaled;
use super::{BigDecimal, Decimal, FixedDecimal, LogicalError};

impl From<BigDecimal> for bigdecimal::BigDecimal {
    fn from(value: BigDecimal) -> Self {
        Self::new(value.unscaled.to_big().into_owned(), value.scale.into())
    }
}

impl TryFrom<bigdecimal::BigDecimal> for BigDecimal {
    type Error = LogicalError;

    fn try_from(value: bigdecimal::BigDecimal) -> Result<Self, LogicalError> {
        let (unscaled, scale) = value.into_bigint_and_exponent();
        let scale = scale.try_into().map_err(|_| LogicalError::out_of_range("big-decimal"))?;
        Ok(Self { unscaled: Unscaled::from_big(unscaled)?, scale })
    }
}

impl<const PRECISION: u32, const SCALE: u32> From<Decimal<PRECISION, SCALE>> for bigdecimal::BigDecimal {
    fn from(value: Decimal<PRECISION, SCALE>) -> Self {
        Self::new(value.0.to_big().into_owned(), SCALE.into())
    }
}

/// Fails rather than round.
impl<const PRECISION: u32, const SCALE: u32> TryFrom<bigdecimal::BigDecimal> for Decimal<PRECISION, SCALE> {
    type Error = LogicalError;

    fn try_from(value: bigdecimal::BigDecimal) -> Result<Self, LogicalError> {
        // Parsing rescales exactly and at a bounded cost, which `with_scale` does not.
        BigDecimal::try_from(value)?.to_string().parse()
    }
}

impl<const PRECISION: u32, const SCALE: u32, const SIZE: usize> From<FixedDecimal<PRECISION, SCALE, SIZE>>
    for bigdecimal::BigDecimal
{
    fn from(value: FixedDecimal<PRECISION, SCALE, SIZE>) -> Self {
        value.0.into()
    }
}

/// Fails rather than round.
impl<const PRECISION: u32, const SCALE: u32, const SIZE: usize> TryFrom<bigdecimal::BigDecimal>
    for FixedDecimal<PRECISION, SCALE, SIZE>
{
    type Error = LogicalError;

    fn try_from(value: bigdecimal::BigDecimal) -> Result<Self, LogicalError> {
        value.try_into().map(Self)
    }
}
