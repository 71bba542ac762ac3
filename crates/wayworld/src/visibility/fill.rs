//! The flood fill that finds which faces of a chunk see each other, 256 voxels at a time.

use std::array::from_fn;

use super::face::PAIRS_AMONG;
use super::opacity::{Layer, Opacity};

const ALL_PAIRS: u16 = 0x7FFF;

pub(super) const BOTTOM: u64 = 0x0001_0001_0001_0001;
pub(super) const TOP: u64 = BOTTOM << 15;
const WEST: u64 = 0xFFFF;
const EAST: u64 = WEST << 48;
/// A layer's voxels that lie in the chunk's X and Y faces.
const RIM: Layer = [BOTTOM | TOP | WEST, BOTTOM | TOP, BOTTOM | TOP, BOTTOM | TOP | EAST];

/// A chunk's layers are at 1 to 16, between two empty ones.
struct Flood {
    open: [Layer; 18],
    /// Voxels that the flood has come to from the next layer.
    behind: [Layer; 18],
}

pub(super) fn face_pairs(opacity: &Opacity) -> u16 {
    let (mut flood, mut pairs) = (Flood::new(opacity), 0);
    // A space that joins two faces touches the rim, or crosses every layer: so the first is enough.
    for z in 1..=16 {
        loop {
            let starts = both(flood.open[z], if z == 1 { [!0; 4] } else { RIM });
            if is_empty(starts) {
                break;
            }
            pairs |= PAIRS_AMONG[flood.drain(z, first_of(starts))];
            if pairs == ALL_PAIRS {
                return pairs;
            }
        }
    }
    pairs
}

/// The clear voxels that are joined to a cube, whose side is 1 or 2 and divides its corner.
pub(super) fn space_around(opacity: &Opacity, corner: [i32; 3], side: usize) -> [Layer; 16] {
    let mut flood = Flood::new(opacity);
    let [x, y, z] = corner.map(|v| v as usize % 16);
    let square: u64 = if side == 1 { 1 } else { 0x3_0003 };
    let seeds = from_fn(|word| if word == x / 4 { square << (x % 4 * 16 + y) } else { 0 });
    for z in z + 1..=z + side {
        flood.drain(z, seeds);
    }
    from_fn(|z| from_fn(|word| !(opacity.layers[z][word] | flood.open[z + 1][word])))
}

impl Flood {
    #[inline(always)]
    fn new(opacity: &Opacity) -> Self {
        let mut flood = Self { open: [[0; 4]; 18], behind: [[0; 4]; 18] };
        let words = flood.open[1..].as_flattened_mut().iter_mut();
        words.zip(opacity.layers.as_flattened()).for_each(|(open, opaque)| *open = !opaque);
        flood
    }

    /// Closes the space around `seeds`, and gives the set of faces that it touches.
    #[inline(always)]
    fn drain(&mut self, mut z: usize, mut seeds: Layer) -> usize {
        let (mut touched, mut layers, mut waiting) = ([0; 4], 0_u32, 0_u32);
        loop {
            seeds = both(seeds, self.open[z]);
            if !is_empty(seeds) {
                seeds = spread(seeds, self.open[z]);
                self.open[z] = from_fn(|word| self.open[z][word] ^ seeds[word]);
                let behind = both(seeds, self.open[z - 1]);
                if !is_empty(behind) {
                    self.behind[z - 1] = either(self.behind[z - 1], behind);
                    waiting |= 1 << (z - 1);
                }
                touched = either(touched, seeds);
                layers |= 1 << (z - 1);
                z += 1;
            } else if waiting != 0 {
                z = waiting.ilog2() as usize;
                waiting ^= 1 << z;
                seeds = std::mem::take(&mut self.behind[z]);
            } else {
                return faces(touched, layers);
            }
        }
    }
}

/// One voxel of a layer.
fn first_of([a, b, c, d]: Layer) -> Layer {
    let lowest = |word: u64, earlier: u64| {
        word & word.wrapping_neg() & u64::from(earlier == 0).wrapping_neg()
    };
    [lowest(a, 0), lowest(b, a), lowest(c, a | b), lowest(d, a | b | c)]
}

/// All of `open` that is joined to `area` within one layer.
#[inline(always)]
fn spread(mut area: Layer, open: Layer) -> Layer {
    loop {
        area = dilate(area, open);
        let grown = dilate(area, open);
        if is_empty(from_fn(|word| grown[word] ^ area[word])) {
            return area;
        }
        area = grown;
    }
}

/// One step each way, and then as far up as is open.
#[inline(always)]
fn dilate(area: Layer, open: Layer) -> Layer {
    let [a, b, c, d] = area;
    let across = [b << 48, a >> 48 | c << 48, b >> 48 | d << 48, c >> 48];
    from_fn(|word| {
        let (w, open) = (area[word], open[word]);
        let w = (w | (w >> 1 & !TOP) | w << 16 | w >> 16 | across[word]) & open;
        // A carry runs up the open bits above each seed, and stops in the column's top bit.
        let carried = ((open & !TOP) + (w & !TOP)) ^ (open & !TOP);
        w | carried & open
    })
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
