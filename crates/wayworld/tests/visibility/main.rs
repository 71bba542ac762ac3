//! Culling, meshing and chunk streaming against slow oracles.

mod boxes;
mod cameras;
#[allow(dead_code)]
#[path = "../navigation/harness/dice.rs"]
mod dice;
mod edits;
mod fill;
mod host;
mod levels;
mod loading;
mod meshes;
mod occlusion;
mod rays;
mod streaming;
mod walk;
