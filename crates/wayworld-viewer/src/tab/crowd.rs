//! Shows the agents with their paths, and the game's own occupants.

use std::collections::HashSet;

use serde_json::{Value, json};
use wayworld::crowd::{AgentId, AgentView, Movement, Occupant, Status};
use wayworld::{Result, World};

use super::context::{Notes, Viewpoint, body_of};
use crate::frame::{Floats, Frame, LastSent};
use crate::request::{OverlayChoice, PagePoint};
use crate::space::{PageSpace, distance};
use crate::throttle::Throttle;
use crate::words;

/// Paths are drawn for this many agents, the nearest to the focus.
const MAX_PATHS: usize = 256;
const MAX_PATH_POINTS: usize = 256;
const MAX_OCCUPANTS: usize = 4096;
/// The greatest radius of an occupancy query, in cells.
const MAX_OCCUPANCY_REACH: f64 = 512.0;
/// The least radius of an agent in a crowd, in cells.
const MIN_RADIUS: f64 = 0.35;

/// How the page colours an agent. `web/src/scene/agents.ts` has the same order.
#[derive(Clone, Copy)]
enum Role {
    Idle,
    Walking,
    Waiting,
    Stuck,
    Hero,
    Character,
}

#[derive(Default)]
pub(super) struct Crowd {
    pub(super) throttle: Throttle,
    sent_agents: LastSent,
    sent_paths: LastSent,
    sent_occupants: LastSent,
    sent_occupancy: LastSent,
}

impl Crowd {
    pub(super) fn write(
        &mut self,
        world: &World,
        (at, wanted): (&Viewpoint<'_>, OverlayChoice),
        notes: &mut Notes,
        frame: &mut Frame,
    ) -> Result<()> {
        frame.set_array_if_new("agents", &agents(world, at).0, &mut self.sent_agents);
        let mut throttle = std::mem::take(&mut self.throttle);
        let written = throttle.run(|| {
            if wanted.paths {
                frame.set_array_if_new("paths", &paths(world, at, notes).0, &mut self.sent_paths);
            }
            self.write_occupants(world, at, wanted.occupancy, notes, frame)
        });
        self.throttle = throttle;
        written.unwrap_or(Ok(()))
    }

    fn write_occupants(
        &mut self,
        world: &World,
        at: &Viewpoint<'_>,
        wants_occupancy: bool,
        notes: &mut Notes,
        frame: &mut Frame,
    ) -> Result<()> {
        let (space, occupancy, mut found) = (at.space, world.crowd().occupancy(), Vec::new());
        let reach = space.reach_cells(at.look).min(MAX_OCCUPANCY_REACH) * space.grid.cell();
        if wants_occupancy || occupancy.len() > world.crowd().stats().agents {
            occupancy.within(space.place(at.look.focus)?, reach, &mut found)?;
        }
        let is_own = |occupant: Occupant| !matches!(occupant, Occupant::Agent(_));
        let own = found.iter().filter(|&&(occupant, _)| is_own(occupant)).take(MAX_OCCUPANTS);
        let own = own.map(|&(occupant, place)| {
            let is_static = matches!(occupant, Occupant::Static(_));
            json!({ "name": words::occupant(occupant), "at": space.node(place), "isStatic": is_static })
        });
        frame.set_if_new("occupants", own.collect(), &mut self.sent_occupants);
        if wants_occupancy {
            // Four floats for each: its node, and 1 if it is one of the game's own.
            let mut rows = Floats::default();
            for &(occupant, place) in &found {
                rows.add(space.node(place)).add([is_own(occupant).into()]);
            }
            frame.set_array_if_new("occupancy", &rows.0, &mut self.sent_occupancy);
            let none =
                format!("nobody is within {} units of the focus.", words::number(reach.round()));
            notes.insert("occupancy", if found.is_empty() { none } else { String::new() });
        }
        Ok(())
    }
}

pub(super) fn hero(world: &World) -> Option<AgentId> {
    world.characters().controlled().and_then(|hero| world.agent_of(hero))
}

/// The agents that are characters, the hero among them.
pub(super) fn characters(world: &World) -> HashSet<AgentId> {
    world.characters().iter().filter_map(|(id, _)| world.agent_of(id)).collect()
}

/// The radius and the height at which the agents of each profile are drawn.
pub(super) fn sizes(world: &World, space: &PageSpace) -> Vec<[f64; 2]> {
    let size = |(walker, _)| {
        let body = body_of(world, walker);
        let radius = body.radius().max(MIN_RADIUS * space.grid.cell());
        [radius / space.scale[0], body.height() / space.scale[1]]
    };
    world.view().inspect_walkers().map(size).collect()
}

/// Ten floats for each agent in reach: its index, position, heading, role, radius, height, and
/// velocity along X and Z.
fn agents(world: &World, at: &Viewpoint<'_>) -> Floats {
    let (hero, characters, sizes) = (hero(world), characters(world), sizes(world, at.space));
    let mut rows = Floats::default();
    for agent in world.crowd().agents() {
        let (pose, is_hero) = (agent.pose(1.0), Some(agent.id()) == hero);
        let point = at.space.feet(pose.position);
        if !is_hero && !at.look.reaches(point) {
            continue;
        }
        let role = match agent.status() {
            _ if is_hero => Role::Hero,
            Status::Searching | Status::WaitingForRegions => Role::Waiting,
            Status::Stuck(_) => Role::Stuck,
            _ if characters.contains(&agent.id()) => Role::Character,
            Status::Walking => Role::Walking,
            _ => Role::Idle,
        };
        let [x, _, z] = agent.velocity().map(|v| v / at.space.scale[0]);
        rows.add([agent.id().index() as f64]).add(point);
        rows.add([pose.heading.into(), (role as u8).into()]);
        rows.add(sizes[agent.walker().profile().index()]).add([x, z]);
    }
    rows
}

/// Two points for each segment of the nearest agents' paths.
fn paths(world: &World, at: &Viewpoint<'_>, notes: &mut Notes) -> Floats {
    let away = |agent: &AgentView<'_>| distance(at.space.node(agent.place()), at.look.focus) as u32;
    let mut walkers = Vec::from_iter(world.crowd().agents().filter(|it| it.path().len() > 0));
    let note = match walkers.len() {
        0 => "no agent has a route.".into(),
        count if count > MAX_PATHS => format!("of the {MAX_PATHS} agents nearest to the focus."),
        _ => String::new(),
    };
    notes.insert("paths", note);
    walkers.sort_by_cached_key(away);
    let mut rows = Floats::default();
    for agent in walkers.iter().take(MAX_PATHS) {
        path(at.space, agent).windows(2).for_each(|ends| _ = rows.add(ends[0]).add(ends[1]));
    }
    rows
}

/// The points from an agent's feet to the end of its current route, thinned out for drawing.
pub(super) fn path(space: &PageSpace, agent: &AgentView<'_>) -> Vec<PagePoint> {
    // A steering agent cuts corners, so draw only every fourth node.
    let least = if agent.movement() == Movement::Stepping { 1 } else { 4 };
    let count = agent.path().len();
    let stride = count.div_ceil(MAX_PATH_POINTS).max(least);
    let kept = agent.path().skip(count.saturating_sub(1) % stride).step_by(stride);
    [space.feet(agent.pose(1.0).position)]
        .into_iter()
        .chain(kept.map(|it| space.node(it)))
        .collect()
}

/// What the page shows of one agent.
pub(super) fn describe(world: &World, space: &PageSpace, agent: &AgentView<'_>) -> Value {
    let goal = agent.goal().and_then(|goal| goal.places().first());
    let ([x, _, z], position) = (agent.velocity(), agent.pose(1.0).position);
    json!({
        "index": agent.id().index(),
        "body": body_of(world, agent.walker()).name(),
        "order": words::order(world, agent),
        "status": words::status(world, agent),
        "isStuck": matches!(agent.status(), Status::Stuck(_)),
        "speed": format!("{} of {}", words::number(x.hypot(z)), words::number(agent.speed())),
        "position": words::point(position),
        "path": path(space, agent),
        "goal": goal.map(|&place| space.node(place)),
    })
}
