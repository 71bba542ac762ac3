//! The game that `view` runs in a user's level: a hero, idle agents and a dummy to attack.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use wayworld::character::{Attack, Character, CharacterChange, CharacterId, Pool, Vital};
use wayworld::crowd::Agent;
use wayworld::graph::Volume;
use wayworld::search::{NodeInfo, Walker};
use wayworld::space::{Column, Place, REGION_LAYERS, REGION_SIDE, RegionKey};
use wayworld::terrain::{Patch, PatchKey};
use wayworld::{Result, World};

use super::fight::Fight;

/// How many columns of regions are searched for ground to start on. `TRIED_LAYERS` regions are
/// searched in each.
const TRIED_COLUMNS: usize = 8;
const TRIED_LAYERS: usize = 4;
/// How many of an island's nodes are sampled to find one under the open sky.
const TRIED_HOMES: usize = 256;
const ATTACK_COOLDOWN_TICKS: u32 = 60;

pub(super) struct Sandbox {
    hero: CharacterId,
    dummy: CharacterId,
    /// How many agents to spawn, counting the hero but not the dummy.
    agents: usize,
    fight: Fight,
}

impl Sandbox {
    pub(super) fn new(world: &mut World, agents: usize) -> Result<Self> {
        let dummy =
            Character::default().with_vital(Vital::Health, Pool::full(400).with_recovery(1, 2));
        let attack = Attack::default().with_damage(40).with_cooldown_ticks(ATTACK_COOLDOWN_TICKS);
        let hero = Character::default()
            .with_vital(Vital::Stamina, Pool::full(100).with_recovery(1, 6))
            .with_vital(Vital::Mana, Pool::full(60).with_recovery(1, 20))
            .with_attack(attack.with_stamina_cost(25).with_mana_cost(10))
            .with_soft_override(true);
        let (dummy, hero) =
            (world.spawn_character(dummy, None)?, world.spawn_character(hero, None)?);
        world.change_characters(CharacterChange::SetControlled(Some(hero)))?;
        let sandbox = Self { hero, dummy, agents, fight: Fight::new(world, hero, dummy)? };
        sandbox.populate(world).map(|()| sandbox)
    }

    /// Spawns the agents, unless the world has some. A level may have no room for any until the
    /// user fixes it, so this runs after every bake.
    pub(super) fn populate(&self, world: &mut World) -> Result<()> {
        if world.crowd().stats().agents > 0 {
            return Ok(());
        }
        let ground = open_ground(world)?;
        let stride = (ground.len() / self.agents.max(1)).clamp(1, 9);
        let homes = ground.iter().step_by(stride).take(self.agents);
        let agents = homes.map(|&home| world.spawn(Agent::at(home))).collect::<Result<Vec<_>>>()?;
        let Some(&hero) = agents.first() else { return Ok(()) };
        world.set_agent(self.hero, Some(hero))?;
        let (grid, body) = (world.grid(), &world.bake_settings().bodies()[0]);
        let gap = (6.0 * body.radius() / grid.cell()).max(2.0);
        let is_apart =
            |place: &&Place| grid.lattice().distance(place.column(), ground[0].column()) >= gap;
        // A level that is full has no room for the dummy.
        let dummy = ground.iter().find(is_apart).and_then(|&at| world.spawn(Agent::at(at)).ok());
        world.set_agent(self.dummy, dummy)
    }

    pub(super) fn prepare(&mut self, world: &mut World) -> Result<()> {
        self.fight.prepare(world)
    }
}

/// The nodes of the main island near the world's middle: the hero's start first, and then by
/// distance from it.
fn open_ground(world: &mut World) -> Result<Vec<Place>> {
    let columns = BTreeSet::from_iter(world.regions().map(|key| Place::new(key.x, 0, key.z)));
    let mut columns = Vec::from_iter(columns);
    sort_from_the_middle(&mut columns);
    columns.truncate(TRIED_COLUMNS);
    // A mesh is usually built around the origin, so even a small one spans four regions.
    for columns in columns.chunks(if world.terrain().info().is_mesh() { 4 } else { 1 }) {
        let layers = |at: &Place| {
            let corner = Column::new(at.x * REGION_SIDE, at.z * REGION_SIDE);
            world.view().regions_of_column(corner).take(TRIED_LAYERS)
        };
        let regions = Vec::from_iter(columns.iter().flat_map(layers));
        world.load(regions.iter().copied())?;
        let (mut nodes, mut found) = (Vec::new(), Vec::new());
        for RegionKey { x, y, z } in regions {
            let height = world.view().grid().chunk_height() * REGION_LAYERS;
            let min = [x * REGION_SIDE, y * height, z * REGION_SIDE];
            let max = [min[0] + REGION_SIDE - 1, min[1] + height - 1, min[2] + REGION_SIDE - 1];
            world.view().inspect_nodes(Walker::default(), Volume::new(min, max), &mut found)?;
            nodes.append(&mut found);
        }
        if let Some(mut ground) = main_island(&nodes, world.terrain().info().is_blocky()) {
            sort_from_the_middle(&mut ground);
            let home = home_on(world, &ground)?;
            sort_around(&mut ground, [home.x, home.z].map(i64::from));
            let index = ground.iter().position(|&place| place == home).unwrap_or_default();
            ground.swap(0, index);
            return Ok(ground);
        }
    }
    Ok(Vec::new())
}

/// The largest island, with a penalty for roofs. An island is a roof if over a third of its nodes
/// are above another island, unless the level `has_caves`, where the surface is like that too.
fn main_island(nodes: &[NodeInfo], has_caves: bool) -> Option<Vec<Place>> {
    let mut lowest = HashMap::<Column, &NodeInfo>::new();
    for node in nodes {
        let known = lowest.entry(node.place.column()).or_insert(node);
        *known = if node.place.y < known.place.y { node } else { known };
    }
    let mut islands = BTreeMap::<Option<u32>, (Vec<Place>, usize)>::new();
    for node in nodes {
        let (places, overhead) = islands.entry(node.island).or_default();
        places.push(node.place);
        *overhead += usize::from(lowest[&node.place.column()].island != node.island);
    }
    let rank = |(places, overhead): &(Vec<Place>, usize)| {
        let is_roof = !has_caves && 3 * overhead > places.len();
        // A roof still wins if it is eight times as large, as a deck over a little ground is.
        places.len() / if is_roof { 8 } else { 1 }
    };
    islands.into_values().max_by_key(rank).map(|(places, _)| places)
}

/// The hero's start: the first sampled node with nothing above it, such as a tree or a bridge. In a
/// mesh that is largely indoors, the rooms are what there is to see, so it is `ground[0]`.
fn home_on(world: &World, ground: &[Place]) -> Result<Place> {
    let (terrain, mut patch, mut open) = (world.terrain(), Patch::default(), Vec::new());
    let (info, tried) = (terrain.info(), ground.iter().step_by(ground.len().div_ceil(TRIED_HOMES)));
    if info.is_tiled() {
        return Ok(ground[0]);
    }
    for &place in tried.clone() {
        let [x, _, z] =
            world.grid().position(place).map(|v| (v / info.voxel_size()).floor() as i32);
        patch.clear();
        terrain.read(PatchKey::containing(x, z), &mut patch)?;
        let is_open = patch.column(x, z).last().is_some_and(|span| span.bottom() < place.y);
        open.extend(is_open.then_some(place));
    }
    let is_indoors = info.is_mesh() && 3 * open.len() < 2 * tried.len();
    Ok(*open.first().filter(|_| !is_indoors).unwrap_or(&ground[0]))
}

/// Sorts places by their distance from their centroid, as seen from above.
fn sort_from_the_middle(places: &mut [Place]) {
    let mean = |axis: fn(&Place) -> i32| {
        places.iter().map(axis).map(i64::from).sum::<i64>() / places.len().max(1) as i64
    };
    sort_around(places, [mean(|place| place.x), mean(|place| place.z)]);
}

fn sort_around(places: &mut [Place], [x, z]: [i64; 2]) {
    places.sort_by_key(|it| ((i64::from(it.x) - x).pow(2) + (i64::from(it.z) - z).pow(2), it.y));
}
