//! Raw voxels.

use rustc_hash::FxHashMap;

/// Voxels from the bottom of a level to its top.
pub(crate) const HEIGHT: i32 = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stuff {
    Air,
    Ground,
    Wall,
    Road,
    Mud,
    Water,
    Grass,
}

impl Stuff {
    pub(crate) fn is_solid(self) -> bool {
        !matches!(self, Self::Air | Self::Grass)
    }

    pub(crate) fn is_walkable(self) -> bool {
        self.is_solid() && self != Self::Wall
    }

    pub(crate) fn cost(self) -> f64 {
        match self {
            Self::Road => 0.75,
            Self::Mud => 3.0,
            Self::Water => 2.0,
            _ => 1.0,
        }
    }

    pub(crate) fn layers(self) -> u32 {
        match self {
            Self::Water => 2,
            Self::Road => 4,
            _ => 1,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Level {
    /// The height of the lowest voxel of each column.
    pub base: i32,
    /// Whether each voxel column is one lattice column.
    pub tiled: bool,
    pub columns: FxHashMap<[i32; 2], [Stuff; HEIGHT as usize]>,
}

impl Level {
    pub(crate) fn new(base: i32, tiled: bool) -> Self {
        Self { base, tiled, columns: FxHashMap::default() }
    }

    pub(crate) fn fill(&mut self, min: [i32; 3], max: [i32; 3], stuff: Stuff) {
        let heights = (min[1] - self.base) as usize..=(max[1] - self.base) as usize;
        for z in min[2]..=max[2] {
            for x in min[0]..=max[0] {
                let column = self.columns.entry([x, z]).or_insert([Stuff::Air; HEIGHT as usize]);
                column[heights.clone()].fill(stuff);
            }
        }
    }

    /// A floor at height 0, a wall three high, or a hole.
    pub(crate) fn set_tile(&mut self, [x, z]: [i32; 2], stuff: Stuff) {
        self.fill([x, -1, z], [x, 3, z], Stuff::Air);
        self.fill([x, -1, z], [x, if stuff.is_walkable() { -1 } else { 2 }, z], stuff);
    }

    /// The least and the greatest voxel column.
    pub(crate) fn bounds(&self) -> [[i32; 2]; 2] {
        let along = |axis: usize| self.columns.keys().map(move |column| column[axis]);
        [
            [0, 1].map(|axis| along(axis).min().unwrap()),
            [0, 1].map(|axis| along(axis).max().unwrap()),
        ]
    }
}
