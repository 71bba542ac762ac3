//! Weighted, nested collections of assets, and every way to pick from them.
//!
//! [`Collection`]s of [`Entry`]s are checked once and compiled into a [`Library`], which threads
//! share without locks. A [`Picker`] gives each point a [`Pick`] that depends only on the seed
//! and the point's id.
//!
//! ```
//! use wayworld::collection::{Collection, Entry, Library, PickSettings};
//!
//! let library = Library::new([
//!     Collection::new("forest")
//!         .with_entry(Entry::asset("oak.glb").with_weight(9))
//!         .with_entry(Entry::collection("shrubs")),
//!     Collection::new("shrubs").with_entry(Entry::asset("fern.glb")),
//! ])?;
//! let picker = library.picker("forest", &PickSettings::default().with_seed(7))?;
//! let pick = picker.pick_id(42).expect("no entry is empty");
//! assert_eq!(library.get(pick)?.asset(), "fern.glb");
//! # Ok::<(), wayworld::Error>(())
//! ```

mod compile;
pub(crate) mod draw;
mod entry;
mod fitting;
mod flatten;
mod grammar;
mod library;
mod map;
mod mode;
mod pick;
mod picker;
mod pool;
mod rows;
mod set;
mod staging;
mod trace;
pub(crate) mod transform;
mod types;
mod validate;
mod value;
mod variations;

pub use entry::{Entry, Variant};
pub use fitting::{Anchor, FitMode, Fitting};
pub use grammar::{Module, ModuleInfo, ModuleSize, Piece, Rule};
pub use library::Library;
pub(crate) use library::content_hash;
pub use map::{CollectionMap, Packer, PickBatch, Unpacker};
pub use mode::{Distribution, IndexMode, IndexOrder, IndexSafety, OnUnknown};
pub use mode::{PickSettings, Rounding};
pub use pick::{Pick, Picked};
pub use picker::{Misses, Picker, Point};
pub use rows::RowColumns;
pub use set::Collection;
pub use staging::{Footprint, Socket, SocketPoint};
pub use trace::{TagSources, Trace, WeightOutput};
pub use transform::{Bounds, Transform};
pub use types::{TypeInfo, Types};
pub(crate) use validate::{check_name, check_numbers};
pub use value::{DescriptorKind, Value, Values};
pub use variations::{Spread, Variations};
