//! Text for a logical type that is known only at run time.

use std::fmt::Write as _;

use super::calendar::{Clock, Rounding};
use super::unscaled::{Numeral, Unscaled};
use super::{
    BigDecimal, Date, Duration, FixedUuid, LocalTimestampMicros, LocalTimestampMillis, LocalTimestampNanos,
    LogicalError, TimeMicros, TimeMillis, TimestampMicros, TimestampMillis, TimestampNanos, Uuid,
};
use crate::binary::Writer;
use crate::schema::{Kind, LogicalType, Node};

/// A value as it is on the wire.
#[derive(Clone, Copy)]
pub(crate) enum Underlying<'a> {
    /// An `int` or a `long`.
    Number(i64),
    /// The content of `bytes` or a `fixed`.
    Bytes(&'a [u8]),
}

/// Appends the value's text, which is printable ASCII without quotes, and tells whether it has one.
///
/// It has none if [`write_text`] would refuse it: a time outside the day, say, or a decimal past its precision.
pub(crate) fn push_text(logical_type: &LogicalType, value: Underlying<'_>, out: &mut String) -> bool {
    let mut push = || match (*logical_type, value) {
        (_, Underlying::Number(count)) => {
            let clock = clock(*logical_type)?;
            clock.format(clock.nanos(count)?, out).ok()
        }
        (LogicalType::Decimal { precision, scale }, Underlying::Bytes(bytes)) => {
            Unscaled::from_bytes(bytes).ok()?.within(precision).ok()?.format(scale.into(), out).ok()
        }
        (LogicalType::BigDecimal, Underlying::Bytes(bytes)) => {
            write!(out, "{}", BigDecimal::from_bytes(bytes).ok()?).ok()
        }
        (LogicalType::Uuid, Underlying::Bytes(bytes)) => write!(out, "{}", FixedUuid(bytes.try_into().ok()?)).ok(),
        (LogicalType::Duration, Underlying::Bytes(bytes)) => {
            write!(out, "{}", Duration::from_bytes(bytes.try_into().ok()?)).ok()
        }
        (_, Underlying::Bytes(_)) => None,
    };
    push().is_some()
}

/// Parses `text` as the node's logical type and encodes it. A failure writes nothing.
pub(crate) fn write_text(node: &Node, text: &str, writer: &mut Writer) -> Result<(), LogicalError> {
    write_rounded_text(node, text, Rounding::Refuse, writer)
}

/// As [`write_text`], with a choice for times that are finer than their unit.
pub(crate) fn write_rounded_text(
    node: &Node,
    text: &str,
    rounding: Rounding,
    writer: &mut Writer,
) -> Result<(), LogicalError> {
    match (node.logical_type, &node.kind) {
        (Some(LogicalType::Decimal { precision, scale }), kind) => {
            let unscaled = Numeral::parse(text)?.unscaled(precision, scale.into())?;
            match kind {
                Kind::Fixed(fixed) => unscaled.write_fixed(fixed.size, writer),
                _ => unscaled.with_bytes(|bytes| writer.slice(bytes)),
            }
        }
        (Some(LogicalType::BigDecimal), _) => writer.write(&text.parse::<BigDecimal>()?),
        (Some(LogicalType::Uuid), Kind::String) => writer.write(&text.parse::<Uuid>()?),
        (Some(LogicalType::Uuid), _) => writer.write(&text.parse::<FixedUuid>()?),
        (Some(LogicalType::Duration), _) => writer.write(&text.parse::<Duration>()?),
        (logical_type, kind) => match (logical_type.and_then(clock), kind) {
            (Some(clock), Kind::Int) => writer.int(clock.parse(text, rounding)?),
            (Some(clock), _) => writer.long(clock.parse(text, rounding)?),
            (None, _) => return Err(LogicalError::syntax(kind.type_name(), text)),
        },
    }
    Ok(())
}

fn clock(logical_type: LogicalType) -> Option<Clock> {
    Some(match logical_type {
        LogicalType::Date => Date::CLOCK,
        LogicalType::TimeMillis => TimeMillis::CLOCK,
        LogicalType::TimeMicros => TimeMicros::CLOCK,
        LogicalType::TimestampMillis => TimestampMillis::CLOCK,
        LogicalType::TimestampMicros => TimestampMicros::CLOCK,
        LogicalType::TimestampNanos => TimestampNanos::CLOCK,
        LogicalType::LocalTimestampMillis => LocalTimestampMillis::CLOCK,
        LogicalType::LocalTimestampMicros => LocalTimestampMicros::CLOCK,
        LogicalType::LocalTimestampNanos => LocalTimestampNanos::CLOCK,
        LogicalType::Decimal { .. } | LogicalType::BigDecimal | LogicalType::Uuid | LogicalType::Duration => {
            return None;
        }
    })
}
