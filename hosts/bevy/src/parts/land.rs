//! Doors, links, blocks and painted costs. They lie where their places say, whatever the entity's
//! `Transform`, so a door's model is free to swing.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use wayworld::Result;
use wayworld::graph::{Block, BlockId, Door, DoorId, DoorState, Link, LinkId, PaintId, Volume};

use super::{Part, Site, depart, replace};
use crate::Wayworld;
use crate::bindings::{Bindings, Table};

/// A door. It keeps its id when only its state changes.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(on_remove = depart::<NavDoor>)]
pub struct NavDoor(pub Door);

impl NavDoor {
    /// Whom it lets in.
    pub fn state(&self) -> DoorState {
        self.0.state()
    }

    /// Opens, closes or locks it.
    pub fn set_state(&mut self, state: DoorState) {
        self.0 = self.0.clone().with_state(state);
    }
}

impl Part for NavDoor {
    type Id = DoorId;
    type Changes = Changed<Self>;
    const NAME: &str = "NavDoor";

    fn table(bindings: &mut Bindings) -> &mut Table<DoorId, Self> {
        &mut bindings.doors
    }

    fn add(&self, wayworld: &mut Wayworld, _: Site) -> Result<DoorId> {
        wayworld.add_door(self.0.clone())
    }

    fn remove(wayworld: &mut Wayworld, id: DoorId) -> Result<()> {
        wayworld.remove_door(id)
    }

    fn update(
        &self,
        wayworld: &mut Wayworld,
        site: Site,
        (id, old): (DoorId, Self),
    ) -> Result<DoorId> {
        if old.0.with_state(self.state()) == self.0 {
            return wayworld.set_door(id, self.state()).map(|()| id);
        }
        replace(self, wayworld, site, id)
    }
}

/// A ladder, a jump, a lift or the like.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(on_remove = depart::<NavLink>)]
pub struct NavLink(pub Link);

impl Part for NavLink {
    type Id = LinkId;
    type Changes = Changed<Self>;
    const NAME: &str = "NavLink";

    fn table(bindings: &mut Bindings) -> &mut Table<LinkId, Self> {
        &mut bindings.links
    }

    fn add(&self, wayworld: &mut Wayworld, _: Site) -> Result<LinkId> {
        wayworld.add_link(self.0)
    }

    fn remove(wayworld: &mut Wayworld, id: LinkId) -> Result<()> {
        wayworld.remove_link(id)
    }
}

/// A node or an exit that is closed to everyone.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(on_remove = depart::<NavBlock>)]
pub struct NavBlock(pub Block);

impl Part for NavBlock {
    type Id = BlockId;
    type Changes = Changed<Self>;
    const NAME: &str = "NavBlock";

    fn table(bindings: &mut Bindings) -> &mut Table<BlockId, Self> {
        &mut bindings.blocks
    }

    fn add(&self, wayworld: &mut Wayworld, _: Site) -> Result<BlockId> {
        wayworld.block(self.0)
    }

    fn remove(wayworld: &mut Wayworld, id: BlockId) -> Result<()> {
        wayworld.unblock(id)
    }
}

/// A box of nodes that cost more to cross, for fire or mud.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(on_remove = depart::<NavPaint>)]
#[non_exhaustive]
pub struct NavPaint {
    /// The nodes.
    pub places: Volume,
    /// What their cost is multiplied by: from 1 to 250.
    pub factor: f64,
}

impl NavPaint {
    /// Multiplies the cost of the nodes in a box.
    pub fn new(places: impl Into<Volume>, factor: f64) -> Self {
        Self { places: places.into(), factor }
    }
}

impl Part for NavPaint {
    type Id = PaintId;
    type Changes = Changed<Self>;
    const NAME: &str = "NavPaint";

    fn table(bindings: &mut Bindings) -> &mut Table<PaintId, Self> {
        &mut bindings.paints
    }

    fn add(&self, wayworld: &mut Wayworld, _: Site) -> Result<PaintId> {
        wayworld.paint(self.places, self.factor)
    }

    fn remove(wayworld: &mut Wayworld, id: PaintId) -> Result<()> {
        wayworld.remove_paint(id)
    }
}
