//! What the camera sees: the meshes of the draw set and nothing else, so that a hole would show.

use std::array::from_fn;
use std::ops::Range;

use wayworld::Result;
use wayworld::visibility::{ChunkMap, ChunkMesh};

use super::canvas::{Canvas, Rgb, mix};
use super::pose::{CameraPose, Vector, dot};
use super::shadows::Shadows;
use super::sight::CameraView;

const HORIZON: Rgb = [214.0, 228.0, 240.0];
const ZENITH: Rgb = [122.0, 168.0, 226.0];
/// The share of the light that a shadow keeps.
const SHADOW_LIGHT: f64 = 0.55;
/// The distance of the near plane, in voxels.
const NEAR: f64 = 1e-3;
/// A view outside this range of aspect ratios is squeezed to fit.
const MIN_ASPECT: f64 = 0.25;
const MAX_ASPECT: f64 = 3.0;

/// An axis-aligned rectangle, with corners relative to the eye.
struct Quad {
    corners: [Vector; 4],
    surface: Surface,
}

#[derive(Clone, Copy)]
struct Surface {
    /// Its distance along the camera's forward axis, in voxels.
    depth: f32,
    color: [u8; 3],
    normal: [i8; 3],
}

struct DepthBuffer<'a> {
    pose: &'a CameraPose,
    size: [usize; 2],
    /// For each sample, the nearest opaque surface and the nearest clear one.
    samples: Vec<Nearest>,
}

#[derive(Clone, Copy)]
struct Nearest {
    opaque: Surface,
    clear: Surface,
}

pub(super) fn draw(sight: &CameraView, height: usize) -> Result<Canvas> {
    let (pose, map, palette) = (&sight.pose, sight.streamer.map(), sight.terrain.info().palette());
    let aspect = (pose.half[0] / pose.half[1]).clamp(MIN_ASPECT, MAX_ASPECT);
    let size = [(height as f64 * aspect).round() as usize, height];
    let nothing = Surface { depth: f32::INFINITY, color: [0; 3], normal: [0; 3] };
    let samples = vec![Nearest { opaque: nothing, clear: nothing }; 4 * size[0] * size[1]];
    let (mut buffer, mut mesh) =
        (DepthBuffer { pose, size: size.map(|v| 2 * v), samples }, ChunkMesh::default());
    for key in sight.drawn {
        map.mesh(*key, &mut mesh)?;
        let origin: Vector = from_fn(|a| f64::from(key.origin()[a]) - pose.eye[a]);
        let place =
            |at: [f32; 3]| from_fn(|a| origin[a] + (f64::from(at[a]) / map.voxel_size()).round());
        for (quad, corners) in mesh.positions().as_chunks::<4>().0.iter().enumerate() {
            let color = palette.material(mesh.materials()[4 * quad]).map_or([0; 3], |m| m.color());
            let surface =
                Surface { color, normal: mesh.normals()[4 * quad].map(|v| v as i8), ..nothing };
            let is_opaque = 6 * quad < mesh.opaque_indices().len();
            buffer.rasterize(&Quad { corners: corners.map(place), surface }, is_opaque);
        }
    }
    let (range, shadows) = (f64::from(sight.radius * 16), Shadows::of(sight));
    Ok(Canvas::paint(size, |at| buffer.color_at(at, map, range, shadows.as_ref())))
}

impl DepthBuffer<'_> {
    fn ray(&self, at: [usize; 2]) -> Vector {
        let [u, v] = [0, 1].map(|i| (at[i] as f64 + 0.5) / self.size[i] as f64 * 2.0 - 1.0);
        self.pose.ray([u, -v])
    }

    fn rasterize(&mut self, Quad { corners, surface }: &Quad, is_opaque: bool) {
        let axis = surface.normal.iter().position(|&v| v != 0).unwrap_or(0);
        if corners[0][axis] * f64::from(surface.normal[axis]) >= 0.0 {
            return;
        }
        let min: Vector = from_fn(|a| corners[0][a].min(corners[2][a]) - 1e-7);
        let max: Vector = from_fn(|a| corners[0][a].max(corners[2][a]) + 1e-7);
        let [columns, rows] = self.cover(corners);
        for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
            let ray = self.ray([x, y]);
            let depth = corners[0][axis] / ray[axis];
            let sample = &mut self.samples[y * self.size[0] + x];
            let nearest = if is_opaque { &mut sample.opaque } else { &mut sample.clear };
            if (0.0..nearest.depth.into()).contains(&depth)
                && (0..3).all(|a| (min[a]..=max[a]).contains(&(ray[a] * depth)))
            {
                *nearest = Surface { depth: depth as f32, ..*surface };
            }
        }
    }

    /// The screen bounds, in samples, of the part of a quad that is beyond the near plane.
    fn cover(&self, corners: &[Vector; 4]) -> [Range<usize>; 2] {
        let seen = corners.map(|corner| self.pose.axes.map(|axis| dot(axis, corner)));
        let (mut min, mut max) = ([f64::INFINITY; 2], [f64::NEG_INFINITY; 2]);
        for (from, to) in (0..4).map(|edge| (seen[edge], seen[(edge + 1) % 4])) {
            let share = (NEAR - from[2]) / (to[2] - from[2]);
            let crossing = (0.0..=1.0).contains(&share).then(|| mix(from, to, share));
            for [x, y, depth] in crossing.into_iter().chain((from[2] >= NEAR).then_some(from)) {
                for (i, along) in [x, -y].into_iter().enumerate() {
                    let at = (along / depth / self.pose.half[i] + 1.0) / 2.0 * self.size[i] as f64;
                    (min[i], max[i]) = (min[i].min(at), max[i].max(at));
                }
            }
        }
        from_fn(|i| min[i] as usize..(max[i].ceil() as usize).min(self.size[i]))
    }

    fn color_at(
        &self,
        at: [usize; 2],
        map: &ChunkMap,
        range: f64,
        shadows: Option<&Shadows>,
    ) -> Rgb {
        let (ray, Nearest { opaque, clear }) =
            (self.ray(at), self.samples[at[1] * self.size[0] + at[0]]);
        let length = dot(ray, ray).sqrt();
        let shade = |surface: Surface| {
            let (depth, normal) = (f64::from(surface.depth), surface.normal.map(f64::from));
            let point = from_fn(|a| self.pose.eye[a] + ray[a] * depth + normal[a] / 2.0);
            let light =
                (0.76 + dot(normal, [-0.12, 0.24, -0.05])) * ambient_light(map, point, normal);
            let is_shaded = shadows.is_some_and(|shadows| shadows.covers(point));
            let light = if is_shaded { light * SHADOW_LIGHT } else { light };
            let haze = (depth * length / range).min(1.0).powi(2) * 0.55;
            mix(surface.color.map(|v| f64::from(v) * light), HORIZON, haze)
        };
        let sky = || mix(HORIZON, ZENITH, (ray[1] / length).max(0.0).powf(0.8));
        let behind = if opaque.depth.is_finite() { shade(opaque) } else { sky() };
        if clear.depth < opaque.depth { mix(behind, shade(clear), 0.55) } else { behind }
    }
}

/// Ambient occlusion: dims a point just off a surface by the opaque voxels beside it.
fn ambient_light(map: &ChunkMap, point: Vector, normal: Vector) -> f64 {
    let axis = normal.iter().position(|&v| v != 0.0).unwrap_or(0);
    let weigh = |corner: usize| {
        let (mut voxel, mut weight) = (point.map(|v| v.floor() as i32), 1.0);
        for (a, step) in [((axis + 1) % 3, corner % 2), ((axis + 2) % 3, corner / 2)] {
            let between = point[a] - 0.5;
            voxel[a] = between.floor() as i32 + step as i32;
            weight *= (1.0 - step as f64 - between.rem_euclid(1.0)).abs();
        }
        let chunk = map.get(voxel.map(|v| v >> 4).into());
        if chunk.is_some_and(|chunk| chunk.opacity().get(voxel)) { weight } else { 0.0 }
    };
    1.0 - 0.55 * (0..4).map(weigh).sum::<f64>()
}
