//! The demo's game: travellers who wander, doors that swing, and a hero with a camera.

use twox_hash::XxHash3_64;
use wayworld::character::{Attack, Character, CharacterChange, Pool, Vital};
use wayworld::crowd::{Agent, AgentEventKind, AgentId, StuckReason};
use wayworld::graph::{Door, DoorId, DoorState, Volume};
use wayworld::search::{Reach, Request, Search, Walker};
use wayworld::space::{Column, Place};
use wayworld::terrain::Doorway;
use wayworld::visibility::Camera;
use wayworld::world::{Event, Watch, WatcherId};
use wayworld::{Result, World};

/// Voxel columns along each side of the world.
pub(crate) const SIDE: u32 = 1024;
/// A height above every generated floor, so that a point there snaps to the top floor.
const SKY_HEIGHT: f64 = 200.0;
/// The height of the top floor of the tallest house.
const TOP_FLOOR_HEIGHT: u64 = 20;
/// Travellers start within this many columns of one corner, so that the rest streams in.
const START_AREA_SIDE: u64 = 440;
/// The greatest distance from an agent to its new goal along each axis, in world units.
const GOAL_RANGE: u64 = 120;
/// One goal in this many is a house, and one door in this many is shut at a time.
const HOUSE_SHARE: u64 = 40;
const SHUT_SHARE: u64 = 8;
/// The most goals that are handed out in a tick. `TRIES` random points are tried for each.
const GOALS_PER_TICK: usize = 64;
const TRIES: usize = 8;
/// World units that the camera flies in a tick.
const CAMERA_SPEED: f64 = 0.8;

pub(crate) struct Play {
    seed: u64,
    /// How many random numbers have been drawn.
    draws: u64,
    doorways: Vec<Doorway>,
    pub(crate) doors: Vec<DoorId>,
    /// The agents that need a new goal.
    idle: std::collections::VecDeque<AgentId>,
    search: Search,
    camera: Option<WatcherId>,
    pub(crate) toggles: u64,
}

impl Play {
    /// Adds the doors, the travellers and the hero to a new world.
    pub(crate) fn new(
        world: &mut World,
        doorways: Vec<Doorway>,
        seed: u64,
        agents: u32,
    ) -> Result<Self> {
        let grid = world.view().grid();
        let door = |doorway: &Doorway| {
            let min = grid.place_at(doorway.min.map(f64::from))?;
            world.add_door(Door::at(Volume::new(
                min,
                grid.place_at(doorway.max.map(|v| f64::from(v + 1)))?,
            )))
        };
        let doors = doorways.iter().map(door).collect::<Result<_>>()?;
        let (draws, idle, search, camera, toggles) = Default::default();
        let mut play = Self { seed, draws, doorways, doors, idle, search, camera, toggles };
        world.load(Vec::from_iter(world.view().regions_of_column(Column::new(0, 0))))?;
        for _ in 0..u64::from(agents) * 1000 {
            if play.idle.len() == agents as usize {
                break;
            }
            let [home, other] = [0; 2].map(|_| {
                [
                    play.draw(START_AREA_SIDE) as f64 + 8.0,
                    SKY_HEIGHT,
                    play.draw(START_AREA_SIDE - 8) as f64 + 8.0,
                ]
            });
            if let Some(home) =
                floor(world, home).filter(|&home| play.leads_to(world, home, other).is_some())
            {
                let speed = 3.0 + play.draw(5) as f64 / 2.0;
                play.idle.push_back(world.spawn(Agent::at(home).with_speed(speed))?);
            }
        }
        play.add_hero(world)?;
        Ok(play)
    }

    /// Adds a camera that flies over the world.
    pub(crate) fn with_flight(self, world: &mut World) -> Result<Self> {
        Ok(Self { camera: Some(world.watch(flight(0))?), ..self })
    }

    /// Runs before each tick: gives idle agents goals, moves the camera and may toggle a door.
    pub(crate) fn prepare(&mut self, world: &mut World) -> Result<()> {
        let hero = world.characters().controlled().and_then(|hero| world.agent_of(hero));
        self.idle.extend(world.events().iter().filter_map(|event| match event {
            Event::Agent(event) if Some(event.agent) != hero => match event.kind {
                AgentEventKind::Stuck(StuckReason::Unreachable | StuckReason::GoalBlocked)
                | AgentEventKind::Arrived => Some(event.agent),
                _ => None,
            },
            _ => None,
        }));
        for _ in 0..self.idle.len().min(GOALS_PER_TICK) {
            let Some(agent) = self.idle.pop_front() else { break };
            let from = world.crowd().agent(agent)?.place();
            match (0..TRIES).find_map(|_| self.goal(world, from)) {
                Some(goal) => world.go(agent, goal)?,
                None => self.idle.push_back(agent),
            }
        }
        self.camera.map_or(Ok(()), |camera| world.set_watch(camera, flight(world.ticks())))?;
        self.swing_a_door(world)
    }

    /// Makes the first traveller the controlled character, with a troll to fight.
    fn add_hero(&mut self, world: &mut World) -> Result<()> {
        let troll = Character::default()
            .with_boss(true)
            .with_vital(Vital::Health, Pool::full(2000).with_recovery(1, 2));
        let troll = world.spawn_character(
            troll
                .with_attack(Attack::default().with_damage(9).with_cooldown_ticks(70))
                .with_automation(true),
            None,
        )?;
        let hero = Character::default()
            .with_vital(Vital::Health, Pool::full(120).with_recovery(1, 8))
            .with_vital(Vital::Stamina, Pool::full(100).with_recovery(1, 4))
            .with_vital(Vital::Mana, Pool::full(60).with_recovery(1, 10))
            .with_attack(
                Attack::default()
                    .with_damage(40)
                    .with_cooldown_ticks(30)
                    .with_stamina_cost(15)
                    .with_mana_cost(5),
            )
            .with_soft_override(true);
        let hero = world.spawn_character(hero.with_target(troll), self.idle.front().copied())?;
        world.change_characters(CharacterChange::SetTarget(troll, Some(hero)))?;
        world.change_characters(CharacterChange::SetControlled(Some(hero))).map(drop)
    }

    /// The next random number below `count`.
    fn draw(&mut self, count: u64) -> u64 {
        self.draws += 1;
        XxHash3_64::oneshot_with_seed(self.seed, &self.draws.to_le_bytes()) % count.max(1)
    }

    fn swing_a_door(&mut self, world: &mut World) -> Result<()> {
        let index = self.draw(self.doors.len() as u64);
        let state = if self.draw(SHUT_SHARE) == 0 { DoorState::Closed } else { DoorState::Open };
        match self.doors.get(index as usize) {
            Some(&door) if world.door(door).is_ok_and(|door| door.state() != state) => {
                self.toggles += 1;
                world.set_door(door, state)
            }
            _ => Ok(()),
        }
    }

    fn goal(&mut self, world: &World, from: Place) -> Option<Place> {
        let [x, _, z] = world.view().grid().position(from);
        let [x, z] = [x, z].map(|at| at + self.draw(2 * GOAL_RANGE) as f64 - GOAL_RANGE as f64);
        let point = match self.draw(HOUSE_SHARE) {
            0 => self.house([x, z])?,
            _ => [x, SKY_HEIGHT, z],
        };
        self.leads_to(world, from, point)
    }

    /// The floor at `point`, if it is loaded and there are routes from `from` to it and back.
    fn leads_to(&mut self, world: &World, from: Place, point: [f64; 3]) -> Option<Place> {
        let to = floor(world, point)?;
        let mut is_open = |from: Place, to: Place| {
            world.view().reach(&Request::new(from, to), &mut self.search) == Ok(Reach::Reachable)
        };
        (is_open(from, to) && is_open(to, from)).then_some(to)
    }

    /// A point on a random side of the doorway nearest to a column, at a random height.
    fn house(&mut self, [x, z]: [f64; 2]) -> Option<[f64; 3]> {
        let gap = |doorway: &&Doorway| {
            (doorway.min[0] - x as i32).abs() + (doorway.min[2] - z as i32).abs()
        };
        let Doorway { min, max, .. } = *self.doorways.iter().min_by_key(gap)?;
        let mut point = [0, 1, 2].map(|axis| f64::from(min[axis] + max[axis] + 1) / 2.0);
        point[if min[0] == max[0] { 0 } else { 2 }] += if self.draw(2) == 0 { -3.0 } else { 3.0 };
        point[1] = f64::from(min[1]) + self.draw(TOP_FLOOR_HEIGHT) as f64;
        Some(point)
    }
}

fn floor(world: &World, point: [f64; 3]) -> Option<Place> {
    // The demo picks points at random, and passes over those whose region is not loaded.
    world.view().snap(Walker::default(), point).ok().flatten()
}

/// The camera at a tick. It flies from the far corner to the travellers' and back, so the land that
/// it leaves behind is unloaded.
fn flight(tick: u64) -> Watch {
    let span = f64::from(SIDE) - 200.0;
    let along = 100.0 + ((tick as f64 * CAMERA_SPEED) % (2.0 * span) - span).abs();
    Watch::Camera(
        Camera::perspective(
            [along, 90.0, along],
            [along - 60.0, 40.0, along - 60.0],
            60.0,
            16.0 / 9.0,
        )
        .with_radius(6),
    )
}
