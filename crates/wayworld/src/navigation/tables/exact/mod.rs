//! The tables of exact search, which a profile has only after `prepare_exact`: jump points, and ALT
//! landmarks for every node.

mod jumps;
mod landmark_builder;
mod landmarks;
mod measured_graph;
mod successors;

pub(crate) use jumps::{ALL_DIRECTIONS, Jump, JumpBuilder, Jumps};
pub(crate) use landmark_builder::NodeSurvey;
pub(crate) use landmarks::NodeAltHeuristic;
pub(super) use landmarks::NodeLandmarks;
pub(super) use landmarks::block_of;

use std::sync::{Arc, OnceLock};

use self::landmarks::NodeDistances;
use super::hierarchy::Hierarchy;
use super::rules::Rules;
use crate::navigation::graph::{STACKS, StackIndex};

/// How many columns away a change can alter a node's jumps: four long steps.
pub(super) const JUMP_MARGIN: i32 = 8;

#[derive(Clone, Debug)]
pub(crate) struct ExactTables {
    /// For each stack. A change empties the entries near it, and the next search to pass rebuilds
    /// them.
    jumps: Vec<OnceLock<Jumps>>,
    pub marks: Option<Arc<NodeLandmarks>>,
    bytes_per_slot: usize,
}

impl ExactTables {
    pub(super) fn new(rules: &Rules) -> Self {
        let bytes_per_slot = bytes_per_slot(rules);
        Self { jumps: vec![OnceLock::new(); STACKS], marks: None, bytes_per_slot }
    }

    /// The jumps of a stack of the `live` hierarchy, which are built if they are missing.
    #[inline(always)]
    pub(crate) fn jumps(
        &self,
        live: &Hierarchy,
        rules: &Rules,
        stack: StackIndex,
        builder: &mut JumpBuilder,
    ) -> &Jumps {
        self.jumps[stack.get()].get_or_init(|| builder.build(live, rules, stack))
    }

    pub(super) fn forget_jumps(&mut self, stack: StackIndex) {
        self.jumps[stack.get()].take();
    }

    /// The memory for a region of this many slots once all jumps are built, so that a budget isn't
    /// exceeded as they fill in.
    pub(super) fn bytes(&self, slots: usize) -> usize {
        size_of_val(&*self.jumps) + slots * self.bytes_per_slot
    }
}

pub(super) fn bytes_per_slot(rules: &Rules) -> usize {
    usize::from(rules.grid.lattice.direction_count()) * size_of::<Jump>()
        + size_of::<NodeDistances>()
}
