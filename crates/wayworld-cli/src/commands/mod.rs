//! A module for each command: its arguments, and a `run` that gives its report.

pub(crate) mod bake;
pub(crate) mod check;
pub(crate) mod completions;
pub(crate) mod demo;
pub(crate) mod info;
pub(crate) mod paths;
pub(crate) mod pick;
pub(crate) mod replay;
pub(crate) mod route;
pub(crate) mod run;
pub(crate) mod scatter;
pub(crate) mod scen;
pub(crate) mod slots;
pub(crate) mod view;
pub(crate) mod visible;
