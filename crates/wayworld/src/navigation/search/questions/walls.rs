//! Sliding and the nearest wall, for a body of either kind.
//!
//! A body that fits a cell moves on the cells themselves, whose sides are exactly its walls. Any
//! other moves on its polygons, where slanting walls are straight and its radius is allowed for.

use std::mem::take;

use super::floor::floor_height;
use super::meter::Meter;
use crate::base::space::{Column, Direction, Location, Volume};
use crate::navigation::bake::Width;
use crate::navigation::polygons::PolygonId;
use crate::navigation::search::paths::PolygonSurface;
use crate::navigation::search::points::locate;
use crate::navigation::search::snap::fit_point;
use crate::navigation::search::surface::{Footing, Side, Surface, SurfaceFlood, WALL_GAP};
use crate::navigation::search::walk::Walk;
use crate::navigation::tables::{Lookup, Node};
use crate::{Error, Result};

/// How many columns beyond a question's range the land can affect its answer.
const MARGIN_COLUMNS: i32 = 3;
/// A body in a corner is pushed off one wall after another, at most this many times.
const MAX_PUSHES: usize = 4;

/// The wall that is nearest to a body. A ledge, an obstacle and a shut door are walls too.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NearestWall {
    /// How far the body can move before it touches the wall, in world units.
    pub distance: f64,
    /// The horizontal unit vector that points at the wall. It may be 0 for a body inside an
    /// obstacle.
    pub direction: [f64; 3],
}

/// The cells of a walker's nodes, measured from the centre of one column.
struct CellSurface<'a> {
    walk: Walk<'a>,
    origin: Column,
}

impl<'a> CellSurface<'a> {
    fn at(walk: &Walk<'a>, from: Location, meter: &mut Meter) -> Result<(Self, Footing<Node>)> {
        let (grid, node) = (&walk.rules.grid, standing(locate(walk, from)?, walk, from, meter)?);
        let center = grid.position(node.place());
        let point = from.point().map_or(center, |point| fit_point(walk, node.place(), point));
        let at = [0, 2].map(|axis| (point[axis] - center[axis]) / grid.cell);
        Ok((Self { walk: *walk, origin: node.column() }, Footing { area: node.node, at }))
    }
}

impl Surface for CellSurface<'_> {
    type Area = Node;

    #[inline]
    fn each_side(&self, node: Node, mut visit: impl FnMut(Side, Option<Node>)) {
        let (walk, at) = (&self.walk, self.walk.at(node));
        let (corners, center) =
            (walk.lattice().corners(), walk.lattice().displacement(self.origin, at.column()));
        let (climb, mut before) =
            (walk.view.layout.fits[walk.rules.body].climb, corners[corners.len() - 1]);
        for (side, &corner) in (0..).zip(corners) {
            let beyond = walk.step(&at, Direction(2 * side)).found().map(|(to, _)| to);
            let beyond = beyond.filter(|to| at.slot.floor - to.slot.floor <= climb);
            visit(
                [before, corner].map(|[x, z]| [center[0] + x, center[1] + z]),
                beyond.map(|to| to.node),
            );
            before = corner;
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct WallSearch {
    cells: SurfaceFlood<Node>,
    polygons: SurfaceFlood<PolygonId>,
}

impl WallSearch {
    /// Where a move of `range` world units ends. `None` if the start has no polygon.
    pub(super) fn slide(
        &mut self,
        walk: &Walk<'_>,
        [from, to]: [[f64; 3]; 2],
        range: f64,
        meter: &mut Meter,
    ) -> Result<Option<[f64; 3]>> {
        let (fit, cell) = (&walk.view.layout.fits[walk.rules.body], walk.rules.grid.cell);
        let goal = |origin: [f64; 2]| [to[0] / cell - origin[0], to[2] / cell - origin[1]];
        let on_floor = |node, origin: [f64; 2], at: [f64; 2]| {
            let point @ [x, z] = [origin[0] + at[0], origin[1] + at[1]];
            [x * cell, floor_height(walk, &node, point), z * cell]
        };
        let end = if fit.width == Width::Point {
            let (surface, start) = CellSurface::at(walk, from.into(), meter)?;
            let origin = walk.lattice().center(surface.origin);
            let mut end = self.cells.slide(&surface, start, goal(origin));
            for _ in 0..if fit.radius > 0.0 { MAX_PUSHES } else { 0 } {
                let wall = self.cells.nearest_wall(&surface, end, fit.radius - WALL_GAP);
                let Some((distance, towards)) = wall else { break };
                let clear =
                    [0, 1].map(|axis| end.at[axis] - towards[axis] * (fit.radius - distance));
                end = self.cells.slide(&surface, end, clear);
            }
            Some(on_floor(walk.at(end.area), origin, end.at))
        } else {
            let end = PolygonSurface::with(walk, from.into(), |surface, start| {
                let max_notch = (fit.radius / 2.0).min(1.0);
                let end = self.polygons.slide_past_notches(
                    surface,
                    start,
                    goal(surface.origin()),
                    max_notch,
                );
                Some(on_floor(surface.node_under(walk, end)?, surface.origin(), end.at))
            })?;
            standing(end, walk, from.into(), meter)?.flatten()
        };
        self.settle(walk, from.into(), range, meter).map(|()| end)
    }

    /// `range` is in world units.
    pub(super) fn nearest_wall(
        &mut self,
        walk: &Walk<'_>,
        from: Location,
        range: f64,
        meter: &mut Meter,
    ) -> Result<Option<NearestWall>> {
        let (fit, cell) = (&walk.view.layout.fits[walk.rules.body], walk.rules.grid.cell);
        let wall = if fit.width == Width::Point {
            let (surface, start) = CellSurface::at(walk, from, meter)?;
            self.cells.max_work = meter.budget;
            let wall = self.cells.nearest_wall(&surface, start, range / cell + fit.radius);
            wall.map(|(distance, towards)| ((distance - fit.radius).max(0.0), towards))
        } else {
            let wall = PolygonSurface::with(walk, from, |surface, start| {
                self.polygons.max_work = meter.budget;
                self.polygons.nearest_wall(surface, start, range / cell)
            })?;
            standing(wall, walk, from, meter)?.unwrap_or(Some((0.0, [0.0; 2])))
        };
        let wall = wall
            .map(|(cells, [x, z])| NearestWall { distance: cells * cell, direction: [x, 0.0, z] });
        self.settle(walk, from, wall.map_or(range, |wall| wall.distance), meter).map(|()| wall)
    }

    /// Charges the floods' work to the budget. They take the end of loaded land for a wall, so the
    /// answer stands only if there is no such end within `range` world units.
    fn settle(
        &mut self,
        walk: &Walk<'_>,
        from: Location,
        range: f64,
        meter: &mut Meter,
    ) -> Result<()> {
        meter.spend(1 + take(&mut self.cells.work) + take(&mut self.polygons.work))?;
        if walk.view.is_all_loaded() {
            return Ok(());
        }
        let (grid, fit) = (&walk.rules.grid, &walk.view.layout.fits[walk.rules.body]);
        let start = standing(locate(walk, from)?, walk, from, meter)?.place();
        let columns =
            ((range / grid.cell + fit.radius) / grid.lattice.row_spacing()) as i32 + MARGIN_COLUMNS;
        meter.need_all_of(
            walk.view,
            Volume::from(start).grown(columns, fit.climb.saturating_mul(2 * columns)),
        )
    }
}

/// What was found at a start, or the error for one where the walker can't stand.
fn standing<T>(found: Lookup<T>, walk: &Walk<'_>, from: Location, meter: &mut Meter) -> Result<T> {
    let Some(found) = meter.loaded(found)? else {
        return Err(Error::invalid(format!(
            "the walker can't stand at {}",
            from.cell(&walk.rules.grid)?
        )));
    };
    Ok(found)
}
