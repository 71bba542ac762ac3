//! The calls of agent nodes.

use godot::prelude::*;
use wayworld::Result;
use wayworld::crowd::{Agent, Movement, Order};

use super::WayworldServer;
use super::pilot::{Aim, Pilot, PilotSettings, own_velocity};
use super::pixel_speed::PixelSpeed;
use super::scene_node::SceneNode;
use super::session::{Session, agent_id};
use super::walkers::AnyWalker;
use crate::convert::{field, invalid};
use crate::space::{Point, Space};

impl Session {
    /// An agent to spawn, from the settings that agent nodes and crowds share.
    pub(super) fn agent_at(
        &mut self,
        space: &Space,
        feet: Point,
        settings: &VarDictionary,
    ) -> Result<Agent> {
        let movement = match field::<String>(settings, "movement")?.as_str() {
            "driven" => Movement::Driven,
            "stepping" => Movement::Stepping,
            _ => Movement::Steering,
        };
        Ok(Agent::at(feet)
            .with_movement(movement)
            .with_speed(field::<f64>(settings, "speed")? / space.unit())
            .with_walker(self.walker(space, &field(settings, "walker")?)?))
    }

    /// Gives an agent those of the shared settings that it lacks.
    pub(super) fn configure(
        &mut self,
        space: &Space,
        handle: i64,
        settings: &VarDictionary,
    ) -> Result<()> {
        let id = agent_id(handle);
        let walker = self.walker(space, &field(settings, "walker")?)?;
        if self.world.crowd().agent(id)?.walker() != walker {
            self.world.order(id, Order::SetWalker(walker))?;
        }
        let speed = field::<f64>(settings, "speed")?;
        self.world.order(id, Order::SetSpeed(speed / space.unit()))?;
        if space.is_2d {
            self.pixel_speeds.insert(handle, PixelSpeed::new(speed));
        }
        let priority = field::<f64>(settings, "priority")? * f64::from(u8::MAX);
        self.world.order(id, Order::SetPriority(priority as u8))
    }

    fn pilot_settings(&self, space: &Space, settings: &VarDictionary) -> Result<PilotSettings> {
        let body = self.body(space, &field::<AnyWalker>(settings, "walker")?)?;
        let stop_distance = field::<f64>(settings, "stop_distance")? / space.unit();
        let is_scripted = field(settings, "is_scripted")?;
        // A script that walks at its own speed would circle a target that it had to hit exactly.
        let least_stop = if is_scripted { body.radius() } else { 0.0 };
        Ok(PilotSettings {
            is_scripted,
            emits_velocity: field(settings, "emits_velocity")?,
            turns: field(settings, "turns")?,
            lift: field::<f64>(settings, "lift")? / space.unit(),
            stop_distance: stop_distance.max(least_stop),
            radius: body.radius(),
            height: body.height(),
        })
    }

    fn aim(&mut self, handle: i64, aim: Aim, serial: i64) -> Result<()> {
        let missing = || invalid("the agent is no longer in the world");
        let cell = self.world.grid().cell();
        self.pilots.get_mut(&handle).ok_or_else(missing)?.set_aim(aim, serial, cell);
        Ok(())
    }
}

#[godot_api(secondary)]
impl WayworldServer {
    /// Ties an agent node to an agent, which is spawned unless the handle is one's. Gives the handle.
    #[func]
    fn place_agent(&mut self, handle: i64, node: Gd<Node>, settings: VarDictionary) -> i64 {
        self.handle(|session, space| {
            let pilot_settings = session.pilot_settings(space, &settings)?;
            let pilot = Pilot::new(node, pilot_settings)?;
            let mut handle = handle;
            if session.world.crowd().agent(agent_id(handle)).is_err() {
                let agent = session.agent_at(space, pilot.node_feet(space), &settings)?;
                handle = session.world.spawn(agent)?.to_bits().cast_signed();
            }
            session.configure(space, handle, &settings)?;
            match session.pilots.get_mut(&handle) {
                Some(known) => known.settings = pilot_settings,
                None => session.add_pilot(handle, pilot),
            }
            Ok(handle.cast_unsigned())
        })
    }

    /// Sends an agent node to a point. Its `finished` event carries the serial number.
    #[func]
    fn aim_at_target(&mut self, handle: i64, target: Variant, waits: bool, serial: i64) {
        self.with(|session, space| {
            let aim = Aim::Target { point: space.point(&target)?, waits_if_unreachable: waits };
            session.aim(handle, aim, serial)
        });
    }

    /// Has an agent node keep within a distance of another node.
    #[func]
    fn aim_at_leader(&mut self, handle: i64, leader: Gd<Node>, distance: f64) {
        self.with(|session, space| {
            let (leader, range) = (SceneNode::new(leader)?, distance / space.unit());
            session.aim(handle, Aim::Follow { leader, range }, 0)
        });
    }

    /// Has an agent node keep a velocity.
    #[func]
    fn aim_along(&mut self, handle: i64, velocity: Variant) {
        self.with(|session, space| {
            let [x, _, z] = space.direction(&velocity)?;
            session.aim(handle, Aim::Velocity([x, 0.0, z]), 0)
        });
    }

    /// Stops an agent node. One that holds its place doesn't step aside for others.
    #[func]
    fn aim_to_rest(&mut self, handle: i64, holds: bool) {
        self.with(|session, _| session.aim(handle, if holds { Aim::Hold } else { Aim::Rest }, 0));
    }

    /// Ends an agent's crossing of a link that waits for the game.
    #[func]
    fn finish_link(&mut self, handle: i64) {
        self.with(|session, _| session.world.order(agent_id(handle), Order::FinishLink));
    }

    /// The velocity that an agent has, or wants if the game moves it.
    #[func]
    fn get_agent_velocity(&mut self, handle: i64) -> Variant {
        let velocity = self
            .with(|session, _| Ok(own_velocity(session.world.crowd().agent(agent_id(handle))?)));
        self.space.global_direction(velocity.unwrap_or_default())
    }

    /// Where an agent's feet are.
    #[func]
    fn get_agent_position(&mut self, handle: i64) -> Variant {
        self.point(|session, _| {
            Ok(Some(session.world.crowd().agent(agent_id(handle))?.pose(session.fraction).position))
        })
    }

    /// Whether an agent is on a link, a jump or a ladder.
    #[func]
    fn is_agent_crossing(&mut self, handle: i64) -> bool {
        let crossing =
            self.with(|session, _| Ok(session.world.crowd().agent(agent_id(handle))?.crossing()));
        crossing.flatten().is_some()
    }
}
