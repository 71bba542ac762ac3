//! Checking a route that someone else has found.

use wayworld::search::{Fault, IllegalStep};

use super::profile::WwWalker;
use crate::boundary::*;
use crate::space::{WwPlace, WwRegionKey};
use crate::world::WwWorld;

/// Why a step can't be taken.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "zeroed structs hold it")]
pub enum WwFault {
    /// Every step can.
    None,
    /// The walker can't stand there.
    NoNode,
    /// No exit or link leads there from the place before.
    NoExit,
    /// A block, or a one-way door, is in the way.
    Blocked,
    /// A door refuses the walker.
    Door,
    /// The place is in a region that is not loaded.
    NotLoaded,
}

/// A route's cost, or its first illegal step.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwCheck {
    /// What is wrong, if anything.
    pub fault: WwFault,
    /// The position in the route of the place that the step should end on.
    pub step: u32,
    /// That place.
    pub place: WwPlace,
    /// The region that is not loaded.
    pub region: WwRegionKey,
    /// The door that refuses.
    pub door: WwDoorId,
    /// The cost of a legal route in cells, from `ww_world_check_route`.
    pub cost: f64,
}
zero_by_default!(WwCheck);

impl WwCheck {
    pub(crate) fn new(checked: std::result::Result<f64, IllegalStep>, stamp: Stamp) -> Self {
        let illegal = match checked {
            Ok(cost) => return Self { cost, ..Self::default() },
            Err(illegal) => illegal,
        };
        let at = Self { step: illegal.step as u32, place: illegal.place.into(), ..Self::default() };
        match illegal.fault {
            Fault::NoNode => Self { fault: WwFault::NoNode, ..at },
            Fault::NoExit => Self { fault: WwFault::NoExit, ..at },
            Fault::Door(door) => Self { fault: WwFault::Door, door: stamp.give(door), ..at },
            Fault::NotLoaded(key) => Self { fault: WwFault::NotLoaded, region: key.into(), ..at },
            Fault::Blocked => Self { fault: WwFault::Blocked, ..at },
            _ => Self { fault: WwFault::Blocked, ..at },
        }
    }
}

/// Walks a list of places, as a server does with a client's route.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_check_route(
    world: WwWorld,
    places: *const WwPlace,
    places_count: usize,
    walker: WwWalker,
    check: *mut WwCheck,
    size: usize,
) -> WwStatus {
    world.query(|world, stamp| {
        let places = Vec::from_iter(slice(places, places_count)?.iter().map(|&place| place.into()));
        put_sized(
            check,
            size,
            WwCheck::new(world.view().check_route(walker.into(), &places)?, stamp),
        )
    })
}
