//! A client that follows a server.

use std::collections::VecDeque;

use wayworld::bake::{BakeSettings, Body};
use wayworld::crowd::{
    Agent, AgentEventKind, AgentId, CrowdSettings, Movement, Order, Status, StuckReason,
};
use wayworld::graph::{Door, DoorState, Keys};
use wayworld::search::{Fault, Outcome, Profile, Request, Route, Search, Walker};
use wayworld::space::{Lattice, Place};
use wayworld::terrain::TileMap;
use wayworld::world::{Delta, Event, Feed, Proposal, Replayed, Role};
use wayworld::{Edit, Result, World};

use crate::busy::{self, ground};
use crate::{everywhere, on_threads, tiles, tiles_at};

/// A server and a client, with some ticks of delay each way.
struct Pair {
    server: World,
    client: World,
    hero: AgentId,
    feed: Feed,
    down: VecDeque<Option<Vec<u8>>>,
    up: VecDeque<Option<Vec<u8>>>,
    refusals: Vec<wayworld::search::IllegalStep>,
    corrections: Vec<Event>,
    /// Those of the client's own agent, with its column.
    heard: Vec<(AgentEventKind, i32)>,
}

impl Pair {
    fn new(mut server: World, client: World, hero: Agent, delay: usize) -> Self {
        let (hero, line) = (server.spawn(hero).unwrap(), VecDeque::from(vec![None; delay]));
        let (feed, (refusals, corrections, heard)) =
            (Feed::new(&server, Some(hero)), Default::default());
        Self {
            server,
            client,
            hero,
            feed,
            down: line.clone(),
            up: line,
            refusals,
            corrections,
            heard,
        }
    }

    fn exchange(&mut self, goal: Option<Place>) -> Result<()> {
        let center = self.server.crowd().agent(self.hero)?.place();
        self.down.push_back(Some(self.feed.next(&self.server, center, 40.0)?.to_bytes()?));
        if let Some(bytes) = self.down.pop_front().flatten() {
            self.client.apply_delta(&Delta::from_bytes(&bytes)?)?;
        }
        let proposal = goal.map(|goal| self.client.predict(goal).unwrap().unwrap());
        self.up.push_back(proposal.map(|proposal| proposal.to_bytes()).transpose()?);
        self.client.tick();
        self.heard.extend(self.client.events().iter().filter_map(|event| match event {
            Event::Agent(event) => Some((event.kind, event.place.x)),
            _ => None,
        }));
        self.corrections.extend(
            self.client
                .events()
                .iter()
                .filter(|event| matches!(event, Event::Corrected { .. }))
                .cloned(),
        );
        if let Some(bytes) = self.up.pop_front().flatten() {
            self.refusals
                .extend(self.feed.receive(&mut self.server, &Proposal::from_bytes(&bytes)?)?.err());
        }
        Ok(())
    }

    fn run(&mut self, ticks: usize, mut goal: Option<Place>) {
        for _ in 0..ticks {
            self.server.tick();
            self.exchange(goal.take()).unwrap();
        }
    }

    /// The hero's node on the server and on the client.
    fn places(&self) -> [Place; 2] {
        let own = self.client.own_agent().unwrap();
        [(&self.server, self.hero), (&self.client, own)]
            .map(|(world, id)| world.crowd().agent(id).unwrap().place())
    }
}

fn corridor(lattice: Lattice, delay: usize) -> Pair {
    corridor_at(lattice, [0, 0], delay)
}

fn corridor_at(lattice: Lattice, [west, north]: [i32; 2], delay: usize) -> Pair {
    let builder = tiles_at(&["............"], lattice, [west, north]).with_recording("");
    let [server, client] =
        [Role::Server, Role::Client].map(|role| builder.clone().with_role(role).build().unwrap());
    Pair::new(server, client, Agent::at([west, 0, north]), delay)
}

#[test]
fn a_client_walks_at_once_and_is_not_corrected_when_the_server_agrees() {
    for (lattice, delay) in [(Lattice::Square, 0), (Lattice::Hex, 6)] {
        let mut pair = corridor(lattice, delay);
        pair.run(10, None);
        pair.run(1, Some(Place::new(11, 0, 0)));
        assert_eq!(pair.places().map(|place| place.x), [0, 1]);
        pair.run(25, None);
        pair.run(90, Some(Place::new(2, 0, 0)));
        assert_eq!(pair.places().map(|place| place.x), [2, 2]);
        assert!(pair.refusals.is_empty() && pair.corrections.is_empty(), "{:?}", pair.corrections);
        pair.server.order(pair.hero, Order::Teleport([10, 0, 0].into())).unwrap();
        pair.run(10, None);
        assert_eq!((pair.places().map(|place| place.x), pair.corrections.len()), ([10, 10], 1));
        assert_eq!(pair.heard, [(AgentEventKind::Arrived, 2)]);
    }
}

#[test]
fn a_clients_agent_moves_as_the_servers_does() {
    let pair_with = |hero: Agent| {
        let builder = tiles(&["............"], Lattice::Square);
        let [server, client] = [Role::Server, Role::Client]
            .map(|role| builder.clone().with_role(role).build().unwrap());
        let mut pair = Pair::new(server, client, hero, 0);
        pair.run(2, None);
        pair.run(20, Some(Place::new(11, 0, 0)));
        pair
    };
    let hero = Agent::at([0, 0, 0]);
    let heavy = pair_with(hero.with_movement(Movement::Steering).with_acceleration(1.0));
    let own = heavy.client.crowd().agent(heavy.client.own_agent().unwrap()).unwrap();
    assert_eq!(own.movement(), Movement::Steering);
    assert!((0.5..1.1).contains(&own.velocity()[0]), "{:?} after a second", own.velocity());

    let driven = pair_with(hero.with_movement(Movement::Driven));
    assert!(driven.places()[1].x >= 2);
}

#[test]
fn a_client_hears_that_its_agent_is_stuck_and_of_one_arrival_at_the_goal() {
    use AgentEventKind::{Arrived, EnteredDoor, Resumed, Stuck};
    for delay in [0, 3, 6] {
        let mut pair = corridor(Lattice::Square, delay);
        let door = pair.server.add_door(Door::at([8, 0, 0])).unwrap();
        pair.run(10, None);
        pair.run(12, Some(Place::new(11, 0, 0)));
        pair.server.set_door(door, DoorState::Closed).unwrap();
        pair.run(60, None);
        pair.server.set_door(door, DoorState::Open).unwrap();
        pair.run(120, None);
        let kinds =
            pair.heard.iter().map(|heard| heard.0).filter(|&kind| kind != EnteredDoor(door));
        assert_eq!(Vec::from_iter(kinds), [Stuck(StuckReason::Door(door)), Resumed, Arrived]);
        assert_eq!(pair.heard.last(), Some(&(Arrived, 11)));
    }
}

#[test]
fn a_client_hears_each_arrival_of_a_patrol_that_the_server_runs() {
    let mut pair = corridor(Lattice::Hex, 4);
    pair.server.go(pair.hero, [3, 0, 0]).unwrap();
    for _ in 0..100 {
        pair.run(1, None);
        if let [Event::Agent(event)] = *pair.server.events() {
            pair.server.go(pair.hero, [3 - event.place.x, 0, 0]).unwrap();
        }
    }
    assert!(pair.heard.starts_with(&[3, 0, 3, 0].map(|x| (AgentEventKind::Arrived, x))));
}

#[test]
fn a_delta_may_be_handed_over_without_bytes() {
    let Pair { mut server, mut client, hero, mut feed, .. } = corridor(Lattice::Square, 0);
    let hiker = server.add_profile(&Profile::default().with_rise_cost(2.0)).unwrap();
    server.order(hero, Order::SetWalker(Walker::new(hiker))).unwrap();
    client.apply_delta(&feed.next(&server, [0, 0, 0], 9.0).unwrap()).unwrap();
    assert!(client.predict([5, 0, 0]).unwrap().is_ok());
}

#[test]
fn the_server_refuses_a_route_through_a_locked_door_and_says_which_step() {
    for (lattice, [west, north]) in everywhere() {
        let mut pair = corridor_at(lattice, [west, north], 4);
        let door = pair
            .server
            .add_door(
                Door::at([west + 7, 0, north])
                    .needs(Keys::from_bits(1))
                    .with_state(DoorState::Open),
            )
            .unwrap();
        pair.run(10, None);
        pair.server.set_door(door, DoorState::Locked).unwrap();
        pair.run(30, Some(Place::new(west + 11, 0, north)));
        let [refusal] = pair.refusals[..] else { panic!("{:?}", pair.refusals) };
        assert_eq!((refusal.step, refusal.fault), (7, Fault::Door(door)));
        assert!(
            matches!(pair.corrections[..], [Event::Corrected { refusal: Some(told), .. }] if told == refusal)
        );
        assert_eq!(pair.places().map(|place| place.x), [west; 2]);
        assert_eq!(
            pair.client.predict([west + 11, 0, north]).unwrap().unwrap_err(),
            Outcome::Unreachable
        );
        let own = pair.client.crowd().agent(pair.client.own_agent().unwrap()).unwrap();
        assert_eq!(own.status(), Status::Idle);

        let recording = pair.client.recording().unwrap().clone();
        let mut replay =
            tiles_at(&["............"], lattice, [west, north]).replay(recording).unwrap();
        assert!((0..40).all(|_| replay.tick().unwrap() == Replayed::Same));
    }
}

#[test]
fn a_client_that_joins_late_has_the_servers_land_agents_and_routes() {
    let builder =
        |role| busy::builder(busy::store(), Some(1), true).with_role(role).with_all_loaded();
    let mut server = builder(Role::Server).build().unwrap();
    busy::populate(&mut server);
    (0..80).for_each(|_| busy::play(&mut server));
    let (hero, client) =
        (Agent::at(ground(&server, 60, 20)), builder(Role::Client).build().unwrap());
    let mut pair = Pair::new(server, client, hero, 0);
    for _ in 0..80 {
        busy::play(&mut pair.server);
        let Ok(center) = pair.server.crowd().agent(pair.hero).map(|hero| hero.place()) else {
            break;
        };
        pair.exchange(None).unwrap();
        let mut near = Vec::new();
        pair.server.crowd().occupancy().within(center, 40.0, &mut near).unwrap();
        let others = near.iter().filter(
            |(who, _)| matches!(who, wayworld::crowd::Occupant::Agent(id) if *id != pair.hero),
        );
        assert_eq!(pair.client.remote_agents().count(), others.count());
        for remote in pair.client.remote_agents() {
            let agent = pair.server.crowd().agent(remote.id()).unwrap();
            let [a, b] = [remote.pose(1.0), agent.pose(1.0)].map(|pose| pose.position);
            assert!(
                remote.place() == agent.place()
                    && (0..3).all(|axis| (a[axis] - b[axis]).abs() < 0.6),
                "{a:?} {b:?}"
            );
        }
    }
    let Pair { mut server, mut client, .. } = pair;
    assert_eq!(
        client.props().unwrap().state().removed().count(),
        server.props().unwrap().state().removed().count()
    );
    let start = |world: &World, at: i32| {
        let point = world.view().grid().position(ground(world, 3 * at, 10));
        world.view().snap_within(Default::default(), point, 30.0).unwrap().unwrap()
    };
    let routes = |world: &mut World, threads| {
        world.load([]).unwrap();
        let requests = Vec::from_iter((0..40).map(|at| {
            Request::new(
                start(world, at),
                wayworld::search::Goal::closest(ground(world, 140 - at, 30)),
            )
        }));
        let mut batch = wayworld::search::RouteBatch::default();
        on_threads(threads, || world.view().find_routes(&requests, &mut batch)).unwrap();
        Vec::from_iter(batch.routes().iter().map(|route| route.places().to_vec()))
    };
    let found = routes(&mut server, 1);
    assert!(found.iter().filter(|route| route.len() > 9).count() > 10);
    assert_eq!(found.iter().zip(routes(&mut client, 8)).find(|(own, other)| *own != other), None);
}

#[test]
fn any_order_of_loading_gives_the_same_one_of_many_equal_routes() {
    let (row, wall) = (".".repeat(1100), wayworld::terrain::MaterialId::WALL);
    for (lattice, [west, north]) in everywhere() {
        let settings = wayworld::bake::BakeSettings::default().with_lattice(lattice);
        let level = wayworld::terrain::TileMap::from_rows(&[row.as_str(); 12]).unwrap();
        let level = level.with_origin([west, north]).unwrap();
        let routes = [0, 1, 2].map(|first| {
            let mut world = World::builder_for(level.clone(), &settings).build().unwrap();
            let [near, far] = [2, 9].map(|z| [west + 600, 0, north + z]);
            world.edit(wayworld::Edit::fill(near, [far[0], 3, far[2]], wall)).unwrap();
            let mut keys = Vec::from_iter(world.regions());
            keys.rotate_left(first);
            keys.into_iter().for_each(|key| world.load([key]).unwrap());
            let request = Request::new([west + 5, 0, north + 5], [west + 1090, 0, north + 6]);
            let mut route = Route::default();
            world.view().find_route(&request, &mut Search::default(), &mut route).unwrap();
            route.places().to_vec()
        });
        assert!(routes[0].len() > 1000 && routes.iter().all(|route| *route == routes[0]));
    }
}

#[test]
fn deltas_out_of_order_or_of_another_level_are_refused() {
    let mut pair = corridor(Lattice::Square, 0);
    let [first, second] = [0; 2].map(|_| pair.feed.next(&pair.server, [0, 0, 0], 9.0).unwrap());
    let mut other = tiles(&["..."], Lattice::Square).with_role(Role::Client).build().unwrap();
    assert!(other.apply_delta(&first).is_err() && pair.server.apply_delta(&first).is_err());
    assert!(pair.client.apply_delta(&second).is_err() && pair.client.predict([1, 0, 0]).is_err());
    pair.client.apply_delta(&first).unwrap();
    assert!(pair.client.apply_delta(&first).is_err() && pair.client.apply_delta(&second).is_ok());
    assert!(Proposal::from_bytes(&first.to_bytes().unwrap()).is_err());
}

#[test]
fn a_proposal_is_walked_although_the_idle_agents_land_has_gone() {
    let level = wayworld::terrain::TileMap::from_rows(&["........"]).unwrap();
    let lockstep = wayworld::stream::StreamSettings::default().with_lockstep_commits(Some(1));
    let server = World::builder_for(level, &Default::default())
        .with_navigator(wayworld::NavigatorSettings::default().with_streaming(lockstep))
        .with_interest(wayworld::stream::InterestSettings::server().with_unload_delay_ticks(2));
    let client = tiles(&["........"], Lattice::Square).with_role(Role::Client).build().unwrap();
    let mut pair = Pair::new(server.build().unwrap(), client, Agent::at([0, 0, 0]), 0);
    pair.run(20, None);
    assert_eq!(pair.server.loaded_regions().count(), 0);
    pair.run(60, Some(Place::new(7, 0, 0)));
    assert_eq!(pair.server.crowd().agent(pair.hero).unwrap().place().x, 7);
    assert_eq!((pair.refusals.len(), pair.corrections.len()), (0, 0));
}

#[test]
fn a_remote_agent_is_drawn_on_the_arc_of_its_jump() {
    let settings = BakeSettings::default().with_body(Body::default().with_jump(3.0));
    let builder = World::builder_for(TileMap::from_rows(&["........."]).unwrap(), &settings);
    let [mut server, client] = [Role::Server, Role::Client]
        .map(|role| builder.clone().with_all_loaded().with_role(role).build().unwrap());
    server.edit(Edit::dig([3, -1, 0], [5, -1, 0])).unwrap();
    server.tick();
    let mut pair = Pair::new(server, client, Agent::at([0, 0, 0]), 0);
    let goat = pair.server.spawn(Agent::at([1, 0, 0])).unwrap();
    pair.server.go(goat, [8, 0, 0]).unwrap();
    let mut highest = [0.0_f64; 2];
    for _ in 0..80 {
        pair.run(1, None);
        let own = pair.server.crowd().agent(goat).unwrap().pose(1.0);
        let remote = pair.client.remote_agents().next().unwrap().pose(1.0);
        highest = [highest[0].max(own.position[1]), highest[1].max(remote.position[1])];
    }
    assert!(highest[0] > 0.4 && (highest[0] - highest[1]).abs() < 0.01, "{highest:?}");
}

#[test]
fn a_client_that_ticks_faster_draws_remote_agents_at_their_speed() {
    let builder = tiles(&["............"], Lattice::Square);
    let mut server = builder.clone().build().unwrap();
    let fast = CrowdSettings::default().with_ticks_per_second(60);
    let mut client = builder.with_role(Role::Client).with_crowd(fast).build().unwrap();
    let (agent, mut feed) = (server.spawn(Agent::at([0, 0, 0])).unwrap(), Feed::new(&server, None));
    server.go(agent, [11, 0, 0]).unwrap();
    for _ in 0..70 {
        server.tick();
        client.apply_delta(&feed.next(&server, [0, 0, 0], 40.0).unwrap()).unwrap();
        for third in [1.0, 2.0, 3.0] {
            client.tick();
            let own = server.crowd().agent(agent).unwrap().pose(third / 3.0).position[0];
            let remote = client.remote_agents().next().unwrap().pose(1.0).position[0];
            assert!((own - remote).abs() < 0.01, "{own} is drawn at {remote}");
        }
    }
    assert_eq!(client.remote_agents().next().unwrap().place().x, 11);
}
