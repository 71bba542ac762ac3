//! Who stands where.

use wayworld::crowd::Occupant;
use wayworld::space::Location;

use crate::boundary::*;
use crate::space::{WwPlace, WwVector};
use crate::world::WwWorld;

/// What stands on a node.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwOccupantKind {
    /// Nothing.
    None,
    /// A fixture of the game's, which is listed only while its region is loaded.
    Static,
    /// An entity of the game's.
    Entity,
    /// An agent.
    Agent,
}
codes!(WwOccupantKind::Agent);

/// Something that stands on a node.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwOccupant {
    /// What it is.
    pub kind: MaybeUninit<WwOccupantKind>,
    /// The bits of an agent's id, or else any number that the game likes.
    pub id: u64,
}

impl WwOccupant {
    pub(super) fn new(occupant: Occupant, stamp: Stamp) -> Self {
        let (kind, id) = match occupant {
            Occupant::Static(id) => (WwOccupantKind::Static, id),
            Occupant::Entity(id) => (WwOccupantKind::Entity, id),
            Occupant::Agent(id) => (WwOccupantKind::Agent, stamp.give(id).bits),
            _ => (WwOccupantKind::None, 0),
        };
        Self { kind: MaybeUninit::new(kind), id }
    }

    pub(super) fn take(self, stamp: Stamp) -> Result<Occupant> {
        match code(self.kind)? {
            WwOccupantKind::None => Err(invalid("an occupant needs a kind")),
            WwOccupantKind::Static => Ok(Occupant::Static(self.id)),
            WwOccupantKind::Entity => Ok(Occupant::Entity(self.id)),
            WwOccupantKind::Agent => Ok(Occupant::Agent(stamp.take(WwAgentId { bits: self.id })?)),
        }
    }
}

/// An occupant, and where it is.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwNearby {
    /// Who it is.
    pub occupant: WwOccupant,
    /// Where it stands.
    pub place: WwPlace,
}

/// Puts an entity or a static of the game's own on a place, or moves it there.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_set_occupant(
    world: WwWorld,
    occupant: WwOccupant,
    place: WwPlace,
) -> WwStatus {
    world.change(|world, stamp| Ok(world.set_occupant(occupant.take(stamp)?, Some(place.into()))?))
}

/// Puts an entity or a static of the game's own on the node of a point, or moves it there. For a
/// static, that node must be loaded.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_set_occupant_at(
    world: WwWorld,
    occupant: WwOccupant,
    position: WwVector,
) -> WwStatus {
    world.change(|world, stamp| Ok(world.set_occupant_at(occupant.take(stamp)?, position.into())?))
}

/// Takes an entity or a static away.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_remove_occupant(world: WwWorld, occupant: WwOccupant) -> WwStatus {
    world.change(|world, stamp| Ok(world.set_occupant(occupant.take(stamp)?, None)?))
}

/// Takes every entity of the game's own away.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_clear_entities(world: WwWorld) -> WwStatus {
    world.change(|world, _| {
        world.clear_entities();
        Ok(())
    })
}

/// The occupants within `range` world units of a place as of the last tick, the nearest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_occupants_within(
    world: WwWorld,
    center: WwPlace,
    range: f64,
    occupants: *mut WwNearby,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    within(world, center.into(), range, (occupants, item_size, capacity, count))
}

/// The occupants within `range` world units of a point as of the last tick, the nearest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_occupants_around(
    world: WwWorld,
    center: WwVector,
    range: f64,
    occupants: *mut WwNearby,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    within(world, center.into(), range, (occupants, item_size, capacity, count))
}

/// The occupants of a place as of the last tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_occupants_on(
    world: WwWorld,
    place: WwPlace,
    occupants: *mut WwOccupant,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, stamp| {
        let all = world.crowd().occupancy().at(place).map(|it| WwOccupant::new(it, stamp));
        put_list((occupants, capacity, count), Vec::from_iter(all))
    })
}

/// The occupants of a point's node as of the last tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_occupants_at(
    world: WwWorld,
    position: WwVector,
    occupants: *mut WwOccupant,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, stamp| {
        let all = world.crowd().occupancy().at_point(world.view(), position.into())?;
        put_list(
            (occupants, capacity, count),
            Vec::from_iter(all.map(|it| WwOccupant::new(it, stamp))),
        )
    })
}

/// How many are on a place as of the last tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_occupant_count(
    world: WwWorld,
    place: WwPlace,
    occupants: *mut u16,
) -> WwStatus {
    world.query(|world, _| put(occupants, world.occupant_count(place)))
}

/// Where an occupant is as of the last tick, if it is in the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_place_of(
    world: WwWorld,
    occupant: WwOccupant,
    place: *mut WwPlace,
    found: *mut bool,
) -> WwStatus {
    world.query(|world, stamp| {
        put_found(
            place,
            found,
            world.crowd().occupancy().place_of(occupant.take(stamp)?).map(Into::into),
        )
    })
}

unsafe fn within(
    world: WwWorld,
    center: Location,
    range: f64,
    list: (*mut WwNearby, usize, usize, *mut usize),
) -> WwStatus {
    world.query(|world, stamp| {
        let mut found = Vec::new();
        world.crowd().occupancy().within(center, range, &mut found)?;
        let all = found.into_iter().map(|(occupant, place)| WwNearby {
            occupant: WwOccupant::new(occupant, stamp),
            place: place.into(),
        });
        put_sized_list(list, all)
    })
}
