//! The visibility walk beside a baseline.

mod baseline;
mod fill;
#[allow(dead_code)]
#[path = "../../../crates/wayworld/tests/visibility/rays.rs"]
mod rays;
mod scene;
mod streaming;
mod walk;

pub(crate) const SECTIONS: &[crate::Section] = &[
    ("sight", walk::against_face_pairs),
    ("fill", fill::against_a_queue),
    ("fetches", streaming::against_distance),
];
