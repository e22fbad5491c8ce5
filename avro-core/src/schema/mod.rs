//! Schemas: immutable graphs of types.
//!
//! [`Schema::parse`] reads your own schema and [`Schema::parse_writer`] one that came with data. [`Parser`] holds
//! their limits, and reads several texts that refer to each other.

#[doc(hidden)]
pub mod build;
mod dependencies;
mod equality;
mod error;
mod fingerprint;
mod index;
mod logical;
mod memory;
mod name;
mod node;
mod parser;
mod print;
mod properties;

use std::ops::Index;
use std::str::FromStr;
use std::sync::Arc;

pub use error::{SchemaError, SchemaErrorKind};
pub use fingerprint::Fingerprint;
pub use logical::LogicalType;
pub use name::Name;
pub use node::{Enum, Field, FieldDefault, Fixed, Kind, Node, NodeId, Order, Record, Union};
pub use parser::Parser;
#[doc(hidden)]
pub use print::Printer;
pub use properties::Properties;

/// A type that knows its own schema, as generated types do.
pub trait HasSchema {
    /// The schema that values of this type are written in.
    fn schema() -> &'static Schema;
}

/// An Avro schema: one type in a graph of types. Cloning it is cheap.
///
/// It displays as JSON that loses nothing, indented with `{:#}`. Two schemas are equal if they say the same, docs and
/// properties included; to ask only whether they encode alike, compare their [canonical forms](Self::canonical_form).
///
/// ```
/// use avro_core::Schema;
///
/// let schema = Schema::parse(r#"{"type": "fixed", "name": "Id", "namespace": "shop", "size": 16}"#)?;
/// assert_eq!(schema.canonical_form(), r#"{"name":"shop.Id","type":"fixed","size":16}"#);
/// assert_eq!(Schema::parse(&schema.to_string())?, schema);
/// # Ok::<(), avro_core::SchemaError>(())
/// ```
#[derive(Clone)]
pub struct Schema {
    graph: Arc<Graph>,
    root: NodeId,
}

struct Graph {
    nodes: Vec<Node>,
}

impl Schema {
    /// Reads your own schema from JSON, strictly and with the default limits of [`Parser`].
    ///
    /// # Errors
    ///
    /// If the text is not a valid schema, or is past a limit.
    pub fn parse(text: &str) -> Result<Self, SchemaError> {
        Parser::new().parse(text)
    }

    /// Reads the schema that someone else wrote data with, [leniently](Parser::lenient).
    ///
    /// # Errors
    ///
    /// If the text does not say how to read data, or is past a limit.
    pub fn parse_writer(text: &str) -> Result<Self, SchemaError> {
        Parser::new().lenient().parse(text)
    }

    /// The id of the type that this schema describes.
    #[inline]
    pub fn root(&self) -> NodeId {
        self.root
    }

    /// The type that this schema describes: short for `&schema[schema.root()]`.
    #[inline]
    pub fn node(&self) -> &Node {
        &self[self.root]
    }

    /// The schema of another type in the same graph.
    pub fn at(&self, root: NodeId) -> Self {
        Self { graph: Arc::clone(&self.graph), root }
    }

    /// The number of nodes in the graph, reachable from the root or not. Each [`NodeId::index`] is below it.
    pub fn node_count(&self) -> usize {
        self.graph.nodes.len()
    }

    /// Every node in the graph.
    pub(crate) fn node_ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.node_count()).map(NodeId)
    }

    /// Whether a [`NodeId`] means the same in both schemas.
    pub(crate) fn shares_graph(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.graph, &other.graph)
    }

    /// Whether both are the very same type of one graph.
    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        self.root == other.root && Arc::ptr_eq(&self.graph, &other.graph)
    }

    /// The position in `union`, which is one of this graph's, of the branch with this [`Kind::label`].
    pub fn branch(&self, union: &Union, label: &str) -> Option<usize> {
        union.index.find(&union.branches, |&branch| self[branch].kind.label(), label)
    }
}

impl FromStr for Schema {
    type Err = SchemaError;

    fn from_str(text: &str) -> Result<Self, SchemaError> {
        Self::parse(text)
    }
}

/// # Panics
///
/// May panic if the id comes from another graph.
impl Index<NodeId> for Schema {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.graph.nodes[id.index()]
    }
}
