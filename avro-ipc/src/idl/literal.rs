//! Strings and numbers, which IDL writes as Java does.

use std::borrow::Cow;

use avro_core::syntax::Content;

/// The length of the quoted text at the start of `text`, quotes included, if it is closed on its line.
pub(super) fn quoted_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate();
    let (_, quote) = bytes.next()?;
    loop {
        match bytes.next()? {
            (_, b'\n' | b'\r') => return None,
            (_, b'\\') => drop(bytes.next()),
            (at, byte) if byte == quote => return Some(at + 1),
            _ => {}
        }
    }
}

/// The text that the inside of a quoted literal stands for.
pub(super) fn unescape(mut text: &str) -> Result<Cow<'_, str>, &'static str> {
    if !text.contains('\\') {
        return Ok(text.into());
    }
    let mut units = Vec::new();
    while let Some((plain, escaped)) = text.split_once('\\') {
        let (unit, length) = escape(escaped).ok_or("unknown escape; write a backslash as `\\\\`")?;
        units.extend(plain.encode_utf16().chain([unit]));
        text = &escaped[length..];
    }
    units.extend(text.encode_utf16());
    String::from_utf16(&units).map(Cow::Owned).map_err(|_| "half of a surrogate pair is not a character")
}

/// The UTF-16 unit that what follows a backslash stands for, and the length of that.
fn escape(text: &str) -> Option<(u16, usize)> {
    let byte = match *text.as_bytes().first()? {
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'b' => 0x08,
        b'f' => 0x0c,
        itself @ (b'\\' | b'\'' | b'"' | b'/' | b'`') => itself,
        b'u' => return Some((digits(text.get(1..5)?, 16)?.try_into().ok()?, 5)),
        first @ b'0'..=b'7' => {
            let longest = if first <= b'3' { 3 } else { 2 };
            let length = text.bytes().take(longest).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
            return Some((digits(&text[..length], 8)?.try_into().ok()?, length));
        }
        _ => return None,
    };
    Some((byte.into(), 1))
}

/// The length of what looks like a number at the start of `text`.
pub(super) fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let continues = |&at: &usize| match bytes[at] {
        b'+' | b'-' => matches!(bytes[at - 1], b'e' | b'E' | b'p' | b'P'),
        other => other == b'.' || other.is_ascii_alphanumeric(),
    };
    1 + (1..bytes.len()).take_while(continues).count()
}

/// The value of a decimal, hexadecimal or octal literal.
pub(super) fn number(text: &str) -> Option<Content<'static>> {
    let sign: i8 = if text.starts_with('-') { -1 } else { 1 };
    let text = text.strip_prefix(['-', '+']).unwrap_or(text);
    let whole = text.strip_suffix(['l', 'L']).unwrap_or(text);
    let integer = match hexadecimal(whole) {
        Some(hexadecimal) => digits(hexadecimal, 16),
        None => digits(whole, if whole.starts_with('0') { 8 } else { 10 }),
    };
    if let Some(magnitude) = integer {
        return Some(Content::Integer(i128::from(sign) * magnitude));
    }
    let real = text.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(text);
    let is_bad_octal = text.starts_with('0') && text.bytes().all(|digit| digit.is_ascii_digit());
    let is_decimal = !is_bad_octal && real.starts_with(|first: char| first == '.' || first.is_ascii_digit());
    let magnitude = match hexadecimal(real) {
        Some(hexadecimal) => hexadecimal_float(hexadecimal)?,
        None if is_decimal || matches!(text, "NaN" | "Infinity") => real.parse().ok()?,
        None => return None,
    };
    Some(Content::Float(f64::from(sign) * magnitude))
}

fn hexadecimal(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or(text.strip_prefix("0X"))
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mantissa = digits(&[whole, fraction].concat(), 16)? as f64;
    let exponent = f64::from(exponent.parse::<i32>().ok()?) - 4.0 * fraction.len() as f64;
    // In two steps, since the power alone may be out of range where the product is not.
    let half = (exponent / 2.0).floor();
    Some(mantissa * half.exp2() * (exponent - half).exp2())
}

fn digits(text: &str, radix: u32) -> Option<i128> {
    i128::from_str_radix(text, radix).ok().filter(|_| !text.starts_with(['+', '-']))
}
