//! Builds and repairs one profile's tables for one region.

use std::sync::Arc;

use super::cluster::ClusterBuilder;
use super::district::DistrictBuilder;
use super::exact::{ExactTables, JUMP_MARGIN};
use super::landmarks::RegionMarks;
use super::region_islands::RegionIslands;
use super::surface::Surface;
use super::{Cluster, DistrictIndex, Hierarchy, Rules, Tier};
use crate::Result;
use crate::base::space::{CHUNK_SIDE, Lattice, Place, RegionKey};
use crate::navigation::graph::{BodyGraph, Fixtures, Spot, StackIndex, Volume};

/// Buffers for building tables.
#[derive(Default)]
pub(crate) struct Workshop {
    clusters: ClusterBuilder,
    districts: DistrictBuilder,
}

/// Where a region's tables are out of date.
#[derive(Clone, Debug, Default)]
pub(crate) struct Repair {
    plain: Vec<Volume>,
    live: Vec<Volume>,
}

impl Repair {
    /// Notes that the nodes or links in `volume` have changed.
    pub(crate) fn add_plain(&mut self, volume: Volume) {
        self.plain.push(volume);
    }

    /// Notes that the blocks, doors or painted costs in `volume` have changed.
    pub(crate) fn add_live(&mut self, volume: Volume) {
        self.live.push(volume);
    }

    pub(super) fn has_plain(&self) -> bool {
        !self.plain.is_empty()
    }
}

/// A region's stacks within `margin` columns of any of some volumes, in order.
fn stacks_near(key: RegionKey, volumes: &[Volume], margin: i32) -> Vec<StackIndex> {
    let near = |volume: &Volume| StackIndex::touching(key, volume.grown(margin, 0));
    distinct(volumes.iter().flat_map(near).collect())
}

/// The districts to which rebuilt clusters make a difference. Most small changes make none.
#[derive(Default)]
struct Effects {
    routes: Vec<DistrictIndex>,
    islands: Vec<DistrictIndex>,
}

impl Effects {
    fn replace(&mut self, hierarchy: &mut Hierarchy, index: StackIndex, new: Option<Arc<Cluster>>) {
        let old = std::mem::replace(&mut hierarchy.clusters[index.get()], new.clone());
        if !index.is_inner() || old.is_none() && new.is_none() {
            return;
        }
        let (pair, district) = (old.as_ref().zip(new.as_ref()), DistrictIndex::of(index).0);
        if !pair.is_some_and(|(old, new)| old.same_routes(new)) {
            self.routes.push(district);
        }
        if !pair.is_some_and(|(old, new)| old.same_islands(new)) {
            self.islands.push(district);
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct RegionTables {
    pub key: RegionKey,
    pub live: Hierarchy,
    plain: Hierarchy,
    pub islands: Arc<RegionIslands>,
    pub marks: Option<RegionMarks>,
    pub exact: Option<ExactTables>,
}

impl RegionTables {
    /// `records` must cover every block, door and painted cost that bears on the region.
    pub(crate) fn build(
        graph: &BodyGraph,
        rules: &Rules,
        fixtures: &Fixtures,
        records: &Repair,
        workshop: &mut Workshop,
    ) -> Result<Self> {
        let empty = Hierarchy::default();
        let mut tables = Self {
            key: graph.key,
            live: empty.clone(),
            plain: empty,
            islands: Arc::default(),
            marks: None,
            exact: None,
        };
        let whole = Volume::of_region(&rules.grid, graph.key).grown(CHUNK_SIDE, 0);
        let everything = Repair { plain: vec![whole], live: records.live.clone() };
        tables.repair(graph, rules, fixtures, &everything, workshop)?;
        Ok(tables)
    }

    pub(crate) fn tier(&self, tier: Tier) -> &Hierarchy {
        match tier {
            Tier::Plain => &self.plain,
            Tier::Live => &self.live,
        }
    }

    /// The live cluster of a stack that exists.
    #[inline(always)]
    pub(crate) fn cluster(&self, stack: StackIndex) -> &Cluster {
        self.live.cluster(stack)
    }

    /// The live clusters of the region's own stacks.
    pub(crate) fn clusters(&self) -> impl Iterator<Item = (StackIndex, &Cluster)> {
        let inner = StackIndex::all().filter(|stack| stack.is_inner());
        inner.filter_map(|stack| Some((stack, self.live.clusters[stack.get()].as_deref()?)))
    }

    /// Says whether landmarks are now out of date. After an error the tables are unusable.
    pub(super) fn repair(
        &mut self,
        graph: &BodyGraph,
        rules: &Rules,
        fixtures: &Fixtures,
        repair: &Repair,
        workshop: &mut Workshop,
    ) -> Result<bool> {
        let [plain, live] =
            self.rebuild_clusters(graph, rules, fixtures, repair, &mut workshop.clusters);
        if let Some(exact) = &mut self.exact {
            let stale = stacks_near(self.key, &repair.plain, CHUNK_SIDE).into_iter();
            let stale = stale.chain(stacks_near(self.key, &repair.live, JUMP_MARGIN));
            stale.for_each(|stack| exact.forget_jumps(stack));
        }
        let mut build = |tier: &Hierarchy, index| {
            let built = workshop.districts.build(&tier.clusters, index, rules.grid.lattice);
            built.map(Arc::new).map_err(|error| error.within(graph.key))
        };
        let (plain_districts, live_districts) = (distinct(plain.routes), distinct(live.routes));
        for &index in &plain_districts {
            self.plain.districts[index.get()] = build(&self.plain, index)?;
        }
        for &index in &live_districts {
            self.live.districts[index.get()] =
                match index.stacks().all(|stack| self.shares_cluster(stack)) {
                    true => Arc::clone(&self.plain.districts[index.get()]),
                    false => build(&self.live, index)?,
                };
        }
        self.plain.rewire(&plain_districts);
        self.live.rewire(&live_districts);
        if !live.islands.is_empty() || self.islands.is_unbuilt() {
            self.islands = Arc::new(self.islands.updated(
                self.key,
                &rules.grid,
                &self.live.clusters,
                &distinct(live.islands),
            ));
        }
        self.marks = self.marks.take().filter(|_| plain_districts.is_empty()).map(|mut marks| {
            live_districts.iter().for_each(|&index| marks.follow(self, rules, index));
            marks
        });
        Ok(!plain_districts.is_empty())
    }

    /// Gives the effects on the plain hierarchy and on the live one.
    fn rebuild_clusters(
        &mut self,
        graph: &BodyGraph,
        rules: &Rules,
        fixtures: &Fixtures,
        repair: &Repair,
        builder: &mut ClusterBuilder,
    ) -> [Effects; 2] {
        let mut build = |tier, index| {
            builder.build(Surface { graph, rules, fixtures, tier }, index).map(Arc::new)
        };
        let (mut plain, mut live) = (Effects::default(), Effects::default());
        // A cluster depends on the nodes that its steps lead to.
        let step = if rules.grid.lattice == Lattice::Hex { 2 } else { 1 };
        let (recorded, mut apart) = (stacks_near(self.key, &repair.live, step), Vec::new());
        for index in stacks_near(self.key, &repair.plain, 0) {
            // Records may have been waiting for a stack that is new, and a link's gate names the
            // doors at its far end, wherever that is.
            let is_new = self.plain.clusters[index.get()].is_none() && !self.islands.is_unbuilt();
            let has_links = !fixtures.links_near(index.origin(self.key).at(0)).is_empty();
            let is_shared = self.shares_cluster(index) && !is_new && !has_links;
            let cluster = build(Tier::Plain, index);
            match (recorded.binary_search(&index).is_ok(), is_shared) {
                (true, _) => {}
                (false, true) => live.replace(&mut self.live, index, cluster.clone()),
                (false, false) => apart.push(index),
            }
            plain.replace(&mut self.plain, index, cluster);
        }
        for index in recorded.into_iter().chain(apart) {
            live.replace(&mut self.live, index, build(Tier::Live, index));
        }
        [plain, live]
    }

    /// The region's own node at a place, if the profile may use it.
    pub(crate) fn find(&self, place: Place) -> Option<Spot> {
        let (stack, _) = StackIndex::locate(self.key, place.column())?;
        let cluster = self.live.clusters[stack.get()].as_ref()?;
        let slot = cluster.find(place).filter(|&slot| cluster.slots[usize::from(slot)].is_own())?;
        Some(Spot { stack, slot })
    }

    /// The island, within the region, of one of its nodes.
    pub(crate) fn island(&self, spot: Spot) -> Option<u32> {
        Some(self.islands.of(self.live.clusters[spot.stack.get()].as_ref()?, spot))
    }

    pub(crate) fn is_sealed(&self, place: Place) -> bool {
        let word =
            |spot: Spot| Some(self.live.clusters[spot.stack.get()].as_ref()?.stack.word(spot.slot));
        self.find(place).and_then(word).is_some_and(|word| word.is_sealed())
    }

    pub(crate) fn shares_district(&self, index: DistrictIndex) -> bool {
        Arc::ptr_eq(&self.plain.districts[index.get()], &self.live.districts[index.get()])
    }

    fn shares_cluster(&self, index: StackIndex) -> bool {
        let [plain, live] = [&self.plain, &self.live]
            .map(|tier| tier.clusters[index.get()].as_ref().map(Arc::as_ptr));
        plain == live
    }

    pub(crate) fn bytes(&self) -> usize {
        let of_tier = |tier: &Hierarchy, all: bool| {
            let clusters = StackIndex::all().filter(|&index| all || !self.shares_cluster(index));
            let districts =
                DistrictIndex::all().filter(|&index| all || !self.shares_district(index));
            clusters
                .filter_map(|index| tier.clusters[index.get()].as_ref())
                .map(|c| c.bytes())
                .sum::<usize>()
                + districts.map(|index| tier.districts[index.get()].bytes()).sum::<usize>()
                + tier.wires.iter().map(|wires| size_of_val(&**wires)).sum::<usize>()
                + size_of_val(&*tier.clusters)
        };
        of_tier(&self.plain, true)
            + of_tier(&self.live, false)
            + self.islands.bytes()
            + self.marks.as_ref().map_or(0, RegionMarks::bytes)
            + self.exact.as_ref().map_or(0, |exact| exact.bytes(self))
    }
}

fn distinct<T: Ord>(mut list: Vec<T>) -> Vec<T> {
    list.sort_unstable();
    list.dedup();
    list
}
