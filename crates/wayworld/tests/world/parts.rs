//! What a world's parts can do, a world can do.

use wayworld::bake::BakeSettings;
use wayworld::character::{Character, CharacterChange, CharacterSlots, Pool, Vital};
use wayworld::graph::{Block, Door, DoorState, Link, LinkKind, Obstacle};
use wayworld::search::{Outcome, Request, Route, Search};
use wayworld::space::{Lattice, Place, RegionKey, Transform};
use wayworld::stream::{InterestSettings, ObserverKind, StreamSettings};
use wayworld::terrain::{MaterialId, TileMap};
use wayworld::world::{Event, Feed, Recording, Replayed, Role, Save, Watch, WorldBuilder};
use wayworld::{Edit, NavigatorSettings, Trip, World};

use crate::tiles;

/// A corridor through four regions, which load one tick after they are asked for.
fn streamed(interest: InterestSettings) -> WorldBuilder {
    let streaming = StreamSettings::default().with_lockstep_commits(Some(1));
    World::builder_for(TileMap::from_rows(&[&".".repeat(2000)]).unwrap(), &BakeSettings::default())
        .with_navigator(NavigatorSettings::default().with_streaming(streaming))
        .with_interest(interest)
}

fn assert_replays(builder: WorldBuilder, recording: Recording) {
    let (ticks, mut replay) = (recording.ticks(), builder.replay(recording).unwrap());
    (0..ticks).for_each(|tick| assert_eq!(replay.tick(), Ok(Replayed::Same), "tick {tick}"));
    assert_eq!(replay.tick(), Ok(Replayed::Ended));
}

#[test]
fn doors_and_blocks_from_several_threads_are_announced_and_recorded() {
    let builder = || tiles(&["........"; 8], Lattice::Square);
    let [mut world, mut client] = [Role::Server, Role::Client]
        .map(|role| builder().with_role(role).with_recording("").build().unwrap());
    let doors = [0, 1, 2, 3].map(|x| world.add_door(Door::at([x, 0, 0])).unwrap());
    let mut feed = Feed::new(&world, None);
    let mut door_events = |world: &mut World| {
        world.tick();
        client.apply_delta(&feed.next(world, [0, 0, 0], 4.0).unwrap()).unwrap();
        client.tick();
        let is_closing = |event: &&Event| matches!(event, Event::Door(_, DoorState::Closed));
        [&*world, &client].map(|world| world.events().iter().filter(is_closing).count())
    };
    assert_eq!(door_events(&mut world), [0, 0]);
    std::thread::scope(|scope| {
        for (x, door) in (0..).zip(doors) {
            let world = &world;
            scope.spawn(move || {
                let blocks = Vec::from_iter((1..8).map(|z| world.block(Block::node([x, 0, z]))));
                blocks.into_iter().step_by(2).for_each(|id| world.unblock(id.unwrap()).unwrap());
                (0..2).for_each(|_| world.set_door(door, DoorState::Closed).unwrap());
            });
        }
    });
    assert_eq!(door_events(&mut world), [4, 4]);
    assert_eq!(door_events(&mut world), [0, 0]);
    assert_replays(builder(), world.recording().unwrap().clone());
}

#[test]
fn a_world_plans_a_trip_pins_lists_nodes_and_unloads() {
    let builder = || streamed(InterestSettings::server());
    let mut world = builder().with_recording("").build().unwrap();
    let mut trip = Trip::new(Request::new([0, 0, 0], [1999, 0, 0]));
    let (mut search, mut route, end) =
        (Search::default(), Route::default(), Place::new(1999, 0, 0));
    while route.places().last() != Some(&end) {
        world.edit(Edit::tile([world.ticks() as i32, 5], MaterialId::WALL)).unwrap();
        if world.next_leg(&mut trip, &mut search, &mut route).unwrap() == Outcome::NotLoaded {
            trip.wanted().iter().for_each(|&key| world.request_load(key));
        }
        world.tick();
        assert!(world.ticks() < 100, "the trip gets nowhere");
    }
    let key = RegionKey::new(3, 0, 0);
    assert_eq!(world.nodes(Default::default(), key).unwrap().count(), 2000 - 3 * 512);
    let pin = world.pin([key]).unwrap();
    world.request_unload(key);
    world.tick();
    assert!(world.is_loaded(key));
    drop(pin);
    world.tick();
    assert!(!world.is_loaded(key));
    assert_replays(builder(), world.recording().unwrap().clone());
}

#[test]
fn a_player_loads_as_far_as_the_interest_says_of_players() {
    let interest = InterestSettings::client().with_radius(ObserverKind::Player, 1100);
    let mut world = streamed(interest).build().unwrap();
    let watcher = world.watch(Watch::Focus([0.5, 0.0, 0.5], 10)).unwrap();
    (0..10).for_each(|_| world.tick());
    assert_eq!(world.loaded_regions().count(), 1);
    world.set_watch(watcher, Watch::Player([0.5, 0.0, 0.5])).unwrap();
    (0..10).for_each(|_| world.tick());
    assert_eq!(world.loaded_regions().count(), 3);
}

#[test]
fn a_game_with_its_own_combat_keeps_characters_from_attacking() {
    let health_after = |builder: WorldBuilder| {
        let mut world = builder.build().unwrap();
        let troll = world.spawn_character(Character::default(), None).unwrap();
        let hero = Character::default().with_target(troll).with_automation(true);
        world.spawn_character(hero, None).unwrap();
        let mut world = tiles(&[".."], Lattice::Square).restore(&world.save().unwrap()).unwrap();
        world.tick();
        world.characters().get(troll).unwrap().vital(Vital::Health).current()
    };
    let builder = tiles(&[".."], Lattice::Square);
    assert_eq!([builder.clone(), builder.with_own_combat()].map(health_after), [90, 100]);
}

#[test]
fn a_further_block_of_slots_shows_a_party_member() {
    let party = CharacterSlots::provider_in("party.first", 4096);
    let mut world = tiles(&[".."], Lattice::Square).with_slots(party).build().unwrap();
    let wounded = Character::default().with_vital(Vital::Health, Pool::full(80).with_current(35));
    let (member, mut reader) = (world.spawn_character(wounded, None).unwrap(), world.reader());
    let health = world.schema().slot::<i64>("party.first.player_health_current").unwrap();
    let mut shown = |world: &mut World| {
        world.tick();
        reader.update();
        reader.get(health).unwrap()
    };
    assert!(world.show_character("party.second", Some(member)).is_err());
    world.show_character("party.first", Some(member)).unwrap();
    assert_eq!(shown(&mut world), 35);
    world.change_characters(CharacterChange::Despawn(member)).unwrap();
    assert_eq!(shown(&mut world), 0);
}

#[test]
fn a_save_holds_who_a_further_block_shows() {
    let plain = || tiles(&[".."], Lattice::Square);
    let with_party = || plain().with_slots(CharacterSlots::provider_in("party.first", 4096));
    let mut world = with_party().build().unwrap();
    let wounded = Character::default().with_vital(Vital::Health, Pool::full(80).with_current(35));
    let member = world.spawn_character(wounded, None).unwrap();
    world.show_character("party.first", Some(member)).unwrap();
    let save = Save::from_bytes(&world.save().unwrap().to_bytes().unwrap()).unwrap();

    let mut restored = with_party().restore(&save).unwrap();
    let health = restored.schema().slot::<i64>("party.first.player_health_current").unwrap();
    let mut reader = restored.reader();
    restored.tick();
    reader.update();
    assert_eq!(reader.get(health).unwrap(), 35);
    assert!(plain().restore(&save).unwrap().characters().get(member).is_ok());
}

#[cfg(feature = "folder")]
#[test]
fn a_run_that_is_recorded_to_a_file_plays_up_to_its_last_whole_tick() {
    let (folder, builder) = (tempfile::tempdir().unwrap(), || tiles(&["......"], Lattice::Hex));
    let path = folder.path().join("run.wrec");
    let mut world = builder().with_recording_to("corridor", &path).build().unwrap();
    let agent = world.spawn(wayworld::crowd::Agent::at([0, 0, 0])).unwrap();
    world.go(agent, [5, 0, 0]).unwrap();
    (0..20).for_each(|_| world.tick());
    // The world is still running, as it would be in a crash.
    let recording = Recording::read(&path).unwrap();
    assert_eq!(
        (recording.label(), recording.ticks(), world.recording().is_none()),
        ("corridor", 20, true)
    );
    assert_replays(builder(), recording);
    let mut bytes = std::fs::read(&path).unwrap();
    bytes.truncate(bytes.len() - 3);
    assert_eq!(Recording::from_bytes(&bytes).unwrap().ticks(), 19);
    let inside_an_earlier_tick = bytes.len() - 200;
    bytes[inside_an_earlier_tick] ^= 1;
    assert!(Recording::from_bytes(&bytes).is_err());
    assert!(builder().with_recording_to("", folder.path()).build().is_err());
}

#[test]
fn a_link_with_no_cost_of_its_own_is_taken_only_if_it_is_quicker() {
    let floor = ["................."; 3];
    for (kind, cost, is_taken) in [
        (LinkKind::Ladder, 32.0, false),
        (LinkKind::Jump, 16.0, false),
        (LinkKind::Lift, 16.0, false),
        (LinkKind::Teleport, 1.0, true),
    ] {
        let mut world = tiles(&floor, Lattice::Square).build().unwrap();
        let link = world.add_link(Link::new(kind, [0, 0, 0], [16, 0, 0])).unwrap();
        assert_eq!(world.link(link).unwrap().cost(), cost);
        world.tick();
        let (mut search, mut route) = <(Search, Route)>::default();
        let request = Request::new([0, 0, 1], [16, 0, 1]).with_exact(true);
        assert_eq!(world.find_route(&request, &mut search, &mut route), Ok(Outcome::Found));
        assert_eq!(!route.usages().is_empty(), is_taken, "{kind:?}");
    }
}

#[test]
fn what_is_moved_to_a_bare_position_keeps_its_rotation_and_scale() {
    let mut world = tiles(&["........"; 8], Lattice::Square).build().unwrap();
    let turned = |at| Transform::at(at).with_degrees([0.0, 30.0, 0.0]).with_scale([2.0; 3]);
    let (from, to) = ([2.0, 1.0, 2.0], [5.0, 1.0, 5.0]);
    let obstacle = Obstacle::cuboid([1.0; 3]).with_transform(turned(from));
    let obstacle = world.add_obstacle(obstacle).unwrap();
    world.move_obstacle(obstacle, to).unwrap();
    assert_eq!(world.obstacle(obstacle).unwrap().transform(), turned(to));
    world.move_obstacle(obstacle, Transform::at(from)).unwrap();
    assert_eq!(world.obstacle(obstacle).unwrap().transform(), Transform::at(from));
}
