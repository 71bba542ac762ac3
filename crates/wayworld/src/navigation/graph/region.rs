//! A region's nodes.
//!
//! Beside its own nodes a region holds ghosts: copies of the nodes that lie within one long step
//! of it. So every exit ends inside the region's own data, and two regions choose the same portals
//! on their border without seeing each other.

use super::stack_store::StackStore;
use super::{Moves, Slot, Stack, StackIndex, Volume};
use crate::base::job::Meter;
use crate::base::space::{CHUNK_SIDE, Column, Direction, Grid, Place, RegionKey, SHORT_DIRECTIONS};
use crate::{Error, Result};

/// The width in columns of the border of ghosts around a region.
pub(crate) const APRON: i32 = 2;

/// Where a node is stored in its region's graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Spot {
    pub stack: StackIndex,
    pub slot: u16,
}

/// A region's nodes for each of the world's bodies.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub key: RegionKey,
    pub bodies: Vec<BodyGraph>,
}

impl Region {
    pub(crate) fn empty(key: RegionKey, grid: Grid, bodies: usize) -> Self {
        Self { key, bodies: vec![BodyGraph { key, grid, stacks: StackStore::default() }; bodies] }
    }

    /// The columns of its nodes and ghosts, at every height.
    pub(crate) fn stored_columns(&self) -> Volume {
        Volume::of_region(&self.bodies[0].grid, self.key).grown(APRON, i32::MAX)
    }

    /// Checks that stacks freshly baked from a pack's voxels connect to the stacks around them,
    /// which were loaded from the pack's nodes. Call it only after all of `baked` is done: until
    /// then an exit may lead to a floor that is yet to be baked.
    pub(crate) fn validate_seams(&self, baked: &[Volume]) -> Result<()> {
        let check =
            |body: &BodyGraph| baked.iter().try_for_each(|&volume| body.validate_seams(volume));
        self.bodies.iter().try_for_each(check).map_err(|error| {
            error.within(format_args!("the pack's nodes for {} don't match its voxels", self.key))
        })
    }
}

/// The nodes and exits of one body in one region.
///
/// Reading a stack leaves it [open](StackStore). For a one-off scan of many stacks, read from a
/// clone. Cloning is cheap and keeps the current flags, and the stacks that the clone opens are
/// freed with it.
#[derive(Clone, Debug)]
pub(crate) struct BodyGraph {
    pub key: RegionKey,
    pub grid: Grid,
    pub stacks: StackStore,
}

impl BodyGraph {
    /// The stack of a spot that this graph gave out.
    #[inline]
    pub(crate) fn stack(&self, index: StackIndex) -> &Stack {
        self.stacks.get(index).expect("a spot lies in a stack that exists")
    }

    #[inline]
    pub(crate) fn slot(&self, spot: Spot) -> Slot {
        self.stack(spot.stack).slots[usize::from(spot.slot)]
    }

    #[inline]
    pub(crate) fn place(&self, spot: Spot) -> Place {
        let slot = self.slot(spot);
        spot.stack.column(self.key, slot.cell).at(slot.floor)
    }

    /// The nodes and ghosts of a column, from the top down.
    pub(crate) fn column(&self, column: Column) -> impl Iterator<Item = Spot> {
        let located = StackIndex::locate(self.key, column);
        located.into_iter().flat_map(|(stack, cell)| {
            let slots =
                self.stacks.get(stack).into_iter().flat_map(move |found| found.column(cell));
            slots.map(move |slot| Spot { stack, slot })
        })
    }

    /// Visits the nodes and ghosts in the columns of `volume`, each with its stack and slot. It goes
    /// in order of stack and cell, and down each column.
    #[inline]
    pub(super) fn each_node_in(&self, volume: Volume, mut visit: impl FnMut(&Stack, u16, Place)) {
        let (min, max) = (volume.min(), volume.max());
        for index in StackIndex::touching(self.key, volume) {
            let Some(stack) = self.stacks.get(index) else { continue };
            let origin = index.origin(self.key);
            for z in (min.z - origin.z).max(0)..(max.z - origin.z + 1).min(CHUNK_SIDE) {
                for x in (min.x - origin.x).max(0)..(max.x - origin.x + 1).min(CHUNK_SIDE) {
                    for slot in stack.column((z * CHUNK_SIDE + x) as u8) {
                        let floor = stack.slots[usize::from(slot)].floor;
                        visit(stack, slot, Place::new(origin.x + x, floor, origin.z + z));
                    }
                }
            }
        }
    }

    pub(crate) fn find(&self, place: Place) -> Option<Spot> {
        let (stack, cell) = StackIndex::locate(self.key, place.column())?;
        Some(Spot { stack, slot: self.stacks.get(stack)?.find(cell, place.y)? })
    }

    /// The node that an exit leads to. `from` must have that exit.
    #[inline]
    pub(crate) fn follow(&self, from: Spot, direction: Direction) -> Spot {
        let source = self.stack(from.stack);
        let slot = source.slots[usize::from(from.slot)];
        let step = Moves::of(self.grid.lattice).get(slot.cell, direction);
        let stack = from.stack.moved(step.stack);
        if !slot.is_sheeted() {
            return Spot { stack, slot: step.cell.into() };
        }
        let sheet = source.target_sheet(from.slot, direction);
        Spot { stack, slot: self.stack(stack).slot_at(step.cell, sheet) }
    }

    /// The nodes and ghosts to which a short step leads, and from which one leads back.
    pub(crate) fn two_way_neighbors(&self, from: Spot) -> impl Iterator<Item = Spot> {
        Direction::each(self.slot(from).exits() & SHORT_DIRECTIONS).filter_map(move |direction| {
            let (to, back) = (self.follow(from, direction), self.grid.lattice.opposite(direction));
            (self.slot(to).exits() & back.bit() != 0 && self.follow(to, back) == from).then_some(to)
        })
    }

    /// Every node that is the region's own.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Spot> {
        self.present_stacks().flat_map(|(stack, found)| {
            let own = (0..).zip(found.slots.iter()).filter(|(_, slot)| slot.is_own());
            own.map(move |(slot, _)| Spot { stack, slot })
        })
    }

    /// Checks what [`follow`](Self::follow) and the searches rely on, for a graph from a file.
    pub(crate) async fn validate(&self, meter: &Meter) -> Result<()> {
        for (index, stack) in self.present_stacks() {
            (0..stack.slots.len() as u16)
                .try_for_each(|slot| self.check_exits(stack, Spot { stack: index, slot }))?;
            meter.spend(stack.slots.len()).await;
        }
        Ok(())
    }

    /// The stacks that have a node or a ghost, in order.
    pub(crate) fn present_stacks(&self) -> impl Iterator<Item = (StackIndex, &Stack)> {
        StackIndex::all().filter_map(|index| Some((index, &**self.stacks.get(index)?)))
    }

    /// [`validate`](Self::validate), only along the edges of the stacks that hold `volume`.
    fn validate_seams(&self, volume: Volume) -> Result<()> {
        let baked = volume.whole_chunks();
        let inside = baked.grown(-APRON, 0);
        let seams = baked.grown(APRON, 0).columns().filter(|column| !inside.contains(column.at(0)));
        let mut spots = seams.flat_map(|column| self.column(column));
        spots.try_for_each(|spot| self.check_exits(self.stack(spot.stack), spot))
    }

    fn check_exits(&self, stack: &Stack, spot: Spot) -> Result<()> {
        let (lattice, slot) = (self.grid.lattice, stack.slots[usize::from(spot.slot)]);
        let exits = slot.exits();
        let long = exits & !SHORT_DIRECTIONS;
        // A long step needs the short step on each side of it.
        let flanks =
            (long >> 1 | long << 1 | long >> (lattice.direction_count() - 1)) & lattice.all_exits();
        let has_end = |direction| {
            let step = Moves::of(lattice).get(slot.cell, direction);
            let target = match step.stack {
                0 => Some(stack),
                by => self.stacks.get(spot.stack.moved(by)).map(|stack| &**stack),
            };
            let sheet = usize::from(stack.target_sheet(spot.slot, direction));
            target.is_some_and(|target| sheet < target.floor_count(step.cell))
        };
        let fits_lattice = exits & !lattice.all_exits() == 0 && flanks & !exits == 0;
        if fits_lattice && Direction::each(exits).all(has_end) {
            return Ok(());
        }
        Err(Error::damaged(format!("an exit of {} leads nowhere", self.place(spot))))
    }
}
