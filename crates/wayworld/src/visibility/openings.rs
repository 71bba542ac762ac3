//! The openings of a chunk: which of its faces see each other, and through which part of each.
//!
//! Both answers are conservative: they may let too much sight pass, but never too little, so
//! culling leaves no holes.

use super::flood_fill::{BOTTOM, TOP, connected_to_cube, face_pairs};
use super::opacity::BitLayer;
use super::{Face, Opacity};

/// A box within a chunk, from 0 to 16 on each axis. Each corner is padded to four numbers for SIMD.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct LocalBox {
    pub(super) min: [u8; 4],
    pub(super) max: [u8; 4],
}

impl LocalBox {
    pub(super) const WHOLE: Self = Self { min: [0; 4], max: [16, 16, 16, 0] };

    /// The box around some voxels. `used` has, for each axis, a bit for each of their coordinates.
    pub(super) fn around(used: [u16; 3]) -> Option<Self> {
        let [x, y, z] = used;
        (!used.contains(&0)).then(|| Self {
            min: [x, y, z, 1].map(|bits| bits.trailing_zeros() as u8),
            max: [x, y, z, 0].map(|bits| 16 - bits.leading_zeros() as u8),
        })
    }

    /// The area of three of its faces that meet in a corner, as a measure of how much it hides.
    pub(super) fn area(&self) -> u32 {
        let [x, y, z] = [0, 1, 2].map(|a| u32::from(self.max[a] - self.min[a]));
        x * y + y * z + z * x
    }

    /// The box, projected onto a face of the chunk.
    fn flattened(mut self, face: Face) -> Self {
        let at = if face.is_positive() { 16 } else { 0 };
        (self.min[face.axis()], self.max[face.axis()]) = (at, at);
        self
    }
}

/// Which faces of a chunk are joined by clear voxels, and where each face is open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Openings {
    /// See [`bits`](Self::bits).
    pub(super) pairs: u16,
    /// The bit `1 << face` of each face that has a clear voxel.
    pub(super) open_faces: u8,
    /// For each face, the rectangle around its clear voxels.
    pub(super) rectangles: [LocalBox; 6],
}

impl Openings {
    /// Finds a chunk's openings, by a flood fill of its clear voxels.
    pub fn new(opacity: &Opacity) -> Self {
        let mut openings = Self::around(&opacity.clear());
        if openings.open_faces.count_ones() > 1 {
            openings.pairs = face_pairs(opacity);
        }
        openings
    }

    /// The openings that sight can reach from a cube of voxels inside the chunk. `pairs` is 0.
    pub(super) fn from_within(opacity: &Opacity, corner: [i32; 3], side: usize) -> Self {
        Self::around(&connected_to_cube(opacity, corner, side))
    }

    /// The rectangles in which some clear voxels touch the faces. `pairs` is 0.
    fn around(clear: &[BitLayer; 16]) -> Self {
        // `any` merges all layers. `layers` has, for each X and Y face, the `z`s at which it is
        // clear.
        let (mut any, mut layers) = ([0; 4], [0_u16; 4]);
        for (z, &[a, b, c, d]) in clear.iter().enumerate() {
            any = [any[0] | a, any[1] | b, any[2] | c, any[3] | d];
            let all = a | b | c | d;
            let sides = [a << 48, d >> 48, all & BOTTOM, all & TOP];
            (0..4).for_each(|face| layers[face] |= u16::from(sides[face] != 0) << z);
        }
        let end = |layer: BitLayer| [used_x(layer, 0xFFFF), used_y(layer), 1];
        let used = [
            [1, any[0] as u16, layers[0]],
            [1, (any[3] >> 48) as u16, layers[1]],
            [used_x(any, 1), 1, layers[2]],
            [used_x(any, 1 << 15), 1, layers[3]],
            end(clear[0]),
            end(clear[15]),
        ];
        let (mut open_faces, mut rectangles) = (0_u8, [LocalBox::default(); 6]);
        for face in Face::ALL {
            if let Some(bounds) = LocalBox::around(used[face as usize]) {
                open_faces |= 1 << face as usize;
                rectangles[face as usize] = bounds.flattened(face);
            }
        }
        Self { pairs: 0, open_faces, rectangles }
    }

    /// A bit for each of [`Face::PAIRS`]: `0x7FFF` for air and 0 for rock.
    pub fn bits(&self) -> u16 {
        self.pairs
    }

    /// Whether clear voxels that share faces lead from one face to another.
    pub fn connects(&self, from: Face, to: Face) -> bool {
        self.pairs & from.pair_with(to) != 0
    }

    /// The least and greatest corners, from 0 to 16, of the rectangle around a face's clear voxels.
    pub fn rectangle(&self, face: Face) -> Option<[[u8; 3]; 2]> {
        let LocalBox { min, max } = self.rectangles[face as usize];
        self.is_open(face).then_some([min, max].map(|[x, y, z, _]| [x, y, z]))
    }

    pub(super) fn is_open(&self, face: Face) -> bool {
        self.open_faces >> face as usize & 1 == 1
    }
}

/// The values of `x` at which a layer has a voxel at one of the heights whose bits are set in `y`.
fn used_x(layer: BitLayer, y: u16) -> u16 {
    let four = |word: u64| {
        // The addition carries a bit out of each column that has a voxel. The multiplication
        // gathers those four bits at the top of the word.
        let word = word & (BOTTOM * u64::from(y));
        let marks = (((word & !TOP) + !TOP) | word) >> 15 & BOTTOM;
        (marks.wrapping_mul(0x1000_2000_4000_8000) >> 60) as u16
    };
    four(layer[0]) | four(layer[1]) << 4 | four(layer[2]) << 8 | four(layer[3]) << 12
}

/// The values of `y` at which a layer has a voxel.
fn used_y([a, b, c, d]: BitLayer) -> u16 {
    let all = a | b | c | d;
    (all | all >> 16 | all >> 32 | all >> 48) as u16
}
