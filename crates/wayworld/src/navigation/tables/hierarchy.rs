//! A region's clusters and districts, and the wires between its districts.

use std::sync::Arc;

use super::{Cluster, DISTRICTS, District, DistrictIndex, Gate, Rules};
use crate::base::space::Direction;
use crate::navigation::graph::{Moves, STACKS, Slot, Spot, StackIndex};

/// Which of a region's two hierarchies. They share everything that no record bears on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tier {
    /// Without blocks, doors and painted costs. Landmarks are measured here, so that those
    /// changes leave them valid.
    Plain,
    /// As the world is.
    Live,
}

/// What a search needs of a district's gate, looked up in advance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wire {
    pub cost: f32,
    /// The far terminal, if it is a step away in the same region.
    pub end: Option<(DistrictIndex, u16)>,
    pub has_doors: bool,
    pub is_link: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Hierarchy {
    pub clusters: Vec<Option<Arc<Cluster>>>,
    pub districts: Vec<Arc<District>>,
    /// For each district, one for each of its gates.
    pub wires: Vec<Arc<[Wire]>>,
}

impl Default for Hierarchy {
    fn default() -> Self {
        let (district, wires) = (Arc::new(District::default()), Arc::<[Wire]>::default());
        Self {
            clusters: vec![None; STACKS],
            districts: vec![district; DISTRICTS],
            wires: vec![wires; DISTRICTS],
        }
    }
}

impl Hierarchy {
    /// The cluster of a stack that exists.
    #[inline(always)]
    pub(crate) fn cluster(&self, stack: StackIndex) -> &Cluster {
        self.clusters[stack.get()].as_deref().expect("a node lies in a stack that exists")
    }

    /// The end of an exit of `slot`, which is at `from`, and its cluster.
    #[inline(always)]
    pub(super) fn follow(
        &self,
        moves: &Moves,
        from: Spot,
        slot: Slot,
        direction: Direction,
    ) -> (Spot, &Cluster) {
        let step = moves.get(slot.cell, direction);
        let stack = from.stack.moved(step.stack);
        let (far, sheet) = (self.cluster(stack), || {
            self.cluster(from.stack).stack.target_sheet(from.slot, direction)
        });
        let slot = if slot.is_sheeted() {
            far.stack.slot_at(step.cell, sheet())
        } else {
            step.cell.into()
        };
        (Spot { stack, slot }, far)
    }

    /// The terminal at a node of this region.
    pub(crate) fn terminal_at(&self, spot: Spot) -> Option<(DistrictIndex, u16)> {
        let portal = self.clusters[spot.stack.get()].as_ref()?.portal_at(spot.slot)?;
        let index = DistrictIndex::of(spot.stack).0;
        let district = &self.districts[index.get()];
        Some((index, district.terminal_of(district.vertex(spot.stack, portal))?))
    }

    /// Calls `found` with terminals that have a way from a node (`outward`) or to it, and a cost.
    /// A terminal comes once for each portal that serves it.
    pub(crate) fn join(
        &self,
        rules: &Rules,
        spot: Spot,
        outward: bool,
        mut found: impl FnMut(u16, f32),
    ) {
        let Some(cluster) = &self.clusters[spot.stack.get()] else { return };
        let district = &self.districts[DistrictIndex::of(spot.stack).0.get()];
        cluster.join(rules, spot.slot, outward, |portal, near| {
            let vertex = district.vertex(spot.stack, portal);
            let costs =
                district.vertices[vertex].group.range().zip(district.costs(vertex, outward));
            let ways = costs.map(|(terminal, far)| (terminal as u16, near + far.get()));
            ways.filter(|way| way.1.is_finite()).for_each(|(terminal, cost)| found(terminal, cost));
        });
    }

    /// Looks up again every wire that starts or ends in a district that has been rebuilt.
    pub(super) fn rewire(&mut self, rebuilt: &[DistrictIndex]) {
        for index in DistrictIndex::around(rebuilt) {
            let kept = if rebuilt.contains(&index) { &[][..] } else { &self.wires[index.get()] };
            let wire = |(at, gate): (usize, &Gate)| match kept.get(at) {
                Some(wire)
                    if gate
                        .near
                        .is_none_or(|stack| !rebuilt.contains(&DistrictIndex::of(stack).0)) =>
                {
                    *wire
                }
                _ => Wire {
                    cost: gate.cost,
                    end: gate.near.and_then(|stack| {
                        let slot = self.clusters[stack.get()].as_ref()?.find(gate.there)?;
                        self.terminal_at(Spot { stack, slot })
                    }),
                    has_doors: !gate.doors.is_empty(),
                    is_link: gate.direction.is_none(),
                },
            };
            self.wires[index.get()] =
                self.districts[index.get()].gates.iter().enumerate().map(wire).collect();
        }
    }
}
