//! A very long game, whose heap must stay level.
#![cfg(feature = "threads")]

use wayworld::Workers;
use wayworld::bridge::{Command, Source};
use wayworld::character::{Character, CharacterChange, action};
use wayworld::crowd::{Agent, AgentId};
use wayworld::graph::{Block, Door, DoorState, Link, LinkKind};
use wayworld::pack::Pack;
use wayworld::scatter::Recipe;
use wayworld::search::Goal;
use wayworld::space::Place;
use wayworld::stream::{InterestSettings, ObserverKind, StreamEvent, StreamSettings};
use wayworld::terrain::MaterialId;
use wayworld::visibility::Camera;
use wayworld::world::{Event, Feed, Watch, WatcherId};
use wayworld::{Edit, NavigatorSettings, World};

use crate::busy::{self, draw, ground};

const ROUNDS: usize = 20;
const ROUND_TICKS: u64 = 5000;

/// All that it adds it takes away again, and it digs in a few places only.
fn play(world: &mut World, spots: &[Place], camera: WatcherId) {
    let (tick, grid) = (world.ticks(), world.view().grid());
    let state = &mut (tick ^ 0x2545_f491_4f6c_dd1d);
    // Agents keep to the west, so that the east is loaded for the camera alone.
    let [near, other] = [0; 2].map(|_| spots[draw(state, 14) as usize]);
    let agent: AgentId = world.crowd().agents().nth(draw(state, 40) as usize).unwrap().id();
    let live = world.live_state();
    let done = match draw(state, 100) {
        0..20 => world.go(agent, Goal::closest(near)),
        20 => world.despawn(agent).and(world.spawn(Agent::at(near)).map(drop)),
        21 => match live.doors().nth(2) {
            Some((door, _)) => world.remove_door(door),
            None => world.add_door(Door::at(near).with_state(DoorState::Closed)).map(drop),
        },
        22 => match live.blocks().nth(2) {
            Some((block, _)) => world.unblock(block),
            None => world.block(Block::node(near)).map(drop),
        },
        23 if near != other => match live.links().next() {
            Some((link, _)) => world.remove_link(link),
            None => world.add_link(Link::new(LinkKind::Jump, near, other).with_cost(1.0)).map(drop),
        },
        24 => {
            let voxel = grid.position(near).map(|v| v.floor() as i32);
            let material = [MaterialId::AIR, MaterialId::WALL][draw(state, 2) as usize];
            world.edit(Edit::fill(voxel, voxel, material))
        }
        25 => world
            .spawn_character(Character::default(), Some(agent))
            .and_then(|id| world.change_characters(CharacterChange::Despawn(id)).map(drop)),
        26 => world.sender(Source::Ui).send(Command::new(action::TOGGLE_AUTOMATION)),
        _ => Ok(()),
    };
    let [x, y, z] = grid.position(spots[(tick / 20 % spots.len() as u64) as usize]);
    let view = Camera::perspective([x, y + 6.0, z], [x + 9.0, y, z], 70.0, 1.0).with_radius(2);
    done.and(world.set_watch(camera, Watch::Camera(view))).unwrap();
    world.tick();
}

#[test]
#[ignore = "takes about a minute"]
fn the_heap_is_level_over_a_hundred_thousand_ticks() {
    // The counter sees one thread, so that one does all the work.
    let streaming = StreamSettings::default().with_loader_threads(0).with_lockstep_commits(Some(1));
    let interest = InterestSettings::client().with_unload_delay_ticks(5);
    let builder = World::builder(Pack::open(busy::store()).unwrap())
        .with_navigator(NavigatorSettings::default().with_streaming(streaming))
        .with_interest(interest.with_radius(ObserverKind::Camera, 20))
        .with_scatter(Recipe::countryside(), 5);
    let workers = Workers::new(1).unwrap();
    let mut world = workers.run(|| builder.build()).unwrap();
    let spots = Vec::from_iter((0..65).map(|at| ground(&world, at * 10, 5 + at * 7 % 30)));
    (0..40).for_each(|at| _ = world.spawn(Agent::at(spots[at % 14])).unwrap());
    let camera = world.watch(Watch::Focus([0.0; 3], 0)).unwrap();
    let (mut hud, _asleep, mut feed) = (world.reader(), world.reader(), Feed::new(&world, None));
    let (mut heap, mut unloads, mut bytes) = (Vec::new(), 0, 0);
    for _ in 0..ROUNDS {
        let mut round = || {
            for _ in 0..ROUND_TICKS {
                play(&mut world, &spots, camera);
                hud.update();
                feed.next(&world, spots[3], 30.0).unwrap();
                for event in world.events() {
                    assert!(!matches!(event, Event::Failed(_)), "{event:?}");
                    unloads +=
                        usize::from(matches!(event, Event::Region(StreamEvent::Unloaded { .. })));
                }
            }
        };
        bytes += allocation_counter::measure(|| workers.run(&mut round)).bytes_current;
        heap.push(bytes);
    }
    let arrivals = world.crowd().stats().arrivals;
    println!("{arrivals} arrivals, {unloads} unloads; bytes after each round: {heap:?}");
    assert!(arrivals > 1000 && unloads > 50);
    let [early, late] =
        [&heap[..ROUNDS / 2], &heap[ROUNDS / 2..]].map(|half| *half.iter().max().unwrap());
    assert!(late <= early + early / 20, "{heap:?}");
}
