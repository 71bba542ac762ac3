//! The tables of exact search, which a profile has only if they have been asked for.

mod jumps;
mod marks;
mod onward;
mod survey;

use std::sync::{Arc, OnceLock};

pub(crate) use jumps::{EVERY_WAY, Jump, JumpBuilder, Jumps};
pub(crate) use marks::{NodeBearing, NodeMarks};
pub(crate) use survey::NodeSurvey;

use super::{RegionTables, Rules};
use crate::navigation::graph::{STACKS, StackIndex};

/// How many columns away a change can alter a node's jumps: four long steps.
pub(super) const JUMP_MARGIN: i32 = 8;

#[derive(Clone, Debug)]
pub(crate) struct ExactTables {
    /// For each stack. A change empties them, and the next search that passes fills them again.
    jumps: Vec<OnceLock<Jumps>>,
    pub marks: Option<Arc<NodeMarks>>,
    bytes_per_slot: usize,
}

impl ExactTables {
    pub(super) fn new(rules: &Rules) -> Self {
        let bytes_per_slot = bytes_per_slot(rules);
        Self { jumps: vec![OnceLock::new(); STACKS], marks: None, bytes_per_slot }
    }

    /// The jumps of a stack of `region`.
    #[inline(always)]
    pub(crate) fn jumps(
        &self,
        region: &RegionTables,
        rules: &Rules,
        stack: StackIndex,
        builder: &mut JumpBuilder,
    ) -> &Jumps {
        self.jumps[stack.get()].get_or_init(|| builder.build(region, rules, stack))
    }

    pub(super) fn forget_jumps(&mut self, stack: StackIndex) {
        self.jumps[stack.get()].take();
    }

    /// What they take when they are complete, so that a memory budget isn't passed as they fill.
    pub(super) fn bytes(&self, region: &RegionTables) -> usize {
        let slots: usize = region.clusters().map(|(_, cluster)| cluster.slots.len()).sum();
        size_of_val(&*self.jumps) + slots * self.bytes_per_slot
    }
}

pub(super) fn bytes_per_slot(rules: &Rules) -> usize {
    usize::from(rules.grid.lattice.direction_count()) * size_of::<Jump>() + marks::BYTES_PER_NODE
}
