//! Queries on worlds that keep changing.

use std::collections::BTreeSet;

use wayworld::bake::BakeSettings;
use wayworld::graph::Block;
use wayworld::search::{Fault, FlowField, Outcome, Path, Request, Route, Search};
use wayworld::space::{Lattice, Place, RegionKey};
use wayworld::stream::RegionState;
use wayworld::terrain::TileMap;
use wayworld::{LiveChange, LiveState, Mirror};

use crate::harness::{
    Blueprint, Dice, Judge, Mischief, Twin, any_agent, assert_close, for_seeds, for_seeds_and,
    walker_in,
};
use crate::oracle::{Agent, Target, Ways};

/// A world, what changes it, and the answers that are kept across changes.
struct Trial {
    twin: Twin,
    mischief: Mischief,
    agents: Vec<Agent>,
    most_links: usize,
    streams: bool,
    /// Whether exact searches have their own tables.
    prepares_exact: bool,
    routes: Vec<(Agent, Route)>,
    field: Option<(Agent, Target, FlowField)>,
    /// A search that has been paused, and whom it is for.
    paused: Option<(Search, Agent, Place, Target)>,
}

impl Trial {
    fn new(seed: u64, streams: bool) -> Self {
        Self::on(Twin::random(seed, if seed % 4 == 3 { 100 } else { 56 }), seed, streams)
    }

    fn on(mut twin: Twin, seed: u64, streams: bool) -> Self {
        let mut mischief = Mischief::new(&twin, seed);
        let agents: Vec<_> = (0..5).map(|_| any_agent(&mut mischief.dice)).collect();
        twin.walker(agents[0]);
        let most_links = mischief.dice.pick(&[1, 4, 24]);
        Self {
            twin,
            mischief,
            agents,
            most_links,
            streams,
            prepares_exact: false,
            routes: Vec::new(),
            field: None,
            paused: None,
        }
    }

    fn change(&mut self) {
        let Self { twin, mischief, .. } = self;
        match mischief.dice.below(if self.streams { 24 } else { 18 }) {
            0..4 => mischief.door(twin),
            4..7 => mischief.blocks(twin),
            7..10 => mischief.link(twin, self.most_links),
            10 => mischief.paint(twin),
            11 | 12 => mischief.edit(twin),
            13 if !self.streams => mischief.calm(twin),
            13..18 => twin.commit(),
            _ => mischief.stream(twin),
        }
    }

    /// Profiles come in as the run goes on.
    fn agent(&mut self, turn: usize) -> Agent {
        self.agents[self.mischief.dice.below((1 + turn / 15).min(self.agents.len()))]
    }

    fn query(&mut self, agent: Agent) {
        let (start, other) = (self.mischief.place(&self.twin), self.mischief.place(&self.twin));
        let dice = &mut self.mischief.dice;
        let targets = [
            self.twin.any_target(dice, agent.body, start),
            self.twin.any_target(dice, agent.body, other),
            Target::At(other),
        ];
        let (walker, judge) = (self.twin.walker(agent), self.twin.judge(agent, start));
        for target in &targets {
            judge.reach(target);
            judge.route(target, true);
            let route = judge.route(target, false);
            judge.waypoints(&route);
            judge.path(target);
            if route.outcome() == Outcome::Found {
                self.routes.push((agent, route));
            }
        }
        judge.ray(other);
        judge.sight(other);
        match dice.below(6) {
            0 => judge.within_cost(dice.range(0..=30).into(), dice.next()),
            1 => {
                self.field = Some((agent, targets[0].clone(), judge.flow_field(&targets[0], 14.0)))
            }
            2 if self.paused.is_none() => {
                let mut search = Search::default();
                search.start(judge.request(&targets[1], dice.one_in(2)));
                self.paused = Some((search, agent, start, targets[1].clone()));
            }
            3 => {
                let world = &self.twin.world;
                let is_held = |&key: &RegionKey| {
                    world.region_state(key) == RegionState::Loaded && !dice.one_in(4)
                };
                let pinned = world.pin(world.loaded_regions().filter(is_held)).unwrap();
                let (map, records) = (self.twin.map(agent), &self.twin.records);
                let judge = Judge::new(&pinned, map, records, walker, start, false);
                targets.iter().for_each(|target| _ = judge.all(target));
            }
            _ => {}
        }
    }

    fn check_kept_routes(&mut self) {
        let twin = &self.twin;
        self.routes.drain(..self.routes.len().saturating_sub(4));
        self.routes.retain_mut(|(agent, route)| {
            let is_away =
                |&place: &Place| !twin.world.is_loaded(twin.world.grid().region_of(place));
            let away = route.places().iter().position(is_away);
            let walked = twin.map(*agent).walk(route.places());
            let fault = [walked.err(), away].into_iter().flatten().min();
            match twin.world.check_route(route.walker(), route.places()).unwrap() {
                Ok(cost) => assert_close(
                    cost,
                    walked.ok().filter(|_| away.is_none()).unwrap(),
                    "the checked cost",
                ),
                Err(illegal) => {
                    assert_eq!(
                        (Some(illegal.step), illegal.place),
                        (fault, route.places()[illegal.step])
                    );
                    assert_eq!(matches!(illegal.fault, Fault::NotLoaded(_)), fault == away);
                }
            }
            // A link beside a step may be cheaper than the route's own move.
            let is_as_found =
                fault.is_none() && walked.is_ok_and(|cost| (cost - route.cost()).abs() < 1e-5);
            let has_improved = fault.is_none()
                && walked.is_ok_and(|cost| cost < route.cost() - 1e-5)
                && (!twin.records.links.is_empty() || twin.blueprint.ways != Ways::default());
            let affected = twin.world.is_affected(route).unwrap();
            assert!(
                has_improved || affected != is_as_found,
                "affected: {affected}; {walked:?} for {route:?}"
            );
            is_as_found
        });
    }

    fn check_kept_field(&mut self) {
        let Some((agent, target, kept)) =
            self.field.take().filter(|kept| self.twin.world.is_current(&kept.2))
        else {
            return;
        };
        let judge = self.twin.judge(agent, Place::default());
        let fresh = judge.flow_field(&target, 14.0);
        for node in &judge.map.graph.nodes {
            assert_eq!(
                kept.cost(node.place),
                fresh.cost(node.place),
                "at {}, for {target:?}",
                node.place
            );
        }
        self.field = Some((agent, target, kept));
    }

    /// What was cheapest may have changed meanwhile, but a route must be legal when it is given.
    fn resume_search(&mut self) {
        let Some((mut search, agent, start, target)) = self.paused.take() else { return };
        let (budget, mut route) = (self.mischief.dice.pick(&[3, 40, 2000]), Route::default());
        match self.twin.world.advance(&mut search, budget, &mut route).unwrap() {
            Outcome::OutOfBudget => self.paused = Some((search, agent, start, target)),
            _ => self.twin.judge(agent, start).check_answer(&target, false, &route),
        }
    }

    /// The same state, reached without a history.
    fn rebuilt(&self, packed: bool) -> wayworld::Navigator {
        let mut fresh = self.twin.blueprint.navigator(packed);
        follow(
            &mut fresh,
            &mut Mirror::default(),
            &self.twin.world.live_state(),
            &LiveState::default(),
        );
        fresh.load_all().unwrap();
        fresh
    }

    fn check_against_rebuilt(&mut self) {
        self.mischief.calm(&mut self.twin);
        self.twin.check_nodes();
        let mut fresh = self.rebuilt(false);
        let walkers: Vec<_> = self
            .agents
            .iter()
            .map(|&agent| [self.twin.walker(agent), walker_in(&mut fresh, agent)])
            .collect();
        self.twin.commit_by(|world| world.settle());
        fresh.settle().unwrap();
        let (mut search, mut routes) = (Search::default(), [Route::default(), Route::default()]);
        for _ in 0..60 {
            let (walkers, start) =
                (self.mischief.dice.pick(&walkers), self.mischief.place(&self.twin));
            let goal =
                crate::harness::goal(&self.twin.any_target(&mut self.mischief.dice, 0, start));
            let request = Request::new(start, goal);
            for ((world, walker), route) in
                [&self.twin.world, &fresh].into_iter().zip(walkers).zip(&mut routes)
            {
                world.find_route(&request.clone().with_walker(walker), &mut search, route).unwrap();
            }
            assert_eq!(
                (routes[0].outcome(), routes[0].cost()),
                (routes[1].outcome(), routes[1].cost()),
                "{request:?}"
            );
            assert_eq!(routes[0].places(), routes[1].places(), "{request:?}");
            let [repaired, rebuilt] = [0, 1].map(|index| {
                let (world, mut path) = ([&self.twin.world, &fresh][index], Path::default());
                world
                    .find_path(&request.clone().with_walker(walkers[index]), &mut search, &mut path)
                    .unwrap();
                (path.outcome(), path.corners().to_vec())
            });
            assert_eq!(repaired, rebuilt, "{request:?}");
        }
    }

    fn run(&mut self, turns: usize) {
        for turn in 1..=turns {
            self.change();
            self.check_kept_routes();
            self.check_kept_field();
            self.resume_search();
            if self.mischief.dice.one_in(3) {
                let agent = self.agent(turn);
                self.query(agent);
            }
            if turn % 15 == 14 {
                // A new profile's tables would show paint ahead of the commit.
                self.twin.commit();
                self.twin.walker(self.agents[(1 + turn / 15).min(self.agents.len() - 1)]);
            }
            if self.prepares_exact && turn % 12 == 1 {
                let agent = self.agent(turn);
                self.twin.prepare_exact(agent);
                self.query(agent);
            }
            if turn % 40 == 0 {
                self.twin.check_nodes();
            }
        }
        self.check_against_rebuilt();
    }
}

/// Sends the difference between two states through JSON, as a server would.
fn follow(
    world: &mut wayworld::Navigator,
    mirror: &mut Mirror,
    now: &LiveState,
    earlier: &LiveState,
) {
    let sent = serde_json::to_string(&now.changes_since(earlier)).unwrap();
    for change in serde_json::from_str::<Vec<LiveChange>>(&sent).unwrap() {
        mirror.apply(world, &change).unwrap();
    }
}

#[test]
fn answers_stay_right_while_everything_changes() {
    for_seeds(4, |seed| Trial::new(seed, false).run(150));
}

#[test]
fn answers_stay_right_while_regions_come_and_go() {
    for_seeds(4, |seed| Trial::new(seed + 1000, true).run(200));
}

#[test]
fn jumps_and_landmarks_stay_exact_through_all_that() {
    for_seeds(4, |seed| {
        Trial { prepares_exact: true, ..Trial::new(seed + 2000, seed % 4 >= 2) }.run(120);
    });
}

#[test]
fn answers_stay_right_for_bodies_that_jump_climb_swim_or_go_four_ways() {
    // In 28, an edit makes a region far from any that is loaded.
    for_seeds_and(10, &[28], |seed| {
        let blueprint = match seed % 10 {
            0..6 => Blueprint::random(seed, 44),
            _ => Blueprint::random_smooth(seed, 36),
        };
        let twin = Twin::new(blueprint.with_ways(&mut Dice(seed)), seed % 3 == 0);
        twin.check_nodes();
        Trial { prepares_exact: seed % 4 == 2, ..Trial::on(twin, seed, seed % 4 < 2) }.run(60);
    });
}

#[test]
fn answers_stay_right_on_slopes() {
    for_seeds(4, |seed| {
        Trial::on(Twin::random_smooth(seed + 100, 44), seed, seed % 3 == 0).run(60)
    });
}

/// The fresh bake is of the oracle's edited level, so it shares no code with the library's edits.
#[test]
fn edits_on_heightmaps_and_meshes_match_the_oracle_and_a_fresh_bake() {
    for_seeds(8, |seed| {
        let mut trial = Trial::on(Twin::random_smooth(seed + 200, 44), seed, false);
        let places = |twin: &Twin| Vec::from_iter(twin.graphs[0].nodes.iter().map(|n| n.place));
        let unedited = places(&trial.twin);
        for round in 0..4 {
            (0..=2 * round).for_each(|_| trial.mischief.edit(&mut trial.twin));
            // An edit may make new regions, which this loads.
            trial.mischief.calm(&mut trial.twin);
            trial.twin.check_nodes();
            trial.query(Agent { body: round % 2, ..Agent::PLAIN });
        }
        assert_ne!(places(&trial.twin), unedited);

        // Regions that are loaded again get their edits from the overlay.
        let regions = Vec::from_iter(trial.twin.world.regions());
        regions.into_iter().for_each(|key| trial.twin.world.request_unload(key));
        trial.twin.commit();
        trial.check_against_rebuilt();
    });
}

#[test]
fn a_long_hex_step_opens_again_when_a_block_two_rows_outside_its_chunk_goes() {
    let level = TileMap::from_rows(&["................"; 100]).unwrap();
    let settings = BakeSettings::default().with_lattice(Lattice::Hex);
    let mut world = wayworld::Navigator::bake(level, &settings).unwrap();
    let blocks = [[8, 0, 17], [3, 0, 3]].map(|place| world.block(Block::node(place)).unwrap());
    world.commit().unwrap();
    world.unblock(blocks[0]).unwrap();
    world.commit().unwrap();
    let (mut search, mut route) = (Search::default(), Route::default());
    world.find_route(&Request::new([8, 0, 1], [8, 0, 99]), &mut search, &mut route).unwrap();
    assert_eq!((route.places().len(), search.work()), (50, 0));
}

#[test]
fn a_mirror_follows_differences() {
    for_seeds(3, |seed| {
        let mut trial = Trial::new(seed, false);
        let (mut client, mut mirror, mut sent) =
            (trial.rebuilt(true), Mirror::default(), LiveState::default());
        // Handles differ between the two, so the records are compared without them.
        let records = |state: &LiveState| {
            let doors = state.doors().map(|door| format!("{:?}", door.1));
            let blocks = state.blocks().map(|block| format!("{:?}", block.1));
            let links = state.links().map(|link| format!("{:?}", link.1));
            let paints = state.paints().map(|paint| format!("{:?}", (paint.1, paint.2)));
            let mut all: Vec<_> = doors.chain(blocks).chain(links).chain(paints).collect();
            all.sort_unstable();
            all
        };
        for _ in 0..12 {
            (0..8).for_each(|_| trial.change());
            let (now, oracle) = (trial.twin.world.live_state(), &trial.twin.records);
            let doors: BTreeSet<_> =
                oracle.doors.iter().map(|door| (door.0, door.1.state as u8)).collect();
            assert!(now.doors().map(|(id, door)| (id, door.state() as u8)).eq(doors));
            assert_eq!(
                (now.blocks().count(), now.links().count()),
                (oracle.blocks.len(), oracle.links.len())
            );
            follow(&mut client, &mut mirror, &now, &sent);
            assert_eq!(records(&client.live_state()), records(&now));
            assert_eq!(now.changes_since(&now), []);
            sent = now;
        }
    });
}
