//! Entities that the crowd moves, and those that it walks around.

use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use serde::{Deserialize, Serialize};
use wayworld::Result;
use wayworld::crowd::{Agent, AgentId, Occupant, Order};
use wayworld::graph::Keys;
use wayworld::search::Walker;

use super::{Part, Site, depart, depart_with};
use crate::bindings::{Bindings, Table};
use crate::{AgentState, Wayworld};

/// The ids of [`NavOccupant`]s count up from here, clear of those that a game sets by hand.
const FIRST_OCCUPANT: u64 = 1 << 63;

/// An agent of the crowd. It starts on the free node nearest to its `Transform`, which is the
/// plugin's to write from then on; see [`Wayworld::teleport`]. The translation is at its feet.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[require(Transform, AgentState)]
#[component(on_remove = depart_with::<NavAgent, AgentState>)]
#[non_exhaustive]
pub struct NavAgent {
    /// In cells a second; 4 by default.
    pub speed: f64,
    /// Its profile, its keys and whether it forces doors.
    pub walker: Walker,
    /// Whether its forward axis, −Z, is turned the way that it walks. It is by default.
    pub turns: bool,
}

impl Default for NavAgent {
    fn default() -> Self {
        Self { speed: 4.0, walker: Walker::default(), turns: true }
    }
}

impl NavAgent {
    /// Sets its speed in cells a second.
    #[must_use]
    pub fn with_speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// Sets its profile, its keys and whether it forces doors.
    #[must_use]
    pub fn with_walker(self, walker: Walker) -> Self {
        Self { walker, ..self }
    }

    /// Sets the keys that it holds.
    #[must_use]
    pub fn with_keys(self, keys: Keys) -> Self {
        self.with_walker(self.walker.with_keys(keys))
    }

    /// Sets whether the plugin writes its rotation.
    #[must_use]
    pub fn with_turning(self, turns: bool) -> Self {
        Self { turns, ..self }
    }
}

impl Part for NavAgent {
    type Id = AgentId;
    type Changes = Changed<Self>;
    const NAME: &str = "NavAgent";

    fn table(bindings: &mut Bindings) -> &mut Table<AgentId, Self> {
        &mut bindings.agents
    }

    fn add(&self, wayworld: &mut Wayworld, site: Site) -> Result<AgentId> {
        let place = wayworld.place_near(self.walker, (site.transform)()?.translation())?;
        let id =
            wayworld.spawn(Agent::at(place).with_walker(self.walker).with_speed(self.speed))?;
        if let Some(character) = wayworld.id_of(site.entity) {
            // It fails only for a character that the game has removed by id.
            _ = wayworld.set_agent(character, Some(id));
        }
        Ok(id)
    }

    fn remove(wayworld: &mut Wayworld, id: AgentId) -> Result<()> {
        wayworld.bindings.goals.unbind_id(id);
        wayworld.despawn(id)
    }

    fn update(
        &self,
        wayworld: &mut Wayworld,
        _: Site,
        (id, old): (AgentId, Self),
    ) -> Result<AgentId> {
        wayworld.order(id, Order::SetSpeed(self.speed))?;
        if self.walker != old.walker
            && let Err(error) = wayworld.order(id, Order::SetWalker(self.walker))
        {
            return wayworld.order(id, Order::SetSpeed(old.speed)).and(Err(error));
        }
        Ok(id)
    }
}

/// An entity that the game moves, such as the player. It occupies the node under its `Transform`,
/// so that agents walk around it and can [follow](crate::NavGoal::Follow) it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[require(Transform)]
#[component(on_remove = depart::<NavOccupant>)]
pub struct NavOccupant;

impl Part for NavOccupant {
    type Id = Occupant;
    type Changes = Or<(Changed<Self>, Changed<Transform>, Changed<GlobalTransform>)>;
    const NAME: &str = "NavOccupant";
    const IS_REAPPLIED: bool = true;

    fn table(bindings: &mut Bindings) -> &mut Table<Occupant, Self> {
        &mut bindings.occupants
    }

    fn add(&self, wayworld: &mut Wayworld, site: Site) -> Result<Occupant> {
        let id = Occupant::Entity(FIRST_OCCUPANT | wayworld.bindings.occupants_made);
        wayworld.bindings.occupants_made = wayworld.bindings.occupants_made.wrapping_add(1);
        self.update(wayworld, site, (id, Self))
    }

    fn remove(wayworld: &mut Wayworld, id: Occupant) -> Result<()> {
        wayworld.set_occupant(id, None)
    }

    fn update(
        &self,
        wayworld: &mut Wayworld,
        site: Site,
        old: (Occupant, Self),
    ) -> Result<Occupant> {
        let place = wayworld.place_near(Walker::default(), (site.transform)()?.translation())?;
        wayworld.set_occupant(old.0, Some(place)).map(|()| old.0)
    }
}
