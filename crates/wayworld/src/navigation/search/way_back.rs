//! Whether a walker could come back from where it is sent. Fleeing, hiding and closest goals choose
//! their own ends, and must not strand it at the foot of a drop.

use super::node_flood::NodeFlood;
use super::walk::{Cursor, Walk};
use crate::navigation::tables::Node;

/// The most nodes that are searched for a way out of an obstacle or a door.
const MAX_WAY_OUT_NODES: usize = 1 << 16;

/// The nodes of which a walker must be able to get back to one: its start. If nobody could come back
/// to that, as in an obstacle, they are the first nodes outside.
pub(super) fn footholds<'f>(
    walk: &'f Walk<'_>,
    start: Node,
    flood: &'f mut NodeFlood,
) -> impl Iterator<Item = Node> + 'f {
    let is_caught = |at: &Cursor<'_>| {
        let flags = walk.word(at);
        let mut doors = walk.view.fixtures.barriers_at(walk.rules.body, at.place());
        at.slot.is_passing() || flags.is_sealed() || flags.is_near_door() && doors.next().is_some()
    };
    flood.run(walk, start, MAX_WAY_OUT_NODES, is_caught, |at| at.node == start && !is_caught(at));
    flood.nodes().filter(move |&node| node == start || !is_caught(&walk.at(node)))
}
