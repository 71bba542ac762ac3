//! Which voxels a cell touches, and which cells a body does.

use std::ops::RangeInclusive;

use crate::base::space::{Column, Lattice};

/// Overlaps thinner than this many voxels or cells are rounding, not contact.
pub(super) const SLIVER: f64 = 1e-5;

/// The voxel rows that the cells of one lattice row touch.
pub(super) struct RowFootprint {
    /// Each voxel row, the one under the centres first, with half the width of the cell there.
    rows: Vec<(i32, f64)>,
    lattice: Lattice,
    row: i32,
    /// Voxels in a cell.
    scale: f64,
}

impl RowFootprint {
    pub(super) fn new(lattice: Lattice, scale: f64, row: i32) -> Self {
        let center = lattice.center(Column::new(0, row))[1] * scale;
        let tip = lattice.corners()[1][1] * scale;
        let side = lattice.corners()[0][1] * scale;
        let half_width = |z: i32| {
            let gap = (f64::from(z) - center).max(center - f64::from(z) - 1.0);
            0.5 * scale * if gap <= side { 1.0 } else { (tip - gap) / (tip - side) }
        };
        let mut rows: Vec<_> = overlapped(center, tip).map(|z| (z, half_width(z))).collect();
        rows.sort_by_key(|&(z, _)| z != center.floor() as i32);
        Self { rows, lattice, row, scale }
    }

    pub(super) fn voxel_rows(&self) -> impl Iterator<Item = i32> {
        self.rows.iter().map(|&(z, _)| z)
    }

    /// The voxel columns that a cell touches in each of [`voxel_rows`](Self::voxel_rows).
    #[inline]
    pub(super) fn voxel_columns(&self, x: i32) -> impl Iterator<Item = RangeInclusive<i32>> {
        let center = self.lattice.center(Column::new(x, self.row))[0] * self.scale;
        self.rows.iter().map(move |&(_, half)| overlapped(center, half))
    }
}

#[inline]
fn overlapped(center: f64, half: f64) -> RangeInclusive<i32> {
    floor(center - half + SLIVER)..=floor(center + half - SLIVER)
}

/// `f64::floor` is a library call on baseline x86-64, and this runs for every cell.
#[inline]
pub(super) fn floor(value: f64) -> i32 {
    let whole = value as i32;
    whole.saturating_sub(i32::from(f64::from(whole) > value))
}

/// The other columns that a disc of `radius` cells touches, as offsets from a node on a row
/// of this parity.
pub(super) fn disc(lattice: Lattice, radius: f64, margin: i32, parity: i32) -> Vec<[i32; 2]> {
    let [cx, cz] = lattice.center(Column::new(0, parity));
    let touches = |&[dx, dz]: &[i32; 2]| {
        let [x, z] = lattice.center(Column::new(dx, parity + dz));
        let corners = lattice.corners().iter().map(|[ox, oz]| [x + ox - cx, z + oz - cz]);
        let mut edges = corners.clone().zip(corners.cycle().skip(1));
        [dx, dz] != [0, 0] && edges.any(|(a, b)| distance_to_edge(a, b) < radius - SLIVER)
    };
    let square = (-margin..=margin).flat_map(|dz| (-margin..=margin).map(move |dx| [dx, dz]));
    square.filter(touches).collect()
}

/// The distance from the origin to the edge between two corners.
fn distance_to_edge([ax, az]: [f64; 2], [bx, bz]: [f64; 2]) -> f64 {
    let (dx, dz) = (bx - ax, bz - az);
    let along = (-(ax * dx + az * dz) / (dx * dx + dz * dz)).clamp(0.0, 1.0);
    let (x, z) = (ax + along * dx, az + along * dz);
    (x * x + z * z).sqrt()
}
