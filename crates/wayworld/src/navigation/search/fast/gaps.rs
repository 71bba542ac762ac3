//! Ways across the gaps that are left where gates have been thinned, found node by node.

use super::Fast;
use crate::navigation::search::coarse::Coarse;
use crate::navigation::search::fine::{Bounds, Fine};
use crate::navigation::search::walk::{Cursor, Walk};
use crate::navigation::tables::{Cost, Node};

/// The nodes that may be expanded to find firm ground, and to get across a gap.
const BUDGETS: [usize; 2] = [1024, 8192];
const MAX_ESCAPES: u32 = 4;

impl Fast {
    /// If a node lies where gates are thinned and serve it badly, the nearest node of its island
    /// that they serve well, searching `outward` from it or backwards.
    pub(super) fn firm_ground(
        &mut self,
        walk: &Walk<'_>,
        fine: &mut Fine,
        node: Node,
        outward: bool,
    ) -> Option<Node> {
        let origin = Some(walk.at(node)).filter(|at| !at.cluster.parts.is_firm(node.spot.slot))?;
        let island = walk.island(&origin);
        let (firm, _) = self.flood(walk, fine, (node, outward), BUDGETS[0], |_, at| {
            (at.cluster.parts.is_firm(at.node.spot.slot) && walk.island(at) == island)
                .then_some(at.node)
        })?;
        Some(firm)
    }

    /// If the gates have led nowhere far, makes the lead go on to a terminal that they didn't reach.
    pub(super) fn escape(&mut self, walk: &Walk<'_>, fine: &mut Fine) -> bool {
        self.escapes += 1;
        if self.escapes > MAX_ESCAPES || !self.coarse.is_small() {
            return false;
        }
        let island = walk.island(&walk.at(self.entry()));
        let found = self.flood(walk, fine, (self.entry(), true), BUDGETS[1], |coarse, at| {
            (coarse.visit_at(walk, at.node)?.is_none() && walk.island(at) == island)
                .then_some(at.node)
        });
        let Some((node, _)) = found else { return false };
        fine.trace(node, &mut self.spare);
        self.lead.extend(&self.spare[1..]);
        true
    }

    /// Looks backwards from the one target for a terminal that has been reached, and ends there.
    pub(super) fn bridge_to_target(&mut self, walk: &Walk<'_>, fine: &mut Fine, targets: &[Node]) {
        let &[target] = targets else { return };
        let found = self.flood(walk, fine, (target, false), BUDGETS[1], |coarse, at| {
            Some((at.node, coarse.visit_at(walk, at.node)??))
        });
        if let Some(((node, visit), rest)) = found {
            fine.trace_onward(node, &mut self.bridge);
            self.coarse.end_at(visit, walk.rules.rough(rest));
        }
    }

    /// What `accept` gives for the nearest node that it likes, and the cost between the two.
    fn flood<T>(
        &mut self,
        walk: &Walk<'_>,
        fine: &mut Fine,
        (origin, outward): (Node, bool),
        budget: usize,
        accept: impl Fn(&Coarse, &Cursor<'_>) -> Option<T>,
    ) -> Option<(T, Cost)> {
        fine.begin(walk, Bounds::NONE);
        fine.seed(walk, &walk.at(origin), &self.nowhere);
        for _ in 0..budget {
            self.flooded += 1;
            let (at, cost) = fine.next(walk)?;
            if let Some(found) = accept(&self.coarse, &at) {
                return Some((found, cost));
            }
            match outward {
                true => fine.expand(walk, &self.nowhere, &at, cost),
                false => fine.expand_backwards(walk, &self.nowhere, &at, cost),
            }
        }
        None
    }
}
