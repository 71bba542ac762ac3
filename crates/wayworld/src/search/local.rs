//! Dijkstra's search over the portals of one district, for routes that need never leave it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::walk::Walk;
use crate::tables::{DistrictIndex, Node};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Stop {
    cost: f32,
    parent: u32,
    /// The cost from here to the nearest target in the cluster, and that target.
    finish: f32,
    target: Node,
}

#[derive(Debug, Default)]
pub(super) struct Local {
    stops: Vec<Stop>,
    open: BinaryHeap<Reverse<(u32, u32)>>,
    /// The best route's vertices, from the start on.
    pub path: Vec<usize>,
}

impl Local {
    /// The nearest target by way of portals of the start's district, and the cost in cells.
    pub(super) fn run(
        &mut self,
        walk: &Walk<'_>,
        start: Node,
        targets: &[Node],
    ) -> Option<(Node, f32)> {
        let district_of = |node: &Node| (node.region, DistrictIndex::of(node.spot.stack).0);
        let mut near =
            targets.iter().filter(|target| district_of(target) == district_of(&start)).peekable();
        near.peek()?;
        let district =
            &walk.tables.region(start.region).live.districts[district_of(&start).1.get()];
        self.stops.clear();
        self.stops.resize(
            district.vertices.len(),
            Stop { cost: f32::INFINITY, parent: NONE, finish: f32::INFINITY, target: start },
        );
        for &target in near {
            walk.at(target).cluster.join(walk.rules, target.spot.slot, false, |portal, finish| {
                let stop = &mut self.stops[district.vertex(target.spot.stack, portal)];
                if finish < stop.finish {
                    (stop.finish, stop.target) = (finish, target);
                }
            });
        }
        self.open.clear();
        walk.at(start).cluster.join(walk.rules, start.spot.slot, true, |portal, cost| {
            self.reach(district.vertex(start.spot.stack, portal) as u32, cost, NONE);
        });
        let (mut best, mut last) = (f32::INFINITY, NONE);
        while let Some(Reverse((bits, vertex))) =
            self.open.pop().filter(|entry| f32::from_bits(entry.0.0) < best)
        {
            let Stop { cost, finish, .. } = self.stops[vertex as usize];
            if bits != cost.to_bits() {
                continue;
            }
            if cost + finish < best {
                (best, last) = (cost + finish, vertex);
            }
            district
                .edges
                .from(vertex as usize)
                .iter()
                .for_each(|edge| self.reach(edge.to, cost + edge.data, vertex));
        }
        let target = self.stops.get(last as usize)?.target;
        let before = |&vertex: &usize| {
            Some(self.stops[vertex].parent).filter(|&p| p != NONE).map(|p| p as usize)
        };
        self.path.clear();
        self.path.extend(std::iter::successors(Some(last as usize), before));
        self.path.reverse();
        Some((target, best))
    }

    #[inline]
    fn reach(&mut self, vertex: u32, cost: f32, parent: u32) {
        let stop = &mut self.stops[vertex as usize];
        if cost < stop.cost {
            (stop.cost, stop.parent) = (cost, parent);
            self.open.push(Reverse((cost.to_bits(), vertex)));
        }
    }
}
