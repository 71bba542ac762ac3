//! A chunk that is ready for the walk.

use super::openings::Bounds;
use super::{Opacity, Openings};
use crate::Result;
use crate::level::terrain::{MaterialId, Palette, VoxelChunk};

/// 16³ voxels with their openings. Make it on any thread.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    voxels: Option<VoxelChunk>,
    opacity: Box<Opacity>,
    openings: Openings,
    /// Around all that there is to draw.
    content: Option<Bounds>,
}

impl Chunk {
    /// Takes from the palette which materials are opaque.
    ///
    /// # Errors
    /// A material is not in the palette.
    pub fn new(mut voxels: VoxelChunk, palette: &Palette) -> Result<Self> {
        voxels.compact();
        let (mut used, mut greatest) = ([0; 3], MaterialId::AIR);
        // Neighbouring columns are often alike.
        let mut last = ([MaterialId::AIR; 16], 0, 0);
        let opacity = Opacity::from_columns(|x, z| {
            let column = voxels.column(x, z);
            if column != last.0 {
                last = (column, 0, 0);
                for (y, id) in column.into_iter().enumerate() {
                    let is_filled = id != MaterialId::AIR;
                    let is_opaque = palette.material(id).is_some_and(|m| m.is_opaque());
                    last.1 |= u16::from(is_filled) << y;
                    last.2 |= u16::from(is_filled && is_opaque) << y;
                    greatest = greatest.max(id);
                }
            }
            if last.1 != 0 {
                used = [used[0] | 1 << x, used[1] | last.1, used[2] | 1 << z];
            }
            last.2
        });
        palette.check_material(greatest)?;
        Ok(Self { voxels: Some(voxels), content: Bounds::around(used), ..opacity.into() })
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

    pub(super) fn content(&self) -> Option<Bounds> {
        self.content
    }
}

/// For a game that keeps the voxels and makes the meshes. Any part of such a chunk may hold
/// something to draw.
impl From<Opacity> for Chunk {
    fn from(opacity: Opacity) -> Self {
        let openings = Openings::new(&opacity);
        Self { voxels: None, opacity: Box::new(opacity), openings, content: Some(Bounds::WHOLE) }
    }
}
