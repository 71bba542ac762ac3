//! The line of agents that wait for a search, and how many of them share each goal.

use std::collections::VecDeque;

use super::Crowd;
use super::member::{Plan, Task};
use crate::base::space::Place;
use crate::base::space::hash::FastMap;
use crate::navigation::search::{GoalKind, Walker};

/// A goal that one flow field could serve.
pub(super) type Shared = (Place, Walker);

#[derive(Debug, Default)]
pub(super) struct Queue {
    /// First come, first served. An entry whose member no longer wants a search is passed over.
    pub entries: VecDeque<(u32, Option<Shared>)>,
    pub demand: FastMap<Shared, u32>,
    /// Those who have seen a jam ahead in the last tick.
    pub bypasses: VecDeque<u32>,
    /// Refused members to look at again, once the others have been served.
    pub rechecks: VecDeque<u32>,
    /// The world has changed since the present round of rechecks began: at all, and otherwise
    /// than by loading and unloading.
    pub owed: [bool; 2],
    /// The present round may plan trips again.
    pub is_thorough: bool,
    /// The work that may still be done. One long search leaves a debt for later ticks.
    pub credit: i64,
}

impl Queue {
    pub(super) fn push(&mut self, index: u32, shared: Option<Shared>) {
        self.entries.push_back((index, shared));
        shared.inspect(|&shared| *self.demand.entry(shared).or_default() += 1);
    }

    fn pop(&mut self) -> Option<u32> {
        let (index, shared) = self.entries.pop_front()?;
        if let Some(shared) = shared {
            match self.demand.get_mut(&shared) {
                Some(count @ 2..) => *count -= 1,
                _ => drop(self.demand.remove(&shared)),
            }
        }
        Some(index)
    }
}

impl Crowd {
    /// Asks for a search. The member may walk on along its old path meanwhile.
    pub(super) fn enqueue(&mut self, index: u32) {
        self.set_plan(index, Plan::Queued);
        if !std::mem::replace(&mut self.member_mut(index).is_in_queue, true) {
            self.queue.push(index, self.shared_goal(index));
        }
    }

    /// Drops a member's path, and asks for another if it is going anywhere.
    pub(super) fn search_again(&mut self, index: u32) {
        let member = self.member_mut(index);
        member.path.clear();
        member.trip = None;
        if member.is_busy() {
            self.enqueue(index);
        }
    }

    pub(super) fn shared_goal(&self, index: u32) -> Option<Shared> {
        let member = self.member(index);
        match &member.task {
            Task::Go(goal) if let GoalKind::At(place) = goal.0 => Some((place, member.walker)),
            _ => None,
        }
    }

    /// The next member that wants a search. One that has no node asks again once it has.
    pub(super) fn dequeue(&mut self) -> Option<u32> {
        loop {
            let index = self.queue.pop()?;
            let member = self.member_mut(index);
            member.is_in_queue = false;
            if member.plan == Plan::Queued && member.is_placed {
                if member.is_busy() {
                    return Some(index);
                }
                member.plan = Plan::Whole;
            }
        }
    }
}
