//! Carries the doors, links and warnings of a level over to the scene that it is added to.

use std::array::from_fn;

use super::geometry::box_triangles;
use super::placed::Frame;
use crate::Result;
use crate::base::space::Transform;
use crate::level::terrain::{Declarations, DoorFootprint, TerrainInfo, raster};

/// The scene rounds heights to its own steps, so doors are extended this many steps up and down.
const DOOR_SLACK_STEPS: i32 = 2;

pub(super) fn carry_over(
    level: &TerrainInfo,
    transform: Transform,
    scene: Frame,
    into: &mut Declarations,
) -> Result<()> {
    let own_units = [level.voxel_size(), level.height_step(), level.voxel_size()];
    let moved = |point: [f64; 3]| -> [f64; 3] {
        let point = transform.apply(from_fn(|axis| point[axis] * own_units[axis]));
        from_fn(|axis| point[axis] / scene.units[axis])
    };
    for door in level.doors() {
        let mut footprint = DoorFootprint::new(door.clone());
        for [min, max] in door.boxes.iter().map(|ends| ends.map(|end| end.map(f64::from))) {
            let mut triangles = box_triangles([min, [max[0] + 1.0, max[1], max[2] + 1.0]]);
            triangles.try_for_each(|triangle| footprint.add(&triangle.map(moved)))?;
        }
        footprint.door.boxes.clear();
        let grown = |[bottom, top]: [i32; 2]| [bottom - DOOR_SLACK_STEPS, top + DOOR_SLACK_STEPS];
        footprint.finish(grown).into_iter().for_each(|door| into.add_door(door));
    }
    for link in level.links() {
        let mut link = link.clone();
        link.ends = link.ends.map(|end| {
            let [x, y, z] = end.map(f64::from);
            let [x, y, z] = moved([x + 0.5, y, z + 0.5]);
            [x.floor() as i32, raster::top_step(y), z.floor() as i32]
        });
        // Costs are in cells, which are about as wide as voxels on either level.
        link.cost = (link.cost * own_units[0] / scene.units[0]).min(1e6);
        into.links.push(link);
    }
    into.warnings.extend_from_slice(level.warnings());
    into.notes.extend_from_slice(level.notes());
    Ok(())
}
