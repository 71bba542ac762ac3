//! A mesh's own triangles.

use wayworld::terrain::{Area, Material, PATCH_SIDE, Palette, Patch, PatchKey};

use super::geometry::Geometry;
use crate::space::PageSpace;

/// How far a floor may be from the triangle that makes it, in height steps.
const FLOOR_TOLERANCE: f64 = 24.0;

/// Adds the triangles of a patch. They are clipped to the patch, since its neighbours list them
/// too, and edited columns are cut out.
pub(super) fn draw(
    (key, patch): &(PatchKey, Patch),
    space: &PageSpace,
    palette: &Palette,
    geometry: &mut Geometry,
) {
    let intact = Vec::from_iter(key.columns().filter(|&column| patch.has_triangles_at(column)));
    let pieces = match intact.len() == (PATCH_SIDE * PATCH_SIDE) as usize {
        true => vec![&intact[..]],
        false => intact.chunk_by(|a, b| [a[0] + 1, a[1]] == *b).collect(),
    };
    let [left, _, north] = space.offset();
    for piece in pieces {
        let area = Area { min: piece[0], max: piece[piece.len() - 1] };
        for (triangle, material) in patch.triangles() {
            let mut corners = clip_to(area, triangle.to_vec());
            for corner in &mut corners {
                *corner = [corner[0] - left, space.height(corner[1]), corner[2] - north];
            }
            let color = palette.material(material).map_or([0; 3], Material::color);
            geometry.add_polygon(&corners, color);
        }
    }
}

/// Clips a polygon to an area with the Sutherland–Hodgman algorithm.
fn clip_to(area: Area, mut polygon: Vec<[f64; 3]>) -> Vec<[f64; 3]> {
    let [min, max] = [area.min, area.max.map(|v| v + 1)].map(|corner| corner.map(f64::from));
    for (axis, limit, inward) in
        [(0, min[0], 1.0), (0, max[0], -1.0), (2, min[1], 1.0), (2, max[1], -1.0)]
    {
        let mut kept = Vec::new();
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let [from_depth, to_depth] = [from, to].map(|corner| (corner[axis] - limit) * inward);
            if from_depth >= 0.0 {
                kept.push(from);
            }
            if from_depth * to_depth < 0.0 {
                let part = from_depth / (from_depth - to_depth);
                kept.push([0, 1, 2].map(|i| from[i] + (to[i] - from[i]) * part));
            }
        }
        polygon = kept;
    }
    polygon
}

/// Where a triangle passes through a vertical line.
pub(super) struct Crossing {
    /// In height steps.
    pub(super) height: f64,
    pub(super) faces_up: bool,
}

/// The triangles over and under a point, whose coordinates are in voxel columns.
pub(super) fn crossings(patch: &Patch, [x, z]: [f64; 2]) -> impl Iterator<Item = Crossing> {
    patch.triangles().filter_map(move |(corners, _)| {
        let weights = [[1, 2], [2, 0], [0, 1]].map(|[a, b]| {
            let [a, b] = [corners[a], corners[b]];
            (a[2] - z) * (b[0] - x) - (a[0] - x) * (b[2] - z)
        });
        let total: f64 = weights.iter().sum();
        (total != 0.0 && weights.iter().all(|weight| weight * total >= 0.0)).then(|| Crossing {
            height: (0..3).map(|i| weights[i] * corners[i][1]).sum::<f64>() / total,
            faces_up: total > 0.0,
        })
    })
}

/// Whether a floor is the top side of a ceiling: every triangle there faces down. The point is in
/// voxel columns and height steps.
pub(crate) fn stands_on_ceiling(patch: &Patch, [x, y, z]: [f64; 3]) -> bool {
    let is_near = |crossing: &Crossing| (crossing.height - y).abs() <= FLOOR_TOLERANCE;
    let faces_up = crossings(patch, [x, z]).filter(is_near).map(|crossing| crossing.faces_up);
    faces_up.max() == Some(false)
}
