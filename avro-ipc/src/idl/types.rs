//! Reads types, and the fields and parameters that have them.

use avro_core::schema::build::{Problem, is_primitive};
use avro_core::syntax::{Content, Span, Tree};

use super::cursor::{Attributes, Cursor, string};
use super::keywords::LOGICAL;
use super::lexer::TokenKind;

/// A type as written. The order of the branches of `T?` is not known until the default has been read.
#[derive(Clone)]
pub(super) struct WrittenType<'a> {
    tree: Tree<'a>,
    is_optional: bool,
}

impl<'a> WrittenType<'a> {
    /// The type of a field with this default, or of anything else.
    pub(super) fn with_default(self, default: Option<&Tree<'_>>) -> Tree<'a> {
        if !self.is_optional {
            return self.tree;
        }
        let span = self.tree.span;
        let mut branches = vec![string(span, "null"), self.tree];
        if default.is_some_and(|default| !matches!(default.content, Content::Null)) {
            branches.reverse();
        }
        Tree { span, content: Content::Array(branches) }
    }
}

impl<'a> Cursor<'a> {
    pub(super) fn is_at_type(&self) -> bool {
        self.is("@") || matches!(self.token.kind, TokenKind::Word(_))
    }

    /// Reads a type with its annotations.
    pub(super) fn full_type(&mut self) -> Result<WrittenType<'a>, Problem> {
        let annotations = self.annotations(Vec::new())?;
        self.plain_type(annotations)
    }

    pub(super) fn inner_type(&mut self) -> Result<Tree<'a>, Problem> {
        self.full_type().map(|written| written.with_default(None))
    }

    pub(super) fn plain_type(&mut self, annotations: Attributes<'a>) -> Result<WrittenType<'a>, Problem> {
        let tree = match self.token.text {
            "array" if self.is_ahead(1, "<") => self.collection(annotations, "items"),
            "map" if self.is_ahead(1, "<") => self.collection(annotations, "values"),
            // A union has nowhere to keep annotations. Java too takes them and drops them.
            "union" if self.is_ahead(1, "{") => self.union(),
            _ => return Ok(WrittenType { tree: self.simple_type(annotations)?, is_optional: self.eat("?")? }),
        }?;
        if self.is("?") {
            let message = "`?` may follow only a primitive or a name; write `union { null, ... }`";
            return Err(Problem::syntax(self.place(self.token.span), message));
        }
        Ok(WrittenType { tree, is_optional: false })
    }

    fn collection(&mut self, annotations: Attributes<'a>, inner_key: &'static str) -> Result<Tree<'a>, Problem> {
        let keyword = self.name("a type")?;
        let inner = self.nested(Self::inner_type)?;
        self.expect(">")?;
        self.object(self.since(keyword.span), annotations, [("type", keyword), (inner_key, inner)])
    }

    fn union(&mut self) -> Result<Tree<'a>, Problem> {
        let start = self.advance()?.span;
        let branches = self.nested(|this| this.list("}", Self::inner_type))?;
        Ok(self.tree(start, Content::Array(branches)))
    }

    fn simple_type(&mut self, annotations: Attributes<'a>) -> Result<Tree<'a>, Problem> {
        let word = self.token.text;
        let name = self.name("a type")?;
        let span = name.span;
        let (primitive, mut attributes) = if let Some(keyword) = LOGICAL.iter().find(|keyword| keyword.word == word) {
            (keyword.primitive, vec![("logicalType".into(), string(span, keyword.logical_type))])
        } else if word == "decimal" && self.is("(") {
            ("bytes", self.decimal(span)?)
        } else if annotations.is_empty() {
            return Ok(name);
        } else if is_primitive(word) {
            (word, Vec::new())
        } else {
            let message = "a reference to a type cannot be annotated; annotate its declaration, or the field's name";
            return Err(Problem::invalid(self.place(span), message));
        };
        attributes.extend(annotations);
        self.object(self.since(span), attributes, [("type", string(span, primitive))])
    }

    fn decimal(&mut self, start: Span) -> Result<Attributes<'a>, Problem> {
        self.expect("(")?;
        let precision = self.integer("a precision")?;
        let scale = if self.eat(",")? { self.integer("a scale")? } else { self.tree(start, Content::Integer(0)) };
        self.expect(")")?;
        if let (&Content::Integer(precision), Content::Integer(scale)) = (&precision.content, &scale.content)
            && !((1..=i32::MAX.into()).contains(&precision) && (0..=precision).contains(scale))
        {
            let message = "expected a precision of at least 1, and a scale from 0 to the precision";
            return Err(Problem::invalid(self.place(self.since(start)), message));
        }
        let members = [("logicalType", string(start, "decimal")), ("precision", precision), ("scale", scale)];
        Ok(members.map(|(key, value)| (key.into(), value)).into())
    }

    /// Reads what follows the type of a field or a parameter. `doc` is the comment that came before the type.
    pub(super) fn variable(&mut self, mut doc: Attributes<'a>, written: WrittenType<'a>) -> Result<Tree<'a>, Problem> {
        doc.extend(self.doc());
        let attributes = self.annotations(doc)?;
        let name = self.name("a name")?;
        let default = if self.eat("=")? { Some(self.value()?) } else { None };
        let span = name.span;
        let members = [("name", name), ("type", written.with_default(default.as_ref()))];
        self.object(span, attributes, members.into_iter().chain(default.map(|default| ("default", default))))
    }
}
