//! Moves the agents, in order of right of way.
//!
//! It is priority inheritance with backtracking (Okumura, Machida, Défago and Tamura, 2019), with
//! each agent on a path of its own and steps that take several ticks.

mod detour;
mod push;
mod settle;
mod step;
mod veer;

use super::member::{Class, Plan, Turn};
use super::{Crowd, MOMENTS, Occupant, StuckReason};
use crate::base::space::Place;
use crate::navigation::search::{Cursor, View, Walk};
use crate::navigation::tables::{Lookup, prefetch};
pub(super) use step::Move;
use step::Obstacle;
pub(super) use veer::Relay;

/// After this many ticks without headway an agent goes before all who have made some.
pub(super) const STALLED_TICKS: u64 = 400;
/// Agents whose memory is fetched together.
const BATCH: usize = 16;
/// Ticks between the looks of one who waits.
const LOOK_TICKS: u64 = 3;
/// Ticks after which one who has stepped aside goes back.
const RETURN_TICKS: u64 = 20;

impl Crowd {
    pub(super) fn move_agents(&mut self, world: &View) {
        let (mut turns, now) = (std::mem::take(&mut self.turns), self.tick * MOMENTS);
        turns.resize(self.members.len() + 1, 0);
        let mut count = 0;
        for (index, &wake) in (0..).zip(&self.wake) {
            turns[count] = index;
            count += usize::from(wake < now);
        }
        let ready = &mut turns[..count];
        for at in 0..count {
            ready.get(at + BATCH / 2).inspect(|&&later| self.member(later as u32).ask_for());
            ready[at] |= self.turn(ready[at] as u32).key() << 32;
        }
        ready.sort_unstable();
        let batches = ready.chunks(BATCH).map(|batch| batch.iter().map(|&key| key as u32));
        for (batch, next) in batches.clone().zip(batches.skip(1).map(Some).chain([None])) {
            next.into_iter().flatten().for_each(|index| self.member(index).ask_for());
            self.ask_for_ground(world, batch.clone());
            for index in batch {
                while self.wake[index as usize] < now && self.member(index).stays.0 != self.tick {
                    self.act(world, index);
                }
            }
        }
        self.turns = turns;
    }

    /// Has what some members' steps will need fetched from memory. A step is a chain of cache
    /// misses, and going through a batch link by link lets them overlap.
    fn ask_for_ground(&self, world: &View, batch: impl Iterator<Item = u32> + Clone) {
        let mut clusters = [None; BATCH];
        for (cluster, member) in clusters.iter_mut().zip(batch.clone().map(|at| self.member(at))) {
            *cluster =
                world.tables_for(member.walker).ok().and_then(|t| t.cluster_at(member.place()));
            cluster.inspect(|cluster| cluster.ask_for());
            member.path.ask_for();
        }
        for (cluster, member) in clusters.into_iter().zip(batch.map(|at| self.member(at))) {
            let Some(cluster) = cluster else { continue };
            let (here, next) =
                (member.place(), member.path.ahead(0).map_or(member.place(), |n| n.place));
            for place in [here, next, Place { z: here.z.midpoint(next.z), ..next }] {
                prefetch(cluster.top(place));
            }
        }
    }

    fn turn(&self, index: u32) -> Turn {
        let member = self.member(index);
        let standing = &member.standing;
        let own = match member.is_busy() {
            false => Turn(Class::Idle, 0),
            true if self.tick - standing.headway >= STALLED_TICKS => {
                Turn(Class::Stalled, (standing.headway as i64) << 16)
            }
            true if standing.is_hemmed_in => Turn(Class::HemmedIn, standing.rank),
            true => Turn(Class::Walking, standing.rank),
        };
        standing.lent.map_or(own, |lent| lent.min(own))
    }

    /// Makes a member move, stay for this tick, or sleep.
    fn act(&mut self, world: &View, index: u32) {
        let member = self.member(index);
        let (next, place) = (member.path.ahead(0), member.place());
        let is_idling = !member.is_busy() && member.standing.lent.is_none();
        if next.is_none() || self.is_near_target(index) {
            self.wake[index as usize] = u64::MAX;
            return self.end_path(index);
        }
        if is_idling && self.tick < member.standing.moved + RETURN_TICKS {
            self.wake[index as usize] = (member.standing.moved + RETURN_TICKS - 1) * MOMENTS;
            return;
        }
        let (Some(next), Ok(walk)) = (next, world.walk(member.walker)) else { return };
        // One who already waits for a step to end looks for a way round only now and then.
        if let Some(other) = self
            .claims
            .holder(next.place)
            .filter(|_| !is_idling && member.motion.end + 2 * MOMENTS < self.tick * MOMENTS)
            && !self.is_ready(other)
            && !(self.tick + u64::from(index)).is_multiple_of(LOOK_TICKS)
        {
            return self.wait(&walk, index, Obstacle::Agent(other));
        }
        let found = match walk.locate(place) {
            Lookup::Found(at) => {
                Move::between(&walk, &at, next.place).and_then(|step| Some((at, step)))
            }
            other => other.and_then(|_| None),
        };
        match found {
            Lookup::Found((at, step))
                if next.weight == 0 && self.cut_corner(&walk, index, &at, &step) => {}
            Lookup::Found((at, step)) => match self.obstacle(&walk, index, &at, &step) {
                None => self.go_on(&walk, index, &at, &step, 1),
                Some(_) if is_idling => self.give_up_return(index),
                Some(obstacle) => self.get_past(&walk, index, &at, step, obstacle),
            },
            Lookup::Unloaded(key) if !is_idling => {
                self.want(index, &[key]);
                self.set_plan(index, Plan::Waiting);
                self.wake[index as usize] = u64::MAX;
            }
            _ => self.search_again(index),
        }
    }

    fn end_path(&mut self, index: u32) {
        let member = self.member_mut(index);
        member.standing.lent = None;
        match member.plan {
            Plan::Whole if member.is_placed && member.stuck != Some(StuckReason::TargetGone) => {
                self.arrive(index, true)
            }
            Plan::Leg => self.enqueue(index),
            _ => {}
        }
    }

    /// One who is going back to its node waits a while for the way to clear, and then stays.
    fn give_up_return(&mut self, index: u32) {
        let tick = self.tick;
        let member = self.member_mut(index);
        if tick > member.standing.moved + 10 * RETURN_TICKS {
            member.path.clear();
        }
        self.wake[index as usize] = (tick + 4) * MOMENTS;
    }

    /// Takes a free move, which passes `nodes` of the path.
    fn go_on<'a>(
        &mut self,
        walk: &Walk<'a>,
        index: u32,
        at: &Cursor<'a>,
        step: &Move<'a>,
        nodes: usize,
    ) {
        let path = &mut self.member_mut(index).path;
        let reached = path.ahead(nodes.saturating_sub(1)).filter(|node| node.place == step.place());
        path.skip(nodes);
        self.take(walk, index, at, step, reached.map_or([0; 2], |node| node.offset));
        self.note_headway(index);
    }

    /// Skips a node that a detour or a push has put in, if one step leads to the node after it.
    fn cut_corner<'a>(
        &mut self,
        walk: &Walk<'a>,
        index: u32,
        at: &Cursor<'a>,
        next: &Move<'a>,
    ) -> bool {
        let after = self.member(index).path.ahead(1).filter(|_| next.by.is_ok());
        let step = after.and_then(|after| Move::between(walk, at, after.place).found());
        let free =
            step.filter(|step| step.by.is_ok() && self.obstacle(walk, index, at, step).is_none());
        free.inspect(|step| self.go_on(walk, index, at, step, 2)).is_some()
    }

    fn get_past<'a>(
        &mut self,
        walk: &Walk<'a>,
        index: u32,
        at: &Cursor<'a>,
        mut step: Move<'a>,
        mut obstacle: Obstacle,
    ) {
        if self.settles(walk, index, obstacle)
            || step.by.is_ok() && self.veer(walk, index, at, obstacle)
        {
            return;
        }
        if let Some(flank) = self.split_long_step(walk, index, at, &step) {
            let Some(found) = self.obstacle(walk, index, at, &flank) else {
                return self.go_on(walk, index, at, &flank, 1);
            };
            (step, obstacle) = (flank, found);
        }
        self.member_mut(index).stays = (self.tick, true);
        if let Obstacle::Agent(other) = obstacle
            && self.push_past(walk, index, at, &step, other)
        {
            self.member_mut(index).stays.0 = 0;
            return;
        }
        self.wait(walk, index, obstacle);
    }

    /// Only a short step can push, as a long one needs both nodes beside it too. Puts the less
    /// hindered of those on the path, and gives the step to it.
    fn split_long_step<'a>(
        &mut self,
        walk: &Walk<'a>,
        index: u32,
        at: &Cursor<'a>,
        step: &Move<'a>,
    ) -> Option<Move<'a>> {
        let flanks = walk.lattice().flanks(step.by.ok().filter(|direction| direction.is_long())?);
        let rated = flanks.into_iter().rev().filter_map(|flank| {
            let flank = Move::step(walk, at, flank).found()?;
            match self.obstacle(walk, index, at, &flank) {
                Some(Obstacle::Fixed(_)) => None,
                obstacle => Some((obstacle.is_some(), flank)),
            }
        });
        let (_, flank) = rated.min_by_key(|rated| rated.0)?;
        self.member_mut(index).path.prepend(flank.place());
        Some(flank)
    }

    fn wait(&mut self, walk: &Walk<'_>, index: u32, obstacle: Obstacle) {
        self.member_mut(index).stays = (self.tick, false);
        self.heat.add_waits(self.member(index).place(), 1);
        self.look_for_jams(index);
        let is_hopeless =
            matches!(obstacle, Obstacle::Fixed(_)) && self.detour(walk, index) == Some(false);
        let member = self.member(index);
        let is_overdue = self.tick - member.standing.headway >= self.settings.stuck_ticks();
        if (is_hopeless || is_overdue) && member.stuck.is_none() && member.is_busy() {
            let blocker = match obstacle {
                Obstacle::Agent(other) | Obstacle::Beside(other) => Occupant::Agent(self.id(other)),
                Obstacle::Fixed(occupant) => occupant,
            };
            self.set_stuck(index, Some(StuckReason::Blocked(blocker)));
        }
    }
}
