//! What the traversal reads of the chunks, laid out in the order that it reads them.
//!
//! A *stack* is the chunks of one patch (16×16 voxel columns), from the bottom up. A chunk is
//! *known* if it is in memory, or if the level is known to have only air at its height.

use super::openings::LocalBox;
use super::range::HeightRange;
use super::{Chunk, Openings};
use crate::base::space::hash::FastMap;
use crate::level::terrain::PatchKey;

/// All that the traversal reads of a chunk, in one cache line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(64))]
pub(super) struct ChunkSummary {
    y: i32,
    /// See [`Openings::bits`].
    pub(super) pairs: u16,
    pub(super) is_drawable: bool,
    /// Each face's opening.
    pub(super) rectangles: [LocalBox; 6],
    /// The box around everything that there is to draw.
    pub(super) content: LocalBox,
}

impl ChunkSummary {
    pub(super) fn new(y: i32, chunk: &Chunk) -> Self {
        let Openings { pairs, rectangles, .. } = *chunk.openings();
        let content = chunk.content.unwrap_or_default();
        Self { y, pairs, is_drawable: !chunk.is_empty(), rectangles, content }
    }
}

/// What is known of one patch.
#[derive(Clone, Copy, Debug)]
pub(super) struct ChunkStack<'a> {
    /// From the bottom up.
    chunks: &'a [ChunkSummary],
    /// The heights from the lowest chunk in memory to the highest.
    pub(super) resident: HeightRange,
    /// The level has only air outside these heights. All heights, until a reply has told more.
    pub(super) non_air: HeightRange,
}

impl<'a> ChunkStack<'a> {
    #[inline(always)]
    pub(super) fn get(&self, y: i32) -> Option<&'a ChunkSummary> {
        // Without gaps, no search is needed.
        if self.chunks.len() as i64
            == i64::from(self.resident.top) - i64::from(self.resident.bottom) + 1
        {
            return self.chunks.get(y.wrapping_sub(self.resident.bottom) as usize);
        }
        Some(&self.chunks[self.find(y).ok()?])
    }

    /// Whether the chunk at a height is in memory, or is known to be air.
    pub(super) fn is_known(&self, y: i32) -> bool {
        !self.non_air.contains(y) || self.get(y).is_some()
    }

    /// Whether nothing is known of the patch.
    pub(super) fn is_unknown(&self) -> bool {
        self.chunks.is_empty() && self.non_air == HeightRange::ALL
    }

    fn find(&self, y: i32) -> Result<usize, usize> {
        self.chunks.binary_search_by_key(&y, |summary| summary.y)
    }
}

/// The stacks of all patches.
#[derive(Debug, Default)]
pub(super) struct ChunkStacks {
    groups: FastMap<(i32, i32), StackGroup>,
}

/// The stacks of 4×4 patches. They share one allocation, which spares the traversal cache misses.
#[derive(Debug)]
struct StackGroup {
    headers: [StackHeader; 16],
    /// One stack after another.
    chunks: Vec<ChunkSummary>,
}

#[derive(Clone, Copy, Debug)]
struct StackHeader {
    /// Where the stack starts and ends in its group's `chunks`.
    start: u32,
    end: u32,
    resident: HeightRange,
    non_air: HeightRange,
}

impl StackHeader {
    const UNKNOWN: Self =
        Self { start: 0, end: 0, resident: HeightRange::NONE, non_air: HeightRange::ALL };
}

impl ChunkStacks {
    #[inline(always)]
    pub(super) fn get(&self, patch: PatchKey) -> ChunkStack<'_> {
        let (group, at) = locate(patch);
        let unknown =
            ChunkStack { chunks: &[], resident: HeightRange::NONE, non_air: HeightRange::ALL };
        self.groups.get(&group).map_or(unknown, |group| group.stack(at))
    }

    /// Sets or removes the chunk at a height.
    pub(super) fn set(&mut self, patch: PatchKey, y: i32, summary: Option<ChunkSummary>) {
        self.change(patch, |group, at| {
            let start = group.headers[at].start as usize;
            let place = group.stack(at).find(y).map_or_else(|to| to..to, |to| to..to + 1);
            let growth = i32::from(summary.is_some()) - place.len() as i32;
            group.chunks.splice(start + place.start..start + place.end, summary);
            group.headers[at].end = group.headers[at].end.wrapping_add_signed(growth);
            for header in &mut group.headers[at + 1..] {
                header.start = header.start.wrapping_add_signed(growth);
                header.end = header.end.wrapping_add_signed(growth);
            }
            let heights = group.stack(at).chunks.iter().map(|chunk| chunk.y);
            group.headers[at].resident = HeightRange::spanning(heights);
        });
    }

    /// Records that a patch has only air outside these heights and those recorded before.
    pub(super) fn add_non_air(&mut self, patch: PatchKey, non_air: HeightRange) {
        self.change(patch, |group, at| {
            let known = &mut group.headers[at].non_air;
            *known = if *known == HeightRange::ALL { non_air } else { known.union(non_air) };
        });
    }

    /// Forgets where a patch has air, unless it has chunks in memory.
    pub(super) fn forget(&mut self, patch: PatchKey) {
        let stack = self.get(patch);
        if stack.chunks.is_empty() && !stack.is_unknown() {
            self.change(patch, |group, at| group.headers[at].non_air = HeightRange::ALL);
        }
    }

    /// The patches of which anything is known.
    pub(super) fn unordered_patches(&self) -> impl Iterator<Item = PatchKey> {
        self.groups.iter().flat_map(|(&(x, z), group)| {
            let known = (0..16).filter(|&at| !group.stack(at as usize).is_unknown());
            known.map(move |at| PatchKey { x: x * 4 + at % 4, z: z * 4 + at / 4 })
        })
    }

    fn change(&mut self, patch: PatchKey, change: impl FnOnce(&mut StackGroup, usize)) {
        let (key, at) = locate(patch);
        let unknown = StackGroup { headers: [StackHeader::UNKNOWN; 16], chunks: Vec::new() };
        let group = self.groups.entry(key).or_insert(unknown);
        change(group, at);
        if (0..16).all(|at| group.stack(at).is_unknown()) {
            self.groups.remove(&key);
        }
    }
}

impl StackGroup {
    #[inline(always)]
    fn stack(&self, at: usize) -> ChunkStack<'_> {
        let StackHeader { start, end, resident, non_air } = self.headers[at];
        ChunkStack { chunks: &self.chunks[start as usize..end as usize], resident, non_air }
    }
}

/// The `(x, z)` of a patch's group, and the patch's index in that group.
#[inline(always)]
fn locate(PatchKey { x, z }: PatchKey) -> ((i32, i32), usize) {
    ((x >> 2, z >> 2), ((z & 3) * 4 + (x & 3)) as usize)
}
