//! Props on terrain, the same every time and in any order.
//!
//! A [`Recipe`] is a library of collections and the [`ScatterLayer`]s that place them. A
//! [`Scatter`] fits one to a level and a seed, and gives the [`Instance`]s of any area.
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

mod blue_noise;
mod border;
mod candidate;
mod countryside;
mod fitted;
mod floors;
mod frame;
mod id;
mod index;
mod instance;
mod layer;
mod lines;
mod mask;
mod materials;
mod place;
mod placer;
mod prop_set;
mod recipe;
mod sockets;

pub use blue_noise::BlueNoise;
pub use id::InstanceId;
pub use index::IndexSource;
pub use instance::{Instance, InstanceBatch, batches};
pub use layer::ScatterLayer;
pub use mask::{Exclusion, Mask};
pub use place::Scatter;
pub(crate) use prop_set::PropSet;
pub use recipe::Recipe;
