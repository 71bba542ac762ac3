//! A region whose search tables have not been built.
//!
//! It holds all that the tables would be built from, as the last commit left it. Meanwhile it makes
//! *bare* clusters for the stacks that are read. Those have nodes and costs but no portals, which
//! is enough for snaps, rays, floods and single steps.

use std::sync::Arc;

use super::cluster::{Cluster, bare_cluster};
use super::rules::Rules;
use super::surface::{Surface, Tier};
use crate::navigation::graph::{BodyGraph, Fixtures, FlagSnapshot, PerStack, Region, StackIndex};

#[derive(Debug)]
pub(super) struct BareRegion {
    pub region: Arc<Region>,
    pub rules: Arc<Rules>,
    pub fixtures: Arc<Fixtures>,
    pub flags: FlagSnapshot,
    pub clusters: PerStack<Box<Cluster>>,
}

impl BareRegion {
    pub(super) fn graph(&self) -> &BodyGraph {
        &self.region.bodies[self.rules.body]
    }

    pub(super) fn surface(&self, tier: Tier) -> Surface<'_> {
        let Self { rules, fixtures, flags, .. } = self;
        Surface { graph: self.graph(), rules, fixtures, flags: Some(flags), tier }
    }

    /// `None` if the stack has no nodes.
    pub(super) fn cluster(&self, index: StackIndex) -> Option<&Cluster> {
        if let Some(cluster) = self.clusters.get(index) {
            return Some(cluster);
        }
        let cluster = bare_cluster(self.surface(Tier::Live), index)?;
        Some(self.clusters.get_or_init(index, || Box::new(cluster)))
    }

    /// The memory of the clusters that have been made.
    pub(super) fn cache_bytes(&self) -> usize {
        let clusters = StackIndex::all().filter_map(|index| self.clusters.get(index));
        self.clusters.page_bytes() + clusters.map(|cluster| cluster.bytes()).sum::<usize>()
    }
}
