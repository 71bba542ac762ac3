//! The second stage of culling: drops the chunks that nearer chunks hide.
//!
//! This is software occlusion culling with a coverage buffer, which has a bit for each pixel.
//! Chunks come from front to back, so the buffer needs no depth. A chunk is kept if its outline
//! touches an open pixel, and then its [occluders](super::occluders) close the pixels that they
//! fill.
//!
//! Rounding is conservative. A tested box is grown, and covers every pixel that it touches. An
//! occluder is shrunk, and closes a pixel only if it stops every ray of that pixel.

mod coverage_buffer;
mod outline;
mod sector;

use std::array::from_fn;

use self::coverage_buffer::CoverageBuffer;
use self::sector::{Sector, ViewBox};
use super::frustum::{NEAR_PLANE, PADDING, Plane, Vector, chunk_at, length};
use super::openings::LocalBox;
use super::traversal::TraversalQuery;
use super::{ChunkMap, Occlusion};
use crate::base::space::vector::{dot, sub};
use crate::level::terrain::VoxelChunkKey;

/// The least [area](LocalBox::area) of an occluder worth drawing, in squared pixel-column widths at
/// the occluder's distance. Smaller ones seldom fill a pixel.
const LEAST_OCCLUDER_SQUARES: f32 = 20.0;
/// An orthographic camera has one sector for its whole view, so it gets this many times the
/// columns.
const ORTHOGRAPHIC_COLUMN_FACTOR: usize = 4;

/// The columns of the widest sector.
fn columns_for(occlusion: Occlusion) -> Option<usize> {
    match occlusion {
        Occlusion::Off => None,
        Occlusion::Coarse => Some(20),
        Occlusion::Fine => Some(80),
    }
}

/// What the occluders of one view hide.
#[derive(Debug, Default)]
pub(super) struct OcclusionBuffer {
    /// The width of a column at a distance of 1. `None` while the stage is not in use.
    column_width: Option<f32>,
    /// The point that boxes are measured from: the eye, or for parallel rays the range's middle.
    origin: Vector,
    /// How far boxes are grown or shrunk, in voxels.
    padding: f32,
    /// Parallel rays start on this plane, and what is before it hides nothing.
    near_plane: Option<Plane>,
    /// The chunk around an eye that is in an opaque voxel. It hides nothing.
    buried_in: Option<VoxelChunkKey>,
    sectors: Vec<Sector>,
    /// One for each sector, and then spares.
    buffers: Vec<CoverageBuffer>,
}

impl OcclusionBuffer {
    /// Starts on a view, with nothing drawn.
    pub(super) fn begin(&mut self, query: &TraversalQuery) {
        let frustum = &query.frustum;
        // One buffer can't serve two eyes.
        let Some(columns) = columns_for(frustum.occlusion).filter(|_| query.fallback_eye.is_none())
        else {
            self.column_width = None;
            return;
        };
        let middle = frustum.range.center.origin().map(|v| f64::from(v) + 8.0);
        let reach = f64::from(frustum.range.radius + 1) * 16.0;
        self.origin = if frustum.direction.is_some() { middle } else { frustum.eye };
        // The error of an `f32` grows with its size.
        self.padding = (PADDING + 4e-6 * (reach + length(sub(middle, self.origin)))) as f32;
        self.buried_in = query.is_eye_in_solid.then(|| chunk_at(frustum.eye));
        let shift = sub(self.origin, frustum.eye);
        let moved =
            |plane: Plane| Plane { offset: plane.offset + dot(plane.normal, shift), ..plane };
        let planes = frustum.planes.map(|plane| plane.map(moved));
        let sides = |ahead| [planes[0], planes[1], planes[2], planes[3], ahead];
        self.sectors.clear();
        self.near_plane = frustum.direction.and(planes[NEAR_PLANE]);
        match frustum.direction {
            Some(direction) => self.sectors.extend(Sector::along(direction, sides(None), reach)),
            None => self.sectors.extend(Sector::around_eye(sides(planes[NEAR_PLANE]))),
        }
        let columns =
            columns * if frustum.direction.is_some() { ORTHOGRAPHIC_COLUMN_FACTOR } else { 1 };
        let widest = self.sectors.iter().map(|sector| sector.size[0]).fold(0.0, f32::max);
        let column_width = *self.column_width.insert(widest / columns as f32);
        self.buffers
            .resize_with(self.buffers.len().max(self.sectors.len()), CoverageBuffer::default);
        for (sector, buffer) in self.sectors.iter_mut().zip(&mut self.buffers) {
            sector.set_column_width(column_width);
            buffer.clear(sector);
        }
    }

    /// Whether a chunk may be seen past those that came before it. If so, draws its occluders.
    pub(super) fn add(&mut self, map: &ChunkMap, key: VoxelChunkKey) -> bool {
        let Some(column_width) = self.column_width else { return true };
        // The summary is still in the processor's cache from the traversal, and the chunk is not.
        let Some(summary) = map.stacks.get(key.patch()).get(key.y) else { return true };
        let corner = sub(key.origin().map(f64::from), self.origin).map(|v| v as f32);
        let place = |bounds: &LocalBox, growth: f32| ViewBox {
            min: from_fn(|a| corner[a] - growth + f32::from(bounds.min[a])),
            max: from_fn(|a| corner[a] + growth + f32::from(bounds.max[a])),
        };
        let content = place(&summary.content, self.padding);
        let distance_squared: f32 = match self.near_plane {
            Some(_) => 1.0,
            None => corner.iter().map(|v| (v + 8.0) * (v + 8.0)).sum(),
        };
        let least_area =
            (LEAST_OCCLUDER_SQUARES * column_width * column_width * distance_squared) as u32;
        let large_occluders = || {
            let may_hide = least_area <= LocalBox::WHOLE.area() && self.buried_in != Some(key);
            let all = may_hide.then(|| map.get(key)).flatten().map_or(&[][..], |it| &it.occluders);
            &all[..all.partition_point(|occluder| occluder.area() >= least_area)]
        };
        // Looked up only once a sector shows the chunk, so `Some` also means visible.
        let mut occluders = None;
        for (sector, buffer) in self.sectors.iter().zip(&mut self.buffers) {
            if !buffer.shows(sector, &content) {
                continue;
            }
            let occluders = *occluders.get_or_insert_with(large_occluders);
            if occluders.is_empty() {
                break;
            }
            for occluder in occluders {
                let bounds = place(occluder, -self.padding);
                if self.near_plane.is_none_or(|plane| is_inside(plane, &bounds)) {
                    buffer.draw(sector, &bounds);
                }
            }
        }
        occluders.is_some()
    }

    /// Whether the occluders leave any part of a box in view. The box is in voxels, and in range.
    pub(super) fn sees(&self, min: Vector, max: Vector) -> bool {
        let bounds = ViewBox {
            min: sub(min, self.origin).map(|v| v as f32 - self.padding),
            max: sub(max, self.origin).map(|v| v as f32 + self.padding),
        };
        let mut buffers = self.sectors.iter().zip(&self.buffers);
        self.column_width.is_none() || buffers.any(|(sector, buffer)| buffer.sees(sector, &bounds))
    }
}

/// Whether all of a box is inside a plane.
fn is_inside(Plane { normal, offset }: Plane, bounds: &ViewBox) -> bool {
    let outermost = from_fn(|a| if normal[a] > 0.0 { bounds.min[a] } else { bounds.max[a] }.into());
    dot(normal, outermost) + offset >= 0.0
}
