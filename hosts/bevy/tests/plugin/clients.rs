//! A client's app that follows a server's.

use bevy_ecs::prelude::*;
use bevy_math::{DVec3, Vec3};
use bevy_transform::prelude::*;
use wayworld::crowd::AgentId;
use wayworld::graph::{Block, Door, DoorState, Link, LinkKind, Obstacle};
use wayworld::world::{Feed, Role};
use wayworld_bevy::*;

use crate::game::{GAP, Game, ROOMS, at, level};

struct Pair {
    server: Game,
    client: Game,
    feed: Feed,
    hero: Entity,
}

impl Pair {
    fn new(rows: &[&str]) -> Self {
        let mut server = Game::new(level(rows));
        let hero = server.add((NavAgent::default().with_speed(3.0), at(0, 0)));
        server.run(1);
        let feed = Feed::new(server.wayworld(), server.wayworld().id_of(hero));
        Self { server, client: Game::new(level(rows).with_role(Role::Client)), feed, hero }
    }

    fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.server.run(1);
            let delta = self.feed.next(self.server.wayworld(), [0, 0, 0], 10.0).unwrap();
            self.client.wayworld_mut().apply_delta(&delta).unwrap();
            self.client.run(1);
            for proposal in self.client.heard::<ProposalMessage>() {
                self.feed.receive(self.server.wayworld_mut(), &proposal.0).unwrap().unwrap();
            }
        }
        assert_eq!(self.client.heard::<Failure>(), []);
    }

    fn set_door(&mut self, door: Entity, state: DoorState) {
        self.server.get_mut::<NavDoor>(door).unwrap().set_state(state);
        self.run(1);
    }

    fn door_states(&mut self) -> Vec<DoorState> {
        self.client.query::<&NavDoor>().iter(&self.client).map(NavDoor::state).collect()
    }
}

#[test]
fn doors_come_change_and_go_with_the_servers() {
    let mut pair = Pair::new(ROOMS);
    let door = pair.server.add(NavDoor(Door::at(GAP)));
    pair.run(1);
    assert_eq!(pair.door_states(), [DoorState::Open]);
    pair.set_door(door, DoorState::Closed);
    assert_eq!(pair.door_states(), [DoorState::Closed]);

    // A change of scene on the client must not take the door from under the next delta.
    let [shown] = pair.client.all::<NavDoor>()[..] else { panic!("there is one door") };
    pair.client.despawn(shown);
    pair.run(1);
    pair.set_door(door, DoorState::Locked);
    assert_eq!(pair.door_states(), [DoorState::Locked]);
    pair.server.despawn(door);
    pair.run(1);
    assert_eq!(pair.door_states(), []);
}

#[test]
fn a_door_of_a_scene_that_both_spawn_is_one_door() {
    for client_is_first in [true, false] {
        let mut pair = Pair::new(ROOMS);
        let door = || (NavDoor::cuboid(0.2, 2.0, 0.8).with_state(DoorState::Closed), at(3, 1));
        let early = client_is_first.then(|| pair.client.add(door()));
        pair.run(2);
        let on_server = pair.server.add(door());
        pair.run(2);
        pair.set_door(on_server, DoorState::Open);
        let on_client = early.unwrap_or_else(|| pair.client.add(door()));
        pair.run(2);
        assert_eq!(pair.client.all::<NavDoor>(), [on_client]);
        assert!(pair.client.has_way([0.5, 0.0, 1.5], [6.5, 0.0, 1.5]));
        assert_eq!(pair.door_states(), [DoorState::Open]);
        pair.set_door(on_server, DoorState::Closed);
        assert_eq!(pair.door_states(), [DoorState::Closed]);
        assert_eq!(pair.client.wayworld().live_state().doors().count(), 1);
    }
}

#[test]
fn the_rest_of_the_servers_land_gets_entities() {
    let mut pair = Pair::new(ROOMS);
    let link = NavLink(Link::new(LinkKind::Jump, [0, 0, 2], [6, 0, 2]).with_cost(6.0));
    let (block, paint) = (NavBlock(Block::node([6, 0, 0])), NavPaint::new(GAP, 2.0));
    let cart = NavObstacle(Obstacle::cuboid([0.5, 4.0, 0.5]));
    let all = pair.server.add((link, block, paint, cart, at(5, 1)));
    pair.run(1);
    let client = &mut pair.client;
    assert_eq!(client.query::<&NavLink>().single(client).ok(), Some(&link));
    assert_eq!(client.query::<&NavBlock>().single(client).ok(), Some(&block));
    assert_eq!(client.query::<&NavPaint>().single(client).ok(), Some(&paint));
    let [cart] = client.all::<NavObstacle>()[..] else { panic!("there is one obstacle") };

    pair.server.entity_mut(all).insert(at(4, 0));
    pair.run(1);
    assert_eq!(pair.client.point(cart), at(4, 0).translation);
    pair.client.wayworld_mut().set_origin(DVec3::X * 4.0).unwrap();
    pair.run(2);
    assert_eq!(pair.client.point(cart), at(0, 0).translation);
    pair.server.despawn(all);
    pair.run(1);
    assert_eq!(pair.client.all::<Transform>(), pair.client.all::<OwnAgent>());
    assert_eq!(pair.client.all::<NavLink>(), []);
}

#[test]
fn remote_agents_get_entities_while_they_are_in_range() {
    let mut pair = Pair::new(&["...................."; 2]);
    let guard = pair.server.add((NavGoal::to([19, 0, 1]), at(2, 1)));
    pair.run(12);
    let id: AgentId = pair.server.wayworld().id_of(guard).unwrap();
    let shown = pair.client.wayworld().remote_entity(id).unwrap();
    assert_eq!(pair.client.get::<RemoteAgent>(shown).unwrap().id(), id);
    assert!(pair.client.point(shown).distance(pair.server.point(guard)) < 0.05);
    let motion = pair.client.get::<AgentMotion>(shown).unwrap();
    assert!(motion.velocity.abs_diff_eq(Vec3::X * 4.0, 0.05), "{motion:?}");
    assert!(pair.client.state(shown).is_moving());

    pair.client.despawn(shown);
    pair.run(1);
    assert_eq!(pair.client.all::<RemoteAgent>().len(), 1);
    pair.run(60);
    assert_eq!(pair.client.all::<RemoteAgent>(), []);
}

#[test]
fn the_clients_own_agent_predicts_its_goal_and_tells_the_server() {
    let mut pair = Pair::new(ROOMS);
    pair.run(1);
    let [own] = pair.client.all::<OwnAgent>()[..] else { panic!("the client has an agent") };
    pair.client.entity_mut(own).insert(NavGoal::Closest(at(6, 2).translation));
    pair.run(80);
    assert_eq!([pair.client.point(own), pair.server.point(pair.hero)], [at(6, 2).translation; 2]);
    assert!(pair.client.get::<NavGoal>(own).is_none());
    assert_eq!(pair.client.all::<RemoteAgent>(), []);

    let id = pair.server.wayworld().id_of(pair.hero).unwrap();
    pair.server.wayworld_mut().despawn(id).unwrap();
    pair.run(1);
    assert!(pair.client.get_entity(own).is_err());
}
