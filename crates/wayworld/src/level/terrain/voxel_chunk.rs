//! 16³ voxels.

use std::ops::Range;

use super::MaterialId;

const VOXELS: usize = 4096;
/// Past this many runs an array is not much larger, and is quicker to change.
const MAX_RUNS: usize = 1280;

/// The materials of 16³ voxels. A chunk that has only ever held one material takes no heap memory.
#[derive(Clone, Debug)]
pub struct VoxelChunk(Storage);

/// Voxels are listed with Y varying fastest, so that a column is 16 in a row.
#[derive(Clone, Debug)]
enum Storage {
    Uniform(MaterialId),
    /// Run-length encoded. The last run ends at [`VOXELS`], and neighbours differ in material.
    Runs(Vec<Run>),
    Array(Box<[MaterialId; VOXELS]>),
}

/// Voxels of one material, from the end of the run before.
#[derive(Clone, Copy, Debug)]
struct Run {
    end: u16,
    material: MaterialId,
}

impl Default for VoxelChunk {
    fn default() -> Self {
        Self::filled(MaterialId::AIR)
    }
}

impl VoxelChunk {
    /// A chunk of one material.
    pub fn filled(material: MaterialId) -> Self {
        Self(Storage::Uniform(material))
    }

    /// The material at `[x, y, z]`, each taken modulo 16.
    #[inline]
    pub fn get(&self, voxel: [i32; 3]) -> MaterialId {
        match &self.0 {
            Storage::Uniform(material) => *material,
            Storage::Runs(runs) => runs[run_at(runs, index(voxel))].material,
            Storage::Array(voxels) => voxels[index(voxel)],
        }
    }

    /// Sets the material at `[x, y, z]`, each taken modulo 16.
    #[inline]
    pub fn set(&mut self, voxel: [i32; 3], material: MaterialId) {
        if let Storage::Array(voxels) = &mut self.0 {
            voxels[index(voxel)] = material;
        } else if self.get(voxel) != material {
            let mut voxels = self.to_array();
            voxels[index(voxel)] = material;
            self.0 = Storage::Array(voxels);
        }
    }

    /// Sets `count` voxels from `bottom` upwards, within the chunk. It is slower than
    /// [`set`](Self::set), but leaves a sparse or layered chunk small.
    pub(super) fn fill_column(&mut self, bottom: [i32; 3], count: usize, material: MaterialId) {
        let range = index(bottom)..index(bottom) + count;
        match &mut self.0 {
            Storage::Uniform(old) if *old == material => {}
            Storage::Uniform(old) => {
                let mut runs = vec![Run { end: VOXELS as u16, material: *old }];
                fill_runs(&mut runs, range, material);
                self.0 = Storage::Runs(runs);
            }
            Storage::Runs(runs) => {
                fill_runs(runs, range, material);
                if runs.len() > MAX_RUNS {
                    self.0 = Storage::Array(self.to_array());
                }
            }
            Storage::Array(voxels) => voxels[range].fill(material),
        }
    }

    /// Calls `visit` with stretches of one material that make up a column, from the bottom up.
    #[inline]
    pub(super) fn each_run(&self, x: i32, z: i32, mut visit: impl FnMut(Range<i32>, MaterialId)) {
        let first = index([x, 0, z]);
        match &self.0 {
            Storage::Uniform(material) => visit(0..16, *material),
            Storage::Runs(runs) => {
                let (mut run, mut bottom) = (run_at(runs, first), 0);
                while bottom < 16 {
                    let top = (i32::from(runs[run].end) - first as i32).min(16);
                    visit(bottom..top, runs[run].material);
                    (run, bottom) = (run + 1, top);
                }
            }
            Storage::Array(voxels) => {
                (0..16).for_each(|y| visit(y..y + 1, voxels[first + y as usize]))
            }
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        match &self.0 {
            Storage::Uniform(_) => 0,
            Storage::Runs(runs) => runs.capacity() * size_of::<Run>(),
            Storage::Array(voxels) => size_of_val(&**voxels),
        }
    }

    /// The voxels at `x` and `z`, each taken modulo 16, from the bottom up.
    #[inline]
    pub(crate) fn column(&self, x: i32, z: i32) -> [MaterialId; 16] {
        match &self.0 {
            Storage::Uniform(material) => [*material; 16],
            Storage::Runs(_) => std::array::from_fn(|y| self.get([x, y as i32, z])),
            Storage::Array(voxels) => voxels.as_chunks().0[index([x, 0, z]) / 16],
        }
    }

    /// Stores the chunk in the form that is quickest to read: as one material, or as an array.
    pub(crate) fn compact(&mut self) {
        if let Storage::Runs(_) = self.0 {
            self.0 = Storage::Array(self.to_array());
        }
        if let Storage::Array(voxels) = &self.0
            && voxels.iter().all(|&material| material == voxels[0])
        {
            *self = Self::filled(voxels[0]);
        }
    }

    fn to_array(&self) -> Box<[MaterialId; VOXELS]> {
        match &self.0 {
            Storage::Uniform(material) => Box::new([*material; VOXELS]),
            Storage::Runs(runs) => {
                let mut voxels = Box::new([MaterialId::AIR; VOXELS]);
                let starts = [0].into_iter().chain(runs.iter().map(|run| usize::from(run.end)));
                for (start, run) in starts.zip(runs) {
                    voxels[start..usize::from(run.end)].fill(run.material);
                }
                voxels
            }
            Storage::Array(voxels) => voxels.clone(),
        }
    }
}

impl PartialEq for VoxelChunk {
    fn eq(&self, other: &Self) -> bool {
        (0..16).all(|z| (0..16).all(|x| self.column(x, z) == other.column(x, z)))
    }
}

fn index([x, y, z]: [i32; 3]) -> usize {
    ((z & 15) << 8 | (x & 15) << 4 | y & 15) as usize
}

/// The position of the run that holds a voxel.
#[inline]
fn run_at(runs: &[Run], voxel: usize) -> usize {
    runs.partition_point(|run| usize::from(run.end) <= voxel)
}

fn fill_runs(runs: &mut Vec<Run>, Range { start, end }: Range<usize>, material: MaterialId) {
    let before = run_at(runs, start.saturating_sub(1));
    let after =
        before + runs[before..].iter().take_while(|run| usize::from(run.end) <= end).count();
    let cut_short = Run { end: start as u16, material: runs[before].material };
    // A run that is left out becomes part of the one that follows it.
    let first = usize::from(start == 0 || cut_short.material == material);
    let last = if runs.get(after).is_some_and(|run| run.material == material) { 1 } else { 2 };
    if runs.capacity() < runs.len() + 2 {
        // Doubling would waste much of what the encoding saves.
        runs.reserve_exact(2 + runs.len() / 4);
    }
    let new = [cut_short, Run { end: end as u16, material }];
    runs.splice(before..after, new[first..last].iter().copied());
}
