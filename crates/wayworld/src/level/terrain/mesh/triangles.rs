//! A mesh's triangles, which share their corners: about 26 bytes each.

use crate::Result;
use crate::base::space::hash::mix;
use crate::level::terrain::{MaterialId, MemoryGuard, Triangle};

/// The size of the cache that deduplicates vertices. Neighbouring triangles mostly arrive together,
/// so it finds nearly all duplicates. A full hash table would be larger than the vertices.
const RECENT: usize = 4096;

#[derive(Clone, Debug, Default)]
pub(super) struct TriangleList {
    vertices: Vec<[f64; 3]>,
    corners: Vec<[u32; 3]>,
    materials: Vec<MaterialId>,
    /// By a hash of its position, the latest vertex with that hash.
    recent: Vec<u32>,
}

impl TriangleList {
    pub(super) fn len(&self) -> usize {
        self.corners.len()
    }

    #[inline]
    pub(super) fn get(&self, number: usize) -> (Triangle, MaterialId) {
        (self.corners[number].map(|at| self.vertices[at as usize]), self.materials[number])
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = (Triangle, MaterialId)> {
        (0..self.len()).map(|number| self.get(number))
    }

    pub(super) fn push(
        &mut self,
        triangle: Triangle,
        material: MaterialId,
        memory: &mut MemoryGuard,
    ) -> Result<()> {
        memory.reserve_tightly(&mut self.vertices, 3)?;
        memory.reserve_tightly(&mut self.corners, 1)?;
        memory.reserve_tightly(&mut self.materials, 1)?;
        self.recent.resize(RECENT, u32::MAX);
        let corners = triangle.map(|corner| {
            let bits = corner.map(f64::to_bits);
            let hash = bits.iter().fold(0, |hash, &word| mix(hash ^ word));
            let recent = &mut self.recent[hash as usize % RECENT];
            if self.vertices.get(*recent as usize).is_none_or(|it| it.map(f64::to_bits) != bits) {
                *recent = self.vertices.len() as u32;
                self.vertices.push(corner);
            }
            *recent
        });
        self.corners.push(corners);
        self.materials.push(material);
        Ok(())
    }

    pub(super) fn bytes(&self) -> usize {
        self.vertices.capacity() * size_of::<[f64; 3]>()
            + self.corners.capacity() * size_of::<[u32; 3]>()
            + self.materials.capacity() * size_of::<MaterialId>()
            + size_of_val(&*self.recent)
    }
}
