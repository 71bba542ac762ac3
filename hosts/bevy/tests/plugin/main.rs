//! The plugin in a headless app. `.ci/bevy` runs the modules that need features.

mod agents;
#[cfg(feature = "_tests")]
mod assets;
mod characters;
mod clients;
#[cfg(feature = "_tests")]
mod colliders;
mod game;
mod land;
mod obstacles;
mod ownership;
mod patches;
mod placed;
#[cfg(feature = "_tests")]
mod reflection;
mod saves;
mod scenery;
mod steering;
#[cfg(feature = "_tests")]
mod surfaces;
mod worlds;
