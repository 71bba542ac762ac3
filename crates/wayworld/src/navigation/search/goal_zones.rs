//! The nodes that meet a goal which lies around something: beside a footprint, in a column, within
//! reach of a voxel, or in range and in sight of a point.

use std::sync::Arc;

use super::questions::{Meter, Sightlines, distance, eyes};
use super::request::{Goal, GoalKind, Zone};
use super::snap::stance;
use super::walk::{Cursor, Walk};
use crate::base::space::{
    Bounds, Column, Direction, Grid, Location, Place, SHORT_DIRECTIONS, Volume,
};
use crate::navigation::bake::Width;
use crate::navigation::graph::cells_from_box;
use crate::navigation::occluders::{Shape, Stops};
use crate::navigation::tables::Lookup;
use crate::{Error, Result};

/// The greatest range of a goal, in cells.
pub(crate) const MAX_RANGE: f64 = 512.0;
/// Lines are traced from every column within this many cells of their target, from every second
/// row and column within twice as many, and so on.
const DENSE_CELLS: f64 = 24.0;
/// The tolerance for rounding, in cells.
const SLACK: f64 = 1e-9;
/// The work of tracing one line, in expansions.
const LINE_WORK: u64 = 12;

enum Test<'a> {
    /// The node's centre is between `cells[0]` and `cells[1]` cells from a footprint.
    Beside {
        footprint: Volume,
        cells: [f64; 2],
    },
    Column,
    Reach {
        target: [f64; 3],
        range: f64,
        lines: Sightlines<'a>,
    },
    Sight {
        target: [f64; 3],
        range: f64,
        lines: Sightlines<'a>,
    },
}

/// A goal's zone, for one walker.
pub(crate) struct ZoneTest<'a> {
    walk: Walk<'a>,
    center: Place,
    /// The bounding box of the zone's nodes.
    pub bounds: Volume,
    test: Test<'a>,
}

impl<'a> ZoneTest<'a> {
    /// `None` for a goal of another kind. `center` is the goal's own cell.
    pub(crate) fn new(walk: Walk<'a>, goal: &GoalKind, center: Place) -> Result<Option<Self>> {
        let (grid, fit) = (&walk.rules.grid, &walk.view.layout.fits[walk.rules.body]);
        let zone = match goal {
            GoalKind::Adjacent(_) => Zone::Beside(center.into()),
            GoalKind::Zone(_, zone) => **zone,
            _ => return Ok(None),
        };
        let extent = zone.extent(grid, center)?;
        let point = |target: Location| target.point().unwrap_or_else(|| grid.position(center));
        let lines = |stops| Sightlines::within(walk, extent.grown(1, fit.height), stops);
        let (bounds, test) = match zone {
            Zone::Beside(_) if fit.width == Width::Point => (
                extent.grown(1, fit.climb),
                Test::Beside { footprint: extent, cells: [SLACK, 0.5] },
            ),
            Zone::Beside(_) => {
                let cells = [(fit.radius - 0.5).max(SLACK), fit.radius + 1.0];
                let columns = (cells[1] / grid.lattice.row_spacing()).ceil() as i32 + 1;
                (extent.grown(columns, fit.height - 1), Test::Beside { footprint: extent, cells })
            }
            Zone::Column => (extent, Test::Column),
            Zone::Reach { target, range } => {
                let test = Test::Reach { target: point(target), range, lines: lines(Stops::Solid) };
                let voxel = walk.view.layout.voxel_lattice().1 / grid.cell;
                let steps = i32::from(walk.view.layout.terrain.steps_per_voxel());
                (extent.grown(1 + voxel.ceil() as i32, fit.height + steps), test)
            }
            Zone::Sight { target, range } => (
                extent.grown(1, 0),
                Test::Sight { target: point(target), range, lines: lines(Stops::Sight) },
            ),
        };
        Ok(Some(Self { walk, center, bounds, test }))
    }

    /// Whether a door or an obstacle that is far from a node can take it out of the zone.
    pub(crate) fn has_lines(&self) -> bool {
        matches!(self.test, Test::Reach { .. } | Test::Sight { .. })
    }

    /// The zone as it would be with more obstacles.
    pub(super) fn with_obstacles(mut self, more: &[Arc<Shape>]) -> Self {
        if let Test::Reach { lines, .. } | Test::Sight { lines, .. } = &mut self.test {
            lines.obstacles.extend_from_slice(more);
        }
        self
    }

    pub(crate) fn contains(&self, place: Place) -> Result<bool> {
        let (walk, meter) = (&self.walk, &mut Meter::default());
        match &self.test {
            _ if !self.bounds.contains(place) => Ok(false),
            Test::Column => Ok(true),
            Test::Beside { footprint, cells: [least, most] } => Ok((*least..=most + SLACK)
                .contains(&cells_from_box(walk.lattice(), place, *footprint))),
            Test::Sight { target, range, lines } => {
                let feet = [stance(walk, place), *target];
                Ok(distance(feet[0], feet[1]) <= range + SLACK
                    && lines.is_clear(feet.map(|it| eyes(walk, it)), meter)?)
            }
            Test::Reach { target, range, lines } => {
                let eyes = eyes(walk, stance(walk, place));
                for grip in grips(walk, *target, eyes) {
                    if distance(eyes, grip) <= range + SLACK
                        && lines.is_clear([eyes, grip], meter)?
                    {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
        }
    }

    /// Visits the nodes of the zone that are to be targets, and the unloaded regions that it
    /// touches.
    pub(super) fn each_node(&self, mut visit: impl FnMut(Lookup<Cursor<'a>>)) -> Result<()> {
        let (walk, grid, mut result) = (&self.walk, &self.walk.rules.grid, Ok(()));
        let mut visit_box = |volume: Volume| {
            walk.each_in(volume, |found| match found.found().map(|at| self.contains(at.place())) {
                Some(Ok(false)) => {}
                Some(Err(error)) => result = Err(error),
                _ => visit(found),
            })
        };
        if let Test::Column = self.test {
            let regions = walk.view.catalog().column_of(self.center.column());
            regions
                .filter_map(|key| self.bounds.clipped(Volume::of_region(grid, key)))
                .for_each(visit_box);
            return result;
        }
        let [bottom, top] = [self.bounds.min().y, self.bounds.max().y];
        let columns = self.bounds.columns().filter(|&column| self.is_tried(column));
        columns.for_each(|column| visit_box(Volume::new(column.at(bottom), column.at(top))));
        result
    }

    #[inline]
    fn is_tried(&self, column: Column) -> bool {
        if let Test::Beside { footprint, .. } = self.test {
            return !footprint.contains(column.at(footprint.min().y));
        }
        let [x, z] = self.walk.lattice().displacement(self.center.column(), column);
        let stride = 1_u64 << (column.x | column.z).trailing_zeros().min(8);
        x * x + z * z <= (stride as f64 * DENSE_CELLS).powi(2)
    }
}

/// Where a hand can take hold of the voxel at a point: just inside the middle of each face that is
/// turned to the eyes. A mesh has no such faces, so there it is one voxel from the point towards
/// the eyes.
fn grips(walk: &Walk<'_>, target: [f64; 3], eyes: [f64; 3]) -> impl Iterator<Item = [f64; 3]> {
    const TO_FACE: f64 = 0.499;
    let (info, (lattice, width)) = (&walk.view.layout.terrain, walk.view.layout.voxel_lattice());
    let (height, column) =
        (info.voxel_size(), lattice.column_at([target[0] / width, target[2] / width]));
    let [x, z] = lattice.center(column).map(|cells| cells * width);
    let middle = [x, ((target[1] / height + SLACK).floor() + 0.5) * height, z];
    let sides = Direction::each(lattice.all_exits() & SHORT_DIRECTIONS).map(move |side| {
        let [x, z] = lattice.displacement(column, lattice.neighbor(column, side));
        [x * width, 0.0, z * width]
    });
    let faces = sides.chain([[0.0, height, 0.0], [0.0, -height, 0.0]]).filter_map(move |outward| {
        let face = [0, 1, 2].map(|axis| middle[axis] + outward[axis] * TO_FACE);
        let turned = (0..3).map(|axis| (eyes[axis] - face[axis]) * outward[axis]).sum::<f64>();
        (turned > 0.0).then_some(face)
    });
    let part = (height / distance(eyes, target)).min(1.0);
    let short = [0, 1, 2].map(|axis| target[axis] + (eyes[axis] - target[axis]) * part);
    let is_mesh = info.is_mesh();
    faces.filter(move |_| !is_mesh).chain(is_mesh.then_some(short))
}

impl Zone {
    /// The box that the zone lies around or in, whatever the body. It checks the zone's limits.
    pub(crate) fn extent(&self, grid: &Grid, center: Place) -> Result<Volume> {
        let footprint = match *self {
            Self::Column => {
                return Ok(Volume::from(center.checked()?).grown(0, i32::MAX).grown(0, i32::MAX));
            }
            Self::Reach { target, range } | Self::Sight { target, range } => {
                return ball(grid, target.cell(grid)?, range);
            }
            Self::Beside(Bounds::Corners([corner, other])) => grid.volume(corner, other)?,
            Self::Beside(Bounds::Point(point)) => grid.place_at(point)?.into(),
            Self::Beside(Bounds::Places(volume)) => volume.checked()?,
        };
        let (min, max) = (footprint.min(), footprint.max());
        if f64::from((max.x - min.x).max(max.z - min.z)) >= MAX_RANGE {
            return Err(Error::limit(format!(
                "a goal's footprint is at most {MAX_RANGE} cells wide"
            )));
        }
        Ok(footprint)
    }
}

impl Goal {
    /// The approximate work of listing the zone's targets, in expansions. It is 0 if they are few.
    pub(super) fn zone_work(&self, grid: &Grid) -> u64 {
        let GoalKind::Zone(center, zone) = &self.kind else { return 0 };
        let Ok(extent) = zone.extent(grid, *center) else { return 0 };
        let side =
            f64::from((extent.max().x - extent.min().x).max(extent.max().z - extent.min().z));
        match **zone {
            Zone::Beside(_) if side > DENSE_CELLS => 16 * side as u64,
            Zone::Beside(_) | Zone::Column => 0,
            // Past the dense columns, each doubling of the range adds three quarters as many.
            _ => {
                let (dense, doublings) =
                    (side.min(2.0 * DENSE_CELLS), (side / DENSE_CELLS) as u64 | 1);
                (dense * dense) as u64 * LINE_WORK * u64::from(doublings.ilog2().max(1))
            }
        }
    }
}

/// A box that holds every place within `range` world units.
pub(crate) fn ball(grid: &Grid, center: Place, range: f64) -> Result<Volume> {
    let most = MAX_RANGE * grid.cell;
    if !(0.0..=most).contains(&range) {
        return Err(Error::invalid(format!("a range of {range} is not from 0 to {most}")));
    }
    let columns = (range / grid.cell / grid.lattice.row_spacing()) as i32 + 1;
    Ok(Volume::from(center.checked()?).grown(columns, (range / grid.height_step) as i32 + 1))
}
