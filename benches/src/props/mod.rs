//! Picks and scatter beside their peers.

mod countryside;
mod picks;
mod points;
mod staging;

use crate::section::Section;

pub(crate) const SECTIONS: &[Section] = &[
    ("picks", picks::against_rand),
    ("points", points::against_fast_poisson),
    ("staging", staging::beside_plain_picks),
    ("props", countryside::with_and_without),
];
