//! A stack's jumps and ladders as links, at what they cost one profile.
//!
//! None costs less than walking between its ends could, so no heuristic has to allow for them.

use super::rules::Rules;
use crate::base::space::{Column, Direction};
use crate::navigation::graph::{
    BakedLink, Link, LinkCourse, LinkEnd, LinkId, LinkKind, MAX_EXTRA_COST,
};

/// A jump or a ladder costs this many times its length and height together.
const COST_PER_CELL: f64 = 2.0;

impl Rules {
    /// `origin` is the first column of the link's stack.
    pub(crate) fn link_end(&self, origin: Column, baked: &BakedLink) -> LinkEnd {
        let LinkCourse { ends: [here, there], shaft } = baked.course(origin);
        let is_two_way = baked.leaves && baked.arrives;
        let is_forward = if is_two_way { here < there } else { baked.leaves };
        let (from, to) = if is_forward { (here, there) } else { (there, here) };
        let (grid, rise) = (&self.grid, to.y - from.y);
        let cells = grid.lattice.distance(from.column(), to.column())
            + f64::from(rise.abs()) * grid.height_step / grid.cell;
        let for_height = |rise: i32| self.cells(self.step(Direction(0), [0; 2], rise));
        let cost = COST_PER_CELL * cells * self.cells(self.least_step()).max(1.0)
            + for_height(rise).midpoint(for_height(if is_two_way { -rise } else { rise }));
        let kind = if shaft.is_some() { LinkKind::Ladder } else { LinkKind::Jump };
        let mut link =
            Link::new(kind, from, to).with_cost(cost.min(MAX_EXTRA_COST)).with_two_way(is_two_way);
        link.shaft = shaft;
        LinkEnd { id: LinkId::of_baked(shaft.is_some(), [from, to]), link, here, there }
    }
}
