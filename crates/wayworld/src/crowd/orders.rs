//! Spawning, removing and telling agents what to do.

use super::member::{Member, Plan, Standing, Task};
use super::{Agent, AgentEventKind, AgentId, Crowd, MOMENTS, Occupant, Order, StuckReason};
use crate::base::space::Place;
use crate::navigation::search::{Goal, GoalKind, View, ball};
use crate::{Error, Result};

pub(super) const MAX_AGENTS: usize = 1 << 22;
const MAX_CELLS_A_TICK: f64 = 8.0;
/// Places in a route that is given, or in a goal.
const MAX_PLACES: usize = 1 << 20;

impl Crowd {
    /// Adds an agent, which idles. Where its region is not loaded, it waits for that.
    ///
    /// # Errors
    /// Its place or speed is out of range, its profile is of another world, or there are 4,194,304.
    pub fn spawn(&mut self, world: &View, agent: Agent) -> Result<AgentId> {
        self.check_land(world)?;
        let (place, pace) = (agent.place.checked()?, self.pace(agent.speed)?);
        world.tables_for(agent.walker)?;
        let index = match self.free.pop() {
            Some(index) => index,
            None if self.members.len() == MAX_AGENTS => {
                return Err(Error::limit(format!("a crowd has at most {MAX_AGENTS} agents")));
            }
            None => {
                self.members.push(Member::default());
                self.wake.push(u64::MAX);
                self.claims.reserve(self.members.len());
                (self.members.len() - 1) as u32
            }
        };
        let member = self.member_mut(index);
        (member.is_alive, member.walker, member.pace) = (true, agent.walker, pace);
        self.put(world, index, place);
        Ok(self.id(index))
    }

    /// Takes an agent out of the world.
    ///
    /// # Errors
    /// It has been removed already.
    pub fn despawn(&mut self, id: AgentId) -> Result<()> {
        let index = self.find(id)?;
        self.set_task(index, Task::Idle);
        self.lift(index);
        self.unplaced.remove(&index);
        self.mark_for_feed(index);
        let member = self.member_mut(index);
        let (generation, is_in_queue) = (member.generation.wrapping_add(1), member.is_in_queue);
        *member = Member { generation, is_in_queue, is_to_feed: true, ..Member::default() };
        self.free.push(index);
        Ok(())
    }

    /// Sends an agent to a goal: short for [`Order::Go`].
    ///
    /// # Errors
    /// As [`order`](Self::order).
    pub fn go(&mut self, world: &View, id: AgentId, goal: impl Into<Goal>) -> Result<()> {
        self.order(world, id, Order::Go(goal.into()))
    }

    /// Gives an agent an order. A step that it has begun is finished first.
    ///
    /// # Errors
    /// The agent has been removed, a value is out of range, or the places to walk are no route
    /// for it. Nothing has changed then.
    pub fn order(&mut self, world: &View, id: AgentId, order: Order) -> Result<()> {
        let index = self.check_land(world).and(self.find(id))?;
        match order {
            Order::Go(goal) => {
                self.check_goal(&goal)?;
                self.set_task(index, Task::Go(goal));
                self.enqueue(index);
            }
            Order::Follow(target, range) => {
                ball(&self.grid, Place::default(), range)?;
                if let Occupant::Agent(target) = target {
                    self.find(target)?;
                }
                if target == Occupant::Agent(id) {
                    return Err(Error::invalid("an agent can't follow itself"));
                }
                let range = range / self.grid.cell;
                self.set_task(index, Task::Follow { target, range, seen: None, is_near: true });
                self.followers.insert(index);
            }
            Order::Walk(places) => self.walk_through(world, index, &places)?,
            Order::Stop => self.set_task(index, Task::Idle),
            Order::Hold => self.set_task(index, Task::Hold),
            Order::Teleport(place) => {
                let place = place.checked()?;
                self.lift(index);
                self.put(world, index, place);
            }
            Order::SetSpeed(speed) => self.member_mut(index).pace = self.pace(speed)?,
            Order::SetWalker(walker) => {
                world.tables_for(walker)?;
                self.member_mut(index).walker = walker;
                self.check_footing(world, None, index);
                self.search_again(index);
            }
        }
        Ok(())
    }

    pub(super) fn pace(&self, speed: f64) -> Result<u32> {
        let ticks = f64::from(self.settings.ticks_per_second());
        let most = MAX_CELLS_A_TICK * ticks;
        if !(0.01..=most).contains(&speed) {
            return Err(Error::invalid(format!(
                "a speed of {speed} is not 0.01 to {most} cells a second"
            )));
        }
        Ok((MOMENTS as f64 * ticks / speed).round() as u32)
    }

    pub(super) fn check_goal(&self, goal: &Goal) -> Result<()> {
        if !(1..=MAX_PLACES).contains(&goal.places().len()) {
            return Err(Error::invalid(format!("a goal has 1 to {MAX_PLACES} places")));
        }
        if let GoalKind::Within(place, range) = goal.0 {
            ball(&self.grid, place, range)?;
        }
        goal.places().iter().try_for_each(|place| place.checked().map(drop))
    }

    fn walk_through(&mut self, world: &View, index: u32, places: &[Place]) -> Result<()> {
        let member = self.member(index);
        let (Some(&end), true) = (places.last(), places.first() == Some(&member.place())) else {
            return Err(Error::invalid(format!("the route must start at {}", member.place())));
        };
        if !member.is_placed {
            return Err(Error::invalid("the agent has no node to set out from"));
        }
        if places.len() > MAX_PLACES {
            return Err(Error::limit(format!("a route has at most {MAX_PLACES} places")));
        }
        if let Err(illegal) = world.check_route(member.walker, places)? {
            let (step, place, fault) = (illegal.step, illegal.place, illegal.fault);
            return Err(Error::invalid(format!("step {step}, to {place}, is illegal: {fault:?}")));
        }
        self.set_task(index, Task::Go(Goal::at(end)));
        let walk = world.walk(self.member(index).walker)?;
        let member = self.member_mut(index);
        for &place in places[1..].iter().rev() {
            let weight = walk.locate(place).found().map_or(0, |at| walk.weight(&at));
            member.path.prepend(crate::navigation::search::Waypoint { weight, ..place.into() });
        }
        (member.standing.best, member.standing.is_led) = (member.path.len() as u32, true);
        self.rouse(index);
        Ok(())
    }

    /// Ends whatever a member was doing.
    pub(super) fn set_task(&mut self, index: u32, task: Task) {
        if let Task::Rest { anchor, .. } = task {
            *self.resting.entry(anchor).or_default() += 1;
        }
        self.holders += usize::from(task == Task::Hold);
        let tick = self.tick;
        match std::mem::replace(&mut self.member_mut(index).task, task) {
            Task::Rest { anchor, .. } => match self.resting.get_mut(&anchor) {
                Some(count @ 2..) => *count -= 1,
                _ => drop(self.resting.remove(&anchor)),
            },
            Task::Hold => self.holders -= 1,
            Task::Follow { .. } => drop(self.followers.remove(&index)),
            _ => {}
        }
        self.set_plan(index, Plan::Whole);
        self.want(index, &[]);
        let member = self.member_mut(index);
        member.path.clear();
        member.trip = None;
        member.stuck = member.stuck.filter(|&reason| reason == StuckReason::NoFooting);
        member.standing = Standing {
            rank: (tick as i64) << 16,
            is_hemmed_in: member.standing.is_hemmed_in,
            headway: tick,
            moved: tick,
            ..Standing::default()
        };
    }

    pub(super) fn set_plan(&mut self, index: u32, plan: Plan) {
        let old = std::mem::replace(&mut self.member_mut(index).plan, plan);
        for (kind, set) in [(Plan::Waiting, &mut self.waiting), (Plan::Refused, &mut self.refused)]
        {
            if old == kind {
                set.remove(&index);
            }
            if plan == kind {
                set.insert(index);
            }
        }
    }

    /// Ends a walk. A member that `returns` goes back to this node after stepping aside.
    pub(super) fn arrive(&mut self, index: u32, returns: bool) {
        let member = self.member_mut(index);
        match &mut member.task {
            Task::Go(goal) => {
                let anchor = goal.places()[0];
                self.set_task(index, Task::Rest { anchor, returns });
            }
            Task::Follow { is_near: is_near @ false, .. } => {
                *is_near = true;
                member.path.clear();
                member.stuck = None;
            }
            _ => return,
        }
        self.totals.arrivals += 1;
        self.emit(index, AgentEventKind::Arrived);
    }
}
