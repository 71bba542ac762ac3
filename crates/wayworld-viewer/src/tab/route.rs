//! The exact and the fast route between two clicks, or why there is none. The answer is kept up to
//! date as the world changes.

use std::collections::BTreeMap;
use std::time::Instant;

use serde_json::{Value, json};
use wayworld::crowd::AgentId;
use wayworld::search::{Goal, Outcome, Reach, Request, Route, Search, Walker};
use wayworld::space::{Place, RegionKey};
use wayworld::world::{Watch, WatcherId};
use wayworld::{ErrorKind, Result, World};

use super::context::{TickContext, body_of, settled_regions};
use super::surface::places_of;
use crate::background::Background;
use crate::frame::{Frame, LastSent};
use crate::request::PagePoint;
use crate::space::{PageSpace, distance};
use crate::throttle::Throttle;
use crate::why::{Cause, Question};
use crate::words;

/// Nodes that a search may expand. The game's tick waits for the search.
const BUDGET: u64 = 1_000_000;
/// The most regions that are loaded for one route.
const MAX_REGIONS: usize = 16;

#[derive(Default)]
pub(super) struct RouteTool {
    pub(super) throttle: Throttle,
    clicks: Option<[PagePoint; 2]>,
    /// The agent whose body, profile and keys are used, in place of the page's chosen body.
    agent: Option<AgentId>,
    /// A watcher for each region that the route has needed, to keep that region loaded.
    watchers: BTreeMap<RegionKey, WatcherId>,
    search: Search,
    sent: LastSent,
    inquiry: Background<Cause>,
    /// The last result of `inquiry`: why there is no route.
    cause: Option<Cause>,
}

impl RouteTool {
    pub(super) fn set(
        &mut self,
        world: &mut World,
        clicks: Option<[PagePoint; 2]>,
        agent: Option<AgentId>,
    ) {
        // This fails only for a watcher that the game has already removed.
        self.watchers.values().for_each(|&watcher| _ = world.unwatch(watcher));
        *self = Self { clicks, agent, ..Self::default() };
    }

    pub(super) fn write(
        &mut self,
        world: &mut World,
        context: &TickContext<'_>,
        walker: Walker,
        frame: &mut Frame,
    ) {
        let Some(clicks) = self.clicks else { return };
        let agent = self.agent.and_then(|id| world.crowd().agent(id).ok());
        let (index, walker) =
            agent.map_or((None, walker), |it| (Some(it.id().index()), it.walker()));
        if let Some(answer) = self.inquiry.poll() {
            let cause = answer
                .unwrap_or_else(|error| Cause { text: error.to_string(), ..Cause::default() });
            self.cause = Some(cause);
            self.throttle.reset();
        }
        let mut throttle = std::mem::take(&mut self.throttle);
        throttle.run(|| {
            let mut micros = Vec::new();
            let answer = self.answer(world, context, walker, clicks, &mut micros);
            let mut answer = answer.unwrap_or_else(|error| failure(&error.to_string()));
            answer["agent"] = json!(index);
            // Add the timings after the comparison, since they differ on every run.
            if self.sent.is_new(&answer) {
                (answer["clicks"], answer["micros"]) = (json!(clicks), json!(micros));
                frame.set("route", answer);
            }
        });
        self.throttle = throttle;
    }

    fn answer(
        &mut self,
        world: &mut World,
        context: &TickContext<'_>,
        walker: Walker,
        clicks: [PagePoint; 2],
        micros: &mut Vec<f64>,
    ) -> Result<Value> {
        let (space, mut floors) = (&context.space, [None; 2]);
        for (floor, click) in floors.iter_mut().zip(clicks) {
            let column = space.place(click)?.column();
            let regions = Vec::from_iter(world.view().regions_of_column(column));
            self.load(world, &regions)?;
            *floor = match space.floor(world, walker, click) {
                Err(error) if error.kind() == ErrorKind::NotLoaded => return Ok(loading()),
                snapped => snapped?,
            };
        }
        let Some(start) = floors[0] else {
            return Ok(failure("There is no floor for this body at the start."));
        };
        let goal = floors[1].map_or(Goal::at(space.position(clicks[1])), Goal::at);
        let request = Request::new(start, goal).with_walker(walker);
        let mut lines = Vec::new();
        let mut route = Route::default();
        for is_exact in [false, true] {
            let started = Instant::now();
            self.search.start(request.clone().with_exact(is_exact));
            if world.view().advance(&mut self.search, BUDGET, &mut route)? != Outcome::Found {
                break;
            }
            micros.push(started.elapsed().as_secs_f64() * 1e6);
            lines.push(line(world, space, &route)?);
        }
        let mut answer = match route.outcome() {
            _ if !lines.is_empty() => {
                (self.inquiry, self.cause) = Default::default();
                json!({ "lines": lines })
            }
            Outcome::OutOfBudget => failure("The search is too long for the viewer."),
            Outcome::StartBlocked => failure("An obstacle, a prop or a block is on the start."),
            Outcome::NotLoaded if self.watchers.len() >= MAX_REGIONS => {
                failure(&format!("There is no route in the {MAX_REGIONS} regions loaded for it."))
            }
            Outcome::NotLoaded => self.load(world, route.missing()).map(|()| loading())?,
            _ => {
                let goal =
                    floors[1].map(|floor| world.view().position(walker, floor)).transpose()?;
                let goal = goal.unwrap_or(space.position(clicks[1]));
                self.explain(world, context, &request, (walker, start), goal)?
            }
        };
        let pin = |end: usize| match floors[end] {
            Some(floor) => world.view().position(walker, floor).map(|it| space.feet(it)),
            None => Ok(clicks[end]),
        };
        answer["pins"] = json!([pin(0)?, pin(1)?]);
        Ok(answer)
    }

    /// The route to the nearest reachable point, and what keeps the walker from the goal.
    fn explain(
        &mut self,
        world: &mut World,
        context: &TickContext<'_>,
        request: &Request,
        (walker, start): (Walker, Place),
        goal: [f64; 3],
    ) -> Result<Value> {
        let (space, mut route) = (context.space, Route::default());
        self.search.start(Request::new(start, Goal::closest(goal)).with_walker(walker));
        if world.view().advance(&mut self.search, BUDGET, &mut route)? == Outcome::NotLoaded {
            self.load(world, route.missing())?;
        }
        let nearest = route.places().last().copied().unwrap_or(start);
        let cause = match world.view().reach(request, &mut self.search)? {
            Reach::BehindDoor(door) => {
                json!({ "text": format!("{}.", words::shut_door(world, door)), "door": door })
            }
            _ => {
                let inputs = (walker, start, nearest, context.editions.ways);
                if self.inquiry.is_due(inputs) {
                    let state = world.live_state();
                    let question = Question {
                        view: world.pin(settled_regions(world))?,
                        links: state.links().map(|(_, link)| link).collect(),
                        obstacles: state.obstacles().map(|(id, it)| (id, it.clone())).collect(),
                        body: body_of(world, walker).clone(),
                        space,
                        walker,
                        start,
                        nearest,
                        goal,
                    };
                    self.inquiry.start(context.threads, move |wanted| question.answer(wanted));
                }
                let mut cause = self.last_cause(world, &space, walker, start);
                if self.inquiry.is_running() || !self.inquiry.is_for(inputs) {
                    cause["isPending"] = true.into();
                }
                cause
            }
        };
        let short_by = words::number(distance(space.grid.position(nearest), goal));
        Ok(json!({ "cause": cause, "nearest": line(world, &space, &route)?, "shortBy": short_by }))
    }

    /// The last inquiry's answer, preceded by any shut door on the way to its barrier. Doors are
    /// checked here because toggling one starts no new inquiry.
    fn last_cause(
        &mut self,
        world: &World,
        space: &PageSpace,
        walker: Walker,
        start: Place,
    ) -> Value {
        let Some(cause) = &self.cause else {
            return json!({ "text": "Looking for what is in the way…" });
        };
        let approach = cause.approach.map(|floor| Request::new(start, floor).with_walker(walker));
        match approach.map(|request| world.view().reach(&request, &mut self.search)) {
            Some(Ok(Reach::BehindDoor(door))) => {
                let first = words::shut_door(world, door);
                let text = format!("{first}, and there is more beyond it. {}", cause.text);
                json!({ "text": text, "door": door })
            }
            _ => json!({
                "text": cause.text,
                "barrier": Vec::from_iter(cause.barrier.iter().map(|&it| space.feet(it))),
                "obstacle": cause.obstacle,
                "ableBody": cause.able_body,
            }),
        }
    }

    fn load(&mut self, world: &mut World, keys: &[RegionKey]) -> Result<()> {
        for &key in keys {
            if self.watchers.len() < MAX_REGIONS && !self.watchers.contains_key(&key) {
                let (grid, places) = (world.grid(), places_of(&world.grid(), key));
                let [min, max] = [places.min(), places.max()].map(|place| grid.position(place));
                let middle = [0, 1, 2].map(|axis| min[axis].midpoint(max[axis]));
                self.watchers.insert(key, world.watch(Watch::Focus(middle, 0))?);
            }
        }
        Ok(())
    }
}

fn failure(text: &str) -> Value {
    json!({ "cause": { "text": text } })
}

fn loading() -> Value {
    json!({ "cause": { "text": "Loading land…", "isPending": true } })
}

/// A route's points, with its cost in cells and its length in world units.
fn line(world: &World, space: &PageSpace, route: &Route) -> Result<Value> {
    let positions =
        route.places().iter().map(|&place| world.view().position(route.walker(), place));
    let positions = positions.collect::<Result<Vec<_>>>()?;
    let length: f64 = positions.windows(2).map(|ends| distance(ends[0], ends[1])).sum();
    let points = Vec::from_iter(positions.iter().flat_map(|&it| space.feet(it).map(|v| v as f32)));
    Ok(json!({ "cost": route.cost(), "length": length, "points": points }))
}
