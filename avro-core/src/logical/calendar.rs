//! ISO 8601 text for dates and times.
//!
//! The calendar crates stop at the year 9999 or 262,143, and a `long` of milliseconds reaches 292 million, so the
//! arithmetic is done here.

use std::fmt;

use super::LogicalError;

pub(super) const MILLI: i128 = 1_000_000;
pub(super) const MICRO: i128 = 1_000;
pub(super) const NANO: i128 = 1;
pub(super) const SECOND: i128 = 1_000_000_000;
pub(super) const DAY: i128 = 86_400 * SECOND;

/// The Gregorian calendar repeats every 400 years.
const DAYS_PER_ERA: i64 = 146_097;
/// Years are counted from March, which puts the leap day last. This is the distance from 0000-03-01 to 1970-01-01.
const DAYS_BEFORE_EPOCH: i64 = 719_468;

/// What a count of nanoseconds measures.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Date,
    Time,
    Instant,
    Local,
}

/// A logical type that counts units from midnight or from the epoch.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub(super) name: &'static str,
    pub(super) form: Form,
    /// Nanoseconds in one unit.
    pub(super) unit: i128,
}

/// What to do with a time that is finer than its type's unit.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rounding {
    Refuse,
    #[cfg(feature = "serde")]
    Down,
}

impl Clock {
    /// The count of whole units in `nanos`.
    pub(super) fn count<N: TryFrom<i128>>(self, nanos: i128) -> Result<N, LogicalError> {
        N::try_from(nanos.div_euclid(self.unit)).map_err(|_| LogicalError::out_of_range(self.name))
    }

    /// The nanoseconds in `count` units, unless that is a time of day outside the day.
    pub(super) fn nanos(self, count: i64) -> Option<i128> {
        let nanos = i128::from(count) * self.unit;
        (self.form != Form::Time || (0..DAY).contains(&nanos)).then_some(nanos)
    }

    pub(super) fn format(self, nanos: i128, out: &mut impl fmt::Write) -> fmt::Result {
        if self.form != Form::Time {
            let (year, month, day) = date_of(nanos.div_euclid(DAY) as i64);
            match year {
                0..=9999 => write!(out, "{year:04}-{month:02}-{day:02}")?,
                _ => write!(out, "{year:+07}-{month:02}-{day:02}")?,
            }
        }
        match self.form {
            Form::Date => return Ok(()),
            Form::Time => {}
            Form::Instant | Form::Local => out.write_char('T')?,
        }
        let (time, unit) = (nanos.rem_euclid(DAY) as u64, self.unit as u64);
        let (seconds, fraction) = (time / SECOND as u64, time % SECOND as u64 / unit);
        let width = 9 - unit.ilog10() as usize;
        write!(out, "{:02}:{:02}:{:02}.{fraction:0width$}", seconds / 3600, seconds / 60 % 60, seconds % 60)?;
        if self.form == Form::Instant { out.write_char('Z') } else { Ok(()) }
    }

    pub(super) fn parse<N: TryFrom<i128>>(self, text: &str, rounding: Rounding) -> Result<N, LogicalError> {
        let mut cursor = Cursor(text.as_bytes());
        let (nanos, expected) = match self.form {
            Form::Date => (cursor.date(), "a date such as 2024-02-29"),
            Form::Time => (cursor.time(), "a time such as 23:59:59.5"),
            Form::Instant => (cursor.instant(), "a timestamp with an offset, such as 2024-02-29T23:59:59Z"),
            Form::Local => (cursor.date_time(), "a timestamp without an offset, such as 2024-02-29T23:59:59"),
        };
        let nanos = nanos.filter(|_| cursor.0.is_empty()).ok_or_else(|| LogicalError::syntax(expected, text))?;
        if rounding == Rounding::Refuse && nanos % self.unit != 0 {
            return Err(LogicalError::new(format_args!("{text} is finer than {} can hold", self.name)));
        }
        self.count(nanos)
    }
}

/// Unparsed text. Times come out as nanoseconds.
pub(super) struct Cursor<'a>(pub(super) &'a [u8]);

impl Cursor<'_> {
    pub(super) fn one_of(&mut self, bytes: &[u8]) -> Option<u8> {
        let (first, rest) = self.0.split_first().filter(|(first, _)| bytes.contains(first))?;
        self.0 = rest;
        Some(*first)
    }

    pub(super) fn number(&mut self, min_digits: usize, max_digits: usize) -> Option<i64> {
        let len = self.0.iter().take(max_digits).take_while(|byte| byte.is_ascii_digit()).count();
        let digits = self.0.split_off(..len)?;
        (len >= min_digits).then(|| digits.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')))
    }

    /// The part of a second that follows a point, if one comes next.
    pub(super) fn fraction(&mut self) -> Option<i128> {
        if self.one_of(b".,").is_none() {
            return Some(0);
        }
        let before = self.0.len();
        let digits = self.number(1, 9)?;
        Some(i128::from(digits) * 10_i128.pow(9 - (before - self.0.len()) as u32))
    }

    fn two_digits_below(&mut self, bound: i64) -> Option<i64> {
        self.number(2, 2).filter(|number| *number < bound)
    }

    fn date(&mut self) -> Option<i128> {
        let year = match self.one_of(b"+-") {
            Some(b'-') => -self.number(4, 12)?,
            Some(_) => self.number(4, 12)?,
            None => self.number(4, 4)?,
        };
        self.one_of(b"-")?;
        let month = self.two_digits_below(13)?;
        self.one_of(b"-")?;
        let day = self.two_digits_below(32)?;
        let days = days_of(year, month, day);
        // A day that its month lacks lands in another month.
        (date_of(days) == (year, month, day)).then_some(i128::from(days) * DAY)
    }

    fn time(&mut self) -> Option<i128> {
        let hour = self.two_digits_below(24)?;
        self.one_of(b":")?;
        let minute = i128::from(hour * 60 + self.two_digits_below(60)?);
        match self.one_of(b":") {
            Some(_) => Some((minute * 60 + i128::from(self.two_digits_below(60)?)) * SECOND + self.fraction()?),
            None => Some(minute * 60 * SECOND),
        }
    }

    fn date_time(&mut self) -> Option<i128> {
        let date = self.date()?;
        self.one_of(b"Tt ")?;
        Some(date + self.time()?)
    }

    fn instant(&mut self) -> Option<i128> {
        let local = self.date_time()?;
        let offset = match self.one_of(b"Zz+-")? {
            b'+' => self.offset()?,
            b'-' => -self.offset()?,
            _ => 0,
        };
        // RFC 9557 lets a zone's name follow. The offset has already fixed the instant.
        if let [b'[', .., b']'] = self.0 {
            self.0 = &[];
        }
        Some(local - offset)
    }

    fn offset(&mut self) -> Option<i128> {
        let hours = self.two_digits_below(24)?;
        let has_minutes = self.one_of(b":").is_some() || self.0.first().is_some_and(u8::is_ascii_digit);
        let minutes = if has_minutes { self.two_digits_below(60)? } else { 0 };
        Some(i128::from(hours * 60 + minutes) * 60 * SECOND)
    }
}

fn days_of(year: i64, month: i64, day: i64) -> i64 {
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let day_of_era = days_before_year(year.rem_euclid(400)) + days_before_month(month) + day - 1;
    year.div_euclid(400) * DAYS_PER_ERA + day_of_era - DAYS_BEFORE_EPOCH
}

fn date_of(days: i64) -> (i64, i64, i64) {
    let days = days + DAYS_BEFORE_EPOCH;
    let (era, day) = (days.div_euclid(DAYS_PER_ERA), days.rem_euclid(DAYS_PER_ERA));
    // An era's leap days add up to less than a year, so this guess is at most one too high.
    let guess = (day / 365).min(399);
    let year = guess - i64::from(days_before_year(guess) > day);
    let day = day - days_before_year(year);
    let month = (5 * day + 2) / 153;
    let (year, day) = (era * 400 + year, day - days_before_month(month) + 1);
    if month < 10 { (year, month + 3, day) } else { (year + 1, month - 9, day) }
}

fn days_before_year(year_of_era: i64) -> i64 {
    year_of_era * 365 + year_of_era / 4 - year_of_era / 100
}

/// From March, every five months have 153 days.
fn days_before_month(months_since_march: i64) -> i64 {
    (153 * months_since_march + 2) / 5
}
