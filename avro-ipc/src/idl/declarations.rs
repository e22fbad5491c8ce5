//! Reads a file of IDL and the declarations in it.

use avro_core::schema::build::{Builder, Problem, Scope};
use avro_core::syntax::{Content, Tree};

use super::cursor::{Attributes, Cursor, string};
use super::lexer::TokenKind;
use crate::protocol::draft::{Draft, Entry, Format, Header, Import, MessageDraft, Subject};

/// About how many bytes of memory a byte of IDL becomes.
const GROWTH: usize = 16;

/// Reads the text numbered `source` into `builder`.
pub(crate) fn read(builder: &mut Builder, source: usize, text: &str) -> Result<Draft, Problem> {
    let cursor = Cursor::new(*builder.parser(), source, text)?;
    let mut reader = Reader { cursor, builder, entries: Vec::new(), copied: 0 };
    let subject = reader.file()?;
    if reader.cursor.token.kind != TokenKind::End {
        return Err(reader.cursor.expected("the end of the text"));
    }
    Ok(Draft { subject, entries: reader.entries })
}

struct Reader<'a, 'b> {
    cursor: Cursor<'a>,
    builder: &'b mut Builder,
    entries: Vec<Entry>,
    /// The bytes spent on giving one type to several fields, as in `int a, b;`.
    copied: usize,
}

impl<'a> Reader<'a, '_> {
    fn file(&mut self) -> Result<Subject, Problem> {
        let start = self.cursor.clone();
        let attributes = self.attributes()?;
        if self.cursor.eat("protocol")? {
            return self.protocol(attributes).map(Subject::Protocol);
        }
        self.cursor = start;
        self.schemas()
    }

    fn protocol(&mut self, attributes: Attributes<'a>) -> Result<Header, Problem> {
        self.cursor.refuse_annotation(&attributes, "types")?;
        self.cursor.refuse_annotation(&attributes, "messages")?;
        let name = self.declared_name(&attributes)?;
        let object = self.cursor.object(name.span, attributes, [("protocol", name)])?;
        let header = Header::read(self.cursor.source, &object)?;
        let scope = Scope { source: self.cursor.source, namespace: header.name.namespace() };
        self.cursor.expect("{")?;
        while !self.cursor.eat("}")? {
            if let Some(attributes) = self.import_or_type(scope)? {
                self.message(attributes, scope)?;
            }
        }
        Ok(header)
    }

    fn schemas(&mut self) -> Result<Subject, Problem> {
        let mut namespace = None;
        if self.cursor.eat("namespace")? {
            namespace = Some(self.cursor.name("a namespace")?);
            self.cursor.expect(";")?;
        }
        let scope = Scope { source: self.cursor.source, namespace: namespace.as_ref().and_then(Tree::as_str) };
        let mut subject = Subject::Nothing;
        if self.cursor.eat("schema")? {
            let main = self.builder.add(&self.cursor.inner_type()?, scope)?;
            self.cursor.expect(";")?;
            self.entries.push(Entry::Type(main));
            subject = Subject::Schema(main);
        }
        while self.cursor.token.kind != TokenKind::End {
            if self.import_or_type(scope)?.is_some() {
                let is_first = self.entries.is_empty() && namespace.is_none();
                let first = if is_first { "`protocol`, `namespace`, `schema`, " } else { "" };
                return Err(self.cursor.expected(&format!("{first}`record`, `error`, `enum`, `fixed` or `import`")));
            }
        }
        Ok(subject)
    }

    /// Reads an import or a named type. If something else comes, gives the attributes that were before it.
    fn import_or_type(&mut self, scope: Scope<'_>) -> Result<Option<Attributes<'a>>, Problem> {
        let attributes = self.attributes()?;
        let definition = match self.cursor.token.text {
            "fixed" => self.fixed(attributes)?,
            // A message may return a type that is called `record`.
            _ if self.cursor.is_ahead(2, "(") => return Ok(Some(attributes)),
            "import" => return self.import().map(|()| None),
            "record" | "error" => self.record(attributes)?,
            "enum" => self.enumeration(attributes)?,
            _ => return Ok(Some(attributes)),
        };
        self.entries.push(Entry::Type(self.builder.add(&definition, scope)?));
        Ok(None)
    }

    fn import(&mut self) -> Result<(), Problem> {
        self.cursor.advance()?;
        let format = match self.cursor.token.text {
            "idl" => Format::Idl,
            "protocol" => Format::Protocol,
            "schema" => Format::Schema,
            _ => return Err(self.cursor.expected("`idl`, `protocol` or `schema`")),
        };
        self.cursor.advance()?;
        let TokenKind::String(path) = &self.cursor.token.kind else {
            return Err(self.cursor.expected("a path in double quotes"));
        };
        let place = self.cursor.place(self.cursor.token.span);
        self.entries.push(Entry::Import(Import { format, path: path.to_string(), place }));
        self.cursor.advance()?;
        self.cursor.expect(";")
    }

    fn fixed(&mut self, attributes: Attributes<'a>) -> Result<Tree<'a>, Problem> {
        let (keyword, name) = (self.cursor.name("`fixed`")?, self.declared_name(&attributes)?);
        self.cursor.expect("(")?;
        let size = self.cursor.integer("a size")?;
        self.cursor.expect(")")?;
        self.cursor.expect(";")?;
        self.cursor.object(name.span, attributes, [("type", keyword), ("name", name), ("size", size)])
    }

    fn enumeration(&mut self, attributes: Attributes<'a>) -> Result<Tree<'a>, Problem> {
        let (keyword, name) = (self.cursor.name("`enum`")?, self.declared_name(&attributes)?);
        let span = name.span;
        self.cursor.expect("{")?;
        // The grammar allows annotations on a symbol, but a schema has nowhere to keep them.
        let symbols =
            self.cursor.list("}", |cursor| cursor.annotations(Vec::new()).and_then(|_| cursor.name("a symbol")))?;
        let mut members =
            vec![("type", keyword), ("name", name), ("symbols", Tree { span, content: Content::Array(symbols) })];
        if self.cursor.eat("=")? {
            members.push(("default", self.cursor.name("a symbol")?));
            self.cursor.expect(";")?;
        }
        self.cursor.object(span, attributes, members)
    }

    fn record(&mut self, attributes: Attributes<'a>) -> Result<Tree<'a>, Problem> {
        let (keyword, name) = (self.cursor.name("`record`")?, self.declared_name(&attributes)?);
        self.cursor.expect("{")?;
        let mut fields = Vec::new();
        while !self.cursor.eat("}")? {
            self.fields(&mut fields)?;
        }
        let fields = Tree { span: name.span, content: Content::Array(fields) };
        self.cursor.object(name.span, attributes, [("type", keyword), ("name", name), ("fields", fields)])
    }

    /// Reads one type and the fields that have it.
    fn fields(&mut self, fields: &mut Vec<Tree<'a>>) -> Result<(), Problem> {
        if !self.cursor.is_at_type() {
            return Err(self.cursor.expected("a field or `}`"));
        }
        let (start, doc_size) = (self.cursor.token.span, self.cursor.token.doc.map_or(0, str::len));
        let (doc, written) = (self.cursor.doc(), self.cursor.full_type()?);
        let shared = self.cursor.since(start);
        loop {
            fields.push(self.cursor.variable(doc.clone(), written.clone())?);
            if !self.cursor.eat(",")? {
                return self.cursor.expect(";");
            }
            self.copied = self.copied.saturating_add(doc_size + GROWTH * (shared.end - shared.start));
            self.cursor.parser.check_expansion(self.copied, self.cursor.place(shared))?;
        }
    }

    fn message(&mut self, attributes: Attributes<'a>, scope: Scope<'_>) -> Result<(), Problem> {
        let response = self.result_type()?;
        let name = self.cursor.name("a message's name")?;
        let span = name.span;
        self.cursor.expect("(")?;
        let parameters = self.cursor.list(")", |cursor| {
            let (doc, written) = (cursor.doc(), cursor.full_type()?);
            cursor.variable(doc, written)
        })?;
        let is_one_way = self.cursor.eat("oneway")?;
        let (throws, mut errors) = (self.cursor.token.span, Vec::new());
        if !is_one_way && self.cursor.eat("throws")? {
            while errors.is_empty() || self.cursor.eat(",")? {
                errors.push(self.cursor.inner_type()?);
            }
        }
        let members = [
            ("request", Tree { span, content: Content::Array(parameters) }),
            ("response", response),
            ("errors", self.cursor.tree(throws, Content::Array(errors))),
            ("one-way", Tree { span, content: Content::Boolean(is_one_way) }),
        ];
        self.cursor.expect(";")?;

        let object = self.cursor.object(span, attributes, members)?;
        let message = MessageDraft::read(self.builder, name.as_str().unwrap_or_default(), &object, scope)?;
        // Java lets IDL throw a plain record, but refuses the same in the JSON of a handshake.
        self.builder.mark_as_errors(message.errors);
        self.entries.push(Entry::Message(message));
        Ok(())
    }

    fn result_type(&mut self) -> Result<Tree<'a>, Problem> {
        if self.cursor.is("void") {
            return Ok(string(self.cursor.advance()?.span, "null"));
        }
        // Annotations before a message are the message's own, so those of its result need brackets.
        if self.cursor.eat("(")? {
            let annotated = self.cursor.inner_type()?;
            return self.cursor.expect(")").map(|()| annotated);
        }
        if !self.cursor.is_at_type() {
            return Err(self.cursor.expected("a declaration or `}`"));
        }
        Ok(self.cursor.plain_type(Vec::new())?.with_default(None))
    }

    fn attributes(&mut self) -> Result<Attributes<'a>, Problem> {
        self.cursor.annotations(self.cursor.doc())
    }

    /// Reads the name of a protocol or a named type that has these attributes.
    fn declared_name(&mut self, attributes: &Attributes<'a>) -> Result<Tree<'a>, Problem> {
        match attributes.iter().find(|(key, value)| key == "namespace" && value.as_str().is_none()) {
            Some((_, other)) => {
                Err(Problem::invalid(self.cursor.place(other.span), "expected a namespace in double quotes"))
            }
            None => self.cursor.name("a name"),
        }
    }
}
