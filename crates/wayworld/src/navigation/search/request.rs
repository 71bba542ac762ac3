//! The input of a search: who walks, from where, and to what goal.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::setters::setters;
use crate::base::space::Place;
use crate::navigation::graph::{DoorId, Keys};
use crate::navigation::tables::{Doors, ProfileId};

/// Who is walking. The default has the default profile and no keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Walker {
    pub(crate) profile: ProfileId,
    pub(crate) keys: Keys,
    pub(crate) forces_doors: bool,
}

impl Walker {
    /// A walker of this profile, with no keys.
    pub fn new(profile: ProfileId) -> Self {
        Self { profile, ..Self::default() }
    }

    setters! {
        /// Sets the keys that it holds.
        with_keys(keys: Keys);
        /// Sets whether it forces its way through shut doors that allow it, paying their cost.
        with_forcing(forces_doors: bool);
    }

    /// Its profile.
    pub fn profile(&self) -> ProfileId {
        self.profile
    }

    /// The keys that it holds.
    pub fn keys(&self) -> Keys {
        self.keys
    }

    /// The cost in cells of forcing those of some doors that are shut, or the first that stops it.
    #[inline]
    pub(crate) fn toll(&self, doors: &Doors) -> Result<f64, DoorId> {
        doors.toll(self.keys, self.forces_doors)
    }

    /// Whether it forces shut doors, at their cost.
    pub fn is_forcing(&self) -> bool {
        self.forces_doors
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
}

/// Where a route may end. Of several such nodes, the route takes the cheapest to reach.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Goal(pub(crate) GoalKind);

impl Goal {
    /// This node.
    pub fn at(place: impl Into<Place>) -> Self {
        Self(GoalKind::At(place.into()))
    }

    /// A node one short step's distance from a place, with its floor within the body's climb of
    /// it. The place itself may be a wall.
    pub fn adjacent(place: impl Into<Place>) -> Self {
        Self(GoalKind::Adjacent(place.into()))
    }

    /// A node at most `range` world units from a place in a straight line, walls or not.
    /// The range may be up to 512 cells.
    pub fn within(place: impl Into<Place>, range: f64) -> Self {
        Self(GoalKind::Within(place.into(), range))
    }

    /// One of these nodes.
    pub fn nearest(places: impl IntoIterator<Item = impl Into<Place>>) -> Self {
        Self(GoalKind::Nearest(places.into_iter().map(Into::into).collect()))
    }

    /// This node if it can be reached, and otherwise the reachable node nearest to it in a
    /// straight line.
    pub fn closest(place: impl Into<Place>) -> Self {
        Self(GoalKind::Closest(place.into()))
    }

    /// Turns a [`closest`](Self::closest) goal into an [`at`](Self::at) goal, and leaves others as
    /// they are.
    pub(crate) fn strict(self) -> Self {
        if let GoalKind::Closest(place) = self.0 { Self::at(place) } else { self }
    }

    /// The places that the goal was made from.
    pub fn places(&self) -> &[Place] {
        match &self.0 {
            GoalKind::Nearest(places) => places,
            GoalKind::At(place)
            | GoalKind::Adjacent(place)
            | GoalKind::Within(place, _)
            | GoalKind::Closest(place) => std::slice::from_ref(place),
        }
    }
}

impl From<Place> for Goal {
    fn from(place: Place) -> Self {
        Self::at(place)
    }
}

impl From<[i32; 3]> for Goal {
    fn from(place: [i32; 3]) -> Self {
        Self::at(place)
    }
}

/// A route to look for.
#[derive(Clone, Debug)]
pub struct Request {
    pub(crate) from: Place,
    pub(crate) goal: Goal,
    pub(crate) walker: Walker,
    pub(crate) exact: bool,
}

impl Request {
    /// A fast search for the default walker. It finds a route whenever one exists, and one that is
    /// close to the cheapest.
    pub fn new(from: impl Into<Place>, goal: impl Into<Goal>) -> Self {
        Self { from: from.into(), goal: goal.into(), walker: Walker::default(), exact: false }
    }

    setters! {
        /// Sets who walks.
        with_walker(walker: Walker);
        /// Sets whether the route must be the cheapest there is, which takes far longer to find.
        with_exact(exact: bool);
    }
}

/// Stores an `Arc<[Place]>` as a plain list.
mod shared_list {
    use serde::{Deserializer, Serializer};

    use super::{Arc, Deserialize, Place, Serialize};

    pub(super) fn serialize<S: Serializer>(list: &[Place], to: S) -> Result<S::Ok, S::Error> {
        list.serialize(to)
    }

    pub(super) fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Arc<[Place]>, D::Error> {
        Vec::deserialize(from).map(Arc::from)
    }
}
