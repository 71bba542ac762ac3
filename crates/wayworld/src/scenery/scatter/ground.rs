//! The floors of a level, read a patch at a time.

use std::collections::hash_map::Entry;

use super::frame::Frame;
use crate::Result;
use crate::base::space::Layers;
use crate::base::space::hash::FastMap;
use crate::level::terrain::{Material, MaterialId, Palette, Patch, PatchKey, Span, Terrain};

/// The most columns from a point at which its slope is measured.
pub(super) const SLOPE_REACH: i32 = 2;
/// Ground that rises faster than this on one side only is a wall or a ledge, not a slope.
const WALL: f64 = 1.9;

/// The top of a solid span with room above it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Floor {
    /// In height steps, as is `ceiling`.
    pub top: i32,
    pub ceiling: i32,
    /// What it is made of, or the water that lies on it.
    pub material: MaterialId,
}

impl Floor {
    pub(super) fn is_open(&self) -> bool {
        self.ceiling == i32::MAX
    }
}

pub(super) fn is_water(material: &Material, palette: &Palette) -> bool {
    palette.kind_layers(material.kind()).is_some_and(|layers| layers.intersects(Layers::WATER))
}

pub(super) struct Ground<'a> {
    terrain: &'a dyn Terrain,
    patches: FastMap<PatchKey, Patch>,
}

impl<'a> Ground<'a> {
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

    /// From the top down.
    pub(super) fn floors(&mut self, [x, z]: [i32; 2]) -> Result<impl Iterator<Item = Floor>> {
        let palette = self.terrain.info().palette();
        let (mut ceiling, mut water) = (i32::MAX, None::<Span>);
        let spans = self.patch(PatchKey::containing(x, z))?.column(x, z);
        Ok(spans.iter().rev().filter_map(move |span| {
            let material = palette.material(span.material)?;
            if !material.is_solid() {
                water = is_water(material, palette).then_some(*span);
                return None;
            }
            let above = std::mem::replace(&mut ceiling, span.bottom);
            let cover = water.take().filter(|water| water.bottom == span.top).unwrap_or(*span);
            (span.top < above).then_some(Floor {
                top: span.top,
                ceiling: above,
                material: cover.material,
            })
        }))
    }

    /// The floor of another column that `floor` runs on to.
    pub(super) fn beside(&mut self, floor: Floor, column: [i32; 2]) -> Result<Option<Floor>> {
        Ok(self.floors(column)?.min_by_key(|other| other.top.abs_diff(floor.top)))
    }

    /// How much a floor rises for each unit along X and Z.
    pub(super) fn gradient(
        &mut self,
        frame: &Frame,
        column: [i32; 2],
        floor: Floor,
    ) -> Result<[f64; 2]> {
        let info = self.terrain.info();
        let mut gradient = [0.0; 2];
        // Whole voxels make a slope into stairs, which a wider look evens out.
        let run = if info.steps_per_voxel() == 1 { SLOPE_REACH } else { 1 };
        for axis in (0..2).filter(|_| !info.is_tiled()) {
            let mut side = |offset: i32| {
                let mut other = column;
                other[axis] = other[axis].saturating_add(offset);
                let rise =
                    |other: Floor| (f64::from(other.top) - f64::from(floor.top)) * frame.step;
                let other = self.beside(floor, other)?;
                Result::<_>::Ok(other.map(|other| rise(other) / (f64::from(offset) * frame.unit)))
            };
            gradient[axis] = match [side(-run)?, side(run)?] {
                [Some(a), Some(b)] if (a.abs() > WALL) == (b.abs() > WALL) => (a + b) / 2.0,
                [Some(a), Some(b)] => {
                    if a.abs() < b.abs() {
                        a
                    } else {
                        b
                    }
                }
                [a, b] => a.or(b).unwrap_or(0.0),
            };
        }
        Ok(gradient)
    }
}
