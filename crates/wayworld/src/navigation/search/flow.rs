//! Flow fields: one run of Dijkstra's algorithm backwards from a goal, whose result any number of
//! walkers then share.

use super::driver::Search;
use super::flood::limits_for_cost;
use super::problem::Problem;
use super::request::{Goal, GoalKind, Walker};
use super::targets::ball;
use super::view::View;
use crate::Result;
use crate::base::space::hash::FastMap;
use crate::base::space::{Place, RegionKey};
use crate::navigation::graph::{CELLS, Stamp, Volume, WORD_MARGIN};
use crate::navigation::tables::{Node, cell_of};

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
    /// Holds every place at which a change could affect the field.
    bounds: Option<Volume>,
    stamp: Stamp,
}

impl FlowField {
    /// The next node on the way to the goal, or the place itself if it meets the goal. `None`
    /// outside the field.
    pub fn next(&self, place: Place) -> Option<Place> {
        self.entry(place).map(|entry| entry.next)
    }

    /// The cost in cells from a place to the goal. `None` outside the field.
    pub fn cost(&self, place: Place) -> Option<f64> {
        self.entry(place).map(|entry| entry.cost)
    }

    /// How many nodes the field covers.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it covers none, as when the goal is blocked.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The regions that it would have spread into had they been loaded.
    pub fn missing(&self) -> &[RegionKey] {
        &self.missing
    }

    fn entry(&self, place: Place) -> Option<&FlowEntry> {
        self.position(place).map(|at| &self.entries[at])
    }

    fn position(&self, place: Place) -> Option<usize> {
        let mut at = self.heads
            [self.pages.get(&[place.x >> 4, place.z >> 4])? + usize::from(cell_of(place.column()))]
            as usize;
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
        let sibling = std::mem::replace(
            &mut self.heads[page + usize::from(cell_of(place.column()))],
            self.entries.len() as u32,
        );
        self.entries.push(FlowEntry { cost, floor: place.y, next, sibling });
        self.bounds = Some(self.bounds.map_or(place.into(), |bounds| bounds.union(place.into())));
    }
}

/// See [`View::flow_field`].
pub(super) fn flow_field(
    view: &View,
    walker: Walker,
    goal: &Goal,
    cost: f64,
    search: &mut Search,
    field: &mut FlowField,
) -> Result<()> {
    let walk = view.walk(walker)?;
    let limits = limits_for_cost(&walk, cost)?;
    search.cancel();
    let Search { astar, targets, .. } = search;
    targets.gather(&walk, &goal.0, Node::NOWHERE)?;
    field.pages.clear();
    field.heads.clear();
    field.entries.clear();
    // The bounds include the whole goal, since a target that is blocked now may be unblocked.
    field.bounds = match goal.0 {
        GoalKind::Within(place, range) => Some(ball(&view.layout.grid, place, range)?),
        _ => goal.places().iter().map(|&place| Volume::from(place)).reduce(Volume::union),
    };
    field.stamp = view.live.stamp();

    astar.begin(&walk, limits);
    targets.nodes.iter().for_each(|&node| astar.seed(Problem::flood(&walk), node));
    while let Some((at, cost)) = astar.next(&walk) {
        let next = walk.place(astar.arrival(at.node).from);
        field.insert(at.place(), next, walk.rules.cells(cost));
        astar.expand_backwards(&walk, &at, cost);
        if walk.word(&at).has_link() {
            let links = walk.links(at.place()).filter(|end| end.arrives());
            let starts = links.map(|end| Volume::from(end.there));
            field.bounds = starts.chain(field.bounds).reduce(Volume::union);
        }
    }
    field.missing.clear();
    field.missing.extend(astar.missing().chain(targets.missing.iter().copied()));
    field.missing.sort_unstable();
    field.missing.dedup();
    Ok(())
}

/// See [`View::is_current`].
pub(super) fn is_current(view: &View, field: &FlowField) -> bool {
    let everywhere = Volume::new([i32::MIN; 3], [i32::MAX; 3]);
    let near =
        field.bounds.map_or(everywhere, |bounds| bounds.grown(WORD_MARGIN, view.layout.reach()));
    !view.live.changed(field.stamp, near) && !field.missing.iter().any(|&key| view.is_loaded(key))
}
