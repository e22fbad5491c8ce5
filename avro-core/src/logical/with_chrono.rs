//! Conversions to and from `chrono`.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Utc};

use super::calendar::SECOND;
use super::time::convert;
use super::{
    Date, LocalTimestampMicros, LocalTimestampMillis, LocalTimestampNanos, LogicalError, TimeMicros, TimeMillis,
    TimestampMicros, TimestampMillis, TimestampNanos,
};

convert!(NaiveDate: Date; |date: NaiveDate| local_nanos(date.into()), |nanos| Some(instant(nanos)?.date_naive()));
convert!(NaiveTime: TimeMillis, TimeMicros;
    |time| local_nanos(DateTime::UNIX_EPOCH.date_naive().and_time(time)), |nanos| Some(instant(nanos)?.time()));
convert!(NaiveDateTime: LocalTimestampMillis, LocalTimestampMicros, LocalTimestampNanos;
    local_nanos, |nanos| Some(instant(nanos)?.naive_utc()));
convert!(DateTime<Utc>: TimestampMillis, TimestampMicros, TimestampNanos; instant_nanos, instant);

fn local_nanos(local: NaiveDateTime) -> Option<i128> {
    instant_nanos(local.and_utc())
}

/// Fails on a leap second, which Avro's clocks do not have.
fn instant_nanos(instant: DateTime<Utc>) -> Option<i128> {
    let fraction = i128::from(instant.timestamp_subsec_nanos());
    (fraction < SECOND).then(|| i128::from(instant.timestamp()) * SECOND + fraction)
}

fn instant(nanos: i128) -> Option<DateTime<Utc>> {
    DateTime::from_timestamp(nanos.div_euclid(SECOND).try_into().ok()?, nanos.rem_euclid(SECOND) as u32)
}
