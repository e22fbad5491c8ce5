use super::{Kind, Properties};
use crate::syntax::Json;

/// What the values of a type mean, beyond their encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LogicalType {
    /// An integer scaled by a power of ten, on `bytes` or `fixed`.
    Decimal {
        /// The most digits that a value has. At least 1.
        precision: u32,
        /// The digits after the point. At most the precision.
        scale: u32,
    },
    /// A decimal that carries its own scale, on `bytes`.
    BigDecimal,
    /// A UUID, on `string` or on a `fixed` of 16 bytes.
    Uuid,
    /// Days since 1970-01-01, on `int`.
    Date,
    /// Milliseconds since midnight, on `int`.
    TimeMillis,
    /// Microseconds since midnight, on `long`.
    TimeMicros,
    /// Milliseconds since 1970 began in UTC, on `long`.
    TimestampMillis,
    /// Microseconds since 1970 began in UTC, on `long`.
    TimestampMicros,
    /// Nanoseconds since 1970 began in UTC, on `long`.
    TimestampNanos,
    /// Milliseconds since 1970 began, in no time zone, on `long`.
    LocalTimestampMillis,
    /// Microseconds since 1970 began, in no time zone, on `long`.
    LocalTimestampMicros,
    /// Nanoseconds since 1970 began, in no time zone, on `long`.
    LocalTimestampNanos,
    /// Months, days and milliseconds, on a `fixed` of 12 bytes.
    Duration,
}

impl LogicalType {
    /// The value of `logicalType` that stands for this, such as `timestamp-millis`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Decimal { .. } => "decimal",
            Self::BigDecimal => "big-decimal",
            Self::Uuid => "uuid",
            Self::Date => "date",
            Self::TimeMillis => "time-millis",
            Self::TimeMicros => "time-micros",
            Self::TimestampMillis => "timestamp-millis",
            Self::TimestampMicros => "timestamp-micros",
            Self::TimestampNanos => "timestamp-nanos",
            Self::LocalTimestampMillis => "local-timestamp-millis",
            Self::LocalTimestampMicros => "local-timestamp-micros",
            Self::LocalTimestampNanos => "local-timestamp-nanos",
            Self::Duration => "duration",
        }
    }

    /// The logical type that `properties` declare. The specification says to ignore one that is unknown or invalid.
    pub(super) fn declared(kind: &Kind, properties: &Properties) -> Option<Self> {
        let candidates: &[Self] = match kind {
            Kind::Int => &[Self::Date, Self::TimeMillis],
            Kind::Long => &[
                Self::TimeMicros,
                Self::TimestampMillis,
                Self::TimestampMicros,
                Self::TimestampNanos,
                Self::LocalTimestampMillis,
                Self::LocalTimestampMicros,
                Self::LocalTimestampNanos,
            ],
            Kind::Bytes => &[Self::BigDecimal],
            Kind::String => &[Self::Uuid],
            Kind::Fixed(fixed) if fixed.size == 16 => &[Self::Uuid],
            Kind::Fixed(fixed) if fixed.size == 12 => &[Self::Duration],
            _ => &[],
        };
        match properties.get("logicalType")?.as_str()? {
            "decimal" => Self::decimal(kind, properties),
            name => candidates.iter().copied().find(|candidate| candidate.name() == name),
        }
    }

    fn decimal(kind: &Kind, properties: &Properties) -> Option<Self> {
        let digits = |json: &Json| u32::try_from(i32::try_from(json.as_i64()?).ok()?).ok();
        let precision = digits(properties.get("precision")?)?;
        let scale = properties.get("scale").map_or(Some(0), digits)?;
        let fits = match kind {
            Kind::Bytes => true,
            Kind::Fixed(fixed) => f64::from(precision) <= (8.0 * fixed.size as f64 - 1.0) * std::f64::consts::LOG10_2,
            _ => false,
        };
        (fits && precision >= 1 && scale <= precision).then_some(Self::Decimal { precision, scale })
    }
}
