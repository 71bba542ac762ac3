//! The strongly connected parts of one region, with every door counted as shut.
//!
//! The parts of a district's clusters are merged into classes, and those into islands, so a repair
//! visits only the districts that changed and then a graph of a few vertices for each district.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::district::CLUSTERS;
use super::{Cluster, DISTRICTS, Digraph, DistrictIndex, Doors};
use crate::base::space::{Grid, Place, RegionKey};
use crate::navigation::graph::{Spot, StackIndex};

type Clusters<'a> = &'a [Option<Arc<Cluster>>];

/// A way that does not stay inside a district, or that passes a door.
#[derive(Clone, Debug)]
pub(crate) struct Outlet {
    /// The class that it starts in; among a region's far outlets, the island.
    pub from: u32,
    pub here: Place,
    pub there: Place,
    pub leaves: bool,
    pub arrives: bool,
    pub is_link: bool,
    pub doors: Doors,
    /// The far end's stack, if it is one step away and of the same region.
    near: Option<StackIndex>,
}

#[derive(Debug, Default)]
struct Classes {
    /// Each cluster's first part.
    firsts: [u32; CLUSTERS],
    of_part: Vec<u32>,
    count: usize,
    descents: Vec<(u32, u32)>,
    outlets: Vec<Outlet>,
}

/// The ways from a district's classes to classes of the same region.
type Passes = Vec<(u32, DistrictIndex, u32, Doors)>;

impl Classes {
    fn new(key: RegionKey, clusters: Clusters<'_>, index: DistrictIndex) -> Self {
        let (mut classes, mut parts) = (Self::default(), 0);
        for (first, stack) in classes.firsts.iter_mut().zip(index.stacks()) {
            *first = parts as u32;
            parts += clusters[stack.get()].as_ref().map_or(0, |cluster| cluster.parts.count);
        }
        let (mut edges, mut outlets) = (Vec::new(), Vec::new());
        for (first, stack) in classes.firsts.into_iter().zip(index.stacks()) {
            let Some(cluster) = &clusters[stack.get()] else { continue };
            edges.extend(
                cluster
                    .parts
                    .descents
                    .iter()
                    .map(|&[a, b]| (first + u32::from(a), first + u32::from(b), ())),
            );
            for outlet in cluster_outlets(key, cluster, first) {
                let inside = outlet.near.filter(|&stack| {
                    DistrictIndex::of(stack).0 == index && outlet.doors.is_empty()
                });
                match inside.and_then(|stack| classes.part_at(clusters, stack, outlet.there)) {
                    Some(to) => edges.push((outlet.from, to, ())),
                    None => outlets.push(outlet),
                }
            }
        }
        let (of_part, count) =
            Digraph::from_edges(parts, edges.iter().copied()).strong_components();
        outlets.iter_mut().for_each(|outlet| outlet.from = of_part[outlet.from as usize]);
        outlets.shrink_to_fit();
        Self { descents: descents(&edges, &of_part), of_part, count, outlets, ..classes }
    }

    fn part_at(&self, clusters: Clusters<'_>, stack: StackIndex, place: Place) -> Option<u32> {
        let cluster = clusters[stack.get()].as_ref()?;
        Some(
            self.firsts[DistrictIndex::of(stack).1]
                + u32::from(cluster.parts.of(cluster.find(place)?)),
        )
    }
}

/// Every way out of a cluster's parts, which are numbered from `first`.
fn cluster_outlets(key: RegionKey, cluster: &Cluster, first: u32) -> impl Iterator<Item = Outlet> {
    let steps = cluster.parts.borders.iter().map(move |border| {
        let origin = border.stack.origin(key);
        Outlet {
            from: first + u32::from(cluster.parts.of(border.slot)),
            here: cluster.place(cluster.slots[usize::from(border.slot)]),
            there: Place::new(
                origin.x + i32::from(border.cell & 15),
                border.floor,
                origin.z + i32::from(border.cell >> 4),
            ),
            leaves: border.leaves,
            arrives: border.arrives,
            is_link: false,
            doors: Doors::default(),
            near: (!border.foreign).then_some(border.stack),
        }
    });
    let gates = cluster.gates.iter().filter(|gate| gate.guarded || gate.direction.is_none()).map(
        move |gate| Outlet {
            from: first
                + u32::from(cluster.parts.of(cluster.portals[usize::from(gate.portal)].slot)),
            here: cluster
                .place(cluster.slots[usize::from(cluster.portals[usize::from(gate.portal)].slot)]),
            there: gate.there,
            leaves: gate.cost.is_finite(),
            arrives: gate.cost_back.is_finite(),
            is_link: gate.direction.is_none(),
            doors: gate.doors.clone(),
            near: gate.near,
        },
    );
    steps.chain(gates).filter(|outlet| outlet.leaves || outlet.near.is_none())
}

/// The distinct edges between different components.
fn descents(edges: &[(u32, u32, ())], component: &[u32]) -> Vec<(u32, u32)> {
    let pairs =
        edges.iter().map(|&(from, to, ())| (component[from as usize], component[to as usize]));
    let mut descents: Vec<_> = pairs.filter(|(from, to)| from != to).collect();
    descents.sort_unstable();
    descents.dedup();
    descents.shrink_to_fit();
    descents
}

#[derive(Clone, Debug, Default)]
pub(crate) struct RegionIslands {
    districts: Vec<Arc<Classes>>,
    near: Vec<Arc<Passes>>,
    /// Where each district's classes start in `of_class`.
    bases: Vec<u32>,
    of_class: Vec<u32>,
    pub count: usize,
    /// Ways from one island to another.
    pub passes: Vec<(u32, u32, Doors)>,
    /// Links, and steps to and from other regions, by the region of their far end.
    pub far: BTreeMap<RegionKey, Vec<Outlet>>,
}

impl RegionIslands {
    /// The islands after the districts in `changed`, which is sorted, have changed.
    pub(super) fn updated(
        &self,
        key: RegionKey,
        grid: &Grid,
        clusters: Clusters<'_>,
        changed: &[DistrictIndex],
    ) -> Self {
        let mut next =
            Self { districts: self.districts.clone(), near: self.near.clone(), ..Self::default() };
        next.districts.resize(DISTRICTS, Arc::default());
        next.near.resize(DISTRICTS, Arc::default());
        for &index in changed {
            next.districts[index.get()] = Arc::new(Classes::new(key, clusters, index));
        }
        for index in DistrictIndex::around(changed) {
            next.near[index.get()] = Arc::new(next.near_passes(clusters, index, changed));
        }
        next.label(grid);
        next
    }

    pub(super) fn has_links(&self) -> bool {
        self.far.values().flatten().any(|outlet| outlet.is_link)
    }

    pub(super) fn is_unbuilt(&self) -> bool {
        self.districts.is_empty()
    }

    /// The island of one of the region's own nodes.
    #[inline]
    pub(crate) fn of(&self, cluster: &Cluster, spot: Spot) -> u32 {
        let (index, position) = DistrictIndex::of(spot.stack);
        let classes = &self.districts[index.get()];
        let class = classes.of_part
            [(classes.firsts[position] + u32::from(cluster.parts.of(spot.slot))) as usize];
        self.of_class[(self.bases[index.get()] + class) as usize]
    }

    /// Only the passes that start or end in a district that has `changed` are looked up again.
    fn near_passes(
        &self,
        clusters: Clusters<'_>,
        index: DistrictIndex,
        changed: &[DistrictIndex],
    ) -> Passes {
        let is_stale =
            |end: DistrictIndex| [index, end].iter().any(|end| changed.binary_search(end).is_ok());
        let pass = |outlet: &Outlet| {
            let district = Some(DistrictIndex::of(outlet.near?).0).filter(|&end| is_stale(end))?;
            let classes = &self.districts[district.get()];
            let to = classes
                .of_part
                .get(classes.part_at(clusters, outlet.near?, outlet.there)? as usize)?;
            Some((outlet.from, district, *to, outlet.doors.clone()))
        };
        let mut passes: Passes =
            self.districts[index.get()].outlets.iter().filter_map(pass).collect();
        passes.extend(self.near[index.get()].iter().filter(|pass| !is_stale(pass.1)).cloned());
        passes
            .sort_by_key(|&(from, district, to, ref doors)| (doors.is_empty(), from, district, to));
        passes.dedup_by(|a, b| {
            a.3.is_empty() && b.3.is_empty() && (a.0, a.1, a.2) == (b.0, b.1, b.2)
        });
        passes.shrink_to_fit();
        passes
    }

    fn label(&mut self, grid: &Grid) {
        let mut classes = 0;
        for district in &self.districts {
            self.bases.push(classes as u32);
            classes += district.count;
        }
        let (mut free, mut guarded) = (Vec::new(), Vec::new());
        for ((district, near), &base) in self.districts.iter().zip(&self.near).zip(&self.bases) {
            free.extend(district.descents.iter().map(|&(from, to)| (base + from, base + to, ())));
            for (from, index, to, doors) in near.iter() {
                let (from, to) = (base + from, self.bases[index.get()] + to);
                if doors.is_empty() {
                    free.push((from, to, ()))
                } else {
                    guarded.push((from, to, doors))
                }
            }
        }
        (self.of_class, self.count) =
            Digraph::from_edges(classes, free.iter().copied()).strong_components();
        let island = |class: u32| self.of_class[class as usize];
        let drops = descents(&free, &self.of_class)
            .into_iter()
            .map(|(from, to)| (from, to, Doors::default()));
        let doors =
            guarded.into_iter().map(|(from, to, doors)| (island(from), island(to), doors.clone()));
        self.passes = drops.chain(doors.filter(|pass| pass.0 != pass.1)).collect();
        for (district, &base) in self.districts.iter().zip(&self.bases) {
            for outlet in district.outlets.iter().filter(|outlet| outlet.near.is_none()) {
                let far = Outlet { from: island(base + outlet.from), ..outlet.clone() };
                self.far.entry(grid.region_of(outlet.there)).or_default().push(far);
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let district = |c: &Arc<Classes>| {
            size_of::<Classes>()
                + size_of_val(&*c.of_part)
                + size_of_val(&*c.descents)
                + size_of_val(&*c.outlets)
        };
        self.districts.iter().map(district).sum::<usize>()
            + self.near.iter().map(|passes| size_of_val(passes.as_slice())).sum::<usize>()
            + self.far.values().map(|outlets| size_of_val(outlets.as_slice())).sum::<usize>()
            + size_of_val(&*self.of_class)
            + size_of_val(&*self.passes)
    }
}
