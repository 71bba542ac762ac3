//! Searches beside writers.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

use wayworld::graph::{Block, Door, DoorState, Volume};
use wayworld::search::{Outcome, Request, Route, Search, View};
use wayworld::space::Place;

use crate::harness::{Blueprint, Twin, for_seeds};
use crate::oracle::{Agent, BlockSpec, Level, Stuff, Target};

const WALL: i32 = 512;
/// The rows of the gaps: one with a door, one for blocks, and one that is always open.
const GAPS: [i32; 3] = [10, 14, 38];

fn two_rooms(hex: bool) -> Twin {
    let mut level = Level::new(-2, true);
    for (x, z) in (WALL - 70..WALL + 70).flat_map(|x| (0..40).map(move |z| (x, z))) {
        level.set_tile(
            [x, z],
            if x == WALL && !GAPS.contains(&z) { Stuff::Wall } else { Stuff::Ground },
        );
    }
    Twin::new(Blueprint::new(level, hex), false)
}

/// Odd from when a write that shuts a gap has returned until just before the one that opens it.
#[derive(Default)]
struct Phase(AtomicU64);

/// Says when a thread has ended, even by a panic.
struct Ended<'a>(&'a AtomicBool);

impl Drop for Ended<'_> {
    fn drop(&mut self) {
        self.0.store(true, SeqCst);
    }
}

/// Searches until each gap has been shut throughout many searches, and used by some.
fn search_beside(view: &View, phases: &[Phase; 2], searches: &AtomicU64, ended: &AtomicBool) {
    let (mut search, mut route, mut seen) = (Search::default(), Route::default(), [[0; 2]; 2]);
    while seen.as_flattened().iter().any(|&count| count < 30) && !ended.load(SeqCst) {
        let turn = searches.fetch_add(1, SeqCst);
        let row = GAPS[turn as usize % 2];
        let request = Request::new([WALL - 66, 0, row], [WALL + 66, 0, row])
            .with_exact(turn.is_multiple_of(5));
        let before = phases.each_ref().map(|phase| phase.0.load(SeqCst));
        assert_eq!(view.find_route(&request, &mut search, &mut route), Ok(Outcome::Found));
        for gap in 0..2 {
            let was_shut = before[gap] % 2 == 1 && phases[gap].0.load(SeqCst) == before[gap];
            let is_used = route.places().contains(&Place::new(WALL, 0, GAPS[gap]));
            assert!(!(was_shut && is_used), "a route went through gap {gap} while it was shut");
            seen[gap][0] += u32::from(was_shut);
            seen[gap][1] += u32::from(is_used);
        }
        std::thread::yield_now();
    }
}

#[test]
fn a_search_never_crosses_what_was_shut_before_it_began() {
    for_seeds(4, |seed| {
        let mut twin = two_rooms(seed % 2 == 1);
        let gaps = GAPS.map(|row| Place::new(WALL, 0, row));
        let door = twin.world.add_door(Door::at(Volume::from(gaps[0]))).unwrap();
        twin.commit();
        let (world, pinned) = (&twin.world, twin.world.pin(twin.world.regions()).unwrap());
        let (phases, searches, ended) =
            (<[Phase; 2]>::default(), AtomicU64::new(0), AtomicBool::new(false));
        let pause = |count: u64| {
            let until = searches.load(SeqCst) + count;
            while searches.load(SeqCst) < until && !ended.load(SeqCst) {
                std::thread::yield_now();
            }
        };
        let hold = |gap: usize| {
            phases[gap].0.fetch_add(1, SeqCst);
            pause(3);
            phases[gap].0.fetch_add(1, SeqCst);
        };
        let by_door = || {
            world.set_door(door, DoorState::Closed).unwrap();
            hold(0);
            world.set_door(door, DoorState::Open).unwrap();
            pause(4);
        };
        let by_block = || {
            let block = world.block(Block::node(gaps[1])).unwrap();
            hold(1);
            world.unblock(block).unwrap();
            pause(2);
        };
        // These share words with the block, and must not undo it.
        let beside_block = || {
            world.unblock(world.block(Block::node([WALL + 1, 0, GAPS[1] + 1])).unwrap()).unwrap();
            std::thread::yield_now();
        };
        std::thread::scope(|scope| {
            for write in [&by_door as &(dyn Fn() + Sync), &by_block, &beside_block] {
                scope.spawn(|| {
                    let _ended = Ended(&ended);
                    while !ended.load(SeqCst) {
                        write();
                    }
                });
            }
            let _ended = Ended(&ended);
            search_beside(if seed % 4 < 2 { world } else { &pinned }, &phases, &searches, &ended);
        });
        twin.check_nodes();
    });
}

#[test]
fn blocks_hold_in_a_view_pinned_before_an_edit_and_in_the_world_after_it() {
    for hex in [false, true] {
        let mut level = Level::new(0, true);
        level.fill([0, 0, 0], [31, 0, 0], Stuff::Ground);
        let mut twin = Twin::new(Blueprint::new(level, hex), false);
        let pinned = twin.world.pin(twin.world.regions()).unwrap();
        // The chunk to the west keeps its nodes, but its exit now ends a step higher.
        twin.fill([16, 1, 0], [16, 1, 0], Stuff::Ground);
        twin.commit();
        let (start, goal) = (Place::new(0, 1, 0), Place::new(31, 1, 0));
        for (floor, in_world, in_view) in
            [(2, None, Outcome::Found), (1, Some(31.0), Outcome::Unreachable)]
        {
            let block = twin.block(BlockSpec::Node(Place::new(16, floor, 0)));
            twin.expect(Agent::PLAIN, start, Target::At(goal), in_world);
            let outcome = pinned.find_route(
                &Request::new(start, goal),
                &mut Search::default(),
                &mut Route::default(),
            );
            assert_eq!(outcome, Ok(in_view));
            twin.unblock(block);
        }
    }
}
