//! The camera of the picture, in voxels.

use std::array::from_fn;

pub(super) type Vector = [f64; 3];

pub(super) struct CameraPose {
    pub(super) eye: Vector,
    /// Right, up and forward.
    pub(super) axes: [Vector; 3],
    /// Half the picture's width and height, one voxel from the eye.
    pub(super) half: [f64; 2],
}

impl CameraPose {
    /// When the camera looks straight up or down, +X is to the right.
    pub(super) fn new(eye: Vector, target: Vector, fov_degrees: f64, aspect: f64) -> Self {
        let forward = unit(from_fn(|a| target[a] - eye[a]));
        let is_upright = forward[0].hypot(forward[2]) < 1e-9;
        let right = if is_upright { [1.0, 0.0, 0.0] } else { unit([-forward[2], 0.0, forward[0]]) };
        let up = from_fn(|a| {
            let (b, c) = ((a + 1) % 3, (a + 2) % 3);
            right[b] * forward[c] - right[c] * forward[b]
        });
        let half = (fov_degrees / 2.0).to_radians().tan();
        Self { eye, axes: [right, up, forward], half: [half * aspect, half] }
    }

    /// The ray through a point of the picture, whose axes run from -1 to 1. Its forward component
    /// is one voxel long.
    pub(super) fn ray(&self, [u, v]: [f64; 2]) -> Vector {
        let [right, up, forward] = self.axes;
        from_fn(|a| forward[a] + right[a] * u * self.half[0] + up[a] * v * self.half[1])
    }

    /// The horizontal direction that it faces, as `[x, z]`.
    pub(super) fn heading(&self) -> [f64; 2] {
        [self.axes[0][2], -self.axes[0][0]]
    }
}

pub(super) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(super) fn unit(vector: Vector) -> Vector {
    vector.map(|v| v / dot(vector, vector).sqrt())
}
