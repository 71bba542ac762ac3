//! Finds the floors in a level's columns, and measures their slopes.

use std::collections::hash_map::Entry;

use super::frame::Frame;
use super::materials::is_water;
use crate::Result;
use crate::base::space::hash::FastMap;
use crate::level::terrain::{MaterialId, Patch, PatchKey, Span, Terrain};

/// The most columns from a point at which its slope is measured.
pub(super) const MAX_SLOPE_RUN: i32 = 2;
/// A rise over run above this, on only one side of a point, is a wall or a ledge and not a slope.
const WALL_GRADIENT: f64 = 1.9;

/// The top of a solid span with room above it.
#[derive(Clone, Copy, Debug)]
pub(super) struct FloorSpan {
    /// In height steps.
    pub top: i32,
    /// The bottom of the next solid above, or `i32::MAX`.
    pub ceiling: i32,
    /// What the floor is made of, or the water that lies on it.
    pub material: MaterialId,
}

impl FloorSpan {
    pub(super) fn is_outdoors(&self) -> bool {
        self.ceiling == i32::MAX
    }
}

/// Reads each patch of a level once, and keeps it.
pub(super) struct FloorReader<'a> {
    terrain: &'a dyn Terrain,
    patches: FastMap<PatchKey, Patch>,
}

impl<'a> FloorReader<'a> {
    pub(super) fn new(terrain: &'a dyn Terrain) -> Self {
        Self { terrain, patches: FastMap::default() }
    }

    pub(super) fn patch(&mut self, key: PatchKey) -> Result<&Patch> {
        match self.patches.entry(key) {
            Entry::Occupied(known) => Ok(known.into_mut()),
            Entry::Vacant(place) => {
                let mut patch = Patch::default();
                self.terrain.read(key, &mut patch)?;
                Ok(place.insert(patch))
            }
        }
    }

    /// A column's floors, from the top down.
    pub(super) fn in_column(
        &mut self,
        [x, z]: [i32; 2],
    ) -> Result<impl Iterator<Item = FloorSpan>> {
        let palette = self.terrain.info().palette();
        let (mut solid_above, mut water) = (i32::MAX, None::<Span>);
        let spans = self.patch(PatchKey::containing(x, z))?.column(x, z);
        Ok(spans.iter().rev().filter_map(move |span| {
            let material = palette.material(span.material)?;
            if !material.is_solid() {
                water = is_water(material, palette).then_some(*span);
                return None;
            }
            let ceiling = std::mem::replace(&mut solid_above, span.bottom);
            let surface = water.take().filter(|water| water.bottom == span.top).unwrap_or(*span);
            let floor = FloorSpan { top: span.top, ceiling, material: surface.material };
            (span.top < ceiling).then_some(floor)
        }))
    }

    /// The floor of a column that is nearest in height to `floor`.
    pub(super) fn nearest_in_height(
        &mut self,
        column: [i32; 2],
        floor: FloorSpan,
    ) -> Result<Option<FloorSpan>> {
        Ok(self.in_column(column)?.min_by_key(|other| other.top.abs_diff(floor.top)))
    }

    /// How much a floor rises for each unit along X and Z. A tile map is flat.
    pub(super) fn gradient(
        &mut self,
        frame: &Frame,
        column: [i32; 2],
        floor: FloorSpan,
    ) -> Result<[f64; 2]> {
        let info = self.terrain.info();
        let mut gradient = [0.0; 2];
        // Whole voxels make a slope into stairs, which a longer run evens out.
        let run = if info.is_smooth() { 1 } else { MAX_SLOPE_RUN };
        for axis in (0..2).filter(|_| !info.is_tiled()) {
            let mut toward = |offset: i32| -> Result<Option<f64>> {
                let mut other = column;
                other[axis] = other[axis].saturating_add(offset);
                Ok(self.nearest_in_height(other, floor)?.map(|other| {
                    let rise = (f64::from(other.top) - f64::from(floor.top)) * frame.step;
                    rise / (f64::from(offset) * frame.spacing)
                }))
            };
            let is_wall = |gradient: f64| gradient.abs() > WALL_GRADIENT;
            gradient[axis] = match [toward(-run)?, toward(run)?] {
                [Some(a), Some(b)] if is_wall(a) == is_wall(b) => (a + b) / 2.0,
                [Some(a), Some(b)] if is_wall(a) => b,
                [a, b] => a.or(b).unwrap_or(0.0),
            };
        }
        Ok(gradient)
    }
}
