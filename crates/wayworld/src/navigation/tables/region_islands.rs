//! The islands of one region: its strongly connected components, with every door counted as shut.
//!
//! They are merged in two stages. The components of a district's clusters merge into *classes*, and
//! the classes of all districts into islands. So a repair visits only the districts that changed,
//! and then a graph with a few vertices for each district.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cluster::{Cluster, Clusters};
use super::digraph::{Digraph, sort_distinct};
use super::district::{CLUSTERS, DISTRICTS, DistrictIndex};
use super::doors::{DoorEdge, Doors};
use crate::base::job::Meter;
use crate::base::space::{Grid, Place, RegionKey};
use crate::navigation::graph::{Spot, StackIndex};

/// A step or link that leaves a district or passes a door.
#[derive(Clone, Debug)]
pub(crate) struct IslandExit {
    /// The class that it starts in. In [`RegionIslands::far`] it is the island instead.
    pub from: u32,
    pub here: Place,
    pub there: Place,
    /// Whether it can be taken from `here` to `there`, and whether back.
    pub leaves: bool,
    pub arrives: bool,
    pub is_link: bool,
    pub doors: Doors,
    /// The far end's stack, if it is one step away and of the same region.
    near: Option<StackIndex>,
}

/// The strongly connected components of one district.
#[derive(Debug, Default)]
struct DistrictClasses {
    /// Where each cluster's components start in `of_component`.
    firsts: [u32; CLUSTERS],
    of_component: Vec<u32>,
    count: usize,
    /// One-way edges between classes, as `(from, to)`.
    one_way_edges: Vec<(u32, u32)>,
    exits: Vec<IslandExit>,
}

/// An edge from a class of one district to a class of the same region.
#[derive(Clone, Debug)]
struct ClassEdge {
    from: u32,
    to_district: DistrictIndex,
    to: u32,
    doors: Doors,
}

impl DistrictClasses {
    fn new(key: RegionKey, clusters: Clusters<'_>, index: DistrictIndex) -> Self {
        let (mut classes, mut components) = (Self::default(), 0);
        for (first, stack) in classes.firsts.iter_mut().zip(index.stacks()) {
            *first = components as u32;
            components +=
                clusters[stack.get()].as_ref().map_or(0, |cluster| cluster.components.count);
        }
        let (mut edges, mut exits) = (Vec::new(), Vec::new());
        for (first, stack) in classes.firsts.into_iter().zip(index.stacks()) {
            let Some(cluster) = &clusters[stack.get()] else { continue };
            let number = |component: u16| first + u32::from(component);
            let drops = cluster.components.one_way_edges.iter();
            edges.extend(drops.map(|&[from, to]| (number(from), number(to))));
            for exit in cluster_exits(key, cluster, first) {
                let is_inside = |&stack: &_| DistrictIndex::of(stack) == index;
                let inside = exit.near.filter(is_inside).filter(|_| exit.doors.is_empty());
                match inside.and_then(|stack| classes.component_at(clusters, stack, exit.there)) {
                    Some(to) => edges.push((exit.from, to)),
                    None => exits.push(exit),
                }
            }
        }
        let (of_component, count) = strong_components(components, &edges);
        let one_way_edges = one_way_edges(&edges, &of_component);
        exits.iter_mut().for_each(|exit| exit.from = of_component[exit.from as usize]);
        exits.shrink_to_fit();
        Self { one_way_edges, of_component, count, exits, ..classes }
    }

    fn component_at(&self, clusters: Clusters<'_>, stack: StackIndex, place: Place) -> Option<u32> {
        let cluster = clusters[stack.get()].as_ref()?;
        let own = cluster.components.of(cluster.find(place)?);
        Some(self.firsts[DistrictIndex::position_of(stack)] + u32::from(own))
    }
}

/// Every step and link out of a cluster, whose components are numbered from `first`.
fn cluster_exits(
    key: RegionKey,
    cluster: &Cluster,
    first: u32,
) -> impl Iterator<Item = IslandExit> {
    let steps = cluster.components.borders.iter().map(move |border| IslandExit {
        from: first + u32::from(cluster.components.of(border.slot)),
        here: cluster.place(cluster.slot(border.slot)),
        there: border.stack.column(key, border.cell).at(border.floor),
        leaves: border.leaves,
        arrives: border.arrives,
        is_link: false,
        doors: Doors::default(),
        near: (!border.foreign).then_some(border.stack),
    });
    let gates = cluster.gates.iter().filter(|gate| gate.at_door || gate.is_link());
    let gates = gates.map(move |gate| {
        let slot = cluster.portals[usize::from(gate.portal)].slot;
        IslandExit {
            from: first + u32::from(cluster.components.of(slot)),
            here: cluster.place(cluster.slot(slot)),
            there: gate.there,
            leaves: gate.cost.is_finite(),
            arrives: gate.cost_back.is_finite(),
            is_link: gate.is_link(),
            doors: gate.doors.clone(),
            near: gate.near,
        }
    });
    steps.chain(gates).filter(|exit| exit.leaves || exit.near.is_none())
}

/// Each vertex's strongly connected component, and their count.
fn strong_components(vertices: usize, edges: &[(u32, u32)]) -> (Vec<u32>, usize) {
    Digraph::from_edges(vertices, edges.iter().map(|&(from, to)| (from, to, ())))
        .strong_components()
}

/// The distinct edges between different components.
fn one_way_edges(edges: &[(u32, u32)], component: &[u32]) -> Vec<(u32, u32)> {
    let pairs = edges.iter().map(|&(from, to)| (component[from as usize], component[to as usize]));
    let mut one_way_edges: Vec<_> = pairs.filter(|(from, to)| from != to).collect();
    sort_distinct(&mut one_way_edges);
    one_way_edges.shrink_to_fit();
    one_way_edges
}

#[derive(Clone, Debug, Default)]
pub(crate) struct RegionIslands {
    districts: Vec<Arc<DistrictClasses>>,
    /// For each district, the edges that leave its classes and stay in the region.
    near: Vec<Arc<Vec<ClassEdge>>>,
    /// Where each district's classes start in `of_class`.
    bases: Vec<u32>,
    /// The island of each class.
    of_class: Vec<u32>,
    pub count: usize,
    /// The doors and drops between islands.
    pub edges: Vec<DoorEdge>,
    /// Links, and steps to and from other regions, by the region of their far end.
    pub far: BTreeMap<RegionKey, Vec<IslandExit>>,
}

impl RegionIslands {
    /// The islands after the districts in `changed`, which is sorted, have changed.
    pub(super) async fn updated(
        &self,
        key: RegionKey,
        grid: &Grid,
        clusters: Clusters<'_>,
        changed: &[DistrictIndex],
        meter: &Meter,
    ) -> Self {
        let mut next =
            Self { districts: self.districts.clone(), near: self.near.clone(), ..Self::default() };
        next.districts.resize(DISTRICTS, Arc::default());
        next.near.resize(DISTRICTS, Arc::default());
        for &index in changed {
            next.districts[index.get()] = Arc::new(DistrictClasses::new(key, clusters, index));
            let DistrictClasses { of_component, exits, .. } = &*next.districts[index.get()];
            meter.spend(8 * (of_component.len() + exits.len())).await;
        }
        for index in DistrictIndex::around(changed) {
            next.near[index.get()] = Arc::new(next.near_edges(clusters, index, changed));
        }
        next.label(grid);
        next
    }

    pub(super) fn has_links(&self) -> bool {
        self.far.values().flatten().any(|exit| exit.is_link)
    }

    pub(super) fn is_unbuilt(&self) -> bool {
        self.districts.is_empty()
    }

    /// The island of one of the region's own nodes.
    #[inline]
    pub(crate) fn of(&self, cluster: &Cluster, spot: Spot) -> u32 {
        let (index, own) = (DistrictIndex::of(spot.stack), cluster.components.of(spot.slot));
        let classes = &self.districts[index.get()];
        let component = classes.firsts[DistrictIndex::position_of(spot.stack)] + u32::from(own);
        let class = classes.of_component[component as usize];
        self.of_class[(self.bases[index.get()] + class) as usize]
    }

    /// The edges out of a district's classes. Only those that start or end in a district that has
    /// `changed` are looked up again.
    fn near_edges(
        &self,
        clusters: Clusters<'_>,
        index: DistrictIndex,
        changed: &[DistrictIndex],
    ) -> Vec<ClassEdge> {
        let is_stale =
            |end: DistrictIndex| [index, end].iter().any(|end| changed.binary_search(end).is_ok());
        let edge = |exit: &IslandExit| {
            let to_district = Some(DistrictIndex::of(exit.near?)).filter(|&end| is_stale(end))?;
            let classes = &self.districts[to_district.get()];
            let component = classes.component_at(clusters, exit.near?, exit.there)?;
            let to = *classes.of_component.get(component as usize)?;
            Some(ClassEdge { from: exit.from, to_district, to, doors: exit.doors.clone() })
        };
        let fresh = self.districts[index.get()].exits.iter().filter_map(edge);
        let kept = self.near[index.get()].iter().filter(|edge| !is_stale(edge.to_district));
        let mut edges: Vec<_> = fresh.chain(kept.cloned()).collect();
        let key = |edge: &ClassEdge| (edge.doors.is_empty(), edge.from, edge.to_district, edge.to);
        edges.sort_by_key(key);
        edges.dedup_by(|a, b| a.doors.is_empty() && key(a) == key(b));
        edges.shrink_to_fit();
        edges
    }

    /// Merges the classes into islands, and lists the edges between those.
    fn label(&mut self, grid: &Grid) {
        let mut classes = 0;
        for district in &self.districts {
            self.bases.push(classes as u32);
            classes += district.count;
        }
        let (mut free, mut at_door) = (Vec::new(), Vec::new());
        for ((district, near), &base) in self.districts.iter().zip(&self.near).zip(&self.bases) {
            free.extend(district.one_way_edges.iter().map(|&(from, to)| (base + from, base + to)));
            for ClassEdge { from, to_district, to, doors } in near.iter() {
                let (from, to) = (base + from, self.bases[to_district.get()] + to);
                match doors.is_empty() {
                    true => free.push((from, to)),
                    false => at_door.push((from, to, doors)),
                }
            }
        }
        (self.of_class, self.count) = strong_components(classes, &free);
        let island = |class: u32| self.of_class[class as usize];
        let edge = |from, to, doors| DoorEdge { from, to, doors };
        let drops = one_way_edges(&free, &self.of_class).into_iter();
        let drops = drops.map(|(from, to)| edge(from, to, Doors::default()));
        let doors =
            at_door.iter().map(|&(from, to, doors)| edge(island(from), island(to), doors.clone()));
        self.edges = drops.chain(doors.filter(|edge| edge.from != edge.to)).collect();
        for (district, &base) in self.districts.iter().zip(&self.bases) {
            for exit in district.exits.iter().filter(|exit| exit.near.is_none()) {
                let far = IslandExit { from: island(base + exit.from), ..exit.clone() };
                self.far.entry(grid.region_of(exit.there)).or_default().push(far);
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let district = |c: &Arc<DistrictClasses>| {
            size_of::<DistrictClasses>()
                + size_of_val(&*c.of_component)
                + size_of_val(&*c.one_way_edges)
                + size_of_val(&*c.exits)
        };
        self.districts.iter().map(district).sum::<usize>()
            + self.near.iter().map(|edges| size_of_val(edges.as_slice())).sum::<usize>()
            + self.far.values().map(|exits| size_of_val(exits.as_slice())).sum::<usize>()
            + size_of_val(&*self.of_class)
            + size_of_val(&*self.edges)
    }
}
