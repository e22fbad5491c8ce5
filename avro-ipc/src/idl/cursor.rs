//! Steps through tokens, and reads the JSON values and annotations among them.

use avro_core::schema::Parser;
use avro_core::schema::build::{Place, Problem};
use avro_core::syntax::{Content, Member, Span, Tree};

use super::lexer::{Lexer, Token, TokenKind};
use super::{doc, literal};

/// A member of a JSON object, for each annotation and doc comment.
pub(super) type Attributes<'a> = Vec<Member<'a>>;

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    lexer: Lexer<'a>,
    pub(super) token: Token<'a>,
    previous_end: usize,
    pub(super) source: usize,
    pub(super) parser: Parser,
    depth: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(parser: Parser, source: usize, text: &'a str) -> Result<Self, Problem> {
        parser.check_size(source, text.len())?;
        let mut lexer = Lexer::new(source, text);
        Ok(Self { token: lexer.token()?, lexer, previous_end: 0, source, parser, depth: 0 })
    }

    pub(super) fn advance(&mut self) -> Result<Token<'a>, Problem> {
        self.previous_end = self.token.span.end;
        Ok(std::mem::replace(&mut self.token, self.lexer.token()?))
    }

    /// Whether the next token is this keyword or symbol.
    pub(super) fn is(&self, text: &str) -> bool {
        self.token.text == text
    }

    /// Whether the token `distance` places after the next is this keyword or symbol.
    pub(super) fn is_ahead(&self, distance: usize, text: &str) -> bool {
        let mut lexer = self.lexer.clone();
        std::iter::from_fn(|| lexer.token().ok()).nth(distance - 1).is_some_and(|token| token.text == text)
    }

    pub(super) fn eat(&mut self, text: &str) -> Result<bool, Problem> {
        if self.is(text) { self.advance().map(|_| true) } else { Ok(false) }
    }

    pub(super) fn expect(&mut self, text: &str) -> Result<(), Problem> {
        if self.eat(text)? { Ok(()) } else { Err(self.missing(&format!("`{text}`"))) }
    }

    /// Reads items with commas between them, and then `closing`.
    pub(super) fn list<T>(
        &mut self,
        closing: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, Problem>,
    ) -> Result<Vec<T>, Problem> {
        let mut items = Vec::new();
        while !self.eat(closing)? {
            if !items.is_empty() && !self.eat(",")? {
                return Err(self.missing(&format!("`,` or `{closing}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads a word as a JSON string.
    pub(super) fn name(&mut self, what: &str) -> Result<Tree<'a>, Problem> {
        let TokenKind::Word(word) = self.token.kind.clone() else { return Err(self.expected(what)) };
        Ok(Tree { span: self.advance()?.span, content: Content::String(word) })
    }

    pub(super) fn integer(&mut self, what: &str) -> Result<Tree<'a>, Problem> {
        let Some(content @ Content::Integer(_)) = literal::number(self.token.text) else {
            return Err(self.expected(what));
        };
        Ok(Tree { span: self.advance()?.span, content })
    }

    pub(super) fn value(&mut self) -> Result<Tree<'a>, Problem> {
        let start = self.token.span;
        let content = match self.token.text {
            "[" => Content::Array(self.nested(|this| this.list("]", Self::value))?),
            "{" => Content::Object(self.nested(|this| this.list("}", Self::member))?),
            _ => self.scalar()?,
        };
        Ok(self.tree(start, content))
    }

    fn member(&mut self) -> Result<Member<'a>, Problem> {
        let TokenKind::String(key) = self.token.kind.clone() else {
            return Err(self.expected("a key in double quotes"));
        };
        self.advance()?;
        self.expect(":")?;
        Ok((key, self.value()?))
    }

    fn scalar(&mut self) -> Result<Content<'a>, Problem> {
        let content = match (&self.token.kind, self.token.text) {
            (TokenKind::String(text), _) => Content::String(text.clone()),
            (_, "null") => Content::Null,
            (_, "true") => Content::Boolean(true),
            (_, "false") => Content::Boolean(false),
            (_, text) => literal::number(text).ok_or_else(|| self.expected("a JSON value"))?,
        };
        self.advance()?;
        Ok(content)
    }

    /// The doc comment before the next token, as the first of a declaration's attributes.
    pub(super) fn doc(&self) -> Attributes<'a> {
        let text = self.token.doc.map(|comment| Content::String(doc::read(comment).into()));
        text.map(|content| ("doc".into(), Tree { span: self.token.span, content })).into_iter().collect()
    }

    /// Reads any annotations, and appends them to `attributes`.
    pub(super) fn annotations(&mut self, mut attributes: Attributes<'a>) -> Result<Attributes<'a>, Problem> {
        while self.eat("@")? {
            let TokenKind::Word(key) = self.token.kind.clone() else {
                return Err(self.expected("an annotation's name"));
            };
            self.advance()?;
            self.expect("(")?;
            attributes.push((key, self.value()?));
            self.expect(")")?;
        }
        Ok(attributes)
    }

    /// Passes an opening bracket, and reads what is inside it.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Problem>) -> Result<T, Problem> {
        self.depth += 1;
        self.parser.check_depth(self.depth, self.place(self.token.span))?;
        self.advance()?;
        let inside = read(self);
        self.depth -= 1;
        inside
    }

    /// An object of `attributes` and the `members` that the syntax gives, which no annotation may replace.
    pub(super) fn object(
        &self,
        span: Span,
        mut attributes: Attributes<'a>,
        members: impl IntoIterator<Item = (&'static str, Tree<'a>)>,
    ) -> Result<Tree<'a>, Problem> {
        for (key, value) in members {
            self.refuse_annotation(&attributes, key)?;
            attributes.push((key.into(), value));
        }
        Ok(Tree { span, content: Content::Object(attributes) })
    }

    pub(super) fn refuse_annotation(&self, attributes: &Attributes<'a>, reserved: &str) -> Result<(), Problem> {
        match attributes.iter().find(|(key, _)| key == reserved) {
            Some((key, value)) => Err(Problem::invalid(self.place(value.span), format!("`@{key}` is reserved here"))),
            None => Ok(()),
        }
    }

    /// A value whose text runs from `start` to the last token read.
    pub(super) fn tree(&self, start: Span, content: Content<'a>) -> Tree<'a> {
        Tree { span: self.since(start), content }
    }

    pub(super) fn since(&self, start: Span) -> Span {
        Span { start: start.start, end: self.previous_end }
    }

    pub(super) fn place(&self, span: Span) -> Place {
        Place { source: self.source, span }
    }

    /// The fault of finding the next token in the place of `what`.
    pub(super) fn expected(&self, what: &str) -> Problem {
        self.unexpected(what, self.token.span)
    }

    /// As [`expected`](Self::expected), for punctuation. If the next token is on a later line, the fault is shown at
    /// the end of the earlier one, where the punctuation belongs.
    pub(super) fn missing(&self, what: &str) -> Problem {
        let gap = Span { start: self.previous_end, end: self.token.span.start };
        let is_later = self.lexer.slice(gap).contains('\n');
        self.unexpected(what, if is_later { Span { end: gap.start, ..gap } } else { self.token.span })
    }

    fn unexpected(&self, what: &str, span: Span) -> Problem {
        let found = match self.token.kind {
            TokenKind::End => "the end of the text".into(),
            _ => format!("`{}`", self.token.text),
        };
        Problem::syntax(self.place(span), format!("expected {what}, found {found}"))
    }
}

/// A JSON string that the text at `span` implies.
pub(super) fn string(span: Span, text: &str) -> Tree<'_> {
    Tree { span, content: Content::String(text.into()) }
}
