//! What is done to the graph once every name is known.

use super::names::Definition;
use super::{Builder, Problem};
use crate::schema::equality::{self, Detail};
use crate::schema::index::NameIndex;
use crate::schema::{Kind, Node, NodeId, Parser};

impl Builder {
    /// Points each forward reference at its definition.
    pub(super) fn link(&mut self) -> Result<(), Problem> {
        let Some(link) = self.names.linker()? else {
            return Ok(());
        };
        self.roots.iter_mut().chain(&mut self.thrown).for_each(&link);
        for node in &mut self.nodes {
            match &mut node.kind {
                Kind::Array(inner) | Kind::Map(inner) => link(inner),
                Kind::Union(union) => union.branches.iter_mut().for_each(&link),
                Kind::Record(record) => record.fields.iter_mut().for_each(|field| link(&mut field.node)),
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn check_unions(&mut self) -> Result<(), Problem> {
        for &(id, place) in &self.unions {
            let label = |branch: &NodeId| self.nodes[branch.0].kind.label();
            let Kind::Union(union) = &self.nodes[id.0].kind else { continue };
            let (index, repeat) = NameIndex::new(&union.branches, label);
            if let Some(position) = repeat {
                let label = label(&union.branches[position]);
                self.tolerate(|| Problem::invalid(place, format!("this union has two branches of type `{label}`")))?;
            }
            if let Kind::Union(union) = &mut self.nodes[id.0].kind {
                union.index = index;
            }
        }
        Ok(())
    }
}

/// A type may be defined again, as it is when two files each hold a copy, but only in the same way.
pub(super) fn check_redefinitions(nodes: &[Node], pairs: &[[Definition; 2]], parser: &Parser) -> Result<(), Problem> {
    let detail = if parser.is_lenient() { Detail::Encoding } else { Detail::Meaning };
    let Some([first, again]) = pairs.iter().find(|[a, b]| !equality::same_definition(nodes, a.node, b.node, detail))
    else {
        return Ok(());
    };
    let message = format!("`{}` has two definitions that differ", nodes[first.node.0].kind.label());
    Err(Problem::invalid(again.place, message).with_note("the other definition", first.place))
}

pub(super) fn mark_errors(nodes: &mut [Node], unions: &[NodeId]) {
    let thrown: Vec<NodeId> = unions.iter().flat_map(|union| nodes[union.0].kind.children()).collect();
    for id in thrown {
        if let Kind::Record(record) = &mut nodes[id.0].kind {
            record.is_error = true;
        }
    }
}
