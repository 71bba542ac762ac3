//! Blocking props, which stop a line as upright capsules. They are too many to store, so those of a
//! square of the level are placed when a line first passes over it.

use std::fmt;
use std::sync::{Arc, PoisonError, RwLock};

use super::segment::Segment;
use crate::Result;
use crate::base::space::hash::FastMap;
use crate::base::space::{Column, Lattice};
use crate::level::terrain::{Area, Terrain};
use crate::navigation::bake::Layout;

const SQUARE_VOXELS: f64 = 32.0;
/// The cache is emptied when it has grown past this.
const MAX_SQUARES: usize = 4096;
/// How many props are tested for one unit of work.
const TESTS_PER_WORK: u64 = 8;

/// A capsule on the ground: all within `radius` of a line between two `[x, z]`. All lengths are in
/// world units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PropFootprint {
    pub ends: [[f64; 2]; 2],
    pub radius: f64,
    /// The height of the ground that it stands on.
    pub base_y: f64,
    /// The prop's height above `base_y`, if its asset's bounds are known.
    pub height: Option<f64>,
}

/// An unchanging snapshot of a world's blocking props. Areas are in voxel columns.
pub(crate) trait PropSource: Send + Sync {
    /// Every footprint that may touch an area. A footprint must be the same whatever the area.
    fn footprints_in(&self, terrain: &dyn Terrain, area: Area) -> Result<Vec<PropFootprint>>;
    /// Areas that together hold every footprint, or `None` if they may be anywhere.
    fn extent(&self) -> Option<Vec<Area>>;
    /// Where footprints may change when the voxels of an area are edited, if anywhere.
    fn affected_by_edit(&self, area: Area) -> Option<Area>;
}

impl PropFootprint {
    /// Whether the prop stops a line. A line that starts or ends inside the prop is not stopped.
    fn stops(&self, [from, to]: [[f64; 3]; 2], default_height: f64) -> bool {
        let heights = self.base_y..=self.base_y + self.height.unwrap_or(default_height);
        let at = |part: f64| [0, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * part);
        let holds =
            |[x, y, z]: [f64; 3]| heights.contains(&y) && gap([x, z], self.ends) < self.radius;
        // The stretch of the line that is between its foot and its top.
        let parts = match to[1] - from[1] {
            0.0 => [0.0, f64::from(heights.contains(&from[1]))],
            rise => {
                [heights.start(), heights.end()].map(|y| ((y - from[1]) / rise).clamp(0.0, 1.0))
            }
        };
        let (line, own) = (parts.map(at), self.ends);
        let is_near =
            |ends: [[f64; 2]; 2], other| ends.iter().any(|&end| gap(end, other) < self.radius);
        parts[0] != parts[1]
            && (is_near(own, line)
                || is_near(line, own)
                || straddles(own, line) && straddles(line, own))
            && !(holds(from) || holds(to))
    }
}

/// The distance from a point to a segment.
fn gap(point: [f64; 2], [from, to]: [[f64; 2]; 2]) -> f64 {
    let [[x, z], [dx, dz]] = [point, to].map(|it| [it[0] - from[0], it[1] - from[1]]);
    let part = ((x * dx + z * dz) / (dx * dx + dz * dz).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    let [x, z] = [x - dx * part, z - dz * part];
    (x * x + z * z).sqrt()
}

/// Whether two points lie on either side of a line.
fn straddles(points: [[f64; 2]; 2], [from, to]: [[f64; 2]; 2]) -> bool {
    let side =
        |[x, z]: [f64; 2]| (to[0] - from[0]) * (z - from[1]) - (to[1] - from[1]) * (x - from[0]);
    side(points[0]) * side(points[1]) < 0.0
}

/// For each square, its voxel columns and the props that may touch them.
type Squares = FastMap<Column, (Area, Arc<[PropFootprint]>)>;

/// The props that lines have passed. A clone shares them until they change.
#[derive(Clone, Default)]
pub(crate) struct PropCache {
    source: Option<Arc<dyn PropSource>>,
    squares: Arc<RwLock<Squares>>,
}

impl fmt::Debug for PropCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PropCache").finish_non_exhaustive()
    }
}

impl PropCache {
    /// Takes the props as they are now. They differ from before only in `changed`, if that is given.
    pub(crate) fn update(&mut self, source: &Arc<dyn PropSource>, changed: Option<&[Area]>) {
        let mut kept = Squares::default();
        if let Some(changed) = changed {
            kept.clone_from(&self.squares.read().unwrap_or_else(PoisonError::into_inner));
            kept.retain(|_, (area, _)| changed.iter().all(|it| it.overlap(*area).is_empty()));
        }
        *self = Self { source: Some(Arc::clone(source)), squares: Arc::new(kept.into()) };
    }

    /// Whether a prop is in the way between two points in world units.
    pub(crate) fn stop(
        &self,
        (terrain, layout): (&dyn Terrain, &Layout),
        ends: [[f64; 3]; 2],
        default_height: f64,
        work: &mut u64,
    ) -> Result<bool> {
        let Some(source) = &self.source else { return Ok(false) };
        let (lattice, width) = layout.voxel_lattice();
        for crossing in
            Segment::new(ends, SQUARE_VOXELS * width, 1.0).crossings(Lattice::Square, 1.0)
        {
            let square @ Column { x, z } = crossing.column;
            let cached =
                self.squares.read().unwrap_or_else(PoisonError::into_inner).get(&square).cloned();
            let props = match cached {
                Some((_, props)) => props,
                None => {
                    let corner = |end: i32, margin: i32| {
                        let column =
                            lattice.column_at([x, z].map(|v| f64::from(v + end) * SQUARE_VOXELS));
                        [column.x + margin, column.z + margin]
                    };
                    let area = Area { min: corner(0, -1), max: corner(1, 1) };
                    let props = Arc::<[_]>::from(source.footprints_in(terrain, area)?);
                    let mut squares = self.squares.write().unwrap_or_else(PoisonError::into_inner);
                    if squares.len() >= MAX_SQUARES {
                        squares.clear();
                    }
                    squares.insert(square, (area, Arc::clone(&props)));
                    props
                }
            };
            *work += 1 + props.len() as u64 / TESTS_PER_WORK;
            if props.iter().any(|prop| prop.stops(ends, default_height)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
