//! Cuts IDL into tokens.

use std::borrow::Cow;

use avro_core::schema::build::{Place, Problem};
use avro_core::syntax::Span;

use super::literal;

#[derive(Clone)]
pub(super) struct Token<'a> {
    pub(super) kind: TokenKind<'a>,
    /// As written. So a name in backticks never equals a keyword.
    pub(super) text: &'a str,
    pub(super) span: Span,
    /// The inside of the last doc comment before the token.
    pub(super) doc: Option<&'a str>,
}

#[derive(Clone, PartialEq)]
pub(super) enum TokenKind<'a> {
    /// A keyword or a name, without its backticks.
    Word(Cow<'a, str>),
    String(Cow<'a, str>),
    Number,
    /// Any other character.
    Symbol,
    End,
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    source: usize,
    text: &'a str,
    offset: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(source: usize, text: &'a str) -> Self {
        Self { source, text, offset: text.len() - text.trim_start_matches('\u{feff}').len() }
    }

    pub(super) fn token(&mut self) -> Result<Token<'a>, Problem> {
        let doc = self.skip_blanks()?;
        let start = self.offset;
        let kind = match self.rest().chars().next() {
            // Old editors end a file with Ctrl-Z, and the grammar ignores what follows it.
            None | Some('\u{1a}') => TokenKind::End,
            Some('"') => TokenKind::String(self.quoted()?),
            Some('0'..='9' | '-' | '+' | '.') => {
                self.offset += literal::number_length(self.rest());
                TokenKind::Number
            }
            Some(first) if starts_word(first) => TokenKind::Word(self.word()?),
            Some(other) => {
                self.offset += other.len_utf8();
                TokenKind::Symbol
            }
        };
        Ok(Token { kind, text: &self.text[start..self.offset], span: Span { start, end: self.offset }, doc })
    }

    pub(super) fn slice(&self, span: Span) -> &'a str {
        &self.text[span.start..span.end]
    }

    fn skip_blanks(&mut self) -> Result<Option<&'a str>, Problem> {
        let mut doc = None;
        loop {
            let rest = self.rest().trim_ascii_start();
            self.offset = self.text.len() - rest.len();
            if rest.starts_with("//") {
                self.offset += rest.find(['\n', '\r']).unwrap_or(rest.len());
            } else if let Some(comment) = rest.strip_prefix("/*") {
                let (inside, _) =
                    comment.split_once("*/").ok_or_else(|| self.fault(2, "this comment is never closed"))?;
                doc = inside.strip_prefix('*').or(doc);
                self.offset += inside.len() + "/**/".len();
            } else {
                return Ok(doc);
            }
        }
    }

    /// Reads parts joined by dots and hyphens.
    fn word(&mut self) -> Result<Cow<'a, str>, Problem> {
        let mut word = self.part()?;
        while let Some(next) = self.rest().strip_prefix(['.', '-'])
            && next.starts_with(starts_word)
        {
            word.to_mut().push_str(&self.rest()[..1]);
            self.offset += 1;
            word.to_mut().push_str(&self.part()?);
        }
        Ok(word)
    }

    fn part(&mut self) -> Result<Cow<'a, str>, Problem> {
        let rest = self.rest();
        if rest.starts_with('`') {
            return self.quoted();
        }
        let length = rest.len() - rest.trim_start_matches(continues_word).len();
        self.offset += length;
        Ok(rest[..length].into())
    }

    fn quoted(&mut self) -> Result<Cow<'a, str>, Problem> {
        let rest = self.rest();
        let length =
            literal::quoted_length(rest).ok_or_else(|| self.fault(1, "this quote is not closed on its line"))?;
        let text = literal::unescape(&rest[1..length - 1]).map_err(|why| self.fault(length, why))?;
        self.offset += length;
        Ok(text)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    fn fault(&self, length: usize, message: &str) -> Problem {
        let span = Span { start: self.offset, end: self.offset + length };
        Problem::syntax(Place { source: self.source, span }, message)
    }
}

/// Whether `text` is one part of a word with no need of backticks.
pub(super) fn is_plain(text: &str) -> bool {
    text.starts_with(starts_word) && text.chars().all(continues_word)
}

fn starts_word(character: char) -> bool {
    character.is_alphabetic() || matches!(character, '_' | '`')
}

fn continues_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
