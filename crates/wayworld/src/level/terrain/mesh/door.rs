//! Finds the columns that a door made of triangles covers.

use std::collections::BTreeMap;

use super::raster::{area_under, rasterize};
use crate::base::space::MAX_COORDINATE;
use crate::level::terrain::{Area, DeclaredDoor, Triangle};
use crate::{Error, Result};

/// The most voxel columns along a side of one door.
const MAX_DOOR_SIDE: u32 = 1024;

pub(crate) struct DoorFootprint {
    pub door: DeclaredDoor,
    /// For each row, the first and last column under the door.
    pub rows: BTreeMap<i32, [i32; 2]>,
    bottom: i32,
    top: i32,
    area: Option<Area>,
}

impl DoorFootprint {
    pub(crate) fn new(door: DeclaredDoor) -> Self {
        Self { door, rows: BTreeMap::new(), bottom: i32::MAX, top: i32::MIN, area: None }
    }

    pub(crate) fn add(&mut self, triangle: &Triangle) -> Result<()> {
        let refusal = |cause| Error::limit(format!("door `{}` is {cause}", self.door.name()));
        if !triangle.as_flattened().iter().all(|v| v.abs() < MAX_COORDINATE.into()) {
            return Err(refusal("out of range".into()));
        }
        let area = area_under(triangle);
        let whole = *self.area.insert(self.area.map_or(area, |whole| whole.union(area)));
        if whole.longest_side() > MAX_DOOR_SIDE {
            return Err(refusal(format!("over {MAX_DOOR_SIDE} voxels across")));
        }
        rasterize(triangle, area, |[x, z], span| {
            let row = self.rows.entry(z).or_insert([x; 2]);
            *row = [row[0].min(x), row[1].max(x)];
            (self.bottom, self.top) = (self.bottom.min(span.start), self.top.max(span.end));
        });
        Ok(())
    }

    /// The finished door, unless it covers nothing. `floors` maps the bottom and top of the door's
    /// triangles to the lowest and highest floor that the door covers.
    pub(crate) fn finish(self, floors: impl FnOnce([i32; 2]) -> [i32; 2]) -> Option<DeclaredDoor> {
        let [bottom, top] = (!self.rows.is_empty()).then(|| floors([self.bottom, self.top]))?;
        let with_row = |door: DeclaredDoor, (z, [first, last]): (i32, [i32; 2])| {
            door.with_box([first, bottom, z], [last, top, z])
        };
        Some(self.rows.into_iter().fold(self.door, with_row))
    }
}
