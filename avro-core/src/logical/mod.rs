//! The values of Avro's logical types.
//!
//! Each type holds exactly what its schema can, so encoding one cannot fail. Each prints and parses a standard text
//! form, and converts to and from the types of `jiff`, `chrono`, `uuid` and `bigdecimal` behind features of those names.
//!
//! ```
//! use avro_core::logical::{Decimal, TimestampMillis};
//!
//! let noon: TimestampMillis = "2000-01-01T12:00:00+02:00".parse()?;
//! assert_eq!(noon, TimestampMillis(946_720_800_000));
//!
//! let price: Decimal<6, 2> = "19.9".parse()?;
//! assert_eq!((price.unscaled(), price.to_string().as_str()), (Some(1990), "19.90"));
//! assert!("19.999".parse::<Decimal<6, 2>>().is_err());
//! # Ok::<(), avro_core::logical::LogicalError>(())
//! ```

mod calendar;
mod decimal;
mod duration;
mod error;
mod text;
mod time;
mod unscaled;
mod uuid;
#[cfg(feature = "bigdecimal")]
mod with_bigdecimal;
#[cfg(feature = "chrono")]
mod with_chrono;
#[cfg(feature = "jiff")]
mod with_jiff;
#[cfg(feature = "serde")]
mod with_serde;

pub use self::decimal::{BigDecimal, Decimal, FixedDecimal};
pub use self::duration::Duration;
pub use self::error::LogicalError;
pub(crate) use self::text::{Underlying, push_text, write_text};
pub use self::time::{
    Date, LocalTimestampMicros, LocalTimestampMillis, LocalTimestampNanos, TimeMicros, TimeMillis, TimestampMicros,
    TimestampMillis, TimestampNanos,
};
pub use self::uuid::{FixedUuid, Uuid};
#[cfg(feature = "serde")]
pub(crate) use self::{calendar::Rounding, text::write_rounded_text, with_serde::CLOCK_MARK};
