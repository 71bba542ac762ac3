//! Turns a goal into its *targets*: the nodes on which a route may end.

use super::goal_zones::{ZoneTest, ball};
use super::points::locate;
use super::request::{Goal, GoalKind, Request};
use super::walk::{Cursor, Walk};
use crate::Result;
use crate::base::space::{Grid, Place, RegionKey};
use crate::navigation::graph::{FLAG_MARGIN, Spot, StackIndex, Volume};
use crate::navigation::tables::{Lookup, Node, sort_distinct};

/// Up to this range, every node within it is a target.
const WIDE_RANGE_CELLS: f64 = 6.0;

#[derive(Debug, Default)]
pub(super) struct Targets {
    /// Sorted.
    pub nodes: Vec<Node>,
    /// Unloaded regions that may hold more.
    pub missing: Vec<RegionKey>,
}

/// What a search for many targets keeps across a pause.
#[derive(Debug, Default)]
pub(super) struct ManyTargets {
    /// `None` while the whole goal is being searched for.
    pub request: Option<Request>,
    /// Each target, with a lower bound on the cost of a route to it.
    pub targets: Vec<(f64, Place)>,
    /// How many of the most promising targets are being searched for.
    pub count: usize,
    /// Those targets include every one that could beat the first route found.
    pub has_rivals: bool,
    /// `targets` has a node of every island of the goal, so if none can be reached, neither can the
    /// goal.
    pub has_every_island: bool,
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
            GoalKind::Adjacent(_) | GoalKind::Zone(..) => {
                if let Some(zone) = ZoneTest::new(*walk, &goal.kind, goal.center(grid)?)? {
                    self.add_zone(walk, &zone, start)?;
                }
            }
            GoalKind::Within(_, range) => {
                self.add_within(walk, goal.center(grid)?, range, start)?
            }
        }
        sort_distinct(&mut self.nodes);
        sort_distinct(&mut self.missing);
        Ok(())
    }

    fn add_zone(&mut self, walk: &Walk<'_>, zone: &ZoneTest<'_>, start: Node) -> Result<()> {
        // Lines of sight are slow, and a walker that is there already needs no other target.
        let first = (start != Node::NOWHERE && zone.has_lines()).then(|| walk.at(start));
        if let Some(first) = first.filter(|at| !at.slot.is_passing())
            && zone.contains(first.place())?
        {
            self.nodes.push(start);
            return Ok(());
        }
        zone.each_node(|found| self.add(walk, to_stand_on(found), start))
    }

    /// A route from `start` ends as soon as it is within range. So of a wide range it needs only
    /// the rim, the ends of links, and one more node to tell an unreachable goal from a blocked
    /// one.
    fn add_within(
        &mut self,
        walk: &Walk<'_>,
        center: Place,
        range: f64,
        start: Node,
    ) -> Result<()> {
        let (grid, fit) = (&walk.rules.grid, &walk.view.layout.fits[walk.rules.body]);
        let (bounds, limit) = (ball(grid, center, range)?, range * range * (1.0 + 1e-9));
        let is_in_range = |at: &Cursor<'_>| squared_distance(grid, at.place(), center) <= limit;
        let is_wide = range > WIDE_RANGE_CELLS * grid.cell && start != Node::NOWHERE;
        // From inside an obstacle or over a ledge, a route may pass the rim without ending there.
        let first = is_wide.then(|| walk.at(start));
        let first = first.filter(|at| !walk.word(at).is_sealed() && !at.slot.is_passing());
        if first.as_ref().is_some_and(is_in_range) {
            self.nodes.push(start);
            return Ok(());
        }
        // Whether every move that ends in a box begins within range, links aside.
        let (rim_columns, rim_floors) =
            (FLAG_MARGIN + 1 + (2.0 * fit.radius).ceil() as i32, fit.reach());
        let is_past_rim = |volume: Volume| {
            let reach = volume.grown(rim_columns, rim_floors);
            let (min, max) = (reach.min(), reach.max());
            let farther =
                |at: i32, a: i32, b: i32| if at.abs_diff(a) > at.abs_diff(b) { a } else { b };
            let [x, y, z] = [
                farther(center.x, min.x, max.x),
                farther(center.y, min.y, max.y),
                farther(center.z, min.z, max.z),
            ];
            first.is_some() && squared_distance(grid, Place::new(x, y, z), center) <= limit
        };
        // Any node that is this near is past the rim, which is quicker to tell.
        let rim_width = f64::from(2 * rim_columns + 1) * grid.cell;
        let rim_height = f64::from(rim_floors) * grid.height_step;
        let inner =
            (range - (rim_width * rim_width / 2.0 + rim_height * rim_height).sqrt()).max(0.0);
        let inner_limit = if first.is_some() { inner * inner } else { 0.0 };
        for key in bounds.regions(grid) {
            let region = match walk.tables.slot_of(key) {
                Lookup::Found(region) => region,
                other => {
                    self.add(walk, other.and_then(|_| None), start);
                    continue;
                }
            };
            let Some(inside) = bounds.clipped(Volume::of_region(grid, key)) else { continue };
            for stack in StackIndex::touching(key, inside) {
                let columns =
                    Volume::from(stack.origin(key).at(0)).whole_chunks().grown(0, i32::MAX);
                let Some(part) = columns.clipped(inside) else { continue };
                if squared_gap(grid, part, center) > limit {
                    continue;
                }
                let has_links = !walk.view.fixtures.links_near(part.min()).is_empty()
                    || walk.rules.has_baked_links
                        && walk
                            .tables
                            .region(region)
                            .live
                            .get(stack)
                            .is_some_and(|it| !it.links.is_empty());
                let floors = first.and_then(|_| floors_of(walk, region, stack, part));
                if !has_links && !self.nodes.is_empty() && floors.is_some_and(is_past_rim) {
                    continue;
                }
                let Some(cluster) = walk.tables.region(region).live.get(stack) else { continue };
                for (index, &slot) in (0..).zip(&*cluster.slots) {
                    let place = cluster.place(slot);
                    let gap = squared_distance(grid, place, center);
                    let is_on_rim = || gap >= inner_limit && !is_past_rim(place.into());
                    if slot.is_own()
                        && !slot.is_passing()
                        && gap <= limit
                        && (has_links || self.nodes.is_empty() || is_on_rim())
                    {
                        let node = Node { region, spot: Spot { stack, slot: index } };
                        self.add(walk, Lookup::Found(walk.at(node)), start);
                    }
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, walk: &Walk<'_>, found: Lookup<Cursor<'_>>, start: Node) {
        match found {
            Lookup::Found(at) if at.node == start || !walk.word(&at).is_sealed() => {
                self.nodes.push(at.node)
            }
            Lookup::Unloaded(key) if self.missing.last() != Some(&key) => self.missing.push(key),
            _ => {}
        }
    }
}

/// The columns of `part`, from the lowest floor of its stack to the highest.
fn floors_of(walk: &Walk<'_>, region: u16, stack: StackIndex, part: Volume) -> Option<Volume> {
    let stack = &walk.tables.region(region).live.get(stack)?.stack;
    let (low, high) = (stack.lowest_floor, stack.highest_floor);
    (low <= high).then(|| Volume::new(part.min().column().at(low), part.max().column().at(high)))
}

/// Leaves out the nodes on the way over a ledge, since a route that ended there could only go on by
/// falling.
fn to_stand_on(found: Lookup<Cursor<'_>>) -> Lookup<Cursor<'_>> {
    found.and_then(|at| Some(at).filter(|at| !at.slot.is_passing()))
}

/// A lower bound on the squared distance, in world units, from a place to any place in a box.
pub(crate) fn squared_gap(grid: &Grid, volume: Volume, place: Place) -> f64 {
    let (min, max) = (volume.min(), volume.max());
    let gap = |at: i32, min: i32, max: i32| f64::from(at.abs_diff(at.clamp(min, max)));
    let x = (gap(place.x, min.x, max.x) - 0.5).max(0.0) * grid.cell;
    let y = gap(place.y, min.y, max.y) * grid.height_step;
    let z = gap(place.z, min.z, max.z) * grid.lattice.row_spacing() * grid.cell;
    (x * x + y * y + z * z) * (1.0 - 1e-9)
}

/// The squared distance in world units. It works from differences, so it is as precise far out as
/// at the origin.
#[inline]
pub(crate) fn squared_distance(grid: &Grid, from: Place, to: Place) -> f64 {
    let [x, z] =
        grid.lattice.displacement(from.column(), to.column()).map(|cells| cells * grid.cell);
    let y = (f64::from(to.y) - f64::from(from.y)) * grid.height_step;
    x * x + y * y + z * z
}
