//! Gives agents that had no route another chance after the world has changed.
//!
//! A pass asks whether each refused agent could reach its goal, which lists no nodes, and queues
//! a search only where one could succeed. A pass may take several ticks.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::worker::ANSWER_WORK;
use crate::crowd::StuckReason;
use crate::crowd::agents::{Agents, Plan};
use crate::navigation::search::{Reach, Search, View};

/// The work of one reachability test: `REACH_WORK`, plus `LOOK_UP_RATIO` times the work of listing
/// the goal's targets.
const REACH_WORK: i64 = 24;
const LOOK_UP_RATIO: i64 = 4;

/// How the world has changed. Each kind includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Cause {
    #[default]
    Nothing,
    /// Regions have been loaded or unloaded.
    Streaming,
    /// An edit, door, link or block has changed, so a trip that failed may now succeed too.
    LastingChange,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Rechecks {
    /// The agents that the present pass has yet to look at.
    pub pending: VecDeque<u32>,
    /// Why the present pass began.
    cause: Cause,
    /// What has happened since then.
    next_cause: Cause,
}

impl Rechecks {
    pub(super) fn schedule(&mut self, cause: Cause) {
        self.next_cause = self.next_cause.max(cause);
    }

    /// Continues the pass for about `allowed` work, and returns the work done.
    pub(super) fn run(
        &mut self,
        agents: &mut Agents,
        world: &View,
        search: &mut Search,
        allowed: i64,
    ) -> u64 {
        let mut budget = allowed;
        if self.pending.is_empty() && self.next_cause != Cause::Nothing {
            self.cause = std::mem::take(&mut self.next_cause);
            self.pending.extend(&agents.groups().refused);
        }
        while budget > 0
            && let Some(index) = self.pending.pop_front()
        {
            budget -= ANSWER_WORK as i64;
            let agent = &agents[index];
            let (Plan::Refused, Some(request)) = (agent.plan, agent.request()) else {
                continue;
            };
            budget -= REACH_WORK + LOOK_UP_RATIO * request.goal.listing_work(&agents.grid) as i64;
            let reach = world.plan_reach(&request, search).and_then(|(reach, work)| {
                budget -= work as i64;
                let needs_land =
                    reach == Reach::Unreachable && world.may_be_behind_door(&request)?;
                Ok(if needs_land { Reach::NotLoaded(Vec::new()) } else { reach })
            });
            match reach {
                Ok(Reach::Reachable) => agents.request_search(index),
                Ok(Reach::NotLoaded(_)) if self.cause == Cause::LastingChange => {
                    agents.request_search(index)
                }
                Ok(Reach::BehindDoor(door)) => {
                    agents.set_stuck(index, Some(StuckReason::Door(door)))
                }
                Ok(Reach::Unreachable) if matches!(agent.stuck, Some(StuckReason::Door(_))) => {
                    agents.set_stuck(index, Some(StuckReason::Unreachable))
                }
                Ok(_) => {}
                Err(error) => agents.fail(index, error),
            }
        }
        allowed.abs_diff(budget)
    }
}
