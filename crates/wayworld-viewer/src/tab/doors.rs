//! Shows, places and swings doors.

use serde_json::json;
use wayworld::graph::{Door, DoorId, DoorState, Volume};
use wayworld::search::Walker;
use wayworld::space::Place;
use wayworld::{Result, World};

use crate::frame::{Frame, LastSent};
use crate::request::Look;
use crate::space::PageSpace;
use crate::throttle::Throttle;

/// How many nodes to each side a new door looks for a wall.
const WALL_REACH: i32 = 8;
/// How many nodes to each side a door covers if it finds no walls.
const OPEN_REACH: i32 = 2;
const MAX_SHOWN: usize = 2048;

#[derive(Default)]
pub(super) struct Doors {
    sent: LastSent,
    pub(super) throttle: Throttle,
}

impl Doors {
    pub(super) fn write(
        &mut self,
        world: &World,
        space: &PageSpace,
        look: &Look,
        frame: &mut Frame,
    ) {
        self.throttle.run(|| {
            let state = world.live_state();
            let parts = state.doors().flat_map(|(id, door)| {
                door.volumes().iter().map(move |&volume| (id, door.state(), volume))
            });
            let near = parts.filter(|&(_, _, volume)| look.reaches(space.node(volume.min())));
            let doors = Vec::from_iter(near.take(MAX_SHOWN).map(|(id, state, volume)| {
                let [min, max] = [volume.min(), volume.max()].map(|place| space.node(place));
                json!({ "id": id, "state": state, "min": min, "max": max })
            }));
            if self.sent.is_new(&doors) {
                frame.set("doors", doors);
            }
        });
    }
}

/// Where a door could stand: along an axis `[x, z]`, this many nodes to each side of the click.
struct Doorway {
    axis: [i32; 2],
    back: i32,
    forth: i32,
}

/// Adds a shut door at a node, from wall to wall along the axis where the walls are closer.
pub(super) fn place(world: &mut World, at: Place, along_x: bool) -> Result<()> {
    let axes = if along_x { [[1, 0], [0, 1]] } else { [[0, 1], [1, 0]] };
    let moved = |[x, z]: [i32; 2], by: i32| Place::new(at.x + x * by, at.y, at.z + z * by);
    let view = world.view();
    // A floor that is higher or lower than this, in height steps, counts as a wall.
    let rise = (1.5 * world.terrain().info().voxel_size() / view.grid().height_step()) as i32;
    let nodes_before_wall = |axis: [i32; 2], sign: i32| -> Result<Option<i32>> {
        for count in 0..WALL_REACH {
            let next = moved(axis, sign * (count + 1));
            let floor = view.snap(Walker::default(), view.grid().position(next))?;
            let floor = floor.filter(|floor| floor.column() == next.column());
            if floor.is_none_or(|floor| (floor.y - at.y).abs() > rise) {
                return Ok(Some(count));
            }
        }
        Ok(None)
    };
    let mut doorways = Vec::new();
    for axis in axes {
        let walls = nodes_before_wall(axis, -1)?.zip(nodes_before_wall(axis, 1)?);
        doorways.extend(walls.map(|(back, forth)| Doorway { axis, back, forth }));
    }
    let narrowest = doorways.into_iter().min_by_key(|way| way.back + way.forth);
    let Doorway { axis, back, forth } =
        narrowest.unwrap_or(Doorway { axis: axes[0], back: OPEN_REACH, forth: OPEN_REACH });
    let ends =
        [moved(axis, -back).column().at(at.y - rise), moved(axis, forth).column().at(at.y + rise)];
    world.add_door(Door::at(Volume::from(ends)).with_state(DoorState::Closed)).map(drop)
}

/// Opens a shut door, and shuts an open one. A door that has keys is locked as it shuts.
pub(super) fn toggle(world: &mut World, id: DoorId) -> Result<()> {
    let door = world.door(id)?;
    let state = match door.state() {
        DoorState::Open if door.keys().bits() != 0 => DoorState::Locked,
        DoorState::Open => DoorState::Closed,
        _ => DoorState::Open,
    };
    world.set_door(id, state)
}
