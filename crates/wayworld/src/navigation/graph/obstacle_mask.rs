//! The nodes of a region that obstacles close.

use super::stack_index::{STACKS, StackIndex};
use crate::base::space::{Place, RegionKey, Volume};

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

/// A cell that an obstacle covers, and the floor that the obstacle stands on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CoveredCell {
    cell: u8,
    floor: i32,
}

impl CoveredCell {
    fn place(self, region: RegionKey, stack: StackIndex) -> Place {
        stack.column(region, self.cell).at(self.floor)
    }
}

#[derive(Clone, Default)]
struct StackMask {
    /// The cells of `covered`, to rule the others out quickly.
    cells: CellSet,
    /// Sorted, and distinct.
    covered: Vec<CoveredCell>,
}

/// The default has no obstacles.
#[derive(Default)]
pub(crate) struct ObstacleMask {
    key: RegionKey,
    /// A node in a covered cell is closed if it is within this many height steps of the floor.
    reach: i32,
    /// By stack. It stays empty until there is an obstacle.
    stacks: Vec<StackMask>,
}

impl ObstacleMask {
    /// Closes the nodes within `reach` height steps of each place that is in the region's stacks.
    pub(crate) fn new(key: RegionKey, reach: i32, places: impl Iterator<Item = Place>) -> Self {
        let mut stacks = Vec::new();
        for place in places {
            let Some((stack, cell)) = StackIndex::locate(key, place.column()) else { continue };
            stacks.resize_with(STACKS, StackMask::default);
            stacks[stack.get()].cells.insert(cell);
            stacks[stack.get()].covered.push(CoveredCell { cell, floor: place.y });
        }
        for stack in &mut stacks {
            stack.covered.sort_unstable();
            stack.covered.dedup();
        }
        Self { key, reach, stacks }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.stacks.is_empty()
    }

    #[inline]
    pub(super) fn closes(&self, place: Place) -> bool {
        !self.is_empty()
            && StackIndex::locate(self.key, place.column()).is_some_and(|(stack, cell)| {
                let StackMask { cells, covered } = &self.stacks[stack.get()];
                let closes = |at: &CoveredCell| {
                    at.cell == cell && at.floor.abs_diff(place.y) <= self.reach as u32
                };
                cells.contains(cell) && covered.iter().any(closes)
            })
    }

    /// The covered cells of a stack, each at its obstacle's floor. The mask must not be empty.
    pub(super) fn places_in(&self, stack: StackIndex) -> impl Iterator<Item = Place> {
        self.stacks[stack.get()].covered.iter().map(move |at| at.place(self.key, stack))
    }

    /// Takes over the stacks that touch `volume` from `fresh`. Returns a box around what has
    /// changed in each.
    pub(crate) fn replace(&mut self, volume: Volume, mut fresh: Self) -> Vec<Volume> {
        if self.is_empty() && fresh.is_empty() {
            return Vec::new();
        }
        (self.key, self.reach) = (fresh.key, fresh.reach);
        self.stacks.resize_with(STACKS, StackMask::default);
        let replace = |stack: StackIndex| {
            let new = fresh.stacks.get_mut(stack.get()).map(std::mem::take).unwrap_or_default();
            let old = std::mem::replace(&mut self.stacks[stack.get()], new);
            let (old, new) = (&old.covered, &self.stacks[stack.get()].covered);
            let gone = old.iter().filter(|at| new.binary_search(at).is_err());
            let changed = gone.chain(new.iter().filter(|at| old.binary_search(at).is_err()));
            let all = changed.map(|at| at.place(self.key, stack).into()).reduce(Volume::union)?;
            Some(all.grown(0, self.reach))
        };
        StackIndex::touching(fresh.key, volume).filter_map(replace).collect()
    }
}
