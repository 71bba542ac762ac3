//! Finds dangling links: those with an end where no body has a node, so that no route can use them.
//!
//! An end is checked at the end of a commit in which its link was added, its region arrived or the
//! voxels around it were edited. So a floor and its ladder may be built in either order in one
//! tick.

use std::collections::BTreeSet;

use super::residents::Residents;
use crate::base::space::Place;
use crate::navigation::graph::{LinkId, Volume};
use crate::navigation::search::View;
use crate::stream::StreamEvent;

#[derive(Default)]
pub(super) struct DanglingLinks {
    /// The ends that have been reported. They are kept while their region is unloaded, so that each
    /// is reported once however often the region reloads.
    known: BTreeSet<(LinkId, Place)>,
    /// Where the next [`check`](Self::check) looks at the ends of links.
    pub to_check: Vec<Volume>,
}

impl DanglingLinks {
    /// Gives an event for each end that is newly without a node.
    pub(super) fn check(&mut self, view: &View, residents: &Residents) -> Vec<StreamEvent> {
        let mut events = Vec::new();
        if self.to_check.is_empty() {
            return events;
        }
        self.known.retain(|&(link, _)| view.fixtures.link(link).is_ok());
        for end in self.to_check.drain(..).flat_map(|volume| view.fixtures.links_in(volume)) {
            let (key, link, place) = (view.grid().region_of(end.here), end.id, end.here);
            let has_node = match residents.get(key) {
                Some(loaded) => loaded.graph.bodies.iter().any(|body| body.find(place).is_some()),
                None if view.catalog().contains(key) => continue,
                None => false,
            };
            if has_node {
                self.known.remove(&(link, place));
            } else if self.known.insert((link, place)) {
                events.push(StreamEvent::LinkDangling { key, link, place });
            }
        }
        events
    }

    /// In order of link. Links that were removed since the last check are left out.
    pub(super) fn iter(&self, view: &View) -> impl Iterator<Item = (LinkId, Place)> {
        self.known.iter().copied().filter(|&(link, _)| view.fixtures.link(link).is_ok())
    }
}
