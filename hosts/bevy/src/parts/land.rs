//! How doors, links, blocks and painted costs reach the land.

use bevy_ecs::prelude::*;
use wayworld::Result;
use wayworld::graph::{BlockId, DoorId, LinkId, PaintId};

use super::part::{Part, Site, replace};
use crate::resource::{Bindings, Table};
use crate::{NavBlock, NavDoor, NavLink, NavPaint, Wayworld};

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
