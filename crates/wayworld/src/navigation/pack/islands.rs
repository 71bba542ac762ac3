//! Finds the connected components of a baked world, holding only one region at a time.
//!
//! Union-find first merges the nodes of each region into *parts*. Steps that leave the region, and
//! links, are noted by the places of their ends, and a second union-find merges the parts by those.

use std::cmp::Reverse;

use crate::base::space::hash::FastMap;
use crate::base::space::{Direction, Layers, Place, SHORT_DIRECTIONS};
use crate::level::terrain::Palette;
use crate::navigation::graph::{BodyGraph, Spot};
use crate::{Error, Result};

/// Nodes on dry land that are joined by steps and declared links which can be taken both ways.
/// Doors count as open.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Island {
    /// How many nodes it has.
    pub nodes: u64,
    /// One of them.
    pub place: Place,
}

pub(super) struct IslandFinder {
    /// The islands of each region alone.
    parts: Vec<Island>,
    /// The index in `parts` of each node that is at an end of a join.
    part_at: FastMap<Place, u32>,
    /// Pairs of nodes that reach each other by a link, or by a step between two regions.
    joins: Vec<[Place; 2]>,
    link_ends: Vec<Place>,
}

impl IslandFinder {
    /// `links` are the ends of the level's two-way links.
    pub(super) fn new(links: Vec<[Place; 2]>) -> Self {
        let link_ends = links.concat();
        Self { parts: Vec::new(), part_at: FastMap::default(), joins: links, link_ends }
    }

    pub(super) fn add_region(&mut self, graph: &BodyGraph, palette: &Palette) -> Result<()> {
        let (lattice, mut starts, mut count) = (graph.grid.lattice, Vec::new(), 0);
        for stack in &graph.stacks {
            starts.push(count);
            count += stack.as_ref().map_or(0, |stack| stack.slots.len() as u32);
        }
        let number = |spot: Spot| starts[spot.stack.get()] + u32::from(spot.slot);
        let is_dry = |&spot: &Spot| {
            palette.kind_layers(graph.slot(spot).kind).is_some_and(|l| l.intersects(!Layers::WATER))
        };
        let mut sets = DisjointSets::new(count)?;
        self.parts.try_reserve(count as usize).map_err(|_| too_many(self.parts.len()))?;
        let mut join_ends =
            Vec::from_iter(self.link_ends.iter().filter_map(|&end| graph.find(end)));
        for from in graph.nodes().filter(is_dry) {
            for direction in Direction::each(graph.slot(from).exits() & SHORT_DIRECTIONS) {
                let (to, back) = (graph.follow(from, direction), lattice.opposite(direction));
                let returns = graph.slot(to).exits() & back.bit() != 0;
                if !(returns && graph.follow(to, back) == from && is_dry(&to)) {
                    continue;
                }
                if graph.slot(to).is_own() {
                    sets.join(number(from), number(to));
                } else {
                    join_ends.push(from);
                    self.joins.push([from, to].map(|spot| graph.place(spot)));
                }
            }
        }
        let mut parts = FastMap::default();
        for spot in graph.nodes().filter(is_dry) {
            let part = *parts.entry(sets.root(number(spot))).or_insert_with(|| {
                self.parts.push(Island { nodes: 0, place: graph.place(spot) });
                self.parts.len() as u32 - 1
            });
            self.parts[part as usize].nodes += 1;
        }
        for spot in join_ends {
            let part = parts.get(&sets.root(number(spot)));
            self.part_at.extend(part.map(|&part| (graph.place(spot), part)));
        }
        Ok(())
    }

    /// The islands, the largest first.
    pub(super) fn finish(mut self) -> Result<Vec<Island>> {
        let mut sets = DisjointSets::new(self.parts.len() as u32)?;
        for join in &self.joins {
            if let [Some(&a), Some(&b)] = join.map(|place| self.part_at.get(&place)) {
                sets.join(a, b);
            }
        }
        for part in 0..self.parts.len() {
            let nodes = std::mem::take(&mut self.parts[part].nodes);
            self.parts[sets.root(part as u32) as usize].nodes += nodes;
        }
        self.parts.retain(|island| island.nodes > 0);
        self.parts.sort_unstable_by_key(|island| (Reverse(island.nodes), island.place));
        Ok(self.parts)
    }
}

fn too_many(islands: usize) -> Error {
    let mib = (islands * size_of::<Island>()) >> 20;
    Error::limit(format!("the islands need over {mib} MiB, which does not fit in memory"))
}

/// Union-find with path halving. It holds each member's parent. A root is its set's least member.
struct DisjointSets(Vec<u32>);

impl DisjointSets {
    fn new(count: u32) -> Result<Self> {
        let mut parents = Vec::new();
        parents.try_reserve_exact(count as usize).map_err(|_| too_many(count as usize))?;
        parents.extend(0..count);
        Ok(Self(parents))
    }

    fn root(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            let above = self.0[self.0[member as usize] as usize];
            (self.0[member as usize], member) = (above, above);
        }
        member
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
