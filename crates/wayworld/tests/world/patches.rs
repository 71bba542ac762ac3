//! Saves on a level that has been patched, or baked with other settings.

use std::collections::BTreeSet;

use wayworld::bake::{BakeSettings, Body};
use wayworld::crowd::{Agent, AgentId, Movement, Occupant, Order, Status, StuckReason};
use wayworld::graph::{Block, Door, DoorState, Keys, Link, LinkKind, Obstacle, Volume};
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::search::{Goal, Profile, Walker};
use wayworld::space::{Lattice, Layers, Place};
use wayworld::store::MemoryStore;
use wayworld::terrain::{
    DeclaredDoor, Extent, Material, MaterialId, Mesh, MeshSettings, Palette, Patch, PatchKey, Span,
    Terrain, TerrainInfo, TileMap, Voxels,
};
use wayworld::world::{Adjusted, Feed, Role, Save, Watch, WorldBuilder};
use wayworld::{Edit, World};

use crate::dice::{Dice, for_seeds};
use crate::{everywhere, through_bytes, tiles, tiles_at};

const SIDE: i32 = 24;

fn builder(level: impl Terrain + 'static, settings: &BakeSettings, packs: bool) -> WorldBuilder {
    if !packs {
        return World::builder_for(level, settings).with_all_loaded();
    }
    let store = MemoryStore::new();
    Bake::new(&level, settings).write(&store).unwrap();
    World::builder(Pack::open(store).unwrap()).with_all_loaded()
}

fn unpacked(level: impl Terrain + 'static) -> WorldBuilder {
    let settings = BakeSettings::for_level(level.info());
    builder(level, &settings, false)
}

fn sentences(world: &World) -> Vec<String> {
    world.adjustments().iter().map(ToString::to_string).collect()
}

fn place_of(world: &World, agent: AgentId) -> Place {
    world.crowd().agent(agent).unwrap().place()
}

fn run(world: &mut World, ticks: usize) {
    (0..ticks).for_each(|_| world.tick());
}

/// Flat ground whose floor is at height 1.
fn yard(info: TerrainInfo) -> Voxels {
    let mut level = Voxels::new(info);
    level.fill([0, -2, 0], [SIDE - 1, 0, SIDE - 1], MaterialId::GROUND).unwrap();
    level
}

/// Adds walls, plateaus and pits.
fn roughen(level: &mut Voxels, dice: &mut Dice, boxes: usize) {
    for _ in 0..boxes {
        let [x, z] = [0; 2].map(|_| dice.range(0..=SIDE - 1));
        let [to_x, to_z] = [x, z].map(|v| (v + dice.range(0..=6)).min(SIDE - 1));
        let (bottom, top, material) = dice.pick(&[
            (1, 4, MaterialId::WALL),
            (1, 1, MaterialId::GROUND),
            (4, 4, MaterialId::GROUND),
            (0, 9, MaterialId::AIR),
            (-9, 9, MaterialId::AIR),
        ]);
        level.fill([x, bottom, z], [to_x, top, to_z], material).unwrap();
    }
}

fn random_settings(dice: &mut Dice) -> BakeSettings {
    let settings =
        BakeSettings::default().with_lattice(dice.pick(&[Lattice::Square, Lattice::Hex]));
    settings.with_cell(dice.pick(&[1.0, 1.0, 0.5]))
}

#[test]
fn on_a_randomly_patched_level_every_agent_is_on_a_node_and_has_its_order() {
    let moved_in_all = std::cell::Cell::new(0);
    for_seeds(60, |seed| {
        let (mut dice, mut level) = (Dice(seed), yard(TerrainInfo::default()));
        roughen(&mut level, &mut dice, 5);
        let settings = random_settings(&mut dice);
        let mut world = builder(level.clone(), &settings, dice.one_in(2)).build().unwrap();
        let body = Default::default();
        let nodes = world.regions().flat_map(|key| world.nodes(body, key).unwrap());
        let nodes = Vec::from_iter(nodes.map(|id| world.node(id).unwrap().place));
        let ids =
            Vec::from_iter((0..30).map(|_| world.spawn(Agent::at(dice.pick(&nodes))).unwrap()));
        for &id in &ids[1..] {
            let order = match dice.below(5) {
                0 => Order::Hold,
                1 => Order::Follow(Occupant::Agent(ids[0]), 2.0),
                _ => Order::Go(Goal::at(dice.pick(&nodes))),
            };
            world.order(id, order).unwrap();
        }
        let door = world.add_door(Door::at(dice.pick(&nodes)).needs(Keys::from_bits(4))).unwrap();
        let paint = world.paint(dice.pick(&nodes), 3.0).unwrap();
        world.edit(Edit::fill([3, 12, 3], [4, 12, 4], MaterialId::WALL)).unwrap();
        run(&mut world, dice.below(12));
        let save = through_bytes(&mut world);

        roughen(&mut level, &mut dice, 6);
        let keeps_grid = !dice.one_in(3);
        let settings = if keeps_grid { settings } else { random_settings(&mut dice) };
        let mut patched = builder(level, &settings, dice.one_in(2)).restore(&save).unwrap();
        let reported =
            |id| patched.adjustments().iter().any(|it| it.subject() == Adjusted::Agent(id));
        let places = BTreeSet::from_iter(patched.crowd().agents().map(|agent| agent.place()));
        assert_eq!(places.len(), ids.len());
        for &id in &ids {
            let [old, new] = [&world, &patched].map(|world| world.crowd().agent(id).unwrap());
            assert!(patched.node_id(body, new.place()).unwrap().is_some(), "{id:?}");
            if keeps_grid {
                let has_floor = patched.node_id(body, old.place()).unwrap().is_some();
                assert_eq!(new.place() == old.place(), has_floor, "{id:?}");
                assert!(has_floor || reported(id));
                moved_in_all.set(moved_in_all.get() + usize::from(!has_floor));
            }
            assert_eq!(new.status() == Status::Holding, old.status() == Status::Holding);
            assert_eq!(new.goal().is_some(), old.goal().is_some(), "{id:?}");
            if let Some((old_goal, new_goal)) = old.goal().zip(new.goal()) {
                let [x, _, z] = world.grid().position(old_goal.places()[0]);
                let [new_x, _, new_z] = patched.grid().position(new_goal.places()[0]);
                assert!((new_x - x).hypot(new_z - z) < if keeps_grid { 1e-9 } else { 2.5 });
                assert!(old_goal == new_goal || !keeps_grid || reported(id));
            }
            assert!((old.speed() - new.speed()).abs() < 0.01);
        }
        assert_eq!(patched.door(door).unwrap().state(), DoorState::Locked);
        assert_eq!(patched.terrain().voxel([4, 12, 4]), Ok(MaterialId::WALL));
        patched.remove_paint(paint).unwrap();
        run(&mut patched, 40);
        let is_on_a_node = |place| patched.node_id(body, place).unwrap().is_some();
        assert!(patched.crowd().agents().all(|agent| is_on_a_node(agent.place())));
    });
    assert!(moved_in_all.get() > 0 || std::env::var_os("WAYWORLD_SEED").is_some());
}

#[test]
fn goals_around_something_lead_to_the_same_things_on_a_patched_level() {
    type IsMet = fn([f64; 3]) -> bool;
    let goals: [(Goal, IsMet); 5] = [
        (Goal::beside([[16.0, 1.0, 1.0], [19.0, 3.0, 4.0]]), |[x, _, z]| {
            (x - 17.5).abs().max((z - 2.5).abs()) <= 3.0
        }),
        (Goal::column([20.25, 50.0, 7.25]), |[x, _, z]| (x - 20.25).hypot(z - 7.25) < 0.6),
        (Goal::within_reach([20.5, 4.5, 12.5], 3.0), |[x, _, z]| (x - 20.5).hypot(z - 12.5) < 3.5),
        (Goal::in_sight([14.5, 1.0, 20.5], 6.0), |[x, _, z]| {
            x > 11.0 && (x - 14.5).hypot(z - 20.5) <= 6.0
        }),
        (Goal::in_sight(Place::new(20, 1, 17), 2.0), |[x, _, z]| (x - 20.5).hypot(z - 17.5) <= 2.5),
    ];
    for (lattice, cell) in [(Lattice::Square, 1.0), (Lattice::Square, 0.5), (Lattice::Hex, 1.0)] {
        let mut level = yard(TerrainInfo::default());
        let mut world = unpacked(level.clone()).build().unwrap();
        let agents = Vec::from_iter((0..).zip(&goals).map(|(row, (goal, _))| {
            let agent = world.spawn(Agent::at(Place::new(1, 1, 2 + 5 * row))).unwrap();
            world.go(agent, goal.clone()).map(|()| agent).unwrap()
        }));
        run(&mut world, 5);
        let save = through_bytes(&mut world);

        // A wall now hides two of them, and the column's floor has risen.
        level.fill([11, 1, 10], [11, 4, SIDE - 1], MaterialId::WALL).unwrap();
        level.fill([19, 1, 6], [21, 1, 8], MaterialId::GROUND).unwrap();
        let settings = BakeSettings::default().with_lattice(lattice).with_cell(cell);
        let mut patched = builder(level, &settings, cell == 1.0).restore(&save).unwrap();
        run(&mut patched, 400);
        for (&agent, (goal, is_met)) in agents.iter().zip(&goals) {
            let (end, left) =
                (place_of(&patched, agent), patched.crowd().agent(agent).unwrap().goal());
            assert!(
                left.is_none() && is_met(patched.grid().position(end)),
                "{goal:?} at {end}: {settings:?}"
            );
        }
        assert_eq!(place_of(&patched, agents[1]).y, 2);
    }
}

#[test]
fn a_buried_agent_comes_out_on_its_own_side_of_an_old_wall() {
    for (lattice, [west, north]) in everywhere() {
        // The floor beyond the wall is two cells off, and the nearest on its own side is seven.
        let before = ["..........#....."; 21];
        let after = ["...########....."; 21];
        let mut world = tiles_at(&before, lattice, [west, north]).build().unwrap();
        let agent = world.spawn(Agent::at([west + 9, 0, north + 10])).unwrap();
        world.go(agent, [west, 0, north]).unwrap();
        let save = through_bytes(&mut world);
        let mut world = tiles_at(&after, lattice, [west, north]).restore(&save).unwrap();
        assert_eq!(place_of(&world, agent).x, west + 2, "{lattice} at {west}");
        assert_eq!(world.adjustments().len(), 1);
        run(&mut world, 100);
        assert_eq!(place_of(&world, agent), Place::new(west, 0, north));
    }
}

#[test]
fn an_agent_falls_with_its_floor_but_not_through_it_and_stays_under_its_ceiling() {
    let house = |patch: &[([i32; 3], [i32; 3], MaterialId)]| {
        let mut level = yard(TerrainInfo::default());
        for y in [3, 6] {
            level.fill([0, y, 0], [SIDE - 1, y, SIDE - 1], MaterialId::GROUND).unwrap();
        }
        patch.iter().for_each(|&(min, max, material)| level.fill(min, max, material).unwrap());
        unpacked(level)
    };
    let mut world = house(&[]).build().unwrap();
    let agent = world.spawn(Agent::at([12, 4, 12])).unwrap();
    let save = through_bytes(&mut world);
    let after = |patch| place_of(&house(&[patch]).restore(&save).unwrap(), agent);
    // The middle storey is filled for eight cells around, with floors three above and three below.
    let filled = after(([4, 4, 4], [20, 5, 20], MaterialId::GROUND));
    assert_eq!((filled.y, (filled.x - 12).abs().max((filled.z - 12).abs())), (4, 9));
    assert_eq!(after(([4, 3, 4], [20, 3, 20], MaterialId::AIR)), Place::new(12, 1, 12));
}

#[test]
fn an_agent_whose_land_is_gone_or_sealed_still_gets_a_floor() {
    let wide = ".".repeat(700);
    let mut world = tiles(&[&wide, &wide], Lattice::Square).build().unwrap();
    let agents = [0, 1].map(|z| world.spawn(Agent::at([690, 0, z])).unwrap());
    let patched = tiles(&["....", "...."], Lattice::Square).restore(&through_bytes(&mut world));
    let patched = patched.unwrap();
    assert!(agents.iter().all(|&agent| (2..4).contains(&place_of(&patched, agent).x)));

    let mut world = tiles(&[".#.."], Lattice::Square).build().unwrap();
    world.spawn(Agent::at([0, 0, 0])).unwrap();
    let patched = tiles(&["##.."], Lattice::Square).restore(&through_bytes(&mut world)).unwrap();
    assert!(sentences(&patched)[0].contains("no floor is left on its side"));
}

#[test]
fn one_changed_tile_is_noticed_wherever_it_is() {
    let level = |wall: Option<usize>| {
        let mut tiles = vec![MaterialId::GROUND; 600 * 200];
        wall.into_iter().for_each(|at| tiles[at] = MaterialId::WALL);
        let level = TileMap::new(Palette::default(), 600, tiles).unwrap();
        World::builder_for(level, &BakeSettings::default())
    };
    let mut world = level(None).with_recording("").build().unwrap();
    world.tick();
    let mut dice = Dice(1);
    for _ in 0..40 {
        let changed = level(Some(dice.below(600 * 200)));
        let refusal = changed.replay(world.recording().unwrap().clone()).unwrap_err();
        assert!(refusal.to_string().contains("another version"), "{refusal}");
    }
    assert!(level(None).replay(world.recording().unwrap().clone()).is_ok());
}

/// A corridor without end, with a wall at one column.
struct Corridor(TerrainInfo, i32);

impl Terrain for Corridor {
    fn info(&self) -> &TerrainInfo {
        &self.0
    }

    fn extent(&self) -> Extent {
        Extent::Endless(0..=4)
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> wayworld::Result<()> {
        for [x, z] in key.columns() {
            let (top, material) =
                if x == self.1 { (4, MaterialId::WALL) } else { (0, MaterialId::GROUND) };
            patch.push(Span::new(-1, if z == 200 { top } else { -1 }, material));
            patch.end_column();
        }
        Ok(())
    }
}

#[test]
fn a_change_under_an_agent_of_an_endless_level_is_noticed() {
    let level =
        |wall| World::builder_for(Corridor(TerrainInfo::default(), wall), &BakeSettings::default());
    let (mut world, place) = (level(0).build().unwrap(), Place::new(70_003, 0, 200));
    world.load([world.grid().region_of(place)]).unwrap();
    let agent = world.spawn(Agent::at(place)).unwrap();
    let save = through_bytes(&mut world);
    assert_eq!(level(0).restore(&save).unwrap().state_hash(), world.state_hash());
    assert_eq!((place_of(&level(place.x).restore(&save).unwrap(), agent).x - place.x).abs(), 1);
}

#[test]
fn the_same_level_resumes_exactly_whether_it_is_packed_or_not() {
    let mut level = yard(TerrainInfo::default());
    roughen(&mut level, &mut Dice(3), 4);
    for packs in [false, true] {
        let mut world = builder(level.clone(), &BakeSettings::default(), packs).build().unwrap();
        let agent = world.spawn(Agent::at([0, 1, 0])).unwrap();
        world.go(agent, Goal::closest([23, 1, 23])).unwrap();
        run(&mut world, 7);
        let save = through_bytes(&mut world);
        let mut twin =
            builder(level.clone(), &BakeSettings::default(), !packs).restore(&save).unwrap();
        for _ in 0..30 {
            assert_eq!(twin.state_hash(), world.state_hash());
            [&mut twin, &mut world].into_iter().for_each(World::tick);
        }
        assert_eq!(sentences(&twin), [""; 0]);
    }
}

#[test]
fn a_save_of_another_level_is_refused_by_its_id() {
    let named = |id: &str, rows: &[&str]| unpacked(TileMap::from_rows(rows).unwrap().with_id(id));
    let save = named("castle", &["...."]).build().unwrap().save().unwrap();
    let refusal = named("swamp", &["...."]).restore(&save).unwrap_err().to_string();
    assert!(refusal.contains("another level: `castle`, not `swamp`"), "{refusal}");
    let nameless = || unpacked(TileMap::from_rows(&["#."]).unwrap());
    let refusal = nameless().restore(&save).unwrap_err().to_string();
    assert!(refusal.contains("`castle`, not one with no id"), "{refusal}");
    let before_ids = nameless().build().unwrap().save().unwrap();
    assert!(named("castle", &[".."]).restore(&before_ids).is_ok());
    assert!(named("castle", &["#.", ".."]).restore(&save).is_ok());
    assert!(named("castle-2", &["#."]).with_level_id("castle").restore(&save).is_ok());
}

fn door_at(name: &str, x: i32) -> DeclaredDoor {
    DeclaredDoor::new(name).with_box([x, 1, 0], [x, 1, SIDE - 1])
}

#[test]
fn the_levels_doors_and_keys_carry_over_by_name() {
    let level = |doors: &[DeclaredDoor]| {
        unpacked(yard(doors.iter().cloned().fold(TerrainInfo::default(), TerrainInfo::with_door)))
    };
    let mut world = level(&[
        door_at("gate", 4).with_key("brass"),
        door_at("vault", 20).with_key("iron"),
        door_at("hatch", 8).with_closed(true),
        door_at("rotten", 12),
        door_at("broken", 14),
        door_at("side", 22),
    ])
    .build()
    .unwrap();
    let [gate, hatch, rotten, broken, side] =
        ["gate", "hatch", "rotten", "broken", "side"].map(|name| world.door_named(name).unwrap());
    world.set_door(hatch, DoorState::Open).unwrap();
    world.remove_door(broken).unwrap();
    let own = world.add_door(Door::at([1, 1, 9]).needs(world.key_named("iron").unwrap())).unwrap();
    let guard =
        world.spawn(Agent::at([0, 1, 0]).with_keys(world.key_named("brass").unwrap())).unwrap();
    world.go(guard, [21, 1, 0]).unwrap();
    let save = through_bytes(&mut world);

    let patch = [
        door_at("vault", 20).with_key("iron"),
        door_at("porch", 2),
        door_at("hatch", 9).with_closed(true),
        door_at("gate", 4).with_key("brass"),
        door_at("broken", 14),
        door_at("side", 22).with_closed(true),
    ];
    let mut world = level(&patch).restore(&save).unwrap();
    let expected = [
        "The level no longer has the door `rotten`.",
        "The level has a new door `porch`.",
        "The level has moved the door `hatch`.",
    ];
    assert_eq!(sentences(&world), expected);
    assert_eq!(["gate", "hatch"].map(|name| world.door_named(name)), [Some(gate), Some(hatch)]);
    assert!(world.door(rotten).is_err() && world.door(broken).is_err());
    let moved = world.door(hatch).unwrap();
    assert_eq!((moved.state(), moved.volumes()[0].min().x), (DoorState::Open, 9));
    assert_eq!(world.door(side).unwrap().state(), DoorState::Closed);
    assert_eq!(world.door(own).unwrap().keys(), world.key_named("iron").unwrap());
    run(&mut world, 3);
    let at_the_vault = Status::Stuck(StuckReason::Door(world.door_named("vault").unwrap()));
    assert_eq!(world.crowd().agent(guard).unwrap().status(), at_the_vault);

    // A client of today's level, and the next restore, know the doors under these handles too.
    let mut client = level(&patch).with_role(Role::Client).build().unwrap();
    client.apply_delta(&Feed::new(&world, None).next(&world, [0, 1, 0], 4.0).unwrap()).unwrap();
    let again = level(&patch).restore(&through_bytes(&mut world)).unwrap();
    let doors =
        |world: &World| Vec::from_iter(world.declared_doors().map(|it| world.door(it.1).ok()));
    assert_eq!([doors(&client), doors(&again)], [doors(&world), doors(&world)]);
}

#[test]
fn materials_bodies_and_terrain_costs_carry_over_by_name() {
    let level = |materials: &[&str], bodies: &[&str]| {
        let mut palette = Palette::default();
        for name in materials {
            let kind = palette.add_kind(name, Layers::GROUND, 2.0).unwrap();
            palette.add(Material::new(*name, [9; 3]).with_kind(kind)).unwrap();
        }
        let body =
            |name: &&str| Body::new(*name).with_height(if *name == "giant" { 5.0 } else { 2.0 });
        let settings = BakeSettings::default().with_bodies(bodies.iter().map(body));
        builder(yard(TerrainInfo::new(palette)), &settings, false)
    };
    let mut world = level(&["brick", "straw"], &["dwarf", "giant"]).build().unwrap();
    let [brick, straw] = ["brick", "straw"].map(|it| world.palette().material_named(it).unwrap());
    world.edit(Edit::fill([2, 4, 2], [2, 4, 2], brick)).unwrap();
    world.edit(Edit::fill([5, 1, 5], [5, 1, 5], straw)).unwrap();
    let giant = Profile::new(world.bake_settings().body_named("giant").unwrap());
    let giant = giant.with_cost(world.palette().kind_named("straw").unwrap(), 9.0);
    let giant = Walker::new(world.add_profile(&giant).unwrap());
    let save = through_bytes(&mut world);

    let world = level(&["moss", "tin", "brick"], &["giant", "dwarf"]).restore(&save).unwrap();
    assert_eq!(world.terrain().voxel([2, 4, 2]).ok(), world.palette().material_named("brick"));
    assert_eq!(world.terrain().voxel([5, 1, 5]), Ok(MaterialId::GROUND));
    let under_the_brick = |walker| world.snap(walker, [2.5, 1.0, 2.5]).unwrap().unwrap().y;
    assert_eq!([Walker::default(), giant].map(under_the_brick), [1, 5]);
    let said = sentences(&world);
    assert!(said.len() == 2 && said.iter().all(|it| it.contains("`straw`")), "{said:?}");
}

#[test]
fn a_velocity_and_an_acceleration_scale_with_the_voxels() {
    let mut world = unpacked(yard(TerrainInfo::default())).build().unwrap();
    let player = Agent::at([1, 1, 1]).with_movement(Movement::Steering).with_acceleration(2.0);
    let player = world.spawn(player).unwrap();
    world.order(player, Order::Move([3.0, 0.0, 0.0])).unwrap();
    let save = through_bytes(&mut world);
    let [small, large] = [1.0, 4.0].map(|size| {
        let level = yard(TerrainInfo::default().with_voxel_size(size));
        let mut world = unpacked(level).restore(&save).unwrap();
        run(&mut world, 80);
        world.crowd().agent(player).unwrap().pose(1.0).position[0] / size
    });
    assert!(small > 10.0 && (small - large).abs() < 0.1, "{small} and {large} voxels");
}

#[test]
fn obstacles_keep_their_handles_and_their_spots_on_other_voxels() {
    let mut world = unpacked(yard(TerrainInfo::default())).build().unwrap();
    let (bare, wall) = (world.state_hash(), Obstacle::cuboid([1.0, 6.0, 60.0]));
    let gone = world.add_obstacle(wall.clone()).unwrap();
    let added = world.state_hash();
    world.move_obstacle(gone, [1.0; 3]).unwrap();
    assert!(![bare, added].contains(&world.state_hash()) && bare != added);
    world.remove_obstacle(gone).unwrap();
    assert_eq!(world.state_hash(), bare);

    let wall = world.add_obstacle(wall.at([6.5, 1.0, 12.0])).unwrap();
    let agent = world.spawn(Agent::at([1, 1, 1])).unwrap();
    world.go(agent, [12, 1, 1]).unwrap();
    let halved = yard(TerrainInfo::default().with_voxel_size(0.5));
    let mut world = unpacked(halved).restore(&through_bytes(&mut world)).unwrap();
    assert_eq!(world.obstacle(wall).unwrap().transform().position, [3.25, 0.5, 6.0]);
    assert!(world.obstacle(gone).is_err());
    run(&mut world, 5);
    assert!(matches!(world.crowd().agent(agent).unwrap().status(), Status::Stuck(_)));
    world.remove_obstacle(wall).unwrap();
    run(&mut world, 200);
    assert_eq!(place_of(&world, agent), Place::new(12, 1, 1));
}

#[test]
fn doors_links_blocks_and_goals_follow_a_floor_that_has_risen() {
    let mut world = unpacked(yard(TerrainInfo::default())).build().unwrap();
    let wall = Door::at(Volume::new([6, 1, 0], [6, 1, SIDE - 1])).with_state(DoorState::Closed);
    let door = world.add_door(wall).unwrap();
    let link = world.add_link(Link::new(LinkKind::Lift, [1, 1, 1], [9, 1, 9])).unwrap();
    world.block(Block::node([9, 1, 10])).unwrap();
    let agent = world.spawn(Agent::at([0, 1, 0])).unwrap();
    world.go(agent, [12, 1, 12]).unwrap();
    let mut risen = yard(TerrainInfo::default());
    risen.fill([0, 1, 0], [SIDE - 1, 1, SIDE - 1], MaterialId::GROUND).unwrap();
    let mut world = unpacked(risen).restore(&through_bytes(&mut world)).unwrap();
    assert_eq!(world.adjustments().len(), 5, "{:?}", sentences(&world));
    assert_eq!(world.live_state().blocks().next().unwrap().1.place(), Place::new(9, 2, 10));
    run(&mut world, 90);
    assert_eq!(place_of(&world, agent), Place::new(12, 2, 12));
    world.remove_link(link).unwrap();
    world.go(agent, [0, 2, 0]).unwrap();
    run(&mut world, 3);
    assert_eq!(
        world.crowd().agent(agent).unwrap().status(),
        Status::Stuck(StuckReason::Door(door))
    );
}

#[test]
fn a_save_of_a_mesh_keeps_its_metres_at_another_cell_and_lattice() {
    let level = |lattice, cell| {
        let settings = MeshSettings::default().with_lattice(lattice).with_cell(cell);
        let mut mesh = Mesh::new(Palette::default(), &settings).unwrap();
        let [a, b, c, d] =
            [[0.0, 0.0], [0.0, 4.0], [12.0, 4.0], [12.0, 0.0]].map(|[x, z]| [x, 0.3, z]);
        mesh.add([[a, b, c], [a, c, d]], MaterialId::GROUND).unwrap();
        unpacked(mesh)
    };
    let mut world = level(Lattice::Square, 0.2).build().unwrap();
    let at = |world: &World, x| world.snap(Walker::default(), [x, 0.3, 2.1]).unwrap().unwrap();
    let y = at(&world, 6.1).y;
    let door = Door::at(Volume::new([30, y, 0], [30, y, 19])).with_state(DoorState::Closed);
    let door = world.add_door(door).unwrap();
    world.edit(Edit::fill([45, 1, 0], [47, 12, 7], MaterialId::WALL)).unwrap();
    world.watch(Watch::Focus([1.0, 0.0, 1.0], 10)).unwrap();
    let agent = world.spawn(Agent::at(at(&world, 1.1))).unwrap();
    world.go(agent, at(&world, 11.1)).unwrap();
    let save: Save = through_bytes(&mut world);

    for (lattice, cell) in [(Lattice::Square, 0.1), (Lattice::Square, 0.35), (Lattice::Hex, 0.15)] {
        let mut world = level(lattice, cell).restore(&save).unwrap();
        assert_eq!(world.adjustments().len(), 1, "{:?}", sentences(&world));
        assert_eq!(world.snap(Walker::default(), [9.3, 0.3, 0.8]), Ok(None));
        run(&mut world, 3);
        let status = world.crowd().agent(agent).unwrap().status();
        assert_eq!(status, Status::Stuck(StuckReason::Door(door)), "{lattice} {cell}");
        assert!(world.watchers().all(|(_, watch)| matches!(watch, Watch::Focus(_, 10))));
        world.set_door(door, DoorState::Open).unwrap();
        // Ten metres at 1.4 a second take 143 ticks.
        run(&mut world, 120);
        assert_eq!(world.crowd().stats().arrivals, 0);
        run(&mut world, 60);
        let [x, _, z] = world.grid().position(place_of(&world, agent));
        assert!((x - 11.1).hypot(z - 2.1) <= cell, "{lattice} {cell}");
    }
}
