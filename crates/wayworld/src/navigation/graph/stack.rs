//! A stack: the nodes of 16×16 columns of a region, over its whole height of four chunks.
//!
//! A *cell* is one of those columns, numbered `z * 16 + x`. A cell may have several floors, and a
//! floor's *sheet* is its number from the top down. Nodes are stored in *slots*: slot `n` is the
//! top floor of cell `n`, present or not, and all lower floors follow, packed in order of cell. So
//! on open ground a step finds its node without a look-up, even across the top of a chunk.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::baked_link::BakedLink;
use super::flags::{NodeFlags, NodeState};
use super::room::{Room, Wall};
use crate::base::space::hash::FastMap;
use crate::base::space::{Direction, Grid, MAX_DIRECTIONS, Place, WalkMask};
use crate::level::terrain::TerrainKind;
use crate::{Error, Result};

pub(crate) const CELLS: usize = 256;
/// The most floors in one column of one region.
pub(crate) const MAX_FLOORS: usize = 250;

/// The sheet that each of a node's exits leads to.
pub(crate) type Sheets = [u8; MAX_DIRECTIONS];

/// A node as it was baked. The slot of a cell without floors holds one that is not present.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(8))]
pub(crate) struct Slot {
    /// Its height, in height steps.
    pub floor: i32,
    /// A bit for each direction in which it has an exit, and above those the constants below.
    pub(super) bits: u16,
    pub kind: TerrainKind,
    pub cell: u8,
}

impl Slot {
    const EXITS: u16 = 0xfff;
    const PRESENT: u16 = 1 << 12;
    /// Some exit leads to a sheet other than 0.
    const SHEETED: u16 = 1 << 13;
    /// A copy of a node of a neighbouring region.
    const GHOST: u16 = 1 << 14;
    const PASSING: u16 = 1 << 15;

    pub(crate) fn new(cell: u8, floor: i32, kind: TerrainKind, exits: u16, ghost: bool) -> Self {
        let flags = Self::PRESENT | if ghost { Self::GHOST } else { 0 };
        Self { floor, bits: exits & Self::EXITS | flags, kind, cell }
    }

    #[inline]
    pub(crate) fn exits(self) -> u16 {
        self.bits & Self::EXITS
    }

    #[inline]
    pub(crate) fn is_present(self) -> bool {
        self.bits & Self::PRESENT != 0
    }

    #[inline]
    pub(crate) fn is_ghost(self) -> bool {
        self.bits & Self::GHOST != 0
    }

    /// Whether a node is here and belongs to this region.
    #[inline]
    pub(crate) fn is_own(self) -> bool {
        self.bits & (Self::PRESENT | Self::GHOST) == Self::PRESENT
    }

    /// Whether any of its exits leads to a floor other than the top one.
    #[inline]
    pub(crate) fn is_sheeted(self) -> bool {
        self.bits & Self::SHEETED != 0
    }

    /// Whether the node is part of a chute, where the body may pass but has no room to stand.
    #[inline]
    pub(crate) fn is_passing(self) -> bool {
        self.bits & Self::PASSING != 0
    }

    pub(crate) fn with_passing(self, is_passing: bool) -> Self {
        Self { bits: self.bits | if is_passing { Self::PASSING } else { 0 }, ..self }
    }

    pub(crate) fn without_exits(self, exits: u16) -> Self {
        Self { bits: self.bits & !(exits & Self::EXITS), ..self }
    }

    pub(crate) fn removed(self) -> Self {
        Self { bits: 0, ..self }
    }
}

/// A node on top of a stair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StairTop {
    pub cell: u8,
    pub floor: i32,
    /// A bit for each short direction in which the body walks down the stair, and up it from there.
    pub ways_down: u16,
}

impl StairTop {
    /// The numbers that pack files and packed stacks store.
    pub(crate) fn to_numbers(self) -> [i32; 3] {
        [self.cell.into(), self.floor, self.ways_down.into()]
    }

    pub(crate) fn from_numbers([cell, floor, ways_down]: [i32; 3]) -> Self {
        Self { cell: cell as u8, floor, ways_down: ways_down as u16 }
    }
}

/// The fields that a search reads at each step come first, to share a cache line.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct Stack {
    /// Set before any node's flags are, so that until then searches need not read them.
    may_have_flags: AtomicBool,
    /// The flags and occupant count of each slot.
    states: Box<[NodeState]>,
    pub slots: Arc<[Slot]>,
    /// Where each cell's lower floors start in `slots`, and one more for the end. Empty if no
    /// cell has any.
    lower: Box<[u16]>,
    /// Each slot's entry in `sheets`. Empty if no slot is sheeted.
    pub(super) sheet_rows: Box<[u16]>,
    /// The distinct rows of target sheets. Row 0 leads to top floors only.
    pub(super) sheets: Box<[Sheets]>,
    /// The room of each slot, up to the last tight one. Later slots have `Room::ALL`.
    pub(super) rooms: Box<[Room]>,
    /// Sorted. Only a body with a radius has any.
    pub walls: Box<[Wall]>,
    /// The jumps and ladders that end on the region's own nodes. Sorted.
    pub links: Box<[BakedLink]>,
    /// For each of `links`, whether an obstacle or a prop is in the way between its ends.
    obstructed: Box<[AtomicBool]>,
    /// Sorted.
    pub stairs: Box<[StairTop]>,
    pub lowest_floor: i32,
    pub highest_floor: i32,
    /// The exits that every node shares, if the stack is one flat floor of one kind with no tight
    /// node. Otherwise 0.
    pub plain_exits: u16,
}

impl Stack {
    /// A stack without flags or counts.
    pub(super) fn new(
        slots: &[Slot],
        sheet_rows: Box<[u16]>,
        sheets: Box<[Sheets]>,
        rooms: Box<[Room]>,
        walls: Box<[Wall]>,
        links: Box<[BakedLink]>,
        stairs: Box<[StairTop]>,
    ) -> Self {
        let lower = &slots[CELLS..];
        let start = |cell| (CELLS + lower.partition_point(|s| usize::from(s.cell) < cell)) as u16;
        let floors = slots.iter().filter(|slot| slot.is_present()).map(|slot| slot.floor);
        let (lowest_floor, highest_floor) =
            floors.fold((i32::MAX, i32::MIN), |(low, high), y| (low.min(y), high.max(y)));
        let is_plain = lower.is_empty()
            && rooms.is_empty()
            && slots.iter().all(|&slot| Slot { cell: 0, ..slot } == slots[0] && slot.is_own());
        let mut stack = Self {
            plain_exits: if is_plain { slots[0].exits() } else { 0 },
            lowest_floor,
            highest_floor,
            may_have_flags: AtomicBool::new(!links.is_empty()),
            states: slots.iter().map(|_| NodeState::default()).collect(),
            slots: slots.into(),
            lower: if lower.is_empty() { Box::default() } else { (0..=CELLS).map(start).collect() },
            sheet_rows,
            sheets,
            rooms,
            walls,
            obstructed: links.iter().map(|_| AtomicBool::new(false)).collect(),
            links,
            stairs,
        };
        for link in &stack.links {
            if let Some(slot) = stack.find(link.cell, link.floor) {
                stack.states[usize::from(slot)] = NodeState::with_baked_link();
            }
        }
        stack
    }

    /// The slot of a cell's floor, counted from the top. The floor must exist.
    #[inline]
    pub(crate) fn slot_at(&self, cell: u8, sheet: u8) -> u16 {
        match sheet {
            0 => cell.into(),
            _ => self.lower[usize::from(cell)] + u16::from(sheet) - 1,
        }
    }

    /// The slots of a cell's floors, from the top down.
    #[inline]
    pub(crate) fn column(&self, cell: u8) -> impl Iterator<Item = u16> + use<> {
        let top = self.slots[usize::from(cell)].is_present().then_some(u16::from(cell));
        top.into_iter().chain(self.lower_floors(cell))
    }

    pub(crate) fn floor_count(&self, cell: u8) -> usize {
        usize::from(self.slots[usize::from(cell)].is_present()) + self.lower_floors(cell).len()
    }

    #[inline]
    pub(crate) fn find(&self, cell: u8, floor: i32) -> Option<u16> {
        self.column(cell).find(|&slot| self.slots[usize::from(slot)].floor == floor)
    }

    pub(crate) fn sheet_of(&self, slot: u16) -> u8 {
        match usize::from(slot) {
            ..CELLS => 0,
            index => (slot - self.lower_floors(self.slots[index].cell).start + 1) as u8,
        }
    }

    /// The sheet that a slot's exit leads to.
    #[inline]
    pub(crate) fn target_sheet(&self, slot: u16, direction: Direction) -> u8 {
        let row = self.sheet_rows.get(usize::from(slot));
        row.map_or(0, |&row| self.sheets[usize::from(row)][direction.index()])
    }

    /// The `WalkMask` for some `exits` of the node in `slot`. `end_of` gives the place that each
    /// exit leads to.
    pub(crate) fn walk_mask(
        &self,
        grid: &Grid,
        slot: u16,
        exits: u16,
        place: Place,
        end_of: impl Fn(Direction) -> Place,
    ) -> WalkMask {
        Direction::each(exits).fold(WalkMask::EMPTY, |mask, exit| {
            let chunks_up = grid.chunk_of(end_of(exit)).y - grid.chunk_of(place).y;
            mask.with_exit(exit, chunks_up, self.target_sheet(slot, exit) != self.sheet_of(slot))
        })
    }

    #[inline]
    pub(crate) fn room(&self, slot: u16) -> Room {
        self.rooms.get(usize::from(slot)).copied().unwrap_or(Room::ALL)
    }

    /// [`StairTop::ways_down`] of a node, or 0 if it is on no stair.
    #[inline]
    pub(crate) fn ways_down_stair(&self, Slot { cell, floor, .. }: Slot) -> u16 {
        let found = self.stairs.binary_search_by_key(&(cell, floor), |it| (it.cell, it.floor));
        found.map_or(0, |at| self.stairs[at].ways_down)
    }

    /// Whether any of its nodes has ever had a flag.
    #[inline]
    pub(crate) fn is_marked(&self) -> bool {
        self.may_have_flags.load(Ordering::Acquire)
    }

    #[inline]
    pub(crate) fn word(&self, slot: u16) -> NodeFlags {
        if self.is_marked() { self.states[usize::from(slot)].flags() } else { NodeFlags::default() }
    }

    /// The flags of each slot, unless none has any.
    pub(super) fn flags(&self) -> Option<impl Iterator<Item = NodeFlags>> {
        let flags = self.states.iter().map(NodeState::flags);
        let is_set = |own: NodeFlags| own.of_records() != NodeFlags::default();
        (self.is_marked() && flags.clone().any(is_set)).then_some(flags)
    }

    /// Whether any node has flags or occupants, or any link is obstructed.
    pub(super) fn has_live_state(&self) -> bool {
        !self.states.iter().all(NodeState::is_clear) || self.obstructed_links().next().is_some()
    }

    /// Whether something is in the way on the link with this index.
    #[inline]
    pub(crate) fn is_obstructed(&self, link: usize) -> bool {
        self.obstructed[link].load(Ordering::Acquire)
    }

    pub(super) fn set_obstructed(&self, link: usize, is_obstructed: bool) {
        self.obstructed[link].store(is_obstructed, Ordering::Release);
    }

    pub(super) fn obstructed_links(&self) -> impl Iterator<Item = usize> {
        (0..self.links.len()).filter(|&link| self.is_obstructed(link))
    }

    /// A link's position among the links of its own node, counted from 1. Unlike its index, this
    /// stays the same when other nodes are rebaked.
    pub(super) fn link_number(&self, link: usize) -> u16 {
        let node = |link: &BakedLink| (link.cell, link.floor);
        let earlier = self.links[..=link].iter().rev();
        earlier.take_while(|other| node(other) == node(&self.links[link])).count() as u16
    }

    #[inline]
    pub(super) fn set_flags(&self, slot: u16, flags: NodeFlags) {
        let state = &self.states[usize::from(slot)];
        if state.flags().of_records() != flags {
            self.may_have_flags.store(true, Ordering::Release);
            state.set_flags(flags);
        }
    }

    /// Where a node's flags and count are in memory, for a prefetch.
    #[inline]
    pub(crate) fn word_cell(&self, slot: u16) -> &impl Sized {
        &self.states[usize::from(slot)]
    }

    /// How many agents occupy a node.
    pub(crate) fn count(&self, slot: u16) -> u16 {
        self.states[usize::from(slot)].count()
    }

    pub(crate) fn set_count(&self, slot: u16, count: u16) {
        self.states[usize::from(slot)].set_count(count);
    }

    /// Whether both have the same nodes and exits.
    pub(crate) fn same_nodes(&self, other: &Self) -> bool {
        (&self.slots, &self.lower, &self.sheet_rows, &self.sheets)
            == (&other.slots, &other.lower, &other.sheet_rows, &other.sheets)
            && (&self.rooms, &self.walls, &self.links) == (&other.rooms, &other.walls, &other.links)
            && self.stairs == other.stairs
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.slots)
            + size_of_val(&*self.lower)
            + size_of_val(&*self.sheet_rows)
            + size_of_val(&*self.sheets)
            + size_of_val(&*self.rooms)
            + size_of_val(&*self.walls)
            + size_of_val(&*self.links)
            + size_of_val(&*self.obstructed)
            + size_of_val(&*self.stairs)
            + size_of_val(&*self.states)
    }

    #[inline]
    fn lower_floors(&self, cell: u8) -> Range<u16> {
        match self.lower.get(usize::from(cell)..) {
            Some(&[start, end, ..]) => start..end,
            _ => 0..0,
        }
    }
}

/// Collects a stack's nodes, cell by cell in order and from the top floor down.
#[derive(Default)]
pub(crate) struct StackBuilder {
    slots: Vec<Slot>,
    sheeted: Vec<(usize, Sheets)>,
    rooms: Vec<Room>,
    pub walls: Vec<Wall>,
    pub links: Vec<BakedLink>,
    pub stairs: Vec<StairTop>,
}

impl StackBuilder {
    #[inline]
    pub(crate) fn push(&mut self, mut slot: Slot, sheets: Sheets, room: Room) {
        if self.slots.is_empty() {
            self.slots.extend((0..=u8::MAX).map(|cell| Slot { cell, ..Slot::default() }));
        }
        let cell = usize::from(slot.cell);
        let index = if self.slots[cell].is_present() { self.slots.len() } else { cell };
        if sheets != Sheets::default() {
            slot.bits |= Slot::SHEETED;
            self.sheeted.push((index, sheets));
        }
        if room != Room::ALL {
            self.rooms.resize(self.rooms.len().max(index + 1), Room::ALL);
            self.rooms[index] = room;
        }
        match self.slots.get_mut(index) {
            Some(top) => *top = slot,
            None => self.slots.push(slot),
        }
    }

    /// The stack, or `None` if it has no nodes. The builder is left empty.
    pub(crate) fn finish(&mut self) -> Result<Option<Stack>> {
        let count = self.slots.len();
        if count >= usize::from(u16::MAX) {
            return Err(Error::limit("over 65,534 nodes share 16×16 columns of one region"));
        }
        let (sheet_rows, sheets) = self.sheet_table();
        self.walls.sort_unstable();
        self.walls.dedup();
        let (rooms, walls) = (self.rooms.as_slice().into(), self.walls.as_slice().into());
        self.links.sort_unstable();
        let links = std::mem::take(&mut self.links).into();
        self.stairs.sort_unstable();
        let stairs = std::mem::take(&mut self.stairs).into();
        let stack = (count > 0)
            .then(|| Stack::new(&self.slots, sheet_rows, sheets, rooms, walls, links, stairs));
        self.slots.clear();
        self.sheeted.clear();
        self.rooms.clear();
        self.walls.clear();
        Ok(stack)
    }

    fn sheet_table(&self) -> (Box<[u16]>, Box<[Sheets]>) {
        if self.sheeted.is_empty() {
            return Default::default();
        }
        let mut rows = vec![0; self.slots.len()];
        let mut distinct = vec![Sheets::default()];
        let mut known = FastMap::default();
        for &(slot, sheets) in &self.sheeted {
            rows[slot] = *known.entry(sheets).or_insert_with(|| {
                distinct.push(sheets);
                (distinct.len() - 1) as u16
            });
        }
        (rows.into(), distinct.into())
    }
}
