//! Gives each agent that is due its turn, in order of priority.
//!
//! The method is priority inheritance with backtracking, or PIBT (Okumura, Machida, Défago and
//! Tamura, 2019), with each agent on a path of its own and steps that take several ticks.
//! Invariants: no two agents hold one node, and no two steps cross.

use std::collections::BTreeSet;

use super::claims::Claims;
use super::footing::Footing;
use super::traffic::{Scratch, Traffic};
use super::turn::take_turn;
use crate::base::space::Place;
use crate::crowd::agents::Agents;
use crate::crowd::congestion::Congestion;
use crate::crowd::{Occupancy, Occupant};
use crate::navigation::search::View;
use crate::navigation::tables::prefetch;
use crate::{Error, Result};

/// Agents whose memory is prefetched together.
const BATCH: usize = 16;

#[derive(Debug, Default)]
pub(crate) struct Stepping {
    claims: Claims,
    /// The agents that have found no node to stand on.
    unplaced: BTreeSet<u32>,
    /// The agents that are due in this tick. Each has its priority's key above its 32-bit index.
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

    /// Moves the agents for one tick.
    pub(crate) fn advance(
        &mut self,
        agents: &mut Agents,
        congestion: &mut Congestion,
        occupancy: &mut Occupancy,
        world: &View,
    ) {
        let clock = agents.clock;
        let turns = sort_due(&mut self.turns, agents);
        let traffic =
            &mut Traffic::new(agents, congestion, occupancy, &mut self.claims, &mut self.scratch);
        let batches = turns.chunks(BATCH).map(|batch| batch.iter().map(|&turn| turn as u32));
        for (batch, next) in batches.clone().zip(batches.skip(1).map(Some).chain([None])) {
            next.into_iter().flatten().for_each(|index| traffic.agents[index].prefetch());
            prefetch_ground(traffic.agents, world, batch.clone());
            for index in batch {
                // A fast agent takes several steps in one tick.
                while traffic.agents.wake_times()[index as usize] < clock.end_moment()
                    && traffic.agents[index].stay.tick != clock.tick
                {
                    take_turn(traffic, world, index);
                }
            }
        }
    }

    /// Makes the claims of a restored agent again, from its motion.
    pub(crate) fn restore_claims(
        &mut self,
        agents: &Agents,
        occupancy: &mut Occupancy,
        index: u32,
    ) -> Result<()> {
        let (agent, motion) = (&agents[index], agents[index].motion);
        if !agent.is_placed {
            self.unplaced.insert(index);
            return Ok(());
        }
        if self.claims.holder(motion.to).is_some() {
            return Err(Error::damaged("another agent holds its node"));
        }
        self.claims.reserve(agents.end() as usize);
        self.claims.hold(motion.to, index);
        occupancy.stage(Occupant::Agent(agents.id(index)), Some(motion.to));
        let left_earlier = |other: u32| agents[other].motion.start < motion.start;
        if agent.is_stepping && self.claims.get(motion.from).leaver().is_none_or(left_earlier) {
            self.claims.leave(motion.from, index);
        }
        Ok(())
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
