//! Flow fields for the goals that many queued agents share.
//!
//! A field lasts while agents are queued for its goal. It may be out of date, so each route that is
//! read from it is checked. One field at a time is filled, outwards from its goal, over as many
//! ticks as the budget needs.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::base::space::hash::FastMap;
use crate::crowd::agents::{Agents, SharedGoal};
use crate::navigation::search::{FlowField, Goal, Search, View};

/// A goal gets a flow field if this many queued agents share it.
const MIN_SHARERS: u32 = 32;
/// The nodes that a flow field may cover: for each agent that shares it, and in all.
const FIELD_NODES_PER_SHARER: f64 = 256.0;
const MAX_FIELD_NODES: f64 = 200_000.0;
/// The work of adding a node to a field.
const NODE_WORK: u64 = 2;

#[derive(Debug, Default)]
pub(super) struct FlowFields {
    fields: FastMap<SharedGoal, FlowField>,
    /// The fields that are yet to be filled, each with its radius in cells.
    unfilled: VecDeque<(SharedGoal, f64)>,
    /// The `View::edition` in which the first unfilled field was begun, if it has been.
    begun_in: Option<Arc<()>>,
    search: Search,
}

impl FlowFields {
    pub(super) fn get(&self, goal: SharedGoal) -> Option<&FlowField> {
        self.fields.get(&goal)
    }

    /// Gives a goal a field, if enough agents share the goal for that to pay, and the field would
    /// reach as far as a route of `cost` cells that has just been searched for.
    pub(super) fn consider(&mut self, agents: &Agents, goal: SharedGoal, cost: f64) {
        let sharers = agents.queue.sharers(&goal);
        let nodes = (FIELD_NODES_PER_SHARER * f64::from(sharers)).min(MAX_FIELD_NODES);
        let radius = (nodes / std::f64::consts::PI).sqrt();
        // A walker that needs a way back gets no field: that work can't be budgeted by nodes.
        let is_shared = sharers >= MIN_SHARERS && !goal.walker.needs_way_back;
        if is_shared && cost <= radius && !self.fields.contains_key(&goal) {
            self.fields.insert(goal, FlowField::default());
            self.unfilled.push_back((goal, radius));
        }
    }

    /// Does about `budget` work on the fields that are not complete, and gives the work done.
    pub(super) fn fill(&mut self, world: &View, budget: u64) -> u64 {
        let mut work = 0;
        while work < budget
            && let Some((goal, radius)) = self.unfilled.pop_front()
        {
            let begun_in = self.begun_in.take();
            // If the land has changed, the field stays partly filled.
            let is_current = begun_in.as_ref().is_none_or(|it| Arc::ptr_eq(it, &world.edition));
            let Some(field) = self.fields.get_mut(&goal).filter(|_| is_current) else { continue };
            // A field that can't be begun stays empty, and each agent's own search reports why.
            let Ok(walk) = world.walk(goal.walker) else { continue };
            let (center, search) = (Goal::at(goal.place), &mut self.search);
            if begun_in.is_none() && field.begin(&walk, &center, radius, search).is_err() {
                continue;
            }
            let (before, nodes) = (field.len(), (budget - work).div_ceil(NODE_WORK));
            if !field.spread(&walk, &mut self.search, nodes as usize) {
                self.unfilled.push_front((goal, radius));
                self.begun_in = Some(Arc::clone(&world.edition));
            }
            work += (field.len() - before) as u64 * NODE_WORK;
        }
        work
    }

    pub(super) fn drop_unshared(&mut self, agents: &Agents) {
        self.fields.retain(|goal, _| agents.queue.sharers(goal) > 0);
        if self.unfilled.front().is_some_and(|(goal, _)| !self.fields.contains_key(goal)) {
            self.begun_in = None;
        }
        self.unfilled.retain(|(goal, _)| self.fields.contains_key(goal));
    }
}
