//! One profile's tables for all loaded regions.
//!
//! Each loaded region has a *slot*: a small index that is reused after an unload. Regions are
//! shared by `Arc` and copied on write, so a pinned view keeps the tables that it was given.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cluster::{Cluster, Gate};
use super::exact::{ExactTables, JumpBuilder, bytes_per_slot};
use super::hierarchy::ResolvedGate;
use super::islands::Islands;
use super::landmarks::block_of;
use super::node::{Lookup, Node, TerminalId};
use super::region_tables::{RegionTables, Repair, Workshop};
use super::rules::Rules;
use super::surface::{Surface, Tier};
use crate::Result;
use crate::base::space::hash::FastMap;
use crate::base::space::{Place, RegionKey};
use crate::navigation::graph::{BodyGraph, Catalog, Fixtures, Spot, StackIndex};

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
    /// A base table has changed since `take_plain_changed`.
    base_changed: bool,
    /// A node or a link has changed since `take_nodes_changed`.
    nodes_changed: bool,
    /// Whether `prepare_exact` has been called, so that every region has [`ExactTables`].
    pub has_exact: bool,
}

impl Tables {
    pub(crate) fn new(rules: Arc<Rules>, catalog: Arc<Catalog>) -> Self {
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
        }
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
            let cluster = self.region(region).live.clusters[stack.get()].as_ref()?;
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
        self.region(*self.slots.get(&key)?).live.clusters[stack.get()].as_deref()
    }

    pub(crate) fn place(&self, node: Node) -> Option<Place> {
        let cluster = self.region(node.region).live.clusters[node.spot.stack.get()].as_ref()?;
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
        self.forget_landmarks(key);
        self.forget_node_landmarks(key);
    }

    pub(crate) fn remove(&mut self, key: RegionKey) -> Option<Arc<RegionTables>> {
        let slot = self.slots.remove(&key)?;
        self.ordered.remove(&key);
        self.unlabelled.push(key);
        self.forget_landmarks(key);
        self.forget_node_landmarks(key);
        self.regions[usize::from(slot)].take()
    }

    /// Notes a region that has come to exist.
    pub(crate) fn add_to_catalog(&mut self, catalog: &Arc<Catalog>, key: RegionKey) {
        self.catalog = Arc::clone(catalog);
        self.unlabelled.push(key);
    }

    /// Rebuilds the parts of one region's tables that `repair` names. After an error the region
    /// must be removed.
    pub(crate) fn repair(
        &mut self,
        graph: &BodyGraph,
        fixtures: &Fixtures,
        repair: &Repair,
        workshop: &mut Workshop,
    ) -> Result<()> {
        let (slot, rules) = (self.slots.get(&graph.key).copied(), Arc::clone(&self.rules));
        let Some(tables) = slot.and_then(|slot| self.region_mut(slot)) else { return Ok(()) };
        let islands = Arc::clone(&tables.islands);
        let surface = Surface { graph, rules: &rules, fixtures, tier: Tier::Base };
        let lost_landmarks = tables.repair(surface, repair, workshop)?;
        // A link's far end may have been blocked, which its own region's islands don't show.
        if !Arc::ptr_eq(&islands, &tables.islands) || islands.has_links() {
            self.unlabelled.push(graph.key);
        }
        if lost_landmarks {
            self.forget_landmarks(graph.key);
        }
        if !repair.base.is_empty() {
            self.forget_node_landmarks(graph.key);
        }
        Ok(())
    }

    /// Brings the islands up to date, which must happen between any change and the next search.
    /// Says whether anything had changed.
    pub(crate) fn relabel(&mut self) -> bool {
        let changed = std::mem::take(&mut self.unlabelled);
        if !changed.is_empty() {
            let regions: Vec<_> = self.regions().collect();
            let locate =
                |place| self.locate(place).and_then(|at| Some((at, self.region(at.region))));
            self.islands = Arc::new(self.islands.relabelled(&regions, locate, &changed));
        }
        !changed.is_empty()
    }

    /// Whether a base table has changed since the last call. If so, landmarks that are being
    /// measured must be started again.
    pub(crate) fn take_plain_changed(&mut self) -> bool {
        std::mem::take(&mut self.base_changed)
    }

    /// A copy in which only `keys`, which are sorted, are loaded. It keeps its landmarks, since
    /// distances in a larger graph are still lower bounds.
    pub(crate) fn restricted_to(&self, keys: &[RegionKey]) -> Self {
        let mut copy = self.clone();
        for (&key, &slot) in self.ordered.iter().filter(|(key, _)| keys.binary_search(key).is_err())
        {
            copy.slots.remove(&key);
            copy.ordered.remove(&key);
            copy.regions[usize::from(slot)] = None;
            copy.unlabelled.push(key);
        }
        copy.relabel();
        copy
    }

    /// Drops the landmarks of a region's whole block, since a new path may have made their
    /// distances overestimates.
    fn forget_landmarks(&mut self, key: RegionKey) {
        self.base_changed = true;
        for tables in self.regions.iter_mut().flatten() {
            if tables.marks.is_some() && block_of(tables.key) == block_of(key) {
                Arc::make_mut(tables).marks = None;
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

    /// As [`take_plain_changed`](Self::take_plain_changed), for the landmarks of exact search.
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
