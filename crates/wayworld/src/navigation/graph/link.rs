//! Links: ways between nodes that are not steps.

use serde::{Deserialize, Serialize};

use crate::base::setters::{getters, setters};
use crate::base::space::{Layers, Place};
use crate::{Error, Result};

/// The most that a link, or forcing a door, may cost, in cells.
pub(crate) const MAX_EXTRA_COST: f64 = 1e6;

/// What a link is to the game. Searches treat every kind alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LinkKind {
    /// Climbed.
    Ladder,
    /// Jumped.
    Jump,
    /// Ridden.
    Lift,
    /// Crossed at once.
    Teleport,
    /// A kind of the game's own.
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
    two_way: bool,
    layers: Layers,
}

impl Link {
    /// A two-way link that costs 1, for every profile.
    pub fn new(kind: LinkKind, from: impl Into<Place>, to: impl Into<Place>) -> Self {
        let (from, to) = (from.into(), to.into());
        Self { kind, from, to, cost: 1.0, two_way: true, layers: Layers::ALL }
    }

    setters! {
        /// Sets its cost in cells, from 0 to a million.
        with_cost(cost: f64);
        /// Sets whether it can be taken backwards too.
        with_two_way(two_way: bool);
        /// Keeps it for profiles that may use one of these layers.
        with_layers(layers: Layers);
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
    }

    /// Whether it can be taken backwards too.
    pub fn is_two_way(&self) -> bool {
        self.two_way
    }

    pub(crate) fn validate(&self) -> Result<()> {
        if self.from.checked()? == self.to.checked()? {
            return Err(Error::invalid(format!("the link starts and ends at {}", self.from)));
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
