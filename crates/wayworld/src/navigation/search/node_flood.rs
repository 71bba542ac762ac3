//! A small breadth-first search over nodes, for the few steps that polygons leave out.

use super::path::{NodePath, PathStep};
use super::walk::{Cursor, Walk};
use crate::base::space::Direction;
use crate::base::space::hash::FastSet;
use crate::navigation::tables::Node;

/// A node that a flood has reached.
#[derive(Clone, Copy, Debug)]
struct Reached {
    step: PathStep,
    /// The position in the flood of the node that the step leaves.
    parent: usize,
}

#[derive(Debug, Default)]
pub(super) struct NodeFlood {
    /// In the order in which they were reached, from the start on.
    reached: Vec<Reached>,
    seen: FastSet<Node>,
}

impl NodeFlood {
    /// Expands `start` and each node that passes `leads_on`, until it has visited `limit` nodes or
    /// finds one that passes `is_end`. Returns that node's index in the flood.
    pub(super) fn run<'a>(
        &mut self,
        walk: &Walk<'a>,
        start: Node,
        limit: usize,
        leads_on: impl Fn(&Cursor<'a>) -> bool,
        is_end: impl Fn(&Cursor<'a>) -> bool,
    ) -> Option<usize> {
        self.reached.clear();
        self.reached.push(Reached { step: PathStep::start(start), parent: 0 });
        self.seen.clear();
        self.seen.insert(start);
        for parent in 0..limit {
            let at = walk.at(self.reached.get(parent)?.step.node);
            if is_end(&at) {
                return Some(parent);
            }
            let exits = if parent == 0 || leads_on(&at) { at.slot.exits() } else { 0 };
            for direction in Direction::each(exits) {
                if let Some((to, cost)) = walk.step(&at, direction).found()
                    && self.seen.insert(to.node)
                {
                    let step = PathStep::new(&to, Some(direction), cost);
                    self.reached.push(Reached { step, parent });
                }
            }
        }
        None
    }

    /// The nodes that the last run reached, in order.
    pub(super) fn nodes(&self) -> impl Iterator<Item = Node> {
        self.reached.iter().map(|reached| reached.step.node)
    }

    /// The nodes that the last run reached by two-way steps alone.
    pub(super) fn two_way_nodes(&self, walk: &Walk<'_>) -> impl Iterator<Item = Node> {
        let mut are_two_way = Vec::<bool>::with_capacity(self.reached.len());
        for &Reached { step, parent } in &self.reached {
            let from = self.reached[parent].step.node;
            let is_undone =
                |way| are_two_way[parent] && walk.is_two_way(from, way, &walk.at(step.node));
            are_two_way.push(step.direction.is_none_or(is_undone));
        }
        self.nodes().zip(are_two_way).filter_map(|(node, is_two_way)| is_two_way.then_some(node))
    }

    /// Adds the steps from the start to the node at a position in the flood.
    pub(super) fn trace(&self, mut end: usize, path: &mut NodePath) {
        let first = path.len();
        while end > 0 {
            path.push(self.reached[end].step);
            end = self.reached[end].parent;
        }
        path[first..].reverse();
    }
}
