//! What is kept of a region to plan across it.

use super::ports::Terminals;
use crate::base::space::Place;
use crate::navigation::tables::{Digraph, Doors, LANES, RegionTables, Spread};

/// What a way is taken to cost, in cells, when it is known only that there is one.
pub(super) const BY_ISLAND: f32 = 3000.0;
/// An edge is left out if others are at most this much longer.
const STRETCH: f32 = 1.04;
/// A region with more ports than this is outlined by its islands alone.
const MAX_MEASURED_PORTS: usize = 4096;

/// A node by which a region is entered or left, or one at a door.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Port {
    pub place: Place,
    /// No link may end here.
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

/// The vertices are the ports and then the hubs, one for each island that matters. A port is
/// joined to its island's hub at a high cost, so no route is lost where the edges are thinned.
#[derive(Debug, Default)]
pub(crate) struct Outline {
    /// In order of place.
    pub ports: Vec<Port>,
    pub edges: Digraph<f32>,
    /// In order of port.
    pub ways: Vec<Way>,
    /// Edges between hubs that pass doors, in order.
    pub doorways: Vec<(u32, u32, Doors)>,
}

impl Outline {
    pub(crate) fn new(region: &RegionTables) -> Self {
        let mut ways = ways_of(region);
        // Of two moves between the same places, the sort puts the one with a true cost first.
        ways.sort_by_key(|(from, way)| (*from, way.to, way.is_link, way.cost.to_bits()));
        ways.dedup_by_key(|(from, way)| (*from, way.to, way.is_link));
        let mut places: Vec<_> = ways.iter().map(|way| way.0).collect();
        places.dedup();
        let port = |&place: &Place| Port { place, sealed: region.is_sealed(place) };
        let mut outline = Self { ports: places.iter().map(port).collect(), ..Self::default() };
        let leaving = ways.into_iter().filter(|(_, way)| way.cost.is_finite());
        outline.ways = leaving
            .filter_map(|(from, way)| Some(Way { from: outline.port_at(from)?, ..way }))
            .collect();
        let mut edges =
            if places.len() <= MAX_MEASURED_PORTS { spanner(region, &places) } else { Vec::new() };
        let hubs = outline.add_hubs(region, &mut edges);
        outline.edges = Digraph::from_edges(places.len() + hubs, edges.iter().copied());
        outline
    }

    pub(crate) fn port_at(&self, place: Place) -> Option<u32> {
        self.ports.binary_search_by_key(&place, |port| port.place).ok().map(|at| at as u32)
    }

    pub(super) fn ways_from(&self, vertex: u32) -> impl Iterator<Item = &Way> {
        let later = self.ways[self.ways.partition_point(|way| way.from < vertex)..].iter();
        later.take_while(move |way| way.from == vertex)
    }

    pub(super) fn doorways_from(&self, vertex: u32) -> impl Iterator<Item = &(u32, u32, Doors)> {
        let later =
            self.doorways[self.doorways.partition_point(|doorway| doorway.0 < vertex)..].iter();
        later.take_while(move |doorway| doorway.0 == vertex)
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.ports)
            + self.edges.bytes()
            + size_of_val(&*self.ways)
            + size_of_val(&*self.doorways)
    }

    /// Gives a hub to each island that lies on a way from a port to a port, and counts them.
    fn add_hubs(&mut self, region: &RegionTables, edges: &mut Vec<(u32, u32, f32)>) -> usize {
        let islands: Vec<_> = self
            .ports
            .iter()
            .map(|port| region.find(port.place).and_then(|spot| region.island(spot)))
            .collect();
        let (passes, count) = (&region.islands.passes, region.islands.count);
        let [after, before] = [true, false].map(|onward| {
            let edges = passes
                .iter()
                .map(|&(from, to, _)| if onward { (from, to, ()) } else { (to, from, ()) });
            Digraph::from_edges(count, edges).reached_from(islands.iter().flatten().copied())
        });
        let mut next = self.ports.len() as u32..;
        let hubs: Vec<_> = (0..count)
            .map(|island| if after[island] && before[island] { next.next() } else { None })
            .collect();
        for (port, hub) in
            (0..).zip(islands).filter_map(|(port, island)| Some((port, hubs[island? as usize]?)))
        {
            edges.extend([(port, hub, BY_ISLAND), (hub, port, 0.0)]);
        }
        for (from, to, doors) in passes {
            match (hubs[*from as usize], hubs[*to as usize]) {
                (Some(from), Some(to)) if doors.is_empty() => edges.push((from, to, 0.0)),
                (Some(from), Some(to)) => self.doorways.push((from, to, doors.clone())),
                _ => {}
            }
        }
        self.doorways.sort_by_key(|doorway| doorway.0);
        hubs.iter().flatten().count()
    }
}

/// Every move that has a port at its start, even if it can only be taken the other way.
fn ways_of(region: &RegionTables) -> Vec<(Place, Way)> {
    let mut ways = Vec::new();
    for district in &region.live.districts {
        for terminal in &district.terminals {
            let gates = terminal.gates.clone().map(|gate| &district.gates[gate as usize]);
            ways.extend(gates.filter(|gate| gate.guarded || gate.near.is_none()).map(|gate| {
                let (is_link, doors) = (gate.direction.is_none(), gate.doors.clone());
                (terminal.place, Way { from: 0, to: gate.there, cost: gate.cost, is_link, doors })
            }));
        }
    }
    // Runs over the border that have no gate.
    let steps = region.islands.far.values().flatten().filter(|outlet| !outlet.is_link);
    ways.extend(steps.map(|outlet| {
        let cost = if outlet.leaves { BY_ISLAND } else { f32::INFINITY };
        (
            outlet.here,
            Way { from: 0, to: outlet.there, cost, is_link: false, doors: outlet.doors.clone() },
        )
    }));
    ways
}

/// Few edges between the ports that are terminals, over which no cost grows by more than
/// [`STRETCH`]. It is the Θ-graph's rule: an edge goes if a shorter one heads the same way.
fn spanner(region: &RegionTables, places: &[Place]) -> Vec<(u32, u32, f32)> {
    let terminals = Terminals::new(region);
    let vertex =
        |(port, &place): (u32, &Place)| Some((port, terminals.vertex(region.find(place)?)?));
    let measured: Vec<_> = (0..).zip(places).filter_map(vertex).collect();
    let (count, mut reversed, mut spread) = (measured.len(), Digraph::default(), Spread::default());
    reversed.reverse(&terminals.graph);
    let mut costs = vec![f32::INFINITY; count * count];
    for (first, sinks) in (0..).step_by(LANES).zip(measured.chunks(LANES)) {
        spread.run(&terminals.graph, &reversed, sinks.iter().map(|sink| sink.1).zip(0..));
        for (row, &(_, vertex)) in costs.chunks_exact_mut(count).zip(&measured) {
            row[first..first + sinks.len()].copy_from_slice(&spread.costs[vertex][..sinks.len()]);
        }
    }
    let (mut edges, mut order, mut kept) = (Vec::new(), Vec::new(), Vec::<usize>::new());
    for from in 0..count {
        let row = &costs[from * count..][..count];
        order.clear();
        order.extend(
            (0..count)
                .filter(|&to| to != from && row[to].is_finite())
                .map(|to| (row[to].to_bits(), to)),
        );
        order.sort_unstable();
        kept.clear();
        for &(_, to) in &order {
            if !kept
                .iter()
                .any(|&via| row[via] + STRETCH * costs[via * count + to] <= STRETCH * row[to])
            {
                kept.push(to);
                // To a quarter of a cell, as a pack stores it.
                edges.push((measured[from].0, measured[to].0, (row[to] * 4.0).ceil() / 4.0));
            }
        }
    }
    edges
}
