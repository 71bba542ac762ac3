//! Masks, which thin out a layer's points, and exclusions, which leave areas bare.

use serde::{Deserialize, Serialize};

use crate::scenery::collection::check_numbers;
use crate::scenery::collection::random::{Purpose, RandomBits};
use crate::{Error, Result};

const MAX_PIXELS: usize = 1 << 26;
const MAX_CORNERS: usize = 4096;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename = "Field", rename_all = "snake_case")]
enum MaskField {
    Noise { scale: f64, channel: u64 },
    Image { min: [f64; 2], max: [f64; 2], width: u32, pixels: Vec<u8> },
}

/// A field from 0 to 1 over the world's `[x, z]`: the chance that a point there is kept.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Mask {
    field: MaskField,
    /// The field's value at which no point is kept, and that at which every point is.
    ramp: [f64; 2],
}

impl Mask {
    /// Smooth noise around 0.5, with patches about `scale` world units across. Layers that use
    /// the same scale and channel get the same patches.
    pub fn noise(scale: f64, channel: u64) -> Self {
        Self { field: MaskField::Noise { scale, channel }, ramp: [0.45, 0.55] }
    }

    /// A greyscale image stretched from `min` to `max`, its first row at the least Z. White is 1,
    /// and outside it is 0.
    ///
    /// It may have up to 2^26 pixels.
    pub fn image(min: [f64; 2], max: [f64; 2], width: u32, pixels: Vec<u8>) -> Self {
        Self { field: MaskField::Image { min, max, width, pixels }, ramp: [0.0, 1.0] }
    }

    /// Sets the values of the field at which no point and every point is kept; the first may be
    /// the greater. The defaults are 0.45 and 0.55 for noise, and 0 and 1 for an image.
    pub fn with_ramp(self, none: f64, all: f64) -> Self {
        Self { ramp: [none, all], ..self }
    }

    /// Whether the point at `at` is kept. `roll` is the point's own random number, from 0 to 1.
    pub(super) fn keeps(&self, random: RandomBits, at: [f64; 2], roll: f64) -> bool {
        let (value, [none, all]) = (self.value(random, at), self.ramp);
        if none == all { value >= all } else { roll < (value - none) / (all - none) }
    }

    /// Nearly all of the field's values are in this range.
    pub(super) fn usual_range(&self) -> [f64; 2] {
        if let MaskField::Noise { .. } = self.field { [0.2, 0.8] } else { [0.0, 1.0] }
    }

    /// The field at a point.
    pub(super) fn value(&self, random: RandomBits, at: [f64; 2]) -> f64 {
        match &self.field {
            MaskField::Noise { scale, channel } => {
                let random = random.for_purpose(Purpose::Mask, *channel);
                let [x, z] = at.map(|v| v / scale);
                // The second octave is turned, which hides the grid of the first.
                0.7 * value_noise(random.for_id(0), [x, z])
                    + 0.3 * value_noise(random.for_id(1), [2.0 * x + 1.2 * z, 2.0 * z - 1.2 * x])
            }
            MaskField::Image { min, max, width, pixels } => {
                let size = [*width as usize, pixels.len() / *width as usize];
                let [x, z] = [0, 1].map(|axis| {
                    let part = (at[axis] - min[axis]) / (max[axis] - min[axis]);
                    (0.0..1.0).contains(&part).then_some((part * size[axis] as f64) as usize)
                });
                x.zip(z).map_or(0.0, |(x, z)| f64::from(pixels[z * size[0] + x]) / 255.0)
            }
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        check_numbers("a mask's ramp", &self.ramp)?;
        match &self.field {
            MaskField::Noise { scale, .. } if (0.001..=1e15).contains(scale) => Ok(()),
            MaskField::Noise { scale, .. } => {
                Err(Error::invalid(format!("a noise scale of {scale} is not 0.001 to 1e15")))
            }
            MaskField::Image { pixels, .. } if pixels.len() > MAX_PIXELS => {
                Err(Error::limit(format!("a mask has over {MAX_PIXELS} pixels")))
            }
            MaskField::Image { width, pixels, .. }
                if pixels.is_empty() || !pixels.len().is_multiple_of(*width as usize) =>
            {
                Err(Error::invalid(format!("{} pixels make no rows of {width}", pixels.len())))
            }
            MaskField::Image { min, max, .. } => check_rectangle("a mask's area", *min, *max),
        }
    }
}

/// Smooth interpolation between random values at whole coordinates.
fn value_noise(random: RandomBits, at: [f64; 2]) -> f64 {
    let [x, z] = at.map(|v| v.floor() as i64 as u64);
    let [u, v] = at.map(|v| v - v.floor()).map(|t| t * t * (3.0 - 2.0 * t));
    let [near, far] = [z, z.wrapping_add(1)].map(|z| {
        let [left, right] = [x, x.wrapping_add(1)].map(|x| random.for_id(z).for_id(x).fraction());
        left + (right - left) * u
    });
    near + (far - near) * v
}

fn check_rectangle(what: &str, min: [f64; 2], max: [f64; 2]) -> Result<()> {
    check_numbers(what, [min, max].as_flattened())?;
    if min[0] >= max[0] || min[1] >= max[1] {
        return Err(Error::invalid(format!("{what}: min {min:?} is not below max {max:?}")));
    }
    Ok(())
}

/// A part of the world's `[x, z]` where a layer places nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Exclusion {
    /// A centre and radius.
    Circle([f64; 2], f64),
    /// The least and the greatest corner.
    Rectangle([f64; 2], [f64; 2]),
    /// From 3 to 4,096 corners, in order.
    Polygon(Vec<[f64; 2]>),
}

impl Exclusion {
    /// Whether the shape's bounding box overlaps a rectangle.
    pub(super) fn may_touch(&self, min: [f64; 2], max: [f64; 2]) -> bool {
        let overlaps = |axis: usize| {
            let [low, high] = match self {
                Self::Circle(center, radius) => [center[axis] - radius, center[axis] + radius],
                Self::Rectangle(low, high) => [low[axis], high[axis]],
                Self::Polygon(corners) => {
                    corners.iter().fold([f64::MAX, f64::MIN], |[low, high], corner| {
                        [low.min(corner[axis]), high.max(corner[axis])]
                    })
                }
            };
            low <= max[axis] && min[axis] <= high
        };
        overlaps(0) && overlaps(1)
    }

    pub(super) fn contains(&self, [x, z]: [f64; 2]) -> bool {
        match self {
            Self::Circle([cx, cz], radius) => {
                (x - cx) * (x - cx) + (z - cz) * (z - cz) <= radius * radius
            }
            Self::Rectangle(..) => self.may_touch([x, z], [x, z]),
            Self::Polygon(corners) => {
                // A ray along +X from a point inside crosses an odd number of edges.
                let edges = corners.iter().zip(corners.iter().cycle().skip(1));
                let crossed = edges.filter(|([ax, az], [bx, bz])| {
                    (*az > z) != (*bz > z) && x - ax < (bx - ax) * (z - az) / (bz - az)
                });
                crossed.count() % 2 == 1
            }
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        match self {
            Self::Circle(_, radius) if *radius < 0.0 => {
                Err(Error::invalid("a circle's radius is negative"))
            }
            Self::Circle([x, z], radius) => check_numbers("a circle", &[*x, *z, *radius]),
            Self::Rectangle(min, max) => check_rectangle("a rectangle", *min, *max),
            Self::Polygon(corners) if (3..=MAX_CORNERS).contains(&corners.len()) => {
                check_numbers("a polygon", corners.as_flattened())
            }
            Self::Polygon(_) => {
                Err(Error::invalid(format!("a polygon has 3 to {MAX_CORNERS} corners")))
            }
        }
    }
}
