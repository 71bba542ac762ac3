//! Covers a chunk's opaque voxels with boxes, which the second stage of culling draws.
//!
//! Each vertical run of opaque voxels grows sideways into the largest box that is all opaque. The
//! boxes overlap, so that they leave few cracks in the coverage buffer. No box holds a clear voxel.

use std::array::from_fn;
use std::cmp::Reverse;

use super::Opacity;
use super::openings::LocalBox;

/// The smaller boxes of a noisy chunk hide little, and are dropped.
const MAX_OCCLUDERS: usize = 96;

/// The boxes, the one with the greatest [area](LocalBox::area) first.
pub(super) fn occluders_of(opacity: &Opacity) -> Box<[LocalBox]> {
    let columns: [[u16; 16]; 16] = from_fn(|z| from_fn(|x| opacity.column(x as i32, z as i32)));
    let (mut uncovered, mut boxes) = (columns, Vec::new());
    for (z, x) in (0..256).map(|at| (at / 16, at % 16)) {
        while uncovered[z][x] != 0 {
            let y = uncovered[z][x].trailing_zeros() as usize;
            let heights = run_around(columns[z][x], y);
            let has_run = |column: &u16| column & heights == heights;
            let row = (0..16).map(|x| u16::from(has_run(&columns[z][x])) << x).sum();
            let along_x = run_around(row, x);
            let xs = along_x.trailing_zeros() as usize..16 - along_x.leading_zeros() as usize;
            let fits = |&z: &usize| columns[z][xs.clone()].iter().all(has_run);
            let mut along_z = 0;
            for z in (z..16).take_while(fits).chain((0..z).rev().take_while(fits)) {
                along_z |= 1 << z;
                uncovered[z][xs.clone()].iter_mut().for_each(|column| *column &= !heights);
            }
            boxes.extend(LocalBox::around([along_x, heights, along_z]));
        }
    }
    boxes.sort_by_key(|bounds| Reverse(bounds.area()));
    boxes.truncate(MAX_OCCLUDERS);
    boxes.into()
}

/// The unbroken run of set bits that holds bit `at`, which must be set.
fn run_around(bits: u16, at: usize) -> u16 {
    let above = (bits >> at).trailing_ones() as usize;
    let below = (bits << (15 - at)).leading_ones() as usize;
    ((1_u32 << (at + above)) - (1 << (at + 1 - below))) as u16
}
