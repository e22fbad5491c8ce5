//! Directed graphs over `0..len`. Nothing here recurses, as a chain of types can be long.

pub(super) struct Graph {
    successors: Vec<Vec<usize>>,
    predecessors: Vec<Vec<usize>>,
}

impl Graph {
    pub(super) fn new(successors: Vec<Vec<usize>>) -> Self {
        let mut predecessors = vec![Vec::new(); successors.len()];
        for (from, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|&to| predecessors[to].push(from));
        }
        Self { successors, predecessors }
    }

    /// For each node, whether it is a target or has a path to one.
    pub(super) fn reaches(&self, is_target: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut reaches = vec![false; self.successors.len()];
        let mut pending: Vec<_> = (0..reaches.len()).filter(|&node| is_target(node)).collect();
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut reaches[node], true) {
                pending.extend(&self.predecessors[node]);
            }
        }
        reaches
    }

    /// For each node, its strongly connected component (Kosaraju's algorithm). An edge lies on a cycle exactly if its
    /// ends are in the same one.
    pub(super) fn components(&self) -> Vec<usize> {
        let mut components = vec![None; self.successors.len()];
        for root in self.postorder().into_iter().rev() {
            let mut pending = vec![root];
            while let Some(node) = pending.pop() {
                if components[node].is_none() {
                    components[node] = Some(root);
                    pending.extend(&self.predecessors[node]);
                }
            }
        }
        components.into_iter().flatten().collect()
    }

    /// For each node, whether it lies on a cycle.
    pub(super) fn cyclic(&self) -> Vec<bool> {
        let components = self.components();
        let nodes = self.successors.iter().zip(&components);
        nodes.map(|(targets, &component)| targets.iter().any(|&to| components[to] == component)).collect()
    }

    fn postorder(&self) -> Vec<usize> {
        let mut unvisited: Vec<_> = self.successors.iter().map(|targets| Some(targets.iter())).collect();
        let (mut order, mut path) = (Vec::new(), Vec::new());
        for root in 0..unvisited.len() {
            path.extend(unvisited[root].take().map(|targets| (root, targets)));
            while let Some((node, targets)) = path.last_mut() {
                if let Some(&next) = targets.next() {
                    path.extend(unvisited[next].take().map(|targets| (next, targets)));
                } else {
                    order.push(*node);
                    path.pop();
                }
            }
        }
        order
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_nodes_that_lead_back_to_themselves_are_cyclic() {
        let graph = Graph::new(vec![vec![1], vec![2], vec![1, 3], vec![4], vec![4], vec![]]);
        assert_eq!(graph.cyclic(), [false, true, true, false, true, false]);
        assert_eq!(graph.reaches(|node| node == 3), [true, true, true, true, false, false]);
    }
}
