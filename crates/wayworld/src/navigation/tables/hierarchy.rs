//! A region's clusters and districts, and the gates between its districts.

use std::sync::Arc;

use super::bare_region::BareRegion;
use super::cluster::{Cluster, Gate, each_portal_cost};
use super::district::{DISTRICTS, District, DistrictIndex};
use super::rules::Rules;
use crate::base::space::Direction;
use crate::navigation::graph::{Moves, STACKS, Slot, Spot, StackIndex};

/// What a search reads of a district's gate, looked up in advance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ResolvedGate {
    pub cost: f32,
    /// The far terminal's district and index, if it is one step away in the same region.
    pub end: Option<(DistrictIndex, u16)>,
    pub has_doors: bool,
    pub is_link: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Hierarchy {
    /// By stack, including the ring of stacks around the region that hold its ghosts.
    pub(super) clusters: Vec<Option<Arc<Cluster>>>,
    pub districts: Vec<Arc<District>>,
    /// For each district, an entry for each of its gates.
    pub resolved_gates: Vec<Arc<[ResolvedGate]>>,
    /// The terminals of all districts.
    pub terminal_count: usize,
    /// Supplies clusters until the hierarchy is built. While it is set, the lists above are empty.
    pub(super) bare: Option<Arc<BareRegion>>,
}

impl Default for Hierarchy {
    fn default() -> Self {
        Self {
            clusters: vec![None; STACKS],
            districts: vec![Arc::default(); DISTRICTS],
            resolved_gates: vec![Arc::default(); DISTRICTS],
            terminal_count: 0,
            bare: None,
        }
    }
}

impl Hierarchy {
    pub(super) fn unbuilt(bare: Option<Arc<BareRegion>>) -> Self {
        Self {
            clusters: Vec::new(),
            districts: Vec::new(),
            resolved_gates: Vec::new(),
            terminal_count: 0,
            bare,
        }
    }

    /// The cluster of a stack, unless that has no nodes.
    #[inline(always)]
    pub(crate) fn get(&self, stack: StackIndex) -> Option<&Cluster> {
        match self.clusters.get(stack.get()) {
            Some(cluster) => cluster.as_deref(),
            None => self.bare_cluster(stack),
        }
    }

    #[cold]
    #[inline(never)]
    fn bare_cluster(&self, stack: StackIndex) -> Option<&Cluster> {
        self.bare.as_ref()?.cluster(stack)
    }

    /// The cluster of a stack that exists.
    #[inline(always)]
    pub(crate) fn cluster(&self, stack: StackIndex) -> &Cluster {
        self.get(stack).expect("a node lies in a stack that exists")
    }

    /// Takes an exit of the node at `from`, whose slot is `slot`. Gives its end and that end's
    /// cluster.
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
        let far = self.cluster(stack);
        let sheet = || self.cluster(from.stack).stack.target_sheet(from.slot, direction);
        let slot = far.stack.slot_at(step.cell, if slot.is_sheeted() { sheet() } else { 0 });
        (Spot { stack, slot }, far)
    }

    /// The district and index of the terminal at a node, if the node is one.
    pub(crate) fn terminal_at(&self, spot: Spot) -> Option<(DistrictIndex, u16)> {
        let portal = self.clusters[spot.stack.get()].as_ref()?.portal_at(spot.slot)?;
        let index = DistrictIndex::of(spot.stack);
        let district = &self.districts[index.get()];
        Some((index, district.terminal_of(district.vertex(spot.stack, portal))?))
    }

    /// Calls `found` with each terminal of its district that a node has a path to (`outward`) or
    /// from, and the cost. A terminal comes once for each portal that leads to it.
    pub(crate) fn each_terminal_cost(
        &self,
        rules: &Rules,
        spot: Spot,
        outward: bool,
        mut found: impl FnMut(u16, f32),
    ) {
        let Some(cluster) = &self.clusters[spot.stack.get()] else { return };
        let district = &self.districts[DistrictIndex::of(spot.stack).get()];
        each_portal_cost(cluster, rules, spot.slot, outward, |portal, near| {
            let vertex = district.vertex(spot.stack, portal);
            let terminals = district.vertices[vertex].group.range();
            for (terminal, far) in terminals.zip(district.costs(vertex, outward)) {
                if far.get().is_finite() {
                    found(terminal as u16, near + far.get());
                }
            }
        });
    }

    /// Looks up again the far end of every gate that starts or ends in a rebuilt district.
    pub(super) fn resolve_gates(&mut self, rebuilt: &[DistrictIndex]) {
        self.terminal_count = self.districts.iter().map(|district| district.terminals.len()).sum();
        for index in DistrictIndex::around(rebuilt) {
            let kept =
                if rebuilt.contains(&index) { &[][..] } else { &self.resolved_gates[index.get()] };
            let is_rebuilt = |stack| rebuilt.contains(&DistrictIndex::of(stack));
            let resolved = |(at, gate): (usize, &Gate)| match kept.get(at) {
                Some(&resolved) if !gate.near.is_some_and(is_rebuilt) => resolved,
                _ => ResolvedGate {
                    cost: gate.cost,
                    end: gate.near.and_then(|stack| {
                        let slot = self.clusters[stack.get()].as_ref()?.find(gate.there)?;
                        self.terminal_at(Spot { stack, slot })
                    }),
                    has_doors: !gate.doors.is_empty(),
                    is_link: gate.is_link(),
                },
            };
            self.resolved_gates[index.get()] =
                self.districts[index.get()].gates.iter().enumerate().map(resolved).collect();
        }
    }
}
