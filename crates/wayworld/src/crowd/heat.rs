//! What traffic each place has lately had: the routes given through it, and the waits in it.

use serde::{Deserialize, Serialize};

use crate::base::space::Place;
use crate::base::space::hash::FastMap;

/// A count of routes loses an eighth this often, and one of waits a quarter.
const COOLING_TICKS: [u64; 2] = [64, 16];
/// What a route adds to each chunk that it passes.
const ROUTE: u32 = 16;
/// Recent routes through a chunk that take one more cell of width.
const ROUTES_A_CELL: u32 = 8;
/// The count of waits that one agent keeps up by waiting all the time.
const WAITER: f64 = 4.0 * COOLING_TICKS[1] as f64;

type Square = [i32; 2];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<(Square, u32)>", into = "Vec<(Square, u32)>")]
struct Counts(FastMap<Square, u32>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Heat {
    /// By 16×16 columns.
    routes: Counts,
    /// By 8×8.
    waits: Counts,
}

impl Heat {
    /// Replaces `chunks` with those that a route passes, in order.
    pub(super) fn list(places: &[Place], chunks: &mut Vec<Square>) {
        chunks.clear();
        chunks.extend(places.iter().step_by(4).map(|place| [place.x >> 4, place.z >> 4]));
        chunks.dedup();
    }

    pub(super) fn add_route(&mut self, chunks: &[Square]) {
        chunks.iter().for_each(|&chunk| self.routes.add(chunk, ROUTE));
    }

    pub(super) fn add_waits(&mut self, place: Place, ticks: u32) {
        self.waits.add([place.x >> 3, place.z >> 3], ticks);
    }

    pub(super) fn cool(&mut self, tick: u64) {
        for (counts, ticks, part) in
            [(&mut self.routes, COOLING_TICKS[0], 8), (&mut self.waits, COOLING_TICKS[1], 4)]
        {
            if tick.is_multiple_of(ticks) {
                counts.0.retain(|_, count| {
                    *count -= count.div_ceil(part);
                    *count > 0
                });
            }
        }
    }

    /// The cells that the traffic near a place needs, up to `most`.
    pub(super) fn width(&self, place: Place, most: u8) -> u8 {
        // The four chunks whose middles are nearest, so that a stream along a border counts in full.
        let corners = [[-8, -8], [8, -8], [-8, 8], [8, 8]];
        let counts =
            corners.map(|[x, z]| self.routes.get([(place.x + x) >> 4, (place.z + z) >> 4]));
        (counts.into_iter().max().unwrap_or(0) / ROUTE / ROUTES_A_CELL).min(most.into()) as u8
    }

    /// How many agents are being held up around a place.
    pub(super) fn waiters(&self, place: Place) -> f64 {
        f64::from(self.waits.get([place.x >> 3, place.z >> 3])) / WAITER
    }
}

impl Counts {
    fn get(&self, square: Square) -> u32 {
        self.0.get(&square).copied().unwrap_or(0)
    }

    fn add(&mut self, square: Square, more: u32) {
        let count = self.0.entry(square).or_default();
        *count = count.saturating_add(more);
    }
}

impl From<Counts> for Vec<(Square, u32)> {
    fn from(counts: Counts) -> Self {
        let mut list: Self = counts.0.into_iter().collect();
        list.sort_unstable();
        list
    }
}

impl From<Vec<(Square, u32)>> for Counts {
    fn from(list: Vec<(Square, u32)>) -> Self {
        Self(list.into_iter().collect())
    }
}
