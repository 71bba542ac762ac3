//! Registers the components for scenes and inspectors.
//!
//! `TerrainChunk`, `ChunkMesh`, `Prop` and `RemoteAgent` are left out, since no scene should store
//! them.

use bevy_app::App;

use crate::*;

pub(crate) fn register(app: &mut App) {
    app.register_type::<(NavAgent, NavGoal, NavOccupant, AgentState, AgentMotion, OwnAgent)>()
        .register_type::<(NavDoor, NavLink, NavBlock, NavPaint, NavObstacle)>()
        .register_type::<(CharacterSheet, Fights, Controlled, Vitals)>()
        .register_type::<(Watcher, Lens, ShadowLight, Seen, SaveKey)>();
    #[cfg(feature = "mesh")]
    app.register_type::<(NavSurface, NavIgnore)>();
    #[cfg(feature = "render")]
    app.register_type::<ChunkSurface>();
}
