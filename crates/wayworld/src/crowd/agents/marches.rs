//! Groups that are moving under a `GroupOrder`. Each is a *march*, and its members are *marchers*.
//! An agent leaves its group when it arrives or gets another order.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::space::{Grid, Place};
use crate::crowd::discs::Vector;
use crate::navigation::search::Walker;

const STRIDE_NODES: usize = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct March {
    /// The shared route for each walker, from the group's middle to its goal.
    pub routes: Vec<(Walker, Vec<Place>)>,
    /// The width of the formation, across its direction of travel.
    pub width_cells: u8,
    pub keeps_together: bool,
}

impl March {
    pub(crate) fn route_of(&self, walker: Walker) -> Option<&[Place]> {
        self.routes.iter().find(|it| it.0 == walker).map(|it| &it.1[..])
    }

    /// A route's mean step around the node `at`, in cells. Averaging removes the grid's zigzag.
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
    /// The index of the node on the group's route that the member is level with.
    pub passed: usize,
    /// The cells from that node to the route's end, plus its slot's offset along the route.
    pub cells_left: f32,
    /// The direction to face on reaching its slot.
    pub facing: Vector,
    /// In world units a second.
    pub speed_limit: Option<f32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Marches {
    /// The marches by id, each with its number of members.
    all: BTreeMap<u64, (March, u32)>,
    /// By the agent's index.
    pub marchers: BTreeMap<u32, Marcher>,
}

impl Marches {
    /// Adds a march and returns its id. The march is removed when its last member leaves.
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

    /// Checks marches that were read from a save. Agent indices must be below `end`.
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
