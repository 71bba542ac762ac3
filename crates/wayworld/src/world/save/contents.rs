//! What a save holds. The serialized form of the lasting part is a file format: a field may be
//! added only with a default.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::level::SavedLevel;
use super::relocation::Surroundings;
use crate::Edit;
use crate::base::space::RegionKey;
use crate::crowd::saved::SavedCrowd;
use crate::crowd::{AgentId, CrowdState};
use crate::interface::character::{CharacterId, Characters};
use crate::navigation::navigator::Records;
use crate::scenery::props::PropState;
use crate::world::rules::RunRules;
use crate::world::{Watch, WatcherId};

pub(in crate::world) const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SaveContents {
    /// Release 0.1 kept nothing of the level. Such a save is taken to have today's grid and ids, and
    /// its followers' ranges are in cells.
    pub level: Option<SavedLevel>,
    pub tick: u64,
    pub note: String,
    pub attachments: BTreeMap<String, String>,
    pub rules: RunRules,
    pub records: Records,
    pub edits: Vec<Edit>,
    pub props: Option<PropState>,
    pub loaded_regions: Vec<RegionKey>,
    pub crowd: SavedCrowd,
    /// By the agent's index. There are none for an agent in the open.
    pub surroundings: BTreeMap<u32, Surroundings>,
    pub characters: Characters,
    pub character_agents: Vec<(CharacterId, AgentId)>,
    pub next_command_sequence: u64,
    pub watchers: Vec<(WatcherId, Watch)>,
    pub next_watcher_serial: u64,
    pub exact: Option<ExactPart>,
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
