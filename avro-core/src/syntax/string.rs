//! Reads the inside of a JSON string.

use std::borrow::Cow;

use super::SyntaxError;

/// What to do about a bad escape or a raw control character.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Faults {
    Refuse,
    /// Take the characters as they stand.
    Keep,
}

/// Reads from just after an opening quote to just after the closing one.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn read<'a>(text: &'a str, offset: &mut usize, faults: Faults) -> Result<Cow<'a, str>, SyntaxError> {
    let start = *offset;
    let end = start + plain_run(&text.as_bytes()[start..]);
    if text.as_bytes().get(end) == Some(&b'"') {
        *offset = end + 1;
        return Ok(Cow::Borrowed(&text[start..end]));
    }
    read_escaped(text, offset, faults).map(Cow::Owned)
}

/// The number of bytes before the first quote, backslash or control character.
#[inline]
fn plain_run(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        // Sets the high bit of the first byte that is below `limit`. Later bytes may be wrong, and are not looked at.
        let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & (ONES << 7);
        let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        let special = equal(b'"') | equal(b'\\') | below(word, 0x20);
        if special != 0 {
            return index * 8 + special.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + tail.iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..0x20)).count()
}

fn read_escaped(text: &str, offset: &mut usize, faults: Faults) -> Result<String, SyntaxError> {
    let bytes = text.as_bytes();
    let mut string = String::new();
    let mut at = *offset;
    loop {
        let end = at + plain_run(&bytes[at..]);
        string.push_str(&text[at..end]);
        match bytes.get(end) {
            Some(b'"') => {
                *offset = end + 1;
                return Ok(string);
            }
            Some(b'\\') => {
                let (character, length) = match escape(&bytes[end..]) {
                    Ok(escaped) => escaped,
                    Err(_) if faults == Faults::Keep => ('\\', 1),
                    Err(why) => return Err(SyntaxError::new(text, end, why)),
                };
                string.push(character);
                at = end + length;
            }
            Some(&control) if faults == Faults::Keep => {
                string.push(control.into());
                at = end + 1;
            }
            None | Some(b'\n' | b'\r') => {
                return Err(SyntaxError::new(text, *offset - 1, "this string is not closed on its line"));
            }
            Some(byte) => {
                return Err(SyntaxError::new(text, end, format!("write this control character as \\u{byte:04x}")));
            }
        }
    }
}

/// The character that an escape stands for, and the escape's length.
fn escape(bytes: &[u8]) -> Result<(char, usize), &'static str> {
    let character = match bytes.get(1) {
        Some(b'"') => '"',
        Some(b'\\') => '\\',
        Some(b'/') => '/',
        Some(b'b') => '\u{8}',
        Some(b'f') => '\u{c}',
        Some(b'n') => '\n',
        Some(b'r') => '\r',
        Some(b't') => '\t',
        Some(b'u') => return unicode_escape(bytes),
        _ => return Err("unknown escape; write a backslash as `\\\\`"),
    };
    Ok((character, 2))
}

fn unicode_escape(bytes: &[u8]) -> Result<(char, usize), &'static str> {
    let unit = |at: usize| {
        let digits = bytes.get(at..at + 6)?.strip_prefix(b"\\u")?;
        digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
    };
    let first = unit(0).ok_or("expected four hexadecimal digits after `\\u`")?;
    if let Some(character) = char::from_u32(first.into()) {
        return Ok((character, 6));
    }
    let pair = unit(6).and_then(|second| char::decode_utf16([first, second]).next()?.ok());
    pair.map(|character| (character, 12)).ok_or("half of a surrogate pair is not a character")
}
