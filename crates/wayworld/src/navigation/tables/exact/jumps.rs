//! Precomputed jumps, in the manner of JPS+ (Harabor and Grastien, "Improving jump point search",
//! 2014).
//!
//! For each node and direction, a jump says how many steps lead to the next node at which a
//! shortest route may turn, and which exits are worth taking there. A jump crosses one kind of
//! terrain, so its cost follows from its length. It ends at most one step outside its stack, so a
//! change affects only the jumps near it.

use std::sync::Arc;

use super::successors::{Neighborhood, RankedStep};
use crate::base::space::{Direction, Lattice};
use crate::level::terrain::TerrainKind;
use crate::navigation::graph::StackIndex;
use crate::navigation::tables::{Hierarchy, Rules};

/// The successors of a node at which a search must stop and try every exit and link.
pub(crate) const ALL_DIRECTIONS: u16 = 0xfff;

const STEPS_SHIFT: u32 = 12;
const KIND_SHIFT: u32 = 17;
const SHEET_SHIFT: u32 = 25;
/// In place of a number of steps: one step, whose end and cost must be looked up.
const IRREGULAR: u32 = 31;

/// From the low bits up: the successors at its end, its number of steps, the kind of terrain that
/// it crosses, and its end's sheet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Jump(u32);

impl Jump {
    fn irregular(successors: u16) -> Self {
        Self(u32::from(successors) | IRREGULAR << STEPS_SHIFT)
    }

    /// Whether the node has an exit that way.
    #[inline(always)]
    pub(crate) fn exists(self) -> bool {
        self.0 != 0
    }

    /// A bit for each direction that is worth taking from its end.
    #[inline(always)]
    pub(crate) fn successors(self) -> u16 {
        self.0 as u16 & ALL_DIRECTIONS
    }

    /// `None` for a single step whose cost must be looked up: it has a height cost, paint or a
    /// change of terrain, or leaves the region.
    #[inline(always)]
    pub(crate) fn steps(self) -> Option<u32> {
        Some(self.0 >> STEPS_SHIFT & IRREGULAR).filter(|&steps| steps != IRREGULAR)
    }

    #[inline(always)]
    pub(crate) fn kind(self) -> TerrainKind {
        TerrainKind((self.0 >> KIND_SHIFT) as u8)
    }

    #[inline(always)]
    pub(crate) fn sheet(self) -> u8 {
        (self.0 >> SHEET_SHIFT) as u8
    }
}

/// The jumps of one stack, with `slots` and `is_uniform` copied here so that a search need not read
/// the cluster.
#[derive(Clone, Debug)]
pub(crate) struct Jumps {
    all: Arc<[Jump]>,
    pub slots: u16,
    /// The cluster has one weight throughout.
    pub is_uniform: bool,
}

impl Jumps {
    #[inline(always)]
    pub(crate) fn get(&self, lattice: Lattice, slot: u16, direction: Direction) -> &Jump {
        &self.all[position(self.slots.into(), slot, lattice, direction)]
    }
}

/// A jump's index. Parallel jumps from neighbouring nodes are stored together, since a search takes
/// them one after another.
#[inline(always)]
fn position(slots: usize, slot: u16, lattice: Lattice, direction: Direction) -> usize {
    let is_along_row = lattice.axial_offsets()[direction.index()][1] == 0;
    let turned = u8::try_from(slot).ok().filter(|_| is_along_row).map(|cell| cell.rotate_left(4));
    direction.index() * slots + turned.map_or(slot.into(), usize::from)
}

/// A jump under construction. It starts as a single step.
#[derive(Clone, Copy, Debug, Default)]
struct DraftJump {
    jump: Jump,
    /// The slot that it ends on, if it is regular, stays in the stack and has yet to be extended.
    next: Option<u16>,
    /// It ends inside the stack.
    is_inside: bool,
}

/// Buffers for building jumps.
#[derive(Debug, Default)]
pub(crate) struct JumpBuilder {
    around: Neighborhood,
    drafts: Vec<DraftJump>,
}

impl JumpBuilder {
    #[cold]
    pub(super) fn build(&mut self, live: &Hierarchy, rules: &Rules, stack: StackIndex) -> Jumps {
        let (cluster, lattice) = (live.cluster(stack), rules.grid.lattice);
        let count = usize::from(lattice.direction_count());
        self.around.center(live, stack);
        self.drafts.clear();
        self.drafts.resize(cluster.slots.len() * count, DraftJump::default());
        for (index, drafts) in (0..).zip(self.drafts.chunks_exact_mut(count)) {
            let slot = cluster.slot(index);
            let note = |around: &Neighborhood, step: RankedStep, successors: Option<u16>| {
                let to = around.spot(step.to);
                let far = live.cluster(to.stack);
                let end = far.slot(to.slot);
                let has_link = || far.stack.word(to.slot).has_link();
                let successors = successors.filter(|_| !has_link()).unwrap_or(ALL_DIRECTIONS);
                let weights = [cluster.weight(index, slot, rules), far.weight(to.slot, end, rules)];
                let sheet = u32::from(far.stack.sheet_of(to.slot));
                let is_regular = end.is_own()
                    && weights == [rules.weight(slot.kind); 2]
                    && (end.floor == slot.floor || !rules.has_height_costs())
                    && sheet < 1 << (32 - SHEET_SHIFT);
                let terrain = (slot.kind.index() as u32) << KIND_SHIFT | sheet << SHEET_SHIFT;
                let jump = match is_regular {
                    true => Jump(terrain | 1 << STEPS_SHIFT | u32::from(successors)),
                    false => Jump::irregular(successors),
                };
                let is_inside = to.stack == stack && end.is_own();
                let next = (is_regular && is_inside).then_some(to.slot);
                drafts[usize::from(step.direction)] = DraftJump { jump, next, is_inside };
            };
            if !self.around.each_step(live, rules, index.into(), note) && slot.is_own() {
                Direction::each(slot.exits())
                    .for_each(|d| drafts[d.index()].jump = Jump::irregular(ALL_DIRECTIONS));
            }
        }
        for direction in lattice.directions() {
            (0..cluster.slots.len()).for_each(|slot| self.extend(rules, slot, direction));
        }
        let mut jumps = vec![Jump::default(); self.drafts.len()];
        for (slot, drafts) in (0..).zip(self.drafts.chunks_exact(count)) {
            for (direction, draft) in lattice.directions().zip(drafts) {
                jumps[position(cluster.slots.len(), slot, lattice, direction)] = draft.jump;
            }
        }
        let (slots, is_uniform) = (cluster.slots.len() as u16, cluster.uniform_weight.is_some());
        Jumps { all: jumps.into(), slots, is_uniform }
    }

    /// Merges a step with the jump that follows it, if going straight on is its only successor.
    fn extend(&mut self, rules: &Rules, slot: usize, direction: Direction) {
        let lattice = rules.grid.lattice;
        let at =
            |slot: usize, d: Direction| slot * usize::from(lattice.direction_count()) + d.index();
        let Some(next) = self.drafts[at(slot, direction)].next.take().map(usize::from) else {
            return;
        };
        let mut successors = self.drafts[at(slot, direction)].jump.successors();
        if direction.is_long() && successors != ALL_DIRECTIONS {
            // A jump to the side that meets a dead end inside the stack is not worth taking.
            for flank in lattice.flanks(direction) {
                self.extend(rules, next, flank);
                let side = self.drafts[at(next, flank)];
                successors &=
                    !(u16::from(side.is_inside && side.jump.successors() == 0) << flank.0);
            }
        }
        if successors == direction.bit() {
            self.extend(rules, next, direction);
            let rest = self.drafts[at(next, direction)];
            if rest.jump.exists() && rest.jump.steps().is_some() {
                self.drafts[at(slot, direction)] =
                    DraftJump { jump: Jump(rest.jump.0 + (1 << STEPS_SHIFT)), ..rest };
            }
        }
    }
}
