//! A region's nodes.
//!
//! Beside its own nodes a region holds ghosts: copies of the nodes that lie within one long step
//! of it. So every exit ends inside the region's own data, and two regions choose the same portals
//! on their border without seeing each other.

use std::sync::Arc;

use super::{Moves, Slot, Stack, Volume};
use crate::base::space::{CHUNK_SIDE, Column, Direction, Grid, Place, REGION_CHUNKS, RegionKey};
use crate::{Error, Result};

/// Columns of ghosts on each side.
pub(crate) const APRON: i32 = 2;
/// A region's own stacks, and a ring of stacks for its ghosts.
pub(crate) const STACKS_PER_ROW: usize = REGION_CHUNKS as usize + 2;
pub(crate) const STACKS: usize = STACKS_PER_ROW * STACKS_PER_ROW;

/// A stack's position in its region.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct StackIndex(pub u16);

impl StackIndex {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..STACKS as u16).map(Self)
    }

    /// The stack at chunk coordinates within the region, each from -1 to 32.
    #[inline]
    pub(crate) fn at([x, z]: [i32; 2]) -> Self {
        Self(((z + 1) * STACKS_PER_ROW as i32 + x + 1) as u16)
    }

    /// The stack and cell of a column, if the region has a stack there.
    #[inline]
    pub(crate) fn locate(region: RegionKey, column: Column) -> Option<(Self, u8)> {
        let x = (column.x >> 4) - region.x * REGION_CHUNKS;
        let z = (column.z >> 4) - region.z * REGION_CHUNKS;
        let inside = |v| (-1..=REGION_CHUNKS).contains(&v);
        let cell = ((column.z & 15) << 4 | column.x & 15) as u8;
        (inside(x) && inside(z)).then(|| (Self::at([x, z]), cell))
    }

    /// The region's stacks that hold any column of `volume`.
    pub(crate) fn touching(region: RegionKey, volume: Volume) -> impl Iterator<Item = Self> {
        let range = |min: i32, max: i32, region: i32| {
            let base = region * REGION_CHUNKS;
            ((min >> 4) - base).max(-1)..=((max >> 4) - base).min(REGION_CHUNKS)
        };
        let columns = range(volume.min().x, volume.max().x, region.x);
        let rows = range(volume.min().z, volume.max().z, region.z);
        rows.flat_map(move |z| columns.clone().map(move |x| Self::at([x, z])))
    }

    #[inline]
    pub(crate) fn coordinates(self) -> [i32; 2] {
        let row = STACKS_PER_ROW as u16;
        [i32::from(self.0 % row) - 1, i32::from(self.0 / row) - 1]
    }

    /// Whether the stack is the region's own, rather than of the ring around it.
    pub(crate) fn is_inner(self) -> bool {
        self.coordinates().iter().all(|v| (0..REGION_CHUNKS).contains(v))
    }

    #[inline]
    pub(crate) fn origin(self, region: RegionKey) -> Column {
        let ([x, z], base) = (self.coordinates(), region.origin());
        Column::new(base.x + x * CHUNK_SIDE, base.z + z * CHUNK_SIDE)
    }

    #[inline]
    pub(crate) fn moved(self, by: i8) -> Self {
        Self(self.0.wrapping_add_signed(by.into()))
    }

    #[inline]
    pub(crate) fn get(self) -> usize {
        self.0.into()
    }
}

/// A slot of one region.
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
        Self { key, bodies: vec![BodyGraph { key, grid, stacks: vec![None; STACKS] }; bodies] }
    }

    pub(crate) fn bytes(&self) -> usize {
        let stacks = self.bodies.iter().flat_map(|body| &body.stacks);
        stacks.map(|stack| size_of_val(stack) + stack.as_ref().map_or(0, |s| s.bytes())).sum()
    }
}

/// The nodes and exits of one body in one region.
#[derive(Clone, Debug)]
pub(crate) struct BodyGraph {
    pub key: RegionKey,
    pub grid: Grid,
    pub stacks: Vec<Option<Arc<Stack>>>,
}

impl BodyGraph {
    /// The stack of a spot that this graph gave out.
    #[inline]
    pub(crate) fn stack(&self, index: StackIndex) -> &Stack {
        self.stacks[index.get()].as_deref().expect("a spot lies in a stack that exists")
    }

    #[inline]
    pub(crate) fn slot(&self, spot: Spot) -> Slot {
        self.stack(spot.stack).slots[usize::from(spot.slot)]
    }

    #[inline]
    pub(crate) fn place(&self, spot: Spot) -> Place {
        let (origin, slot) = (spot.stack.origin(self.key), self.slot(spot));
        Place::new(
            origin.x + i32::from(slot.cell & 15),
            slot.floor,
            origin.z + i32::from(slot.cell >> 4),
        )
    }

    /// The nodes and ghosts of a column, from the top down.
    pub(crate) fn column(&self, column: Column) -> impl Iterator<Item = Spot> {
        let located = StackIndex::locate(self.key, column);
        located.into_iter().flat_map(|(stack, cell)| {
            let slots = self.stacks[stack.get()].iter().flat_map(move |found| found.column(cell));
            slots.map(move |slot| Spot { stack, slot })
        })
    }

    pub(crate) fn find(&self, place: Place) -> Option<Spot> {
        let (stack, cell) = StackIndex::locate(self.key, place.column())?;
        Some(Spot { stack, slot: self.stacks[stack.get()].as_ref()?.find(cell, place.y)? })
    }

    /// The end of an exit that `from` has.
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

    /// Every node that is the region's own.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Spot> {
        let present =
            StackIndex::all().zip(&self.stacks).filter_map(|(i, s)| Some((i, s.as_ref()?)));
        present.flat_map(|(stack, found)| {
            let own = (0..).zip(found.slots.iter()).filter(|(_, slot)| slot.is_own());
            own.map(move |(slot, _)| Spot { stack, slot })
        })
    }

    /// Checks what [`follow`](Self::follow) and the searches rely on, for a graph from a file.
    pub(crate) fn validate(&self) -> Result<()> {
        for (index, stack) in StackIndex::all().zip(&self.stacks) {
            let Some(stack) = stack else { continue };
            (0..stack.slots.len() as u16)
                .try_for_each(|slot| self.check(stack, Spot { stack: index, slot }))?;
        }
        Ok(())
    }

    /// [`validate`](Self::validate) where the stacks that hold `volume`, which have been baked
    /// again, meet the others. A file's nodes need not be what its voxels bake to.
    pub(crate) fn validate_seams(&self, volume: Volume) -> Result<()> {
        let (min, max) = (volume.min(), volume.max());
        let baked = Volume::new([min.x & !15, 0, min.z & !15], [max.x | 15, 0, max.z | 15]);
        let inside = baked.grown(-APRON, 0);
        let seams = baked.grown(APRON, 0).columns().filter(|column| !inside.contains(column.at(0)));
        seams
            .flat_map(|column| self.column(column))
            .try_for_each(|spot| self.check(self.stack(spot.stack), spot))
    }

    fn check(&self, stack: &Stack, spot: Spot) -> Result<()> {
        match self.exits_are_sound(stack, spot, stack.slots[usize::from(spot.slot)]) {
            true => Ok(()),
            false => Err(Error::damaged(format!("an exit of {} leads nowhere", self.place(spot)))),
        }
    }

    fn exits_are_sound(&self, stack: &Stack, spot: Spot, slot: Slot) -> bool {
        let lattice = self.grid.lattice;
        let exits = slot.exits();
        let long = exits & !crate::base::space::SHORT_DIRECTIONS;
        let flanks =
            (long >> 1 | long << 1 | long >> (lattice.direction_count() - 1)) & lattice.all_exits();
        let ends = |direction| {
            let step = Moves::of(lattice).get(slot.cell, direction);
            let target = match step.stack {
                0 => Some(stack),
                by => self.stacks.get(spot.stack.moved(by).get()).and_then(Option::as_deref),
            };
            let sheet = usize::from(stack.target_sheet(spot.slot, direction));
            target.is_some_and(|target| sheet < target.floor_count(step.cell))
        };
        exits & !lattice.all_exits() == 0
            && flanks & !exits == 0
            && Direction::each(exits).all(ends)
    }
}
