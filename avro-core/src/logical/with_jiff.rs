//! Conversions to and from `jiff`.

use jiff::{SignedDuration, Span, Timestamp, civil};

use super::calendar::{MICRO, MILLI, SECOND};
use super::time::convert;
use super::{
    Date, Duration, LocalTimestampMicros, LocalTimestampMillis, LocalTimestampNanos, LogicalError, TimeMicros,
    TimeMillis, TimestampMicros, TimestampMillis, TimestampNanos,
};

const EPOCH: civil::DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

convert!(civil::Date: Date; |date: civil::Date| local_nanos(date.into()), |nanos| Some(local(nanos)?.date()));
convert!(civil::Time: TimeMillis, TimeMicros;
    |time| local_nanos(EPOCH.date().to_datetime(time)), |nanos| Some(local(nanos)?.time()));
convert!(civil::DateTime: LocalTimestampMillis, LocalTimestampMicros, LocalTimestampNanos; local_nanos, local);
convert!(Timestamp: TimestampMillis, TimestampMicros, TimestampNanos;
    |instant: Timestamp| Some(instant.as_nanosecond()), |nanos| Timestamp::from_duration(distance(nanos)?).ok());

fn local_nanos(local: civil::DateTime) -> Option<i128> {
    Some(local.duration_since(EPOCH).as_nanos())
}

fn local(nanos: i128) -> Option<civil::DateTime> {
    EPOCH.checked_add(distance(nanos)?).ok()
}

fn distance(nanos: i128) -> Option<SignedDuration> {
    SignedDuration::try_from_nanos_i128(nanos)
}

/// Rounds down to the millisecond, and fails if the span is negative or a part is too large.
impl TryFrom<Span> for Duration {
    type Error = LogicalError;

    fn try_from(span: Span) -> Result<Self, LogicalError> {
        let months = i128::from(span.get_years()) * 12 + i128::from(span.get_months());
        let days = i128::from(span.get_weeks()) * 7 + i128::from(span.get_days());
        let seconds = i64::from(span.get_hours()) * 3600 + span.get_minutes() * 60 + span.get_seconds();
        let nanos = i128::from(seconds) * SECOND
            + i128::from(span.get_milliseconds()) * MILLI
            + i128::from(span.get_microseconds()) * MICRO
            + i128::from(span.get_nanoseconds());
        Self::from_parts(months, days, nanos)
    }
}

impl TryFrom<Duration> for Span {
    type Error = LogicalError;

    fn try_from(Duration { months, days, millis }: Duration) -> Result<Self, LogicalError> {
        (Span::new().try_months(months))
            .and_then(|span| span.try_days(days))
            .and_then(|span| span.try_milliseconds(millis))
            .map_err(|_| LogicalError::out_of_range("Span"))
    }
}
