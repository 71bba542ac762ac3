//! Builds and repairs one profile's tables for one region.

use std::sync::Arc;

use super::cluster::ClusterBuilder;
use super::district::DistrictBuilder;
use super::landmarks::RegionMarks;
use super::region_islands::RegionIslands;
use super::surface::Surface;
use super::{DistrictIndex, Hierarchy, Rules, Tier};
use crate::Result;
use crate::graph::{BodyGraph, Fixtures, Spot, StackIndex, Volume};
use crate::space::{Place, RegionKey};

/// Buffers for building tables.
#[derive(Default)]
pub(crate) struct Workshop {
    clusters: ClusterBuilder,
    districts: DistrictBuilder,
}

/// The clusters of a region that are out of date.
#[derive(Clone, Debug, Default)]
pub(crate) struct Repair {
    plain: Vec<StackIndex>,
    live: Vec<StackIndex>,
}

impl Repair {
    /// Notes that the nodes or links in `volume` have changed.
    pub(crate) fn add_plain(&mut self, region: RegionKey, volume: Volume) {
        self.plain.extend(StackIndex::touching(region, volume));
    }

    /// Notes that the blocks, doors or painted costs in `volume` have changed.
    pub(crate) fn add_live(&mut self, region: RegionKey, volume: Volume) {
        // A cluster's gates depend on the nodes one step outside it.
        self.live.extend(StackIndex::touching(region, volume.grown(1, 0)));
    }

    pub(crate) fn changes_plain(&self) -> bool {
        !self.plain.is_empty()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct RegionTables {
    pub key: RegionKey,
    pub live: Hierarchy,
    plain: Hierarchy,
    pub islands: Arc<RegionIslands>,
    pub marks: Option<RegionMarks>,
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
        };
        let everything = Repair { plain: StackIndex::all().collect(), live: records.live.clone() };
        tables.repair(graph, rules, fixtures, &everything, workshop)?;
        Ok(tables)
    }

    pub(crate) fn tier(&self, tier: Tier) -> &Hierarchy {
        match tier {
            Tier::Plain => &self.plain,
            Tier::Live => &self.live,
        }
    }

    /// After an error the tables are unusable.
    pub(super) fn repair(
        &mut self,
        graph: &BodyGraph,
        rules: &Rules,
        fixtures: &Fixtures,
        repair: &Repair,
        workshop: &mut Workshop,
    ) -> Result<()> {
        let surface = |tier| Surface { graph, rules, fixtures, tier };
        let (plain, mut live) = (distinct(repair.plain.clone()), distinct(repair.live.clone()));
        let recorded = live.len();
        for &index in &plain {
            let at = index.get();
            let has_links = !fixtures.links_near(index.origin(self.key).at(0)).is_empty();
            // A link's gate names the doors at its far end, wherever that is.
            let shared = self.shares_cluster(index)
                && !has_links
                && self.plain.clusters[at].is_some() == graph.stacks[at].is_some();
            let first_build = self.islands.is_unbuilt() && !has_links;
            self.plain.clusters[at] =
                workshop.clusters.build(surface(Tier::Plain), index).map(Arc::new);
            if live[..recorded].binary_search(&index).is_err() {
                if shared || first_build {
                    self.live.clusters[at] = self.plain.clusters[at].clone();
                } else {
                    live.push(index);
                }
            }
        }
        for &index in &live {
            self.live.clusters[index.get()] =
                workshop.clusters.build(surface(Tier::Live), index).map(Arc::new);
        }
        let plain_districts = districts_of(&plain);
        for &index in &plain_districts {
            let built = workshop.districts.build(&self.plain.clusters, index);
            self.plain.districts[index.get()] =
                Arc::new(built.map_err(|error| error.within(self.key))?);
        }
        let live_districts = districts_of(&[plain, live].concat());
        for &index in &live_districts {
            self.live.districts[index.get()] =
                if index.stacks().all(|stack| self.shares_cluster(stack)) {
                    Arc::clone(&self.plain.districts[index.get()])
                } else {
                    Arc::new(
                        workshop
                            .districts
                            .build(&self.live.clusters, index)
                            .map_err(|error| error.within(self.key))?,
                    )
                };
        }
        self.plain.rewire(&plain_districts);
        self.live.rewire(&live_districts);
        self.islands = Arc::new(self.islands.updated(
            self.key,
            &rules.grid,
            &self.live.clusters,
            &live_districts,
        ));
        self.marks = self.marks.take().filter(|_| plain_districts.is_empty()).map(|mut marks| {
            live_districts.iter().for_each(|&index| marks.follow(self, rules, index));
            marks
        });
        Ok(())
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
    }
}

fn distinct<T: Ord>(mut list: Vec<T>) -> Vec<T> {
    list.sort_unstable();
    list.dedup();
    list
}

fn districts_of(stacks: &[StackIndex]) -> Vec<DistrictIndex> {
    distinct(
        stacks
            .iter()
            .filter(|stack| stack.is_inner())
            .map(|&stack| DistrictIndex::of(stack).0)
            .collect(),
    )
}
