//! Turns a route over portals into steps by walking the tables.
//!
//! Every step is checked against the live words, so `None` means that the tables are behind.

use super::coarse::Visit;
use super::trail::{Stride, Trail};
use super::walk::{Cursor, Walk};
use crate::space::Direction;
use crate::tables::{ARRIVED, District, DistrictIndex, Node};

/// Buffers for the parts of a route that the tables give backwards.
#[derive(Debug, Default)]
pub(super) struct Reversal {
    vertices: Vec<usize>,
    directions: Vec<Direction>,
}

pub(super) struct Unpacker<'a, 'b> {
    walk: &'b Walk<'a>,
    at: Cursor<'a>,
    trail: &'b mut Trail,
    reversal: &'b mut Reversal,
}

impl<'a, 'b> Unpacker<'a, 'b> {
    pub(super) fn new(
        walk: &'b Walk<'a>,
        start: Node,
        trail: &'b mut Trail,
        reversal: &'b mut Reversal,
    ) -> Self {
        let at = walk.at(start);
        trail.clear();
        trail.push(Stride::new(&at, None, 0));
        Self { walk, at, trail, reversal }
    }

    /// Follows vertices of the start's district, and goes on to a target in the last one's cluster.
    pub(super) fn by_vertices(mut self, vertices: &[usize], target: Node) -> Option<()> {
        let district = self.district();
        vertices.iter().try_for_each(|&vertex| self.go_to_vertex(district, vertex))?;
        self.leave_portal(district.vertices[*vertices.last()?].plane.into(), target)
    }

    /// Follows terminals, and goes on to a target in the last one's district. `ends` are the
    /// vertices of the portals by which the start's cluster is left and the target's is entered.
    pub(super) fn by_terminals(
        mut self,
        chain: &[Visit],
        ends: [usize; 2],
        target: Node,
    ) -> Option<()> {
        let [mut vertex, last] = ends;
        self.go_to_vertex(self.district(), vertex)?;
        for visit in chain {
            let district = self.district();
            if let Some(gate) = visit.gate().map(|gate| &district.gates[gate]) {
                match gate.direction {
                    Some(direction) => self.walk.extend(self.trail, &mut self.at, direction)?,
                    None => self.walk.extend_by_link(self.trail, &mut self.at, gate.there)?,
                };
                vertex = self.district().terminals[usize::from(visit.id.terminal)].vertex.into();
                continue;
            }
            while vertex != usize::from(district.terminals[usize::from(visit.id.terminal)].vertex) {
                vertex = district.hop(vertex, visit.id.terminal, true);
                self.go_to_vertex(district, vertex)?;
            }
        }
        let (district, terminal) = (self.district(), chain.last()?.id.terminal);
        let back = std::iter::successors(Some(last), |&at| {
            (at != vertex).then(|| district.hop(at, terminal, false))
        });
        self.reversal.vertices.clear();
        self.reversal.vertices.extend(back);
        while let Some(vertex) = self.reversal.vertices.pop() {
            self.go_to_vertex(district, vertex)?;
        }
        self.leave_portal(district.vertices[last].plane.into(), target)
    }

    fn district(&self) -> &'a District {
        &self.at.region.live.districts[DistrictIndex::of(self.at.node.spot.stack).0.get()]
    }

    /// Walks to a portal of this cluster, or steps through a gate to one of the next.
    fn go_to_vertex(&mut self, district: &District, vertex: usize) -> Option<()> {
        let (goal, cluster) = (district.vertices[vertex], self.at.cluster);
        if goal.stack != self.at.node.spot.stack {
            let next = self.at.region.live.clusters[goal.stack.get()].as_ref()?;
            let there = next.place(next.slots[usize::from(goal.slot)]);
            return self.step(self.walk.lattice().direction(self.at.column(), there.column())?);
        }
        let tree = cluster.plane(goal.plane.into());
        if self.walk.has_records && cluster.stack.is_marked() {
            while let way @ ..ARRIVED = tree[usize::from(self.at.node.spot.slot)] & 15 {
                self.step(Direction(way))?;
            }
            return Some(());
        }
        let (walk, trail, mut at) = (self.walk, &mut *self.trail, self.at);
        let mut weight = walk.weight(&at);
        while let way @ ..ARRIVED = tree[usize::from(at.node.spot.slot)] & 15 {
            let direction = Direction(way);
            let to = at.at_slot(cluster.after(walk.moves, at.node.spot.slot, at.slot, direction));
            let weights = [weight, walk.weight(&to)];
            trail.push(Stride::new(
                &to,
                Some(direction),
                walk.rules.step(direction, weights, to.slot.floor - at.slot.floor),
            ));
            (at, weight) = (to, weights[1]);
        }
        self.at = at;
        Some(())
    }

    fn step(&mut self, direction: Direction) -> Option<()> {
        self.walk.extend(self.trail, &mut self.at, direction).map(drop)
    }

    /// Walks from the portal that it stands on to a node of the same cluster.
    fn leave_portal(mut self, plane: usize, target: Node) -> Option<()> {
        let (cluster, lattice, moves) = (self.at.cluster, self.walk.lattice(), self.walk.moves);
        let mut index = target.spot.slot;
        self.reversal.directions.clear();
        while let way @ ..ARRIVED = cluster.plane(plane)[usize::from(index)] >> 4 {
            let (back, forth) = (Direction(way), lattice.opposite(Direction(way)));
            index = match cluster.symmetric {
                true => cluster.after(moves, index, cluster.slots[usize::from(index)], back),
                false => cluster.before(moves, plane, index, [back, forth]),
            };
            self.reversal.directions.push(forth);
        }
        while let Some(direction) = self.reversal.directions.pop() {
            self.step(direction)?;
        }
        (self.at.node == target).then_some(())
    }
}
