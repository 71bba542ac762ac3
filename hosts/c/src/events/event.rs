//! One flat struct for every kind of event.

use super::kind::{WwDeferral, WwEventKind, WwRefusal};
use crate::agents::state::WwStuck;
use crate::boundary::*;
use crate::bridge::commands::WwSource;
use crate::bridge::value::WwValue;
use crate::characters::WwSeverity;
use crate::land::doors::WwDoorState;
use crate::props::WwInstanceId;
use crate::routes::check::WwFault;
use crate::space::{WwChunkKey, WwPlace, WwRegionKey, WwVector};

/// Something that has happened. Each kind names the fields that it sets, and the rest are zero.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwEvent {
    /// What has happened.
    pub kind: WwEventKind,
    /// Where the agent is once it has happened.
    pub place: WwPlace,
    /// The agent that it happened to.
    pub agent: WwAgentId,
    /// Where the agent was before.
    pub from: WwPlace,
    /// The region that it happened to.
    pub region: WwRegionKey,
    /// The chunk that it happened to. For a map tile `y` is 0.
    pub chunk: WwChunkKey,
    /// What is wrong with a route.
    pub fault: WwFault,
    /// Why the agent is stuck.
    pub stuck: WwStuck,
    /// A door.
    pub door: WwDoorId,
    /// A link.
    pub link: WwLinkId,
    /// A watcher.
    pub watcher: WwWatcherId,
    /// A prop.
    pub prop: WwInstanceId,
    /// What the prop is.
    pub pick: u64,
    /// The character that it happened to.
    pub character: WwCharacterId,
    /// The character that did it.
    pub by: WwCharacterId,
    /// A point.
    pub position: WwVector,
    /// A number, as the kind says.
    pub amount: u32,
    /// How urgent the character's alerts are.
    pub severity: WwSeverity,
    /// Why a command was refused.
    pub refusal: WwRefusal,
    /// A command's action.
    pub action: u32,
    /// A command's payload.
    pub payload: WwValue,
    /// Where a command came from.
    pub source: WwSource,
    /// What kind of failure it was. `ww_world_event_message` has its text.
    pub status: WwStatus,
    /// Yes or no, as the kind says.
    pub is_on: bool,
    /// An agent has arrived without meeting its goal, since others who share that leave no room.
    pub is_short_of_goal: bool,
    /// The state that the door has now.
    pub door_state: WwDoorState,
    /// The tick that a command was stamped with.
    pub tick: u64,
    /// A command's position among all of its world's commands, from 0.
    pub sequence: u64,
    /// Why an unload has to wait.
    pub deferral: WwDeferral,
    /// The ticks until a failed load is tried again.
    pub retry_ticks: u32,
}
zero_by_default!(WwEvent);
