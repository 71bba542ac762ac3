//! Crowds, with every tick held to the rules of traffic.

mod budget;
mod changes;
mod following;
mod honesty;
mod moves;
mod occupancy;
mod orders;
mod pace;
mod random;
mod streaming;
mod timers;
mod traffic;
mod wide;

use std::collections::{BTreeMap, BTreeSet};

use wayworld::Navigator;
use wayworld::crowd::{
    Agent, AgentEvent, AgentEventKind, AgentId, Crowd, CrowdSettings, Movement, Occupant, Order,
    Status,
};
use wayworld::search::Goal;
use wayworld::space::Place;

use crate::scenarios::Stage;

struct Scene {
    world: Navigator,
    crowd: Crowd,
    events: Vec<AgentEvent>,
    /// Every node that each agent has held, in order.
    trails: BTreeMap<AgentId, Vec<Place>>,
    may_swap: bool,
}

impl Scene {
    fn new(world: Navigator, settings: CrowdSettings) -> Self {
        let (may_swap, (events, trails)) =
            (settings == settings.clone().with_swapping(true), Default::default());
        Self { crowd: Crowd::new(&world, settings), world, events, trails, may_swap }
    }

    fn tiles(stage: Stage, rows: &[&str]) -> Self {
        Self::new(stage.tiles(rows).world, CrowdSettings::default())
    }

    fn spawn(&mut self, agent: Agent) -> AgentId {
        let id = self.crowd.spawn(&self.world, agent).unwrap();
        self.trails.insert(id, vec![self.place(id)]);
        id
    }

    fn send(&mut self, from: Place, goal: impl Into<Goal>) -> AgentId {
        let id = self.spawn(Agent::at(from));
        self.order(id, Order::Go(goal.into()));
        id
    }

    fn order(&mut self, id: AgentId, order: Order) {
        self.crowd.order(&self.world, id, order).unwrap();
    }

    fn place(&self, id: AgentId) -> Place {
        self.crowd.agent(id).unwrap().place()
    }

    fn status(&self, id: AgentId) -> Status {
        self.crowd.agent(id).unwrap().status()
    }

    fn events_of(&self, id: AgentId) -> Vec<AgentEventKind> {
        self.events.iter().filter(|event| event.agent == id).map(|event| event.kind).collect()
    }

    fn arrivals(&self) -> usize {
        self.events.iter().filter(|event| event.kind == AgentEventKind::Arrived).count()
    }

    fn tick(&mut self) {
        let before: Vec<_> = self.crowd.agents().map(|agent| agent.place()).collect();
        self.crowd.tick(&mut self.world).unwrap();
        let first = self.events.len();
        self.events.extend(self.crowd.drain_events());
        let is_put = |id| {
            let mut theirs = self.events[first..].iter().filter(|event| event.agent == id);
            theirs.any(|event| {
                matches!(event.kind, AgentEventKind::Displaced(_) | AgentEventKind::Fell(_))
            })
        };
        let (mut held, mut steps) = (BTreeSet::new(), BTreeSet::new());
        for (agent, from) in self.crowd.agents().zip(before) {
            let (id, to) = (agent.id(), agent.place());
            if self.crowd.occupancy().place_of(Occupant::Agent(id)).is_some() {
                assert!(agent.crossing().is_some() || held.insert(to), "two agents hold {to}");
                assert_eq!(self.crowd.occupancy().place_of(Occupant::Agent(id)), Some(to));
            }
            if to != from {
                self.trails.entry(id).or_default().push(to);
            }
            // A disc may clip a corner, and so take two steps in one tick.
            if to != from && !is_put(id) && agent.movement() == Movement::Stepping {
                let verdict = self.world.check_route(agent.walker(), &[from, to]).unwrap();
                assert!(verdict.is_ok(), "{id:?} from {from}: {verdict:?}");
                assert!(self.may_swap || !steps.contains(&(to, from)), "two swap {from} and {to}");
                steps.insert((from, to));
            }
        }
    }

    fn run(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| self.tick());
    }

    /// Gives the ticks that it took.
    #[track_caller]
    fn run_until(&mut self, most: usize, is_done: impl Fn(&Self) -> bool) -> usize {
        for tick in 0..most {
            if is_done(self) {
                return tick;
            }
            self.tick();
        }
        let busy = self.crowd.agents().filter(|agent| agent.status() != Status::Idle);
        let busy: Vec<_> = busy
            .take(12)
            .map(|agent| (agent.id().index(), agent.place(), agent.status()))
            .collect();
        panic!("not done after {most} ticks: {busy:?}");
    }
}

/// `width` by `height` tiles, which are walls where `is_wall` says.
fn rows(width: i32, height: i32, is_wall: impl Fn(i32, i32) -> bool) -> Vec<String> {
    let row = |z| (0..width).map(|x| if is_wall(x, z) { '#' } else { '.' }).collect();
    (0..height).map(row).collect()
}

fn drawn(stage: Stage, rows: &[String]) -> Scene {
    Scene::tiles(stage, &rows.iter().map(String::as_str).collect::<Vec<_>>())
}

/// An agent that steps from node to node, however wide its body is.
fn stepper(at: impl Into<Place>) -> Agent {
    Agent::at(at.into())
}
