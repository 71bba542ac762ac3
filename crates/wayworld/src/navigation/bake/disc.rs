//! Visits the open spans within a radius of a middle span, keeping to the same floor.
//!
//! Columns are taken from the middle outwards, and each is reached by a level step from one that is
//! nearer. So the visit follows ramps and stairs, and stops at walls and ledges.

use super::open_spans::OpenSpans;
use crate::base::space::{Column, Direction, Lattice, SHORT_DIRECTIONS};

/// At most half of a hexagon's neighbours are nearer to the middle, and one more may be as near.
const MAX_PARENTS: usize = 4;
const NOT_REACHED: u32 = u32::MAX;

struct DiscColumn {
    /// From the middle's centre to this column's, as `[x, z]` in cells.
    offset: [f32; 2],
    distance: f32,
    /// The nearer columns that are a short step away: their positions in the list, and that step.
    parents: [(u32, Direction); MAX_PARENTS],
    parent_count: u8,
}

pub(super) struct Disc {
    /// The disc's columns, nearest first, for a middle on an even row and on an odd one.
    columns: [Vec<DiscColumn>; 2],
    /// The open span that was reached in each column.
    reached: Vec<u32>,
}

impl Disc {
    /// A disc for visits of up to `radius` cells.
    pub(super) fn new(lattice: Lattice, radius: f64) -> Self {
        let reach = (radius / lattice.row_spacing()) as i32 + 1;
        let columns = [0, 1].map(|parity| {
            let middle = Column::new(0, parity);
            let distance = |column| {
                let [x, z] = lattice.displacement(middle, column);
                (x * x + z * z).sqrt()
            };
            let square = (-reach..=reach)
                .flat_map(|z| (-reach..=reach).map(move |x| Column::new(x, parity + z)));
            let mut inside = Vec::from_iter(square.filter(|&column| distance(column) <= radius));
            let order = |&column: &Column| (distance(column).to_bits(), column);
            inside.sort_by_key(order);
            let describe = |(index, &column): (usize, &Column)| {
                let parent = |step: Direction| {
                    let from = lattice.neighbor(column, lattice.opposite(step));
                    let at = inside[..index].binary_search_by_key(&order(&from), order).ok()?;
                    Some((at as u32, step))
                };
                let (mut parents, mut parent_count) = ([(0, Direction(0)); MAX_PARENTS], 0);
                for found in
                    Direction::each(lattice.all_exits() & SHORT_DIRECTIONS).filter_map(parent)
                {
                    parents[usize::from(parent_count)] = found;
                    parent_count += 1;
                }
                DiscColumn {
                    offset: lattice.displacement(middle, column).map(|v| v as f32),
                    distance: distance(column) as f32,
                    parents,
                    parent_count,
                }
            };
            Vec::from_iter(inside.iter().enumerate().map(describe))
        });
        Self { reached: vec![NOT_REACHED; columns[0].len().max(columns[1].len())], columns }
    }

    /// Calls `found` with each open span within `radius` cells of `middle`, centre to centre, and
    /// its `[x, z]` offset. `row` is the `z` of the middle's column.
    #[inline]
    pub(super) fn visit(
        &mut self,
        open: &OpenSpans,
        (middle, row): (usize, i32),
        radius: f32,
        mut found: impl FnMut(usize, [f32; 2]),
    ) {
        self.reached[0] = middle as u32;
        found(middle, [0.0; 2]);
        let around = self.columns[(row & 1) as usize].iter().enumerate().skip(1);
        for (index, column) in around.take_while(|(_, column)| column.distance <= radius) {
            let step = |&(parent, direction): &(u32, Direction)| {
                let from = Some(self.reached[parent as usize]).filter(|&it| it != NOT_REACHED)?;
                open.level_step(from as usize, direction)
            };
            let span = column.parents[..usize::from(column.parent_count)].iter().find_map(step);
            self.reached[index] = span.map_or(NOT_REACHED, |span| span as u32);
            span.into_iter().for_each(|span| found(span, column.offset));
        }
    }
}
