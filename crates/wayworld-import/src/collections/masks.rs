//! The masks of the TOML file. The comments on their fields are the descriptions of the JSON
//! Schema.

use schemars::JsonSchema;
use serde::Deserialize;
use wayworld::{Result, scatter};

use super::source::SourceFile;
use super::values::{Exactly, Pair};
use crate::heightmap::png_file;
use crate::input::{beside, guarded, invalid, limit, parse_file};

/// The library's own limit. It is checked here too, before the picture is decoded.
const MAX_MASK_PIXELS: u64 = 1 << 26;

/// Has `noise`, or `image` with `min` and `max`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Mask {
    /// The size of the noise's patches.
    noise: Option<f64>,
    /// Noise of the same size and channel is the same in every layer.
    channel: Option<u64>,
    /// A greyscale PNG, relative to this file. White keeps every point.
    image: Option<String>,
    /// The [x, z] of its top left corner.
    min: Option<Pair>,
    /// The [x, z] of its bottom right corner.
    max: Option<Pair>,
    /// The values at which no point and every point is kept.
    pub ramp: Option<Pair>,
}

impl Mask {
    pub(super) fn read(&self, file: &SourceFile) -> Result<scatter::Mask> {
        let mask = match (self.noise, self.channel, &self.image, self.min, self.max) {
            (Some(scale), channel, None, None, None) => {
                scatter::Mask::noise(scale, channel.unwrap_or(0))
            }
            (None, None, Some(name), Some(min), Some(max)) => {
                let (width, greys) = parse_file(&beside(file.path, name)?, mask_greys)?;
                // The greys have 16 bits, of which the first byte is the more significant.
                scatter::Mask::image(min.0, max.0, width, greys.into_iter().step_by(2).collect())
            }
            _ => return Err(invalid("a mask has `noise`, or `image` with `min` and `max`")),
        };
        Ok(match self.ramp {
            Some(Exactly([none, all])) => mask.with_ramp(none, all),
            None => mask,
        })
    }
}

fn mask_greys(png: &[u8]) -> Result<(u32, Vec<u8>)> {
    guarded(|| match png_file::pixel_count(png)? {
        ..=MAX_MASK_PIXELS => png_file::greys(png),
        _ => Err(limit(format!("a mask has over {MAX_MASK_PIXELS} pixels"))),
    })?
}
