//! A heightmap as smooth ground, with a vertex in the middle of each column.

use wayworld::terrain::{Area, Material, Palette};

use super::geometry::Geometry;
use super::patches::Patches;
use crate::space::PageSpace;

/// The depth of the skirt around a block, in strides. It hides cracks beside a coarser block.
const SKIRT_DEPTH: f64 = 3.0;

/// Adds the lowest span of every `stride`th column, up to the first column of the next block.
pub(super) fn draw(
    patches: &Patches,
    area: Area,
    stride: i32,
    space: &PageSpace,
    palette: &Palette,
    geometry: &mut Geometry,
) {
    let side = (area.max[0] + 1 - area.min[0]) / stride;
    let column = |[i, j]: [i32; 2]| [area.min[0] + i * stride, area.min[1] + j * stride];
    let height = |at| patches.spans(column(at)).first().map(|span| space.height(span.top().into()));
    let add_vertex = |geometry: &mut Geometry, at @ [i, j]: [i32; 2], depth: f64| {
        let span = patches.spans(column(at)).first()?;
        let [x, y, z] = space.column_middle(column(at), span.top());
        let fall = |before, after| height(before).unwrap_or(y) - height(after).unwrap_or(y);
        let normal =
            [fall([i - 1, j], [i + 1, j]), f64::from(2 * stride), fall([i, j - 1], [i, j + 1])];
        let length = normal.iter().map(|v| v * v).sum::<f64>().sqrt();
        geometry.normals.push(normal.map(|v| (v / length * 127.0) as i8 as u8));
        let color = palette.material(span.material()).map_or([0; 3], Material::color);
        Some(geometry.add_vertex([x, y - depth, z], color))
    };
    let grid = |count: i32| (0..count).flat_map(move |j| (0..count).map(move |i| [i, j]));
    let vertices = Vec::from_iter(grid(side + 1).map(|at| add_vertex(geometry, at, 0.0)));
    let vertex = |[i, j]: [i32; 2]| vertices[(j * (side + 1) + i) as usize];
    let add_quad = |geometry: &mut Geometry, corners: [Option<u32>; 4]| {
        if let [Some(a), Some(b), Some(c), Some(d)] = corners {
            geometry.add_triangle([a, b, c]);
            geometry.add_triangle([a, c, d]);
        }
    };
    for [i, j] in grid(side) {
        add_quad(geometry, [[i, j], [i, j + 1], [i + 1, j + 1], [i + 1, j]].map(vertex));
    }
    for at in 0..side {
        let next = at + 1;
        let rim = [
            [[at, 0], [next, 0]],
            [[side, at], [side, next]],
            [[next, side], [at, side]],
            [[0, next], [0, at]],
        ];
        for [from, to] in rim {
            let depth = SKIRT_DEPTH * f64::from(stride);
            let [under_from, under_to] = [from, to].map(|at| add_vertex(geometry, at, depth));
            add_quad(geometry, [vertex(from), vertex(to), under_to, under_from]);
        }
    }
}
