//! The components that a game gives its entities. They are plain data, which `parts` applies to the
//! world.

mod agent;
mod character;
mod departures;
mod goal;
mod land;
#[cfg(feature = "reflect")]
mod opaque;
mod saved;
#[cfg(feature = "mesh")]
mod surface;
mod watcher;

pub(crate) use agent::Answers;
pub use agent::{AgentMotion, AgentState, NavAgent, NavOccupant, OwnAgent, RemoteAgent};
pub use character::{CharacterSheet, Controlled, Fights, Vitals};
pub(crate) use departures::{Departed, Departures, depart};
pub use goal::NavGoal;
pub use land::{NavBlock, NavDoor, NavLink, NavObstacle, NavPaint};
pub use saved::SaveKey;
pub(crate) use saved::{Joined, OfLevel, Spawned};
#[cfg(feature = "mesh")]
pub(crate) use surface::Shape;
#[cfg(feature = "mesh")]
pub use surface::{NavIgnore, NavSurface, SurfaceSource};
pub use watcher::{Lens, Seen, ShadowLight, Watcher};
