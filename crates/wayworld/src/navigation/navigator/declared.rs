//! The doors, links and keys that came with the level, by name.

use std::sync::Arc;

use super::Navigator;
use crate::Result;
use crate::navigation::graph::{DoorId, Keys, LinkId};

/// The handles of the level's doors and links, in the level's order.
#[derive(Default)]
pub(super) struct Declared {
    pub doors: Vec<DoorId>,
    pub links: Vec<LinkId>,
}

impl Navigator {
    /// Adds the level's own doors and links.
    pub(super) fn with_declared(mut self) -> Result<Self> {
        let (layout, mut declared) = (Arc::clone(&self.land.origin.layout), Declared::default());
        for door in layout.terrain.doors() {
            declared.doors.push(self.add_door(layout.door(door)?)?);
        }
        for link in layout.terrain.links() {
            declared.links.push(self.add_link(layout.link(link)?)?);
        }
        self.land.origin.declared = Arc::new(declared);
        Ok(self)
    }

    /// The doors that the level declares, with their names. One that has been removed is stale.
    pub fn declared_doors(&self) -> impl Iterator<Item = (&str, DoorId)> {
        let names = self.layout.terrain.doors().iter().map(|door| door.name());
        names.zip(self.land.origin.declared.doors.iter().copied())
    }

    /// The links that the level declares, with their names. One that has been removed is stale.
    pub fn declared_links(&self) -> impl Iterator<Item = (&str, LinkId)> {
        let names = self.layout.terrain.links().iter().map(|link| link.name());
        names.zip(self.land.origin.declared.links.iter().copied())
    }

    /// The level's first door with this name.
    pub fn door_named(&self, name: &str) -> Option<DoorId> {
        self.declared_doors().find(|door| door.0 == name).map(|door| door.1)
    }

    /// The level's first link with this name.
    pub fn link_named(&self, name: &str) -> Option<LinkId> {
        self.declared_links().find(|link| link.0 == name).map(|link| link.1)
    }

    /// The key of this name that the level's doors need. Keys take bits from 0 up, in the order
    /// of [`TerrainInfo::keys`](crate::terrain::TerrainInfo::keys).
    pub fn key_named(&self, name: &str) -> Option<Keys> {
        self.layout.key_named(name)
    }
}
