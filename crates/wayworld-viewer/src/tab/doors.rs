//! Places, toggles and removes doors.

use std::collections::HashSet;

use wayworld::bake::Body;
use wayworld::graph::{Door, DoorId, DoorState, Volume};
use wayworld::search::Walker;
use wayworld::space::{Column, Place};
use wayworld::{Result, World};

/// How far to each side a new door looks for a wall, in cells.
const WALL_REACH: i32 = 40;
/// How far to each side a door reaches if it finds no wall there, in cells.
const OPEN_REACH: i32 = 2;
/// The thickest wall, in cells, in which a gap is recognised as a doorway.
const WALL_DEPTH: i32 = 8;

/// What the door tool finds at a node.
pub(super) enum Doorway {
    Taken(DoorId),
    /// The places of a new door.
    Free(Volume),
}

/// The extent of the floor through a column, along one axis.
#[derive(Clone, Copy)]
struct Width {
    /// The number of nodes before a wall in each direction, or `None` if no wall is in reach.
    back: Option<i32>,
    forth: Option<i32>,
}

impl Width {
    fn nodes(self) -> i32 {
        self.back.unwrap_or(2 * WALL_REACH) + self.forth.unwrap_or(2 * WALL_REACH)
    }
}

/// The door near `at`, or the volume for a new one. A new door goes from wall to wall across a gap,
/// or else where the walls are closest. With no wall in reach, `along_x` says which way it runs.
pub(super) fn doorway(
    world: &World,
    (walker, body): (Walker, &Body),
    at: Place,
    along_x: bool,
) -> Result<Doorway> {
    let (grid, reach, mut nodes) = (world.grid(), WALL_REACH + 1, Vec::new());
    // A floor that is higher or lower than this, in height steps, counts as a wall.
    let rise = (body.climb().max(grid.cell()) / grid.height_step()) as i32;
    let near = |by: i32| Place::new(at.x + by * reach, at.y + by * rise, at.z + by * reach);
    world.view().inspect_nodes(walker, Volume::new(near(-1), near(1)), &mut nodes)?;
    let floors: HashSet<Column> = nodes.iter().map(|node| node.place.column()).collect();
    let moved = |[x, z]: [i32; 2], along: i32, aside: i32| {
        Column::new(at.x + x * along + z * aside, at.z + z * along + x * aside)
    };
    let width = |axis: [i32; 2], aside: i32| {
        let before_wall = |sign: i32| {
            (0..WALL_REACH).find(|count| !floors.contains(&moved(axis, sign * (count + 1), aside)))
        };
        Width { back: before_wall(-1), forth: before_wall(1) }
    };
    let rank = |axis: [i32; 2]| {
        let own = width(axis, 0).nodes();
        let widens = |sign: i32| {
            let ahead = (1..=WALL_DEPTH).map(|aside| sign * aside);
            let mut ahead = ahead.take_while(|&aside| floors.contains(&moved(axis, 0, aside)));
            ahead.any(|aside| width(axis, aside).nodes() > own + 1)
        };
        (!(widens(-1) && widens(1)), own)
    };
    let axes = if along_x { [[1, 0], [0, 1]] } else { [[0, 1], [1, 0]] };
    let axis = if rank(axes[1]) < rank(axes[0]) { axes[1] } else { axes[0] };
    // A wide body's nodes end a radius short of the wall.
    let (Width { back, forth }, margin) = (width(axis, 0), (body.radius() / grid.cell()) as i32);
    let [back, forth] = [back, forth].map(|nodes| nodes.map_or(OPEN_REACH, |it| it + margin));
    let places =
        Volume::new(moved(axis, -back, 0).at(at.y - rise), moved(axis, forth, 0).at(at.y + rise));

    Ok(door_near(world, at, 1 + margin, rise).map_or(Doorway::Free(places), Doorway::Taken))
}

/// The nearest door within `reach` columns and `rise` height steps of a node. A click at a door's
/// foot means that door, since a second one would keep the doorway shut when the first is opened.
fn door_near(world: &World, at: Place, reach: i32, rise: i32) -> Option<DoorId> {
    let away = |&places: &Volume| {
        let (min, max) = (places.min(), places.max());
        let gap = |own: i32, min: i32, max: i32| own.abs_diff(own.clamp(min, max));
        let columns = gap(at.x, min.x, max.x).max(gap(at.z, min.z, max.z));
        (columns <= reach as u32 && gap(at.y, min.y, max.y) <= rise as u32).then_some(columns)
    };
    let state = world.live_state();
    let near = state
        .doors()
        .filter_map(|(id, it)| Some((it.volumes().iter().filter_map(away).min()?, id)));
    near.min().map(|(_, id)| id)
}

/// Places a shut door, or toggles the one that is there. With `removes`, it only removes one.
pub(super) fn click(world: &mut World, doorway: Doorway, removes: bool) -> Result<()> {
    match doorway {
        Doorway::Taken(id) if removes => world.remove_door(id),
        Doorway::Taken(id) => swing(world, id),
        Doorway::Free(_) if removes => Ok(()),
        Doorway::Free(places) => {
            world.add_door(Door::at(places).with_state(DoorState::Closed)).map(drop)
        }
    }
}

/// Opens a shut door, and shuts an open one. A door that has keys is locked as it shuts.
fn swing(world: &mut World, id: DoorId) -> Result<()> {
    let door = world.door(id)?;
    let state = match door.state() {
        DoorState::Open if door.keys().bits() != 0 => DoorState::Locked,
        DoorState::Open => DoorState::Closed,
        _ => DoorState::Open,
    };
    world.set_door(id, state)
}
