//! Lays hexagons over the squares of the base grid.
//!
//! A hexagon has the floors of the square under its centre, and steps where the squares do. Squares
//! are no smaller than hexagons, so each lies under some centre, and two that share a side lie under
//! two neighbouring hexagons. Whatever is joined on squares is therefore joined on hexagons.

use super::clearance::{FreeSamples, SAMPLES_PER_SIDE};
use super::open_spans::{OpenSpans, fits_through};
use super::samples::Samples;
use super::{Layout, Width, Window};
use crate::Result;
use crate::base::space::rounding::floor;
use crate::base::space::{Column, Direction, Lattice};
use crate::level::terrain::MemoryGuard;
use crate::navigation::graph::{Room, Sample};

pub(super) struct Overlay {
    squares_per_cell: f64,
}

impl Overlay {
    pub(super) fn new(layout: &Layout) -> Self {
        Self { squares_per_cell: 1.0 / layout.base_cells() }
    }

    /// The square under a hexagon's centre. A centre on the line between two squares goes to the
    /// one with the lesser `x`.
    #[inline]
    pub(super) fn square_under(&self, hexagon: Column) -> Column {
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
        // For each hexagon, its square and that square's first open span.
        let mut under = Vec::<(Column, u32)>::new();
        memory.reserve(&mut under, window.len())?;
        let mut open =
            OpenSpans::without_steps(Lattice::Hex, fit, window, memory, |at, spans, memory| {
                let square = self.square_under(at);
                let own = squares.column(square);
                under.push((square, own.start as u32));
                memory.reserve(spans, own.len())?;
                squares.spans[own].iter().for_each(|&span| spans.push(span));
                Ok(())
            })?;
        open.join_columns(|_, [(index, here), (next_index, beside)], steps| {
            let ((square, first), (next_square, next_first)) = (under[index], under[next_index]);
            let way = way_between(square, next_square);
            for (from, span) in here.zip(first as usize..) {
                let end = way.map_or(Some(span), |way| step_between_centers(squares, span, way));
                if let Some(end) = end {
                    steps.set(from, beside.start + end - next_first as usize);
                }
            }
        });
        Ok(open)
    }

    /// The free samples of each open span of the hexagons, given those of the squares.
    pub(super) fn rooms(
        &self,
        open: &OpenSpans,
        squares: &OpenSpans,
        free: &[FreeSamples],
        samples: &Samples,
    ) -> Vec<FreeSamples<Room>> {
        let mut is_near_edge = vec![false; free.len()];
        for tight in (0..free.len()).filter(|&span| free[span] != FreeSamples::ALL) {
            let around =
                Lattice::Square.directions().filter_map(|way| squares.level_neighbor(tight, way));
            around.chain([tight]).for_each(|span| is_near_edge[span] = true);
        }
        let mut rooms = vec![FreeSamples { room: Room::ALL, clear: Room::ALL }; open.spans.len()];
        open.each(|hexagon, span| {
            let square = self.square_under(hexagon);
            let under = squares.column(square).start + span - open.column(hexagon).start;
            if !is_near_edge[under] {
                return;
            }
            let first = samples.grid.placed(hexagon, Room::ALL).first;
            let around = free_from(first, (square, under), squares, free);
            let owned = samples.owned(hexagon);
            let among = |all: Room, free: Room| {
                if all.0 & free.0 == owned.0 { Room::ALL } else { Room(all.0 & free.0) }
            };
            let mut room = among(owned, around.room);
            // A narrow body fits in the square under the centre, if not in the hexagon itself.
            if room == Room::NONE && open.fit.width == Width::Narrow {
                room = among(Room::ALL, around.room);
            }
            rooms[span] = FreeSamples { room, clear: among(owned, around.clear) };
        });
        rooms
    }
}

/// Which of the 5×5 samples that start at `first` are free, on the same floor as a square's open
/// span.
#[inline]
fn free_from(
    first: Sample,
    (square, span): (Column, usize),
    squares: &OpenSpans,
    free: &[FreeSamples],
) -> FreeSamples<Room> {
    // The samples span 2×2 squares, whose 4×4 masks are combined into one 8×8 mask.
    let [left, top] = first.map(|v| v.div_euclid(SAMPLES_PER_SIDE) as i32);
    let (mut room, mut clear) = (0, 0);
    for (right, down) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
        let other = Column::new(left + right, top + down);
        let holder = match Lattice::Square.direction(square, other) {
            Some(way) => squares.level_neighbor(span, way),
            None => (other == square).then_some(span),
        };
        let Some(holder) = holder else { continue };
        let spread = |bits: u16| {
            let row = |row: i32| u64::from(bits >> (4 * row) & 15) << (8 * row);
            (row(0) | row(1) | row(2) | row(3)) << (32 * down + 4 * right)
        };
        room |= spread(free[holder].room);
        clear |= spread(free[holder].clear);
    }
    let [x, z] = first.map(|v| v.rem_euclid(SAMPLES_PER_SIDE));
    let cut = |bits: u64| {
        Room((0..5).map(|row| (bits >> (8 * (z + row) + x) & 31) << (5 * row)).sum::<u64>() as u32)
    };
    FreeSamples { room: cut(room), clear: cut(clear) }
}

/// The direction between two squares that touch, or `None` if they are the same square.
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
