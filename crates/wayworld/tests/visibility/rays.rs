//! A voxel ray cast that shares no code with the library.

use std::array::from_fn;
use std::collections::BTreeSet;

pub(crate) type Vector = [f64; 3];

/// What a ray finds in a voxel.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Matter {
    Air,
    Clear,
    Opaque,
}

/// A camera, in voxels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View {
    pub(crate) eye: Vector,
    pub(crate) target: Vector,
    pub(crate) aspect: f64,
    /// The field of view in degrees, or the height of a view with parallel rays.
    pub(crate) size: f64,
    pub(crate) is_parallel: bool,
    pub(crate) radius: u32,
}

impl View {
    pub(crate) fn new(eye: Vector, target: Vector, degrees: f64, radius: u32) -> Self {
        Self { eye, target, aspect: 16.0 / 9.0, size: degrees, is_parallel: false, radius }
    }

    pub(crate) fn camera(&self) -> wayworld::visibility::Camera {
        use wayworld::visibility::Camera;
        let make = if self.is_parallel { Camera::orthographic } else { Camera::perspective };
        make(self.eye, self.target, self.size, self.aspect).with_radius(self.radius)
    }

    /// Right, up and forward.
    pub(crate) fn axes(&self) -> [Vector; 3] {
        let forward = unit(from_fn(|a| self.target[a] - self.eye[a]));
        let is_upright = forward[0] == 0.0 && forward[2] == 0.0;
        let right = if is_upright { [1.0, 0.0, 0.0] } else { unit([-forward[2], 0.0, forward[0]]) };
        let up = from_fn(|a| {
            let (b, c) = ((a + 1) % 3, (a + 2) % 3);
            right[b] * forward[c] - right[c] * forward[b]
        });
        [right, up, forward]
    }

    /// The chunks in which a grid of rays meets anything within the radius. An odd number of rays
    /// each way has some on the middle lines, and there are always some on the edges.
    pub(crate) fn hits(&self, rays: usize, at: impl Fn([i32; 3]) -> Matter) -> BTreeSet<[i32; 3]> {
        let [right, up, forward] = self.axes();
        let half = match self.is_parallel {
            true => self.size / 2.0,
            false => (self.size / 2.0).to_radians().tan(),
        };
        let center = if self.is_parallel { self.target } else { self.eye };
        let range = f64::from(self.radius * 16);
        let is_in_range =
            |voxel: [i32; 3]| length(from_fn(|a| f64::from(voxel[a]) + 0.5 - center[a])) < range;
        let reach = range + length(from_fn(|a| center[a] - self.eye[a]));
        let mut hits = BTreeSet::new();
        for ray in 0..rays * rays {
            let [u, v] = [ray % rays, ray / rays].map(|n| n as f64 / (rays - 1) as f64 * 2.0 - 1.0);
            let aside: Vector = from_fn(|a| (right[a] * u * self.aspect + up[a] * v) * half);
            let (from, way) = match self.is_parallel {
                true => (from_fn(|a| self.eye[a] + aside[a]), forward),
                false => (self.eye, unit(from_fn(|a| forward[a] + aside[a]))),
            };
            cast(from, way, reach, |voxel| {
                let matter = at(voxel);
                if matter != Matter::Air && is_in_range(voxel) {
                    hits.insert(voxel.map(|v| v >> 4));
                }
                matter != Matter::Opaque
            });
        }
        hits
    }
}

/// Amanatides and Woo's traversal, for as long as `visit` says to go on.
fn cast(from: Vector, way: Vector, reach: f64, mut visit: impl FnMut([i32; 3]) -> bool) {
    let mut voxel = from.map(|v| v.floor() as i32);
    let stride = way.map(|v| 1.0 / v.abs());
    let mut next: Vector = from_fn(|a| match way[a] {
        0.0 => f64::INFINITY,
        _ => (f64::from(voxel[a] + i32::from(way[a] > 0.0)) - from[a]) / way[a],
    });
    while visit(voxel) {
        let axis = if next[0] < next[1] { 0 } else { 1 };
        let axis = if next[axis] < next[2] { axis } else { 2 };
        if next[axis] > reach {
            return;
        }
        voxel[axis] += if way[axis] > 0.0 { 1 } else { -1 };
        next[axis] += stride[axis];
    }
}

fn length(vector: Vector) -> f64 {
    vector.iter().map(|v| v * v).sum::<f64>().sqrt()
}

fn unit(vector: Vector) -> Vector {
    vector.map(|v| v / length(vector))
}
