//! Props on terrain.
