//! How small each type's smallest datum is, which tells the way out of a recursive type.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::Schema;
use crate::schema::Kind;

/// The size of a type that has no finite datum.
pub(super) const NO_DATUM: usize = usize::MAX;

/// For each node of the graph, the values in its smallest datum. This is Dijkstra's algorithm, with sums at records.
pub(super) fn smallest_sizes(schema: &Schema) -> Vec<usize> {
    let count = schema.node_count();
    let mut parents = vec![Vec::new(); count];
    // A record waits for all its fields, and a union for one branch.
    let (mut awaited, mut sums) = (vec![0_usize; count], vec![1_usize; count]);
    let mut settled = BinaryHeap::new();
    for node in schema.node_ids() {
        let (kind, index) = (&schema[node].kind, node.index());
        match kind {
            Kind::Record(record) => awaited[index] = record.fields.len(),
            Kind::Union(_) => awaited[index] = 1,
            Kind::Enum(declared) if declared.symbols.is_empty() => continue,
            Kind::Fixed(fixed) => sums[index] += fixed.size / 64,
            _ => {}
        }
        if awaited[index] == 0 {
            settled.push(Reverse((sums[index], index)));
        } else {
            kind.children().for_each(|child| parents[child.index()].push(index));
        }
    }
    let mut sizes = vec![NO_DATUM; count];
    while let Some(Reverse((size, index))) = settled.pop() {
        sizes[index] = size;
        for &parent in &parents[index] {
            if awaited[parent] > 0 {
                awaited[parent] -= 1;
                sums[parent] = sums[parent].saturating_add(size).min(NO_DATUM - 1);
                settled.extend((awaited[parent] == 0).then_some(Reverse((sums[parent], parent))));
            }
        }
    }
    sizes
}
