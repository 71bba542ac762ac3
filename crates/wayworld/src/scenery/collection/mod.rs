//! Weighted, nested collections of assets, and every way to pick from them.
//!
//! [`Collection`]s of [`Entry`]s are checked once and compiled into a [`Library`], which threads
//! share without locks. A [`Picker`] gives each point a [`Pick`] that depends only on the seed
//! and the point's id.
//!
//! ```
//! use wayworld::collection::{Collection, Entry, Library, PickSettings, Point};
//!
//! let library = Library::new([
//!     Collection::new("forest")
//!         .with_entry(Entry::asset("oak.glb").with_weight(9))
//!         .with_entry(Entry::collection("shrubs")),
//!     Collection::new("shrubs").with_entry(Entry::asset("fern.glb")),
//! ])?;
//! let picker = library.picker("forest", &PickSettings::default().with_seed(7))?;
//! let pick = picker.pick(&Point::new(42))?.expect("no entry is empty");
//! assert_eq!(library.get(pick)?.asset(), "fern.glb");
//! # Ok::<(), wayworld::Error>(())
//! ```

mod bounds;
mod catalog;
mod check;
mod compile;
mod definition;
mod entry;
mod fitting;
mod flatten;
mod footprint;
mod grammar;
mod hooks;
mod library;
mod map;
mod pick;
mod picker;
mod pool;
pub(crate) mod random;
mod rows;
mod settings;
mod socket;
mod staging;
mod trace;
mod types;
mod validate;
mod value;
mod variations;

pub(crate) use crate::base::error::check_numbers;
pub use crate::base::space::Transform;
pub use bounds::Bounds;
pub(crate) use check::check_name;
pub(crate) use compile::content_hash;
pub use definition::Collection;
pub use entry::{Entry, Variant};
pub use fitting::{Fit, Fitting};
pub use footprint::Footprint;
pub use grammar::{Module, ModuleInfo, ModuleSize, Piece, Rule};
pub use hooks::{TypeHooks, Validity};
pub use library::Library;
pub use map::{CollectionMap, Packer, PickBatch, Unpacker};
pub use pick::{Pick, Picked};
pub use picker::{Picker, Point};
pub use settings::{Distribution, IndexMode, IndexSafety, OnUnknown, PickSettings, Rounding};
pub use socket::{Socket, SocketPoint};
pub use trace::{TagSources, Trace};
pub use types::Types;
pub use value::{Value, Values};
pub use variations::{Spread, Variations};
