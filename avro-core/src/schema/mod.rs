//! Schemas: immutable graphs of types.
#![allow(dead_code)]

mod index;
mod logical;
mod name;
mod node;
mod properties;

use std::ops::Index;
use std::sync::Arc;

pub use logical::LogicalType;
pub use name::Name;
pub use node::{Enum, Field, FieldDefault, Fixed, Kind, Node, NodeId, Order, Record, Union};
pub use properties::Properties;

/// A type that knows its own schema, as generated types do.
pub trait HasSchema {
    /// The schema that values of this type are written in.
    fn schema() -> &'static Schema;
}

/// An Avro schema: one type in a graph of types. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Schema {
    graph: Arc<Graph>,
    root: NodeId,
}

#[derive(Debug)]
struct Graph {
    nodes: Vec<Node>,
}

impl Schema {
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

    /// Whether a [`NodeId`] means the same in both schemas.
    pub fn shares_graph(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.graph, &other.graph)
    }

    /// The position in `union`, which is one of this graph's, of the branch with this [`Kind::label`].
    pub fn branch(&self, union: &Union, label: &str) -> Option<usize> {
        union.index.find(&union.branches, |&branch| self[branch].kind.label(), label)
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
