//! Writes the count of occupants, which each node keeps in an atomic word.

use super::view::View;
use crate::base::space::Place;
use crate::navigation::graph::Stack;
use crate::navigation::tables::{Cluster, prefetch};

/// Stores `count(place)` on the node at each place, in every profile's tables.
pub(super) fn set_occupant_counts(view: &View, places: &[Place], count: impl Fn(Place) -> u16) {
    // Finding a count takes a chain of cache misses. Working a batch at a time, one stage after
    // another, lets the misses overlap.
    const BATCH: usize = 32;
    let batches = |tables| places.chunks(BATCH).map(move |batch| (tables, batch));
    for (tables, places) in view.tables.iter().flat_map(batches) {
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

#[inline]
pub(super) fn node_at(cluster: &Cluster, place: Place) -> Option<(&Stack, u16)> {
    Some((&cluster.stack, cluster.find(place)?))
}
