//! The visibility walk beside a baseline.

mod baseline;
mod boxes;
mod fill;
mod rays;
mod scene;
mod streaming;
mod walk;

use crate::section::Section;

pub(crate) const SECTIONS: &[Section] = &[
    ("sight", walk::against_face_pairs),
    ("holes", walk::against_rays),
    ("boxes", boxes::against_the_frustum),
    ("shadows", boxes::shadows),
    ("fill", fill::against_a_queue),
    ("fetches", streaming::against_distance),
];
