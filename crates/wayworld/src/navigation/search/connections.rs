//! Connects a search's start and targets to the hierarchy, through the portals of their clusters.

use super::walk::Walk;
use crate::navigation::tables::{DistrictIndex, Node, each_portal_cost};

/// A path between the start or a target and one portal of its cluster.
#[derive(Clone, Copy, Debug)]
pub(super) struct Connection {
    /// The start or the target.
    pub end: Node,
    /// The portal's vertex in its district.
    pub vertex: usize,
    /// In cells.
    pub cost: f32,
}

impl Connection {
    /// The region slot and district of `end`.
    pub(super) fn district_key(&self) -> (u16, DistrictIndex) {
        (self.end.region, DistrictIndex::of(self.end.spot.stack))
    }
}

#[derive(Debug, Default)]
pub(super) struct Connections {
    pub from_start: Vec<Connection>,
    pub to_targets: Vec<Connection>,
}

impl Connections {
    pub(super) fn find(&mut self, walk: &Walk<'_>, start: Node, targets: &[Node]) {
        self.from_start.clear();
        self.to_targets.clear();
        let add = |list: &mut Vec<Connection>, end: Node, outward| {
            let first = walk.district(end).vertex(end.spot.stack, 0);
            let found = |portal, cost| list.push(Connection { end, vertex: first + portal, cost });
            each_portal_cost(walk.cluster(end), walk.rules, end.spot.slot, outward, found);
        };
        add(&mut self.from_start, start, true);
        targets.iter().for_each(|&target| add(&mut self.to_targets, target, false));
    }
}
