//! Every query of a [`View`], with its contract. The work is done in the module that each one
//! calls.

use super::batch::RouteBatch;
use super::check::IllegalStep;
use super::debug::InspectedNode;
use super::driver::Search;
use super::flow::FlowField;
use super::ray::Ray;
use super::reach::Reach;
use super::request::{Goal, Request, Walker};
use super::route::{Outcome, Route};
use super::view::View;
use super::{batch, check, counts, debug, flood, flow, ray, snap, waypoints};
use crate::Result;
use crate::base::space::{Column, Place, RegionKey};
use crate::navigation::graph::Volume;
use crate::navigation::tables::Node;

impl View {
    /// Looks for a route through loaded land and writes it to `route`.
    ///
    /// # Errors
    /// A place or a range is out of bounds, or the profile is of another world.
    pub fn find_route(
        &self,
        request: &Request,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<Outcome> {
        search.find_route(self, request, route)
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
        search.targets.ends_of(&self.walk(request.walker)?, request, regions)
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
        check::check_route(self, walker, places)
    }

    /// Whether a change since a route was found has made it illegal or changed its cost, or part of
    /// it has been unloaded. The route is walked only if something has changed near it, so this is
    /// usually very cheap. A change that opens a better route does not count.
    ///
    /// # Errors
    /// The route's profile is of another world.
    pub fn is_affected(&self, route: &mut Route) -> Result<bool> {
        check::is_affected(self, route)
    }

    /// Replaces `waypoints` with points in world units between which the route's walker can go in
    /// straight lines. A leg follows the ground, touches only cells that the walker may enter, and
    /// costs no more than the part of the route that it replaces. Both ends of every
    /// link and of every step into a door are kept.
    ///
    /// # Errors
    /// Part of the route is no longer loaded.
    pub fn waypoints(&self, route: &Route, waypoints: &mut Vec<[f64; 3]>) -> Result<()> {
        waypoints::waypoints(self, route, waypoints)
    }

    /// Walks in a straight line from a node towards the centre of a column, following the ground,
    /// through every cell that the line touches. It forces no door.
    ///
    /// # Errors
    /// The walker can't stand at `from`, or a place is out of range.
    pub fn cast_ray(&self, walker: Walker, from: Place, to: Column) -> Result<Ray> {
        ray::cast_ray(self, walker, from, to)
    }

    /// Whether two nodes see each other along the ground: the walker's body could go straight from
    /// one of them to the other, on any terrain. Blocks and doors that are not open stop sight.
    /// The answer is the same both ways round.
    ///
    /// # Errors
    /// The line runs into a region that is not loaded, or a place is out of range.
    pub fn line_of_sight(&self, walker: Walker, a: Place, b: Place) -> Result<bool> {
        ray::line_of_sight(self, walker, a, b)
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
        from: Place,
        cost: f64,
        search: &mut Search,
        reached: &mut Vec<(Place, f64)>,
    ) -> Result<()> {
        flood::within_cost(self, walker, from, cost, search, reached)
    }

    /// One of the nodes that [`within_cost`](Self::within_cost) would give, each as likely as any
    /// other. The same seed picks the same node.
    ///
    /// # Errors
    /// As [`within_cost`](Self::within_cost).
    pub fn random_place(
        &self,
        walker: Walker,
        from: Place,
        cost: f64,
        seed: u64,
        search: &mut Search,
    ) -> Result<Option<Place>> {
        flood::random_place(self, walker, from, cost, seed, search)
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
        flow::flow_field(self, walker, goal, cost, search, field)
    }

    /// Whether nothing has changed, loaded or unloaded near a field since it was filled.
    pub fn is_current(&self, field: &FlowField) -> bool {
        flow::is_current(self, field)
    }

    /// The places in the box between two voxels, to put a door or paint there at any scale. Where
    /// cells don't line up with voxels, as on hexagons, it holds all that touch the box and some
    /// beside them.
    ///
    /// # Errors
    /// The box is out of range, or over 4,096 voxels wide.
    pub fn places_of(&self, corner: [i32; 3], other: [i32; 3]) -> Result<Volume> {
        snap::places_of(self, corner, other)
    }

    /// The regions that may hold floors of a column, from the top down, loaded or not.
    pub fn regions_of_column(&self, column: Column) -> impl Iterator<Item = RegionKey> {
        snap::regions_of_column(self, column)
    }

    /// The highest floor of a column that the walker can stand on.
    ///
    /// # Errors
    /// A region that could hold it is not loaded, or the column is out of range.
    pub fn top_floor(&self, walker: Walker, column: impl Into<Column>) -> Result<Option<Place>> {
        snap::top_floor(self, walker, column)
    }

    /// The floor nearest to a point in world units, in the column that holds the point. Of two
    /// that are equally near, it is the lower.
    ///
    /// # Errors
    /// A region that could hold it is not loaded, or the point is out of range.
    pub fn snap(&self, walker: Walker, position: [f64; 3]) -> Result<Option<Place>> {
        snap::snap(self, walker, position)
    }

    /// The node nearest to a point and at most `range` world units (512 cells) from it, for a
    /// point that may be in a wall or off the edge. Walls between the two don't count.
    ///
    /// # Errors
    /// A region within range is not loaded, or the point or the range is out of bounds.
    pub fn snap_within(
        &self,
        walker: Walker,
        position: [f64; 3],
        range: f64,
    ) -> Result<Option<Place>> {
        snap::snap_within(self, walker, position, range)
    }

    /// How many occupants a loaded node had at the last [commit](crate::crowd::Occupancy::commit)
    /// of the world's occupancy, up to 65,535. Any thread may ask, and none waits.
    pub fn occupant_count(&self, place: impl Into<Place>) -> u16 {
        counts::occupant_count(self, place)
    }

    pub(crate) fn set_occupant_counts(&self, places: &[Place], count: impl Fn(Place) -> u16) {
        counts::set_occupant_counts(self, places, count)
    }

    /// Fills `nodes` with those in a box that are loaded.
    ///
    /// # Errors
    /// The box is out of range, over 512 columns wide or over 16 regions high, or the profile is of
    /// another world.
    pub fn inspect_nodes(
        &self,
        walker: Walker,
        places: Volume,
        nodes: &mut Vec<InspectedNode>,
    ) -> Result<()> {
        debug::inspect_nodes(self, walker, places, nodes)
    }

    /// Fills `gates` with the portals in a box, where fast routes cross between clusters of 16×16
    /// columns, enter doors or take links. Each is listed with every node that it is joined to.
    ///
    /// # Errors
    /// As [`inspect_nodes`](Self::inspect_nodes).
    ///
    /// It is for the viewer of the same release, and may change.
    #[doc(hidden)]
    pub fn inspect_portals(
        &self,
        walker: Walker,
        places: Volume,
        gates: &mut Vec<[Place; 2]>,
    ) -> Result<()> {
        debug::inspect_portals(self, walker, places, gates)
    }

    /// Answers every request, on the threads of rayon's current pool if the `threads` feature is
    /// on. The routes are the same at any number of threads.
    ///
    /// # Errors
    /// That of the first request that has one.
    pub fn find_routes(&self, requests: &[Request], batch: &mut RouteBatch) -> Result<()> {
        batch::find_routes(self, requests, batch)
    }
}
