//! Links: ways between nodes that are not steps.

use serde::{Deserialize, Serialize};

use crate::base::setters::{getters, setters};
use crate::base::space::{Column, Layers, Location, Place, Unsnapped};
use crate::{Error, Result};

/// The most that a link, or forcing a door, may cost, in cells.
pub(crate) const MAX_EXTRA_COST: f64 = 1e6;

/// The longest that a crossing may be set to take.
const MAX_SECONDS: f64 = 3600.0;
/// The speed of climbing a ladder and of a jump, as multiples of the agent's own.
const CLIMB_SPEED_FACTOR: f64 = 0.5;
const JUMP_SPEED_FACTOR: f64 = 1.5;

/// What a link is to the game, and how long agents take to cross it. Searches treat every kind alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LinkKind {
    /// Climbed at half the agent's speed. Several agents can be on it at once.
    Ladder,
    /// Jumped, at one and a half times the agent's speed.
    Jump,
    /// Ridden, at the agent's speed.
    Lift,
    /// Crossed at once.
    Teleport,
    /// A kind of the game's own. It takes as long as walking its cost would.
    Custom(u32),
}

/// A way from one node to another at any distance. It has no effect while an end has no node,
/// which is [reported](crate::stream::StreamEvent::LinkDangling).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    kind: LinkKind,
    pub(crate) from: Place,
    pub(crate) to: Place,
    cost: f64,
    /// Whether `cost` is yet to be derived from the length. Never set in a world's copy.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    costs_by_length: bool,
    two_way: bool,
    layers: Layers,
    #[serde(default, skip_serializing_if = "Unsnapped::is_none")]
    from_point: Unsnapped,
    #[serde(default, skip_serializing_if = "Unsnapped::is_none")]
    to_point: Unsnapped,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    seconds: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    capacity: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_finished_by_game: bool,
    #[serde(skip)]
    pub(crate) shaft: Option<Column>,
}

impl Link {
    /// A two-way link for every profile. A ladder costs twice its length, a teleport 1 cell, and any
    /// other kind its length.
    ///
    /// Ends that are points are snapped, and the length is measured, when a world takes the link. So
    /// only [that copy](crate::Navigator::link) has its places and its cost.
    pub fn new(kind: LinkKind, from: impl Into<Location>, to: impl Into<Location>) -> Self {
        let ((from, from_point), (to, to_point)) = (from.into().split(), to.into().split());
        Self {
            kind,
            from,
            to,
            cost: 1.0,
            costs_by_length: true,
            two_way: true,
            layers: Layers::ALL,
            from_point,
            to_point,
            seconds: None,
            capacity: None,
            is_finished_by_game: false,
            shaft: None,
        }
    }

    /// Replaces each end that is a point, as for a link that is given relative to an object.
    ///
    /// # Errors
    /// The first that `map` returns.
    pub fn map_points(self, map: impl Fn([f64; 3]) -> Result<Location>) -> Result<Self> {
        let end = |end: Location| end.point().map_or(Ok(end), &map).map(Location::split);
        let (from, from_point) = end(self.from_point.or(self.from))?;
        let (to, to_point) = end(self.to_point.or(self.to))?;
        Ok(Self { from, to, from_point, to_point, ..self })
    }

    /// Whether an end is a point, which is never so in a world's copy.
    pub fn has_points(&self) -> bool {
        !(self.from_point.is_none() && self.to_point.is_none())
    }

    /// The same link, with its points snapped to places.
    pub(crate) fn snapped(self, snap: impl Fn(Location) -> Result<Place>) -> Result<Self> {
        let (from, to) = (snap(self.from_point.or(self.from))?, snap(self.to_point.or(self.to))?);
        Ok(Self {
            from,
            to,
            from_point: Unsnapped::default(),
            to_point: Unsnapped::default(),
            ..self
        })
    }

    /// The same link with its default cost filled in, given its length in cells. By default only a
    /// teleport is cheaper than a walk of equal length, so agents prefer the floor when it is no
    /// longer.
    pub(crate) fn costed(self, length: f64) -> Self {
        match self.kind {
            _ if !self.costs_by_length => self,
            LinkKind::Teleport => self.with_cost(1.0),
            LinkKind::Ladder => self.with_cost(self.walked_cells(length).min(MAX_EXTRA_COST)),
            _ => self.with_cost(length.min(MAX_EXTRA_COST)),
        }
    }

    /// Sets its cost in cells, from 0 to a million.
    #[must_use]
    pub fn with_cost(self, cost: f64) -> Self {
        Self { cost, costs_by_length: false, ..self }
    }

    setters! {
        /// Sets whether it can be taken backwards too.
        with_two_way(two_way: bool);
        /// Restricts it to profiles that may use one of these layers.
        with_layers(layers: Layers);
        /// Sets how long every agent takes to cross it, up to an hour. By default that depends on
        /// its [kind](LinkKind) and length, and on the agent's speed.
        with_seconds(seconds: f64) => seconds = Some(seconds);
        /// Sets how many agents may be on it at once, all going one way. By default a ladder holds
        /// as many as it is bodies long, and any other link holds one.
        with_capacity(agents: u32) => capacity = Some(agents);
        /// Sets whether an agent stays on it until the game gives
        /// [`Order::FinishLink`](crate::crowd::Order::FinishLink), as when an animation ends. That
        /// may be sooner or later than the link's own time.
        with_finish_by_game(is_finished_by_game: bool);
    }

    getters! {
        /// What it is to the game.
        kind() -> LinkKind;
        /// Where it starts.
        from() -> Place;
        /// Where it ends.
        to() -> Place;
        /// Its cost in cells.
        cost() -> f64;
        /// The layers whose profiles may use it.
        layers() -> Layers;
        /// How long a crossing takes, if that has been set.
        seconds() -> Option<f64>;
        /// How many agents may be on it at once, if that has been set.
        capacity() -> Option<u32>;
        /// Whether a crossing lasts until the game ends it.
        is_finished_by_game() -> bool;
        /// For a ladder that the bake has found, the column that the body climbs in.
        shaft() -> Option<Column>;
    }

    /// Whether it can be taken backwards too.
    pub fn is_two_way(&self) -> bool {
        self.two_way
    }

    /// The default time to cross the link, as the cells that an agent would walk in that time.
    /// `length` is in cells.
    pub(crate) fn walked_cells(&self, length: f64) -> f64 {
        match self.kind {
            LinkKind::Ladder => length / CLIMB_SPEED_FACTOR,
            LinkKind::Jump => length / JUMP_SPEED_FACTOR,
            LinkKind::Lift => length,
            LinkKind::Teleport => 0.0,
            LinkKind::Custom(_) => self.cost,
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        if self.from.checked()? == self.to.checked()? {
            return Err(Error::invalid(format!("the link starts and ends at {}", self.from)));
        }
        if let Some(seconds) = self.seconds.filter(|it| !(0.0..=MAX_SECONDS).contains(it)) {
            let cause = format!("a link takes {seconds} seconds; it must be 0 to {MAX_SECONDS}");
            return Err(Error::invalid(cause));
        }
        if self.capacity == Some(0) {
            return Err(Error::invalid("a link's capacity is 0; it must be at least 1"));
        }
        check_extra_cost("a link", self.cost)
    }
}

pub(super) fn check_extra_cost(what: &str, cost: f64) -> Result<()> {
    if (0.0..=MAX_EXTRA_COST).contains(&cost) {
        return Ok(());
    }
    Err(Error::invalid(format!("{what} costs {cost}; it must be 0 to {MAX_EXTRA_COST}")))
}
