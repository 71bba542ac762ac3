//! Making way: an agent that is pushed steps aside, and pushes others if it must.

use super::step::{Move, Obstacle};
use crate::base::space::hash::mix;
use crate::base::space::{Direction, Place, SHORT_DIRECTIONS};
use crate::crowd::member::{Plan, Task, Turn};
use crate::crowd::{Crowd, Occupant, StuckReason};
use crate::navigation::search::{Cursor, View, Walk};

/// Agents in one chain of pushes. It bounds the stack.
const MAX_DEPTH: u32 = 128;
/// How much of the pusher's path to keep off, and of one's own to rejoin.
const LOOK_AHEAD: usize = 4;
/// What speaks against a node to make way to, in cells: it is on the pusher's path, someone holds
/// it, or it is to one's left.
const IN_THE_WAY: f64 = 8.0;
const HELD: f64 = 3.0;
const TO_THE_LEFT: f64 = 2.5;
/// The wait that being pushed aside counts as.
const PUSH_TICKS: u32 = 5;
/// Ticks for which two who have cornered each other stand still before they try again.
const TRUCE_TICKS: u64 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Push {
    /// Only walls, and occupants who never move, are around it.
    DeadEnd,
    /// Nobody around it can make room.
    Cornered,
    /// Room may come once a step is over.
    Later,
    Moved,
}

impl Crowd {
    /// Has `other` make way, and takes the step if it does. Says whether the member has moved.
    pub(super) fn push_past<'a>(
        &mut self,
        walk: &Walk<'a>,
        index: u32,
        at: &Cursor<'a>,
        step: &Move<'a>,
        other: u32,
    ) -> bool {
        let (standing, theirs) = (self.member(index).standing, self.member(other));
        let is_head_on = theirs.path.ahead(0).is_some_and(|next| next.place == at.place());
        if self.tick < standing.truce {
            return false;
        }
        let is_tight = standing.is_hemmed_in && theirs.standing.is_hemmed_in;
        if is_head_on && is_tight && self.swap(walk, index, at, step, other) {
            return true;
        }
        match self.push(walk.view, other, index, index, 0) {
            Push::Moved if self.obstacle(walk, index, at, step).is_none() => {
                self.go_on(walk, index, at, step, 1);
                true
            }
            Push::DeadEnd | Push::Cornered if self.swap(walk, index, at, step, other) => true,
            Push::DeadEnd => {
                self.member_mut(other).standing.cornered_by = Some(index);
                if standing.cornered_by == Some(other) {
                    self.call_truce(index, other);
                    self.call_truce(other, index);
                }
                false
            }
            _ => false,
        }
    }

    fn call_truce(&mut self, index: u32, other: u32) {
        let until = self.tick + TRUCE_TICKS;
        let member = self.member_mut(index);
        (member.standing.truce, member.standing.cornered_by) = (until, None);
        if member.is_busy() && member.plan != Plan::Refused {
            self.set_stuck(index, Some(StuckReason::Blocked(Occupant::Agent(self.id(other)))));
        }
    }

    /// Moves a member off its node for `pusher`, at the end of a chain that `first` began.
    fn push(&mut self, world: &View, index: u32, pusher: u32, first: u32, depth: u32) -> Push {
        let member = self.member(index);
        if member.stays.0 == self.tick {
            return if member.stays.1 { Push::Cornered } else { Push::Later };
        }
        let walk =
            world.walk(member.walker).ok().filter(|_| self.is_ready(index) && depth < MAX_DEPTH);
        let Some((walk, at)) =
            walk.and_then(|walk| Some((walk, walk.locate(member.place()).found()?)))
        else {
            return Push::Later;
        };
        self.arrives_here(&walk, index);
        self.member_mut(index).stays = (self.tick, true);
        let mut result = Push::DeadEnd;
        let ways = self.ways_aside(&walk, index, &at, pusher);
        for place in ways.into_iter().map_while(|way| Some(way?.1)) {
            let Some(step) = Move::between(&walk, &at, place).found() else { continue };
            if !self.may_be_pushed(&walk, index, &at, &step) {
                continue;
            }
            let pushed = match self.obstacle(&walk, index, &at, &step) {
                None => Push::Moved,
                Some(Obstacle::Agent(other)) if other == pusher => Push::DeadEnd,
                Some(Obstacle::Agent(other)) => {
                    self.push(world, other, index, first, depth + 1).max(Push::Cornered)
                }
                Some(Obstacle::Beside(_)) => Push::Later,
                Some(Obstacle::Fixed(_)) => Push::DeadEnd,
            };
            if pushed == Push::Moved && self.obstacle(&walk, index, &at, &step).is_none() {
                self.member_mut(index).stays.0 = 0;
                self.step_aside(&walk, index, &at, &step);
                return Push::Moved;
            }
            result = result.max(pushed.min(Push::Later));
        }
        if result == Push::Later {
            self.member_mut(index).stays.1 = false;
        } else {
            self.take_right_of_way(&walk, index, first, depth);
        }
        result
    }

    /// Nobody is pushed over a drop or through a one-way door, unless that is its own way.
    fn may_be_pushed<'a>(
        &self,
        walk: &Walk<'a>,
        index: u32,
        at: &Cursor<'a>,
        step: &Move<'a>,
    ) -> bool {
        let back =
            |direction| Move::step(walk, &step.to, walk.lattice().opposite(direction)).found();
        self.member(index).path.ahead(0).is_some_and(|next| next.place == step.place())
            || step.by.ok().and_then(back).is_some_and(|back| back.place() == at.place())
    }

    /// One who has no room to give goes before the pusher, and looks for a way out if it has none.
    fn take_right_of_way(&mut self, walk: &Walk<'_>, index: u32, first: u32, depth: u32) {
        let (Turn(class, rank), by) = (self.turn(first), 1 + i64::from(depth));
        let (lent, rank) = (Turn(class, rank - by), self.member(first).standing.rank - by);
        let member = self.member_mut(index);
        member.standing.rank = member.standing.rank.min(rank);
        if member.is_busy() && !member.path.is_empty() || self.way_out(walk, index) {
            self.member_mut(index).standing.lent = Some(lent.min(self.turn(index)));
            self.rouse(index);
        }
    }

    /// The nodes that a member could make way to, the best first.
    fn ways_aside<'a>(
        &self,
        walk: &Walk<'a>,
        index: u32,
        at: &Cursor<'a>,
        pusher: u32,
    ) -> [Option<(u32, Place)>; 7] {
        let (member, lattice) = (self.member(index), walk.lattice());
        let path = Some(&member.path).filter(|_| member.is_busy());
        let next = path.and_then(|path| path.ahead(0)).map(|node| node.place);
        let aim = path.and_then(|path| path.iter().take(LOOK_AHEAD).last()).map(|node| node.place);
        let theirs: [_; LOOK_AHEAD] = std::array::from_fn(|at| self.member(pusher).path.ahead(at));
        let is_in_the_way = |place: Place| theirs.iter().flatten().any(|node| node.place == place);
        let (here, gap) =
            (at.column(), aim.map_or(0.0, |aim| lattice.distance(at.column(), aim.column())));
        let is_left = |place: Place, aim: Place| {
            let ([q, z], [u, v]) =
                (lattice.between(here, aim.column()), lattice.between(here, place.column()));
            q * v < z * u
        };
        let score = |step: &Move<'a>| {
            let place = step.place();
            let own = match aim {
                _ if Some(place) == next => 0.0,
                Some(aim) => {
                    2.0 + lattice.distance(place.column(), aim.column()) - gap
                        + if is_left(place, aim) { TO_THE_LEFT } else { 0.0 }
                }
                None => 2.0,
            };
            let hindrance =
                if Some(place) != next && is_in_the_way(place) { IN_THE_WAY } else { 0.0 };
            let crowding = if self.claims.holder(place).is_some() { HELD } else { 0.0 };
            let dice =
                mix(self.tick << 32 ^ u64::from(index) << 4 ^ step.by.map_or(15, |d| d.0.into()))
                    % 16;
            ((own.min(8.0) + hindrance + crowding) * 64.0) as u32 + dice as u32
        };
        let steps = Direction::each(at.slot.exits() & SHORT_DIRECTIONS).filter_map(|direction| {
            Move::step(walk, at, direction).found().filter(|step| Some(step.place()) != next)
        });
        let own = next.and_then(|next| Move::between(walk, at, next).found());
        let mut ways = [None; 7];
        ways.iter_mut()
            .zip(own.into_iter().chain(steps))
            .for_each(|(way, step)| *way = Some((score(&step), step.place())));
        ways.sort_unstable_by_key(|way| way.map_or(u32::MAX, |way| way.0));
        ways
    }

    /// Takes a free move, and mends the path to start from there.
    fn step_aside<'a>(&mut self, walk: &Walk<'a>, index: u32, at: &Cursor<'a>, step: &Move<'a>) {
        let member = self.member_mut(index);
        let goes_back = match member.task {
            Task::Rest { returns, .. } => returns,
            _ => member.is_busy() && (member.plan == Plan::Whole || !member.path.is_empty()),
        };
        if member.path.ahead(0).is_some_and(|next| next.place == step.place()) {
            return self.go_on(walk, index, at, step, 1);
        }
        if !goes_back && member.standing.lent.is_none() {
            member.path.clear();
        } else if !self.rejoin(walk, index, &step.to) {
            self.member_mut(index).path.prepend(at.place());
        }
        self.lose_sight(index);
        self.heat.add_waits(at.place(), PUSH_TICKS);
        self.take(walk, index, at, step, [0; 2]);
        self.note_headway(index);
    }

    /// Lets two neighbours change places, if the game allows it and both can.
    fn swap<'a>(
        &mut self,
        walk: &Walk<'a>,
        index: u32,
        at: &Cursor<'a>,
        step: &Move<'a>,
        other: u32,
    ) -> bool {
        let theirs = walk.view.walk(self.member(other).walker).ok();
        let Some(theirs) = theirs.filter(|_| self.settings.swapping && self.is_ready(other)) else {
            return false;
        };
        let Some(there) = theirs.locate(step.place()).found() else { return false };
        let Some(back) = Move::between(&theirs, &there, at.place()).found() else { return false };
        self.step_aside(&theirs, other, &there, &back);
        self.go_on(walk, index, at, step, 1);
        true
    }
}
