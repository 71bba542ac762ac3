//! From a terrain's solids to nodes and exits.

mod baker;
mod clearance;
mod declared;
mod field;
mod footprint;
mod layout;
mod settings;
mod solids;
mod window;

pub(crate) use baker::Baker;
pub(crate) use layout::{Fit, Layout};
pub use settings::{BakeSettings, Body, BodyId};
pub(crate) use window::Window;
