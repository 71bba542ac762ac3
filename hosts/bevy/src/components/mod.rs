//! The components that a game gives its entities. They are plain data: `parts` takes them to the
//! world.

mod agent;
mod character;
mod departures;
mod goal;
mod land;
mod saved;
mod watcher;

pub use agent::{AgentState, NavAgent, NavOccupant};
pub use character::{CharacterSheet, Controlled, Fights, Vitals};
pub(crate) use departures::{Departed, Departures, depart};
pub use goal::NavGoal;
pub use land::{NavBlock, NavDoor, NavLink, NavObstacle, NavPaint};
pub use saved::SaveKey;
pub(crate) use saved::{Joined, OfLevel};
pub use watcher::{Lens, Watcher};
