//! Finds the connected components of a baked world, holding only one region at a time.
//!
//! Union-find first merges the nodes of each region into *parts*. Steps that leave the region, and
//! links, are noted by the places of their ends, and a second union-find merges the parts by those.

use std::cmp::Reverse;

use crate::base::disjoint_sets::DisjointSets;
use crate::base::space::hash::FastMap;
use crate::base::space::{Layers, Place, RegionKey, Volume};
use crate::level::terrain::Palette;
use crate::navigation::graph::{BodyGraph, Spot, StackIndex};
use crate::{Error, Result};

/// Nodes on dry land that are joined by steps, jumps, ladders and declared links which can be taken
/// both ways. Doors count as open, and water that the body wades or swims in as land.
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
    /// Every region, if each node's island will be asked for.
    regions: Option<FastMap<RegionKey, LabelledRegion>>,
}

struct LabelledRegion {
    graph: BodyGraph,
    /// Where each stack's slots start in `parts`.
    starts: Vec<u32>,
    /// For each slot, its part, or `u32::MAX` if it is on no island.
    parts: Vec<u32>,
}

pub(super) struct Islands {
    /// By part. All the nodes of an island are counted in its first part, whose index is its id.
    parts: Vec<Island>,
    island_of_part: Vec<u32>,
    regions: FastMap<RegionKey, LabelledRegion>,
}

impl Islands {
    /// The largest first.
    pub(super) fn into_list(mut self) -> Vec<Island> {
        self.parts.retain(|island| island.nodes > 0);
        self.parts.sort_unstable_by_key(|island| (Reverse(island.nodes), island.place));
        self.parts
    }

    pub(super) fn size(&self, island: u32) -> u64 {
        self.parts[island as usize].nodes
    }

    /// The island of a node within `reach` height steps of a place, if regions were kept.
    pub(super) fn at(&self, place: Place, reach: i32) -> Option<u32> {
        let grid = self.regions.values().next()?.graph.grid;
        Volume::from(place).grown(0, reach).regions(&grid).find_map(|key| {
            let LabelledRegion { graph, starts, parts } = self.regions.get(&key)?;
            let is_near = |&spot: &Spot| graph.slot(spot).floor.abs_diff(place.y) <= reach as u32;
            let spot = graph.column(place.column()).find(is_near)?;
            let part = parts[(starts[spot.stack.get()] + u32::from(spot.slot)) as usize];
            self.island_of_part.get(part as usize).copied()
        })
    }
}

impl IslandFinder {
    /// `links` are the ends of the level's two-way links.
    pub(super) fn new(links: Vec<[Place; 2]>, keeps_regions: bool) -> Self {
        let (link_ends, regions) = (links.concat(), keeps_regions.then(FastMap::default));
        Self { parts: Vec::new(), part_at: FastMap::default(), joins: links, link_ends, regions }
    }

    pub(super) fn add_region(&mut self, graph: &BodyGraph, palette: &Palette) -> Result<()> {
        let (mut starts, mut count) = (Vec::new(), 0);
        for index in StackIndex::all() {
            starts.push(count);
            count += graph.stacks.get(index).map_or(0, |stack| stack.slots.len() as u32);
        }
        let number = |spot: Spot| starts[spot.stack.get()] as usize + usize::from(spot.slot);
        let is_dry = |&spot: &Spot| {
            let (slot, is_land) = (graph.slot(spot), |l: Layers| l.intersects(!Layers::WATER));
            !slot.is_passing() && palette.kind_layers(slot.kind).is_some_and(is_land)
        };
        let mut sets = singletons(count as usize)?;
        self.parts.try_reserve(count as usize).map_err(|_| too_many(self.parts.len()))?;
        let mut join_ends =
            Vec::from_iter(self.link_ends.iter().filter_map(|&end| graph.find(end)));
        for (index, stack) in graph.present_stacks() {
            for link in &stack.links {
                let ends @ [here, _] = link.ends(index.origin(graph.key));
                join_ends.extend(graph.find(here));
                // A one-way link upwards counts as two-way, since a drop or another jump beside it
                // leads back.
                self.joins
                    .extend((link.leaves && (link.arrives || link.offset[1] > 0)).then_some(ends));
            }
        }
        for from in graph.nodes().filter(is_dry) {
            for to in graph.two_way_neighbors(from).filter(is_dry) {
                if graph.slot(to).is_own() {
                    sets.union(number(from), number(to));
                } else {
                    join_ends.push(from);
                    self.joins.push([from, to].map(|spot| graph.place(spot)));
                }
            }
        }
        let mut parts = FastMap::default();
        let mut labels = vec![u32::MAX; if self.regions.is_some() { count as usize } else { 0 }];
        for spot in graph.nodes().filter(is_dry) {
            let part = *parts.entry(sets.find(number(spot)) as u32).or_insert_with(|| {
                self.parts.push(Island { nodes: 0, place: graph.place(spot) });
                self.parts.len() as u32 - 1
            });
            self.parts[part as usize].nodes += 1;
            labels.get_mut(number(spot)).into_iter().for_each(|label| *label = part);
        }
        for spot in join_ends {
            let part = parts.get(&(sets.find(number(spot)) as u32));
            self.part_at.extend(part.map(|&part| (graph.place(spot), part)));
        }
        if let Some(regions) = &mut self.regions {
            regions
                .insert(graph.key, LabelledRegion { graph: graph.clone(), starts, parts: labels });
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<Islands> {
        let mut sets = singletons(self.parts.len())?;
        for join in &self.joins {
            if let [Some(&a), Some(&b)] = join.map(|place| self.part_at.get(&place)) {
                sets.union(a as usize, b as usize);
            }
        }
        let island_of_part = sets.into_roots();
        for (part, &island) in island_of_part.iter().enumerate() {
            let nodes = std::mem::take(&mut self.parts[part].nodes);
            self.parts[island as usize].nodes += nodes;
        }
        let regions = self.regions.unwrap_or_default();
        Ok(Islands { parts: self.parts, island_of_part, regions })
    }
}

fn too_many(islands: usize) -> Error {
    let mib = (islands * size_of::<Island>()) >> 20;
    Error::limit(format!("the islands need over {mib} MiB, which does not fit in memory"))
}

fn singletons(count: usize) -> Result<DisjointSets> {
    DisjointSets::try_new(count).map_err(|_| too_many(count))
}
