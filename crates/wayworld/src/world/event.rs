//! What a world reports.

use super::WatcherId;
use crate::Error;
use crate::base::space::Place;
use crate::crowd::AgentEvent;
use crate::interface::character::CharacterEvent;
use crate::level::terrain::{PatchKey, VoxelChunkKey};
use crate::navigation::graph::{DoorId, DoorState};
use crate::navigation::search::IllegalStep;
use crate::scenery::props::PropEvent;
use crate::stream::{InterestEvent, StreamEvent};

/// Something that has happened in a tick, or in a call before it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A region has come, gone or failed to load.
    Region(StreamEvent),
    /// The memory budget has become too small, or enough again.
    Memory(InterestEvent),
    /// An agent has arrived, is stuck, has entered a door, and so on.
    Agent(AgentEvent),
    /// A door has another state, whoever set it: the game, another thread or a server.
    Door(DoorId, DoorState),
    /// A voxel chunk has come into memory.
    ChunkLoaded(VoxelChunkKey),
    /// A chunk's mesh is out of date: its voxels have changed, or those at its border.
    ChunkChanged(VoxelChunkKey),
    /// A chunk has left memory.
    ChunkUnloaded(VoxelChunkKey),
    /// A chunk has entered a watcher's draw set.
    Shown(WatcherId, VoxelChunkKey),
    /// A chunk has left a watcher's draw set.
    Hidden(WatcherId, VoxelChunkKey),
    /// A map tile has come into memory, or has changed.
    TileLoaded(PatchKey),
    /// A map tile has left memory.
    TileUnloaded(PatchKey),
    /// The ground that a [watcher](super::Watch::Ground) asked for is here, or there is none.
    GroundFound(WatcherId, Option<[f64; 3]>),
    /// A prop has appeared, changed or vanished.
    Prop(PropEvent),
    /// A character has acted, or a command has been answered or is the game's own.
    Character(CharacterEvent),
    /// The server has put this client's agent elsewhere than it was predicted to be.
    #[non_exhaustive]
    Corrected {
        /// Where it is.
        place: Place,
        /// The step for which the server refused the client's route, if it did.
        refusal: Option<IllegalStep>,
    },
    /// Something could not be read or repaired. The world goes on without it.
    Failed(Error),
}
