//! Agents that steer, on levels that are drawn in metres at any angle.

mod corridors;
mod driven;
mod following;
mod groups;
mod others;
mod random;
mod scenes;
mod walking;
mod worlds;

use wayworld::Navigator;
use wayworld::bake::{BakeSettings, Body};
use wayworld::crowd::{
    Agent, AgentEvent, AgentEventKind, AgentId, Crowd, CrowdSettings, Order, Status,
};
use wayworld::search::{Request, Route, Search};

use crate::bodies::scene::{LATTICES, Scene, Solid, human};
use crate::harness::{Dice, for_seeds};

type Point = [f64; 3];

/// A crowd on a level. Its points are the scene's own.
struct Stage {
    scene: Scene,
    world: Navigator,
    crowd: Crowd,
    events: Vec<AgentEvent>,
    /// By each agent's index, where it was when spawned and after each tick since.
    tracks: Vec<Vec<Point>>,
}

impl Stage {
    /// The seed turns the level, and chooses its lattice.
    fn new(seed: u64, solids: Vec<Solid>) -> Self {
        Self::with(seed, solids, [human()], CrowdSettings::default())
    }

    fn with(
        seed: u64,
        solids: Vec<Solid>,
        bodies: impl IntoIterator<Item = Body>,
        settings: CrowdSettings,
    ) -> Self {
        let scene = Scene::new(&mut Dice(seed), solids);
        let baking =
            BakeSettings::default().with_lattice(LATTICES[seed as usize % 2]).with_bodies(bodies);
        let world = scene.bake_with(&baking).world;
        Self { crowd: Crowd::new(&world, settings), scene, world, events: vec![], tracks: vec![] }
    }

    fn spawn_as(&mut self, at: Point, adjust: impl FnOnce(Agent) -> Agent) -> AgentId {
        let id = self.crowd.spawn(&self.world, adjust(Agent::at(self.scene.to_world(at)))).unwrap();
        self.tracks.push(vec![self.position(id)]);
        id
    }

    fn spawn(&mut self, at: Point) -> AgentId {
        self.spawn_as(at, |agent| agent)
    }

    fn order(&mut self, id: AgentId, order: Order) {
        self.crowd.order(&self.world, id, order).unwrap();
    }

    fn go(&mut self, id: AgentId, to: Point) {
        self.order(id, Order::Go(self.scene.to_world(to).into()));
    }

    fn send(&mut self, from: Point, to: Point) -> AgentId {
        let id = self.spawn(from);
        self.go(id, to);
        id
    }

    fn position(&self, id: AgentId) -> Point {
        self.scene.to_scene(self.crowd.agent(id).unwrap().pose(1.0).position)
    }

    fn status(&self, id: AgentId) -> Status {
        self.crowd.agent(id).unwrap().status()
    }

    /// A direction of the scene's, in the world.
    fn direction(&self, vector: Point) -> Point {
        let [origin, end] = [[0.0; 3], vector].map(|point| self.scene.to_world(point));
        [0, 1, 2].map(|axis| end[axis] - origin[axis])
    }

    /// Checks that each agent's node is listed, and has changed only by a short legal route.
    fn tick(&mut self) {
        let before = Vec::from_iter(self.crowd.agents().map(|agent| agent.place()));
        self.crowd.tick(&mut self.world).unwrap();
        self.events.extend(self.crowd.drain_events());
        for (agent, before) in self.crowd.agents().zip(before) {
            let (id, place) = (agent.id(), agent.place());
            assert_eq!(
                self.crowd.occupancy().place_of(wayworld::crowd::Occupant::Agent(id)),
                Some(place)
            );
            self.tracks[id.index()].push(self.scene.to_scene(agent.pose(1.0).position));
            let is_step = self.world.check_route(agent.walker(), &[before, place]).unwrap().is_ok();
            if before != place && !is_step && agent.link().is_none() {
                let (request, mut route) =
                    (Request::new(before, place).with_walker(agent.walker()), Route::default());
                self.world.find_route(&request, &mut Search::default(), &mut route).unwrap();
                assert!(
                    (2..12).contains(&route.places().len()),
                    "{id:?} jumped from {before} to {place}"
                );
            }
        }
    }

    fn run(&mut self, seconds: f64) {
        (0..(seconds * 20.0) as usize).for_each(|_| self.tick());
    }

    /// Ticks until nobody has moved for three seconds, and gives the seconds before those.
    fn settle(&mut self, max_seconds: usize) -> f64 {
        let mut still = 0;
        for tick in 0..(max_seconds + 3) * 20 {
            self.tick();
            let is_still =
                self.tracks.iter().all(|track| track[track.len() - 1] == track[track.len() - 2]);
            still = if is_still { still + 1 } else { 0 };
            if still == 60 {
                return (tick - 59) as f64 / 20.0;
            }
        }
        let states = self
            .crowd
            .agents()
            .map(|agent| (agent.status(), self.position(agent.id()), agent.velocity()));
        panic!("they never rest: {:.2?}", Vec::from_iter(states));
    }

    fn count(&self, test: impl Fn(&AgentEventKind) -> bool) -> usize {
        self.events.iter().filter(|event| test(&event.kind)).count()
    }

    /// In each tick, at 20 a second.
    fn speeds(&self, id: AgentId) -> Vec<f64> {
        self.tracks[id.index()].windows(2).map(|pair| 20.0 * apart(pair[0], pair[1])).collect()
    }

    /// The least distance that there has been between two agents that were spawned together.
    fn closest(&self, one: AgentId, other: AgentId) -> f64 {
        let pairs = self.tracks[one.index()].iter().zip(&self.tracks[other.index()]);
        pairs.map(|(&a, &b)| apart(a, b)).fold(f64::INFINITY, f64::min)
    }

    #[track_caller]
    fn assert_rests_at(&self, id: AgentId, point: Point, tolerance: f64) {
        let (at, status) = (self.position(id), self.status(id));
        let is_there = apart(at, point) <= tolerance && (at[1] - point[1]).abs() < 0.11;
        assert!(
            is_there && status == Status::Idle,
            "{id:?} is {status:?} at {at:.3?}, not {point:?}"
        );
    }

    /// No body has been over 8 cm inside a wall.
    #[track_caller]
    fn assert_clear_of_walls(&self) {
        for point @ &[x, y, z] in self.tracks.iter().flatten() {
            for wall in self
                .scene
                .solids
                .iter()
                .filter(|it| it.top[0].min(it.top[1]) > y + 1.5 && it.bottom < y + 1.0)
            {
                let outside = |at: f64, [low, high]: [f64; 2]| (low - at).max(at - high).max(0.0);
                assert!(
                    outside(x, wall.x).hypot(outside(z, wall.z)) > 0.22,
                    "{point:?} is in {wall:?}"
                );
            }
        }
    }
}

/// As seen from above.
fn apart(from: Point, to: Point) -> f64 {
    (from[0] - to[0]).hypot(from[2] - to[2])
}

fn floor(half_x: f64, half_z: f64) -> Solid {
    Solid::new([-half_x, half_x], [-half_z, half_z], [-0.2, 0.0])
}

fn wall(x: [f64; 2], z: [f64; 2]) -> Solid {
    Solid::new(x, z, [0.0, 3.0])
}

fn play_scene(number: usize, seeds: u64) {
    for_seeds(seeds, |seed| play_once(number, seed));
}

fn play_once(number: usize, seed: u64) {
    let scene = scenes::Scene::new(number, seed);
    let play = scene.play(scenes::MAX_SECONDS).unwrap();
    let verdict = scene.judge(&play.frames, &play.lone_seconds);
    assert!(verdict.is_within(scene.bound), "{}: {verdict:?}", scene.name);
}

#[test]
fn a_tank_that_others_push_past_its_goal_comes_back() {
    play_once(6, 97);
}

#[test]
fn large_crowds_finish_within_their_bounds() {
    [0, 1, 2, 6, 9].into_iter().for_each(|number| play_scene(number, 1));
}

#[test]
fn small_crowds_finish_within_their_bounds() {
    (0..scenes::Scene::COUNT)
        .filter(|it| [3, 4, 5, 7, 8].contains(it))
        .for_each(|number| play_scene(number, 6));
}
