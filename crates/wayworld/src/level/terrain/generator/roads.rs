//! Roads. Each square of a grid has one junction, which joins those of the four squares beside
//! it. Positions here are in a bent plane, where the roads are straight.

use super::land::{Choice, Land};
use super::noise::{ramp, split};

const SQUARE: f64 = 256.0;
/// How far a junction strays from the middle of its square.
const JITTER: f64 = 68.0;
/// How much wider than the road the square at a junction is.
const PLAZA: f32 = 6.0;
/// A road is left out if it would pass farther than this from a shore.
const LONGEST_REACH_OVER_WATER: f32 = 18.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Junction {
    square: [i32; 2],
    pub(super) at: [f64; 2],
}

impl Junction {
    /// The junction of the square that holds a point.
    #[inline]
    pub(super) fn near(land: &Land, at: [f64; 2]) -> Self {
        Self::of(land, at.map(|v| split(v / SQUARE).0 as i32))
    }

    #[inline]
    fn of(land: &Land, square: [i32; 2]) -> Self {
        let hash = land.hash(Choice::Junction, square);
        let stray = |axis: usize| (f64::from((hash >> (8 * axis)) as u8) / 127.5 - 1.0) * JITTER;
        Self { square, at: [0, 1].map(|i| (f64::from(square[i]) + 0.5) * SQUARE + stray(i)) }
    }

    #[inline]
    pub(super) fn distance(&self, to: [f64; 2]) -> f32 {
        length([0, 1].map(|axis| (to[axis] - self.at[axis]) as f32))
    }

    /// From 1 near the junction, where hills give way to its village, to 0 at its square's edge.
    pub(super) fn levelling(&self, at: [f64; 2]) -> f32 {
        let inset =
            |i: usize| SQUARE / 2.0 - (at[i] - (f64::from(self.square[i]) + 0.5) * SQUARE).abs();
        ramp(112.0, 62.0, self.distance(at)) * ramp(0.0, 44.0, inset(0).min(inset(1)) as f32)
    }

    /// Whether it is on land that roads and a village can use.
    pub(super) fn is_settled(&self, land: &Land) -> bool {
        let site = land.sample(unbend(land, self.at));
        site.shore > -7.0 && site.mountain < 20.0
    }

    /// The four roads that could leave it, each from its west or north end.
    pub(super) fn roads(self, land: &Land) -> [Road; 4] {
        let beside = |dx, dz| Self::of(land, [self.square[0] + dx, self.square[1] + dz]);
        [[beside(-1, 0), self], [beside(0, -1), self], [self, beside(1, 0)], [self, beside(0, 1)]]
            .map(Road)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Road([Junction; 2]);

impl Road {
    #[inline]
    pub(super) fn distance(&self, to: [f64; 2]) -> f32 {
        let [from, end] = self.0.map(|junction| junction.at);
        let [along, off] = [end, to].map(|p| [0, 1].map(|axis| (p[axis] - from[axis]) as f32));
        let dot = |with: [f32; 2]| along[0] * with[0] + along[1] * with[1];
        let t = (dot(off) / dot(along)).clamp(0.0, 1.0);
        length([off[0] - along[0] * t, off[1] - along[1] * t])
    }

    pub(super) fn is_built(&self, land: &Land) -> bool {
        let [from, to] = self.0.map(|junction| junction.at);
        let is_near_land = |t: f64| {
            let at = [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * t);
            land.sample(at).shore > -LONGEST_REACH_OVER_WATER
        };
        let ends = [0, 1].map(|i| self.0[0].square[i] + self.0[1].square[i]);
        // One in six is left out, which breaks up the grid.
        !land.hash(Choice::Road, ends).is_multiple_of(6)
            && self.0.iter().all(|end| end.is_settled(land))
            && [0.3, 0.5, 0.7].into_iter().all(is_near_land)
    }
}

/// The roads that are built around one spot.
pub(super) struct NearbyRoads {
    junction: Junction,
    roads: [Option<Road>; 4],
}

impl NearbyRoads {
    /// Those within `reach` of a point, which must be under 50; `None` if there are none.
    pub(super) fn find(land: &Land, at: [f64; 2], reach: f32) -> Option<Self> {
        let junction = Junction::near(land, at);
        let wanted = |road: &Road| road.distance(at) < reach + PLAZA && road.is_built(land);
        let roads = junction.roads(land).map(|road| Some(road).filter(wanted));
        roads.iter().any(Option::is_some).then_some(Self { junction, roads })
    }

    /// How far a point is from the middle of the nearest.
    #[inline]
    pub(super) fn distance(&self, to: [f64; 2]) -> f32 {
        let plaza = self.junction.distance(to) - PLAZA;
        self.roads.iter().flatten().fold(plaza, |least, road| least.min(road.distance(to)))
    }
}

/// About which column is at a point of the bent plane.
fn unbend(land: &Land, bent: [f64; 2]) -> [f64; 2] {
    let bend = land.sample(bent).bend;
    [0, 1].map(|axis| bent[axis] - f64::from(bend[axis]))
}

#[inline]
fn length([x, z]: [f32; 2]) -> f32 {
    (x * x + z * z).sqrt()
}
