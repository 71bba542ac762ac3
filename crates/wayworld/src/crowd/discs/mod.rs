//! The state of the agents that steer. Each is a disc with a position and a velocity, and holds no
//! node.

mod bodies;
mod footroom;
mod vector;

pub(crate) use bodies::{Bodies, Body, Role};
pub(crate) use footroom::{Footroom, Leeway, Walls, is_narrow};
use serde::{Deserialize, Serialize};
pub(crate) use vector::Vector;

use super::agent::{Handling, Movement};
use super::motion::Pose;
use crate::base::space::hash::FastMap;
use crate::base::space::{Grid, Place, Volume};
use crate::level::terrain::TerrainKind;
use crate::navigation::search::Walk;

/// The least radius of a disc, in cells. On a mesh, a body that has a radius keeps its own.
const MIN_RADIUS_CELLS: f64 = 0.35;
/// The bucket size of `Discs::fresh`, in cells.
const FRESH_BUCKET_CELLS: f64 = 4.0;
/// A disc may be placed overlapping another by this fraction of its radius. Contacts then push the
/// two apart.
const PUT_DOWN_OVERLAP: f32 = 0.5;

/// Limits on the lengths and speeds of a disc from a save, far above those of any real body.
const MAX_SAVED_CELLS: f32 = 1024.0;
const MAX_SAVED_CELLS_PER_SECOND: f32 = 1e7;

/// How long a disc must be left alone before it first tries to go back to its goal.
const PATIENCE_SECONDS: f32 = 1.0;

/// An upright cylinder, in world units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Size {
    pub radius: f32,
    pub height: f32,
}

impl Size {
    pub(crate) fn of(walk: &Walk<'_>) -> Self {
        let (fit, grid) = (&walk.view.layout.fits[walk.rules.body], &walk.rules.grid);
        let least = if walk.view.layout.terrain.is_mesh() && fit.radius > 0.0 {
            0.0
        } else {
            MIN_RADIUS_CELLS
        };
        Self {
            radius: (fit.radius.max(least) * grid.cell) as f32,
            // Below the full height, so that a disc whose Y is being smoothed clears the next
            // floor.
            height: (0.8 * f64::from(fit.height) * grid.height_step) as f32,
        }
    }

    /// The size of the smallest stepping agent.
    pub(crate) fn least(grid: &Grid) -> Self {
        Self { radius: (MIN_RADIUS_CELLS * grid.cell) as f32, height: grid.cell as f32 }
    }

    /// The smaller cylinder that must be free for a disc to be placed on a chosen spot.
    pub(crate) fn core(self) -> Self {
        Self { radius: self.radius * (1.0 - PUT_DOWN_OVERLAP), ..self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Activity {
    #[default]
    Unplaced,
    /// It is left alone until an order, a change or a neighbour wakes it.
    Asleep,
    Awake,
    /// It is on a link, and follows its agent's `Motion`.
    Crossing,
}

/// Why a disc is moving, or standing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Purpose {
    #[default]
    Rest,
    Hold,
    /// It follows its path.
    Travel,
    /// It follows a path back to the goal that it was pushed off.
    Return,
    /// It keeps the velocity that the game asked for.
    Move(Vector),
}

/// How the path continues after `Course::aim`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Beyond {
    /// It goes on straight.
    Straight,
    Bend,
    Link,
    #[default]
    End,
}

/// The straight stretch of its path that a disc is on. `aim` is the point that it steers for.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Course {
    pub aim: [f64; 3],
    pub direction: Vector,
    /// The direction of the path after the aim.
    pub onward: Vector,
    pub beyond: Beyond,
    /// How many nodes of the path come after the aim.
    pub nodes_after: u32,
    /// The most that its speed may be at the aim.
    pub exit_speed: f32,
    /// A wall is between it and the straight line, so it aims only a little ahead.
    pub hugs_path: bool,
    /// How far it keeps from the link that it waits for, so that others can get off.
    pub standoff: f32,
}

/// How a disc departs from its preferred velocity to avoid others, as of its last decision.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Swerve {
    /// The sine of its turn to the right.
    pub veer: f32,
    pub sidestep: Vector,
    /// The share of its speed that it gives up, to keep its distance.
    pub braking: f32,
}

/// A disc's right-of-way state, which `steering::right_of_way` explains. The `_time` fields are the
/// seconds until each claim expires.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Precedence {
    /// The claim that it got on entering a narrow place.
    pub ticket: u64,
    pub ticket_time: f32,
    /// The claim inherited from the body that this disc is making way for.
    pub carried: u64,
    pub carried_time: f32,
    /// The direction in which it backs off for that body, or zero.
    pub retreat: Vector,
    /// The seconds for which a wall has stopped its retreat.
    pub cornered_for: f32,
}

/// How often a disc has lost its path, and what it does about that.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PathLosses {
    /// How often it has lost its path since it last made clear progress, and the fewest nodes that
    /// its path had at any of those times.
    pub losses: u8,
    pub fewest_nodes: u32,
    /// How many more nodes it visits one by one, without cutting corners. See `steering::tracing`.
    pub nodes_to_trace: u32,
}

/// The ground under a disc, as a plane through its node.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Floor {
    /// A copy of the agent's place, which saves most steps a cache miss.
    pub place: Place,
    pub center: [f64; 3],
    pub slope: Vector,
    /// The disc's height above the floor, which decays to smooth a step or a drop.
    pub lag: f32,
    #[serde(skip)]
    pub plain: Option<PlainArea>,
}

/// A box of flat, open stacks of one terrain kind, which a disc crosses without reading nodes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlainArea {
    /// The least and the greatest `[x, z]` of its columns.
    pub min: [i32; 2],
    pub max: [i32; 2],
    pub kind: TerrainKind,
}

/// The goal that a disc has reached, and goes back to.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Home {
    pub place: Place,
    pub point: [f64; 3],
    /// How many seconds the disc must be left alone before it tries to go back. Each failure
    /// doubles this.
    pub patience: f32,
    /// How far from `point` still counts as home, since others or failed tries have kept the disc
    /// off it.
    pub slack: f32,
    /// The goal has only this spot, so any agent with the same goal has an equal right to it.
    pub is_only_end: bool,
}

impl Home {
    pub(crate) fn new(place: Place, point: [f64; 3]) -> Self {
        Self { place, point, patience: PATIENCE_SECONDS, slack: 0.0, is_only_end: false }
    }

    /// Resets the back-off after failed returns. Call it when the land has changed.
    pub(crate) fn forget_failures(&mut self) {
        if self.patience > PATIENCE_SECONDS {
            (self.patience, self.slack) = (PATIENCE_SECONDS, 0.0);
        }
    }
}

/// One steering agent. Lengths are in world units, and times in seconds. The fields that every step
/// reads come first, for the cache.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Disc {
    pub activity: Activity,
    /// Its order, path or settings have changed since its last step.
    pub is_disturbed: bool,
    /// `floor` and `footroom` are up to date.
    #[serde(skip)]
    pub is_surveyed: bool,
    /// It is alone on open ground, and keeps its velocity until its next decision.
    #[serde(skip)]
    pub is_coasting: bool,
    pub is_driven: bool,
    pub is_follower: bool,
    pub priority: u8,
    /// Its last decision found nobody near enough to touch before the next.
    pub is_alone: bool,
    pub position: [f64; 3],
    /// Where it was and how it faced when the last tick began.
    pub previous: [f64; 3],
    pub old_facing: Vector,
    pub facing: Vector,
    pub velocity: Vector,
    /// Its top speed on its node.
    pub speed: f32,
    /// A copy of the generation of its agent's id.
    #[serde(skip)]
    pub generation: u32,
    /// `None` on open ground.
    #[serde(skip)]
    pub footroom: Option<Box<Footroom>>,
    pub floor: Floor,
    /// The velocity that it would have if it were alone.
    #[serde(skip)]
    pub preferred: Vector,
    pub size: Size,
    /// The distance that its centre keeps from walls, if the bake doesn't allow for its radius.
    pub inset: f32,
    pub climb: f32,
    /// The top speed that its group, or the target that it follows, allows it.
    pub speed_limit: Option<f32>,
    pub acceleration: f32,
    pub turn_rate: f32,
    pub purpose: Purpose,
    pub course: Course,
    pub swerve: Swerve,
    pub precedence: Precedence,
    /// How long it has made little headway or, while it rests, how long it has stood still.
    pub still_for: f32,
    /// How long a wall has blocked it head-on.
    pub walled_for: f32,
    /// How long its decisions have found it alone, and making way for nobody.
    pub alone_for: f32,
    pub caution: PathLosses,
    /// Its last decision found it stalled behind somebody.
    pub is_obstructed: bool,
    /// It overlaps another so deeply that parting matters more than moving smoothly.
    #[serde(default)]
    pub is_crushed: bool,
    /// It is on a link, and the last tick left a body that can't be pushed at the link's end.
    #[serde(default)]
    pub is_landing_taken: bool,
    /// It queues behind others for the goal that they share, and so doesn't ask them to make way.
    pub is_gathering: bool,
    /// The last tick in which a follower was closing in on this disc.
    #[serde(skip)]
    pub followed_at: Option<u64>,
    /// The way that it turns to face once it has arrived.
    pub final_facing: Option<Vector>,
    /// The position from an `Order::SetPosition` that has yet to be applied.
    pub written: Option<[f64; 3]>,
    pub home: Option<Home>,
    pub handling: Handling,
}

impl Disc {
    pub(crate) fn new(handling: Handling, size: Size) -> Self {
        let (is_driven, facing) =
            (handling.movement == Movement::Driven, Vector { x: 0.0, z: 1.0 });
        Self { handling, is_driven, size, facing, old_facing: facing, ..Self::default() }
    }

    pub(crate) fn pose(&self, fraction: f64) -> Pose {
        let fraction = if fraction.is_nan() { 1.0 } else { fraction.clamp(0.0, 1.0) };
        let (from, to) = (self.previous, self.position);
        let facing = self.facing + (self.old_facing - self.facing) * (1.0 - fraction) as f32;
        Pose {
            position: [0, 1, 2].map(|axis| to[axis] + (from[axis] - to[axis]) * (1.0 - fraction)),
            heading: libm::atan2f(facing.x, facing.z),
            is_moving: from != to,
        }
    }

    #[inline]
    pub(crate) fn walls(&self) -> Walls {
        self.footroom.as_ref().map_or_else(Walls::default, |footroom| footroom.walls)
    }

    #[inline]
    pub(crate) fn is_tracing(&self) -> bool {
        self.caution.nodes_to_trace > 0 && matches!(self.purpose, Purpose::Travel | Purpose::Return)
    }

    /// About the longest that it takes to stop, turn round and get going again.
    pub(crate) fn maneuver_seconds(&self) -> f32 {
        2.0 * self.speed / self.acceleration + std::f32::consts::PI / self.turn_rate
    }

    pub(crate) fn wake(&mut self) {
        if self.activity == Activity::Asleep {
            (self.activity, self.still_for) = (Activity::Awake, 0.0);
        }
    }

    fn overlaps(&self, point: [f64; 3], size: Size) -> bool {
        let rise = (point[1] - self.position[1]) as f32;
        self.activity != Activity::Unplaced
            && (-size.height..self.size.height).contains(&rise)
            && Vector::between(self.position, point).length() < self.size.radius + size.radius
    }

    /// Checks that a disc from a save has values with which no step overflows or takes long.
    pub(crate) fn is_plausible(&self, grid: &Grid, place: Place) -> bool {
        let points = [self.position, self.previous, self.course.aim, self.floor.center];
        let others = self.written.into_iter().chain(self.home.map(|home| home.point));
        let Self { velocity, facing, old_facing, course, swerve, precedence, floor, .. } = self;
        let asked = if let Purpose::Move(asked) = self.purpose { asked } else { Vector::ZERO };
        let cells = [*velocity, asked, swerve.sidestep].map(|it| it.length() / grid.cell as f32);
        let units =
            [*facing, *old_facing, course.direction, precedence.retreat].map(Vector::length);
        let lengths =
            [self.size.radius, self.inset, course.standoff, self.home.map_or(0.0, |it| it.slack)];
        let rates = [self.speed, self.speed_limit.unwrap_or(0.0), course.exit_speed];
        let is_within = |limit: f32| move |it: f32| (0.0..limit).contains(&(it / grid.cell as f32));
        lengths.into_iter().all(is_within(MAX_SAVED_CELLS))
            && rates.into_iter().all(is_within(MAX_SAVED_CELLS_PER_SECOND))
            && points.into_iter().chain(others).all(|point| grid.place_at(point).is_ok())
            && floor.place == place
            && self.final_facing.is_none_or(|facing| facing.length() < 1.1)
            && self.home.is_none_or(|home| home.place.checked().is_ok())
            && (self.is_driven
                || Vector::between(self.position, grid.position(place)).length() < 1e6)
            && cells.into_iter().chain([floor.slope.length(), floor.lag.abs()]).all(|it| it < 1e9)
            && units.into_iter().chain([swerve.veer.abs(), swerve.braking.abs()]).all(|it| it < 1.1)
    }
}

/// The discs of a crowd, by their agents' indices.
#[derive(Debug, Default)]
pub(crate) struct Discs {
    /// Indexed by agent, up to the highest index that has had a disc.
    pub all: Vec<Option<Disc>>,
    pub count: usize,
    /// The sorted indices of the discs on links. Some may have left their links since.
    pub crossing: Vec<u32>,
    /// As of the start of the last step. Each disc is still within its body's reach, unless it is
    /// in `fresh`.
    pub bodies: Bodies,
    /// The discs that have been placed since the last step, listed in each bucket that they touch.
    fresh: FastMap<[i64; 2], Vec<u32>>,
}

impl Discs {
    #[inline]
    pub(crate) fn get(&self, index: u32) -> Option<&Disc> {
        self.all.get(index as usize)?.as_ref()
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, index: u32) -> Option<&mut Disc> {
        self.all.get_mut(index as usize)?.as_mut()
    }

    pub(crate) fn insert(&mut self, index: u32, disc: Disc) {
        self.all.resize(self.all.len().max(index as usize + 1), None);
        self.crossing.extend((disc.activity == Activity::Crossing).then_some(index));
        self.count += usize::from(self.all[index as usize].replace(disc).is_none());
    }

    pub(crate) fn remove(&mut self, index: u32) {
        self.count -=
            usize::from(self.all.get_mut(index as usize).and_then(Option::take).is_some());
    }

    /// Wakes a disc, and has it read its agent's task and path again. False if there is no disc.
    #[inline]
    pub(crate) fn disturb(&mut self, index: u32) -> bool {
        let Some(disc) = self.get_mut(index) else { return false };
        disc.is_disturbed = true;
        disc.wake();
        true
    }

    /// Stands a disc on a point of a node, which it takes up if `is_placed`.
    pub(crate) fn put(
        &mut self,
        grid: &Grid,
        index: u32,
        (place, point): (Place, [f64; 3]),
        is_placed: bool,
    ) {
        let Some(disc) = self.get_mut(index) else { return };
        disc.activity = if is_placed { Activity::Awake } else { Activity::Unplaced };
        (disc.position, disc.previous, disc.velocity) = (point, point, Vector::ZERO);
        disc.floor = Floor { place, center: grid.position(place), ..Floor::default() };
        (disc.precedence, disc.swerve) = Default::default();
        (disc.is_surveyed, disc.is_disturbed, disc.home, disc.written) = (false, true, None, None);
        self.list_as_fresh(grid, index);
    }

    /// Lets [`overlapping`](Self::overlapping) find a disc that has got to its place without a
    /// step.
    pub(crate) fn list_as_fresh(&mut self, grid: &Grid, index: u32) {
        let Some(disc) = self.get(index) else { return };
        for bucket in fresh_buckets(grid, disc.position, disc.size.radius) {
            self.fresh.entry(bucket).or_default().push(index);
        }
    }

    pub(crate) fn index_bodies(&mut self, grid: &Grid) {
        self.bodies.index(grid.cell);
        self.fresh.clear();
    }

    /// The lowest index among the discs that overlap a body at `point` and that `counts` accepts.
    pub(crate) fn overlapping(
        &self,
        grid: &Grid,
        (point, size): ([f64; 3], Size),
        counts: impl Fn(u32, &Disc) -> bool,
    ) -> Option<u32> {
        let mut found = None;
        let mut test = |index: u32| {
            if self.get(index).is_some_and(|disc| disc.overlaps(point, size) && counts(index, disc))
            {
                found = Some(found.map_or(index, |other: u32| other.min(index)));
            }
        };
        self.bodies.each_near([point[0], point[2]], size.radius, &mut test);
        if !self.fresh.is_empty() {
            let lists =
                fresh_buckets(grid, point, size.radius).filter_map(|it| self.fresh.get(&it));
            lists.flatten().copied().for_each(test);
        }
        found
    }

    /// Whether a body on a point would overlap one that rests and that nothing can push, as of the
    /// last step. `except` is the index of a disc that doesn't count.
    pub(crate) fn is_fixed_at(&self, point: [f64; 3], size: Size, except: u32) -> bool {
        self.fixed_at(point, size, except).is_some()
    }

    /// The id of the body that [`is_fixed_at`](Self::is_fixed_at) finds.
    pub(crate) fn fixed_at(&self, [x, y, z]: [f64; 3], size: Size, except: u32) -> Option<u32> {
        let probe = Body { x, z, foot: y as f32, height: size.height, ..Body::default() };
        let mut found = None;
        self.bodies.each_near([x, z], size.radius, |id| {
            let body = &self.bodies.all[id as usize];
            let is_hit = id != except
                && body.role == Role::Fixed
                && body.is_resting()
                && probe.is_level_with(body)
                && probe.offset_to(body).length() < 0.98 * (size.radius + body.radius);
            found = found.or(is_hit.then_some(id));
        });
        found
    }

    /// Invalidates the cached floor and footroom of the discs in these volumes.
    pub(crate) fn forget_land(&mut self, volumes: &[Volume]) {
        for disc in self.all.iter_mut().flatten() {
            disc.is_surveyed &= !volumes.iter().any(|volume| volume.contains(disc.floor.place));
        }
    }
}

fn fresh_buckets(
    grid: &Grid,
    [x, _, z]: [f64; 3],
    radius: f32,
) -> impl Iterator<Item = [i64; 2]> + use<> {
    let side = FRESH_BUCKET_CELLS * grid.cell;
    let span = move |at: f64| {
        let bucket = |edge: f64| (edge / side).floor() as i64;
        bucket(at - f64::from(radius))..=bucket(at + f64::from(radius))
    };
    span(z).flat_map(move |z| span(x).map(move |x| [x, z]))
}
