//! Keeps an agent and its node together: whichever of them moves, the other follows.

mod arrival;

use std::collections::BTreeMap;

use godot::prelude::*;
use wayworld::crowd::{AgentId, AgentView, Movement, Occupant, Order, Pose, Status, StuckReason};
use wayworld::search::Goal;
use wayworld::{Result, World};

use self::arrival::Headway;
use super::scene_node::{Effect, SceneNode};
use super::session::{Session, agent_id};
use crate::convert::{invalid, report};
use crate::space::{Point, Space, vector_of};

/// A target that has moved by less than this is not worth a new search.
const LEAST_TARGET_MOVE_CELLS: f64 = 0.25;
/// A node that is farther than this from where it was put has been moved by the game.
const LEAST_TELEPORT_CELLS: f64 = 0.1;
/// How far ahead the floor is looked at, for the slope to advise.
const PROBE_BODY_HEIGHTS: f64 = 0.25;
/// The steepest rise over run that is advised. A floor that is farther off is another storey's.
const MAX_SLOPE: f64 = 1.5;

/// By handle, which is an order that every run shares.
pub(super) type Pilots = BTreeMap<i64, Pilot>;

/// What an agent's node has been told to do.
#[derive(Clone)]
pub(super) enum Aim {
    Rest,
    Hold,
    Velocity(Point),
    Target { point: Point, waits_if_unreachable: bool },
    Follow { leader: SceneNode, range: f64 },
}

/// Lengths are in the level's units.
#[derive(Clone, Copy)]
pub(super) struct PilotSettings {
    /// Whether the game's script moves the node, by the velocity that it is advised of.
    pub(super) is_scripted: bool,
    pub(super) emits_velocity: bool,
    pub(super) turns: bool,
    /// How far the node's origin is above the agent's feet.
    pub(super) lift: f64,
    /// How near its target the agent may stop.
    pub(super) stop_distance: f64,
    pub(super) radius: f64,
    pub(super) height: f64,
}

pub(super) struct Pilot {
    /// The agent's own node.
    agent_node: Gd<Node>,
    /// That node's parent, which walks.
    node: SceneNode,
    pub(super) settings: PilotSettings,
    aim: Aim,
    /// Whether the next tick must give the agent its aim.
    is_aim_new: bool,
    /// The script's number for the aim, by which it knows the end of an aim that it has replaced.
    aim_serial: i64,
    /// The nodes that its path had left at the last tick. More than that is a new path.
    path_nodes: usize,
    /// The pose that the node was last given, or that the agent was spawned with.
    drawn: Option<Pose>,
    /// Where the node's feet were last put.
    feet: Option<Point>,
    /// Until then the node keeps the rotation that the game gave it.
    has_walked: bool,
    was_crossing: bool,
    advised: Option<Vector3>,
    /// The rise over run to advise, if it has been found since the last tick.
    slope: Option<f64>,
    /// Where a driven agent was last told that its feet are.
    sent: Option<Point>,
    /// Whether that was lower than the time before.
    is_descending: bool,
    /// Where it was last put while it had no floor.
    adrift_at: Option<Point>,
    headway: Headway,
    /// The target that it has finished with, until its next aim.
    finished_target: Option<Point>,
}

fn level_distance(a: Point, b: Point) -> f64 {
    distance([a[0], 0.0, a[2]], [b[0], 0.0, b[2]])
}

fn distance(a: Point, b: Point) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
}

/// The velocity that an agent has or wants. A game must not add to that of one on a link.
pub(super) fn own_velocity(agent: AgentView<'_>) -> Point {
    let is_carried = agent.movement() == Movement::Driven && agent.crossing().is_some();
    if is_carried { [0.0; 3] } else { agent.velocity() }
}

impl Pilot {
    pub(super) fn new(agent_node: Gd<Node>, settings: PilotSettings) -> Result<Self> {
        let parent = agent_node.get_parent().filter(|parent| parent.is_inside_tree());
        let parent = parent.ok_or_else(|| invalid("the agent is not in the tree"))?;
        Ok(Self {
            agent_node,
            node: SceneNode::new(parent)?,
            settings,
            aim: Aim::Rest,
            is_aim_new: false,
            aim_serial: 0,
            path_nodes: 0,
            drawn: None,
            feet: None,
            has_walked: false,
            was_crossing: false,
            advised: None,
            slope: None,
            sent: None,
            is_descending: false,
            adrift_at: None,
            headway: Headway::default(),
            finished_target: None,
        })
    }

    /// Many calls between two ticks, as from a script that chases a player, make one order.
    pub(super) fn set_aim(&mut self, aim: Aim, serial: i64, cell: f64) {
        self.aim_serial = serial;
        if let (
            Aim::Target { point: old, waits_if_unreachable: waited },
            Aim::Target { point: new, waits_if_unreachable: waits },
        ) = (&self.aim, &aim)
            && waited == waits
            && distance(*old, *new) < LEAST_TARGET_MOVE_CELLS * cell
        {
            return;
        }
        (self.aim, self.is_aim_new, self.finished_target) = (aim, true, None);
    }

    fn follows(&self, node: u64) -> bool {
        matches!(&self.aim, Aim::Follow { leader, .. } if leader.instance_id() == node)
    }

    fn feet_under(&self, origin: Vector3, space: &Space) -> Point {
        let [x, y, z] = space.level_point(origin);
        [x, y - self.settings.lift, z]
    }

    pub(super) fn node_feet(&self, space: &Space) -> Point {
        self.feet_under(self.node.transform().origin, space)
    }

    /// Whether the agent has a path that it did not have at the last tick.
    pub(super) fn has_new_path(&mut self, agent: AgentView<'_>) -> bool {
        let nodes = agent.path().len();
        nodes > std::mem::replace(&mut self.path_nodes, nodes)
    }

    fn move_to(&mut self, pose: Pose, mut basis: Basis, space: &Space) -> Effect {
        self.has_walked |= pose.is_moving;
        (self.drawn, self.feet) = (Some(pose), Some(pose.position));
        if self.settings.turns && self.has_walked {
            let (sin, cos) = pose.heading.sin_cos();
            basis = self.node.turned(basis, space.to_global.basis * Vector3::new(sin, 0.0, cos));
        }
        let [x, y, z] = pose.position;
        let origin = space.global([x, y + self.settings.lift, z]);
        Effect::Move(self.node.clone(), Transform3D::new(basis, origin))
    }

    /// The slope from the node's feet to the floor ahead, which also brings a node back to its floor.
    fn slope_ahead(&self, world: &World, agent: AgentView<'_>, feet: Point) -> f64 {
        let [x, _, z] = agent.velocity();
        let speed = x.hypot(z);
        // A probe that is shorter than a tick's walk would overshoot.
        let tick_walk = speed / f64::from(world.ticks_per_second());
        let run = (PROBE_BODY_HEIGHTS * self.settings.height).max(tick_walk);
        let floor = world.grid().position(agent.place())[1];
        let probe = [feet[0] + x / speed * run, floor, feet[2] + z / speed * run];
        let ahead = world.floor_height(agent.walker(), probe).ok().flatten();
        let ahead = ahead.filter(|height| (height - floor).abs() <= MAX_SLOPE * run);
        ((ahead.unwrap_or(floor) - feet[1]) / run).clamp(-MAX_SLOPE, MAX_SLOPE)
    }

    fn report_velocity(
        &mut self,
        world: &World,
        agent: AgentView<'_>,
        feet: Point,
        space: &Space,
        effects: &mut Vec<Effect>,
    ) {
        let PilotSettings { is_scripted, emits_velocity, .. } = self.settings;
        if !is_scripted && !emits_velocity {
            return;
        }
        let [x, mut y, z] = own_velocity(agent);
        if is_scripted && !space.is_2d && [x, z] != [0.0; 2] {
            let slope = self.slope.unwrap_or_else(|| self.slope_ahead(world, agent, feet));
            (self.slope, y) = (Some(slope), slope * x.hypot(z));
        }
        let velocity = space.to_global.basis * vector_of([x, y, z]);
        if is_scripted && self.advised.replace(velocity) != Some(velocity) {
            effects.push(Effect::Advise(self.agent_node.clone(), velocity));
        }
        if emits_velocity {
            let agent = self.agent_node.clone();
            effects.push(Effect::Emit { agent, velocity, is_limited: is_scripted });
        }
    }

    /// Tells a driven agent where the game has moved its node.
    fn send_position(&mut self, id: AgentId, world: &mut World, space: &Space) -> Result<()> {
        let agent = world.crowd().agent(id)?;
        if agent.movement() != Movement::Driven || self.was_crossing {
            return Ok(());
        }
        let feet = self.node_feet(space);
        let before = self.sent.replace(feet);
        (self.slope, self.is_descending) = (None, before.is_some_and(|it| feet[1] < it[1]));
        // An agent with no floor takes no notice of a position, so it is put there afresh.
        let is_adrift = agent.status() == Status::Stuck(StuckReason::NoFooting);
        let tried = std::mem::replace(&mut self.adrift_at, is_adrift.then_some(feet));
        if is_adrift && tried != Some(feet) {
            world.order(id, Order::TeleportTo(feet))?;
        }
        world.order(id, Order::SetPosition(feet))
    }

    /// Whether the game has moved a node that the agent moves.
    fn was_teleported(&self, feet: Point, cell: f64) -> bool {
        // A node's coordinates are single floats, which are coarse far from the origin.
        let rounding = 4.0 * f64::from(f32::EPSILON) * distance(feet, [0.0; 3]);
        self.feet.is_some_and(|put| distance(put, feet) > LEAST_TELEPORT_CELLS * cell + rounding)
    }
}

impl Session {
    /// Before a tick, passes the nodes' positions and new aims to their agents.
    pub(super) fn send_orders(&mut self, space: &Space) {
        let mut orders = Vec::new();
        for (&handle, pilot) in &mut self.pilots {
            report(pilot.send_position(agent_id(handle), &mut self.world, space));
            if std::mem::take(&mut pilot.is_aim_new) {
                (pilot.path_nodes, pilot.headway) = (0, Headway::default());
                orders.push((handle, pilot.aim.clone()));
            }
        }
        for (handle, aim) in orders {
            let order = self.order_for(aim);
            self.pilots.entry(handle).and_modify(|pilot| pilot.is_aim_new = order.is_none());
            report(self.world.order(agent_id(handle), order.unwrap_or(Order::Stop)));
        }
        self.move_leaders(space);
    }

    /// There is none yet for a leader whose entity only this tick will add.
    fn order_for(&mut self, aim: Aim) -> Option<Order> {
        Some(match aim {
            Aim::Rest => Order::Stop,
            Aim::Hold => Order::Hold,
            Aim::Velocity(velocity) => Order::Move(velocity),
            Aim::Target { point, waits_if_unreachable: true } => Order::Go(Goal::at(point)),
            Aim::Target { point, .. } => Order::Go(Goal::closest(point)),
            Aim::Follow { leader, range } => {
                let id = leader.instance_id();
                let own = self.pilots.iter().find(|(_, pilot)| pilot.node.instance_id() == id);
                if let Some((&handle, _)) = own {
                    if self.followed.remove(&id).is_some() {
                        _ = self.world.set_occupant(Occupant::Entity(id), None);
                    }
                    return Some(Order::Follow(Occupant::Agent(agent_id(handle)), range));
                }
                let is_listed = self.world.crowd().occupancy().place_of(Occupant::Entity(id));
                let is_on_its_way = leader.position().is_some() && is_listed.is_none();
                self.followed.insert(id, leader);
                if is_on_its_way {
                    return None;
                }
                Order::Follow(Occupant::Entity(id), range)
            }
        })
    }

    /// Ties a node to an agent. Whoever follows the node follows that agent from now on.
    pub(super) fn add_pilot(&mut self, handle: i64, pilot: Pilot) {
        let id = pilot.node.instance_id();
        self.pilots.values_mut().for_each(|other| other.is_aim_new |= other.follows(id));
        self.pilots.insert(handle, pilot);
    }

    /// Moves the entities that stand for followed nodes, and drops those that nobody follows.
    fn move_leaders(&mut self, space: &Space) {
        let Self { followed, pilots, world, .. } = self;
        followed.retain(|&id, node| {
            let is_followed = pilots.values().any(|pilot| pilot.follows(id));
            // A leader in mid-air or off the level is not an error: its followers wait.
            _ = match node.position().filter(|_| is_followed) {
                Some(at) => world.set_occupant_at(Occupant::Entity(id), space.level_point(at)),
                None => world.set_occupant(Occupant::Entity(id), None),
            };
            is_followed
        });
    }

    /// In every physics frame, finds what to do to the nodes, and stops agents that are near enough.
    pub(super) fn follow_pilots(&mut self, space: &Space, events: &mut VarArray) -> Vec<Effect> {
        let (cell, mut effects) = (self.world.grid().cell(), Vec::with_capacity(self.pilots.len()));
        for (&handle, pilot) in &mut self.pilots {
            let id = agent_id(handle);
            let Ok(agent) = self.world.crowd().agent(id) else { continue };
            let Transform3D { basis, origin } = pilot.node.transform();
            let feet = pilot.feet_under(origin, space);
            let is_driven = agent.movement() == Movement::Driven;
            if !is_driven && pilot.was_teleported(feet, cell) {
                (pilot.feet, pilot.drawn) = (None, None);
                report(self.world.order(id, Order::TeleportTo(feet)));
                continue;
            }
            // A driven node is the game's to move, except along a link and on to its far end.
            let is_crossing = agent.crossing().is_some();
            let was_crossing = std::mem::replace(&mut pilot.was_crossing, is_crossing);
            if was_crossing || is_crossing || !is_driven {
                let pose = agent.pose(if is_driven && !is_crossing { 1.0 } else { self.fraction });
                if pilot.drawn != Some(pose) {
                    effects.push(pilot.move_to(pose, basis, space));
                }
            } else if pilot.settings.turns && agent.velocity() != [0.0; 3] {
                let mut pose = agent.pose(self.fraction);
                (pose.position, pose.is_moving) = (feet, true);
                effects.push(pilot.move_to(pose, basis, space));
            }
            if pilot.may_stop(agent, feet, cell) {
                let shown = pilot.feet.filter(|_| !is_driven).unwrap_or(feet);
                events.push(&pilot.stop_short(&mut self.world, id, shown, true));
            }
            if let Ok(agent) = self.world.crowd().agent(id) {
                pilot.report_velocity(&self.world, agent, feet, space, &mut effects);
            }
        }
        effects
    }
}
