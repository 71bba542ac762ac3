//! Turns a goal into its *targets*: the nodes on which a route may end.

use super::points::locate;
use super::request::{Goal, GoalKind};
use super::walk::{Cursor, Walk};
use crate::base::space::{Direction, Grid, Place, RegionKey, SHORT_DIRECTIONS};
use crate::navigation::graph::Volume;
use crate::navigation::tables::{Lookup, Node, sort_distinct};
use crate::{Error, Result};

/// The greatest range of a goal, in cells.
pub(crate) const MAX_RANGE: f64 = 512.0;

#[derive(Debug, Default)]
pub(super) struct Targets {
    /// Sorted.
    pub nodes: Vec<Node>,
    /// Unloaded regions that may hold more.
    pub missing: Vec<RegionKey>,
}

impl Targets {
    /// A `Closest` goal is taken as its one place. A blocked node is a target only if it is
    /// `start`.
    pub(super) fn gather(&mut self, walk: &Walk<'_>, goal: &Goal, start: Node) -> Result<()> {
        self.nodes.clear();
        self.missing.clear();
        let grid = &walk.rules.grid;
        match goal.kind {
            GoalKind::At(_) | GoalKind::Closest(_) | GoalKind::Nearest(_) => {
                for location in goal.locations() {
                    self.add(walk, locate(walk, location)?, start);
                }
            }
            GoalKind::Adjacent(_) => {
                let place = goal.center(grid)?;
                let (column, climb) =
                    (place.column(), walk.view.layout.fits[walk.rules.body].climb);
                for direction in Direction::each(grid.lattice.all_exits() & SHORT_DIRECTIONS) {
                    let beside = grid.lattice.neighbor(column, direction).at(place.y);
                    let in_reach = Volume::from(beside).grown(0, climb);
                    walk.each_in(in_reach, |found| self.add(walk, to_stand_on(found), start));
                }
            }
            GoalKind::Within(_, range) => {
                let place = goal.center(grid)?;
                walk.each_in(ball(grid, place, range)?, |found| {
                    let in_range = |at: &Cursor<'_>| {
                        squared_distance(grid, at.place(), place) <= range * range * (1.0 + 1e-9)
                    };
                    self.add(
                        walk,
                        to_stand_on(found).and_then(|at| Some(at).filter(in_range)),
                        start,
                    );
                })
            }
        }
        sort_distinct(&mut self.nodes);
        sort_distinct(&mut self.missing);
        Ok(())
    }

    fn add(&mut self, walk: &Walk<'_>, found: Lookup<Cursor<'_>>, start: Node) {
        match found {
            Lookup::Found(at) if at.node == start || !walk.word(&at).is_sealed() => {
                self.nodes.push(at.node)
            }
            Lookup::Unloaded(key) => self.missing.push(key),
            _ => {}
        }
    }
}

/// A route that ended at the lip of a ledge could only go on by falling.
fn to_stand_on(found: Lookup<Cursor<'_>>) -> Lookup<Cursor<'_>> {
    found.and_then(|at| Some(at).filter(|at| !at.slot.is_passing()))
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

/// In world units. It works from differences, so it is as precise far out as at the origin.
pub(crate) fn squared_distance(grid: &Grid, from: Place, to: Place) -> f64 {
    let [x, z] =
        grid.lattice.displacement(from.column(), to.column()).map(|cells| cells * grid.cell);
    let y = (f64::from(to.y) - f64::from(from.y)) * grid.height_step;
    x * x + y * y + z * z
}
