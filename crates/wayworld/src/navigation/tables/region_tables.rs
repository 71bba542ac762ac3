//! Builds and repairs one profile's tables for one region.
//!
//! A build is a repair of everything. A repair rebuilds the clusters near a change, and then only
//! the districts and islands for which a cluster has come out different.

use std::sync::{Arc, OnceLock};

use super::bare_region::BareRegion;
use super::cluster::{Cluster, ClusterBuilder};
use super::digraph::sort_distinct;
use super::district::{District, DistrictBuilder, DistrictIndex};
use super::exact::{ExactTables, JUMP_MARGIN, NodeLandmarks};
use super::hierarchy::Hierarchy;
use super::landmarks::RegionLandmarks;
use super::region_islands::RegionIslands;
use super::rules::Rules;
use super::surface::{Surface, Tier};
use crate::base::job::{Meter, UNMETERED, at_once};
use crate::base::space::{CHUNK_SIDE, Lattice, Place, RegionKey};
use crate::navigation::graph::{BodyGraph, FLAG_MARGIN, Fixtures, FlagSnapshot, PerStack, Region};
use crate::navigation::graph::{Spot, StackIndex, Volume};
use crate::{Error, Result};

/// Buffers for building tables.
#[derive(Default)]
pub(crate) struct Workshop {
    clusters: ClusterBuilder,
    districts: DistrictBuilder,
}

/// Where a region's tables are out of date.
#[derive(Clone, Debug, Default)]
pub(crate) struct Repair {
    pub(super) base: Vec<Volume>,
    live: Vec<Volume>,
}

impl Repair {
    /// Notes that the nodes or links in `volume` have changed, which affects both hierarchies.
    pub(crate) fn add_base(&mut self, volume: Volume) {
        self.base.push(volume);
    }

    /// Notes that the blocks, doors or painted costs in `volume` have changed.
    pub(crate) fn add_live(&mut self, volume: Volume) {
        self.live.push(volume);
    }
}

/// A region's stacks within `margin` columns of any of some volumes, in order.
fn stacks_near(key: RegionKey, volumes: &[Volume], margin: i32) -> Vec<StackIndex> {
    let near = |volume: &Volume| StackIndex::touching(key, volume.grown(margin, 0));
    distinct(volumes.iter().flat_map(near).collect())
}

/// The districts whose paths or islands have changed because clusters were rebuilt. Most small
/// changes affect neither.
#[derive(Default)]
struct ChangedDistricts {
    routes: Vec<DistrictIndex>,
    islands: Vec<DistrictIndex>,
}

impl ChangedDistricts {
    fn replace(&mut self, hierarchy: &mut Hierarchy, index: StackIndex, new: Option<Arc<Cluster>>) {
        let old = std::mem::replace(&mut hierarchy.clusters[index.get()], new.clone());
        if !index.is_inner() || old.is_none() && new.is_none() {
            return;
        }
        let (pair, district) = (old.as_ref().zip(new.as_ref()), DistrictIndex::of(index));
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
    base: Hierarchy,
    pub islands: Arc<RegionIslands>,
    /// The sets of landmarks that have been measured, which are the same in every region.
    pub marks: Vec<RegionLandmarks>,
    pub exact: Option<ExactTables>,
    /// For a [bare](Self::bare) region, its tables once a search has needed them.
    built: OnceLock<Result<Box<Self>>>,
}

impl RegionTables {
    /// `records` must cover every block, door and painted cost that affects the region.
    pub(crate) async fn build(
        graph: &BodyGraph,
        rules: &Rules,
        fixtures: &Fixtures,
        records: &Repair,
        workshop: &mut Workshop,
        meter: &Meter,
    ) -> Result<Self> {
        let surface = Surface { graph, rules, fixtures, flags: None, tier: Tier::Base };
        Self::build_on(surface, records.live.clone(), workshop, meter).await
    }

    async fn build_on(
        surface: Surface<'_>,
        live: Vec<Volume>,
        workshop: &mut Workshop,
        meter: &Meter,
    ) -> Result<Self> {
        let (key, empty) = (surface.graph.key, Hierarchy::default());
        let mut tables = Self::new(key, empty.clone(), empty);
        let whole = Volume::of_region(&surface.rules.grid, key).grown(CHUNK_SIDE, 0);
        tables.repair(surface, &Repair { base: vec![whole], live }, workshop, meter).await?;
        Ok(tables)
    }

    fn new(key: RegionKey, live: Hierarchy, base: Hierarchy) -> Self {
        let (islands, built) = Default::default();
        Self { key, live, base, islands, marks: Vec::new(), exact: None, built }
    }

    /// A region that has only [bare](BareRegion) clusters, for the world as it is now.
    pub(crate) fn bare(region: &Arc<Region>, rules: &Arc<Rules>, fixtures: &Arc<Fixtures>) -> Self {
        let mut flags = FlagSnapshot::default();
        flags.update(&region.bodies[rules.body], StackIndex::all());
        Self::bare_with(flags, region, rules, fixtures)
    }

    /// This bare region after a change.
    pub(super) fn bare_after(
        &self,
        repair: &Repair,
        region: &Arc<Region>,
        fixtures: &Arc<Fixtures>,
    ) -> Option<Self> {
        let BareRegion { rules, flags, .. } = self.live.bare.as_deref()?;
        let mut flags = flags.clone();
        for volumes in [&repair.base, &repair.live] {
            let stacks = stacks_near(self.key, volumes, FLAG_MARGIN);
            flags.update(&region.bodies[rules.body], stacks.into_iter());
        }
        Some(Self::bare_with(flags, region, rules, fixtures))
    }

    fn bare_with(
        flags: FlagSnapshot,
        region: &Arc<Region>,
        rules: &Arc<Rules>,
        fixtures: &Arc<Fixtures>,
    ) -> Self {
        let (key, region, rules, fixtures) =
            (region.key, Arc::clone(region), Arc::clone(rules), Arc::clone(fixtures));
        let bare = BareRegion { region, rules, fixtures, flags, clusters: PerStack::default() };
        Self::new(key, Hierarchy::unbuilt(Some(Arc::new(bare))), Hierarchy::unbuilt(None))
    }

    /// These tables if they are built. For a bare region, the full tables, which the first call
    /// builds.
    pub(super) fn built(&self) -> Result<&Self> {
        let Some(bare) = &self.live.bare else { return Ok(self) };
        let built = self.built.get_or_init(|| {
            let near = bare.region.stored_columns().grown(CHUNK_SIDE, 0);
            let live = bare.flags.volumes(bare.graph()).chain(bare.fixtures.paints_in(near));
            let (live, workshop) = (distinct(live.collect()), &mut Workshop::default());
            at_once(Self::build_on(bare.surface(Tier::Base), live, workshop, &UNMETERED))
                .map(Box::new)
        });
        built.as_deref().map_err(Error::clone)
    }

    pub(crate) fn tier(&self, tier: Tier) -> &Hierarchy {
        match tier {
            Tier::Base => &self.base,
            Tier::Live => &self.live,
        }
    }

    /// The distances from the landmarks of exact search, if they have been measured.
    #[inline]
    pub(crate) fn node_landmarks(&self) -> Option<&NodeLandmarks> {
        self.exact.as_ref()?.marks.as_deref()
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

    /// Rebuilds what `repair` names, and returns whether the landmarks are now out of date. After
    /// an error the tables are unusable.
    pub(super) async fn repair(
        &mut self,
        surface: Surface<'_>,
        repair: &Repair,
        workshop: &mut Workshop,
        meter: &Meter,
    ) -> Result<bool> {
        let Surface { graph, rules, .. } = surface;
        let [base, live] =
            self.rebuild_clusters(surface, repair, &mut workshop.clusters, meter).await;
        if let Some(exact) = &mut self.exact {
            let stale = stacks_near(self.key, &repair.base, CHUNK_SIDE).into_iter();
            let stale = stale.chain(stacks_near(self.key, &repair.live, JUMP_MARGIN));
            stale.for_each(|stack| exact.forget_jumps(stack));
        }
        let mut build = |tier: &Hierarchy, index| {
            let built = workshop.districts.build(&tier.clusters, index, rules.grid.lattice);
            built.map(Arc::new).map_err(|error| error.within(graph.key))
        };
        let (base_districts, live_districts) = (distinct(base.routes), distinct(live.routes));
        for &index in &base_districts {
            self.base.districts[index.get()] = build(&self.base, index)?;
            meter.spend(district_work(&self.base.districts[index.get()])).await;
        }
        for &index in &live_districts {
            let is_shared = index.stacks().all(|stack| self.shares_cluster(stack));
            let shared = Arc::clone(&self.base.districts[index.get()]);
            let district = if is_shared { shared } else { build(&self.live, index)? };
            meter.spend(if is_shared { 0 } else { district_work(&district) }).await;
            self.live.districts[index.get()] = district;
        }
        self.base.resolve_gates(&base_districts);
        self.live.resolve_gates(&live_districts);
        if !live.islands.is_empty() || self.islands.is_unbuilt() {
            let changed = distinct(live.islands);
            let islands = self
                .islands
                .updated(self.key, &rules.grid, &self.live.clusters, &changed, meter)
                .await;
            self.islands = Arc::new(islands);
        }
        if !base_districts.is_empty() {
            self.marks.clear();
        }
        for marks in &mut self.marks {
            for &index in &live_districts {
                marks.derive_live(&self.base, &self.live, rules, index);
            }
        }
        Ok(!base_districts.is_empty())
    }

    /// Rebuilds the clusters that `repair` touches. Returns the changed districts of the base
    /// hierarchy, and then those of the live one.
    async fn rebuild_clusters(
        &mut self,
        surface: Surface<'_>,
        repair: &Repair,
        builder: &mut ClusterBuilder,
        meter: &Meter,
    ) -> [ChangedDistricts; 2] {
        let Surface { rules, fixtures, .. } = surface;
        let mut build =
            |tier, index| builder.build(Surface { tier, ..surface }, index).map(Arc::new);
        let (mut base, mut live) = (ChangedDistricts::default(), ChangedDistricts::default());
        // A cluster depends on the nodes that its steps lead to.
        let step = if rules.grid.lattice == Lattice::Hex { 2 } else { 1 };
        let (recorded, mut unshared) = (stacks_near(self.key, &repair.live, step), Vec::new());
        for index in stacks_near(self.key, &repair.base, 0) {
            // The live hierarchy can't share a new stack's cluster, as blocks or doors may already
            // lie there. Nor can it share one with a link, whose gate names the doors on its way.
            let is_new = self.base.clusters[index.get()].is_none() && !self.islands.is_unbuilt();
            let cluster = build(Tier::Base, index);
            let mut baked = cluster.iter().flat_map(|cluster| &cluster.links);
            let has_links = !fixtures.links_near(index.origin(self.key).at(0)).is_empty()
                || fixtures.doors.len() > 0
                    && baked.any(|end| fixtures.barriers_on_link(rules.body, end).next().is_some());
            let is_shared = self.shares_cluster(index) && !is_new && !has_links;
            meter.spend(cluster_work(cluster.as_deref())).await;
            match (recorded.binary_search(&index).is_ok(), is_shared) {
                (true, _) => {}
                (false, true) => live.replace(&mut self.live, index, cluster.clone()),
                (false, false) => unshared.push(index),
            }
            base.replace(&mut self.base, index, cluster);
        }
        for index in recorded.into_iter().chain(unshared) {
            let cluster = build(Tier::Live, index);
            meter.spend(cluster_work(cluster.as_deref())).await;
            live.replace(&mut self.live, index, cluster);
        }
        [base, live]
    }

    /// The region's own node at a place, if the profile may use it.
    pub(crate) fn find(&self, place: Place) -> Option<Spot> {
        let (stack, _) = StackIndex::locate(self.key, place.column())?;
        let cluster = self.live.clusters[stack.get()].as_ref()?;
        let slot = cluster.find(place).filter(|&slot| cluster.slot(slot).is_own())?;
        Some(Spot { stack, slot })
    }

    /// The island, within the region, of one of its nodes.
    pub(crate) fn island(&self, spot: Spot) -> Option<u32> {
        Some(self.islands.of(self.live.clusters[spot.stack.get()].as_ref()?, spot))
    }

    pub(crate) fn is_sealed(&self, place: Place) -> bool {
        let word = |spot: Spot| self.cluster(spot.stack).stack.word(spot.slot);
        self.find(place).is_some_and(|spot| word(spot).is_sealed())
    }

    fn shares_cluster(&self, index: StackIndex) -> bool {
        let [base, live] = [&self.base, &self.live]
            .map(|tier| tier.clusters[index.get()].as_ref().map(Arc::as_ptr));
        base == live
    }

    /// The memory of the bare clusters that have been made.
    pub(crate) fn cache_bytes(&self) -> usize {
        self.live.bare.as_ref().map_or(0, |bare| bare.cache_bytes())
    }

    pub(crate) fn bytes(&self) -> usize {
        if let Some(bare) = &self.live.bare {
            return size_of::<Self>() + size_of::<BareRegion>() + bare.flags.bytes();
        }
        let own_clusters = StackIndex::all().filter(|&index| !self.shares_cluster(index));
        let own_clusters = own_clusters.map(|index| &self.live.clusters[index.get()]);
        let clusters = self.base.clusters.iter().chain(own_clusters).flatten();
        let pairs = self.live.districts.iter().zip(&self.base.districts);
        let own_districts = pairs.filter(|(live, base)| !Arc::ptr_eq(live, base));
        let districts = self.base.districts.iter().chain(own_districts.map(|(live, _)| live));
        let gates = self.base.resolved_gates.iter().chain(&self.live.resolved_gates);
        clusters.map(|cluster| cluster.bytes()).sum::<usize>()
            + districts.map(|district| district.bytes()).sum::<usize>()
            + gates.map(|gates| size_of_val(&**gates)).sum::<usize>()
            + 2 * size_of_val(&*self.live.clusters)
            + self.islands.bytes()
            + self.marks.iter().map(RegionLandmarks::bytes).sum::<usize>()
            + self.exact.as_ref().map_or(0, |exact| {
                exact.bytes(self.clusters().map(|(_, cluster)| cluster.slots.len()).sum())
            })
    }
}

fn cluster_work(cluster: Option<&Cluster>) -> usize {
    cluster.map_or(0, |it| it.slots.len() * (8 + it.portals.len()) * 2 / 5)
}

fn district_work(district: &District) -> usize {
    district.vertices.len() * (16 + district.terminals.len()) / 2
}

fn distinct<T: Ord>(mut list: Vec<T>) -> Vec<T> {
    sort_distinct(&mut list);
    list
}
