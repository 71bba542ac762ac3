//! Doors and keys.

use wayworld::graph::{Door, DoorState, Keys};

use crate::boundary::*;
use crate::space::{WwVector, WwVolume, corners, direction};
use crate::world::WwWorld;

/// Whom a door lets in.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwDoorState {
    /// Everyone.
    Open,
    /// Nobody.
    Closed,
    /// Those who hold all of its keys; nobody if it has none.
    Locked,
}
codes!(WwDoorState::Locked);

impl From<WwDoorState> for DoorState {
    fn from(state: WwDoorState) -> Self {
        match state {
            WwDoorState::Open => Self::Open,
            WwDoorState::Closed => Self::Closed,
            WwDoorState::Locked => Self::Locked,
        }
    }
}

impl From<DoorState> for WwDoorState {
    fn from(state: DoorState) -> Self {
        match state {
            DoorState::Open => Self::Open,
            DoorState::Locked => Self::Locked,
            DoorState::Closed => Self::Closed,
            _ => Self::Closed,
        }
    }
}

/// Who may enter a door. Whoever is inside can always leave.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwDoor {
    pub size: u32,
    /// The state that it starts in: open by default.
    pub state: MaybeUninit<WwDoorState>,
    /// The keys of its lock, a bit each. They count only while its state is locked.
    pub keys: u64,
    /// What walkers that force doors pay to enter it while it is shut, or -1 if they can't.
    pub force_cost: f64,
    /// It is entered only by steps less than 90 degrees from this direction, unless that is -1.
    pub one_way: i32,
}

impl Default for WwDoor {
    fn default() -> Self {
        let state = MaybeUninit::new(WwDoorState::Open);
        Self { size: size_of::<Self>() as u32, state, keys: 0, force_cost: -1.0, one_way: -1 }
    }
}

/// Gives a `WwDoor` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_door_init(defaults: *mut WwDoor, size: usize) {
    init(defaults, size);
}

/// Adds a door on the nodes in some boxes.
/// Optional: `door`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_add_door(
    world: WwWorld,
    volumes: *const WwVolume,
    volumes_count: usize,
    door: *const WwDoor,
    id: *mut WwDoorId,
) -> WwStatus {
    add_door(world, door, id, || {
        let [first, rest @ ..] = slice(volumes, volumes_count)? else {
            return Err(invalid("a door needs at least one box"));
        };
        Ok(rest.iter().fold(Door::at(*first), |door, &volume| door.and(volume)))
    })
}

/// Adds a door on the cells that the box between two points overlaps, with the floors from half a
/// cell under it up to its top.
/// Optional: `door`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_add_door_box(
    world: WwWorld,
    corner: WwVector,
    other: WwVector,
    door: *const WwDoor,
    id: *mut WwDoorId,
) -> WwStatus {
    add_door(world, door, id, || Ok(Door::at(corners(corner, other))))
}

unsafe fn add_door(
    world: WwWorld,
    door: *const WwDoor,
    id: *mut WwDoorId,
    shape: impl FnOnce() -> Result<Door>,
) -> WwStatus {
    world.change(|world, stamp| {
        let WwDoor { state, keys, force_cost, one_way, .. } = sized_or_default(door)?;
        let mut door = shape()?.needs(Keys::from_bits(keys)).with_state(code(state)?.into());
        if force_cost != -1.0 {
            door = door.with_force_cost(force_cost);
        }
        if one_way != -1 {
            door = door.with_one_way(direction(world.view().grid().lattice(), one_way)?);
        }
        put(id, stamp.give_new(world.add_door(door)?, |id| world.remove_door(id))?)
    })
}

/// Opens, closes or locks a door.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_set_door(
    world: WwWorld,
    door: WwDoorId,
    state: MaybeUninit<WwDoorState>,
) -> WwStatus {
    world.change(|world, stamp| Ok(world.set_door(stamp.take(door)?, code(state)?.into())?))
}

/// Takes a door away.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_remove_door(world: WwWorld, door: WwDoorId) -> WwStatus {
    world.change(|world, stamp| Ok(world.remove_door(stamp.take(door)?)?))
}

/// A door's state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_door_state(
    world: WwWorld,
    door: WwDoorId,
    state: *mut WwDoorState,
) -> WwStatus {
    world.query(|world, stamp| put(state, world.door(stamp.take(door)?)?.state().into()))
}

/// The level's first door with this name, if there is one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_door_named(
    world: WwWorld,
    name: *const c_char,
    door: *mut WwDoorId,
    found: *mut bool,
) -> WwStatus {
    world.query(|world, stamp| {
        put_found(door, found, world.door_named(text(name)?).map(|id| stamp.give(id)))
    })
}

/// The bit of the key of this name, if the level's doors need one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_key_named(
    world: WwWorld,
    name: *const c_char,
    key: *mut u64,
    found: *mut bool,
) -> WwStatus {
    world.query(|world, _| put_found(key, found, world.key_named(text(name)?).map(Keys::bits)))
}
