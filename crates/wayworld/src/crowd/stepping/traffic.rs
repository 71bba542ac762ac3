//! The state that stepping's traffic rules share. It finds who blocks a move, and makes moves.

use super::claims::{Claim, Claims};
use super::footprints::{Footprints, Stand};
use crate::base::space::{Column, Direction, Lattice, Place, SHORT_DIRECTIONS, Volume};
use crate::crowd::agents::{AgentState, Agents, Approach, Class, Follow, Plan, Task};
use crate::crowd::clock::{Clock, MOMENTS};
use crate::crowd::discs::{Disc, Size, Vector};
use crate::crowd::motion::{CENTERED, Motion, Offset};
use crate::crowd::moves::{By, Move};
use crate::crowd::nearby::{Nearby, Query, STEP_COST};
use crate::crowd::{Occupancy, Occupant, StuckReason};
use crate::navigation::search::{Cursor, Lane, Walk, Waypoint, fitted_offset};

/// An [`Offset`] no longer than this leaves room for an agent in the next row.
const SLIGHT_OFFSET: i32 = 20;
/// No step is longer than this.
const MAX_STEP_CELLS: f64 = 2.0;
/// The nodes of a path that a straight line back onto it may replace.
const MAX_REJOIN_NODES: usize = 12;

/// An agent that is choosing its move: the land as it sees it, and the node that it is on.
pub(super) struct Mover<'w> {
    pub index: u32,
    pub walk: Walk<'w>,
    pub at: Cursor<'w>,
}

/// Why a legal move can't be made now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Obstacle {
    /// This agent holds the move's end, and may be pushed.
    Agent(u32),
    /// This occupant holds the move's end, and never makes way.
    Fixed(Occupant),
    /// This agent's step crosses the move, or the move would squeeze between it and another agent.
    /// Or this agent goes first on a link that the move takes or leads to.
    Beside(u32),
    /// The move would make this agent's footprint and the mover's overlap. One of the two is wide.
    Body(u32),
}

#[derive(Debug, Default)]
pub(super) struct Scratch {
    pub nearby: Nearby,
    /// While an agent pushes on its way home: the pushes that count against those whom it
    /// displaces.
    pub inherited_pushes: u8,
    lane: Lane,
    /// The nodes of the straight line by which an agent rejoins its path.
    line: Vec<Waypoint>,
}

/// A crowd during the movement of one tick. Claims change only through its moves.
pub(super) struct Traffic<'a> {
    pub agents: &'a mut Agents,
    pub clock: Clock,
    pub occupancy: &'a mut Occupancy,
    pub claims: &'a mut Claims,
    pub scratch: &'a mut Scratch,
}

impl Traffic<'_> {
    /// Whether an agent's move is over before this tick is, so that it can start another.
    #[inline]
    pub(super) fn is_ready(&self, index: u32) -> bool {
        self.agents[index].motion.end < self.clock.end_moment() && !self.agents[index].is_on_link
    }

    /// The moment at which an agent's next move would start.
    #[inline]
    fn next_start(&self, index: u32) -> u64 {
        self.agents[index].motion.end.max(self.clock.end_moment() - MOMENTS)
    }

    /// The agent that holds a node.
    #[inline]
    pub(super) fn agent_at(&self, place: Place) -> Option<u32> {
        self.claims.holder(place)
    }

    /// The agent that holds a node, or else an occupant of the host's that is to be avoided.
    #[inline]
    pub(super) fn obstacle_at(&self, place: Place) -> Option<Obstacle> {
        let agents = &*self.agents;
        match self.claims.holder(place) {
            // Checking `holders` first spares most crowds a cache miss on the other agent.
            Some(other)
                if agents.groups().holders > 0 && matches!(agents[other].task, Task::Hold) =>
            {
                Some(Obstacle::Fixed(Occupant::Agent(agents.id(other))))
            }
            Some(other) => Some(Obstacle::Agent(other)),
            None if agents.discs.count > 0 => self.entity_at(place).or_else(|| self.disc_at(place)),
            None => self.entity_at(place),
        }
    }

    #[inline]
    fn entity_at(&self, place: Place) -> Option<Obstacle> {
        let avoids = self.agents.settings.avoids_entities;
        avoids.then(|| self.occupancy.host_occupant_at(place).map(Obstacle::Fixed))?
    }

    /// A disc that covers a node. It can't be pushed, but makes way by itself unless it holds.
    #[inline(never)]
    fn disc_at(&self, place: Place) -> Option<Obstacle> {
        let (agents, grid) = (&*self.agents, &self.agents.grid);
        let body = (grid.position(place), Size::least(grid));
        agents.discs.overlapping(grid, body, |_, _| true).map(|other| self.disc_as_obstacle(other))
    }

    /// A disc that a wide agent would overlap on a node, and be nearer to than it is now.
    #[inline(never)]
    fn disc_under_footprint(&self, mover: &Mover<'_>, to: Place) -> Option<Obstacle> {
        let (agents, grid) = (&*self.agents, &self.agents.grid);
        let [from, to] = [mover.at.place(), to].map(|place| grid.position(place));
        let is_approached = |_, disc: &Disc| {
            Vector::between(to, disc.position).length()
                < Vector::between(from, disc.position).length()
        };
        let other = agents.discs.overlapping(grid, (to, Size::of(&mover.walk)), is_approached)?;
        Some(self.disc_as_obstacle(other))
    }

    /// Whether an agent on a node would overlap a disc.
    pub(super) fn is_under_disc(&self, index: u32, place: Place) -> bool {
        let (discs, grid, cells) =
            (&self.agents.discs, &self.agents.grid, self.radius_cells(index));
        let least = Size::least(grid);
        let size =
            if cells > 0.5 { Size { radius: (cells * grid.cell) as f32, ..least } } else { least };
        discs.count > 0
            && discs.overlapping(grid, (grid.position(place), size), |_, _| true).is_some()
    }

    fn disc_as_obstacle(&self, index: u32) -> Obstacle {
        match self.holds(index) {
            true => Obstacle::Fixed(Occupant::Agent(self.agents.id(index))),
            false => Obstacle::Beside(index),
        }
    }

    #[inline]
    pub(super) fn obstacle<'w>(&self, mover: &Mover<'w>, step: &Move<'w>) -> Option<Obstacle> {
        if let Some(obstacle) = self.footprint_obstacle(mover.index, mover.at.place(), step.place())
        {
            return Some(obstacle);
        }
        if self.agents.discs.count > 0
            && let Some(obstacle) = self.disc_under_footprint(mover, step.place())
        {
            return Some(obstacle);
        }
        if mover.walk.word(&step.to).has_link() {
            return self.obstacle_at_link(mover, step);
        }
        self.obstacle_at(step.place()).or_else(|| self.beside(mover, step).map(Obstacle::Beside))
    }

    /// As `obstacle`, for a move onto a link's end node. That node is kept free for the agents on
    /// the link, and for those whose turn it is.
    #[cold]
    fn obstacle_at_link<'w>(&self, mover: &Mover<'w>, step: &Move<'w>) -> Option<Obstacle> {
        let links = &self.agents.links;
        if let By::Link(link) = step.by {
            let blocker = links.blocker(&mover.walk, link, self.clock);
            if blocker.is_some() || links.outbound(link).is_some() {
                return blocker.map(Obstacle::Beside);
            }
        }
        let mut ends = mover.walk.all_links(step.place());
        let after = self.agents[mover.index].path.ahead(1).map(|node| node.place);
        let rider = ends.find_map(|end| {
            let yields_to = || links.yields_to(&mover.walk, end, self.clock);
            links.inbound(end).or_else(|| (after == Some(end.there)).then(yields_to)?)
        });
        self.obstacle_at(step.place())
            .or_else(|| rider.or_else(|| self.beside(mover, step)).map(Obstacle::Beside))
    }

    pub(super) fn holds(&self, index: u32) -> bool {
        matches!(self.agents[index].task, Task::Hold)
    }

    pub(super) fn radius_cells(&self, index: u32) -> f64 {
        let stand = self.claims.footprints().map(|it| it.stand(index, Place::default()));
        stand.map_or(0.5, |stand| stand.footprint.radius_cells)
    }

    pub(super) fn is_wider(&self, index: u32, other: u32) -> bool {
        self.radius_cells(index) > self.radius_cells(other)
    }

    /// What an agent's footprint would overlap on `to`. An overlap doesn't count if the step from
    /// `from` leads away from it.
    #[inline]
    pub(super) fn footprint_obstacle(
        &self,
        index: u32,
        from: Place,
        to: Place,
    ) -> Option<Obstacle> {
        self.claims.footprints().and_then(|it| self.first_overlap(it, index, from, to))
    }

    /// Of several overlaps, this returns a fixed one, or else the widest agent.
    #[inline(never)]
    fn first_overlap(
        &self,
        footprints: &Footprints,
        index: u32,
        from: Place,
        to: Place,
    ) -> Option<Obstacle> {
        let (own, lattice) = (footprints.stand(index, to), self.agents.grid.lattice);
        let is_entered = |theirs: Stand| {
            let gap = |place: Place| lattice.distance(place.column(), theirs.place.column());
            own.overlaps(theirs, lattice) && gap(to) <= gap(from)
        };
        if own.footprint.is_wide() && self.agents.settings.avoids_entities {
            let reach = (own.footprint.radius_cells * 1.16) as i32 + 2;
            let places = Volume::from(to).grown(reach, 0).columns().map(|column| column.at(to.y));
            let mut entities =
                places.filter_map(|at| Some((self.occupancy.host_occupant_at(at)?, at)));
            if let Some((entity, _)) =
                entities.find(|&(_, at)| is_entered(footprints.narrow_on(at)))
            {
                return Some(Obstacle::Fixed(entity));
            }
        }
        // An eviction is over once the agent has a new path, though its priority lasts a step
        // longer.
        let agent = &self.agents[index];
        let is_being_evicted = agent.right_of_way.inherited.is_some()
            && !(agent.is_busy() && agent.plan == Plan::Complete);
        let in_the_way = footprints.near(own, MAX_STEP_CELLS).filter(|&(other, theirs)| {
            // A wider agent also reserves its next node, or a stream of others could block it for
            // ever.
            let next = || {
                let next =
                    self.agents[other].path.next_place().filter(|_| self.agents[other].is_busy());
                next.filter(|next| {
                    lattice.direction(theirs.place.column(), next.column()).is_some()
                })
            };
            let is_wider = theirs.footprint.radius_cells > own.footprint.radius_cells;
            // The reservation must not trap an agent that is already inside it, or is being
            // evicted.
            let is_reserved = |next| {
                is_entered(theirs.on(next))
                    && !own.on(from).overlaps(theirs.on(next), lattice)
                    && !is_being_evicted
            };
            other != index && (is_entered(theirs) || is_wider && next().is_some_and(is_reserved))
        });
        let rank = |&(other, theirs): &(u32, Stand)| {
            (self.holds(other), theirs.footprint.radius_cells.to_bits(), other)
        };
        let (other, _) = in_the_way.max_by_key(rank)?;
        Some(match self.holds(other) {
            true => Obstacle::Fixed(Occupant::Agent(self.agents.id(other))),
            false => Obstacle::Body(other),
        })
    }

    /// The moment by which everyone has stepped out of an agent's footprint on a node.
    fn vacated_at(&self, index: u32, place: Place) -> u64 {
        let leaver = self.claims.get(place).leaver();
        let end = leaver.map_or(0, |leaver| self.agents[leaver].motion.end);
        let Some(footprints) = self.claims.footprints() else { return end };
        let (own, lattice) = (footprints.stand(index, place), self.agents.grid.lattice);
        let ends = footprints.near(own, MAX_STEP_CELLS).filter_map(|(other, theirs)| {
            let AgentState { motion, is_stepping, .. } = &self.agents[other];
            (other != index && *is_stepping && own.overlaps(theirs.on(motion.from), lattice))
                .then_some(motion.end)
        });
        ends.fold(end, u64::max)
    }

    /// A follower never pushes its target. Nor does it push those who rest round that target,
    /// unless it has a station to get to.
    pub(super) fn is_spared_by(&self, index: u32, pusher: u32) -> bool {
        self.agents[pusher].follow().is_some_and(|follow| {
            let rests_there = |it: &Follow| it.is_resting && it.target == follow.target;
            follow.target == Occupant::Agent(self.agents.id(index))
                || follow.approach != Approach::Stationed
                    && self.agents[index].follow().is_some_and(rests_there)
        })
    }

    /// The agent that keeps a step from passing between the two nodes beside it. Any step that
    /// crosses it starts or ends on one of those.
    fn beside<'w>(&self, Mover { index, walk, at }: &Mover<'w>, step: &Move<'w>) -> Option<u32> {
        let (direction, lattice) = (step.direction()?, walk.lattice());
        let start = self.next_start(*index);
        let crosses = |&other: &u32| {
            let other = &self.agents[other];
            other.motion.end > start
                && steps_cross(lattice, at.column(), step.to.column(), &other.motion)
                && other.is_stepping
        };
        let crossing = |claim: Claim| {
            claim.holder().filter(crosses).or_else(|| claim.leaver().filter(crosses))
        };
        if direction.is_long() {
            let claim_on = |flank| self.claims.get(walk.follow(at, flank).place());
            let [left, right] = lattice.flanks(direction).map(claim_on);
            let squeezed_by = left.holder().and(right.holder());
            return squeezed_by.or_else(|| crossing(left)).or_else(|| crossing(right));
        }
        if lattice == Lattice::Square {
            return None;
        }
        // On hexes a long step can cross a short one. It touches both sides, so one side will do.
        let reach = walk.view.layout.reach().unsigned_abs();
        let (side, mut found) = (Direction((direction.0 + 2) % lattice.direction_count()), None);
        walk.each_beside(at, side, |node| {
            if found.is_none() && node.slot.floor.abs_diff(at.slot.floor) <= reach {
                found = crossing(self.claims.get(node.place()));
            }
        });
        found
    }

    /// Makes an unobstructed move along the path, and drops the path's first `nodes` nodes.
    pub(super) fn follow_path<'w>(&mut self, mover: &Mover<'w>, step: &Move<'w>, nodes: usize) {
        let path = &mut self.agents[mover.index].path;
        let reached = path.ahead(nodes - 1).filter(|node| node.place == step.place());
        path.skip(nodes);
        self.make_move(mover, step, reached.map_or(CENTERED, |node| node.offset));
    }

    /// Begins an unobstructed move. The caller has made the path start after the move's end.
    pub(super) fn make_move<'w>(&mut self, mover: &Mover<'w>, step: &Move<'w>, offset: Offset) {
        let (index, lattice, grid) = (mover.index, mover.walk.lattice(), self.agents.grid);
        let (from, to, start) = (mover.at.place(), step.place(), self.next_start(index));
        let is_step = step.direction().is_some();
        let agent = &self.agents[index];
        let spot = agent.resting_spot(&mover.walk, to).filter(|_| is_step);
        let has_room = || self.has_room_for_offset(index, step, offset);
        let on_lane = || fitted_offset(&mover.walk, to, if has_room() { offset } else { CENTERED });
        let offset = spot.unwrap_or_else(on_lane);
        // Nobody overtakes the agent that is stepping off that node.
        let earliest_end = self.vacated_at(index, to);
        if agent.is_stepping {
            self.claims.release(agent.motion.from, index);
        }
        match step.by {
            By::Step(direction) => {
                // Offsets can make the drawn move longer than the step, and it then takes longer
                // too.
                let drawn = agent.motion.cells_to(&grid, to, offset);
                let is_exact = spot.is_some() || agent.is_on_point;
                let cells =
                    if is_exact { drawn } else { drawn.max(lattice.step_length(direction)) };
                let slowness = [&mover.at, &step.to].map(|at| 0.5 / mover.walk.speed_factor(at));
                let mut pace = f64::from(agent.pace) * f64::from(slowness[0] + slowness[1]);
                if let Some(follow) = agent.follow()
                    && let Some(speed) = follow.matching_speed(grid.position(from), grid.cell)
                {
                    let speed = (speed / grid.cell).max(*self.clock.speeds().start());
                    pace = pace.max(self.clock.moments_per_second() / speed);
                }
                if let Some(speed) = self.agents.marches.speed_limit(index) {
                    pace = pace.max(self.clock.moments_per_second() * grid.cell / f64::from(speed));
                }
                let duration = pace * cells;
                let end = earliest_end.max(start + (duration as u64).max(1));
                self.agents[index].motion = agent.motion.then(&grid, to, offset, [start, end]);
                self.claims.leave(from, index);
                self.claims.hold(to, index);
            }
            By::Link(link) => {
                self.claims.release(from, index);
                match self.agents.links.outbound(link) {
                    Some(_) => self.agents[index].awaits_node = true,
                    None => self.claims.hold(to, index),
                }
                self.agents.begin_crossing(&mover.walk, index, link, offset, [start, earliest_end]);
            }
        }
        let agent = &mut self.agents[index];
        (agent.is_stepping, agent.is_in_corridor) = (is_step, is_corridor(&mover.walk, &step.to));
        if let Task::Arrived { pushes, home, .. } = &mut agent.task
            && *home == Some(from)
        {
            *pushes = self.scratch.inherited_pushes.max(*pushes);
        }
        (agent.is_on_point, agent.progress.moved_at) = (spot.is_some(), self.clock.tick);
        self.agents.wake(index);
        self.occupancy.stage(Occupant::Agent(self.agents.id(index)), Some(to));
        if mover.walk.word(&step.to).is_near_door()
            || mover.walk.changes_wetness(&mover.at, &step.to)
            || mover.walk.is_ledge_jump(&mover.at, &step.to)
        {
            self.agents.report_entries(&mover.walk, index, from, to);
        }
        let enters_chunk = (from.x ^ to.x | from.y ^ to.y | from.z ^ to.z) >> 4 != 0;
        if enters_chunk || from.y != to.y && grid.region_of(from) != grid.region_of(to) {
            self.agents.note_new_needs(index);
            self.agents.look_for_jam(index);
        }
        self.note_progress(index);
    }

    /// Begins a move within an agent's own node, to the point that it is to rest on. Returns false
    /// if it has none, or is there.
    pub(super) fn shuffle_to_spot(&mut self, walk: &Walk<'_>, index: u32) -> bool {
        let (start, grid) = (self.next_start(index), self.agents.grid);
        let agent = &mut self.agents[index];
        let place = agent.place();
        let Some(spot) = agent.resting_spot(walk, place) else { return false };
        agent.is_on_point = true;
        if spot == agent.motion.offset() {
            return false;
        }
        if std::mem::take(&mut agent.is_stepping) {
            self.claims.release(agent.motion.from, index);
        }
        let duration = (f64::from(agent.pace) * agent.motion.cells_to(&grid, place, spot)) as u64;
        agent.motion = agent.motion.then(&grid, place, spot, [start, start + duration.max(1)]);
        self.agents.wake(index);
        true
    }

    fn note_progress(&mut self, index: u32) {
        let agent = &mut self.agents[index];
        if (agent.path.len() as u32) < agent.progress.shortest {
            // A stalled agent that has got into a corridor keeps its priority until it is through.
            let priority = agent.is_in_corridor.then(|| agent.priority(self.clock));
            agent.right_of_way.inherited = priority.filter(|kept| kept.class == Class::Stalled);
            agent.progress.advanced_at = self.clock.tick;
            agent.accept_path();
            if matches!(agent.stuck, Some(StuckReason::Blocked(_))) {
                self.agents.set_stuck(index, None);
            }
        }
        // The next leg is asked for while the last step of this one is being walked.
        let agent = &self.agents[index];
        if matches!(agent.plan, Plan::Partial | Plan::Queued) && agent.path.is_empty() {
            self.agents.request_search(index);
        }
    }

    /// Whether an agent may be drawn off its node's centre without touching one in the next row.
    fn has_room_for_offset(&self, index: u32, step: &Move<'_>, offset: Offset) -> bool {
        let [x, z] = offset.map(i32::from);
        let Some(direction) = step.direction() else { return false };
        if x * x + z * z <= SLIGHT_OFFSET * SLIGHT_OFFSET {
            return true;
        }
        let (lattice, to) = (self.agents.grid.lattice, step.place());
        let [cx, cz] = lattice.center(to.column());
        let scale = 1.0 / f64::from(x * x + z * z).sqrt();
        let side = lattice.column_at([cx + f64::from(x) * scale, cz + f64::from(z) * scale]);
        let row = std::iter::successors(Some(side), |&at| Some(lattice.neighbor(at, direction)));
        row.take(3).all(|column| self.agent_at(column.at(to.y)).is_none_or(|other| other == index))
    }

    /// Repairs the path of an agent that steps off it to `from`, with a straight line to the
    /// farthest node that it can reach over ground that costs no more. Returns false, and leaves
    /// the path unchanged, if no line is clear.
    pub(super) fn rejoin<'w>(&mut self, mover: &Mover<'w>, from: &Cursor<'w>) -> bool {
        let (agent, walk) = (&mut self.agents[mover.index], &mover.walk);
        let Scratch { lane, line, .. } = self.scratch;
        let mut count = agent.replaceable(walk.lattice(), MAX_REJOIN_NODES);
        let path = &mut agent.path;
        let weights = path.iter().take(count).map(|node| node.weight);
        let weight = weights.max().filter(|&weight| weight > 0).unwrap_or(walk.weight(from));
        if walk.weight(from) > weight {
            return false;
        }
        while let Some(end) = count.checked_sub(1).and_then(|skipped| path.ahead(skipped)) {
            // A node that is farther than steps could have taken the agent lies beyond a link.
            let cells = walk.lattice().distance(from.column(), end.place.column());
            if cells <= 2.0 * count as f64 + 2.0
                && let Some(to) = walk.locate(end.place).found()
                && lane.lay_straight(walk, from, &to, weight, line)
            {
                path.skip(count);
                line.iter().for_each(|&node| path.prepend(node));
                return true;
            }
            count = if count > 4 { count / 3 } else { count - 1 };
        }
        false
    }

    /// As [`Nearby::search`], round fixed obstacles and the nodes that `is_barred` names. A node
    /// that an agent holds costs extra, and most if that agent is standing still.
    pub(super) fn search_nearby<'w>(
        &mut self,
        walk: &Walk<'w>,
        query: Query,
        is_barred: impl Fn(&Self, Place) -> bool,
        is_end: impl Fn(&Self, &Cursor<'w>, Place) -> bool,
    ) -> Option<Place> {
        let mut nearby = std::mem::take(&mut self.scratch.nearby);
        let penalty = |place| match self.obstacle_at(place) {
            Some(Obstacle::Fixed(_)) => None,
            _ if is_barred(self, place) => None,
            Some(Obstacle::Agent(other)) if self.is_ready(other) => Some(3 * STEP_COST),
            Some(_) => Some(STEP_COST),
            None => Some(0),
        };
        let end = nearby.search(walk, query, penalty, |at, before| is_end(self, at, before));
        self.scratch.nearby = nearby;
        end
    }

    /// Whether this tick's nearby searches have any of their budget left.
    pub(super) fn may_search(&self) -> bool {
        let budget = self.agents.settings.search_budget(self.agents.len());
        self.scratch.nearby.work < budget.unsigned_abs()
    }

    /// Whether an agent may look for a way round a fixed obstacle now.
    pub(super) fn may_seek_detour(&self, index: u32) -> bool {
        self.clock.tick >= self.agents[index].right_of_way.detour_due && self.may_search()
    }

    /// Puts the way that the last nearby search found to `end` in front of an agent's path.
    pub(super) fn prepend_found_way(&mut self, index: u32, end: Place) {
        self.scratch.nearby.way_back(end).for_each(|place| self.agents[index].path.prepend(place));
    }
}

/// Whether a step from `a` to `b` and another agent's step cross between their ends.
fn steps_cross(lattice: Lattice, a: Column, b: Column, other: &Motion) -> bool {
    let side = |from: Column, to: Column, point: Column| {
        let ([x, z], [u, v]) = (lattice.between(from, to), lattice.between(from, point));
        (x * v - z * u).signum()
    };
    let (c, d) = (other.from.column(), other.to.column());
    side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0
}

/// Whether a node is a dead end, or splits the open ground around it in two.
fn is_corridor(walk: &Walk<'_>, at: &Cursor<'_>) -> bool {
    let lattice = walk.lattice();
    let exits = at.slot.exits() & lattice.all_exits();
    let (short, long) = (exits & SHORT_DIRECTIONS, exits & !SHORT_DIRECTIONS);
    if lattice == Lattice::Square && walk.rules.is_four_way {
        return short.count_ones() <= 2;
    } else if lattice == Lattice::Square {
        // Two straight exits are joined if the diagonal between them is open.
        return long == 0 || short.count_ones() > long.count_ones() + 1;
    }
    // Turning the exits by one side shows where each run of neighbouring exits begins.
    let turned = (short << 2 | short >> 10) & SHORT_DIRECTIONS;
    short.count_ones() <= 1 || (short & !turned).count_ones() > 1
}
