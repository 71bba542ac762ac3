//! Lines through the air, tested against doors, obstacles, props and the level.
//!
//! A line that runs exactly through a corner or along a side is clear if a slight shift to either
//! side would be. So it passes one wall's corner, but not between two walls that touch.

use std::sync::Arc;

use super::meter::Meter;
use crate::base::space::{Column, Volume};
use crate::navigation::graph::DoorState;
use crate::navigation::occluders::{Hit, Segment, Shape, Stops};
use crate::navigation::search::walk::Walk;
use crate::{Error, Result};

/// A body's eyes are at this share of its height.
const EYE_HEIGHT: f64 = 0.9;
/// The longest line, in voxels and in cells.
const MAX_LENGTH: f64 = 65_536.0;
/// A hit within this many voxels of a line's end is ignored, since the end lies on that surface.
const ON_SURFACE_VOXELS: f64 = 0.01;
/// The work of any line.
const LINE_WORK: u64 = 4;

/// A point on the floor, raised to the walker's eyes.
pub(crate) fn eyes(walk: &Walk<'_>, [x, y, z]: [f64; 3]) -> [f64; 3] {
    [x, y + EYE_HEIGHT * walk.view.layout.settings.bodies()[walk.rules.body].height(), z]
}

/// Tests lines that lie within one box.
pub(crate) struct Sightlines<'a> {
    walk: Walk<'a>,
    pub obstacles: Vec<Arc<Shape>>,
    stops: Stops,
}

impl<'a> Sightlines<'a> {
    pub(crate) fn within(walk: Walk<'a>, bounds: Volume, stops: Stops) -> Self {
        Self { walk, obstacles: walk.view.shapes.near(bounds), stops }
    }

    /// Whether nothing lies between two points in world units.
    pub(crate) fn is_clear(
        &self,
        ends @ [from, to]: [[f64; 3]; 2],
        meter: &mut Meter,
    ) -> Result<bool> {
        let (view, grid) = (self.walk.view, self.walk.view.grid());
        let span = Volume::new(grid.place_at(from)?, grid.place_at(to)?).grown(1, 1);
        let length = distance(from, to);
        let most = MAX_LENGTH * view.layout.terrain.voxel_size().min(grid.cell);
        if length > most {
            return Err(Error::limit(format!("a line of sight of {length} is longer than {most}")));
        }
        let margin = ON_SURFACE_VOXELS * view.layout.terrain.voxel_size() / length;
        let (segment, parts) =
            (Segment::new(ends, grid.cell, grid.height_step), margin..=1.0 - margin);
        let (level, mut work) =
            ((&view.terrain as _, &*view.layout), LINE_WORK + self.obstacles.len() as u64 / 16);
        let mut trace =
            |lean| match view.level.trace(level, ends, (&parts, lean), self.stops, &mut work) {
                Ok(Hit::Nothing) => Ok(self.trace_doors(&segment, lean)),
                other => other,
            };
        let hit = match trace(1.0)? {
            Hit::Grazed => trace(-1.0)?,
            hit => hit,
        };
        let stops = |shape: &Arc<Shape>| shape.stops(&grid, (&segment, span), &parts, &mut work);
        let is_clear = hit == Hit::Nothing && !self.obstacles.iter().any(stops);
        let height = view.layout.settings.bodies()[self.walk.rules.body].height();
        let is_clear = is_clear && !view.props.stop(level, ends, height, &mut work)?;
        meter.spend(work).map(|()| is_clear)
    }

    /// A door that is not open fills its cells, and is no lower than the body. A box of it that
    /// holds an end of the line is not in the way.
    fn trace_doors(&self, segment: &Segment, lean: f64) -> Hit {
        let (Walk { view, rules, .. }, lattice) = (self.walk, self.walk.lattice());
        if view.fixtures.doors.len() == 0 {
            return Hit::Nothing;
        }
        let fit = &view.layout.fits[rules.body];
        // A mesh's door covers floors only up to a step below its top.
        let lintel = if view.layout.terrain.is_mesh() { fit.climb } else { 0 };
        let passes = |door: Volume, column: Column, parts: [f64; 2]| {
            let (bottom, top) = (door.min().y, (door.max().y + 1).max(door.min().y + fit.height));
            door.contains(column.at(bottom))
                && segment.passes_between(parts, [bottom, top + lintel].map(f64::from))
        };
        let holds_end = |door: Volume| {
            [0.0, 1.0].into_iter().any(|part| {
                let [x, _, z] = segment.at(part);
                passes(door, lattice.column_at([x, z]), [part; 2])
            })
        };
        let (mut chunk, mut doors) = (None, &[][..]);
        let stopped = segment.crossings(lattice, lean).find(|cell| {
            if chunk.replace([cell.column.x >> 4, cell.column.z >> 4]) != chunk {
                doors = view.fixtures.doors_near(cell.column.at(0));
            }
            let shut = doors.iter().filter(|door| door.state() != DoorState::Open);
            shut.flat_map(|door| door.volumes().iter().copied()).any(|door| {
                passes(door, cell.column, [cell.enters, cell.leaves]) && !holds_end(door)
            })
        });
        stopped.map_or(Hit::Nothing, |cell| segment.hit_in(lattice, cell.column))
    }
}

#[inline]
pub(crate) fn distance(from: [f64; 3], to: [f64; 3]) -> f64 {
    let [x, y, z] = [0, 1, 2].map(|axis| to[axis] - from[axis]);
    (x * x + y * y + z * z).sqrt()
}
