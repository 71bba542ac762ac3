//! Roads. Each junction may be joined to those of the four squares beside it.
//!
//! Roads wind by domain warping: they are straight lines in a *bent plane*, which is the world's
//! plane with every point shifted by smooth noise. All positions here are in the bent plane.

use super::junction::Junction;
use super::land::Land;
use super::noise::{Choice, length};

/// How much the plaza at a junction adds to a road's half-width, in columns.
const PLAZA: f32 = 6.0;
/// A road is left out if it would pass over water more than about this many columns from a shore.
const LONGEST_REACH_OVER_WATER: f32 = 18.0;

/// Whether a junction is on land that roads and a village can use.
pub(super) fn is_settled(junction: &Junction, land: &Land) -> bool {
    let site = land.sample(unbend(land, junction.at));
    site.shore > -7.0 && site.mountain < 20.0
}

/// A possible road between two junctions, the west or north one first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Road([Junction; 2]);

impl Road {
    /// The four roads that could leave a junction.
    pub(super) fn around(here: Junction, land: &Land) -> [Self; 4] {
        let [x, z] = here.square;
        let [west, north, east, south] = [[x - 1, z], [x, z - 1], [x + 1, z], [x, z + 1]]
            .map(|square| Junction::of(land.choices, square));
        [[west, here], [north, here], [here, east], [here, south]].map(Self)
    }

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
        !land.choices.hash(Choice::Road, ends).is_multiple_of(6)
            && self.0.iter().all(|end| is_settled(end, land))
            && [0.3, 0.5, 0.7].into_iter().all(is_near_land)
    }
}

/// The roads that are built around one spot.
pub(super) struct NearbyRoads {
    junction: Junction,
    roads: [Option<Road>; 4],
}

impl NearbyRoads {
    /// The roads within `reach` of a point, or `None` if there are none. `reach` must be under 50.
    pub(super) fn find(land: &Land, at: [f64; 2], reach: f32) -> Option<Self> {
        let junction = Junction::near(land.choices, at);
        let wanted = |road: &Road| road.distance(at) < reach + PLAZA && road.is_built(land);
        let roads = Road::around(junction, land).map(|road| Some(road).filter(wanted));
        roads.iter().any(Option::is_some).then_some(Self { junction, roads })
    }

    /// How far a point is from the middle of the nearest road, counting the plaza as road.
    #[inline]
    pub(super) fn distance(&self, to: [f64; 2]) -> f32 {
        let plaza = self.junction.distance(to) - PLAZA;
        self.roads.iter().flatten().fold(plaza, |least, road| least.min(road.distance(to)))
    }
}

/// The approximate world position of a point of the bent plane.
fn unbend(land: &Land, bent: [f64; 2]) -> [f64; 2] {
    let bend = land.sample(bent).bend;
    [0, 1].map(|axis| bent[axis] - f64::from(bend[axis]))
}
