//! Wayworld as a Bevy plugin.
//!
//! Add [`WayworldPlugin`], insert a [`Wayworld`] resource, and give entities components:
//!
//! | For | Components |
//! |---|---|
//! | Agents | [`NavAgent`], [`NavGoal`], [`NavOccupant`]; read [`AgentState`] |
//! | The land | [`NavDoor`], [`NavLink`], [`NavBlock`], [`NavPaint`], [`NavObstacle`] |
//! | Cameras | [`Watcher`]; the plugin spawns [`TerrainChunk`]s and [`Prop`]s around them |
//! | Characters | [`CharacterSheet`], [`Fights`], [`Controlled`]; read [`Vitals`] |
//! | [Saves](fn@save) | [`SaveKey`] |
//!
//! [`Routes`] finds routes, [`Slots`] and [`UiCommand`] are the bridge, and [`WayworldSystems`]
//! says what runs when.

// A query's type says more where it is used than behind an alias.
#![allow(clippy::type_complexity)]

mod bridge;
mod components;
mod culling;
#[cfg(feature = "gizmos")]
mod gizmos;
mod messages;
mod origin;
mod parts;
mod plugin;
mod poses;
#[cfg(feature = "render")]
mod render;
mod resource;
mod routes;
mod save;
mod scenery;
mod schedule;

pub use bridge::{Slots, UiCommand};
pub use components::{AgentState, Lens, NavAgent, NavGoal, NavOccupant, SaveKey, Watcher};
pub use components::{CharacterSheet, Controlled, Fights, Vitals};
pub use components::{NavBlock, NavDoor, NavLink, NavObstacle, NavPaint};
pub use culling::Seen;
#[cfg(feature = "gizmos")]
pub use gizmos::{NavGizmos, NavGizmosPlugin, ShowPath};
pub use messages::{AgentMessage, CharacterMessage, Failure, GroundFound, WorldMessage};
pub use plugin::WayworldPlugin;
#[cfg(feature = "render")]
pub use render::ChunkSurface;
pub use resource::{BoundId, Wayworld};
pub use routes::Routes;
pub use save::save;
pub use scenery::{ChunkMesh, Prop, TerrainChunk};
pub use schedule::WayworldSystems;

/// Runs the examples of the manual as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
