//! serde for the logical types: text where people read it, and the count or the bytes elsewhere.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::str::FromStr;

use serde::de::{Error, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{
    BigDecimal, Date, Decimal, Duration, FixedDecimal, FixedUuid, LocalTimestampMicros, LocalTimestampMillis,
    LocalTimestampNanos, LogicalError, TimeMicros, TimeMillis, TimestampMicros, TimestampMillis, TimestampNanos, Uuid,
};

/// Starts the name of the newtype around a count, which ends with its logical type. A schema can then check the unit.
pub(crate) const CLOCK_MARK: &str = "avro:";

/// What a logical type is read from besides its text.
trait Forms: FromStr<Err = LogicalError> {
    const EXPECTED: &str;

    fn from_integer(_: i128) -> Option<Self> {
        None
    }

    fn from_slice(_: &[u8]) -> Option<Self> {
        None
    }
}

struct AnyForm<T>(PhantomData<T>);

impl<'de, T: Forms> Visitor<'de> for AnyForm<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(T::EXPECTED)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }

    #[inline]
    fn visit_i64<E: Error>(self, number: i64) -> Result<T, E> {
        T::from_integer(number.into()).ok_or_else(|| E::invalid_value(Unexpected::Signed(number), &self))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<T, E> {
        T::from_integer(number.into()).ok_or_else(|| E::invalid_value(Unexpected::Unsigned(number), &self))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    #[inline]
    fn visit_newtype_struct<D: Deserializer<'de>>(self, count: D) -> Result<T, D::Error> {
        self.visit_i64(i64::deserialize(count)?)
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<T, E> {
        T::from_slice(bytes).ok_or_else(|| E::invalid_value(Unexpected::Bytes(bytes), &self))
    }
}

macro_rules! deserialize {
    ($type:ty, $compact:ident($($name:expr)?) $(, $($generics:tt)*)?) => {
        impl<'de, $($($generics)*)?> Deserialize<'de> for $type {
            #[inline]
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                if deserializer.is_human_readable() {
                    deserializer.deserialize_any(AnyForm(PhantomData))
                } else {
                    deserializer.$compact($($name,)? AnyForm(PhantomData))
                }
            }
        }
    };
}

macro_rules! clocks {
    ($($type:ident),*) => {$(
        impl Serialize for $type {
            #[inline]
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                if !serializer.is_human_readable() {
                    return serializer.serialize_newtype_struct(Self::MARKED_NAME, &i64::from(self.0));
                }
                match Self::CLOCK.nanos(self.0.into()) {
                    Some(_) => serializer.collect_str(self),
                    None => self.0.serialize(serializer),
                }
            }
        }

        impl Forms for $type {
            const EXPECTED: &str = Self::CLOCK.name;

            #[inline]
            fn from_integer(count: i128) -> Option<Self> {
                count.try_into().ok().map(Self)
            }
        }

        deserialize!($type, deserialize_newtype_struct(Self::MARKED_NAME));
    )*};
}

clocks!(Date, TimeMillis, TimeMicros, TimestampMillis, TimestampMicros, TimestampNanos);
clocks!(LocalTimestampMillis, LocalTimestampMicros, LocalTimestampNanos);

macro_rules! fixed {
    ($type:ident, $expected:literal, $to_bytes:expr, $from_bytes:expr) => {
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                text_or_bytes(self, $to_bytes(self).as_ref(), serializer)
            }
        }

        impl Forms for $type {
            const EXPECTED: &str = $expected;

            fn from_slice(bytes: &[u8]) -> Option<Self> {
                bytes.try_into().ok().map($from_bytes)
            }
        }

        deserialize!($type, deserialize_bytes());
    };
}

fixed!(Uuid, "a UUID", |uuid: &Uuid| uuid.0, Self);
fixed!(FixedUuid, "a UUID", |uuid: &FixedUuid| uuid.0, Self);
fixed!(Duration, "a duration", |duration: &Duration| duration.to_bytes(), Self::from_bytes);

fn text_or_bytes<S: Serializer>(text: &impl Display, bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    if serializer.is_human_readable() { serializer.collect_str(text) } else { serializer.serialize_bytes(bytes) }
}

macro_rules! decimal {
    ($type:ty $(, $($generics:tt)*)?) => {
        impl<$($($generics)*)?> Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<$($($generics)*)?> Forms for $type {
            const EXPECTED: &str = "a decimal within its precision";

            fn from_integer(number: i128) -> Option<Self> {
                number.to_string().parse().ok()
            }
        }

        deserialize!($type, deserialize_str() $(, $($generics)*)?);
    };
}

decimal!(Decimal<PRECISION, SCALE>, const PRECISION: u32, const SCALE: u32);
decimal!(FixedDecimal<PRECISION, SCALE, SIZE>, const PRECISION: u32, const SCALE: u32, const SIZE: usize);
decimal!(BigDecimal);
