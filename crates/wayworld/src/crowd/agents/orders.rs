//! Checks the orders that send an agent somewhere, and turns them into tasks.
//! An order that is refused changes nothing.

use super::{Agents, Follow, Task};
use crate::base::space::{Grid, Place};
use crate::crowd::Occupant;
use crate::navigation::search::{Effort, Goal, GoalKind, Outcome, Request, Route, Search, View};
use crate::navigation::search::{Waypoint, ball, not_loaded, snap_goal};
use crate::{Error, Result};

/// The most places in an `Order::Walk` or in a goal.
const MAX_PLACES: usize = 1 << 20;

/// A goal with more points than this is snapped again only if its snap is incomplete or the agent
/// is stuck.
const MAX_REFRESHED_POINTS: usize = 16;

/// Converts a speed in world units a second to a *pace*: the moments that one cell takes.
pub(crate) fn pace_of(speed: f64, agents: &Agents) -> Result<u32> {
    let (clock, cell) = (agents.clock, agents.grid.cell);
    let [least, most] = [*clock.speeds().start(), *clock.speeds().end()].map(|cells| cells * cell);
    // A speed at a limit may have been rounded on its way between cells and world units.
    if !(least * (1.0 - 1e-9)..=most * (1.0 + 1e-9)).contains(&speed) {
        let [least, most] = [least, most].map(|limit| limit as f32);
        let cause = format!("a speed of {speed} is not {least} to {most} world units a second");
        return Err(Error::invalid(cause));
    }
    Ok((clock.moments_per_second() * cell / speed).round() as u32)
}

fn check_goal(grid: &Grid, goal: &Goal) -> Result<()> {
    if !(1..=MAX_PLACES).contains(&goal.places().len()) {
        return Err(Error::invalid(format!("a goal has 1 to {MAX_PLACES} places")));
    }
    match goal.kind {
        GoalKind::Within(place, range) => _ = ball(grid, place, range)?,
        GoalKind::Zone(place, ref zone) => _ = zone.extent(grid, place)?,
        _ => {}
    }
    goal.places().iter().try_for_each(|place| place.checked().map(drop))
}

/// Checks an agent from a save against the limits that spawning and orders enforce.
pub(crate) fn check_restored(agents: &Agents, world: &View, index: u32) -> Result<()> {
    let agent = &agents[index];
    world.tables_for(agent.walker)?;
    for place in agent.path.places().chain([agent.motion.from, agent.motion.to]) {
        place.checked()?;
    }
    agent.goal().map_or(Ok(()), |goal| check_goal(&agents.grid, &goal))?;
    let implausible = || Error::damaged("its state is not one that an agent can be in");
    agent.is_plausible(agents.clock).then_some(()).ok_or_else(implausible)
}

pub(crate) fn go(agents: &mut Agents, world: &View, index: u32, mut goal: Goal) -> Result<()> {
    if goal.given.is_some() && goal.locations().count() <= MAX_PLACES {
        snap_goal(&world.walk(agents[index].walker)?, &mut goal)?;
    }
    check_goal(&agents.grid, &goal)?;
    agents.set_task(index, Task::Go(goal));
    agents.request_search(index);
    Ok(())
}

/// Snaps the points of an agent's goal again before a search, as the land may have changed.
pub(crate) fn refresh_goal(agents: &mut Agents, world: &View, index: u32) -> Result<()> {
    let agent = &mut agents[index];
    let is_stuck = agent.stuck.is_some();
    if let Task::Go(goal @ Goal { given: Some(_), .. }) = &mut agent.task
        && (goal.places().len() <= MAX_REFRESHED_POINTS || !goal.snap.is_done() || is_stuck)
    {
        let before = goal.kind.clone();
        snap_goal(&world.walk(agent.walker)?, goal)?;
        agent.trip.0.take_if(|_| goal.kind != before);
    }
    Ok(())
}

/// `range` is in world units. The target need not exist.
pub(crate) fn follow(agents: &mut Agents, index: u32, target: Occupant, range: f64) -> Result<()> {
    ball(&agents.grid, Place::default(), range)?;
    if target == Occupant::Agent(agents.id(index)) {
        return Err(Error::invalid("an agent can't follow itself"));
    }
    agents.set_task(index, Task::Follow(Follow::new(target, range / agents.grid.cell)));
    Ok(())
}

fn check_steers(agents: &Agents, index: u32, what: &str) -> Result<()> {
    let refusal = || Error::invalid(format!("a stepping agent can't be given a {what}"));
    agents.discs.get(index).map(drop).ok_or_else(refusal)
}

pub(crate) fn keep_velocity(agents: &mut Agents, index: u32, [x, y, z]: [f64; 3]) -> Result<()> {
    check_steers(agents, index, "velocity")?;
    if !(x.is_finite() && y.is_finite() && z.is_finite()) {
        return Err(Error::invalid(format!("({x}, {y}, {z}) is not a finite velocity")));
    }
    let excess = (x.abs().max(z.abs()) / (agents.clock.speeds().end() * agents.grid.cell)).max(1.0);
    agents.set_task(index, Task::Move([x / excess, z / excess].into()));
    Ok(())
}

pub(crate) fn set_position(agents: &mut Agents, index: u32, point: [f64; 3]) -> Result<()> {
    check_steers(agents, index, "position")?;
    agents.grid.place_at(point)?;
    if let Some(disc) =
        agents.discs.get_mut(index).filter(|disc| disc.written.is_some() || disc.position != point)
    {
        (disc.written, disc.is_coasting) = (Some(point), false);
        disc.wake();
    }
    Ok(())
}

pub(crate) fn walk_through(
    agents: &mut Agents,
    world: &View,
    index: u32,
    points: &[[f64; 3]],
    search: &mut Search,
) -> Result<()> {
    let Some(&end) = points.last() else {
        return Err(Error::invalid("there is no point to walk to"));
    };
    let (walker, mut route) = (agents[index].walker, Route::default());
    let mut places = vec![agents[index].place()];
    for &point @ [x, y, z] in points {
        let request = Request::new(places[places.len() - 1], point).with_walker(walker);
        match (world.plan_route(&request, Effort::WHOLE, search, &mut route)?.0, route.missing()) {
            (Outcome::Found, _) => places.extend(&route.places()[1..]),
            (_, &[key, ..]) => return Err(not_loaded(key)),
            _ => return Err(Error::invalid(format!("there is no route to ({x}, {y}, {z})"))),
        }
        if places.len() > MAX_PLACES {
            break;
        }
    }
    let mut goal = Goal::at(end);
    snap_goal(&world.walk(walker)?, &mut goal)?;
    walk(agents, world, index, &places)?;
    agents[index].task = Task::Go(goal);
    Ok(())
}

pub(crate) fn walk(agents: &mut Agents, world: &View, index: u32, places: &[Place]) -> Result<()> {
    let agent = &agents[index];
    let (Some(&end), true) = (places.last(), places.first() == Some(&agent.place())) else {
        return Err(Error::invalid(format!("the route must start at {}", agent.place())));
    };
    if !agent.is_placed {
        return Err(Error::invalid("the agent has no node to set out from"));
    }
    if places.len() > MAX_PLACES {
        return Err(Error::limit(format!("a route has at most {MAX_PLACES} places")));
    }
    if let Err(illegal) = world.check_route(agent.walker, places)? {
        let (step, place, fault) = (illegal.step, illegal.place, illegal.fault);
        return Err(Error::invalid(format!("step {step}, to {place}, is illegal: {fault:?}")));
    }
    let walk = world.walk(agent.walker)?;
    agents.set_task(index, Task::Go(Goal::at(end)));
    let agent = &mut agents[index];
    for &place in places[1..].iter().rev() {
        let weight = walk.locate(place).found().map_or(0, |at| walk.weight(&at));
        agent.path.prepend(Waypoint { weight, ..place.into() });
    }
    agent.accept_path();
    agent.progress.is_given_route = true;
    agents.wake(index);
    Ok(())
}
