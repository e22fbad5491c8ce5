use std::borrow::Cow;

use super::{Json, Scanner, SyntaxError, Token, keep_last_of_each_key};

/// A range of bytes in a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The offset of the first byte.
    pub start: usize,
    /// The offset just past the last byte.
    pub end: usize,
}

/// A JSON value that borrows from its text and knows where each part came from.
#[derive(Clone, Debug)]
pub struct Tree<'a> {
    /// Where the value is in the text.
    pub span: Span,
    /// The value.
    pub content: Content<'a>,
}

/// A key and its value.
pub type Member<'a> = (Cow<'a, str>, Tree<'a>);

/// The value of a [`Tree`]. The variants mean what those of [`Json`] do.
#[derive(Clone, Debug)]
pub enum Content<'a> {
    /// `null`.
    Null,
    /// `true` or `false`.
    Boolean(bool),
    /// A number with no fraction or exponent.
    Integer(i128),
    /// Any other number.
    Float(f64),
    /// A string.
    String(Cow<'a, str>),
    /// An array.
    Array(Vec<Tree<'a>>),
    /// An object's members, in the order written. A key may repeat.
    Object(Vec<Member<'a>>),
}

impl<'a> Tree<'a> {
    /// Reads the scanner's next value.
    ///
    /// # Errors
    ///
    /// If no well-formed value comes next, or it is nested deeper than the scanner allows.
    // Inlined so that only arrays and objects cost a call, but not in debug builds, whose frames would grow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read(scanner: &mut Scanner<'a>) -> Result<Self, SyntaxError> {
        let token = scanner.peek()?;
        let start = scanner.offset();
        let content = match token {
            Token::Array => read_array(scanner),
            Token::Object => read_object(scanner),
            _ => read_scalar(scanner, token),
        }?;
        Ok(Self { span: Span { start, end: scanner.offset() }, content })
    }

    /// The kind of value.
    pub fn token(&self) -> Token {
        match self.content {
            Content::Null => Token::Null,
            Content::Boolean(_) => Token::Boolean,
            Content::Integer(_) | Content::Float(_) => Token::Number,
            Content::String(_) => Token::String,
            Content::Array(_) => Token::Array,
            Content::Object(_) => Token::Object,
        }
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Content::String(text) = &self.content { Some(text) } else { None }
    }

    /// The items, if this is an array.
    pub fn as_array(&self) -> Option<&[Self]> {
        if let Content::Array(items) = &self.content { Some(items) } else { None }
    }

    /// The members, if this is an object.
    pub fn as_object(&self) -> Option<&[Member<'a>]> {
        if let Content::Object(members) = &self.content { Some(members) } else { None }
    }

    /// The member called `key`, if this is an object that has one. Of several, the last counts.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_object()?.iter().rev().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// An owned copy, in which no key repeats.
    pub fn to_json(&self) -> Json {
        match &self.content {
            Content::Null => Json::Null,
            Content::Boolean(value) => Json::Boolean(*value),
            Content::Integer(value) => Json::Integer(*value),
            Content::Float(value) => Json::Float(*value),
            Content::String(text) => Json::String(text.as_ref().into()),
            // Plain loops, because a debug build spends a dozen stack frames on each `collect`.
            Content::Array(items) => {
                let mut copy = Vec::with_capacity(items.len());
                for item in items {
                    copy.push(item.to_json());
                }
                Json::Array(copy)
            }
            Content::Object(members) => {
                let mut copy = Vec::with_capacity(members.len());
                for (key, value) in members {
                    copy.push((key.as_ref().into(), value.to_json()));
                }
                keep_last_of_each_key(&mut copy);
                Json::Object(copy)
            }
        }
    }
}

#[inline(never)]
fn read_array<'a>(scanner: &mut Scanner<'a>) -> Result<Content<'a>, SyntaxError> {
    let mut items = Vec::new();
    scanner.begin_array()?;
    while scanner.next_item()? {
        // Most arrays are unions of two, and a first push would make room for four.
        if items.is_empty() {
            items.reserve_exact(2);
        }
        items.push(Tree::read(scanner)?);
    }
    Ok(Content::Array(items))
}

#[inline(never)]
fn read_object<'a>(scanner: &mut Scanner<'a>) -> Result<Content<'a>, SyntaxError> {
    let mut members = Vec::new();
    scanner.begin_object()?;
    while let Some(key) = scanner.next_key()? {
        members.push((key, Tree::read(scanner)?));
    }
    Ok(Content::Object(members))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn read_scalar<'a>(scanner: &mut Scanner<'a>, token: Token) -> Result<Content<'a>, SyntaxError> {
    match token {
        Token::Null => scanner.null().map(|()| Content::Null),
        Token::Boolean => scanner.boolean().map(Content::Boolean),
        Token::Number => {
            let number = scanner.number()?;
            Ok(number.text().parse().map_or_else(|_| Content::Float(number.to_f64()), Content::Integer))
        }
        _ => scanner.string().map(Content::String),
    }
}
