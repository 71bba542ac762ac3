//! The space that a body occupies, for tests against doors, blocks and obstacles.

use super::room::SampleGrid;
use crate::base::space::{Column, Direction, Grid, Lattice, Place, Volume};

/// Overlaps thinner than this many cells or height steps are rounding, not contact.
pub(super) const SLIVER: f64 = 1e-5;
/// A jump at 45° rises by this share of its length.
pub(crate) const RISE_PER_GAP: f64 = 0.25;

/// How far a closed node is from what closes it, in half cells; negative inside it.
///
/// A closed node can be entered only from one with less clearance. So nobody walks in from outside,
/// and whoever is caught inside can walk out, but not along or through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Clearance(i16);

impl Clearance {
    /// The clearance of a node that nothing closes.
    pub(super) const OPEN: Self = Self(i16::MAX);

    pub(super) fn of_cells(distance: f64) -> Self {
        // `f64::floor` is a library call on baseline x86-64.
        let halves = 2.0 * distance + SLIVER;
        Self((halves as i16).saturating_sub(i16::from(f64::from(halves as i16) > halves)))
    }

    /// Whether a node with this clearance can be entered from a node with clearance `from`.
    #[inline]
    pub(super) fn admits(self, from: Self) -> bool {
        self.0 > from.0.min(Self::OPEN.0 - 1)
    }
}

/// An upright cylinder.
#[derive(Debug)]
pub(crate) struct BodyShape {
    pub(super) grid: Grid,
    /// In cells.
    pub(super) radius: f64,
    /// In height steps, as is `height`.
    climb: f64,
    pub(super) height: f64,
    /// The most columns between a node and a cell that the body overlaps. It is 0 for a radius of
    /// up to half a cell.
    pub(super) reach: i32,
    /// The most columns and height steps between the ends of its jumps and ladders, if it has any.
    pub(super) link_reach: Option<[i32; 2]>,
    /// Gives the point at which the body stands on a node.
    pub(super) samples: SampleGrid,
    /// For a node on an even and on an odd row, its clearance from each cell within `reach`.
    stencils: [Vec<Clearance>; 2],
}

impl BodyShape {
    /// The sizes are in world units.
    pub(crate) fn new(
        grid: &Grid,
        samples: SampleGrid,
        radius: f64,
        climb: f64,
        height: f64,
        link_reach: Option<[i32; 2]>,
    ) -> Self {
        let (lattice, radius) = (grid.lattice, radius / grid.cell);
        let is_wide = radius > 0.5 + SLIVER;
        let reach = if is_wide { (radius / lattice.row_spacing() + 0.5).ceil() as i32 } else { 0 };
        let stencils = [0, 1].map(|row| {
            let node = Column::new(0, row);
            let clearance = |cell| match distance_to_cell(lattice, node, cell) {
                _ if cell == node => Clearance(0),
                distance if distance < radius - SLIVER => Clearance::of_cells(distance),
                _ => Clearance::OPEN,
            };
            Volume::from(node.at(0)).grown(reach, 0).columns().map(clearance).collect()
        });
        let [climb, height] = [climb, height].map(|units| units / grid.height_step);
        Self { grid: *grid, radius, climb, height, reach, link_reach, samples, stencils }
    }

    /// Whether the body overlaps cells other than the one that it stands on.
    pub(super) fn is_wide(&self) -> bool {
        self.reach > 0
    }

    /// The range of heights above the floor in which an object obstructs the body. An object
    /// exactly as high as the body's climb does, unless it is level with the floor.
    pub(super) fn heights_in_the_way(&self) -> [f64; 2] {
        [(self.climb - SLIVER).max(SLIVER), self.height - SLIVER]
    }

    /// A box that holds every node from which the body overlaps a place of `volume`.
    pub(super) fn around(&self, volume: Volume) -> Volume {
        volume.grown(self.reach, self.storey_steps())
    }

    /// A box that holds both ends of each of its jumps and ladders that passes through `volume`.
    pub(crate) fn around_links(&self, volume: Volume) -> Volume {
        self.link_reach.map_or(volume, |[columns, steps]| {
            let headroom = self.jump_rise(f64::from(columns)) + self.height.ceil() as i32;
            volume.grown(columns + 1, steps.saturating_add(headroom))
        })
    }

    /// The height steps by which it rises on a jump between nodes that are this many cells apart.
    pub(super) fn jump_rise(&self, cells: f64) -> i32 {
        let gap = (cells - (2.0 * self.radius).max(1.0)).max(0.0);
        (gap * RISE_PER_GAP * self.grid.cell / self.grid.height_step + SLIVER).round() as i32
    }

    /// The vertical stride, in height steps, at which to test a rising body so that nothing is
    /// missed between tests.
    pub(super) fn rung_steps(&self) -> usize {
        ((self.height - self.climb) as usize).max(1)
    }

    /// The body's clearance on a node from the cell of a place; `OPEN` if they don't overlap.
    pub(super) fn clearance(&self, node: Place, from: Place) -> Clearance {
        if !self.around(node.into()).contains(from) {
            return Clearance::OPEN;
        }
        let [x, z] = [from.x - node.x, from.z - node.z].map(|offset| offset + self.reach);
        self.stencils[(node.z & 1) as usize][(z * (2 * self.reach + 1) + x) as usize]
    }

    /// The body's clearance on a node from the nearest place of a box. All nodes inside the box
    /// have the same clearance.
    pub(super) fn clearance_from_box(&self, node: Place, volume: Volume) -> Clearance {
        if volume.contains(node) {
            return Clearance(-1);
        }
        let floor = node.y.clamp(volume.min().y, volume.max().y);
        let clearances = nearest_cells(node, volume).map(|it| self.clearance(node, it.at(floor)));
        clearances.min().unwrap_or(Clearance::OPEN)
    }

    /// The body's clearance on a node from one side of a cell. A body with a radius of up to half a
    /// cell never touches a side.
    pub(super) fn clearance_from_side(
        &self,
        lattice: Lattice,
        node: Place,
        from: Place,
        side: Direction,
    ) -> Clearance {
        if !self.is_wide() || !self.around(node.into()).contains(from) {
            return Clearance::OPEN;
        }
        let (corners, center) =
            (lattice.corners(), lattice.displacement(from.column(), node.column()));
        let ends =
            [0, corners.len() - 1].map(|by| corners[(side.index() / 2 + by) % corners.len()]);
        let distance = distance_to_outline(&ends, center);
        let is_closed = distance < self.radius - SLIVER || grazes(&ends, center, self.radius);
        if is_closed { Clearance::of_cells(distance) } else { Clearance::OPEN }
    }

    /// Whether the body on a node overlaps a door's box, which is taken to be no lower than the body.
    pub(super) fn overlaps(&self, node: Place, door: Volume) -> bool {
        let (min, max, storey) = (door.min(), door.max(), self.storey_steps());
        if !(min.y - storey..=max.y.max(min.y + storey)).contains(&node.y) {
            return false;
        }
        nearest_cells(node, door).any(|it| self.clearance(node, it.at(node.y)) < Clearance::OPEN)
    }

    /// Whether the body is in a door's box while off the ground. The box is as in [`overlaps`](Self::overlaps).
    pub(super) fn passes_through(&self, feet: Place, door: Volume) -> bool {
        let (min, max, storey) = (door.min(), door.max(), (self.height - SLIVER) as i32);
        (min.y - storey..=max.y.max(min.y + storey)).contains(&feet.y)
            && door.contains(feet.column().at(min.y))
    }

    /// How many height steps a neighbouring floor can differ from the body's own and still count as
    /// the same storey.
    fn storey_steps(&self) -> i32 {
        if self.is_wide() { (self.height - SLIVER) as i32 } else { 0 }
    }
}

/// A few columns of a box, among which is the nearest to a node. Hex rows are staggered, so that
/// need not be the one with the nearest coordinates.
fn nearest_cells(node: Place, volume: Volume) -> impl Iterator<Item = Column> {
    let (min, max) = (volume.min(), volume.max());
    let nearest = Place::new(node.x.clamp(min.x, max.x), min.y, node.z.clamp(min.z, max.z));
    Volume::from(nearest).grown(1, 0).clipped(volume).into_iter().flat_map(Volume::columns)
}

/// From a node's centre to the nearest cell of a box, in cells as seen from above. It is 0 inside.
pub(crate) fn cells_from_box(lattice: Lattice, node: Place, volume: Volume) -> f64 {
    let to_cell = |cell| {
        if cell == node.column() { 0.0 } else { distance_to_cell(lattice, node.column(), cell) }
    };
    nearest_cells(node, volume).map(to_cell).fold(f64::INFINITY, f64::min)
}

/// From the centre of one cell to the edge of another, in cells.
fn distance_to_cell(lattice: Lattice, from: Column, to: Column) -> f64 {
    distance_to_outline(lattice.corners(), lattice.displacement(to, from))
}

/// Whether a short step from a point may pass within `radius` of a corner before its middle.
fn grazes(corners: &[[f64; 2]], [x, z]: [f64; 2], radius: f64) -> bool {
    let squared = |&[cx, cz]: &[f64; 2]| (cx - x) * (cx - x) + (cz - z) * (cz - z);
    corners.iter().any(|corner| squared(corner) < grazing_distance_squared(radius))
}

pub(super) fn grazing_distance_squared(radius: f64) -> f64 {
    radius * radius + 0.25 - SLIVER
}

/// From a point to the nearest edge of a polygon, which may be a line or a point.
fn distance_to_outline(corners: &[[f64; 2]], [x, z]: [f64; 2]) -> f64 {
    let squared = |(&[ax, az], &[bx, bz]): (&[f64; 2], &[f64; 2])| {
        let ([dx, dz], [x, z]) = ([bx - ax, bz - az], [x - ax, z - az]);
        let along = (x * dx + z * dz) / (dx * dx + dz * dz).max(f64::MIN_POSITIVE);
        let [x, z] = [x - along.clamp(0.0, 1.0) * dx, z - along.clamp(0.0, 1.0) * dz];
        x * x + z * z
    };
    let edges = corners.iter().zip(corners.iter().cycle().skip(1));
    edges.map(squared).fold(f64::INFINITY, f64::min).sqrt()
}
