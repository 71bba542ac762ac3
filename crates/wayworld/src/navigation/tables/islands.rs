//! The strongly connected parts of all loaded land, and the doors and drops between them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::region_islands::Outlet;
use super::{Cluster, Digraph, Lookup, Node, RegionTables, Tables};
use crate::base::space::{Place, RegionKey};
use crate::navigation::graph::{DoorCell, DoorId, Fixtures, Keys, Passage};

/// The doors that one move enters.
#[derive(Clone, Debug, Default)]
pub(crate) struct Doors(Option<Arc<Vec<Arc<DoorCell>>>>);

impl PartialEq for Doors {
    fn eq(&self, other: &Self) -> bool {
        let ids = |doors: &Self| {
            doors.0.iter().flat_map(|doors| doors.iter()).map(|door| door.id).collect::<Vec<_>>()
        };
        ids(self) == ids(other)
    }
}

impl Doors {
    pub(crate) fn entered(fixtures: &Fixtures, from: Place, to: Place) -> Self {
        let doors: Vec<_> = fixtures.doors_entered(from, to).cloned().collect();
        Self((!doors.is_empty()).then(|| doors.into()))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The cells that forcing them adds, or the first that refuses.
    pub(crate) fn toll(&self, keys: Keys, may_force: bool) -> Result<f64, DoorId> {
        let mut doors = self.0.iter().flat_map(|doors| doors.iter());
        doors.try_fold(0.0, |toll, door| match door.passage(keys, may_force) {
            Passage::Free => Ok(toll),
            Passage::Forced(cost) => Ok(toll + cost),
            Passage::Refused => Err(door.id),
        })
    }
}

/// The ways from one region's islands to those of another.
#[derive(Debug, Default)]
struct Seam {
    slot: u16,
    passes: Vec<(u32, u32, Doors)>,
    /// While the other region is away: each island with a way there (`true`) or from there.
    leaks: Vec<(u32, bool)>,
}

/// An island's way to or from a region that is not loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Leak {
    pub island: u32,
    pub outward: bool,
    pub region: RegionKey,
}

#[derive(Debug, Default)]
pub(crate) struct Islands {
    seams: BTreeMap<[RegionKey; 2], Arc<Seam>>,
    /// Where each slot's islands start in `labels`.
    bases: Vec<u32>,
    labels: Vec<u32>,
    /// An edge's data is its entry in `doors`.
    pub onward: Digraph<u32>,
    pub backward: Digraph<u32>,
    pub doors: Vec<Doors>,
    leaks: Vec<Leak>,
}

impl Islands {
    /// Labels `tables`, keeping the seams of `self` that touch no region in `changed`.
    pub(super) fn relabelled(&self, tables: &Tables, changed: &[RegionKey]) -> Self {
        let mut islands = Self { bases: vec![0; tables.slot_count()], ..Self::default() };
        let mut count = 0;
        for (slot, region) in tables.regions() {
            islands.bases[usize::from(slot)] = count as u32;
            count += region.islands.count;
            for (&other, gates) in &region.islands.far {
                let pair = [region.key, other];
                let kept =
                    self.seams.get(&pair).filter(|_| !pair.iter().any(|key| changed.contains(key)));
                let seam = kept.cloned().unwrap_or_else(|| Arc::new(Seam::new(tables, gates)));
                islands.seams.insert(pair, seam);
            }
        }
        let (mut passes, mut leaks) = (Vec::new(), Vec::new());
        for (slot, region) in tables.regions() {
            let base = islands.bases[usize::from(slot)];
            passes.extend(
                region.islands.passes.iter().map(|(a, b, doors)| (base + a, base + b, doors)),
            );
            for &other in region.islands.far.keys() {
                let seam = &islands.seams[&[region.key, other]];
                let far = islands.bases.get(usize::from(seam.slot)).copied().unwrap_or(0);
                passes.extend(seam.passes.iter().map(|(a, b, doors)| (base + a, far + b, doors)));
                leaks.extend(
                    seam.leaks.iter().map(|&(island, outward)| (base + island, outward, other)),
                );
            }
        }
        let free = passes.iter().filter(|pass| pass.2.is_empty()).map(|&(a, b, _)| (a, b, ()));
        let (labels, count) = Digraph::from_edges(count, free).strong_components();
        passes.retain_mut(|(a, b, _)| {
            (*a, *b) = (labels[*a as usize], labels[*b as usize]);
            a != b
        });
        let onward =
            Digraph::from_edges(count, (0..).zip(&passes).map(|(at, &(a, b, _))| (a, b, at)));
        islands.doors = passes.into_iter().map(|pass| pass.2.clone()).collect();
        islands.backward.reverse(&onward);
        let leak =
            |(island, outward, region)| Leak { island: labels[island as usize], outward, region };
        islands.leaks = leaks.into_iter().map(leak).collect();
        islands.leaks.sort_unstable();
        islands.leaks.dedup();
        Self { labels, onward, ..islands }
    }

    /// The island of a node, which lies in this region and cluster.
    #[inline]
    pub(crate) fn label(&self, region: &RegionTables, cluster: &Cluster, node: Node) -> u32 {
        self.labels[(self.bases[usize::from(node.region)] + region.islands.of(cluster, node.spot))
            as usize]
    }

    /// The unloaded regions that any island has a way to; some more than once.
    pub(crate) fn leaking_into(&self) -> impl Iterator<Item = RegionKey> {
        self.leaks.iter().filter(|leak| leak.outward).map(|leak| leak.region)
    }

    /// The islands that an unloaded region has a way to; some more than once.
    pub(crate) fn entrances(&self) -> impl Iterator<Item = u32> {
        self.leaks.iter().filter(|leak| !leak.outward).map(|leak| leak.island)
    }

    /// The unloaded regions that an island has a way to (`outward`) or from.
    pub(crate) fn leaks(&self, island: u32, outward: bool) -> impl Iterator<Item = RegionKey> {
        let first =
            self.leaks.partition_point(|leak| (leak.island, leak.outward) < (island, outward));
        let own = self.leaks[first..]
            .iter()
            .take_while(move |leak| (leak.island, leak.outward) == (island, outward));
        own.map(|leak| leak.region)
    }
}

impl Seam {
    fn new(tables: &Tables, outlets: &[Outlet]) -> Self {
        let (mut seam, mut free) = (Self::default(), Vec::new());
        for outlet in outlets {
            let far_island = |node: Node| {
                let region = tables.region(node.region);
                let cluster = region.live.clusters[node.spot.stack.get()].as_ref()?;
                let sealed = outlet.is_link && cluster.stack.word(node.spot.slot).is_sealed();
                let open =
                    outlet.leaves && !sealed && cluster.slots[usize::from(node.spot.slot)].is_own();
                open.then(|| (node.region, region.islands.of(cluster, node.spot)))
            };
            match tables.locate(outlet.there).and_then(far_island) {
                Lookup::Found((slot, to)) => {
                    seam.slot = slot;
                    match outlet.doors.is_empty() {
                        true => free.push((outlet.from, to)),
                        false => seam.passes.push((outlet.from, to, outlet.doors.clone())),
                    }
                }
                Lookup::Unloaded(_) => {
                    let ways = [(outlet.leaves, true), (outlet.arrives, false)].into_iter();
                    seam.leaks.extend(ways.filter(|way| way.0).map(|way| (outlet.from, way.1)));
                }
                Lookup::Nothing => {}
            }
        }
        free.sort_unstable();
        free.dedup();
        seam.passes.extend(free.into_iter().map(|(from, to)| (from, to, Doors::default())));
        seam.leaks.sort_unstable();
        seam.leaks.dedup();
        seam
    }
}
