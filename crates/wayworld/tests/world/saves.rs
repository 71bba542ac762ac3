//! Saving and restoring.

use wayworld::bake::BakeSettings;
use wayworld::crowd::{Agent, CrowdSettings, Status, StuckReason};
use wayworld::graph::{Door, DoorState, Keys};
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::search::{Outcome, Request, Route, Search};
use wayworld::space::{Lattice, Place, RegionKey};
use wayworld::store::MemoryStore;
use wayworld::stream::{RegionState, StreamSettings};
use wayworld::terrain::{MaterialId, TileMap};
use wayworld::world::{Event, Role, Save, Watch};
use wayworld::{Edit, ErrorKind, NavigatorSettings, World};

use crate::busy::{self, ground};
use crate::{everywhere, tiles, tiles_at};

fn through_bytes(world: &mut World) -> Save {
    Save::from_bytes(&world.save().unwrap().to_bytes().unwrap()).unwrap()
}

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
    let builder = || busy::builder(busy::store(), Some(1), true);
    let (mut world, home) = (builder().build().unwrap(), RegionKey::new(1, 0, 1));
    world.load([home]).unwrap();
    let (grid, area) = (
        world.view().grid(),
        wayworld::terrain::Area::new([busy::WEST + 100, 705], [400, 30]).unwrap(),
    );
    let outcome = |world: &World, from, to| {
        world
            .view()
            .find_route(&Request::new(from, to), &mut Search::default(), &mut Route::default())
            .unwrap()
    };
    let start = ground(&world, 90, 20);
    let props = world.props().unwrap().scatter().place(world.terrain(), area).unwrap();
    let under = |world: &World, voxel: [i32; 3]| {
        world
            .view()
            .snap(
                Default::default(),
                [0, 1, 2].map(|axis| f64::from(voxel[axis]) + [0.5, 1.0, 0.5][axis]),
            )
            .unwrap()
    };
    let blocked = props.iter().filter_map(|prop| Some((prop.id(), under(&world, prop.voxel())?)));
    let (tree, stump) = blocked
        .clone()
        .find(|&(_, at)| outcome(&world, start, at) == Outcome::GoalBlocked)
        .unwrap();
    let mut open = (0..300)
        .map(|along| ground(&world, 100 + along, 12))
        .filter(|&at| outcome(&world, start, at) == Outcome::Found);
    let (gate, pit) = (open.next().unwrap(), open.last().unwrap());
    let [x, y, z] = grid.position(pit).map(|v| v.floor() as i32);
    world.remove_prop(tree).unwrap();
    let door = world.add_door(Door::at(gate).needs(Keys::from_bits(2))).unwrap();
    world.edit(Edit::dig([x - 2, y - 9, z - 2], [x + 2, y + 3, z + 2])).unwrap();
    (0..20).for_each(|_| world.tick());
    assert_eq!(world.region_state(home), RegionState::NotLoaded);

    let mut world = builder().restore(&through_bytes(&mut world)).unwrap();
    world.watch(Watch::Focus(grid.position(gate), 50)).unwrap();
    (0..5).for_each(|_| world.tick());
    assert_eq!(world.door(door).unwrap().state(), DoorState::Locked);
    assert_ne!(outcome(&world, start, stump), Outcome::GoalBlocked);
    assert_eq!(
        [gate, pit].map(|to| outcome(&world, start, to)),
        [Outcome::Unreachable, Outcome::GoalBlocked]
    );
    assert!(
        world.remove_prop(tree).is_err()
            && !world.events().iter().any(|event| matches!(event, Event::Failed(_)))
    );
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
fn a_damaged_newer_or_foreign_save_is_refused() {
    let builder = |rows: &[&str], lattice| tiles(rows, lattice);
    let mut world = builder(&["...."], Lattice::Square).build().unwrap();
    world.spawn(Agent::at([0, 0, 0])).unwrap();
    let bytes = world.save().unwrap().to_bytes().unwrap();
    for end in 0..bytes.len() {
        assert_eq!(Save::from_bytes(&bytes[..end]).unwrap_err().kind(), ErrorKind::Damaged);
    }
    for bit in 0..bytes.len() * 8 {
        let mut flipped = bytes.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        let is_newer = (65..96).contains(&bit);
        assert_eq!(
            Save::from_bytes(&flipped).unwrap_err().kind(),
            if is_newer { ErrorKind::Newer } else { ErrorKind::Damaged }
        );
    }
    let save = Save::from_bytes(&bytes).unwrap();
    for other in [
        builder(&["..#."], Lattice::Square),
        builder(&["...."], Lattice::Hex),
        busy::builder(busy::store(), None, false),
    ] {
        assert!(other.restore(&save).unwrap_err().to_string().contains("another level"));
    }
    assert!(
        builder(&["...."], Lattice::Square)
            .with_role(Role::Client)
            .build()
            .unwrap()
            .save()
            .is_err()
    );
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

#[test]
fn a_save_outlasts_a_levels_new_warning_but_not_a_moved_door() {
    use wayworld::terrain::{DeclaredDoor, TerrainInfo, Voxels};
    let builder = |x, warning: &str| {
        let door = DeclaredDoor::new("gate").with_box([x, 1, 0], [x, 1, 0]);
        let mut level = Voxels::new(TerrainInfo::default().with_door(door).with_warning(warning));
        level.fill([0; 3], [9, 0, 0], MaterialId::GROUND).unwrap();
        World::builder_for(level, &BakeSettings::default())
    };
    let save = builder(3, "odd").build().unwrap().save().unwrap();
    assert!(
        builder(3, "strange").restore(&save).is_ok() && builder(4, "odd").restore(&save).is_err()
    );
}
