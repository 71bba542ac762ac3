//! The output of a search.

use std::ops::Range;

use super::request::Walker;
use crate::base::space::{Place, RegionKey};
use crate::navigation::graph::{DoorId, LinkId, Stamp, Volume};
use crate::navigation::tables::{Cost, Wetness};

/// How a search ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// There is a route.
    Found,
    /// There is none, whatever else is loaded.
    #[default]
    Unreachable,
    /// The walker can't stand at the start, or anywhere near its point.
    StartBlocked,
    /// The walker can't stand at the goal or anywhere near its point, or it is blocked.
    GoalBlocked,
    /// The answer depends on regions that are not loaded; [`Route::missing`] names them.
    NotLoaded,
    /// The search has used its budget. Call [`advance`](super::View::advance) again to resume it.
    OutOfBudget,
}

/// What a route or a path does besides walking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Used {
    /// It enters a door that lets the walker in.
    Door(DoorId),
    /// It forces its way into a door.
    ForcedDoor(DoorId),
    /// It takes a link.
    Link(LinkId),
    /// It drops off a ledge that is higher than the body climbs. Only a path marks this.
    Drop,
    /// It [jumps](crate::bake::Body::with_jump) across a gap, on to or off a ledge, or over a bank.
    Jump,
    /// It climbs up or down a [ladder](crate::bake::Body::with_ladders).
    Ladder,
    /// It begins to [wade](crate::bake::Body::with_wade).
    Wade,
    /// It begins to [swim](crate::bake::Body::with_swim).
    Swim,
    /// It comes out of the water.
    Ashore,
}

impl Used {
    pub(crate) fn of_link(id: LinkId) -> Self {
        match id {
            _ if id.is_baked_jump() => Self::Jump,
            _ if id.is_baked_ladder() => Self::Ladder,
            _ => Self::Link(id),
        }
    }

    /// The mark of a move on to ground of another wetness.
    pub(super) fn of_wetness(wetness: Wetness) -> Self {
        match wetness {
            Wetness::Dry => Self::Ashore,
            Wetness::Wading => Self::Wade,
            Wetness::Swimming => Self::Swim,
        }
    }

    /// Whether the move is a link of any kind, rather than a step.
    pub(super) fn is_link(self) -> bool {
        matches!(self, Self::Link(_) | Self::Jump | Self::Ladder)
    }
}

/// Where a route or a path does more than walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// The position in [`Route::places`] or [`Path::corners`](super::Path::corners) at which the
    /// move ends.
    pub step: usize,
    /// What is used.
    pub used: Used,
}

/// The result of a search. Pass the same one again and its memory is reused.
#[derive(Clone, Debug, Default)]
pub struct Route {
    pub(crate) outcome: Outcome,
    pub(crate) places: Vec<Place>,
    /// The cost up to each place, in fixed point.
    pub(crate) spent: Vec<Cost>,
    pub(crate) cost: f64,
    /// The usages without the jumps that are [steps](super::ledges), which are neither links nor
    /// fixed legs.
    pub(crate) usages: Vec<Usage>,
    /// The usages including those jumps. It is empty unless the body has such steps.
    pub(crate) usages_with_ledges: Vec<Usage>,
    /// The positions in `places` that waypoints must keep, to stay out of danger. Sorted.
    pub(crate) pins: Vec<usize>,
    pub(crate) missing: Vec<RegionKey>,
    pub(crate) walker: Walker,
    /// The points that were given for its ends, if any were.
    pub(crate) start_point: Option<[f64; 3]>,
    pub(crate) end_point: Option<[f64; 3]>,
    /// When the route was last known to be legal.
    pub(crate) stamp: Stamp,
    /// A box that holds every place, computed when it is first needed.
    pub(crate) bounds: Option<Volume>,
}

impl Route {
    /// How the search ended.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// Every node from the start to the goal; none unless a route was found.
    pub fn places(&self) -> &[Place] {
        &self.places
    }

    /// The route's cost in cells.
    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// The doors, links, jumps, ladders and shores on the way, in order.
    pub fn usages(&self) -> &[Usage] {
        if self.usages_with_ledges.is_empty() { &self.usages } else { &self.usages_with_ledges }
    }

    /// After [`Outcome::NotLoaded`], the regions to load, the most useful first.
    pub fn missing(&self) -> &[RegionKey] {
        &self.missing
    }

    /// The walker that the route is for.
    pub fn walker(&self) -> Walker {
        self.walker
    }

    /// The stretches that straightening must leave as they are, in order. A pin has no length.
    pub(super) fn fixed_legs(&self) -> impl Iterator<Item = Range<usize>> {
        let mut legs = self.usages.iter().map(|usage| usage.step - 1..usage.step).peekable();
        let mut pins = self.pins.iter().map(|&step| step..step).peekable();
        std::iter::from_fn(move || {
            let next_leg = legs.peek().map_or(usize::MAX, |leg| leg.start);
            pins.next_if(|pin| pin.start <= next_leg).or_else(|| legs.next())
        })
    }

    /// Whether the move that ends at a position in `places` is a link.
    pub(super) fn link_at(&self, step: usize) -> bool {
        self.usages.iter().any(|usage| usage.step == step && usage.used.is_link())
    }

    pub(crate) fn reset(&mut self, walker: Walker, stamp: Stamp) {
        self.places.clear();
        self.spent.clear();
        self.usages.clear();
        self.usages_with_ledges.clear();
        self.pins.clear();
        self.missing.clear();
        (self.outcome, self.cost, self.bounds) = (Outcome::default(), 0.0, None);
        (self.start_point, self.end_point) = (None, None);
        (self.walker, self.stamp) = (walker, stamp);
    }
}
