//! Decides where each follower should stand, and requests its paths, for any way of moving.
//!
//! A follower measures its target's velocity. From afar it heads for the intercept point. Once near
//! it takes a *station*, a point of its own that moves with the target, and its path leads to where
//! that station will be. While the target is still, no station changes and a follower that rests
//! stays at rest, so a crowd of followers always settles.

use std::f64::consts::{FRAC_PI_2, PI};

use super::stations::{Body, MAX_RINGS, Stations, walk_toward};
use crate::base::space::Place;
use crate::crowd::agents::{Agents, Approach, Follow, Plan, Sighting, Task};
use crate::crowd::{Clock, Occupancy, Occupant, StuckReason};
use crate::navigation::search::{View, Walk, Walker, fit_point, resolve};

/// The time over which a target's velocity is smoothed.
const SMOOTHING_SECONDS: f64 = 0.25;
/// A target counts as still after twice its last interval between moves plus `STILL_SECONDS`, or at
/// the latest after `MAX_PAUSE_SECONDS`.
const STILL_SECONDS: f64 = 0.1;
const MAX_PAUSE_SECONDS: f64 = 1.5;
/// A longer move in one go is a teleport.
const MAX_MOVE_CELLS: f64 = 16.0;
/// How often a follower decides again: usually, and when it is far away or nothing is urgent.
const DECISION_SECONDS: f64 = 0.25;
const SLOW_DECISION_SECONDS: f64 = 1.0;
/// A follower takes a station once it is this many seconds' walk from the outermost station.
const NEAR_SECONDS: f64 = 1.25;
/// After catching up, a follower aims this far beyond a moving station, so that its path never runs
/// out.
const LEAD_SECONDS: f64 = 1.5;
const MIN_LEAD_CELLS: f64 = 3.0;
/// The farthest ahead of its target that a pursuer aims.
const MAX_LEAD_SECONDS: f64 = 8.0;
const MAX_LEAD_CELLS: f64 = 96.0;
/// A follower in range waits in place if its target approaches at this fraction of the target's
/// speed or more.
const MIN_CLOSING: f64 = 0.5;
/// Each decision pulls a moving station behind the target, by this fraction of the follower's
/// distance.
const TRAILING: f64 = 0.15;
/// A follower searches again once its aim has moved by this fraction of its distance from there.
const DRIFT_PER_GAP: f64 = 0.25;
/// No point of a cell is further than this from its centre.
const CELL_REACH: f64 = 0.71;
/// Scales the radius of wide bodies, so that they don't touch at rest.
const ELBOW_ROOM: f64 = 1.1;
/// A follower that others have held up for this long, and two steps' time, rests where it is.
const SETTLE_SECONDS: f64 = 2.0;
/// A follower at rest that is pushed this many times its radius from its station starts over.
const MAX_PUSH_RADII: f64 = 8.0;

/// Scratch memory.
#[derive(Debug, Default)]
pub(super) struct Following {
    /// Pairs of target and follower index, sorted by target.
    followers: Vec<(Occupant, u32)>,
    /// The stations round one target.
    taken: Vec<(u32, Body)>,
    nearby: Vec<(Occupant, Place)>,
}

/// Where an occupant is as a tick begins, and the room that it takes.
fn body_of(agents: &Agents, occupancy: &Occupancy, world: &View, who: Occupant) -> Option<Body> {
    let grid = &agents.grid;
    let radius_of = |walker| {
        let cells = world.walk(walker).map_or(0.0, |it| world.layout.fits[it.rules.body].radius);
        grid.cell * if cells > 0.5 { cells * ELBOW_ROOM } else { 0.5 }
    };
    let Occupant::Agent(id) = who else {
        let place = occupancy.place_of(who)?;
        let radius = radius_of(Walker::default());
        return Some(Body { point: occupancy.point_of(who)?, place, radius });
    };
    let index = agents.find(id).ok()?;
    let (agent, disc) = (&agents[index], agents.discs.get(index));
    let point =
        disc.map_or_else(|| agent.motion.point_at(grid, agents.clock, 0.0), |it| it.position);
    Some(Body { point, place: agent.place(), radius: radius_of(agent.walker) })
}

/// Marks the followers that a change in the land may affect, so that they decide again.
pub(super) fn note_changed_land(agents: &mut Agents) {
    let mut next = 0;
    while let Some(&index) = agents.groups().followers.range(next..).next() {
        next = index + 1;
        if let Task::Follow(follow) = &mut agents[index].task {
            follow.is_outdated |= !follow.is_resting || follow.cut_off_by().is_some();
        }
    }
}

impl Following {
    /// Call it once a tick.
    pub(super) fn run(&mut self, agents: &mut Agents, occupancy: &Occupancy, world: &View) {
        let Self { followers, taken, nearby } = self;
        let with_target = |&index: &u32| Some((agents[index].follow()?.target, index));
        followers.clear();
        followers.extend(agents.groups().followers.iter().filter_map(with_target));
        followers.sort_unstable();
        for group in followers.chunk_by(|a, b| a.0 == b.0) {
            let Some(target) = body_of(agents, occupancy, world, group[0].0) else {
                if !occupancy.is_about_to_appear(group[0].0) {
                    group.iter().for_each(|&(_, index)| lose_target(agents, index));
                }
                continue;
            };
            let own_body = |agents: &Agents, index| {
                body_of(agents, occupancy, world, Occupant::Agent(agents.id(index)))
            };
            taken.clear();
            for &(_, index) in group {
                let (clock, cell, own) = (agents.clock, agents.grid.cell, own_body(agents, index));
                let Task::Follow(follow) = &mut agents[index].task else { continue };
                observe(follow, target.point, group.len() as u32, clock, cell);
                let own = own.filter(|_| follow.approach == Approach::Stationed);
                taken.extend(own.map(|own| (index, Body { point: follow.station, ..own })));
            }
            let is_closing_in = |&(_, index): &(Occupant, u32)| {
                agents[index]
                    .follow()
                    .is_some_and(|it| !it.is_resting && it.approach != Approach::Far)
            };
            if let Occupant::Agent(id) = group[0].0
                && group.iter().any(is_closing_in)
                && let Some(disc) = agents.discs.get_mut(id.index() as u32)
            {
                disc.followed_at = Some(agents.clock.tick);
            }
            for &(_, index) in group {
                if agents[index].is_placed
                    && let Some(own) = own_body(agents, index)
                    && let Some(walk) = &agents.walk(world, index)
                {
                    Follower { agents, occupancy, walk, taken, index, own, target }.update(nearby);
                }
            }
        }
    }
}

fn lose_target(agents: &mut Agents, index: u32) {
    if !matches!(agents[index].stuck, Some(StuckReason::TargetGone | StuckReason::NoFooting))
        && let Some(&Follow { target, range_cells, .. }) = agents[index].follow()
    {
        agents.set_task(index, Task::Follow(Follow::new(target, range_cells)));
        agents.set_stuck(index, Some(StuckReason::TargetGone));
    }
}

/// Measures the target's velocity, and moves the station along. The velocity is taken from move to
/// move, since an entity may jump from node to node.
fn observe(follow: &mut Follow, point: [f64; 3], followers: u32, clock: Clock, cell: f64) {
    follow.is_outdated |= followers < follow.followers && follow.is_short;
    follow.followers = followers;
    let first = Sighting { point, tick: 0, interval: 0 };
    let last = *follow.sighting.get_or_insert(first);
    let (ticks, max_pause) = (clock.tick.saturating_sub(last.tick), clock.ticks(MAX_PAUSE_SECONDS));
    if point == last.point {
        let pause = last.interval.saturating_mul(2).saturating_add(clock.ticks(STILL_SECONDS));
        if ticks > pause.min(max_pause) {
            follow.velocity = [0.0; 2];
        }
        return;
    }
    let moved = [0, 1, 2].map(|axis| point[axis] - last.point[axis]);
    if !follow.may_rest {
        follow.station = [0, 1, 2].map(|axis| follow.station[axis] + moved[axis]);
    }
    let is_first = last.tick == 0 || !(1..=max_pause).contains(&ticks);
    let is_walk = !is_first && distance(point, last.point) <= MAX_MOVE_CELLS * cell;
    let seconds = ticks as f64 / clock.ticks_per_second;
    let blend = |old: f64, moved: f64| match follow.is_target_moving() {
        true => (old * SMOOTHING_SECONDS + moved) / (SMOOTHING_SECONDS + seconds),
        false => moved / seconds,
    };
    let [x, z] = follow.velocity;
    follow.velocity = if is_walk { [blend(x, moved[0]), blend(z, moved[2])] } else { [0.0; 2] };
    let interval = if is_walk { ticks } else { 0 };
    follow.sighting = Some(Sighting { point, tick: clock.tick, interval });
}

/// One follower during one tick.
struct Follower<'a> {
    agents: &'a mut Agents,
    occupancy: &'a Occupancy,
    walk: &'a Walk<'a>,
    taken: &'a mut Vec<(u32, Body)>,
    index: u32,
    own: Body,
    target: Body,
}

impl Follower<'_> {
    fn update(&mut self, nearby: &mut Vec<(Occupant, Place)>) {
        let Some(mut follow) = self.agents[self.index].follow().cloned() else { return };
        let (old_goal, was_resting) = (follow.goal(), follow.is_resting);
        match (follow.aim, follow.is_resting) {
            (None, _) => self.decide(&mut follow),
            (_, true) => self.review_rest(&mut follow),
            (_, false) => self.review_walk(&mut follow),
        }
        let searches = !follow.is_resting && (was_resting || follow.goal() != old_goal);
        let settles = !searches && !follow.is_resting && self.settle(&mut follow, nearby);
        let catches_up = self.note_range(&mut follow);
        if searches {
            (follow.fewest_nodes, follow.fewest_at) = (u32::MAX, self.agents.clock.tick);
        }
        if let Task::Follow(stored) = &mut self.agents[self.index].task {
            **stored = follow;
        }
        if searches {
            self.agents.chase(self.index);
        } else if settles {
            self.agents.arrive(self.index, false);
        }
        if catches_up {
            self.agents.report_arrival(self.index);
        }
    }

    /// Sets a follower at rest going again if its target has left, or a better station is free.
    fn review_rest(&mut self, follow: &mut Follow) {
        let was_pushed_far =
            distance(self.own.point, follow.station) > MAX_PUSH_RADII * self.own.radius;
        if follow.cut_off_by().is_some() {
            let has_moved = distance(self.target.point, follow.decided_for) > self.own.radius;
            if (has_moved || follow.is_outdated) && self.is_due(SLOW_DECISION_SECONDS) {
                self.decide(follow);
            }
        } else if self.target.point != follow.decided_for || was_pushed_far {
            let rested_at = distance(follow.station, follow.decided_for) + self.own.radius;
            let reach = if follow.is_short { rested_at } else { self.range(follow) };
            let has_left = self.gap() > reach
                || self.is_due(DECISION_SECONDS)
                    && !self.stations().is_some_and(|it| it.has_line(self.own.point));
            if has_left || was_pushed_far {
                self.decide(follow);
            }
        } else if follow.is_outdated && self.is_due(SLOW_DECISION_SECONDS) {
            follow.is_outdated = false;
            let inner = self.rings().take_while(|&ring| ring < self.gap() - self.own.radius);
            if let Some(station) = self.stations().and_then(|it| it.in_rings(inner, PI)) {
                self.take(follow, Some(station));
                (follow.aim, follow.is_resting) = (Some(station.place), false);
            }
        }
    }

    fn review_walk(&mut self, follow: &mut Follow) {
        let has_moved = self.target.point != follow.decided_for;
        let (is_urgent, is_needed) = match follow.approach {
            Approach::CutOff(_) => {
                if self.agents[self.index].plan == Plan::Complete {
                    let end = self.agents[self.index].path.end().unwrap_or(self.own.place);
                    follow.station = fit_point(self.walk, end, self.target.point);
                }
                (false, has_moved || follow.is_outdated)
            }
            Approach::Far => (self.is_near(follow), has_moved),
            // The target has stopped, or has jumped.
            _ if !follow.is_target_moving() => (has_moved || !follow.may_rest, follow.is_outdated),
            _ => (self.is_due(DECISION_SECONDS) || follow.is_outdated, false),
        };
        if is_urgent || is_needed && self.is_due(SLOW_DECISION_SECONDS) {
            self.decide(follow);
        } else if follow.may_rest
            && follow.cut_off_by().is_none()
            && follow.aim != Some(self.own.place)
            && self.is_due(DECISION_SECONDS)
            && let Some(station) = self.station_in_place(follow)
        {
            // It has come into range on its way round to a station.
            self.take(follow, Some(station));
            follow.aim = Some(station.place);
        }
    }

    /// Chooses a station if the follower is near, and the node that its path is to lead to.
    fn decide(&mut self, follow: &mut Follow) {
        let (is_near, [x, z]) = (self.is_near(follow), follow.velocity);
        let away = [0, 2].map(|axis| self.target.point[axis] - self.own.point[axis]);
        let closing_speed = -(x * away[0] + z * away[1]) / self.gap().max(f64::MIN_POSITIVE);
        let may_wait = closing_speed >= MIN_CLOSING * libm::hypot(x, z);
        let in_place = (is_near && may_wait).then(|| self.station_in_place(follow)).flatten();
        let station = in_place.or_else(|| is_near.then(|| self.find_station(follow))?);
        let (old_aim, was_cut_off) = (follow.aim, follow.cut_off_by().is_some());
        self.take(follow, station);
        if !is_near {
            follow.approach = Approach::Far;
        }
        follow.may_rest = in_place.is_some() || is_near && !follow.is_target_moving();
        let base = station.or_else(|| self.footing()).unwrap_or(self.target);
        let ahead =
            (!follow.may_rest && follow.is_target_moving()).then(|| self.lead(follow, base));
        let aim = ahead.flatten().unwrap_or(base.place);
        let position = |place| self.agents.grid.position(place);
        let is_good_enough = |&old: &Place| {
            let drift = distance(position(old), position(aim));
            !follow.may_rest
                && !follow.is_resting
                && !was_cut_off
                && drift < DRIFT_PER_GAP * distance(self.own.point, position(aim))
        };
        follow.aim = old_aim.filter(is_good_enough).or(Some(aim));
        (follow.is_resting, follow.is_outdated) = (false, false);
        follow.decided_for = self.target.point;
    }

    /// Gives the follower a station, or with `None` a point outside the others' to queue at.
    fn take(&mut self, follow: &mut Follow, station: Option<Body>) {
        self.taken.retain(|&(other, _)| other != self.index);
        self.taken.extend(station.map(|station| (self.index, station)));
        let outside = || {
            let ring = (self.outermost() + 2.0 * self.own.radius).max(self.first_ring(follow));
            let part = (ring / self.gap()).min(1.0);
            let (own, target) = (self.own.point, self.target.point);
            [0, 1, 2].map(|axis| target[axis] + (own[axis] - target[axis]) * part)
        };
        follow.station = station.map_or_else(outside, |station| station.point);
        follow.approach = station.map_or(Approach::Queueing, |_| Approach::Stationed);
        follow.is_short = distance(follow.station, self.target.point) > self.range(follow);
    }

    /// The follower's own position as a station, if that is in range and the followers needn't pack
    /// tightly.
    fn station_in_place(&self, follow: &Follow) -> Option<Body> {
        let packs = follow.followers > 1 && self.first_ring(follow) == self.contact();
        let is_in_range = self.gap() <= self.range(follow) && !packs;
        let (target, range) = (self.target.point, self.range(follow));
        let station = is_in_range.then(|| self.stations()?.in_place())?;
        station.filter(|station| distance(station.point, target) <= range)
    }

    fn find_station(&self, follow: &Follow) -> Option<Body> {
        let (first, contact, rings) = (self.first_ring(follow), self.contact(), self.rings());
        let (count, width) = (follow.followers as usize, 2.0 * self.own.radius);
        let at_range = (first > contact).then_some(first);
        // On the move it keeps behind and to the sides, and doesn't cut through the others.
        let (turn, least) = match follow.is_target_moving() {
            true if count > 1 => (FRAC_PI_2, self.gap().min(self.outermost()) - 2.0 * width),
            _ => (PI, 0.0),
        };
        let surrounds = !follow.is_target_moving()
            && at_range.is_none()
            && (2..=self.ring_holds(contact)).contains(&count);
        let radii = at_range.into_iter().chain(rings.filter(|&ring| ring >= least));
        let mut stations = self.stations()?;
        if follow.has_caught_up && follow.is_target_moving() {
            let [x, z] = follow.velocity;
            let seconds = TRAILING * self.gap() / libm::hypot(x, z);
            stations.follower.point[0] -= x * seconds;
            stations.follower.point[2] -= z * seconds;
        }
        let spread = surrounds.then(|| stations.spread(contact, count)).flatten();
        spread.or_else(|| stations.in_rings(radii, turn))
    }

    /// The intercept node: where the follower would meet `base`, moving at the target's velocity.
    fn lead(&self, follow: &Follow, base: Body) -> Option<Place> {
        let ([x, z], cell) = (follow.velocity, self.agents.grid.cell);
        let after = |time: f64| [base.point[0] + x * time, base.point[1], base.point[2] + z * time];
        let meets =
            |time| (distance(self.own.point, after(time)) / self.speed()).min(MAX_LEAD_SECONDS);
        // Fixed-point iteration, damped so that it also converges for an approaching target.
        let mut seconds = (0..6).fold(meets(0.0), |time, _| time.midpoint(meets(time)));
        let seconds_a_cell = cell / libm::hypot(x, z);
        if follow.has_caught_up {
            seconds = seconds.max(LEAD_SECONDS).max(MIN_LEAD_CELLS * seconds_a_cell);
        }
        let end = after(seconds.min(MAX_LEAD_CELLS * seconds_a_cell));
        walk_toward(self.walk, base.point, end).map(|(place, _)| place)
    }

    /// Returns true if the follower should rest where it is, because it has long been held up near
    /// a still target, or beside followers that rest there.
    fn settle(&mut self, follow: &mut Follow, nearby: &mut Vec<(Occupant, Place)>) -> bool {
        let (agents, agent, clock) = (&*self.agents, &self.agents[self.index], self.agents.clock);
        let nodes = agent.path.len() as u32;
        // If a detour has just been accepted, progress is measured from the detour's length.
        if nodes == agent.progress.shortest {
            follow.fewest_nodes = follow.fewest_nodes.max(nodes);
        }
        if nodes < follow.fewest_nodes || agent.plan != Plan::Complete || agent.is_on_link {
            let nodes = if agent.plan == Plan::Complete { nodes } else { u32::MAX };
            (follow.fewest_nodes, follow.fewest_at) = (nodes, clock.tick);
        }
        let (cell, width) = (agents.grid.cell, 2.0 * self.own.radius);
        let patience = clock.ticks(SETTLE_SECONDS + 2.0 * cell / self.speed());
        if follow.is_target_moving()
            || clock.tick.saturating_sub(follow.fewest_at) < patience
                && agent.stuck != Some(StuckReason::NoHeadway)
            || !self.is_due(DECISION_SECONDS)
            || self.occupancy.within(self.own.point, 2.0 * width, nearby).is_err()
        {
            return false;
        }
        let is_resting = |&(other, _): &(Occupant, Place)| {
            let Occupant::Agent(id) = other else { return false };
            let theirs = agents.find(id).ok().and_then(|other| agents[other].follow());
            theirs.is_some_and(|it| it.is_resting && it.target == follow.target)
        };
        let is_nearly_there = nodes as f64 * cell <= 2.0 * self.contact() + width;
        if !is_nearly_there && !nearby.iter().any(is_resting) {
            return false;
        }
        if follow.cut_off_by().is_none() {
            let has_station = follow.approach == Approach::Stationed;
            self.take(follow, has_station.then_some(self.own));
            follow.is_short = self.gap() > self.range(follow);
        }
        (follow.station, follow.decided_for) = (self.own.point, self.target.point);
        follow.may_rest = true;
        true
    }

    /// Returns true when the follower has just caught up with a target that moves on.
    fn note_range(&self, follow: &mut Follow) -> bool {
        let range = self.range(follow);
        follow.has_caught_up &= self.gap() <= 1.5 * range + 2.0 * self.agents.grid.cell;
        let catches_up = !follow.has_caught_up
            && !follow.may_rest
            && follow.approach == Approach::Stationed
            && self.gap() <= range
            && self.stations().is_some_and(|it| it.has_line(self.own.point));
        follow.has_caught_up |= catches_up;
        follow.is_short &= !catches_up;
        follow.is_outdated |= catches_up;
        catches_up
    }

    /// The target, moved to the nearest node that the follower can stand on, if any is near.
    fn footing(&self) -> Option<Body> {
        let place = resolve(self.walk, self.target.point.into()).ok()?.found()?;
        Some(Body { place, point: fit_point(self.walk, place, self.target.point), ..self.target })
    }

    fn stations(&self) -> Option<Stations<'_>> {
        let Self { walk, occupancy, index, .. } = *self;
        let (target, follower, taken) = (self.footing()?, self.own, &self.taken[..]);
        Some(Stations { walk, occupancy, target, follower, index, taken })
    }

    /// True in one tick of every `seconds`, which differs from one follower to the next.
    fn is_due(&self, seconds: f64) -> bool {
        let clock = self.agents.clock;
        (clock.tick + u64::from(self.index)).is_multiple_of(clock.ticks(seconds))
    }

    fn is_near(&self, follow: &Follow) -> bool {
        let margin = 4.0 * self.own.radius + NEAR_SECONDS * self.speed();
        let within = |ring: f64| self.gap() <= ring + margin;
        let last_ring = self.contact() + 2.0 * self.own.radius * MAX_RINGS as f64;
        within(self.range(follow)) || within(last_ring) && within(self.outermost())
    }

    fn gap(&self) -> f64 {
        distance(self.own.point, self.target.point)
    }

    fn speed(&self) -> f64 {
        self.agents[self.index].cells_per_second(self.agents.clock) * self.agents.grid.cell
    }

    /// The distance at which the follower stands beside the target.
    fn contact(&self) -> f64 {
        self.own.radius + self.target.radius
    }

    /// The order's range in world units, but at least enough to stand diagonally beside the target.
    fn range(&self, follow: &Follow) -> f64 {
        let cell = self.agents.grid.cell;
        (follow.range_cells * cell).max(self.contact() + cell / 2.0)
    }

    /// The radius of the first ring of stations: just within range if all followers fit there, and
    /// otherwise touching the target.
    fn first_ring(&self, follow: &Follow) -> f64 {
        let at_range = (follow.range_cells - CELL_REACH) * self.agents.grid.cell;
        let has_room = follow.followers as usize <= self.ring_holds(at_range);
        if has_room { at_range.max(self.contact()) } else { self.contact() }
    }

    fn rings(&self) -> impl Iterator<Item = f64> + use<> {
        let (contact, width) = (self.contact(), 2.0 * self.own.radius);
        (0..MAX_RINGS).map(move |ring| contact + ring as f64 * width)
    }

    fn ring_holds(&self, ring: f64) -> usize {
        (PI * ring / self.own.radius) as usize
    }

    /// The distance of the farthest station from the target.
    fn outermost(&self) -> f64 {
        let others = self.taken.iter().filter(|&&(other, _)| other != self.index);
        others.map(|(_, it)| distance(it.point, self.target.point)).fold(0.0, f64::max)
    }
}

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]) * (a[axis] - b[axis])).sum::<f64>().sqrt()
}
