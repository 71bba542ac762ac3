use bevy_math::Vec3;
use wayworld::bake::BakeSettings;
use wayworld::crowd::{AgentEventKind, Status, StuckReason};
use wayworld::graph::{Block, Door, DoorId, DoorState, Keys, Link, LinkKind};
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::search::{Outcome, Reach, Request, Walker};
use wayworld::store::{MemoryStore, WritableStore};
use wayworld::stream::StreamEvent;
use wayworld::terrain::{MaterialId, TileMap};
use wayworld::world::Event;
use wayworld::{Edit, ErrorKind, LiveState};
use wayworld_bevy::*;

use crate::game::{GAP, Game, ROOMS, at, level};

/// The cost of the way from one room to the other, after a tick.
fn cost_across(game: &mut Game) -> Option<f64> {
    let find = |mut routes: Routes| {
        let route = routes.find(&Request::new([0, 0, 1], [6, 0, 1])).unwrap();
        (route.outcome() == Outcome::Found).then(|| route.cost())
    };
    game.run(1);
    game.run_system_cached(find).unwrap()
}

#[test]
fn a_door_stops_those_without_its_key_until_it_opens() {
    let mut game = Game::new(level(ROOMS));
    let red = Keys::from_bits(1);
    let door = game.add(NavDoor(Door::at(GAP).needs(red)));
    let guard = game.add((at(0, 0), NavAgent::default().with_keys(red), NavGoal::to([6, 0, 0])));
    let visitor = game.add((at(0, 2), NavGoal::to([6, 0, 2])));
    game.finish_goal(guard);
    let id: DoorId = game.wayworld().id_of(door).unwrap();
    assert_eq!(game.state(visitor).status(), Status::Stuck(StuckReason::Door(id)));
    let heard = game.heard::<AgentMessage>();
    let at_door = heard.iter().filter(|it| it.other == Some(door)).map(|it| (it.entity, it.kind));
    let stuck = AgentEventKind::Stuck(StuckReason::Door(id));
    assert_eq!(
        Vec::from_iter(at_door),
        [(visitor, stuck), (guard, AgentEventKind::EnteredDoor(id))]
    );
    let reach = |mut routes: Routes| routes.reach(&Request::new([0, 0, 1], [6, 0, 1]));
    assert_eq!(game.run_system_cached(reach).unwrap(), Ok(Reach::BehindDoor(id)));

    game.get_mut::<NavDoor>(door).unwrap().set_state(DoorState::Open);
    game.finish_goal(visitor);
    assert_eq!(game.wayworld().id_of(door), Some(id));
}

#[test]
fn the_land_follows_its_components_and_is_left_clean() {
    let mut game = Game::new(level(ROOMS));
    assert_eq!(cost_across(&mut game), Some(6.0));
    let mud = game.add(NavPaint::new(GAP, 3.0));
    assert_eq!(cost_across(&mut game), Some(8.0));
    game.get_mut::<NavPaint>(mud).unwrap().factor = 2.0;
    assert_eq!(cost_across(&mut game), Some(7.0));

    let barrel = game.add(NavBlock(Block::node(GAP)));
    assert_eq!(cost_across(&mut game), None);
    let lift = game.add(NavLink(Link::new(LinkKind::Lift, [0, 0, 1], [6, 0, 1]).with_cost(20.0)));
    assert_eq!(cost_across(&mut game), Some(20.0));
    game.despawn(lift);
    game.entity_mut(barrel).remove::<NavBlock>();
    assert_eq!(cost_across(&mut game), Some(7.0));

    let door = game.add(NavDoor(Door::at(GAP).with_state(DoorState::Closed)));
    assert_eq!(cost_across(&mut game), None);
    game.entity_mut(door).insert(NavDoor(Door::at([0, 0, 0]).with_state(DoorState::Closed)));
    assert_eq!(cost_across(&mut game), Some(7.0));
    game.despawn(door);
    game.despawn(mud);
    game.run(1);
    assert_eq!(game.wayworld().live_state(), LiveState::default());
    assert_eq!(game.heard::<Failure>(), []);
}

#[test]
fn a_walk_through_points_goes_round_a_blocked_box() {
    let mut game = Game::new(level(&["......."; 3]));
    game.add(NavBlock(Block::nodes([[3.0, 0.0, 0.0], [4.0, 2.0, 2.0]])));
    let points = vec![at(6, 0).translation, Vec3::new(4.25, 0.0, 0.25)];
    let guard = game.add((at(0, 0), NavGoal::WalkThrough(points.clone())));
    game.until(|game| game.point(guard).z > 2.0);
    game.until(|game| game.point(guard).x > 6.0);
    game.finish_goal(guard);
    game.run(2);
    assert_eq!(game.point(guard), points[1]);
}

#[test]
fn a_refused_change_leaves_the_old_value_in_force() {
    let mut game = Game::new(level(ROOMS));
    let mud = game.add(NavPaint::new(GAP, 3.0));
    game.run(1);
    game.get_mut::<NavPaint>(mud).unwrap().factor = f64::NAN;
    assert_eq!(cost_across(&mut game), Some(8.0));
    assert_eq!(game.heard::<Failure>()[0].entity, Some(mud));
}

#[test]
fn an_edit_changes_routes_between_points() {
    fn legs(mut routes: Routes) -> wayworld::Result<Result<Vec<Vec3>, Outcome>> {
        let found = routes.between(Walker::default(), at(0, 0).translation, at(6, 0).translation);
        found.map(|legs| legs.map(<[_]>::to_vec))
    }
    let legs = |game: &mut Game| -> wayworld::Result<_> { game.run_system_cached(legs).unwrap() };
    assert_eq!(legs(&mut Game::empty()).unwrap_err().kind(), ErrorKind::NotLoaded);

    let mut game = Game::new(level(&["...#..."]));
    assert_eq!(legs(&mut game), Ok(Err(Outcome::Unreachable)));
    game.wayworld_mut().edit(Edit::tile([3, 0], MaterialId::GROUND)).unwrap();
    game.run(1);
    assert_eq!(legs(&mut game), Ok(Ok(vec![at(0, 0).translation, at(6, 0).translation])));
}

#[test]
fn a_volume_and_its_bounds_agree() {
    let game = Game::new(level(ROOMS));
    let volume =
        game.wayworld().volume(Vec3::new(3.9, 0.0, 0.1), Vec3::new(1.2, 2.0, 1.5)).unwrap();
    let bounds = game.wayworld().bounds(volume);
    assert_eq!([bounds.min, bounds.max].map(<[f32; 3]>::from), [[1.0, 0.0, 0.0], [4.0, 2.0, 2.0]]);
}

#[test]
fn a_door_follows_a_state_that_is_set_by_id() {
    let mut game = Game::new(level(ROOMS));
    let door = game.add(NavDoor(Door::at(GAP)));
    game.run(1);
    let id = game.wayworld().id_of(door).unwrap();
    game.wayworld().set_door(id, DoorState::Closed).unwrap();
    assert_eq!(cost_across(&mut game), None);
    assert_eq!(game.get::<NavDoor>(door).unwrap().state(), DoorState::Closed);

    game.get_mut::<NavDoor>(door).unwrap().set_state(DoorState::Open);
    assert_eq!(cost_across(&mut game), Some(6.0));
    game.run(2);
    let mut heard = game.heard::<WorldMessage>();
    heard.retain(|message| matches!(message.0, Event::Door(..)));
    let states = [DoorState::Closed, DoorState::Open];
    assert_eq!(heard, states.map(|state| WorldMessage(Event::Door(id, state))));
}

#[test]
fn a_link_that_ends_off_the_map_is_a_message() {
    let mut game = Game::new(level(ROOMS));
    let ladder = game.add(NavLink(Link::new(LinkKind::Ladder, [0, 0, 0], [20, 0, 0])));
    game.run(2);
    let heard = game.heard::<WorldMessage>();
    let dangling = heard.iter().filter_map(|message| match message.0 {
        Event::Region(StreamEvent::LinkDangling { link, place, .. }) => {
            Some((game.wayworld().entity_of(link), place))
        }
        _ => None,
    });
    assert_eq!(Vec::from_iter(dangling), [(Some(ladder), [20, 0, 0].into())]);
}

#[test]
fn a_fault_in_a_pack_is_a_failure() {
    let (road, store) = (TileMap::from_rows(&[&".".repeat(4096)]).unwrap(), MemoryStore::new());
    Bake::new(&road, &BakeSettings::default()).write(&store).unwrap();
    for outline in store.list().unwrap().iter().filter(|name| name.ends_with(".wout")) {
        store.remove(outline).unwrap();
    }
    let mut game = Game::new(wayworld::World::builder(Pack::open(store).unwrap()));
    game.add((at(0, 0), NavGoal::to([4095, 0, 0])));
    game.until(|game| {
        // Files are read on another thread.
        std::thread::sleep(std::time::Duration::from_millis(1));
        let heard = game.heard::<WorldMessage>();
        heard.iter().any(|it| matches!(it.0, Event::Region(StreamEvent::PackFault { .. })))
    });
    assert_eq!(game.heard::<Failure>()[0].error.kind(), ErrorKind::Missing);
}
