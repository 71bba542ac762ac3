//! Doors as the tables refer to them. A table holds the door itself rather than its state, so
//! opening or shutting one needs no repair, and one table serves every set of keys.

use std::sync::Arc;

use crate::Result;
use crate::base::space::Place;
use crate::navigation::graph::{DoorCell, DoorId, Fixtures, Keys, Passage};

/// The doors, and the margins of doors, that one move enters.
#[derive(Clone, Debug, Default)]
pub(crate) struct Doors(Option<Arc<Vec<Arc<DoorCell>>>>);

impl PartialEq for Doors {
    fn eq(&self, other: &Self) -> bool {
        self.iter().map(|door| door.id).eq(other.iter().map(|door| door.id))
    }
}

impl Doors {
    pub(crate) fn entered(fixtures: &Fixtures, body: usize, from: Place, to: Place) -> Self {
        let doors: Vec<_> = fixtures.barriers_entered(body, from, to).cloned().collect();
        Self((!doors.is_empty()).then(|| doors.into()))
    }

    fn iter(&self) -> impl Iterator<Item = &Arc<DoorCell>> {
        self.0.iter().flat_map(|doors| doors.iter())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The cost in cells of forcing the doors that are shut, or the first door that can't be
    /// passed.
    pub(crate) fn toll(&self, keys: Keys, may_force: bool) -> Result<f64, DoorId> {
        self.iter().try_fold(0.0, |toll, door| match door.passage(keys, may_force) {
            Passage::Free => Ok(toll),
            Passage::Forced(cost) => Ok(toll + cost),
            Passage::Refused => Err(door.id),
        })
    }
}

/// An edge between two islands. One without doors is a one-way drop, or a region border.
#[derive(Clone, Debug)]
pub(crate) struct DoorEdge {
    pub from: u32,
    pub to: u32,
    pub doors: Doors,
}
