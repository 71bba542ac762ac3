//! Builds the spans of one column from the land, the roads and the plot there.

use super::land::{Land, Sample, WATER_LEVEL};
use super::materials::Materials;
use super::noise::{Choice, lerp, ramp};
use super::roads::NearbyRoads;
use super::village::Plot;
use crate::level::terrain::{MaterialId, Patch, Span};

const ROAD_HALF_WIDTH: f32 = 3.2;
const RAILING_WIDTH: f32 = 1.2;
/// How far from its middle a road levels the hills.
pub(super) const ROAD_SHOULDER: f32 = 20.0;
const TUNNEL_HEIGHT: i32 = 6;
/// The least rock over a cave or tunnel. With less, it is an open cutting.
const THINNEST_ROOF: i32 = 2;

/// What the columns of one patch share.
pub(super) struct Surroundings<'a> {
    pub(super) land: &'a Land,
    pub(super) materials: &'a Materials,
    pub(super) roads: Option<NearbyRoads>,
    pub(super) plot: Plot,
}

impl Surroundings<'_> {
    #[inline]
    pub(super) fn build(&self, column: [i32; 2], sample: &Sample, patch: &mut Patch) {
        let mut lowland = sample.base + sample.hills;
        let mut road = f32::MAX;
        if let Some(roads) = &self.roads {
            road = roads.distance(sample.bent(column.map(f64::from)));
            lowland = sample.base + sample.hills * ramp(ROAD_HALF_WIDTH, ROAD_SHOULDER, road);
        }
        let lowland = shelve(lowland, sample.shore);
        let summit = (lowland + sample.mountain) as i32;
        if road < ROAD_HALF_WIDTH + RAILING_WIDTH && self.road(column, sample, road, summit, patch)
        {
            return;
        }
        match &self.plot {
            Plot::House(house) => {
                let local = house.local(column);
                let top =
                    lerp(house.floor as f32 + 0.5, summit as f32 + 0.5, house.wildness(local));
                let paving = house.is_paved(local).then_some(self.materials.gravel);
                let cover = paving.unwrap_or_else(|| self.cover(column, sample, summit));
                self.ground(top as i32, cover, patch);
                return house.build(local, self.materials, patch);
            }
            Plot::Field(field) => {
                if let Some(stripe) = field.stripe(column) {
                    return self.ground(summit, self.materials.crops[field.crop][stripe], patch);
                }
            }
            Plot::Wild => {}
        }
        // A cave's floor is the land as it would lie without the mountain, so both ends open.
        let half_width = 4.0 + 4.0 * sample.moisture.max(0.0);
        if sample.mountain > 1.5 && sample.cave.abs() < half_width {
            let arch = 1.0 - (sample.cave / half_width) * (sample.cave / half_width);
            self.ground(lowland as i32, self.materials.gravel, patch);
            self.roof(column, sample, lowland as i32 + 5 + (3.0 * arch) as i32, summit, patch);
        } else {
            self.ground(summit, self.cover(column, sample, summit), patch);
        }
    }

    /// Builds a road, bridge or tunnel, unless the column is only the verge of one.
    fn road(
        &self,
        at: [i32; 2],
        sample: &Sample,
        from_middle: f32,
        summit: i32,
        patch: &mut Patch,
    ) -> bool {
        let Materials { road, bridge, railing, sand, .. } = *self.materials;
        let (deck, is_verge) = (sample.base as i32, from_middle >= ROAD_HALF_WIDTH);
        if summit <= WATER_LEVEL {
            let is_pier = is_verge && at[0].wrapping_add(at[1]).rem_euclid(8) < 2;
            self.ground(summit, sand, patch);
            let bottom = if is_pier { WATER_LEVEL } else { deck - 1 };
            patch.push(if is_verge {
                Span::new(bottom, deck + 1, railing)
            } else {
                Span::new(bottom, deck, bridge)
            });
        } else if is_verge {
            return false;
        } else {
            self.ground(deck, road, patch);
            self.roof(at, sample, deck + TUNNEL_HEIGHT, summit, patch);
        }
        true
    }

    /// Pushes rock topped with one voxel of `cover`, and water above it if `top` is below the water
    /// level.
    #[inline]
    fn ground(&self, top: i32, cover: MaterialId, patch: &mut Patch) {
        patch.push(Span::new(0, top - 1, self.materials.rock));
        patch.push(Span::new(top - 1, top, cover));
        patch.push(Span::new(top, WATER_LEVEL, self.materials.water));
    }

    fn roof(&self, at: [i32; 2], sample: &Sample, ceiling: i32, summit: i32, patch: &mut Patch) {
        if summit >= ceiling + THINNEST_ROOF {
            patch.push(Span::new(ceiling, summit - 1, self.materials.rock));
            patch.push(Span::new(summit - 1, summit, self.cover(at, sample, summit)));
        }
    }

    /// The surface material of open land. Per-column noise roughens the borders between materials.
    #[inline]
    fn cover(&self, column: [i32; 2], sample: &Sample, top: i32) -> MaterialId {
        let speckle =
            f32::from(self.land.choices.hash(Choice::Speckle, column) as u8) / 255.0 - 0.5;
        let moisture = sample.moisture + 0.06 * speckle;
        let exposure = sample.mountain - 22.0 * moisture + 3.0 * speckle;
        if top < WATER_LEVEL || sample.shore < 2.5 - 9.0 * moisture {
            self.materials.sand
        } else if exposure < 13.0 {
            self.materials.grass[((2.0 + 6.0 * moisture) as usize).min(3)]
        } else if exposure < 28.0 {
            self.materials.heath
        } else if exposure < 74.0 {
            self.materials.rock
        } else {
            self.materials.snow
        }
    }
}

/// Brings land down to the water at a shore, and on below it.
#[inline]
fn shelve(height: f32, shore: f32) -> f32 {
    let waterline = WATER_LEVEL as f32;
    if shore < 0.0 {
        waterline + 12.0 * shore / (14.0 - shore)
    } else {
        lerp(waterline + 0.5, height, ramp(-1.0, 12.0, shore))
    }
}
