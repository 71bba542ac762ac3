//! The settings that decide the course of a run, which a save therefore holds.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::crowd::CrowdSettings;
use crate::navigation::bake::Layout;
use crate::navigation::search::Profile;
use crate::scenery::scatter::{Recipe, Scatter};

/// Whether a world is authoritative, or follows a server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// It is authoritative: a server, or a single-player game.
    Server,
    /// It follows a server's [deltas](super::Delta), and predicts its own agent's walk.
    Client,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct RunRules {
    pub role: Role,
    pub crowd: CrowdSettings,
    /// Each at the index of its id.
    pub profiles: Vec<Profile>,
    pub scatter: Option<SeededRecipe>,
    pub landmark_budget: u64,
    pub outline_budget: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tables_ahead: Option<bool>,
    /// The number that the world's handles carry.
    pub mark: u32,
    #[serde(default)]
    pub has_own_combat: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SeededRecipe {
    pub recipe: Recipe,
    pub seed: u64,
}

impl SeededRecipe {
    pub(super) fn on(&self, layout: &Layout) -> Result<Scatter> {
        Scatter::on_grid(&self.recipe, &layout.terrain, layout.grid, self.seed)
    }
}
