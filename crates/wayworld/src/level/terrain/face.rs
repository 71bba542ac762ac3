//! The triangles behind a mesh's spans, from which a bake measures clearance exactly.

use super::{MaterialId, column_index};
use crate::base::space::rounding::round;

/// The most faces that a patch keeps. A patch with more keeps none, and only its spans are used.
pub(crate) const MAX_FACES: usize = 1 << 17;
/// Corners are in fixed point, so that a pack stores them exactly. The unit is 1/1024 of a voxel on
/// every axis.
const UNITS_PER_VOXEL: f64 = 1024.0;
const UNITS_PER_STEP: f64 = 64.0;

/// Three corners. X and Z are in columns, and Y in height steps.
pub(crate) type Triangle = [[f64; 3]; 3];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Face {
    pub corners: [[i64; 3]; 3],
    pub material: MaterialId,
    /// In degrees.
    pub slope: u8,
    /// Whether the face is part of a watertight surface, whose inside may be solid.
    pub is_closed: bool,
}

impl Face {
    /// Rounds a corner that is in voxel columns and height steps.
    pub(crate) fn round([x, y, z]: [f64; 3]) -> [i64; 3] {
        [x * UNITS_PER_VOXEL, y * UNITS_PER_STEP, z * UNITS_PER_VOXEL].map(round)
    }

    /// The same face, this many voxel columns further along X.
    pub(super) fn shifted_along_x(&self, columns: f64) -> Self {
        let by = (columns * UNITS_PER_VOXEL) as i64;
        Self { corners: self.corners.map(|[x, y, z]| [x + by, y, z]), ..*self }
    }

    /// Its corners on a grid whose columns are `scale` voxels wide.
    pub(crate) fn triangle(&self, scale: f64) -> Triangle {
        let column = UNITS_PER_VOXEL * scale;
        let corner =
            |[x, y, z]: [i64; 3]| [x as f64 / column, y as f64 / UNITS_PER_STEP, z as f64 / column];
        self.corners.map(corner)
    }
}

/// The faces that touch a patch.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Faces {
    /// Sorted. Empty unless the level is a mesh.
    pub list: Vec<Face>,
    /// A bit for each column that the faces no longer describe, since it has been edited.
    edited: [u64; 4],
}

impl Faces {
    pub(crate) fn mark_edited(&mut self, [x, z]: [i32; 2]) {
        self.edited[column_index(x, z) / 64] |= 1 << (column_index(x, z) % 64);
    }

    pub(crate) fn is_edited(&self, [x, z]: [i32; 2]) -> bool {
        self.edited[column_index(x, z) / 64] >> (column_index(x, z) % 64) & 1 == 1
    }

    pub(super) fn has_edits(&self) -> bool {
        self.edited != [0; 4]
    }

    pub(super) fn clear(&mut self) {
        self.list.clear();
        self.edited = [0; 4];
    }
}
