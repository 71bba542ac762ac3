//! The doors and links that a level comes with.

use wayworld::space::MAX_COORDINATE;
use wayworld::terrain::{DeclaredDoor, DeclaredLink, Patch, PatchKey, Terrain, TerrainInfo};

use super::level::{Level, WwLevel};
use crate::boundary::*;
use crate::land::links::WwLinkKind;
use crate::space::WwVector;

/// A box that ends on the side of a voxel must not reach the next through rounding.
const SLIVER: f64 = 1e-9;

impl Level {
    fn declare(&mut self, door: Option<DeclaredDoor>, link: Option<DeclaredLink>) -> Result {
        match self {
            Self::Packed(..) => {
                return Err(invalid("a pack has the doors and links that it was baked with"));
            }
            Self::Declaring(_, doors, links) => {
                doors.extend(door);
                links.extend(link);
            }
            _ => {
                let shape = std::mem::replace(self, Self::Fixed(self.terrain()));
                *self =
                    Self::Declaring(Box::new(shape), Vec::from_iter(door), Vec::from_iter(link));
            }
        }
        Ok(())
    }
}

/// A point in voxel columns and height steps.
fn in_voxels(point: WwVector, level: &TerrainInfo) -> Result<[f64; 3]> {
    let scaled =
        [point.x / level.voxel_size(), point.y / level.height_step(), point.z / level.voxel_size()];
    let is_in_range = scaled.iter().all(|it| it.abs() < MAX_COORDINATE.into());
    is_in_range
        .then_some(scaled)
        .ok_or_else(|| invalid(format!("{:?} is out of range", <[f64; 3]>::from(point))))
}

/// The floor of a point's column that is nearest to the point.
fn floor_near(point: WwVector, level: &dyn Terrain) -> Result<[i32; 3]> {
    let ([x, y, z], mut patch) =
        (in_voxels(point, level.info())?.map(|it| it.floor() as i32), Patch::default());
    level.read(PatchKey::containing(x, z), &mut patch)?;
    let (spans, palette) = (patch.column(x, z), level.info().palette());
    let solids = Vec::from_iter(
        spans.iter().filter(|it| palette.material(it.material()).is_some_and(|it| it.is_solid())),
    );
    let tops = solids.iter().map(|span| span.top());
    let floors = tops.filter(|&top| solids.iter().all(|span| span.bottom() != top));
    let floor = floors.min_by_key(|floor| floor.abs_diff(y));
    floor
        .map(|floor| [x, floor, z])
        .ok_or_else(|| invalid(format!("the level has no floor at X {}, Z {}", point.x, point.z)))
}

/// Declares a door that every world of the level starts with, and that its pack stores. It has two
/// `corners` in world units for each of its boxes; on a tile map a tile is one unit. With a `key` it
/// starts locked, and otherwise open unless it is `closed`.
/// Optional: `key`, `closed`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_add_door(
    level: WwLevel,
    name: *const c_char,
    corners: *const WwVector,
    corners_count: usize,
    key: *const c_char,
    closed: bool,
) -> WwStatus {
    level.write(|level| {
        let (boxes @ [_, ..], []) = slice(corners, corners_count)?.as_chunks::<2>() else {
            return Err(invalid(format!(
                "a door has two corners for each box, not {corners_count} in all"
            )));
        };
        let terrain = level.shape().terrain();
        let info = terrain.info();
        let mut door = DeclaredDoor::new(text(name)?)
            .with_closed(closed)
            .maybe(text_if_any(key)?, DeclaredDoor::with_key);
        for &[corner, other] in boxes {
            let (corner, other) = (in_voxels(corner, info)?, in_voxels(other, info)?);
            let [min, max] =
                [f64::min, f64::max].map(|of| [0, 1, 2].map(|axis| of(corner[axis], other[axis])));
            let first = |axis: usize| (min[axis] + SLIVER).floor() as i32;
            let last = |axis: usize| ((max[axis] - SLIVER).floor() as i32).max(first(axis));
            // As for a door that is added to a world, its floors start half a voxel under it.
            let lowest = (min[1] - f64::from(info.steps_per_voxel()) / 2.0).ceil() as i32;
            let highest = ((max[1] + SLIVER).floor() as i32).max(lowest);
            door = door.with_box([first(0), lowest, first(2)], [last(0), highest, last(2)]);
        }
        level.declare(Some(door), None)
    })
}

/// Declares a link likewise, between the floors that are nearest above or below two points. Add
/// those floors first. Its `cost` is in cells, and its kind is no custom one.
/// Optional: `one_way`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_add_link(
    level: WwLevel,
    name: *const c_char,
    start: WwVector,
    end: WwVector,
    kind: MaybeUninit<WwLinkKind>,
    cost: f64,
    one_way: bool,
) -> WwStatus {
    level.write(|level| {
        let kind = match code(kind)? {
            WwLinkKind::Ladder => "ladder",
            WwLinkKind::Jump => "jump",
            WwLinkKind::Lift => "lift",
            WwLinkKind::Teleport => "teleport",
            WwLinkKind::Custom => return Err(invalid("a level declares no link of a custom kind")),
        };
        let terrain = level.shape().terrain();
        let link = DeclaredLink::new(
            text(name)?,
            floor_near(start, &*terrain)?,
            floor_near(end, &*terrain)?,
        );
        level.declare(None, Some(link.with_kind(kind).with_cost(cost).with_two_way(!one_way)))
    })
}
