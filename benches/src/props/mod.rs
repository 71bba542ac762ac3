//! Picks and scatter beside their peers.

mod countryside;
mod picks;
mod points;

pub(crate) const SECTIONS: &[crate::Section] = &[
    ("picks", picks::against_rand),
    ("points", points::against_fast_poisson),
    ("props", countryside::with_and_without),
];
