//! Lays hexagons over the squares of the base grid.
//!
//! A hexagon has the floors of the square under its centre, and steps where the squares do. Squares
//! are no smaller than hexagons, so each lies under some centre, and two that share a side lie under
//! two neighbouring hexagons. Whatever is joined on squares is therefore joined on hexagons.

use super::clearance::{FreeSamples, SAMPLES_PER_SIDE};
use super::layout::floor;
use super::open_spans::{OpenSpans, fits_through};
use super::{Layout, Width, Window};
use crate::Result;
use crate::base::space::{Column, Direction, Lattice};
use crate::level::terrain::MemoryGuard;
use crate::navigation::graph::{Room, Sample, SampleGrid};

pub(super) struct Overlay {
    squares_per_cell: f64,
    samples: SampleGrid,
}

impl Overlay {
    pub(super) fn new(layout: &Layout) -> Self {
        Self { squares_per_cell: 1.0 / layout.base_cells(), samples: layout.samples() }
    }

    /// A centre on the line between two squares belongs to the earlier.
    #[inline]
    fn square_under(&self, hexagon: Column) -> Column {
        let [x, z] = Lattice::Hex.center(hexagon).map(|v| v * self.squares_per_cell);
        Column::new(floor(x - 1e-5), floor(z))
    }

    /// The squares under the centres of a window of hexagons.
    pub(super) fn squares_under(&self, Window { min, max }: Window) -> Window {
        let [left, right] =
            [Column::new(min.x, 0), Column::new(max.x, 1)].map(|at| self.square_under(at).x);
        let [top, bottom] = [min, max].map(|at| self.square_under(at).z);
        Window { min: Column::new(left, top), max: Column::new(right, bottom) }
    }

    /// The open spans of a window of hexagons, with their steps.
    pub(super) fn open_spans(
        &self,
        squares: &OpenSpans,
        window: Window,
        memory: &mut MemoryGuard,
    ) -> Result<OpenSpans> {
        let fit = squares.fit;
        let mut open =
            OpenSpans::without_steps(Lattice::Hex, fit, window, memory, |at, spans, memory| {
                let under = &squares.spans[squares.column(self.square_under(at))];
                memory.reserve(spans, under.len()).map(|()| spans.extend_from_slice(under))
            })?;
        // For each hexagon, its square and that square's first open span.
        let under = |square| (square, squares.column(square).start as u32);
        memory.claim(window.len() * size_of::<(Column, u32)>())?;
        let under =
            Vec::from_iter(window.volume().columns().map(|at| under(self.square_under(at))));
        for (hexagon, &(square, first)) in window.volume().columns().zip(&under) {
            let here = open.column(hexagon);
            for direction in open.short_directions().take_while(|_| !here.is_empty()) {
                let [dx, dz] = Lattice::Hex.offset(hexagon.z, direction);
                let beside = Column::new(hexagon.x + dx, hexagon.z + dz);
                let Some(index) = window.index(beside) else { continue };
                let (next_square, next_first) = under[index];
                let (way, start) = (way_between(square, next_square), open.column(beside).start);
                for (from, span) in here.clone().zip(first as usize..) {
                    let end =
                        way.map_or(Some(span), |way| step_between_centers(squares, span, way));
                    open.set_step(
                        from,
                        direction,
                        end.map(|end| start + end - next_first as usize),
                    );
                }
            }
        }
        Ok(open)
    }

    /// The free samples of each open span of the hexagons, given those of the squares.
    pub(super) fn rooms(
        &self,
        open: &OpenSpans,
        squares: &OpenSpans,
        free: &[FreeSamples],
    ) -> Vec<FreeSamples<Room>> {
        let mut is_near_edge = vec![false; free.len()];
        for tight in (0..free.len()).filter(|&span| free[span] != FreeSamples::ALL) {
            let around =
                Lattice::Square.directions().filter_map(|way| squares.level_neighbor(tight, way));
            around.chain([tight]).for_each(|span| is_near_edge[span] = true);
        }
        let rooms_of = |(hexagon, span): (Column, usize)| {
            let square = self.square_under(hexagon);
            let under = squares.column(square).start + span - open.column(hexagon).start;
            if !is_near_edge[under] {
                return FreeSamples { room: Room::ALL, clear: Room::ALL };
            }
            let holder = |sample: Sample| {
                let [x, z] = sample.map(|v| v.div_euclid(SAMPLES_PER_SIDE) as i32);
                match Lattice::Square.direction(square, Column::new(x, z)) {
                    Some(way) => squares.level_neighbor(under, way),
                    None => Some(under).filter(|_| square == Column::new(x, z)),
                }
            };
            let owned = self.samples.owned(hexagon);
            let free_among = |among: Room, mask: fn(FreeSamples) -> u16| {
                let room = self.samples.placed(hexagon, among).filtered(|sample| {
                    let [x, z] = sample.map(|v| v.rem_euclid(SAMPLES_PER_SIDE));
                    holder(sample)
                        .is_some_and(|span| mask(free[span]) >> (z * SAMPLES_PER_SIDE + x) & 1 == 1)
                });
                if room == owned { Room::ALL } else { room }
            };
            let mut room = free_among(owned, |free| free.room);
            // A narrow body fits in the square under the centre, if not in the hexagon itself.
            if room == Room::NONE && open.fit.width == Width::Narrow {
                room = free_among(Room::ALL, |free| free.room);
            }
            FreeSamples { room, clear: free_among(owned, |free| free.clear) }
        };
        open.all().map(rooms_of).collect()
    }
}

/// The direction between two squares that touch, or `None` if they are one.
#[inline]
fn way_between(from: Column, to: Column) -> Option<Direction> {
    const WAYS: [[u8; 3]; 3] = [[5, 6, 7], [4, u8::MAX, 0], [3, 2, 1]];
    let way = WAYS[(to.z - from.z + 1) as usize][(to.x - from.x + 1) as usize];
    (way != u8::MAX).then_some(Direction(way))
}

/// Where a hexagon's short step ends, if it leads to the square in this direction.
#[inline]
fn step_between_centers(squares: &OpenSpans, from: usize, way: Direction) -> Option<usize> {
    if !way.is_long() {
        return squares.short_step(from, way);
    }
    // The samples of a wide body will show whether it passes a corner.
    let round_corner =
        || squares.level_neighbor(from, way).filter(|_| squares.fit.width == Width::Wide);
    let end = squares.step(from, way).or_else(round_corner)?;
    fits_through(squares.spans[from], squares.spans[end], &squares.fit).then_some(end)
}
