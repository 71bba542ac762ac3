//! The triangles of obstacles, made when a line first comes near them.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use super::segment::Segment;
use crate::base::space::{Grid, Volume};
use crate::level::terrain::{Triangle, convex_hull};
use crate::navigation::graph::{Obstacle, ObstacleId};

#[derive(Debug)]
struct Surface {
    /// In cells and height steps. Those of a convex shape face outward.
    triangles: Vec<Triangle>,
    is_convex: bool,
}

/// An obstacle where it is now.
#[derive(Debug)]
pub(crate) struct Shape {
    obstacle: Obstacle,
    /// The obstacle's bounding box.
    bounds: Volume,
    surface: OnceLock<Surface>,
}

impl Shape {
    /// `bounds` must hold all of the obstacle.
    pub(crate) fn new(obstacle: &Obstacle, bounds: Volume) -> Arc<Self> {
        Arc::new(Self { obstacle: obstacle.clone(), bounds, surface: OnceLock::new() })
    }

    /// Whether the obstacle stops a segment, whose bounding box is `span`. A convex shape does if
    /// the segment both enters and leaves it. A mesh does if the segment hits a triangle within
    /// `parts`.
    pub(crate) fn stops(
        &self,
        grid: &Grid,
        (segment, span): (&Segment, Volume),
        parts: &RangeInclusive<f64>,
        work: &mut u64,
    ) -> bool {
        let [min, max] =
            [self.bounds.min(), self.bounds.max()].map(|it| grid.lattice.center(it.column()));
        let (middle, reach) =
            ([0, 1].map(|i| min[i].midpoint(max[i])), max[0] - min[0] + max[1] - min[1]);
        if !self.bounds.intersects(span) || segment.aside(middle) > reach / 2.0 * segment.cells() {
            return false;
        }
        let Surface { triangles, is_convex } = self.surface.get_or_init(|| self.surface(grid));
        *work += 1 + triangles.len() as u64 / 4;
        if !is_convex {
            return triangles.iter().any(|triangle| segment.meets(triangle, parts).is_some());
        }
        let hits = || triangles.iter().filter_map(|it| segment.meets(it, &(-1e-9..=1.0 + 1e-9)));
        hits().any(|(_, is_front)| is_front) && hits().any(|(_, is_front)| !is_front)
    }

    fn surface(&self, grid: &Grid) -> Surface {
        match &self.obstacle.solids(grid)[..] {
            [only] if only.corners().len() != 3 => {
                let corner = |index: u32| only.corners()[index as usize];
                let triangles = convex_hull(only.corners()).into_iter().map(|it| it.map(corner));
                Surface { triangles: triangles.collect(), is_convex: true }
            }
            solids => {
                let triangles = solids.iter().filter_map(|solid| solid.corners().try_into().ok());
                Surface { triangles: triangles.collect(), is_convex: false }
            }
        }
    }
}

/// Every obstacle that is not part of the level, by its handle's index. A clone shares the list.
#[derive(Clone, Debug, Default)]
pub(crate) struct ShapeList(Arc<RwLock<Vec<Option<Listed>>>>);

/// A copy of the bounds comes first, so that a scan of the list follows no pointer.
type Listed = (Volume, Arc<Shape>);

impl ShapeList {
    /// Records an obstacle with a box that holds it, or with `None` that it is gone.
    pub(crate) fn set(&self, id: ObstacleId, now: Option<(&Obstacle, Volume)>) {
        let mut shapes = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let index = id.0.index as usize;
        if shapes.len() <= index {
            shapes.resize(index + 1, None);
        }
        shapes[index] = now.map(|(obstacle, bounds)| (bounds, Shape::new(obstacle, bounds)));
    }

    /// The obstacles that may touch a box.
    pub(crate) fn near(&self, volume: Volume) -> Vec<Arc<Shape>> {
        let shapes = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let near = shapes.iter().flatten().filter(|(bounds, _)| bounds.intersects(volume));
        near.map(|(_, shape)| Arc::clone(shape)).collect()
    }
}
