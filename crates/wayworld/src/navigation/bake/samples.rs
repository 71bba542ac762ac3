//! The samples of a window's cells. Finding those of a hexagon is slow, so it is done once a row.

use super::Window;
use crate::base::space::Column;
use crate::navigation::graph::{Room, SampleGrid};

pub(super) struct Samples {
    pub grid: SampleGrid,
    first_row: i32,
    /// For each row, the samples that belong to a cell of it. Empty unless a cell is exactly four
    /// samples wide, which makes all cells of a row alike.
    owned_by_row: Vec<Room>,
}

impl Samples {
    pub(super) fn new(grid: SampleGrid, window: Window) -> Self {
        let rows = (window.min.z..=window.max.z).filter(|_| grid.spacing == 0.25);
        let owned_by_row = rows.map(|z| grid.owned(Column::new(0, z))).collect();
        Self { grid, first_row: window.min.z, owned_by_row }
    }

    /// As [`SampleGrid::owned`].
    #[inline]
    pub(super) fn owned(&self, column: Column) -> Room {
        let known = self.owned_by_row.get((column.z - self.first_row) as usize);
        known.copied().unwrap_or_else(|| self.grid.owned(column))
    }

    /// As [`SampleGrid::are_joined`].
    #[inline]
    pub(super) fn are_joined(&self, [(from, here), (to, there)]: [(Column, Room); 2]) -> bool {
        let listed =
            |column, room| (column, if room == Room::ALL { self.owned(column) } else { room });
        here == Room::ALL && there == Room::ALL
            || here != Room::NONE
                && there != Room::NONE
                && self.grid.are_joined([listed(from, here), listed(to, there)])
    }
}
