//! When an agent node's walk to its target is over.

use godot::prelude::*;
use wayworld::crowd::{AgentId, AgentView, Movement, Occupant, Order, Status, StuckReason};
use wayworld::{Result, World};

use super::{Aim, Pilot, level_distance};
use crate::convert::report;
use crate::server::events::agent_event;
use crate::server::session::{Session, agent_id};
use crate::space::Point;

/// An agent whose path gets no shorter for this long looks at who is in its way.
const STALL_SECONDS: f64 = 0.5;

/// How long an agent's path has been getting no shorter.
#[derive(Default)]
pub(super) struct Headway {
    least_nodes: Option<usize>,
    stalled_ticks: u32,
}

impl Headway {
    /// Counts a tick, and is true after each `patience` of them without headway.
    fn has_stalled(&mut self, agent: AgentView<'_>, patience: u32) -> bool {
        let is_on_its_way = matches!(
            agent.status(),
            Status::Walking | Status::Stuck(StuckReason::Blocked(_) | StuckReason::NoHeadway)
        );
        if !is_on_its_way || agent.crossing().is_some() {
            return false;
        }
        let nodes = agent.path().len();
        if self.least_nodes.is_none_or(|least| nodes < least) {
            *self = Self { least_nodes: Some(nodes), stalled_ticks: 0 };
        }
        self.stalled_ticks = (self.stalled_ticks + 1) % patience;
        self.stalled_ticks == 0
    }
}

/// Who keeps an agent from its target.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Blocker {
    /// One who was sent to the same target, and has finished nearer to it.
    Earlier,
    OnTarget,
}

impl Pilot {
    /// Whether the target is within a level distance of some feet, and on their storey.
    fn is_near_target(&self, feet: Point, range: f64) -> bool {
        let Aim::Target { point, .. } = self.aim else { return false };
        level_distance(feet, point) <= range && (feet[1] - point[1]).abs() <= self.settings.height
    }

    /// Whether it may stop short of its target. A wall between the two makes the path long.
    pub(super) fn may_stop(&self, agent: AgentView<'_>, feet: Point, cell: f64) -> bool {
        let range = self.settings.stop_distance;
        range > 0.0
            && !self.is_aim_new
            && self.is_near_target(feet, range)
            && agent.status() == Status::Walking
            && agent.crossing().is_none()
            && agent.path().len() as f64 * cell <= 1.5 * range + 3.0 * cell
    }

    /// The event for an agent at the end of its path, whose floor is at a height.
    pub(in crate::server) fn arrive(
        &mut self,
        id: AgentId,
        feet: Point,
        floor: f64,
        cell: f64,
    ) -> Option<VarDictionary> {
        match self.aim {
            // It is sent again until it has landed.
            Aim::Target { .. } if self.is_descending && feet[1] - floor > self.settings.height => {
                self.is_aim_new = true;
                None
            }
            Aim::Target { .. } => {
                // No body gets nearer than its radius to a target at the foot of a wall.
                let slack = (self.settings.radius + cell / 2.0).max(self.settings.stop_distance);
                Some(self.finish(id, self.is_near_target(feet, slack)))
            }
            Aim::Follow { .. } => Some(agent_event("caught_up", id)),
            _ => None,
        }
    }

    fn finish(&mut self, id: AgentId, has_reached: bool) -> VarDictionary {
        if let Aim::Target { point, .. } = std::mem::replace(&mut self.aim, Aim::Rest) {
            self.finished_target = Some(point);
        }
        let mut event = agent_event("finished", id);
        event.set("has_reached", has_reached);
        event.set("serial", self.aim_serial);
        event
    }

    /// Ends the walk where the agent's feet are shown, and gives the event.
    pub(super) fn stop_short(
        &mut self,
        world: &mut World,
        id: AgentId,
        shown: Point,
        has_reached: bool,
    ) -> VarDictionary {
        report(world.order(id, Order::Stop));
        // A teleport takes its speed away. Braking would carry it well past the distance.
        report(world.order(id, Order::TeleportTo(shown)));
        self.finish(id, has_reached)
    }
}

impl Session {
    /// After a tick, finishes the agents who have come up against others at their targets.
    pub(in crate::server) fn finish_blocked(&mut self, events: &mut VarArray) {
        let patience = (STALL_SECONDS * f64::from(self.world.ticks_per_second())).ceil() as u32;
        let mut stalled = Vec::new();
        for (&handle, pilot) in &mut self.pilots {
            if let (Aim::Target { point, .. }, false) = (&pilot.aim, pilot.is_aim_new)
                && let Ok(agent) = self.world.crowd().agent(agent_id(handle))
                && agent.movement() != Movement::Stepping
                && pilot.headway.has_stalled(agent, patience)
            {
                stalled.push((handle, agent.pose(1.0).position, *point));
            }
        }
        for (handle, feet, target) in stalled {
            if let Some(blocker) = report(self.blocker_of(handle, feet, target)).flatten()
                && let Some(pilot) = self.pilots.get_mut(&handle)
            {
                let has_reached = blocker == Blocker::OnTarget;
                events.push(&pilot.stop_short(
                    &mut self.world,
                    agent_id(handle),
                    feet,
                    has_reached,
                ));
            }
        }
    }

    fn blocker_of(&self, handle: i64, feet: Point, target: Point) -> Result<Option<Blocker>> {
        let (pilot, crowd) = (&self.pilots[&handle], self.world.crowd());
        let (radius, cell) = (pilot.settings.radius, self.world.grid().cell());
        // Agents keep a gap, so those within a radius of each other count as touching.
        let touch = |other_radius: f64| 2.0 * radius + other_radius;
        let bodies = self.world.bake_settings().bodies();
        let widest = bodies.iter().map(|body| body.radius()).fold(radius, f64::max);
        let agent = crowd.agent(agent_id(handle))?;
        let mut near = Vec::new();
        crowd.occupancy().within(agent.place(), touch(widest) + 2.0 * cell, &mut near)?;
        let is_ending = |range: f64| agent.path().len() as f64 * cell <= 1.5 * range + 3.0 * cell;
        let distance = level_distance(feet, target);
        let blockers = near.into_iter().filter_map(|(occupant, _)| {
            let Occupant::Agent(id) = occupant else { return None };
            let at = crowd.agent(id).ok().filter(|_| id != agent.id())?.pose(1.0).position;
            let other = self.pilots.get(&id.to_bits().cast_signed());
            let other_radius = other.map_or(radius, |other| other.settings.radius);
            if level_distance(feet, at) > touch(other_radius) {
                return None;
            }
            if pilot.is_near_target(at, radius + other_radius) && is_ending(distance) {
                return Some(Blocker::OnTarget);
            }
            let shares_target = pilot.is_near_target(other?.finished_target?, 2.0 * radius);
            let is_ahead = level_distance(at, target) < distance;
            (shares_target && is_ahead && is_ending(2.0 * distance)).then_some(Blocker::Earlier)
        });
        Ok(blockers.max())
    }
}
