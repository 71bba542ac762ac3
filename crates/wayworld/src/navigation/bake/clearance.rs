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
use super::shapes::Shapes;
use super::solids::Solids;
use crate::Result;
use crate::base::space::{Column, Lattice};
use crate::level::terrain::MemoryGuard;

/// Samples along a side of a cell. The first lies on the side itself, so the middle of a corridor
/// of whole voxels always has a line of them.
pub(super) const SAMPLES_PER_SIDE: i64 = 4;
const SAMPLES: usize = (SAMPLES_PER_SIDE * SAMPLES_PER_SIDE) as usize;
/// The greatest distance, in cells, from a cell's centre to one of its samples.
const SAMPLE_REACH: f32 = 0.71;
/// The greatest distance, in cells, from the centre of a rim column to one of its edges.
const EDGE_REACH: f64 = 2.13;

/// The samples of a cell that pass each of two tests. On the base grid each has a bit for each
/// sample, row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FreeSamples<Set = u16> {
    /// Where the body fits.
    pub room: Set,
    /// Where the body touches no wall, though it may overhang a ledge.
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
    /// The greatest distance at which a solid can change a cell's samples. The result and `radius`
    /// are in cells of the base grid.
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
        // A small body could otherwise stand in the part of a cell that is past the ledge.
        let needs_floors = radius < std::f64::consts::SQRT_2;
        let shapes = Shapes::new(solids, layout, open.fit);
        let mut finder = EdgeFinder::new(open, solids, &shapes, needs_floors);
        let (mut free, mut walls) = (Vec::new(), Vec::new());
        memory.reserve(&mut free, open.spans.len())?;
        free.resize(open.spans.len(), FreeSamples::ALL);
        // Nothing is known beyond the window, so its border is no rim.
        let inner = open.window.grown(-1);
        let is_level = (0..open.spans.len()).map(|span| open.is_surrounded(span, |_| true));
        let (is_level, mut rims, mut barriers) = (Vec::from_iter(is_level), Vec::new(), Vec::new());
        open.each(|column, span| {
            if !open.is_surrounded(span, |next| is_level[next]) && inner.index(column).is_some() {
                rims.push((column, span));
            }
        });
        for (column, rim) in rims {
            if !finder.find(column, rim) {
                continue;
            }
            let edges = &finder.edges;
            let ends = edges.iter().flat_map(|edge| edge.ends);
            let farthest = ends.map(|[x, z]| x * x + z * z).fold(0.0, f32::max).sqrt();
            barriers.clear();
            barriers.extend(edges.iter().map(|edge| Barrier::new(edge, body.radius)));
            if !edges.is_empty() {
                let reach = farthest + body.radius + SAMPLE_REACH;
                disc.visit(open, (rim, column.z), reach, |span, at| {
                    barriers
                        .iter()
                        .for_each(|barrier| body.keep_from(barrier, at, &mut free[span]));
                });
            }
            if needs_floors {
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

/// An edge, with values precomputed for testing it against many cells.
struct Barrier {
    from: [f32; 2],
    run: [f32; 2],
    /// One over the square of its length.
    per_length: f32,
    /// Bounds the centres of the cells whose samples the edge can remove.
    min: [f32; 2],
    max: [f32; 2],
    is_wall: bool,
}

impl Barrier {
    fn new(&Edge { ends: [from, to], is_wall }: &Edge, radius: f32) -> Self {
        let run = [to[0] - from[0], to[1] - from[1]];
        Self {
            from,
            run,
            per_length: 1.0 / (run[0] * run[0] + run[1] * run[1]).max(1e-12),
            // Samples lie from half a cell before their cell's centre to a quarter after.
            min: [0, 1].map(|axis| from[axis].min(to[axis]) - radius - 0.251),
            max: [0, 1].map(|axis| from[axis].max(to[axis]) + radius + 0.501),
            is_wall,
        }
    }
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
    fn keep_from(&self, edge: &Barrier, center @ [x, z]: [f32; 2], free: &mut FreeSamples) {
        let is_near =
            (edge.min[0] <= x) & (x <= edge.max[0]) & (edge.min[1] <= z) & (z <= edge.max[1]);
        if is_near && (free.room != 0 || free.clear != 0 && edge.is_wall) {
            let fits = self.fitting_samples(edge, center);
            free.room &= fits;
            free.clear &= if edge.is_wall { fits } else { u16::MAX };
        }
    }

    /// A mask of the samples that are at least the body's radius from `edge`. It is branchless so
    /// that the compiler can vectorize it.
    #[inline(never)]
    fn fitting_samples(&self, edge: &Barrier, center: [f32; 2]) -> u16 {
        const BITS: [u32; SAMPLES] = {
            let (mut bits, mut sample) = ([0; SAMPLES], 0);
            while sample < SAMPLES {
                bits[sample] = 1 << sample;
                sample += 1;
            }
            bits
        };
        let (&Barrier { from, run, per_length, .. }, mut fits) = (edge, 0);
        for ((x, z), bit) in self.x.iter().zip(&self.z).zip(BITS) {
            let (x, z) = (center[0] + x - from[0], center[1] + z - from[1]);
            let part = ((x * run[0] + z * run[1]) * per_length).clamp(0.0, 1.0);
            let (x, z) = (x - part * run[0], z - part * run[1]);
            fits |= if x * x + z * z >= self.radius * self.radius { bit } else { 0 };
        }
        fits as u16
    }
}
