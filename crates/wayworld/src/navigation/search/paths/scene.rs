//! The polygons as one walker sees them: their coordinates, costs and doors.

use std::sync::Arc;

use crate::Result;
use crate::base::space::{Grid, Place, RegionKey};
use crate::navigation::graph::{DoorCell, Passage};
use crate::navigation::polygons::BusyTiles;
use crate::navigation::polygons::{
    Polygon, PolygonId, Polygons, Tile, TileIndex, Tiles, squared_distance,
};
use crate::navigation::search::snap::sure_rises;
use crate::navigation::search::{View, Walker};
use crate::navigation::tables::Rules;

/// A point in a polygon.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Anchor {
    pub id: PolygonId,
    /// In units from its tile's origin.
    pub at: [f64; 2],
    pub floor: i32,
}

/// Bounds on what links that are cheaper than walking can save.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shortcuts {
    /// No path that takes one costs less than this.
    least_cost: f32,
    /// What all of them together save over a straight line.
    saving: f32,
}

impl Shortcuts {
    /// A lower bound on a path's cost, given the cost of its straight line.
    #[inline(always)]
    pub(super) fn bound(self, line: f32) -> f32 {
        let (with_link, with_all) =
            (if line < self.least_cost { line } else { self.least_cost }, line - self.saving);
        if with_link > with_all { with_link } else { with_all }
    }
}

/// Costs are in units of length at a multiplier of 1.
pub(super) struct Scene<'a> {
    pub view: &'a View,
    pub tiles: Tiles<'a>,
    pub walker: Walker,
    pub least_multiplier: f32,
    pub units_per_cell: f32,
    /// The range of heights above a point, in height steps, in which a floor is certainly the
    /// point's own.
    pub sure_rises: [f64; 2],
}

impl<'a> Scene<'a> {
    /// Runs `work` on a walker's polygons, holding their read lock.
    #[inline(always)]
    pub(super) fn with<T>(
        view: &View,
        walker: Walker,
        busy: BusyTiles,
        work: impl FnOnce(&Scene<'_>, &Polygons) -> Result<T>,
    ) -> Result<T> {
        let rules = &*view.tables_for(walker)?.rules;
        let polygons = view.polygons[walker.profile.index()].read(&view.live);
        let scene = Scene {
            view,
            tiles: polygons.tiles(view.surroundings(rules), busy),
            walker,
            least_multiplier: Rules::multiplier(rules.min_weight()),
            units_per_cell: polygons.frame().units_per_cell as f32,
            sure_rises: sure_rises(&view.layout, rules.body),
        };
        work(&scene, &polygons)
    }

    #[inline]
    pub(super) fn grid(&self) -> &'a Grid {
        &self.tiles.world.rules.grid
    }

    /// A point of a tile, in cells from the world's origin.
    #[inline]
    pub(super) fn in_cells(&self, origin: [i64; 2], at: [f64; 2]) -> [f64; 2] {
        let cells_per_unit = 1.0 / self.tiles.frame().units_per_cell;
        [(origin[0] as f64 + at[0]) * cells_per_unit, (origin[1] as f64 + at[1]) * cells_per_unit]
    }

    /// The inverse of [`in_cells`](Self::in_cells).
    #[inline]
    pub(super) fn in_units(&self, origin: [i64; 2], cells: [f64; 2]) -> [f64; 2] {
        let units_per_cell = self.tiles.frame().units_per_cell;
        [cells[0] * units_per_cell - origin[0] as f64, cells[1] * units_per_cell - origin[1] as f64]
    }

    /// The tile that holds a point in cells.
    #[inline(always)]
    pub(super) fn tile_at(&self, cells: [f64; 2]) -> Option<(TileIndex, &'a Tile)> {
        let index =
            self.tiles.index_of(self.tiles.frame().tile_at(self.in_units([0, 0], cells))?)?;
        Some((index, self.tiles.get(index)))
    }

    #[inline]
    pub(super) fn position(&self, [x, z]: [f64; 2], floor: i32) -> [f64; 3] {
        let grid = self.grid();
        [x * grid.cell, f64::from(floor) * grid.height_step, z * grid.cell]
    }

    /// The cost of forcing whichever of the `entered` barriers are shut, or `None` if one can't be
    /// passed.
    pub(super) fn toll<'d>(
        &self,
        entered: impl IntoIterator<Item = &'d Arc<DoorCell>>,
    ) -> Option<f32> {
        entered.into_iter().try_fold(0.0, |toll, door| {
            match door.passage(self.walker.keys, self.walker.forces_doors) {
                Passage::Free => Some(toll),
                Passage::Forced(cells) => Some(toll + cells as f32 * self.units_per_cell),
                Passage::Refused => None,
            }
        })
    }

    /// The [`toll`](Self::toll) for going from one polygon into the next.
    #[inline(always)]
    pub(super) fn toll_between(
        &self,
        tile: &Tile,
        from: &Polygon,
        next_tile: &Tile,
        to: &Polygon,
    ) -> Option<f32> {
        if to.zone == 0 {
            Some(0.0)
        } else {
            self.toll(entered(tile.barriers(from), next_tile.barriers(to)))
        }
    }

    /// The region of a place, if it exists and is not loaded.
    pub(super) fn unloaded_region(&self, place: Place) -> Option<RegionKey> {
        Some(self.grid().region_of(place))
            .filter(|&key| !self.view.is_loaded(key) && self.view.catalog().contains(key))
    }

    #[inline]
    pub(super) fn shortcuts(&self, goal: &Anchor) -> Shortcuts {
        let mut bounds = Shortcuts { least_cost: f32::INFINITY, saving: 0.0 };
        for link in self.view.shortcuts.iter() {
            let goal = self.in_cells(self.tiles.get(goal.id.tile).origin, goal.at);
            let ends @ [from, to] =
                [link.from(), link.to()].map(|end| self.grid().lattice.center(end.column()));
            let line = |from, to| {
                self.least_multiplier
                    * self.units_per_cell
                    * squared_distance(from, to).sqrt() as f32
            };
            let cost = link.cost() as f32 * self.units_per_cell;
            bounds.least_cost =
                ends.iter().map(|&end| cost + line(end, goal)).fold(bounds.least_cost, f32::min);
            bounds.saving += (line(from, to) - cost).max(0.0);
        }
        bounds
    }
}

/// The barriers of `after` that are not in `before`.
pub(super) fn entered<'d>(
    before: &'d [Arc<DoorCell>],
    after: &'d [Arc<DoorCell>],
) -> impl Iterator<Item = &'d Arc<DoorCell>> {
    after.iter().filter(|&door| !before.iter().any(|other| Arc::ptr_eq(door, other)))
}
