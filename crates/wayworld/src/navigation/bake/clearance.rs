//! The room that a wide body has around a node.
//!
//! The columns under the body's disc are visited from the middle outwards, and each is compared
//! with the ground one column nearer the middle. So a ramp under the body is ground, and a wall is
//! not.

use super::body::Fit;
use super::footprint::disc;
use super::solids::{Solid, Solids};
use crate::base::space::{Column, Direction, Lattice, SHORT_DIRECTIONS};

/// The columns that a body touches beside its own.
pub(super) struct Clearance {
    fit: Fit,
    /// For a node on an even row and on an odd one, from the middle outwards.
    columns: [Vec<DiscColumn>; 2],
    /// The floor under the node, and then under each of those columns.
    ground: Vec<i32>,
}

#[derive(Clone, Copy)]
struct DiscColumn {
    /// From the node, in columns and rows.
    offset: [i32; 2],
    /// The position in `ground` of the column that is one step nearer the node.
    nearer: usize,
}

impl Clearance {
    pub(super) fn new(lattice: Lattice, fit: Fit) -> Self {
        let columns: [Vec<_>; 2] = [0, 1].map(|parity| {
            let origin = Column::new(0, parity);
            let column = |[dx, dz]: [i32; 2]| Column::new(dx, parity + dz);
            let distance =
                |column| lattice.displacement(origin, column).iter().map(|v| v * v).sum::<f64>();
            let mut offsets = disc(lattice, fit.radius, fit.margin(), parity);
            offsets.sort_by(|&a, &b| distance(column(a)).total_cmp(&distance(column(b))));
            let nearer = |offset| {
                let steps = Direction::each(lattice.all_exits() & SHORT_DIRECTIONS);
                let beside = steps.map(|step| lattice.neighbor(column(offset), step));
                let nearest = beside.min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
                offsets.iter().position(|&o| Some(column(o)) == nearest).map_or(0, |at| at + 1)
            };
            offsets.iter().map(|&offset| DiscColumn { offset, nearer: nearer(offset) }).collect()
        });
        let ground = vec![0; columns[0].len().max(columns[1].len()) + 1];
        Self { fit, columns, ground }
    }

    /// The lowest obstacle over the columns round a floor. On a smooth level the ground may rise
    /// by a step from each column to the next, so that a wide body fits on ramps and stairs.
    #[inline]
    pub(super) fn ceiling(&mut self, solids: &Solids, at: Column, floor: i32) -> i32 {
        let (fit, mut ceiling) = (&self.fit, i32::MAX);
        self.ground[0] = floor;
        let columns = &self.columns[(at.z & 1) as usize];
        for (index, &DiscColumn { offset: [dx, dz], nearer }) in columns.iter().enumerate() {
            let (from, mut ground) = (self.ground[nearer], floor);
            for solid in solids.column(Column::new(at.x + dx, at.z + dz)) {
                if is_in_the_way(solid, from, fit) {
                    ceiling = ceiling.min(solid.bottom);
                    break;
                }
                if fit.is_smooth {
                    ground = if solid.slope <= fit.slope { solid.top.max(floor) } else { from };
                }
            }
            self.ground[index + 1] = ground;
        }
        ceiling
    }
}

/// Whether a solid rises above the floor and is too high or too steep to step onto.
fn is_in_the_way(solid: &Solid, floor: i32, fit: &Fit) -> bool {
    solid.top > floor + fit.climb || solid.top > floor && solid.slope > fit.slope
}
