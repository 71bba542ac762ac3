//! The editing tools: add and send agents, add obstacles, dig, build and remove props.

use std::collections::HashSet;

use wayworld::crowd::Agent;
use wayworld::graph::Obstacle;
use wayworld::scatter::InstanceId;
use wayworld::search::Walker;
use wayworld::space::{Column, Place};
use wayworld::{Edit, Error, ErrorKind, Result, World};

use super::context::body_of;
use super::crowd;
use crate::space::around;
use crate::words::counted;

const MAX_AGENTS_PER_CLICK: usize = 2000;
/// The viewer adds no agents to a world that would then have more than this.
const MAX_AGENTS: usize = 100_000;
/// The viewer adds no obstacle to a world that has this many.
const MAX_OBSTACLES: usize = 10_000;
/// The farthest from a click that agents are added, in cells.
const MAX_ADDING_REACH: i32 = 255;
/// The longest side of an edit, in voxels.
const MAX_BRUSH: u32 = 16;

/// Sends the `count` agents nearest to `goal` there, leaving out those that are characters.
pub(super) fn send(world: &mut World, goal: Place, count: u16) -> Result<String> {
    let characters = crowd::characters(world);
    let others = world.crowd().agents().filter(|agent| !characters.contains(&agent.id()));
    let mut agents =
        Vec::from_iter(others.map(|agent| (squared_distance(agent.place(), goal), agent.id())));
    if agents.is_empty() {
        return Err(Error::new(ErrorKind::Invalid, "there are no agents to send; add some first"));
    }
    agents.sort_by_key(|&(distance, _)| distance);
    agents.truncate(usize::from(count).min(MAX_AGENTS_PER_CLICK));
    // Use a point, which suits agents of every body. A node belongs to one body.
    let point = world.grid().position(goal);
    agents.iter().try_for_each(|&(_, agent)| world.go(agent, point))?;
    Ok(format!("sent {}", counted(agents.len(), "agent")))
}

/// Adds idle agents on the free nodes nearest to a place, and on its island.
pub(super) fn add(world: &mut World, walker: Walker, at: Place, count: u16) -> Result<String> {
    let count = usize::from(count).min(MAX_AGENTS_PER_CLICK);
    if world.crowd().stats().agents + count > MAX_AGENTS {
        return Err(Error::new(
            ErrorKind::Limit,
            format!("the viewer stops at {MAX_AGENTS} agents"),
        ));
    }
    let grid = world.grid();
    // Wide agents must be spawned `spacing` columns apart.
    let width = 2.0 * body_of(world, walker).radius() / grid.cell();
    let spacing = if width > 1.0 { (width / grid.lattice().row_spacing()) as i32 + 1 } else { 1 };
    let mut reach = ((count.isqrt() as i32 + 2) * spacing).min(MAX_ADDING_REACH);
    let mut homes = free_homes(world, walker, at, reach, spacing)?;
    while homes.len() < count && reach < MAX_ADDING_REACH {
        reach = (2 * reach).min(MAX_ADDING_REACH);
        homes = free_homes(world, walker, at, reach, spacing)?;
    }
    homes.truncate(count);
    homes
        .iter()
        .try_for_each(|&home| world.spawn(Agent::at(home).with_walker(walker)).map(drop))?;
    Ok(match homes.len() {
        added if added == count => format!("added {}", counted(added, "agent")),
        added => format!("added {added} of {count} agents: this island has no more room nearby"),
    })
}

/// Free nodes on the island of `at`, nearest first. They are at least `spacing` columns from each
/// other and from any occupant.
fn free_homes(
    world: &World,
    walker: Walker,
    at: Place,
    reach: i32,
    spacing: i32,
) -> Result<Vec<Place>> {
    let (view, mut nodes) = (world.view(), Vec::new());
    view.inspect_nodes(walker, around(&view.grid(), at, reach), &mut nodes)?;
    let island = nodes.iter().find(|node| node.place == at).map(|node| node.island);
    nodes.retain(|node| Some(node.island) == island && !node.is_blocked);
    let is_held = |place: Place| view.occupant_count(place) > 0;
    nodes.sort_by_cached_key(|node| (!is_held(node.place), squared_distance(node.place, at)));
    let (mut taken, mut homes) = (HashSet::new(), Vec::new());
    for place in nodes.iter().map(|node| node.place) {
        if is_held(place) || !taken.contains(&place.column()) {
            let near = |v: i32| v + 1 - spacing..v + spacing;
            taken.extend(near(place.x).flat_map(|x| near(place.z).map(move |z| Column::new(x, z))));
            homes.extend((!is_held(place)).then_some(place));
        }
    }
    Ok(homes)
}

/// Adds a crate that the walker can't step over. It fills a cell, or for a wide body a doorway.
pub(super) fn add_obstacle(world: &mut World, walker: Walker, at: Place) -> Result<()> {
    if world.live_state().obstacles().count() >= MAX_OBSTACLES {
        let message = format!("the viewer stops at {MAX_OBSTACLES} obstacles");
        return Err(Error::new(ErrorKind::Limit, message));
    }
    let (body, grid) = (body_of(world, walker), world.grid());
    let side =
        if body.radius() > grid.cell() / 2.0 { 3.0 * body.radius() } else { 0.7 * grid.cell() };
    let (height, [x, y, z]) = (body.climb().midpoint(body.height()), grid.position(at));
    world
        .add_obstacle(Obstacle::cuboid([side, height, side]).at([x, y + height / 2.0, z]))
        .map(drop)
}

pub(super) fn fell(world: &mut World, id: InstanceId) -> Result<String> {
    let name = world.props().and_then(|props| {
        let picked = props.scatter().recipe().library().get(props.get(id)?.pick()).ok()?;
        Some(picked.asset().to_owned())
    });
    world.remove_prop(id)?;
    Ok(format!("felled: {}", name.as_deref().unwrap_or("a prop")))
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

/// The squared horizontal distance, in columns.
fn squared_distance(a: Place, b: Place) -> u64 {
    u64::from(a.x.abs_diff(b.x)).pow(2).saturating_add(u64::from(a.z.abs_diff(b.z)).pow(2))
}
