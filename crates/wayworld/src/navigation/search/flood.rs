//! Floods by Dijkstra's algorithm, up to a cost: outwards from a place, or backwards from a goal.
//! The second kind fills a flow field, which any number of walkers then share.

use super::driver::Search;
use super::goal_zones::{ZoneTest, ball};
use super::points::{locate, resolve_loaded, snap_goal};
use super::problem::Problem;
use super::request::{Goal, GoalKind, Walker};
use super::snap::{fit_point, stance};
use super::view::{View, not_loaded};
use super::walk::Walk;
use super::way_back::ReversibleMoves;
use crate::base::space::hash::FastMap;
use crate::base::space::{Location, Place, RegionKey};
use crate::navigation::graph::{CELLS, FLAG_MARGIN, Stamp, Volume};
use crate::navigation::tables::{Cost, Lookup, Node, cell_of, sort_distinct};
use crate::{Error, Result};

const END: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct FlowEntry {
    cost: f64,
    floor: i32,
    next: Place,
    /// The entry for another floor of the same column, or [`END`].
    sibling: u32,
}

/// For each node near enough to a goal, the cost of getting there and the next node on the cheapest
/// path. It names nodes by place, so it can be kept while regions load and unload.
#[derive(Clone, Debug, Default)]
pub struct FlowField {
    /// For each 16×16 columns, where they start in `heads`.
    pages: FastMap<[i32; 2], usize>,
    /// For each column, the first of a linked list of `entries`.
    heads: Vec<u32>,
    entries: Vec<FlowEntry>,
    missing: Vec<RegionKey>,
    /// The bounding box of the places at which a change could affect the field.
    bounds: Option<Volume>,
    stamp: Stamp,
    /// The field was filled between a change and its commit.
    is_provisional: bool,
    walker: Walker,
    goal: Option<Goal>,
}

impl FlowField {
    /// The next node on the way to the goal, or the place itself if it meets the goal. `None`
    /// outside the field. [`View::flow`] takes and gives points.
    pub fn next(&self, place: Place) -> Option<Place> {
        self.position(place).map(|at| self.entries[at].next)
    }

    /// The cost in cells from a place to the goal. `None` outside the field.
    pub fn cost(&self, place: Place) -> Option<f64> {
        self.position(place).map(|at| self.entries[at].cost)
    }

    /// How many nodes the field covers.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether the field covers no node, as when the goal is blocked.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The unloaded regions that the field would have spread into. Load them and fill it again to
    /// extend it.
    pub fn missing(&self) -> &[RegionKey] {
        &self.missing
    }

    pub(super) fn fill(
        &mut self,
        walk: &Walk<'_>,
        goal: &Goal,
        cells: f64,
        search: &mut Search,
    ) -> Result<()> {
        self.begin(walk, goal, cells, search).map(|()| _ = self.spread(walk, search, usize::MAX))
    }

    /// Empties the field, for [`spread`](Self::spread) to fill.
    pub(crate) fn begin(
        &mut self,
        walk: &Walk<'_>,
        goal: &Goal,
        cells: f64,
        search: &mut Search,
    ) -> Result<()> {
        let cost_limit = cost_limit(walk, cells)?;
        search.cancel();
        let Search { astar, targets, .. } = search;
        let mut goal = goal.clone();
        snap_goal(walk, &mut goal)?;
        targets.gather(walk, &goal, Node::NOWHERE)?;
        self.pages.clear();
        self.heads.clear();
        self.entries.clear();
        // The bounds include the whole goal, since a target that is blocked now may be unblocked.
        self.bounds = match goal.kind {
            GoalKind::Within(place, range) => Some(ball(&walk.rules.grid, place, range)?),
            ref kind if kind.is_around() => {
                ZoneTest::new(*walk, kind, goal.center(&walk.rules.grid)?)?.map(|zone| zone.bounds)
            }
            _ => goal.places().iter().map(|&place| Volume::from(place)).reduce(Volume::union),
        };
        (self.stamp, self.walker, self.goal) = (walk.view.live.stamp(), walk.walker, Some(goal));
        self.is_provisional = !walk.is_repaired;
        self.missing.clear();

        astar.begin(Problem::flood(walk), &targets.nodes, cost_limit);
        Ok(())
    }

    /// Adds up to `nodes` nodes, and says whether the field is complete. A partial field is correct
    /// for the nodes that it has. No commit may have changed the land since `begin`.
    pub(crate) fn spread(&mut self, walk: &Walk<'_>, search: &mut Search, nodes: usize) -> bool {
        let (Search { astar, targets, .. }, most) = (search, self.len().saturating_add(nodes));
        let mut reversible = ReversibleMoves::default();
        while let Some((at, cost)) = astar.next(walk) {
            let next = walk.place(astar.arrival(at.node).from);
            self.insert(at.place(), next, walk.rules.cells(cost));
            astar.expand_backwards_if(walk, &at, cost, |from| {
                !walk.walker.needs_way_back || reversible.allows(walk, from, &at)
            });
            self.missing.append(&mut reversible.missing);
            if walk.word(&at).has_link() {
                let links = walk.links(at.place()).filter(|end| end.arrives());
                let starts = links.map(|end| Volume::from(end.there));
                self.bounds = starts.chain(self.bounds).reduce(Volume::union);
            }
            if self.len() >= most {
                return false;
            }
        }
        self.missing.extend(astar.missing().chain(targets.missing.iter().copied()));
        sort_distinct(&mut self.missing);
        true
    }

    /// See [`View::flow`].
    pub(super) fn lead(&self, view: &View, from: Location) -> Result<Option<([f64; 3], f64)>> {
        let walk = view.walk(self.walker)?;
        Ok(resolve_loaded(&walk, from)?.and_then(|here| {
            let FlowEntry { next, cost, .. } = self.entries[self.position(here)?];
            let goal = self.goal.as_ref().filter(|_| next == here);
            let end = goal.and_then(|goal| goal.point_for(&view.grid(), here));
            Some((end.map_or_else(|| stance(&walk, next), |end| fit_point(&walk, next, end)), cost))
        }))
    }

    pub(super) fn is_current(&self, view: &View) -> bool {
        let everywhere = Volume::new([i32::MIN; 3], [i32::MAX; 3]);
        let near = self.bounds.map(|bounds| bounds.grown(FLAG_MARGIN, view.layout.reach()));
        // A way back may lead anywhere, and only the commit finds those that are long.
        let needs_way_back = self.walker.needs_way_back;
        let is_outdated =
            view.live.changed(self.stamp, near.filter(|_| !needs_way_back).unwrap_or(everywhere))
                || needs_way_back && self.is_provisional && view.is_repaired()
                || self.missing.iter().any(|&key| view.is_loaded(key));
        !is_outdated
    }

    /// A place's index in `entries`.
    fn position(&self, place: Place) -> Option<usize> {
        let page = self.pages.get(&[place.x >> 4, place.z >> 4])?;
        let mut at = self.heads[page + usize::from(cell_of(place.column()))] as usize;
        while self.entries.get(at)?.floor != place.y {
            at = self.entries[at].sibling as usize;
        }
        Some(at)
    }

    fn insert(&mut self, place: Place, next: Place, cost: f64) {
        if let Some(at) = self.position(place) {
            (self.entries[at].next, self.entries[at].cost) = (next, cost);
            return;
        }
        let page = *self.pages.entry([place.x >> 4, place.z >> 4]).or_insert(self.heads.len());
        self.heads.resize(self.heads.len().max(page + CELLS), END);
        let head = &mut self.heads[page + usize::from(cell_of(place.column()))];
        let sibling = std::mem::replace(head, self.entries.len() as u32);
        self.entries.push(FlowEntry { cost, floor: place.y, next, sibling });
        self.bounds = Some(self.bounds.map_or(place.into(), |bounds| bounds.union(place.into())));
    }
}

/// Calls `visit` with each place that the walker can reach for at most `cells`, and its cost.
pub(super) fn flood(
    walk: &Walk<'_>,
    from: Location,
    cells: f64,
    search: &mut Search,
    mut visit: impl FnMut(Place, f64),
) -> Result<()> {
    let cost_limit = cost_limit(walk, cells)?;
    let start = match locate(walk, from)? {
        Lookup::Found(start) => start,
        Lookup::Unloaded(key) => return Err(not_loaded(key)),
        Lookup::Nothing => return Ok(()),
    };
    search.cancel();
    let Search { astar, targets, way_back, .. } = search;
    targets.nodes.clear();
    targets.missing.clear();
    astar.begin(Problem::flood(walk), &[start.node], cost_limit);
    while let Some((at, cost)) = astar.next(walk) {
        match walk.walker.needs_way_back {
            true => targets.nodes.push(at.node),
            false => visit(at.place(), walk.rules.cells(cost)),
        }
        astar.expand(Problem::flood(walk), &at, cost);
    }
    if walk.walker.needs_way_back {
        way_back.get_or_insert_default().apply(walk, start.node, targets);
        let costs = targets.nodes.iter().filter_map(|&node| Some((node, astar.cost(node)?)));
        costs.for_each(|(node, cost)| visit(walk.place(node), walk.rules.cells(cost)));
    }
    let mut missing = astar.missing().chain(targets.missing.iter().copied());
    missing.next().map_or(Ok(()), |key| Err(not_loaded(key)))
}

impl View {
    /// The graph for a flood, which needs search tables only to tell who has a way back.
    pub(crate) fn walk_for_flood(&self, walker: Walker) -> Result<Walk<'_>> {
        if walker.needs_way_back { self.walk_with_tables(walker) } else { self.walk(walker) }
    }
}

/// The limit that admits routes of up to `cells`, with room for the rounding of long steps.
pub(super) fn cost_limit(walk: &Walk<'_>, cells: f64) -> Result<Cost> {
    if cells.is_nan() || cells < 0.0 {
        return Err(Error::invalid(format!("a cost of {cells} is not 0 or more")));
    }
    Ok(walk.rules.cost(cells * (1.0 + 1e-8)).saturating_add(1))
}
