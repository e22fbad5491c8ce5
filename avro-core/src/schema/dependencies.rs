//! Puts named types in an order in which they can be defined.

use std::collections::HashMap;

use super::{NodeId, Schema};

impl Schema {
    /// The records, enums and fixeds that this schema is or uses.
    ///
    /// Each comes once, and after the types that it uses. Types that use each other come together, in the order in
    /// which they are met.
    pub fn named_types(&self) -> Vec<Self> {
        self.named_types_of([self.root])
    }

    /// As [`named_types`](Self::named_types), for several `roots` in this graph.
    #[doc(hidden)]
    pub fn named_types_of(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<Self> {
        // Gabow's search for strongly connected components, with its own stack, since a chain can be of any length.
        let mut ordered = Vec::new();
        let mut open = Vec::new();
        let mut group_starts: Vec<usize> = Vec::new();
        // For each node met, its position in `open` while it is there.
        let mut positions: HashMap<NodeId, Option<usize>> = HashMap::new();
        let mut steps: Vec<_> = roots.into_iter().map(Step::Enter).collect();
        steps.reverse();

        while let Some(step) = steps.pop() {
            match step {
                Step::Enter(id) => match positions.get(&id) {
                    None => {
                        positions.insert(id, Some(open.len()));
                        group_starts.push(open.len());
                        steps.push(Step::Leave(open.len()));
                        steps.extend(self[id].kind.children().rev().map(Step::Enter));
                        open.push(id);
                    }
                    Some(Some(position)) => while group_starts.pop_if(|start| *start > *position).is_some() {},
                    Some(None) => {}
                },
                Step::Leave(position) => {
                    if group_starts.pop_if(|start| *start == position).is_some() {
                        for id in open.drain(position..) {
                            positions.insert(id, None);
                            ordered.extend(self[id].kind.name().map(|_| self.at(id)));
                        }
                    }
                }
            }
        }
        ordered
    }
}

enum Step {
    Enter(NodeId),
    /// All that the node at this position uses has been seen.
    Leave(usize),
}
