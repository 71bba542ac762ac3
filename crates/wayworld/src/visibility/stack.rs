//! The chunks of one patch.

use super::openings::Bounds;
use super::{Chunk, Openings};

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
    pub(super) openings: Openings,
    content: Bounds,
}

impl Cell {
    /// Around all that there is to draw.
    pub(super) fn content(&self) -> Option<&Bounds> {
        (self.content.max[0] > 0).then_some(&self.content)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Stack {
    /// From the bottom up, and `chunks` likewise.
    cells: Vec<Cell>,
    chunks: Vec<Chunk>,
    /// The source has only air outside these, if it has said so.
    pub(super) filled: Option<Heights>,
}

impl Stack {
    pub(super) const fn new() -> Self {
        Self { cells: Vec::new(), chunks: Vec::new(), filled: None }
    }

    /// The heights from its lowest chunk to its highest.
    pub(super) fn held(&self) -> Heights {
        let ends = self.cells.first().zip(self.cells.last());
        ends.map_or(Heights::NONE, |(first, last)| Heights { bottom: first.y, top: last.y })
    }

    #[inline]
    pub(super) fn cell(&self, y: i32) -> Option<&Cell> {
        // Without gaps, no search is needed.
        let guess = self.cells.get(y.wrapping_sub(self.cells.first()?.y) as usize);
        guess.filter(|cell| cell.y == y).or_else(|| Some(&self.cells[self.find(y).ok()?]))
    }

    pub(super) fn chunk(&self, y: i32) -> Option<&Chunk> {
        Some(&self.chunks[self.find(y).ok()?])
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (i32, &Chunk)> {
        self.cells.iter().map(|cell| cell.y).zip(&self.chunks)
    }

    /// Whether a chunk is here, or is known to be air.
    pub(super) fn knows(&self, y: i32) -> bool {
        self.filled.is_some_and(|filled| !filled.contains(y)) || self.cell(y).is_some()
    }

    pub(super) fn insert(&mut self, y: i32, chunk: Chunk) -> Option<Chunk> {
        let content = chunk.content().unwrap_or_default();
        let cell = Cell { y, openings: *chunk.openings(), content };
        match self.find(y) {
            Ok(at) => {
                self.cells[at] = cell;
                Some(std::mem::replace(&mut self.chunks[at], chunk))
            }
            Err(at) => {
                self.cells.insert(at, cell);
                self.chunks.insert(at, chunk);
                None
            }
        }
    }

    pub(super) fn remove(&mut self, y: i32) -> Option<Chunk> {
        let at = self.find(y).ok()?;
        self.cells.remove(at);
        Some(self.chunks.remove(at))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    fn find(&self, y: i32) -> Result<usize, usize> {
        self.cells.binary_search_by_key(&y, |cell| cell.y)
    }
}
