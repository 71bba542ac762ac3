//! Routes across the borders of landmark blocks.
//!
//! The landmarks of exact search measure only their own block of 4,096 columns a side. A search must
//! not compare the distances of two blocks, nor trust one block's when a route through another may
//! be cheaper.

use std::cell::Cell;

use wayworld::search::{Outcome, Used};
use wayworld::space::Place;

use crate::harness::{Blueprint, Dice, Twin, any_agent, for_seeds};
use crate::oracle::{Agent, Level, LinkSpec, Stuff, Target};

/// The origin is in the middle of a block.
const FIRST_BORDER: i32 = 2048;

fn block_of(place: Place) -> [i32; 2] {
    [place.x, place.z].map(|v| (v + FIRST_BORDER).div_euclid(2 * FIRST_BORDER))
}

/// What the checked routes did, to show that the tests reach the cases that they are for.
#[derive(Debug, Default)]
struct Tally {
    /// Cheapest routes that end in another block than they start in.
    crossings: Cell<usize>,
    /// Those that leave their block and come back.
    detours: Cell<usize>,
    /// Those that take a link from one block to another.
    jumps: Cell<usize>,
    fast_cost: Cell<f64>,
    exact_cost: Cell<f64>,
}

impl Tally {
    /// Measures the landmarks of both searches, and holds random routes against the oracle's.
    fn check_routes(&self, twin: &mut Twin, dice: &mut Dice, agent: Agent) {
        twin.prepare_exact(agent);
        twin.commit_by(|world| world.settle());
        for _ in 0..3 {
            let start = twin.any_place(dice, agent.body);
            let targets = [(); 12].map(|()| twin.any_target(dice, agent.body, start));
            let judge = twin.judge(agent, start);
            for target in &targets {
                let (fast, exact) = (judge.route(target, false), judge.route(target, true));
                judge.reach(target);
                if exact.outcome() != Outcome::Found {
                    continue;
                }
                let blocks = Vec::from_iter(exact.places().iter().copied().map(block_of));
                let crosses = blocks.first() != blocks.last();
                let leaves = blocks.iter().any(|&block| block != blocks[0]);
                let jumps = exact.usages().iter().any(|usage| {
                    matches!(usage.used, Used::Link(_))
                        && blocks[usage.step - 1] != blocks[usage.step]
                });
                self.crossings.update(|count| count + usize::from(crosses));
                self.detours.update(|count| count + usize::from(leaves && !crosses));
                self.jumps.update(|count| count + usize::from(jumps));
                self.fast_cost.update(|sum| sum + fast.cost());
                self.exact_cost.update(|sum| sum + exact.cost());
            }
        }
    }

    fn assert_covers_every_case(&self) {
        let counts = [&self.crossings, &self.detours, &self.jumps].map(Cell::get);
        assert!(counts.iter().all(|&count| count >= 5), "{self:?}");
        assert!(self.fast_cost.get() < self.exact_cost.get() * 1.1, "{self:?}");
    }
}

/// Links random nodes of different blocks, for far less than the walk between them.
fn link_blocks(twin: &mut Twin, dice: &mut Dice, count: usize) {
    let pairs = std::iter::repeat_with(|| [0; 2].map(|_| twin.any_place(dice, 0)));
    let pairs = pairs.filter(|&[from, to]| block_of(from) != block_of(to));
    for [from, to] in Vec::from_iter(pairs.take(count)) {
        let (cost, two_way) = (dice.pick(&[0.0, 0.5, 3.0]), !dice.one_in(3));
        twin.add_link(LinkSpec { from, to, cost, two_way, layers: !0 });
    }
}

#[test]
fn routes_round_a_corner_of_four_blocks_are_legal_and_exact_ones_cheapest() {
    let tally = Tally::default();
    for_seeds(6, |seed| {
        let corner = [[1, 1], [-1, 1], [3, -1]][seed as usize % 3].map(|v| v * FIRST_BORDER);
        let blueprint = Blueprint::random_around(seed + 600, 90, corner);
        let (mut twin, dice) = (Twin::new(blueprint, seed % 4 == 0), &mut Dice(!seed));
        let agent = any_agent(dice);
        tally.check_routes(&mut twin, dice, agent);
        link_blocks(&mut twin, dice, 6);
        tally.check_routes(&mut twin, dice, agent);
    });
    tally.assert_covers_every_case();
}

/// A road with mud and pillars, through the whole block at the origin and into the next two.
fn long_road(dice: &mut Dice, hex: bool) -> Blueprint {
    let mut level = Level::new(-2, true);
    for x in -FIRST_BORDER - 200..FIRST_BORDER + 200 {
        for z in 0..4 {
            // The first row is kept clear, so that the road is never cut.
            let is_clear = z == 0 || !dice.one_in(6);
            let stuff =
                if is_clear { Stuff::Ground } else { dice.pick(&[Stuff::Wall, Stuff::Mud]) };
            level.set_tile([x, z], stuff);
        }
    }
    Blueprint { flat: true, ..Blueprint::new(level, hex) }
}

#[test]
fn routes_through_a_whole_block_take_cheap_links_outside_it() {
    let tally = Tally::default();
    for_seeds(2, |seed| {
        let dice = &mut Dice(seed);
        let mut twin = Twin::new(long_road(dice, seed % 2 == 1), false);
        let ends = [-1, 1].map(|side| Place::new(side * (FIRST_BORDER + 100), 0, 0));
        twin.prepare_exact(Agent::PLAIN);
        let walk = twin.judge(Agent::PLAIN, ends[0]).all(&Target::At(ends[1]));
        assert!(walk > Some(4096.0), "{walk:?}");

        // The middle block's landmarks know nothing of this link, which has neither end in it.
        twin.add_link(LinkSpec {
            from: ends[0],
            to: ends[1],
            cost: 1.0,
            two_way: true,
            layers: !0,
        });
        tally.check_routes(&mut twin, dice, Agent::PLAIN);
        link_blocks(&mut twin, dice, 4);
        tally.check_routes(&mut twin, dice, Agent::PLAIN);
    });
    tally.assert_covers_every_case();
}
