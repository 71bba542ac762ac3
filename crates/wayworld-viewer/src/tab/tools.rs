//! Adds and sends agents, digs and builds.

use wayworld::crowd::Agent;
use wayworld::search::{InspectedNode, Walker};
use wayworld::space::{Column, Place};
use wayworld::{Edit, Error, ErrorKind, Result, World};

use crate::space::around;

const MAX_AGENTS_PER_CLICK: usize = 2000;
/// The viewer adds no agents to a world that would then have more than this.
const MAX_AGENTS: usize = 100_000;
/// The longest side of an edit, in voxels.
const MAX_BRUSH: u32 = 16;

/// Sends the agents that are nearest to a goal, but for the controlled character.
pub(super) fn send(world: &mut World, goal: Place, count: u16) -> Result<()> {
    let hero = world.characters().controlled().and_then(|hero| world.agent_of(hero));
    let others = world.crowd().agents().filter(|agent| Some(agent.id()) != hero);
    let mut agents =
        Vec::from_iter(others.map(|agent| (squared_distance(agent.place(), goal), agent.id())));
    if agents.is_empty() {
        return Err(Error::new(ErrorKind::Invalid, "there are no agents to send; add some first"));
    }
    agents.sort_by_key(|&(distance, _)| distance);
    agents.truncate(usize::from(count).min(MAX_AGENTS_PER_CLICK));
    agents.into_iter().try_for_each(|(_, agent)| world.go(agent, goal))
}

/// Adds idle agents on the free nodes nearest to a place, and on its island.
pub(super) fn add(world: &mut World, at: Place, count: u16) -> Result<()> {
    let count = usize::from(count).min(MAX_AGENTS_PER_CLICK);
    if world.crowd().stats().agents + count > MAX_AGENTS {
        return Err(Error::new(
            ErrorKind::Limit,
            format!("the viewer stops at {MAX_AGENTS} agents"),
        ));
    }
    let (reach, mut nodes) = (count.isqrt() as i32 + 8, Vec::new());
    let around = around(&world.view().grid(), at, reach);
    world.view().inspect_nodes(Walker::default(), around, &mut nodes)?;
    let island = nodes.iter().find(|node| node.place == at).map(|node| node.island);
    let is_free = |node: &InspectedNode| world.view().occupant_count(node.place) == 0;
    nodes.retain(|node| Some(node.island) == island && !node.is_blocked && is_free(node));
    if nodes.is_empty() {
        return Err(Error::new(ErrorKind::Invalid, "there is no room for agents there"));
    }
    nodes.sort_by_key(|node| squared_distance(node.place, at));
    nodes.iter().take(count).try_for_each(|node| world.spawn(Agent::at(node.place)).map(drop))
}

/// On a tile map, digging lays the first walkable material and building replaces whole tiles.
pub(super) fn edit(world: &mut World, [min, max]: [[i32; 3]; 2], material: usize) -> Result<()> {
    if (0..3).any(|axis| min[axis].abs_diff(max[axis]) >= MAX_BRUSH) {
        return Err(Error::new(ErrorKind::Limit, format!("a brush is at most {MAX_BRUSH} wide")));
    }
    let (info, is_digging) = (world.terrain().info(), material == 0);
    let found = match info.is_tiled() && is_digging {
        true => info.palette().materials().skip(1).find(|(_, material)| material.is_walkable()),
        false => info.palette().materials().nth(material),
    };
    let (id, _) =
        found.ok_or_else(|| Error::new(ErrorKind::Invalid, "there is no such material"))?;
    if !info.is_tiled() {
        return world.edit(Edit::fill(min, max, id));
    }
    let mut tiles =
        (min[2]..=max[2]).flat_map(|z| (min[0]..=max[0]).map(move |x| Column::new(x, z)));
    tiles.try_for_each(|tile| world.edit(Edit::tile(tile, id)))
}

/// As seen from above.
fn squared_distance(a: Place, b: Place) -> u64 {
    u64::from(a.x.abs_diff(b.x)).pow(2).saturating_add(u64::from(a.z.abs_diff(b.z)).pow(2))
}
