use std::borrow::Cow;
use std::fmt;

use super::{Faults, SyntaxError, string};

/// The kinds of JSON value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    /// `null`.
    Null,
    /// `true` or `false`.
    Boolean,
    /// A number, `NaN` or an infinity.
    Number,
    /// A string.
    String,
    /// An array.
    Array,
    /// An object.
    Object,
}

/// The kind as it reads in a sentence, such as "an array".
impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Null => "null",
            Self::Boolean => "a boolean",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Array => "an array",
            Self::Object => "an object",
        })
    }
}

/// A number as it was written, so that it is rounded once at most.
#[derive(Clone, Copy, Debug)]
pub struct Number<'a>(&'a str);

impl<'a> Number<'a> {
    /// The number's text.
    pub fn text(self) -> &'a str {
        self.0
    }

    /// The value, if it has no fraction or exponent and is in range.
    #[inline]
    pub fn as_i64(self) -> Option<i64> {
        self.0.parse().ok()
    }

    /// The nearest `f64`.
    #[inline]
    pub fn to_f64(self) -> f64 {
        self.0.parse().expect("the scanner checked the syntax")
    }

    /// The nearest `f32`.
    #[inline]
    pub fn to_f32(self) -> f32 {
        self.0.parse().expect("the scanner checked the syntax")
    }
}

/// Reads JSON a piece at a time, building nothing. A clone is a bookmark to come back to.
///
/// Each method fails with a [`SyntaxError`] if the text holds something else than it reads.
///
/// ```
/// let mut scanner = avro_core::syntax::Scanner::new("[1, 2]");
/// let mut sum = 0.0;
/// scanner.begin_array()?;
/// while scanner.next_item()? {
///     sum += scanner.number()?.to_f64();
/// }
/// scanner.finish()?;
/// assert_eq!(sum, 3.0);
/// # Ok::<(), avro_core::syntax::SyntaxError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scanner<'a> {
    text: &'a str,
    offset: usize,
    depth: usize,
    max_depth: usize,
    /// Whether an array or object has just begun, so that no comma is due.
    at_first: bool,
    string_faults: Faults,
}

impl<'a> Scanner<'a> {
    /// Starts at the beginning of `text`.
    pub fn new(text: &'a str) -> Self {
        let offset = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
        Self { text, offset, depth: 0, max_depth: 1024, at_first: false, string_faults: Faults::Refuse }
    }

    /// Sets how deep arrays and objects may nest. The default is 1,024.
    #[must_use]
    pub fn max_depth(self, max_depth: usize) -> Self {
        Self { max_depth, ..self }
    }

    pub(crate) fn string_faults(self, string_faults: Faults) -> Self {
        Self { string_faults, ..self }
    }

    /// The number of bytes read. After [`peek`](Self::peek), it is where the next value starts.
    #[inline]
    pub fn offset(&self) -> usize {
        self.offset
    }

    pub(crate) fn text(&self) -> &'a str {
        self.text
    }

    /// Tells the kind of the next value without reading it.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<Token, SyntaxError> {
        Ok(match self.next_byte()? {
            Some(b'"') => Token::String,
            Some(b'{') => Token::Object,
            Some(b'[') => Token::Array,
            Some(b'-' | b'0'..=b'9' | b'N' | b'I') => Token::Number,
            Some(b't' | b'f') => Token::Boolean,
            Some(b'n') => Token::Null,
            _ => return Err(self.expected("a value")),
        })
    }

    /// Reads `null`.
    #[inline]
    pub fn null(&mut self) -> Result<(), SyntaxError> {
        self.next_byte()?;
        if self.eat_word("null") { Ok(()) } else { Err(self.expected("null")) }
    }

    /// Reads `true` or `false`.
    #[inline]
    pub fn boolean(&mut self) -> Result<bool, SyntaxError> {
        let value = self.next_byte()? == Some(b't');
        if self.eat_word(if value { "true" } else { "false" }) { Ok(value) } else { Err(self.expected("a boolean")) }
    }

    /// Reads a number.
    #[inline]
    pub fn number(&mut self) -> Result<Number<'a>, SyntaxError> {
        self.next_byte()?;
        let start = self.offset;
        let negative = self.eat(b'-');
        if self.eat(b'0') || self.eat_digits() {
            if self.eat(b'.') && !self.eat_digits() {
                return Err(self.expected("a digit"));
            }
            if self.eat(b'e') || self.eat(b'E') {
                let _signed = self.eat(b'+') || self.eat(b'-');
                if !self.eat_digits() {
                    return Err(self.expected("a digit"));
                }
            }
        } else if !(self.eat_word("Infinity") || (!negative && self.eat_word("NaN"))) {
            return Err(self.expected("a number"));
        }
        Ok(Number(&self.text[start..self.offset]))
    }

    /// Reads a string, which is borrowed unless it has escapes.
    #[inline(always)]
    pub fn string(&mut self) -> Result<Cow<'a, str>, SyntaxError> {
        self.punctuation(b'"', "a string")?;
        string::read(self.text, &mut self.offset, self.string_faults)
    }

    /// Reads `[`. Then call [`next_item`](Self::next_item) until it is false.
    #[inline]
    pub fn begin_array(&mut self) -> Result<(), SyntaxError> {
        self.begin(b'[', "an array")
    }

    /// Whether an item follows. If none does, reads the array's end.
    #[inline(always)]
    pub fn next_item(&mut self) -> Result<bool, SyntaxError> {
        self.next_element(b']', "`,` or `]`")
    }

    /// Reads `{`. Then call [`next_key`](Self::next_key) until it is `None`.
    #[inline]
    pub fn begin_object(&mut self) -> Result<(), SyntaxError> {
        self.begin(b'{', "an object")
    }

    /// Reads a key and its colon, or else the object's end.
    #[inline(always)]
    pub fn next_key(&mut self) -> Result<Option<Cow<'a, str>>, SyntaxError> {
        if !self.next_element(b'}', "`,` or `}`")? {
            return Ok(None);
        }
        self.punctuation(b'"', "a key in double quotes")?;
        let key = string::read(self.text, &mut self.offset, self.string_faults)?;
        self.punctuation(b':', "`:`")?;
        Ok(Some(key))
    }

    /// Checks and passes over one value.
    pub fn skip(&mut self) -> Result<(), SyntaxError> {
        match self.peek()? {
            Token::Null => self.null(),
            Token::Boolean => self.boolean().map(drop),
            Token::Number => self.number().map(drop),
            Token::String => self.string().map(drop),
            Token::Array => {
                self.begin_array()?;
                while self.next_item()? {
                    self.skip()?;
                }
                Ok(())
            }
            Token::Object => {
                self.begin_object()?;
                while self.next_key()?.is_some() {
                    self.skip()?;
                }
                Ok(())
            }
        }
    }

    /// Whether nothing is left but white space and comments.
    pub fn is_at_end(&mut self) -> Result<bool, SyntaxError> {
        Ok(self.next_byte()?.is_none())
    }

    /// Checks that nothing is left but white space and comments.
    pub fn finish(&mut self) -> Result<(), SyntaxError> {
        if self.is_at_end()? { Ok(()) } else { Err(self.expected("the end of the text")) }
    }

    #[inline]
    fn begin(&mut self, bracket: u8, what: &str) -> Result<(), SyntaxError> {
        self.punctuation(bracket, what)?;
        if self.depth >= self.max_depth {
            return Err(SyntaxError::too_deep(self.text, self.offset - 1, self.max_depth));
        }
        self.depth += 1;
        self.at_first = true;
        Ok(())
    }

    #[inline]
    fn next_element(&mut self, closing: u8, what: &str) -> Result<bool, SyntaxError> {
        let at_first = std::mem::take(&mut self.at_first);
        if self.next_byte()? == Some(closing) {
            self.offset += 1;
            self.depth = self.depth.saturating_sub(1);
            return Ok(false);
        }
        if at_first || self.eat(b',') { Ok(true) } else { Err(self.expected(what)) }
    }

    #[inline]
    fn punctuation(&mut self, byte: u8, what: &str) -> Result<(), SyntaxError> {
        self.next_byte()?;
        if self.eat(byte) { Ok(()) } else { Err(self.expected(what)) }
    }

    /// Passes white space and comments, and tells what follows them.
    #[inline]
    fn next_byte(&mut self) -> Result<Option<u8>, SyntaxError> {
        loop {
            match self.byte() {
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.offset += 1,
                Some(b'/') => self.skip_comment()?,
                other => return Ok(other),
            }
        }
    }

    #[cold]
    fn skip_comment(&mut self) -> Result<(), SyntaxError> {
        let rest = &self.text[self.offset..];
        self.offset += if rest.starts_with("//") {
            rest.find(['\n', '\r']).unwrap_or(rest.len())
        } else if let Some(comment) = rest.strip_prefix("/*") {
            let unclosed = || SyntaxError::unclosed_comment(self.text, self.offset);
            comment.find("*/").ok_or_else(unclosed)? + "/**/".len()
        } else {
            return Err(self.expected("`//` or `/*`"));
        };
        Ok(())
    }

    #[inline]
    fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.offset).copied()
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.byte() == Some(byte);
        self.offset += usize::from(found);
        found
    }

    #[inline]
    fn eat_word(&mut self, word: &str) -> bool {
        let found = self.text.as_bytes()[self.offset..].starts_with(word.as_bytes());
        self.offset += if found { word.len() } else { 0 };
        found
    }

    #[inline]
    fn eat_digits(&mut self) -> bool {
        let digits = leading_digits(&self.text.as_bytes()[self.offset..]);
        self.offset += digits;
        digits > 0
    }

    #[cold]
    fn expected(&self, what: &str) -> SyntaxError {
        let rest = &self.text[self.offset..];
        let word: String = rest.chars().take_while(|c| c.is_alphanumeric()).take(20).collect();
        let found = match rest.chars().next() {
            None => "the end of the text".into(),
            Some('"') => "a string".into(),
            Some('\0') => "a zero byte (text must be UTF-8, not UTF-16)".into(),
            Some(_) if !word.is_empty() => format!("`{word}`"),
            Some(other) if other.is_ascii_graphic() => format!("`{other}`"),
            Some(other) => format!("`{}`", other.escape_debug()),
        };
        SyntaxError::new(self.text, self.offset, format!("expected {what}, found {found}"))
    }
}

/// Eight bytes at a time: a loop over bytes mispredicts on numbers of mixed length.
#[inline]
fn leading_digits(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let values = u64::from_le_bytes(*word) ^ (ONES * u64::from(b'0'));
        // Sets the high bit of the first byte above 9. Later bytes may be wrong, and are not looked at.
        let others = (values | values.wrapping_add(ONES * 0x76)) & (ONES << 7);
        if others != 0 {
            return index * 8 + others.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + tail.iter().take_while(|byte| byte.is_ascii_digit()).count()
}
