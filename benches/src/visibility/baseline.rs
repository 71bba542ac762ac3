//! The usual walk: breadth first and outwards, through the 15 face pairs, with entry faces merged.
//!
//! It has the whole world in one array with a table of exits for each chunk, and it stops at the
//! top of the terrain, as ours does.

use std::array::from_fn;

use wayworld::terrain::VoxelChunkKey;
use wayworld::visibility::{ChunkMap, Face};

use super::rays::View;
use super::scene::RADIUS;

/// The cube around the eye has a margin of one chunk.
const SIDE: i32 = 2 * RADIUS + 3;
/// In place of a cell's entry faces.
const OUT_OF_RANGE: u8 = 0x80;
/// The exits of air, by each entry face.
const OPEN: u64 = 0x3F3F_3F3F_3F3F;
const FILLED: u64 = 1 << 63;

pub(super) struct Baseline {
    min: [i32; 3],
    size: [i32; 3],
    /// For each chunk, a byte of exits for each entry face, and whether it is `FILLED`.
    chunks: Vec<u64>,
    /// For each cell of the cube, the faces by which it has been entered.
    entered: Vec<u8>,
    /// Cells, each with its offset from the eye's chunk.
    queue: Vec<(u32, [i8; 3])>,
    /// For each set of entry faces, their bytes.
    bytes: [u64; 64],
    pub drawn: Vec<VoxelChunkKey>,
}

impl Baseline {
    pub(super) fn new(map: &ChunkMap) -> Self {
        let keys = Vec::from_iter(map.keys().into_iter().map(<[i32; 3]>::from));
        let min = from_fn(|a| keys.iter().map(|key| key[a]).min().unwrap_or(0));
        let size: [i32; 3] =
            from_fn(|a| keys.iter().map(|key| key[a] - min[a] + 1).max().unwrap_or(0));
        let is_in_range = |cell: i32| {
            let gap = |along: i32| ((along % SIDE - RADIUS - 1).abs() - 1).max(0).pow(2);
            gap(cell) + gap(cell / SIDE) + gap(cell / SIDE / SIDE) < RADIUS * RADIUS
        };
        let entered = (0..SIDE.pow(3)).map(|cell| if is_in_range(cell) { 0 } else { OUT_OF_RANGE });
        let mut baseline = Self {
            min,
            size,
            // One more layer, of air, for an eye above the top.
            chunks: vec![OPEN; (size[0] * (size[1] + 1) * size[2]) as usize],
            entered: entered.collect(),
            queue: Vec::new(),
            bytes: from_fn(|set| {
                (0..6).map(|face| ((set as u64 >> face & 1) * 0xFF) << (8 * face)).sum()
            }),
            drawn: Vec::new(),
        };
        for (key, chunk) in keys.iter().filter_map(|&key| Some((key, map.get(key.into())?))) {
            let bit = |at: usize| chunk.openings().connects(Face::ALL[at / 6], Face::ALL[at % 6]);
            let exits: u64 = (0..36).map(|at| u64::from(bit(at)) << (at / 6 * 8 + at % 6)).sum();
            let index = baseline.index(key);
            baseline.chunks[index] = exits | FILLED;
        }
        baseline
    }

    /// The world must reach past the radius on every side of the eye.
    pub(super) fn walk(&mut self, view: &View) {
        let own = view.eye.map(|v| (v / 16.0).floor() as i32);
        let (normals, offsets) = planes(view, own);
        let (bottom, top) = (self.min[1] - own[1], self.min[1] + self.size[1] - 1 - own[1]);
        let start = ((RADIUS + 1) * (1 + SIDE + SIDE * SIDE)) as u32;
        self.drawn.clear();
        self.queue.push((start, [0; 3]));
        let mut next = 0;
        while let Some(&(cell, offset)) = self.queue.get(next) {
            next += 1;
            let [x, y, z] = offset.map(i32::from);
            let [fx, fy, fz] = offset.map(f32::from);
            let outside: [bool; 4] = from_fn(|p| {
                normals[0][p] * fx + normals[1][p] * fy + normals[2][p] * fz + offsets[p] < 0.0
            });
            if outside[0] | outside[1] | outside[2] | outside[3] {
                continue;
            }
            let key = [own[0] + x, own[1] + y, own[2] + z];
            let chunk = self.chunks[self.index(key)];
            if chunk & FILLED != 0 {
                self.drawn.push(key.into());
            }
            let mut exits = chunk & self.bytes[usize::from(self.entered[cell as usize] & 63)];
            exits |= exits >> 32;
            exits |= exits >> 16;
            let exits = if cell == start { 63 } else { (exits | exits >> 8) as u8 };
            let outwards =
                [x <= 0, x >= 0, y <= 0 && y > bottom, y >= 0 && y < top, z <= 0, z >= 0];
            for (face, stride) in
                [-SIDE, SIDE, -1, 1, -SIDE * SIDE, SIDE * SIDE].into_iter().enumerate()
            {
                if outwards[face] & (exits >> face & 1 == 1) {
                    let cell = cell.wrapping_add_signed(stride);
                    let entered = &mut self.entered[cell as usize];
                    if *entered == 0 {
                        let mut offset = offset;
                        offset[face / 2] += [-1, 1][face % 2];
                        self.queue.push((cell, offset));
                    }
                    *entered |= 1 << (face ^ 1);
                }
            }
        }
        self.queue.drain(..).for_each(|(cell, _)| self.entered[cell as usize] = 0);
    }

    fn index(&self, key: [i32; 3]) -> usize {
        let [x, y, z] = from_fn(|a| key[a] - self.min[a]);
        ((z * self.size[0] + x) * (self.size[1] + 1) + y.min(self.size[1])) as usize
    }
}

/// The four sides, axis by axis, in chunks from the eye's. A chunk touches what is not negative.
fn planes(view: &View, own: [i32; 3]) -> ([[f32; 4]; 3], [f32; 4]) {
    let ([right, up, forward], half) = (view.axes(), (view.size / 2.0).to_radians().tan());
    let sides = [(right, view.aspect), (up, 1.0)];
    let normals: [[f64; 3]; 4] = from_fn(|p| {
        let (axis, stretch) = sides[p / 2];
        from_fn(|a| axis[a] * [1.0, -1.0][p % 2] + forward[a] * half * stretch)
    });
    let offsets = normals.map(|normal| {
        let middle = |a: usize| f64::from(own[a]) + 0.5 - view.eye[a] / 16.0;
        (0..3).map(|a| normal[a] * middle(a) + normal[a].abs() * 0.5001).sum::<f64>() as f32
    });
    (from_fn(|a| normals.map(|normal| normal[a] as f32)), offsets)
}
