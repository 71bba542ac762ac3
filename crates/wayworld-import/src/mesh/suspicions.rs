//! Signs that a mesh is in other units, or lies on its side.

use crate::ImportOptions;

/// A level in metres is seldom `WIDE` across with many triangles whose edges all reach `COARSE`.
const WIDE: f64 = 400.0;
const COARSE: f64 = 10.0;

#[derive(Default)]
struct Tally {
    bounds: Option<[[f64; 3]; 2]>,
    triangles: usize,
    coarse: usize,
    /// Twice the triangles' total area, projected along each axis.
    facing: [f64; 3],
}

/// Warnings about scale and up axis, from triangles in world units. An option that the user has set
/// is trusted.
pub(super) fn of(
    triangles: impl Iterator<Item = [[f64; 3]; 3]>,
    options: &ImportOptions,
) -> impl Iterator<Item = String> {
    let tally = triangles.fold(Tally::default(), Tally::add);
    let [min, max] = tally.bounds.unwrap_or_default();
    let [x, y, z] = [0, 1, 2].map(|axis| max[axis] - min[axis]);
    let side = x.max(y).max(z);
    let is_huge = options.scale.is_none() && side >= WIDE && 4 * tally.coarse > tally.triangles;
    let is_tiny = options.scale.is_none() && side < 1.0;
    let lies = options.up.is_none() && z < 0.75 * y && tally.facing[2] > 1.5 * tally.facing[1];
    let warnings = [
        is_huge.then(|| {
            format!(
                "the level is {side:.0} units across and seems to be in centimetres; \
                 set the scale to 0.01, or to 1 if it is in metres"
            )
        }),
        is_tiny.then(|| format!("the level is only {side:.2} units across; set its scale")),
        lies.then(|| "the level seems to lie on its side; set the up axis to z, or else y".into()),
    ];
    warnings.into_iter().flatten()
}

impl Tally {
    fn add(mut self, [a, b, c]: [[f64; 3]; 3]) -> Self {
        let [min, max] = self.bounds.get_or_insert([a; 2]);
        for axis in 0..3 {
            min[axis] = min[axis].min(a[axis]).min(b[axis]).min(c[axis]);
            max[axis] = max[axis].max(a[axis]).max(b[axis]).max(c[axis]);
        }
        let edges = [(a, b), (b, c), (c, a)].map(|(from, to)| [0, 1, 2].map(|i| to[i] - from[i]));
        let is_long = |edge: &[f64; 3]| edge.iter().map(|v| v * v).sum::<f64>() >= COARSE * COARSE;
        self.triangles += 1;
        self.coarse += usize::from(edges.iter().all(is_long));
        for (axis, [i, j]) in [[1, 2], [2, 0], [0, 1]].into_iter().enumerate() {
            self.facing[axis] += (edges[0][i] * edges[1][j] - edges[0][j] * edges[1][i]).abs();
        }
        self
    }
}
