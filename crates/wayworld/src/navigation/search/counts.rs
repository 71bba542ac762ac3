//! The count of occupants in each node's atomic word.

use super::View;
use crate::base::space::Place;
use crate::navigation::graph::Stack;
use crate::navigation::tables::{Cluster, prefetch};

impl View {
    /// How many occupants a loaded node had at the last [commit](crate::crowd::Occupancy::commit)
    /// of the world's occupancy, up to 65,535. Any thread may ask, and none waits.
    pub fn occupant_count(&self, place: impl Into<Place>) -> u16 {
        let place = place.into();
        self.tables
            .iter()
            .find_map(|tables| node_at(tables.cluster_at(place)?, place))
            .map_or(0, |(stack, slot)| stack.count(slot))
    }

    pub(crate) fn set_occupant_counts(&self, places: &[Place], count: impl Fn(Place) -> u16) {
        // Each count is at the end of a chain of cache misses, and those of a batch overlap.
        const BATCH: usize = 32;
        for (tables, places) in self
            .tables
            .iter()
            .flat_map(|tables| places.chunks(BATCH).map(move |batch| (tables, batch)))
        {
            let (mut clusters, mut nodes) = ([None; BATCH], [None; BATCH]);
            for (cluster, &place) in clusters.iter_mut().zip(places) {
                *cluster = tables.cluster_at(place).inspect(|cluster| cluster.ask_for());
            }
            for (cluster, place) in clusters.iter().zip(places) {
                let Some(cluster) = cluster else { continue };
                prefetch(cluster.top(*place));
                prefetch(&*cluster.stack);
            }
            for ((node, cluster), &place) in nodes.iter_mut().zip(clusters).zip(places) {
                *node = cluster.and_then(|cluster| node_at(cluster, place));
            }
            nodes.iter().flatten().for_each(|&(stack, slot)| prefetch(stack.word_cell(slot)));
            let mut counts = [0; BATCH];
            counts.iter_mut().zip(places).for_each(|(new, &place)| *new = count(place));
            for (node, new) in nodes.into_iter().zip(counts) {
                node.inspect(|(stack, slot)| stack.set_count(*slot, new));
            }
        }
    }
}

#[inline]
fn node_at(cluster: &Cluster, place: Place) -> Option<(&Stack, u16)> {
    Some((&cluster.stack, cluster.find(place)?))
}
