//! For each node and direction, the run of steps up to the next node where a route may turn.

use std::sync::Arc;

use super::onward::{Neighborhood, Step};
use crate::base::space::{Direction, Lattice};
use crate::level::terrain::TerrainKind;
use crate::navigation::graph::StackIndex;
use crate::navigation::tables::{RegionTables, Rules};

/// The onward exits of a node at which a search must stop and try everything.
pub(crate) const EVERY_WAY: u16 = 0xfff;

const STEPS_SHIFT: u32 = 12;
const KIND_SHIFT: u32 = 17;
const SHEET_SHIFT: u32 = 25;
/// In place of a number of steps: one step, whose end and cost must be looked up.
const IRREGULAR: u32 = 31;

/// From the low bits up: the exits worth taking from its end, its steps, the one kind of terrain
/// that it crosses, and its end's sheet. It ends at most one step outside its stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Jump(u32);

impl Jump {
    fn irregular(onward: u16) -> Self {
        Self(u32::from(onward) | IRREGULAR << STEPS_SHIFT)
    }

    /// Whether the node has an exit that way.
    #[inline(always)]
    pub(crate) fn exists(self) -> bool {
        self.0 != 0
    }

    #[inline(always)]
    pub(crate) fn onward(self) -> u16 {
        self.0 as u16 & EVERY_WAY
    }

    /// `None` for one step that is not level, or not over unpainted terrain of one kind.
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

/// The jumps of one stack, with what a search would otherwise have to read its cluster for.
#[derive(Clone, Debug)]
pub(crate) struct Jumps {
    all: Arc<[Jump]>,
    pub slots: u16,
    /// Every step inside the stack is even.
    pub is_even: bool,
}

impl Jumps {
    #[inline(always)]
    pub(crate) fn get(&self, lattice: Lattice, slot: u16, direction: Direction) -> &Jump {
        &self.all[position(self.slots.into(), slot, lattice, direction)]
    }
}

/// Jumps that run side by side are kept together, since a search takes them one after another.
#[inline(always)]
fn position(slots: usize, slot: u16, lattice: Lattice, direction: Direction) -> usize {
    let is_along_row = lattice.axial_offsets()[direction.index()][1] == 0;
    let turned = u8::try_from(slot).ok().filter(|_| is_along_row).map(|cell| cell.rotate_left(4));
    direction.index() * slots + turned.map_or(slot.into(), usize::from)
}

/// A single step, until the run that it starts has been worked out.
#[derive(Clone, Copy, Debug, Default)]
struct Draft {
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
    drafts: Vec<Draft>,
}

impl JumpBuilder {
    #[cold]
    pub(super) fn build(
        &mut self,
        region: &RegionTables,
        rules: &Rules,
        stack: StackIndex,
    ) -> Jumps {
        let (cluster, lattice) = (region.cluster(stack), rules.grid.lattice);
        let count = usize::from(lattice.direction_count());
        self.around.center(region, stack);
        self.drafts.clear();
        self.drafts.resize(cluster.slots.len() * count, Draft::default());
        for (index, drafts) in (0..).zip(self.drafts.chunks_exact_mut(count)) {
            let slot = cluster.slots[usize::from(index)];
            let note = |around: &Neighborhood, step: Step, onward: Option<u16>| {
                let to = around.spot(step.to);
                let far = region.cluster(to.stack);
                let end = far.slots[usize::from(to.slot)];
                let onward =
                    onward.filter(|_| !far.stack.word(to.slot).has_link()).unwrap_or(EVERY_WAY);
                let (weight, sheet) =
                    (rules.weight(slot.kind), u32::from(far.stack.sheet_of(to.slot)));
                let is_regular = end.is_own()
                    && [cluster.weight(index, slot, rules), far.weight(to.slot, end, rules)]
                        == [weight; 2]
                    && (end.floor == slot.floor || !rules.has_height_costs())
                    && sheet < 1 << (32 - SHEET_SHIFT);
                let fields = 1 << STEPS_SHIFT
                    | (slot.kind.index() as u32) << KIND_SHIFT
                    | sheet << SHEET_SHIFT;
                let is_inside = to.stack == stack && end.is_own();
                drafts[usize::from(step.direction)] = Draft {
                    jump: if is_regular {
                        Jump(fields | u32::from(onward))
                    } else {
                        Jump::irregular(onward)
                    },
                    next: (is_regular && is_inside).then_some(to.slot),
                    is_inside,
                };
            };
            if !self.around.each_step(region, rules, index.into(), note) && slot.is_own() {
                Direction::each(slot.exits())
                    .for_each(|d| drafts[d.index()].jump = Jump::irregular(EVERY_WAY));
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
        let (slots, is_even) = (cluster.slots.len() as u16, cluster.even_weight.is_some());
        Jumps { all: jumps.into(), slots, is_even }
    }

    /// Joins a step to the jump that follows it, if nothing else is worth taking between the two.
    fn extend(&mut self, rules: &Rules, slot: usize, direction: Direction) {
        let lattice = rules.grid.lattice;
        let at =
            |slot: usize, d: Direction| slot * usize::from(lattice.direction_count()) + d.index();
        let Some(next) = self.drafts[at(slot, direction)].next.take().map(usize::from) else {
            return;
        };
        let mut onward = self.drafts[at(slot, direction)].jump.onward();
        if direction.is_long() && onward != EVERY_WAY {
            // A run to the side that comes to nothing inside the stack is not worth taking.
            for flank in lattice.flanks(direction) {
                self.extend(rules, next, flank);
                let side = self.drafts[at(next, flank)];
                onward &= !(u16::from(side.is_inside && side.jump.onward() == 0) << flank.0);
            }
        }
        if onward == direction.bit() {
            self.extend(rules, next, direction);
            let rest = self.drafts[at(next, direction)];
            if rest.jump.exists() && rest.jump.steps().is_some() {
                self.drafts[at(slot, direction)] =
                    Draft { jump: Jump(rest.jump.0 + (1 << STEPS_SHIFT)), ..rest };
            }
        }
    }
}
