//! A* over the portals of one district, for routes that need never leave it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::aim::Aim;
use super::joins::Joins;
use super::walk::Walk;
use crate::base::space::Column;
use crate::navigation::tables::Node;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Stop {
    cost: f32,
    parent: u32,
    /// The cost from here to the nearest target in the cluster, and that target's join.
    finish: f32,
    join: u32,
}

#[derive(Debug, Default)]
pub(super) struct Local {
    stops: Vec<Stop>,
    /// An estimate's bits, then the vertex.
    open: BinaryHeap<Reverse<u64>>,
    /// The best route's vertices, from the start on.
    pub path: Vec<usize>,
}

impl Local {
    /// The nearest target by way of portals of the start's district.
    pub(super) fn run(&mut self, walk: &Walk<'_>, aim: &Aim, joins: &Joins) -> Option<Node> {
        let start = joins.from_start.first()?;
        let near = (0..).zip(&joins.to_targets);
        let mut near =
            near.filter(|(_, join)| join.district_key() == start.district_key()).peekable();
        near.peek()?;
        let (district, key) = (walk.district(start.end), walk.tables.region(start.end.region).key);
        let unseen = Stop { cost: f32::INFINITY, parent: NONE, finish: f32::INFINITY, join: NONE };
        self.stops.clear();
        self.stops.resize(district.vertices.len(), unseen);
        for (index, join) in near {
            let stop = &mut self.stops[join.vertex];
            if join.cost < stop.finish {
                (stop.finish, stop.join) = (join.cost, index);
            }
        }
        let bound = |vertex: usize| {
            let vertex = district.vertices[vertex];
            let (origin, cell) = (vertex.stack.origin(key), i32::from(vertex.cell));
            let column = Column::new(origin.x + (cell & 15), origin.z + (cell >> 4));
            walk.rules.rough(aim.bound(walk.rules, column))
        };
        self.open.clear();
        joins.from_start.iter().for_each(|join| self.reach(join.vertex, join.cost, NONE, bound));
        let (mut best, mut last) = (f32::INFINITY, NONE);
        while let Some(Reverse(entry)) =
            self.open.pop().filter(|entry| f32::from_bits((entry.0 >> 32) as u32) < best)
        {
            let (vertex, Stop { cost, finish, .. }) =
                (entry as u32, self.stops[entry as u32 as usize]);
            if cost + finish < best {
                (best, last) = (cost + finish, vertex);
            }
            for edge in district.edges.from(vertex as usize) {
                self.reach(edge.to as usize, cost + edge.data, vertex, bound);
            }
        }
        let join = self.stops.get(last as usize)?.join;
        let before = |&vertex: &usize| {
            Some(self.stops[vertex].parent).filter(|&p| p != NONE).map(|p| p as usize)
        };
        self.path.clear();
        self.path.extend(std::iter::successors(Some(last as usize), before));
        self.path.reverse();
        Some(joins.to_targets[join as usize].end)
    }

    #[inline]
    fn reach(&mut self, vertex: usize, cost: f32, parent: u32, bound: impl Fn(usize) -> f32) {
        let stop = &mut self.stops[vertex];
        if cost < stop.cost {
            (stop.cost, stop.parent) = (cost, parent);
            self.open
                .push(Reverse(u64::from((cost + bound(vertex)).to_bits()) << 32 | vertex as u64));
        }
    }
}
