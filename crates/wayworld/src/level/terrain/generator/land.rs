//! The shape of the land: layers of noise, sampled every few columns and interpolated between.

use std::array::from_fn;

use super::junction::Junction;
use super::noise::{Choices, Noise, lerp, ramp, split};
use crate::base::space::hash::mix;
use crate::level::terrain::PATCH_SIDE;

/// The top of every lake and river.
pub(super) const WATER_LEVEL: i32 = 20;
/// The lowest that a road runs, which leaves a gap under bridges.
const LOWEST_ROAD: f32 = WATER_LEVEL as f32 + 3.0;
const HIGHEST_MOUNTAIN: f32 = 125.0;
const TERRACE_HEIGHT: f32 = 22.0;
/// How far roads wander from a straight line, for each unit of noise.
const ROAD_BEND: f32 = 30.0;
/// Columns between samples.
const SPACING: usize = 4;
const SAMPLES: usize = PATCH_SIDE as usize / SPACING + 1;

/// The low-frequency layers, which are evaluated only at every other sample: the bend in x and z,
/// hills, lakes, rivers, ranges, caves and the levelling around a junction.
type Broad = [f32; 8];

/// The land's shape at one column, in voxels unless a field says otherwise.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sample {
    /// The height that roads follow. It is gentle everywhere.
    pub(super) base: f32,
    /// What hills add to the base.
    pub(super) hills: f32,
    /// What mountains add to the hills. Caves and tunnels run beneath it.
    pub(super) mountain: f32,
    /// About how far it is to water; negative in it.
    pub(super) shore: f32,
    /// About how far it is to the middle of a cave, with a sign for each side.
    pub(super) cave: f32,
    /// From about -0.5 for dry land to 0.5 for lush.
    pub(super) moisture: f32,
    /// The domain warp: the offset to the bent plane, in which roads are straight.
    pub(super) bend: [f32; 2],
}

impl Sample {
    #[inline]
    fn towards(&self, other: &Self, t: f32) -> Self {
        Self {
            base: lerp(self.base, other.base, t),
            hills: lerp(self.hills, other.hills, t),
            mountain: lerp(self.mountain, other.mountain, t),
            shore: lerp(self.shore, other.shore, t),
            cave: lerp(self.cave, other.cave, t),
            moisture: lerp(self.moisture, other.moisture, t),
            bend: [lerp(self.bend[0], other.bend[0], t), lerp(self.bend[1], other.bend[1], t)],
        }
    }

    /// Where the column `at` is in the plane of the roads.
    #[inline]
    pub(super) fn bent(&self, at: [f64; 2]) -> [f64; 2] {
        [at[0] + f64::from(self.bend[0]), at[1] + f64::from(self.bend[1])]
    }
}

/// The noise of one seed.
#[derive(Clone, Debug)]
pub(super) struct Land {
    pub(super) choices: Choices,
    bend: [Noise; 2],
    lakes: Noise,
    rivers: Noise,
    ranges: Noise,
    ridges: [Noise; 3],
    hills: Noise,
    detail: Noise,
    caves: Noise,
}

impl Land {
    pub(super) fn new(seed: u64) -> Self {
        let mut state = seed;
        let mut layer = |wavelength| {
            state = mix(state);
            Noise::new(state, wavelength)
        };
        Self {
            choices: Choices(mix(!seed)),
            bend: [130.0; 2].map(&mut layer),
            lakes: layer(520.0),
            rivers: layer(640.0),
            ranges: layer(560.0),
            ridges: [170.0, 71.0, 29.0].map(&mut layer),
            hills: layer(95.0),
            detail: layer(33.0),
            caves: layer(150.0),
        }
    }

    pub(super) fn sample(&self, at: [f64; 2]) -> Sample {
        self.refine(at, self.broad(at))
    }

    fn broad(&self, at: [f64; 2]) -> Broad {
        let bend = self.bend.each_ref().map(|noise| noise.at(at));
        let shifted = |by: f32| [0, 1].map(|axis| at[axis] + f64::from(bend[axis] * by));
        let (winding, bent) = (shifted(70.0), shifted(ROAD_BEND));
        [
            bend[0],
            bend[1],
            self.hills.at(at),
            self.lakes.at(winding),
            self.rivers.at(winding),
            self.ranges.at(winding),
            self.caves.at(bent),
            Junction::near(self.choices, bent).levelling(bent),
        ]
    }

    fn refine(&self, at: [f64; 2], broad: Broad) -> Sample {
        let [bend @ .., hills, lakes, rivers, ranges, caves, levelling] = broad;
        let detail = self.detail.at(at);

        // Rivers follow a zero line. They widen towards lakes, and dry up on high land.
        let half_width = 6.0 - 9.0 * lakes - 30.0 * ramp(0.18, 0.5, lakes);
        let river = rivers.abs() * 560.0 - half_width;
        let lake = (lakes + 0.3) * 420.0 + 22.0 * hills;
        let inland = river.min(lake);
        let shore = inland + 4.0 * detail;

        let rolling = (hills + 0.22) * 24.0 + detail * 3.0;
        let massif = ramp(0.02, 0.42, ranges + 0.12 * hills) * ramp(6.0, 95.0, inland);
        Sample {
            base: LOWEST_ROAD + 20.0 * ramp(0.0, 190.0, inland),
            hills: rolling.max(rolling * 0.25)
                * lerp(1.0, 0.2, levelling)
                * ramp(-8.0, 45.0, inland),
            mountain: if massif > 0.0 { self.mountain(at, massif, bend[0]) } else { 0.0 },
            shore,
            cave: caves * 125.0 + 5.0 * detail,
            moisture: 0.55 * bend[1] - 0.5 * hills + 0.3 * detail - 0.35 * lakes,
            bend: bend.map(|offset| offset * ROAD_BEND),
        }
    }

    /// Ridges, which break into terraces with cliffs where `cragginess` is high.
    fn mountain(&self, at: [f64; 2], massif: f32, cragginess: f32) -> f32 {
        let [large, medium, small] = self.ridges.each_ref().map(|noise| noise.at(at));
        let crest = 1.0 - 1.25 * large.abs();
        let shape = 0.3 + crest * (0.62 * crest + 0.2 - 0.55 * medium.abs()) - 0.2 * small.abs();
        let height = HIGHEST_MOUNTAIN * massif * shape.clamp(0.0, 1.0);
        let (terrace, within) = split(f64::from(height / TERRACE_HEIGHT));
        let stepped = terrace as f32 + 0.55 * within + 0.45 * ramp(0.4, 0.55, within);
        lerp(height, stepped * TERRACE_HEIGHT, ramp(-0.1, 0.15, cragginess))
    }
}

/// The samples over one patch.
pub(super) struct Samples([[Sample; SAMPLES]; SAMPLES]);

impl Samples {
    pub(super) fn new(land: &Land, origin: [i32; 2]) -> Self {
        let at = |axis: usize, index: usize| f64::from(origin[axis]) + (index * SPACING) as f64;
        let broad: [[Broad; SAMPLES / 2 + 1]; SAMPLES / 2 + 1] =
            from_fn(|j| from_fn(|i| land.broad([at(0, 2 * i), at(1, 2 * j)])));
        let mean = |a: Broad, b: Broad| from_fn(|layer| 0.5 * (a[layer] + b[layer]));
        let sample = |i: usize, j: usize| {
            let [north, south] =
                [j / 2, j.div_ceil(2)].map(|j| mean(broad[j][i / 2], broad[j][i.div_ceil(2)]));
            land.refine([at(0, i), at(1, j)], mean(north, south))
        };
        Self(from_fn(|j| from_fn(|i| sample(i, j))))
    }

    pub(super) fn middle(&self) -> &Sample {
        &self.0[SAMPLES / 2][SAMPLES / 2]
    }

    /// The samples along one row of the patch.
    pub(super) fn row(&self, z: usize) -> Row {
        let (north, south) = (&self.0[z / SPACING], &self.0[z / SPACING + 1]);
        Row(from_fn(|i| north[i].towards(&south[i], fraction(z))))
    }
}

pub(super) struct Row([Sample; SAMPLES]);

impl Row {
    #[inline]
    pub(super) fn at(&self, x: usize) -> Sample {
        self.0[x / SPACING].towards(&self.0[x / SPACING + 1], fraction(x))
    }
}

#[inline]
fn fraction(column: usize) -> f32 {
    (column % SPACING) as f32 / SPACING as f32
}
