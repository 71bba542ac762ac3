//! The nodes of a region that obstacles and props close.
//!
//! Each entry names its owner, so moving an obstacle rasterizes nothing but that obstacle, and
//! those that overlap don't undo each other.

use super::body_shape::{BodyShape, Clearance};
use super::stack_index::{STACKS, StackIndex};
use super::{BodyGraph, ObstacleId, Region, Solid, Spot};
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

/// One bit for each cell of a stack.
#[derive(Clone, Copy, Default)]
pub(super) struct CellSet([u64; 4]);

impl CellSet {
    /// Returns whether the cell is new.
    pub(super) fn insert(&mut self, cell: u8) -> bool {
        let is_new = !self.contains(cell);
        self.0[usize::from(cell / 64)] |= 1 << (cell % 64);
        is_new
    }

    #[inline]
    fn contains(&self, cell: u8) -> bool {
        self.0[usize::from(cell / 64)] >> (cell % 64) & 1 == 1
    }
}

/// The fields' order sorts a node's entries together, with the least clearance first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ClosedNode {
    stack: StackIndex,
    cell: u8,
    body: u8,
    floor: i32,
    clearance: Clearance,
    owner: MaskOwner,
}

impl ClosedNode {
    fn place(&self, region: RegionKey) -> Place {
        self.stack.column(region, self.cell).at(self.floor)
    }
}

/// Closed nodes on their way into a mask.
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
            let mut close = |spot: Spot, clearance| {
                let (slot, stack, body) = (graph.slot(spot), spot.stack, body as u8);
                let (cell, floor) = (slot.cell, slot.floor);
                self.0.push(ClosedNode { stack, cell, body, floor, clearance, owner });
            };
            solids.iter().for_each(|solid| solid.rasterize(graph, shape, within, &mut close));
        }
    }
}

#[derive(Clone, Default)]
struct StackMask {
    /// The cells of `closed`, to rule the others out quickly.
    cells: CellSet,
    /// Sorted, and distinct.
    closed: Vec<ClosedNode>,
}

/// The default closes nothing.
#[derive(Default)]
pub(crate) struct ObstacleMask {
    /// By stack. It stays empty until a node is closed.
    stacks: Vec<StackMask>,
}

impl ObstacleMask {
    pub(super) fn is_empty(&self) -> bool {
        self.stacks.is_empty()
    }

    /// `graph` is that of the body with this index.
    #[inline]
    pub(super) fn clearance(&self, body: usize, graph: &BodyGraph, spot: Spot) -> Clearance {
        let slot = graph.slot(spot);
        let stack = self.stacks.get(spot.stack.get()).filter(|it| it.cells.contains(slot.cell));
        let Some(StackMask { closed, .. }) = stack else { return Clearance::OPEN };
        let key = |node: &ClosedNode| (node.cell, usize::from(node.body), node.floor);
        let wanted = (slot.cell, body, slot.floor);
        let first = closed.get(closed.partition_point(|node| key(node) < wanted));
        first.filter(|node| key(node) == wanted).map_or(Clearance::OPEN, |node| node.clearance)
    }

    /// The closed places of a stack, some more than once. The mask must not be empty.
    pub(super) fn places_in(&self, key: RegionKey, at: StackIndex) -> impl Iterator<Item = Place> {
        self.stacks[at.get()].closed.iter().map(move |node| node.place(key))
    }

    /// In the stacks that touch `volumes`, puts `fresh` in the place of one owner's entries, or of
    /// all. Returns a box around what has changed in each stack.
    pub(crate) fn replace(
        &mut self,
        key: RegionKey,
        volumes: &[Volume],
        owner: Option<MaskOwner>,
        ClosedNodes(mut fresh): ClosedNodes,
    ) -> Vec<Volume> {
        if self.is_empty() && fresh.is_empty() {
            return Vec::new();
        }
        self.stacks.resize_with(STACKS, StackMask::default);
        fresh.sort_unstable();
        fresh.dedup_by_key(|node| (node.stack, node.cell, node.body, node.floor, node.owner));
        let replace = |stack: StackIndex| {
            let new = &fresh[fresh.partition_point(|node| node.stack < stack)..];
            let new = &new[..new.partition_point(|node| node.stack == stack)];
            let StackMask { cells, closed } = &mut self.stacks[stack.get()];
            let is_replaced = |node: &ClosedNode| owner.is_none_or(|owner| owner == node.owner);
            let gone = closed.iter().filter(|it| is_replaced(it) && new.binary_search(it).is_err());
            let changed = gone.chain(new.iter().filter(|it| closed.binary_search(it).is_err()));
            let changed = changed.map(|node| node.place(key).into()).reduce(Volume::union)?;
            closed.retain(|node| !is_replaced(node));
            closed.extend(new);
            closed.sort();
            *cells = CellSet::default();
            closed.iter().for_each(|node| _ = cells.insert(node.cell));
            Some(changed)
        };
        let stacks = volumes.iter().flat_map(|&volume| StackIndex::touching(key, volume));
        stacks.filter_map(replace).collect()
    }
}
