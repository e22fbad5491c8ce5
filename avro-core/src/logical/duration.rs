use std::fmt;
use std::str::FromStr;

use super::LogicalError;
use super::calendar::{Cursor, MILLI, SECOND};
use crate::binary::{Reader, Writer};
use crate::{Decode, DecodeError, Encode};

/// A `duration`. Its text is ISO 8601's, such as `P1M2DT3.004S`.
///
/// Months and days vary in length, so the parts never carry into each other, and durations order part by part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duration {
    /// Calendar months.
    pub months: u32,
    /// Calendar days.
    pub days: u32,
    /// Milliseconds.
    pub millis: u32,
}

impl Duration {
    pub(crate) fn from_bytes(bytes: [u8; 12]) -> Self {
        let (parts, _) = bytes.as_chunks();
        let [months, days, millis] = std::array::from_fn(|index| u32::from_le_bytes(parts[index]));
        Self { months, days, millis }
    }

    pub(super) fn to_bytes(self) -> [u8; 12] {
        let parts = [self.months, self.days, self.millis].map(u32::to_le_bytes);
        std::array::from_fn(|index| parts.as_flattened()[index])
    }

    pub(super) fn from_parts(months: i128, days: i128, nanos: i128) -> Result<Self, LogicalError> {
        let part = |count: i128| u32::try_from(count).map_err(|_| LogicalError::out_of_range("duration"));
        Ok(Self { months: part(months)?, days: part(days)?, millis: part(nanos.div_euclid(MILLI))? })
    }
}

impl Encode for Duration {
    fn write(&self, writer: &mut Writer) {
        self.to_bytes().write(writer);
    }
}

impl Decode<'_> for Duration {
    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Decode::read(reader).map(Self::from_bytes)
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("P")?;
        for (count, unit) in [(self.months, 'M'), (self.days, 'D')] {
            if count != 0 {
                write!(f, "{count}{unit}")?;
            }
        }
        match (self.millis / 1000, self.millis % 1000) {
            (0, 0) if *self != Self::default() => Ok(()),
            (seconds, 0) => write!(f, "T{seconds}S"),
            (seconds, millis) => write!(f, "T{seconds}.{millis:03}S"),
        }
    }
}

impl FromStr for Duration {
    type Err = LogicalError;

    fn from_str(text: &str) -> Result<Self, LogicalError> {
        let (months, days, nanos) = parts(text)
            .filter(|(.., nanos)| nanos % MILLI == 0)
            .ok_or_else(|| LogicalError::syntax("a duration in whole milliseconds, such as P1M2DT3.004S", text))?;
        Self::from_parts(months, days, nanos)
    }
}

/// The months, days and nanoseconds in `text`.
fn parts(text: &str) -> Option<(i128, i128, i128)> {
    let mut cursor = Cursor(text.as_bytes());
    cursor.one_of(b"P")?;
    let [years, months, weeks, days] = b"YMWD".map(|unit| part(&mut cursor, unit) / SECOND);
    let [hours, minutes, seconds] = match cursor.one_of(b"T") {
        Some(_) => b"HMS".map(|unit| part(&mut cursor, unit)),
        None => [0; 3],
    };
    let is_complete = cursor.0.is_empty() && !text.ends_with(['P', 'T']);
    is_complete.then_some((years * 12 + months, weeks * 7 + days, hours * 3600 + minutes * 60 + seconds))
}

/// Takes a count of `unit`, in billionths, if one comes next.
fn part(cursor: &mut Cursor<'_>, unit: u8) -> i128 {
    let mut ahead = Cursor(cursor.0);
    let mut count = || {
        let whole = ahead.number(1, 18)?;
        let fraction = if unit == b'S' { ahead.fraction()? } else { 0 };
        ahead.one_of(&[unit])?;
        cursor.0 = ahead.0;
        Some(i128::from(whole) * SECOND + fraction)
    };
    count().unwrap_or(0)
}
