//! The count of occupants in each node's atomic word.

use super::View;
use crate::graph::Stack;
use crate::space::Place;
use crate::tables::Tables;

impl View {
    /// How many occupants a loaded node had at the last [commit](crate::crowd::Occupancy::commit)
    /// of the world's occupancy, up to 65,535. Any thread may ask, and none waits.
    pub fn occupant_count(&self, place: impl Into<Place>) -> u16 {
        let place = place.into();
        self.tables
            .iter()
            .find_map(|tables| node_at(tables, place))
            .map_or(0, |(stack, slot)| stack.count(slot))
    }

    pub(crate) fn set_occupant_counts(&self, places: &[Place], count: impl Fn(Place) -> u16) {
        // A write waits for all that came before it, so a batch is read first: then its cache
        // misses overlap.
        const BATCH: usize = 32;
        for (tables, places) in self
            .tables
            .iter()
            .flat_map(|tables| places.chunks(BATCH).map(move |batch| (tables, batch)))
        {
            let mut nodes = [None; BATCH];
            nodes.iter_mut().zip(places).for_each(|(node, &place)| *node = node_at(tables, place));
            let old = nodes.map(|node| node.map(|(stack, slot)| stack.count(slot)));
            for ((node, old), &place) in nodes.into_iter().zip(old).zip(places) {
                let new = count(place);
                node.filter(|_| old != Some(new))
                    .inspect(|(stack, slot)| stack.set_count(*slot, new));
            }
        }
    }
}

fn node_at(tables: &Tables, place: Place) -> Option<(&Stack, u16)> {
    let node = tables.locate(place).found()?;
    let clusters = &tables.region(node.region).live.clusters;
    Some((&*clusters[node.spot.stack.get()].as_ref()?.stack, node.spot.slot))
}
