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

    /// A square grid of rays. An odd number each way has some on the middle lines, and there are
    /// always some on the edges.
    pub(crate) fn rays(&self, rays: usize) -> impl Iterator<Item = Ray> {
        let [right, up, forward] = self.axes();
        let half = match self.is_parallel {
            true => self.size / 2.0,
            false => (self.size / 2.0).to_radians().tan(),
        };
        let reach = self.range() + length(from_fn(|a| self.center()[a] - self.eye[a]));
        (0..rays * rays).map(move |ray| {
            let [u, v] = [ray % rays, ray / rays].map(|n| n as f64 / (rays - 1) as f64 * 2.0 - 1.0);
            let aside: Vector = from_fn(|a| (right[a] * u * self.aspect + up[a] * v) * half);
            match self.is_parallel {
                true => Ray { from: from_fn(|a| self.eye[a] + aside[a]), way: forward, reach },
                false => Ray::new(self.eye, from_fn(|a| forward[a] + aside[a]), reach),
            }
        })
    }

    /// The chunks in which those rays meet anything within the radius.
    pub(crate) fn hits(&self, rays: usize, at: impl Fn([i32; 3]) -> Matter) -> BTreeSet<[i32; 3]> {
        let mut hits = BTreeSet::new();
        for ray in self.rays(rays) {
            ray.cast(|voxel, _| {
                let matter = at(voxel);
                if matter != Matter::Air && self.is_in_range(voxel.map(|v| f64::from(v) + 0.5)) {
                    hits.insert(voxel.map(|v| v >> 4));
                }
                matter != Matter::Opaque
            });
        }
        hits
    }

    pub(crate) fn is_in_range(&self, point: Vector) -> bool {
        length(from_fn(|a| point[a] - self.center()[a])) < self.range()
    }

    fn center(&self) -> Vector {
        if self.is_parallel { self.target } else { self.eye }
    }

    fn range(&self) -> f64 {
        f64::from(self.radius * 16)
    }
}

pub(crate) struct Ray {
    from: Vector,
    way: Vector,
    reach: f64,
}

impl Ray {
    pub(crate) fn new(from: Vector, way: Vector, reach: f64) -> Self {
        Self { from, way: unit(way), reach }
    }

    pub(crate) fn at(&self, distance: f64) -> Vector {
        from_fn(|a| self.from[a] + self.way[a] * distance)
    }

    /// How far it gets before the first opaque voxel.
    pub(crate) fn free_length(&self, at: impl Fn([i32; 3]) -> Matter) -> f64 {
        let mut free = self.reach;
        self.cast(|voxel, distance| {
            let is_stopped = at(voxel) == Matter::Opaque;
            free = if is_stopped { distance } else { free };
            !is_stopped
        });
        free
    }

    /// Amanatides and Woo's traversal, for as long as `visit` says to go on. That is given each
    /// voxel, and the distance at which the ray enters it.
    pub(crate) fn cast(&self, mut visit: impl FnMut([i32; 3], f64) -> bool) {
        let Self { from, way, reach } = *self;
        let (mut voxel, mut distance) = (from.map(|v| v.floor() as i32), 0.0);
        let stride = way.map(|v| 1.0 / v.abs());
        let mut next: Vector = from_fn(|a| match way[a] {
            0.0 => f64::INFINITY,
            _ => (f64::from(voxel[a] + i32::from(way[a] > 0.0)) - from[a]) / way[a],
        });
        while distance <= reach && visit(voxel, distance) {
            let axis = if next[0] < next[1] { 0 } else { 1 };
            let axis = if next[axis] < next[2] { axis } else { 2 };
            distance = next[axis];
            voxel[axis] += if way[axis] > 0.0 { 1 } else { -1 };
            next[axis] += stride[axis];
        }
    }
}

fn length(vector: Vector) -> f64 {
    vector.iter().map(|v| v * v).sum::<f64>().sqrt()
}

fn unit(vector: Vector) -> Vector {
    vector.map(|v| v / length(vector))
}
