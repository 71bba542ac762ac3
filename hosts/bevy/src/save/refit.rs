//! Fits a save's list of entities to the restored world, whose level may have been patched.

use std::collections::{BTreeMap, BTreeSet};

use wayworld::World;
use wayworld::crowd::Order;
use wayworld::graph::{Block, BlockId, PaintId};

use crate::resource::{Manifest, Record};
use crate::{NavBlock, NavLink, NavPaint};

/// The crowd rounds speeds. A saved one that is within this fraction of the agent's is kept as the
/// game wrote it.
const SPEED_TOLERANCE: f64 = 0.01;

/// Gives each record the world's present values, drops what the world has dropped, and adds
/// records for the level's new doors and links.
pub(super) fn refit(manifest: &mut Manifest, world: &World) {
    let live = world.live_state();
    let blocks = BTreeMap::from_iter(live.blocks());
    let paints = live.paints().map(|(id, places, factor)| (id, NavPaint::new(places, factor)));
    let paints = BTreeMap::from_iter(paints);
    for record in &mut manifest.records {
        refit_land(record, world, &blocks, &paints);
        refit_agent(record, world);
    }
    // An entity with a key has the game's own components, so it outlives its parts.
    manifest.records.retain(|record| record.has_parts() || record.key.is_some());
    add_new_of_level(&mut manifest.records, world);

    let watchers = BTreeSet::from_iter(world.watchers().map(|(id, _)| id));
    manifest.watchers.retain(|id| watchers.contains(id));
}

fn refit_land(
    record: &mut Record,
    world: &World,
    blocks: &BTreeMap<BlockId, Block>,
    paints: &BTreeMap<PaintId, NavPaint>,
) {
    record.door = record.door.filter(|&id| world.door(id).is_ok());
    record.link = record.link.and_then(|(id, saved)| {
        let present = NavLink(world.link(id).ok()?);
        Some((id, if saved.0.has_points() { saved } else { present }))
    });
    record.block = record.block.and_then(|(id, _)| Some((id, NavBlock(*blocks.get(&id)?))));
    record.paint = record.paint.and_then(|(id, _)| Some((id, *paints.get(&id)?)));
    record.obstacle = record.obstacle.filter(|&(id, _)| world.obstacle(id).is_ok());
}

fn refit_agent(record: &mut Record, world: &World) {
    let Some((id, settings)) = &mut record.agent else { return };
    // The game may have despawned it by id before it saved.
    let Ok(agent) = world.crowd().agent(*id) else { return };
    settings.walker = agent.walker();
    if (agent.speed() / settings.speed_in(world.crowd()) - 1.0).abs() > SPEED_TOLERANCE {
        settings.speed = Some(agent.speed());
    }
    if let (Some(Order::Go(_) | Order::Walk(_) | Order::WalkThrough(_)), Some(goal)) =
        (&record.order, agent.goal())
    {
        record.order = Some(Order::Go(goal.clone()));
    }
}

fn add_new_of_level(records: &mut Vec<Record>, world: &World) {
    let named =
        |name: &str| Record { name: Some(name.into()), is_of_level: true, ..Record::default() };
    let doors = BTreeSet::from_iter(records.iter().filter_map(|record| record.door));
    let links = BTreeSet::from_iter(records.iter().filter_map(|record| Some(record.link?.0)));
    // One that the game has removed is still declared, with a stale id.
    for (name, id) in world.declared_doors().filter(|(_, id)| !doors.contains(id)) {
        if world.door(id).is_ok() {
            records.push(Record { door: Some(id), ..named(name) });
        }
    }
    for (name, id) in world.declared_links().filter(|(_, id)| !links.contains(id)) {
        if let Ok(link) = world.link(id) {
            records.push(Record { link: Some((id, NavLink(link))), ..named(name) });
        }
    }
}
