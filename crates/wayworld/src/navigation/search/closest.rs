//! Finds the targets of a `Goal::closest`: the nodes nearest to a place that can be reached, and
//! that have a way back.
//!
//! It scans the loaded stacks in order of distance from the place, and stops when none can hold a
//! nearer node. Reachability comes from the islands, or from a full search while they are out of
//! date.

use super::astar::AStar;
use super::goal_zones::ball;
use super::node_flood::NodeFlood;
use super::problem::Problem;
use super::reach::IslandFlood;
use super::request::{Goal, Request};
use super::targets::{Targets, squared_distance, squared_gap};
use super::view::View;
use super::walk::{Cursor, Walk};
use super::way_back::footholds;
use crate::Result;
use crate::base::space::{CHUNK_SIDE, Place, RegionKey};
use crate::navigation::graph::{Spot, StackIndex, Volume};
use crate::navigation::tables::{Cost, Lookup, Node};

/// Distances that differ by less than this fraction are equal.
const TIE: f64 = 1e-9;

/// A stack to scan.
#[derive(Clone, Copy, Debug)]
struct NearStack {
    /// A lower bound on the squared distance of its nodes.
    gap: f64,
    region: u16,
    stack: StackIndex,
}

#[derive(Debug, Default)]
pub(super) struct Closest {
    stacks: Vec<NearStack>,
    /// A count of work, which grows with the stacks listed and the nodes scanned.
    pub work: u64,
    way_back: WayBack,
}

/// Scratch memory for the backward floods that find which nodes lead back to the start.
#[derive(Debug, Default)]
struct WayBack {
    way_out: NodeFlood,
    footholds: Vec<Node>,
    islands: IslandFlood,
    nodes: AStar,
}

impl Closest {
    /// Unless the goal itself can be reached, makes the nearest reachable nodes the targets. If
    /// unloaded land may hold nearer ones or lead to them, it leaves no targets and lists that land
    /// as missing. If the tables are up to date, `flood` must hold the start's island.
    pub(super) fn choose_targets<'a>(
        &mut self,
        walk: &Walk<'a>,
        flood: &mut IslandFlood,
        astar: &mut AStar,
        start: &Cursor<'a>,
        goal: Place,
        Targets { nodes, missing }: &mut Targets,
    ) {
        let (mut back, scan) = (std::mem::take(&mut self.way_back), self);
        back.footholds.clear();
        back.footholds.extend(footholds(walk, start.node, &mut back.way_out));
        let by_search = !walk.view.is_repaired();
        missing.clear();
        let best = if by_search {
            let problem = Problem { targets: nodes, ..Problem::flood(walk) };
            astar.begin(problem, &[start.node], Cost::MAX);
            astar.run(problem, &mut { u64::MAX });
            if astar.found.is_some() {
                scan.way_back = back;
                return;
            }
            back.nodes.begin(Problem::flood(walk), &back.footholds, Cost::MAX);
            while let Some((at, cost)) = back.nodes.next(walk) {
                if astar.cost(at.node).is_some() {
                    back.nodes.expand_backwards(walk, &at, cost);
                }
            }
            missing.extend(astar.missing());
            nearest_reachable(
                walk,
                start,
                goal,
                None,
                |at| astar.cost(at.node).and(back.nodes.cost(at.node)).is_some(),
                scan,
                nodes,
            )
        } else {
            flood.run_forward(walk);
            missing.extend(flood.missing(walk));
            back.islands
                .run_backward(walk, back.footholds.iter().map(|&it| walk.island(&walk.at(it))));
            let is_reached = |at: &Cursor<'_>| {
                flood.has_reached(walk.island(at)) && back.islands.leads_to_end(walk.island(at))
            };
            nearest_reachable(walk, start, goal, None, is_reached, scan, nodes)
        };
        scan.way_back = back;
        if missing.is_empty() {
            return;
        }
        // No unloaded region is nearer to the goal. The answer then stands unless one could lead to
        // a nearer loaded node.
        if !has_unloaded_within(walk, goal, best) {
            if !by_search {
                flood.seed_entrances(walk);
                flood.run_forward(walk);
            }
            let may_be_reached = |at: &Cursor<'_>| match by_search {
                true => at.node == start.node || !walk.word(at).is_sealed(),
                false => flood.has_reached(walk.island(at)),
            };
            let count = nodes.len();
            if nearest_reachable(walk, start, goal, None, may_be_reached, scan, nodes) == best
                && nodes.len() == count
            {
                return missing.clear();
            }
        }
        sort_by_distance(walk, missing, goal);
        nodes.clear();
    }
}

impl View {
    /// The node of a loaded region that is nearest to `center`, of those that a request's start may
    /// reach and come back from through any land. The islands of the `refused` places count as
    /// unreachable. `None` if the start is nearer. The tables must be repaired.
    pub(crate) fn closest_in(
        &self,
        request: &Request,
        key: RegionKey,
        center: Place,
        refused: &[Place],
    ) -> Result<Option<Place>> {
        let walk = &self.walk_with_tables(request.walker)?;
        let Some(start) = walk.locate(request.from).found() else { return Ok(None) };
        let (mut flood, mut nodes) = (IslandFlood::default(), Vec::new());
        flood.connectivity(walk, start.node, &Targets::default());
        flood.seed_entrances(walk);
        flood.run_forward(walk);
        let (mut back, mut way_out) = (IslandFlood::default(), NodeFlood::default());
        let homes =
            footholds(walk, start.node, &mut way_out).map(|node| walk.island(&walk.at(node)));
        back.run_backward(walk, homes.chain(walk.tables.islands.exits()));
        let refused = refused.iter().filter_map(|&place| walk.locate(place).found());
        let refused = Vec::from_iter(refused.map(|at| walk.island(&at)));
        let may_be_reached = |at: &Cursor<'_>| {
            let island = walk.island(at);
            flood.has_reached(island)
                && back.leads_to_end(island)
                && !refused.contains(&island)
                && !walk.word(at).is_sealed()
        };
        nearest_reachable(
            walk,
            &start,
            center,
            Some(key),
            may_be_reached,
            &mut Closest::default(),
            &mut nodes,
        );
        let places = nodes.into_iter().map(|node| walk.place(node));
        let from_start =
            |place: &Place| squared_distance(&self.grid(), request.from, *place).to_bits();
        Ok(places.min_by_key(from_start))
    }

    /// The goal that a walker must reach to have come back to a request's start.
    pub(crate) fn way_back(&self, request: &Request) -> Result<Goal> {
        let (walk, mut way_out) = (self.walk(request.walker)?, NodeFlood::default());
        let Some(start) = walk.locate(request.from).found() else {
            return Ok(Goal::at(request.from));
        };
        Ok(Goal::nearest(footholds(&walk, start.node, &mut way_out).map(|node| walk.place(node))))
    }
}

/// Sorts regions by their distance from `goal`, and removes repeats.
pub(super) fn sort_by_distance(walk: &Walk<'_>, keys: &mut Vec<RegionKey>, goal: Place) {
    keys.sort_unstable_by_key(|&key| (region_gap(walk, key, goal).to_bits(), key));
    keys.dedup();
}

/// Whether a region that is not loaded may come within a squared distance of a place.
fn has_unloaded_within(walk: &Walk<'_>, place: Place, squared: f64) -> bool {
    let grid = &walk.rules.grid;
    let is_unloaded = |key| matches!(walk.tables.slot_of(key), Lookup::Unloaded(_));
    let counts = |key| is_unloaded(key) && region_gap(walk, key, place) <= squared;
    // A distance too great for `ball` is too great to rule anything out.
    ball(grid, place, squared.sqrt()).map_or(true, |near| near.regions(grid).any(counts))
}

/// Replaces `nodes` with the `reachable` nodes that are nearest to `goal`, and gives their
/// squared distance. `start` must be reachable. With `only`, it looks in that one region, for nodes
/// that are as near as `start` or nearer.
fn nearest_reachable<'a>(
    walk: &Walk<'a>,
    start: &Cursor<'a>,
    goal: Place,
    only: Option<RegionKey>,
    reachable: impl Fn(&Cursor<'a>) -> bool,
    Closest { stacks, work, .. }: &mut Closest,
    nodes: &mut Vec<Node>,
) -> f64 {
    let grid = &walk.rules.grid;
    let mut best = squared_distance(grid, start.place(), goal);
    stacks.clear();
    for (slot, region) in walk.tables.regions() {
        if region_gap(walk, region.key, goal) > best || only.is_some_and(|key| key != region.key) {
            continue;
        }
        for (stack, _) in region.clusters() {
            let corner = stack.origin(region.key).at(goal.y);
            let far = Place::new(corner.x + CHUNK_SIDE - 1, goal.y, corner.z + CHUNK_SIDE - 1);
            let gap = squared_gap(grid, Volume::new(corner, far), goal);
            stacks.push(NearStack { gap, region: slot, stack });
        }
    }
    stacks.sort_unstable_by(|a, b| a.gap.total_cmp(&b.gap));
    *work += stacks.len() as u64;
    nodes.clear();
    for &NearStack { gap, region, stack } in stacks.iter() {
        if gap > best {
            break;
        }
        let first = walk.at(Node { region, spot: Spot { stack, slot: 0 } });
        *work += first.cluster.slots.len() as u64 / 8;
        for at in (0..first.cluster.slots.len() as u16).map(|slot| first.at_slot(slot)) {
            let distance = squared_distance(grid, at.place(), goal);
            let may_end = at.slot.is_own() && (!at.slot.is_passing() || at.node == start.node);
            if may_end && distance <= best * (1.0 + TIE) && reachable(&at) {
                if distance < best * (1.0 - TIE) {
                    nodes.clear();
                    best = distance;
                }
                nodes.push(at.node);
            }
        }
    }
    nodes.sort_unstable();
    best
}

fn region_gap(walk: &Walk<'_>, key: RegionKey, place: Place) -> f64 {
    squared_gap(&walk.rules.grid, Volume::of_region(&walk.rules.grid, key), place)
}
