//! From a terrain's solids to nodes and exits.

mod baker;
mod clearance;
mod declared;
mod field;
mod footprint;
mod settings;
mod solids;
mod window;

pub(crate) use baker::Baker;
pub use settings::{BakeSettings, Body, BodyId};
pub(crate) use settings::{Fit, Layout};
pub(crate) use window::Window;
