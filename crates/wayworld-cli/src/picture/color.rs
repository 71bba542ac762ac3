//! Colours, as sRGB channels from 0 to 255.

pub(super) type Rgb = [f32; 3];

/// Where the level has nothing.
pub(super) const BACKDROP: Rgb = [238.0, 240.0, 243.0];
const SHALLOWS: Rgb = [150.0, 212.0, 208.0];

/// From valleys to peaks.
const HEIGHT_TINTS: [Rgb; 7] = [
    [104.0, 152.0, 112.0],
    [142.0, 178.0, 120.0],
    [194.0, 202.0, 140.0],
    [220.0, 198.0, 142.0],
    [196.0, 160.0, 122.0],
    [186.0, 168.0, 158.0],
    [246.0, 246.0, 246.0],
];

pub(super) fn mix(from: Rgb, to: Rgb, share: f32) -> Rgb {
    [0, 1, 2].map(|i| from[i] + (to[i] - from[i]) * share)
}

/// The tint of ground that is a `share` of the way from the lowest to the highest.
pub(super) fn height_tint(share: f32) -> Rgb {
    let position = share.clamp(0.0, 1.0) * (HEIGHT_TINTS.len() - 1) as f32;
    let below = (position as usize).min(HEIGHT_TINTS.len() - 2);
    mix(HEIGHT_TINTS[below], HEIGHT_TINTS[below + 1], position - below as f32)
}

/// Water that is `depth` voxels deep.
pub(super) fn water(color: Rgb, depth: f32) -> Rgb {
    mix(mix(color, SHALLOWS, 0.7), color.map(|v| v * 0.8), 1.0 - (-depth / 4.0).exp())
}

/// Lights a colour with cool skylight and warm sunlight. On open, level ground both are 1.
pub(super) fn lit(color: Rgb, sky: f32, sun: f32) -> Rgb {
    const SKY: Rgb = [0.57, 0.61, 0.70];
    const SUN: Rgb = [0.44, 0.39, 0.29];
    [0, 1, 2].map(|i| color[i] * (SKY[i] * sky + SUN[i] * sun))
}
