//! Every query of a [`View`], with its contract. Each algorithm has a module of its own.

use std::sync::Arc;

use super::batch::RouteBatch;
use super::check::{IllegalStep, move_cost};
use super::debug::{NodeInfo, inspect};
use super::driver::Search;
use super::ends::add_given_ends;
use super::flood::{FlowField, flood};
use super::goal_zones::ball;
use super::paths::Path;
use super::points::{locate, resolve_loaded};
use super::ray::Ray;
use super::reach::Reach;
use super::request::{Goal, Request, Walker};
use super::route::{Outcome, Route};
use super::snap::{floors_in, stance};
use super::view::{View, not_loaded};
use super::waypoints::pull_route;
use super::{counts, ray};
use crate::Result;
use crate::base::space::hash::{mix, mix_at};
use crate::base::space::{Column, Location, Place, RegionKey};
use crate::level::terrain::{Area, Terrain};
use crate::navigation::bake::BodyId;
use crate::navigation::graph::{CELLS, FLAG_MARGIN, Link, Volume};
use crate::navigation::tables::{Cost, Lookup, Node, ProfileId};

impl View {
    /// Finds a path through loaded land, and writes its corners to `path`. The walker can go
    /// straight from each corner to the next, following the ground and keeping its radius from
    /// walls. A body with no radius passes corners at 1/64 of a cell. The cost keeps the same
    /// [bound](crate::search#fast-search) as a route's.
    ///
    /// An end that is too near a wall or a ledge moves to the nearest polygon, which may be a cell
    /// further than the body needs. An end in an obstacle moves to the nearest open node: within
    /// three radii for a goal, and 128 cells for a start.
    ///
    /// Paths are found on convex polygons, which are built from the nodes in tiles of 128×128
    /// columns. A change drops the tiles that it touches, and the next path to reach one builds it
    /// again. Setting a door's state drops none. Where obstacles keep moving, a body that is wider
    /// than a cell goes around them on the nodes instead, so a crate can move every frame.
    ///
    /// These requests take a [route](Self::find_route) and its [waypoints](Self::waypoints)
    /// instead, and so build the [search tables](crate::NavigatorSettings::with_tables_ahead) if
    /// there are none:
    ///
    /// - an [exact](Request::with_exact) request;
    /// - a profile with a cost for height, a four-way body, or a walker that needs a way back;
    /// - a start on a blocked node, or deep inside an obstacle;
    /// - any goal but [one point](Goal::at), if the body fits in a cell, or if the world is partly
    ///   loaded and the polygons give no path.
    ///
    /// # Errors
    /// As [`find_route`](Self::find_route).
    pub fn find_path(
        &self,
        request: &Request,
        search: &mut Search,
        path: &mut Path,
    ) -> Result<Outcome> {
        search.find_path(self, request, path)
    }

    /// Looks for a route through loaded land and writes it to `route`.
    ///
    /// # Errors
    /// A point, a place or a range is out of bounds, or the profile is of another world.
    pub fn find_route(
        &self,
        request: &Request,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<Outcome> {
        search.cancel();
        search.run_for(self, request, u64::MAX, route)
    }

    /// Continues the search that [`Search::start`] set up, until it ends or has expanded `budget`
    /// nodes and portals. On steep ground it may exceed the budget by a flood of up to 8,192 nodes.
    /// If a commit has changed the loaded land since the last call, the search starts over; a
    /// [pinned](crate::Navigator::pin) view never changes.
    ///
    /// # Errors
    /// As [`find_route`](Self::find_route), or no search is under way.
    pub fn advance(&self, search: &mut Search, budget: u64, route: &mut Route) -> Result<Outcome> {
        search.advance(self, budget, route)
    }

    /// Says whether a request has a route, usually without a search. It does take one between a
    /// new block, door or link and the next commit, while the tables are out of date.
    ///
    /// # Errors
    /// As [`find_route`](Self::find_route).
    pub fn reach(&self, request: &Request, search: &mut Search) -> Result<Reach> {
        search.reach(self, request)
    }

    /// A request's start and targets, if all are loaded and there are any. The regions that hold
    /// them, or may, are added to `regions`.
    pub(crate) fn ends_of<'s>(
        &self,
        request: &Request,
        search: &'s mut Search,
        regions: &mut Vec<RegionKey>,
    ) -> Result<Option<(Node, &'s [Node])>> {
        let (walk, targets) = (self.walk(request.walker)?, &mut search.targets);
        let lookup = locate(&walk, request.start())?;
        let start = lookup.found().map(|start| start.node);
        targets.gather(&walk, &request.goal, start.unwrap_or(Node::NOWHERE))?;
        let is_goal_blocked = targets.nodes.is_empty() && targets.missing.is_empty();
        if matches!(lookup, Lookup::Nothing) || start.is_some() && is_goal_blocked {
            return Ok(None);
        }
        regions.push(self.grid().region_of(request.from));
        let loaded = targets.nodes.iter().map(|node| walk.tables.region(node.region).key);
        // Snapping a point may need the region beside the point's own.
        let beside = if let Lookup::Unloaded(key) = lookup { Some(key) } else { None };
        for key in loaded.chain(targets.missing.iter().copied()).chain(beside) {
            if !regions.contains(&key) {
                regions.push(key);
            }
        }
        if request.goal.kind.is_around() && targets.nodes.len() > CELLS {
            // A plan is too coarse to tell the nodes of a stack apart.
            let key =
                |node: &mut Node| (node.region, node.spot.stack, walk.island(&walk.at(*node)));
            targets.nodes.dedup_by_key(key);
        }
        Ok(start.filter(|_| targets.missing.is_empty()).map(|start| (start, &targets.nodes[..])))
    }

    /// Walks a list of places, and gives its cost in cells or its first illegal step.
    ///
    /// # Errors
    /// A place is out of range, or the profile is of another world.
    pub fn check_route(
        &self,
        walker: Walker,
        places: &[Place],
    ) -> Result<Result<f64, IllegalStep>> {
        let walk = self.walk(walker)?;
        let (mut cost, mut before): (Cost, _) = (0, None);
        for (step, &place) in places.iter().enumerate() {
            match move_cost(&walk, before.replace(place.checked()?), place) {
                Ok(more) => cost = cost.saturating_add(more),
                Err(fault) => return Ok(Err(IllegalStep { step, place, fault })),
            }
        }
        Ok(Ok(walk.rules.cells(cost)))
    }

    /// Whether a change since a route was found has made it illegal or changed its cost, or part of
    /// it has been unloaded. The route is walked only if something has changed near it, so this is
    /// usually very cheap. A change that opens a better route does not count.
    ///
    /// # Errors
    /// The route's profile is of another world.
    pub fn is_affected(&self, route: &mut Route) -> Result<bool> {
        let now = self.live.stamp();
        let Some(&first) = route.places.first().filter(|_| route.stamp != now) else {
            return Ok(false);
        };
        let places = route.places.iter().map(|&place| Volume::from(place));
        let bounding_box = || places.fold(first.into(), Volume::union);
        let near =
            route.bounds.get_or_insert_with(bounding_box).grown(FLAG_MARGIN, self.layout.reach());
        if self.live.changed(route.stamp, near) {
            let checked = self.check_route(route.walker, &route.places)?;
            if !checked.is_ok_and(|cost| (cost - route.cost).abs() < 1e-6) {
                return Ok(true);
            }
        }
        route.stamp = now;
        Ok(false)
    }

    /// Replaces `waypoints` with points in world units between which the route's walker can go in
    /// straight lines. A leg follows the ground, keeps the body's radius from walls and ledges, and
    /// costs no more than the part of the route that it replaces. Both ends of every
    /// link and of every step into a door are kept. If the route was asked for by points, they
    /// start and end on those, or on the nearest where the body fits.
    ///
    /// # Errors
    /// Part of the route is no longer loaded.
    pub fn waypoints(&self, route: &Route, waypoints: &mut Vec<[f64; 3]>) -> Result<()> {
        let (walk, places) = (self.walk_with_tables(route.walker)?, route.places());
        waypoints.clear();
        pull_route(&walk, route, route.fixed_legs(), false, &mut |at| {
            waypoints.push(stance(&walk, places[at]))
        })?;
        add_given_ends(
            &walk,
            route,
            |step| route.usages.iter().any(|it| it.step == step),
            waypoints,
        );
        Ok(())
    }

    /// How far a walker gets in a straight line along the ground, as with Detour's `raycast`. The
    /// height of `to` doesn't matter, and no door is forced.
    ///
    /// From a point, the ray starts at the nearest spot where the body fits. It stops within half a
    /// cell of where the body would touch a wall or a ledge, or at the first cell that a block, a
    /// door or an obstacle closes. From a place to a place or a [`Column`], it runs between the
    /// cells' centres, and needs only that the body can step from each cell to the next.
    ///
    /// # Errors
    /// The walker can't stand at `from`, or a place is out of range.
    pub fn cast_ray(
        &self,
        walker: Walker,
        from: impl Into<Location>,
        to: impl Into<Location>,
    ) -> Result<Ray> {
        ray::cast_ray(self, walker, from.into(), to.into())
    }

    /// Whether a straight line along the ground joins two points or nodes: the walker's body could
    /// step through every cell on it, on any terrain. For sight through the air, use
    /// [`can_see`](Self::can_see).
    ///
    /// Blocks and doors that are not open break the line. A point where the body doesn't fit is
    /// moved to the nearest where it does. The answer is the same in both directions.
    ///
    /// # Errors
    /// The line runs into a region that is not loaded, or a place is out of range.
    pub fn line_of_sight(
        &self,
        walker: Walker,
        a: impl Into<Location>,
        b: impl Into<Location>,
    ) -> Result<bool> {
        ray::line_of_sight(self, walker, a.into(), b.into())
    }

    /// Replaces `reached` with every node that the walker can reach for at most `cost` cells,
    /// each with its cost, cheapest first and then by place. It is empty if the walker can't
    /// stand at `from`.
    ///
    /// # Errors
    /// That reaches into a region that is not loaded (`reached` then has the loaded part), or an
    /// argument is out of range.
    pub fn within_cost(
        &self,
        walker: Walker,
        from: impl Into<Location>,
        cost: f64,
        search: &mut Search,
        reached: &mut Vec<(Place, f64)>,
    ) -> Result<()> {
        reached.clear();
        let visit = |place, cost| reached.push((place, cost));
        let result = flood(&self.walk_for_flood(walker)?, from.into(), cost, search, visit);
        if !self.fixtures.is_empty() {
            // A link that costs next to nothing can improve a node that has been listed.
            reached.sort_unstable_by_key(|&(place, cost)| (place, cost.to_bits()));
            reached.dedup_by_key(|&mut (place, _)| place);
        }
        reached.sort_unstable_by_key(|&(place, cost)| (cost.to_bits(), place));
        result
    }

    /// A random one of the nodes that [`within_cost`](Self::within_cost) would give, each as likely
    /// as any other. It never picks a node that only leads over a ledge. The same seed picks the
    /// same node.
    ///
    /// # Errors
    /// As [`within_cost`](Self::within_cost).
    pub fn random_place(
        &self,
        walker: Walker,
        from: impl Into<Location>,
        cost: f64,
        seed: u64,
        search: &mut Search,
    ) -> Result<Option<Place>> {
        // The node with the greatest hash wins, so the order of the flood doesn't matter.
        let mut pick = None;
        let walk = self.walk_for_flood(walker)?;
        flood(&walk, from.into(), cost, search, |place, _| {
            let drawn = Some((mix(mix_at(seed, place.x, place.z) ^ place.y as u64), place));
            if drawn > pick && walk.locate(place).found().is_some_and(|at| !at.slot.is_passing()) {
                pick = drawn;
            }
        })?;
        Ok(pick.map(|(_, place)| place))
    }

    /// Fills `field` for every loaded node from which the walker can meet the goal for at most
    /// `cost` cells, which may be infinite. A [closest](Goal::closest) goal is taken as its place.
    ///
    /// # Errors
    /// An argument is out of range, or the profile is of another world.
    pub fn flow_field(
        &self,
        walker: Walker,
        goal: &Goal,
        cost: f64,
        search: &mut Search,
        field: &mut FlowField,
    ) -> Result<()> {
        field.fill(&self.walk_for_flood(walker)?, goal, cost, search)
    }

    /// Where a field leads from a point or a place: the point to head for in world units, and the
    /// whole cost in cells. On the goal, that is the point to rest on. `None` outside the field.
    ///
    /// # Errors
    /// The land there is not loaded, the point is out of range, or the field is of another world.
    pub fn flow(
        &self,
        field: &FlowField,
        from: impl Into<Location>,
    ) -> Result<Option<([f64; 3], f64)>> {
        field.lead(self, from.into())
    }

    /// Whether a flow field is still valid: nothing near it has changed, loaded or unloaded since
    /// it was filled. If not, fill it again.
    pub fn is_current(&self, field: &FlowField) -> bool {
        field.is_current(self)
    }

    /// The places in the box between two voxels, to put a door or paint there at any scale. Where
    /// cells don't line up with voxels, as on hexagons, it holds all that touch the box and some
    /// beside them.
    ///
    /// # Errors
    /// The box is out of range, or over 4,096 voxels wide.
    pub fn places_of(&self, corner: [i32; 3], other: [i32; 3]) -> Result<Volume> {
        let voxels = Volume::new(corner, other).checked()?;
        let (min, max) = (voxels.min(), voxels.max());
        let columns =
            self.layout.columns_over(Area { min: [min.x, min.z], max: [max.x, max.z] })?;
        let steps = |y: i32| y.saturating_mul(self.layout.terrain.steps_per_voxel().into());
        let (bottom, top) = (steps(min.y), steps(max.y + 1).saturating_sub(1));
        Volume::new(columns.min.at(bottom), columns.max.at(top)).checked()
    }

    /// The regions that may hold floors of a column, from the top down, loaded or not.
    pub fn regions_of_column(&self, column: Column) -> impl Iterator<Item = RegionKey> {
        self.catalog().column_of(column)
    }

    /// The highest floor of a column that the walker can stand on.
    ///
    /// # Errors
    /// A region that could hold it is not loaded, or the column is out of range.
    pub fn top_floor(&self, walker: Walker, column: impl Into<Column>) -> Result<Option<Place>> {
        let (walk, column) = (self.walk(walker)?, column.into().checked()?);
        for key in self.regions_of_column(column) {
            if !self.is_loaded(key) {
                return Err(not_loaded(key));
            }
            let mut top = None;
            floors_in(&walk, key, column, |place| top = top.max(Some(place)));
            if top.is_some() {
                return Ok(top);
            }
        }
        Ok(None)
    }

    /// The node nearest to a point in world units, on the point's own side of floors and walls. A
    /// point that lies on a node's sloping floor gets that node, even if another is nearer.
    ///
    /// | It looks | How far |
    /// |---|---|
    /// | Sideways | Three radii, and at least a cell. For a body that fits in a square voxel or a tile, only in the point's own cell |
    /// | Down | Any distance |
    /// | Up | Half the body's height on a mesh, and any distance on other levels. Beyond the first voxel, a floor above counts as eight times as far |
    ///
    /// # Errors
    /// A region that could hold it is not loaded, or the point is out of range.
    pub fn snap(&self, walker: Walker, position: [f64; 3]) -> Result<Option<Place>> {
        resolve_loaded(&self.walk(walker)?, position.into())
    }

    /// Where the walker stands on a node, in world units: at its centre, or as near to that as its
    /// body fits. [`Grid::position`](crate::space::Grid::position) always gives the centre.
    ///
    /// # Errors
    /// The node's region is not loaded, or the place is out of range.
    pub fn position(&self, walker: Walker, place: impl Into<Place>) -> Result<[f64; 3]> {
        let (walk, place) = (self.walk(walker)?, place.into().checked()?);
        match walk.locate(place) {
            Lookup::Unloaded(key) => Err(not_loaded(key)),
            _ => Ok(stance(&walk, place)),
        }
    }

    /// The node nearest to a point that may be in a wall or off the edge. Walls between the two
    /// don't count. `range` is in world units, and may be up to 512 cells.
    ///
    /// # Errors
    /// A region within range is not loaded, or the point or the range is out of bounds.
    pub fn snap_within(
        &self,
        walker: Walker,
        position: [f64; 3],
        range: f64,
    ) -> Result<Option<Place>> {
        let (walk, grid) = (self.walk(walker)?, self.grid());
        let near = ball(&grid, grid.place_at(position)?, range)?.grown(1, 1);
        let (mut best, mut unloaded) = (None, None);
        walk.each_in(near, |found| match found {
            Lookup::Found(at) if !at.slot.is_passing() => {
                let apart = grid.position(at.place()).into_iter().zip(position);
                let squared: f64 = apart.map(|(a, b)| (a - b) * (a - b)).sum();
                let candidate = (squared <= range * range).then(|| (squared.to_bits(), at.place()));
                best = [best, candidate].into_iter().flatten().min();
            }
            Lookup::Unloaded(key) => unloaded = Some(key),
            _ => {}
        });
        unloaded.map_or(Ok(best.map(|(_, place)| place)), |key| Err(not_loaded(key)))
    }

    /// How many occupants a loaded node had at the last [commit](crate::crowd::Occupancy::commit)
    /// of the world's occupancy, up to 65,535. Any thread may ask, and none waits.
    pub fn occupant_count(&self, location: impl Into<Location>) -> u16 {
        let place = match location.into() {
            Location::Place(place) => place,
            Location::Point(point) => match self.snap(Walker::default(), point) {
                Ok(Some(place)) => place,
                _ => return 0,
            },
        };
        let node = self.tables.iter().find_map(|it| counts::node_at(it.cluster_at(place)?, place));
        node.map_or(0, |(stack, slot)| stack.count(slot))
    }

    pub(crate) fn set_occupant_counts(&self, places: &[Place], count: impl Fn(Place) -> u16) {
        counts::set_occupant_counts(self, places, count)
    }

    /// Fills `nodes` with the loaded nodes in a box, as the walker's searches see them.
    ///
    /// # Errors
    /// The box is out of range, over 512 columns wide or over 16 regions high, or the profile is of
    /// another world.
    pub fn inspect_nodes(
        &self,
        walker: Walker,
        places: Volume,
        nodes: &mut Vec<NodeInfo>,
    ) -> Result<()> {
        nodes.clear();
        let walk = self.walk_with_tables(walker)?;
        inspect(&walk, places, |at| nodes.push(NodeInfo::for_walker(&walk, &at)))
    }

    /// Fills `links` with the jumps and ladders that the bake has found for the walker's body, and
    /// that start in the loaded part of a box.
    ///
    /// # Errors
    /// As [`inspect_nodes`](Self::inspect_nodes).
    pub fn inspect_baked_links(
        &self,
        walker: Walker,
        places: Volume,
        links: &mut Vec<Link>,
    ) -> Result<()> {
        links.clear();
        inspect(&self.walk_with_tables(walker)?, places, |at| {
            let starts = at.cluster.links.iter().filter(|end| end.here == end.link.from());
            links.extend(starts.filter(|end| end.here == at.place()).map(|end| end.link));
        })
    }

    /// Fills `gates` with the portals in a box, where fast routes cross between clusters of 16×16
    /// columns, enter doors or take links. Each is listed with every node that it is joined to.
    ///
    /// It is for the viewer of the same release, and may change.
    ///
    /// # Errors
    /// As [`inspect_nodes`](Self::inspect_nodes).
    #[doc(hidden)]
    pub fn inspect_portals(
        &self,
        walker: Walker,
        places: Volume,
        gates: &mut Vec<[Place; 2]>,
    ) -> Result<()> {
        gates.clear();
        inspect(&self.walk_with_tables(walker)?, places, |at| {
            let Some(portal) = at.cluster.portal_at(at.node.spot.slot) else { return };
            let own = at.cluster.gates.iter().filter(|gate| usize::from(gate.portal) == portal);
            gates.extend(own.map(|gate| [at.place(), gate.there]));
        })
    }

    /// A walker for each of the world's profiles, with its body. It is only for the viewer.
    #[doc(hidden)]
    pub fn inspect_walkers(&self) -> impl Iterator<Item = (Walker, BodyId)> {
        (0..=u8::MAX).zip(&self.tables).map(|(index, tables)| {
            (Walker::new(ProfileId(index, self.mark)), BodyId(tables.rules.body as u8))
        })
    }

    /// A snapshot of the level with its edits and parts, for the viewer's threads to read.
    #[doc(hidden)]
    pub fn inspect_terrain(&self) -> Arc<dyn Terrain> {
        Arc::new(self.terrain.clone())
    }

    /// Answers every request, on the threads of rayon's current pool if the `threads` feature is
    /// on. The routes are the same at any number of threads.
    ///
    /// # Errors
    /// The error of the first request that fails, as for [`find_route`](Self::find_route).
    pub fn find_routes(&self, requests: &[Request], batch: &mut RouteBatch) -> Result<()> {
        batch.fill(self, requests)
    }
}
