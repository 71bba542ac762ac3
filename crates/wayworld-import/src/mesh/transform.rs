//! Affine transforms.

/// Where the X, Y and Z axes point, and then where the origin goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transform(pub [[f64; 3]; 4]);

impl Transform {
    pub(crate) const IDENTITY: Self =
        Self([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]]);

    /// Scales, then turns by the quaternion `[x, y, z, w]`, then moves.
    pub(super) fn from_parts(
        translation: [f64; 3],
        [x, y, z, w]: [f64; 4],
        scale: [f64; 3],
    ) -> Self {
        // Files round their quaternions, so the length is not taken to be 1.
        let s = 2.0 / (x * x + y * y + z * z + w * w).max(f64::MIN_POSITIVE);
        let axes = [
            [1.0 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)],
            [s * (x * y - z * w), 1.0 - s * (x * x + z * z), s * (y * z + x * w)],
            [s * (x * z + y * w), s * (y * z - x * w), 1.0 - s * (x * x + y * y)],
        ];
        let [x, y, z] = [0, 1, 2].map(|axis| axes[axis].map(|v| v * scale[axis]));
        Self([x, y, z, translation])
    }

    pub(crate) fn apply(&self, point: [f64; 3]) -> [f64; 3] {
        let turned = self.turn(point);
        [0, 1, 2].map(|i| turned[i] + self.0[3][i])
    }

    /// The transform that applies `inner` first, and then this one.
    pub(crate) fn after(&self, inner: &Self) -> Self {
        let [x, y, z, origin] = inner.0;
        Self([self.turn(x), self.turn(y), self.turn(z), self.apply(origin)])
    }

    pub(super) fn is_mirrored(&self) -> bool {
        let [x, y, z, _] = self.0;
        let term =
            |i: usize| x[i] * (y[(i + 1) % 3] * z[(i + 2) % 3] - y[(i + 2) % 3] * z[(i + 1) % 3]);
        term(0) + term(1) + term(2) < 0.0
    }

    pub(super) fn is_finite(&self) -> bool {
        self.0.as_flattened().iter().all(|v| v.is_finite())
    }

    fn turn(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        [0, 1, 2].map(|i| self.0[0][i] * x + self.0[1][i] * y + self.0[2][i] * z)
    }
}
