//! Decides when a follower needs a new path to its target.

use crate::base::space::Place;
use crate::crowd::agents::{Agents, Follow, Task};
use crate::crowd::{Occupancy, Occupant, StuckReason};
use crate::navigation::search::squared_distance;

/// A walking follower searches again once its target has moved this part of the gap between them.
const DRIFT_PER_GAP: f64 = 0.25;

/// Requests paths for the followers whose targets have moved far enough to matter.
pub(super) fn track_targets(agents: &mut Agents, occupancy: &Occupancy) {
    let mut next = 0;
    while let Some(&index) = agents.groups().followers.range(next..).next() {
        next = index + 1;
        if let Task::Follow(follow) = agents[index].task {
            track(agents, occupancy, index, follow);
        }
    }
}

fn track(agents: &mut Agents, occupancy: &Occupancy, index: u32, follow: Follow) {
    let place = match follow.target {
        Occupant::Agent(id) => agents.find(id).ok().map(|target| agents[target].place()),
        target => occupancy.place_of(target),
    };
    let Some(place) = place else {
        if !matches!(agents[index].stuck, Some(StuckReason::TargetGone | StuckReason::NoFooting)) {
            agents.set_task(index, Task::Follow(Follow::new(follow.target, follow.range_cells)));
            agents.set_stuck(index, Some(StuckReason::TargetGone));
        }
        return;
    };
    let grid = &agents.grid;
    let cells_from = |from: Place| squared_distance(grid, from, place).sqrt() / grid.cell;
    let gap = cells_from(agents[index].place());
    let range = follow.range_cells.max(Follow::BESIDE_CELLS);
    let is_due = follow.last_seen.map(cells_from).is_none_or(|drift| match follow.is_resting {
        true => drift > range || drift > 0.0 && gap > range,
        false => drift > (gap * DRIFT_PER_GAP).max(1.0),
    });
    if is_due {
        agents.chase(index, place);
    }
}
