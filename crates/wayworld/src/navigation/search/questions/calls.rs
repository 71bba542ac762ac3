//! Every question of a [`View`], with its contract.

use super::danger::Danger;
use super::floor::floor_height;
use super::refuge::{Refuge, Wish};
use super::scratch::Scratch;
use super::sight::{Sightlines, distance, eyes};
use super::time::Timing;
use super::walls::NearestWall;
use super::{avoid, choices};
use crate::Result;
use crate::base::space::{Location, RegionKey, Volume};
use crate::navigation::graph::Obstacle;
use crate::navigation::occluders::Stops;
use crate::navigation::search::driver::Search;
use crate::navigation::search::goal_zones::ball;
use crate::navigation::search::points::resolve_loaded;
use crate::navigation::search::ray::Ray;
use crate::navigation::search::request::{Request, Walker};
use crate::navigation::search::route::{Outcome, Route};
use crate::navigation::search::snap::fit_point;
use crate::navigation::search::view::View;
use crate::navigation::search::walk::Walk;

impl Search {
    /// Limits the total [work](Self::work) of the [questions](crate::search#questions) that follow.
    /// Set it each tick. The default, `None`, is no limit.
    ///
    /// A question that needs more than is left fails with [`Limit`](crate::ErrorKind::Limit), and
    /// leaves 0. It may overrun by one route's search or one slide. [`View::floor_height`] and
    /// [`View::travel_time`] use none of the budget.
    pub fn set_question_budget(&mut self, work: Option<u64>) {
        self.questions.get_or_insert_default().meter.budget = work;
    }

    /// What is left of the [budget for questions](Self::set_question_budget).
    pub fn question_budget(&self) -> Option<u64> {
        self.questions.as_ref()?.meter.budget
    }

    /// The regions to load, after a question has failed with
    /// [`NotLoaded`](crate::ErrorKind::NotLoaded).
    pub fn missing(&self) -> &[RegionKey] {
        self.questions.as_ref().map_or(&[], |it| &it.meter.missing)
    }

    /// Charges work that was done outside a question to the budget for questions.
    pub(crate) fn spend(&mut self, work: u64) -> Result<()> {
        self.ask(|scratch, _| scratch.meter.spend(work))
    }

    #[inline]
    fn ask<T>(&mut self, question: impl FnOnce(&mut Scratch, &mut Self) -> Result<T>) -> Result<T> {
        let mut scratch = self.questions.take().unwrap_or_default();
        scratch.meter.missing.clear();
        scratch.meter.spent = 0;
        let answer = scratch.meter.check().and_then(|()| question(&mut scratch, self));
        (self.work, self.questions) = (scratch.meter.spent, Some(scratch));
        answer
    }
}

/// The questions that game AI asks. They change nothing, and any that takes a [`Search`] draws on
/// its [budget](Search::set_question_budget).
///
/// Each fails if an argument is out of range, the profile is of another world or the budget is
/// spent. One whose answer depends on land that is not loaded fails too, and
/// [names that land](Search::missing).
impl View {
    /// Moves a body towards a point, sliding along walls, and gives where it ends on the floor. It
    /// takes no drop or link, and forces no door. The height of `to` doesn't matter. It is meant
    /// for one frame's move: a long one may cut around a pillar.
    ///
    /// For a body that fits in a tile or a square voxel, the walls are exactly the sides of cells.
    /// For any other they are those of its polygons, which may be up to a cell inside the true
    /// walls. A start outside those is moved in first.
    ///
    /// # Errors
    /// As for [any question](crate::search#questions), or the walker can't stand near `from`, or
    /// the move is over 512 cells long.
    pub fn move_along_surface(
        &self,
        walker: Walker,
        from: [f64; 3],
        to: [f64; 3],
        search: &mut Search,
    ) -> Result<[f64; 3]> {
        let (walk, grid) = (self.walk(walker.with_forcing(false))?, self.grid());
        search.ask(|Scratch { walls, meter, .. }, _| {
            let to = [to[0], from[1], to[2]];
            let range = distance(from, to);
            ball(&grid, grid.place_at(from)?, range)?;
            if let Some(end) = walls.slide(&walk, [from, to], range, meter)? {
                return Ok(end);
            }
            // Inside an obstacle there is no polygon, and a ray finds the way out.
            match self.cast_ray(walker, from, to)? {
                Ray::Clear { point, .. } | Ray::Stopped { point, .. } => Ok(point),
                Ray::NotLoaded(key) => meter.need([key]).map(|()| from),
            }
        })
    }

    /// The nearest wall that a body would touch by moving less than `range`. The range is in world
    /// units, and may be up to 512 cells.
    ///
    /// # Errors
    /// As for [any question](crate::search#questions), or the walker can't stand near `from`.
    pub fn nearest_wall(
        &self,
        walker: Walker,
        from: impl Into<Location>,
        range: f64,
        search: &mut Search,
    ) -> Result<Option<NearestWall>> {
        let (walk, grid, from) = (self.walk(walker.with_forcing(false))?, self.grid(), from.into());
        ball(&grid, from.cell(&grid)?, range)?;
        search.ask(|Scratch { walls, meter, .. }, _| walls.nearest_wall(&walk, from, range, meter))
    }

    /// The height of the floor that a point [snaps](Self::snap) to, in world units. From more than
    /// a cell above that floor, the point is lowered to it and snapped again, so that on a slope
    /// the result is the ground below the point. On a mesh or a heightmap it follows the slope
    /// between nodes.
    ///
    /// Where the slope changes, and on hexagons, it can be off by the rise across one cell. Up to
    /// two cells from a step, it can be the height of the step's top.
    pub fn floor_height(&self, walker: Walker, point: [f64; 3]) -> Result<Option<f64>> {
        let (walk, cell) = (self.walk(walker)?, self.grid().cell);
        let height_near = |point: [f64; 3]| -> Result<Option<f64>> {
            let node = resolve_loaded(&walk, point.into())?.and_then(|it| walk.locate(it).found());
            Ok(node.map(|at| {
                let [x, _, z] = fit_point(&walk, at.place(), point);
                floor_height(&walk, &at, [x / cell, z / cell])
            }))
        };
        // From high over a slope the nearest node is uphill, so ask again from its height.
        let Some(rough) = height_near(point)? else { return Ok(None) };
        match point[1] - rough > cell {
            true => Ok(height_near([point[0], rough, point[2]])?.or(Some(rough))),
            false => Ok(Some(rough)),
        }
    }

    /// Whether two characters with the walker's body can see each other's eyes. `a` and `b` are the
    /// positions of their feet, and eyes are at nine tenths of the body's height.
    /// [`is_line_clear`](Self::is_line_clear) says what stops sight.
    pub fn can_see(
        &self,
        walker: Walker,
        a: [f64; 3],
        b: [f64; 3],
        search: &mut Search,
    ) -> Result<bool> {
        let walk = self.walk(walker)?;
        is_clear(walk, [a, b].map(|feet| eyes(&walk, feet)), search)
    }

    /// Whether sight passes between two points in the air.
    ///
    /// | Stops sight | With the shape of |
    /// |---|---|
    /// | An opaque material | A mesh's triangles, or any other level's voxels |
    /// | An obstacle | Itself |
    /// | A blocking prop | Its footprint, up to the top of its bounds, or without bounds as high as the body |
    /// | A door that is not open | Its cells, at least as high as the body |
    ///
    /// A voxel, a convex obstacle, a prop or a door doesn't hide a point that is inside it. Blocks
    /// and agents stop nothing.
    ///
    /// Sight follows an edit at once, and needs no region to be loaded. It reads the level itself,
    /// and waits for that the first time: from a pack, one file for each 512×512 voxels. Up to 32
    /// MiB of what it has read is kept.
    ///
    /// # Errors
    /// As for [any question](crate::search#questions), or the level can't be read, or the line is
    /// over 65,536 voxels or cells long.
    pub fn is_line_clear(&self, a: [f64; 3], b: [f64; 3], search: &mut Search) -> Result<bool> {
        is_clear(self.walk(Walker::default())?, [a, b], search)
    }

    /// The indices of the `requests` that have a route now, but would have none if these obstacles
    /// were added. A request whose start they would cover counts too. To try a wall of tiles or
    /// voxels, pass it as a box.
    ///
    /// It is quick for any number of requests if there is a short way around the obstacles.
    /// Otherwise it may flood all that they enclose, and back from each goal, so list requests with
    /// the same goal together.
    ///
    /// # Errors
    /// As for [any question](crate::search#questions), or an obstacle is
    /// [walkable](Obstacle::with_walkable) or is one that could not be added.
    pub fn cut_off_by(
        &self,
        obstacles: &[Obstacle],
        requests: &[Request],
        search: &mut Search,
    ) -> Result<Vec<usize>> {
        search
            .ask(|scratch, search| choices::cut_off_by(self, obstacles, requests, scratch, search))
    }

    /// Finds where to run from `threats`, writes the route there and gives its end. Of the nodes
    /// within a walk of `distance` world units, it picks the farthest from the nearest threat in a
    /// straight line. That may be the start. Costly ground counts for more than its length.
    ///
    /// The route keeps half as far from every threat as the nearest is now, and the walker can come
    /// back from its end. `None` if the walker can't stand at `from`.
    pub fn flee(
        &self,
        walker: Walker,
        from: impl Into<Location>,
        threats: &[[f64; 3]],
        distance: f64,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<Option<[f64; 3]>> {
        let refuge = Refuge { walk: self.walk(walker)?, threats, wish: Wish::Distance };
        let cells = distance / self.grid().cell;
        search.ask(|scratch, search| refuge.find((from.into(), cells), scratch, search, route))
    }

    /// As [`flee`](Self::flee), to the cheapest node on which no threat [can see](Self::can_see)
    /// the body's middle or sides. `None` if there is none within `distance`.
    pub fn hide(
        &self,
        walker: Walker,
        from: impl Into<Location>,
        threats: &[[f64; 3]],
        distance: f64,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<Option<[f64; 3]>> {
        let refuge = Refuge { walk: self.walk(walker)?, threats, wish: Wish::Cover };
        let cells = distance / self.grid().cell;
        search.ask(|scratch, search| refuge.find((from.into(), cells), scratch, search, route))
    }

    /// Finds the option whose route's cost plus its score is least, gives its index and writes its
    /// route. `None` if no option has a route.
    ///
    /// A score is in world units of walking, and may be negative: an option that scores 10 more
    /// than another must be 10 units nearer to win.
    ///
    /// It searches only for the options that could win.
    pub fn find_best(
        &self,
        options: &[(Request, f64)],
        search: &mut Search,
        route: &mut Route,
    ) -> Result<Option<usize>> {
        search.ask(|scratch, search| choices::find_best(self, options, scratch, search, route))
    }

    /// The seconds that a route takes an agent that nobody holds up, at a speed in world units a
    /// second. It allows for the profile's speeds on terrain and for the times of links.
    ///
    /// # Errors
    /// The speed is out of range, part of the route is no longer loaded, or one of its links has
    /// been removed.
    pub fn travel_time(&self, route: &Route, speed: f64) -> Result<f64> {
        let walk = self.walk(route.walker())?;
        let mut timing = Timing::new(&walk, speed)?;
        timing.add_route(&walk, route).map(|()| timing.seconds())
    }

    /// As [`find_route`](Self::find_route), for the route whose cost plus its danger is least. The
    /// route's own [cost](Route::cost) leaves the danger out, and its [waypoints](Self::waypoints)
    /// cut no corner through it.
    ///
    /// If the ordinary route meets any danger, it takes about as long as an exact search without
    /// tables.
    pub fn find_route_avoiding(
        &self,
        request: &Request,
        danger: &Danger,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<Outcome> {
        search.ask(|scratch, search| {
            avoid::find_route(self, (request, danger), scratch, search, route)
        })
    }
}

fn is_clear(walk: Walk<'_>, ends @ [a, b]: [[f64; 3]; 2], search: &mut Search) -> Result<bool> {
    let grid = walk.view.grid();
    let bounds = Volume::new(grid.place_at(a)?, grid.place_at(b)?).grown(1, 1);
    search.ask(|scratch, _| {
        Sightlines::within(walk, bounds, Stops::Sight).is_clear(ends, &mut scratch.meter)
    })
}
