//! A chunk of voxels, prepared for culling.

use super::occluders::occluders_of;
use super::openings::LocalBox;
use super::{Opacity, Openings};
use crate::Result;
use crate::level::terrain::{MaterialId, Palette, VoxelChunk};

/// 16³ voxels, with the openings that sight passes through. It can be made on any thread.
#[derive(Clone, Debug, PartialEq)]
pub struct Chunk {
    voxels: Option<VoxelChunk>,
    opacity: Box<Opacity>,
    openings: Openings,
    /// The box around everything that there is to draw, unless the chunk is all air.
    pub(super) content: Option<LocalBox>,
    /// Boxes of opaque voxels, largest first.
    pub(super) occluders: Box<[LocalBox]>,
}

impl Chunk {
    /// Prepares voxels for culling, by a flood fill that finds their openings. The palette says
    /// which materials are opaque.
    ///
    /// # Errors
    /// A material is not in the palette.
    pub fn new(mut voxels: VoxelChunk, palette: &Palette) -> Result<Self> {
        voxels.compact();
        // `used` has, for each axis, a bit for each coordinate that has a voxel other than air.
        let (mut used, mut greatest) = ([0; 3], MaterialId::AIR);
        // Neighbouring columns are often alike, so the last column's bits are reused.
        let (mut last_column, mut filled, mut opaque) = ([MaterialId::AIR; 16], 0, 0);
        let opacity = Opacity::from_columns(|x, z| {
            let column = voxels.column(x, z);
            if column != last_column {
                (last_column, filled, opaque) = (column, 0, 0);
                for (y, id) in column.into_iter().enumerate() {
                    let is_filled = id != MaterialId::AIR;
                    let is_opaque = palette.material(id).is_some_and(|m| m.is_opaque());
                    filled |= u16::from(is_filled) << y;
                    opaque |= u16::from(is_filled && is_opaque) << y;
                    greatest = greatest.max(id);
                }
            }
            if filled != 0 {
                used = [used[0] | 1 << x, used[1] | filled, used[2] | 1 << z];
            }
            opaque
        });
        palette.check_material(greatest)?;
        Ok(Self { voxels: Some(voxels), content: LocalBox::around(used), ..opacity.into() })
    }

    /// Its voxels, unless it was made from an [`Opacity`].
    pub fn voxels(&self) -> Option<&VoxelChunk> {
        self.voxels.as_ref()
    }

    /// Which voxels stop sight.
    pub fn opacity(&self) -> &Opacity {
        &self.opacity
    }

    /// Where sight passes through it.
    pub fn openings(&self) -> &Openings {
        &self.openings
    }

    /// Whether it is all air, and so is never drawn.
    pub fn is_empty(&self) -> bool {
        self.content.is_none()
    }
}

/// For a game that keeps its own voxels and makes its own meshes. Culling assumes that any part
/// of such a chunk may hold something to draw.
impl From<Opacity> for Chunk {
    fn from(opacity: Opacity) -> Self {
        let (openings, occluders) = (Openings::new(&opacity), occluders_of(&opacity));
        let content = Some(LocalBox::WHOLE);
        Self { voxels: None, opacity: Box::new(opacity), openings, content, occluders }
    }
}
