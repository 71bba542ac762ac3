//! The plugin in a headless app.

mod agents;
mod characters;
mod game;
mod land;
mod obstacles;
mod patches;
mod saves;
mod scenery;
mod worlds;
