//! Scattered props in a streamed world.
