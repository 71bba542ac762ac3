//! The `pathfinding` crate at its best: `u32` nodes and costs, exits worked out in advance, the
//! lattice's exact distance as the heuristic, and no allocation in the successor function.

use std::collections::HashMap;

use pathfinding::prelude::{astar, dijkstra_all, dijkstra_reach};
use wayworld::Navigator;
use wayworld::search::Walker;
use wayworld::space::{Lattice, Place};

use crate::levels::{Trip, places};
use crate::section::Outcome;

/// The costs of a short and a long step.
const SQUARE: [u32; 2] = [169, 239];
const HEX: [u32; 2] = [612, 1060];
/// A flat map's nodes are `row << 12 | column`.
const ROW: i32 = 1 << 12;
const STEPS: [i32; 8] = [1, ROW + 1, ROW, ROW - 1, -1, -ROW - 1, -ROW, 1 - ROW];

trait Graph {
    fn successors(&self, node: u32) -> impl Iterator<Item = (u32, u32)>;
    fn estimate(&self, from: u32, to: u32) -> u32;

    fn route(&self, from: u32, to: u32) -> Option<u32> {
        let found = astar(
            &from,
            |&node| self.successors(node),
            |&node| self.estimate(node, to),
            |&node| node == to,
        );
        std::hint::black_box(found).map(|(_, cost)| cost)
    }
}

/// A byte of exits for each tile.
struct Masks {
    width: usize,
    exits: Vec<u8>,
}

impl Graph for Masks {
    fn successors(&self, node: u32) -> impl Iterator<Item = (u32, u32)> {
        let mut exits = self.exits[(node >> 12) as usize * self.width + (node & 0xfff) as usize];
        std::iter::from_fn(move || {
            let direction = exits.trailing_zeros() as usize;
            exits &= exits.wrapping_sub(1);
            Some((node.wrapping_add_signed(*STEPS.get(direction)?), SQUARE[direction & 1]))
        })
    }

    fn estimate(&self, from: u32, to: u32) -> u32 {
        octile((from & 0xfff).abs_diff(to & 0xfff), (from >> 12).abs_diff(to >> 12))
    }
}

fn tile(node: u32) -> [i32; 2] {
    [node & 0xfff, node >> 12].map(|v| v as i32)
}

fn octile(x: u32, z: u32) -> u32 {
    SQUARE[0] * x.abs_diff(z) + SQUARE[1] * x.min(z)
}

/// Lists of successors with their costs, for worlds with floors and terrain.
struct Lists {
    hex: bool,
    starts: Vec<u32>,
    edges: Vec<(u32, u32)>,
    /// Axial on hex.
    columns: Vec<[i32; 2]>,
}

impl Graph for Lists {
    fn successors(&self, node: u32) -> impl Iterator<Item = (u32, u32)> {
        self.edges[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
            .iter()
            .copied()
    }

    fn estimate(&self, from: u32, to: u32) -> u32 {
        let [q, r] =
            [0, 1].map(|axis| self.columns[to as usize][axis] - self.columns[from as usize][axis]);
        let [q, r, s] = [q, r, q + r].map(i32::unsigned_abs);
        let long = q.min(r).min(s);
        if self.hex { HEX[0] * (q.max(r).max(s) - 2 * long) + HEX[1] * long } else { octile(q, r) }
    }
}

enum Kind {
    Masks(Masks),
    Lists(Lists),
}

/// The same nodes and steps as a world has for its default walker, doors and blocks included.
pub(crate) struct Peer {
    kind: Kind,
    numbers: HashMap<Place, u32>,
    /// The cost of a cell.
    pub per_cell: f64,
}

impl Peer {
    pub(crate) fn new(world: &Navigator) -> Outcome<Self> {
        let (places, lattice) = (places(world)?, world.grid().lattice());
        let hex = lattice == Lattice::Hex;
        let flat = !hex && world.terrain().info().is_tiled();
        let per_cell = f64::from(if hex { HEX[0] } else { SQUARE[0] });
        let number = |(at, &place): (usize, &Place)| {
            (place, if flat { (place.z * ROW + place.x) as u32 } else { at as u32 })
        };
        let numbers: HashMap<_, _> = places.iter().enumerate().map(number).collect();
        let [width, rows] = [|p: &Place| p.x, |p: &Place| p.z]
            .map(|axis| places.iter().map(axis).max().unwrap_or(0) as usize + 1);
        let mut masks = Masks { width, exits: vec![0; width * rows] };
        let columns = places
            .iter()
            .map(|place| [place.x - if hex { place.z >> 1 } else { 0 }, place.z])
            .collect();
        let mut lists = Lists { hex, starts: vec![0], edges: Vec::new(), columns };
        for &place in &places {
            let id = world.node_id(Default::default(), place)?.ok_or("a listed node is missing")?;
            for direction in lattice.directions() {
                let Some(end) = world.neighbor(id, direction)? else { continue };
                let Ok(cost) = world.check_route(Walker::default(), &[place, end])? else {
                    continue;
                };
                let length = if hex { HEX } else { SQUARE }[usize::from(direction.is_long())];
                let multiplier = cost / lattice.step_length(direction);
                if flat {
                    masks.exits[place.z as usize * width + place.x as usize] |=
                        1 << direction.index();
                }
                lists.edges.push((numbers[&end], (f64::from(length) * multiplier).round() as u32));
            }
            lists.starts.push(lists.edges.len() as u32);
        }
        Ok(Self {
            kind: if flat { Kind::Masks(masks) } else { Kind::Lists(lists) },
            numbers,
            per_cell,
        })
    }

    /// Finds a trip's whole route, and gives its cost in cells.
    pub(crate) fn route(&self, (from, to): &Trip) -> Option<f64> {
        let cost = match &self.kind {
            Kind::Masks(graph) => graph.route(self.numbers[from], self.numbers[to]),
            Kind::Lists(graph) => graph.route(self.numbers[from], self.numbers[to]),
        };
        Some(f64::from(cost?) / self.per_cell)
    }

    /// On a flat map, finds the route for which each tile adds a cost to each cell that is walked.
    pub(crate) fn route_avoiding(&self, (from, to): Trip, added: impl Fn([i32; 2]) -> u32) {
        let Kind::Masks(graph) = &self.kind else { panic!("the map is not flat") };
        let (added, to) = (&|node| added(tile(node)), self.numbers[&to]);
        let successors = |&node: &u32| {
            let here = added(node);
            graph
                .successors(node)
                .map(move |(next, cost)| (next, cost + cost * (here + added(next)) / 2))
        };
        std::hint::black_box(astar(
            &self.numbers[&from],
            successors,
            |&node| graph.estimate(node, to),
            |&node| node == to,
        ));
    }

    /// On a flat map, visits tiles in order of their cost in cells, for as long as `visit` says.
    pub(crate) fn spread(&self, from: Place, mut visit: impl FnMut([i32; 2], f64) -> bool) {
        let Kind::Masks(graph) = &self.kind else { panic!("the map is not flat") };
        let mut reached = dijkstra_reach(&self.numbers[&from], |&node| graph.successors(node));
        reached.all(|it| visit(tile(it.node), f64::from(it.total_cost) / self.per_cell));
    }

    /// Every step as `[from, to, cost]`, with nodes numbered by their positions in `places`.
    pub(crate) fn steps(&self, places: &[Place]) -> Vec<[u32; 3]> {
        let nodes = || places.iter().map(|place| self.numbers[place]).zip(0..);
        let positions: HashMap<u32, u32> = nodes().collect();
        let mut steps = Vec::new();
        for (node, position) in nodes() {
            let step = |(to, cost)| [position, positions[&to], cost];
            match &self.kind {
                Kind::Masks(graph) => steps.extend(graph.successors(node).map(step)),
                Kind::Lists(graph) => steps.extend(graph.successors(node).map(step)),
            }
        }
        steps
    }

    /// Runs Dijkstra's search over all that a place leads to, and counts it.
    pub(crate) fn flood(&self, from: Place) -> usize {
        match &self.kind {
            Kind::Masks(graph) => {
                dijkstra_all(&self.numbers[&from], |&node| graph.successors(node)).len()
            }
            Kind::Lists(graph) => {
                dijkstra_all(&self.numbers[&from], |&node| graph.successors(node)).len()
            }
        }
    }
}
