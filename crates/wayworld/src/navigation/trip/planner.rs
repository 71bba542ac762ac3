//! Plans a trip by A* over outlines.
//!
//! Outlines are fetched lazily. A move into another region waits in the open list as an *arrival*,
//! and that region's outline is needed only if the arrival comes to the top. If the outline is not
//! in memory then, the search pauses until it is. A vertex is never reopened, so a plan is close to
//! the cheapest but need not be it.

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
use crate::navigation::tables::{DoorEdge, Doors, Node, Tables};

/// A place that a plan passes, and the doors that the move to it enters.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub place: Place,
    pub doors: Doors,
}

/// A vertex of the search, by its index in `OutlineGraph::vertices` or `OutlineGraph::arrivals`.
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

/// A label holds the outline vertex before, unless its own is next to the start.
type PlanSearch = DenseSearch<PlanVertex, f32, Option<u32>>;

/// A port or hub of one of the outlines in use.
#[derive(Clone, Debug)]
struct OutlineVertex {
    /// Its index in `OutlineGraph::outlines`.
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

/// The outlines that a search has reached, as one graph.
#[derive(Debug, Default)]
struct OutlineGraph {
    heuristic: Heuristic,
    outlines: Vec<UsedOutline>,
    /// Each region's index in `outlines`.
    numbers: FastMap<RegionKey, u32>,
    vertices: Vec<OutlineVertex>,
    arrivals: Vec<Way>,
}

#[derive(Debug)]
pub(crate) struct Planner {
    walker: Walker,
    graph: OutlineGraph,
    search: PlanSearch,
    /// The cost in cells of the best plan so far. Before there is one, the cost to beat.
    pub below: f32,
    /// The last vertex of that plan.
    last: Option<u32>,
    /// The state of the world when planning began.
    pub stamp: Stamp,
}

impl Planner {
    /// Connects the start and the targets to the outlines of their regions. `None` if `fetch` lacks
    /// one.
    pub(crate) fn new(
        view: &View,
        tables: &Tables,
        walker: Walker,
        (start, targets): (Node, &[Node]),
        below: f32,
        fetch: impl Fn(RegionKey) -> Option<Arc<Outline>>,
    ) -> Option<Self> {
        let (mut graph, mut search) = (OutlineGraph::default(), PlanSearch::default());
        let columns = targets.iter().filter_map(|&node| Some(tables.place(node)?.column()));
        graph.heuristic.set(&tables.rules, columns, &view.shortcuts);
        let (mut below, mut last) = (below, None);
        let groups = targets.chunk_by(|a, b| a.region == b.region).map(|nodes| (nodes, false));
        for (nodes, is_start) in groups.chain([(std::slice::from_ref(&start), true)]) {
            let region = tables.region(nodes[0].region);
            let UsedOutline { outline, first_vertex } = graph.enter(region.key, &fetch)?;
            let spots: Vec<_> = nodes.iter().map(|node| node.spot).collect();
            let ports = outline.ports.iter().map(|port| port.place);
            let costs = port_costs(region, &tables.rules, ports, &spots, walker, is_start);
            for (at, cost) in (first_vertex..).zip(costs) {
                if !is_start {
                    graph.vertices[at as usize].to_goal = cost;
                } else if let Some(total_cost) =
                    graph.relax(&mut search, tables, at, cost, None, &Doors::default())
                    && total_cost < below
                {
                    (below, last) = (total_cost, Some(at));
                }
            }
        }
        Some(Self { walker, graph, search, below, last, stamp: view.live.stamp() })
    }

    /// How many regions' outlines it has used.
    pub(crate) fn regions(&self) -> usize {
        self.graph.outlines.len()
    }

    /// Searches until it is done, or gives the region whose outline it must have to go on.
    pub(crate) fn run(
        &mut self,
        tables: &Tables,
        fetch: impl Fn(RegionKey) -> Option<Arc<Outline>>,
    ) -> Result<(), RegionKey> {
        let Self { walker, graph, search, below, last, .. } = self;
        let toll = |doors: &Doors| walker.toll(doors).ok().map(|toll| toll as f32);
        let ending = search.run(|search, Expansion { vertex, cost, priority }| {
            if priority >= priority_of(*below) {
                return ControlFlow::Break(Ok(()));
            }
            let parent = match vertex {
                PlanVertex::Outline(at) => Some(at),
                PlanVertex::Arrival(_) => search.label(vertex).and_then(|label| label.via),
            };
            let mut relax = |graph: &mut OutlineGraph, to, cost, doors: &Doors| {
                if let Some(total_cost) = graph.relax(search, tables, to, cost, parent, doors)
                    && total_cost < *below
                {
                    (*below, *last) = (total_cost, Some(to));
                }
            };
            match vertex {
                PlanVertex::Arrival(index) => {
                    let way = graph.arrivals[index as usize].clone();
                    let key = tables.rules.grid.region_of(way.to);
                    if !tables.catalog.contains(key) {
                        return ControlFlow::Continue(());
                    }
                    let Some(far) = graph.enter(key, &fetch) else {
                        return ControlFlow::Break(Err(key));
                    };
                    if let Some(port) = far.outline.port_at(way.to)
                        && !(way.is_link && far.outline.ports[port as usize].sealed)
                    {
                        relax(graph, far.first_vertex + port, cost, &way.doors);
                    }
                }
                PlanVertex::Outline(at) => {
                    let UsedOutline { outline, first_vertex } = graph.outline_of(at).clone();
                    let own = at - first_vertex;
                    for edge in outline.edges.from(own as usize) {
                        relax(graph, first_vertex + edge.to, cost + edge.data, &Doors::default());
                    }
                    for DoorEdge { to, doors, .. } in outline.doorways_from(own) {
                        toll(doors)
                            .inspect(|toll| relax(graph, first_vertex + to, cost + toll, doors));
                    }
                    for way in outline.ways_from(own) {
                        let Some(cost) = toll(&way.doors).map(|toll| cost + way.cost + toll) else {
                            continue;
                        };
                        let arrival = PlanVertex::Arrival(graph.arrivals.len() as u32);
                        search.relax(arrival, cost, parent, || {
                            priority_of(cost + graph.estimate(tables, way.to))
                        });
                        graph.arrivals.push(way.clone());
                    }
                }
            }
            ControlFlow::Continue(())
        });
        ending.unwrap_or(Ok(()))
    }

    /// The ports of the best plan, from the goal's end back to the start's.
    pub(crate) fn steps(&self) -> Option<Vec<Step>> {
        let step = |at: u32| {
            Some(Step {
                place: self.graph.place(at)?,
                doors: self.graph.vertices[at as usize].doors.clone(),
            })
        };
        Some(path_back(&self.search, Some(self.last?)).filter_map(step).collect())
    }
}

impl OutlineGraph {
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

    /// Takes a path to vertex `at` if it is the cheapest so far, and then gives the cost of the
    /// plan that goes on from there to the goal without leaving the region.
    fn relax(
        &mut self,
        search: &mut PlanSearch,
        tables: &Tables,
        at: u32,
        cost: f32,
        parent: Option<u32>,
        doors: &Doors,
    ) -> Option<f32> {
        let vertex = PlanVertex::Outline(at);
        if !search
            .label(vertex)
            .map_or(cost.is_finite(), |known| known.is_open && cost < known.cost)
        {
            return None;
        }
        // A hub has no place, so it takes the heuristic of the last port before it.
        let place =
            self.place(at).or_else(|| path_back(search, parent).find_map(|at| self.place(at)));
        let rest = place.map_or(0.0, |place| self.estimate(tables, place));
        search.relax(vertex, cost, parent, || priority_of(cost + rest));
        self.vertices[at as usize].doors = doors.clone();
        Some(cost + self.vertices[at as usize].to_goal)
    }

    fn estimate(&self, tables: &Tables, place: Place) -> f32 {
        tables.rules.approx_cells(self.heuristic.estimate(&tables.rules, place.column()))
    }
}

/// The outline vertices from `last` back to the start.
fn path_back(search: &PlanSearch, last: Option<u32>) -> impl Iterator<Item = u32> {
    std::iter::successors(last, |&at| search.label(PlanVertex::Outline(at))?.via)
}
