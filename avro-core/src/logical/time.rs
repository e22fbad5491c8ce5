//! Dates, times of day and timestamps.

use std::fmt;
use std::str::FromStr;
use std::time::{SystemTime, UNIX_EPOCH};

use super::LogicalError;
use super::calendar::{Clock, DAY, Form, MICRO, MILLI, NANO, Rounding, SECOND};
use crate::binary::{Reader, Writer};
use crate::{Decode, DecodeError, Encode};

macro_rules! clocks {
    ($($(#[$doc:meta])* $type:ident($count:ty) = $name:literal, $form:ident, $unit:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $type(pub $count);

        impl $type {
            pub(super) const CLOCK: Clock = Clock { name: $name, form: Form::$form, unit: $unit };
            /// See [`CLOCK_MARK`](super::CLOCK_MARK).
            #[cfg(feature = "serde")]
            pub(super) const MARKED_NAME: &str = concat!("avro:", $name);
        }

        impl Encode for $type {
            #[inline]
            fn write(&self, writer: &mut Writer) {
                self.0.write(writer);
            }
        }

        impl Decode<'_> for $type {
            #[inline]
            fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
                Decode::read(reader).map(Self)
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match Self::CLOCK.nanos(self.0.into()) {
                    Some(nanos) => Self::CLOCK.format(nanos, f),
                    None => self.0.fmt(f),
                }
            }
        }

        impl FromStr for $type {
            type Err = LogicalError;

            fn from_str(text: &str) -> Result<Self, LogicalError> {
                Self::CLOCK.parse(text, Rounding::Refuse).map(Self)
            }
        }
    )*};
}

clocks! {
    /// A `date`: days since 1970-01-01.
    Date(i32) = "date", Date, DAY;
    /// A `time-millis`: milliseconds since midnight. A count outside the day prints as a bare number.
    TimeMillis(i32) = "time-millis", Time, MILLI;
    /// A `time-micros`: microseconds since midnight. A count outside the day prints as a bare number.
    TimeMicros(i64) = "time-micros", Time, MICRO;
    /// A `timestamp-millis`: milliseconds since 1970-01-01T00:00:00Z.
    TimestampMillis(i64) = "timestamp-millis", Instant, MILLI;
    /// A `timestamp-micros`: microseconds since 1970-01-01T00:00:00Z.
    TimestampMicros(i64) = "timestamp-micros", Instant, MICRO;
    /// A `timestamp-nanos`: nanoseconds since 1970-01-01T00:00:00Z.
    TimestampNanos(i64) = "timestamp-nanos", Instant, NANO;
    /// A `local-timestamp-millis`: milliseconds since 1970-01-01T00:00:00 on a clock of no stated zone.
    LocalTimestampMillis(i64) = "local-timestamp-millis", Local, MILLI;
    /// A `local-timestamp-micros`: microseconds since 1970-01-01T00:00:00 on a clock of no stated zone.
    LocalTimestampMicros(i64) = "local-timestamp-micros", Local, MICRO;
    /// A `local-timestamp-nanos`: nanoseconds since 1970-01-01T00:00:00 on a clock of no stated zone.
    LocalTimestampNanos(i64) = "local-timestamp-nanos", Local, NANO;
}

/// Implements `TryFrom` both ways between another crate's type and ours, given its conversions to and from nanoseconds.
macro_rules! convert {
    ($theirs:ty: $($ours:ident),+; $to_nanos:expr, $from_nanos:expr) => {$(
        /// Rounds down to the unit, and fails outside the range.
        impl TryFrom<$theirs> for $ours {
            type Error = LogicalError;

            fn try_from(value: $theirs) -> Result<Self, LogicalError> {
                let nanos: Option<i128> = $to_nanos(value);
                Self::CLOCK.count(nanos.ok_or_else(|| LogicalError::out_of_range(Self::CLOCK.name))?).map(Self)
            }
        }

        impl TryFrom<$ours> for $theirs {
            type Error = LogicalError;

            fn try_from(value: $ours) -> Result<Self, LogicalError> {
                let converted = $ours::CLOCK.nanos(value.0.into()).and_then($from_nanos);
                converted.ok_or_else(|| LogicalError::out_of_range(stringify!($theirs)))
            }
        }
    )+};
}
#[cfg(any(feature = "chrono", feature = "jiff"))]
pub(super) use convert;

convert!(SystemTime: TimestampMillis, TimestampMicros, TimestampNanos; system_nanos, system_time);

fn system_nanos(time: SystemTime) -> Option<i128> {
    match time.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_nanos().try_into().ok(),
        Err(before) => 0_i128.checked_sub_unsigned(before.duration().as_nanos()),
    }
}

fn system_time(nanos: i128) -> Option<SystemTime> {
    let distance = std::time::Duration::new((nanos.abs() / SECOND).try_into().ok()?, (nanos.abs() % SECOND) as u32);
    if nanos < 0 { UNIX_EPOCH.checked_sub(distance) } else { UNIX_EPOCH.checked_add(distance) }
}
