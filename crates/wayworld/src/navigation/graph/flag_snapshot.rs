//! A copy of a graph's node flags as they were at a commit.
//!
//! Flags change at once and from any thread. Search tables that are built between two commits read
//! this copy instead, so they come out as if the last commit had built them.

use std::sync::Arc;

use super::{BodyGraph, NodeFlags, Spot, StackIndex, Volume};
use crate::base::space::hash::FastMap;

#[derive(Clone, Debug, Default)]
pub(crate) struct FlagSnapshot {
    /// Only the stacks that have a flag, with an entry for each slot.
    stacks: FastMap<StackIndex, Arc<[NodeFlags]>>,
}

impl FlagSnapshot {
    /// Copies the present flags of some stacks.
    pub(crate) fn update(&mut self, graph: &BodyGraph, stacks: impl Iterator<Item = StackIndex>) {
        for index in stacks {
            match graph.stacks.get_open(index).and_then(|stack| stack.flags()) {
                Some(flags) => self.stacks.insert(index, flags.collect()),
                None => self.stacks.remove(&index),
            };
        }
    }

    pub(crate) fn get(&self, spot: Spot) -> NodeFlags {
        let flags = self.stacks.get(&spot.stack);
        flags.map_or(NodeFlags::default(), |flags| flags[usize::from(spot.slot)])
    }

    /// A box around the nodes that have flags in each stack, in any order.
    pub(crate) fn volumes(&self, graph: &BodyGraph) -> impl Iterator<Item = Volume> {
        self.stacks.iter().filter_map(|(&stack, flags)| {
            let flagged =
                (0..).zip(flags.iter()).filter(|(_, own)| own.of_records() != NodeFlags::default());
            flagged.map(|(slot, _)| graph.place(Spot { stack, slot }).into()).reduce(Volume::union)
        })
    }

    pub(crate) fn bytes(&self) -> usize {
        self.stacks.values().map(|flags| size_of_val(&**flags)).sum()
    }
}
