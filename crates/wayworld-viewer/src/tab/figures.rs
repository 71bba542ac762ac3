//! A page's first message, the agents' poses, and the statistics that the bridge doesn't carry.

use serde_json::{Value, json};
use wayworld::World;
use wayworld::crowd::Status;

use super::context::TickContext;
use crate::frame::{Floats, Frame};
use crate::request::Look;
use crate::space::PageSpace;
use crate::timing::TickTimes;

/// Materials that are offered to build with.
const MAX_MATERIALS: usize = 512;

/// What the page needs to know about the level, once.
pub(super) fn hello(world: &World, TickContext { title, space, .. }: &TickContext<'_>) -> Value {
    let info = world.terrain().info();
    let materials = info.palette().materials().skip(1).take(MAX_MATERIALS);
    let materials =
        materials.map(|(id, material)| json!({ "id": id.index(), "name": material.name() }));
    json!({
        "title": title,
        "lattice": space.grid.lattice(),
        "origin": space.origin,
        "stature": 1.0 / space.voxel_size.min(1.0),
        "cell": [space.grid.cell() / space.scale[0], space.grid.cell() / space.scale[2]],
        "materials": Vec::from_iter(materials),
    })
}

pub(super) fn figures(world: &World, timing: &TickTimes) -> Value {
    let counts = world.chunks().stats();
    json!({
        "phases": timing.to_json(),
        "resident": resident_bytes(),
        "tiles": counts.tiles,
        "chunkLoads": counts.loaded,
        "chunkUnloads": counts.unloaded,
    })
}

/// The process's resident memory. Only Linux has this file, and elsewhere the page shows no figure.
fn resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<u64>().ok()? * 1024)
}

/// Six floats for each agent in reach: its index, position, heading and state.
pub(super) fn write_agents(world: &World, space: &PageSpace, look: &Look, frame: &mut Frame) {
    let hero = world.characters().controlled().and_then(|hero| world.agent_of(hero));
    let mut rows = Floats::default();
    for agent in world.crowd().agents() {
        let (pose, is_hero) = (agent.pose(1.0), Some(agent.id()) == hero);
        let point = space.feet(pose.position);
        let state = match agent.status() {
            _ if is_hero => 4.0,
            Status::Walking => 1.0,
            Status::Searching | Status::WaitingForRegions => 2.0,
            Status::Stuck(_) => 3.0,
            _ => 0.0,
        };
        if is_hero || look.reaches(point) {
            rows.add([agent.id().index() as f64]).add(point).add([pose.heading.into(), state]);
        }
    }
    frame.set_array("agents", &rows.0);
}
