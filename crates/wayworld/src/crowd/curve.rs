//! How an agent is drawn on a jump or a ladder, where a straight line would cut the upper floor.

use serde::{Deserialize, Serialize};

use crate::base::space::{Grid, Place};
use crate::navigation::graph::LinkEnd;

/// How high a jump is drawn, as a share of its length.
const JUMP_RISE_PER_LENGTH: f64 = 0.125;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Curve {
    Jump,
    /// Horizontally to the column at this `[x, z]`, straight up that column, and horizontally
    /// again.
    Ladder([i32; 2]),
}

impl Curve {
    /// `None` for a link that was added, which may go any way.
    pub(crate) fn of(link: &LinkEnd) -> Option<Self> {
        link.course().map(|course| course.shaft.map_or(Self::Jump, |it| Self::Ladder([it.x, it.z])))
    }

    /// The point that is `part` of the way from the lower end to the higher.
    pub(super) fn point(self, grid: &Grid, [low, high]: [[f64; 3]; 2], part: f64) -> [f64; 3] {
        let Self::Ladder([x, z]) = self else { return on_arc([low, high], part) };
        let [x, _, z] = grid.position(Place::new(x, 0, z));
        let corners = [low, [x, low[1], z], [x, high[1], z], high];
        let legs = [0, 1, 2].map(|leg| [0, 1, 2].map(|i| corners[leg + 1][i] - corners[leg][i]));
        let lengths = legs.map(|[x, y, z]| (x * x + y * y + z * z).sqrt());
        let (mut left, mut point) = (part * lengths.iter().sum::<f64>(), low);
        for (leg, length) in legs.into_iter().zip(lengths).filter(|&(_, length)| length > 0.0) {
            let share = (left / length).clamp(0.0, 1.0);
            (point, left) = ([0, 1, 2].map(|i| point[i] + leg[i] * share), left - length);
        }
        point
    }
}

fn on_arc([low, high]: [[f64; 3]; 2], part: f64) -> [f64; 3] {
    let [x, rise, z] = [0, 1, 2].map(|axis| high[axis] - low[axis]);
    let run = (x * x + z * z).sqrt();
    let steepness = (rise / (rise + run + f64::MIN_POSITIVE)).clamp(0.001, 0.999);
    let (across, left) = (part + steepness * (part * part * part - part), 1.0 - part);
    let arc = 4.0 * across * (1.0 - across) * JUMP_RISE_PER_LENGTH * run;
    [low[0] + x * across, low[1] + rise * (1.0 - left * left * left) + arc, low[2] + z * across]
}
