//! Cells as polygons in the plane, measured in cells.

use std::f64::consts::TAU;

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

    /// From one centre to another. Both are first moved near the origin, by whole pairs of rows.
    pub(crate) fn between(&self, from: Cell, to: Cell) -> Point {
        let [a, b] = [from, to].map(|[x, z]| self.center([x - from[0], z - (from[1] & !1)]));
        [b[0] - a[0], b[1] - a[1]]
    }

    /// The length of the fewest steps between two cells, on open ground.
    pub(crate) fn walked(&self, from: Cell, to: Cell) -> f64 {
        let ([x, z], sector) = (self.between(from, to), self.angle(1));
        let angle = z.atan2(x).rem_euclid(sector);
        x.hypot(z) * (angle.sin() + (sector - angle).sin()) / sector.sin()
    }

    /// From the centre of one cell to the edge of another; 0 if they are the same.
    pub(crate) fn gap(&self, from: Cell, to: Cell) -> f64 {
        let [x, z] = self.between(to, from);
        let to_side = |side| {
            let (sin, cos) = self.angle(side).sin_cos();
            let beyond_end = (z * cos - x * sin).abs() - 0.5 * self.angle(1).tan();
            (x * cos + z * sin - 0.5).hypot(beyond_end.max(0.0))
        };
        let sides = (0..self.directions()).step_by(2).map(to_side);
        if from == to { 0.0 } else { sides.fold(f64::INFINITY, f64::min) }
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
