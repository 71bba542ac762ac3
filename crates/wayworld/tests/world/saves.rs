//! Saving and restoring.

use wayworld::bake::BakeSettings;
use wayworld::collection::{Collection, Entry, Footprint, Library};
use wayworld::crowd::{Agent, CrowdSettings, Order, Status, StuckReason};
use wayworld::graph::{Door, DoorState, Keys, Link, LinkKind};
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::scatter::{Recipe, ScatterLayer};
use wayworld::search::{Outcome, Request, Route, Search};
use wayworld::space::{Lattice, Place, RegionKey};
use wayworld::store::MemoryStore;
use wayworld::stream::{InterestSettings, RegionState, StreamSettings};
use wayworld::terrain::{Area, MaterialId, TileMap, Voxels};
use wayworld::world::{Role, Save, Watch};
use wayworld::{Edit, ErrorKind, NavigatorSettings, World};

use crate::busy;
use crate::{everywhere, through_bytes, tiles, tiles_at};

#[test]
fn a_world_saved_in_mid_walk_and_its_restored_twin_have_the_same_hash_ever_after() {
    for has_props in [false, true] {
        let builder = || busy::builder(busy::store(), Some(3), has_props);
        let mut world = builder().build().unwrap();
        busy::populate(&mut world);
        let (mut statuses, mut twins) = (Vec::new(), Vec::<(u64, World)>::new());
        for tick in 0..200 {
            if [2, 7, 70, 150].contains(&tick) {
                statuses.extend(world.crowd().agents().map(|agent| agent.status()));
                twins.iter_mut().for_each(|twin| drop(twin.1.save().unwrap()));
                twins.push((tick, builder().restore(&through_bytes(&mut world)).unwrap()));
            }
            let poses =
                |world: &World| Vec::from_iter(world.crowd().agents().map(|agent| agent.pose(0.5)));
            twins.retain(|twin| tick < twin.0 + 50);
            for (saved_at, twin) in &mut twins {
                assert_eq!(twin.state_hash(), world.state_hash(), "tick {tick} after {saved_at}");
                assert_eq!(
                    (poses(twin), twin.crowd().stats()),
                    (poses(&world), world.crowd().stats())
                );
                assert_eq!(twin.live_state(), world.live_state());
                busy::play(twin);
            }
            busy::play(&mut world);
        }
        let wanted =
            [Status::Searching, Status::Walking, Status::WaitingForRegions, Status::Holding];
        assert_eq!(wanted.iter().find(|status| !statuses.contains(status)), None);
    }
}

#[test]
fn saving_with_climbers_on_a_ladder_changes_nothing() {
    let rows = ["....#########...."; 4];
    let builder = || tiles(&rows, Lattice::Square);
    let [mut saved, mut unsaved] = [0; 2].map(|_| {
        let mut world = builder().build().unwrap();
        let ladder = Link::new(LinkKind::Ladder, [3, 0, 1], [13, 0, 1]);
        world.add_link(ladder.with_capacity(3).with_finish_by_game(true)).unwrap();
        for (x, z) in (0..12).map(|at| ([0, 1, 14][at % 3], at as i32 / 3)) {
            let agent = world.spawn(Agent::at([x, 0, z])).unwrap();
            world.go(agent, [16 - x, 0, z]).unwrap();
        }
        world
    });
    for tick in 0..1500 {
        if tick % 11 == 0 {
            saved = builder().restore(&through_bytes(&mut saved)).unwrap();
        }
        let [ours, theirs] = [&mut saved, &mut unsaved].map(|world| {
            let riders = world.crowd().agents().filter(|it| tick % 120 == 0 && it.link().is_some());
            for id in Vec::from_iter(riders.map(|agent| agent.id())) {
                world.order(id, Order::FinishLink).unwrap();
            }
            world.tick();
            (world.state_hash(), Vec::from_iter(world.crowd().agents().map(|it| it.pose(0.5))))
        });
        assert_eq!(ours, theirs, "tick {tick}");
    }
    assert_eq!(saved.crowd().stats().arrivals, 12);
}

#[test]
fn saving_in_a_jam_changes_nothing() {
    for (lattice, [west, north]) in everywhere() {
        let rows = ["....#####....", "....#####....", ".............", "....#####...."];
        let slow = CrowdSettings::default().with_search_budget(20);
        let builder = || tiles_at(&rows, lattice, [west, north]).with_crowd(slow.clone());
        let [mut saved, mut unsaved] = [0; 2].map(|_| {
            let (mut world, key) = (builder().build().unwrap(), Keys::from_bits(1));
            world.add_door(Door::at([west + 6, 0, north + 2]).needs(key)).unwrap();
            for (x, z) in (0..16).map(|at| ([0, 1, 11, 12][at % 4], north + at as i32 / 4)) {
                let keys = if (x, z) == (0, north) { Keys::NONE } else { key };
                let agent = world.spawn(Agent::at([west + x, 0, z]).with_keys(keys)).unwrap();
                world.go(agent, [west + 12 - x, 0, z]).unwrap();
            }
            world
        });
        let mut seen = Vec::new();
        for tick in 0..300 {
            saved = if tick % 7 == 0 {
                seen.extend(saved.crowd().agents().map(|agent| agent.status()));
                builder().restore(&through_bytes(&mut saved)).unwrap()
            } else {
                saved
            };
            saved.tick();
            unsaved.tick();
            assert_eq!(saved.state_hash(), unsaved.state_hash(), "tick {tick}");
        }
        let is_locked_out = |status: &Status| matches!(status, Status::Stuck(StuckReason::Door(_)));
        assert!(seen.contains(&Status::Searching) && seen.iter().any(is_locked_out));
        assert!(saved.crowd().stats().arrivals > 6, "{lattice} at {west}");
    }
}

#[test]
fn a_lock_a_hole_and_a_felled_tree_outlast_unloading_and_saving() {
    for (lattice, [west, north]) in everywhere() {
        let (mut level, area) = (Voxels::default(), Area::new([west, north], [32, 32]).unwrap());
        level.fill([west, -1, north], [west + 31, -1, north + 31], MaterialId::GROUND).unwrap();
        let oaks = Collection::new("oaks")
            .with_entries([Entry::asset("oak.glb").with_footprint(Footprint::round(0.8))]);
        let wood = ScatterLayer::new("wood", "oaks", 7.0);
        let streaming = StreamSettings::default().with_lockstep_commits(Some(1));
        let builder = World::builder_for(level, &BakeSettings::default().with_lattice(lattice))
            .with_navigator(NavigatorSettings::default().with_streaming(streaming))
            .with_interest(InterestSettings::client().with_unload_delay_ticks(2))
            .with_scatter(Recipe::new(Library::new([oaks]).unwrap(), [wood]).unwrap(), 3);
        let mut world = builder.clone().build().unwrap();
        world.load(Vec::from_iter(world.regions())).unwrap();

        let grid = world.view().grid();
        let over = |[x, _, z]: [i32; 3]| {
            grid.place_at([f64::from(x) + 0.5, 0.0, f64::from(z) + 0.5]).unwrap()
        };
        let outcome = |world: &World, from: Place, to: Place| {
            let (search, route) = (&mut Search::default(), &mut Route::default());
            world.view().find_route(&Request::new(from, to), search, route).unwrap()
        };
        let row = Vec::from_iter((3..29).map(|x| [west + x, -1, north + 16]));
        let is_free =
            |voxel: &[i32; 3]| outcome(&world, over(row[0]), over(*voxel)) == Outcome::Found;
        let free = Vec::from_iter(row.iter().copied().filter(is_free));
        let (start, gate, pit) = (over(free[0]), over(free[5]), free[free.len() - 1]);
        let trees = world.props().unwrap().scatter().place(world.terrain(), area).unwrap();
        let is_inner =
            |[x, _, z]: [i32; 3]| (3..29).contains(&(x - west)) && (3..12).contains(&(z - north));
        let tree = trees.iter().find(|tree| is_inner(tree.voxel())).unwrap();
        let ends = [over(tree.voxel()), gate, over(pit)];
        let outcomes = |world: &World| ends.map(|to| outcome(world, start, to));
        assert_eq!(outcomes(&world), [Outcome::GoalBlocked, Outcome::Found, Outcome::Found]);

        world.remove_prop(tree.id()).unwrap();
        let door = world.add_door(Door::at(gate).needs(Keys::from_bits(2))).unwrap();
        world.edit(Edit::dig(pit.map(|v| v - 1), pit.map(|v| v + 1))).unwrap();
        (0..10).for_each(|_| world.tick());
        assert_eq!(world.loaded_regions().count(), 0);

        let mut world = builder.restore(&through_bytes(&mut world)).unwrap();
        world.watch(Watch::Focus(grid.position(gate), 50)).unwrap();
        (0..5).for_each(|_| world.tick());
        assert_eq!(world.door(door).unwrap().state(), DoorState::Locked);
        assert_eq!(outcomes(&world), [Outcome::Found, Outcome::Unreachable, Outcome::GoalBlocked]);
        assert!(world.remove_prop(tree.id()).is_err(), "{lattice} at {west}");
    }
}

#[test]
fn a_restored_world_plans_round_a_lock_and_a_wall_in_land_that_is_away() {
    for (lattice, [west, north]) in everywhere() {
        // Three lanes through three regions or more. The first is locked and the second is walled.
        let (lane, wall) = (".".repeat(1200), format!("...{}...", "#".repeat(1194)));
        let level = TileMap::from_rows(&[&lane, &wall, &lane, &wall, &lane]).unwrap();
        let (level, store) = (level.with_origin([west, north]).unwrap(), MemoryStore::new());
        Bake::new(&level, &BakeSettings::default().with_lattice(lattice)).write(&store).unwrap();
        let streaming = StreamSettings::default().with_lockstep_commits(Some(1));
        let builder = World::builder(Pack::open(store).unwrap())
            .with_navigator(NavigatorSettings::default().with_streaming(streaming));
        let (mut world, at) = (builder.clone().build().unwrap(), |x, z| [west + x, 0, north + z]);
        world.add_door(Door::at(at(700, 0)).needs(Keys::from_bits(1))).unwrap();
        world.edit(Edit::tile([west + 700, north + 2], MaterialId::WALL)).unwrap();
        world.tick();

        let mut world = builder.restore(&through_bytes(&mut world)).unwrap();
        assert_eq!(world.loaded_regions().count(), 0);
        let agent = world.spawn(Agent::at(at(0, 0)).with_speed(160.0)).unwrap();
        world.go(agent, at(1199, 0)).unwrap();
        while world.crowd().stats().arrivals == 0 {
            world.tick();
            let Place { x, z, .. } = world.crowd().agent(agent).unwrap().place();
            assert!(world.ticks() < 1000 && (z == north + 4 || !(3..1197).contains(&(x - west))));
        }
    }
}

#[test]
fn a_client_has_nothing_to_save() {
    let mut client = tiles(&["...."], Lattice::Square).with_role(Role::Client).build().unwrap();
    assert_eq!(client.save().unwrap_err().kind(), ErrorKind::Invalid);
}

#[cfg(feature = "folder")]
#[test]
fn a_save_that_cannot_be_written_leaves_nothing_behind() {
    let (folder, mut world) =
        (tempfile::tempdir().unwrap(), tiles(&[".."], Lattice::Hex).build().unwrap());
    let (save, path) =
        (world.save().unwrap().with_note("day 3"), folder.path().join("my game (1).wsav"));
    save.write(&path).unwrap();
    assert_eq!(Save::read(&path).unwrap().note(), "day 3");
    std::fs::create_dir(folder.path().join("taken")).unwrap();
    assert!(save.write(folder.path().join("taken")).unwrap_err().to_string().contains("taken"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn a_region_that_edits_made_and_emptied_is_loaded_and_restored() {
    let builder = || tiles(&["...."], Lattice::Square);
    let (mut world, [corner, other]) = (builder().build().unwrap(), [[5000, 0, 0], [5003, 0, 3]]);
    world.edit(Edit::fill(corner, other, MaterialId::GROUND)).unwrap();
    while world.region_state(RegionKey::new(9, 0, 0)) != RegionState::Loaded {
        assert!(world.ticks() < 10_000, "it never loads");
        std::thread::sleep(std::time::Duration::from_millis(1));
        world.tick();
    }
    world.edit(Edit::dig(corner, other)).unwrap();
    let twin = builder().restore(&through_bytes(&mut world)).unwrap();
    assert_eq!(twin.state_hash(), world.state_hash());
}
