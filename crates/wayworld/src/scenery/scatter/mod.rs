//! Props on terrain, the same every time and in any order.
//!
//! A [`Recipe`] is a library of collections and the [`ScatterLayer`]s that place them. A [`Scatter`]
//! binds one to a level and a seed, and gives the [`Instance`]s of any area.
//!
//! ```
//! use wayworld::scatter::{Recipe, Scatter};
//! use wayworld::terrain::{Area, Generator, Terrain};
//!
//! let land = Generator::new(7);
//! let scatter = Scatter::new(&Recipe::countryside(), land.info(), 7)?;
//! let instances = scatter.place(&land, Area::new([0, 0], [256, 256])?)?;
//! assert!(instances.len() > 100);
//! # Ok::<(), wayworld::Error>(())
//! ```

mod bound;
mod countryside;
mod frame;
mod ground;
mod id;
mod instance;
mod layer;
mod mask;
mod place;
mod points;
mod recipe;
mod runs;
mod sites;
mod standing;

pub use id::InstanceId;
pub use instance::{Instance, InstanceBatch, batches};
pub use layer::ScatterLayer;
pub use mask::{Exclusion, Mask};
pub use place::Scatter;
pub use points::BlueNoise;
pub use recipe::Recipe;
pub(crate) use standing::PropSet;
