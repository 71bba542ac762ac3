//! Quarter turns, mirrorings and whole translations.

use wayworld::Result;

use crate::input::damaged;

/// Output axis `i` is `signs[i] * point[axes[i]] + offset[i]`.
#[derive(Clone, Copy)]
pub(super) struct VoxelTransform {
    axes: [usize; 3],
    signs: [i64; 3],
    offset: [i64; 3],
}

impl VoxelTransform {
    pub(super) const IDENTITY: Self = Self { axes: [0, 1, 2], signs: [1; 3], offset: [0; 3] };
    /// `(x, y, z)` becomes `(x, z, -y)`.
    pub(super) const Y_UP: Self = Self { axes: [0, 2, 1], signs: [1, 1, -1], offset: [0; 3] };

    pub(super) fn translation(offset: [i64; 3]) -> Self {
        Self { offset, ..Self::IDENTITY }
    }

    /// From a frame's `_r` and `_t` attributes.
    pub(super) fn parse(rotation: Option<&str>, translation: Option<&str>) -> Result<Self> {
        let mut transform = Self::IDENTITY;
        if let Some(text) = rotation {
            let wrong = || damaged(format!("`{text:.24}` is not a rotation"));
            let bits = usize::from(text.parse::<u8>().map_err(|_| wrong())?);
            let (first, second) = (bits & 3, bits >> 2 & 3);
            if first == 3 || second == 3 || first == second {
                return Err(wrong());
            }
            transform.axes = [first, second, 3 - first - second];
            transform.signs = [4, 5, 6].map(|bit| if bits >> bit & 1 == 0 { 1 } else { -1 });
        }
        if let Some(text) = translation {
            let mut numbers = text.split_whitespace().map(str::parse::<i32>);
            let [Some(Ok(x)), Some(Ok(y)), Some(Ok(z)), None] = [(); 4].map(|()| numbers.next())
            else {
                return Err(damaged(format!("`{text:.48}` is not a translation")));
            };
            transform.offset = [x, y, z].map(i64::from);
        }
        Ok(transform)
    }

    /// The transform that does `inner` first, and then this one.
    pub(super) fn after(&self, inner: &Self) -> Self {
        Self {
            axes: self.axes.map(|axis| inner.axes[axis]),
            signs: [0, 1, 2].map(|i| self.signs[i] * inner.signs[self.axes[i]]),
            offset: self.point(inner.offset),
        }
    }

    /// Where a voxel lands. It is the box `v..v + 1`, so a reversed axis takes it to `-v - 1`.
    pub(super) fn voxel(&self, voxel: [u8; 3]) -> [i64; 3] {
        let corner = self.point(voxel.map(i64::from));
        [0, 1, 2].map(|i| corner[i] + self.signs[i].min(0))
    }

    fn point(&self, point: [i64; 3]) -> [i64; 3] {
        [0, 1, 2].map(|i| self.signs[i] * point[self.axes[i]] + self.offset[i])
    }
}
