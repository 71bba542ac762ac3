//! Handles that have outlived their objects, or that another world gave out.

use wayworld::character::{Character, CharacterChange};
use wayworld::crowd::{Agent, Crowd, CrowdSettings, Occupant, Order};
use wayworld::graph::DoorState;
use wayworld::search::{FlowField, Goal, Request, Route, Search, Walker};
use wayworld::space::Lattice;
use wayworld::stream::{Interest, InterestSettings, ObserverKind};
use wayworld::visibility::{Camera, SightSettings, Streamer};
use wayworld::world::{Feed, Role, Save, Watch};
use wayworld::{ErrorKind, Navigator, Result, Trip, World};

use crate::hamlet::{self, Handles};

fn furnished() -> (World, Handles) {
    let mut world = hamlet::builder().build().unwrap();
    let handles = hamlet::furnish(&mut world);
    (world, handles)
}

/// Every call that takes a handle, removals last. `good` is of this world.
fn use_all(world: &mut World, tried: Handles, good: Handles) -> Vec<Result<()>> {
    let Handles { agent, character, door, link, block, paint, watcher, .. } = tried;
    let spare = world.spawn(Agent::at([0, 1, 12])).unwrap();
    vec![
        world.crowd().agent(agent).map(drop),
        world.go(agent, [1, 1, 1]),
        world.order(spare, Order::Follow(Occupant::Agent(agent), 1.0)),
        world.spawn_character(Character::default(), Some(agent)).map(drop),
        world.set_agent(good.character, Some(agent)),
        world.characters().get(character).map(drop),
        world.set_agent(character, None),
        world.spawn_character(Character::default().with_target(character), None).map(drop),
        world.change_characters(CharacterChange::SetBoss(character, true)).map(drop),
        world.change_characters(CharacterChange::SetControlled(Some(character))).map(drop),
        world.door(door).map(drop),
        world.set_door(door, DoorState::Open),
        world.link(link).map(drop),
        world.visible(watcher).map(drop),
        world.set_watch(watcher, Watch::Focus([0.0; 3], 9)),
        world.despawn(agent),
        world.change_characters(CharacterChange::Despawn(character)).map(drop),
        world.remove_door(door),
        world.remove_link(link),
        world.unblock(block),
        world.remove_paint(paint),
        world.unwatch(watcher),
    ]
}

#[track_caller]
fn assert_all_stale(results: impl IntoIterator<Item = Result<()>>) {
    for (call, result) in results.into_iter().enumerate() {
        assert_eq!(result.map_err(|error| error.kind()), Err(ErrorKind::Stale), "call {call}");
    }
}

#[test]
fn a_removed_objects_handle_is_stale_even_when_another_has_its_slot() {
    let (mut world, old) = furnished();
    use_all(&mut world, old, old).into_iter().for_each(Result::unwrap);
    let area = wayworld::terrain::Area::new([0, 0], [40, 24]).unwrap();
    let first = world.props().unwrap().scatter().place(world.terrain(), area).unwrap()[0];
    assert!(world.remove_prop(first.id()).is_err());
    let new = Handles {
        agent: world.spawn(Agent::at([0, 1, 0])).unwrap(),
        character: world.spawn_character(Character::default(), None).unwrap(),
        door: world.add_door(wayworld::graph::Door::at([2, 1, 2])).unwrap(),
        ..old
    };
    assert_eq!(new.agent.index(), old.agent.index());
    assert_all_stale(use_all(&mut world, old, new));
}

#[test]
fn a_twin_worlds_handles_are_refused_and_a_restored_world_takes_its_own() {
    let ((mut world, own), (mut twin, foreign)) = (furnished(), furnished());
    assert_eq!((own, world.state_hash()), (foreign, twin.state_hash()));
    let save = Save::from_bytes(&world.save().unwrap().to_bytes().unwrap()).unwrap();
    for mut world in [hamlet::builder().restore(&save).unwrap(), world] {
        world.tick();
        assert_all_stale(use_all(&mut world, foreign, own));
        assert_eq!(world.crowd().occupancy().place_of(Occupant::Agent(foreign.agent)), None);
        assert_eq!(world.agent_of(foreign.character), None);
        let walker = Walker::new(foreign.profile);
        let request = Request::new([5, 1, 5], [6, 1, 5]).with_walker(walker);
        let mut feed = Feed::new(&twin, Some(foreign.agent));
        assert_all_stale([
            world.view().reach(&request, &mut Search::default()).map(drop),
            world.view().snap(walker, [1.0; 3]).map(drop),
            world.spawn(Agent::at([0, 1, 0]).with_walker(walker)).map(drop),
            world.order(own.agent, Order::SetWalker(walker)),
            world.prepare_exact(foreign.profile),
            feed.next(&world, [0, 1, 0], 9.0).map(drop),
        ]);
        use_all(&mut world, own, own).into_iter().for_each(Result::unwrap);
    }
    let unmarked = wayworld::crowd::AgentId::from_bits(own.agent.to_bits());
    assert!(twin.despawn(unmarked).is_ok());
}

#[test]
fn with_one_mark_equal_runs_have_equal_saves() {
    let [first, second] = [(); 2].map(|()| {
        let mut world = hamlet::builder().with_mark(0).build().unwrap();
        hamlet::furnish(&mut world);
        world.save().unwrap().to_bytes().unwrap()
    });
    assert_eq!(first, second);
}

#[test]
fn a_client_does_not_take_a_remote_agent_for_its_own() {
    let (mut server, handles) = furnished();
    let mut client = hamlet::builder().with_role(Role::Client).build().unwrap();
    let hero = server.spawn(Agent::at([3, 1, 3])).unwrap();
    server.tick();
    let delta = Feed::new(&server, Some(hero)).next(&server, [3, 1, 3], 50.0).unwrap();
    client.apply_delta(&delta).unwrap();
    let remote = client.remote_agents().next().unwrap().id();
    assert_eq!([remote, client.own_agent().unwrap()], [handles.agent; 2]);
    assert!(server.crowd().agent(remote).is_ok());
    assert_all_stale([client.despawn(remote)]);
}

#[test]
fn parts_that_work_alone_refuse_what_belongs_to_others() {
    let settings = hamlet::settings(Lattice::Hex);
    let [mut home, mut away] =
        [(); 2].map(|()| Navigator::bake(hamlet::level(), &settings).unwrap());
    let [mut crowd, other] = [(); 2].map(|()| Crowd::new(&home, CrowdSettings::default()));
    let agent = crowd.spawn(&home, Agent::at([2, 1, 2])).unwrap();
    let (mut search, mut route, mut field) =
        (Search::default(), Route::default(), FlowField::default());
    let request = Request::new([2, 1, 2], [9, 1, 2]);
    let mut trip = Trip::new(request.clone());
    home.plan_trip(&mut trip, &mut search, &mut route).unwrap();
    let [mut interest, mut unrelated] =
        [(); 2].map(|()| Interest::new(&home, InterestSettings::server()));
    let [observer, _] =
        [&mut interest, &mut unrelated].map(|it| it.add(ObserverKind::Player, [0.0; 3]).unwrap());
    let [mut streamer, mut stranger] =
        [(); 2].map(|()| Streamer::new(home.terrain().info(), &SightSettings::default()).unwrap());
    let camera = Camera::all_round([0.0; 3]);
    let [(eye, hold), _] = [&mut streamer, &mut stranger]
        .map(|it| (it.add_observer(&camera).unwrap(), it.hold([0; 3], [0; 3]).unwrap()));
    assert_all_stale([
        other.agent(agent).map(drop),
        crowd.tick(&mut away),
        crowd.spawn(&away, Agent::at([0, 1, 0])).map(drop),
        crowd.go(&away, agent, [3, 1, 3]),
        away.next_leg(&mut trip, &mut search, &mut route).map(drop),
        away.set_door(home.door_named("gate").unwrap(), DoorState::Open),
        unrelated.move_to(observer, [1.0; 3]),
        unrelated.remove(observer),
        stranger.set_camera(eye, &camera),
        stranger.visible(eye).map(drop),
        stranger.remove_observer(eye),
        stranger.move_hold(hold, [1; 3], [1; 3]),
        stranger.release(hold),
    ]);
    home.flow_field(Walker::default(), &Goal::at([2, 1, 2]), 9.0, &mut search, &mut field).unwrap();
    assert!(home.is_current(&field) && !away.is_current(&field));
}
