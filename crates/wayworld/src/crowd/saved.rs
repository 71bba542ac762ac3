//! The lasting part of a crowd's save: who is where, with what order.
//!
//! It holds nothing of how the crowd works, so any later release reads it, on any version of the
//! level. Its serialized form is a file format: a field may be added only with a default.

use serde::{Deserialize, Serialize};

use super::member::{Member, Task};
use super::orders::MAX_AGENTS;
use super::state::MAX_TICK;
use super::{AgentView, Crowd, CrowdSettings, Occupant, Order};
use crate::base::arena::{Arena, Entry};
use crate::base::space::Place;
use crate::navigation::search::{Goal, View, Walker, ball};
use crate::{Error, Navigator, Result};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedCrowd {
    /// The ticks for which the crowd has run unpaused.
    pub clock: u64,
    pub agents: Arena<SavedAgent>,
    /// The host's entities and statics.
    pub occupants: Vec<SavedOccupant>,
    pub totals: Totals,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedAgent {
    pub place: Place,
    pub walker: Walker,
    /// In cells a second.
    pub speed: f64,
    /// The standing order, as a game would give it again: `Go`, `Follow`, the rest of a `Walk`,
    /// `Hold`, or `Stop` for an agent that is idle or has arrived.
    pub order: Order,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedOccupant {
    pub occupant: Occupant,
    pub place: Place,
}

/// The running totals of [`CrowdStats`](super::CrowdStats).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Totals {
    pub arrivals: u64,
    pub searches: u64,
    pub flow_routes: u64,
    pub bypasses: u64,
}

impl Crowd {
    /// The lasting part of a save.
    pub(crate) fn saved(&self) -> SavedCrowd {
        let entries = (0..).zip(&self.members).map(|(index, member)| Entry {
            generation: member.generation,
            value: member.is_alive.then(|| SavedAgent {
                place: member.place(),
                walker: member.walker,
                speed: AgentView { crowd: self, index }.speed(),
                order: self.standing_order(member),
            }),
        });
        let agents = Arena::from_parts(entries.collect(), self.free.clone());
        let (guests, totals) = (self.occupancy.guests().into_iter(), self.totals);
        SavedCrowd {
            clock: self.tick,
            agents: agents.expect("the free list holds only removed agents"),
            occupants: guests.map(|(occupant, place)| SavedOccupant { occupant, place }).collect(),
            totals: Totals {
                arrivals: totals.arrivals,
                searches: totals.searches,
                flow_routes: totals.flow_routes,
                bypasses: totals.bypasses,
            },
        }
    }

    fn standing_order(&self, member: &Member) -> Order {
        match &member.task {
            Task::Go(goal)
                if member.standing.is_led && member.path.end() == Some(goal.places()[0]) =>
            {
                let ahead = member.path.iter().map(|node| node.place);
                Order::Walk(std::iter::once(member.place()).chain(ahead).collect())
            }
            Task::Go(goal) => Order::Go(goal.clone()),
            &Task::Follow { target, range, .. } => Order::Follow(target, range * self.grid.cell),
            Task::Hold => Order::Hold,
            Task::Idle | Task::Rest { .. } => Order::Stop,
        }
    }

    /// A crowd with each saved agent under its old id, placed as if it had just been spawned.
    /// Routes are found again.
    pub(crate) fn from_saved(
        world: &Navigator,
        settings: CrowdSettings,
        saved: &SavedCrowd,
    ) -> Result<Self> {
        let (entries, free) = saved.agents.parts();
        let Totals { arrivals, searches, flow_routes, bypasses } = saved.totals;
        if saved.clock >= MAX_TICK
            || entries.len() > MAX_AGENTS
            || arrivals.max(searches).max(flow_routes).max(bypasses) >= u64::MAX / 2
        {
            return Err(Error::damaged("the crowd's clock, size or totals are out of range"));
        }
        let mut crowd = Self::marked(world, settings, world.mark);
        let vacant =
            |entry: &Entry<_>| Member { generation: entry.generation, ..Member::default() };
        (crowd.tick, crowd.free) = (saved.clock, free.to_vec());
        crowd.members = entries.iter().map(vacant).collect();
        crowd.wake = vec![u64::MAX; entries.len()];
        crowd.claims.reserve(entries.len());
        crowd.totals =
            super::CrowdStats { arrivals, searches, flow_routes, bypasses, ..crowd.totals };
        let named = |index: u32| move |error: Error| error.within(format_args!("agent {index}"));
        // Agents that must move are placed last, so that they take nobody else's node.
        let mut displaced = Vec::new();
        for (handle, agent) in saved.agents.iter() {
            let index = handle.index;
            let walk = agent.place.checked().and(world.walk(agent.walker)).map_err(named(index))?;
            let pace = crowd.pace(agent.speed).map_err(named(index))?;
            let member = crowd.member_mut(index);
            (member.is_alive, member.walker, member.pace) = (true, agent.walker, pace);
            match crowd.has_room(&walk, agent.place) {
                true => crowd.put(world, index, agent.place),
                false => displaced.push((index, agent.place)),
            }
        }
        displaced.into_iter().for_each(|(index, place)| crowd.put(world, index, place));
        for (handle, agent) in saved.agents.iter() {
            crowd.resume_order(world, handle.index, &agent.order).map_err(named(handle.index))?;
        }
        for saved in &saved.occupants {
            crowd.occupancy.set(saved.occupant, saved.place)?;
        }
        crowd.occupancy.commit(world);
        Ok(crowd)
    }

    fn resume_order(&mut self, world: &View, index: u32, order: &Order) -> Result<()> {
        let id = self.id(index);
        match *order {
            // The target may have been removed since, which a new order would be refused for.
            Order::Follow(target, range) if target != Occupant::Agent(id) => {
                ball(&self.grid, Place::default(), range)?;
                let range = range / self.grid.cell;
                self.set_task(index, Task::Follow { target, range, seen: None, is_near: true });
                self.followers.insert(index);
                Ok(())
            }
            Order::Walk(ref places) => self
                .order(world, id, order.clone())
                .or_else(|illegal| self.go(world, id, Goal::at(*places.last().ok_or(illegal)?))),
            Order::Go(_) | Order::Stop | Order::Hold => self.order(world, id, order.clone()),
            _ => Err(Error::damaged("its order is not one that an agent can have")),
        }
    }
}
