//! Doors and keys.

use std::ops::BitOr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use serde::{Deserialize, Serialize};

use super::link::check_extra_cost;
use super::{Volume, turned_box};
use crate::Result;
use crate::base::id::{Id, kind};
use crate::base::setters::{getters, setters};
use crate::base::space::{Bounds, Column, Direction, Grid, Lattice, Place, Transform};

/// A door that has been added.
pub type DoorId = Id<kind::Door>;

/// A set of up to 64 keys, a bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Keys(u64);

impl Keys {
    /// No key.
    pub const NONE: Self = Self(0);

    /// The set with these bits.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// The set's bits.
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// Whether it has every key of `other`.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Keys {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Whom a door lets in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DoorState {
    /// Everyone.
    Open,
    /// Nobody.
    Closed,
    /// Those who hold all of its keys; nobody if it has none.
    Locked,
}

/// A set of nodes that characters may enter only as the door's state allows. Whoever is inside can
/// always leave. Where doors overlap, all of them must let a character in.
///
/// A body that is wider than a cell keeps its radius from a door that would refuse it, so it can't
/// slip between two shut doors. For that purpose a door is at least as tall as the body.
///
/// ```
/// use wayworld::graph::{Door, Keys, Volume};
/// use wayworld::search::{Reach, Request, Search};
/// use wayworld::{Navigator, bake::BakeSettings, terrain::TileMap};
///
/// let mut world = Navigator::bake(TileMap::from_rows(&["..."; 2])?, &BakeSettings::default())?;
/// let gate = Door::at(Volume::new([1, 0, 0], [1, 0, 1])).needs(Keys::from_bits(1));
/// let gate = world.add_door(gate)?;
/// let across = Request::new([0, 0, 0], [2, 0, 0]);
/// assert_eq!(world.reach(&across, &mut Search::default())?, Reach::BehindDoor(gate));
/// # Ok::<(), wayworld::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Door {
    pub(crate) volumes: Vec<Volume>,
    /// The parts that were given in world units. A world converts them to volumes when the door is
    /// added.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) bounds: Vec<Bounds>,
    state: DoorState,
    pub(crate) keys: Keys,
    pub(crate) one_way: Option<Direction>,
    pub(crate) force_cost: Option<f64>,
}

impl Door {
    /// An open door on every node in a box of two points or a [`Volume`], or on one point or place.
    pub fn at(bounds: impl Into<Bounds>) -> Self {
        let (state, keys) = (DoorState::Open, Keys::NONE);
        Self { volumes: vec![], bounds: vec![], state, keys, one_way: None, force_cost: None }
            .and(bounds)
    }

    /// Extends the door over more places, for one that is not a box.
    #[must_use]
    pub fn and(mut self, bounds: impl Into<Bounds>) -> Self {
        match bounds.into() {
            Bounds::Places(volume) => self.volumes.push(volume),
            in_world_units => self.bounds.push(in_world_units),
        }
        self
    }

    setters! {
        /// Sets the state that it starts in.
        with_state(state: DoorState);
        /// Lets it be entered only by steps less than 90° from `direction`, in every state.
        with_one_way(direction: Direction) => one_way = Some(direction);
        /// Lets walkers [that force doors](crate::search::Walker::with_forcing) enter it while it
        /// is shut, for this extra cost in cells. They can't do so by a diagonal step.
        with_force_cost(cost: f64) => force_cost = Some(cost);
    }

    /// Gives it a lock for these keys, and locks it.
    #[must_use]
    pub fn needs(self, keys: Keys) -> Self {
        Self { keys, state: DoorState::Locked, ..self }
    }

    /// The places that it covers. A door that was made from points has none; ask [the world's
    /// copy](crate::Navigator::door) instead.
    pub fn volumes(&self) -> &[Volume] {
        &self.volumes
    }

    getters! {
        /// Its state.
        state() -> DoorState;
        /// The keys of its lock.
        keys() -> Keys;
    }

    /// Whether any of it is in world units, which is never so in a world's copy.
    pub fn has_points(&self) -> bool {
        !self.bounds.is_empty()
    }

    /// The door of an object with this transform. Its points are taken as relative to the object,
    /// and a box covers the cells that it overlaps at any angle. A one-way direction turns too.
    /// Places stay where they are.
    ///
    /// # Errors
    /// The transform makes no sense, or a box comes out of range or over 4,096 cells wide.
    pub fn placed(&self, transform: &Transform, grid: &Grid) -> Result<Self> {
        let mut placed = Self { bounds: Vec::new(), ..self.clone() };
        if !self.has_points() {
            return Ok(placed);
        }
        transform.validate()?;
        for &bounds in &self.bounds {
            match bounds {
                Bounds::Corners(corners) => {
                    placed.volumes.extend(turned_box::volumes(corners, transform, grid)?);
                }
                Bounds::Point(point) => placed.bounds.push(transform.apply(point).into()),
                Bounds::Places(volume) => placed.volumes.push(volume),
            }
        }
        grid.lattice().check_direction(self.one_way, "door")?;
        placed.one_way = self.one_way.map(|way| turned_box::direction(way, transform, grid));
        Ok(placed)
    }

    pub(crate) fn validate(&self, lattice: Lattice) -> Result<()> {
        self.volumes.iter().try_for_each(|volume| volume.checked().map(drop))?;
        lattice.check_direction(self.one_way, "door")?;
        self.force_cost.map_or(Ok(()), |cost| check_extra_cost("forcing a door", cost))
    }
}

/// What a door does to one walker.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Passage {
    Free,
    /// The walker can force it, for this extra cost in cells.
    Forced(f64),
    Refused,
}

/// A door in a world. Search tables point at it, so changing its state needs no repair.
#[derive(Debug)]
pub(crate) struct DoorCell {
    pub id: DoorId,
    door: Door,
    /// Shared with its margin.
    state: Arc<AtomicU8>,
    /// A stand-in door for the nodes from which a wide body overlaps this one. It refuses the same
    /// walkers, but is never one-way and costs nothing to force. `None` in a margin itself.
    pub(super) margin: Option<Arc<DoorCell>>,
}

impl DoorCell {
    pub(super) fn new(id: DoorId, door: Door) -> Self {
        let state = Arc::new(AtomicU8::new(door.state as u8));
        let cell = |door, margin| Self { id, door, state: Arc::clone(&state), margin };
        let force_cost = door.force_cost.map(|_| 0.0);
        let margin =
            cell(Door { volumes: Vec::new(), one_way: None, force_cost, ..door.clone() }, None);
        cell(door, Some(Arc::new(margin)))
    }

    pub(crate) fn state(&self) -> DoorState {
        const STATES: [DoorState; 3] = [DoorState::Open, DoorState::Closed, DoorState::Locked];
        STATES[usize::from(self.state.load(Ordering::Acquire))]
    }

    /// Sets the state, and returns whether it changed.
    pub(crate) fn set_state(&self, state: DoorState) -> bool {
        self.state.swap(state as u8, Ordering::AcqRel) != state as u8
    }

    /// The door as it is now.
    pub(crate) fn door(&self) -> Door {
        self.door.clone().with_state(self.state())
    }

    pub(crate) fn volumes(&self) -> &[Volume] {
        &self.door.volumes
    }

    pub(crate) fn is_margin(&self) -> bool {
        self.margin.is_none()
    }

    pub(crate) fn covers(&self, place: Place) -> bool {
        self.door.volumes.iter().any(|volume| volume.contains(place))
    }

    pub(crate) fn passage(&self, keys: Keys, may_force: bool) -> Passage {
        let unlocks = self.door.keys != Keys::NONE && keys.contains(self.door.keys);
        match (self.state(), self.door.force_cost) {
            (DoorState::Open, _) => Passage::Free,
            (DoorState::Locked, _) if unlocks => Passage::Free,
            (_, Some(cost)) if may_force => Passage::Forced(cost),
            _ => Passage::Refused,
        }
    }

    pub(crate) fn lets_in(&self, keys: Keys) -> bool {
        self.passage(keys, false) == Passage::Free
    }

    /// Whether a move along `[x, z]` goes against a one-way door.
    pub(super) fn opposes_line(&self, lattice: Lattice, [x, z]: [f64; 2]) -> bool {
        self.door.one_way.is_some_and(|way| {
            let origin = Column::default();
            let [way_x, way_z] = lattice.displacement(origin, lattice.neighbor(origin, way));
            x * way_x + z * way_z < 1e-6
        })
    }

    /// Whether a step in this direction goes against a one-way door.
    pub(crate) fn opposes(&self, lattice: Lattice, step: Direction) -> bool {
        self.door.one_way.is_some_and(|way| {
            let (count, turn) = (lattice.direction_count(), way.0.abs_diff(step.0));
            turn.min(count - turn) >= count / 4
        })
    }
}
