//! The rays that the visibility tests cast to find what is truly seen.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../../crates/wayworld/tests/visibility/rays.rs"]
mod of_tests;

pub(super) use of_tests::{Matter, Ray, Vector, View};
