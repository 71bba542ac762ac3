//! Agents whose way leads through land that is not loaded.

use super::member::Plan;
use super::planning::{Job, Planner};
use super::{Crowd, StuckReason};
use crate::base::space::RegionKey;
use crate::navigation::search::{Outcome, View};
use crate::{ErrorKind, Navigator, Trip};

/// The work charged for a call that plans on outlines.
const PLAN_WORK: u64 = 2000;

impl Crowd {
    pub(super) fn next_leg(&mut self, world: &mut Navigator, planner: &mut Planner, job: &mut Job) {
        let index = job.index;
        let Some(request) = self.request(index) else { return };
        let kept = self.member_mut(index).trip.take();
        let mut trip = kept.unwrap_or_else(|| Box::new(Trip::new(request.clone())));
        if trip.place() != request.from {
            trip.resume_from(request.from);
        }
        planner.search.forget_work();
        let had_plan = trip.estimate().is_some();
        let outcome = match world.next_leg(&mut trip, &mut planner.search, &mut planner.route) {
            Ok(outcome) => outcome,
            Err(error) if error.kind() == ErrorKind::Limit && trip.wanted().is_empty() => {
                Outcome::Unreachable
            }
            Err(_) => Outcome::NotLoaded,
        };
        let waits_for_land = trip.wanted().iter().any(|&key| !world.is_loaded(key));
        job.work += if had_plan || waits_for_land { planner.search.work() } else { PLAN_WORK };
        if outcome == Outcome::NotLoaded {
            self.want(index, trip.wanted());
            self.member_mut(index).trip = Some(trip);
            return self.set_plan(index, Plan::Waiting);
        }
        self.totals.searches += 1;
        let places = if outcome == Outcome::Found { planner.route.places() } else { &[] };
        job.lay(world, request.walker, places, &self.heat, &mut planner.lane);
        let goes_on = outcome == Outcome::Found && !trip.is_finished();
        self.member_mut(index).trip = goes_on.then_some(trip);
        let refusal = (outcome == Outcome::Unreachable).then(|| planner.explain(world, &request));
        self.answer(
            index,
            outcome,
            refusal,
            &job.lane,
            if goes_on { Plan::Leg } else { Plan::Whole },
        );
    }

    /// Names the regions that a member can't go on without.
    pub(super) fn want(&mut self, index: u32, regions: &[RegionKey]) {
        let wanted = &mut self.member_mut(index).wanted;
        if wanted != regions {
            regions.clone_into(wanted);
            self.mark_for_feed(index);
        }
    }

    /// Takes in the regions whose loads are given up. One stays failed until it has been loaded.
    pub(crate) fn note_failures(&mut self, given_up: impl IntoIterator<Item = RegionKey>) {
        self.failed.extend(given_up);
    }

    pub(super) fn wake_waiters(&mut self, world: &View) {
        let mut next = 0;
        while let Some(&index) = self.waiting.range(next..).next() {
            next = index + 1;
            let member = self.member(index);
            let mut absent = member.wanted.iter().filter(|&&key| !world.is_loaded(key));
            if let Some(&key) = absent.clone().find(|key| self.failed.contains(key)) {
                self.set_stuck(index, Some(StuckReason::LoadFailed(key)));
            } else if absent.next().is_none() {
                match member.path.is_empty() || member.trip.is_some() {
                    true => self.enqueue(index),
                    false => self.resume(index),
                }
            }
        }
    }

    /// Lets a member go on along a path whose next node has been loaded.
    fn resume(&mut self, index: u32) {
        let tick = self.tick;
        self.want(index, &[]);
        self.set_plan(index, Plan::Leg);
        self.set_stuck(index, None);
        let standing = &mut self.member_mut(index).standing;
        (standing.headway, standing.moved) = (tick, tick);
        self.rouse(index);
    }
}
