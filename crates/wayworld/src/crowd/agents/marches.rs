//! The groups that are on their way. An agent leaves its group when it arrives or gets another order.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::space::{Grid, Place};
use crate::crowd::discs::Vector;
use crate::navigation::search::Walker;

const STRIDE_NODES: usize = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct March {
    /// From the group's middle to its point.
    pub routes: Vec<(Walker, Vec<Place>)>,
    /// The width of the formation, across its direction of travel.
    pub width_cells: u8,
    pub keeps_together: bool,
}

impl March {
    pub(crate) fn route_of(&self, walker: Walker) -> Option<&[Place]> {
        self.routes.iter().find(|it| it.0 == walker).map(|it| &it.1[..])
    }

    /// A route's mean step around one of its nodes, in cells. It leaves out the lattice's zigzag.
    pub(crate) fn stride(grid: &Grid, route: &[Place], at: usize) -> Vector {
        let (from, to) =
            (at.saturating_sub(STRIDE_NODES), (at + STRIDE_NODES).min(route.len() - 1));
        let apart = grid.lattice.displacement(route[from].column(), route[to].column());
        (Vector::from(apart) * (1.0 / (to - from).max(1) as f32)).at_most(2.0)
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Marcher {
    pub march: u64,
    /// Where it walks in the formation, from the left edge (-1) to the right (1).
    pub side: f32,
    /// The node of its group's route that it has drawn level with.
    pub passed: usize,
    /// The cells from there to the route's end, and on to its own rank.
    pub cells_left: f32,
    /// The way that it is to face on its slot.
    pub facing: Vector,
    /// In world units a second.
    pub speed_limit: Option<f32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Marches {
    /// Each with its number of members.
    all: BTreeMap<u64, (March, u32)>,
    /// By the agent's index.
    pub marchers: BTreeMap<u32, Marcher>,
}

impl Marches {
    /// It ends when the last of those who have joined it leaves.
    pub(crate) fn add(&mut self, march: March) -> u64 {
        let id = self.all.last_key_value().map_or(0, |(last, _)| last.wrapping_add(1));
        self.all.insert(id, (march, 0));
        id
    }

    pub(crate) fn join(&mut self, index: u32, marcher: Marcher) {
        self.all.entry(marcher.march).and_modify(|(_, members)| *members += 1);
        self.marchers.insert(index, marcher);
    }

    pub(super) fn leave(&mut self, index: u32) -> Option<Marcher> {
        let marcher = self.marchers.remove(&index)?;
        match self.all.get_mut(&marcher.march)? {
            (_, members @ 2..) => *members -= 1,
            _ => drop(self.all.remove(&marcher.march)),
        }
        Some(marcher)
    }

    #[inline]
    pub(crate) fn of(&self, index: u32) -> Option<(&March, &Marcher)> {
        let marcher = self.marchers.get(&index)?;
        Some((&self.all.get(&marcher.march)?.0, marcher))
    }

    /// The speed to which a group holds one of its members, in world units a second.
    #[inline]
    pub(crate) fn speed_limit(&self, index: u32) -> Option<f32> {
        self.marchers.get(&index)?.speed_limit
    }

    /// Whether those from a file could be a running crowd's, whose indices are below `end`.
    pub(super) fn is_plausible(&self, end: u32) -> bool {
        let mut places =
            self.all.values().flat_map(|(march, _)| &march.routes).flat_map(|(_, route)| route);
        let is_plausible = |(&index, marcher): (&u32, &Marcher)| {
            index < end
                && marcher.side.abs() < 1.1
                && marcher.facing.length() < 1.1
                && marcher.speed_limit.is_none_or(|it| it > 0.0)
        };
        places.all(|place| place.checked().is_ok()) && self.marchers.iter().all(is_plausible)
    }
}
