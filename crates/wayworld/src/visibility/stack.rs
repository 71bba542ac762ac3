//! The chunks of each patch, laid out for the walk.

use super::openings::Bounds;
use super::{Chunk, Openings};
use crate::base::space::hash::FastMap;
use crate::level::terrain::PatchKey;

/// A range of chunk heights, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Heights {
    pub(super) bottom: i32,
    pub(super) top: i32,
}

impl Heights {
    pub(super) const NONE: Self = Self { bottom: i32::MAX, top: i32::MIN };
    pub(super) const ALL: Self = Self { bottom: i32::MIN, top: i32::MAX };

    pub(super) fn at(y: i32) -> Self {
        Self { bottom: y, top: y }
    }

    pub(super) fn contains(self, y: i32) -> bool {
        self.bottom <= y && y <= self.top
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self { bottom: self.bottom.min(other.bottom), top: self.top.max(other.top) }
    }

    pub(super) fn overlap(self, other: Self) -> Self {
        Self { bottom: self.bottom.max(other.bottom), top: self.top.min(other.top) }
    }
}

/// All that the walk reads of a chunk, in one cache line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(64))]
pub(super) struct Cell {
    y: i32,
    pub(super) pairs: u16,
    pub(super) is_drawable: bool,
    pub(super) rectangles: [Bounds; 6],
    /// Around all that there is to draw.
    pub(super) content: Bounds,
}

impl Cell {
    pub(super) fn new(y: i32, chunk: &Chunk) -> Self {
        let (Openings { pairs, rectangles, .. }, content) = (*chunk.openings(), chunk.content());
        Self {
            y,
            pairs,
            is_drawable: content.is_some(),
            rectangles,
            content: content.unwrap_or_default(),
        }
    }
}

/// What is known of one patch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stack<'a> {
    /// From the bottom up.
    cells: &'a [Cell],
    /// The heights from the lowest cell to the highest.
    pub(super) held: Heights,
    /// The source has only air outside these.
    pub(super) filled: Heights,
}

impl<'a> Stack<'a> {
    #[inline(always)]
    pub(super) fn cell(&self, y: i32) -> Option<&'a Cell> {
        // Without gaps, no search is needed.
        if self.cells.len() as i64 == i64::from(self.held.top) - i64::from(self.held.bottom) + 1 {
            return self.cells.get(y.wrapping_sub(self.held.bottom) as usize);
        }
        Some(&self.cells[self.find(y).ok()?])
    }

    /// Whether a chunk is here, or is known to be air.
    pub(super) fn knows(&self, y: i32) -> bool {
        !self.filled.contains(y) || self.cell(y).is_some()
    }

    /// Whether nothing is known.
    pub(super) fn is_blank(&self) -> bool {
        self.cells.is_empty() && self.filled == Heights::ALL
    }

    fn find(&self, y: i32) -> Result<usize, usize> {
        self.cells.binary_search_by_key(&y, |cell| cell.y)
    }
}

/// The stacks of all patches. Those of 4×4 share their memory, to spare the walk cache misses.
#[derive(Debug, Default)]
pub(super) struct Stacks {
    blocks: FastMap<(i32, i32), Block>,
}

#[derive(Debug)]
struct Block {
    heads: [Head; 16],
    /// Stack by stack.
    cells: Vec<Cell>,
}

#[derive(Clone, Copy, Debug)]
struct Head {
    start: u32,
    end: u32,
    held: Heights,
    filled: Heights,
}

impl Stacks {
    #[inline(always)]
    pub(super) fn get(&self, patch: PatchKey) -> Stack<'_> {
        let (block, at) = locate(patch);
        let blank = Stack { cells: &[], held: Heights::NONE, filled: Heights::ALL };
        self.blocks.get(&block).map_or(blank, |block| block.stack(at))
    }

    /// Sets or removes the cell at a height.
    pub(super) fn set(&mut self, patch: PatchKey, y: i32, cell: Option<Cell>) {
        self.change(patch, |block, at| {
            let start = block.heads[at].start as usize;
            let place = block.stack(at).find(y).map_or_else(|to| to..to, |to| to..to + 1);
            let growth = i32::from(cell.is_some()) - place.len() as i32;
            block.cells.splice(start + place.start..start + place.end, cell);
            block.heads[at].end = block.heads[at].end.wrapping_add_signed(growth);
            for head in &mut block.heads[at + 1..] {
                [head.start, head.end] =
                    [head.start, head.end].map(|v| v.wrapping_add_signed(growth));
            }
            let cells = block.stack(at).cells;
            let ends = cells.first().zip(cells.last());
            block.heads[at].held =
                ends.map_or(Heights::NONE, |(a, b)| Heights { bottom: a.y, top: b.y });
        });
    }

    /// Records that a patch has only air outside these heights and those recorded before.
    pub(super) fn learn(&mut self, patch: PatchKey, filled: Heights) {
        self.change(patch, |block, at| {
            let known = &mut block.heads[at].filled;
            *known = if *known == Heights::ALL { filled } else { known.union(filled) };
        });
    }

    /// Drops what was learnt of a patch, if it has no chunks.
    pub(super) fn forget(&mut self, patch: PatchKey) {
        let stack = self.get(patch);
        if stack.cells.is_empty() && !stack.is_blank() {
            self.change(patch, |block, at| block.heads[at].filled = Heights::ALL);
        }
    }

    /// The patches of which anything is known.
    pub(super) fn unordered_patches(&self) -> impl Iterator<Item = PatchKey> {
        self.blocks.iter().flat_map(|(&(x, z), block)| {
            let known = (0..16).filter(|&at| !block.stack(at as usize).is_blank());
            known.map(move |at| PatchKey { x: x * 4 + at % 4, z: z * 4 + at / 4 })
        })
    }

    fn change(&mut self, patch: PatchKey, change: impl FnOnce(&mut Block, usize)) {
        let (key, at) = locate(patch);
        let blank = Head { start: 0, end: 0, held: Heights::NONE, filled: Heights::ALL };
        let block =
            self.blocks.entry(key).or_insert(Block { heads: [blank; 16], cells: Vec::new() });
        change(block, at);
        if (0..16).all(|at| block.stack(at).is_blank()) {
            self.blocks.remove(&key);
        }
    }
}

impl Block {
    #[inline(always)]
    fn stack(&self, at: usize) -> Stack<'_> {
        let Head { start, end, held, filled } = self.heads[at];
        Stack { cells: &self.cells[start as usize..end as usize], held, filled }
    }
}

#[inline(always)]
fn locate(PatchKey { x, z }: PatchKey) -> ((i32, i32), usize) {
    ((x >> 2, z >> 2), ((z & 3) * 4 + (x & 3)) as usize)
}
