//! A region's outline: the small graph that is kept to plan across it while it is not loaded.
//!
//! Its vertices are the region's ports and then one *hub* for each island that matters. The edges
//! between ports are a spanner of the true costs. Every port is also joined to its island's hub at
//! a high cost, so a plan exists whenever a route does, even between ports that were not measured.

use super::ports::{TerminalGraph, UNMEASURED_COST, island_graph, keep_spanner_edges};
use crate::base::job::Meter;
use crate::base::space::Place;
use crate::navigation::tables::{BellmanFord, Digraph, DoorEdge, Doors, LANES, RegionTables};

/// An edge is left out if a path of other edges is at most this many times as long.
const STRETCH: f32 = 1.04;
/// A region with more ports than this is outlined by its islands alone.
const MAX_MEASURED_PORTS: usize = 4096;

/// A node by which a region is entered or left, or one at a door.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Port {
    pub place: Place,
    /// The node is blocked, so no link may end here.
    pub sealed: bool,
}

/// A move from a port to a port of any region: a step over the border or into a door, or a link.
#[derive(Clone, Debug)]
pub(crate) struct Way {
    pub from: u32,
    pub to: Place,
    pub cost: f32,
    pub is_link: bool,
    pub doors: Doors,
}

#[derive(Debug, Default)]
pub(crate) struct Outline {
    /// In order of place.
    pub ports: Vec<Port>,
    /// The edges that pass no door, with their costs in cells.
    pub edges: Digraph<f32>,
    /// In order of port.
    pub ways: Vec<Way>,
    /// The edges between hubs that pass doors, in order of the hub that they leave.
    pub doorways: Vec<DoorEdge>,
}

impl Outline {
    pub(crate) async fn new(region: &RegionTables, meter: &Meter) -> Self {
        let mut ways = ways_of(region);
        // Of two moves between the same places, the sort puts the one with a true cost first.
        ways.sort_by_key(|(from, way)| (*from, way.to, way.is_link, way.cost.to_bits()));
        ways.dedup_by_key(|(from, way)| (*from, way.to, way.is_link));
        let mut places: Vec<_> = ways.iter().map(|&(from, _)| from).collect();
        places.dedup();
        let port = |&place: &Place| Port { place, sealed: region.is_sealed(place) };
        let mut outline = Self { ports: places.iter().map(port).collect(), ..Self::default() };
        let leaving = ways.into_iter().filter(|(_, way)| way.cost.is_finite());
        outline.ways = leaving
            .filter_map(|(from, way)| Some(Way { from: outline.port_at(from)?, ..way }))
            .collect();
        let mut edges = if places.len() <= MAX_MEASURED_PORTS {
            spanner(region, &places, meter).await
        } else {
            Vec::new()
        };
        let hubs = outline.add_hubs(region, &mut edges);
        outline.edges = Digraph::from_edges(places.len() + hubs, edges.iter().copied());
        outline
    }

    pub(crate) fn port_at(&self, place: Place) -> Option<u32> {
        self.ports.binary_search_by_key(&place, |port| port.place).ok().map(|at| at as u32)
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.ports)
            + self.edges.bytes()
            + size_of_val(&*self.ways)
            + size_of_val(&*self.doorways)
    }

    /// Gives a hub to each island that lies on a path between two ports, and returns their number.
    fn add_hubs(&mut self, region: &RegionTables, edges: &mut Vec<(u32, u32, f32)>) -> usize {
        let island = |port: &Port| region.island(region.find(port.place)?);
        let islands: Vec<_> = self.ports.iter().map(island).collect();
        let count = region.islands.count;
        let [after, before] = [true, false].map(|forward| {
            island_graph(region, forward, |_| true).reached_from(islands.iter().flatten().copied())
        });
        let mut next = self.ports.len() as u32..;
        let hubs: Vec<_> = (0..count)
            .map(|island| if after[island] && before[island] { next.next() } else { None })
            .collect();
        for (port, island) in (0..).zip(islands) {
            let Some(hub) = island.and_then(|island| hubs[island as usize]) else { continue };
            edges.extend([(port, hub, UNMEASURED_COST), (hub, port, 0.0)]);
        }
        for DoorEdge { from, to, doors } in &region.islands.edges {
            let (Some(from), Some(to)) = (hubs[*from as usize], hubs[*to as usize]) else {
                continue;
            };
            match doors.is_empty() {
                true => edges.push((from, to, 0.0)),
                false => self.doorways.push(DoorEdge { from, to, doors: doors.clone() }),
            }
        }
        self.doorways.sort_by_key(|doorway| doorway.from);
        hubs.iter().flatten().count()
    }
}

/// Every step and link at a port, each paired with the port's place. One that only arrives has an
/// infinite cost.
fn ways_of(region: &RegionTables) -> Vec<(Place, Way)> {
    let mut ways = Vec::new();
    for district in &region.live.districts {
        for terminal in &district.terminals {
            let gates = terminal.gates.clone().map(|gate| &district.gates[gate as usize]);
            ways.extend(gates.filter(|gate| gate.at_door || gate.near.is_none()).map(|gate| {
                let (is_link, doors) = (gate.is_link(), gate.doors.clone());
                (terminal.place, Way { from: 0, to: gate.there, cost: gate.cost, is_link, doors })
            }));
        }
    }
    // The islands may cross the region's border by another step than an entrance's gate.
    let steps = region.islands.far.values().flatten().filter(|exit| !exit.is_link);
    for exit in steps {
        let cost = if exit.leaves { UNMEASURED_COST } else { f32::INFINITY };
        let way = Way { from: 0, to: exit.there, cost, is_link: false, doors: exit.doors.clone() };
        ways.push((exit.here, way));
    }
    ways
}

/// Chooses few edges, as `(from, to, cost)`, between the ports that are terminals, such that no
/// cost grows by more than [`STRETCH`].
async fn spanner(region: &RegionTables, places: &[Place], meter: &Meter) -> Vec<(u32, u32, f32)> {
    let terminals = TerminalGraph::new(region);
    let vertex =
        |(port, &place): (u32, &Place)| Some((port, terminals.vertex(region.find(place)?)?));
    let (ports, vertices): (Vec<_>, Vec<_>) = (0..).zip(places).filter_map(vertex).unzip();
    let (count, reversed) = (vertices.len(), terminals.graph.reversed());
    let mut bellman_ford = BellmanFord::default();
    let mut costs = vec![f32::INFINITY; count * count];
    for (first, sinks) in (0..).step_by(LANES).zip(vertices.chunks(LANES)) {
        bellman_ford.run(&terminals.graph, &reversed, sinks.iter().copied().zip(0..));
        for (row, &vertex) in costs.chunks_exact_mut(count).zip(&vertices) {
            row[first..first + sinks.len()]
                .copy_from_slice(&bellman_ford.costs[vertex][..sinks.len()]);
        }
        meter.spend(8 * terminals.graph.len()).await;
    }
    let (mut edges, mut ends) = (Vec::new(), Vec::new());
    let cost = |from: usize, to: usize| costs[from * count + to];
    for from in 0..count {
        ends.clear();
        ends.extend((0..count).filter(|&to| to != from && cost(from, to).is_finite()));
        keep_spanner_edges(from, &mut ends, cost, STRETCH);
        // Rounded up to a quarter of a cell, as a pack stores it.
        let edge = |&to: &usize| (ports[from], ports[to], (cost(from, to) * 4.0).ceil() / 4.0);
        edges.extend(ends.iter().map(edge));
        meter.spend(2 * count).await;
    }
    edges
}
