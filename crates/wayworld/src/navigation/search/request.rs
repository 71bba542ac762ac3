//! The input of a search: who walks, from where, and to what goal.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::setters::setters;
use crate::base::space::{Bounds, Grid, Location, Place};
use crate::navigation::graph::{DoorId, Keys};
use crate::navigation::tables::{Doors, ProfileId, Rules};
use crate::{Error, Result};

/// Who is walking. The default has the default profile and no keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Walker {
    pub(crate) profile: ProfileId,
    pub(crate) keys: Keys,
    pub(crate) forces_doors: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) needs_way_back: bool,
}

impl Walker {
    /// A walker of this profile, with no keys.
    pub fn new(profile: ProfileId) -> Self {
        Self { profile, ..Self::default() }
    }

    setters! {
        /// Sets the keys that it holds.
        with_keys(keys: Keys);
        /// Sets whether it forces its way through shut doors that have a
        /// [force cost](crate::graph::Door::with_force_cost), paying that cost.
        with_forcing(forces_doors: bool);
        /// Sets whether it goes only where it can come back from, however long that way is. A goal
        /// beyond a drop, jump, link or door with no way back is then unreachable.
        ///
        /// Floods and flow fields leave out such places, and
        /// [`cut_off_by`](super::View::cut_off_by) counts the loss of the way back. A flow field
        /// that is filled between a change and its commit takes no drop at all.
        with_way_back(needs_way_back: bool);
    }

    /// Its profile.
    pub fn profile(&self) -> ProfileId {
        self.profile
    }

    /// The keys that it holds.
    pub fn keys(&self) -> Keys {
        self.keys
    }

    /// The cost in cells of forcing whichever of `doors` are shut, or the first door that stops the
    /// walker.
    #[inline]
    pub(crate) fn toll(&self, doors: &Doors) -> Result<f64, DoorId> {
        doors.toll(self.keys, self.forces_doors)
    }

    /// Whether it forces shut doors, at their cost.
    pub fn is_forcing(&self) -> bool {
        self.forces_doors
    }

    /// Whether it goes only where it can come back from.
    pub fn needs_way_back(&self) -> bool {
        self.needs_way_back
    }

    /// Whether its paths must be made from routes, since polygons can't tell what it may do.
    #[inline]
    pub(super) fn needs_nodes(&self, rules: &Rules) -> bool {
        self.needs_way_back || rules.has_height_costs() || rules.is_four_way
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum GoalKind {
    At(Place),
    Adjacent(Place),
    Within(Place, f64),
    Nearest(#[serde(with = "shared_list")] Arc<[Place]>),
    Closest(Place),
    /// The place is a cell in or beside the zone.
    Zone(Place, Box<Zone>),
}

/// The nodes around something, which [`ZoneTest`](super::ZoneTest) picks out. Ranges are in world
/// units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Zone {
    Beside(Bounds),
    Column,
    Reach { target: Location, range: f64 },
    Sight { target: Location, range: f64 },
}

/// A goal's original locations, which are kept if any of them is a point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Given {
    Point([f64; 3]),
    List(#[serde(with = "shared_list")] Arc<[Location]>),
}

impl Given {
    pub(crate) fn locations(&self) -> impl Iterator<Item = Location> {
        let (point, list) = match self {
            Self::Point(point) => (Some(Location::Point(*point)), &[][..]),
            Self::List(list) => (None, &list[..]),
        };
        point.into_iter().chain(list.iter().copied())
    }
}

/// Whether the places of a goal or a start are valid yet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Snap {
    /// The places are valid: they were given as places, or are the nodes that the points snapped
    /// to.
    #[default]
    Done,
    /// The places mean nothing yet, as no world has snapped the points.
    Untried,
    /// The places are only the points' own cells, as no node is near or the land is not loaded.
    Failed,
}

impl Snap {
    pub(crate) fn is_done(&self) -> bool {
        *self == Self::Done
    }
}

/// Where a route may end. If several nodes meet the goal, the route takes the cheapest to reach.
///
/// Each kind takes points in world units or places. With [`at`](Self::at),
/// [`nearest`](Self::nearest) and [`closest`](Self::closest), waypoints and agents end on the point
/// itself, or as near to it as the body fits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    #[serde(flatten)]
    pub(crate) kind: GoalKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) given: Option<Given>,
    #[serde(default, skip_serializing_if = "Snap::is_done")]
    pub(crate) snap: Snap,
}

impl Goal {
    /// This point or node.
    pub fn at(location: impl Into<Location>) -> Self {
        Self::of_one(location.into(), GoalKind::At)
    }

    /// A node [beside](Self::beside) a place or a point's own cell, which may be a wall.
    pub fn adjacent(location: impl Into<Location>) -> Self {
        Self::of_one(location.into(), GoalKind::Adjacent)
    }

    /// A node beside a footprint of up to 512 cells a side, such as a building's two corners.
    ///
    /// For a body that fits a cell, that is one short step from a cell of the footprint, on a floor
    /// within its climb. A wider body stands within a cell of touching it, on a floor within its
    /// height.
    pub fn beside(footprint: impl Into<Bounds>) -> Self {
        let footprint = footprint.into();
        let middle: Location = match footprint {
            Bounds::Corners([a, b]) => {
                [a[0].midpoint(b[0]), a[1].min(b[1]), a[2].midpoint(b[2])].into()
            }
            Bounds::Point(point) => point.into(),
            Bounds::Places(volume) => {
                let (min, max) = (volume.min(), volume.max());
                [min.x.midpoint(max.x), min.y, min.z.midpoint(max.z)].into()
            }
        };
        Self::of_zone(middle, Zone::Beside(footprint))
    }

    /// Any floor in the column of a point or a place, whose own height doesn't matter.
    pub fn column(location: impl Into<Location>) -> Self {
        Self::of_zone(location.into(), Zone::Column)
    }

    /// A node from which the body can touch the voxel at a point, as a miner must: the middle of
    /// one of its faces is within `reach` world units of the body's [eyes](super::View::can_see),
    /// with nothing solid between. On a mesh, the point itself stands for those faces.
    pub fn within_reach(voxel: impl Into<Location>, reach: f64) -> Self {
        let target = voxel.into();
        Self::of_zone(target, Zone::Reach { target, range: reach })
    }

    /// A node at most `range` world units from a point, from which the walker
    /// [can see](super::View::can_see) one who stands there. The range may be up to 512 cells.
    ///
    /// Past 24 cells from the point only every second row and column is tried, past 48 every
    /// fourth, and so on. That holds for [`within_reach`](Self::within_reach) too.
    pub fn in_sight(location: impl Into<Location>, range: f64) -> Self {
        let target = location.into();
        Self::of_zone(target, Zone::Sight { target, range })
    }

    pub(crate) fn of_zone(center: Location, zone: Zone) -> Self {
        Self::of_one(center, |place| GoalKind::Zone(place, Box::new(zone)))
    }

    /// A node at most `range` world units from a place or a point, in a straight line, even through
    /// walls. The range may be up to 512 cells.
    ///
    /// A point is not snapped to the floor, and its height counts. So give the position of a
    /// target's feet, or a range that reaches the floor.
    pub fn within(location: impl Into<Location>, range: f64) -> Self {
        Self::of_one(location.into(), |place| GoalKind::Within(place, range))
    }

    /// Whichever of these points or nodes is cheapest to reach.
    pub fn nearest(locations: impl IntoIterator<Item = impl Into<Location>>) -> Self {
        let list = Vec::from_iter(locations.into_iter().map(Into::into));
        let kind = GoalKind::Nearest(list.iter().map(|it| it.split().0).collect());
        let has_point = list.iter().any(|it| it.point().is_some());
        Self::new(kind, has_point.then(|| Given::List(list.into())))
    }

    /// This point or node if it can be reached, and otherwise the node nearest to it in a
    /// straight line, of those that the walker can both reach and come back from.
    pub fn closest(location: impl Into<Location>) -> Self {
        Self::of_one(location.into(), GoalKind::Closest)
    }

    fn of_one(location: Location, kind: impl FnOnce(Place) -> GoalKind) -> Self {
        Self::new(kind(location.split().0), location.point().map(Given::Point))
    }

    fn new(kind: GoalKind, given: Option<Given>) -> Self {
        Self { kind, snap: if given.is_some() { Snap::Untried } else { Snap::Done }, given }
    }

    /// Turns a [`closest`](Self::closest) goal into an [`at`](Self::at) goal, and leaves others as
    /// they are.
    pub(crate) fn strict(self) -> Self {
        let GoalKind::Closest(place) = self.kind else { return self };
        Self { kind: GoalKind::At(place), ..self }
    }

    /// The places that the goal was made from. A goal that was made from points has none; [an
    /// agent's copy](crate::crowd::AgentView::goal) of it has their nodes.
    pub fn places(&self) -> &[Place] {
        match &self.kind {
            _ if self.snap == Snap::Untried => &[],
            GoalKind::Nearest(places) => places,
            GoalKind::At(place)
            | GoalKind::Adjacent(place)
            | GoalKind::Within(place, _)
            | GoalKind::Zone(place, _)
            | GoalKind::Closest(place) => std::slice::from_ref(place),
        }
    }

    /// What a search is to look up: the places, or the points for as long as they have not been
    /// snapped.
    pub(crate) fn locations(&self) -> impl Iterator<Item = Location> {
        let given = self.given.as_ref().filter(|_| !self.snap.is_done());
        let places = if given.is_some() { &[] } else { self.places() };
        places.iter().map(|&place| place.into()).chain(given.into_iter().flat_map(Given::locations))
    }

    /// The cell of its first location, from which distances are measured.
    pub(crate) fn center(&self, grid: &Grid) -> Result<Place> {
        self.locations().next().ok_or_else(|| Error::invalid("the goal has no place"))?.cell(grid)
    }

    /// The point that a route which ends on this node is to end on, if the goal has one.
    pub(crate) fn point_for(&self, grid: &Grid, end: Place) -> Option<[f64; 3]> {
        let given = self.given.as_ref().filter(|_| !self.kind.is_around())?;
        let squared_gap = |location: &Location| {
            let at = location.point().unwrap_or_else(|| grid.position(location.split().0));
            at.iter().zip(grid.position(end)).map(|(a, b)| (a - b) * (a - b)).sum::<f64>()
        };
        given.locations().min_by(|a, b| squared_gap(a).total_cmp(&squared_gap(b)))?.point()
    }
}

impl GoalKind {
    /// Whether a route ends around its place, which may be a wall, and not on it.
    pub(crate) fn is_around(&self) -> bool {
        matches!(self, Self::Adjacent(_) | Self::Within(..) | Self::Zone(..))
    }
}

impl<T: Into<Location>> From<T> for Goal {
    fn from(location: T) -> Self {
        Self::at(location)
    }
}

/// A route to look for.
#[derive(Clone, Debug)]
pub struct Request {
    pub(crate) from: Place,
    /// The point that was given for `from`, if one was.
    pub(crate) from_point: Option<[f64; 3]>,
    pub(crate) from_snap: Snap,
    pub(crate) goal: Goal,
    pub(crate) walker: Walker,
    pub(crate) exact: bool,
}

impl Request {
    /// A fast search for the default walker, between points in world units or places. It finds a
    /// route whenever one exists, and one that is close to the cheapest.
    pub fn new(from: impl Into<Location>, goal: impl Into<Goal>) -> Self {
        let (from, goal, walker) = (from.into(), goal.into(), Walker::default());
        let from_point = from.point();
        let from_snap = if from_point.is_some() { Snap::Untried } else { Snap::Done };
        Self { from: from.split().0, from_point, from_snap, goal, walker, exact: false }
    }

    /// What a search is to look up: the place, or the point for as long as it has not been snapped.
    pub(crate) fn start(&self) -> Location {
        self.from_point.filter(|_| !self.from_snap.is_done()).map_or(self.from.into(), Into::into)
    }

    pub(crate) fn set_start(&mut self, from: Location) {
        let Self { from, from_point, from_snap, .. } = Self::new(from, Place::default());
        (self.from, self.from_point, self.from_snap) = (from, from_point, from_snap);
    }

    setters! {
        /// Sets who walks.
        with_walker(walker: Walker);
        /// Sets whether the route must be the very cheapest. That takes far longer to find, unless
        /// the profile has been [prepared](crate::Navigator::prepare_exact).
        with_exact(exact: bool);
    }
}

/// Stores an `Arc<[T]>` as a plain list.
mod shared_list {
    use serde::{Deserializer, Serializer};

    use super::{Arc, Deserialize, Serialize};

    pub(super) fn serialize<T: Serialize, S: Serializer>(
        list: &[T],
        to: S,
    ) -> Result<S::Ok, S::Error> {
        list.serialize(to)
    }

    pub(super) fn deserialize<'a, T: Deserialize<'a>, D: Deserializer<'a>>(
        from: D,
    ) -> Result<Arc<[T]>, D::Error> {
        Vec::deserialize(from).map(Arc::from)
    }
}
