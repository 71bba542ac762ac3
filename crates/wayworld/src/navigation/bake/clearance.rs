//! Tests a body against the walls and ledges around it, at 4×4 samples in each cell of the base
//! grid.
//!
//! Each edge at the rim of a floor removes the samples within the body's radius of it, from the open
//! spans of that floor. So only cells near a rim cost anything. On a mesh the radius is widened by
//! just enough that the body also fits all the way between two neighbouring samples. A gap that is
//! narrower than the body is then never open, and one that is wider by two samples always is.

use super::Layout;
use super::disc::Disc;
use super::edges::{Edge, EdgeFinder};
use super::open_spans::OpenSpans;
use super::solids::Solids;
use crate::Result;
use crate::base::space::{Column, Lattice};
use crate::level::terrain::MemoryGuard;

/// Samples along a side of a cell. The first lies on the side itself, so the middle of a corridor
/// of whole voxels always has a line of them.
pub(super) const SAMPLES_PER_SIDE: i64 = 4;
const SAMPLES: usize = (SAMPLES_PER_SIDE * SAMPLES_PER_SIDE) as usize;
/// The farthest that a sample is from its cell's centre.
const SAMPLE_REACH: f32 = 0.71;
/// The farthest that an edge is from the centre of its rim's column.
const EDGE_REACH: f64 = 2.13;

/// Two sets of a cell's samples. On the base grid each has a bit for each sample, row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FreeSamples<Set = u16> {
    /// Where the body fits.
    pub room: Set,
    /// Where it touches no wall, though it may be over a ledge.
    pub clear: Set,
}

impl FreeSamples {
    pub(super) const ALL: Self = Self { room: u16::MAX, clear: u16::MAX };
}

/// A piece of wall, and the floor beside it. Points are `[x, z]` in cells of the base grid.
pub(super) struct RimWall {
    pub center: [f64; 2],
    pub floor: i32,
    pub ends: [[f64; 2]; 2],
}

pub(super) struct Clearance {
    /// For each open span.
    pub free: Vec<FreeSamples>,
    pub walls: Vec<RimWall>,
}

impl Clearance {
    /// How many cells of the base grid away a solid can change a cell's samples. So is `radius`.
    pub(super) fn margin(radius: f64) -> f64 {
        radius + EDGE_REACH + f64::from(SAMPLE_REACH) + 2.0
    }

    pub(super) fn measure(
        open: &OpenSpans,
        solids: &Solids,
        layout: &Layout,
        memory: &mut MemoryGuard,
    ) -> Result<Self> {
        let radius = open.fit.radius / layout.base_cells();
        let half_spacing = 0.5 / SAMPLES_PER_SIDE as f64;
        let radius = match layout.terrain.is_mesh() {
            true => (radius * radius + half_spacing * half_spacing).sqrt(),
            // A corridor of voxels that is just as wide as the body stays open.
            false => radius - 1e-4,
        };
        let body = Probe::new(open.lattice, radius as f32);
        let mut disc = Disc::new(open.lattice, radius + EDGE_REACH + f64::from(SAMPLE_REACH));
        let mut finder = EdgeFinder::new(open, solids, layout);
        let (mut free, mut walls) = (Vec::new(), Vec::new());
        memory.reserve(&mut free, open.spans.len())?;
        free.resize(open.spans.len(), FreeSamples::ALL);
        // Nothing is known beyond the window, so its border is no rim.
        let inner = open.window.grown(-1);
        let is_level =
            |span| open.short_directions().all(|way| open.level_step(span, way).is_some());
        let is_level = Vec::from_iter((0..open.spans.len()).map(is_level));
        let may_be_rim = |&(column, span): &(Column, usize)| {
            let mut beside = open.short_directions().filter_map(|way| open.short_step(span, way));
            !(is_level[span] && beside.all(|next| is_level[next])) && inner.index(column).is_some()
        };
        for (column, rim) in open.all().filter(may_be_rim) {
            if !finder.find(column, rim) {
                continue;
            }
            let edges = &finder.edges;
            let ends = edges.iter().flat_map(|edge| edge.ends);
            let farthest = ends.map(|[x, z]| x * x + z * z).fold(0.0, f32::max).sqrt();
            disc.visit(open, (rim, column.z), farthest + body.radius + SAMPLE_REACH, |span, at| {
                edges.iter().for_each(|edge| body.keep_from(edge, at, &mut free[span]));
            });
            // A small body could otherwise stand in the part of the cell that is past the ledge.
            if radius < std::f64::consts::SQRT_2 {
                let has_floor = |&i: &usize| finder.has_floor_at([body.x[i], body.z[i]]);
                free[rim].room &= (0..SAMPLES).filter(has_floor).map(|i| 1 << i).sum::<u16>();
            }
            memory.reserve(&mut walls, edges.len())?;
            walls.extend(edges.iter().filter_map(|edge| wall_of(edge, open, column, rim)));
        }
        Ok(Self { free, walls })
    }
}

fn wall_of(edge: &Edge, open: &OpenSpans, column: Column, rim: usize) -> Option<RimWall> {
    let center = open.lattice.center(column);
    let ends = edge.ends.map(|end| [0, 1].map(|axis| center[axis] + f64::from(end[axis])));
    edge.is_wall.then_some(RimWall { center, floor: open.spans[rim].floor, ends })
}

/// The body at each sample of a cell. Lengths are in cells, from the centre.
struct Probe {
    x: [f32; SAMPLES],
    z: [f32; SAMPLES],
    radius: f32,
}

impl Probe {
    fn new(lattice: Lattice, radius: f32) -> Self {
        // The hexagons of a tile map have no squares under them, and are tested at their centres.
        let along = |index: usize| match lattice {
            Lattice::Square => index as f32 / SAMPLES_PER_SIDE as f32 - 0.5,
            Lattice::Hex => 0.0,
        };
        let side = SAMPLES_PER_SIDE as usize;
        let x = std::array::from_fn(|sample| along(sample % side));
        Self { x, z: std::array::from_fn(|sample| along(sample / side)), radius }
    }

    /// Removes the samples that are too near an edge from the cell whose centre is at `center`.
    #[inline]
    fn keep_from(&self, edge: &Edge, center: [f32; 2], free: &mut FreeSamples) {
        if free.room == 0 && (free.clear == 0 || !edge.is_wall) {
            return;
        }
        let [[from_x, from_z], [to_x, to_z]] = edge.ends;
        let (run_x, run_z) = (to_x - from_x, to_z - from_z);
        let per_length = 1.0 / (run_x * run_x + run_z * run_z).max(1e-12);
        let squared_gap = |x: f32, z: f32| {
            let (x, z) = (center[0] + x - from_x, center[1] + z - from_z);
            let part = ((x * run_x + z * run_z) * per_length).clamp(0.0, 1.0);
            let (x, z) = (x - part * run_x, z - part * run_z);
            x * x + z * z
        };
        if squared_gap(0.0, 0.0) > (self.radius + SAMPLE_REACH) * (self.radius + SAMPLE_REACH) {
            return;
        }
        let mut fits = 0;
        for sample in 0..SAMPLES {
            let gap = squared_gap(self.x[sample], self.z[sample]);
            fits |= u16::from(gap >= self.radius * self.radius) << sample;
        }
        free.room &= fits;
        free.clear &= if edge.is_wall { fits } else { u16::MAX };
    }
}
