//! Where a disc can go on a scene without overhangs, found on a grid of 2 cm that knows nothing of
//! cells, spans or triangles.

use super::scene::Solid;

pub(super) const SPACING: f64 = 0.02;

pub(super) struct Ground {
    side: usize,
    /// Row by row from the origin. Where there is no floor it is far below.
    heights: Vec<f64>,
}

impl Ground {
    /// The solids must lie between 0.1 and `size` − 0.1.
    pub(super) fn new(solids: &[Solid], size: f64) -> Self {
        let side = (size / SPACING) as usize;
        let height = |index: usize| {
            let point = [index % side, index / side].map(|v| v as f64 * SPACING);
            solids.iter().filter_map(|solid| solid.top_at(point)).fold(-100.0, f64::max)
        };
        Self { side, heights: (0..side * side).map(height).collect() }
    }

    /// The same ground, with each slot of up to `width` filled to the lower of its two sides.
    pub(super) fn bridged(&self, width: f64) -> Self {
        let (side, mut heights) = (self.side, self.heights.clone());
        let count = (width / SPACING).round() as usize + 1;
        for (along, across) in [(1, side), (side, 1)] {
            for line in 0..side {
                let at = |step: usize| line * across + step * along;
                let height = |step| self.heights[at(step)];
                for from in (0..side - 1).filter(|&from| height(from + 1) < height(from)) {
                    for to in from + 2..side.min(from + count + 1) {
                        let top = height(from).min(height(to));
                        (from + 1..to).for_each(|it| heights[at(it)] = heights[at(it)].max(top));
                    }
                }
            }
        }
        Self { side, heights }
    }

    pub(super) fn index(&self, [x, _, z]: [f64; 3]) -> usize {
        (z / SPACING).round() as usize * self.side + (x / SPACING).round() as usize
    }

    pub(super) fn point(&self, index: usize) -> [f64; 3] {
        let [x, z] = [index % self.side, index / self.side].map(|v| v as f64 * SPACING);
        [x, self.heights[index], z]
    }

    /// For each point, whether a disc there is on a floor and clear of every step of over `climb`.
    pub(super) fn fits(&self, radius: f64, climb: f64) -> Vec<bool> {
        let (side, reach) = (self.side as i32, (radius / SPACING) as i32 + 1);
        let mut fits = Vec::from_iter(self.heights.iter().map(|&height| height > -100.0));
        for (x, z) in (0..side - 1).flat_map(|z| (0..side - 1).map(move |x| (x, z))) {
            for [dx, dz] in [[1, 0], [0, 1]] {
                let [here, there] =
                    [z * side + x, (z + dz) * side + x + dx].map(|i| self.heights[i as usize]);
                if (here - there).abs() <= climb {
                    continue;
                }
                for row in (z - reach).max(0)..(z + reach + 1).min(side) {
                    for column in (x - reach).max(0)..(x + reach + 1).min(side) {
                        let [u, v] = [2 * (column - x) - dx, 2 * (row - z) - dz].map(f64::from);
                        fits[(row * side + column) as usize] &=
                            (u * u + v * v).sqrt() * SPACING / 2.0 >= radius;
                    }
                }
            }
        }
        fits
    }

    /// For each point where the disc fits, a number that it shares with all that it can walk to.
    pub(super) fn islands(&self, fits: &[bool]) -> Vec<Option<usize>> {
        let mut islands = vec![None; fits.len()];
        for seed in 0..fits.len() {
            let mut open = vec![seed];
            while let Some(at) = open.pop() {
                if fits[at] && islands[at].is_none() {
                    islands[at] = Some(seed);
                    open.extend([at - 1, at + 1, at - self.side, at + self.side]);
                }
            }
        }
        islands
    }
}
