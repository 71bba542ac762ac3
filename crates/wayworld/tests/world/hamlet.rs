//! A small world with one of everything in it.

use wayworld::bake::{BakeSettings, Body, BodyId};
use wayworld::character::{Character, CharacterChange, CharacterId};
use wayworld::collection::{Collection, Entry, Footprint, Library, Transform, Variant};
use wayworld::crowd::{Agent, AgentId, Occupant, Order};
use wayworld::graph::{
    Block, BlockId, Door, DoorId, Keys, Link, LinkId, LinkKind, PaintId, Volume,
};
use wayworld::scatter::{Exclusion, Recipe, ScatterLayer};
use wayworld::search::{Goal, Profile, ProfileId, Walker};
use wayworld::space::Lattice;
use wayworld::terrain::{DeclaredDoor, DeclaredLink, MaterialId, TerrainInfo, Voxels};
use wayworld::visibility::Camera;
use wayworld::world::{Watch, WatcherId, WorldBuilder};
use wayworld::{Edit, World};

pub(crate) const KEY: Keys = Keys::from_bits(1);

/// A floor of 40×24 at height 1. A wall at x = 20 has a locked gate, and a ladder leads to a roof.
pub(crate) fn level() -> Voxels {
    let gate = DeclaredDoor::new("gate").with_box([20, 1, 4], [20, 1, 6]).with_key("brass");
    let ladder = DeclaredLink::new("ladder", [3, 1, 13], [3, 6, 15]).with_kind("ladder");
    let mut level = Voxels::new(TerrainInfo::default().with_door(gate).with_link(ladder));
    level.fill([0, -3, 0], [39, 0, 23], MaterialId::GROUND).unwrap();
    level.fill([20, 1, 0], [20, 4, 23], MaterialId::WALL).unwrap();
    level.fill([20, 1, 4], [20, 4, 6], MaterialId::AIR).unwrap();
    level.fill([1, 5, 15], [6, 5, 20], MaterialId::GROUND).unwrap();
    level
}

pub(crate) fn settings(lattice: Lattice) -> BakeSettings {
    let bodies = [Body::new("dwarf"), Body::new("ogre").with_height(3.0).with_radius(1.0)];
    BakeSettings::default().with_lattice(lattice).with_bodies(bodies)
}

pub(crate) fn recipe() -> Recipe {
    let oak = Entry::asset("oak.glb").with_footprint(Footprint::round(0.6));
    let oak = oak.with_variant(Variant::new(1).with_material(0, "autumn"));
    let trees = Collection::new("trees").with_entries([oak, Entry::asset("fern.glb")]);
    let town = Exclusion::Rectangle([0.0, 0.0], [40.0, 14.0]);
    let wood = ScatterLayer::new("wood", "trees", 4.0).with_exclusion(town);
    Recipe::new(Library::new([trees]).unwrap(), [wood]).unwrap()
}

pub(crate) fn builder() -> WorldBuilder {
    World::builder_for(level(), &settings(Lattice::Square))
        .with_all_loaded()
        .with_scatter(recipe(), 3)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Handles {
    pub agent: AgentId,
    pub character: CharacterId,
    pub door: DoorId,
    pub link: LinkId,
    pub block: BlockId,
    pub paint: PaintId,
    pub watcher: WatcherId,
    pub profile: ProfileId,
}

pub(crate) fn furnish(world: &mut World) -> Handles {
    let door = Door::at([10, 1, 0]).and([10, 1, 1]).with_force_cost(3.0).needs(KEY);
    let door = world.add_door(door).unwrap();
    let link = world.add_link(Link::new(LinkKind::Custom(7), [1, 1, 9], [9, 1, 9])).unwrap();
    let block = world.block(Block::node([12, 1, 5])).unwrap();
    let paint = world.paint(Volume::new([14, 1, 2], [16, 1, 8]), 4.0).unwrap();
    let ogre = Profile::new(BodyId::from_index(1)).with_rise_cost(2.0);
    let profile = world.add_profile(&ogre).unwrap();
    world.edit(Edit::dig([30, -2, 8], [32, 0, 10])).unwrap();
    world.set_occupant(Occupant::Static(5), Some([8, 1, 3].into())).unwrap();
    world.set_occupant(Occupant::Entity(u64::MAX), Some([8, 1, 7].into())).unwrap();

    let agent = world.spawn(Agent::at([0, 1, 0]).with_keys(KEY)).unwrap();
    world.go(agent, [38, 1, 2]).unwrap();
    let orders = [
        Order::Go(Goal::at([36, 1, 5])),
        Order::Go(Goal::within([3, 6, 18], 1.5)),
        Order::Go(Goal::nearest([[18, 1, 12], [18, 1, 1]])),
        Order::Follow(Occupant::Agent(agent), 3.0),
        Order::Hold,
    ];
    for (row, order) in (2..).zip(orders) {
        let other = world.spawn(Agent::at([1, 1, row]).with_speed(3.0)).unwrap();
        world.order(other, order).unwrap();
    }
    let ogre = world.spawn(Agent::at([5, 1, 11]).with_walker(Walker::new(profile))).unwrap();
    world.go(ogre, Goal::adjacent([17, 1, 10])).unwrap();

    let troll = world.spawn_character(Character::default().with_boss(true), Some(ogre)).unwrap();
    let hero = Character::default().with_target(troll).with_automation(true);
    let character = world.spawn_character(hero, Some(agent)).unwrap();
    world.change_characters(CharacterChange::SetControlled(Some(character))).unwrap();

    let scatter = world.props().unwrap().scatter();
    let area = wayworld::terrain::Area::new([0, 0], [40, 24]).unwrap();
    let tree = scatter.place(world.terrain(), area).unwrap()[0];
    world.remove_prop(tree.id()).unwrap();
    world.add_prop(tree.pick(), Transform::at([26.5, 1.0, 11.5])).unwrap();
    let camera = Camera::perspective([4.0, 9.0, 4.0], [20.0, 1.0, 9.0], 70.0, 1.5).with_radius(2);
    let watcher = world.watch(Watch::Camera(camera)).unwrap();
    Handles { agent, character, door, link, block, paint, watcher, profile }
}
