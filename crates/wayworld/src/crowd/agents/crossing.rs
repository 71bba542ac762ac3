//! Takes a stepping or steering agent across a link. The agent's `motion` gives its pose meanwhile.
//!
//! Ask `links.blocker` whether the agent may enter, and call `links.ask_for_turn` while it may not.
//! Then call `begin_crossing`, and `advance_crossing` once a tick until that gives `Over`.

use super::Agents;
use crate::crowd::clock::MOMENTS;
use crate::crowd::curve::Curve;
use crate::crowd::links::{Crossing, duration};
use crate::crowd::motion::{CENTERED, Offset};
use crate::crowd::{AgentEventKind, Pose};
use crate::navigation::graph::{LinkEnd, LinkKind};
use crate::navigation::search::{Used, Walk};

impl Agents {
    /// Sends an agent from the end of its `motion` to a spot on `link.there`, which becomes its
    /// place. It sets out at the moment `start`, and arrives no sooner than `earliest_end`.
    pub(crate) fn begin_crossing(
        &mut self,
        walk: &Walk<'_>,
        index: u32,
        link: &LinkEnd,
        offset: Offset,
        [start, earliest_end]: [u64; 2],
    ) {
        let end = earliest_end.max(start + duration(walk, link, self[index].pace, self.clock));
        self.links.enter(walk, index, link, [start, end]);
        let (grid, agent) = (self.grid, &mut self[index]);
        agent.motion = agent.motion.then(&grid, link.there, offset, [start, end]);
        if link.link.kind() == LinkKind::Teleport {
            agent.motion = agent.motion.teleported();
        }
        agent.is_on_link = true;
        let ticks = (end - start).div_ceil(MOMENTS).min(u32::MAX.into()) as u32;
        let kind = match (Used::of_link(link.id), link.here) {
            (Used::Jump, from) => AgentEventKind::Jumped { from, ticks },
            (Used::Ladder, from) => AgentEventKind::Climbed { from, ticks },
            (_, from) => AgentEventKind::TookLink { link: link.id, from, ticks },
        };
        self.emit(index, kind);
        let passed = walk.view.fixtures.barriers_passed(walk.rules.body, link).into_iter();
        passed
            .filter(|door| !door.is_margin())
            .for_each(|door| self.report_door(walk, index, door));
        self.wake(index);
    }

    /// Moves an agent along its link for this tick. `has_room` says whether it could stand at the
    /// end. After `TurnedBack` its place is the end that it came from.
    pub(crate) fn advance_crossing(&mut self, index: u32, has_room: bool) -> Crossing {
        let (grid, clock, motion) = (self.grid, self.clock, self[index].motion);
        let (crossing, times) = (self.links.advance(index, has_room, clock))
            .unwrap_or((Crossing::Over, [motion.start, motion.end]));
        let agent = &mut self[index];
        [agent.motion.start, agent.motion.end] = times;
        agent.is_halted = crossing == Crossing::Halted;
        // Time on a link never counts as a delay, so the timers that detect a stall restart.
        (agent.progress.advanced_at, agent.progress.moved_at) = (clock.tick, clock.tick);
        match crossing {
            Crossing::Over => self.leave_link(index),
            Crossing::TurnedBack => {
                let at_end = motion.rest(motion.to).standing_at(motion.offset());
                agent.motion = at_end.then(&grid, motion.from, CENTERED, times);
                self.search_again(index);
            }
            Crossing::Moving | Crossing::Halted => {}
        }
        crossing
    }

    /// The link, jump or ladder that an agent is crossing.
    pub(crate) fn crossed(&self, index: u32) -> Option<Used> {
        self[index].is_on_link.then(|| self.links.link_of(index).map(Used::of_link))?
    }

    /// Where an agent's `motion` draws it, `fraction` of the way through the tick.
    pub(crate) fn pose_in_motion(&self, index: u32, fraction: f64) -> Pose {
        self[index].motion.pose_on(self.curve(index), &self.grid, self.clock, fraction)
    }

    pub(crate) fn curve(&self, index: u32) -> Option<Curve> {
        self[index].is_on_link.then(|| self.links.curve_of(index))?
    }

    /// Handles `Order::FinishLink`: the game has ended an agent's crossing.
    pub(crate) fn finish_crossing(&mut self, index: u32) {
        self.links.finish(index, self.clock);
    }

    /// Takes an agent off its link, if it is on one.
    pub(crate) fn leave_link(&mut self, index: u32) {
        if std::mem::take(&mut self[index].is_on_link) {
            (self[index].is_halted, self[index].awaits_node) = (false, false);
            self.links.leave(index, self.clock);
            self.wake(index);
        }
    }
}
