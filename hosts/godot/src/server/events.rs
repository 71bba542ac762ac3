//! A tick, and its events as dictionaries that the scripts turn into signals.

use godot::prelude::*;
use wayworld::crowd::{AgentEvent, AgentEventKind, AgentId, Occupant, StuckReason};
use wayworld::space::Place;
use wayworld::stream::StreamEvent;
use wayworld::world::Event;

use super::session::{Session, agent_id};
use super::slots::variant_of;
use crate::space::Space;

pub(super) fn agent_event(kind: &str, agent: AgentId) -> VarDictionary {
    vdict! { "kind" => kind, "agent" => agent.to_bits().cast_signed() }
}

fn stuck_event(agent: AgentId, reason: StuckReason) -> VarDictionary {
    let mut event = agent_event("stuck", agent);
    let name = match reason {
        StuckReason::Unreachable => "unreachable",
        StuckReason::GoalBlocked => "target_blocked",
        StuckReason::Door(door) => {
            event.set("door", door.to_bits().cast_signed());
            "door"
        }
        StuckReason::Blocked(Occupant::Agent(other)) => {
            event.set("blocker", other.to_bits().cast_signed());
            "blocked"
        }
        StuckReason::Blocked(_) | StuckReason::NoHeadway => "blocked",
        StuckReason::NoFooting => "no_footing",
        StuckReason::TargetGone => "target_gone",
        _ => "failed",
    };
    event.set("reason", name);
    event
}

impl Session {
    pub(super) fn tick(&mut self, space: &Space, events: &mut VarArray) {
        self.send_orders(space);
        self.keep_speeds(space);
        self.world.tick();

        for (&handle, pilot) in &mut self.pilots {
            let id = agent_id(handle);
            if self.world.crowd().agent(id).is_ok_and(|agent| pilot.has_new_path(agent)) {
                events.push(&agent_event("path_changed", id));
            }
        }
        let mut has_new_land = false;
        for event in self.world.events().to_vec() {
            match event {
                Event::Agent(event) => {
                    events.extend(self.describe(event, space).map(|it| it.to_variant()));
                }
                Event::Region(StreamEvent::Loaded { .. }) => has_new_land = true,
                Event::Region(StreamEvent::LinkDangling { link, .. }) => {
                    let link = link.to_bits().cast_signed();
                    events.push(&vdict! { "kind" => "dangling", "link" => link });
                }
                Event::Region(
                    StreamEvent::LoadFailed { error, .. } | StreamEvent::PackFault { error, .. },
                )
                | Event::Failed(error) => godot_error!("Wayworld: {error}"),
                _ => {}
            }
        }
        self.finish_blocked(events);
        if has_new_land {
            events.push(&vdict! { "kind" => "land_loaded" });
        }

        self.reader.update();
        for (slot, value) in self.reader.changes() {
            let value = variant_of(value);
            events.push(&vdict! { "kind" => "slot", "path" => slot.path(), "value" => &value });
        }
    }

    fn describe(&mut self, event: AgentEvent, space: &Space) -> Option<VarDictionary> {
        let (id, grid) = (event.agent, self.world.grid());
        let crossing = |way: &str, from: Place, ticks: u32| {
            let mut fields = agent_event("crossing", id);
            fields.set("way", way);
            fields.set("entry", &space.global_point(grid.position(from)));
            fields.set("exit", &space.global_point(grid.position(event.place)));
            fields.set("seconds", f64::from(ticks) / f64::from(self.world.ticks_per_second()));
            fields
        };
        Some(match event.kind {
            AgentEventKind::Arrived => match self.pilots.get_mut(&id.to_bits().cast_signed()) {
                Some(pilot) => {
                    let feet = self.world.crowd().agent(id).ok()?.pose(1.0).position;
                    pilot.arrive(id, feet, grid.position(event.place)[1], grid.cell())?
                }
                None => agent_event("finished", id),
            },
            AgentEventKind::Stuck(reason) => stuck_event(id, reason),
            AgentEventKind::Resumed => agent_event("resumed", id),
            AgentEventKind::EnteredDoor(door) => {
                let mut fields = agent_event("door", id);
                fields.set("door", door.to_bits().cast_signed());
                fields
            }
            AgentEventKind::TookLink { link, from, ticks, .. } => {
                let mut fields = crossing("link", from, ticks);
                fields.set("link", link.to_bits().cast_signed());
                fields
            }
            AgentEventKind::Jumped { from, ticks, .. } => crossing("jump", from, ticks),
            AgentEventKind::Climbed { from, ticks, .. } => crossing("ladder", from, ticks),
            _ => return None,
        })
    }
}
