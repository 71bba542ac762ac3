//! Where the demo's travellers start and go, and where its doors are.

use twox_hash::XxHash3_64;
use wayworld::Result;
use wayworld::graph::{Door, Volume};
use wayworld::space::Grid;
use wayworld::terrain::Doorway;

use super::SIDE;

/// Above every generated floor.
const SKY: f64 = 200.0;
/// Enough to reach the top floor of the tallest house.
const UPSTAIRS: u64 = 20;
/// Houses that the travellers set out from.
const HOMES: usize = 8;
/// Columns along the world's edge that nobody heads for.
const BORDER: u32 = 48;

/// A point in world units.
pub(super) type Point = [f64; 3];

pub(super) struct Places {
    /// From the north-west to the south-east.
    doorways: Vec<Doorway>,
    seed: u64,
    draws: u64,
}

impl Places {
    pub(super) fn new(mut doorways: Vec<Doorway>, seed: u64) -> Self {
        doorways.sort_by_key(|doorway| doorway.min[0] + doorway.min[2]);
        Self { doorways, seed, draws: 0 }
    }

    /// The next random number below `count`.
    pub(super) fn draw(&mut self, count: u64) -> u64 {
        self.draws += 1;
        XxHash3_64::oneshot_with_seed(self.seed, &self.draws.to_le_bytes()) % count.max(1)
    }

    /// A door across each doorway, on every column that it touches.
    pub(super) fn doors(&self, grid: Grid) -> impl Iterator<Item = Result<Door>> {
        self.doorways.iter().map(move |doorway| {
            let min = grid.place_at(doorway.min.map(f64::from))?;
            Ok(Door::at(Volume::new(min, grid.place_at(doorway.max.map(|v| f64::from(v + 1)))?)))
        })
    }

    /// A start in one corner of the world, so that the rest streams in as travellers spread.
    pub(super) fn home(&mut self) -> Point {
        self.house(HOMES).unwrap_or_else(|| self.wilds())
    }

    /// Mostly houses, and more often near than far.
    pub(super) fn goal(&mut self, from: Point) -> Point {
        let mut any = || match self.draw(4) {
            0 => self.wilds(),
            _ => self.house(usize::MAX).unwrap_or_else(|| self.wilds()),
        };
        let distance = |to: Point| (to[0] - from[0]).abs() + (to[2] - from[2]).abs();
        let (one, other) = (any(), any());
        if distance(one) <= distance(other) { one } else { other }
    }

    /// A point before or behind the doorway of one of the first houses, at any height.
    fn house(&mut self, first: usize) -> Option<Point> {
        let index = self.draw(self.doorways.len().min(first) as u64);
        let Doorway { min, max, .. } = *self.doorways.get(index as usize)?;
        let mut point = [0, 1, 2].map(|axis| f64::from(min[axis] + max[axis] + 1) / 2.0);
        point[if min[0] == max[0] { 0 } else { 2 }] += if self.draw(2) == 0 { -3.0 } else { 3.0 };
        point[1] = f64::from(min[1]) + self.draw(UPSTAIRS) as f64;
        Some(point)
    }

    fn wilds(&mut self) -> Point {
        let mut inland = || f64::from(BORDER) + self.draw((SIDE - 2 * BORDER).into()) as f64;
        [inland(), SKY, inland()]
    }
}
