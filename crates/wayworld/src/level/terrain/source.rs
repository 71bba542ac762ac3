//! The interface that every level has.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{MaterialId, PATCH_SIDE, Part, Patch, PatchKey, Span, TerrainInfo, VoxelBoxes};
use crate::base::space::{MAX_COORDINATE, Place};
use crate::{Error, Result};

/// The most patches that a level may have to become a part: 16,384 voxels square.
const MAX_PART_PATCHES: usize = 1 << 20;

/// A level that can be read a patch at a time, from any thread and in any order.
///
/// Implement it to bake straight from a game's own voxel storage or generator.
pub trait Terrain: Send + Sync {
    /// The level's materials and scale.
    fn info(&self) -> &TerrainInfo;

    /// Where the level has anything.
    fn extent(&self) -> Extent;

    /// Fills `patch`, which is empty, with the columns at `key`. The same key must always give
    /// the same spans; one outside the extent gives none.
    ///
    /// # Errors
    /// Whatever keeps the source from being read.
    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()>;

    /// The bytes that the level holds in memory, for statistics. The default, 0, means unknown.
    fn heap_bytes(&self) -> u64 {
        0
    }

    /// The material of one voxel. It reads the whole patch, so use [`read`](Self::read) for many.
    ///
    /// # Errors
    /// As for `read`, or the voxel is out of range.
    fn voxel(&self, at: [i32; 3]) -> Result<MaterialId> {
        let (Place { x, y, z }, mut patch) = (Place::from(at).checked()?, Patch::default());
        self.read(PatchKey::containing(x, z), &mut patch)?;
        let steps = i64::from(self.info().steps_per_voxel());
        let (bottom, top) = (i64::from(y) * steps, (i64::from(y) + 1) * steps);
        let touches = |span: &&Span| i64::from(span.bottom) < top && bottom < i64::from(span.top);
        Ok(patch.column(x, z).iter().rfind(touches).map_or(MaterialId::AIR, |span| span.material))
    }

    /// The level's shape and materials as a [`Part`], in world units. A mesh gives its triangles, a
    /// heightmap a smooth surface, and any other level its voxels. Doors and links are left out.
    ///
    /// # Errors
    /// The level is empty, endless or too large, can't be read, or is a scene or a pack of meshes.
    fn to_part(&self) -> Result<Part> {
        let (info, mut keys) = (self.info(), BTreeSet::new());
        info.validate()?;
        let Extent::Areas(areas) = self.extent() else {
            return Err(Error::invalid("an endless level can't become a part"));
        };
        if info.is_mesh() {
            return Err(Error::invalid("a scene or a pack of meshes can't become a part"));
        }
        for key in areas.into_iter().flat_map(Area::patches) {
            if keys.insert(key) && keys.len() > MAX_PART_PATCHES {
                return Err(Error::limit("a part has at most 16,384² voxel columns"));
            }
        }
        let (mut boxes, mut patch) = (VoxelBoxes::default(), Patch::default());
        for key in keys {
            patch.clear();
            self.read(key, &mut patch)?;
            boxes.add(key, &patch, info)?;
        }
        boxes.into_part(info)
    }
}

impl<T: Terrain + ?Sized> Terrain for std::sync::Arc<T> {
    fn info(&self) -> &TerrainInfo {
        T::info(self)
    }

    fn extent(&self) -> Extent {
        T::extent(self)
    }

    fn heap_bytes(&self) -> u64 {
        T::heap_bytes(self)
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        T::read(self, key, patch)
    }

    fn voxel(&self, at: [i32; 3]) -> Result<MaterialId> {
        T::voxel(self, at)
    }

    fn to_part(&self) -> Result<Part> {
        T::to_part(self)
    }
}

/// A rectangle of voxel columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Area {
    /// The least `[x, z]` inside.
    pub min: [i32; 2],
    /// The greatest `[x, z]` inside.
    pub max: [i32; 2],
}

impl Area {
    /// Every column that is in range.
    pub(crate) const ALL: Self = Self { min: [-MAX_COORDINATE; 2], max: [MAX_COORDINATE; 2] };

    /// The area of `size` columns that starts at `min`.
    ///
    /// # Errors
    /// It is empty or reaches beyond [`MAX_COORDINATE`].
    pub fn new(min: [i32; 2], size: [u32; 2]) -> Result<Self> {
        let max =
            [0, 1].map(|axis| min[axis].saturating_add_unsigned(size[axis]).saturating_sub(1));
        Self { min, max }.checked()
    }

    /// Whether a voxel column is inside.
    pub fn contains(&self, [x, z]: [i32; 2]) -> bool {
        (self.min[0]..=self.max[0]).contains(&x) && (self.min[1]..=self.max[1]).contains(&z)
    }

    /// The smallest area that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: [0, 1].map(|axis| self.min[axis].min(other.min[axis])),
            max: [0, 1].map(|axis| self.max[axis].max(other.max[axis])),
        }
    }

    /// The patches that it touches, row by row.
    pub fn patches(self) -> impl Iterator<Item = PatchKey> {
        let [min, max] = [self.min, self.max].map(|[x, z]| PatchKey::containing(x, z));
        (min.z..=max.z).flat_map(move |z| (min.x..=max.x).map(move |x| PatchKey { x, z }))
    }

    /// The columns of a patch.
    pub(crate) fn of_patch(key: PatchKey) -> Self {
        Self { min: key.origin(), max: key.origin().map(|v| v.saturating_add(PATCH_SIDE - 1)) }
    }

    /// The area that `count` values fill, row by row from the origin. `what` names them in an
    /// error.
    pub(super) fn of_rows(width: u32, count: usize, what: &str) -> Result<Self> {
        if count == 0 || !count.is_multiple_of(width as usize) {
            return Err(Error::invalid(format!("{count} {what} do not fill rows of {width}")));
        }
        Self::new([0, 0], [width, u32::try_from(count / width as usize).unwrap_or(u32::MAX)])
    }

    /// The columns that are in both. If there are none, `max` is less than `min`.
    pub(crate) fn overlap(self, other: Self) -> Self {
        Self {
            min: [0, 1].map(|axis| self.min[axis].max(other.min[axis])),
            max: [0, 1].map(|axis| self.max[axis].min(other.max[axis])),
        }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.max[0] < self.min[0] || self.max[1] < self.min[1]
    }

    /// In columns.
    pub(crate) fn longest_side(self) -> u32 {
        self.max[0].abs_diff(self.min[0]).max(self.max[1].abs_diff(self.min[1])).saturating_add(1)
    }

    /// The position of a column in a list of the area's columns, row by row.
    pub(crate) fn index_of(&self, [x, z]: [i32; 2]) -> Option<usize> {
        let from_min = |value: i32, axis: usize| value.abs_diff(self.min[axis]) as usize;
        let width = from_min(self.max[0], 0) + 1;
        self.contains([x, z]).then(|| from_min(z, 1) * width + from_min(x, 0))
    }

    /// Refuses an area that is empty or out of range.
    pub(crate) fn checked(self) -> Result<Self> {
        if self.min.iter().chain(&self.max).any(|v| v.unsigned_abs() > MAX_COORDINATE as u32) {
            return Err(Error::limit(format!("the area reaches past column {MAX_COORDINATE}")));
        }
        if self.is_empty() {
            return Err(Error::invalid("the area is empty"));
        }
        Ok(self)
    }
}

/// Which part of the world a level covers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Extent {
    /// Everything is within these areas, which may overlap or lie far apart.
    Areas(Vec<Area>),
    /// The level has no edge. Every floor is within this range of height steps.
    Endless(RangeInclusive<i32>),
}
