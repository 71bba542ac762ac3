//! The calls of crowds, whose agents have no nodes.

use godot::prelude::*;
use wayworld::Result;
use wayworld::crowd::{AgentId, Formation, GroupOrder, Order};
use wayworld::search::Goal;

use super::WayworldServer;
use super::session::agent_id;
use crate::convert::{field, invalid};
use crate::space::{Space, flatten, vector_of};

/// In the order of the scripts' enum.
const FORMATIONS: [Formation; 4] =
    [Formation::Cluster, Formation::Line, Formation::Box, Formation::Wedge];

fn agent_ids(handles: &PackedInt64Array) -> impl Iterator<Item = AgentId> {
    handles.as_slice().iter().copied().map(agent_id)
}

#[godot_api(secondary)]
impl WayworldServer {
    /// Spawns an agent at each point and gives their handles, or after an error spawns none.
    #[func]
    fn spawn_agents(&mut self, points: Variant, settings: VarDictionary) -> PackedInt64Array {
        let handles = self.with(|session, space| {
            let mut spawned = Vec::new();
            let result = space.points(&points)?.into_iter().try_for_each(|feet| {
                let agent = session.agent_at(space, feet, &settings)?;
                let handle = session.world.spawn(agent)?.to_bits().cast_signed();
                spawned.push(handle);
                session.configure(space, handle, &settings)
            });
            if result.is_err() {
                spawned.iter().try_for_each(|&handle| session.world.despawn(agent_id(handle)))?;
            }
            result.map(|()| spawned)
        });
        handles.unwrap_or_default().into()
    }

    /// Gives agents a speed, a walker and a priority.
    #[func]
    fn configure_agents(&mut self, handles: PackedInt64Array, settings: VarDictionary) {
        self.with(|session, space| {
            handles.as_slice().iter().try_for_each(|&it| session.configure(space, it, &settings))
        });
    }

    /// Sends each agent as near as it can get to its own target.
    #[func]
    fn send_agents(&mut self, handles: PackedInt64Array, targets: Variant) {
        self.with(|session, space| {
            let targets = space.points(&targets)?;
            if targets.len() != handles.len() {
                let (agents, targets) = (handles.len(), targets.len());
                return Err(invalid(format!("there are {agents} agents and {targets} targets")));
            }
            let mut orders = agent_ids(&handles).zip(targets);
            orders.try_for_each(|(id, target)| session.world.go(id, Goal::closest(target)))
        });
    }

    /// Sends agents to one target with one search, in a formation.
    #[func]
    fn send_group(&mut self, handles: PackedInt64Array, target: Variant, formation: u32) {
        self.with(|session, space| {
            let unknown = || invalid(format!("there is no formation {formation}"));
            let formation = *FORMATIONS.get(formation as usize).ok_or_else(unknown)?;
            let order = GroupOrder::to(space.point(&target)?).with_formation(formation);
            session.world.order_group(&Vec::from_iter(agent_ids(&handles)), order)
        });
    }

    /// Stops agents where they are.
    #[func]
    fn stop_agents(&mut self, handles: PackedInt64Array) {
        self.with(|session, _| {
            agent_ids(&handles).try_for_each(|id| session.world.order(id, Order::Stop))
        });
    }

    /// Where each agent is going, as text for [method resume_agents]. It is empty for one at rest.
    #[func]
    fn get_agent_goals(&mut self, handles: PackedInt64Array) -> PackedStringArray {
        let goals = self.with(|session, _| {
            let text_of = |id| {
                let goal = session.world.crowd().agent(id)?.goal();
                let text = goal.map(serde_json::to_string).transpose();
                Ok(GString::from(&text.map_err(|it| invalid(it.to_string()))?.unwrap_or_default()))
            };
            agent_ids(&handles).map(text_of).collect::<Result<PackedStringArray>>()
        });
        goals.unwrap_or_default()
    }

    /// Has agents forget their goals, and move for nobody.
    #[func]
    fn hold_agents(&mut self, handles: PackedInt64Array) {
        self.with(|session, _| {
            agent_ids(&handles).try_for_each(|id| session.world.order(id, Order::Hold))
        });
    }

    /// Gives agents the goals that [method get_agent_goals] has found.
    #[func]
    fn resume_agents(&mut self, handles: PackedInt64Array, goals: PackedStringArray) {
        self.with(|session, _| {
            agent_ids(&handles).zip(goals.as_slice()).try_for_each(|(id, goal)| {
                if goal.is_empty() {
                    return session.world.order(id, Order::Stop);
                }
                let goal = serde_json::from_str(&goal.to_string());
                session.world.order(id, Order::Go(goal.map_err(|it| invalid(it.to_string()))?))
            })
        });
    }

    /// A [MultiMesh] buffer for agents, with colours and custom data. `view` has the `transform` of
    /// the node that draws it, the `mesh_transform`, and whether the mesh `turns`.
    #[func]
    fn draw_agents(
        &mut self,
        handles: PackedInt64Array,
        colors: PackedColorArray,
        view: VarDictionary,
    ) -> PackedFloat32Array {
        let buffer = self.with(|session, space| {
            let drawing = Drawing::new(space, &view)?;
            let mut buffer = Vec::with_capacity(20 * handles.len());
            for (id, color) in agent_ids(&handles).zip(colors.as_slice()) {
                let agent = session.world.crowd().agent(id)?;
                let pose = agent.pose(session.fraction);
                drawing.write_transform(vector_of(pose.position), pose.heading, &mut buffer);
                buffer.extend([color.r, color.g, color.b, color.a]);
                let speed = vector_of(agent.velocity()).length() * drawing.unit;
                // The golden ratio spreads neighbouring ids evenly.
                let phase = (id.index() as f64 * 0.618_033_988_75).fract() as f32;
                buffer.extend([speed, phase, 0.0, 0.0]);
            }
            Ok(buffer)
        });
        buffer.unwrap_or_default().into()
    }
}

/// Turns poses into the transforms of a `MultiMesh`'s instances.
struct Drawing {
    is_2d: bool,
    unit: f32,
    level_to_node: Transform3D,
    /// Applies to the mesh first. In 2D it is lifted to the plane Y = 0.
    mesh: Transform3D,
    turns: bool,
}

impl Drawing {
    fn new(space: &Space, view: &VarDictionary) -> Result<Self> {
        let node = Space::new(&field(view, "transform")?)?;
        Ok(Self {
            is_2d: space.is_2d,
            unit: space.unit() as f32,
            level_to_node: node.to_level * space.to_global,
            mesh: Space::new(&field(view, "mesh_transform")?)?.to_global,
            turns: field(view, "turns")?,
        })
    }

    fn write_transform(&self, feet: Vector3, heading: f32, buffer: &mut Vec<f32>) {
        let (sin, cos) = heading.sin_cos();
        let front = self.level_to_node.basis * Vector3::new(sin, 0.0, cos);
        let Vector2 { x, y: z } = flatten(front).normalized_or_zero();
        // A mesh's front is +X in 2D, and -Z in 3D.
        let (right, back) = match (self.turns, self.is_2d) {
            (false, _) => (Vector3::RIGHT, Vector3::BACK),
            (true, true) => (Vector3::new(x, 0.0, z), Vector3::new(-z, 0.0, x)),
            (true, false) => (Vector3::new(-z, 0.0, x), Vector3::new(-x, 0.0, -z)),
        };
        let pose = Transform3D::from_cols(right, Vector3::UP, back, self.level_to_node * feet);
        let Transform3D { basis: Basis { rows: [a, b, c] }, origin } = pose * self.mesh;
        if self.is_2d {
            buffer.extend([a.x, a.z, 0.0, origin.x, c.x, c.z, 0.0, origin.z]);
        } else {
            buffer.extend([a.x, a.y, a.z, origin.x, b.x, b.y, b.z, origin.y]);
            buffer.extend([c.x, c.y, c.z, origin.z]);
        }
    }
}
