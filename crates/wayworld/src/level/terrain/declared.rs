//! The doors and links that a level comes with.
//!
//! Positions are `[x, y, z]` in voxel columns and height steps. On a tile map they are places.

use serde::{Deserialize, Serialize};

use crate::base::setters::setters;
use crate::base::space::Place;
use crate::{Error, Result};

/// A door of a level. Every navigator of the level starts with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeclaredDoor {
    name: String,
    pub(crate) boxes: Vec<[[i32; 3]; 2]>,
    pub(crate) closed: bool,
    pub(crate) key: Option<String>,
}

impl DeclaredDoor {
    /// An open door that covers nothing yet. Names need not be unique.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), boxes: Vec::new(), closed: false, key: None }
    }

    /// Extends the door over the floors in the box between two corners, both included.
    #[must_use]
    pub fn with_box(mut self, corner: [i32; 3], other: [i32; 3]) -> Self {
        let pick = |of: fn(i32, i32) -> i32| [0, 1, 2].map(|axis| of(corner[axis], other[axis]));
        self.boxes.push([pick(i32::min), pick(i32::max)]);
        self
    }

    setters! {
        /// Sets whether the door starts shut: locked if it has a key, and otherwise closed to all.
        with_closed(closed: bool);
    }

    /// Locks the door with the key of this name, and shuts it. A level has at most 64 keys.
    #[must_use]
    pub fn with_key(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()), closed: true, ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it starts shut.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// The name of its key, if it has a lock.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    pub(super) fn validate(&self) -> Result<()> {
        let checked = check_places(self.boxes.as_flattened());
        checked.map_err(|error| error.within(format_args!("door `{}`", self.name)))
    }
}

/// A link of a level. Every navigator of the level starts with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeclaredLink {
    name: String,
    pub(crate) kind: String,
    pub(crate) ends: [[i32; 3]; 2],
    pub(crate) cost: f64,
    pub(crate) two_way: bool,
}

impl DeclaredLink {
    /// A two-way link between two floors that costs 1. Names need not be unique.
    pub fn new(name: impl Into<String>, from: [i32; 3], to: [i32; 3]) -> Self {
        Self { name: name.into(), kind: String::new(), ends: [from, to], cost: 1.0, two_way: true }
    }

    setters! {
        /// Sets the kind of link: `ladder`, `jump` or `lift`. Anything else is a teleport.
        with_kind(kind: impl Into<String>) => kind = kind.into();
        /// Sets its cost in cells, from 0 to a million.
        with_cost(cost: f64);
        /// Sets whether it can be taken backwards too.
        with_two_way(two_way: bool);
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn validate(&self) -> Result<()> {
        check_places(&self.ends).map_err(|error| error.within(format_args!("link `{}`", self.name)))
    }
}

fn check_places(places: &[[i32; 3]]) -> Result<()> {
    if places.is_empty() {
        return Err(Error::invalid("it covers nothing"));
    }
    places.iter().try_for_each(|&place| Place::from(place).checked().map(drop))
}
