//! Writes JSON text.

use std::fmt::{self, Display, Write};

/// Past this level lines are indented no further, so that the output stays in proportion to the input.
const MAX_INDENT: usize = 48;

/// Whether a terminal would act on a character, or reorder the text around it, rather than show it.
pub fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Shows text from a peer or a file on one line, with an escape for each character that [`is_unprintable`].
#[derive(Clone, Copy, Debug)]
pub struct Printable<'a>(pub &'a str);

impl Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| if is_unprintable(c) { c.escape_default().fmt(f) } else { f.write_char(c) })
    }
}

/// Appends `text` as a JSON string, escaping every character that [`is_unprintable`].
pub fn write_string(out: &mut String, text: &str) {
    out.reserve(text.len() + 2);
    out.push('"');
    // With no early exit, this test compiles to vector instructions.
    if text.bytes().fold(false, |found, byte| found | may_start_escape(byte)) {
        write_escaped(out, text);
    } else {
        out.push_str(text);
    }
    out.push('"');
}

/// Beyond ASCII, each character that [`is_unprintable`] starts with one of two bytes.
#[inline]
fn may_start_escape(byte: u8) -> bool {
    (byte < b' ') | (byte == b'"') | (byte == b'\\') | (byte == 0x7f) | (byte == 0xc2) | (byte == 0xe2)
}

fn write_escaped(out: &mut String, mut text: &str) {
    while let Some(at) = text.bytes().position(may_start_escape) {
        out.push_str(&text[..at]);
        let mut rest = text[at..].chars();
        match rest.next().expect("a character starts here") {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            character if is_unprintable(character) => {
                write!(out, "\\u{:04x}", u32::from(character)).expect("writing to a string cannot fail");
            }
            character => out.push(character),
        }
        text = rest.as_str();
    }
    out.push_str(text);
}

/// Lays out compact JSON, as this crate writes it, with a line for each member and item.
pub fn indent(compact: &str) -> String {
    let mut out = String::with_capacity(compact.len() * 2);
    let mut level = 0_usize;
    let new_line = |out: &mut String, level: usize| {
        out.push('\n');
        out.extend(std::iter::repeat_n("  ", level.min(MAX_INDENT)));
    };
    let mut characters = compact.chars().peekable();
    while let Some(character) = characters.next() {
        if matches!(character, '}' | ']') {
            level = level.saturating_sub(1);
            new_line(&mut out, level);
        }
        out.push(character);
        match character {
            '{' | '[' => match characters.next_if(|next| matches!(next, '}' | ']')) {
                Some(closing) => out.push(closing),
                None => {
                    level += 1;
                    new_line(&mut out, level);
                }
            },
            ',' => new_line(&mut out, level),
            ':' => out.push(' '),
            '"' => {
                while let Some(inside) = characters.next() {
                    out.push(inside);
                    match inside {
                        '\\' => out.extend(characters.next()),
                        '"' => break,
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
    out
}
