//! Turns the triangles over a patch into spans.
//!
//! Each triangle gives a *piece* in every column that it touches. The inside of a closed surface
//! gives one too: going up a column's centre line, solid begins at a face that looks down and ends
//! at one that looks up. The pieces of a column are then merged, in whatever order they came.

use super::raster::{normal, rasterize};
use crate::level::terrain::{Area, Face, MaterialId, MemoryGuard, PATCH_SIDE, Palette};
use crate::level::terrain::{Patch, PatchKey, Span, Triangle, column_index};
use crate::{Error, Result};

const COLUMNS: usize = (PATCH_SIDE * PATCH_SIDE) as usize;
/// The most pieces in one patch, beyond one for each triangle: enough for 16,384 stacked surfaces.
const MAX_PIECES: usize = 1 << 22;
/// Where a column's centre line is. It is just off the middle, because triangle edges often run
/// exactly through the middle.
const CENTER: [f64; 2] = [0.500_137_3, 0.500_071_9];

/// Where a column's centre line passes through a closed surface.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Crossing {
    height: i32,
    /// At one height, entering comes before leaving.
    is_leaving: bool,
    material: MaterialId,
}

/// Rasterises `faces` into the patch at `key`, on a grid whose columns are `scale` voxels wide. The
/// patch keeps the faces that touch it, in their order.
pub(crate) fn draw_faces(
    key: PatchKey,
    faces: Vec<Face>,
    scale: f64,
    palette: &Palette,
    kerb: i32,
) -> Result<Patch> {
    let (mut builder, mut patch) = (SpanBuilder::new(key), Patch::default());
    for face in faces {
        if builder.add(&face.triangle(scale), &face)? {
            patch.faces.list.push(face);
        }
    }
    builder.finish(palette, kerb, &mut patch).map(|()| patch)
}

pub(super) struct SpanBuilder {
    area: Area,
    /// Each piece, like each crossing, is paired with the index of its column.
    pieces: Vec<(u8, Span)>,
    crossings: Vec<(u8, Crossing)>,
    triangles: usize,
    memory: MemoryGuard,
}

impl SpanBuilder {
    pub(super) fn new(key: PatchKey) -> Self {
        let (pieces, crossings) = (Vec::with_capacity(4 * COLUMNS), Vec::new());
        let memory = MemoryGuard::default();
        Self { area: Area::of_patch(key), pieces, crossings, triangles: 0, memory }
    }

    /// Adds a triangle with the material, slope and closedness of `face`, and says whether it
    /// touches the patch.
    pub(super) fn add(&mut self, triangle: &Triangle, face: &Face) -> Result<bool> {
        self.memory.reserve(&mut self.pieces, COLUMNS)?;
        let (before, is_leaving) = (self.pieces.len(), face.is_closed && normal(triangle)[1] > 0.0);
        rasterize(triangle, self.area, |[x, z], heights| {
            let (column, material) = (column_index(x, z) as u8, face.material);
            let span = Span::new(heights.start, heights.end, material).with_slope(face.slope);
            self.pieces.push((column, span));
            if face.is_closed
                && covers(triangle, [f64::from(x) + CENTER[0], f64::from(z) + CENTER[1]])
            {
                self.crossings
                    .push((column, Crossing { height: heights.start, is_leaving, material }));
            }
        });
        self.triangles += 1;
        if self.pieces.len() > MAX_PIECES + self.triangles {
            return Err(Error::limit("too many triangles are stacked"));
        }
        Ok(self.pieces.len() > before)
    }

    /// Fills an empty patch. A steep face that rises at most `kerb` height steps from a floor is
    /// stood on as part of it.
    pub(super) fn finish(mut self, palette: &Palette, kerb: i32, patch: &mut Patch) -> Result<()> {
        if !self.crossings.is_empty() {
            self.fill_insides();
        }
        self.memory.claim(self.pieces.len() * size_of::<Span>())?;
        let (mut spans, starts) = by_column(&self.pieces);
        for ends in starts.windows(2) {
            let own = &mut spans[ends[0]..ends[1]];
            own.sort_unstable_by_key(|span| span.bottom);
            merge(own, palette, kerb, patch);
            patch.end_column();
        }
        Ok(())
    }

    fn fill_insides(&mut self) {
        let (mut crossings, starts) = by_column(&self.crossings);
        for (column, ends) in (0..=u8::MAX).zip(starts.windows(2)).filter(|it| it.1[0] < it.1[1]) {
            let own = &mut crossings[ends[0]..ends[1]];
            own.sort_unstable();
            let (mut depth, mut bottom) = (0_u32, 0);
            for &mut Crossing { height, is_leaving, material } in own {
                if depth == 0 {
                    bottom = height;
                } else if depth == 1 && is_leaving && bottom < height {
                    self.pieces.push((column, Span::new(bottom, height, material).with_slope(90)));
                }
                // Saturate: the floor of an inward-facing room is a leaving face with no entering
                // face below it.
                depth = if is_leaving { depth.saturating_sub(1) } else { depth + 1 };
            }
        }
    }
}

/// Whether a triangle is over or under a point.
fn covers(&[a, b, c]: &Triangle, [x, z]: [f64; 2]) -> bool {
    let is_left = |p: [f64; 3], q: [f64; 3]| (p[0] - x) * (q[2] - z) > (p[2] - z) * (q[0] - x);
    is_left(a, b) == is_left(b, c) && is_left(b, c) == is_left(c, a)
}

/// Joins pieces that overlap or touch, which must be in order of their bottoms.
fn merge(mut pieces: &[Span], palette: &Palette, kerb: i32, patch: &mut Patch) {
    // Of two tops at one height, an unwalkable material wins, and then the later terrain kind, so a
    // marked area shows over plain ground.
    let rank = |span: &&Span| {
        let material = palette.material(span.material);
        (material.map(|material| (!material.is_walkable(), material.kind())), span.material)
    };
    if let [only] = pieces {
        return patch.push(*only);
    }
    while let Some(first) = pieces.first() {
        let mut top = first.top;
        let touches =
            |span: &&Span| (span.bottom <= top).then(|| top = top.max(span.top)).is_some();
        let joined;
        (joined, pieces) = pieces.split_at(pieces.iter().take_while(touches).count());
        let at_top = joined.iter().filter(|span| span.top == top);
        let is_mixed = joined.iter().any(|span| span.material != first.material);
        let material =
            is_mixed.then(|| at_top.max_by_key(rank)).flatten().unwrap_or(first).material;
        // The slope is the gentlest within a kerb of the top, so that the riser of a stair does not
        // make its tread steep.
        let near_top = joined.iter().filter(|span| span.top >= top.saturating_sub(kerb));
        let slope = near_top.map(|span| span.slope).min().unwrap_or(90);
        patch.push(Span::new(first.bottom, top, material).with_slope(slope));
    }
}

/// A counting sort: the items in order of column, and where each column starts.
fn by_column<T: Copy>(items: &[(u8, T)]) -> (Vec<T>, [usize; COLUMNS + 1]) {
    let mut starts = [0; COLUMNS + 1];
    items.iter().for_each(|&(column, _)| starts[usize::from(column)] += 1);
    (1..starts.len()).for_each(|column| starts[column] += starts[column - 1]);
    let mut sorted = items.first().map_or(Vec::new(), |&(_, any)| vec![any; items.len()]);
    for &(column, item) in items {
        starts[usize::from(column)] -= 1;
        sorted[starts[usize::from(column)]] = item;
    }
    (sorted, starts)
}
