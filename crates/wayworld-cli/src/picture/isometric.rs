//! An isometric view of a small scene.

use std::f32::consts::FRAC_PI_2;

use tiny_skia::Pixmap;
use wayworld::Result;

use super::color::{self, BACKDROP, Rgb};
use super::marks::{LONG_SIDE, Projection, RouteLine};
use super::raster::{Raster, paint};
use super::voxel_box::VoxelBox;

/// Radians from +Z towards +X. Off the diagonal, so that near and far edges do not coincide.
const YAW: f32 = 0.68;
const PITCH: f32 = 0.66;
/// The sun stands to the camera's left.
const SUN_YAW: f32 = -1.15;
const SUN_PITCH: f32 = 0.88;
/// Pixels around the scene.
const MARGIN: f32 = 48.0;
/// How far above its floor a route is drawn and tested for occlusion, in voxels.
const ROUTE_LIFT: f32 = 0.6;
/// About how many points of the routes are sampled to choose the corner to look from.
const PROBES: usize = 2000;

type Vector = [f32; 3];

pub(super) struct Isometric<'a> {
    scene: &'a VoxelBox,
    /// The picture's x and y axes, with their scale in pixels.
    axes: [Vector; 2],
    offset: [f32; 2],
    eye: Vector,
    sun: Vector,
    size: [usize; 2],
}

/// A depth buffer's entry. There are four for each pixel.
#[derive(Clone, Copy)]
struct Fragment {
    nearness: f32,
    color: [u8; 3],
}

impl<'a> Isometric<'a> {
    /// Looks from the front right, unless another corner shows clearly more of the routes.
    pub(super) fn new(scene: &'a VoxelBox, routes: &[RouteLine]) -> Self {
        let nodes = || routes.iter().flat_map(|route| &route.nodes);
        let step = nodes().count().div_ceil(PROBES).max(1);
        let yaw_of = |turns: u8| YAW + f32::from(turns) * FRAC_PI_2;
        let hidden = |turns: &u8| {
            let eye = direction(yaw_of(*turns), PITCH);
            let hidden =
                nodes().step_by(step).filter(|&&node| scene.stops(lifted(scene, node), eye));
            hidden.count() * if *turns == 0 { 2 } else { 3 }
        };
        let yaw = yaw_of((0..4).min_by_key(hidden).unwrap_or(0));

        let axes = [direction(yaw + FRAC_PI_2, 0.0), direction(yaw, PITCH - FRAC_PI_2)];
        let (mut least, mut most) = ([f32::MAX; 2], [f32::MIN; 2]);
        for voxel in voxels(scene).filter(|&voxel| scene.is_filled(voxel)) {
            for (i, axis) in axes.into_iter().enumerate() {
                let middle = dot(voxel.map(|v| v as f32 + 0.5), axis);
                (least[i], most[i]) = (least[i].min(middle - 0.9), most[i].max(middle + 0.9));
            }
        }
        let span = [0, 1].map(|i| most[i] - least[i]);
        let scale = (LONG_SIDE as f32 - 2.0 * MARGIN) / span[0].max(span[1]);
        Self {
            scene,
            axes: axes.map(|axis| axis.map(|v| v * scale)),
            offset: least.map(|v| MARGIN - v * scale),
            eye: direction(yaw, PITCH),
            sun: direction(yaw + SUN_YAW, SUN_PITCH),
            size: span.map(|side| (side * scale + 2.0 * MARGIN).round() as usize),
        }
    }

    pub(super) fn draw(&self) -> Pixmap {
        let empty = Fragment { nearness: f32::MIN, color: BACKDROP.map(|v| v as u8) };
        let mut fragments = Raster::new(self.size.map(|side| 2 * side), |_| empty);
        for voxel in voxels(self.scene) {
            let Some(color) = self.scene.color(voxel) else { continue };
            for axis in 0..3 {
                let front = moved(voxel, axis, self.eye[axis].signum() as i32);
                if !self.scene.is_filled(front) {
                    self.face(front, axis, color, &mut fragments);
                }
            }
        }
        paint(self.size, |pixel, quarter| {
            fragments[[0, 1].map(|i| 2 * pixel[i] + quarter[i])].color.map(f32::from)
        })
    }

    /// Rasterises the face between the empty voxel `front` and the filled one behind it along
    /// `axis`.
    fn face(&self, front: [i32; 3], axis: usize, color: Rgb, fragments: &mut Raster<Fragment>) {
        let [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
        let mut corner = front.map(|v| v as f32);
        corner[axis] += f32::from(self.eye[axis] < 0.0);
        let start = self.pixel(corner).map(|v| 2.0 * v);
        let [along_u, along_v] = [u, v].map(|side| self.axes.map(|axis| 2.0 * axis[side]));
        let area = along_u[0] * along_v[1] - along_u[1] * along_v[0];
        let [xs, ys] = [0, 1].map(|i| {
            let reach = |pick: fn(f32, f32) -> f32| {
                start[i] + pick(along_u[i], 0.0) + pick(along_v[i], 0.0)
            };
            reach(f32::min) as usize..(reach(f32::max) as usize + 1).min(fragments.size[i])
        });
        let (nearness, mut shades) = (dot(corner, self.eye), None);
        for at in ys.flat_map(|y| xs.clone().map(move |x| [x, y])) {
            let [dx, dy] = [0, 1].map(|i| at[i] as f32 + 0.5 - start[i]);
            let s = (dx * along_v[1] - dy * along_v[0]) / area;
            let t = (dy * along_u[0] - dx * along_u[1]) / area;
            let nearness = nearness + s * self.eye[u] + t * self.eye[v];
            // The overlap keeps rounding from opening cracks between faces.
            let is_inside = [s, t].iter().all(|v| (-0.002..1.002).contains(v));
            if is_inside && nearness > fragments[at].nearness {
                let [a, b, c, d] = *shades.get_or_insert_with(|| {
                    [[0, 0], [1, 0], [0, 1], [1, 1]].map(|end| self.shade(front, axis, end, color))
                });
                let color = color::mix(color::mix(a, b, s), color::mix(c, d, s), t);
                fragments[at] = Fragment { nearness, color: color.map(|v| v as u8) };
            }
        }
    }

    /// The lit colour at one corner of a face.
    fn shade(&self, front: [i32; 3], axis: usize, end: [i32; 2], color: Rgb) -> Rgb {
        let [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
        let outward = self.eye[axis].signum();
        let [du, dv] = end.map(|end| 2 * end - 1);
        let around =
            [[0, 0], [du, 0], [0, dv], [du, dv]].map(|[i, j]| moved(moved(front, u, i), v, j));
        let open = || around.into_iter().filter(|&voxel| !self.scene.is_filled(voxel));
        // Rays leave from the open voxels that share the corner, which softens shadows.
        let share_that_sees = |towards: Vector| {
            let sees = |voxel: &[i32; 3]| !self.scene.stops(voxel.map(|v| v as f32 + 0.5), towards);
            open().filter(sees).count() as f32 / open().count() as f32
        };
        let facing = outward * self.sun[axis] / self.sun[1];
        let sun = if facing > 0.0 { facing * share_that_sees(self.sun) } else { 0.0 };
        let sky = (0.56 + 0.11 * open().count() as f32) * if axis == 1 { 1.1 } else { 1.0 };
        color::lit(color, sky, sun * 0.92)
    }

    fn pixel(&self, point: Vector) -> [f32; 2] {
        [0, 1].map(|i| dot(point, self.axes[i]) + self.offset[i])
    }
}

impl Projection for Isometric<'_> {
    fn project(&self, position: [f64; 3]) -> [f32; 2] {
        self.pixel(lifted(self.scene, position))
    }

    fn hides(&mut self, position: [f64; 3]) -> Result<bool> {
        // Test the head too, so that a single step in front of the route doesn't hide it.
        let [x, y, z] = lifted(self.scene, position);
        Ok([y, y + 1.0].into_iter().all(|y| self.scene.stops([x, y, z], self.eye)))
    }
}

fn voxels(scene: &VoxelBox) -> impl Iterator<Item = [i32; 3]> {
    let [width, height, depth] = scene.size;
    (0..depth).flat_map(move |z| (0..width).flat_map(move |x| (0..height).map(move |y| [x, y, z])))
}

fn lifted(scene: &VoxelBox, position: [f64; 3]) -> Vector {
    let [x, y, z] = scene.point(position);
    [x, y + ROUTE_LIFT, z]
}

fn moved(mut voxel: [i32; 3], axis: usize, by: i32) -> [i32; 3] {
    voxel[axis] += by;
    voxel
}

fn direction(yaw: f32, pitch: f32) -> Vector {
    [yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos()]
}

fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
