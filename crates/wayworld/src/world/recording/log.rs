//! What a recording holds of each tick. Its serialized form is a file format.

use serde::{Deserialize, Serialize};

use crate::LiveChange;
use crate::base::space::{Place, RegionKey};
use crate::crowd::{Agent, AgentId, GroupOrder, Occupant, Order};
use crate::interface::bridge::Stamped;
use crate::interface::character::{CharacterChange, CharacterId};
use crate::navigation::navigator::StreamInput;
use crate::navigation::search::{Goal, Profile};
use crate::scenery::props::PropChange;
use crate::scenery::scatter::InstanceId;
use crate::world::chunk_source::LoggedReply;
use crate::world::{Delta, Watch, WatcherId};

/// One tick's inputs, including the calls since the tick before, and the resulting hash.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TickLog {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Call>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<Stamped>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub arrivals: Vec<StreamInput>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replies: Vec<LoggedReply>,
    /// The world's state hash at the end of the tick.
    pub hash: u64,
}

impl TickLog {
    pub(crate) fn clear(&mut self) {
        self.calls.clear();
        self.commands.clear();
        self.arrivals.clear();
        self.replies.clear();
    }
}

/// A call on a world: a change to its land, or else the method of this name.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Call {
    Change(LiveChange),
    AddProfile(Profile),
    Load(Vec<RegionKey>),
    Repair,
    Settle { restarts_loads: bool },
    RemoveProp(InstanceId),
    AddProp(PropChange),
    Spawn(Agent),
    Despawn(AgentId),
    Order(AgentId, Order),
    OrderGroup(Vec<AgentId>, GroupOrder),
    SetOccupant(Occupant, Option<Place>),
    SetOccupantAt(Occupant, [f64; 3]),
    ClearEntities,
    Character(CharacterChange),
    SetAgent(CharacterId, Option<AgentId>),
    Watch(Watch),
    SetWatch(WatcherId, Watch),
    Unwatch(WatcherId),
    ApplyDelta(Box<Delta>),
    Predict(Goal),
}
