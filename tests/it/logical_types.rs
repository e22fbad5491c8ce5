//! The logical types' bytes, text and conversions, judged against the specification and the ecosystem's crates.

use std::fmt::{Debug, Display};
use std::str::FromStr;
use std::time::{SystemTime, UNIX_EPOCH};

use avro_core::logical::{
    BigDecimal, Date, Decimal, Duration, FixedDecimal, FixedUuid, LocalTimestampMicros, LocalTimestampMillis,
    LocalTimestampNanos, LogicalError, TimeMicros, TimeMillis, TimestampMicros, TimestampMillis, TimestampNanos, Uuid,
};
use avro_core::{Decode, DecodeOwned, Encode};
use bigdecimal::num_bigint::BigInt;
use serde::Serialize;
use serde::de::DeserializeOwned;

const ID: &str = "f81d4fae-7dec-11d0-a765-00a0c91e6bf6";

trait Logical:
    Encode + DecodeOwned + FromStr<Err = LogicalError> + Display + Debug + PartialEq + Serialize + DeserializeOwned
{
}

impl<T> Logical for T where
    T: Encode + DecodeOwned + FromStr<Err = LogicalError> + Display + Debug + PartialEq + Serialize + DeserializeOwned
{
}

#[track_caller]
fn assert_forms<T: Logical>(text: &str, bytes: impl AsRef<[u8]>) {
    let value: T = text.parse().unwrap();
    assert_eq!(value.to_string(), text);
    assert_eq!(value.encode(), bytes.as_ref(), "{text}");
    assert_eq!(T::decode(bytes.as_ref()).unwrap(), value);
    assert_eq!(serde_json::to_value(&value).unwrap(), text);
    assert_eq!(serde_json::from_value::<T>(text.into()).unwrap(), value);
}

#[track_caller]
fn assert_refused<T: Logical>(texts: &[&str], cause: &str) {
    for text in texts {
        let error = text.parse::<T>().expect_err(text).to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn times_have_their_bytes_and_text() {
    assert_forms::<Date>("1969-12-31", (-1).encode());
    assert_forms::<Date>("+5881580-07-11", i32::MAX.encode());
    assert_forms::<Date>("-5877641-06-23", i32::MIN.encode());
    assert_forms::<TimeMillis>("23:59:59.999", 86_399_999.encode());
    assert_forms::<TimeMicros>("00:00:00.000001", 1.encode());
    assert_forms::<TimestampMillis>("2000-01-01T10:00:00.000Z", 946_720_800_000_i64.encode());
    assert_forms::<TimestampMillis>("+292278994-08-17T07:12:55.807Z", i64::MAX.encode());
    assert_forms::<TimestampMillis>("-292275055-05-16T16:47:04.192Z", i64::MIN.encode());
    assert_forms::<TimestampMicros>("1969-12-31T23:59:59.999999Z", (-1).encode());
    assert_forms::<TimestampNanos>("1677-09-21T00:12:43.145224192Z", i64::MIN.encode());
    assert_forms::<LocalTimestampMillis>("2000-01-01T12:00:00.000", 946_728_000_000_i64.encode());
    assert_forms::<LocalTimestampMicros>("1970-01-01T00:00:01.000000", 1_000_000.encode());
    assert_forms::<LocalTimestampNanos>("2262-04-11T23:47:16.854775807", i64::MAX.encode());
}

#[test]
fn timestamps_parse_as_people_write_them() {
    for text in [
        "2000-01-01T12:00:00+02:00",
        "2000-01-01 10:00z",
        "2000-01-01t04:30:00,000000-0530",
        "2000-01-01T12:00:00+02[Europe/Helsinki]",
    ] {
        assert_eq!(text.parse(), Ok(TimestampMillis(946_720_800_000)), "{text}");
    }
}

#[test]
fn impossible_times_are_refused() {
    let dates = ["2023-02-29", "1900-02-29", "2024-04-31", "2024-00-10", "2024-01-00", "2024-1-1", "2024-01-01x", ""];
    assert_refused::<Date>(&dates, "expected a date");
    assert_refused::<Date>(&["+5881580-07-12", "-999999999999-01-01"], "outside the range of date");
    assert_refused::<TimeMillis>(&["24:00:00", "12:60", "12:00:60", "12:00:00."], "expected a time");
    assert_refused::<TimeMillis>(&["12:00:00.0005"], "finer than time-millis");
    assert_refused::<TimestampMillis>(&["2000-01-01T12:00:00"], "with an offset");
    assert_refused::<LocalTimestampMillis>(&["2000-01-01T12:00:00Z"], "without an offset");
    assert_refused::<TimestampNanos>(&["2262-04-11T23:47:16.854775808Z"], "outside the range");
}

#[test]
fn a_time_outside_the_day_is_kept_but_not_converted() {
    let late = TimeMillis::decode(&86_400_000.encode()).unwrap();
    assert_eq!(late.to_string(), "86400000");
    assert_eq!(serde_json::from_str::<TimeMillis>(&serde_json::to_string(&late).unwrap()).unwrap(), late);
    assert!(chrono::NaiveTime::try_from(late).is_err());
    assert!(jiff::civil::Time::try_from(TimeMicros(-1)).is_err());
}

#[test]
fn the_calendar_agrees_with_chrono_for_a_whole_cycle() {
    for days in -73_100..73_100 {
        let text = chrono::NaiveDate::try_from(Date(days)).unwrap().to_string();
        assert_eq!((text.parse(), Date(days).to_string()), (Ok(Date(days)), text));
    }
}

#[test]
fn times_convert_to_what_their_text_parses_as() {
    macro_rules! agree {
        ($ours:expr => $($theirs:ty),+) => {
            let ours = $ours;
            $(
                let theirs = <$theirs>::try_from(ours).unwrap();
                assert_eq!(theirs, ours.to_string().parse::<$theirs>().unwrap());
                assert_eq!((theirs.try_into(), theirs.to_string().replace(" UTC", "Z").parse()), (Ok(ours), Ok(ours)));
            )+
        };
    }
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let millis = rng.i64(-300_000_000_000_000..250_000_000_000_000);
        agree!(Date((millis / 86_400_000) as i32) => chrono::NaiveDate, jiff::civil::Date);
        agree!(TimeMillis(rng.i32(0..86_400_000)) => chrono::NaiveTime, jiff::civil::Time);
        agree!(TimeMicros(rng.i64(0..86_400_000_000)) => chrono::NaiveTime, jiff::civil::Time);
        agree!(TimestampMillis(millis) => chrono::DateTime<chrono::Utc>, jiff::Timestamp);
        agree!(TimestampNanos(rng.i64(..)) => chrono::DateTime<chrono::Utc>, jiff::Timestamp);
        agree!(LocalTimestampMicros(millis * 1000 + 1) => chrono::NaiveDateTime, jiff::civil::DateTime);
    }
}

#[test]
fn conversions_round_down_and_check_the_range() {
    let just_before_1970 = UNIX_EPOCH - std::time::Duration::from_micros(1);
    assert_eq!(just_before_1970.try_into(), Ok(TimestampMillis(-1)));
    assert_eq!(SystemTime::try_from(TimestampMicros(-1)), Ok(just_before_1970));
    assert!(TimestampNanos::try_from(jiff::Timestamp::MAX).is_err());
    for extreme in [i64::MIN, i64::MAX] {
        assert!(jiff::Timestamp::try_from(TimestampMillis(extreme)).is_err());
        assert!(jiff::civil::DateTime::try_from(LocalTimestampMicros(extreme)).is_err());
        assert!(chrono::NaiveDateTime::try_from(LocalTimestampMillis(extreme)).is_err());
    }
    assert!(TimeMillis::try_from(chrono::NaiveTime::from_hms_milli_opt(23, 59, 59, 1500).unwrap()).is_err());
}

#[test]
fn durations_keep_their_three_parts() {
    assert_forms::<Duration>("P1M2DT3.004S", [1, 0, 0, 0, 2, 0, 0, 0, 0xbc, 0x0b, 0, 0]);
    assert_forms::<Duration>("PT0S", [0; 12]);
    assert_forms::<Duration>("P4294967295M4294967295DT4294967.295S", [0xff; 12]);

    let text = "P1Y2M3W4DT5H6M7.5S";
    let duration = Duration { months: 14, days: 25, millis: 18_367_500 };
    assert_eq!(text.parse(), Ok(duration));
    assert_eq!(text.parse::<jiff::Span>().unwrap().try_into(), Ok(duration));
    assert_eq!(jiff::Span::try_from(duration).unwrap().try_into(), Ok(duration));
    assert!(Duration::try_from(jiff::Span::new().days(-1)).is_err());
    assert_refused::<Duration>(&["P", "PT", "P1DT", "P1D1M", "-P1D", "P1.5D", "PT0.0001S"], "expected a duration");
    assert_refused::<Duration>(&["PT4294967.296S", "P999999999999999999Y"], "outside the range");
}

#[test]
fn uuids_are_text_or_sixteen_bytes() {
    let theirs: uuid::Uuid = ID.parse().unwrap();
    assert_forms::<Uuid>(ID, ID.encode());
    assert_forms::<FixedUuid>(ID, theirs.as_bytes());
    assert_eq!(uuid::Uuid::from(Uuid::decode(&ID.to_uppercase().encode()).unwrap()), theirs);
    assert_eq!(FixedUuid::from(theirs).to_string(), ID);
    assert_refused::<Uuid>(&[&ID.replace('-', "0"), &ID.replace("f8", "+8"), &ID.replace("f8", "é"), ""], "UUID");
    assert!(Uuid::decode(&"nil".encode()).unwrap_err().to_string().contains("expected a UUID"));
}

#[test]
fn decimals_are_the_shortest_twos_complement() {
    for (text, bytes) in [
        ("0.00", &[0x00_u8][..]),
        ("1.27", &[0x7f]),
        ("1.28", &[0x00, 0x80]),
        ("-0.01", &[0xff]),
        ("-1.28", &[0x80]),
        ("-1.29", &[0xff, 0x7f]),
    ] {
        assert_forms::<Decimal<4, 2>>(text, bytes.encode());
    }
    assert_forms::<FixedDecimal<4, 2, 3>>("-1.29", [0xff, 0xff, 0x7f]);
    assert_forms::<FixedDecimal<4, 2, 20>>("-0.01", [0xff; 20]);
    assert_forms::<BigDecimal>("2.50", [0x08, 0x04, 0x00, 0xfa, 0x04]);
    assert_forms::<BigDecimal>("5e3", [0x06, 0x02, 0x05, 0x05]);
}

#[test]
fn decimals_never_round_or_pass_their_precision() {
    type Price = Decimal<4, 2>;
    for text in ["99.99", "+099.9900", "9999e-2", ".9999E2"] {
        assert_eq!(text.parse(), Price::from_unscaled(9999), "{text}");
    }
    assert_refused::<Price>(&["100", "-1e2"], "precision of 4");
    assert_refused::<Price>(&["0.001"], "scale of 2");
    assert_refused::<Price>(&["", ".", "-", "1e", "1_0", "NaN", "--1", " 1"], "expected a decimal");
    assert!(Price::from_unscaled(-10_000).is_err());
    assert!(Price::decode(&[0x27_u8, 0x10][..].encode()).unwrap_err().to_string().contains("precision of 4"));
    assert!(Price::try_from("1.005".parse::<bigdecimal::BigDecimal>().unwrap()).is_err());

    let nines = "9".repeat(76);
    assert_eq!(nines.parse::<FixedDecimal<76, 0, 32>>().unwrap().to_string(), nines);
    assert!(Decimal::<76, 0>::decode(&BigInt::from(10).pow(76).to_signed_bytes_be()[..].encode()).is_err());
}

#[test]
fn decimals_of_any_width_agree_with_bigdecimal() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut previous = (BigDecimal::default(), bigdecimal::BigDecimal::default());
    for _ in 0..2000 {
        let bytes: Vec<u8> = (0..rng.usize(1..40)).map(|_| [0, 0xff, 0x80, rng.u8(..)][rng.usize(..4)]).collect();
        let unscaled = BigInt::from_signed_bytes_be(&bytes);
        let decimal = Decimal::<100, 20>::decode(&bytes[..].encode()).unwrap();
        assert_eq!(decimal.encode(), unscaled.to_signed_bytes_be()[..].encode());
        let theirs = bigdecimal::BigDecimal::new(unscaled.clone(), 20);
        assert_eq!(decimal.to_string(), theirs.to_plain_string());
        assert_eq!((decimal.clone().into(), theirs.clone().try_into()), (theirs, Ok(decimal)));

        let theirs = bigdecimal::BigDecimal::new(unscaled, rng.i64(-150..150));
        let ours = BigDecimal::try_from(theirs.clone()).unwrap();
        assert_eq!(ours.to_string().parse::<bigdecimal::BigDecimal>().unwrap(), theirs);
        assert_eq!(ours.to_string().parse().as_ref(), Ok(&ours));
        assert_eq!(BigDecimal::decode(&ours.encode()).unwrap(), ours);
        assert_eq!(ours.cmp(&previous.0), theirs.cmp(&previous.1).then(ours.scale().cmp(&previous.0.scale())));
        previous = (ours, theirs);
    }
}

#[test]
fn huge_decimals_and_scales_cost_little() {
    let most = "9".repeat(BigDecimal::MAX_DIGITS as usize);
    let largest: BigDecimal = most.parse().unwrap();
    assert_eq!(BigDecimal::decode(&largest.encode()).unwrap().to_string(), most);
    assert_refused::<BigDecimal>(&[&format!("{most}9")], "MAX_DIGITS");
    assert_refused::<Decimal<2_000_000_000, 0>>(&["1e1999999999"], "MAX_DIGITS");
    let error = Decimal::<2_000_000_000, 0>::decode(&vec![0x55_u8; 1 << 20][..].encode()).unwrap_err();
    assert!(error.to_string().contains("MAX_DIGITS"), "{error}");

    let (tiny, vast) = (BigDecimal::from_unscaled(1, i32::MAX), BigDecimal::from_unscaled(1, i32::MIN));
    assert_eq!([tiny.to_string(), vast.to_string()], ["1e-2147483647", "1e2147483648"]);
    assert_eq!(vast.to_string().parse().as_ref(), Ok(&vast));
    assert!(tiny < largest && largest < vast);
}
