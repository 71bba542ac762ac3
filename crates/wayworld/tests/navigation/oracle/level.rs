//! A level as plain lists of layers, one list for each voxel column.

use rustc_hash::FxHashMap;

/// Voxels from the `base` of a random level to the highest that it builds or edits.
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
    Ladder,
    /// What water is to a body that goes into it. No level has these two.
    Wading,
    Swimming,
}

impl Stuff {
    pub(crate) const ALL: [Self; 8] = [
        Self::Air,
        Self::Ground,
        Self::Wall,
        Self::Road,
        Self::Mud,
        Self::Water,
        Self::Grass,
        Self::Ladder,
    ];

    pub(crate) fn is_solid(self) -> bool {
        !matches!(self, Self::Air | Self::Grass | Self::Ladder)
    }

    pub(crate) fn is_walkable(self) -> bool {
        self.is_solid() && self != Self::Wall
    }

    pub(crate) fn is_wet(self) -> bool {
        matches!(self, Self::Wading | Self::Swimming)
    }

    pub(crate) fn cost(self) -> f64 {
        match self {
            Self::Road => 0.75,
            Self::Mud => 3.0,
            Self::Water | Self::Wading => 2.0,
            Self::Swimming => 4.0,
            _ => 1.0,
        }
    }

    pub(crate) fn layers(self) -> u32 {
        match self {
            Self::Water => 2,
            Self::Wading | Self::Swimming => 3,
            Self::Road => 4,
            _ => 1,
        }
    }
}

/// Part of a voxel column, from `bottom` to just below `top` in height steps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slab {
    pub bottom: i32,
    pub top: i32,
    pub stuff: Stuff,
    /// The slope of the top, in degrees.
    pub slope: u8,
}

#[derive(Clone, Debug)]
pub(crate) struct Level {
    /// The height of the lowest voxel that random edits may change.
    pub base: i32,
    /// Whether each voxel column is one lattice column.
    pub tiled: bool,
    /// In world units.
    pub voxel_size: f64,
    /// With more than one, the level is smooth.
    pub steps_per_voxel: i32,
    /// Each from the bottom up, without air.
    pub columns: FxHashMap<[i32; 2], Vec<Slab>>,
}

impl Level {
    /// A level of whole voxels, each one unit wide.
    pub(crate) fn new(base: i32, tiled: bool) -> Self {
        Self { base, tiled, voxel_size: 1.0, steps_per_voxel: 1, columns: FxHashMap::default() }
    }

    /// In world units.
    pub(crate) fn height_step(&self) -> f64 {
        self.voxel_size / f64::from(self.steps_per_voxel)
    }

    /// Sets a box of voxels. The top of the box is flat, and so is any top that the box cuts.
    pub(crate) fn fill(&mut self, min: [i32; 3], max: [i32; 3], stuff: Stuff) {
        let (bottom, top) = (min[1] * self.steps_per_voxel, (max[1] + 1) * self.steps_per_voxel);
        for z in min[2]..=max[2] {
            for x in min[0]..=max[0] {
                let column = self.columns.entry([x, z]).or_default();
                let below = column.iter().map(|&slab| match slab.top <= bottom {
                    true => slab,
                    false => Slab { top: bottom, slope: 0, ..slab },
                });
                let above =
                    column.iter().map(|&slab| Slab { bottom: slab.bottom.max(top), ..slab });
                let all = below.chain([Slab { bottom, top, stuff, slope: 0 }]).chain(above);
                *column = all.filter(|s| s.bottom < s.top && s.stuff != Stuff::Air).collect();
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
