//! One profile's tables for all loaded regions.
//!
//! Each loaded region has a *slot*: a small index that is reused after an unload. Regions are
//! shared by `Arc` and copied on write, so a pinned view keeps the tables that it was given.
//!
//! Tables that are built [on demand](super::on_demand) start with bare regions and no islands.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::cluster::{Cluster, Gate};
use super::exact::block_of;
use super::exact::{ExactTables, JumpBuilder, bytes_per_slot};
use super::hierarchy::ResolvedGate;
use super::islands::Islands;
use super::node::{Lookup, Node, TerminalId};
use super::region_tables::{RegionTables, Repair, Workshop};
use super::rules::Rules;
use super::surface::{Surface, Tier};
use crate::Result;
use crate::base::job::{UNMETERED, at_once};
use crate::base::space::hash::FastMap;
use crate::base::space::{Place, RegionKey};
use crate::navigation::graph::{Catalog, Fixtures, Region, Spot, StackIndex};

/// About the most terminals that measuring the landmarks of one region visits.
const LANDMARK_VISITS_PER_REGION: u64 = 1 << 16;
/// Loaded land gets another set of landmarks for every so many terminals, up to a limit.
const TERMINALS_PER_LANDMARK_SET: usize = 12_000;
const MAX_LANDMARK_SETS: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct Tables {
    pub rules: Arc<Rules>,
    pub catalog: Arc<Catalog>,
    regions: Vec<Option<Arc<RegionTables>>>,
    slots: FastMap<RegionKey, u16>,
    /// The same as `slots`, for work whose result must not depend on the order of loading.
    ordered: BTreeMap<RegionKey, u16>,
    pub islands: Arc<Islands>,
    /// Regions that have changed since the islands were labelled.
    unlabelled: Vec<RegionKey>,
    /// A base table has changed since `take_base_changed`.
    base_changed: bool,
    /// A node or a link has changed since `take_nodes_changed`.
    nodes_changed: bool,
    /// Whether `prepare_exact` has been called, so that every region has [`ExactTables`].
    pub has_exact: bool,
    /// Whether the tables started bare. It stays true after they are built.
    pub is_on_demand: bool,
    /// For on-demand tables, the landmark budget that commits must spend before searches use
    /// landmarks again. It depends only on what has changed, not on the real work, so results don't
    /// depend on when the tables were built.
    pub landmark_debt: u64,
    /// While the regions are bare: whether a search has needed tables. Pinned views share it.
    demand: Option<Arc<AtomicBool>>,
    /// While the regions are bare: the tables that a search has built since the last change.
    pub(super) built: OnceLock<Result<Box<Self>>>,
}

impl Tables {
    pub(crate) fn new(rules: Arc<Rules>, catalog: Arc<Catalog>, is_on_demand: bool) -> Self {
        Self {
            rules,
            catalog,
            regions: Vec::new(),
            slots: FastMap::default(),
            ordered: BTreeMap::new(),
            islands: Arc::default(),
            unlabelled: Vec::new(),
            base_changed: false,
            nodes_changed: false,
            has_exact: false,
            is_on_demand,
            landmark_debt: 0,
            demand: is_on_demand.then(Arc::default),
            built: OnceLock::new(),
        }
    }

    /// Whether the regions have hierarchies and islands, rather than being bare.
    #[inline]
    pub(crate) fn is_built(&self) -> bool {
        self.demand.is_none()
    }

    /// The built copy of these tables if a search has made one, and otherwise `self`.
    #[inline]
    pub(crate) fn most_built(&self) -> &Self {
        if let Some(Ok(built)) = self.built.get() { built } else { self }
    }

    pub(super) fn note_demand(&self) {
        self.demand.iter().for_each(|demand| demand.store(true, Ordering::Relaxed));
    }

    /// Whether a search has needed these bare tables since the last call.
    pub(crate) fn take_demand(&mut self) -> bool {
        self.demand.as_ref().is_some_and(|demand| demand.swap(false, Ordering::Relaxed))
    }

    /// A copy with hierarchies and islands, but no landmarks.
    pub(super) fn with_regions_built(&self) -> Result<Self> {
        let mut copy = Self { demand: None, ..self.clone() };
        for (slot, region) in self.regions() {
            copy.regions[usize::from(slot)] = Some(Arc::new(region.built()?.clone()));
        }
        copy.islands = Arc::new(copy.labelled(&[], |node| {
            let bare = self.region(node.region).live.bare.as_ref();
            bare.is_some_and(|bare| bare.flags.get(node.spot).is_sealed())
        }));
        Ok(copy)
    }

    /// The region in a slot that is in use.
    #[inline]
    pub(crate) fn region(&self, slot: u16) -> &RegionTables {
        self.regions[usize::from(slot)].as_deref().expect("a node's region is loaded")
    }

    /// Copies the region first if a pinned view shares it.
    pub(super) fn region_mut(&mut self, slot: u16) -> Option<&mut RegionTables> {
        self.regions[usize::from(slot)].as_mut().map(Arc::make_mut)
    }

    pub(crate) fn region_count(&self) -> usize {
        self.slots.len()
    }

    pub(super) fn slot_count(&self) -> usize {
        self.regions.len()
    }

    #[inline]
    pub(crate) fn slot_of(&self, key: RegionKey) -> Lookup<u16> {
        match self.slots.get(&key) {
            Some(&slot) => Lookup::Found(slot),
            None if self.catalog.contains(key) => Lookup::Unloaded(key),
            None => Lookup::Nothing,
        }
    }

    /// In order of key.
    pub(crate) fn regions(&self) -> impl Iterator<Item = (u16, &RegionTables)> {
        self.ordered.values().map(|&slot| (slot, self.region(slot)))
    }

    /// Whether fast search is due another set of landmarks. Tables on demand get only one, since a
    /// search may have to wait for it.
    pub(crate) fn lacks_landmarks(&self) -> bool {
        let counts = self.regions().map(|(_, region)| region.tier(Tier::Base).terminal_count);
        let marks = self.regions().next().and_then(|(_, region)| region.marks.first());
        // A directed distance gives only one bound, and such ground is harder to search.
        let need =
            counts.sum::<usize>() * if marks.is_some_and(|it| it.is_directed) { 3 } else { 1 };
        let most = if self.is_on_demand { 1 } else { MAX_LANDMARK_SETS };
        let sets = (1 + need / TERMINALS_PER_LANDMARK_SET).min(most);
        self.regions().any(|(_, region)| region.marks.len() < sets)
    }

    /// The block of the first region that passes a test.
    pub(super) fn find_block(&self, test: impl Fn(&RegionTables) -> bool) -> Option<[i32; 2]> {
        self.regions().find(|(_, region)| test(region)).map(|(_, region)| block_of(region.key))
    }

    pub(super) fn regions_in(&self, block: [i32; 2]) -> impl Iterator<Item = (u16, &RegionTables)> {
        self.regions().filter(move |(_, region)| block_of(region.key) == block)
    }

    /// The node at a place, whether or not the profile may use it.
    #[inline]
    pub(crate) fn locate(&self, place: Place) -> Lookup<Node> {
        let key = self.rules.grid.region_of(place);
        self.slot_of(key).and_then(|region| {
            let (stack, _) = StackIndex::locate(key, place.column())?;
            let cluster = self.region(region).live.get(stack)?;
            let slot = cluster.find(place)?;
            Some(Node { region, spot: Spot { stack, slot } })
        })
    }

    /// The live cluster of a place's column. It doesn't touch the cluster's memory, so the caller
    /// can prefetch that.
    #[inline]
    pub(crate) fn cluster_at(&self, place: Place) -> Option<&Cluster> {
        let key = self.rules.grid.region_of(place);
        let (stack, _) = StackIndex::locate(key, place.column())?;
        self.region(*self.slots.get(&key)?).live.get(stack)
    }

    pub(crate) fn place(&self, node: Node) -> Option<Place> {
        let cluster = self.region(node.region).live.get(node.spot.stack)?;
        Some(cluster.place(cluster.slot(node.spot.slot)))
    }

    /// The terminal on the other side of a gate of the region in slot `region`. `None` if it is not
    /// loaded, or if the gate is a link to a blocked node.
    #[inline]
    pub(crate) fn far_terminal(
        &self,
        region: u16,
        resolved: ResolvedGate,
        gate: &Gate,
        tier: Tier,
    ) -> Option<TerminalId> {
        let near =
            resolved.end.map(|(district, terminal)| TerminalId { region, district, terminal });
        near.or_else(|| self.look_up_terminal(gate, tier))
    }

    fn look_up_terminal(&self, gate: &Gate, tier: Tier) -> Option<TerminalId> {
        let Node { region, spot } = self.locate(gate.there).found()?;
        let hierarchy = self.region(region).tier(tier);
        let (district, terminal) = hierarchy.terminal_at(spot)?;
        let word = hierarchy.cluster(spot.stack).stack.word(spot.slot);
        let is_blocked = tier == Tier::Live && gate.is_link() && word.is_sealed();
        (!is_blocked).then_some(TerminalId { region, district, terminal })
    }

    pub(crate) fn insert(&mut self, slot: u16, mut tables: RegionTables) {
        let key = tables.key;
        tables.exact = self.has_exact.then(|| ExactTables::new(&self.rules));
        self.regions.resize(self.regions.len().max(usize::from(slot) + 1), None);
        self.regions[usize::from(slot)] = Some(Arc::new(tables));
        self.slots.insert(key, slot);
        self.ordered.insert(key, slot);
        self.unlabelled.push(key);
        self.forget_landmarks();
        self.forget_node_landmarks(key);
    }

    pub(crate) fn remove(&mut self, key: RegionKey) -> Option<Arc<RegionTables>> {
        let slot = self.slots.remove(&key)?;
        self.ordered.remove(&key);
        self.unlabelled.push(key);
        self.forget_landmarks();
        self.forget_node_landmarks(key);
        self.regions[usize::from(slot)].take()
    }

    /// Notes a region that has come to exist.
    pub(crate) fn add_to_catalog(&mut self, catalog: &Arc<Catalog>, key: RegionKey) {
        (self.catalog, self.built) = (Arc::clone(catalog), OnceLock::new());
        self.unlabelled.push(key);
    }

    /// Rebuilds the parts of one region's tables that `repair` names. After an error the region
    /// must be removed.
    pub(crate) fn repair(
        &mut self,
        region: &Arc<Region>,
        fixtures: &Arc<Fixtures>,
        repair: &Repair,
        workshop: &mut Workshop,
    ) -> Result<()> {
        let Some(&slot) = self.slots.get(&region.key) else { return Ok(()) };
        // Bare tables can't tell whether a change invalidates landmarks, so they assume that it
        // does. Built on-demand tables must do the same, to give the same results.
        if self.is_on_demand && !repair.base.is_empty() {
            self.note_base_change();
        }
        if self.renew_bare(slot, repair, region, fixtures) {
            return Ok(());
        }
        let (graph, rules) = (&region.bodies[self.rules.body], Arc::clone(&self.rules));
        let Some(tables) = self.region_mut(slot) else { return Ok(()) };
        let islands = Arc::clone(&tables.islands);
        let surface = Surface { graph, rules: &rules, fixtures, flags: None, tier: Tier::Base };
        let lost_landmarks = at_once(tables.repair(surface, repair, workshop, &UNMETERED))?;
        // A link's far end may have been blocked, which its own region's islands don't show.
        if !Arc::ptr_eq(&islands, &tables.islands) || islands.has_links() {
            self.unlabelled.push(graph.key);
        }
        if lost_landmarks {
            self.forget_landmarks();
        }
        if !repair.base.is_empty() {
            self.forget_node_landmarks(graph.key);
        }
        Ok(())
    }

    /// Points a bare region at a new copy of its graph, after the graph's stacks have been closed.
    pub(crate) fn replace_graph(&mut self, region: &Arc<Region>, fixtures: &Arc<Fixtures>) {
        if let Some(&slot) = self.slots.get(&region.key) {
            self.renew_bare(slot, &Repair::default(), region, fixtures);
        }
    }

    /// Brings a region up to date if it is bare, and says whether it is.
    fn renew_bare(
        &mut self,
        slot: u16,
        repair: &Repair,
        region: &Arc<Region>,
        fixtures: &Arc<Fixtures>,
    ) -> bool {
        let Some(bare) = self.region(slot).bare_after(repair, region, fixtures) else {
            return false;
        };
        (self.regions[usize::from(slot)], self.built) = (Some(Arc::new(bare)), OnceLock::new());
        true
    }

    /// Brings the islands up to date, which must happen between any change and the next search.
    /// Says whether anything had changed.
    pub(crate) fn relabel(&mut self) -> bool {
        let changed = std::mem::take(&mut self.unlabelled);
        if !changed.is_empty() && self.is_built() {
            self.islands = Arc::new(self.labelled(&changed, |Node { region, spot }| {
                self.region(region).cluster(spot.stack).stack.word(spot.slot).is_sealed()
            }));
        }
        !changed.is_empty()
    }

    fn labelled(&self, changed: &[RegionKey], is_sealed: impl Fn(Node) -> bool) -> Islands {
        let regions: Vec<_> = self.regions().collect();
        let locate = |place| self.locate(place).and_then(|at| Some((at, self.region(at.region))));
        self.islands.relabelled(&regions, locate, is_sealed, changed)
    }

    /// Whether a base table has changed since the last call. If so, landmarks that are being
    /// measured must be started again.
    pub(crate) fn take_base_changed(&mut self) -> bool {
        std::mem::take(&mut self.base_changed)
    }

    /// A copy in which only `keys`, which are sorted, are loaded. It keeps its landmarks, since
    /// distances in a larger graph are still lower bounds. Tables on demand don't, unless all
    /// regions are kept: a bare copy could not measure the same ones.
    pub(crate) fn restricted_to(&self, keys: &[RegionKey]) -> Self {
        let mut copy = self.most_built().clone();
        for (&key, &slot) in self.ordered.iter().filter(|(key, _)| keys.binary_search(key).is_err())
        {
            copy.slots.remove(&key);
            copy.ordered.remove(&key);
            copy.regions[usize::from(slot)] = None;
            copy.unlabelled.push(key);
            (copy.landmark_debt, copy.built) = (self.is_on_demand.into(), OnceLock::new());
        }
        copy.relabel();
        copy
    }

    fn note_base_change(&mut self) {
        (self.base_changed, self.built) = (true, OnceLock::new());
        if self.is_on_demand {
            self.landmark_debt = self.slots.len() as u64 * LANDMARK_VISITS_PER_REGION;
        }
    }

    /// Drops the landmarks of fast search, since a new path may have made their distances
    /// overestimates.
    fn forget_landmarks(&mut self) {
        self.note_base_change();
        for tables in self.regions.iter_mut().flatten() {
            if !tables.marks.is_empty() {
                Arc::make_mut(tables).marks.clear();
            }
        }
    }

    /// Gives every region [`ExactTables`] from now on, and builds the jumps that are missing.
    pub(crate) fn prepare_exact(&mut self) {
        if !std::mem::replace(&mut self.has_exact, true) {
            for tables in self.regions.iter_mut().flatten() {
                Arc::make_mut(tables).exact = Some(ExactTables::new(&self.rules));
            }
        }
        let stacks = |(_, region)| RegionTables::clusters(region).map(move |(at, _)| (region, at));
        let stacks: Vec<_> = self.regions().flat_map(stacks).collect();
        crate::base::parallel::for_each(&mut stacks.chunks(32).collect::<Vec<_>>(), |stacks| {
            let mut builder = JumpBuilder::default();
            for &(region, stack) in *stacks {
                if let Some(exact) = &region.exact {
                    exact.jumps(&region.live, &self.rules, stack, &mut builder);
                }
            }
        });
    }

    pub(crate) fn exact_bytes_per_node(&self) -> u64 {
        if self.has_exact { bytes_per_slot(&self.rules) as u64 } else { 0 }
    }

    /// As [`take_base_changed`](Self::take_base_changed), for the landmarks of exact search.
    pub(crate) fn take_nodes_changed(&mut self) -> bool {
        std::mem::take(&mut self.nodes_changed)
    }

    fn forget_node_landmarks(&mut self, key: RegionKey) {
        self.nodes_changed = true;
        for tables in self.regions.iter_mut().flatten() {
            if tables.node_landmarks().is_some()
                && block_of(tables.key) == block_of(key)
                && let Some(exact) = &mut Arc::make_mut(tables).exact
            {
                exact.marks = None;
            }
        }
    }
}
