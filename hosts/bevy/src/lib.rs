//! Wayworld as a Bevy plugin.
//!
//! Add [`WayworldPlugin`], insert a [`Wayworld`] resource, and give entities components:
//!
//! | For | Components |
//! |---|---|
//! | Agents | [`NavAgent`], [`NavGoal`], [`NavOccupant`]; read [`AgentState`] and [`AgentMotion`] |
//! | The scene | `NavSurface` and `NavIgnore`, with the `mesh` or `avian` feature |
//! | The land | [`NavDoor`], [`NavLink`], [`NavBlock`], [`NavPaint`], [`NavObstacle`] |
//! | Cameras | [`Watcher`], [`ShadowLight`]; the plugin spawns [`TerrainChunk`]s and [`Prop`]s around them |
//! | Characters | [`CharacterSheet`], [`Fights`], [`Controlled`]; read [`Vitals`] |
//! | Clients | The plugin spawns [`RemoteAgent`]s and the [`OwnAgent`] |
//! | [Saves](fn@save) | [`SaveKey`] |
//!
//! [`Routes`] finds routes, [`Slots`] and [`UiCommand`] are the bridge, and [`WayworldSystems`]
//! says what runs when.

// A query's type is clearer where it is used than behind an alias.
#![allow(clippy::type_complexity)]

#[cfg(feature = "asset")]
mod asset;
mod bridge;
mod client;
mod components;
mod culling;
#[cfg(feature = "gizmos")]
mod gizmos;
mod messages;
mod origin;
mod parts;
mod plugin;
mod poses;
#[cfg(feature = "reflect")]
mod reflect;
#[cfg(feature = "render")]
mod render;
mod resource;
mod routes;
mod save;
mod scenery;
mod schedule;
#[cfg(feature = "mesh")]
mod surface;

#[cfg(feature = "asset")]
pub use asset::{LevelAsset, LevelLoaderSettings, NavLevel};
pub use bridge::{Slots, UiCommand};
pub use components::{AgentMotion, AgentState, NavAgent, NavGoal, NavOccupant};
pub use components::{CharacterSheet, Controlled, Fights, Vitals};
pub use components::{Lens, OwnAgent, RemoteAgent, SaveKey, Seen, ShadowLight, Watcher};
pub use components::{NavBlock, NavDoor, NavLink, NavObstacle, NavPaint};
#[cfg(feature = "mesh")]
pub use components::{NavIgnore, NavSurface, SurfaceSource};
#[cfg(feature = "gizmos")]
pub use gizmos::{NavGizmos, NavGizmosPlugin, ShowPath};
pub use messages::{AgentMessage, CharacterMessage, Failure, GroundFound, WorldMessage};
pub use messages::{NotInSave, ProposalMessage};
pub use plugin::WayworldPlugin;
#[cfg(feature = "render")]
pub use render::ChunkSurface;
pub use resource::{BoundId, Wayworld};
pub use routes::Routes;
pub use save::save;
pub use scenery::{ChunkMesh, Prop, TerrainChunk};
pub use schedule::WayworldSystems;

/// Runs the examples of the manual as tests.
#[cfg(all(doctest, feature = "_tests"))]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;

/// Runs the examples of the last release's manual too.
#[cfg(all(doctest, feature = "_tests"))]
#[doc = include_str!("../../../api/manual/bevy.md")]
struct ReleasedManual;
