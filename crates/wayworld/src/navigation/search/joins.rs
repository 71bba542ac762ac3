//! Where a search's ends meet the hierarchy.

use super::walk::Walk;
use crate::navigation::tables::{District, DistrictIndex, Node};

/// A portal of an end's cluster, and the cost between the two in cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct Join {
    pub end: Node,
    /// The portal's vertex in its district.
    pub vertex: usize,
    pub cost: f32,
}

impl Join {
    pub(super) fn district_key(&self) -> (u16, DistrictIndex) {
        (self.end.region, DistrictIndex::of(self.end.spot.stack).0)
    }
}

#[derive(Debug, Default)]
pub(super) struct Joins {
    pub from_start: Vec<Join>,
    pub to_targets: Vec<Join>,
}

impl Joins {
    pub(super) fn find(&mut self, walk: &Walk<'_>, start: Node, targets: &[Node]) {
        self.from_start.clear();
        self.to_targets.clear();
        let add = |list: &mut Vec<Join>, end: Node, outward| {
            let first = walk.district(end).vertex(end.spot.stack, 0);
            walk.cluster(end).join(walk.rules, end.spot.slot, outward, |portal, cost| {
                list.push(Join { end, vertex: first + portal, cost });
            });
        };
        add(&mut self.from_start, start, true);
        targets.iter().for_each(|&target| add(&mut self.to_targets, target, false));
    }
}

impl<'a> Walk<'a> {
    #[inline]
    pub(super) fn district(&self, node: Node) -> &'a District {
        &self.tables.region(node.region).live.districts[DistrictIndex::of(node.spot.stack).0.get()]
    }
}
