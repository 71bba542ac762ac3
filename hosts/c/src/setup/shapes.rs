//! Parts in the shapes of an engine's colliders.

use wayworld::space::Transform;
use wayworld::terrain::{Heightmap, MaterialId, Palette, Part, Terrain, convex_hull};

use super::part::WwPart;
use crate::boundary::*;
use crate::space::{WwVector, triples_of};

/// A round shape has a corner every 15 degrees, as an obstacle's cylinder has.
const CORNER_DEGREES: usize = 15;
/// The time of a hull grows with the square of its vertices.
const MAX_HULL_VERTICES: usize = 8192;

fn positive(name: &str, length: f64) -> Result<f64> {
    let is_positive = finite(name, length)? > 0.0;
    is_positive
        .then_some(length)
        .ok_or_else(|| invalid(format!("{name} of {length} is not above 0")))
}

fn hull(vertices: Vec<[f64; 3]>) -> Result<Part> {
    let triangles = convex_hull(&vertices);
    Ok(Part::mesh(vertices, triangles)?)
}

/// The library's own trigonometry is the same on every platform, so hashes are too.
fn turned(point: [f64; 3], degrees: [usize; 3]) -> [f64; 3] {
    Transform::at([0.0; 3]).with_degrees(degrees.map(|it| it as f64)).apply(point)
}

/// The hull of some points as they turn about Y, and of their mirror images below the origin.
fn lathe(outline: impl Iterator<Item = [f64; 3]>) -> Result<Part> {
    let ring = |point| (0..360).step_by(CORNER_DEGREES).map(move |yaw| turned(point, [0, yaw, 0]));
    hull(outline.flat_map(ring).flat_map(|[x, y, z]| [[x, y, z], [x, -y, z]]).collect())
}

fn capsule(radius: f64, height: f64) -> Result<Part> {
    let radius = positive("the radius", radius)?;
    let shaft = (positive("the height", height)? / 2.0 - radius).max(0.0);
    let arc = (0..=90).step_by(CORNER_DEGREES).map(|roll| turned([radius, 0.0, 0.0], [0, 0, roll]));
    lathe(arc.map(|[x, y, z]| [x, y + shaft, z]))
}

/// A solid box of this width, height and depth, centred on its position.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_part_box(box_size: WwVector, part: *mut WwPart) -> WwStatus {
    WwPart::create(part, || {
        let sides = <[f64; 3]>::from(box_size);
        sides.iter().try_for_each(|&side| finite("a side of the box", side).map(drop))?;
        let corner =
            |bits: usize| [0, 1, 2].map(|axis| sides[axis] * ((bits >> axis & 1) as f64 - 0.5));
        hull((0..8).map(corner).collect())
    })
}

/// A solid sphere, centred on its position.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_part_sphere(radius: f64, part: *mut WwPart) -> WwStatus {
    WwPart::create(part, || capsule(radius, 2.0 * radius))
}

/// A solid upright capsule, centred on its position. Its `height` includes both caps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_part_capsule(radius: f64, height: f64, part: *mut WwPart) -> WwStatus {
    WwPart::create(part, || capsule(radius, height))
}

/// A solid upright cylinder, centred on its position.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_part_cylinder(radius: f64, height: f64, part: *mut WwPart) -> WwStatus {
    WwPart::create(part, || {
        let rim = [positive("the radius", radius)?, positive("the height", height)? / 2.0, 0.0];
        lathe([rim].into_iter())
    })
}

/// The solid convex hull of up to 8,192 vertices, with three `positions` for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_part_convex(
    positions: *const f32,
    positions_count: usize,
    part: *mut WwPart,
) -> WwStatus {
    WwPart::create(part, || {
        let positions = slice(positions, positions_count)?;
        let vertices = triples_of(positions, "vertex")?;
        if vertices.len() > MAX_HULL_VERTICES {
            let message = format!("a hull has at most {MAX_HULL_VERTICES} vertices");
            return Err(Failure(WwStatus::Limit, message));
        }
        positions.iter().try_for_each(|&it| finite("a vertex", it.into()).map(drop))?;
        hull(vertices.iter().map(|vertex| vertex.map(f64::from)).collect())
    })
}

/// An engine's terrain: `heights` in world units, in rows of `width` along X and `spacing` apart,
/// the first at its position. `holes` has a byte for each height, and one that is not 0 leaves out
/// the square on that corner's +X and +Z side. For oblong squares, scale the instance.
/// Optional: `holes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_part_heights(
    width: u32,
    heights: *const f32,
    heights_count: usize,
    spacing: f64,
    holes: *const u8,
    holes_count: usize,
    part: *mut WwPart,
) -> WwStatus {
    WwPart::create(part, || {
        let spacing = positive("the spacing", spacing)?;
        let in_voxels = slice(heights, heights_count)?.iter().map(|&it| f64::from(it) / spacing);
        let mut map = Heightmap::new(width, in_voxels)?.with_voxel_size(spacing);
        if holes_count > 0 {
            let material = |&hole| if hole == 0 { MaterialId::GROUND } else { MaterialId::AIR };
            map = map.with_materials(
                Palette::default(),
                slice(holes, holes_count)?.iter().map(material),
            )?;
        }
        Ok(map.to_part()?)
    })
}
