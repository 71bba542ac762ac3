//! Doors as the tables refer to them. A table holds the door itself rather than its state, so
//! opening or shutting one needs no repair, and one table serves every set of keys.

use std::sync::Arc;

use crate::Result;
use crate::navigation::graph::{DoorCell, DoorId, Keys, Passage};

/// The doors, and the margins of doors, that one move enters.
#[derive(Clone, Debug, Default)]
pub(crate) struct Doors(Option<Arc<Vec<Arc<DoorCell>>>>);

impl PartialEq for Doors {
    fn eq(&self, other: &Self) -> bool {
        self.iter().map(|door| door.id).eq(other.iter().map(|door| door.id))
    }
}

impl<'a> FromIterator<&'a Arc<DoorCell>> for Doors {
    fn from_iter<I: IntoIterator<Item = &'a Arc<DoorCell>>>(doors: I) -> Self {
        let doors = Vec::from_iter(doors.into_iter().cloned());
        Self((!doors.is_empty()).then(|| doors.into()))
    }
}

impl Doors {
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
