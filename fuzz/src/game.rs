//! A game that makes every kind of call on a small world.

use std::sync::LazyLock;

use fastrand::Rng;
use wayworld::bake::BodyId;
use wayworld::bridge::{Command, Source};
use wayworld::character::{Character, CharacterChange, Pool, Vital, action};
use wayworld::collection::Transform;
use wayworld::crowd::{Agent, CrowdSettings, Formation, GroupOrder, Movement, Occupant, Order};
use wayworld::graph::{Block, Door, DoorState, Keys, Link, LinkKind, Obstacle, Volume};
use wayworld::scatter::Recipe;
use wayworld::search::{Goal, Profile, Walker};
use wayworld::space::Place;
use wayworld::terrain::{Area, MaterialId, Part};
use wayworld::visibility::Camera;
use wayworld::world::{Watch, WorldBuilder};
use wayworld::{Edit, Result, World};

use crate::packs;

/// Each bit of a variant is a choice: the lattice, streaming and props.
pub const VARIANTS: [u8; 4] = [0, 3, 5, 6];
/// The kinds of call that [`call`] makes.
pub const CALLS: u64 = 44;

pub static RECIPE: LazyLock<Recipe> = LazyLock::new(|| {
    let text = r#"
        collections.rocks.entries = [{ asset = "rock", blocks = 0.4 }]
        collections.ferns.entries = [{ asset = "fern" }]
        collections.fence.entries = [{ asset = "rail", module = { symbol = "R", size = 1 }, blocks = 0.1 }]
        layers = [
            { name = "ferns", collection = "ferns", spacing = 6 },
            { name = "lane", collection = "fence", rule = "R+", lines = [[[0, 4], [3, 4]]] },
        ]"#;
    wayworld_import::collections::parse_toml(text, "props.toml").unwrap().recipe
});

pub fn builder(variant: u8) -> WorldBuilder {
    let crowd = CrowdSettings::default().with_search_budget(200).with_stuck_seconds(0.3);
    let builder = World::builder(packs::pack(variant)).with_navigator(packs::in_lockstep());
    let builder = if variant & 2 == 0 { builder.with_all_loaded() } else { builder };
    let builder = if variant & 4 == 0 { builder } else { builder.with_scatter(RECIPE.clone(), 1) };
    builder.with_crowd(crowd)
}

/// Agents that meet in the gaps of the wall, and two characters who fight.
pub fn populate(world: &mut World) -> Result<()> {
    for (x, z) in [(-4, -3), (-4, 0), (-3, -4), (3, 1), (3, -4)] {
        let agent = world.spawn(Agent::at([x, 1, z]).with_speed(12.0))?;
        world.go(agent, [-4, 1, if z < 0 { 3 } else { -4 }])?;
    }
    for x in [0.3, 1.6] {
        let disc = world.spawn(Agent::at([x, 1.0, 4.5]).with_movement(Movement::Steering))?;
        world.go(disc, [-x, 1.0, -4.2])?;
    }
    let aside = world.view().grid().lattice().directions().next().unwrap();
    world.block(Block::edge([0, 1, -4], aside))?;
    world.add_door(Door::at([0, 1, -5]).with_one_way(aside).with_force_cost(3.0))?;
    world.set_occupant(Occupant::Entity(7), Some([-4, 1, 2].into()))?;
    let body = world.crowd().agents().next().map(|agent| agent.id());
    let troll = world.spawn_character(Character::default().with_boss(true), None)?;
    let hero = world.spawn_character(Character::default().with_target(troll), body)?;
    world.change_characters(CharacterChange::SetControlled(Some(hero))).map(drop)
}

/// Makes a call, which may be refused, and ticks.
pub fn play(world: &mut World, turn: u64) {
    _ = call(world, turn);
    world.tick();
    look(world);
}

/// Reads what a host draws.
pub fn look(world: &World) {
    world.crowd().agents().for_each(|agent| _ = (agent.pose(0.5), agent.status()));
    world.remote_agents().for_each(|agent| _ = agent.pose(0.5));
    _ = (world.state_hash(), world.crowd().stats());
}

pub fn call(world: &mut World, turn: u64) -> Option<Result<()>> {
    let rng = &mut Rng::with_seed(turn);
    let [near, other] = [0; 2].map(|_| Place::new(rng.i32(-4..4), 1, rng.i32(-4..4)));
    let agents = Vec::from_iter(world.crowd().agents().map(|agent| agent.id()));
    let [agent, leader] = [0; 2].map(|_| rng.choice(&agents).copied());
    let character = world.characters().iter().last().map(|character| character.0);
    let (live, position) = (world.live_state(), world.view().grid().position(near));
    let (voxel, watcher) = ([near.x, 1, near.z], world.watchers().next().map(|watcher| watcher.0));
    let volume = Volume::new(near, [near.x + 1, 2, near.z]);
    let camera = Camera::perspective([0.0, 6.0, 0.0], position, 70.0, 1.0).with_radius(1);
    Some(match turn % CALLS {
        0 => world.add_door(Door::at(volume).needs(Keys::from_bits(2))).map(drop),
        1 => world.add_link(Link::new(LinkKind::Jump, near, other)).map(drop),
        2 => world.block(Block::node(near)).map(drop),
        3 => world.paint(volume, 5.0).map(drop),
        4 => world.watch(Watch::Camera(camera)).map(drop),
        5 => world.order(agent?, Order::Follow(Occupant::Agent(leader?), 2.0)),
        6 => world.set_occupant(Occupant::Static(3), Some(near)),
        7 => world.sender(Source::Ui).send(Command::new(action::MANUAL_ATTACK)),
        8 => world.edit(Edit::fill(voxel, voxel, MaterialId::WALL)),
        9 => world.despawn(agent?),
        10 => world.add_profile(&Profile::default().with_rise_cost(2.0)).map(drop),
        11 => world.order(agent?, Order::Hold),
        12 => {
            let area = Area::new([-5, -5], [11, 11]).ok()?;
            let props = world.props()?.scatter().place(world.terrain(), area).ok()?;
            world.remove_prop(props.first()?.id())
        }
        13 => {
            let pick = world.props()?.scatter().recipe().library().raw("rocks", 0, None).ok()?;
            world.add_prop(pick, Transform::at(position)).map(drop)
        }
        14 => {
            world.go(agent?, Goal::within(near, 2.0)).and(world.go(leader?, Goal::adjacent(near)))
        }
        15 => world.set_door(live.doors().last()?.0, DoorState::Open),
        16 => world.spawn(Agent::at(near)).map(drop),
        17 => {
            world.sender(Source::Script).send(Command::new(action::MOVE_TO).with_payload(position))
        }
        18 => world.set_watch(watcher?, Watch::Focus(position, 9)),
        19 => world.order(agent?, Order::Teleport(near)),
        20 => world.unblock(live.blocks().next()?.0),
        21 => world.go(agent?, Goal::nearest([near, other])),
        22 => world.remove_link(live.links().last()?.0),
        23 => world.order(agent?, Order::SetSpeed(30.0)),
        24 => {
            let pool = Pool::full(50).with_recovery(1, 2);
            world
                .change_characters(CharacterChange::SetVital(character?, Vital::Health, pool))
                .map(drop)
        }
        25 => world.remove_paint(live.paints().next()?.0),
        26 => world.order(agent?, Order::SetWalker(Walker::default().with_forcing(true))),
        27 => world.remove_door(live.doors().last()?.0),
        28 => world.set_watch(watcher?, Watch::Ground([near.x, near.z])),
        29 => world.change_characters(CharacterChange::SetAutomation(character?, true)).map(drop),
        30 => world.go(agent?, Goal::closest([near.x, 9, near.z])),
        31 => world.unwatch(watcher?),
        32 => world.add_obstacle(Obstacle::cylinder(0.6, 2.0).at(position)).map(drop),
        33 => {
            let corners = [[0.0, 0.0, 0.0], [0.0, 0.0, 2.0], [2.0, 0.5, 0.0], [0.5, 1.0, 0.5]];
            world.add_obstacle(Obstacle::convex(corners).with_walkable(true).at(position)).map(drop)
        }
        34 => {
            let deck = [[0.0, 0.0, 0.0], [0.0, 0.0, 2.0], [2.0, 0.0, 0.0]];
            world.add_part(Part::mesh(deck, [[0, 1, 2]]).ok()?.at([2.0, 7.0, 2.0])).map(drop)
        }
        35 => {
            let order = GroupOrder::to(position).with_formation(Formation::Wedge);
            world.order_group(&agents, order.with_keeping_together(true))
        }
        36 => world.move_obstacle(live.obstacles().next()?.0, position),
        37 => {
            let ogre = world.add_profile(&Profile::new(BodyId::from_index(1))).ok()?;
            let ogre = Agent::at([-3.5, 1.0, 3.5]).with_walker(Walker::new(ogre));
            world.spawn(ogre).and_then(|ogre| world.go(ogre, Goal::within_reach(position, 3.0)))
        }
        38 => world.order(*agents.last()?, Order::Move([1.0, 0.0, 0.5])),
        39 => world.set_occupant_at(Occupant::Entity(8), position),
        40 => world.go(agent?, Goal::in_sight(position, 4.0)),
        41 => world.order(agent?, Order::WalkThrough(vec![[-3.5, 1.0, 3.5], position])),
        42 => world.move_part(live.parts().next()?.0, [1.0, 7.0, 2.0]),
        _ => world.go(agent?, Goal::beside(volume)),
    })
}
