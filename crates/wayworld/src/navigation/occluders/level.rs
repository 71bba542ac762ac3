//! Traces a line through a level: through a mesh's triangles, and through the spans of any other
//! level or of a mesh's edited columns.

use std::ops::RangeInclusive;
use std::sync::{Arc, PoisonError, RwLock};

use super::segment::{Crossing, Hit, Segment};
use crate::Result;
use crate::base::space::hash::FastMap;
use crate::base::space::{Column, Lattice};
use crate::level::terrain::{Area, MaterialId, PATCH_SIDE, Patch, PatchKey, Terrain, Triangle};
use crate::navigation::bake::{Layout, read_checked};

/// The cache is emptied when it has grown past this.
const MAX_CACHED_BYTES: usize = 32 << 20;
/// How many columns or triangles are tested for one unit of work.
const TESTS_PER_WORK: u64 = 4;
/// A point that is within this many voxels of a voxel's face lies on it, and not inside.
const ON_FACE: f64 = 1e-4;

/// Which materials are in a line's way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stops {
    /// The opaque ones.
    Sight,
    /// The solid ones.
    Solid,
}

#[derive(Debug)]
struct CachedPatch {
    /// Empty if the triangles describe every column.
    spans: Patch,
    triangles: Vec<(Triangle, MaterialId)>,
}

#[derive(Clone, Debug, Default)]
struct Patches {
    by_key: FastMap<PatchKey, Arc<CachedPatch>>,
    /// The size of all patches added since the cache was last emptied.
    bytes: usize,
}

/// The patches that lines have passed. A clone shares them until the level changes.
#[derive(Clone, Debug, Default)]
pub(crate) struct LevelCache(Arc<RwLock<Patches>>);

impl LevelCache {
    /// Drops the patches of voxels that have changed.
    pub(crate) fn forget(&mut self, area: Area) {
        if Arc::strong_count(&self.0) > 1 {
            let own = self.0.read().unwrap_or_else(PoisonError::into_inner).clone();
            self.0 = Arc::new(own.into());
        }
        let cached = &mut self.0.write().unwrap_or_else(PoisonError::into_inner).by_key;
        if !cached.is_empty() {
            area.patches().for_each(|key| _ = cached.remove(&key));
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.read().unwrap_or_else(PoisonError::into_inner).bytes
    }

    /// Traces the line between two points in world units. A voxel that contains an end doesn't stop
    /// the line. Triangles stop it only within `parts`, a range of fractions of its length.
    pub(crate) fn trace(
        &self,
        (terrain, layout): (&dyn Terrain, &Layout),
        ends: [[f64; 3]; 2],
        (parts, lean): (&RangeInclusive<f64>, f64),
        stops: Stops,
        work: &mut u64,
    ) -> Result<Hit> {
        let (info, (lattice, width)) = (&layout.terrain, layout.voxel_lattice());
        let segment = Segment::new(ends, width, info.height_step());
        let is_in_the_way = |material| match (info.palette().material(material), stops) {
            (Some(material), Stops::Sight) => material.is_opaque(),
            (Some(material), Stops::Solid) => material.is_solid(),
            (None, _) => false,
        };
        let mut has_spans = !info.is_mesh();
        if info.is_mesh() {
            let by_patches = Segment::new(ends, width * f64::from(PATCH_SIDE), info.height_step());
            for Crossing { column: Column { x, z }, .. } in by_patches.crossings(lattice, lean) {
                let patch = self.patch(terrain, PatchKey { x, z })?;
                has_spans |= !patch.spans.is_empty();
                *work += 1 + patch.triangles.len() as u64 / TESTS_PER_WORK;
                for (triangle, material) in &patch.triangles {
                    if let Some((part, _)) = segment.meets(triangle, parts)
                        && is_in_the_way(*material)
                        && !self.is_edited(terrain, segment.at(part))?
                    {
                        return Ok(Hit::Stopped);
                    }
                }
            }
        }
        if !has_spans {
            return Ok(Hit::Nothing);
        }
        let margin = ON_FACE / segment.cells().max(segment.along[1].abs());
        let in_voxel = |part, rise| {
            part_in_voxel(lattice, segment.at(part), rise, info.steps_per_voxel().into())
        };
        let mut current = None::<(PatchKey, Arc<CachedPatch>)>;
        for (count, Crossing { column, enters, leaves }) in
            (1..).zip(segment.crossings(lattice, lean))
        {
            let (Column { x, z }, key) = (column, PatchKey::containing(column.x, column.z));
            let patch = match &current {
                Some((held, patch)) if *held == key => patch,
                _ => &current.insert((key, self.patch(terrain, key)?)).1,
            };
            *work += u64::from(count % TESTS_PER_WORK == 0);
            if !patch.triangles.is_empty() && !patch.spans.faces.is_edited([x, z]) {
                continue;
            }
            let is_stopped = |parts: [f64; 2]| {
                patch.spans.column(x, z).iter().any(|span| {
                    segment.passes_between(parts, [span.bottom, span.top].map(f64::from))
                        && is_in_the_way(span.material)
                })
            };
            if is_stopped([enters, leaves]) {
                let from = if enters == 0.0 { in_voxel(0.0, segment.along[1]) } else { enters };
                let to =
                    if leaves == 1.0 { 1.0 - in_voxel(1.0, -segment.along[1]) } else { leaves };
                let [from, to] = [from.max(margin), to.min(1.0 - margin)];
                if from < to && is_stopped([from, to]) {
                    return Ok(segment.hit_in(lattice, column));
                }
            }
        }
        Ok(Hit::Nothing)
    }

    /// Whether a mesh's triangles no longer describe the column of a point, which is in voxels.
    fn is_edited(&self, terrain: &dyn Terrain, [x, _, z]: [f64; 3]) -> Result<bool> {
        let Column { x, z } = Lattice::Square.column_at([x, z]);
        Ok(self.patch(terrain, PatchKey::containing(x, z))?.spans.faces.is_edited([x, z]))
    }

    fn patch(&self, terrain: &dyn Terrain, key: PatchKey) -> Result<Arc<CachedPatch>> {
        if let Some(patch) = self.0.read().unwrap_or_else(PoisonError::into_inner).by_key.get(&key)
        {
            return Ok(Arc::clone(patch));
        }
        let mut spans = Patch::default();
        read_checked(terrain, key, &mut spans)?;
        let is_drawn = spans.is_wholly_drawn();
        let faces = std::mem::take(&mut spans.faces.list);
        let triangles =
            Vec::from_iter(faces.iter().map(|face| (face.triangle(1.0), face.material)));
        let patch =
            CachedPatch { spans: if is_drawn { Patch::default() } else { spans }, triangles };
        let mut cache = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if cache.bytes > MAX_CACHED_BYTES {
            *cache = Patches::default();
        }
        cache.bytes +=
            size_of::<CachedPatch>() + size_of_val(&*patch.triangles) + patch.spans.bytes();
        Ok(Arc::clone(cache.by_key.entry(key).or_insert(Arc::new(patch))))
    }
}

/// The fraction of a line that is level with the voxel around one of its ends. `rise` is the line's
/// rise from that end, in height steps. The result is 0 if the end lies on a face.
fn part_in_voxel(lattice: Lattice, [x, y, z]: [f64; 3], rise: f64, steps_per_voxel: f64) -> f64 {
    let above_bottom = y - (y / steps_per_voxel).floor() * steps_per_voxel;
    let [a, b, c, d] = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]]
        .map(|[dx, dz]| lattice.column_at([x + dx * ON_FACE, z + dz * ON_FACE]));
    let is_inside =
        [b, c, d] == [a; 3] && (ON_FACE..steps_per_voxel - ON_FACE).contains(&above_bottom);
    let to_face = if rise >= 0.0 { steps_per_voxel - above_bottom } else { above_bottom };
    if is_inside { to_face / rise.abs().max(1e-9) } else { 0.0 }
}
