//! Cells as polygons in the plane, measured in cells.

use std::f64::consts::TAU;

/// Overlaps thinner than this are rounding.
const SLIVER: f64 = 1e-5;

type Cell = [i32; 2];
type Point = [f64; 2];

#[derive(Clone, Debug)]
pub(crate) struct Geometry {
    pub hex: bool,
    /// For even and odd rows, the change in column and row in each direction.
    offsets: [Vec<Cell>; 2],
}

impl Geometry {
    pub(crate) fn new(hex: bool) -> Self {
        let bare = Self { hex, offsets: Default::default() };
        let offsets = [0, 1].map(|row| {
            let offset = |direction| {
                let ([x, z], length) = (bare.center([0, row]), bare.length(direction));
                let (sin, cos) = bare.angle(direction).sin_cos();
                let [column, end] = bare.cell_at([x + length * cos, z + length * sin]);
                [column, end - row]
            };
            (0..bare.directions()).map(offset).collect()
        });
        Self { hex, offsets }
    }

    pub(crate) fn directions(&self) -> usize {
        if self.hex { 12 } else { 8 }
    }

    pub(crate) fn angle(&self, direction: usize) -> f64 {
        TAU * direction as f64 / self.directions() as f64
    }

    pub(crate) fn length(&self, direction: usize) -> f64 {
        match (direction % 2, self.hex) {
            (0, _) => 1.0,
            (_, true) => 3f64.sqrt(),
            (_, false) => 2f64.sqrt(),
        }
    }

    pub(crate) fn row_spacing(&self) -> f64 {
        if self.hex { 3f64.sqrt() / 2.0 } else { 1.0 }
    }

    pub(crate) fn center(&self, [x, z]: Cell) -> Point {
        let shift = if self.hex && z.rem_euclid(2) == 1 { 0.5 } else { 0.0 };
        [f64::from(x) + 0.5 + shift, (f64::from(z) + 0.5) * self.row_spacing()]
    }

    pub(crate) fn neighbor(&self, [x, z]: Cell, direction: usize) -> Cell {
        let [dx, dz] = self.offsets[z.rem_euclid(2) as usize][direction];
        [x + dx, z + dz]
    }

    pub(crate) fn direction(&self, from: Cell, to: Cell) -> Option<usize> {
        (0..self.directions()).find(|&direction| self.neighbor(from, direction) == to)
    }

    /// The end of the short step from a cell that comes nearest to another. Of two that come
    /// equally near, the first direction's.
    pub(crate) fn step_toward(&self, from: Cell, to: Cell) -> Cell {
        let squared_distance = |&cell: &Cell| {
            let rows = f64::from(cell[1] - to[1]);
            self.between(to, cell)[0].powi(2) + (rows * self.row_spacing()).powi(2)
        };
        let ends = (0..self.directions()).step_by(2).map(|way| self.neighbor(from, way));
        ends.min_by(|a, b| squared_distance(a).total_cmp(&squared_distance(b))).unwrap()
    }

    /// From one centre to another. Both are first moved near the origin, by whole pairs of rows.
    pub(crate) fn between(&self, from: Cell, to: Cell) -> Point {
        let [a, b] = [from, to].map(|[x, z]| self.center([x - from[0], z - (from[1] & !1)]));
        [b[0] - a[0], b[1] - a[1]]
    }

    /// The cell whose centre is nearest.
    pub(crate) fn cell_at(&self, [x, z]: Point) -> Cell {
        let distance = |&cell: &Cell| {
            let [cx, cz] = self.center(cell);
            (cx - x).powi(2) + (cz - z).powi(2)
        };
        let guess = [x.floor() as i32, (z / self.row_spacing()).floor() as i32];
        around(guess, 1).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap()
    }

    fn corners(&self) -> Vec<Point> {
        let reach = if self.hex { 1.0 / 3f64.sqrt() } else { 0.5f64.sqrt() };
        let angles = (1..self.directions()).step_by(2).map(|long| self.angle(long).sin_cos());
        angles.map(|(sin, cos)| [reach * cos, reach * sin]).collect()
    }

    /// The voxel columns that share area with a cell of `size` voxels: no axis separates the two.
    /// The row under the centre comes first.
    pub(crate) fn voxels_under(&self, cell: Cell, size: f64) -> Vec<Cell> {
        let ([x, z], root) = (self.center(cell).map(|v| v * size), 3f64.sqrt());
        // Each axis with how far the cell reaches along it.
        let axes: &[(Point, f64)] = match self.hex {
            true => &[
                ([1.0, 0.0], 0.5),
                ([0.0, 1.0], 1.0 / root),
                ([1.0, root], 1.0),
                ([1.0, -root], 1.0),
            ],
            false => &[([1.0, 0.0], 0.5), ([0.0, 1.0], 0.5)],
        };
        let overlaps = |&[vx, vz]: &Cell| {
            let (dx, dz) = (f64::from(vx) + 0.5 - x, f64::from(vz) + 0.5 - z);
            axes.iter().all(|&([ax, az], reach)| {
                (dx * ax + dz * az).abs() < reach * size + (ax.abs() + az.abs()) / 2.0 - SLIVER
            })
        };
        let middle = [x.floor() as i32, z.floor() as i32];
        let mut voxels: Vec<_> = around(middle, size.ceil() as i32).filter(overlaps).collect();
        voxels.sort_by_key(|&[x, z]| (z != middle[1], z, x));
        voxels
    }

    /// The cells that a disc overlaps, as offsets from its own, for a centre on a row of this parity.
    pub(crate) fn disc(&self, radius: f64, parity: i32) -> Vec<Cell> {
        let corners = self.corners();
        let overlaps = |&[dx, dz]: &Cell| {
            let [x, z] = self.between([0, parity], [dx, parity + dz]);
            (0..corners.len()).any(|at| {
                let ([ax, az], [bx, bz]) = (corners[at], corners[(at + 1) % corners.len()]);
                let along = (0..=200).map(|i| f64::from(i) / 200.0);
                along
                    .map(|t| (x + ax + t * (bx - ax)).hypot(z + az + t * (bz - az)))
                    .any(|d| d < radius - SLIVER)
            })
        };
        around([0, 0], (radius * 1.2) as i32 + 1)
            .filter(|cell| *cell == [0, 0] || overlaps(cell))
            .collect()
    }

    /// The short steps through the cells that the segment between two centres passes, when it is
    /// moved a hair to one `side` (1 or -1) so that it meets no corner.
    pub(crate) fn line(&self, from: Cell, to: Cell, side: f64) -> Vec<usize> {
        let ([x, z], [dx, dz]) = (self.center([0, from[1] & 1]), self.between(from, to));
        let hair = side * 1e-5 / dx.hypot(dz).max(1.0);
        let cell = |t: f64| self.cell_at([x + t * dx - hair * dz, z + t * dz + hair * dx]);
        let (mut steps, mut t) = (Vec::new(), 0.0);
        while cell(t) != cell(1.0) {
            // Cells are convex, so halving finds where the segment leaves this one.
            let (here, mut beyond) = (cell(t), 1.0);
            while beyond - t > 1e-10 {
                let middle = t.midpoint(beyond);
                *if cell(middle) == here { &mut t } else { &mut beyond } = middle;
            }
            t = beyond;
            steps
                .push(self.direction(here, cell(t)).filter(|d| d % 2 == 0).expect("a shared side"));
        }
        steps
    }
}

fn around([x, z]: Cell, reach: i32) -> impl Iterator<Item = Cell> {
    (-reach..=reach).flat_map(move |dz| (-reach..=reach).map(move |dx| [x + dx, z + dz]))
}
