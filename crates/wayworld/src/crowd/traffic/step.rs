//! One move of one agent: whether it is legal and free, and taking it.

use crate::base::space::{Column, Direction, Lattice, Place, SHORT_DIRECTIONS};
use crate::crowd::claims::Claim;
use crate::crowd::member::{Class, Plan, Task};
use crate::crowd::{AgentEventKind, Crowd, MOMENTS, Motion, Occupant, StuckReason};
use crate::navigation::graph::{LinkEnd, LinkKind, Passage};
use crate::navigation::search::{Cursor, Walk};
use crate::navigation::tables::Lookup;

/// An offset this small, in 1/128 of a cell, leaves room for a neighbour.
const SLIGHT_OFFSET: i32 = 20;

/// A legal move.
#[derive(Clone, Copy)]
pub(in crate::crowd) struct Move<'a> {
    pub to: Cursor<'a>,
    pub by: Result<Direction, &'a LinkEnd>,
}

/// Why a legal move can't be made now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Obstacle {
    /// This member holds its end, and may be pushed.
    Agent(u32),
    /// This occupant holds its end, and never makes way.
    Fixed(Occupant),
    /// This member's step crosses it, or it would squeeze between this member and another.
    Beside(u32),
}

impl<'a> Move<'a> {
    #[inline]
    pub(in crate::crowd) fn between(walk: &Walk<'a>, at: &Cursor<'a>, to: Place) -> Lookup<Self> {
        let stepped = match walk.lattice().direction(at.column(), to.column()) {
            Some(direction) => Self::step(walk, at, direction)
                .and_then(|step| (step.to.place() == to).then_some(step)),
            None => Lookup::Nothing,
        };
        if stepped.found().is_some() || !walk.word(at).has_link() {
            return stepped;
        }
        match walk.best_link(at.place(), to) {
            Some((end, to, _)) => Lookup::Found(Self { to, by: Err(end) }),
            None => walk.locate(to).and_then(|_| None),
        }
    }

    #[inline]
    pub(super) fn step(walk: &Walk<'a>, at: &Cursor<'a>, direction: Direction) -> Lookup<Self> {
        walk.step(at, direction).and_then(|(to, _)| Some(Self { to, by: Ok(direction) }))
    }

    #[inline]
    pub(super) fn place(&self) -> Place {
        self.to.place()
    }

    /// In cells.
    pub(super) fn length(&self, lattice: Lattice) -> f64 {
        self.by.map_or_else(|end| end.link.cost(), |direction| lattice.step_length(direction))
    }
}

impl Crowd {
    /// The moment at which a member's next move would start.
    #[inline]
    fn start_of(&self, index: u32) -> u64 {
        self.member(index).motion.end.max((self.tick - 1) * MOMENTS)
    }

    /// Whether a member's move is over before this tick is.
    #[inline]
    pub(super) fn is_ready(&self, index: u32) -> bool {
        self.member(index).motion.end < self.tick * MOMENTS
    }

    #[inline]
    pub(super) fn holder(&self, place: Place) -> Option<Obstacle> {
        match self.claims.holder(place) {
            Some(other) if self.holders > 0 && matches!(self.member(other).task, Task::Hold) => {
                Some(Obstacle::Fixed(Occupant::Agent(self.id(other))))
            }
            Some(other) => Some(Obstacle::Agent(other)),
            None if self.settings.avoids_entities => {
                self.occupancy.guest_at(place).map(Obstacle::Fixed)
            }
            None => None,
        }
    }

    #[inline]
    pub(super) fn obstacle<'a>(
        &self,
        walk: &Walk<'a>,
        index: u32,
        at: &Cursor<'a>,
        step: &Move<'a>,
    ) -> Option<Obstacle> {
        self.holder(step.place())
            .or_else(|| self.beside(walk, index, at, step).map(Obstacle::Beside))
    }

    /// Who keeps a step from passing between the two nodes beside it. Any step that crosses it
    /// starts or ends on one of those.
    pub(super) fn beside<'a>(
        &self,
        walk: &Walk<'a>,
        index: u32,
        at: &Cursor<'a>,
        step: &Move<'a>,
    ) -> Option<u32> {
        let (direction, lattice) = (step.by.ok()?, walk.lattice());
        let (start, ends) = (self.start_of(index), [at.column(), step.to.column()]);
        let crosses = |&other: &u32| {
            let member = self.member(other);
            member.motion.end > start && cross(lattice, ends, &member.motion) && member.is_stepping
        };
        let crossing = |claim: Claim| {
            claim.holder().filter(crosses).or_else(|| claim.leaver().filter(crosses))
        };
        if direction.is_long() {
            let [left, right] = lattice
                .flanks(direction)
                .map(|flank| self.claims.get(walk.follow(at, flank).place()));
            return left
                .holder()
                .and(right.holder())
                .or_else(|| crossing(left))
                .or_else(|| crossing(right));
        }
        if lattice == Lattice::Square {
            return None;
        }
        // The long step across a short one touches the nodes on both sides, so one side will do.
        let reach = walk.view.layout.reach().unsigned_abs();
        let (side, mut found) = (Direction((direction.0 + 2) % lattice.direction_count()), None);
        walk.each_beside(at, side, |node| {
            if found.is_none() && node.slot.floor.abs_diff(at.slot.floor) <= reach {
                found = crossing(self.claims.get(node.place()));
            }
        });
        found
    }

    /// Begins a move to a node that is free. The path is the caller's to keep in step.
    pub(super) fn take<'a>(
        &mut self,
        walk: &Walk<'a>,
        index: u32,
        at: &Cursor<'a>,
        step: &Move<'a>,
        offset: [i8; 2],
    ) {
        let (from, to, start) = (at.place(), step.place(), self.start_of(index));
        let cells = step.length(walk.lattice());
        let least = if step.by.is_ok() { 1 } else { MOMENTS };
        let mut end = start + ((f64::from(self.member(index).pace) * cells) as u64).max(least);
        // Nobody overtakes the one who is stepping off that node.
        if let Some(leaver) = self.claims.get(to).leaver() {
            end = end.max(self.member(leaver).motion.end);
        }
        let offset = if self.has_elbow_room(index, step, offset) { offset } else { [0; 2] };
        let (grid, tick) = (self.grid, self.tick);
        let member = self.member_mut(index);
        let (before, was_stepping) = (member.motion.from, member.is_stepping);
        member.motion = member.motion.then(&grid, to, offset, [start, end]);
        member.is_stepping = step.by.is_ok();
        (member.standing.moved, member.standing.is_hemmed_in) =
            (tick, is_narrow(walk.lattice(), &step.to));
        if was_stepping {
            self.claims.release(before, index);
        }
        match step.by {
            Ok(_) => self.claims.leave(from, index),
            Err(link) => {
                self.claims.release(from, index);
                if link.link.kind() == LinkKind::Teleport {
                    self.member_mut(index).motion = self.member(index).motion.jumped();
                }
                let ticks = (end - start).div_ceil(MOMENTS).min(u32::MAX.into()) as u32;
                self.emit(index, AgentEventKind::TookLink { link: link.id, from, ticks });
            }
        }
        self.claims.hold(to, index);
        self.rouse(index);
        self.occupancy.stage(Occupant::Agent(self.id(index)), Some(to));
        if walk.word(&step.to).is_near_door() {
            self.report_doors(walk, index, from, to);
        }
        if (from.x ^ to.x | from.y ^ to.y | from.z ^ to.z) >> 4 != 0
            || from.y != to.y && grid.region_of(from) != grid.region_of(to)
        {
            self.mark_for_feed(index);
            self.look_for_jams(index);
        }
    }

    /// Notes that a member's path has become shorter than it ever was, if it has.
    pub(super) fn note_headway(&mut self, index: u32) {
        let (tick, member) = (self.tick, self.member(index));
        if (member.path.len() as u32) < member.standing.best {
            // One who has fought its way into a passage keeps its turn until it is through.
            let kept = member
                .standing
                .is_hemmed_in
                .then(|| self.turn(index))
                .filter(|turn| turn.0 == Class::Stalled);
            let member = self.member_mut(index);
            let standing = &mut member.standing;
            (standing.best, standing.headway, standing.lent) =
                (member.path.len() as u32, tick, kept);
            if matches!(member.stuck, Some(StuckReason::Blocked(_))) {
                self.set_stuck(index, None);
            }
        }
        // The next leg is asked for while the last step of this one is being walked.
        if self.member(index).plan == Plan::Leg && self.member(index).path.is_empty() {
            self.enqueue(index);
        }
    }

    fn report_doors(&mut self, walk: &Walk<'_>, index: u32, from: Place, to: Place) {
        for door in walk.view.fixtures.doors_entered(from, to) {
            let kind = match door.passage(walk.walker.keys, walk.walker.forces_doors) {
                Passage::Forced(_) => AgentEventKind::ForcedDoor(door.id),
                _ => AgentEventKind::EnteredDoor(door.id),
            };
            self.emit(index, kind);
        }
    }

    /// Whether an agent may be drawn off its node's centre without touching one in the next row.
    fn has_elbow_room(&self, index: u32, step: &Move<'_>, offset: [i8; 2]) -> bool {
        let [x, z] = offset.map(i32::from);
        let Ok(direction) = step.by else { return false };
        if x * x + z * z <= SLIGHT_OFFSET * SLIGHT_OFFSET {
            return true;
        }
        let (lattice, to) = (self.grid.lattice, step.place());
        let [cx, cz] = lattice.center(to.column());
        let scale = 1.0 / f64::from(x * x + z * z).sqrt();
        let side = lattice.column_at([cx + f64::from(x) * scale, cz + f64::from(z) * scale]);
        let row = std::iter::successors(Some(side), |&at| Some(lattice.neighbor(at, direction)));
        row.take(3)
            .all(|column| self.claims.holder(column.at(to.y)).is_none_or(|other| other == index))
    }
}

/// Whether a step and another's cross between their ends.
fn cross(lattice: Lattice, [a, b]: [Column; 2], other: &Motion) -> bool {
    let side = |from: Column, to: Column, point: Column| {
        let ([x, z], [u, v]) = (lattice.between(from, to), lattice.between(from, point));
        (x * v - z * u).signum()
    };
    let (c, d) = (other.from.column(), other.to.column());
    side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0
}

/// Whether a node is a dead end, or parts the open ground around it in two.
pub(super) fn is_narrow(lattice: Lattice, at: &Cursor<'_>) -> bool {
    // Two short exits are joined if the long one between them is open.
    let exits = at.slot.exits() & lattice.all_exits();
    let (short, long) =
        ((exits & SHORT_DIRECTIONS).count_ones(), (exits & !SHORT_DIRECTIONS).count_ones());
    match lattice {
        Lattice::Square => long == 0 || short > long + 1,
        _ => {
            let open = exits & SHORT_DIRECTIONS;
            let turned = (open << 2 | open >> 10) & SHORT_DIRECTIONS;
            short <= 1 || (open & !turned).count_ones() > 1
        }
    }
}
