//! Whether a walker that needs a way back would still have a goal that it can go to and come back
//! from.

use super::meter::Meter;
use super::trial_graph::{CLOSED, Labels, UNSEEN, each_arrival, each_move};
use crate::Result;
use crate::base::space::RegionKey;
use crate::navigation::graph::LinkId;
use crate::navigation::search::node_flood::NodeFlood;
use crate::navigation::search::walk::{Cursor, Walk};
use crate::navigation::search::way_back::{footholds, is_caught};
use crate::navigation::tables::{Lookup, Node};

/// The labels of a node that leads to the start, and of one that the start leads to as well.
const LEADS_HOME: u32 = 0;
const BOTH_WAYS: u32 = 1;

/// The strongly connected component of the last start, which serves any other start in it.
#[derive(Debug, Default)]
pub(super) struct RoundTrips {
    labels: Labels,
    /// False after a start in a door or an obstacle, whose way back may end outside that.
    is_component: bool,
    way_out: NodeFlood,
    to_visit: Vec<Node>,
    /// The unloaded regions into which the component may extend.
    unloaded: Vec<RegionKey>,
}

impl RoundTrips {
    pub(super) fn clear(&mut self) {
        self.labels.clear();
    }

    /// Whether a start has one of `targets` in its component. `closed` labels what the obstacles
    /// close.
    pub(super) fn exist(
        &mut self,
        walk: &Walk<'_>,
        (closed, severed): (&Labels, &[LinkId]),
        start: &Cursor<'_>,
        targets: &[Node],
        meter: &mut Meter,
    ) -> Result<bool> {
        let (Self { labels, is_component, way_out, to_visit, unloaded }, is_free) =
            (self, !is_caught(walk, start));
        if !(*is_component && is_free && labels.get(start.node) == BOTH_WAYS) {
            *is_component = is_free;
            labels.clear();
            unloaded.clear();
            to_visit.clear();
            to_visit.extend(
                footholds(walk, start.node, way_out).filter(|&it| closed.get(it) != CLOSED),
            );
            to_visit.iter().for_each(|&node| labels.set(&walk.at(node), LEADS_HOME));
            for (old, new) in [(UNSEEN, LEADS_HOME), (LEADS_HOME, BOTH_WAYS)] {
                labels.set(start, new);
                to_visit.push(start.node);
                while let Some(node) = to_visit.pop() {
                    let mut visit = |found: Lookup<Cursor<'_>>| match found {
                        Lookup::Found(at)
                            if labels.get(at.node) == old && closed.get(at.node) != CLOSED =>
                        {
                            labels.set(&at, new);
                            to_visit.push(at.node);
                        }
                        Lookup::Unloaded(key) if !unloaded.contains(&key) => unloaded.push(key),
                        _ => {}
                    };
                    match new {
                        LEADS_HOME => each_arrival(walk, severed, &walk.at(node), visit),
                        _ => each_move(walk, severed, &walk.at(node), |found, _| visit(found)),
                    }
                    meter.spend(1)?;
                }
            }
        }
        let exists = targets.iter().any(|&target| labels.get(target) == BOTH_WAYS);
        meter.need(unloaded.iter().copied().filter(|_| !exists)).map(|()| exists)
    }
}
