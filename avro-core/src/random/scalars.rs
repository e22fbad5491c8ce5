//! Made-up values of the types that hold no others.

use fastrand::Rng;

use crate::EncodeError;
use crate::binary::Writer;
use crate::logical::{FixedUuid, write_text};
use crate::schema::{Kind, LogicalType, Node};

const WORDS: [&str; 12] =
    ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "harbor", "island", "juniper", "kestrel", "lagoon"];
const AWKWARD_CHARACTERS: [char; 16] =
    ['a', 'Z', '0', ' ', '"', '\\', '/', '\n', '\0', '\u{7f}', '\u{9b}', 'é', '語', '\u{2028}', '\u{ffff}', '🦀'];

const SECONDS_A_DAY: i64 = 86_400;
/// From 2000 to 2039, in days since 1970.
const RECENT_DAYS: std::ops::Range<i64> = 10_957..25_567;

#[derive(Clone)]
pub(super) struct Scalars {
    pub(super) rng: Rng,
    is_awkward: bool,
}

impl Scalars {
    pub(super) fn new(seed: u64, is_awkward: bool) -> Self {
        Self { rng: Rng::with_seed(seed), is_awkward }
    }

    /// How many items an array or a map gets.
    pub(super) fn count(&mut self) -> usize {
        if self.is_awkward { self.rng.usize(..5) } else { self.rng.usize(1..4) }
    }

    /// A key that differs from those of the map's other entries.
    pub(super) fn key(&mut self, entry: usize) -> String {
        format!("{}{entry}", self.text())
    }

    pub(super) fn write(&mut self, node: &Node, writer: &mut Writer) -> Result<(), EncodeError> {
        let Some(logical_type) = node.logical_type else {
            self.underlying(&node.kind, writer);
            return Ok(());
        };
        let mut time = |per_second: i64, days: std::ops::Range<i64>| {
            let per_day = SECONDS_A_DAY * per_second;
            self.rng.i64(days.start * per_day..days.end * per_day)
        };
        match logical_type {
            LogicalType::Date => writer.long(self.rng.i64(RECENT_DAYS)),
            LogicalType::TimeMillis => writer.long(time(1_000, 0..1)),
            LogicalType::TimeMicros => writer.long(time(1_000_000, 0..1)),
            LogicalType::TimestampMillis | LogicalType::LocalTimestampMillis => writer.long(time(1_000, RECENT_DAYS)),
            LogicalType::TimestampMicros | LogicalType::LocalTimestampMicros => {
                writer.long(time(1_000_000, RECENT_DAYS));
            }
            LogicalType::TimestampNanos | LogicalType::LocalTimestampNanos => {
                writer.long(time(1_000_000_000, RECENT_DAYS));
            }
            LogicalType::Duration => {
                for parts in [12, 31, 86_400_000] {
                    writer.fixed(&self.rng.u32(..parts).to_le_bytes());
                }
            }
            LogicalType::Uuid => return write_text(node, &self.uuid(), writer).map_err(EncodeError::new),
            LogicalType::BigDecimal => return write_text(node, &self.decimal(20, 2), writer).map_err(EncodeError::new),
            LogicalType::Decimal { precision, scale } => {
                return write_text(node, &self.decimal(precision, scale), writer).map_err(EncodeError::new);
            }
        }
        Ok(())
    }

    fn underlying(&mut self, kind: &Kind, writer: &mut Writer) {
        match kind {
            Kind::Boolean => writer.boolean(self.rng.bool()),
            Kind::Int => writer.long(self.integer(i32::BITS)),
            Kind::Long => writer.long(self.integer(i64::BITS)),
            Kind::Float => writer.float(self.real(|bits| f32::from_bits(bits as u32).into()) as f32),
            Kind::Double => writer.double(self.real(f64::from_bits)),
            Kind::String => writer.str(&self.text()),
            Kind::Bytes => {
                let len = self.count() * 3;
                writer.slice(&self.bytes(len));
            }
            Kind::Fixed(fixed) => writer.fixed(&self.bytes(fixed.size)),
            Kind::Enum(declared) => writer.index(self.rng.usize(..declared.symbols.len())),
            _ => {}
        }
    }

    fn integer(&mut self, bits: u32) -> i64 {
        let narrowing = i64::BITS - bits;
        match self.rng.u8(..8) {
            _ if !self.is_awkward => self.rng.i64(0..1000),
            0 => i64::MIN >> narrowing,
            1 => i64::MAX >> narrowing,
            _ => self.rng.i64(..) >> self.rng.u32(narrowing..i64::BITS),
        }
    }

    fn real(&mut self, from_bits: fn(u64) -> f64) -> f64 {
        const SPECIAL: [f64; 5] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0, -0.0];
        match self.rng.u8(..4) {
            0 if self.is_awkward => SPECIAL[self.rng.usize(..SPECIAL.len())],
            // Only the usual NaN survives JSON and other languages.
            1 | 2 if self.is_awkward => Some(from_bits(self.rng.u64(..))).filter(|real| !real.is_nan()).unwrap_or(1.0),
            _ => f64::from(self.rng.u16(..)) / 100.0,
        }
    }

    fn text(&mut self) -> String {
        if !self.is_awkward || self.rng.u8(..4) == 0 {
            return WORDS[self.rng.usize(..WORDS.len())].to_owned();
        }
        let len = if self.rng.u8(..16) == 0 { self.rng.usize(..100) } else { self.rng.usize(..8) };
        (0..len).map(|_| AWKWARD_CHARACTERS[self.rng.usize(..AWKWARD_CHARACTERS.len())]).collect()
    }

    fn bytes(&mut self, len: usize) -> Vec<u8> {
        (0..len).map(|_| if self.is_awkward { self.rng.u8(..) } else { self.rng.lowercase() as u8 }).collect()
    }

    /// Version 4, in the variant of RFC 9562.
    fn uuid(&mut self) -> String {
        let random = self.rng.u128(..) & !(0xf << 76 | 0b11 << 62);
        FixedUuid((random | 4 << 76 | 0b10 << 62).to_be_bytes()).to_string()
    }

    fn decimal(&mut self, precision: u32, scale: u32) -> String {
        let most = precision.min(if self.is_awkward { 60 } else { scale.min(30) + 3 });
        let digits: String = (0..self.rng.u32(1..=most)).map(|_| self.rng.digit(10)).collect();
        let sign = if self.is_awkward && self.rng.bool() { "-" } else { "" };
        format!("{sign}{digits}e-{scale}")
    }
}
