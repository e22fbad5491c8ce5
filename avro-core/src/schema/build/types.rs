//! Turns the JSON of each kind of type into a node.

use super::defaults::WrittenDefault;
use super::names::{self, Definition};
use super::{Builder, Problem, Scope};
use crate::schema::index::NameIndex;
use crate::schema::{Enum, Field, Fixed, Kind, Name, NodeId, Order, Properties, Record, Union};
use crate::syntax::{Content, Tree};

/// What a union counts as against the limit on expansion. No other node can be written in only two bytes.
const UNION_COST: usize = 64;

pub(super) static PRIMITIVES: [Kind; 8] =
    [Kind::Null, Kind::String, Kind::Int, Kind::Long, Kind::Boolean, Kind::Double, Kind::Float, Kind::Bytes];

/// The position in [`PRIMITIVES`] of the one called `name`.
pub(super) fn primitive(name: &str) -> Option<usize> {
    PRIMITIVES.iter().position(|kind| kind.type_name() == name)
}

/// What records, enums and fixeds have in common.
struct Header {
    name: Name,
    doc: Option<String>,
    aliases: Vec<Name>,
    /// The node to fill.
    id: NodeId,
    /// The node that the name stands for. It is another if the name was defined before.
    first: NodeId,
}

impl Builder {
    pub(super) fn schema(&mut self, tree: &Tree<'_>, scope: Scope<'_>) -> Result<NodeId, Problem> {
        match &tree.content {
            Content::String(name) => self.reference(name, tree, scope),
            Content::Array(branches) => self.nested(tree, scope, |this| this.union(branches, tree, scope)),
            Content::Object(_) => self.object(tree, scope),
            _ => Err(scope.expected("a type", tree)),
        }
    }

    fn object(&mut self, object: &Tree<'_>, scope: Scope<'_>) -> Result<NodeId, Problem> {
        let type_name = scope.require(object, "a type", "type")?;
        match type_name.as_str() {
            Some("record" | "error") => self.nested(object, scope, |this| this.record(object, scope)),
            Some("array") => self.collection(object, scope, ("an array", "items"), Kind::Array),
            Some("map") => self.collection(object, scope, ("a map", "values"), Kind::Map),
            Some("enum") => self.enumeration(object, scope),
            Some("fixed") => self.fixed(object, scope),
            Some(name) => match primitive(name) {
                Some(position) => Ok(self.primitive(position, Properties::collect(object, |key| key == "type"))),
                None => self.reference(name, type_name, scope),
            },
            None => {
                self.tolerate(|| scope.expected("the name of a type", type_name))?;
                self.nested(object, scope, |this| this.schema(type_name, scope))
            }
        }
    }

    fn nested(
        &mut self,
        tree: &Tree<'_>,
        scope: Scope<'_>,
        build: impl FnOnce(&mut Self) -> Result<NodeId, Problem>,
    ) -> Result<NodeId, Problem> {
        self.depth += 1;
        self.parser.check_depth(self.depth, scope.place(tree))?;
        let built = build(self);
        self.depth -= 1;
        built
    }

    fn reference(&mut self, name: &str, tree: &Tree<'_>, scope: Scope<'_>) -> Result<NodeId, Problem> {
        if let Some(position) = primitive(name) {
            return Ok(self.primitive(position, Properties::default()));
        }
        self.inherit(scope, tree)?;
        Ok(self.names.refer(name, scope.namespace, scope.place(tree)))
    }

    fn primitive(&mut self, position: usize, properties: Properties) -> NodeId {
        let is_bare = properties.is_empty();
        if is_bare && let Some(id) = self.bare_primitives[position] {
            return id;
        }
        let id = self.push(PRIMITIVES[position].clone(), properties);
        if is_bare {
            self.bare_primitives[position] = Some(id);
        }
        id
    }

    fn collection(
        &mut self,
        object: &Tree<'_>,
        scope: Scope<'_>,
        (owner, inner_key): (&str, &str),
        kind: fn(NodeId) -> Kind,
    ) -> Result<NodeId, Problem> {
        let inner = scope.require(object, owner, inner_key)?;
        let inner = self.nested(object, scope, |this| this.schema(inner, scope))?;
        Ok(self.push(kind(inner), Properties::collect(object, |key| key == "type" || key == inner_key)))
    }

    fn union(&mut self, trees: &[Tree<'_>], tree: &Tree<'_>, scope: Scope<'_>) -> Result<NodeId, Problem> {
        self.expand(UNION_COST, scope.place(tree))?;
        let mut branches = Vec::with_capacity(trees.len());
        for branch in trees {
            let id = self.schema(branch, scope)?;
            if self.nodes.get(id.0).is_some_and(|node| matches!(node.kind, Kind::Union(_))) {
                return Err(Problem::invalid(scope.place(branch), "a union cannot be a branch of a union"));
            }
            branches.push(id);
        }
        let id = self.push(Kind::Union(Union { branches, index: NameIndex::default() }), Properties::default());
        self.unions.push((id, scope.place(tree)));
        Ok(id)
    }

    fn record(&mut self, object: &Tree<'_>, scope: Scope<'_>) -> Result<NodeId, Problem> {
        let Header { name, doc, aliases, id, first } = self.header(object, "a record", scope)?;
        let fields = scope.require(object, "a record", "fields")?;
        let record = self.record_of(id, name.clone(), fields, Scope { namespace: name.namespace(), ..scope })?;
        let is_error = object.get("type").and_then(Tree::as_str) == Some("error");
        let properties = named_properties(object, &["fields"]);
        self.fill(id, Kind::Record(Record { doc, aliases, is_error, ..record }), properties);
        Ok(first)
    }

    pub(super) fn record_of(
        &mut self,
        id: NodeId,
        name: Name,
        list: &Tree<'_>,
        scope: Scope<'_>,
    ) -> Result<Record, Problem> {
        let trees = list.as_array().ok_or_else(|| scope.expected("an array of fields", list))?;
        let mut fields = Vec::with_capacity(trees.len());
        for tree in trees {
            let node = self.schema(scope.require(tree, "a field", "type")?, scope)?;
            if let Some(default) = tree.get("default") {
                let (json, place) = (default.to_json(), scope.place(default));
                self.defaults.push(WrittenDefault { record: id, field: fields.len(), json, place });
            }
            fields.push(self.field(tree, node, scope)?);
        }
        let (index, repeat) = NameIndex::new(&fields, |field| &field.name);
        if let Some(position) = repeat {
            let place = scope.place(trees[position].get("name").unwrap_or(list));
            return Err(Problem::invalid(place, format!("the field `{}` is declared twice", fields[position].name)));
        }
        Ok(Record { name, doc: None, aliases: Vec::new(), fields, is_error: false, index })
    }

    fn field(&self, object: &Tree<'_>, node: NodeId, scope: Scope<'_>) -> Result<Field, Problem> {
        let is_used = |key: &str| matches!(key, "name" | "type" | "doc" | "default" | "order" | "aliases");
        Ok(Field {
            name: self.identifier(scope.require(object, "a field", "name")?, scope)?,
            node,
            doc: doc(object),
            default: None,
            order: object.get("order").map_or(Ok(Order::Ascending), |order| self.order(order, scope))?,
            aliases: self.aliases(object, scope)?.into_iter().map(String::from).collect(),
            properties: Properties::collect(object, is_used),
        })
    }

    fn order(&self, tree: &Tree<'_>, scope: Scope<'_>) -> Result<Order, Problem> {
        let is_written = |order: &Order| tree.as_str().is_some_and(|text| text.eq_ignore_ascii_case(order.name()));
        let order = [Order::Ascending, Order::Descending, Order::Ignore].into_iter().find(is_written);
        if order.is_none() {
            self.tolerate(|| Problem::invalid(scope.place(tree), r#"expected "ascending", "descending" or "ignore""#))?;
        }
        Ok(order.unwrap_or_default())
    }

    fn enumeration(&mut self, object: &Tree<'_>, scope: Scope<'_>) -> Result<NodeId, Problem> {
        let Header { name, doc, aliases, id, first } = self.header(object, "an enum", scope)?;
        let list = scope.require(object, "an enum", "symbols")?;
        let trees = list.as_array().ok_or_else(|| scope.expected("an array of symbols", list))?;
        let symbols = trees.iter().map(|symbol| self.identifier(symbol, scope)).collect::<Result<Vec<_>, _>>()?;
        let (index, repeat) = NameIndex::new(&symbols, |symbol| symbol);
        if let Some(position) = repeat {
            let message = format!("the symbol `{}` is declared twice", symbols[position]);
            return Err(Problem::invalid(scope.place(&trees[position]), message));
        }

        let mut enumeration = Enum { name, doc, aliases, symbols, default: None, index };
        // Java passes over a default that is not a string.
        if let Some(default) = object.get("default")
            && let Some(symbol) = default.as_str()
        {
            enumeration.default = enumeration.position(symbol);
            if enumeration.default.is_none() {
                let message = || format!("the default `{symbol}` is not a symbol of `{}`", enumeration.name);
                self.tolerate(|| Problem::invalid(scope.place(default), message()))?;
            }
        }
        let used: &[&str] = if enumeration.default.is_some() { &["symbols", "default"] } else { &["symbols"] };
        self.fill(id, Kind::Enum(enumeration), named_properties(object, used));
        Ok(first)
    }

    fn fixed(&mut self, object: &Tree<'_>, scope: Scope<'_>) -> Result<NodeId, Problem> {
        let Header { name, doc, aliases, id, first } = self.header(object, "a fixed", scope)?;
        let tree = scope.require(object, "a fixed", "size")?;
        let size = match &tree.content {
            Content::Integer(size) => i32::try_from(*size).ok(),
            // The specification's canonical form speaks of sizes in quotes.
            Content::String(size) if self.parser.is_lenient() => size.parse().ok(),
            _ => None,
        };
        let Some(size) = size.and_then(|size| usize::try_from(size).ok()) else {
            return Err(Problem::invalid(scope.place(tree), format!("expected a size from 0 to {}", i32::MAX)));
        };
        self.fill(id, Kind::Fixed(Fixed { name, doc, aliases, size }), named_properties(object, &["size"]));
        Ok(first)
    }

    fn header(&mut self, object: &Tree<'_>, owner: &str, scope: Scope<'_>) -> Result<Header, Problem> {
        let id = self.reserve();
        let name = self.type_name(object, owner, scope)?;
        let mut aliases = Vec::new();
        for alias in self.aliases(object, scope)? {
            self.inherit(Scope { namespace: name.namespace(), ..scope }, object)?;
            aliases.push(Name::new(alias, name.namespace()));
        }
        let place = scope.place(object.get("name").unwrap_or(object));
        let first = self.names.define(name.clone(), Definition { node: id, place });
        Ok(Header { name, doc: doc(object), aliases, id, first })
    }

    fn type_name(&mut self, object: &Tree<'_>, owner: &str, scope: Scope<'_>) -> Result<Name, Problem> {
        self.inherit(scope, object)?;
        if self.parser.is_lenient() && object.get("name").and_then(Tree::as_str).is_none() {
            // Some writers allow anonymous types.
            return Ok(Name::new(&format!("_Anonymous{}", self.nodes.len()), scope.namespace));
        }
        let tree = scope.require(object, owner, "name")?;
        let written = tree.as_str().ok_or_else(|| scope.expected("a name", tree))?;
        let name = Name::new(written, object.get("namespace").and_then(Tree::as_str).or(scope.namespace));
        if !name.full().split('.').all(names::is_valid) {
            self.tolerate(|| invalid_name(name.full(), tree, scope))?;
        }
        if primitive(name.full()).is_some() {
            self.tolerate(|| Problem::invalid(scope.place(tree), format!("`{name}` is the name of a primitive type")))?;
        }
        Ok(name)
    }

    /// The name of a field, or a symbol.
    fn identifier(&self, tree: &Tree<'_>, scope: Scope<'_>) -> Result<String, Problem> {
        let name = tree.as_str().ok_or_else(|| scope.expected("a name", tree))?;
        if !names::is_valid(name) {
            self.tolerate(|| invalid_name(name, tree, scope))?;
        }
        Ok(name.into())
    }

    /// An alias may be any string: that is how a writer's invalid name is mended.
    fn aliases<'t>(&self, object: &'t Tree<'_>, scope: Scope<'_>) -> Result<Vec<&'t str>, Problem> {
        let Some(tree) = object.get("aliases") else {
            return Ok(Vec::new());
        };
        let aliases: Option<Vec<_>> = tree.as_array().and_then(|items| items.iter().map(Tree::as_str).collect());
        if aliases.is_none() {
            self.tolerate(|| Problem::invalid(scope.place(tree), "expected the aliases as an array of strings"))?;
        }
        Ok(aliases.unwrap_or_default())
    }
}

/// Java passes over a doc that is not a string.
fn doc(object: &Tree<'_>) -> Option<String> {
    object.get("doc").and_then(Tree::as_str).map(String::from)
}

fn named_properties(object: &Tree<'_>, used: &[&str]) -> Properties {
    Properties::collect(object, |key| {
        matches!(key, "type" | "name" | "namespace" | "doc" | "aliases") || used.contains(&key)
    })
}

fn invalid_name(name: &str, tree: &Tree<'_>, scope: Scope<'_>) -> Problem {
    let rule = "expected a letter or `_`, then only letters, digits and `_`";
    Problem::invalid(scope.place(tree), format!("`{name}` is not a valid name: {rule}"))
}
