//! An agent as it is now.

use super::member::{Member, Task};
use super::{AgentId, Crowd, MOMENTS, Motion, Pose, Status};
use crate::base::space::Place;
use crate::navigation::search::{Goal, Walker};

/// An agent as it is now.
#[derive(Clone, Copy, Debug)]
pub struct AgentView<'a> {
    pub(super) crowd: &'a Crowd,
    pub(super) index: u32,
}

impl<'a> AgentView<'a> {
    /// Its id.
    pub fn id(&self) -> AgentId {
        self.crowd.id(self.index)
    }

    /// The node that it holds: the one that it is stepping to, once a step has begun.
    pub fn place(&self) -> Place {
        self.member().place()
    }

    /// Where to draw it, `fraction` of the way from the tick before the last (0) to the last (1).
    pub fn pose(&self, fraction: f64) -> Pose {
        let fraction = if self.crowd.is_paused { 1.0 } else { fraction };
        self.member().motion.pose(&self.crowd.grid, self.crowd.tick, fraction)
    }

    /// What it is doing.
    pub fn status(&self) -> Status {
        self.member().status()
    }

    /// Where it has been told to go, until it arrives.
    pub fn goal(&self) -> Option<&'a Goal> {
        if let Task::Go(goal) = &self.member().task { Some(goal) } else { None }
    }

    /// Its profile and keys.
    pub fn walker(&self) -> Walker {
        self.member().walker
    }

    /// The nodes that it means to walk next. On a long trip they end where loaded land does.
    pub fn path(&self) -> impl ExactSizeIterator<Item = Place> + use<'a> {
        self.member().path.iter().map(|node| node.place)
    }

    /// Its speed in cells a second.
    pub fn speed(&self) -> f64 {
        MOMENTS as f64 * f64::from(self.crowd.settings.ticks_per_second())
            / f64::from(self.member().pace)
    }

    pub(crate) fn motion(&self) -> Motion {
        self.member().motion
    }

    fn member(&self) -> &'a Member {
        self.crowd.member(self.index)
    }
}
