//! Why there is no route.
//!
//! The land round the goal is baked again for bodies that each have one limit eased, until one gets
//! through. The *barrier* is where its route last leaves the ground that the real body can reach.
//! Small bakes round that then find the least easing that passes it. So every answer is the bake's
//! own, and no rule of standing or stepping is repeated here.

mod limit;
mod trial;

use std::collections::HashMap;
use std::ops::RangeInclusive;

use wayworld::bake::Body;
use wayworld::graph::{Link, Obstacle, ObstacleId, Volume};
use wayworld::search::{Fault, Reach, Request, Search, Walker};
use wayworld::space::Place;
use wayworld::terrain::Area;
use wayworld::{PinnedView, Result};

use self::limit::{Limit, trials};
use self::trial::{Excerpt, Way};
use crate::background::IsWanted;
use crate::space::{PageSpace, area_around, bounds, distance};

/// How far from the goal the cause is looked for, in cells.
const SEARCH_REACH: f64 = 256.0;
/// How much land round a barrier is baked to measure it, in cells.
const BARRIER_MARGIN: f64 = 16.0;
/// Obstacles near a barrier that are tried as its cause.
const MAX_SUSPECTS: usize = 16;

/// A request that has no route, with a snapshot of its world. Points are in world units.
pub(crate) struct Question {
    pub(crate) view: PinnedView,
    pub(crate) space: PageSpace,
    pub(crate) links: Vec<Link>,
    pub(crate) obstacles: Vec<(ObstacleId, Obstacle)>,
    pub(crate) walker: Walker,
    pub(crate) body: Body,
    pub(crate) start: Place,
    /// The nearest that the walker gets to the goal.
    pub(crate) nearest: Place,
    pub(crate) goal: [f64; 3],
}

/// The first thing in the way.
#[derive(Default)]
pub(crate) struct Cause {
    pub(crate) text: String,
    /// The stretch that the body can't pass, in world units.
    pub(crate) barrier: Vec<[f64; 3]>,
    pub(crate) obstacle: Option<ObstacleId>,
    /// The nearest body that does pass it.
    pub(crate) able_body: Option<Body>,
}

/// Where a trial looks for a route.
struct Site {
    excerpt: Excerpt,
    starts: Vec<[f64; 3]>,
    goal: [f64; 3],
}

struct Inquiry<'a> {
    question: &'a Question,
    is_wanted: IsWanted<'a>,
    /// Whether the start leads to each island that has been asked about, if doors are open.
    islands: HashMap<u32, bool>,
    search: Search,
}

impl Question {
    pub(crate) fn answer(&self, is_wanted: IsWanted<'_>) -> Result<Cause> {
        Inquiry { question: self, is_wanted, islands: HashMap::new(), search: Search::default() }
            .run()
    }

    fn site(&self, starts: Vec<[f64; 3]>, goal: [f64; 3], near: &[[f64; 3]], cells: f64) -> Site {
        let (space, level) = (&self.space, self.view.inspect_terrain());
        let (reach, bounds) =
            ((cells * space.grid.cell() / space.scale[0]) as i32, bounds(&*level));
        let around = |point: [f64; 3]| {
            let [x, _, z] = space.voxel(space.local(point));
            area_around([x, z], reach + 1, bounds)
        };
        let area = near.iter().copied().map(around).fold(around(goal), Area::union);
        Site { excerpt: Excerpt { level, area }, starts, goal }
    }
}

impl Inquiry<'_> {
    fn run(&mut self) -> Result<Cause> {
        let Question { view, body, start, nearest, goal, space, walker, .. } = self.question;
        let starts = vec![view.position(*walker, *start)?, view.position(*walker, *nearest)?];
        let site = self.question.site(starts, *goal, &[], SEARCH_REACH);
        let [x, _, z] = space.voxel(space.node(*nearest));
        if !site.excerpt.area.contains([x, z]) {
            let text = format!(
                "There is no route. The body gets no nearer than {SEARCH_REACH} cells, which is too \
                 far to look for the cause. Try a goal near the end of its way."
            );
            return Ok(Cause { text, ..Cause::default() });
        }
        if let Some(way) = self.try_body(body, &site)? {
            return self.blame_fixture(way);
        }
        // Where a body with nearly every limit eased finds no way, most trials can be spared.
        let trials = trials(body, view.palette(), &space.grid);
        let is_apart = |&(limit, value): &(Limit, f64)| limit == Limit::Height || value == 0.0;
        let shared = trials.iter().filter(|trial| !is_apart(trial));
        let ablest =
            shared.fold(body.clone(), |body, &(it, value)| it.set(&body, value, &space.grid));
        let ablest_way = self.try_body(&ablest, &site)?.map(|way| way.points());
        let worthwhile = trials.iter().copied().filter(|it| ablest_way.is_some() || is_apart(it));
        if let Some(cause) = self.try_limits(worthwhile, &site)? {
            return Ok(cause);
        }
        let Some(points) = ablest_way else {
            let text = match view.snap(*walker, *goal)? {
                Some(_) => {
                    "The goal is walled off: no narrow gap, high step or low ceiling near it leads there."
                }
                None => "There is no floor to stand on at the goal.",
            };
            return Ok(Cause { text: text.into(), ..Cause::default() });
        };
        // No one limit opens the whole way, but one may open its first barrier.
        let barrier = &points[self.barrier(&points)?];
        let site = self.site_of(barrier)?;
        let cause = self.try_limits(trials.into_iter(), &site)?;
        let text = "More than one of the body's limits keeps it from passing here.".into();
        Ok(cause.unwrap_or(Cause { text, barrier: barrier.to_vec(), ..Cause::default() }))
    }

    fn try_body(&self, body: &Body, site: &Site) -> Result<Option<Way>> {
        let Question { space, links, body: own, .. } = self.question;
        if !(self.is_wanted)() {
            return Ok(None);
        }
        let body = (body, body.radius() == own.radius());
        Way::find(&site.excerpt, body, (space.grid, links), &site.starts, site.goal)
    }

    fn try_limits(
        &mut self,
        trials: impl Iterator<Item = (Limit, f64)>,
        site: &Site,
    ) -> Result<Option<Cause>> {
        let Question { body, space, .. } = self.question;
        for (limit, value) in trials {
            if let Some(way) = self.try_body(&limit.set(body, value, &space.grid), site)? {
                return self.measure(limit, value, way.points()).map(Some);
            }
        }
        Ok(None)
    }

    /// Bisects between the body's own value of a limit and one that has passed along `points`.
    fn measure(
        &mut self,
        limit: Limit,
        mut passing: f64,
        mut points: Vec<[f64; 3]>,
    ) -> Result<Cause> {
        let Question { body, space: PageSpace { grid, .. }, .. } = self.question;
        let barrier = self.barrier(&points)?;
        let site = self.site_of(&points[barrier])?;
        if let Some(way) = self.try_body(body, &site)? {
            return self.blame_fixture(way);
        }
        let (mut failing, resolution) = (limit.of(body), limit.resolution(grid));
        loop {
            let value = (failing.midpoint(passing) / resolution).round() * resolution;
            let value = (value * 1e6).round() / 1e6;
            if (value - failing) * (passing - value) < 1e-9 {
                break;
            }
            match self.try_body(&limit.set(body, value, grid), &site)? {
                Some(way) => (passing, points) = (value, way.points()),
                None => failing = value,
            }
        }
        let (able, barrier) =
            (limit.set(body, passing, grid), points[self.barrier(&points)?].to_vec());
        Ok(Cause { text: limit.blame(body, &able), barrier, obstacle: None, able_body: Some(able) })
    }

    /// Finds what the game has put on a way that the level leaves open to the body itself.
    fn blame_fixture(&mut self, mut way: Way) -> Result<Cause> {
        let (Question { view, walker, obstacles, .. }, points) = (self.question, way.points());
        let stretch = self.barrier(&points)?;
        let (barrier, places) = (points[stretch.clone()].to_vec(), &way.route.places()[stretch]);
        let mut suspects = Vec::from_iter(obstacles.iter().filter(|(_, it)| !it.is_walkable()));
        let away = |obstacle: &Obstacle| distance(obstacle.transform().position, barrier[0]);
        suspects.sort_by(|a, b| away(&a.1).total_cmp(&away(&b.1)));
        for (id, obstacle) in suspects.into_iter().take(MAX_SUSPECTS) {
            way.world.add_obstacle(obstacle.clone())?;
            if way.world.check_route(Walker::default(), places)?.is_err() {
                let text = "An obstacle is in the way.".into();
                return Ok(Cause { text, barrier, obstacle: Some(*id), able_body: None });
            }
        }
        let text = match view.check_route(*walker, places)?.map_err(|step| step.fault) {
            Err(Fault::Blocked) => "A prop, or a block that the game has set, is in the way.",
            Err(Fault::Door(_)) => "A door lets nobody through in this direction.",
            _ => "The way leads over ground or a link that the walker's profile keeps off.",
        };
        Ok(Cause { text: text.into(), barrier, ..Cause::default() })
    }

    /// The stretch of a way from its last point that the real body reaches to its next real floor.
    fn barrier(&mut self, points: &[[f64; 3]]) -> Result<RangeInclusive<usize>> {
        let (mut last_reached, mut next_floor) = (0, points.len() - 1);
        for (index, &point) in points.iter().enumerate().rev() {
            match self.floor_at(point)? {
                Some((_, true)) => {
                    last_reached = index;
                    break;
                }
                Some((_, false)) => next_floor = index,
                None => {}
            }
        }
        Ok(last_reached..=next_floor.max(last_reached))
    }

    /// The land round a barrier, to be crossed from the real floor at one end to that at the other.
    fn site_of(&mut self, barrier: &[[f64; 3]]) -> Result<Site> {
        let Question { view, walker, .. } = self.question;
        let mut footing = |point| match self.floor_at(point)? {
            Some((floor, _)) => view.position(*walker, floor),
            None => Ok(point),
        };
        let [start, goal] = [footing(barrier[0])?, footing(barrier[barrier.len() - 1])?];
        Ok(self.question.site(vec![start], goal, barrier, BARRIER_MARGIN))
    }

    /// The real body's open node at a point of a trial's route, and whether the start leads there.
    fn floor_at(&mut self, point: [f64; 3]) -> Result<Option<(Place, bool)>> {
        let Question { view, walker, body, start, space, .. } = self.question;
        let is_level = |&floor: &Place| {
            (space.grid.position(floor)[1] - point[1]).abs() <= body.climb() + 1e-6
        };
        // Land that is not loaded has no floor that the walker can reach.
        let Some(floor) = view.snap(*walker, point).ok().flatten().filter(is_level) else {
            return Ok(None);
        };
        let mut nodes = Vec::new();
        view.inspect_nodes(*walker, Volume::new(floor, floor), &mut nodes)?;
        let Some(node) = nodes.first().filter(|node| !node.is_blocked) else { return Ok(None) };
        if !self.islands.contains_key(&node.island) {
            let reach =
                view.reach(&Request::new(*start, floor).with_walker(*walker), &mut self.search)?;
            self.islands
                .insert(node.island, matches!(reach, Reach::Reachable | Reach::BehindDoor(_)));
        }
        Ok(Some((floor, self.islands[&node.island])))
    }
}
