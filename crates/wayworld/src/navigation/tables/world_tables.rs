//! One profile's tables for all loaded regions.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::exact::{ExactTables, JumpBuilder, NodeMarks, bytes_per_slot};
use super::landmarks::{RegionMarks, block_of};
use super::{Cluster, DistrictIndex, Gate, Islands, RegionTables, Repair, Rules, Tier, Workshop};
use crate::Result;
use crate::base::space::hash::FastMap;
use crate::base::space::{Place, RegionKey};
use crate::navigation::graph::{BodyGraph, Catalog, Fixtures, Spot, StackIndex};

/// A loaded node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Node {
    pub region: u16,
    pub spot: Spot,
}

impl Node {
    /// Equal to no node that is loaded.
    pub(crate) const NOWHERE: Self =
        Self { region: u16::MAX, spot: Spot { stack: StackIndex(0), slot: 0 } };

    #[inline(always)]
    pub(crate) fn shares_stack(self, other: Self) -> bool {
        (self.region, self.spot.stack) == (other.region, other.spot.stack)
    }

    /// Another slot of the same stack.
    #[inline(always)]
    pub(crate) fn at_slot(self, slot: u16) -> Self {
        Self { spot: Spot { slot, ..self.spot }, ..self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TerminalId {
    pub slot: u16,
    pub district: DistrictIndex,
    pub terminal: u16,
}

/// What is at a place.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Lookup<T> {
    Found(T),
    Unloaded(RegionKey),
    Nothing,
}

impl<T> Lookup<T> {
    #[inline]
    pub(crate) fn found(self) -> Option<T> {
        match self {
            Self::Found(found) => Some(found),
            _ => None,
        }
    }

    #[inline(always)]
    pub(crate) fn and_then<U>(self, next: impl FnOnce(T) -> Option<U>) -> Lookup<U> {
        match self {
            Self::Found(found) => next(found).map_or(Lookup::Nothing, Lookup::Found),
            Self::Unloaded(key) => Lookup::Unloaded(key),
            Self::Nothing => Lookup::Nothing,
        }
    }
}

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
    /// Since each was last asked for: a plain table has changed, and a node or a link has.
    plain_changed: bool,
    nodes_changed: bool,
    /// Whether every region has the tables of exact search.
    pub has_exact: bool,
}

impl Tables {
    pub(crate) fn new(rules: Arc<Rules>, catalog: Arc<Catalog>) -> Self {
        let (slots, ordered, islands) = Default::default();
        Self {
            rules,
            catalog,
            regions: Vec::new(),
            slots,
            ordered,
            islands,
            unlabelled: Vec::new(),
            plain_changed: false,
            nodes_changed: false,
            has_exact: false,
        }
    }

    /// The region in a slot that is in use.
    #[inline]
    pub(crate) fn region(&self, slot: u16) -> &RegionTables {
        self.regions[usize::from(slot)].as_deref().expect("a node's region is loaded")
    }

    pub(crate) fn slot_count(&self) -> usize {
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

    /// The live cluster of a place's column, which is not read.
    #[inline]
    pub(crate) fn cluster_at(&self, place: Place) -> Option<&Cluster> {
        let key = self.rules.grid.region_of(place);
        let (stack, _) = StackIndex::locate(key, place.column())?;
        self.region(*self.slots.get(&key)?).live.clusters[stack.get()].as_deref()
    }

    pub(crate) fn place(&self, node: Node) -> Option<Place> {
        let cluster = self.region(node.region).live.clusters[node.spot.stack.get()].as_ref()?;
        Some(cluster.place(cluster.slots[usize::from(node.spot.slot)]))
    }

    /// The terminal on the other side of a gate.
    pub(crate) fn far_end(&self, gate: &Gate, tier: Tier) -> Lookup<TerminalId> {
        self.locate(gate.there).and_then(|Node { region: slot, spot }| {
            let hierarchy = self.region(slot).tier(tier);
            let word = hierarchy.clusters[spot.stack.get()].as_ref()?.stack.word(spot.slot);
            let (district, terminal) = hierarchy.terminal_at(spot)?;
            let sealed = tier == Tier::Live && gate.direction.is_none() && word.is_sealed();
            (!sealed).then_some(TerminalId { slot, district, terminal })
        })
    }

    pub(crate) fn insert(&mut self, slot: u16, mut tables: RegionTables) {
        let key = tables.key;
        tables.exact = self.has_exact.then(|| ExactTables::new(&self.rules));
        self.regions.resize(self.regions.len().max(usize::from(slot) + 1), None);
        self.regions[usize::from(slot)] = Some(Arc::new(tables));
        self.slots.insert(key, slot);
        self.ordered.insert(key, slot);
        self.unlabelled.push(key);
        self.forget_marks(key);
        self.forget_node_marks(key);
    }

    pub(crate) fn remove(&mut self, key: RegionKey) -> Option<Arc<RegionTables>> {
        let slot = self.slots.remove(&key)?;
        self.ordered.remove(&key);
        self.unlabelled.push(key);
        self.forget_marks(key);
        self.forget_node_marks(key);
        self.regions[usize::from(slot)].take()
    }

    /// Notes a region that has come to exist.
    pub(crate) fn add_to_catalog(&mut self, catalog: &Arc<Catalog>, key: RegionKey) {
        self.catalog = Arc::clone(catalog);
        self.unlabelled.push(key);
    }

    /// After an error the region must be removed.
    pub(crate) fn repair(
        &mut self,
        graph: &BodyGraph,
        fixtures: &Fixtures,
        repair: &Repair,
        workshop: &mut Workshop,
    ) -> Result<()> {
        let Some(&slot) = self.slots.get(&graph.key) else { return Ok(()) };
        let Some(tables) = self.regions[usize::from(slot)].as_mut().map(Arc::make_mut) else {
            return Ok(());
        };
        let islands = Arc::clone(&tables.islands);
        let lost_marks = tables.repair(graph, &self.rules, fixtures, repair, workshop)?;
        // A link's far end may have been blocked, which its own region's islands don't show.
        if !Arc::ptr_eq(&islands, &tables.islands) || islands.has_links() {
            self.unlabelled.push(graph.key);
        }
        if lost_marks {
            self.forget_marks(graph.key);
        }
        if repair.has_plain() {
            self.forget_node_marks(graph.key);
        }
        Ok(())
    }

    /// Must follow every change, before the next search. Says whether there was any.
    pub(crate) fn relabel(&mut self) -> bool {
        let changed = std::mem::take(&mut self.unlabelled);
        if !changed.is_empty() {
            self.islands = Arc::new(self.islands.relabelled(self, &changed));
        }
        !changed.is_empty()
    }

    /// Whether a plain table has changed since the last call, which voids a survey.
    pub(crate) fn take_plain_changed(&mut self) -> bool {
        std::mem::take(&mut self.plain_changed)
    }

    /// A copy in which only `keys`, which are sorted, are loaded. It keeps its landmarks: those
    /// of a larger graph are still a bound.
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

    pub(super) fn set_marks(&mut self, slot: u16, marks: Option<RegionMarks>) {
        if let Some(tables) = &mut self.regions[usize::from(slot)] {
            Arc::make_mut(tables).marks = marks;
        }
    }

    /// Drops the landmarks of a region's whole block, as new ways may have made them too long.
    fn forget_marks(&mut self, key: RegionKey) {
        self.plain_changed = true;
        for tables in self.regions.iter_mut().flatten() {
            if tables.marks.is_some() && block_of(tables.key) == block_of(key) {
                Arc::make_mut(tables).marks = None;
            }
        }
    }
}

/// The tables of exact search.
impl Tables {
    /// Gives every region those tables from now on, and builds the jumps that are missing.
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
                region
                    .exact
                    .iter()
                    .for_each(|exact| _ = exact.jumps(region, &self.rules, stack, &mut builder));
            }
        });
    }

    pub(crate) fn exact_bytes_per_node(&self) -> u64 {
        if self.has_exact { bytes_per_slot(&self.rules) as u64 } else { 0 }
    }

    /// Whether a node or a link has changed since the last call, which voids a survey of nodes.
    pub(crate) fn take_nodes_changed(&mut self) -> bool {
        std::mem::take(&mut self.nodes_changed)
    }

    pub(super) fn set_node_marks(&mut self, slot: u16, marks: Arc<NodeMarks>) {
        let tables = self.regions[usize::from(slot)].as_mut().map(Arc::make_mut);
        if let Some(exact) = tables.and_then(|tables| tables.exact.as_mut()) {
            exact.marks = Some(marks);
        }
    }

    fn forget_node_marks(&mut self, key: RegionKey) {
        self.nodes_changed = true;
        for tables in self.regions.iter_mut().flatten() {
            if tables.exact.as_ref().is_some_and(|exact| exact.marks.is_some())
                && block_of(tables.key) == block_of(key)
                && let Some(exact) = &mut Arc::make_mut(tables).exact
            {
                exact.marks = None;
            }
        }
    }
}
