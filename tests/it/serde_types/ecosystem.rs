//! Other crates' types, and our logical types, with no attributes to help them.

use std::net::IpAddr;

use avro_core::serde::{from_slice, to_vec};
use avro_core::{Encode, logical};
use avro_tests::schemas::{logical, schema};
use serde::{Deserialize, Serialize};

use super::{assert_is, assert_writes, record_of};

const DECIMAL: &str = r#"{"type": "bytes", "logicalType": "decimal", "precision": 6, "scale": 2}"#;
const FIXED_UUID: &str = r#"{"type": "fixed", "name": "Id", "size": 16, "logicalType": "uuid"}"#;
const ID: &str = "30313233-3435-3637-3839-616263646566";

fn parse<T: std::str::FromStr<Err: std::fmt::Debug>>(text: &str) -> T {
    text.parse().unwrap()
}

#[test]
fn chrono_and_jiff_fit_dates_times_and_timestamps() {
    macro_rules! fit {
        ($schema:expr, $text:literal, $datum:literal: $($type:ty),+) => {
            $(assert_is(parse::<$type>($text), &$schema, $datum);)+
        };
    }
    fit!(schema(&logical("int", "date")), "1970-01-03", "2": chrono::NaiveDate, jiff::civil::Date, logical::Date);
    fit!(schema(&logical("int", "time-millis")), "00:00:01.5", "1500": chrono::NaiveTime, jiff::civil::Time, logical::TimeMillis);
    fit!(schema(&logical("long", "timestamp-micros")), "1970-01-01T01:00:01+01:00", "1000000":
        chrono::DateTime<chrono::Utc>, chrono::DateTime<chrono::FixedOffset>, jiff::Timestamp, logical::TimestampMicros);
    fit!(schema(&logical("long", "local-timestamp-nanos")), "1969-12-31T23:59:59", "-1000000000":
        chrono::NaiveDateTime, jiff::civil::DateTime, logical::LocalTimestampNanos);
    fit!(schema("'string'"), "1970-01-03", r#""1970-01-03""#: chrono::NaiveDate, logical::Date);
    assert_is(2, &schema(&logical("int", "date")), "2");

    let optional = schema(r#"["null", {"type": "long", "logicalType": "timestamp-millis"}]"#);
    assert_is(Some(parse::<jiff::Timestamp>("1970-01-01T00:00:01Z")), &optional, r#"{"long": 1000}"#);
    assert_writes(&parse::<jiff::Timestamp>("1969-12-31T23:59:59.9999Z"), &optional, r#"{"long": -1}"#);
}

#[test]
fn our_timestamps_never_change_their_meaning() {
    let (second, micros) = (logical::TimestampMillis(1000), schema(&logical("long", "timestamp-micros")));
    assert_eq!(
        to_vec(&second, &micros).unwrap_err().to_string(),
        "expected long (timestamp-micros), found timestamp-millis"
    );
    let either = schema(r#"["long", {"type": "int", "logicalType": "date"}]"#);
    assert_is(second, &either, r#"{"long": 1000}"#);
    assert_is(logical::Date(1), &either, r#"{"int": 1}"#);
    assert_is(second, &schema("'long'"), "1000");
    assert!(to_vec(&second, &schema(&logical("int", "date"))).is_err());
    assert!(from_slice::<logical::TimestampMillis>(&[2], &micros).is_err());
}

#[test]
fn uuids_and_addresses_take_the_form_that_the_schema_wants() {
    for (schema, datum) in [
        (schema(&logical("string", "uuid")), format!("{ID:?}")),
        (schema(r#"["null", "string"]"#), format!(r#"{{"string": {ID:?}}}"#)),
        (schema(FIXED_UUID), r#""0123456789abcdef""#.into()),
        (schema(&format!(r#"["string", {FIXED_UUID}]"#)), r#"{"Id": "0123456789abcdef"}"#.into()),
    ] {
        assert_is(parse::<uuid::Uuid>(ID), &schema, &datum);
        assert_is(parse::<logical::Uuid>(ID), &schema, &datum);
        assert_is(parse::<logical::FixedUuid>(ID), &schema, &datum);
    }
    assert_is(ID.to_owned(), &schema(FIXED_UUID), r#""0123456789abcdef""#);
    assert_is(parse::<IpAddr>("::1"), &schema("'string'"), r#""::1""#);
}

#[test]
fn decimals_come_from_any_decimal_type_and_never_round() {
    let (decimal, datum) = (schema(DECIMAL), r#""\u0004\u00e2""#);
    assert_is(parse::<rust_decimal::Decimal>("12.5"), &decimal, datum);
    assert_is(parse::<bigdecimal::BigDecimal>("12.500"), &decimal, datum);
    assert_is(parse::<logical::Decimal<6, 2>>("12.5"), &decimal, datum);
    assert_is("12.50".to_owned(), &decimal, datum);
    assert_is(12.5, &decimal, datum);
    assert_is(vec![0x04_u8, 0xe2], &decimal, datum);
    assert_is(1_u8, &decimal, r#""d""#);
    assert!(to_vec(&parse::<rust_decimal::Decimal>("0.125"), &decimal).unwrap_err().to_string().contains("scale of 2"));
    assert!(from_slice::<i64>(&[0x02, 0x01], &decimal).is_err());

    let big = schema(&logical("bytes", "big-decimal"));
    let bytes = to_vec(&parse::<bigdecimal::BigDecimal>("-1.50"), &big).unwrap();
    assert_eq!(bytes, logical::BigDecimal::from_unscaled(-150, 2).encode());
    assert_eq!(from_slice::<rust_decimal::Decimal>(&bytes, &big).unwrap().to_string(), "-1.50");
}

#[test]
fn durations_are_spans() {
    let duration = schema(r#"{"type": "fixed", "name": "D", "size": 12, "logicalType": "duration"}"#);
    let ours = logical::Duration { months: 1, days: 2, millis: 3000 };
    assert_eq!(to_vec(&ours, &duration).unwrap(), ours.encode());
    assert_eq!(from_slice::<logical::Duration>(&ours.encode(), &duration).unwrap(), ours);
    let span: jiff::Span = from_slice(&ours.encode(), &duration).unwrap();
    assert_eq!(to_vec(&span, &duration).unwrap(), ours.encode());
}

#[test]
fn logical_types_survive_flattening() {
    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    struct Outer {
        #[serde(flatten)]
        inner: Inner,
    }
    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    struct Inner {
        id: uuid::Uuid,
        price: rust_decimal::Decimal,
        day: logical::Date,
        #[serde(with = "chrono::serde::ts_milliseconds")]
        at: chrono::DateTime<chrono::Utc>,
    }
    let schema = record_of(&[
        ("id", FIXED_UUID),
        ("price", DECIMAL),
        ("day", r#"{"type": "int", "logicalType": "date"}"#),
        ("at", r#"{"type": "long", "logicalType": "timestamp-millis"}"#),
    ]);
    let inner = Inner { id: parse(ID), price: parse("1"), day: logical::Date(2), at: parse("1970-01-01T00:00:01Z") };
    assert_is(Outer { inner }, &schema, r#"{"id": "0123456789abcdef", "price": "d", "day": 2, "at": 1000}"#);
}
