//! A crowd as a save holds it, and its hash.

use std::collections::{BTreeSet, VecDeque};
use std::hash::Hasher;

use serde::{Deserialize, Serialize};

use super::heat::Heat;
use super::member::{Member, Plan, Task};
use super::queue::Shared;
use super::{Crowd, CrowdSettings, MOMENTS, Occupant};
use crate::base::space::{Place, RegionKey};
use crate::{Error, Navigator, Result};

/// Past this, a tick or a moment in a save is taken for damage. It keeps sums from overflowing.
pub(super) const MAX_TICK: u64 = 1 << 44;

/// Everything but plans of trips and flow fields, which are made again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CrowdState {
    tick: u64,
    members: Vec<Member>,
    wake: Vec<u64>,
    free: Vec<u32>,
    queue: VecDeque<(u32, Option<Shared>)>,
    bypasses: VecDeque<u32>,
    rechecks: VecDeque<u32>,
    owed: [bool; 2],
    is_thorough: bool,
    credit: i64,
    failed: BTreeSet<RegionKey>,
    heat: Heat,
    totals: [u64; 4],
    guests: Vec<(Occupant, Place)>,
}

impl Crowd {
    /// Takes in what has changed in a world that has just been committed, and drops what a save
    /// does not hold, so that this crowd and a restored one go on alike.
    pub(crate) fn settle(&mut self, world: &Navigator) {
        self.heed_changes(world);
        self.occupancy.commit(world);
        self.planners.fields.clear();
        self.feed = super::feed::Feed::default();
        for index in 0..self.members.len() as u32 {
            let member = self.member_mut(index);
            if member.trip.take().is_some() && member.plan == Plan::Waiting {
                member.path.clear();
            }
            member.is_to_feed = false;
            self.mark_for_feed(index);
        }
    }

    /// The state of a crowd that has been [settled](Self::settle).
    pub(crate) fn state(&self) -> CrowdState {
        let queue = &self.queue;
        CrowdState {
            tick: self.tick,
            members: self.members.clone(),
            wake: self.wake.clone(),
            free: self.free.clone(),
            queue: queue.entries.clone(),
            bypasses: queue.bypasses.clone(),
            rechecks: queue.rechecks.clone(),
            owed: queue.owed,
            is_thorough: queue.is_thorough,
            credit: queue.credit,
            failed: self.failed.clone(),
            heat: self.heat.clone(),
            totals: [
                self.totals.arrivals,
                self.totals.searches,
                self.totals.flow_routes,
                self.totals.bypasses,
            ],
            guests: self.occupancy.guests(),
        }
    }

    pub(crate) fn restore(
        world: &Navigator,
        settings: CrowdSettings,
        state: CrowdState,
    ) -> Result<Self> {
        let mut crowd = Self::marked(world, settings, world.mark);
        (crowd.tick, crowd.members, crowd.failed) = (state.tick, state.members, state.failed);
        let is_in_range = state.tick < MAX_TICK
            && state.wake.len() == crowd.members.len()
            && state.credit.unsigned_abs() < MAX_TICK
            && state.totals.iter().all(|&total| total < u64::MAX / 2);
        let dead = (0..)
            .zip(&crowd.members)
            .filter(|(_, member)| !member.is_alive)
            .map(|(index, _)| index);
        let mut free = state.free.clone();
        free.sort_unstable();
        let mut listed =
            state.queue.iter().map(|entry| &entry.0).chain(&state.rechecks).chain(&state.bypasses);
        if !(is_in_range
            && dead.eq(free)
            && listed.all(|&index| (index as usize) < crowd.members.len()))
        {
            return Err(Error::damaged("the crowd's lists don't match its agents"));
        }
        crowd.heat = state.heat;
        crowd.wake = state.wake;
        crowd.claims.reserve(crowd.members.len());
        for index in 0..crowd.members.len() as u32 {
            crowd
                .enrol(world, index)
                .map_err(|error| error.within(format_args!("agent {index}")))?;
        }
        for (index, shared) in state.queue {
            crowd.member_mut(index).is_in_queue = true;
            crowd.queue.push(index, shared);
        }
        let queue = &mut crowd.queue;
        (queue.bypasses, queue.rechecks, queue.owed) = (state.bypasses, state.rechecks, state.owed);
        (queue.is_thorough, queue.credit, crowd.free) =
            (state.is_thorough, state.credit, state.free);
        [
            crowd.totals.arrivals,
            crowd.totals.searches,
            crowd.totals.flow_routes,
            crowd.totals.bypasses,
        ] = state.totals;
        state
            .guests
            .into_iter()
            .try_for_each(|(guest, place)| crowd.occupancy.set(guest, place))?;
        crowd.occupancy.commit(world);
        Ok(crowd)
    }

    /// Checks a member from a save, and enters it in every list that it belongs in.
    fn enrol(&mut self, world: &Navigator, index: u32) -> Result<()> {
        self.mark_for_feed(index);
        let (member, id) = (&self.members[index as usize], self.id(index));
        let (motion, standing, plan) = (member.motion, member.standing, member.plan);
        world.tables_for(member.walker)?;
        for place in member.path.iter().map(|node| node.place).chain([motion.from, motion.to]) {
            place.checked()?;
        }
        member.goal(&self.grid).map_or(Ok(()), |goal| self.check_goal(&goal))?;
        let is_sound = motion.start <= motion.end
            && motion.end < MAX_TICK * MOMENTS
            && standing.headway.max(standing.moved) <= self.tick
            && standing
                .lent
                .iter()
                .map(|lent| lent.1)
                .chain([standing.rank])
                .all(|rank| rank.unsigned_abs() < 1 << 62)
            && (member.is_alive
                || !member.is_placed && member.task == Task::Idle && plan == Plan::Whole)
            && (member.is_placed || member.path.is_empty())
            && (!member.is_alive || member.pace > 0)
            && standing.bypass_due < MAX_TICK
            && !(member.is_placed && self.claims.holder(motion.to).is_some());
        if !is_sound {
            return Err(Error::damaged("its state is not one that an agent can be in"));
        }
        let is_latest = |other: u32| self.member(other).motion.start < motion.start;
        let is_leaving =
            member.is_stepping && self.claims.get(motion.from).leaver().is_none_or(is_latest);
        let (is_placed, is_alive) = (member.is_placed, member.is_alive);
        match member.task {
            Task::Rest { anchor, .. } => *self.resting.entry(anchor).or_default() += 1,
            Task::Hold => self.holders += 1,
            Task::Follow { .. } => drop(self.followers.insert(index)),
            _ => {}
        }
        if is_placed {
            self.claims.hold(motion.to, index);
            self.occupancy.stage(Occupant::Agent(id), Some(motion.to));
            if is_leaving {
                self.claims.leave(motion.from, index);
            }
        } else if is_alive {
            self.unplaced.insert(index);
        }
        self.set_plan(index, plan);
        Ok(())
    }

    /// Feeds a hasher with where each agent is, what it is doing and where it is going next.
    pub(crate) fn hash(&self, hasher: &mut impl Hasher) {
        let place = |place: Place| [place.x, place.y, place.z].map(|v| u64::from(v as u32));
        for member in self.members.iter().filter(|member| member.is_alive) {
            let next = member.path.ahead(0).map_or(member.place(), |node| node.place);
            let state = (member.plan as u64) << 1 | u64::from(member.stuck.is_some());
            let numbers =
                [member.generation.into(), member.motion.end, member.path.len() as u64, state];
            let all = numbers.into_iter().chain(place(member.place())).chain(place(next));
            all.for_each(|number| hasher.write_u64(number));
        }
        hasher.write_u64(self.totals.arrivals);
    }
}
