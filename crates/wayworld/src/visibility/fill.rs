//! The flood fill that finds which faces of a chunk see each other, 256 voxels at a time.

use std::array::from_fn;

use super::face::PAIRS_AMONG;
use super::opacity::{Layer, Opacity};

const ALL_PAIRS: u16 = 0x7FFF;

const BOTTOM: u64 = 0x0001_0001_0001_0001;
const TOP: u64 = BOTTOM << 15;
const WEST: u64 = 0xFFFF;
const EAST: u64 = WEST << 48;
/// A layer's voxels that lie in the chunk's X and Y faces.
const RIM: Layer = [BOTTOM | TOP | WEST, BOTTOM | TOP, BOTTOM | TOP, BOTTOM | TOP | EAST];

pub(super) fn face_pairs(opacity: &Opacity) -> u16 {
    let mut open = opacity.layers.map(|layer| layer.map(|word| !word));
    let mut pairs = 0;
    // A space that joins two faces touches the rim, or crosses every layer: so the first is enough.
    for z in 0..16 {
        loop {
            let starts = if z == 0 { open[z] } else { both(open[z], RIM) };
            let Some(word) = starts.iter().position(|&word| word != 0) else { break };
            let mut seed = [0; 4];
            seed[word] = starts[word] & starts[word].wrapping_neg();
            pairs |= PAIRS_AMONG[drain(&mut open, z, seed)];
            if pairs == ALL_PAIRS {
                return pairs;
            }
        }
    }
    pairs
}

/// Removes from `open` the space around `seed`, and gives the set of faces that it touches.
fn drain(open: &mut [Layer; 16], z: usize, seed: Layer) -> usize {
    let mut filled = [[0; 4]; 18];
    let (mut touched, mut layers, mut waiting) = ([0; 4], 0_u32, 0_u32);
    let (mut z, mut seeds) = (z, seed);
    loop {
        if !is_empty(seeds) {
            let area = spread(seeds, open[z]);
            open[z] = from_fn(|word| open[z][word] ^ area[word]);
            filled[z + 1] = either(filled[z + 1], area);
            touched = either(touched, area);
            layers |= 1 << z;
            waiting |= (5 << z >> 1) & 0xFFFF;
        }
        if waiting == 0 {
            return faces(touched, layers);
        }
        z = waiting.ilog2() as usize;
        waiting ^= 1 << z;
        seeds = both(either(filled[z], filled[z + 2]), open[z]);
    }
}

/// All of `open` that is joined to `area` within one layer.
fn spread(mut area: Layer, open: Layer) -> Layer {
    while area != open {
        let grown = both(dilate(area), open);
        if grown == area {
            break;
        }
        area = grown;
    }
    area
}

fn dilate(area: Layer) -> Layer {
    let [a, b, c, d] = area;
    let across = [b << 48, a >> 48 | c << 48, b >> 48 | d << 48, c >> 48];
    let within = |w: u64| w | (w << 1 & !BOTTOM) | (w >> 1 & !TOP) | w << 16 | w >> 16;
    either(area.map(within), across)
}

fn faces(touched: Layer, layers: u32) -> usize {
    let any = touched[0] | touched[1] | touched[2] | touched[3];
    let [north, south] = [layers & 1, layers >> 15].map(u64::from);
    let hits = [touched[0] & WEST, touched[3] & EAST, any & BOTTOM, any & TOP, north, south];
    hits.iter().enumerate().map(|(face, &hit)| usize::from(hit != 0) << face).sum()
}

fn is_empty([a, b, c, d]: Layer) -> bool {
    a | b | c | d == 0
}

fn both(a: Layer, b: Layer) -> Layer {
    from_fn(|word| a[word] & b[word])
}

fn either(a: Layer, b: Layer) -> Layer {
    from_fn(|word| a[word] | b[word])
}
