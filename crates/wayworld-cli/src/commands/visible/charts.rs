//! Drawn and culled chunks, from above and from the side.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use wayworld::Result;
use wayworld::terrain::{Patch, PatchKey, VoxelChunkKey};

use super::canvas::{Canvas, Rgb, mix};
use super::pose::{Vector, dot};
use super::sight::CameraView;

const WIDTH: usize = 400;
const CUT_HEIGHT: usize = 216;
const VOID: Rgb = [24.0, 28.0, 38.0];
const DRAWN: Rgb = [255.0, 236.0, 170.0];
const CASTER: Rgb = [90.0, 140.0, 255.0];
const CAMERA: Rgb = [255.0, 84.0, 64.0];

/// Why the camera needs a chunk.
#[derive(Clone, Copy)]
enum ChunkUse {
    Caster,
    Drawn,
}

/// The shadow casters, and then the drawn chunks. Collected into a map, `Drawn` wins.
fn uses(sight: &CameraView) -> impl Iterator<Item = (VoxelChunkKey, ChunkUse)> {
    let casters = sight.casters.iter().map(|&key| (key, ChunkUse::Caster));
    casters.chain(sight.drawn.iter().map(|&key| (key, ChunkUse::Drawn)))
}

/// A map from above, out to the camera's radius, with north up. A column of chunks is shown as
/// drawn if any chunk in it is.
pub(super) fn plan(sight: &CameraView) -> Canvas {
    let (pose, size) = (&sight.pose, sight.streamer.map().voxel_size());
    let uses: HashMap<_, _> = uses(sight).map(|(key, how)| (key.patch(), how)).collect();
    let scale = f64::from(sight.radius + 1) * 16.0 / WIDTH as f64;
    let top = |x: i32, z: i32| {
        let tile = sight.streamer.tile(PatchKey::containing(x, z))?;
        Some((tile.height(x, z)? / size, tile.color(x, z)?))
    };
    let edges = [-1.0, 1.0].map(|side| pose.ray([side, 0.0])).map(|[x, _, z]| [x, z]);
    Canvas::paint([WIDTH; 2], |at| {
        let offset = at.map(|v| v as f64 + 0.5 - WIDTH as f64);
        let point = [pose.eye[0] + offset[0] * scale, pose.eye[2] + offset[1] * scale];
        let [x, z] = point.map(|v| v.floor() as i32);
        let ground = top(x, z).map(|(height, color)| {
            let rise = top(x - 1, z - 1).map_or(0.0, |(beside, _)| height - beside);
            color.map(|v| f64::from(v) * (0.95 + 0.07 * rise.clamp(-3.0, 2.0)))
        });
        let is_on_border = point.iter().any(|&v| is_on_border(v, scale));
        let color = tint(ground, uses.get(&PatchKey::containing(x, z)), is_on_border);
        if is_on_camera(offset, edges) { CAMERA } else { color }
    })
}

/// A vertical cross-section along the line of sight, with the camera near its left edge.
pub(super) fn cut(sight: &CameraView) -> Result<Canvas> {
    let (pose, info) = (&sight.pose, sight.terrain.info());
    let uses: HashMap<_, _> = uses(sight).collect();
    // The more the camera looks down, the nearer to the top of the chart it is put.
    let eye = [0.2 * WIDTH as f64, CUT_HEIGHT as f64 * (1.0 + 0.9 * pose.axes[2][1])];
    let [east, south] = pose.heading();
    let scale = f64::from(sight.radius) * 16.0 / (2.0 * WIDTH as f64 - eye[0]);
    let column = |x: usize| {
        let ahead = (x as f64 + 0.5 - eye[0]) * scale;
        [pose.eye[0] + east * ahead, pose.eye[2] + south * ahead].map(|v| v.floor() as i32)
    };
    let patch_at = |x: usize| PatchKey::containing(column(x)[0], column(x)[1]);
    let mut patches = HashMap::new();
    for key in (0..2 * WIDTH).map(patch_at) {
        if let Entry::Vacant(entry) = patches.entry(key) {
            sight.terrain.read(key, entry.insert(Patch::default()))?;
        }
    }
    let flatten = |ray: Vector| [dot(ray, [east, 0.0, south]), -ray[1]];
    let edges = [-1.0, 1.0].map(|side| flatten(pose.ray([0.0, side])));
    Ok(Canvas::paint([WIDTH, CUT_HEIGHT], |at| {
        let offset = [0, 1].map(|i| at[i] as f64 + 0.5 - eye[i]);
        let ([x, z], y) = (column(at[0]), pose.eye[1] - offset[1] * scale);
        let step = y * f64::from(info.steps_per_voxel());
        let spans = patches[&patch_at(at[0])].column(x, z);
        let span =
            spans.iter().find(|span| (span.bottom().into()..span.top().into()).contains(&step));
        let material = span.and_then(|span| info.palette().material(span.material()));
        let how = uses.get(&VoxelChunkKey::containing([x, y.floor() as i32, z]));
        let is_on_border = is_on_border(y, scale) || patch_at(at[0]) != patch_at(at[0] + 2);
        let color = tint(material.map(|m| m.color().map(f64::from)), how, is_on_border);
        if is_on_camera(offset, edges) { CAMERA } else { color }
    }))
}

/// Whether a coordinate in voxels is on a chunk border. `scale` is the voxels per sample.
fn is_on_border(coordinate: f64, scale: f64) -> bool {
    coordinate.rem_euclid(16.0) < 2.0 * scale
}

fn tint(matter: Option<Rgb>, how: Option<&ChunkUse>, is_on_border: bool) -> Rgb {
    let line = f64::from(is_on_border);
    match (matter, how) {
        (_, Some(ChunkUse::Drawn)) => {
            mix(matter.unwrap_or(mix(VOID, DRAWN, 0.12)), DRAWN, 0.45 * line)
        }
        (_, Some(ChunkUse::Caster)) => {
            mix(mix(VOID, matter.unwrap_or(VOID), 0.6), CASTER, 0.3 + 0.3 * line)
        }
        (Some(color), None) => {
            mix(VOID, mix(color, [dot(color, [0.3, 0.6, 0.1]); 3], 0.7), 0.36 - 0.1 * line)
        }
        (None, None) => VOID,
    }
}

/// Whether a sample, given by its offset from the eye, is on the camera's dot or a frustum edge.
fn is_on_camera([x, y]: [f64; 2], edges: [[f64; 2]; 2]) -> bool {
    let is_on =
        |[dx, dy]: [f64; 2]| x * dx + y * dy > 0.0 && (x * dy - y * dx).abs() < dx.hypot(dy);
    x.hypot(y) < 7.0 || edges.into_iter().any(is_on)
}
