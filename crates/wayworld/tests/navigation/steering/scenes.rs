//! Crowds that are hard to get right, as meshes in metres, and a judge of how they went.
//!
//! The benchmark plays the same scenes with DetourCrowd, so the judge sees only positions.

use std::f64::consts::TAU;

use wayworld::Navigator;
use wayworld::bake::{BakeSettings, Body, BodyId};
use wayworld::crowd::{Agent, Crowd, CrowdSettings, Status};
use wayworld::search::{Path, Profile, Request, Search, Walker};
use wayworld::terrain::{MaterialId, Mesh, MeshSettings, Palette};

pub(crate) const SPEED: f64 = 1.4;
pub(crate) const TICKS_PER_SECOND: f64 = 20.0;
pub(crate) const MAX_SECONDS: f64 = 120.0;
const PERSON: f64 = 0.3;

/// `[x, z]` before the scene is turned.
pub(crate) type Point = [f64; 2];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Trip {
    pub from: Point,
    pub to: Point,
    pub radius: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Bound {
    /// The mean time may be this many times a lone walker's.
    Time(f64),
    /// People a metre a second through a door of this width at x = 0.
    Flow { width: f64, least: f64, most: f64 },
}

#[derive(Clone, Debug)]
pub(crate) struct Scene {
    pub name: &'static str,
    /// Half the floor's size.
    pub extent: Point,
    /// The least and greatest corner of each.
    pub walls: Vec<[Point; 2]>,
    pub trips: Vec<Trip>,
    /// A walker has arrived once it is this near to its goal.
    pub reach: f64,
    pub removes_arrivals: bool,
    pub bound: Bound,
    angle: f64,
    shift: Point,
}

struct Random(u64);

impl Random {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        low + (high - low) * ((mixed ^ mixed >> 29) >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// Ranks of `abreast` that go back from `front` along X, each moved by up to `jitter`.
    fn ranks(
        &mut self,
        count: usize,
        abreast: usize,
        front: f64,
        [depth, width]: Point,
        jitter: f64,
    ) -> Vec<Point> {
        let place = |number: usize| {
            let (rank, file) = ((number / abreast) as f64, (number % abreast) as f64);
            [front + front.signum() * rank * depth, (file - (abreast - 1) as f64 / 2.0) * width]
        };
        (0..count)
            .map(|number| place(number).map(|it| it + self.between(-jitter, jitter)))
            .collect()
    }

    /// Ranks on both sides, who make for the other side.
    fn both_ways(
        &mut self,
        count: usize,
        abreast: usize,
        front: f64,
        spacing: Point,
        to: impl Fn(Point) -> Point,
    ) -> Vec<Trip> {
        let starts = [-front, front].map(|front| self.ranks(count, abreast, front, spacing, 0.08));
        starts
            .concat()
            .into_iter()
            .map(|from| Trip { from, to: to(from), radius: PERSON })
            .collect()
    }
}

/// A wall across the floor with a gap in its middle.
fn gap(x: Point, width: f64, extent: f64) -> Vec<[Point; 2]> {
    vec![[[x[0], -extent], [x[1], -width / 2.0]], [[x[0], width / 2.0], [x[1], extent]]]
}

impl Scene {
    pub(crate) const COUNT: usize = 10;

    /// One of the scenes, turned and with its people shuffled about by a seed.
    pub(crate) fn new(number: usize, seed: u64) -> Self {
        let random = &mut Random(seed << 8 | number as u64);
        let (angle, shift) = (random.between(0.0, TAU), [0; 2].map(|_| random.between(-1.0, 1.0)));
        let scene = |name, extent, walls, trips, bound| Self {
            name,
            extent,
            walls,
            trips,
            reach: 0.5,
            removes_arrivals: true,
            bound,
            angle,
            shift,
        };
        let across = |far: f64| move |[x, z]: Point| [-far * x.signum(), z];
        let corridor = |name, random: &mut Random, width: f64, count| {
            let trips = random.both_ways(count, 4, 5.0, [1.0, width / 4.0], across(31.0));
            let extent = [33.0, width / 2.0 + 0.4];
            scene(name, extent, gap([-33.0, 33.0], width, extent[1]), trips, Bound::Time(1.5))
        };
        match number {
            0 => {
                let trip = |number: u32| {
                    let (sine, cosine) = (f64::from(number) * TAU / 200.0).sin_cos();
                    let from = [cosine, sine].map(|it| 25.0 * it + random.between(-0.05, 0.05));
                    Trip { from, to: [-25.0 * cosine, -25.0 * sine], radius: PERSON }
                };
                let trips = (0..200).map(trip).collect();
                Self {
                    removes_arrivals: false,
                    ..scene("200 cross a circle", [28.0; 2], vec![], trips, Bound::Time(1.5))
                }
            }
            1 => corridor("100 each way in a corridor of 4 m", random, 4.0, 100),
            2 => {
                let starts = random.ranks(100, 10, -2.0, [1.0, 1.0], 0.15).into_iter();
                let trips =
                    starts.map(|from| Trip { from, to: [5.0, 0.0], radius: PERSON }).collect();
                let bound = Bound::Flow { width: 1.2, least: 1.2, most: 1.9 };
                scene(
                    "100 leave by a door of 1.2 m",
                    [13.0, 6.0],
                    gap([-0.1, 0.1], 1.2, 6.0),
                    trips,
                    bound,
                )
            }
            3 => {
                let trips = random.both_ways(10, 5, 3.0, [1.0, 1.0], across(6.0));
                scene(
                    "10 each way through a door of 0.9 m",
                    [8.0, 5.0],
                    gap([-0.1, 0.1], 0.9, 5.0),
                    trips,
                    Bound::Time(3.2),
                )
            }
            4 => {
                let trips = random.both_ways(5, 3, 6.0, [1.0, 1.0], across(9.0));
                scene(
                    "5 each way in a corridor of 0.9 m",
                    [11.0, 5.0],
                    gap([-3.0, 3.0], 0.9, 5.0),
                    trips,
                    Bound::Time(2.1),
                )
            }
            5 => {
                let starts = random.ranks(20, 5, -4.0, [0.9, 1.0], 0.12).into_iter();
                let trips =
                    starts.map(|from| Trip { from, to: [3.0, 0.0], radius: PERSON }).collect();
                let gathering =
                    scene("20 gather at a point", [9.0, 5.0], vec![], trips, Bound::Time(1.5));
                Self { reach: 2.5, removes_arrivals: false, ..gathering }
            }
            6 => {
                let mut trips =
                    random.both_ways(100, 10, 5.0, [3.3, 3.3], |[x, z]| [x - 40.0 * x.signum(), z]);
                for trip in &mut trips {
                    trip.radius = match random.between(0.0, 1.0) {
                        ..0.7 => PERSON,
                        ..0.9 => 0.6,
                        _ => 1.5,
                    };
                }
                Self {
                    removes_arrivals: false,
                    ..scene(
                        "100 each way, of three sizes",
                        [39.0, 20.0],
                        vec![],
                        trips,
                        Bound::Time(1.5),
                    )
                }
            }
            7 => {
                let mut walls = gap([0.0, 6.4], 0.9, 4.0);
                walls.push([[6.0, -1.0], [6.4, 1.0]]);
                let mut trips = Vec::new();
                for (number, outside) in (0..).zip(random.ranks(3, 3, -1.0, [1.0, 1.5], 0.2)) {
                    let inside = [5.5 - f64::from(number), 0.0];
                    trips.push(Trip { from: outside, to: inside, radius: PERSON });
                    trips.push(Trip { from: inside, to: [-5.0, outside[1]], radius: PERSON });
                }
                scene("3 leave a dead end as 3 enter", [6.4, 4.0], walls, trips, Bound::Time(3.2))
            }
            8 => {
                let mut trips = random.both_ways(10, 5, 3.0, [1.0, 1.0], across(8.0));
                let z = random.between(-2.0, 2.0);
                trips.push(Trip { from: [-5.5, z], to: [8.0, z], radius: 0.6 });
                scene(
                    "A wide body among 20 in a door of 1.4 m",
                    [10.0, 5.0],
                    gap([-0.1, 0.1], 1.4, 5.0),
                    trips,
                    Bound::Time(3.2),
                )
            }
            _ => corridor("80 each way in a corridor of 3.2 m", random, 3.2, 80),
        }
    }

    pub(crate) fn to_world(&self, [x, z]: Point, y: f64) -> [f64; 3] {
        let (sine, cosine) = self.angle.sin_cos();
        [x * cosine - z * sine + self.shift[0], y, x * sine + z * cosine + self.shift[1]]
    }

    pub(crate) fn to_scene(&self, [x, _, z]: [f64; 3]) -> Point {
        let ([x, z], (sine, cosine)) =
            ([x - self.shift[0], z - self.shift[1]], self.angle.sin_cos());
        [x * cosine + z * sine, z * cosine - x * sine]
    }

    /// They face outward.
    pub(crate) fn triangles(&self) -> Vec<[[f64; 3]; 3]> {
        const SIDES: [[usize; 4]; 6] =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let floor = ([self.extent.map(|it| -it), self.extent], [-0.2, 0.0]);
        let boxes = self.walls.iter().map(|&wall| (wall, [0.0, 3.0])).chain([floor]);
        let faces = boxes.flat_map(|(corners, heights)| {
            let corner = move |bits: usize| {
                self.to_world([corners[bits & 1][0], corners[bits >> 2][1]], heights[bits >> 1 & 1])
            };
            SIDES.map(|side| side.map(corner))
        });
        faces.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect()
    }

    /// The level with default settings, and each trip's walker.
    fn bake(&self) -> wayworld::Result<(Navigator, Vec<Walker>)> {
        let mut mesh = Mesh::new(Palette::default(), &MeshSettings::default())?;
        mesh.add(self.triangles(), MaterialId::GROUND)?;
        let radii = Vec::from_iter(
            [PERSON, 0.6, 1.5]
                .into_iter()
                .filter(|&radius| self.trips.iter().any(|it| it.radius == radius)),
        );
        let bodies =
            radii.iter().map(|&radius| Body::human(radius.to_string()).with_radius(radius));
        let mut world = Navigator::bake(mesh, &BakeSettings::default().with_bodies(bodies))?;
        let mut walkers = Vec::new();
        for trip in &self.trips {
            let body = radii.iter().position(|&radius| radius == trip.radius).unwrap_or(0);
            let profile = Profile::new(BodyId::from_index(body as u8));
            walkers.push(Walker::new(world.add_profile(&profile)?));
        }
        Ok((world, walkers))
    }

    /// Plays the scene until all have arrived and been still for a while, or for `max_seconds`.
    pub(crate) fn play(&self, max_seconds: f64) -> wayworld::Result<Play> {
        let (mut world, walkers) = self.bake()?;
        let (mut crowd, mut play) = (Crowd::new(&world, CrowdSettings::default()), Play::default());
        let (mut search, mut path, mut ids) = (Search::default(), Path::default(), Vec::new());
        for (trip, walker) in self.trips.iter().zip(walkers) {
            let [from, to] = [trip.from, trip.to].map(|point| self.to_world(point, 0.0));
            world.find_path(&Request::new(from, to).with_walker(walker), &mut search, &mut path)?;
            play.lone_seconds.push((path.length() - self.reach) / SPEED);
            let id = crowd.spawn(&world, Agent::at(from).with_walker(walker).with_speed(SPEED))?;
            crowd.go(&world, id, to)?;
            ids.push(Some(id));
        }
        let mut still_ticks = 0;
        while (play.frames.len() as f64) < max_seconds * TICKS_PER_SECOND && still_ticks < 100 {
            let mut frame = Vec::new();
            for (id, trip) in ids.iter_mut().zip(&self.trips) {
                let agent = id.map(|id| crowd.agent(id)).transpose()?;
                let point = agent.map(|agent| self.to_scene(agent.pose(1.0).position));
                frame.push(point);
                let has_left = self.removes_arrivals
                    && point.is_some_and(|it| distance(it, trip.to) <= self.reach);
                id.take_if(|_| has_left).map(|id| crowd.despawn(id)).transpose()?;
            }
            let is_idle = crowd.agents().all(|agent| agent.status() == Status::Idle);
            still_ticks =
                if is_idle && play.frames.last() == Some(&frame) { still_ticks + 1 } else { 0 };
            play.frames.push(frame);
            crowd.tick(&mut world)?;
        }
        Ok(play)
    }

    /// How far a body on a point is inside a wall or over the floor's edge.
    fn trespass(&self, [x, z]: Point, radius: f64) -> f64 {
        let outside = |at: f64, low: f64, high: f64| (low - at).max(at - high).max(0.0);
        let gaps = self
            .walls
            .iter()
            .map(|[low, high]| outside(x, low[0], high[0]).hypot(outside(z, low[1], high[1])));
        radius - gaps.fold((self.extent[0] - x.abs()).min(self.extent[1] - z.abs()), f64::min)
    }

    pub(crate) fn judge(&self, frames: &[Frame], lone_seconds: &[f64]) -> Verdict {
        let (mut overlaps, mut accelerations, mut trespass) = (Vec::new(), Vec::new(), 0.0_f64);
        for frame in frames {
            let present = frame
                .iter()
                .zip(&self.trips)
                .filter_map(|(point, trip)| Some(((*point)?, trip.radius)));
            let mut bodies = Vec::from_iter(present);
            bodies.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
            let first = overlaps.len();
            overlaps.resize(first + bodies.len(), 0.0_f64);
            for (one, &(point, radius)) in bodies.iter().enumerate() {
                trespass = trespass.max(self.trespass(point, radius));
                for other in (one + 1..bodies.len())
                    .take_while(|&it| bodies[it].0[0] - point[0] < radius + 1.5)
                {
                    let overlap =
                        1.0 - distance(point, bodies[other].0) / (radius + bodies[other].1);
                    [one, other]
                        .into_iter()
                        .for_each(|it| overlaps[first + it] = overlaps[first + it].max(overlap));
                }
            }
        }
        for frames in frames.windows(3) {
            let moves = (0..self.trips.len())
                .filter_map(|it| Some([frames[0][it]?, frames[1][it]?, frames[2][it]?]));
            let change =
                |[a, b, c]: [Point; 3]| distance([a[0] + c[0], a[1] + c[1]], b.map(|it| 2.0 * it));
            accelerations.extend(
                moves
                    .filter(|[a, b, c]| a != b || b != c)
                    .map(|it| change(it) * TICKS_PER_SECOND.powi(2)),
            );
        }
        let first_time = |walker: usize, test: &dyn Fn(Point) -> bool| {
            frames
                .iter()
                .position(|frame| frame[walker].is_some_and(test))
                .map(|tick| tick as f64 / TICKS_PER_SECOND)
        };
        let arrival = |(walker, trip): (usize, &Trip)| {
            Some((
                first_time(walker, &|it| distance(it, trip.to) <= self.reach)?,
                lone_seconds[walker],
            ))
        };
        let arrivals = Vec::from_iter(self.trips.iter().enumerate().filter_map(arrival));
        let score = match self.bound {
            Bound::Time(_) => {
                arrivals.iter().map(|it| it.0).sum::<f64>()
                    / arrivals.iter().map(|it| it.1).sum::<f64>()
            }
            Bound::Flow { width, .. } => {
                let mut times = Vec::from_iter(
                    (0..self.trips.len()).filter_map(|it| first_time(it, &|[x, _]| x > 0.0)),
                );
                0.8 * times.len() as f64
                    / (percentile(&mut times, 0.9) - percentile(&mut times, 0.1))
                    / width
            }
        };
        let last_seconds = frames.len().saturating_sub(5 * TICKS_PER_SECOND as usize);
        Verdict {
            arrived: arrivals.len() as f64 / self.trips.len() as f64,
            score,
            overlap_p99: percentile(&mut overlaps, 0.99),
            worst_overlap: percentile(&mut overlaps, 1.0),
            trespass,
            acceleration_p99: percentile(&mut accelerations, 0.99),
            is_at_rest: frames[last_seconds..].windows(2).all(|pair| pair[0] == pair[1]),
        }
    }
}

/// Where each walker is after a tick, unless it has been removed.
pub(crate) type Frame = Vec<Option<Point>>;

#[derive(Default)]
pub(crate) struct Play {
    pub frames: Vec<Frame>,
    /// What each walker would take alone.
    pub lone_seconds: Vec<f64>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Verdict {
    /// The share of the walkers.
    pub arrived: f64,
    /// The figure that the scene's [`Bound`] is on.
    pub score: f64,
    /// Each walker's deepest in each tick, as a share of the two radii.
    pub overlap_p99: f64,
    pub worst_overlap: f64,
    /// The farthest that a body was inside a wall.
    pub trespass: f64,
    /// Of those that move.
    pub acceleration_p99: f64,
    /// Nobody moved at all in the last five seconds.
    pub is_at_rest: bool,
}

impl Verdict {
    pub(crate) fn is_within(&self, bound: Bound) -> bool {
        let is_quick = match bound {
            Bound::Time(most) => self.score <= most,
            Bound::Flow { least, most, .. } => (least..=most).contains(&self.score),
        };
        (self.arrived == 1.0 && is_quick && self.is_at_rest)
            && (self.overlap_p99 <= 0.08 && self.worst_overlap <= 0.35)
            && (self.trespass <= 0.08 && self.acceleration_p99 < 9.0)
    }
}

pub(crate) fn distance(from: Point, to: Point) -> f64 {
    ((from[0] - to[0]).powi(2) + (from[1] - to[1]).powi(2)).sqrt()
}

fn percentile(values: &mut [f64], share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    *values.select_nth_unstable_by((last as f64 * share) as usize, f64::total_cmp).1
}
