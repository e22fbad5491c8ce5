//! Builds one graph from many definitions, for parsers of protocols and IDL.
//!
//! To read schemas, [`Parser`] is enough.

mod defaults;
mod link;
mod names;
mod problem;
mod types;

use std::sync::Arc;

use defaults::WrittenDefault;
use names::Names;
pub use problem::{Place, Problem, Scope, Source};

use super::{Graph, Kind, LogicalType, Name, Node, NodeId, Parser, Properties, Schema};
use crate::syntax::Tree;

/// Collects definitions that may refer to each other in any order.
///
/// Each `add` method returns the position of its schema in what [`finish`](Self::finish) returns. After an error,
/// the builder is of no further use.
#[derive(Debug)]
pub struct Builder {
    parser: Parser,
    nodes: Vec<Node>,
    roots: Vec<NodeId>,
    names: Names,
    /// The one node of each primitive that has no attributes.
    bare_primitives: [Option<NodeId>; 8],
    depth: usize,
    expansion: usize,
    // These can be checked only once every name is known.
    unions: Vec<(NodeId, Place)>,
    defaults: Vec<WrittenDefault>,
    thrown: Vec<NodeId>,
}

impl Builder {
    /// An empty builder with the settings of `parser`.
    pub fn new(parser: Parser) -> Self {
        Self {
            parser,
            nodes: Vec::new(),
            roots: Vec::new(),
            names: Names::default(),
            bare_primitives: [None; 8],
            depth: 0,
            expansion: 0,
            unions: Vec::new(),
            defaults: Vec::new(),
            thrown: Vec::new(),
        }
    }

    /// The settings.
    pub fn parser(&self) -> &Parser {
        &self.parser
    }

    /// Adds a schema.
    ///
    /// # Errors
    ///
    /// If it is invalid in itself, or past a limit.
    pub fn add(&mut self, schema: &Tree<'_>, scope: Scope<'_>) -> Result<usize, Problem> {
        let root = self.schema(schema, scope)?;
        Ok(self.add_root(root))
    }

    /// Adds a record of a message's parameters. Nothing can refer to its name.
    ///
    /// # Errors
    ///
    /// If `fields` is not a valid array of fields, or is past a limit.
    pub fn add_parameters(&mut self, name: Name, fields: &Tree<'_>, scope: Scope<'_>) -> Result<usize, Problem> {
        let id = self.reserve();
        let record = self.record_of(id, name, fields, scope)?;
        self.fill(id, Kind::Record(record), Properties::default());
        Ok(self.add_root(id))
    }

    /// Makes each record among the branches of an added union an error type, as if it had been declared one.
    pub fn mark_as_errors(&mut self, union: usize) {
        self.thrown.push(self.roots[union]);
    }

    /// The names defined so far, in no order.
    pub fn defined(&self) -> impl Iterator<Item = &Name> {
        self.names.defined()
    }

    /// The references that nothing defines so far, leaving out the first `checked`, which is moved past them all.
    /// For each it gives the name meant, and the name without a namespace that would also do.
    pub fn undefined(&self, checked: &mut usize) -> Vec<(Name, Option<Name>)> {
        self.names.undefined(checked)
    }

    /// Joins the definitions, and gives the schema of each.
    ///
    /// # Errors
    ///
    /// If a name has no definition or two that differ, a union repeats a type, or a default does not fit its field.
    pub fn finish(mut self) -> Result<Vec<Schema>, Problem> {
        self.link()?;
        self.check_unions()?;
        defaults::encode(&mut self.nodes, self.defaults, &self.parser, self.expansion)?;
        link::check_redefinitions(&self.nodes, &self.names.redefinitions, &self.parser)?;
        link::mark_errors(&mut self.nodes, &self.thrown);
        let graph = Arc::new(Graph { nodes: self.nodes });
        Ok(self.roots.into_iter().map(|root| Schema { graph: Arc::clone(&graph), root }).collect())
    }

    fn add_root(&mut self, root: NodeId) -> usize {
        self.roots.push(root);
        self.roots.len() - 1
    }

    /// Makes room for a node, so that what is inside it can refer to it.
    fn reserve(&mut self) -> NodeId {
        self.push(Kind::Null, Properties::default())
    }

    fn fill(&mut self, id: NodeId, kind: Kind, properties: Properties) {
        self.nodes[id.0] = node(kind, properties);
    }

    fn push(&mut self, kind: Kind, properties: Properties) -> NodeId {
        self.nodes.push(node(kind, properties));
        NodeId(self.nodes.len() - 1)
    }

    /// Counts a copy of the namespace in `scope` against the limit.
    fn inherit(&mut self, scope: Scope<'_>, tree: &Tree<'_>) -> Result<(), Problem> {
        self.expand(scope.namespace.map_or(0, str::len), scope.place(tree))
    }

    fn expand(&mut self, bytes: usize, place: Place) -> Result<(), Problem> {
        self.expansion = self.expansion.saturating_add(bytes);
        self.parser.check_expansion(self.expansion, place)
    }

    /// Passes over a fault that does not stop data from being read, if the parser is lenient.
    fn tolerate(&self, problem: impl FnOnce() -> Problem) -> Result<(), Problem> {
        if self.parser.is_lenient() { Ok(()) } else { Err(problem()) }
    }
}

/// Whether `name`, written where a type is due, means a primitive type.
pub fn is_primitive(name: &str) -> bool {
    types::primitive(name).is_some()
}

fn node(kind: Kind, properties: Properties) -> Node {
    Node { logical_type: LogicalType::declared(&kind, &properties), kind, properties }
}
