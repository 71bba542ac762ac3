//! An agent as it is now.

use super::agent::Handling;
use super::agents::{AgentState, Agents, Task};
use super::discs::{Activity, Vector};
use super::motion::offset_of;
use super::{AgentId, Motion, Movement, Occupant, Pose, Status};
use crate::base::space::Place;
use crate::navigation::graph::LinkId;
use crate::navigation::search::{Goal, Used, Walker};

/// An agent as it is now.
#[derive(Clone, Copy, Debug)]
pub struct AgentView<'a> {
    pub(super) agents: &'a Agents,
    pub(super) index: u32,
    pub(super) is_paused: bool,
}

impl<'a> AgentView<'a> {
    /// Its id.
    pub fn id(&self) -> AgentId {
        self.agents.id(self.index)
    }

    /// The agent's node. For a stepping agent that has begun a step, this is the node that it is
    /// stepping to. For a steering agent it is the node under it. On a link it is the far end.
    pub fn place(&self) -> Place {
        self.state().place()
    }

    /// Where to draw it between the last two ticks: `fraction` is 0 for the earlier and 1 for the
    /// later. Pass the share of a tick that has gone by since the last one.
    ///
    /// On open ground a stepping agent is drawn along a straight line rather than from centre to
    /// centre.
    pub fn pose(&self, fraction: f64) -> Pose {
        let is_halted = self.state().is_halted;
        let fraction = if self.is_paused || is_halted { 1.0 } else { fraction };
        let pose = match self.agents.discs.get(self.index) {
            Some(disc) => disc.pose(fraction),
            None => self.agents.pose_in_motion(self.index, fraction),
        };
        Pose { is_moving: pose.is_moving && !is_halted, ..pose }
    }

    /// Its horizontal velocity in the last tick, in world units a second. For a
    /// [driven](Movement::Driven) agent, the velocity that it wants to have until the next.
    pub fn velocity(&self) -> [f64; 3] {
        let Vector { x, z } = self.agents.velocity(self.index);
        if self.is_paused { [0.0; 3] } else { [x.into(), 0.0, z.into()] }
    }

    /// How it moves. This is never `Auto`.
    pub fn movement(&self) -> Movement {
        self.agents.handling(self.index).movement
    }

    /// The link that it is crossing, if that was added by the game or the level. For the jumps and
    /// ladders that the bake finds, use [`crossing`](Self::crossing).
    pub fn link(&self) -> Option<LinkId> {
        if let Some(Used::Link(link)) = self.crossing() { Some(link) } else { None }
    }

    /// The added link, the jump or the ladder that it is crossing.
    pub fn crossing(&self) -> Option<Used> {
        self.agents.crossed(self.index)
    }

    /// What it is doing.
    pub fn status(&self) -> Status {
        self.state().status()
    }

    /// Where it has been told to go, until it arrives.
    pub fn goal(&self) -> Option<&'a Goal> {
        if let Task::Go(goal) = &self.state().task { Some(goal) } else { None }
    }

    /// Whom it has been told to follow. It is for the viewer of the same release, and may change.
    #[doc(hidden)]
    pub fn followed(&self) -> Option<Occupant> {
        if let Task::Follow(follow) = &self.state().task { Some(follow.target) } else { None }
    }

    /// Its profile and keys.
    pub fn walker(&self) -> Walker {
        self.state().walker
    }

    /// Its [priority](super::Order::SetPriority).
    pub fn priority(&self) -> u8 {
        self.state().search_priority
    }

    /// The nodes that it means to walk next. The list can end short of the goal: on a
    /// [first leg](super#searches), after 8,192 nodes, or where loaded land ends.
    pub fn path(&self) -> impl ExactSizeIterator<Item = Place> + use<'a> {
        self.state().path.places()
    }

    /// Its speed in world units a second.
    pub fn speed(&self) -> f64 {
        self.state().cells_per_second(self.agents.clock) * self.agents.grid.cell
    }

    pub(crate) fn handling(&self) -> Handling {
        self.agents.handling(self.index)
    }

    pub(crate) fn curve(&self) -> Option<super::curve::Curve> {
        self.agents.curve(self.index)
    }

    pub(crate) fn motion(&self) -> Motion {
        let (motion, agents) = (self.state().motion, self.agents);
        match agents.discs.get(self.index).filter(|disc| disc.activity != Activity::Crossing) {
            Some(disc) if disc.previous != disc.position => {
                motion.of_disc(&agents.grid, agents.clock.tick, disc.position)
            }
            Some(disc) => motion.rest(motion.to).standing_at(offset_of(
                &agents.grid,
                motion.to,
                disc.position,
            )),
            None => motion,
        }
    }

    fn state(&self) -> &'a AgentState {
        &self.agents[self.index]
    }
}
