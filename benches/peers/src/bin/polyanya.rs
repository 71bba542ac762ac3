//! Times `polyanya` on Recast's polygons, merged as far as they stay convex.
//!
//! Usage: `polyanya POLYGONS PAIRS`. A line of POLYGONS has X Y Z for each corner of a polygon,
//! and a line of PAIRS has X Y Z twice.

use std::collections::HashMap;

use glam::{Vec2, Vec3};
use polyanya::{Mesh, Polygon, Vertex};
use wayworld_peers::{Outcome, answer, prepare, read_rows};

fn main() -> Outcome {
    let (outlines, pairs) = (read_rows::<f32>(1)?, read_rows::<f32>(2)?);
    let mesh = prepare(|| build(&outlines))?;
    answer(&pairs, |pair| {
        let snap = |point: Vec3| mesh.get_closest_point_at_height(point, point.y);
        let [from, to] = [&pair[..3], &pair[3..]].map(Vec3::from_slice);
        Some(mesh.path(snap(from)?, snap(to)?)?.length.into())
    });
    Ok(())
}

fn build(outlines: &[Vec<f32>]) -> Outcome<Mesh> {
    let (mut vertices, mut polygons, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
    for outline in outlines {
        let mut corners = Vec::new();
        // Recast's polygons run the other way round.
        for corner @ [x, _, z] in outline.as_chunks().0.iter().rev() {
            let number = *numbers.entry(corner.map(f32::to_bits)).or_insert_with(|| {
                vertices.push(Vertex::new(Vec2::new(*x, *z), Vec::new()));
                vertices.len() - 1
            });
            vertices[number].polygons.push(polygons.len() as u32);
            corners.push(number as u32);
        }
        polygons.push(Polygon::new(corners, false));
    }
    let mut heights = vec![0.0; vertices.len()];
    numbers.iter().for_each(|([_, y, _], &number)| heights[number] = f32::from_bits(*y));
    let mut mesh = Mesh::new(vertices, polygons)?;
    mesh.layers[0].set_heights(heights)?;
    mesh.reorder_neighbors_ccw_and_fix_corners();
    while mesh.merge_polygons() {}
    mesh.update_is_one_way();
    mesh.bake();
    Ok(mesh)
}
