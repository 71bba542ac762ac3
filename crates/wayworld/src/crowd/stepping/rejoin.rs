//! Leads an agent that has stepped off its path back onto it, in a straight line.

use crate::crowd::agents::AgentState;
use crate::navigation::search::{Cursor, Lane, Walk, Waypoint};

/// The nodes of a path that the straight line may replace.
const MAX_REPLACED: usize = 12;

/// Scratch memory.
#[derive(Debug, Default)]
pub(super) struct Rejoin {
    lane: Lane,
    nodes: Vec<Waypoint>,
}

impl Rejoin {
    /// Makes an agent's path start beside `from`, and join the old one as far along as it can,
    /// over ground that is no dearer. Returns false, and leaves the path, if no line is clear.
    pub(super) fn mend_path<'w>(
        &mut self,
        agent: &mut AgentState,
        walk: &Walk<'w>,
        from: &Cursor<'w>,
    ) -> bool {
        let mut count = agent.replaceable(walk.lattice(), MAX_REPLACED);
        let path = &mut agent.path;
        let weights = path.iter().take(count).map(|node| node.weight);
        let weight = weights.max().filter(|&weight| weight > 0).unwrap_or(walk.weight(from));
        if walk.weight(from) > weight {
            return false;
        }
        while let Some(end) = count.checked_sub(1).and_then(|skipped| path.ahead(skipped)) {
            // A node that is farther than steps could have taken the agent lies beyond a link.
            let cells = walk.lattice().distance(from.column(), end.place.column());
            if cells <= 2.0 * count as f64 + 2.0
                && let Some(to) = walk.locate(end.place).found()
                && self.lane.lay_straight(walk, from, &to, weight, &mut self.nodes)
            {
                path.skip(count);
                self.nodes.iter().for_each(|&node| path.prepend(node));
                return true;
            }
            count = if count > 4 { count / 3 } else { count - 1 };
        }
        false
    }
}
