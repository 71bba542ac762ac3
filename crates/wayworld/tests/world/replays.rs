//! Recording and replaying.

use wayworld::crowd::Agent;
use wayworld::graph::{Door, DoorState};
use wayworld::space::Lattice;
use wayworld::stream::{StreamEvent, StreamSettings};
use wayworld::world::{Event, Recording, Replayed};
use wayworld::{Edit, NavigatorSettings, World};

use crate::busy::{self, Moody};
use crate::{on_threads, tiles};

/// What a host would draw.
fn sight(world: &World) -> Vec<Event> {
    let is_seen = |event: &&Event| {
        matches!(
            event,
            Event::Shown(..)
                | Event::Hidden(..)
                | Event::Prop(_)
                | Event::Agent(_)
                | Event::Character(_)
        )
    };
    world.events().iter().filter(is_seen).cloned().collect()
}

#[test]
fn a_run_with_late_and_failing_loads_replays_alike_at_any_number_of_threads() {
    for has_props in [false, true] {
        let moody = |seed: u64, fails| {
            busy::builder(Moody { files: busy::store(), seed: seed.into(), fails }, None, has_props)
        };
        let mut world = moody(1, true).with_recording("the strip").build().unwrap();
        busy::populate(&mut world);
        let (mut seen, mut unloads) = (Vec::new(), 0);
        while world.crowd().stats().walking == 0 {
            assert!(world.ticks() < 20_000, "no region arrives");
            std::thread::sleep(std::time::Duration::from_millis(3));
            world.tick();
            seen.push(sight(&world));
        }
        for tick in 0..180 {
            match tick {
                60 if !has_props => world.prepare_exact(Default::default()).unwrap(),
                90 => drop(world.save().unwrap()),
                150 => {
                    let agents = Vec::from_iter(world.crowd().agents().map(|agent| agent.id()));
                    let watcher = world.watchers().next();
                    watcher.inspect(|watcher| world.unwatch(watcher.0).unwrap());
                    agents.into_iter().for_each(|agent| world.despawn(agent).unwrap());
                }
                _ => {}
            }
            if tick < 150 {
                busy::play(&mut world)
            } else {
                world.tick()
            }
            seen.push(sight(&world));
            unloads += world
                .events()
                .iter()
                .filter(|event| matches!(event, Event::Region(StreamEvent::Unloaded { .. })))
                .count();
        }
        assert!(unloads > 0);
        let bytes = world.recording().unwrap().to_bytes().unwrap();
        for threads in [1, 2, 8] {
            let recording = Recording::from_bytes(&bytes).unwrap();
            assert_eq!((recording.label(), recording.other_release()), ("the strip", None));
            on_threads(threads, || {
                let mut replay = moody(threads as u64, false).replay(recording).unwrap();
                for (tick, seen) in seen.iter().enumerate() {
                    assert_eq!(replay.tick().unwrap(), Replayed::Same, "tick {tick}");
                    assert_eq!(&sight(replay.world()), seen, "tick {tick}");
                }
                assert_eq!(
                    (replay.tick().unwrap(), replay.world().state_hash()),
                    (Replayed::Ended, world.state_hash())
                );
            });
        }
    }
}

#[test]
fn in_lockstep_a_run_does_not_depend_on_threads_or_on_when_loads_end() {
    let run = |threads: usize| {
        on_threads(threads, || {
            let store = Moody { files: busy::store(), seed: (threads as u64).into(), fails: false };
            let mut world = busy::builder(store, Some(4), false).build().unwrap();
            busy::populate(&mut world);
            (0..150).for_each(|_| busy::play(&mut world));
            assert!(world.crowd().stats().arrivals > 10);
            world.state_hash()
        })
    };
    let alone = run(1);
    assert_eq!([run(2), run(8)], [alone; 2]);
}

/// The replay loads each region whole, so this also holds a sliced load to a whole one.
#[test]
fn loads_under_a_budget_keep_to_it_and_replay_alike() {
    const BUDGET: u32 = StreamSettings::LOAD_BUDGET / 2;
    let streaming = StreamSettings::default().with_loader_threads(0).with_load_budget(BUDGET);
    let builder = busy::builder(busy::store(), None, true)
        .with_navigator(NavigatorSettings::default().with_streaming(streaming));
    let mut world = builder.clone().with_recording("").build().unwrap();
    busy::populate(&mut world);
    let mut works = Vec::new();
    for _ in 0..150 {
        busy::play(&mut world);
        works.push(world.load_work());
    }
    assert!(world.crowd().stats().arrivals > 5);
    assert!(works.iter().filter(|&&work| work >= BUDGET.into()).count() > 20, "{works:?}");
    assert!(works.iter().all(|&work| work <= 2 * u64::from(BUDGET)), "{works:?}");
    let mut replay = builder.replay(world.recording().unwrap().clone()).unwrap();
    (0..150).for_each(|tick| assert_eq!(replay.tick().unwrap(), Replayed::Same, "tick {tick}"));
}

/// The manual states this bound. A tick whose hash has fewer than 20 digits takes less.
#[test]
fn a_quiet_tick_takes_at_most_51_bytes() {
    let mut world = tiles(&["...."], Lattice::Square).with_recording("").build().unwrap();
    world.spawn(Agent::at([0, 0, 0])).unwrap();
    world.tick();
    // The first frame's size varies with the count of ticks in it, so it is left out.
    let frames_bytes = |world: &World| {
        let bytes = world.recording().unwrap().to_bytes().unwrap();
        bytes.len() - u32::from_le_bytes(*bytes[12..].first_chunk().unwrap()) as usize
    };
    let sizes = (0..200).map(|_| {
        let before = frames_bytes(&world);
        world.tick();
        frames_bytes(&world) - before
    });
    assert_eq!(sizes.max(), Some(51));
}

/// A change of this hash is a change in how agents walk. Within a release it must not change.
#[test]
fn a_small_scenario_has_its_pinned_hash() {
    let hashes = [Lattice::Square, Lattice::Hex].map(|lattice| {
        let mut world =
            tiles(&[".......", ".#####.", ".......", "......."], lattice).build().unwrap();
        let door = world.add_door(Door::at([3, 0, 0]).with_state(DoorState::Open)).unwrap();
        for (from, to) in [([0, 0, 0], [6, 0, 0]), ([6, 0, 2], [0, 0, 2]), ([6, 0, 0], [0, 0, 3])] {
            let agent = world.spawn(Agent::at(from)).unwrap();
            world.go(agent, to).unwrap();
        }
        for tick in 1..=90 {
            match tick {
                8 => world.set_door(door, DoorState::Closed).unwrap(),
                20 => world.edit(Edit::tile([3, 3], wayworld::terrain::MaterialId::WALL)).unwrap(),
                _ => {}
            }
            world.tick();
        }
        assert_eq!(world.crowd().stats().arrivals, 3);
        world.state_hash()
    });
    assert_eq!(hashes.map(|hash| format!("{hash:016x}")), ["a94d044a849f8f5d", "23c3ca3e459809ab"]);
}
