//! A module for each command: its arguments, and a `run` that gives its report.

pub(crate) mod bake;
pub(crate) mod check;
pub(crate) mod demo;
pub(crate) mod info;
pub(crate) mod route;
pub(crate) mod scen;
