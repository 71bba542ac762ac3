//! The parts of a baked world that can't be walked between.

use std::cmp::Reverse;

use super::Pack;
use crate::base::space::hash::FastMap;
use crate::base::space::{Direction, Layers, Place, SHORT_DIRECTIONS};
use crate::level::terrain::{Palette, Terrain};
use crate::navigation::bake::BodyId;
use crate::navigation::graph::{BodyGraph, Spot, StackIndex};
use crate::{Error, Result};

/// Nodes on dry land that are joined by steps and declared links which can be taken both ways.
/// Doors count as open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Island {
    /// How many nodes it has.
    pub nodes: u64,
    /// One of them.
    pub place: Place,
}

impl Pack {
    /// A body's islands, the largest first. It reads every region, one at a time.
    ///
    /// # Errors
    /// A file can't be read, or the body is of another world.
    pub fn islands(&self, body: BodyId) -> Result<Vec<Island>> {
        let layout = self.layout();
        let links = self.info().links().iter().map(|link| layout.link(link));
        let mut links = links.collect::<Result<Vec<_>>>()?;
        links.retain(|link| link.is_two_way());
        let ends = Vec::from_iter(links.iter().flat_map(|link| [link.from(), link.to()]));
        let mut survey = Survey::default();
        for key in self.regions() {
            let region = self.region(key, None)?;
            let graph = region.bodies.get(body.index());
            let graph = graph.ok_or_else(|| Error::stale("that body is of another world"))?;
            survey.add(graph, self.info().palette(), &ends);
        }
        survey.joins.extend(links.iter().map(|link| [link.from(), link.to()]));
        Ok(survey.finish())
    }
}

#[derive(Default)]
struct Survey {
    /// The islands of each region alone.
    parts: Vec<Island>,
    /// The part of each node at an end of a join.
    part_at: FastMap<Place, u32>,
    joins: Vec<[Place; 2]>,
}

impl Survey {
    fn add(&mut self, graph: &BodyGraph, palette: &Palette, link_ends: &[Place]) {
        let (lattice, mut starts, mut count) = (graph.grid.lattice, Vec::new(), 0);
        for index in StackIndex::all() {
            starts.push(count);
            count += graph.stacks[index.get()].as_ref().map_or(0, |stack| stack.slots.len() as u32);
        }
        let number = |spot: Spot| starts[spot.stack.get()] + u32::from(spot.slot);
        let is_dry = |&spot: &Spot| {
            palette.kind_layers(graph.slot(spot).kind).is_some_and(|l| l.intersects(!Layers::WATER))
        };
        let mut sets = Sets::new(count);
        let mut named = Vec::from_iter(link_ends.iter().filter_map(|&end| graph.find(end)));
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
                    named.push(from);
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
        for spot in named {
            let part = parts.get(&sets.root(number(spot)));
            self.part_at.extend(part.map(|&part| (graph.place(spot), part)));
        }
    }

    fn finish(mut self) -> Vec<Island> {
        let mut sets = Sets::new(self.parts.len() as u32);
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
        self.parts.sort_by_key(|island| Reverse(island.nodes));
        self.parts
    }
}

/// Disjoint sets, each named by its least member.
struct Sets(Vec<u32>);

impl Sets {
    fn new(count: u32) -> Self {
        Self((0..count).collect())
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
