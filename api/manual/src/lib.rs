//! Runs each Rust program of the last release's manual as a test. See `docs/stability.md`.

#[cfg(doctest)]
#[doc = include_str!("../programs.md")]
struct Programs;
