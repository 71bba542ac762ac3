//! Moves agents from node to node. Each holds one node, and claims the next before it steps there.
//!
//! Each agent that is due takes its turn, in order of priority. The method is priority inheritance
//! with backtracking, or PIBT (Okumura, Machida, Défago and Tamura, 2019), with each agent on a
//! path of its own and steps that take several ticks.
//!
//! Invariants: no two agents hold one node, no two steps cross, and no step makes two footprints
//! overlap.
//!
//! A crowd asks two things of a way of moving: [`Footing`] puts agents on the land and takes them
//! off, and [`Stepping::advance`] moves them for a tick. In return stepping reads paths, and
//! reports through [`Agents`]: `arrive`, `search_again`, `request_search`,
//! `wait_for_regions`, `set_stuck` and `note_new_needs`. It stages each move in the occupancy.

mod arrival;
mod claims;
mod detour;
mod footing;
mod footprints;
mod homing;
mod push;
mod riding;
mod sidestep;
mod traffic;
mod turn;
mod wide;

use std::collections::BTreeSet;

pub(crate) use arrival::meets;
use claims::Claims;
pub(crate) use footing::{Aftermath, Footing, Landing};
use traffic::{Scratch, Traffic};

use super::Occupancy;
use super::agents::Agents;
use crate::base::space::Place;
use crate::navigation::search::View;
use crate::navigation::tables::prefetch;

/// Agents whose memory is prefetched together.
const BATCH: usize = 16;

#[derive(Debug, Default)]
pub(crate) struct Stepping {
    claims: Claims,
    /// The agents that have found no node to stand on.
    unplaced: BTreeSet<u32>,
    /// The agents that are due in this tick, as sort keys: the priority's key above a 32-bit index.
    turns: Vec<u128>,
    scratch: Scratch,
}

impl Stepping {
    pub(crate) fn footing<'a>(
        &'a mut self,
        agents: &'a mut Agents,
        occupancy: &'a mut Occupancy,
    ) -> Footing<'a> {
        self.claims.reserve(agents.end() as usize);
        let Self { claims, unplaced, scratch, .. } = self;
        Footing { agents, occupancy, claims, unplaced, nearby: &mut scratch.nearby }
    }

    /// The work of the searches that the last tick's moves took.
    pub(crate) fn work(&self) -> u64 {
        self.scratch.nearby.work
    }

    pub(crate) fn restore_work(&mut self, work: u64) {
        self.scratch.nearby.work = work.min(u32::MAX.into());
    }

    /// Moves the agents for one tick.
    pub(crate) fn advance(&mut self, agents: &mut Agents, occupancy: &mut Occupancy, world: &View) {
        let clock = agents.clock;
        self.scratch.nearby.work = 0;
        let turns = sort_due(&mut self.turns, agents);
        let (claims, scratch) = (&mut self.claims, &mut self.scratch);
        let traffic = &mut Traffic { agents, clock, occupancy, claims, scratch };
        let batches = turns.chunks(BATCH).map(|batch| batch.iter().map(|&turn| turn as u32));
        for (batch, next) in batches.clone().zip(batches.skip(1).map(Some).chain([None])) {
            next.into_iter().flatten().for_each(|index| traffic.agents[index].prefetch());
            prefetch_ground(traffic.agents, world, batch.clone());
            for index in batch {
                // A fast agent takes several steps in one tick.
                while traffic.agents.wake_times()[index as usize] < clock.end_moment()
                    && traffic.agents[index].stay.tick != clock.tick
                {
                    turn::take_turn(traffic, world, index);
                }
            }
        }
    }
}

/// Lists the agents that are due in `turns`, and returns that part of it, by priority.
fn sort_due<'t>(turns: &'t mut Vec<u128>, agents: &Agents) -> &'t [u128] {
    let (clock, mut count) = (agents.clock, 0);
    // Every index is written and only the due ones are counted, which needs no branch.
    turns.resize(agents.end() as usize + 1, 0);
    for (index, &wake_time) in (0..).zip(agents.wake_times()) {
        turns[count] = index;
        count += usize::from(wake_time < clock.end_moment());
    }
    let due = &mut turns[..count];
    for at in 0..count {
        due.get(at + BATCH / 2).inspect(|&&later| agents[later as u32].prefetch());
        due[at] |= agents[due[at] as u32].priority(clock).key() << 32;
    }
    due.sort_unstable();
    due
}

/// Prefetches the nodes that a batch's steps will read. A step is a chain of cache misses, and
/// following the whole batch's chains one link at a time lets the misses overlap.
fn prefetch_ground(agents: &Agents, world: &View, batch: impl Iterator<Item = u32> + Clone) {
    let mut clusters = [None; BATCH];
    for (cluster, agent) in clusters.iter_mut().zip(batch.clone().map(|index| &agents[index])) {
        *cluster = world.tables_for(agent.walker).ok().and_then(|t| t.cluster_at(agent.place()));
        cluster.inspect(|cluster| cluster.ask_for());
        agent.path.prefetch();
    }
    for (cluster, agent) in clusters.into_iter().zip(batch.map(|index| &agents[index])) {
        let Some(cluster) = cluster else { continue };
        let here = agent.place();
        let next = agent.path.next_place().unwrap_or(here);
        for place in [here, next, Place { z: here.z.midpoint(next.z), ..next }] {
            prefetch(cluster.top(place));
        }
    }
}
