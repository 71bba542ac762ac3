//! The nodes on which a goal is met.

use super::request::GoalKind;
use super::walk::{Cursor, Walk};
use super::{Request, Search, View};
use crate::base::space::{Direction, Grid, Place, RegionKey, SHORT_DIRECTIONS};
use crate::navigation::graph::{Spot, StackIndex, Volume};
use crate::navigation::tables::{Lookup, Node};
use crate::{Error, Result};

/// In cells.
const MAX_RANGE: f64 = 512.0;

#[derive(Debug, Default)]
pub(super) struct Targets {
    /// Sorted.
    pub nodes: Vec<Node>,
    /// Unloaded regions that may hold more.
    pub missing: Vec<RegionKey>,
}

impl Targets {
    /// A goal of getting as close as possible is taken as its one place.
    pub(super) fn gather(&mut self, walk: &Walk<'_>, goal: &GoalKind, start: Node) -> Result<()> {
        self.nodes.clear();
        self.missing.clear();
        let grid = &walk.rules.grid;
        match *goal {
            GoalKind::At(place) | GoalKind::Closest(place) => {
                self.add(walk, walk.locate(place.checked()?), start)
            }
            GoalKind::Nearest(ref places) => {
                for place in places.iter() {
                    self.add(walk, walk.locate(place.checked()?), start);
                }
            }
            GoalKind::Adjacent(place) => {
                let (column, climb) =
                    (place.checked()?.column(), walk.view.layout.fits[walk.rules.body].climb);
                for direction in Direction::each(grid.lattice.all_exits() & SHORT_DIRECTIONS) {
                    let beside = grid.lattice.neighbor(column, direction).at(place.y);
                    walk.each_in(Volume::from(beside).grown(0, climb), |found| {
                        self.add(walk, found, start)
                    });
                }
            }
            GoalKind::Within(place, range) => walk.each_in(ball(grid, place, range)?, |found| {
                let in_range = |at: &Cursor<'_>| {
                    squared_distance(grid, at.place(), place) <= range * range * (1.0 + 1e-9)
                };
                self.add(walk, found.and_then(|at| Some(at).filter(in_range)), start);
            }),
        }
        self.nodes.sort_unstable();
        self.nodes.dedup();
        self.missing.sort_unstable();
        self.missing.dedup();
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

impl View {
    /// A request's start and targets, if they are loaded and there are any. `regions` gets those
    /// that hold them or may.
    pub(crate) fn ends_of<'s>(
        &self,
        request: &Request,
        search: &'s mut Search,
        regions: &mut Vec<RegionKey>,
    ) -> Result<Option<(Node, &'s [Node])>> {
        let (walk, targets) = (self.walk(request.walker)?, &mut search.targets);
        let start = walk.locate(request.from);
        targets.gather(
            &walk,
            &request.goal.0,
            start.found().map_or(Node::NOWHERE, |start| start.node),
        )?;
        let is_goal_blocked = targets.nodes.is_empty() && targets.missing.is_empty();
        if matches!(start, Lookup::Nothing) || start.found().is_some() && is_goal_blocked {
            return Ok(None);
        }
        regions.push(walk.rules.grid.region_of(request.from));
        for key in targets
            .nodes
            .iter()
            .map(|node| walk.tables.region(node.region).key)
            .chain(targets.missing.iter().copied())
        {
            if !regions.contains(&key) {
                regions.push(key);
            }
        }
        Ok(start
            .found()
            .filter(|_| targets.missing.is_empty())
            .map(|start| (start.node, &targets.nodes[..])))
    }
}

impl<'a> Walk<'a> {
    /// Calls `visit` with each node in a box that the walker may stand on, and with each unloaded
    /// region that the box touches.
    pub(super) fn each_in(&self, volume: Volume, mut visit: impl FnMut(Lookup<Cursor<'a>>)) {
        let grid = &self.rules.grid;
        for key in volume.regions(grid) {
            let region = match self.tables.slot_of(key) {
                Lookup::Found(slot) => slot,
                other => {
                    visit(other.and_then(|_| None));
                    continue;
                }
            };
            let clusters = &self.tables.region(region).live.clusters;
            for column in
                volume.clipped(Volume::of_region(grid, key)).into_iter().flat_map(Volume::columns)
            {
                let Some((stack, cell)) = StackIndex::locate(key, column) else { continue };
                let slots =
                    clusters[stack.get()].iter().flat_map(|cluster| cluster.stack.column(cell));
                let nodes = slots.map(|slot| self.at(Node { region, spot: Spot { stack, slot } }));
                nodes
                    .filter(|at| at.slot.is_own() && volume.contains(at.place()))
                    .for_each(|at| visit(Lookup::Found(at)));
            }
        }
    }
}
