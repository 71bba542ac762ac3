//! A copy of a graph's node flags as they were at a commit.
//!
//! Flags change at once and from any thread. Search tables that are built between two commits read
//! this copy instead, so they come out as if the last commit had built them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{BodyGraph, NodeFlags, Spot, StackIndex, Volume};
use crate::base::space::hash::FastMap;

#[derive(Clone, Debug, Default)]
pub(crate) struct FlagSnapshot {
    /// Only the stacks that have a flag, with an entry for each slot.
    stacks: FastMap<StackIndex, Arc<[NodeFlags]>>,
    /// The obstructed links, each by its stack and its index there.
    obstructed: BTreeSet<(StackIndex, usize)>,
}

impl FlagSnapshot {
    /// Copies the current flags of some stacks.
    pub(crate) fn update(&mut self, graph: &BodyGraph, stacks: impl Iterator<Item = StackIndex>) {
        for index in stacks {
            let stack = graph.stacks.get_open(index);
            self.obstructed.extract_if((index, 0)..=(index, usize::MAX), |_| true).for_each(drop);
            let links = stack.into_iter().flat_map(|stack| stack.obstructed_links());
            self.obstructed.extend(links.map(|link| (index, link)));
            match stack.and_then(|stack| stack.flags()) {
                Some(flags) => self.stacks.insert(index, flags.collect()),
                None => self.stacks.remove(&index),
            };
        }
    }

    pub(crate) fn get(&self, spot: Spot) -> NodeFlags {
        let flags = self.stacks.get(&spot.stack);
        flags.map_or(NodeFlags::default(), |flags| flags[usize::from(spot.slot)])
    }

    pub(crate) fn is_obstructed(&self, stack: StackIndex, link: usize) -> bool {
        self.obstructed.contains(&(stack, link))
    }

    /// A box around the nodes that have flags in each stack, and the end of each obstructed link, in any order.
    pub(crate) fn volumes(&self, graph: &BodyGraph) -> impl Iterator<Item = Volume> {
        let link_ends = self.obstructed.iter().map(|&(stack, link)| {
            graph.stack(stack).links[link].ends(stack.origin(graph.key))[0].into()
        });
        link_ends.chain(self.stacks.iter().filter_map(|(&stack, flags)| {
            let flagged =
                (0..).zip(flags.iter()).filter(|(_, own)| own.of_records() != NodeFlags::default());
            flagged.map(|(slot, _)| graph.place(Spot { stack, slot }).into()).reduce(Volume::union)
        }))
    }

    pub(crate) fn bytes(&self) -> usize {
        self.stacks.values().map(|flags| size_of_val(&**flags)).sum()
    }
}
