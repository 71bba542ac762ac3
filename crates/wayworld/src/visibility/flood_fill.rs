//! The flood fill that finds which faces of a chunk see each other.
//!
//! Two faces are joined if one connected space of clear voxels touches both, as in Tommaso
//! Checchi's "Advanced Cave Culling Algorithm" (2014). This fill is bit-parallel: it floods a layer
//! of 16×16 voxels at a time with shifts and masks, and then seeds the layers on either side.
//!
//! A flooded voxel is taken out of the unfilled set, so each space is filled once.

use std::array::from_fn;

use super::face::PAIRS_AMONG;
use super::opacity::{BitLayer, Opacity};

const ALL_PAIRS: u16 = 0x7FFF;

/// In one word of a layer: the voxels at `y` = 0 and at `y` = 15, and the first and last columns.
pub(super) const BOTTOM: u64 = 0x0001_0001_0001_0001;
pub(super) const TOP: u64 = BOTTOM << 15;
const WEST: u64 = 0xFFFF;
const EAST: u64 = WEST << 48;
/// A layer's voxels that lie in the chunk's X and Y faces.
const RIM: BitLayer = [BOTTOM | TOP | WEST, BOTTOM | TOP, BOTTOM | TOP, BOTTOM | TOP | EAST];

/// The chunk's layers are at indices 1 to 16. An empty layer at each end saves bounds tests.
struct FloodFill {
    /// The clear voxels that no fill has reached.
    unfilled: [BitLayer; 18],
    /// Voxels that the fill has reached from the layer at `z + 1`, and has yet to spread from.
    pending_seeds: [BitLayer; 18],
}

/// The pairs of faces that clear voxels join, as bits of [`Face::PAIRS`](super::Face::PAIRS).
pub(super) fn face_pairs(opacity: &Opacity) -> u16 {
    let (mut flood, mut pairs) = (FloodFill::new(opacity), 0);
    // A space that joins two faces touches the rim or, if they are the Z faces, the first layer.
    for z in 1..=16 {
        loop {
            let starts = and(flood.unfilled[z], if z == 1 { [!0; 4] } else { RIM });
            if is_empty(starts) {
                break;
            }
            pairs |= PAIRS_AMONG[flood.fill(z, first_voxel(starts))];
            if pairs == ALL_PAIRS {
                return pairs;
            }
        }
    }
    pairs
}

/// The clear voxels that are connected to a cube. `side` is 1 or 2, and `corner` a multiple of it.
pub(super) fn connected_to_cube(
    opacity: &Opacity,
    corner: [i32; 3],
    side: usize,
) -> [BitLayer; 16] {
    let mut flood = FloodFill::new(opacity);
    let [x, y, z] = corner.map(|v| v as usize % 16);
    let square: u64 = if side == 1 { 1 } else { 0x3_0003 };
    let seeds = from_fn(|word| if word == x / 4 { square << (x % 4 * 16 + y) } else { 0 });
    for z in z + 1..=z + side {
        flood.fill(z, seeds);
    }
    from_fn(|z| from_fn(|word| !(opacity.layers[z][word] | flood.unfilled[z + 1][word])))
}

impl FloodFill {
    #[inline(always)]
    fn new(opacity: &Opacity) -> Self {
        let mut flood = Self { unfilled: [[0; 4]; 18], pending_seeds: [[0; 4]; 18] };
        let words = flood.unfilled[1..].as_flattened_mut().iter_mut();
        words.zip(opacity.layers.as_flattened()).for_each(|(open, opaque)| *open = !opaque);
        flood
    }

    /// Fills the space around `seeds` in layer `z`, and returns the set of faces that it touches.
    #[inline(always)]
    fn fill(&mut self, mut z: usize, mut seeds: BitLayer) -> usize {
        let (mut touched, mut layers, mut pending_layers) = ([0; 4], 0_u32, 0_u32);
        loop {
            seeds = and(seeds, self.unfilled[z]);
            if !is_empty(seeds) {
                seeds = spread(seeds, self.unfilled[z]);
                self.unfilled[z] = from_fn(|word| self.unfilled[z][word] ^ seeds[word]);
                let reached = and(seeds, self.unfilled[z - 1]);
                if !is_empty(reached) {
                    self.pending_seeds[z - 1] = or(self.pending_seeds[z - 1], reached);
                    pending_layers |= 1 << (z - 1);
                }
                touched = or(touched, seeds);
                layers |= 1 << (z - 1);
                z += 1;
            } else if pending_layers != 0 {
                z = pending_layers.ilog2() as usize;
                pending_layers ^= 1 << z;
                seeds = std::mem::take(&mut self.pending_seeds[z]);
            } else {
                return touched_faces(touched, layers);
            }
        }
    }
}

/// The lowest set bit of a layer.
fn first_voxel([a, b, c, d]: BitLayer) -> BitLayer {
    let lowest = |word: u64, earlier: u64| {
        word & word.wrapping_neg() & u64::from(earlier == 0).wrapping_neg()
    };
    [lowest(a, 0), lowest(b, a), lowest(c, a | b), lowest(d, a | b | c)]
}

/// All of `open` that is joined to `area` within one layer.
#[inline(always)]
fn spread(mut area: BitLayer, open: BitLayer) -> BitLayer {
    loop {
        area = dilate(area, open);
        let grown = dilate(area, open);
        if is_empty(from_fn(|word| grown[word] ^ area[word])) {
            return area;
        }
        area = grown;
    }
}

/// Grows `area` within `open`: by one voxel along X and downwards, and all the way upwards.
#[inline(always)]
fn dilate(area: BitLayer, open: BitLayer) -> BitLayer {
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

/// The set of faces that a space touches. `touched` is the union of the space's layers, and
/// `layers` has a bit for each layer that it is in.
fn touched_faces(touched: BitLayer, layers: u32) -> usize {
    let any = touched[0] | touched[1] | touched[2] | touched[3];
    let [north, south] = [layers & 1, layers >> 15].map(u64::from);
    let hits = [touched[0] & WEST, touched[3] & EAST, any & BOTTOM, any & TOP, north, south];
    hits.iter().enumerate().map(|(face, &hit)| usize::from(hit != 0) << face).sum()
}

fn is_empty([a, b, c, d]: BitLayer) -> bool {
    a | b | c | d == 0
}

fn and(a: BitLayer, b: BitLayer) -> BitLayer {
    from_fn(|word| a[word] & b[word])
}

fn or(a: BitLayer, b: BitLayer) -> BitLayer {
    from_fn(|word| a[word] | b[word])
}
