//! Simple shapes that fill an asset's bounds, so that a `.glb` shows something without the assets.

use std::array::from_fn;
use std::f64::consts::TAU;

use wayworld::collection::{Bounds, Picked, Value};

use crate::glb::GlbMesh;

const UNKNOWN_BOUNDS: Bounds = Bounds { min: [-0.5, 0.0, -0.5], max: [0.5, 1.0, 0.5] };
const BARK: [u8; 3] = [104, 78, 56];
const SIDES: usize = 7;

/// The placeholder for an entry, from its `shape` and `color` properties. The default is a box, in
/// a colour hashed from the asset's name.
pub(super) fn mesh(picked: &Picked) -> GlbMesh {
    let bounds = picked.entry().bounds().unwrap_or(UNKNOWN_BOUNDS);
    let mut model = Model { mesh: GlbMesh::default(), bounds, color: color(picked) };
    let shape = match picked.property("shape") {
        Some(Value::Text(shape)) => shape.as_str(),
        _ => "",
    };
    match shape {
        "broadleaf" => model.tree(&[[0.0, 0.3], [0.8, 0.4], [1.0, 0.62], [0.7, 0.88], [0.0, 1.0]]),
        "conifer" => model.tree(&[[0.0, 0.16], [1.0, 0.16], [0.4, 0.5], [0.7, 0.48], [0.0, 1.0]]),
        "bush" | "rock" => model.lathe(&[[0.8, -0.2], [1.0, 0.35], [0.6, 0.85], [0.0, 1.0]]),
        "rail" => {
            [0.3, 0.8].into_iter().for_each(|y| model.cuboid([0.0, y, 0.0], [1.0, y + 0.2, 1.0]))
        }
        "gate" => {
            [0.0, 0.94].into_iter().for_each(|x| model.cuboid([x, 0.0, 0.0], [x + 0.06, 0.9, 1.0]));
            model.cuboid([0.0, 0.9, 0.0], [1.0; 3]);
        }
        _ => model.cuboid([0.0; 3], [1.0; 3]),
    }
    model.mesh
}

fn color(picked: &Picked) -> [u8; 3] {
    match picked.property("color") {
        Some(Value::Vector(color)) if color.len() >= 3 => {
            from_fn(|i| (color[i] * 255.0).round() as u8)
        }
        _ => {
            let hash = twox_hash::XxHash3_64::oneshot(picked.asset().as_bytes()).to_le_bytes();
            from_fn(|i| 80 + hash[i] / 2)
        }
    }
}

/// A mesh under construction. Its parts are given in fractions of `bounds`.
struct Model {
    mesh: GlbMesh,
    bounds: Bounds,
    color: [u8; 3],
}

impl Model {
    fn tree(&mut self, crown: &[[f64; 2]]) {
        self.lathe(crown);
        self.color = BARK;
        self.lathe(&[[0.15, -0.1], [0.1, 0.4]]);
    }

    /// Revolves an outline of `[radius, height]` points, listed bottom up, about the vertical axis.
    fn lathe(&mut self, outline: &[[f64; 2]]) {
        let at = |[radius, height]: [f64; 2], side: usize| {
            let (sin, cos) = (TAU * (side % SIDES) as f64 / SIDES as f64).sin_cos();
            [0.5 + radius * sin / 2.0, height, 0.5 + radius * cos / 2.0]
        };
        for (&[low, high], side) in
            outline.array_windows().flat_map(|band| (0..SIDES).map(move |side| (band, side)))
        {
            self.quad([at(low, side), at(low, side + 1), at(high, side + 1), at(high, side)]);
        }
    }

    fn cuboid(&mut self, min: [f64; 3], max: [f64; 3]) {
        for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
            let corners = [[0, 0], [side, 1 - side], [1, 1], [1 - side, side]];
            self.quad(
                corners.map(|[u, v]| from_fn(|i| [min, max][[side, u, v][(i + 3 - axis) % 3]][i])),
            );
        }
    }

    fn quad(&mut self, corners: [[f64; 3]; 4]) {
        let (min, size) = (self.bounds.min, self.bounds.size());
        let [a, b, c, d] = corners.map(|part| from_fn(|i| min[i] + part[i] * size[i]));
        self.triangle([a, b, c]);
        self.triangle([a, c, d]);
    }

    /// Adds a triangle, unless it is degenerate.
    fn triangle(&mut self, corners @ [a, b, c]: [[f64; 3]; 3]) {
        let [u, v] = [b, c].map(|to| from_fn::<_, 3, _>(|i| to[i] - a[i]));
        let normal: [f64; 3] =
            from_fn(|i| u[(i + 1) % 3] * v[(i + 2) % 3] - u[(i + 2) % 3] * v[(i + 1) % 3]);
        let length = normal.iter().map(|v| v * v).sum::<f64>().sqrt();
        for corner in corners.into_iter().filter(|_| length.is_normal()) {
            self.mesh.indices.push(self.mesh.positions.len() as u32);
            self.mesh.positions.push(corner.map(|v| v as f32));
            self.mesh.normals.push(normal.map(|v| (v / length) as f32));
            self.mesh.colors.push(self.color);
        }
    }
}
