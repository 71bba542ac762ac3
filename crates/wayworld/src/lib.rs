//! Wayworld bakes a level, streams it, and finds routes and moves crowds on it while it changes.
//!
//! ```
//! use wayworld::bake::BakeSettings;
//! use wayworld::graph::{Door, Keys};
//! use wayworld::search::{Outcome, Request, Route, Search, Walker};
//! use wayworld::{Navigator, terrain::TileMap};
//!
//! let level = TileMap::from_rows(&[".......", ".#####.", "......."])?;
//! let mut world = Navigator::bake(level, &BakeSettings::default())?;
//! let red = Keys::from_bits(1);
//! world.add_door(Door::at([3, 0, 0]).needs(red))?;
//! world.commit()?;
//!
//! let (mut search, mut route) = (Search::default(), Route::default());
//! let visitor = Request::new([0, 0, 0], [6, 0, 0]);
//! assert_eq!(world.find_route(&visitor, &mut search, &mut route)?, Outcome::Found);
//! assert_eq!(route.cost(), 10.0);
//!
//! let guard = visitor.with_walker(Walker::default().with_keys(red));
//! world.find_route(&guard, &mut search, &mut route)?;
//! assert_eq!(route.cost(), 6.0);
//! # Ok::<(), wayworld::Error>(())
//! ```
//!
//! Start at [`Navigator`] for routes alone, or at [`World`] for one tick that also joins [`crowd`],
//! [`visibility`], [`props`], [`character`] and [`bridge`]. Levels are in [`terrain`], queries in
//! [`search`], and doors, links, blocks and obstacles in [`graph`]. [`pipeline`] bakes a level into
//! a [`pack`], which [`stream`] loads by need.
//!
//! Without default features only the navigator and what it needs is built. The features `crowd`,
//! `visibility`, `scatter` and `bridge` each add their part, and `world` adds all four and [`World`].

// The lower parts have internal items that only the optional parts use.
#![cfg_attr(not(feature = "world"), allow(dead_code, unused_imports))]

// The folders group the product's parts. Users reach each module at the crate's root.
mod base;
#[cfg(feature = "crowd")]
pub mod crowd;
#[cfg(feature = "bridge")]
mod interface;
mod level;
mod navigation;
#[cfg(feature = "scatter")]
mod scenery;
pub mod stream;
#[cfg(feature = "visibility")]
pub mod visibility;
#[cfg(feature = "world")]
pub mod world;

pub use base::error::{Error, ErrorKind, Result};
pub use base::id::Id;
#[cfg(feature = "threads")]
pub use base::parallel::Workers;
pub use base::space;
#[cfg(feature = "bridge")]
pub use interface::{bridge, character};
pub use level::edit::Edit;
pub use level::{store, terrain};
pub use navigation::navigator::{
    Estimate, LiveChange, LiveState, Mirror, Navigator, NavigatorSettings, PinnedView,
};
pub use navigation::trip::Trip;
pub use navigation::{bake, graph, pack, pipeline, search};
#[cfg(feature = "scatter")]
pub use scenery::{collection, props, scatter};
#[cfg(feature = "world")]
pub use world::World;

/// Runs the examples of the manual as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/paths.md")]
#[doc = include_str!("../../../docs/routes.md")]
#[doc = include_str!("../../../docs/questions.md")]
#[doc = include_str!("../../../docs/moves.md")]
#[doc = include_str!("../../../docs/changes.md")]
#[doc = include_str!("../../../docs/scale.md")]
#[doc = include_str!("../../../docs/streaming.md")]
#[doc = include_str!("../../../docs/crowds.md")]
#[doc = include_str!("../../../docs/steering.md")]
#[doc = include_str!("../../../docs/world.md")]
#[doc = include_str!("../../../docs/network.md")]
#[doc = include_str!("../../../docs/visibility.md")]
#[doc = include_str!("../../../docs/bridge.md")]
#[doc = include_str!("../../../docs/characters.md")]
#[doc = include_str!("../../../docs/collections.md")]
#[doc = include_str!("../../../docs/scatter.md")]
#[doc = include_str!("../../../docs/levels.md")]
struct Manual;
