//! Picks and scatter beside their peers.

mod countryside;
mod picks;
mod points;

use crate::section::Section;

pub(crate) const SECTIONS: &[Section] = &[
    ("picks", picks::against_rand),
    ("points", points::against_fast_poisson),
    ("props", countryside::with_and_without),
];
