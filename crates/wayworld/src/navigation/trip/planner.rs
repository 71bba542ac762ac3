//! Plans a trip by A* over outlines.
//!
//! Outlines are fetched lazily. A move into another region waits in the open list as an *arrival*,
//! and that region's outline is needed only if the arrival comes to the top. If the outline is not
//! in memory then, the search pauses until it is. A vertex is never reopened, so a plan is close to
//! the cheapest but need not be it.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::outline::{Outline, Way};
use super::ports::port_costs;
use crate::Result;
use crate::base::best_first::{DenseSearch, Expansion, priority_of};
use crate::base::space::hash::FastMap;
use crate::base::space::{Place, RegionKey};
use crate::navigation::graph::Stamp;
use crate::navigation::search::{Heuristic, View, Walker};
use crate::navigation::tables::{DoorEdge, Doors, Node, Tables, with_key};

/// What a plan that may pass shut doors pays for each, in cells. With more, it would look at far
/// more regions to spare one door.
const SHUT_DOOR_COST: f32 = 512.0;

/// A place that a plan passes, and the doors that the move to it enters.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub place: Place,
    pub doors: Doors,
}

/// A vertex of the search, by its index in `Planner::vertices` or `Planner::arrivals`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum PlanVertex {
    Outline(u32),
    Arrival(u32),
}

impl From<PlanVertex> for usize {
    fn from(vertex: PlanVertex) -> Self {
        match vertex {
            PlanVertex::Outline(index) => 2 * index as usize,
            PlanVertex::Arrival(index) => 2 * index as usize + 1,
        }
    }
}

/// A label holds its parent outline vertex, or `None` if it is reached straight from the start.
type PlanSearch = DenseSearch<PlanVertex, f32, Option<u32>>;

/// A port or hub of one of the outlines in use.
#[derive(Clone, Debug)]
struct OutlineVertex {
    /// Its index in `Planner::outlines`.
    outline: u32,
    /// The doors that the best move to it enters.
    doors: Doors,
    /// The cost from here to the goal without leaving the region.
    to_goal: f32,
}

#[derive(Clone, Debug)]
struct UsedOutline {
    outline: Arc<Outline>,
    first_vertex: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Planner {
    walker: Walker,
    heuristic: Heuristic,
    /// The outlines that the search has reached, which together form its graph.
    outlines: Vec<UsedOutline>,
    /// Each region's index in `outlines`.
    numbers: FastMap<RegionKey, u32>,
    vertices: Vec<OutlineVertex>,
    arrivals: Vec<Way>,
    /// The ends that have yet to be connected to their regions' outlines: the targets of each
    /// region, and last the start.
    unjoined: VecDeque<(RegionKey, Vec<Place>)>,
    search: PlanSearch,
    /// The cost in cells of the best plan so far. Before there is one, the cost to beat.
    pub below: f32,
    /// The last vertex of that plan.
    last: Option<u32>,
    /// The state of the world when planning began.
    pub stamp: Stamp,
    pub passes_doors: bool,
    /// The work done since the caller last reset this count, in expansions.
    pub work: u64,
}

impl Planner {
    /// `None` if `fetch` lacks the outline of the start's region or of a target's.
    pub(crate) fn new(
        view: &View,
        tables: &Tables,
        walker: Walker,
        (start, targets): (Node, &[Node]),
        below: f32,
        fetch: impl Fn(RegionKey) -> Option<Arc<Outline>>,
    ) -> Option<Self> {
        let mut planner = Self { walker, below, stamp: view.live.stamp(), ..Self::default() };
        let columns = targets.iter().filter_map(|&node| Some(tables.place(node)?.column()));
        planner.heuristic.set(&tables.rules, columns, &view.shortcuts);
        for nodes in targets.chunk_by(|a, b| a.region == b.region).chain([&[start][..]]) {
            let key = tables.region(nodes[0].region).key;
            planner.enter(key, &fetch)?;
            let places = nodes.iter().filter_map(|&node| tables.place(node));
            planner.unjoined.push_back((key, places.collect()));
        }
        Some(planner)
    }

    /// The regions that must stay loaded for planning to go on.
    pub(crate) fn regions_to_join(&self) -> impl Iterator<Item = RegionKey> {
        self.unjoined.iter().map(|&(key, _)| key)
    }

    /// Connects some targets, or the start if it is the last, to the outline of their region.
    fn join(&mut self, search: &mut PlanSearch, tables: &Tables, key: RegionKey, places: &[Place]) {
        let Some(region) = tables.slot_of(key).found().map(|slot| tables.region(slot)) else {
            return;
        };
        let UsedOutline { outline, first_vertex } =
            self.outlines[self.numbers[&key] as usize].clone();
        let spots = Vec::from_iter(places.iter().filter_map(|&place| region.find(place)));
        let (ports, is_start) =
            (outline.ports.iter().map(|port| port.place), self.unjoined.is_empty());
        let (costs, work) = port_costs(region, &tables.rules, ports, &spots, self.walker, is_start);
        self.work += work;
        for (at, cost) in (first_vertex..).zip(costs) {
            match is_start {
                true => self.relax(search, tables, at, cost, None, &Doors::default()),
                false => self.vertices[at as usize].to_goal = cost,
            }
        }
    }

    /// The regions whose outlines it has used, in no order.
    pub(crate) fn regions(&self) -> impl ExactSizeIterator<Item = RegionKey> {
        self.numbers.keys().copied()
    }

    /// Searches until it is done. If it pauses, the error is the region whose outline it needs, or
    /// `None` if `work` has reached `max_work`.
    pub(crate) fn run(
        &mut self,
        tables: &Tables,
        max_work: u64,
        fetch: impl Fn(RegionKey) -> Option<Arc<Outline>>,
    ) -> Result<(), Option<RegionKey>> {
        let mut search = std::mem::take(&mut self.search);
        while let Some((key, places)) = self.unjoined.pop_front() {
            self.join(&mut search, tables, key, &places);
            if self.work >= max_work && self.unjoined.len() > 1 {
                return Err(None);
            }
        }
        let ending = search.run(|search, Expansion { vertex, cost, priority }| {
            match vertex {
                _ if priority >= priority_of(self.below) => return ControlFlow::Break(Ok(())),
                _ if self.work >= max_work => return ControlFlow::Break(Err(None)),
                PlanVertex::Outline(at) => self.expand(search, tables, at, cost),
                PlanVertex::Arrival(index) => {
                    let way = self.arrivals[index as usize].clone();
                    let key = tables.rules.grid.region_of(way.to);
                    if !tables.catalog.contains(key) {
                        return ControlFlow::Continue(());
                    }
                    let Some(far) = self.enter(key, &fetch) else {
                        return ControlFlow::Break(Err(Some(key)));
                    };
                    if let Some(port) = far.outline.port_at(way.to)
                        && !(way.is_link && far.outline.ports[port as usize].sealed)
                    {
                        let parent = search.label(vertex).and_then(|label| label.via);
                        self.relax(
                            search,
                            tables,
                            far.first_vertex + port,
                            cost,
                            parent,
                            &way.doors,
                        );
                    }
                }
            }
            ControlFlow::Continue(())
        });
        self.search = search;
        ending.unwrap_or(Ok(()))
    }

    /// The ports of the best plan, from the goal's end back to the start's.
    pub(crate) fn steps(&self) -> Option<Vec<Step>> {
        let doors = |at: u32| self.vertices[at as usize].doors.clone();
        let step = |at: u32| Some(Step { place: self.place(at)?, doors: doors(at) });
        Some(path_back(&self.search, Some(self.last?)).filter_map(step).collect())
    }

    /// Relaxes the neighbours of a vertex in its own outline, and queues an arrival for each way.
    fn expand(&mut self, search: &mut PlanSearch, tables: &Tables, at: u32, cost: f32) {
        let UsedOutline { outline, first_vertex: first } = self.outline_of(at).clone();
        let (own, parent) = (at - first, Some(at));
        self.work += 4 + outline.edges.from(own as usize).len() as u64 / 2;
        for edge in outline.edges.from(own as usize) {
            self.relax(
                search,
                tables,
                first + edge.to,
                cost + edge.data,
                parent,
                &Doors::default(),
            );
        }
        for DoorEdge { to, doors, .. } in with_key(&outline.doorways, own, |edge| edge.from) {
            let Some(toll) = self.toll(doors) else { continue };
            self.relax(search, tables, first + to, cost + toll, parent, doors);
        }
        for way in with_key(&outline.ways, own, |way| way.from) {
            let Some(toll) = self.toll(&way.doors) else { continue };
            let cost = cost + way.cost + toll;
            let arrival = PlanVertex::Arrival(self.arrivals.len() as u32);
            search
                .relax(arrival, cost, parent, || priority_of(cost + self.estimate(tables, way.to)));
            self.arrivals.push(way.clone());
        }
    }

    /// The cost in cells of passing some doors, or `None` if the plan can't pass them.
    fn toll(&self, doors: &Doors) -> Option<f32> {
        let toll = self.walker.toll(doors).ok().map(|cells| cells as f32);
        toll.or(self.passes_doors.then_some(SHUT_DOOR_COST))
    }

    /// Adds a region's outline unless it is in use already. `None` if `fetch` lacks it.
    fn enter(
        &mut self,
        key: RegionKey,
        fetch: impl Fn(RegionKey) -> Option<Arc<Outline>>,
    ) -> Option<UsedOutline> {
        if !self.numbers.contains_key(&key) {
            let (outline, number, first) =
                (fetch(key)?, self.outlines.len() as u32, self.vertices.len());
            let unseen =
                OutlineVertex { outline: number, doors: Doors::default(), to_goal: f32::INFINITY };
            self.vertices.resize(first + outline.edges.len(), unseen);
            self.outlines.push(UsedOutline { outline, first_vertex: first as u32 });
            self.numbers.insert(key, number);
        }
        Some(self.outlines[self.numbers[&key] as usize].clone())
    }

    fn outline_of(&self, at: u32) -> &UsedOutline {
        &self.outlines[self.vertices[at as usize].outline as usize]
    }

    /// `None` for a hub.
    fn place(&self, at: u32) -> Option<Place> {
        let UsedOutline { outline, first_vertex } = self.outline_of(at);
        outline.ports.get((at - first_vertex) as usize).map(|port| port.place)
    }

    /// Takes a path to vertex `at` if it is the cheapest so far. If the goal is in the same region,
    /// that may complete a better plan.
    fn relax(
        &mut self,
        search: &mut PlanSearch,
        tables: &Tables,
        at: u32,
        cost: f32,
        parent: Option<u32>,
        doors: &Doors,
    ) {
        let vertex = PlanVertex::Outline(at);
        let known = search.label(vertex);
        if !known.map_or(cost.is_finite(), |known| known.is_open && cost < known.cost) {
            return;
        }
        // A hub has no place, so it takes the heuristic of the last port before it.
        let place =
            self.place(at).or_else(|| path_back(search, parent).find_map(|at| self.place(at)));
        let rest = place.map_or(0.0, |place| self.estimate(tables, place));
        search.relax(vertex, cost, parent, || priority_of(cost + rest));
        self.vertices[at as usize].doors = doors.clone();
        let whole = cost + self.vertices[at as usize].to_goal;
        if whole < self.below {
            (self.below, self.last) = (whole, Some(at));
        }
    }

    fn estimate(&self, tables: &Tables, place: Place) -> f32 {
        tables.rules.approx_cells(self.heuristic.estimate(&tables.rules, place.column()))
    }
}

/// The outline vertices from `last` back to the start.
fn path_back(search: &PlanSearch, last: Option<u32>) -> impl Iterator<Item = u32> {
    std::iter::successors(last, |&at| search.label(PlanVertex::Outline(at))?.via)
}
