//! The nodes of a region that obstacles and props close, and the jumps and ladders that they obstruct.
//!
//! Each entry names its owner, so moving an obstacle rasterizes nothing but that obstacle, and
//! those that overlap don't undo each other.

use super::body_shape::{BodyShape, Clearance};
use super::stack_index::{STACKS, StackIndex};
use super::{BodyGraph, ObstacleId, Region, Solid, Stack};
use crate::base::space::{Place, RegionKey, Volume};

/// What closes a node: one obstacle, or any prop.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MaskOwner(u32);

impl MaskOwner {
    pub(crate) const PROPS: Self = Self(u32::MAX);
}

impl From<ObstacleId> for MaskOwner {
    fn from(id: ObstacleId) -> Self {
        Self(id.0.index)
    }
}

/// A node that one owner closes for one body. The fields' order sorts an owner's entries for a
/// node together, with the least clearance first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ClosedNode {
    /// From the highest bit down: the stack, the body, the cell, and the floor counted downwards.
    /// That is the order in which a graph's nodes are visited, so sorting has little to do.
    key: u64,
    owner: MaskOwner,
    /// 0 if the node itself is closed. Otherwise only its link with this [number](Stack::link_number) is.
    link: u16,
    pub clearance: Clearance,
}

impl ClosedNode {
    fn key(stack: StackIndex, body: u8, cell: u8, floor: i32) -> u64 {
        let depth = i32::MAX.abs_diff(floor);
        u64::from(stack.0) << 48 | u64::from(body) << 40 | u64::from(cell) << 32 | u64::from(depth)
    }

    fn stack(&self) -> StackIndex {
        StackIndex((self.key >> 48) as u16)
    }

    /// Whether this entry closes a node to `body`, rather than one of the node's links.
    pub(super) fn closes_node_of(&self, body: usize) -> bool {
        usize::from((self.key >> 40) as u8) == body && self.link == 0
    }

    #[inline]
    pub(super) fn place(&self, region: RegionKey) -> Place {
        let floor = i32::MAX.wrapping_sub_unsigned(self.key as u32);
        self.stack().column(region, (self.key >> 32) as u8).at(floor)
    }
}

/// Closed nodes that have been rasterized but not yet added to a mask.
#[derive(Default)]
pub(crate) struct ClosedNodes(Vec<ClosedNode>);

impl ClosedNodes {
    /// Adds the nodes and ghosts that some solids close in the columns of `within`.
    pub(crate) fn add(
        &mut self,
        region: &Region,
        bodies: &[BodyShape],
        within: Volume,
        owner: MaskOwner,
        solids: &[Solid],
    ) {
        for (body, (graph, shape)) in region.bodies.iter().zip(bodies).enumerate() {
            let mut close = |place: Place, clearance| {
                if let Some((stack, cell)) = StackIndex::locate(region.key, place.column()) {
                    let key = ClosedNode::key(stack, body as u8, cell, place.y);
                    self.0.push(ClosedNode { key, owner, link: 0, clearance });
                }
            };
            solids.iter().for_each(|solid| solid.rasterize(graph, shape, within, &mut close));
            for solid in solids.iter().filter(|_| shape.link_reach.is_some()) {
                self.add_links(
                    graph,
                    body as u8,
                    shape,
                    within,
                    owner,
                    &solid.off_the_ground(shape),
                );
            }
        }
    }

    /// Adds the ends in the columns of `within` of the jumps and ladders that a solid obstructs.
    fn add_links(
        &mut self,
        graph: &BodyGraph,
        body: u8,
        shape: &BodyShape,
        within: Volume,
        owner: MaskOwner,
        solid: &Solid,
    ) {
        let Some((near, mut obstructs)) = solid.obstructs(&graph.grid, shape) else { return };
        let Some(near) = near.clipped(within.grown(0, i32::MAX)) else { return };
        for index in StackIndex::touching(graph.key, near) {
            let Some(stack) = graph.stacks.get(index) else { continue };
            for (at, link) in stack.links.iter().enumerate() {
                let course = link.course(index.origin(graph.key));
                if near.contains(course.ends[0]) && obstructs(course) {
                    let key = ClosedNode::key(index, body, link.cell, link.floor);
                    let (link, clearance) = (stack.link_number(at), Clearance::OPEN);
                    self.0.push(ClosedNode { key, owner, link, clearance });
                }
            }
        }
    }
}

/// The default closes nothing.
#[derive(Default)]
pub(crate) struct ObstacleMask {
    /// By stack, each sorted and distinct. It stays empty until a node is closed.
    stacks: Vec<Vec<ClosedNode>>,
}

impl ObstacleMask {
    pub(super) fn in_stack(&self, stack: StackIndex) -> &[ClosedNode] {
        self.stacks.get(stack.get()).map_or(&[], Vec::as_slice)
    }

    /// Tells a body's stack which of its links are obstructed.
    pub(super) fn mark_links(&self, index: StackIndex, body: u8, stack: &Stack) {
        let closed = self.in_stack(index);
        for (at, link) in stack.links.iter().enumerate() {
            let key = ClosedNode::key(index, body, link.cell, link.floor);
            let from_node = &closed[closed.partition_point(|entry| entry.key < key)..];
            let mut of_node = from_node.iter().take_while(|entry| entry.key == key);
            stack.set_obstructed(at, of_node.any(|entry| entry.link == stack.link_number(at)));
        }
    }

    /// In the stacks that touch `volumes`, replaces the entries of `owner` with `fresh`, or all
    /// entries if `owner` is `None`. Returns a box around the changes in each stack.
    pub(crate) fn replace(
        &mut self,
        key: RegionKey,
        volumes: &[Volume],
        owner: Option<MaskOwner>,
        ClosedNodes(mut fresh): ClosedNodes,
    ) -> Vec<Volume> {
        if self.stacks.is_empty() && fresh.is_empty() {
            return Vec::new();
        }
        self.stacks.resize_with(STACKS, Vec::new);
        fresh.sort_unstable();
        fresh.dedup_by_key(|node| (node.key, node.owner, node.link));
        let replace = |stack: StackIndex| {
            let new = &fresh[fresh.partition_point(|node| node.stack() < stack)..];
            let new = &new[..new.partition_point(|node| node.stack() == stack)];
            let closed = &mut self.stacks[stack.get()];
            let is_replaced = |node: &ClosedNode| owner.is_none_or(|owner| owner == node.owner);
            let changed = differences(key, closed.iter().filter(|it| is_replaced(it)), new)?;
            closed.retain(|node| !is_replaced(node));
            closed.extend(new);
            closed.sort();
            Some(changed)
        };
        let stacks = volumes.iter().flat_map(|&volume| StackIndex::touching(key, volume));
        stacks.filter_map(replace).collect()
    }
}

/// A box around the entries that only one of two sorted lists has.
fn differences<'a>(
    region: RegionKey,
    old: impl Iterator<Item = &'a ClosedNode>,
    new: &[ClosedNode],
) -> Option<Volume> {
    let (mut new, mut changed) = (new.iter().peekable(), None::<Volume>);
    let mut note = |node: &ClosedNode| {
        let place = Volume::from(node.place(region));
        changed = Some(changed.map_or(place, |so_far| so_far.union(place)));
    };
    for node in old {
        std::iter::from_fn(|| new.next_if(|&it| it < node)).for_each(&mut note);
        if new.next_if_eq(&node).is_none() {
            note(node);
        }
    }
    new.for_each(&mut note);
    changed
}
