//! Explains why there is no route.
//!
//! The area around the goal is baked again for trial bodies, which have one limit or all of them
//! *eased* (relaxed), until one gets through. The *barrier* is where that body's route last leaves
//! the ground that the real body can reach. Small bakes around the barrier then bisect for the
//! least easing that passes it. So every answer comes from the baker, and none of its rules for
//! standing or stepping is repeated here.

mod limit;
mod trial;

use std::collections::HashMap;
use std::ops::RangeInclusive;

use wayworld::bake::Body;
use wayworld::graph::{Link, Obstacle, ObstacleId, Volume};
use wayworld::search::{Fault, Goal, Reach, Request, Search, Walker};
use wayworld::space::Place;
use wayworld::terrain::Area;
use wayworld::{PinnedView, Result};

use self::limit::{Easing, combinations, eased, is_shrinking, trials};
use self::trial::{Excerpt, Way};
use crate::background::IsWanted;
use crate::space::{PageSpace, area_around, bounds, distance};
use crate::words::number;

/// How far the cause is looked for, in cells. A level no larger than that area is baked whole.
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
    /// The reachable node that is nearest to the goal.
    pub(crate) nearest: Place,
    pub(crate) goal: [f64; 3],
}

/// The first thing in the way, assuming that all doors are open.
#[derive(Default)]
pub(crate) struct Cause {
    pub(crate) text: String,
    /// The stretch that the body can't pass, in world units.
    pub(crate) barrier: Vec<[f64; 3]>,
    /// The floor before that stretch.
    pub(crate) approach: Option<Place>,
    pub(crate) obstacle: Option<ObstacleId>,
    /// The most similar body that does pass the barrier.
    pub(crate) able_body: Option<Body>,
}

/// The part of the level that a trial bakes, and the ends of the route that it looks for.
struct Site {
    excerpt: Excerpt,
    starts: Vec<[f64; 3]>,
    goal: Goal,
}

struct Inquiry<'a> {
    question: &'a Question,
    is_wanted: IsWanted<'a>,
    /// A cache of whether each island can be reached from the start, with all doors open.
    islands: HashMap<Option<u32>, bool>,
    search: Search,
}

impl Question {
    pub(crate) fn answer(&self, is_wanted: IsWanted<'_>) -> Result<Cause> {
        let mut inquiry = Inquiry {
            question: self,
            is_wanted,
            islands: HashMap::new(),
            search: Search::default(),
        };
        let mut cause = inquiry.run()?;
        if let Some(&first) = cause.barrier.first() {
            cause.approach = inquiry.floor_at(first)?.map(|(floor, _)| floor);
        }
        Ok(cause)
    }

    fn site(&self, starts: Vec<[f64; 3]>, goal: [f64; 3], near: &[[f64; 3]], cells: f64) -> Site {
        let (space, level) = (&self.space, self.view.inspect_terrain());
        let (reach, bounds) = (self.columns(cells), bounds(&*level));
        let around = |point: [f64; 3]| {
            let [x, _, z] = space.voxel(space.local(point));
            area_around([x, z], reach + 1, bounds)
        };
        let area = near.iter().copied().map(around).fold(around(goal), Area::union);
        Site { excerpt: Excerpt { level, area }, starts, goal: Goal::at(goal) }
    }

    /// Converts a distance from cells to voxel columns.
    fn columns(&self, cells: f64) -> i32 {
        (cells * self.space.grid.cell() / self.space.scale[0]) as i32
    }

    /// The level's bounds, if their area is no more than that within `SEARCH_REACH` of a point.
    fn small_level(&self) -> Option<Area> {
        let side = 2.0 * f64::from(self.columns(SEARCH_REACH) + 2);
        bounds(&*self.view.inspect_terrain()).filter(|Area { min, max }| {
            let [width, depth] = [0, 1].map(|i| f64::from(max[i]) - f64::from(min[i]) + 1.0);
            width * depth <= side * side
        })
    }
}

impl Inquiry<'_> {
    fn run(&mut self) -> Result<Cause> {
        let Question { view, body, start, nearest, goal, space, walker, .. } = self.question;
        let [from, end] = [view.position(*walker, *start)?, view.position(*walker, *nearest)?];
        let (trials, whole) =
            (trials(body, view.palette(), &space.grid), self.question.small_level());
        let mut site = self.question.site(vec![from, end], *goal, &[], SEARCH_REACH);
        site.excerpt.area = whole.unwrap_or(site.excerpt.area);
        let [x, _, z] = space.voxel(space.node(*nearest));
        let is_goal_far = !site.excerpt.area.contains([x, z]);
        let site = match is_goal_far {
            true => self.site_towards_goal(end, &trials)?,
            false => Some(site),
        };
        if let Some(cause) = site.map(|site| self.look(&site, &trials)).transpose()?.flatten() {
            return Ok(cause);
        }
        let (reach, ways) =
            (number(SEARCH_REACH * space.grid.cell()), "no narrow gap, high step or low ceiling");
        let text = match view.snap(*walker, *goal)? {
            None => "There is no floor to stand on at the goal.".into(),
            _ if whole.is_some() => format!("The goal is walled off: {ways} leads there."),
            _ => format!(
                "Within {reach} units of the {}, {ways} leads on. The cause may lie farther off.",
                if is_goal_far { "nearest point" } else { "goal" }
            ),
        };
        Ok(Cause { text, ..Cause::default() })
    }

    /// For a distant goal, a site around `end`, the nearest point that the real body reaches. The
    /// site's goal is the real floor closest to the distant goal that an eased body reaches.
    /// Returns `None` if that gains no more than `BARRIER_MARGIN`.
    fn site_towards_goal(&mut self, end: [f64; 3], trials: &[Easing]) -> Result<Option<Site>> {
        let Question { view, walker, body, goal, space: PageSpace { grid, .. }, .. } =
            self.question;
        let site = self.question.site(vec![end], end, &[], SEARCH_REACH);
        let site = Site { goal: Goal::closest(*goal), ..site };
        let near_enough = distance(end, *goal) - BARRIER_MARGIN * grid.cell();
        for easings in combinations(trials) {
            let Some(way) = self.try_body(&eased(body, &easings, grid), &site)? else { continue };
            for point in way.points().into_iter().rev() {
                if distance(point, *goal) < near_enough
                    && let Some((floor, false)) = self.floor_at(point)?
                {
                    return Ok(Some(Site {
                        goal: Goal::at(view.position(*walker, floor)?),
                        ..site
                    }));
                }
            }
        }
        Ok(None)
    }

    /// What keeps the body from a site's goal, or `None` if no eased body gets there either.
    fn look(&mut self, site: &Site, trials: &[Easing]) -> Result<Option<Cause>> {
        let Question { body, space: PageSpace { grid, .. }, .. } = self.question;
        if let Some(way) = self.try_body(body, site)? {
            return self.blame_fixture(way).map(Some);
        }
        let mut found = None;
        for easings in combinations(trials) {
            if let Some(way) = self.try_body(&eased(body, &easings, grid), site)? {
                found = Some((easings, way.points()));
                break;
            }
        }
        // If easing every limit finds no route, only the trials that shrink the body can help.
        let Some((easings, points)) = found else {
            return self.try_limits(trials.iter().copied().filter(is_shrinking), site);
        };
        if let Some(cause) = self.try_limits(trials.iter().copied(), site)? {
            return Ok(Some(cause));
        }
        // No single limit opens the whole route, but one may open its first barrier.
        let barrier = &points[self.barrier(&points)?];
        let site = self.site_of(barrier)?;
        match self.try_limits(trials.iter().copied(), &site)? {
            None => self.blame_several(easings, barrier, &site).map(Some),
            cause => Ok(cause),
        }
    }

    /// `easings` pass a barrier together. Drops those that aren't needed, and describes the rest.
    fn blame_several(
        &mut self,
        mut easings: Vec<Easing>,
        barrier: &[[f64; 3]],
        site: &Site,
    ) -> Result<Cause> {
        let Question { body, space: PageSpace { grid, .. }, .. } = self.question;
        let mut points = None;
        for index in (0..easings.len()).rev() {
            let rest = [&easings[..index], &easings[index + 1..]].concat();
            if let Some(way) = self.try_body(&eased(body, &rest, grid), site)? {
                (easings, points) = (rest, Some(way.points()));
            }
        }
        let text = "More than one of the body's limits keeps it from passing here.".into();
        match points {
            Some(points) => self.measure(easings, points),
            None => Ok(Cause { text, barrier: barrier.to_vec(), ..Cause::default() }),
        }
    }

    fn try_body(&self, body: &Body, site: &Site) -> Result<Option<Way>> {
        let Question { space, links, body: own, .. } = self.question;
        if !(self.is_wanted)() {
            return Ok(None);
        }
        let body = (body, body.radius() == own.radius());
        Way::find(&site.excerpt, body, (space.grid, links), &site.starts, &site.goal)
    }

    fn try_limits(
        &mut self,
        trials: impl Iterator<Item = Easing>,
        site: &Site,
    ) -> Result<Option<Cause>> {
        let Question { body, space, .. } = self.question;
        for trial in trials {
            if let Some(way) = self.try_body(&eased(body, &[trial], &space.grid), site)? {
                return self.measure(vec![trial], way.points()).map(Some);
            }
        }
        Ok(None)
    }

    /// Finds the least easing of each limit, by bisecting between the body's own value and the one
    /// that passed along `points`.
    fn measure(&mut self, mut easings: Vec<Easing>, mut points: Vec<[f64; 3]>) -> Result<Cause> {
        let Question { body, space: PageSpace { grid, .. }, .. } = self.question;
        let barrier = self.barrier(&points)?;
        let site = self.site_of(&points[barrier])?;
        if let Some(way) = self.try_body(body, &site)? {
            return self.blame_fixture(way);
        }
        for index in 0..easings.len() {
            let (limit, mut passing) = easings[index];
            let (mut failing, resolution) = (limit.of(body), limit.resolution(grid));
            loop {
                let value = (failing.midpoint(passing) / resolution).round() * resolution;
                let value = (value * 1e6).round() / 1e6;
                if (value - failing) * (passing - value) < 1e-9 {
                    break;
                }
                easings[index] = (limit, value);
                match self.try_body(&eased(body, &easings, grid), &site)? {
                    Some(way) => (passing, points) = (value, way.points()),
                    None => failing = value,
                }
            }
            easings[index] = (limit, passing);
        }
        let (able, barrier) =
            (eased(body, &easings, grid), points[self.barrier(&points)?].to_vec());
        easings.sort_by_key(|&(limit, _)| limit as u8);
        easings.dedup_by_key(|&mut (limit, _)| limit);
        let text = Vec::from_iter(easings.iter().map(|(limit, _)| limit.blame(body, &able)));
        Ok(Cause { text: text.join(" "), barrier, able_body: Some(able), ..Cause::default() })
    }

    /// The bare level lets the real body take `way`, so finds what the game has added that blocks
    /// it: an obstacle, a prop, a block, a door or the walker's profile.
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
                return Ok(Cause { text, barrier, obstacle: Some(*id), ..Cause::default() });
            }
        }
        let text = match view.check_route(*walker, places)?.map_err(|step| step.fault) {
            Err(Fault::Blocked) => "A prop, or a block that the game has set, is in the way.",
            Err(Fault::Door(_)) => "A door lets nobody through in this direction.",
            _ => "The way leads over ground or a link that the walker's profile keeps off.",
        };
        Ok(Cause { text: text.into(), barrier, ..Cause::default() })
    }

    /// The indices in a trial's route from the last point that the real body can reach to the next
    /// point where it can stand.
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

    /// A small site around a barrier, from the real body's floor at one end to that at the other.
    fn site_of(&mut self, barrier: &[[f64; 3]]) -> Result<Site> {
        let Question { view, walker, .. } = self.question;
        let mut footing = |point| match self.floor_at(point)? {
            Some((floor, _)) => view.position(*walker, floor),
            None => Ok(point),
        };
        let [start, goal] = [footing(barrier[0])?, footing(barrier[barrier.len() - 1])?];
        Ok(self.question.site(vec![start], goal, barrier, BARRIER_MARGIN))
    }

    /// The real body's unblocked node at a point of a trial's route, and whether the start reaches
    /// it.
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
