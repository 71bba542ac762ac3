//! Shows, places and swings doors.

use serde_json::json;
use wayworld::graph::{Door, DoorId, DoorState, Volume};
use wayworld::search::Walker;
use wayworld::space::Place;
use wayworld::{Result, World};

use super::is_in_reach;
use crate::frame::{Frame, Sent};
use crate::pace::Pace;
use crate::request::Look;
use crate::space::Space;

/// A new door reaches for a wall this many nodes each way, or else spans `OPEN_REACH`.
const WALL_REACH: i32 = 8;
const OPEN_REACH: i32 = 2;
const MAX_SHOWN: usize = 2048;

#[derive(Default)]
pub(super) struct Doors {
    sent: Sent,
    pub(super) pace: Pace,
}

impl Doors {
    pub(super) fn write(&mut self, world: &World, space: &Space, look: &Look, frame: &mut Frame) {
        self.pace.run(|| {
            let state = world.live_state();
            let parts = state.doors().flat_map(|(id, door)| {
                door.volumes().iter().map(move |&volume| (id, door.state(), volume))
            });
            let near = parts.filter(|part| is_in_reach(look, space.node(part.2.min())));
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

/// Adds a shut door across the narrower way at a node, from wall to wall.
pub(super) fn place(world: &mut World, at: Place, along_x: bool) -> Result<()> {
    let axes = if along_x { [[1, 0], [0, 1]] } else { [[0, 1], [1, 0]] };
    let moved = |[x, z]: [i32; 2], by: i32| Place::new(at.x + x * by, at.y, at.z + z * by);
    let rise =
        (1.5 * world.terrain().info().voxel_size() / world.view().grid().height_step()) as i32;
    let is_wall = |place: Place| {
        let floor = world.view().snap(Walker::default(), world.view().grid().position(place));
        floor.ok().flatten().is_none_or(|floor| (floor.y - at.y).abs() > rise)
    };
    let between_walls = |axis: [i32; 2]| {
        let room = |sign: i32| (0..WALL_REACH).find(|by| is_wall(moved(axis, sign * (by + 1))));
        Some((axis, room(-1)?, room(1)?))
    };
    let narrowest = axes.into_iter().filter_map(between_walls).min_by_key(|way| way.1 + way.2);
    let (axis, back, forth) = narrowest.unwrap_or((axes[0], OPEN_REACH, OPEN_REACH));
    let ends =
        [moved(axis, -back).column().at(at.y - rise), moved(axis, forth).column().at(at.y + rise)];
    world.add_door(Door::at(Volume::from(ends)).with_state(DoorState::Closed)).map(drop)
}

/// Opens a door, or shuts it: with its lock, if it has one.
pub(super) fn toggle(world: &mut World, id: DoorId) -> Result<()> {
    let door = world.door(id)?;
    let state = match door.state() {
        DoorState::Open if door.keys().bits() != 0 => DoorState::Locked,
        DoorState::Open => DoorState::Closed,
        _ => DoorState::Open,
    };
    world.set_door(id, state)
}
