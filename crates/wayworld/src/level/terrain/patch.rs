//! The one form that every level takes: columns of spans.

use super::{Faces, MaterialId, PATCH_SIDE, PatchKey, TerrainInfo, VoxelChunk, column_index};
use crate::base::setters::getters;
use crate::base::space::MAX_COORDINATE;
use crate::{Error, Result};

pub(super) const MAX_SPANS_PER_COLUMN: usize = 4096;

/// A vertical run of one material, in the level's height steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub(crate) bottom: i32,
    pub(crate) top: i32,
    pub(crate) material: MaterialId,
    pub(crate) slope: u8,
}

impl Span {
    /// A span with a flat top that fills `bottom..top`.
    pub const fn new(bottom: i32, top: i32, material: MaterialId) -> Self {
        Self { bottom, top, material, slope: 0 }
    }

    /// Sets how steep the surface on top is, in degrees.
    #[must_use]
    pub const fn with_slope(self, degrees: u8) -> Self {
        Self { slope: degrees, ..self }
    }

    getters! {
        /// The lowest step that it fills.
        bottom() -> i32;
        /// The first step above it, which is the floor of whoever stands on it.
        top() -> i32;
        /// What it is made of.
        material() -> MaterialId;
        /// How steep its top is, in degrees.
        slope() -> u8;
    }

    /// The part of the span below `height`. A cut leaves a flat top.
    pub(crate) fn below(self, height: i32) -> Self {
        if self.top <= height { self } else { Self::new(self.bottom, height, self.material) }
    }

    pub(crate) fn above(self, height: i32) -> Self {
        Self { bottom: self.bottom.max(height), ..self }
    }
}

/// The spans of 16×16 columns.
///
/// Fill it in the order of [`PatchKey::columns`]: [`push`](Self::push) a column's spans from the
/// bottom up, then [`end_column`](Self::end_column). Columns that are left out are empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patch {
    /// For each finished column, where its spans end in `spans`.
    ends: Vec<u32>,
    spans: Vec<Span>,
    pub(crate) faces: Faces,
    /// The climbable spans of obstacles added at run time, each with the index of its column.
    pub(crate) ladders: Vec<(u8, Span)>,
}

impl Patch {
    /// Empties the patch and keeps its memory.
    pub fn clear(&mut self) {
        self.ends.clear();
        self.spans.clear();
        self.faces.clear();
        self.ladders.clear();
    }

    /// Whether no column holds anything.
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// Adds a span above the current column's last. Air and empty spans are ignored, and a span
    /// that continues the one below is merged with it.
    #[inline]
    pub fn push(&mut self, span: Span) {
        if span.material == MaterialId::AIR || span.top <= span.bottom {
            return;
        }
        let start = self.ends.last().map_or(0, |&end| end as usize);
        match self.spans[start..].last_mut() {
            Some(below) if below.top == span.bottom && below.material == span.material => {
                *below = Span { bottom: below.bottom, ..span };
            }
            _ => self.spans.push(span),
        }
    }

    /// Finishes the current column.
    #[inline]
    pub fn end_column(&mut self) {
        self.ends.push(self.spans.len() as u32);
    }

    /// The spans of a voxel column, from the bottom up. `x` and `z` are taken modulo 16.
    #[inline]
    pub fn column(&self, x: i32, z: i32) -> &[Span] {
        self.nth_column(column_index(x, z))
    }

    /// The voxels of the chunk `y` chunks up. A voxel takes the topmost span that touches it.
    pub fn voxel_chunk(&self, y: i32, info: &TerrainInfo) -> VoxelChunk {
        let (steps, side) = (i64::from(info.steps_per_voxel().max(1)), i64::from(PATCH_SIDE));
        let base = i64::from(y) * side;
        let mut chunk = VoxelChunk::default();
        for [x, z] in (PatchKey { x: 0, z: 0 }).columns() {
            for span in self.column(x, z) {
                let bottom = i64::from(span.bottom).div_euclid(steps) - base;
                let top = (i64::from(span.top) + steps - 1).div_euclid(steps) - base;
                for y in bottom.max(0)..top.min(side) {
                    chunk.set([x, y as i32, z], span.material);
                }
            }
        }
        chunk
    }

    /// The triangles of a mesh that touch the patch, in voxel columns and height steps.
    ///
    /// It is for the viewer of the same release, and may change.
    #[doc(hidden)]
    pub fn triangles(&self) -> impl Iterator<Item = ([[f64; 3]; 3], MaterialId)> {
        self.faces.list.iter().map(|face| (face.triangle(1.0), face.material))
    }

    /// Whether those triangles describe a column. If not, only its spans do.
    #[doc(hidden)]
    pub fn has_triangles_at(&self, column: [i32; 2]) -> bool {
        !self.faces.list.is_empty() && !self.faces.is_edited(column)
    }

    /// Whether its faces describe every column.
    pub(crate) fn is_wholly_drawn(&self) -> bool {
        !self.faces.has_edits() && (self.is_empty() || !self.faces.list.is_empty())
    }

    pub(crate) fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// The heap bytes of the columns, not counting faces or ladders.
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.ends) + size_of_val(&*self.spans)
    }

    /// Like `clone_from`, but keeps this patch's memory.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.ends.clone_from(&other.ends);
        self.spans.clone_from(&other.spans);
        self.faces.clone_from(&other.faces);
        self.ladders.clone_from(&other.ladders);
    }

    #[inline]
    pub(crate) fn nth_column(&self, index: usize) -> &[Span] {
        let Some(&end) = self.ends.get(index) else { return &[] };
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        &self.spans[start as usize..end as usize]
    }

    /// Checks what a host's terrain or a file gave for the patch at `key`.
    pub(crate) fn validate(&self, key: PatchKey, info: &TerrainInfo) -> Result<()> {
        for (index, [x, z]) in key.columns().enumerate() {
            check_column(self.nth_column(index), info)
                .map_err(|error| error.within(format_args!("voxel column ({x}, {z})")))?;
        }
        Ok(())
    }
}

fn check_column(spans: &[Span], info: &TerrainInfo) -> Result<()> {
    if spans.len() > MAX_SPANS_PER_COLUMN {
        return Err(Error::limit(format!("it has more than {MAX_SPANS_PER_COLUMN} spans")));
    }
    let mut reached = i32::MIN;
    for span in spans {
        info.palette().check_material(span.material)?;
        if span.bottom < -MAX_COORDINATE || span.top > MAX_COORDINATE {
            return Err(Error::limit(format!("it reaches past height {MAX_COORDINATE}")));
        }
        if span.bottom < reached {
            return Err(Error::invalid("its spans overlap or are not in order from the bottom"));
        }
        reached = span.top;
    }
    Ok(())
}
