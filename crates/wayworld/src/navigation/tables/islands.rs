//! Reachability over all loaded land.
//!
//! An *island* is a strongly connected component of the nodes, with every door counted as shut.
//! Doors and one-way drops are the edges between islands. Each region labels its own islands (see
//! `region_islands`), and this module merges those across region borders.
//!
//! Unlike the gates of the hierarchy, islands leave out no crossing, so a route exists exactly if
//! they say that one does.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cluster::Cluster;
use super::digraph::{Digraph, sort_distinct, with_key};
use super::doors::{DoorEdge, Doors};
use super::node::{Lookup, Node};
use super::region_islands::IslandExit;
use super::region_tables::RegionTables;
use crate::base::space::{Place, RegionKey};

/// The edges from one region's islands to those of another.
#[derive(Debug, Default)]
struct Seam {
    /// The slot of the other region, if it is loaded.
    slot: u16,
    edges: Vec<DoorEdge>,
    /// Stand in for the edges while the other region is not loaded.
    unloaded_edges: Vec<UnloadedEdge>,
}

/// An edge between an island and a region that is not loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct UnloadedEdge {
    pub island: u32,
    /// It leads out of the island, rather than into it.
    pub outward: bool,
    pub region: RegionKey,
}

#[derive(Debug, Default)]
pub(crate) struct Islands {
    /// By the region that the edges leave and the one that they enter.
    seams: BTreeMap<[RegionKey; 2], Arc<Seam>>,
    /// For each region slot, where its islands start in `labels`.
    bases: Vec<u32>,
    /// The merged island of each island of each region.
    labels: Vec<u32>,
    /// The edges between islands. An edge's data is its index in `doors`.
    pub forward: Digraph<u32>,
    pub backward: Digraph<u32>,
    pub doors: Vec<Doors>,
    /// Sorted.
    unloaded_edges: Vec<UnloadedEdge>,
}

impl Islands {
    /// Labels the islands of `regions`, which come with their slots. It reuses the seams of `self`
    /// that touch no region in `changed`.
    pub(super) fn relabelled<'a>(
        &self,
        regions: &[(u16, &RegionTables)],
        locate: impl Fn(Place) -> Lookup<(Node, &'a RegionTables)>,
        is_sealed: impl Fn(Node) -> bool,
        changed: &[RegionKey],
    ) -> Self {
        let slots = regions.iter().map(|&(slot, _)| usize::from(slot) + 1).max().unwrap_or(0);
        let (mut islands, mut count) = (Self { bases: vec![0; slots], ..Self::default() }, 0);
        for &(slot, region) in regions {
            islands.bases[usize::from(slot)] = count as u32;
            count += region.islands.count;
            for (&other, exits) in &region.islands.far {
                let pair = [region.key, other];
                let kept =
                    self.seams.get(&pair).filter(|_| !pair.iter().any(|key| changed.contains(key)));
                let seam = kept
                    .cloned()
                    .unwrap_or_else(|| Arc::new(Seam::new(exits, &locate, &is_sealed)));
                islands.seams.insert(pair, seam);
            }
        }
        let (mut edges, mut unloaded_edges) = (Vec::new(), Vec::new());
        for &(slot, region) in regions {
            let base = islands.bases[usize::from(slot)];
            for DoorEdge { from, to, doors } in &region.islands.edges {
                edges.push((base + from, base + to, doors));
            }
            for &other in region.islands.far.keys() {
                let seam = &islands.seams[&[region.key, other]];
                let far = islands.bases[usize::from(seam.slot)];
                for DoorEdge { from, to, doors } in &seam.edges {
                    edges.push((base + from, far + to, doors));
                }
                for &edge in &seam.unloaded_edges {
                    unloaded_edges.push(UnloadedEdge { island: base + edge.island, ..edge });
                }
            }
        }
        let free = edges.iter().filter(|(.., doors)| doors.is_empty());
        let free = Digraph::from_edges(count, free.map(|&(from, to, _)| (from, to, ())));
        let (labels, count) = free.strong_components();
        edges.retain_mut(|(from, to, _)| {
            (*from, *to) = (labels[*from as usize], labels[*to as usize]);
            from != to
        });
        let numbered = (0..).zip(&edges).map(|(at, &(from, to, _))| (from, to, at));
        let forward = Digraph::from_edges(count, numbered);
        let doors = edges.into_iter().map(|(.., doors)| doors.clone()).collect();
        unloaded_edges.iter_mut().for_each(|edge| edge.island = labels[edge.island as usize]);
        sort_distinct(&mut unloaded_edges);
        Self { labels, backward: forward.reversed(), forward, doors, unloaded_edges, ..islands }
    }

    /// The island of a node, which lies in this region and cluster.
    #[inline]
    pub(crate) fn label(&self, region: &RegionTables, cluster: &Cluster, node: Node) -> u32 {
        self.labels[(self.bases[usize::from(node.region)] + region.islands.of(cluster, node.spot))
            as usize]
    }

    /// The unloaded regions that any island leads into, some more than once.
    pub(crate) fn unloaded_neighbors(&self) -> impl Iterator<Item = RegionKey> {
        self.unloaded_edges.iter().filter(|edge| edge.outward).map(|edge| edge.region)
    }

    /// The islands that an unloaded region leads into, some more than once.
    pub(crate) fn entrances(&self) -> impl Iterator<Item = u32> {
        self.unloaded_edges.iter().filter(|edge| !edge.outward).map(|edge| edge.island)
    }

    /// The islands that lead into unloaded land.
    pub(crate) fn exits(&self) -> impl Iterator<Item = u32> {
        self.unloaded_edges.iter().filter(|edge| edge.outward).map(|edge| edge.island)
    }

    /// The edges from an island into unloaded regions (`outward`), or from those into it.
    pub(crate) fn unloaded_edges(&self, island: u32, outward: bool) -> &[UnloadedEdge] {
        with_key(&self.unloaded_edges, (island, outward), |edge| (edge.island, edge.outward))
    }
}

impl Seam {
    fn new<'a>(
        exits: &[IslandExit],
        locate: impl Fn(Place) -> Lookup<(Node, &'a RegionTables)>,
        is_sealed: impl Fn(Node) -> bool,
    ) -> Self {
        let (mut seam, mut free) = (Self::default(), Vec::new());
        for exit in exits {
            let far_island = |(node, region): (Node, &RegionTables)| {
                let cluster = region.cluster(node.spot.stack);
                let is_blocked = exit.is_link && is_sealed(node);
                let is_open = exit.leaves && !is_blocked && cluster.slot(node.spot.slot).is_own();
                is_open.then(|| (node.region, region.islands.of(cluster, node.spot)))
            };
            let from = exit.from;
            match locate(exit.there).and_then(far_island) {
                Lookup::Found((slot, to)) => {
                    seam.slot = slot;
                    match exit.doors.is_empty() {
                        true => free.push((from, to)),
                        false => seam.edges.push(DoorEdge { from, to, doors: exit.doors.clone() }),
                    }
                }
                Lookup::Unloaded(region) => {
                    let unloaded_edge = |outward| UnloadedEdge { island: from, outward, region };
                    seam.unloaded_edges.extend(exit.leaves.then(|| unloaded_edge(true)));
                    seam.unloaded_edges.extend(exit.arrives.then(|| unloaded_edge(false)));
                }
                Lookup::Nothing => {}
            }
        }
        sort_distinct(&mut free);
        for (from, to) in free {
            seam.edges.push(DoorEdge { from, to, doors: Doors::default() });
        }
        sort_distinct(&mut seam.unloaded_edges);
        seam
    }
}
