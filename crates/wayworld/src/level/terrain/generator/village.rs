//! Villages: plots around a junction, each with a house, a field or nothing.

use super::house::{House, PLOT_SIDE};
use super::junction::Junction;
use super::land::Land;
use super::noise::Choice;
use super::roads::{Road, is_settled};

/// Plots within this many columns of a junction have houses. Others within `FIELDS_WITHIN` may be
/// farmed.
const HOUSES_WITHIN: f32 = 74.0;
const FIELDS_WITHIN: f32 = 104.0;
/// The least distance from the middle of a plot to the middle of a road.
const ROAD_CLEARANCE: f32 = 18.0;
/// The least distance from the middle of a plot to the junction.
const PLAZA_CLEARANCE: f32 = 25.0;

pub(super) enum Plot {
    Wild,
    House(House),
    Field(Field),
}

impl Plot {
    /// The plot that holds a column.
    pub(super) fn containing(land: &Land, column: [i32; 2]) -> Self {
        let origin = column.map(|v| v - v.rem_euclid(PLOT_SIDE));
        let middle = origin.map(|v| f64::from(v + PLOT_SIDE / 2));
        let site = land.sample(middle);
        let bent = site.bent(middle);
        let junction = Junction::near(land.choices, bent);
        let distance = junction.distance(bent);
        let is_flat_and_dry = |offset: [f64; 2]| {
            let corner = land.sample([middle[0] + offset[0], middle[1] + offset[1]]);
            let rise = corner.base + corner.hills + corner.mountain - site.base - site.hills;
            corner.shore > 8.0 && corner.mountain < 2.0 && rise.abs() < 4.5
        };
        let is_in_the_way =
            |road: &Road| road.distance(bent) < ROAD_CLEARANCE && road.is_built(land);
        let corners = [[0.0; 2], [-14.0, -14.0], [14.0, -14.0], [-14.0, 14.0], [14.0, 14.0]];
        if !(PLAZA_CLEARANCE..=FIELDS_WITHIN).contains(&distance)
            || Road::around(junction, land).iter().any(is_in_the_way)
            || !corners.into_iter().all(is_flat_and_dry)
            || !is_settled(&junction, land)
        {
            return Self::Wild;
        }
        let hash = land.choices.hash(Choice::Plot, origin);
        if distance < HOUSES_WITHIN {
            let facing = [0, 1].map(|axis| junction.at[axis] - bent[axis]);
            return Self::House(House::new(origin, (site.base + site.hills) as i32, facing, hash));
        }
        match hash % 3 {
            0 => Self::Wild,
            crop => Self::Field(Field { crop: crop as usize - 1, axis: (hash >> 8 & 1) as usize }),
        }
    }
}

pub(super) struct Field {
    pub(super) crop: usize,
    /// The axis that crosses the rows.
    axis: usize,
}

impl Field {
    /// 0 on a row of the crop, 1 in a furrow, and `None` on the verge.
    pub(super) fn stripe(&self, column: [i32; 2]) -> Option<usize> {
        let inside = column.iter().all(|v| (3..PLOT_SIDE - 3).contains(&v.rem_euclid(PLOT_SIDE)));
        inside.then_some((column[self.axis] >> 1 & 1) as usize ^ 1)
    }
}
