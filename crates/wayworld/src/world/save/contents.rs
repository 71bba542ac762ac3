//! What a save holds. The serialized form of the lasting part is a file format: a field may be
//! added only with a default.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::level::SavedLevel;
use super::relocation::Surroundings;
use crate::base::space::{Grid, RegionKey};
use crate::crowd::saved::SavedCrowd;
use crate::crowd::{AgentId, CrowdState};
use crate::interface::character::{CharacterId, Characters};
use crate::navigation::navigator::Records;
use crate::scenery::props::PropState;
use crate::world::level_hash::LevelHasher;
use crate::world::rules::RunRules;
use crate::world::{Watch, WatcherId};
use crate::{Edit, Result};

pub(crate) const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SaveContents {
    /// `None` in a save of release 0.1, which is assumed to have the present grid and ids.
    pub(super) level: Option<SavedLevel>,
    pub(super) tick: u64,
    pub(super) note: String,
    #[serde(default)]
    pub(super) attachments: BTreeMap<String, String>,
    pub(super) rules: RunRules,
    pub(super) records: Records,
    pub(super) edits: Vec<Edit>,
    pub(super) props: Option<PropState>,
    pub(super) loaded_regions: Vec<RegionKey>,
    pub(super) crowd: SavedCrowd,
    /// By the agent's index. An agent in the open has no entry.
    #[serde(default)]
    pub(super) surroundings: BTreeMap<u32, Surroundings>,
    pub(super) characters: Characters,
    pub(super) character_agents: Vec<(CharacterId, AgentId)>,
    /// By the namespace of the slots that show them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) shown_characters: BTreeMap<String, CharacterId>,
    pub(super) next_command_sequence: u64,
    pub(super) watchers: Vec<(WatcherId, Watch)>,
    pub(super) next_watcher_serial: u64,
    pub(super) exact: Option<ExactPart>,
}

impl SaveContents {
    /// The world units in one unit of its watchers' radii, and of the radii and speeds in the calls
    /// of a recording that starts with it. Release 0.1 counted those in cells.
    pub(in crate::world) fn unit_of_radii_and_speeds(&self, grid: Grid) -> f64 {
        if self.level.is_some() { 1.0 } else { grid.cell }
    }

    /// Whether it is known to be of another version of the level, or of other bake settings.
    pub(in crate::world) fn has_level_changed(&self, hasher: &LevelHasher) -> Result<bool> {
        self.level.as_ref().map_or(Ok(false), |level| Ok(!hasher.matches(&level.hash)?))
    }
}

/// An [`ExactState`] that stays unparsed, since other releases give it other forms.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ExactPart {
    pub release: String,
    pub state: Box<RawValue>,
}

/// What a restored world needs beyond the lasting part to go on just as the saved one does.
#[derive(Serialize, Deserialize)]
pub(super) struct ExactState {
    pub crowd: CrowdState,
    /// Regions that edits have added to the level, even if later edits have emptied them.
    pub made_regions: Vec<RegionKey>,
    /// Regions whose outlines in the pack are out of date.
    pub stale_outlines: Vec<RegionKey>,
    pub visited_regions: BTreeSet<RegionKey>,
}
