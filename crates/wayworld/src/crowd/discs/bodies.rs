//! A spatial hash of every body that discs must avoid, rebuilt for each step.
//!
//! Bodies of like size share a layer, so that one tank doesn't widen every soldier's query. A layer
//! is sorted by bucket, and the buckets of a row are adjacent, so a query reads a few runs of
//! coordinates and tests eight at a time.

use super::vector::Vector;
use crate::navigation::tables::{prefetch, with_avx2};

const LANES: usize = 8;
/// Fixed-point coordinates wrap round, which keeps differences exact far from the origin.
const UNITS_PER_CELL: f64 = 256.0;
/// The smallest bucket is 2^10 fixed-point units, or 4 cells, across.
const MIN_SHIFT: u32 = 10;
const MIN_BUCKETS: usize = 256;

/// What a body is doing, as far as its neighbours care.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Absent,
    Walking,
    /// It goes back to the goal that it was pushed off.
    Returning,
    /// It has nowhere to go, and can be pushed.
    Idle,
    /// Idle, and skipped by every pass. It must be woken before it can be pushed.
    Asleep,
    /// Discs can't push it: it holds, steps, crosses a link or is moved by the host.
    Fixed,
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Body {
    pub x: f64,
    pub z: f64,
    pub foot: f32,
    pub height: f32,
    pub radius: f32,
    /// Two bodies can't touch in this step unless they are within the sum of their reaches.
    pub reach: f32,
    pub velocity: Vector,
    /// The direction in which it wants to go, or zero.
    pub intent: Vector,
    /// Its right of way. The higher wins, and 0 is none.
    pub claim: u64,
    /// The sine of the angle by which it is turning right to avoid oncoming traffic.
    pub veer: f32,
    pub role: Role,
    pub priority: u8,
    /// It rests on its own goal.
    pub is_home: bool,
    /// It has wanted to move for a while, and can't.
    pub is_stalled: bool,
}

impl Body {
    #[inline(always)]
    pub(crate) fn offset_to(&self, other: &Self) -> Vector {
        [other.x - self.x, other.z - self.z].into()
    }

    /// False if one is over the other's head, as on another floor.
    #[inline(always)]
    pub(crate) fn is_level_with(&self, other: &Self) -> bool {
        (other.foot - self.foot < self.height) & (self.foot - other.foot < other.height)
    }

    pub(crate) fn is_resting(&self) -> bool {
        matches!(self.role, Role::Idle | Role::Asleep | Role::Fixed) && self.intent == Vector::ZERO
    }
}

#[derive(Debug, Default)]
pub(crate) struct Bodies {
    /// Discs at their agents' indices, followed by stepping agents, entities and statics.
    pub all: Vec<Body>,
    units_per_length: f64,
    /// In order of bucket width, which doubles from each layer to the next.
    layers: Vec<Layer>,
}

#[derive(Debug, Default)]
struct Layer {
    shift: u32,
    /// The greatest reach of the layer's bodies, in world units.
    reach: f32,
    entries: Vec<Entry>,
    /// Where each bucket starts in the lists below, and one more for the end.
    starts: Vec<u32>,
    /// `xs`, `zs` and `ids` are padded by `LANES`, so that eight entries can always be read.
    xs: Vec<i32>,
    zs: Vec<i32>,
    ids: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    x: i64,
    z: i64,
    id: u32,
    bucket: u32,
}

impl Bodies {
    /// Rebuilds the hash from `all`. `cell` is the cell size in world units.
    pub(crate) fn index(&mut self, cell: f64) {
        self.units_per_length = UNITS_PER_CELL / cell;
        for layer in &mut self.layers {
            layer.reach = 0.0;
            layer.entries.clear();
        }
        for (id, body) in (0..).zip(&self.all).filter(|(_, body)| body.role != Role::Absent) {
            let [x, z, reach] =
                [body.x, body.z, body.reach.into()].map(|it| (it * self.units_per_length) as i64);
            // A bucket is three to six reaches across.
            let size = (i64::BITS - ((3 * reach) >> MIN_SHIFT).leading_zeros()) as usize;
            while self.layers.len() <= size {
                let shift = MIN_SHIFT + self.layers.len() as u32;
                self.layers.push(Layer { shift, ..Layer::default() });
            }
            let layer = &mut self.layers[size];
            layer.reach = if body.reach > layer.reach { body.reach } else { layer.reach };
            layer.entries.push(Entry { x, z, id, bucket: 0 });
        }
        self.layers.iter_mut().filter(|layer| !layer.entries.is_empty()).for_each(Layer::sort);
    }

    /// Visits each body whose reach comes within `range` of a point as seen from above, and perhaps
    /// some others. The order depends only on where the bodies are.
    #[inline(always)]
    pub(crate) fn each_near(&self, [x, z]: [f64; 2], range: f32, mut visit: impl FnMut(u32)) {
        let point = [x, z].map(|it| (it * self.units_per_length) as i64);
        for layer in self.layers.iter().filter(|layer| !layer.entries.is_empty()) {
            let range = (f64::from(range + layer.reach) * self.units_per_length) as i64 + 2;
            layer.each_near(point, range, &mut visit);
        }
    }

    /// Visits the other bodies on one body's floor whose reach comes within `range` of the point
    /// that is `lead` from its centre. `visit` also gets the offset from that body to each. `found`
    /// is scratch memory.
    #[inline(always)]
    pub(crate) fn each_neighbor<'a>(
        &'a self,
        own_id: u32,
        (lead, range): (Vector, f32),
        found: &mut Vec<u32>,
        mut visit: impl FnMut(u32, &'a Body, Vector),
    ) {
        let own = &self.all[own_id as usize];
        found.clear();
        // Listing them all first lets their cache misses overlap.
        with_avx2(
            #[inline(always)]
            || {
                self.each_near(
                    [own.x + f64::from(lead.x), own.z + f64::from(lead.z)],
                    range,
                    #[inline(always)]
                    |id| {
                        prefetch(&self.all[id as usize]);
                        found.push(id);
                    },
                );
            },
        );
        for &id in &*found {
            let other = &self.all[id as usize];
            let (offset, limit) = (own.offset_to(other), range + other.reach);
            let is_near = (offset - lead).dot(offset - lead) < limit * limit;
            if (id != own_id) & is_near & own.is_level_with(other) {
                visit(id, other, offset);
            }
        }
    }
}

impl Layer {
    /// Fibonacci hashing picks where a row starts in the table, which spreads a crowd of any shape.
    #[inline(always)]
    fn bucket(count: usize, column: i64, row: i64) -> usize {
        let start = (row as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - count.ilog2());
        start.wrapping_add(column as u64) as usize & (count - 1)
    }

    /// Sorts the entries by bucket, with a counting sort.
    fn sort(&mut self) {
        let count = (2 * self.entries.len()).next_power_of_two().max(MIN_BUCKETS);
        self.starts.clear();
        self.starts.resize(count + 1, 0);
        for entry in &mut self.entries {
            entry.bucket = Self::bucket(count, entry.x >> self.shift, entry.z >> self.shift) as u32;
            self.starts[entry.bucket as usize] += 1;
        }
        let mut total = 0;
        for end in &mut self.starts {
            total += *end;
            *end = total;
        }
        let length = self.entries.len() + LANES;
        self.xs.resize(length, 0);
        self.zs.resize(length, 0);
        self.ids.resize(length, 0);
        for entry in &self.entries {
            let start = &mut self.starts[entry.bucket as usize];
            *start -= 1;
            let at = *start as usize;
            (self.xs[at], self.zs[at], self.ids[at]) = (entry.x as i32, entry.z as i32, entry.id);
        }
    }

    #[inline(always)]
    fn each_near(&self, [x, z]: [i64; 2], range: i64, visit: &mut impl FnMut(u32)) {
        let (count, column) = (self.starts.len() - 1, (x - range) >> self.shift);
        let columns = ((((x + range) >> self.shift) - column + 1) as usize).min(count);
        for row in (z - range) >> self.shift..((z + range) >> self.shift) + 1 {
            let (mut first, mut left) = (Self::bucket(count, column, row), columns);
            // A run that passes the end of the table goes on at its start.
            while left > 0 {
                let taken = left.min(count - first);
                let (mut at, end) =
                    (self.starts[first] as usize, self.starts[first + taken] as usize);
                while at < end {
                    let mut hits = self.test(at, [x as i32, z as i32], row, range as f32);
                    hits &= (1 << (end - at).min(LANES)) - 1;
                    while hits != 0 {
                        visit(self.ids[at + hits.trailing_zeros() as usize]);
                        hits &= hits - 1;
                    }
                    at += LANES;
                }
                (first, left) = (0, left - taken);
            }
        }
    }

    /// Tests eight entries, and sets a bit for each that is in range and in `row`. It has no
    /// branches, so that it compiles to vector instructions.
    #[inline(always)]
    fn test(&self, first: usize, [x, z]: [i32; 2], row: i64, range: f32) -> u32 {
        const BITS: [u32; LANES] = [1, 2, 4, 8, 16, 32, 64, 128];
        let (xs, zs) = (&self.xs[first..first + LANES], &self.zs[first..first + LANES]);
        let (row_start, row_width, mut hits) = ((row << self.shift) as i32, 1 << self.shift, 0);
        for lane in 0..LANES {
            let (dx, dz) = (xs[lane].wrapping_sub(x) as f32, zs[lane].wrapping_sub(z) as f32);
            let is_in_row = zs[lane].wrapping_sub(row_start).cast_unsigned() < row_width;
            let is_hit = is_in_row & (dx * dx + dz * dz <= range * range);
            hits |= BITS[lane] & u32::from(is_hit).wrapping_neg();
        }
        hits
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::space::hash::mix;

    #[test]
    fn neighbors_are_those_that_a_scan_of_all_finds() {
        for seed in 0..40_u64 {
            let random =
                |id: u64, salt: u64| (mix(seed << 32 | id << 8 | salt) >> 40) as f64 / 16.8e6;
            // The last site is where the fixed-point coordinates wrap round.
            let site = [0.0, -3.0e7, 8_388_600.0][seed as usize % 3];
            let [width, depth] =
                [[30.0, 30.0], [2.0, 4000.0], [4000.0, 2.0]][seed as usize / 3 % 3];
            let body = |id| Body {
                x: site + width * random(id, 0),
                z: site + depth * random(id, 1),
                foot: (random(id, 2) * 4.0) as f32,
                height: 2.0,
                reach: (0.5 + 40.0 * random(id, 3).powi(12)) as f32,
                role: if id % 9 == 0 { Role::Absent } else { Role::Idle },
                ..Body::default()
            };
            let mut bodies = Bodies { all: (0..300).map(body).collect(), ..Bodies::default() };
            bodies.index(1.0);
            for (id, own) in (0..).zip(&bodies.all) {
                let is_near = |&other: &u32| {
                    let body = &bodies.all[other as usize];
                    other != id
                        && body.role != Role::Absent
                        && (own.foot - body.foot).abs() < 2.0
                        && (own.x - body.x).hypot(own.z - body.z)
                            < f64::from(own.reach + body.reach)
                };
                let mut found = Vec::new();
                bodies.each_neighbor(
                    id,
                    (Vector::ZERO, own.reach),
                    &mut Vec::new(),
                    |other, _, _| found.push(other),
                );
                found.sort_unstable();
                assert_eq!(found, Vec::from_iter((0..300).filter(is_near)), "seed {seed}");
            }
        }
    }
}
