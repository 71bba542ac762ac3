//! Finds a new floor for an agent whose saved floor is gone in a changed level.
//!
//! The search spreads over columns from where the agent stood, best first. It prefers crossing the
//! fewest walls, and then the shortest distance. An agent that has been buried may leave the solid
//! that it is in, but that solid may touch a wall that was there before, and the new level can't
//! tell the two apart. So a save keeps each agent's surroundings: the columns that it could walk
//! to.

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::floors::Floors;
use super::translation::Translation;
use crate::base::best_first::{Expansion, SparseSearch, priority_of};
use crate::base::space::hash::FastSet;
use crate::base::space::{Column, Lattice, Place};
use crate::navigation::bake::{BodyId, Fit};
use crate::navigation::search::{Profile, Walker};
use crate::{Navigator, Result};

/// Columns on each side of an agent that its surroundings cover.
const WINDOW_REACH: i32 = 4;
const WINDOW_SIDE: usize = 2 * WINDOW_REACH as usize + 1;
/// The radius in cells of a circle that lies within that window on both lattices.
const WINDOW_RADIUS: f64 = 3.4;
/// How far the search looks, in cells.
const SEARCH_RADIUS: f64 = 32.0;
/// A rise counts this many times its height, since the way back down may be closed.
const RISE_WEIGHT: f64 = 2.0;

/// What was around an agent when it was saved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Surroundings {
    /// A row of bits for each row of the window around the agent: the columns that it could not
    /// walk to within that window.
    walled_off: [u16; WINDOW_SIDE],
    /// There was another floor above it.
    is_covered: bool,
}

impl Surroundings {
    /// `None` in the open, and where the agent's land is not loaded.
    pub(super) fn of(land: &Navigator, body: BodyId, walker: Walker, start: Place) -> Option<Self> {
        land.node_id(body, start).ok()??;
        let is_covered = land.top_floor(walker, start.column()).is_ok_and(|top| top > Some(start));
        let mut found = Self { walled_off: [(1 << WINDOW_SIDE) - 1; WINDOW_SIDE], is_covered };
        let (lattice, center, mut open) = (land.grid().lattice, start.column(), vec![start]);
        let doors = |place| land.fixtures.doors_entered(start, place);
        found.walled_off[WINDOW_REACH as usize] &= !(1 << WINDOW_REACH);
        while let Some(place) = open.pop() {
            let Ok(Some(node)) = land.node_id(body, place) else { continue };
            for direction in lattice.directions().filter(|direction| !direction.is_long()) {
                if let Some((row, bit)) =
                    window_bit(center, lattice.neighbor(place.column(), direction))
                    && found.walled_off[row] & bit != 0
                    && let Ok(Some(next)) = land.neighbor(node, direction)
                    && doors(next).all(|door| door.lets_in(walker.keys()))
                {
                    found.walled_off[row] &= !bit;
                    open.push(next);
                }
            }
        }
        (found != Self::default()).then_some(found)
    }

    /// Whether a column was walled off from the agent's. One outside the window is judged by the
    /// edge of the window in its direction.
    fn excludes(&self, lattice: Lattice, center: Column, column: Column) -> bool {
        let bit = window_bit(center, column).or_else(|| {
            let ([x, z], [dx, dz]) = (lattice.center(center), lattice.displacement(center, column));
            let scale = WINDOW_RADIUS / (dx * dx + dz * dz).sqrt();
            window_bit(center, lattice.column_at([x + dx * scale, z + dz * scale]))
        });
        bit.is_some_and(|(row, bit)| self.walled_off[row] & bit != 0)
    }
}

/// A column's row and bit in the window around `center`.
fn window_bit(center: Column, column: Column) -> Option<(usize, u16)> {
    let index = |value: i32, middle: i32| {
        let index = usize::try_from(i64::from(value) - i64::from(middle) + i64::from(WINDOW_REACH));
        index.ok().filter(|&index| index < WINDOW_SIDE)
    };
    Some((index(column.z, center.z)?, 1 << index(column.x, center.x)?))
}

/// An agent that needs a floor.
pub(super) struct Displaced<'a> {
    /// Where it stood, on the new grid.
    pub start: Place,
    pub profile: &'a Profile,
    /// Its column in the save, and what was around that.
    pub saved_column: Column,
    pub surroundings: Surroundings,
    pub translation: &'a Translation<'a>,
}

/// The order of the variants breaks ties: a floor to stand on comes before a column to expand.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Vertex {
    Floor(Place),
    Column(Column),
}

/// A vertex's cost is the walls crossed, and its label has the height at which it is reached.
type Search = SparseSearch<Vertex, u32, i32>;

pub(super) struct Landing {
    pub place: Place,
    pub is_behind_wall: bool,
}

impl Displaced<'_> {
    /// The best floor within the search's radius that is not `taken`.
    pub(super) fn land(
        &self,
        floors: &mut Floors,
        taken: &FastSet<Place>,
    ) -> Result<Option<Landing>> {
        let mut search = Search::default();
        search.relax(Vertex::Column(self.start.column()), 0, self.start.y, || 0);
        let found = search.run(|search, Expansion { vertex, cost: walls, .. }| match vertex {
            Vertex::Floor(place) => {
                ControlFlow::Break(Ok(Landing { place, is_behind_wall: walls > 0 }))
            }
            Vertex::Column(column) => {
                let place = column.at(search.label(vertex).map_or(self.start.y, |label| label.via));
                let expanded = self.expand(search, floors, taken, place, walls);
                expanded.map_or_else(|error| ControlFlow::Break(Err(error)), ControlFlow::Continue)
            }
        });
        found.transpose()
    }

    /// Relaxes the free floors in the column of `place`, and the columns beside it.
    fn expand(
        &self,
        search: &mut Search,
        floors: &mut Floors,
        taken: &FastSet<Place>,
        mut place: Place,
        walls: u32,
    ) -> Result<()> {
        let (grid, fit) = (floors.layout.grid, floors.layout.fits[self.profile.body.index()]);
        let relax = |search: &mut Search, vertex, to: Place, crosses_wall: bool| {
            let [x, z] = grid.lattice.displacement(self.start.column(), to.column());
            let rise = (f64::from(to.y) - f64::from(self.start.y)) * grid.height_step / grid.cell;
            let y = if vertex == Vertex::Floor(to) { rise.max(rise * RISE_WEIGHT) } else { 0.0 };
            let (walls, squared) = (walls + u32::from(crosses_wall), x * x + y * y + z * z);
            search.relax(vertex, walls, to.y, || {
                u64::from(walls) << 32 | priority_of(squared as f32)
            });
        };
        let mut own = floors.in_column(place.column())?.to_vec();
        own.retain(|floor| floor.body == self.profile.body);
        // The search follows the ground, so that a slope doesn't count as a wall.
        let is_a_step = |y: &i32| y.abs_diff(place.y) <= fit.climb.unsigned_abs();
        let ground = own.iter().map(|floor| floor.place.y).filter(is_a_step);
        place.y = ground.min_by_key(|y| y.abs_diff(place.y)).unwrap_or(place.y);
        for floor in own.iter().filter(|it| it.suits(self.profile) && !taken.contains(&it.place)) {
            let is_cut_off = self.is_cut_off(floors, fit, place, floor.place.y)?;
            relax(search, Vertex::Floor(floor.place), floor.place, is_cut_off);
        }
        for direction in grid.lattice.directions().filter(|direction| !direction.is_long()) {
            let next = grid.lattice.neighbor(place.column(), direction);
            let is_near = grid.lattice.distance(self.start.column(), next) <= SEARCH_RADIUS;
            let may_improve = search.label(Vertex::Column(next)).is_none_or(|it| it.cost > walls);
            if is_near && may_improve && next.checked().is_ok() {
                let was_wall = self.was_walled_off(next) && !self.was_walled_off(place.column());
                let is_wall = was_wall || enters_solid(floors, fit, place, next)?;
                relax(search, Vertex::Column(next), next.at(place.y), is_wall);
            }
        }
        Ok(())
    }

    fn was_walled_off(&self, column: Column) -> bool {
        let column = self.translation.old_column(column);
        self.surroundings.excludes(self.translation.old.lattice, self.saved_column, column)
    }

    /// Whether a floor or a ceiling lies between a place and another height in its column.
    fn is_cut_off(&self, floors: &mut Floors, fit: Fit, from: Place, to: i32) -> Result<bool> {
        let center = floors.layout.grid.lattice.center(from.column());
        let solids = Vec::from_iter(floors.solids_at(center)?.copied());
        if to.abs_diff(from.y) <= fit.climb.unsigned_abs() {
            return Ok(false);
        }
        if to < from.y {
            return Ok(solids.iter().any(|span| span.top > to + fit.climb && span.bottom < from.y));
        }
        // A buried agent may come up through the solid that it is in, unless that meets a ceiling.
        let above = solids.iter().filter(|span| span.top > from.y);
        let surface = above.fold(from.y, |reached, span| {
            if span.bottom < reached.saturating_add(fit.height) { span.top } else { reached }
        });
        let meets_ceiling = self.surroundings.is_covered && to - from.y >= fit.height;
        Ok(meets_ceiling || to > surface.saturating_add(fit.climb))
    }
}

/// Whether a body on its way from a place to the next column goes from open air into a solid.
fn enters_solid(floors: &mut Floors, fit: Fit, from: Place, to: Column) -> Result<bool> {
    let (grid, voxel_size) = (floors.layout.grid, floors.layout.terrain.voxel_size());
    let [start, end] = [from.column(), to].map(|column| grid.lattice.center(column));
    // Two samples to a voxel, so that no thin wall is missed.
    let (samples, mut was_in_solid) = ((2.0 * grid.cell / voxel_size).ceil() as u32, true);
    let (knees, head) = (from.y + fit.climb, from.y + fit.height);
    for sample in 0..=samples {
        let share = f64::from(sample) / f64::from(samples);
        let point = [0, 1].map(|axis| start[axis] + (end[axis] - start[axis]) * share);
        let is_in_solid =
            floors.solids_at(point)?.any(|span| span.top > knees && span.bottom < head);
        if is_in_solid && !was_in_solid {
            return Ok(true);
        }
        was_in_solid = is_in_solid;
    }
    Ok(false)
}
